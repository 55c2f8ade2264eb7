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
use crate::ir::{Block, BlockFlags, Body, Inst, Operand, OperandFlags};
use crate::passes::operand_solver::{Demand, Times, solve};
use crate::tables::{OpcodeId, PhysReg, SubRegId, UnitId, VirtReg};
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
            self.share_among_terminators(body, &body.insts(block)[earlier.start..=earlier.end]);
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

    /// Nothing can be evicted between terminators, so the last must leave the others the registers that
    /// they need. This finds some for all at once, and makes them hints.
    fn share_among_terminators(&mut self, body: &Body, terminators: &[Inst]) {
        let insts = || terminators.iter().filter(|&&inst| !body.is_debug(inst));
        let selected = |&inst: &Inst| body.operands(inst).iter().filter_map(|&it| self.selected(it));
        if insts().filter(|&inst| selected(inst).next().is_some()).count() < 2 {
            return;
        }
        let values = insts().flat_map(selected).filter(|&it| self.state.values[it].reg.get().is_none());
        let values: BTreeSet<_> = values.collect();
        let times = |unit| if self.holder(unit) == Holder::Nobody { Times::empty() } else { Times::all() };
        let mut taken: Vec<_> = (0..self.tables.unit_count()).map(UnitId::new).map(times).collect();
        for reg in insts().flat_map(|&inst| body.operands(inst)).filter_map(|it| it.phys()) {
            self.tables.units(reg).iter().for_each(|unit| taken[unit.index()] = Times::all());
        }
        let demand =
            |&value| Demand { candidates: &self.machine.class(body.class(value)).order, times: Times::all() };
        let regs = solve(self.tables, &values.iter().map(demand).collect::<Vec<_>>(), taken);
        for (value, reg) in values.into_iter().zip(regs.unwrap_or_default()) {
            self.state.values[value].hint = reg.into();
        }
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
        let mut defining_exits = BTreeMap::<VirtReg, BTreeSet<Exit>>::new();
        for exit in body.layout().iter().flat_map(|&block| Exit::both(block)) {
            let results = exit.insts(body).flat_map(|inst| body.operands(inst)).filter(|it| it.is_def());
            for value in results.filter_map(|&it| self.selected(it)) {
                defining_exits.entry(value).or_default().insert(exit);
            }
        }
        let mut has_carried = false;
        for (value, mentions) in Mentions::of(body, defining_exits.keys().copied()) {
            let live = mentions.blocks_entered_alive(body);
            let mut exits = defining_exits.remove(&value).unwrap_or_default();
            // After an `asm goto` the block goes on, and can store what only that path needs.
            exits.retain(|exit| {
                matches!(exit, Exit::End(_)) || exit.targets(body).any(|to| live.contains(&to))
            });
            if !live.is_empty() && !exits.is_empty() {
                self.carry(body, value, &exits, &live)?;
                has_carried = true;
            }
        }
        Ok(has_carried)
    }

    #[cold]
    fn carry(
        &self,
        body: &mut Body,
        value: VirtReg,
        definers: &BTreeSet<Exit>,
        live: &BTreeSet<Block>,
    ) -> Result<(), Error> {
        let targets = definers.iter().flat_map(|exit| exit.targets(body));
        let receivers: BTreeSet<_> = targets.filter(|to| live.contains(to)).collect();
        let mut senders = definers.clone();
        for &to in &receivers {
            let exits = body.predecessors(to).iter().flat_map(|&from| Exit::both(from));
            senders.extend(exits.filter(|exit| exit.leads_to(body, to)));
        }
        let reg = self.free_on_exits(body, value, &senders)?;
        for &exit in &senders {
            let (block, range) = (exit.block(), exit.positions(body));
            let mut is_needed_before = true;
            let mut is_defined = false;
            for position in range.clone() {
                let inst = body.insts(block)[position];
                if body.is_debug(inst) {
                    continue;
                }
                let is_overwritten =
                    |it: &Operand| it.virt() == Some(value) && it.is_def() && !it.reads() && !it.is_tied();
                is_needed_before &=
                    !(position == range.start && body.operands(inst).iter().any(is_overwritten));
                let was_defined = is_defined;
                let mut starts_tuple = false;
                for operand in
                    body.operands_mut(inst).iter_mut().filter(|operand| operand.virt() == Some(value))
                {
                    is_defined |= operand.is_def();
                    starts_tuple |= operand.is_def() && operand.is_undef();
                    if was_defined || operand.is_def() || operand.is_tied() {
                        operand.set_reg(self.tables.sub_reg(reg, operand.sub_reg()).unwrap_or(reg));
                        operand.set_sub_reg(SubRegId::NONE);
                        operand.set(OperandFlags::UNDEF, operand.is_undef() && !operand.is_def());
                    }
                    operand.set(OperandFlags::LAST, false);
                }
                if starts_tuple {
                    body.push_operand(inst, Operand::implicit_def(reg));
                }
            }
            if is_defined && matches!(exit, Exit::Goto(_)) {
                body.insert_copy(block, range.end, value, reg);
            }
            if is_needed_before {
                body.insert_copy(block, range.start, reg, value);
            }
        }
        for block in receivers {
            body.add_live_in(block, reg);
            body.insert_copy(block, body.after_labels(block), value, reg);
        }
        Ok(())
    }

    /// A register for the value that nothing else uses on these ways out.
    fn free_on_exits(&self, body: &Body, value: VirtReg, exits: &BTreeSet<Exit>) -> Result<PhysReg, Error> {
        let insts = || exits.iter().flat_map(|exit| exit.insts(body));
        let live_outs = exits.iter().flat_map(|exit| exit.targets(body)).flat_map(|to| body.live_ins(to));
        let named = insts().flat_map(|inst| body.operands(inst)).filter_map(|it| it.phys());
        let used: BTreeSet<_> = named.chain(live_outs.map(|it| it.reg)).collect();
        // A call writes its own results after it clobbers.
        let spares = |&inst: &Inst| {
            !body.operands(inst).iter().any(|it| it.is_def() && !it.reads() && it.virt() == Some(value))
        };
        let masks =
            || insts().filter(spares).flat_map(|inst| body.operands(inst)).filter_map(|it| it.as_reg_mask());
        let is_free = |&reg: &PhysReg| {
            used.iter().all(|&other| !self.tables.overlaps(reg, other))
                && masks().all(|mask| self.tables.mask_preserves(mask, reg))
                && insts().all(|inst| self.leaves_room(body, inst, value, reg))
        };
        let class = body.class(value);
        self.machine.class(class).order.iter().copied().find(is_free).ok_or_else(|| {
            let culprit = insts().find(|&inst| body.operands(inst).iter().any(|it| it.virt() == Some(value)));
            Error::new(body, culprit.expect("an exit defines the value"), ErrorKind::NoFreeRegister(class))
        })
    }

    /// Whether the other operands of `inst` can still get registers once `carried` has `reg`.
    fn leaves_room(&self, body: &Body, inst: Inst, carried: VirtReg, reg: PhysReg) -> bool {
        let mut taken = vec![Times::empty(); self.tables.unit_count()];
        let mut wanted = BTreeMap::new();
        let mut take =
            |reg, times| self.tables.units(reg).iter().for_each(|unit| taken[unit.index()] |= times);
        let is_carried = |it: &Operand| it.virt() == Some(carried) && (it.is_def() || it.is_tied());
        if !body.operands(inst).iter().any(is_carried) {
            take(reg, Times::all());
        }
        for &operand in body.operands(inst) {
            let mut times = if operand.is_def() { Times::WRITE } else { Times::empty() };
            times.set(Times::READ, !operand.is_def() || operand.is_early_clobber() || operand.reads());
            if let Some(fixed) = operand.phys().or(is_carried(&operand).then_some(reg)) {
                take(fixed, times);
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

/// Where a value is read and written.
#[derive(Default)]
struct Mentions {
    /// The blocks that read it before they write it.
    readers: Vec<Block>,
    /// The blocks that write all of it, each with whether that comes before any way out from its middle.
    writers: BTreeMap<Block, bool>,
}

impl Mentions {
    fn of(body: &Body, values: impl Iterator<Item = VirtReg>) -> BTreeMap<VirtReg, Self> {
        let mut all: BTreeMap<_, _> = values.map(|value| (value, Self::default())).collect();
        for &block in body.layout() {
            let ways_out = body.successors(block).iter().filter(|edge| !body.block_flags(edge.to).is_empty());
            let first_exit =
                ways_out.map(|edge| body.before_leaving(block, edge.to)).min().unwrap_or(usize::MAX);
            for (position, &inst) in body.insts(block).iter().enumerate() {
                let is_early = position < first_exit || body.opcode(inst) == OpcodeId::INLINEASM_BR;
                let operands = || body.operands(inst).iter();
                let overwrites = |operand: &&Operand| operand.is_def() && !operand.reads();
                for operand in operands().filter(|it| it.reads()).chain(operands().filter(overwrites)) {
                    match operand.virt().and_then(|value| all.get_mut(&value)) {
                        Some(mentions) if mentions.writers.contains_key(&block) => {}
                        Some(mentions) if operand.reads() => mentions.readers.push(block),
                        Some(mentions) => _ = mentions.writers.insert(block, is_early),
                        None => {}
                    }
                }
            }
        }
        all
    }

    fn blocks_entered_alive(mut self, body: &Body) -> BTreeSet<Block> {
        let mut live = BTreeSet::new();
        while let Some(block) = self.readers.pop() {
            if live.insert(block) {
                let is_sudden = !body.block_flags(block).is_empty();
                let passes =
                    |from: &&Block| self.writers.get(from).is_none_or(|&is_early| is_sudden && !is_early);
                self.readers.extend(body.predecessors(block).iter().filter(passes));
            }
        }
        live
    }
}

/// A way out of a block on which a value can be made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    /// Its `asm goto`, if it has one.
    Goto(Block),
    /// Its terminators, or its end if it has none.
    End(Block),
}

impl Exit {
    fn both(block: Block) -> [Self; 2] {
        [Self::Goto(block), Self::End(block)]
    }

    fn block(self) -> Block {
        let (Self::Goto(block) | Self::End(block)) = self;
        block
    }

    fn positions(self, body: &Body) -> Range<usize> {
        let insts = body.insts(self.block());
        match self {
            Self::End(block) => body.first_terminator(block)..insts.len(),
            Self::Goto(_) => {
                let goto = insts.iter().rposition(|&inst| body.opcode(inst) == OpcodeId::INLINEASM_BR);
                goto.map_or(0..0, |position| position..position + 1)
            }
        }
    }

    fn insts(self, body: &Body) -> impl Iterator<Item = Inst> {
        body.insts(self.block())[self.positions(body)].iter().copied().filter(|&inst| !body.is_debug(inst))
    }

    fn targets(self, body: &Body) -> impl Iterator<Item = Block> {
        body.successors(self.block()).iter().map(|edge| edge.to).filter(move |&to| self.leads_to(body, to))
    }

    /// Whether this is a way to `to`, which is a successor of the block.
    #[inline]
    pub fn leads_to(self, body: &Body, to: Block) -> bool {
        let flags = body.block_flags(to);
        let is_goto_target = flags.contains(BlockFlags::INLINE_ASM_TARGET)
            && !Self::Goto(self.block()).positions(body).is_empty();
        match self {
            Self::Goto(_) => is_goto_target,
            Self::End(_) if !is_goto_target => !flags.contains(BlockFlags::LANDING_PAD),
            Self::End(block) => {
                let mut operands = self.insts(body).flat_map(|inst| body.operands(inst));
                let falls_through = || self.insts(body).next().is_none() && body.successors(block).len() == 1;
                operands.any(|operand| operand.as_block() == Some(to)) || falls_through()
            }
        }
    }
}
