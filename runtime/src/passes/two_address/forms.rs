//! Chooses the form of a tied instruction whose copy is most likely to vanish.
//!
//! The choice rests on guesses from one sweep over the function, not on liveness: a wrong guess costs
//! a copy, never correctness.

use std::sync::Arc;

use crate::Machine;
use crate::ir::{AnyReg, Block, Body, Inst, Operand};
use crate::pipeline::Context;
use crate::subtarget::RewritePlan;
use crate::tables::rules::{Rewrite, RewriteKind};
use crate::tables::{OpcodeId, VirtReg};

/// How many copies and ties to follow in search of where a value comes from or goes to.
const MAX_CHAIN: usize = 6;

/// Shrinking a class below this many registers costs more than a copy does.
const MIN_CLASS_SIZE: usize = 4;

#[derive(Default)]
pub(super) struct Forms {
    /// Set once the function has been swept.
    machine: Option<Arc<Machine>>,
    values: Vec<Value>,
    /// For each block, the time at which the innermost loop around it starts; 0 outside loops.
    loop_starts: Vec<u32>,
    commuted: u64,
    widened: u64,
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// The time of the first definition. Instructions are numbered in layout order from 1.
    defined_at: u32,
    last_reader: Option<Inst>,
    /// The register that it is copied or tied from, and the one that it is copied or tied to.
    previous: Option<AnyReg>,
    next: Option<AnyReg>,
}

impl Forms {
    pub fn reset(&mut self) {
        self.machine = None;
    }

    pub fn report(&mut self, context: &mut Context) {
        context.count("two-address-instruction.commuted", std::mem::take(&mut self.commuted));
        context.count("two-address-instruction.three-address-forms", std::mem::take(&mut self.widened));
    }

    /// Rewrites `inst` if that looks better, and adds what has to precede it to `code`.
    pub fn choose(&mut self, body: &mut Body, block: Block, inst: Inst, code: &mut Vec<Inst>) {
        let is_other_form = |kind| matches!(kind, RewriteKind::Commute | RewriteKind::ThreeAddress);
        if !body.tables().rules().rewrites(body.opcode(inst)).any(|it| is_other_form(it.rule.shape.kind)) {
            return;
        }
        let Some((result, tied)) = only_tie(body.operands(inst)) else { return };
        let machine = self.machine.take().unwrap_or_else(|| self.sweep(body));
        let of_kind = |body: &Body, kind, is_wanted: &dyn Fn(Rewrite) -> bool| {
            let rewrites = machine.rewrites(body, inst).filter(|&it| it.shape.kind == kind && is_wanted(it));
            let is_roomy = |plan: &RewritePlan| {
                plan.narrowed.iter().all(|it| machine.class(it.1).order.len() >= MIN_CLASS_SIZE)
            };
            rewrites.filter_map(|rewrite| machine.plan_rewrite(body, inst, rewrite, None)).find(is_roomy)
        };

        let merit =
            |body: &Body, index: usize| self.merit(body, block, inst, result, body.operands(inst)[index]);
        let is_better = |rewrite: Rewrite| {
            rewrite.origin(tied).is_some_and(|other| merit(body, other) > merit(body, tied))
        };
        if let Some(plan) = of_kind(body, RewriteKind::Commute, &is_better) {
            plan.apply(body, inst, code);
            self.commuted += 1;
        }
        if let Some((result, tied)) = only_tie(body.operands(inst)) {
            let source = body.operands(inst)[tied];
            let Merit { dies, bond, .. } = self.merit(body, block, inst, result, source);
            if let Some(value) = self.values.get_mut(result.index()) {
                value.previous = source.reg().filter(|_| dies);
            }
            if (!dies || bond == Bond::Opposed)
                && let Some(plan) = of_kind(body, RewriteKind::ThreeAddress, &|_| true)
            {
                plan.apply(body, inst, code);
                self.values[result.index()].previous = None;
                self.widened += 1;
            }
        }
        self.machine = Some(machine);
    }

    fn merit(&self, body: &Body, block: Block, inst: Inst, result: VirtReg, source: Operand) -> Merit {
        let Some((reg, value)) = source.virt().and_then(|reg| Some((reg, self.values.get(reg.index())?)))
        else {
            return Merit { dies: false, bond: Bond::Opposed, defined_at: 0 };
        };
        let is_last = value.last_reader == Some(inst) && value.defined_at >= self.loop_starts[block.index()];
        let origins = || self.chain(reg, |value| value.previous);
        let mut bond = Bond::None;
        for destination in self.chain(result, |value| value.next) {
            let meets = |origin| match (origin, destination) {
                (AnyReg::Phys(a), AnyReg::Phys(b)) => body.tables().overlaps(a, b),
                _ => origin == destination,
            };
            if origins().any(meets) {
                bond = Bond::Joined;
                break;
            }
            if matches!((origins().last(), destination), (Some(AnyReg::Phys(_)), AnyReg::Phys(_))) {
                bond = Bond::Opposed;
            }
        }
        Merit { dies: is_last || source.is_kill() || source.is_undef(), bond, defined_at: value.defined_at }
    }

    fn chain(&self, start: VirtReg, step: fn(&Value) -> Option<AnyReg>) -> impl Iterator<Item = AnyReg> {
        let follow = move |&reg: &AnyReg| match reg {
            AnyReg::Virt(reg) => step(self.values.get(reg.index())?),
            AnyReg::Phys(_) => None,
        };
        std::iter::successors(follow(&start.into()), follow).take(MAX_CHAIN)
    }

    fn sweep(&mut self, body: &Body) -> Arc<Machine> {
        self.values.clear();
        self.values.resize(body.virt_reg_count(), Value::default());
        self.loop_starts.clear();
        self.loop_starts.resize(body.block_count(), 0);
        let mut time = 0;
        for &block in body.layout() {
            self.loop_starts[block.index()] = time + 1;
            for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
                time += 1;
                self.note(body, inst, time);
            }
        }
        self.find_loops(body);
        Machine::of(body)
    }

    fn note(&mut self, body: &Body, inst: Inst, time: u32) {
        let operands = body.operands(inst);
        let copied = match body.opcode(inst) {
            OpcodeId::COPY => 1,
            OpcodeId::SUBREG_TO_REG | OpcodeId::INSERT_SUBREG => 2,
            _ => usize::MAX,
        };
        for (index, &operand) in operands.iter().enumerate().filter(|(_, operand)| operand.is_reg()) {
            let def =
                if index == copied { Some(0) } else { operand.tied_to(index).filter(|_| operand.is_use()) };
            let def = def.map(|def| operands[def]);
            if let Some(reg) = def.and_then(Operand::virt) {
                self.values[reg.index()].previous = operand.reg();
            }
            let Some(value) = operand.virt().map(|reg| &mut self.values[reg.index()]) else { continue };
            if !operand.is_def() {
                value.last_reader = Some(inst);
                value.next = def.and_then(Operand::reg).or(value.next);
            } else if value.defined_at == 0 {
                value.defined_at = time;
            }
        }
    }

    /// Takes each backward edge for a loop over the blocks that it spans.
    fn find_loops(&mut self, body: &Body) {
        // The starts of the loops that are open, walking backwards.
        let mut open = std::collections::BinaryHeap::new();
        let starts = self.loop_starts.clone();
        for &block in body.layout().iter().rev() {
            let start = starts[block.index()];
            open.extend(
                body.successors(block).iter().map(|edge| starts[edge.to.index()]).filter(|&to| to <= start),
            );
            while open.peek().is_some_and(|&header| header > start) {
                open.pop();
            }
            self.loop_starts[block.index()] = open.peek().copied().unwrap_or(0);
        }
    }
}

/// How good a source is as the tied one. The fields are in order of importance.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    /// Its life ends here, so the result can take its register.
    dies: bool,
    bond: Bond,
    /// A younger value has had less chance to be given a register that suits something else.
    defined_at: u32,
}

/// How the register that a source comes from relates to the one that the result goes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Bond {
    /// They are different physical registers, so a copy is needed somewhere.
    Opposed,
    None,
    /// They are the same, as for a sum that is carried round a loop.
    Joined,
}

/// The result and the index of its tied source, if there is one tie and its ends differ.
fn only_tie(operands: &[Operand]) -> Option<(VirtReg, usize)> {
    let mut ties = operands.iter().enumerate().filter(|(_, operand)| operand.is_use() && operand.is_tied());
    let (index, source) = ties.next().filter(|_| ties.next().is_none())?;
    let result = operands[source.tied_to(index)?].virt()?;
    (source.virt() != Some(result)).then_some((result, index))
}
