//! The moves of the values that were split.

use super::Run;
use super::cells::Arrival;
use super::moves::{Copying, Move, Step, renamable};
use super::recompute::Recipe;
use crate::analysis::{AccessFlags, Point};
use crate::ir::{Body, Inst, Operand, OperandFlags, StackSlot};

use crate::passes::fold::Fold;
use crate::passes::remat::is_always_repeatable;
use crate::pipeline::{Addition, AdditionKind, SplitReason};
use crate::subtarget::{Part, SlotPart, SpillPlan};
use crate::tables::rules::RewriteKind;
use crate::tables::{ClassId, PhysReg, VirtReg};

/// A part of a value that moves as one.
struct Cell<'a> {
    value: VirtReg,
    part: Part,
    reason: SplitReason,
    plan: Option<&'a SpillPlan>,
    slot: Option<StackSlot>,
    /// The class of a virtual register to use instead of a slot, and that register once it is needed.
    shelter: Option<(ClassId, Option<VirtReg>)>,
    recipe: Option<Recipe>,
}

impl<'a> Cell<'a> {
    fn is_stored(&self) -> bool {
        self.slot.is_some() || matches!(self.shelter, Some((_, Some(_))))
    }

    fn shelter(&mut self, body: &mut Body) -> Option<VirtReg> {
        let (class, reg) = self.shelter.as_mut()?;
        Some(*reg.get_or_insert_with(|| body.new_virt_reg(*class)))
    }

    fn slot(&mut self, body: &mut Body) -> (&'a SpillPlan, StackSlot) {
        let plan = self.plan.expect("a value is split only if it can be spilled or computed anywhere");
        (plan, *self.slot.get_or_insert_with(|| plan.new_slot(body)))
    }
}

impl Run<'_> {
    pub(super) fn plan_moves(&mut self, body: &mut Body) {
        let all_folds = std::mem::take(&mut self.allocation.folds);
        let mut folds = &all_folds[..];
        for place in 0..self.allocation.split.len() {
            let (value, reason) = self.allocation.split[place];
            let own = folds.split_off(..folds.partition_point(|fold| fold.0 == value)).unwrap_or_default();
            self.plan_value(body, value, reason, own);
        }
        // Until now the instructions had to stay as they were, to be computed again.
        for &(value, index, fold) in &all_folds {
            self.apply_fold(body, value, index, fold);
        }
        self.allocation.folds = all_folds;
        self.state.moves.sort_unstable_by_key(|it| (it.gap, it.step));
    }

    fn plan_value(
        &mut self,
        body: &mut Body,
        value: VirtReg,
        reason: SplitReason,
        folds: &[(VirtReg, u32, Fold)],
    ) {
        let first_move = self.state.moves.len();
        let is_rematerialized = is_always_repeatable(body, self.machine, self.live, value);
        for (part, recipe, stores) in self.merged_cells(body, value, is_rematerialized) {
            let plan = self.machine.class(part.class).spill.as_ref();
            let is_allowed = |&class: &ClassId| {
                self.sheltering.is_some_and(|selection| selection.accepts(class))
                    && !folds.iter().any(|fold| matches!(fold.2, Fold::Memory(_)))
            };
            let shelter = self.machine.shelter(part.class).filter(is_allowed).map(|class| (class, None));
            let mut cell = Cell { value, part, reason, plan, slot: None, shelter, recipe };
            self.plan_arrivals(body, &mut cell);
            for &(_, index, fold) in folds {
                self.plan_fold(body, &mut cell, index, fold);
            }
            if let Some(recipe) = cell.recipe.filter(|_| !cell.is_stored()) {
                self.remove_if_unused(body, value, recipe);
            } else {
                for gap in stores.unwrap_or_else(|| self.store_gaps(body, value, part.lanes)) {
                    self.plan_store(body, &mut cell, gap);
                }
            }
            if let Some(slot) = cell.slot {
                body.frame[slot].is_kept =
                    self.live.accesses(value).iter().any(|it| it.flags.contains(AccessFlags::FAKE));
            }
            if let Some(slot) = cell.slot.filter(|_| part.index.is_none()) {
                self.state.whole_slots.push((value, slot));
            }
        }
        self.trim_unused_entries(value, first_move);
    }

    fn part_of(&self, reg: PhysReg, part: Part) -> PhysReg {
        self.tables.sub_reg(reg, part.index).expect("every member of a class has its parts")
    }

    fn note(&mut self, cell: &Cell<'_>, index: u32, kind: AdditionKind) {
        self.state.additions.push(Addition { value: cell.value, index, kind, reason: cell.reason });
    }

    /// Copies or loads the cell wherever it comes into a register at a gap.
    fn plan_arrivals(&mut self, body: &mut Body, cell: &mut Cell<'_>) {
        for Arrival { gap, from, to } in self.arrivals(cell.value, cell.part.lanes) {
            if let Some(from) = from.filter(|_| cell.plan.is_some()) {
                let (to, from) = (self.part_of(to, cell.part), self.part_of(from, cell.part));
                self.state
                    .moves
                    .push(Move { gap, step: Step::Copy(Copying { to, from, class: cell.part.class }) });
                self.note(cell, gap, AdditionKind::Copy);
            } else {
                self.load(body, cell, to, gap, Step::Load);
            }
        }
    }

    fn load(
        &mut self,
        body: &mut Body,
        cell: &mut Cell<'_>,
        whole: PhysReg,
        gap: u32,
        step: fn(Inst) -> Step,
    ) {
        if let Some(inst) = cell.recipe.as_mut().and_then(|recipe| self.recompute(body, recipe, whole, gap)) {
            self.state.moves.push(Move { gap, step: step(inst) });
            return self.note(cell, gap, AdditionKind::Rematerialization);
        }
        let reg = self.part_of(whole, cell.part);
        if let Some(shelter) = cell.shelter(body) {
            self.state
                .moves
                .push(Move { gap, step: step(body.new_copy(renamable(reg), Operand::read(shelter))) });
            return self.note(cell, gap, AdditionKind::Copy);
        }
        let (plan, slot) = cell.slot(body);
        self.state.code.clear();
        self.machine.reload(body, plan, renamable(reg), slot.into(), &mut self.state.code);
        self.state.moves.extend(self.state.code.iter().map(|&inst| Move { gap, step: step(inst) }));
        self.note(cell, gap, AdditionKind::Reload);
    }

    fn store(
        &mut self,
        body: &mut Body,
        cell: &mut Cell<'_>,
        source: Operand,
        gap: u32,
        step: fn(Inst) -> Step,
    ) {
        if let Some(shelter) = cell.shelter(body) {
            self.state.moves.push(Move { gap, step: step(body.new_copy(Operand::def(shelter), source)) });
            return self.note(cell, gap, AdditionKind::Copy);
        }
        let (plan, slot) = cell.slot(body);
        self.state.code.clear();
        self.machine.spill(body, plan, source, slot.into(), &mut self.state.code);
        self.state.moves.extend(self.state.code.iter().map(|&inst| Move { gap, step: step(inst) }));
        self.note(cell, gap, AdditionKind::Spill);
    }

    fn plan_store(&mut self, body: &mut Body, cell: &mut Cell<'_>, gap: u32) {
        let holder = |point| {
            self.allocation.at(cell.value, point).filter(|it| it.segment.lanes.overlaps(cell.part.lanes))
        };
        let whole = holder(Point::before(gap).previous()).expect("a value is stored from a register").reg;
        let mut source = renamable(self.part_of(whole, cell.part));
        source.set(OperandFlags::LAST, holder(Point::before(gap)).is_none());
        self.store(body, cell, source, gap, Step::Store);
    }

    /// The register on the other side of a folded copy, and whether that side is the source.
    fn other_side(&self, body: &Body, value: VirtReg, index: u32) -> (PhysReg, bool) {
        let operands = body.operands(self.live.numbering().inst(index));
        let is_source = operands[0].virt() == Some(value);
        let (other, point) =
            if is_source { (operands[1], Point::early(index)) } else { (operands[0], Point::result(index)) };
        let whole = other.phys().or_else(|| Some(self.allocation.at(other.virt()?, point)?.reg));
        let reg = whole.and_then(|whole| self.tables.sub_reg(whole, other.sub_reg()));
        (reg.expect("only one side of a copy is folded"), is_source)
    }

    fn plan_fold(&mut self, body: &mut Body, cell: &mut Cell<'_>, index: u32, fold: Fold) {
        match fold {
            Fold::Removal => self.state.moves.push(Move { gap: index, step: Step::Removal }),
            Fold::Omission => {}
            Fold::Copy => match self.other_side(body, cell.value, index) {
                (reg, false) => self.load(body, cell, reg, index, Step::StandIn),
                (reg, true)
                    if self.live.lanes_at(cell.value, Point::after(index)).overlaps(cell.part.lanes) =>
                {
                    self.store(body, cell, Operand::read(self.part_of(reg, cell.part)), index, Step::StandIn);
                }
                _ => {}
            },
            Fold::Memory(form) => {
                cell.slot(body);
                let is_load = matches!(form.shape.kind, RewriteKind::FoldLoad(_));
                self.note(
                    cell,
                    index,
                    if is_load { AdditionKind::FoldedReload } else { AdditionKind::FoldedSpill },
                );
            }
        }
    }

    fn apply_fold(&mut self, body: &mut Body, value: VirtReg, index: u32, fold: Fold) {
        let inst = self.live.numbering().inst(index);
        match fold {
            Fold::Removal | Fold::Omission => {}
            // What is left copies a register to itself.
            Fold::Copy => {
                let (reg, is_source) = self.other_side(body, value, index);
                body.operands_mut(inst)[usize::from(!is_source)] =
                    if is_source { Operand::def(reg) } else { Operand::read(reg) };
            }
            Fold::Memory(form) => {
                let slot = self.whole_slot(value).map(SlotPart::from);
                let plan = self
                    .machine
                    .plan_rewrite(body, inst, form, slot)
                    .expect("the allocator has tried the form");
                plan.apply(body, inst, &mut Vec::new());
                if let Some(place) = slot.filter(|_| !matches!(form.shape.kind, RewriteKind::FoldLoad(_))) {
                    self.number_folded_result(body, index, place.slot);
                }
            }
        }
    }

    pub(super) fn whole_slot(&self, value: VirtReg) -> Option<StackSlot> {
        let slots = &self.state.whole_slots;
        slots.binary_search_by_key(&value, |it| it.0).ok().map(|place| slots[place].1)
    }

    /// A value that enters a block in a register only to give it up is no live-in.
    fn trim_unused_entries(&mut self, value: VirtReg, first_move: usize) {
        let (numbering, moves) = (self.live.numbering(), &mut self.state.moves[first_move..]);
        moves.sort_unstable_by_key(|it| it.gap);
        let range = self.allocation.ranges[value.index()].clone();
        let residences = &mut self.allocation.residences[range.start as usize..range.end as usize];
        for place in 0..residences.len() {
            let end = residences[place].segment.end;
            let start = numbering.start(numbering.position_at(end.previous()));
            let goes_on = residences.get(place + 1).is_some_and(|next| next.segment.start == end);
            if end == Point::after(start.index())
                && !goes_on
                && moves.binary_search_by_key(&end.index(), |it| it.gap).is_err()
            {
                residences[place].segment.end = start;
            }
        }
    }
}
