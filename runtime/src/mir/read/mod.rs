//! From a function's document to its body.

mod blocks;
mod check;
mod fields;
mod frame;
mod inst;
mod live_ins;
mod memory;
mod numbering;
mod operand;
mod registers;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::numbering::Numbering;
use super::cursor::Cursor;
use super::error::{Fault, Parsed, fault};
use super::{FunctionText, Module, Selection};
use crate::ir::{Body, Operand, StackSlot};
use crate::suggest::did_you_mean;
use crate::tables::Tables;

struct Reader<'a> {
    cursor: Cursor<'a>,
    tables: &'static Tables,
    body: Body,
    kept: FunctionText<'a>,
    virt_regs: Numbering<'a>,
    blocks: Numbering<'a>,
    /// By whether the object is fixed, and its number.
    slots: FxHashMap<(bool, u64), StackSlot>,
    comment_numbers: FxHashMap<&'a str, u16>,
    /// By block, where it is first named.
    block_mentions: Vec<u32>,
    /// Those of the instruction at hand.
    operands: Vec<Operand>,
    /// The definition, the use and the place of each `tied-def` of the instruction at hand.
    ties: Vec<(usize, usize, Range<usize>)>,
}

pub(super) fn function<'a>(
    module: &Module<'a>,
    index: usize,
    selection: &Selection,
    spare: Option<Body>,
) -> Parsed<(Body, FunctionText<'a>)> {
    let (text, span) = (module.text, module.functions[index].clone());
    let fields = fields::Fields::of(text, span.clone())?;
    let name = fields.name.scalar();
    let attributes = match &module.ir {
        Some(ir) => ir.attributes(&name)?.ok_or_else(|| {
            let suggestion = did_you_mean(&name, ir.function_names());
            Fault::new(fields.name.span(), format!("the LLVM IR does not define `{name}`{suggestion}"))
        })?,
        None => Vec::new(),
    };
    let attribute = |key| attributes.iter().rfind(|pair| pair.0 == key).map_or("", |pair| &pair.1);
    let subtarget =
        selection.select(attribute("target-cpu"), attribute("target-features")).or_else(|error| {
            fault(
                fields.name.span(),
                format!("in this function's `target-cpu`: {error} (--mcpu can stand in)"),
            )
        })?;
    let mut body = match spare.filter(|spare| Arc::ptr_eq(spare.subtarget(), &subtarget)) {
        Some(mut body) => {
            body.reset(&name);
            body
        }
        None => Body::new(&name, &subtarget),
    };
    body.file_triple = body.add_text(module.triple().unwrap_or_default());
    let cursor = Cursor::new(text, span.clone());
    let name_position = fields.name.span().start as u32;
    let mut reader = Reader {
        cursor,
        tables: body.tables(),
        body,
        kept: FunctionText { text, span, name_position, ..FunctionText::default() },
        virt_regs: Numbering::new(cursor, &["%", "id:"]),
        blocks: Numbering::new(cursor, &["bb."]),
        slots: FxHashMap::default(),
        comment_numbers: FxHashMap::default(),
        block_mentions: Vec::new(),
        operands: Vec::new(),
        ties: Vec::new(),
    };
    for (key, value) in &attributes {
        reader.set_attribute(key, value, fields.name.span())?;
    }
    reader.read_fields(&fields)?;
    Ok((reader.body, reader.kept))
}

impl Reader<'_> {
    /// The fault of a name that was just taken and that is none of the `count` that `name_of` gives.
    #[cold]
    fn unknown(
        &self,
        kind: &str,
        name: &str,
        count: usize,
        name_of: impl Fn(usize) -> &'static str,
    ) -> Fault {
        let is_lower_case = kind != "opcode" && kind != "sub-register index";
        let suggestion = did_you_mean(name, (0..count).map(name_of));
        let suggestion = if is_lower_case { suggestion.to_ascii_lowercase() } else { suggestion };
        let target = self.tables.name();
        Fault::new(self.cursor.span_of(name), format!("{target} has no {kind} `{name}`{suggestion}"))
    }
}
