//! Computing a value again in place of a reload.

use smallvec::SmallVec;

use super::Run;
use super::moves::{Move, Step};
use crate::analysis::Point;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::passes::allocation::Allocation;
use crate::passes::remat::{Repeat, hand_over_debug_number, is_repeatable};
use crate::tables::{LaneMask, PhysReg, VirtReg};

/// Sources with more accesses than this are not searched for writes.
const MAX_SOURCE_ACCESSES: usize = 64;

/// The one instruction that writes a cell, if its sources keep their values for as long as the cell lives.
#[derive(Clone, Copy)]
pub(super) struct Recipe {
    index: u32,
    value: VirtReg,
    first_repeat: Option<Inst>,
}

/// Whether computing a split value again could depend on a register that the filter has not selected.
pub(super) fn involves_others(body: &Body, allocation: &Allocation) -> bool {
    let live = &allocation.selected_intervals;
    let is_other = |it: &Operand| it.virt().map_or(it.is_def(), |reg| !allocation.is_selected(reg));
    let accesses = allocation.split.iter().flat_map(|&(value, _)| live.accesses(value));
    let mut writes = accesses.filter(|it| it.writes.any()).map(|it| live.numbering().inst(it.index));
    writes.any(|inst| body.operands(inst).iter().any(is_other) && is_repeatable(body, live.machine(), inst))
}

impl Run<'_> {
    pub(super) fn recipe(&self, body: &Body, value: VirtReg, lanes: LaneMask) -> Option<Recipe> {
        let mut writes = self.live.accesses(value).iter().filter(|access| access.writes.overlaps(lanes));
        let write = writes.next().filter(|write| write.writes == lanes && write.reads.is_empty())?;
        let inst = self.live.numbering().inst(write.index);
        let is_per_lane = |reg| self.machine.class(body.class(reg)).is_per_lane;
        let is_steady = |source: VirtReg| {
            let is_harmless = |index| !self.live.lanes_at(value, Point::result(index)).overlaps(lanes);
            let accesses = self.live.accesses(source);
            let is_unchanged = self.live.only_write(source).map_or_else(
                || {
                    accesses.len() <= MAX_SOURCE_ACCESSES
                        && accesses.iter().all(|it| it.writes.is_empty() || is_harmless(it.index))
                },
                is_harmless,
            );
            // A uniform value goes on changing in a loop that some lanes have left.
            is_unchanged && is_per_lane(source) == is_per_lane(value)
        };
        let mut sources =
            body.operands(inst).iter().skip(1).filter(|it| it.reads()).filter_map(|it| it.virt());
        (is_repeatable(body, self.machine, inst) && writes.next().is_none() && sources.all(is_steady))
            .then_some(Recipe { index: write.index, value, first_repeat: None })
    }

    /// An instruction that computes the cell into its part of `whole`, if it can stand at this gap.
    pub(super) fn recompute(
        &self,
        body: &mut Body,
        recipe: &mut Recipe,
        whole: PhysReg,
        gap: u32,
    ) -> Option<Inst> {
        let (original, point) = (self.live.numbering().inst(recipe.index), Point::before(gap));
        if !self.tables.contains(body.class(recipe.value), whole) {
            return None;
        }
        let mut homes = SmallVec::<[(VirtReg, PhysReg); 4]>::from_slice(&[(recipe.value, whole)]);
        for &operand in body.operands(original).iter().skip(1).filter(|it| it.reads()) {
            let Some(source) = operand.virt() else { continue };
            let lanes = body.lanes(source, operand.sub_reg()) & self.live.whole(source);
            if self.allocation.is_selected(source) {
                let stays = self
                    .allocation
                    .at(source, point)
                    .filter(|it| it.segment.start < point && it.segment.lanes.contains(lanes))?;
                homes.push((source, stays.reg));
            } else if !self.live.lanes_at(source, point).contains(lanes) {
                return None;
            }
        }
        let is_free = |reg: PhysReg| {
            let may_hold_value =
                self.tables.minimal_class(reg).is_some_and(|class| self.tables.class(class).allocatable);
            !may_hold_value
                && self.tables.units(reg).iter().all(|&unit| !self.live.fixed.is_occupied(unit, point))
        };
        let result = body.operands(original)[0];
        let inst = Repeat::plan(body, self.machine, original, is_free)?.build(body, self.machine, result);
        for place in 0..body.operands(inst).len() {
            let Some(value) = body.operands(inst)[place].virt().filter(|&it| self.allocation.is_selected(it))
            else {
                continue;
            };
            match homes.iter().find(|home| home.0 == value) {
                Some(&(_, reg)) => self.put(&mut body.operands_mut(inst)[place], reg),
                None => self.put_undefined(body, inst, place),
            }
        }
        let parts = self.machine.parts(body.class(recipe.value));
        if result.sub_reg().is_some()
            && let (lanes, false) = parts.enclosing(self.tables.lanes(result.sub_reg()))
        {
            for reg in parts.covering(lanes).filter_map(|part| self.tables.sub_reg(whole, part.index)) {
                body.push_operand(inst, Operand::implicit_def(reg).with(OperandFlags::RENAMABLE));
            }
        }
        recipe.first_repeat.get_or_insert(inst);
        Some(inst)
    }

    /// Removes the instruction of a cell that is never stored, if nothing reads its register either.
    pub(super) fn remove_if_unused(&mut self, body: &mut Body, value: VirtReg, recipe: Recipe) {
        let Recipe { index, first_repeat, .. } = recipe;
        let is_resident = |point| self.allocation.at(value, point).is_some();
        if is_resident(Point::after(index)) || is_resident(Point::middle(index)) {
            return;
        }
        self.state.moves.push(Move { gap: index, step: Step::Removal });
        if let Some(repeat) = first_repeat {
            hand_over_debug_number(body, self.live.numbering().inst(index), repeat);
        }
    }
}
