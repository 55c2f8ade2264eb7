//! Who holds each register unit at the point that the walk has reached.

use super::Run;
use super::values::MaybeReg;
use crate::passes::operand_solver::Times;
use crate::tables::{PhysReg, Tables, UnitId, VirtReg};

/// Marks a holder as a virtual register. It is above every generation.
const VIRTUAL: u32 = 1 << 31;

#[derive(Default)]
pub(super) struct Registers {
    /// For each unit: a virtual register, or the generation of the last block in which a physical
    /// register's own value was in it. Earlier generations count as free, so nothing is ever cleared.
    holders: Vec<u32>,
    generation: u32,
    /// For each unit: the times at which an instruction has it, below that instruction's number.
    claims: Vec<u32>,
    instruction: u32,
    /// The values that have a register.
    pub live: Vec<VirtReg>,
    /// Whether a function has left holders behind by failing.
    pub is_dirty: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Nobody,
    /// The unit's own value, which cannot be moved.
    Fixed,
    Value(VirtReg),
}

impl Registers {
    pub fn reset(&mut self, tables: &Tables) {
        const HALF_WORN: u32 = 1 << 29;
        let is_worn = self.generation.max(self.instruction) > HALF_WORN;
        if self.is_dirty || is_worn || self.holders.len() != tables.unit_count() {
            let zeros = vec![0; tables.unit_count()];
            *self = Self { holders: zeros.clone(), claims: zeros, ..Self::default() };
        }
        self.is_dirty = true;
    }

    #[inline]
    pub fn start_block(&mut self) {
        self.generation += 1;
    }

    #[inline]
    pub fn holder(&self, unit: UnitId) -> Holder {
        match self.holders[unit.index()] {
            holder if holder < self.generation => Holder::Nobody,
            holder if holder < VIRTUAL => Holder::Fixed,
            holder => Holder::Value(VirtReg::new((holder - VIRTUAL) as usize)),
        }
    }

    #[inline]
    pub fn are_free(&self, units: &[UnitId]) -> bool {
        units.iter().all(|unit| self.holders[unit.index()] < self.generation)
    }

    /// Whether no virtual register is in any of the units.
    #[inline]
    pub fn hold_no_value(&self, units: &[UnitId]) -> bool {
        units.iter().all(|unit| self.holders[unit.index()] < VIRTUAL)
    }

    /// Notes that a unit's own value is live. No virtual register may be in it.
    #[inline]
    pub fn fix(&mut self, unit: UnitId) {
        let holder = &mut self.holders[unit.index()];
        *holder = self.generation.max(*holder);
    }

    /// Notes that a unit's own value is not live.
    #[inline]
    pub fn unfix(&mut self, unit: UnitId) {
        let holder = &mut self.holders[unit.index()];
        if *holder == self.generation {
            *holder = 0;
        }
    }

    /// Forgets the claims of the last instruction.
    #[inline]
    pub fn start_instruction(&mut self) {
        self.instruction += u32::from(Times::all().bits()) + 1;
    }

    #[inline]
    pub fn claimed(&self, unit: UnitId) -> Times {
        Times::from_bits_retain(self.claims[unit.index()].saturating_sub(self.instruction) as u8)
    }

    #[inline]
    pub fn claim(&mut self, units: &[UnitId], times: Times) {
        for unit in units {
            let claim = &mut self.claims[unit.index()];
            *claim = self.instruction.max(*claim) | u32::from(times.bits());
        }
    }
}

impl Run<'_> {
    /// Puts a value in a free register.
    #[inline]
    pub(super) fn occupy(&mut self, value: VirtReg, reg: PhysReg) {
        let registers = &mut self.state.registers;
        for unit in self.tables.units(reg) {
            registers.holders[unit.index()] = VIRTUAL + value.index() as u32;
        }
        let state = &mut self.state.values[value];
        (state.reg, state.position) = (reg.into(), registers.live.len() as u16);
        registers.live.push(value);
    }

    /// Takes a value out of its register.
    #[inline]
    pub(super) fn release(&mut self, value: VirtReg, reg: PhysReg) {
        let (registers, values) = (&mut self.state.registers, &mut self.state.values);
        for unit in self.tables.units(reg) {
            registers.holders[unit.index()] = 0;
        }
        let position = values[value].position;
        values[value].reg = MaybeReg::NONE;
        registers.live.swap_remove(position.into());
        if let Some(&moved) = registers.live.get(usize::from(position)) {
            values[moved].position = position;
        }
    }

    /// The best register for a value that `is_available` accepts: the suggested one, its hint, or the
    /// first in the order.
    #[inline]
    pub(super) fn first_available(
        &self,
        value: VirtReg,
        suggested: Option<PhysReg>,
        is_available: impl Fn(&[UnitId]) -> bool,
    ) -> Option<PhysReg> {
        let value = &self.state.values[value];
        let class = self.machine.class(value.class);
        let is_available = |reg: &PhysReg| is_available(self.tables.units(*reg));
        let is_good = |reg: &PhysReg| class.allocatable.contains(*reg) && is_available(reg);
        let hinted = suggested.filter(is_good).or_else(|| value.hint.get().filter(is_good));
        hinted.or_else(|| class.order.iter().copied().find(is_available))
    }
}
