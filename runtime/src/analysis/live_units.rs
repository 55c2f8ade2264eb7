//! Which physical registers hold a value at one point of a block.

use crate::ir::{Block, Body, Inst, LiveIn};
use crate::tables::{IdSet, PhysReg, Tables, UnitId};

/// A set of live register units, kept right while walking a block from its end to its start.
///
/// It trusts the blocks' live-ins and no `killed` flag. Reserved registers are not among live-ins, so
/// the set knows of them only what it has walked past.
#[derive(Clone)]
pub struct LiveUnits {
    tables: &'static Tables,
    units: IdSet<UnitId>,
}

impl LiveUnits {
    /// An empty set.
    pub fn new(tables: &'static Tables) -> Self {
        Self { tables, units: IdSet::with_capacity(tables.unit_count()) }
    }

    /// Makes this what is live before the instruction at `position`; at the block's length, after the block.
    pub fn set_before(&mut self, body: &Body, block: Block, position: usize) {
        self.restart(body.tables());
        self.add_live_outs(body, block);
        body.insts(block)[position..].iter().rev().for_each(|&inst| self.step_backward(body, inst));
    }

    /// As [`LiveUnits::set_before`], but right only for the units of `wanted`, which is much faster.
    pub fn set_before_for(&mut self, body: &Body, block: Block, position: usize, wanted: &[PhysReg]) {
        self.restart(body.tables());
        let tables = self.tables;
        let span = |reg| tables.units(reg).first().zip(tables.units(reg).last());
        for (low, high) in wanted.iter().filter_map(|&reg| span(reg)) {
            for edge in body.successors(block) {
                for &live_in in body.live_ins(edge.to) {
                    if span(live_in.reg).is_some_and(|(first, last)| first <= high && last >= low) {
                        self.add_live_in(live_in);
                    }
                }
            }
        }
        body.insts(block)[position..].iter().rev().for_each(|&inst| self.step_backward(body, inst));
    }

    /// Empties the set, for a function of any target.
    pub fn restart(&mut self, tables: &'static Tables) {
        self.clear();
        self.tables = tables;
    }

    /// Empties the set.
    pub fn clear(&mut self) {
        self.units.clear();
    }

    /// Whether any part of a register is live.
    #[inline]
    pub fn is_live(&self, reg: impl Into<PhysReg>) -> bool {
        self.tables.units(reg.into()).iter().any(|&unit| self.units.contains(unit))
    }

    /// The live units.
    pub fn units(&self) -> &IdSet<UnitId> {
        &self.units
    }

    /// Makes all of a register live.
    #[inline]
    pub fn add(&mut self, reg: impl Into<PhysReg>) {
        self.units.extend(self.tables.units(reg.into()).iter().copied());
    }

    /// Makes all of a register dead.
    #[inline]
    pub fn remove(&mut self, reg: impl Into<PhysReg>) {
        for &unit in self.tables.units(reg.into()) {
            self.units.remove(unit);
        }
    }

    /// Adds what is live into a block.
    pub fn add_live_ins(&mut self, body: &Body, block: Block) {
        body.live_ins(block).iter().for_each(|&live_in| self.add_live_in(live_in));
    }

    fn add_live_in(&mut self, live_in: LiveIn) {
        self.units.extend(live_in.units(self.tables));
    }

    /// Adds what is live into any successor of a block.
    pub fn add_live_outs(&mut self, body: &Body, block: Block) {
        body.successors(block).iter().for_each(|edge| self.add_live_ins(body, edge.to));
    }

    /// Goes from after an instruction to before it.
    ///
    /// A call's mask removes nothing: what is read after a call is either preserved by it or among its definitions.
    #[inline]
    pub fn step_backward(&mut self, body: &Body, inst: Inst) {
        let operands = body.operands(inst).iter();
        operands
            .clone()
            .filter(|operand| operand.is_def())
            .filter_map(|def| def.phys())
            .for_each(|reg| self.remove(reg));
        operands
            .filter(|operand| operand.reads())
            .filter_map(|source| source.phys())
            .for_each(|reg| self.add(reg));
    }
}
