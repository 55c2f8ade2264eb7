//! What is in each register unit at the point that the walk has reached.
//!
//! Units are bits. Those of nearly every register lie in one word, so that asking after a register,
//! taking it and giving it up are each one operation, however many units it has.

use super::Run;
use super::values::MaybeReg;
use crate::passes::operand_solver::Times;
use crate::tables::{PhysReg, Tables, UnitId, VirtReg};

#[derive(Default)]
pub(super) struct Registers {
    tables: Option<&'static Tables>,
    words: Vec<Word>,
    /// For each register: its word and its bits there. No bits until it is first met, or if it has several words.
    footprints: Vec<(u32, u64)>,
    /// For the first unit of each register that holds a value, that value.
    holders: Vec<VirtReg>,
    live_count: usize,
    /// For each unit: the times at which an instruction has it, below that instruction's number.
    claims: Vec<u32>,
    instruction: u32,
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// The units that hold a virtual register.
    values: u64,
    /// The units whose own value is live, and cannot be moved.
    fixed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    Nobody,
    /// The unit's own value.
    Fixed,
    Value(VirtReg),
}

impl Registers {
    pub fn reset(&mut self, tables: &'static Tables) {
        if self.tables.is_none_or(|known| !std::ptr::eq(known, tables)) || self.instruction > u32::MAX / 2 {
            *self = Self {
                tables: Some(tables),
                words: vec![Word::default(); tables.unit_count().div_ceil(64)],
                footprints: vec![(0, 0); tables.reg_count()],
                holders: vec![VirtReg::new(0); tables.unit_count()],
                claims: vec![0; tables.unit_count()],
                ..Self::default()
            };
        }
    }

    #[inline]
    pub fn start_block(&mut self) {
        self.words.fill(Word::default());
        self.live_count = 0;
    }

    /// Whether `test` holds for any word of a register, given the register's bits there.
    #[inline(always)]
    fn any(&mut self, reg: PhysReg, mut test: impl FnMut(&mut Word, u64) -> bool) -> bool {
        match self.footprints[reg.index()] {
            (_, 0) => self.any_by_units(reg, &mut test),
            (word, bits) => test(&mut self.words[word as usize], bits),
        }
    }

    #[cold]
    #[inline(never)]
    fn any_by_units(&mut self, reg: PhysReg, test: &mut dyn FnMut(&mut Word, u64) -> bool) -> bool {
        let units = self.tables.map_or(&[][..], |tables| tables.units(reg));
        units.chunk_by(|a, b| a.index() / 64 == b.index() / 64).any(|chunk| {
            let word = chunk[0].index() / 64;
            let bits = chunk.iter().fold(0, |bits, unit| bits | 1 << (unit.index() % 64));
            if chunk.len() == units.len() {
                self.footprints[reg.index()] = (word as u32, bits);
            }
            test(&mut self.words[word], bits)
        })
    }

    #[inline(always)]
    fn change(&mut self, reg: PhysReg, change: impl Fn(&mut Word, u64)) {
        self.any(reg, |word, bits| {
            change(word, bits);
            false
        });
    }

    #[inline(always)]
    pub fn is_free(&mut self, reg: PhysReg) -> bool {
        !self.any(reg, |word, bits| (word.values | word.fixed) & bits != 0)
    }

    #[inline(always)]
    pub fn holds_value(&mut self, reg: PhysReg) -> bool {
        self.any(reg, |word, bits| word.values & bits != 0)
    }

    #[inline]
    pub fn holds_any_value(&self) -> bool {
        self.live_count != 0
    }

    /// Notes that a register's own value is live.
    #[inline(always)]
    pub fn fix(&mut self, reg: PhysReg) {
        self.change(reg, |word, bits| word.fixed |= bits);
    }

    #[inline(always)]
    pub fn unfix(&mut self, reg: PhysReg) {
        self.change(reg, |word, bits| word.fixed &= !bits);
    }

    pub fn fix_unit(&mut self, unit: UnitId) {
        self.words[unit.index() / 64].fixed |= 1 << (unit.index() % 64);
    }

    #[inline]
    pub fn is_unit_free(&self, unit: UnitId) -> bool {
        let word = self.words[unit.index() / 64];
        (word.values | word.fixed) >> (unit.index() % 64) & 1 == 0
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
    #[inline(always)]
    pub(super) fn occupy(&mut self, value: VirtReg, reg: PhysReg) {
        let registers = &mut self.state.registers;
        let (word, bits) = registers.footprints[reg.index()];
        let first_unit = if bits == 0 {
            self.tables.units(reg)[0].index()
        } else {
            (64 * word + bits.trailing_zeros()) as usize
        };
        registers.change(reg, |word, bits| word.values |= bits);
        registers.holders[first_unit] = value;
        registers.live_count += 1;
        self.state.values[value].reg = reg.into();
    }

    /// Takes a value out of its register.
    #[inline(always)]
    pub(super) fn release(&mut self, value: VirtReg, reg: PhysReg) {
        self.state.registers.change(reg, |word, bits| word.values &= !bits);
        self.state.registers.live_count -= 1;
        self.state.values[value].reg = MaybeReg::NONE;
    }

    /// The value whose register starts at a unit that holds one.
    #[inline]
    fn value_starting_at(&self, unit: usize) -> Option<(VirtReg, PhysReg)> {
        let value = self.state.registers.holders[unit];
        let reg = self.state.values.get(value)?.reg.get()?;
        (self.tables.units(reg)[0].index() == unit).then_some((value, reg))
    }

    pub(super) fn holder(&self, unit: UnitId) -> Holder {
        let word = self.state.registers.words[unit.index() / 64];
        let bit = 1 << (unit.index() % 64);
        if word.values & bit == 0 {
            return if word.fixed & bit == 0 { Holder::Nobody } else { Holder::Fixed };
        }
        let mut earlier = (0..=unit.index()).rev().filter_map(|first| self.value_starting_at(first));
        let found = earlier.find(|&(_, reg)| self.tables.units(reg).contains(&unit));
        Holder::Value(found.expect("a unit that holds a value is part of that value's register").0)
    }

    /// The values that have a register. Hand the list back to `state.live` to keep its memory.
    pub(super) fn live_values(&mut self) -> Vec<(VirtReg, PhysReg)> {
        let mut live = std::mem::take(&mut self.state.live);
        live.clear();
        for (index, word) in self.state.registers.words.iter().enumerate() {
            let mut bits = word.values;
            while bits != 0 && live.len() < self.state.registers.live_count {
                live.extend(self.value_starting_at(64 * index + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
        live
    }

    /// The best register for a value that `is_available` accepts: the suggested one, its hint, or the
    /// first in the order.
    #[inline(always)]
    pub(super) fn first_available(
        &mut self,
        value: VirtReg,
        suggested: MaybeReg,
        mut is_available: impl FnMut(&mut Registers, PhysReg) -> bool,
    ) -> Option<PhysReg> {
        let (value, registers) = (&self.state.values[value], &mut self.state.registers);
        let class = self.machine.class(value.class);
        for hint in [suggested, value.hint] {
            if let Some(reg) = hint.get()
                && class.allocatable.contains(reg)
                && is_available(registers, reg)
            {
                return Some(reg);
            }
        }
        class.order.iter().copied().find(|&reg| is_available(registers, reg))
    }
}
