//! What is in each register unit at the point that the walk has reached.
//!
//! Units are bits. Those of nearly every register lie in one word, so that asking after a register,
//! taking it and giving it up are each one operation, however many units it has.

use std::sync::Arc;

use super::Run;
use super::values::{MaybeReg, Value};
use crate::Machine;
use crate::passes::operand_solver::Times;
use crate::tables::{ClassId, PhysReg, Tables, UnitId, VirtReg};

#[derive(Default)]
pub(super) struct Registers {
    tables: Option<&'static Tables>,
    words: Vec<Word>,
    footprints: Vec<Footprint>,
    /// The machine of the last function, and an odd number for it.
    machine: Option<Arc<Machine>>,
    machine_number: u16,
    /// For the first unit of each register that holds a value, that value.
    holders: Vec<VirtReg>,
    live_count: usize,
    /// For each unit: the times at which an instruction has it, below that instruction's number.
    claims: Vec<u32>,
    instruction: u32,
}

/// What has been learnt of a register.
#[derive(Clone, Copy, Default)]
struct Footprint {
    /// Its units, in the word of the first. None until it is first met, or if it has several words.
    bits: u64,
    first_unit: u16,
    /// Whether it overlaps a member of an allocatable class, once that is known.
    is_in_class: Option<bool>,
    /// For a use and for a definition: the number of the machine on which it does not matter, or one less if it does.
    verdicts: [u16; 2],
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
    pub fn reset(&mut self, machine: &Arc<Machine>) {
        let tables = machine.tables();
        if self.tables.is_none_or(|known| !std::ptr::eq(known, tables))
            || self.instruction > u32::MAX / 2
            || self.machine_number > u16::MAX - 4
        {
            *self = Self {
                tables: Some(tables),
                words: vec![Word::default(); tables.unit_count().div_ceil(64)],
                footprints: vec![Footprint::default(); tables.reg_count()],
                holders: vec![VirtReg::new(0); tables.unit_count()],
                claims: vec![0; tables.unit_count()],
                machine_number: 1,
                ..Self::default()
            };
        }
        if self.machine.as_ref().is_none_or(|known| !Arc::ptr_eq(known, machine)) {
            self.machine = Some(Arc::clone(machine));
            self.machine_number += 2;
        }
    }

    #[inline]
    pub fn start_block(&mut self) {
        self.words.fill(Word::default());
        self.live_count = 0;
    }

    #[inline]
    fn units(&self, reg: PhysReg) -> &'static [UnitId] {
        self.tables.map_or(&[], |tables| tables.units(reg))
    }

    /// Whether `test` holds for any word of a register, given the register's bits there.
    #[inline(always)]
    fn any(&mut self, reg: PhysReg, mut test: impl FnMut(&mut Word, u64) -> bool) -> bool {
        match self.footprints[reg.index()] {
            Footprint { bits: 0, .. } => self.any_by_units(reg, &mut test),
            Footprint { first_unit, bits, .. } => test(&mut self.words[usize::from(first_unit / 64)], bits),
        }
    }

    #[cold]
    #[inline(never)]
    fn any_by_units(&mut self, reg: PhysReg, test: &mut dyn FnMut(&mut Word, u64) -> bool) -> bool {
        let units = self.units(reg);
        units.chunk_by(|a, b| a.index() / 64 == b.index() / 64).any(|chunk| {
            let word = chunk[0].index() / 64;
            let bits = chunk.iter().fold(0, |bits, unit| bits | 1 << (unit.index() % 64));
            if chunk.len() == units.len() {
                let footprint = &mut self.footprints[reg.index()];
                (footprint.bits, footprint.first_unit) = (bits, chunk[0].index() as u16);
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

    /// Frees a register that a copy writes, unless that takes care. Says whether it did.
    #[inline(always)]
    pub fn end_fixed(&mut self, machine: &Machine, reg: PhysReg) -> bool {
        let is_plain = !self.holds_value(reg) && !writes_mask(machine, reg);
        if is_plain {
            self.unfix(reg);
        }
        is_plain
    }

    /// Whether a use or definition of a register is known not to matter.
    #[inline(always)]
    pub fn ignores(&self, reg: PhysReg, is_def: bool) -> bool {
        self.footprints[reg.index()].verdicts[usize::from(is_def)] == self.machine_number
    }

    /// Whether a use or definition of a register matters. Flags and stack pointers never hold a value.
    #[inline(always)]
    pub fn tracks(&mut self, machine: &Machine, reg: PhysReg, is_def: bool) -> bool {
        if self.footprints[reg.index()].verdicts[usize::from(is_def)] | 1 != self.machine_number {
            self.judge(machine, reg);
        }
        !self.ignores(reg, is_def)
    }

    #[inline(never)]
    fn judge(&mut self, machine: &Machine, reg: PhysReg) {
        let tables = machine.tables();
        let is_allocatable = |class| tables.class(class).allocatable;
        let is_in_class = |reg| {
            let mut classes = (0..tables.class_count()).map(ClassId::new);
            tables.minimal_class(reg).is_some_and(|smallest| {
                is_allocatable(smallest)
                    || classes.any(|class| is_allocatable(class) && tables.contains(class, reg))
            })
        };
        let may_hold = tables.units(reg).iter().any(|&unit| !machine.reserved_units().contains(unit))
            && *self.footprints[reg.index()]
                .is_in_class
                .get_or_insert_with(|| is_in_class(reg) || tables.aliases(reg).any(is_in_class));
        let matters = [may_hold, may_hold || writes_mask(machine, reg)];
        self.footprints[reg.index()].verdicts = matters.map(|it| self.machine_number - u16::from(it));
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

/// Whether writing a register changes the execution mask.
#[inline(always)]
pub(super) fn writes_mask(machine: &Machine, reg: PhysReg) -> bool {
    machine.execution_mask().is_some_and(|mask| machine.tables().overlaps(reg, mask.exec))
}

/// Values in registers.
impl Registers {
    /// Puts a value in a free register.
    #[inline(always)]
    pub fn occupy(&mut self, name: VirtReg, value: &mut Value, reg: PhysReg) {
        self.change(reg, |word, bits| word.values |= bits);
        let first_unit = self.units(reg)[0].index();
        self.holders[first_unit] = name;
        self.live_count += 1;
        value.reg = reg.into();
    }

    /// Puts a value in the best free register.
    #[inline(always)]
    pub fn take_first(
        &mut self,
        machine: &Machine,
        name: VirtReg,
        value: &mut Value,
        suggested: MaybeReg,
    ) -> Option<PhysReg> {
        let reg = self.first_available(
            machine,
            value,
            suggested,
            #[inline(always)]
            |registers, reg| registers.take_if_free(name, reg),
        )?;
        value.reg = reg.into();
        Some(reg)
    }

    /// Gives a register to a value if it is free, and says whether it was. The caller tells the value.
    #[inline(always)]
    fn take_if_free(&mut self, name: VirtReg, reg: PhysReg) -> bool {
        let Footprint { bits, mut first_unit, .. } = self.footprints[reg.index()];
        if bits != 0 {
            let word = &mut self.words[usize::from(first_unit / 64)];
            if (word.values | word.fixed) & bits != 0 {
                return false;
            }
            word.values |= bits;
        } else if self.take_by_units(reg) {
            first_unit = self.units(reg)[0].index() as u16;
        } else {
            return false;
        }
        self.holders[usize::from(first_unit)] = name;
        self.live_count += 1;
        true
    }

    #[cold]
    #[inline(never)]
    fn take_by_units(&mut self, reg: PhysReg) -> bool {
        let is_free = self.is_free(reg);
        if is_free {
            self.change(reg, |word, bits| word.values |= bits);
        }
        is_free
    }

    /// Takes a value out of its register.
    #[inline(always)]
    pub fn release(&mut self, value: &mut Value, reg: PhysReg) {
        self.change(reg, |word, bits| word.values &= !bits);
        self.live_count -= 1;
        value.reg = MaybeReg::NONE;
    }

    /// The value whose register starts at a unit that holds one.
    #[inline]
    fn value_starting_at(&self, values: &[Value], unit: usize) -> Option<(VirtReg, PhysReg)> {
        let value = self.holders[unit];
        let reg = values.get(value.index())?.reg.get()?;
        (self.units(reg)[0].index() == unit).then_some((value, reg))
    }

    pub fn holder(&self, values: &[Value], unit: UnitId) -> Holder {
        let word = self.words[unit.index() / 64];
        let bit = 1 << (unit.index() % 64);
        if word.values & bit == 0 {
            return if word.fixed & bit == 0 { Holder::Nobody } else { Holder::Fixed };
        }
        let mut earlier = (0..=unit.index()).rev().filter_map(|first| self.value_starting_at(values, first));
        let found = earlier.find(|&(_, reg)| self.units(reg).contains(&unit));
        Holder::Value(found.expect("a unit that holds a value is part of that value's register").0)
    }

    /// Who holds a register's first unit.
    pub fn holder_of(&self, values: &[Value], reg: PhysReg) -> Holder {
        self.holder(values, self.units(reg)[0])
    }

    /// The best register for a value that `is_available` accepts: the suggested one, its hint, or the
    /// first in the order.
    #[inline(always)]
    #[expect(clippy::manual_find, reason = "rustc does not inline `find` into the hot loop")]
    pub fn first_available(
        &mut self,
        machine: &Machine,
        value: &Value,
        suggested: MaybeReg,
        mut is_available: impl FnMut(&mut Registers, PhysReg) -> bool,
    ) -> Option<PhysReg> {
        let class = machine.class(value.class);
        for hint in [suggested, value.hint] {
            if let Some(reg) = hint.get()
                && class.allocatable.contains(reg)
                && is_available(self, reg)
            {
                return Some(reg);
            }
        }
        for &reg in &class.order {
            if is_available(self, reg) {
                return Some(reg);
            }
        }
        None
    }
}

impl Run<'_> {
    #[inline]
    pub(super) fn occupy(&mut self, value: VirtReg, reg: PhysReg) {
        self.state.registers.occupy(value, &mut self.state.values[value], reg);
    }

    #[inline]
    pub(super) fn release(&mut self, value: VirtReg, reg: PhysReg) {
        self.state.registers.release(&mut self.state.values[value], reg);
    }

    #[inline]
    pub(super) fn holder(&self, unit: UnitId) -> Holder {
        self.state.registers.holder(self.state.values.as_slice(), unit)
    }

    /// The values that have a register. Hand the list back to `state.live` to keep its memory.
    pub(super) fn live_values(&mut self) -> Vec<(VirtReg, PhysReg)> {
        let mut live = std::mem::take(&mut self.state.live);
        let (registers, values) = (&self.state.registers, self.state.values.as_slice());
        live.clear();
        for (index, word) in registers.words.iter().enumerate() {
            let mut bits = word.values;
            while bits != 0 && live.len() < registers.live_count {
                live.extend(registers.value_starting_at(values, 64 * index + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
        live
    }
}
