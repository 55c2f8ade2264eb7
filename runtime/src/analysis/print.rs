//! The passes that print analyses.

use std::fmt::{self, Write};

use super::{LiveIntervals, RegisterPressure, Segment};
use crate::ir::{Body, Properties};
use crate::pipeline::{Context, Contract, Parameters, PipelineError};
use crate::tables::{LaneMask, VirtRegOrUnit};
use crate::{Error, Pass};

/// Writes an analysis to [`Context::printed`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Print {
    /// `print<live-intervals>`.
    LiveIntervals,
    /// `print<register-pressure>`.
    RegisterPressure,
}

impl Print {
    pub(crate) fn from_parameters(parameters: &mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError> {
        if parameters.flag("live-intervals") {
            Ok(Box::new(Self::LiveIntervals))
        } else if parameters.flag("register-pressure") {
            Ok(Box::new(Self::RegisterPressure))
        } else {
            Err(PipelineError("write `print<live-intervals>` or `print<register-pressure>`".to_owned()))
        }
    }
}

impl Pass for Print {
    fn name(&self) -> &'static str {
        match self {
            Self::LiveIntervals => "print<live-intervals>",
            Self::RegisterPressure => "print<register-pressure>",
        }
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let live = context.analyses.get::<LiveIntervals>(body);
        let written = match self {
            Self::LiveIntervals => print_intervals(body, &live, &mut context.printed),
            Self::RegisterPressure => {
                print_pressure(body, &live, &context.analyses.get(body), &mut context.printed)
            }
        };
        written.expect("a string takes any text");
        Ok(())
    }
}

fn print_intervals(body: &Body, live: &LiveIntervals, out: &mut String) -> fmt::Result {
    let tables = body.tables();
    writeln!(out, "live intervals of {}:", body.name())?;
    for key in live.keys() {
        let whole = match key {
            VirtRegOrUnit::Unit(unit) => {
                write!(out, "  ${}", tables.reg_name(tables.unit_root(unit)).to_lowercase())?;
                LaneMask::ALL
            }
            VirtRegOrUnit::Virt(reg) => {
                write!(out, "  %{}:{}", reg.index(), tables.class_name(body.class(reg)).to_lowercase())?;
                live.whole(reg)
            }
        };
        for Segment { start, end, lanes } in live.interval(key) {
            write!(out, " [{start:?},{end:?})")?;
            if lanes != whole {
                write!(out, ":{:#x}", lanes.0)?;
            }
        }
        out.push('\n');
    }
    print_code(body, live, out, |_, _| Ok(()))
}

fn print_pressure(
    body: &Body,
    live: &LiveIntervals,
    pressure: &RegisterPressure,
    out: &mut String,
) -> fmt::Result {
    let tables = body.tables();
    writeln!(out, "register pressure of {}:", body.name())?;
    for set in pressure.sets() {
        let (name, limit) = (tables.pressure_set_name(set), tables.pressure_limit(set));
        writeln!(out, "  {name}: at most {} of {limit}", pressure.peak(set))?;
    }
    print_code(body, live, out, |out, index| {
        let values = pressure.sets().map(|set| (tables.pressure_set_name(set), pressure.curve(set)[index]));
        values.filter(|it| it.1 != 0).try_for_each(|(name, value)| write!(out, " {name}={value}"))
    })
}

/// A line for each block and instruction, with its index.
fn print_code(
    body: &Body,
    live: &LiveIntervals,
    out: &mut String,
    annotate: impl Fn(&mut String, usize) -> fmt::Result,
) -> fmt::Result {
    let numbering = live.numbering();
    for (position, block) in body.layout().iter().enumerate() {
        writeln!(out, "{:6} {block:?}:", numbering.start(position).index())?;
        for index in numbering.indices(position) {
            write!(out, "{index:6}   {}", body.tables().opcode_name(body.opcode(numbering.inst(index))))?;
            annotate(out, index as usize)?;
            out.push('\n');
        }
    }
    Ok(())
}
