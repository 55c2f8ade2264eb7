//! The points at which the code itself occupies physical registers.

use super::numbering::words;
use super::{Exit, Point, is_entered_midway};
use crate::Machine;
use crate::ir::{Block, BlockFlags, Body, LiveIn, Operand};
use crate::tables::{IdSet, PhysReg, RegMaskId, Tables, UnitId};

/// The row of a unit that the function does not name. It is all zeros.
const UNSEEN: u32 = 0;
/// The row of a unit that is reserved, or only exists to tell two registers apart.
const UNTRACKED: u32 = u32::MAX;
/// The count of a register that has not been met, or has too many units for a byte.
const UNCOUNTED: u8 = u8::MAX;

#[derive(Clone, Copy, Default)]
struct Unit {
    row: u32,
    /// Where a read would have to be extended back to.
    live_until: Point,
}

/// A bit for each point, for each register unit and for each mask of a call.
#[derive(Default)]
pub(crate) struct FixedRegs {
    word_count: usize,
    bits: Vec<u64>,
    units: Vec<Unit>,
    /// By register: the number of its units up to the last that is tracked, or [`UNCOUNTED`].
    tracked_counts: Vec<u8>,
    seen: Vec<UnitId>,
    masks: Vec<(RegMaskId, u32)>,
    /// If this is set, only these units are followed.
    focus: Option<IdSet<UnitId>>,
    block_start: Point,
    /// The mask of the latest call in the block.
    latest_mask: Option<RegMaskId>,
}

/// Whether a unit stands for bits that no instruction can name alone, so that it never decides a conflict.
#[inline]
pub(crate) fn is_redundant(tables: &Tables, unit: UnitId) -> bool {
    tables.is_artificial(tables.unit_root(unit))
}

impl FixedRegs {
    pub fn reset(&mut self, body: &Body, has_same_machine: bool, focus: Option<&IdSet<UnitId>>) {
        if !has_same_machine || self.focus.as_ref() != focus {
            self.focus = focus.cloned();
            self.tracked_counts.clear();
            self.tracked_counts.resize(body.tables().reg_count(), UNCOUNTED);
        }
        let bound: usize = body.layout().iter().map(|&block| body.insts(block).len() + 1).sum();
        self.word_count = (bound + 1) / 16 + 1;
        self.bits.clear();
        self.bits.resize(self.word_count, 0);
        for unit in self.seen.drain(..) {
            self.units[unit.index()] = Unit::default();
        }
        self.units.resize(body.tables().unit_count(), Unit::default());
        self.masks.clear();
    }

    #[inline]
    pub fn enter(&mut self, body: &Body, machine: &Machine, block: Block, start: Point) {
        (self.block_start, self.latest_mask) = (start, None);
        for &live_in in body.live_ins(block) {
            self.occupy_live_in(machine, live_in, Point::result(start.index()));
        }
    }

    #[inline]
    pub fn leave(&mut self, body: &Body, machine: &Machine, block: Block, end: Point) {
        for edge in body.successors(block) {
            let (live_ins, is_midway) = (body.live_ins(edge.to), is_entered_midway(body, edge.to));
            if !is_midway || Exit::End(block).leads_to(body, edge.to) {
                live_ins.iter().for_each(|&live_in| self.occupy_live_in(machine, live_in, end));
            }
            if is_midway && !live_ins.is_empty() {
                self.leave_midway(body, machine, (block, edge.to), end);
            }
        }
    }

    /// The live-ins of a landing pad or of the target of an `asm goto` are needed where the block is left for it.
    /// The code after that may have other uses for them.
    #[cold]
    fn leave_midway(&mut self, body: &Body, machine: &Machine, (from, to): (Block, Block), end: Point) {
        let (tables, rest) = (body.tables(), &body.insts(from)[body.before_leaving(from, to)..]);
        let index = end.index() - rest.iter().filter(|&&inst| !body.is_debug(inst)).count() as u32;
        let exit = Point::after(index).min(end);
        // What the call clobbers reaches a landing pad from the unwinder, not from this block.
        let mask = self.latest_mask.filter(|_| body.block_flags(to).contains(BlockFlags::LANDING_PAD));
        for live_in in
            body.live_ins(to).iter().filter(|it| mask.is_none_or(|mask| tables.mask_preserves(mask, it.reg)))
        {
            for unit in live_in.units(tables) {
                let latest = self.units[unit.index()].live_until;
                let start =
                    (self.block_start.0..exit.0).map(Point).rfind(|&point| self.is_occupied(unit, point));
                self.occupy(machine, unit, Some(start.unwrap_or(self.block_start)), exit);
                self.units[unit.index()].live_until = latest.max(exit);
            }
        }
    }

    /// Whether a register is known to have no unit that is followed.
    #[inline]
    pub fn ignores(&self, reg: PhysReg) -> bool {
        self.tracked_counts[reg.index()] == 0
    }

    /// An instruction's reads have to come before its writes.
    #[inline]
    pub fn read(&mut self, machine: &Machine, reg: PhysReg, index: u32) {
        self.occupy_reg(machine, reg, None, Point::middle(index));
    }

    #[inline]
    pub fn write(&mut self, machine: &Machine, reg: PhysReg, def: Operand, index: u32) {
        let start = if def.is_early_clobber() { Point::early(index) } else { Point::result(index) };
        self.occupy_reg(machine, reg, Some(start), Point::after(index));
    }

    #[inline(always)]
    fn occupy_reg(&mut self, machine: &Machine, reg: PhysReg, start: Option<Point>, end: Point) {
        for &unit in self.units_up_to_last_tracked(machine, reg) {
            self.occupy(machine, unit, start, end);
        }
    }

    #[inline(always)]
    fn occupy_live_in(&mut self, machine: &Machine, live_in: LiveIn, end: Point) {
        if !self.units_up_to_last_tracked(machine, live_in.reg).is_empty() {
            live_in.units(machine.tables()).for_each(|unit| self.occupy(machine, unit, None, end));
        }
    }

    #[inline(always)]
    fn units_up_to_last_tracked(&mut self, machine: &Machine, reg: PhysReg) -> &'static [UnitId] {
        match self.tracked_counts[reg.index()] {
            0 => &[],
            UNCOUNTED => self.count_tracked(machine, reg),
            count => &machine.tables().units(reg)[..count.into()],
        }
    }

    #[cold]
    fn count_tracked(&mut self, machine: &Machine, reg: PhysReg) -> &'static [UnitId] {
        let units = machine.tables().units(reg);
        let count = units.iter().rposition(|&unit| self.is_tracked(machine, unit)).map_or(0, |last| last + 1);
        self.tracked_counts[reg.index()] = u8::try_from(count).unwrap_or(UNCOUNTED);
        &units[..count]
    }

    fn is_tracked(&self, machine: &Machine, unit: UnitId) -> bool {
        self.focus.as_ref().is_none_or(|focus| focus.contains(unit))
            && !machine.reserved_units().contains(unit)
            && !is_redundant(machine.tables(), unit)
    }

    pub fn clobber(&mut self, mask: RegMaskId, index: u32) {
        self.latest_mask = Some(mask);
        let row = self.masks.iter().find(|it| it.0 == mask).map(|it| it.1).unwrap_or_else(|| {
            let row = self.new_row();
            self.masks.push((mask, row));
            row
        });
        let point = Point::middle(index).0 as usize;
        self.bits[row as usize + point / 64] |= 1 << (point % 64);
    }

    #[inline(always)]
    fn occupy(&mut self, machine: &Machine, unit: UnitId, start: Option<Point>, end: Point) {
        if self.units[unit.index()].row == UNSEEN {
            self.first_meet(machine, unit);
        }
        let Unit { row, live_until } = &mut self.units[unit.index()];
        if *row != UNTRACKED {
            for (word, bits) in words(start.unwrap_or(self.block_start.max(*live_until)), end) {
                self.bits[*row as usize + word] |= bits;
            }
            *live_until = end;
        }
    }

    #[cold]
    fn first_meet(&mut self, machine: &Machine, unit: UnitId) {
        self.units[unit.index()].row =
            if self.is_tracked(machine, unit) { self.new_row() } else { UNTRACKED };
        self.seen.push(unit);
    }

    fn new_row(&mut self) -> u32 {
        let row = self.bits.len();
        self.bits.resize(row + self.word_count, 0);
        row as u32
    }

    #[inline]
    pub fn word_count(&self) -> usize {
        self.word_count
    }

    /// The points at which a unit is occupied.
    #[inline]
    pub fn row(&self, unit: UnitId) -> &[u64] {
        let row = self.units[unit.index()].row;
        &self.bits[if row == UNTRACKED { UNSEEN } else { row } as usize..][..self.word_count]
    }

    /// The units that are occupied somewhere.
    pub fn units(&self) -> impl Iterator<Item = UnitId> {
        self.seen.iter().copied().filter(|unit| self.units[unit.index()].row != UNTRACKED)
    }

    /// Each mask, with the points at which it clobbers.
    #[inline]
    pub fn masks(&self) -> impl Iterator<Item = (RegMaskId, &[u64])> {
        self.masks.iter().map(|&(mask, row)| (mask, &self.bits[row as usize..][..self.word_count]))
    }

    #[inline]
    pub fn is_occupied(&self, unit: UnitId, point: Point) -> bool {
        self.row(unit)[point.0 as usize / 64] >> (point.0 % 64) & 1 != 0
    }
}
