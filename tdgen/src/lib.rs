//! TableGen for compiler backends written in Rust.

mod diagnostic;
pub mod model;
pub mod records;
mod source;

pub use diagnostic::{Diagnostic, Error, Location, Severity, nearest_name};
