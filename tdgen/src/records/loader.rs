//! Reading and evaluating a TableGen program.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::{OnceLock, mpsc};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::Records;
use super::eval::{Arms, EVALUATOR_STACK_BYTES, Failure, evaluate};
use super::store::Store;
use crate::source::Source;
use crate::syntax::{Files, PARSER_STACK_BYTES, Parser, Program, SearchPath, preprocess};
use crate::{Diagnostic, Error};

macro_rules! prelude {
    ($($path:literal,)*) => {
        &[$((concat!("tdgen/", $path), include_str!(concat!("../../td/", $path)))),*]
    };
}

/// The files of `td/`, which every [`Loader`] includes as `tdgen/...`.
const PRELUDE: &[(&str, &str)] = prelude! {
    "Rules.td",
    "SearchableTable.td",
    "Target.td",
    "rules/Allocation.td",
    "rules/Conditions.td",
    "rules/Moves.td",
    "rules/Expansions.td",
    "rules/Frames.td",
    "rules/Calls.td",
    "rules/Assembly.td",
    "target/CallingConv.td",
    "rules/Rewrites.td",
    "rules/Subtargets.td",
    "rules/Wave.td",
    "target/Features.td",
    "target/GenericInstructions.td",
    "target/HwModes.td",
    "target/Instructions.td",
    "target/Operands.td",
    "target/Registers.td",
    "target/ValueTypes.td",
};

/// Loads TableGen programs.
///
/// `include "name"` takes the first of: an embedded file of that name; `name` in the current
/// directory, in each include directory in order, or beside the including file.
///
/// ```
/// # use tdgen::records::*;
/// let loader = Loader::new().embed("float.td", "def FADD;").define("WITH_FLOAT");
/// let records = loader.load_str("toy.td", "#ifdef WITH_FLOAT\ninclude \"float.td\"\n#endif")?;
/// assert!(records.def("FADD").is_some());
/// # Ok::<(), tdgen::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Loader {
    search_path: SearchPath,
    defines: Vec<String>,
}

impl Default for Loader {
    fn default() -> Self {
        Self::new()
    }
}

impl Loader {
    /// A loader that knows only the embedded prelude.
    pub fn new() -> Self {
        let embedded = PRELUDE.iter().map(|&(name, text)| (name.to_owned(), text.into())).collect();
        Loader {
            search_path: SearchPath { dirs: Vec::new(), beside_first: false, embedded },
            defines: Vec::new(),
        }
    }

    /// Adds a directory in which `include` looks, like `-I`.
    #[must_use]
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.search_path.dirs.push(dir.into());
        self
    }

    /// Makes `include` look beside the including file before it looks in any other directory, so that two
    /// descriptions can each have their own `Registers.td`.
    #[must_use]
    pub fn beside_first(mut self) -> Self {
        self.search_path.beside_first = true;
        self
    }

    /// Defines a preprocessor macro, like `-D`.
    #[must_use]
    pub fn define(mut self, name: impl Into<String>) -> Self {
        self.defines.push(name.into());
        self
    }

    /// Makes `include "name"` read `text`. It replaces any earlier text of that name.
    #[must_use]
    pub fn embed(mut self, name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        self.search_path.embedded.push((name.into(), text.into()));
        self
    }

    /// Evaluates the file at `path`.
    ///
    /// # Errors
    /// If a file cannot be read, or the program is faulty.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Records, Error> {
        let mut files = Files::new(&self.search_path);
        load(preprocess(files.open(path.as_ref())?, files, &self.defines)?)
    }

    /// Evaluates `text`, which errors call `name`.
    ///
    /// # Errors
    /// If an included file cannot be read, or the program is faulty.
    pub fn load_str(&self, name: &str, text: &str) -> Result<Records, Error> {
        load(preprocess(Source::from_text(name, text), Files::new(&self.search_path), &self.defines)?)
    }
}

fn load(program: Program) -> Result<Records, Error> {
    let result = match run(&program, Arms::Eager) {
        Err(Failure::InUndecidedArm(_)) => run(&program, Arms::Lazy),
        result => result,
    };
    let (store, warnings) =
        result.map_err(|(Failure::Error(error) | Failure::InUndecidedArm(error))| error)?;
    Ok(Records { store, sources: program.sources, files: program.files, warnings, ids: OnceLock::new() })
}

/// Parses on one thread and evaluates on another. Each has a stack of known size, whatever the caller's.
fn run(program: &Program, arms: Arms) -> Result<(Store, Vec<Diagnostic>), Failure> {
    const BATCHES_AHEAD: usize = 256;
    /// Less text than this is parsed sooner than a thread starts.
    const WORTH_A_THREAD: usize = 8 << 10;
    thread::scope(|scope| {
        let mut parser = Parser::new(program);
        let trees: Box<dyn Iterator<Item = _> + Send> = if program.text.len() < WORTH_A_THREAD {
            Box::new(parser)
        } else {
            let (sender, trees) = mpsc::sync_channel(BATCHES_AHEAD);
            // Sending fails once evaluation has, and then there is no need to go on.
            spawn(scope, PARSER_STACK_BYTES, move || parser.all(|tree| sender.send(tree).is_ok()))?;
            Box::new(trees.into_iter())
        };
        let evaluator = spawn(scope, EVALUATOR_STACK_BYTES, move || evaluate(program, trees, arms))?;
        evaluator.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn spawn<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    stack_bytes: usize,
    work: impl FnOnce() -> T + Send + 's,
) -> Result<ScopedJoinHandle<'s, T>, Failure> {
    let thread = thread::Builder::new().stack_size(stack_bytes).spawn_scoped(scope, work);
    thread.map_err(|error| Failure::Error(Error::new(format!("cannot start a thread: {error}"))))
}
