//! From files to syntax trees. Nothing here knows what a record is.
//!
//! The preprocessor joins a program's files into one text, and the pest grammar reads that a
//! statement at a time, so that evaluation can begin while the rest is still being parsed.

mod files;
mod parser;
mod preprocess;
mod tree;

pub(crate) use files::{Files, SearchPath};
pub(crate) use parser::{PARSER_STACK_BYTES, Parser, Rule};
pub(crate) use preprocess::{Program, preprocess};
pub(crate) use tree::{Children, Node, Tree};
