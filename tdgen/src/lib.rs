#![doc = include_str!("../README.md")]

mod config;
#[cfg(feature = "cli")]
pub mod describe;
mod diagnostic;
pub mod emit;
mod limits;
pub mod model;
pub mod records;
mod source;
mod syntax;
mod threads;

pub use config::{Config, Generated, build};
pub use diagnostic::{Diagnostic, Error, Severity};
pub use source::Location;
