//! The results of instructions that leave their block: terminators and `asm goto`.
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

use super::Selection;
use super::operand_solver::{Times, solve_in_a_row};
use crate::analysis::{Exit, LiveUnits, is_entered_midway};
use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{IdSet, OpcodeId, PhysReg, SubRegId, Tables, VirtReg};
use crate::{Error, ErrorKind, Machine};

struct Carrier<'a> {
    tables: &'static Tables,
    machine: &'a Machine,
    selection: Selection,
}

/// Moves the results of exits into physical registers, and says whether there were any.
pub(super) fn carry_results_over_edges(body: &mut Body, selection: Selection) -> Result<bool, Error> {
    Carrier { tables: body.tables(), machine: &Machine::of(body), selection }.carry_all(body)
}

impl Carrier<'_> {
    fn carry_all(&self, body: &mut Body) -> Result<bool, Error> {
        let mut defining_exits = BTreeMap::<VirtReg, BTreeSet<Exit>>::new();
        for exit in body.layout().iter().flat_map(|&block| Exit::both(block)) {
            let results = exit.insts(body).flat_map(|inst| body.operands(inst)).filter(|it| it.is_def());
            for value in results.filter_map(|&it| self.selection.value_of(body, it)) {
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
        // After an `asm goto` the block goes on.
        let (mut needed_later, mut live) = (IdSet::new(), LiveUnits::new(self.tables));
        for &exit in exits.iter().filter(|exit| matches!(exit, Exit::Goto(_))) {
            live.set_before(body, exit.block(), exit.positions(body).end);
            needed_later.union_with(live.units());
        }
        // A call writes its own results after it clobbers.
        let spares = |&inst: &Inst| {
            !body.operands(inst).iter().any(|it| it.is_def() && !it.reads() && it.virt() == Some(value))
        };
        let masks =
            || insts().filter(spares).flat_map(|inst| body.operands(inst)).filter_map(|it| it.as_reg_mask());
        let is_free = |&reg: &PhysReg| {
            used.iter().all(|&other| !self.tables.overlaps(reg, other))
                && self.tables.units(reg).iter().all(|&unit| !needed_later.contains(unit))
                && masks().all(|mask| self.tables.mask_preserves(mask, reg))
                && exits.iter().all(|&exit| self.leaves_room(body, exit, value, reg))
        };
        let class = body.class(value);
        self.machine.class(class).order.iter().copied().find(is_free).ok_or_else(|| {
            let culprit = insts().find(|&inst| body.operands(inst).iter().any(|it| it.virt() == Some(value)));
            Error::new(body, culprit.expect("an exit defines the value"), ErrorKind::NoFreeRegister(class))
        })
    }

    /// Whether the other operands on a way out can still get registers once `carried` has `reg`.
    fn leaves_room(&self, body: &Body, exit: Exit, carried: VirtReg, reg: PhysReg) -> bool {
        let mut taken = vec![Times::empty(); self.tables.unit_count()];
        let is_carried = |it: &Operand| it.virt() == Some(carried) && (it.is_def() || it.is_tied());
        let first = exit.insts(body).next().map_or(&[][..], |inst| body.operands(inst));
        let times = if first.iter().any(is_carried) { Times::ALWAYS - Times::READ } else { Times::ALWAYS };
        self.tables.units(reg).iter().for_each(|unit| taken[unit.index()] = times);
        let settled = |it: Operand| it.phys().or(is_carried(&it).then_some(reg));
        solve_in_a_row(body, self.machine, self.selection, exit.insts(body), settled, taken).is_some()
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
            let ways_out = body.successors(block).iter().filter(|edge| is_entered_midway(body, edge.to));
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
                let is_sudden = is_entered_midway(body, block);
                let passes =
                    |from: &&Block| self.writers.get(from).is_none_or(|&is_early| is_sudden && !is_early);
                self.readers.extend(body.predecessors(block).iter().filter(passes));
            }
        }
        live
    }
}
