//! Chooses the form and the place of a tied instruction whose copy is most likely to vanish.

use std::sync::Arc;

use super::sinking::sink;
use super::survey::{Bond, Survey};
use crate::Machine;
use crate::ir::{Block, Body, Inst, Operand};
use crate::pipeline::Context;
use crate::subtarget::RewritePlan;
use crate::tables::rules::{Rewrite, RewriteKind};
use crate::tables::{IdSet, VirtReg};

/// Shrinking a class below this many registers costs more than a copy does.
const MIN_CLASS_SIZE: usize = 4;

#[derive(Default)]
pub(super) struct Forms {
    /// Set once the function has been swept.
    machine: Option<Arc<Machine>>,
    survey: Survey,
    /// The results of the instructions that have been moved. None moves twice.
    moved: IdSet<VirtReg>,
    commuted: u64,
    widened: u64,
}

/// What became of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Choice {
    /// It stays in its place, perhaps in another form.
    Stays,
    /// It now comes later.
    Moved,
}

/// A tied instruction.
#[derive(Clone, Copy)]
struct Tie {
    block: Block,
    inst: Inst,
    result: VirtReg,
    /// The index of the tied source.
    tied: usize,
}

impl Forms {
    pub fn reset(&mut self) {
        self.machine = None;
        self.moved.clear();
    }

    pub fn report(&mut self, context: &mut Context) {
        context.count("two-address-instruction.commuted", std::mem::take(&mut self.commuted));
        context.count("two-address-instruction.moved", self.moved.len() as u64);
        context.count("two-address-instruction.three-address-forms", std::mem::take(&mut self.widened));
    }

    /// Rewrites or moves the instruction at `position` if that looks better, and adds what has to precede it to `code`.
    pub fn choose(&mut self, body: &mut Body, block: Block, position: usize, code: &mut Vec<Inst>) -> Choice {
        let Some(tie) = Tie::of(body, block, body.insts(block)[position]) else { return Choice::Stays };
        let machine = self.machine.take().unwrap_or_else(|| {
            self.survey.sweep(body);
            Machine::of(body)
        });
        let tie = self.commute(body, &machine, tie, code);
        let choice = tie.map_or(Choice::Stays, |tie| self.spare_source(body, &machine, tie, position, code));
        self.machine = Some(machine);
        choice
    }

    /// Ties the best source, and says what the tie then is.
    fn commute(&mut self, body: &mut Body, machine: &Machine, tie: Tie, code: &mut Vec<Inst>) -> Option<Tie> {
        let Tie { block, inst, result, tied } = tie;
        let (survey, operands) = (&self.survey, body.operands(inst));
        let dies = |operand| survey.dies(block, inst, operand);
        // A younger value has had less chance to be given a register that suits something else.
        let merit = |operand| (survey.bond(body, result, operand), survey.born_at(operand));
        let (source, source_dies) = (operands[tied], dies(operands[tied]));
        let is_better = |other: Operand| {
            other.is_use()
                && !other.is_tied()
                && other.virt().is_some()
                && match (dies(other), source_dies) {
                    (true, true) => merit(other) > merit(source),
                    (false, false) => merit(other).0 > merit(source).0,
                    (other_dies, _) => other_dies,
                }
        };
        let better = operands.iter().take(64).enumerate().filter(|&(_, &operand)| is_better(operand));
        let better = better.fold(0u64, |set, (index, _)| set | 1 << index);
        let is_wanted = |rewrite: Rewrite| {
            rewrite.origin(tied).is_some_and(|other| other < 64 && better >> other & 1 != 0)
        };
        if better != 0
            && let Some(plan) = plan(body, machine, inst, RewriteKind::Commute, is_wanted)
        {
            plan.apply(body, inst, code);
            self.commuted += 1;
            return Tie::of(body, block, inst);
        }
        Some(tie)
    }

    /// Avoids the copy of a source that lives on.
    fn spare_source(
        &mut self,
        body: &mut Body,
        machine: &Machine,
        tie: Tie,
        position: usize,
        code: &mut Vec<Inst>,
    ) -> Choice {
        let Tie { block, inst, result, tied } = tie;
        let source = body.operands(inst)[tied];
        let dies = self.survey.dies(block, inst, source);
        if !dies
            && !self.moved.contains(result)
            && sink(body, &mut self.survey, (block, position), source).is_some()
        {
            self.moved.insert(result);
            return Choice::Moved;
        }
        self.survey.set_origin(result, source.reg().filter(|_| dies));
        if (!dies || self.survey.bond(body, result, source) == Bond::Opposed)
            && let Some(plan) = plan(body, machine, inst, RewriteKind::ThreeAddress, |_| true)
        {
            plan.apply(body, inst, code);
            self.survey.set_origin(result, None);
            self.widened += 1;
        }
        Choice::Stays
    }
}

impl Tie {
    /// The tie of an instruction, if it has just one and that needs a copy.
    #[inline]
    fn of(body: &Body, block: Block, inst: Inst) -> Option<Self> {
        let operands = body.operands(inst);
        let mut ties =
            operands.iter().enumerate().filter(|(_, operand)| operand.is_tied() & !operand.is_def());
        let (tied, source) = ties.next().filter(|_| ties.next().is_none())?;
        let result = operands[source.tied_to(tied)?].virt()?;
        (source.virt() != Some(result) && !source.is_undef()).then_some(Self { block, inst, result, tied })
    }
}

/// The first rewrite of this kind that fits and leaves the registers room.
fn plan(
    body: &Body,
    machine: &Machine,
    inst: Inst,
    kind: RewriteKind,
    is_wanted: impl Fn(Rewrite) -> bool,
) -> Option<RewritePlan> {
    let rewrites = machine.rewrites(body, inst).filter(|&it| it.shape.kind == kind && is_wanted(it));
    let is_roomy =
        |plan: &RewritePlan| plan.narrowed.iter().all(|it| machine.class(it.1).order.len() >= MIN_CLASS_SIZE);
    rewrites.filter_map(|rewrite| machine.plan_rewrite(body, inst, rewrite, None)).find(is_roomy)
}
