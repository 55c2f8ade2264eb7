//! Registers, units, sub-register indices, classes, pressure sets and masks, as data.

use fixedbitset::FixedBitSet;

use super::{ByMode, ClassId, PressureSetId, RegId, SubRegId, UnitId};
use crate::records::RecordId;

/// A set of lanes. Each sub-register index without parts of its own is one lane.
pub type LaneMask = u64;

/// A physical register, written as a def or expanded from a `RegisterTuples`.
#[derive(Clone, Debug)]
pub struct Register {
    /// The def's name; for a tuple, its parts' names joined by `_`.
    pub name: String,
    /// The `Register` def, or the `RegisterTuples` def that made it.
    pub record: RecordId,
    /// Whether a `RegisterTuples` made it.
    pub is_tuple: bool,
    /// `AsmName`, which may be empty.
    pub asm_name: String,
    /// `AltNames`.
    pub alt_names: Vec<String>,
    /// `HWEncoding`.
    pub encoding: u16,
    /// `DwarfNumbers`, with `DwarfAlias` followed. A negative number means none.
    pub dwarf_numbers: Vec<i32>,
    /// `CostPerUse`. A missing column is 0.
    pub cost_per_use: Vec<u8>,
    /// Whether every read gives the same value.
    pub is_constant: bool,
    /// Whether it only stands for the bits of a super-register that have no name.
    pub is_artificial: bool,
    /// Whether its sub-registers hold all of its bits.
    pub covered_by_sub_regs: bool,
    /// Whether it has two sub-registers that do not overlap.
    pub has_disjunct_sub_regs: bool,
    /// The sub-registers that its def lists, in that order.
    pub parts: Vec<(SubRegId, RegId)>,
    /// All sub-registers, sorted by index.
    pub sub_regs: Vec<(SubRegId, RegId)>,
    /// All super-registers, each before its own super-registers.
    pub super_regs: Vec<RegId>,
    /// Its units, sorted. Two registers overlap if they share one.
    pub units: Vec<UnitId>,
    /// The lanes of each of [`Self::units`]; all lanes for a unit that no sub-register has.
    pub unit_lanes: Vec<LaneMask>,
    /// The smallest class that holds it.
    pub minimal_class: Option<ClassId>,
}

/// The smallest piece of the register file: a register without parts, or an ad hoc alias of two.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The root's name, or `A~B` for an ad hoc alias.
    pub name: String,
    /// The register that it was made for.
    pub root: RegId,
    /// The other register of an ad hoc alias.
    pub second_root: Option<RegId>,
    /// Every register that has it, sorted.
    pub registers: Vec<RegId>,
    /// What it adds to the pressure of each of its sets.
    pub weight: u32,
    /// The sets that it counts towards, sorted.
    pub pressure_sets: Vec<PressureSetId>,
}

/// A name for a part of a register.
#[derive(Clone, Debug)]
pub struct SubRegIndex {
    /// The def's name, or LLVM's name for a synthesised index.
    pub name: String,
    /// Its def, unless it is synthesised.
    pub record: Option<RecordId>,
    /// The bits that it selects.
    pub range: ByMode<SubRegRange>,
    /// The lanes that it selects.
    pub lanes: LaneMask,
    /// `(inner, result)`, sorted: `inner` of this part of a register is its `result`.
    pub compositions: Vec<(SubRegId, SubRegId)>,
    /// The steps whose union turns lanes of the part into lanes of the whole register.
    pub lane_moves: Vec<LaneMove>,
}

/// Where a sub-register lies, in bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SubRegRange {
    /// The first bit; unknown if the bits are not contiguous.
    pub offset: Option<u16>,
    /// The number of bits, if known.
    pub size: Option<u16>,
}

/// One step of composing lanes with an index: `(lanes & mask).rotate_left(rotate_left)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LaneMove {
    /// The lanes of the part that this step moves.
    pub mask: LaneMask,
    /// How far it moves them.
    pub rotate_left: u8,
}

/// A register class, written or inferred.
///
/// Classes are numbered so that each comes before its sub-classes, unless the two have the same
/// members and sizes. The first of any set of classes is therefore a largest one.
#[derive(Clone, Debug)]
pub struct Class {
    /// The def's name, or LLVM's name for an inferred class.
    pub name: String,
    /// Its def, unless it is inferred.
    pub record: Option<RecordId>,
    /// The written class whose properties and orders it has: itself, unless it is inferred.
    pub origin: ClassId,
    /// The members in their default allocation order.
    pub members: Vec<RegId>,
    /// The members, with a bit for each [`RegId`].
    pub member_set: FixedBitSet,
    /// `AltOrders`.
    pub alt_orders: Vec<Vec<RegId>>,
    /// The sizes of a member and of its spill slot.
    pub size: ByMode<ClassSize>,
    /// Whether virtual registers may have this class.
    pub allocatable: bool,
    /// `CopyCost`; negative if a copy is impossible or very dear.
    pub copy_cost: i8,
    /// `AllocationPriority`, at most 31.
    pub allocation_priority: u8,
    /// `GlobalPriority`.
    pub global_priority: bool,
    /// `TSFlags`.
    pub ts_flags: u8,
    /// The lanes that its members have; lane 0 if they have no sub-registers.
    pub lanes: LaneMask,
    /// Whether every member is covered by its sub-registers.
    pub covered_by_sub_regs: bool,
    /// Whether some member has two sub-registers that do not overlap.
    pub has_disjunct_sub_regs: bool,
    /// The pressure of one member.
    pub weight: u32,
    /// The pressure of all its units together.
    pub weight_limit: u32,
    /// The sets that a member counts towards, sorted.
    pub pressure_sets: Vec<PressureSetId>,
    /// Itself and every class that may stand in for it, with a bit for each [`ClassId`].
    pub sub_classes: FixedBitSet,
    /// The other classes that it may stand in for, sorted.
    pub super_classes: Vec<ClassId>,
    /// For each index that some member has, the largest sub-class whose members all have it. Sorted.
    pub with_sub_reg: Vec<(SubRegId, ClassId)>,
    /// For each index of [`Self::with_sub_reg`], the class of those sub-registers, if one fits. Sorted.
    pub sub_reg_classes: Vec<(SubRegId, ClassId)>,
    /// For each index, the classes whose sub-registers at that index are all in this class, with a bit
    /// for each [`ClassId`]. Sorted, and no set is empty.
    pub super_reg_classes: Vec<(SubRegId, FixedBitSet)>,
}

/// The sizes of a class in one hardware mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClassSize {
    /// The size of a member.
    pub reg_bits: u32,
    /// The size of a spill slot.
    pub spill_bits: u32,
    /// The alignment of a spill slot.
    pub spill_align_bits: u32,
}

/// Units that compete with each other. Sets with fewer units come first.
#[derive(Clone, Debug)]
pub struct PressureSet {
    /// LLVM's name, made from those of classes.
    pub name: String,
    /// Its units, sorted.
    pub units: Vec<UnitId>,
    /// The weight of all of them, with what was added to give a class's members equal weights.
    pub limit: u32,
}

/// What a `CalleeSavedRegs` def keeps across a call.
#[derive(Clone, Debug)]
pub struct RegMask {
    /// The def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// `SaveList`, in order.
    pub callee_saved: Vec<RegId>,
    /// The save list, `OtherPreserved` and the constant registers, with their sub-registers and the
    /// super-registers that they cover, with a bit for each [`RegId`].
    pub preserved: FixedBitSet,
}
