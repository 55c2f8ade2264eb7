//! Passes, and pipelines of them.
//!
//! A pass keeps its buffers between functions, so make a [`Pipeline`] once for each thread and run
//! every function through it.

mod analyses;
mod context;
mod decisions;
mod standard;
mod supervisor;
mod text;

use std::time::{Duration, Instant};

pub use analyses::{Analyses, Analysis, DependsOn};
pub use context::Context;
pub use decisions::{Addition, AdditionKind, Decisions, SplitReason, Stay};
pub use standard::OptLevel;
pub use text::{Parameters, PipelineError};

use self::supervisor::Supervisor;
use crate::ir::{Body, Properties};
use crate::{Error, ErrorKind, Place};

/// A step that reads or changes a function.
pub trait Pass: Send {
    /// The name in a pipeline's text.
    fn name(&self) -> &'static str;

    /// What the pass requires of a function, and what it does to its properties.
    fn contract(&self) -> Contract {
        Contract::default()
    }

    /// Whether the pass only changes where values are kept, so that the
    /// [`Checker`](crate::verify::Checker) can prove its work right.
    fn keeps_values(&self) -> bool {
        false
    }

    /// Does the work. Call [`Pass::run`] instead, which also keeps the contract.
    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error>;

    /// Checks what the pass requires, does the work and updates the function's properties.
    fn run(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let contract = self.contract();
        let missing = contract.requires - body.properties;
        if !missing.is_empty() {
            return Err(Error::new(body, Place::Function, ErrorKind::LacksProperties(self.name(), missing)));
        }
        self.transform(body, context)?;
        body.properties = (body.properties - contract.clears) | contract.sets;
        Ok(())
    }
}

/// How a pass relates to the properties of a function.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Contract {
    /// What has to hold before.
    pub requires: Properties,
    /// What holds afterwards.
    pub sets: Properties,
    /// What may no longer hold afterwards.
    pub clears: Properties,
}

/// Passes that run one after the other.
#[derive(Default)]
pub struct Pipeline {
    passes: Vec<(Box<dyn Pass>, Duration)>,
    context: Context,
    is_timed: bool,
    supervisor: Option<Box<Supervisor>>,
}

impl Pipeline {
    /// A pipeline of no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a pass at the end.
    #[must_use]
    pub fn with(mut self, pass: impl Pass + 'static) -> Self {
        self.passes.push((Box::new(pass), Duration::ZERO));
        self
    }

    /// Makes the pipeline measure each pass, for [`Pipeline::times`].
    #[must_use]
    pub fn timed(mut self) -> Self {
        self.is_timed = true;
        self
    }

    /// Makes the pipeline [verify](crate::verify) its input and each pass's output, and check that
    /// each pass that [keeps values](Pass::keeps_values) does.
    #[must_use]
    pub fn verified(mut self) -> Self {
        self.supervisor = Some(Box::default());
        self
    }

    /// Runs the passes on a function, up to the first that fails.
    pub fn run(&mut self, body: &mut Body) -> Result<(), Error> {
        self.run_watched(body, |_, _, _, _| {})
    }

    /// While decisions are recorded, calls `watch` before and after each pass, with the name of the one that is done or comes next.
    pub(crate) fn run_watched(
        &mut self,
        body: &mut Body,
        mut watch: impl FnMut(&Body, &mut Context, Option<&'static str>, Option<&'static str>),
    ) -> Result<(), Error> {
        let mut start = self.is_timed.then(Instant::now);
        let mut lap = |time: &mut Duration| {
            if let Some(start) = &mut start {
                let now = Instant::now();
                *time += now - std::mem::replace(start, now);
            }
        };
        let (mut done, is_watched) = (None, self.context.decisions.is_some());
        for (pass, time) in &mut self.passes {
            if let Some(supervisor) = &mut self.supervisor {
                supervisor.inspect(body, done.replace(pass.name()), Some(&**pass))?;
                lap(&mut supervisor.time);
            }
            if is_watched {
                watch(body, &mut self.context, None, Some(pass.name()));
                lap(&mut Duration::default());
            }
            pass.run(body, &mut self.context)?;
            lap(time);
            if is_watched {
                watch(body, &mut self.context, Some(pass.name()), None);
                lap(&mut Duration::default());
            }
        }
        if let Some(supervisor) = &mut self.supervisor {
            supervisor.inspect(body, done, None)?;
            lap(&mut supervisor.time);
        }
        Ok(())
    }

    /// Each pass's name, and its time so far with the analyses that it was first to ask for. The checks
    /// of a [verified](Pipeline::verified) pipeline count as `verify`.
    pub fn times(&self) -> impl Iterator<Item = (&'static str, Duration)> {
        let checks = self.supervisor.iter().map(|supervisor| ("verify", supervisor.time));
        self.passes.iter().map(|(pass, time)| (pass.name(), *time)).chain(checks)
    }

    /// The statistics and the text that the passes have produced.
    pub fn context(&mut self) -> &mut Context {
        &mut self.context
    }
}
