//! Pseudo-instructions, and branches that do not reach.

use super::{Guarded, Template, bit};
use crate::tables::{OpcodeId, PhysReg};

/// The records of `rules/Expansions.td`.
#[derive(Debug)]
pub struct ExpansionRules {
    /// A bit for each opcode that has an `Expansion`.
    pub expanded: &'static [u64],
    /// `Expansion`, sorted by the old opcode.
    pub pseudos: &'static [Guarded<Expansion>],
    /// `BranchReach`, sorted by the old opcode.
    pub branches: &'static [Guarded<BranchReach>],
    /// `TemplateRegister`: each attribute, and the usual register.
    pub template_registers: &'static [(&'static str, PhysReg)],
    /// The largest `Size` of an instruction.
    pub largest_size: u32,
}

/// Code that replaces an instruction.
#[derive(Debug)]
pub struct Expansion {
    /// The old opcode.
    pub from: OpcodeId,
    /// Operands of the old instruction that must be these immediates.
    pub required: &'static [(u8, i64)],
    /// An operand of the old instruction that must be a stack slot.
    pub slot: Option<u8>,
    /// The new instructions.
    pub code: &'static [Template],
}

/// A `BranchReach`.
#[derive(Debug)]
pub struct BranchReach {
    /// The least and the greatest distance.
    pub range: (i64, i64),
    /// The far form. After the old operands, it is given `$next` and `$scratch`.
    pub far: Expansion,
}

impl ExpansionRules {
    /// Whether an opcode has an expansion, under any condition.
    #[inline]
    pub fn is_expanded(&self, opcode: OpcodeId) -> bool {
        bit(self.expanded, opcode.index())
    }

    /// The expansions of an opcode.
    pub fn of(&self, opcode: OpcodeId) -> &'static [Guarded<Expansion>] {
        let rest = &self.pseudos[self.pseudos.partition_point(|it| it.rule.from < opcode)..];
        &rest[..rest.partition_point(|it| it.rule.from == opcode)]
    }
}
