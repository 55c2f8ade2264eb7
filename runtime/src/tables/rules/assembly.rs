//! The text of instructions.

use crate::tables::storage::{Lists, Strings};

/// The records of `rules/Assembly.td`, and each `AsmString`.
pub struct AssemblyRules {
    /// Stands before a register.
    pub register_prefix: &'static str,
    /// Stands before an immediate or a symbol.
    pub immediate_prefix: &'static str,
    /// Starts the label of a block.
    pub label_prefix: &'static str,
    /// Opens a file.
    pub file_start: &'static str,
    /// Closes a file.
    pub file_end: &'static str,
    /// Exports a function, whose name goes between the strings.
    pub export: &'static [&'static str],
    /// Opens a function, likewise.
    pub function_start: &'static [&'static str],
    /// Closes a function, likewise.
    pub function_end: &'static [&'static str],
    /// By register, its name with the prefix; empty if it has none.
    pub register_names: Strings,
    /// The text of each opcode, and then that of each format. A piece of it is two words: an index
    /// into `texts`, and the operand that follows, as its position, its number of parts and its method
    /// in 8, 8 and 16 bits from the top.
    #[doc(hidden)]
    pub lines: Lists<u32>,
    #[doc(hidden)]
    pub texts: Strings,
    /// The ways to write an operand, the built-in ones first. Empty in a description without rules.
    pub methods: &'static [Method],
    /// `SymbolFlag`.
    pub symbol_flags: &'static [SymbolFlag],
}

/// A `PrintMethod`.
#[derive(Debug)]
pub struct Method {
    /// Its name.
    pub name: &'static str,
    /// Its `OperandFormat` rules.
    pub formats: &'static [OperandFormat],
}

/// An `OperandFormat`.
#[derive(Debug)]
pub struct OperandFormat {
    /// The number of parts.
    pub parts: u8,
    /// Parts that must be these immediates, or `$noreg`.
    pub required: &'static [(u8, Option<i64>)],
    /// The number of its text.
    pub line: u32,
}

/// A `SymbolFlag`.
#[derive(Debug)]
pub struct SymbolFlag {
    /// Its name in MIR.
    pub flag: &'static str,
    /// The text before the symbol.
    pub before: &'static str,
    /// The text after it.
    pub after: &'static str,
}
