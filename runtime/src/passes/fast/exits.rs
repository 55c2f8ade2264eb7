//! Instructions that leave their block: terminators, calls that throw, and `asm goto`.
//!
//! No spill or reload can follow these on the way out. So a result that outlives its block crosses the
//! edge in a physical register, and is copied from that on the other side:
//!
//! ```text
//! bb.0: %v = LOOP %v, bb.1         bb.0: $r = COPY %v; $r = LOOP $r, bb.1
//! bb.1: ...                   =>   bb.1: %v = COPY $r; ...
//! ```
//!
//! The other predecessors of `bb.1` then copy `%v` to `$r` as well.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::Run;
use super::registers::Holder;
use crate::ir::{AnyReg, Block, BlockFlags, Body, Inst, Operand, OperandFlags};
use crate::passes::operand_solver::{Demand, Times, solve};
use crate::tables::{IdSet, OpcodeId, PhysReg, SubRegId, VirtReg};
use crate::{Error, ErrorKind};

impl Run<'_> {
    /// Allocates a terminator that follows others, whose own registers it must not take.
    #[inline]
    pub(super) fn allocate_later_terminator(
        &mut self,
        body: &mut Body,
        block: Block,
        earlier: Range<usize>,
    ) -> Result<(), Error> {
        let inst = body.insts(block)[earlier.end];
        if body.is_debug(inst) {
            self.locate_debug_values(body, inst);
        } else if body.operands(inst).iter().any(|operand| operand.affects_regs()) {
            let operands = body.insts(block)[earlier]
                .iter()
                .filter(|&&it| !body.is_debug(it))
                .flat_map(|&it| body.operands(it));
            self.state.plan.barred.extend(operands.filter_map(|operand| operand.phys()));
            let result = self.allocate_general(body, inst, true);
            self.state.plan.barred.clear();
            result?;
        }
        self.state.code.push(inst);
        Ok(())
    }

    /// Keeps the live-ins of the successors that `inst` enters from the middle of the block.
    pub(super) fn leave_midway(
        &mut self,
        body: &mut Body,
        block: Block,
        inst: Inst,
        kind: BlockFlags,
    ) -> Result<(), Error> {
        let masks: Vec<_> = body.operands(inst).iter().filter_map(|operand| operand.as_reg_mask()).collect();
        let targets = body.successors(block).iter().filter(|edge| body.block_flags(edge.to).contains(kind));
        let live_ins = targets.flat_map(|edge| body.live_ins(edge.to)).map(|live_in| live_in.reg);
        // The unwinder sets the ones that the call clobbers.
        let survives = |&reg: &PhysReg| masks.iter().all(|&mask| self.tables.mask_preserves(mask, reg));
        for reg in live_ins.filter(survives).collect::<Vec<_>>() {
            for &unit in self.tables.units(reg) {
                if let Holder::Value(value) = self.holder(unit) {
                    self.evict(body, value, inst.into())?;
                }
                self.state.registers.fix_unit(unit);
            }
        }
        Ok(())
    }

    /// Moves the results of exits into physical registers, and says whether there were any.
    pub(super) fn carry_results_over_edges(&self, body: &mut Body) -> Result<bool, Error> {
        let crossing = read_before_written(body);
        let mut defining_blocks = BTreeMap::<VirtReg, BTreeSet<Block>>::new();
        for &block in body.layout() {
            for &inst in &body.insts(block)[exits(body, block)] {
                let results =
                    body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|&it| self.selected(it));
                for value in results.filter(|&value| crossing.contains(value)) {
                    defining_blocks.entry(value).or_default().insert(block);
                }
            }
        }
        for (&value, blocks) in &defining_blocks {
            self.carry(body, value, blocks)?;
        }
        Ok(!defining_blocks.is_empty())
    }

    #[cold]
    fn carry(&self, body: &mut Body, value: VirtReg, definers: &BTreeSet<Block>) -> Result<(), Error> {
        let receivers: BTreeSet<_> =
            definers.iter().flat_map(|&it| body.successors(it)).map(|edge| edge.to).collect();
        let senders: BTreeSet<_> =
            receivers.iter().flat_map(|&it| body.predecessors(it)).chain(definers).copied().collect();
        let reg = self.free_on_exits(body, value, &senders)?;
        for &block in &senders {
            let range = exits(body, block);
            let mut is_needed_before = true;
            let mut is_defined = false;
            for position in range.clone() {
                let inst = body.insts(block)[position];
                let is_overwritten =
                    |it: &Operand| it.virt() == Some(value) && it.is_def() && !it.reads() && !it.is_tied();
                is_needed_before &=
                    !(position == range.start && body.operands(inst).iter().any(is_overwritten));
                let was_defined = is_defined;
                for operand in
                    body.operands_mut(inst).iter_mut().filter(|operand| operand.virt() == Some(value))
                {
                    is_defined |= operand.is_def();
                    if was_defined || operand.is_def() || operand.is_tied() {
                        operand.set_reg(self.tables.sub_reg(reg, operand.sub_reg()).unwrap_or(reg));
                        operand.set_sub_reg(SubRegId::NONE);
                        operand.set(OperandFlags::LAST, false);
                        operand.set(OperandFlags::UNDEF, operand.is_undef() && !operand.is_def());
                    }
                }
            }
            // After an `asm goto` the block goes on, and may change the value before its terminators.
            let terminators = body.first_terminator(block);
            if range.end <= terminators && !range.is_empty() {
                insert_copy(body, block, terminators, reg, value);
                if is_defined {
                    insert_copy(body, block, range.end, value, reg);
                }
            }
            if is_needed_before {
                insert_copy(body, block, range.start, reg, value);
            }
        }
        for block in receivers {
            body.add_live_in(block, reg);
            insert_copy(body, block, body.after_labels(block), value, reg);
        }
        Ok(())
    }

    /// A register for the value that nothing else uses on the ways out of these blocks.
    fn free_on_exits(&self, body: &Body, value: VirtReg, blocks: &BTreeSet<Block>) -> Result<PhysReg, Error> {
        let tails = || blocks.iter().flat_map(|&block| &body.insts(block)[exits(body, block).start..]);
        let operands = || tails().filter(|&&inst| !body.is_debug(inst)).flat_map(|&inst| body.operands(inst));
        let live_outs =
            blocks.iter().flat_map(|&it| body.successors(it)).flat_map(|edge| body.live_ins(edge.to));
        let used: BTreeSet<_> =
            operands().filter_map(|it| it.phys()).chain(live_outs.map(|it| it.reg)).collect();
        // A call writes its own results after it clobbers.
        let spares =
            |&&inst: &&Inst| !body.operands(inst).iter().any(|it| it.is_def() && it.virt() == Some(value));
        let masks =
            || tails().filter(spares).flat_map(|&inst| body.operands(inst)).filter_map(|it| it.as_reg_mask());
        let is_free = |reg| {
            used.iter().all(|&other| !self.tables.overlaps(reg, other))
                && masks().all(|mask| self.tables.mask_preserves(mask, reg))
        };
        let class = body.class(value);
        let leaves_room =
            |reg| tails().filter(|it| !spares(it)).all(|&it| self.leaves_room(body, it, value, reg));
        self.machine
            .class(class)
            .order
            .iter()
            .copied()
            .find(|&reg| is_free(reg) && leaves_room(reg))
            .ok_or_else(|| {
                let culprit =
                    tails().find(|&&inst| body.operands(inst).iter().any(|it| it.virt() == Some(value)));
                Error::new(
                    body,
                    *culprit.expect("an exit defines the value"),
                    ErrorKind::NoFreeRegister(class),
                )
            })
    }

    /// Whether the other operands of `inst` can still get registers once `carried` has `reg`.
    fn leaves_room(&self, body: &Body, inst: Inst, carried: VirtReg, reg: PhysReg) -> bool {
        let mut taken = vec![Times::empty(); self.tables.unit_count()];
        let mut wanted = BTreeMap::new();
        for &operand in body.operands(inst) {
            let mut times = if operand.is_def() { Times::WRITE } else { Times::empty() };
            times.set(Times::READ, !operand.is_def() || operand.is_early_clobber());
            if let Some(fixed) = operand.phys().or((operand.virt() == Some(carried)).then_some(reg)) {
                self.tables.units(fixed).iter().for_each(|unit| taken[unit.index()] |= times);
            } else if let Some(value) = self.selected(operand) {
                *wanted.entry(value).or_insert(Times::empty()) |= times;
            }
        }
        let demands = wanted.into_iter().map(|(value, times)| Demand {
            candidates: &self.machine.class(body.class(value)).order,
            // A result that is carried too shares its register with nothing.
            times: if times.contains(Times::WRITE) && self.state.values[value].crosses_blocks {
                Times::all()
            } else {
                times
            },
        });
        solve(self.tables, &demands.collect::<Vec<_>>(), taken).is_ok()
    }
}

/// The values that some block reads before it writes them.
fn read_before_written(body: &Body) -> IdSet<VirtReg> {
    let mut crossing = IdSet::new();
    let mut writer = vec![None; body.virt_reg_count()];
    for &block in body.layout() {
        for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
            let regs = |is_wanted: fn(Operand) -> bool| {
                body.operands(inst).iter().filter(move |&&it| is_wanted(it)).filter_map(|it| it.virt())
            };
            crossing.extend(regs(Operand::reads).filter(|reg| writer[reg.index()] != Some(block)));
            regs(Operand::is_def).for_each(|reg| writer[reg.index()] = Some(block));
        }
    }
    crossing
}

/// The positions of a block's `asm goto`, or else of its terminators.
#[inline]
fn exits(body: &Body, block: Block) -> Range<usize> {
    let insts = body.insts(block);
    let is_goto = |&inst: &Inst| body.opcode(inst) == OpcodeId::INLINEASM_BR;
    match body.may_contain(OpcodeId::INLINEASM_BR).then(|| insts.iter().rposition(is_goto)).flatten() {
        Some(position) => position..position + 1,
        None => body.first_terminator(block)..insts.len(),
    }
}

fn insert_copy(
    body: &mut Body,
    block: Block,
    position: usize,
    to: impl Into<AnyReg>,
    from: impl Into<AnyReg>,
) {
    let copy = body.new_copy(Operand::def(to), Operand::read(from));
    body.insert(block, position, copy);
}
