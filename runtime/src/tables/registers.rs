//! Physical registers, their units, and the masks of calls.

use super::storage::{Array, Lists, Strings};
use super::*;

#[doc(hidden)]
pub struct RegTables {
    pub descs: Array<RegDesc>,
    pub series: Lists<PhysReg>,
    pub asm_names: Strings,
    pub costs: Lists<u8>,
    pub dwarf_numbers: Lists<i32>,
    pub units: Lists<UnitId>,
    pub unit_lanes: Lists<LaneMask>,
    /// By register and index, the wrapping distance to the sub-register, or 0 if there is none. Most tuples
    /// of one size have the same distances, and share a row.
    pub sub_reg_distances: Lists<u16>,
    pub sub_reg_indices: Lists<SubRegId>,
    pub super_regs: Lists<RegRun>,
    pub aliases: Lists<RegRun>,
    pub unit_descs: Array<UnitDesc>,
    pub unit_pressure_sets: Lists<PressureSetId>,
    pub pressure_limits: Array<u32>,
    pub mask_preserved: Lists<u64>,
    pub mask_clobbered_units: Lists<u64>,
    pub callee_saved: Lists<PhysReg>,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegDesc {
    encoding: u16,
    /// The class plus one, or 0.
    minimal_class: u16,
    /// A row of `series`, and the register's place in it.
    series: u16,
    place_in_series: u16,
    is_constant: u8,
    is_artificial: u8,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct UnitDesc {
    root: PhysReg,
    weight: u16,
}

/// Consecutive registers. A vector register may have a thousand aliases, but in a few dozen runs.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RegRun {
    first: u16,
    len: u16,
}

#[inline]
fn expand(runs: &'static [RegRun]) -> impl Iterator<Item = PhysReg> + Clone + use<> {
    runs.iter().flat_map(|run| run.first..run.first + run.len).map(|index| PhysReg::new(index.into()))
}

#[inline(always)]
fn at_distance(reg: PhysReg, distance: u16) -> PhysReg {
    PhysReg::new((reg.index() as u16).wrapping_add(distance).into())
}

/// Registers.
impl Tables {
    /// The units of `reg`, in ascending order.
    #[inline(always)]
    pub fn units(&self, reg: PhysReg) -> &'static [UnitId] {
        self.regs.units.get(reg.index())
    }

    /// The lanes of `reg` that each of its [units](Self::units) holds: all, if it has no sub-registers.
    #[inline]
    pub fn unit_lanes(&self, reg: PhysReg) -> &'static [LaneMask] {
        self.regs.unit_lanes.get(reg.index())
    }

    /// The smallest register that has `unit`.
    #[inline]
    pub fn unit_root(&self, unit: UnitId) -> PhysReg {
        self.regs.unit_descs[unit.index()].root
    }

    /// The part of `reg` at `index`. [`SubRegId::NONE`] gives `reg`.
    #[inline]
    pub fn sub_reg(&self, reg: PhysReg, index: SubRegId) -> Option<PhysReg> {
        if index.is_none() {
            return Some(reg);
        }
        let distance = *self.regs.sub_reg_distances.get(reg.index()).get(index.index())?;
        (distance != 0).then_some(at_distance(reg, distance))
    }

    /// Every proper part of `reg`, at any depth, in the order of the indices.
    #[inline]
    pub fn sub_regs(
        &self,
        reg: PhysReg,
    ) -> impl ExactSizeIterator<Item = (SubRegId, PhysReg)> + Clone + use<> {
        let distances = self.regs.sub_reg_distances.get(reg.index());
        let indices = self.regs.sub_reg_indices.get(reg.index());
        indices.iter().map(move |&index| (index, at_distance(reg, distances[index.index()])))
    }

    /// Every register that `reg` is a proper part of, in ascending order.
    #[inline]
    pub fn super_regs(&self, reg: PhysReg) -> impl Iterator<Item = PhysReg> + Clone + use<> {
        expand(self.regs.super_regs.get(reg.index()))
    }

    /// Every other register that shares a unit with `reg`, in ascending order.
    #[inline]
    pub fn aliases(&self, reg: PhysReg) -> impl Iterator<Item = PhysReg> + Clone + use<> {
        expand(self.regs.aliases.get(reg.index()))
    }

    /// Whether the two share a unit. A register overlaps itself.
    #[inline]
    pub fn overlaps(&self, a: PhysReg, b: PhysReg) -> bool {
        let (mut a, mut b) = (self.units(a), self.units(b));
        if a.last() < b.first() || b.last() < a.first() {
            return false;
        }
        while let ([a_unit, a_rest @ ..], [b_unit, b_rest @ ..]) = (a, b) {
            match a_unit.cmp(b_unit) {
                core::cmp::Ordering::Less => a = a_rest,
                core::cmp::Ordering::Equal => return true,
                core::cmp::Ordering::Greater => b = b_rest,
            }
        }
        false
    }

    /// Where `sub` lies in `reg`, if it is a proper part of it.
    #[inline]
    pub fn sub_reg_index(&self, reg: PhysReg, sub: PhysReg) -> Option<SubRegId> {
        self.sub_regs(reg).find_map(|(index, part)| (part == sub).then_some(index))
    }

    /// The member of `class` whose part at `index` is `sub`.
    #[inline]
    pub fn matching_super_reg(&self, sub: PhysReg, index: SubRegId, class: ClassId) -> Option<PhysReg> {
        if index.is_none() {
            return self.contains(class, sub).then_some(sub);
        }
        self.super_regs(sub).find(|&reg| self.contains(class, reg) && self.sub_reg(reg, index) == Some(sub))
    }

    /// The register `offset` places on in the same numbered series: `X5` plus 2 is `X7`, and `VGPR0_VGPR1`
    /// plus 1 is `VGPR1_VGPR2`. Past either end of the series there is none.
    #[inline]
    pub fn offset_reg(&self, reg: PhysReg, offset: isize) -> Option<PhysReg> {
        let desc = &self.regs.descs[reg.index()];
        let place = usize::from(desc.place_in_series).checked_add_signed(offset)?;
        self.regs.series.get(desc.series.into()).get(place).copied()
    }

    /// The register's `HWEncoding`.
    #[inline]
    pub fn encoding(&self, reg: PhysReg) -> u16 {
        self.regs.descs[reg.index()].encoding
    }

    /// The register's name in assembly.
    #[inline]
    pub fn asm_name(&self, reg: PhysReg) -> &'static str {
        self.regs.asm_names.get(reg.index())
    }

    /// The register's number in one column of `DwarfNumbers`.
    #[inline]
    pub fn dwarf_number(&self, reg: PhysReg, column: usize) -> Option<u32> {
        u32::try_from(*self.regs.dwarf_numbers.get(reg.index()).get(column)?).ok()
    }

    /// Whether the register always reads the same.
    #[inline]
    pub fn is_constant(&self, reg: PhysReg) -> bool {
        self.regs.descs[reg.index()].is_constant != 0
    }

    /// Whether the register only names a part that no instruction can address.
    #[inline]
    pub fn is_artificial(&self, reg: PhysReg) -> bool {
        self.regs.descs[reg.index()].is_artificial != 0
    }

    /// One column of the register's `CostPerUse`; 0 past the last.
    #[inline]
    pub fn cost_per_use(&self, reg: PhysReg, column: usize) -> u8 {
        self.regs.costs.get(reg.index()).get(column).copied().unwrap_or(0)
    }

    /// The smallest class that holds `reg`.
    #[inline]
    pub fn minimal_class(&self, reg: PhysReg) -> Option<ClassId> {
        usize::from(self.regs.descs[reg.index()].minimal_class).checked_sub(1).map(ClassId::new)
    }
}

/// Register pressure.
impl Tables {
    /// The pressure sets that `unit` counts in.
    #[inline]
    pub fn unit_pressure_sets(&self, unit: UnitId) -> &'static [PressureSetId] {
        self.regs.unit_pressure_sets.get(unit.index())
    }

    /// What `unit` adds to each of its pressure sets.
    #[inline]
    pub fn unit_weight(&self, unit: UnitId) -> u32 {
        self.regs.unit_descs[unit.index()].weight.into()
    }

    /// The weight of all the units of `set`, reserved ones included.
    #[inline]
    pub fn pressure_limit(&self, set: PressureSetId) -> u32 {
        self.regs.pressure_limits[set.index()]
    }
}

/// The register masks of calls.
impl Tables {
    /// Whether all of `reg` survives a call with `mask`.
    #[inline]
    pub fn mask_preserves(&self, mask: RegMaskId, reg: PhysReg) -> bool {
        self.regs.mask_preserved.bit(mask.index(), reg.index())
    }

    /// A bit for each unit, set if no preserved register has it.
    ///
    /// A clear bit does not make a register safe: x86's `XMM6` may be preserved while `YMM6`, which has the
    /// same units, is not. Ask [`mask_preserves`](Self::mask_preserves) for that.
    #[inline]
    pub fn mask_clobbered_units(&self, mask: RegMaskId) -> &'static [u64] {
        self.regs.mask_clobbered_units.get(mask.index())
    }

    /// The registers that a callee saves, in order.
    #[inline]
    pub fn callee_saved(&self, mask: RegMaskId) -> &'static [PhysReg] {
        self.regs.callee_saved.get(mask.index())
    }
}
