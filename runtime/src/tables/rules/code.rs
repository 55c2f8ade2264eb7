//! Rules that yield instructions.

use crate::tables::{ClassId, OpcodeId, PhysReg, SubRegId};

/// An instruction with holes.
#[derive(Clone, Copy, Debug)]
pub struct Template {
    /// Its opcode.
    pub opcode: OpcodeId,
    /// Its operands. Those beyond the opcode's own are implicit uses.
    pub operands: &'static [TemplateOperand],
}

/// An operand of a [`Template`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TemplateOperand {
    /// An operand that the user of the rule gives. In a copy or spill, 0 is `$dst` and 1 is `$src`;
    /// in a rewrite, the number is that of an operand of the old instruction.
    Given(u8),
    /// The register that has a given one as this part.
    Around(u8, SubRegId),
    /// This part of a given register.
    Part(u8, SubRegId),
    /// A given immediate plus this.
    Sum(u8, i64),
    /// A given immediate times this.
    Product(u8, i64),
    /// This part of the `TemplateRegister` with this number.
    Named(u8, SubRegId),
    /// The bits of a given immediate from the first position down to the second.
    Bits(u8, u8, u8),
    /// An integer.
    Imm(i64),
    /// A register.
    Reg(PhysReg),
    /// `$noreg`.
    NoReg,
    /// The stack slot.
    Slot,
    /// The offset in bytes within the slot.
    Offset,
    /// The function's stack pointer.
    StackPointer,
}

/// How to copy between two classes.
#[derive(Debug)]
pub struct CopyRule {
    /// The class of the destination.
    pub to: ClassId,
    /// The class of the source.
    pub from: ClassId,
    /// The instructions.
    pub code: &'static [Template],
}

/// How to spill and reload a class and its sub-classes.
#[derive(Debug)]
pub struct SpillRule {
    /// The class.
    pub class: ClassId,
    /// Writes the slot.
    pub store: Template,
    /// Reads the slot.
    pub load: Template,
    /// The kind of storage.
    pub stack_id: &'static str,
    /// The address space of the slot.
    pub address_space: u8,
    /// A function attribute that becomes `true` once the rule is used.
    pub sets_attribute: Option<&'static str>,
}

/// Another way to write an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Rewrite {
    /// The new opcode.
    pub to: OpcodeId,
    /// What happens to the operands.
    pub shape: &'static RewriteShape,
}

/// The part of a [`Rewrite`] that many opcodes share.
#[derive(Debug)]
pub struct RewriteShape {
    /// What the rewrite is good for.
    pub kind: RewriteKind,
    /// Operands of the old instruction that must be these immediates.
    pub required: &'static [(u8, i64)],
    /// Whether a constant in place of a register stays legal.
    pub keeps_constants: bool,
    /// The new explicit operands.
    pub operands: &'static [TemplateOperand],
}

/// What a [`Rewrite`] is good for.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RewriteKind {
    /// It exchanges sources.
    Commute,
    /// It has no tied operand.
    ThreeAddress,
    /// It computes the same value without the implicit results.
    Rematerialize,
    /// It reads a source from a stack slot.
    FoldLoad(MemoryAccess),
    /// It writes a result to a stack slot.
    FoldStore(MemoryAccess),
    /// It has a stack slot as its first result and as the source tied to that.
    FoldLoadAndStore(MemoryAccess),
}

/// The access that a memory form makes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct MemoryAccess {
    /// The operand of the register form that the slot replaces.
    pub operand: u8,
    /// The number of bytes touched.
    pub bytes: u16,
    /// The alignment that they need.
    pub alignment: u16,
}
