//! LLVM's MIR text.
//!
//! [`parse`] and [`print_module`] go between text and [`Body`] values, and keep only what a body
//! holds. To hand a file back to LLVM, split it with [`Module::parse`], read each function with
//! [`Module::read`], and write it with the [`FunctionText`] that reading gave: all that the passes
//! did not change then passes through.

mod cursor;
mod error;
mod function_text;
mod llvm_ir;
mod module;
mod read;
mod selection;
mod write;
mod yaml;

use std::fmt;
use std::sync::Arc;

pub use error::MirError;
pub use function_text::FunctionText;
pub(crate) use llvm_ir::unescape;
pub use module::{Module, Source};
pub use selection::Selection;

use crate::ir::{Body, Inst};
use crate::subtarget::Subtarget;

/// The functions of a MIR text. Each gets this subtarget, whatever its attributes ask for.
pub fn parse(text: &str, subtarget: &Arc<Subtarget>) -> Result<Vec<Body>, MirError> {
    let source = Source::new("<mir>", text);
    let module = Module::parse(&source)?;
    let selection = Selection::only(subtarget);
    (0..module.function_count()).map(|index| Ok(module.read(index, &selection, None)?.0)).collect()
}

/// One function as a MIR document, without the attributes that only LLVM IR can hold.
pub fn print(body: &Body) -> String {
    let mut out = String::new();
    write::document(body, &mut out);
    out
}

/// The text of each of these instructions, on one line.
pub fn print_insts(body: &Body, insts: impl Iterator<Item = Inst>) -> Vec<String> {
    write::insts(body, insts)
}

/// A MIR file, with as much LLVM IR as it takes to state the triple and each function's attributes.
pub fn print_module<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> String {
    let bodies: Vec<_> = bodies.into_iter().collect();
    let mut out = String::new();
    write::llvm_ir(&bodies, &mut out);
    bodies.iter().for_each(|body| write::document(body, &mut out));
    out
}

/// The function's blocks, as they stand under `body:` in MIR.
impl fmt::Display for Body {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = String::new();
        write::blocks(self, &mut out);
        formatter.write_str(&out)
    }
}
