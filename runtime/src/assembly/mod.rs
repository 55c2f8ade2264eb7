//! Assembly text, from each instruction's `AsmString` and the target's rules.
//!
//! A function has to be finished first: see [`Pipeline::complete`](crate::Pipeline::complete).

mod operands;
mod symbols;

use self::operands::Printer;
pub use self::symbols::write_symbol;
use crate::ir::{Body, Inst};
use crate::subtarget::check_system;
use crate::tables::Tables;
use crate::{Error, Place};

/// A whole file of functions, which are all of one target.
pub fn file<'a>(functions: impl IntoIterator<Item = &'a Body>) -> Result<String, Error> {
    let (mut out, mut functions) = (String::new(), functions.into_iter().peekable());
    let Some(tables) = functions.peek().map(|body| body.tables()) else { return Ok(out) };
    out.push_str(file_start(tables));
    functions.try_for_each(|body| write_function(body, &mut out))?;
    out.push_str(file_end(tables));
    Ok(out)
}

/// What opens a file.
pub fn file_start(tables: &Tables) -> &'static str {
    tables.rules().assembly.file_start
}

/// What closes a file.
pub fn file_end(tables: &Tables) -> &'static str {
    tables.rules().assembly.file_end
}

/// Appends a function with its directives and labels. After an error, `out` is as it was.
pub fn write_function(body: &Body, out: &mut String) -> Result<(), Error> {
    check_system(body)?;
    undone_on_error(out, |out| {
        let syntax = &body.tables().rules().assembly;
        let mut name = String::new();
        write_symbol(body.name(), &mut name)
            .map_err(|reason| Error::invalid(body, Place::Function, reason))?;
        let around_name = |pieces: &[&str], out: &mut String| {
            for (index, piece) in pieces.iter().enumerate() {
                out.extend([if index == 0 { "" } else { &name }, piece]);
            }
        };
        match body.attribute("linkage") {
            None | Some("external") => around_name(syntax.export, out),
            Some("internal" | "private") => {}
            Some(other) => {
                return Err(Error::invalid(
                    body,
                    Place::Function,
                    format!("the linkage `{other}` cannot be written"),
                ));
            }
        }
        around_name(syntax.function_start, out);
        let printer = Printer::new(body);
        for (index, &block) in body.layout().iter().enumerate() {
            if index > 0 || !body.predecessors(block).is_empty() || !body.block_flags(block).is_empty() {
                printer.label(block, out);
                out.push_str(":\n");
            }
            body.insts(block).iter().try_for_each(|&inst| printer.inst(inst, out))?;
        }
        around_name(syntax.function_end, out);
        Ok(())
    })
}

/// Appends the lines of one instruction. After an error, `out` is as it was.
pub fn write_inst(body: &Body, inst: Inst, out: &mut String) -> Result<(), Error> {
    undone_on_error(out, |out| Printer::new(body).inst(inst, out))
}

fn undone_on_error(
    out: &mut String,
    write: impl FnOnce(&mut String) -> Result<(), Error>,
) -> Result<(), Error> {
    let start = out.len();
    write(out).inspect_err(|_| out.truncate(start))
}
