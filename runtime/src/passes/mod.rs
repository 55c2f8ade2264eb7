//! The passes. Each also runs alone, through [`Pass::run`].

use crate::pipeline::{Parameters, Pass, PipelineError};

type Create = fn(&mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError>;

/// The passes by their names in a pipeline's text.
pub(crate) const REGISTRY: &[(&str, Create)] = &[];
