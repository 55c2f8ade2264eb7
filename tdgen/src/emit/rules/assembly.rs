//! The text of instructions.

use proc_macro2::TokenStream;

use super::{Constant, constants, structure};
use crate::emit::data::{Data, Pool};
use crate::model::rules::{AssemblyRules, Method, OperandFormat, Piece, Printed, SymbolFlag};

/// In place of a method, for the piece that ends a line.
const NO_OPERAND: u32 = 0xffff;

/// An `AssemblyRules`.
pub(super) fn emit(rules: &AssemblyRules, data: &mut Data) -> TokenStream {
    let mut texts = Pool::new();
    let mut lines = Vec::with_capacity(rules.lines.len());
    for line in &rules.lines {
        let words = line.iter().flat_map(|Piece { text, operand }| {
            let operand = operand.as_ref().map_or(NO_OPERAND, |Printed { parts, method }| {
                (parts.start << 24 | parts.len() << 16 | method) as u32
            });
            [texts.number(text.as_str()) as u32, operand]
        });
        lines.push(words.collect::<Vec<_>>());
    }
    structure!(AssemblyRules {
        register_prefix: rules.register_prefix,
        immediate_prefix: rules.immediate_prefix,
        label_prefix: rules.label_prefix,
        file_start: rules.file_start,
        file_end: rules.file_end,
        export: rules.export,
        function_start: rules.function_start,
        function_end: rules.function_end,
        methods: rules.methods,
        symbol_flags: rules.symbol_flags,
        register_names: data.strings("PRINTED_REGS", rules.register_names.iter().map(String::as_str)),
        lines: data.lists("PRINTED_LINES", lines),
        texts: data.strings("PRINTED_TEXTS", texts.values),
    })
}

constants!(Method => |it| structure!(Method { name: it.name, formats: it.formats }));
constants!(OperandFormat => |it| structure!(OperandFormat { parts: it.parts, required: it.required, line: it.line }));
constants!(SymbolFlag => |it| structure!(SymbolFlag { flag: it.flag, before: it.before, after: it.after }));
