//! Finds registers for all the operands of one instruction at once.
//!
//! Taking operands one at a time can paint an allocator into a corner: a single register may break
//! the last free pair. This search goes back on its choices, so it is slow, and is the last resort.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Selection;
use crate::Machine;
use crate::ir::{Body, Inst, Operand};
use crate::tables::{PhysReg, Tables, VirtReg};

/// A search that has not succeeded by now is on a hopeless instruction with very many operands.
const MAX_TRIES: usize = 2_000_000;

bitflags::bitflags! {
    /// When an operand holds its register. Operands that share a time cannot share a unit.
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
    pub(crate) struct Times: u8 {
        /// While the sources are read.
        const READ = 1;
        /// While the results are written. An early clobber or a tied operand has both times.
        const WRITE = 2;
    }
}

impl Times {
    /// Both times of every instruction in a row.
    pub const ALWAYS: Self = Self::from_bits_retain(u8::MAX);

    /// A time that is neither of the two. From the sixth on, they are the same.
    pub fn spare(number: usize) -> Self {
        Self::from_bits_retain(4 << number.min(5))
    }

    /// When an operand holds its register, in instructions between which no code can stand. Each has its own two
    /// times, but those after the fourth share the last. A source is there from the start, and a result to the end.
    fn in_a_row(operand: Operand, step: usize) -> Self {
        let own = |time: usize| (2 * step + time).min(7);
        let since = |time| u8::MAX << own(time);
        Self::from_bits_retain(match operand.is_def() {
            true if operand.reads() => u8::MAX,
            true if operand.is_early_clobber() || operand.is_tied() => since(0),
            true => since(1),
            false => u8::MAX >> (7 - own(0)),
        })
    }

    /// When one operand holds its register, whatever it is tied to.
    pub fn of(operand: Operand) -> Self {
        match operand.is_def() {
            true if operand.is_early_clobber() => Self::all(),
            true => Self::WRITE,
            false => Self::READ,
        }
    }
}

/// An operand that needs a register.
#[derive(Clone, Copy)]
pub(crate) struct Demand<'a> {
    pub candidates: &'a [PhysReg],
    pub times: Times,
}

/// Registers for the operands that are not `settled`, in instructions between which no code can stand.
pub(super) fn solve_in_a_row(
    body: &Body,
    machine: &Machine,
    selection: Selection,
    insts: impl Iterator<Item = Inst>,
    settled: impl Fn(Operand) -> Option<PhysReg>,
    mut taken: Vec<Times>,
) -> Option<Vec<(VirtReg, PhysReg)>> {
    let mut wanted = BTreeMap::new();
    for (step, inst) in insts.enumerate() {
        let clobbers_early = body.operands(inst).iter().any(|it| it.is_early_clobber());
        let needs_reg = |it: &&Operand| it.is_def() || it.reads() || clobbers_early;
        for &operand in body.operands(inst).iter().filter(needs_reg) {
            let times = Times::in_a_row(operand, step);
            if let Some(reg) = settled(operand) {
                body.tables().units(reg).iter().for_each(|unit| taken[unit.index()] |= times);
            } else if let Some(value) = selection.value_of(body, operand) {
                *wanted.entry(value).or_insert(Times::empty()) |= times;
            }
        }
    }
    let demand = |(&value, &times)| Demand { candidates: &machine.class(body.class(value)).order, times };
    let regs = solve(body.tables(), &wanted.iter().map(demand).collect::<Vec<_>>(), taken).ok()?;
    Some(wanted.into_keys().zip(regs).collect())
}

/// A register for each demand, or the index of one that cannot be met. `taken` gives the times at which
/// each unit is not to be had.
pub(crate) fn solve(
    tables: &Tables,
    demands: &[Demand<'_>],
    mut taken: Vec<Times>,
) -> Result<Vec<PhysReg>, usize> {
    let is_free = |taken: &[Times], reg, times| {
        tables.units(reg).iter().all(|unit| !taken[unit.index()].intersects(times))
    };
    let toggle = |taken: &mut [Times], reg, times| {
        tables.units(reg).iter().for_each(|unit| taken[unit.index()].toggle(times))
    };

    // The most constrained go first, and equal demands stand together.
    let key = |index: usize| {
        let Demand { candidates, times } = demands[index];
        let width = candidates.first().map_or(0, |&reg| tables.units(reg).len());
        (Reverse(times.bits().count_ones()), candidates.len(), Reverse(width), times, candidates.as_ptr())
    };
    let mut order: Vec<usize> = (0..demands.len()).collect();
    order.sort_by_key(|&index| key(index));
    // Equal demands take candidates in rising order, as exchanging them gains nothing.
    let mut equals_after = vec![0; order.len()];
    for depth in (1..order.len()).rev() {
        if key(order[depth - 1]) == key(order[depth]) {
            equals_after[depth - 1] = equals_after[depth] + 1;
        }
    }

    let mut chosen: Vec<usize> = Vec::with_capacity(order.len());
    let (mut start, mut deepest, mut tries) = (0, 0, 0);
    while let Some(&index) = order.get(chosen.len()) {
        let (depth, Demand { candidates, times }) = (chosen.len(), demands[index]);
        deepest = deepest.max(depth);
        tries += 1 + candidates.len();
        let mut free =
            (start..candidates.len()).filter(|&position| is_free(&taken, candidates[position], times));
        let found = free.next().filter(|_| free.take(equals_after[depth]).count() == equals_after[depth]);
        if let Some(position) = found {
            toggle(&mut taken, candidates[position], times);
            chosen.push(position);
            start = if equals_after[depth] > 0 { position + 1 } else { 0 };
        } else if let Some(position) = chosen.pop().filter(|_| tries < MAX_TRIES) {
            let previous = demands[order[depth - 1]];
            toggle(&mut taken, previous.candidates[position], previous.times);
            start = position + 1;
        } else {
            return Err(order[deepest]);
        }
    }
    let mut regs = vec![PhysReg::new(0); demands.len()];
    for (&index, &position) in order.iter().zip(&chosen) {
        regs[index] = demands[index].candidates[position];
    }
    Ok(regs)
}
