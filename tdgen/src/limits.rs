//! The sizes past which TableGen input is refused. `docs/tablegen.md` lists them.
//!
//! Each is far above what LLVM's own targets need.

/// Bytes of source, a file counted each time that it is included.
pub const SOURCE_BYTES: usize = 64 << 20;
/// `include` statements carried out.
pub const INCLUDES: usize = 100_000;
/// Files open at once through `include`.
pub const INCLUDE_DEPTH: usize = 200;
/// Statements and values written inside one another.
pub const SYNTAX_DEPTH: usize = 1_000;
/// Values held inside one another.
pub const VALUE_DEPTH: usize = 2_000;
/// Parts of one value when it is written out. A string has one for every 16 bytes.
pub const VALUE_PARTS: usize = 1 << 25;
/// Classes being instantiated at once, as in recursion.
pub const INSTANCE_DEPTH: usize = 2_000;
/// Operators and references to fields being worked out at once.
pub const EVALUATION_DEPTH: usize = 20_000;
/// Superclasses of one record.
pub const SUPER_CLASSES: usize = 1_000;
/// Template arguments of one class or multiclass.
pub const PARAMETERS: usize = 1_000;
/// The `n` of `bits<n>`.
pub const BITS_WIDTH: usize = 1 << 16;
/// Elements of a list, or arguments of a dag.
pub const LIST_LENGTH: usize = 1 << 22;
/// Bytes of a string.
pub const STRING_BYTES: usize = 1 << 25;
/// Bytes held by records and values.
pub const MEMORY_BYTES: usize = 384 << 20;
/// Further bytes for each byte of source.
pub const MEMORY_BYTES_PER_BYTE: usize = 32;
/// Warnings and `dump` notes that are kept. Later ones are dropped.
pub const WARNINGS: usize = 10_000;
/// Steps of evaluation. A step is about one operand visited.
pub const STEPS: u64 = 300_000_000;
/// Further steps for each byte of source, so that size alone never exhausts them.
pub const STEPS_PER_BYTE: u64 = 20;
