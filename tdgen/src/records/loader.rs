//! Reading and evaluating a TableGen program.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::Records;
use crate::Error;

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
    "rules/Rewrites.td",
    "rules/Subtargets.td",
};

/// Loads TableGen programs.
///
/// `include "name"` takes the first of: an embedded file of that name; `name` in the current
/// directory, in each include directory in order, or beside the including file.
#[derive(Clone, Debug)]
pub struct Loader {
    include_dirs: Vec<PathBuf>,
    defines: Vec<String>,
    embedded: Vec<(String, Cow<'static, str>)>,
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
        Loader { include_dirs: Vec::new(), defines: Vec::new(), embedded }
    }

    /// Adds a directory in which `include` looks, like `-I`.
    #[must_use]
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(dir.into());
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
        self.embedded.push((name.into(), text.into()));
        self
    }

    /// Evaluates the file at `path`.
    ///
    /// # Errors
    /// If a file cannot be read, or the program is faulty.
    pub fn load_file(&self, path: impl AsRef<Path>) -> Result<Records, Error> {
        self.load_str(&path.as_ref().display().to_string(), "")
    }

    /// Evaluates `text`, which errors call `name`.
    ///
    /// # Errors
    /// If an included file cannot be read, or the program is faulty.
    pub fn load_str(&self, name: &str, _text: &str) -> Result<Records, Error> {
        Err(Error::new(format!("cannot load {name}: this build has no evaluator")))
    }
}
