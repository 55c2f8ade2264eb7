//! What a description says beyond LLVM's classes. The prelude's `Rules.td` explains each rule.
//!
//! These are the rules as declared, each with its condition. Passes ask a `Machine`, which knows
//! the ones that apply to a function.

mod assembly;
mod calls;
mod code;
mod conditions;
mod expansions;
mod frames;
mod wave;

pub use assembly::{AssemblyRules, Method, OperandFormat, SymbolFlag};
pub use calls::{Action, CallRule, CallRules, Extends, Test, ValueClass, ValueKind, ValueType};
pub use code::{
    CopyRule, MemoryAccess, Rewrite, RewriteKind, RewriteShape, SpillRule, Template, TemplateOperand,
};
pub use conditions::{Condition, ConditionId, FrameCondition, Guarded};
pub use expansions::{BranchReach, Expansion, ExpansionRules};
pub use frames::{AddsConstant, FrameRule, FrameRules, PushRule, SlotOffset};
pub use wave::{ExecComparisons, LaneSpills, Wave, WaveOp, WaveOperand, WaveRoles, WaveTable};

use super::storage::Array;
use super::{ClassId, FeatureId, HwModeId, OpcodeId, PhysReg, ProcessorId};

/// The rules of one target. Each list is in order of definition, and the first entry that applies wins.
pub struct Rules {
    /// Every condition, after those that it is made of. The first always holds.
    pub conditions: &'static [Condition],
    /// The kinds of triple that the target serves.
    pub architectures: &'static [Architecture],
    /// The hardware mode.
    pub hw_modes: &'static [Guarded<HwModeId>],
    /// The column of `DwarfNumbers` that counts.
    pub dwarf_columns: &'static [Guarded<u8>],
    /// The stack pointer and the stack's alignment in bytes.
    pub stack_shapes: &'static [Guarded<(PhysReg, u32)>],
    /// An implicit operand as opcodes list it, and the register that instructions use instead.
    pub narrowed_implicit_regs: &'static [Guarded<(PhysReg, PhysReg)>],
    /// The mask under which instructions run.
    pub execution_masks: &'static [Guarded<ExecutionMask>],
    /// The lane masks of each size of wave.
    pub wave_tables: &'static [Guarded<WaveTable>],
    /// The comparisons that narrow exec.
    pub exec_comparisons: &'static [Guarded<ExecComparisons>],
    /// How scalar spills are kept in lanes.
    pub lane_spills: &'static [Guarded<LaneSpills>],
    /// Registers that are not allocated. All entries that apply count.
    pub reserved: &'static [Guarded<Reserved>],
    /// Limits on the number of registers.
    pub budgets: &'static [Guarded<Budget>],
    /// The registers that a function preserves.
    pub callee_saved: &'static [Guarded<&'static [PhysReg]>],
    /// Orders that replace a class's own.
    pub allocation_orders: &'static [Guarded<(ClassId, &'static [PhysReg])>],
    /// The column of `CostPerUse` that counts.
    pub cost_columns: &'static [Guarded<u8>],
    /// Named sets of classes that an allocator can be limited to.
    pub filters: &'static [Filter],
    /// Factors on the cost of spilling a class and its sub-classes.
    pub spill_weight_scales: &'static [(ClassId, u32)],
    /// How to copy.
    pub copies: &'static [Guarded<CopyRule>],
    /// How to spill and reload.
    pub spills: &'static [Guarded<SpillRule>],
    /// Classes that are never spilled; nor are their sub-classes, unless a spill rule names one.
    pub unspillable: &'static [ClassId],
    /// Registers whose implicit use does not prevent rematerialisation.
    pub rematerializes_across: &'static [PhysReg],
    /// The opcode before, the opcode after, the condition and the shape of each rewrite, sorted by the first.
    pub rewrite_rows: Array<u16>,
    /// What rewrites do to operands.
    pub rewrite_shapes: &'static [RewriteShape],
    /// Pseudo-instructions and branches.
    pub expansions: ExpansionRules,
    /// The stack frame.
    pub frames: FrameRules,
    /// Calling conventions.
    pub calls: CallRules,
    /// The text of instructions.
    pub assembly: AssemblyRules,
}

/// A kind of triple.
#[derive(Debug)]
pub struct Architecture {
    /// The triple's first part, such as `riscv64`.
    pub name: &'static str,
    /// The processor if none is given.
    pub default_processor: Option<ProcessorId>,
    /// Features that are on for every processor.
    pub features: &'static [FeatureId],
    /// The systems that the frames and the assembly do not serve.
    pub foreign_systems: &'static [&'static str],
}

/// A mask that selects the lanes that instructions work on.
#[derive(Debug)]
pub struct ExecutionMask {
    /// The register that holds the mask.
    pub exec: PhysReg,
    /// A bit for each register unit that has a value for each lane.
    pub per_lane_units: &'static [u64],
    /// A move of a mask that may stand among the terminators.
    pub mov_term: Option<OpcodeId>,
    /// Sorted opcodes that name per-lane registers but work the same under any mask.
    pub ignore_exec: &'static [OpcodeId],
}

/// Registers that are not allocated.
#[derive(Debug)]
pub struct Reserved {
    /// The registers.
    pub regs: &'static [PhysReg],
    /// Whether all that overlaps them is reserved too; if not, they are only left out of allocation orders.
    pub with_overlaps: bool,
}

/// A limit on the number of registers of one kind.
#[derive(Debug)]
pub struct Budget {
    /// The name under which a function can change the limit.
    pub name: &'static str,
    /// The registers, of which the last ones are given up first.
    pub regs: &'static [PhysReg],
    /// How many a function may use by default.
    pub count: u32,
}

/// A named set of classes.
#[derive(Debug)]
pub struct Filter {
    /// The name in a pipeline's text.
    pub name: &'static str,
    /// A bit for each class.
    pub classes: &'static [u64],
    /// The filter's turn in the standard pipelines, if it has one.
    pub stage: Option<u32>,
}

impl Filter {
    /// Whether the filter lets a class through.
    #[inline]
    pub fn accepts(&self, class: ClassId) -> bool {
        bit(self.classes, class.index())
    }
}

impl ExecutionMask {
    /// Whether a register unit has a value for each lane.
    #[inline]
    pub fn is_per_lane(&self, unit: super::UnitId) -> bool {
        bit(self.per_lane_units, unit.index())
    }
}

#[inline]
fn bit(words: &[u64], index: usize) -> bool {
    words.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
}

impl Rules {
    /// The filter of this name.
    pub fn filter(&self, name: &str) -> Option<&'static Filter> {
        self.filters.iter().find(|filter| filter.name == name)
    }

    /// The other ways to write an opcode.
    #[inline]
    pub fn rewrites(&self, opcode: OpcodeId) -> impl Iterator<Item = Guarded<Rewrite>> + use<> {
        let (rows, shapes) = (self.rewrite_rows.as_slice().as_chunks::<4>().0, self.rewrite_shapes);
        let start = rows.partition_point(|row| usize::from(row[0]) < opcode.index());
        rows[start..].iter().take_while(move |row| usize::from(row[0]) == opcode.index()).map(move |row| {
            let [_, to, when, shape] = *row;
            let rule = Rewrite { to: OpcodeId::new(to.into()), shape: &shapes[usize::from(shape)] };
            Guarded { when: ConditionId(when), rule }
        })
    }
}
