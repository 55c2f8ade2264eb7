//! Register classes and the relations between them.

use super::storage::{Array, Lists, set_bits};
use super::*;

/// What holds for a register class in every hardware mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClassDesc {
    /// Whether virtual registers may have this class.
    pub allocatable: bool,
    /// The cost of a copy within the class; negative if it is very dear or impossible.
    pub copy_cost: i8,
    /// Ranges of classes with a higher priority are allocated first.
    pub allocation_priority: u8,
    /// Whether every range of the class is ordered as if it crossed blocks.
    pub global_priority: bool,
    /// The lanes of a member.
    pub lanes: LaneMask,
    /// Whether every member consists wholly of its sub-registers.
    pub covered_by_sub_regs: bool,
    /// Whether some member has two sub-registers that do not overlap.
    pub has_disjunct_sub_regs: bool,
    /// What one member adds to each of the class's pressure sets.
    pub weight: u32,
    /// The class's `TSFlags`.
    pub ts_flags: u64,
}

/// The sizes of a register class in one hardware mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ClassSize {
    /// The size of a member.
    pub reg_bits: u32,
    /// The size of a spill slot.
    pub spill_bytes: u32,
    /// The alignment of a spill slot.
    pub spill_align_bytes: u32,
}

/// A register that can stand for both sides of a copy, and where each side lies in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CommonClass<Class = ClassId, Index = SubRegId> {
    /// The class of the joint register.
    pub class: Class,
    /// The part of it that is the first side's register.
    pub a_idx: Index,
    /// The part of it that is the second side's register.
    pub b_idx: Index,
}

#[doc(hidden)]
pub struct ClassTables {
    pub desc_of_class: Array<u16>,
    pub descs: &'static [ClassDesc],
    /// By class and mode.
    pub sizes: Lists<ClassSize>,
    pub members: Lists<PhysReg>,
    pub member_bits: Array<MemberBits>,
    pub member_bytes: Array<u8>,
    pub sub_classes: Lists<u64>,
    pub super_classes: Lists<u64>,
    pub sub_class_with_sub_reg: Lists<u16>,
    pub sub_reg_class: Lists<u16>,
    /// By class, in the order of the indices.
    pub super_reg_classes: Lists<SuperRegClasses>,
    pub class_sets: Lists<u64>,
    pub pressure_sets: Lists<PressureSetId>,
}

/// A bit for each of `len` registers from `first`, at `start` in `member_bytes`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct MemberBits {
    start: u32,
    first: u16,
    len: u16,
}

/// The classes whose parts at `index` are all in some class, as a row of `class_sets`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SuperRegClasses {
    index: u32,
    set: u32,
}

/// Larger classes come first, so this is the largest class in both sets.
#[inline]
fn first_in_both(a: &[u64], b: &[u64]) -> Option<ClassId> {
    let (word, bits) = a.iter().zip(b).map(|(a, b)| a & b).enumerate().find(|&(_, bits)| bits != 0)?;
    Some(ClassId::new(word * 64 + bits.trailing_zeros() as usize))
}

/// Register classes.
impl Tables {
    /// The registers of `class`, in the default order of allocation.
    #[inline]
    pub fn members(&self, class: ClassId) -> &'static [PhysReg] {
        self.classes.members.get(class.index())
    }

    /// Whether `reg` is a member of `class`.
    #[inline(always)]
    pub fn contains(&self, class: ClassId, reg: PhysReg) -> bool {
        let bits = self.classes.member_bits[class.index()];
        let bit = reg.index().wrapping_sub(bits.first as usize);
        bit < bits.len as usize
            && self.classes.member_bytes[bits.start as usize + bit / 8] >> (bit % 8) & 1 != 0
    }

    /// What holds for `class` in every hardware mode.
    #[inline]
    pub fn class(&self, class: ClassId) -> &'static ClassDesc {
        &self.classes.descs[usize::from(self.classes.desc_of_class[class.index()])]
    }

    /// The sizes of `class` in `mode`.
    #[inline]
    pub fn class_size(&self, class: ClassId, mode: HwModeId) -> ClassSize {
        self.classes.sizes.get(class.index())[mode.index()]
    }

    /// The pressure sets that a member of `class` counts in.
    #[inline]
    pub fn pressure_sets(&self, class: ClassId) -> &'static [PressureSetId] {
        self.classes.pressure_sets.get(class.index())
    }

    /// Whether `sub` is `sup` or one of its sub-classes.
    #[inline]
    pub fn is_sub_class(&self, sub: ClassId, sup: ClassId) -> bool {
        self.classes.sub_classes.bit(sup.index(), sub.index())
    }

    /// The sub-classes of `class`, largest first, without itself.
    #[inline]
    pub fn sub_classes(&self, class: ClassId) -> impl Iterator<Item = ClassId> + Clone + use<> {
        others(self.classes.sub_classes.get(class.index()), class)
    }

    /// The super-classes of `class`, largest first, without itself.
    #[inline]
    pub fn super_classes(&self, class: ClassId) -> impl Iterator<Item = ClassId> + Clone + use<> {
        others(self.classes.super_classes.get(class.index()), class)
    }

    /// The largest class that is a sub-class of both.
    #[inline]
    pub fn common_sub_class(&self, a: ClassId, b: ClassId) -> Option<ClassId> {
        if a == b {
            return Some(a);
        }
        first_in_both(self.classes.sub_classes.get(a.index()), self.classes.sub_classes.get(b.index()))
    }

    /// The largest sub-class of `class` whose members all have a part at `index`.
    #[inline]
    pub fn sub_class_with_sub_reg(&self, class: ClassId, index: SubRegId) -> Option<ClassId> {
        if index.is_none() {
            return Some(class);
        }
        self.classes.sub_class_with_sub_reg.cell(class.index(), index.index()).map(ClassId::new)
    }

    /// A class that holds the parts at `index` of the members of `class`.
    #[inline]
    pub fn sub_reg_class(&self, class: ClassId, index: SubRegId) -> Option<ClassId> {
        if index.is_none() {
            return Some(class);
        }
        self.classes.sub_reg_class.cell(class.index(), index.index()).map(ClassId::new)
    }

    /// The largest sub-class of `a` whose parts at `index` are all in `b`.
    #[inline]
    pub fn matching_super_class(&self, a: ClassId, b: ClassId, index: SubRegId) -> Option<ClassId> {
        if index.is_none() {
            return self.common_sub_class(a, b);
        }
        let rows = self.classes.super_reg_classes.get(b.index());
        let row = rows[rows.binary_search_by_key(&index.index(), |row| row.index as usize).ok()?];
        first_in_both(self.classes.class_sets.get(row.set as usize), self.classes.sub_classes.get(a.index()))
    }

    /// The register that joins the two sides of a copy between part `a_idx` of a register of class `a` and
    /// part `b_idx` of one of class `b`. Either index, or both, may be [`SubRegId::NONE`].
    pub fn common_class(
        &self,
        a: ClassId,
        a_idx: SubRegId,
        b: ClassId,
        b_idx: SubRegId,
    ) -> Option<CommonClass> {
        // The side that is copied whole becomes that part of the other.
        let class = match (a_idx, b_idx) {
            (_, SubRegId::NONE) => self.matching_super_class(a, b, a_idx)?,
            (SubRegId::NONE, _) => self.matching_super_class(b, a, b_idx)?,
            _ => return self.common_super_class(a, a_idx, b, b_idx),
        };
        Some(CommonClass { class, a_idx: b_idx, b_idx: a_idx })
    }

    /// Tries each way to place both sides in a register so that the copied parts coincide, and takes the
    /// narrowest register.
    fn common_super_class(
        &self,
        a: ClassId,
        a_idx: SubRegId,
        b: ClassId,
        b_idx: SubRegId,
    ) -> Option<CommonClass> {
        let bits = |class| self.class_size(class, HwModeId::DEFAULT).reg_bits;
        if bits(a) < bits(b) {
            // With the wider side outermost, the usual answer is met in the first round.
            let swapped = self.common_super_class(b, b_idx, a, a_idx)?;
            return Some(CommonClass { class: swapped.class, a_idx: swapped.b_idx, b_idx: swapped.a_idx });
        }
        let mut best: Option<CommonClass> = None;
        for (a_place, a_classes) in self.placements(a) {
            let Some(copied) = self.compose(a_place, a_idx) else { continue };
            for (b_place, b_classes) in self.placements(b) {
                if self.compose(b_place, b_idx) == Some(copied)
                    && let Some(class) = first_in_both(a_classes, b_classes)
                    && bits(class) >= bits(a)
                    && best.is_none_or(|best| bits(class) < bits(best.class))
                {
                    best = Some(CommonClass { class, a_idx: a_place, b_idx: b_place });
                    if bits(class) == bits(a) {
                        return best;
                    }
                }
            }
        }
        best
    }

    /// Each index, with the classes whose parts at that index are all in `class`.
    fn placements(&self, class: ClassId) -> impl Iterator<Item = (SubRegId, &'static [u64])> {
        let whole = (SubRegId::NONE, self.classes.sub_classes.get(class.index()));
        let parts = self.classes.super_reg_classes.get(class.index()).iter();
        core::iter::once(whole).chain(
            parts.map(|row| {
                (SubRegId::new(row.index as usize), self.classes.class_sets.get(row.set as usize))
            }),
        )
    }
}

#[inline]
fn others(set: &'static [u64], class: ClassId) -> impl Iterator<Item = ClassId> + Clone + use<> {
    set_bits(set.iter().copied()).map(ClassId::new).filter(move |&other| other != class)
}
