//! Physical registers for the operands of an instruction.

use std::cell::Cell;

use smallvec::SmallVec;

use super::Run;
use crate::analysis::Point;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::passes::allocation::{Allocation, Residence};
use crate::tables::{LaneMask, OpcodeId, PhysReg, SubRegId, VirtReg};

impl Run<'_> {
    /// Gives the operands their registers, and says whether the instruction is still needed. The indices
    /// have to rise from one call to the next.
    #[inline(always)]
    pub(super) fn rewrite_operands(&mut self, body: &mut Body, inst: Inst, index: u32) -> bool {
        let opcode = body.opcode(inst);
        // A flag on one member of a bundle could be wrong for the next.
        let sets_last = opcode != OpcodeId::BUNDLE;
        let is_fake = matches!(opcode, OpcodeId::FAKE_USE | OpcodeId::KILL);
        let mut has_unusual = false;
        let Allocation { ranges, residences, .. } = &mut *self.allocation;
        let (ranges, residences) = (&mut ranges[..], &residences[..]);
        let operands = Cell::from_mut(body.operands_mut(inst)).as_slice_of_cells();
        for cell in operands {
            let mut operand = cell.get();
            let Some(value) = operand.virt() else { continue };
            let range = &mut ranges[value.index()];
            let Some(mut rest) = residences.get(range.start as usize..range.end as usize) else { continue };
            while let [first, later @ ..] = rest
                && first.segment.end <= Point::before(index)
            {
                (rest, range.start) = (later, range.start + 1);
            }
            let is_usual =
                !is_fake && !operand.is_undef() && (operand.sub_reg().is_none() || !operand.is_def());
            let Some(first) = rest.first().filter(|it| is_usual && it.segment.start < Point::after(index))
            else {
                has_unusual = true;
                continue;
            };
            let reg = self.tables.sub_reg(first.reg, operand.sub_reg()).unwrap_or(first.reg);
            let is_last = match operand.is_def() {
                true => {
                    first.segment.end == Point::after(index)
                        && self.live.lanes_at(value, Point::after(index)).is_empty()
                }
                // Only the first read kills: LLVM relies on that when it splits an x86 `lea` in two.
                false => {
                    first.segment.end == Point::middle(index)
                        && rest.get(1).is_none_or(|next| next.segment.start != Point::middle(index))
                        && !operands
                            .iter()
                            .take_while(|&it| !std::ptr::eq(it, cell))
                            .any(|it| it.get().is_kill() && it.get().phys() == Some(reg))
                }
            };
            operand.set_reg(reg);
            operand.set_sub_reg(SubRegId::NONE);
            operand.set(OperandFlags::RENAMABLE, true);
            operand.set(OperandFlags::LAST, is_last && sets_last);
            cell.set(operand);
        }
        if has_unusual {
            self.rewrite_unusual_operands(body, inst, index);
        }
        opcode != OpcodeId::COPY || self.is_copy_needed(body, inst)
    }

    /// Partial results, undefined sources and fake uses.
    #[inline(never)]
    fn rewrite_unusual_operands(&mut self, body: &mut Body, inst: Inst, index: u32) {
        let selected = |body: &Body, place: usize| {
            body.operands(inst)[place].virt().filter(|&it| self.allocation.is_selected(it))
        };
        for place in 0..body.operands(inst).len() {
            if let Some(value) = selected(body, place).filter(|_| body.operands(inst)[place].is_def()) {
                self.rewrite_partial_result(body, inst, place, value, index);
            }
        }
        for place in (0..body.operands(inst).len()).rev() {
            match selected(body, place) {
                Some(value) if body.operands(inst)[place].reads() => {
                    self.rewrite_fake_use(body, inst, place, value, index)
                }
                Some(_) => self.put_undefined(body, inst, place),
                None => {}
            }
        }
    }

    /// Drops the operand unless its value is in a register anyway.
    fn rewrite_fake_use(&self, body: &mut Body, inst: Inst, place: usize, value: VirtReg, index: u32) {
        let lanes = body.lanes(value, body.operands(inst)[place].sub_reg()) & self.live.whole(value);
        match self.allocation.at(value, Point::early(index)).filter(|it| it.segment.lanes.contains(lanes)) {
            Some(residence) => self.put(&mut body.operands_mut(inst)[place], residence.reg),
            None => {
                assert!(
                    matches!(body.opcode(inst), OpcodeId::FAKE_USE | OpcodeId::KILL),
                    "a source has a register"
                );
                body.remove_operand(inst, place);
            }
        }
    }

    /// Says by implicit operands what a partial result means for the lanes around it.
    fn rewrite_partial_result(&self, body: &mut Body, inst: Inst, place: usize, value: VirtReg, index: u32) {
        let operand = body.operands(inst)[place];
        let &Residence { segment, reg } =
            self.allocation.at(value, Point::result(index)).expect("a result has a register");
        self.put(&mut body.operands_mut(inst)[place], reg);
        if operand.sub_reg().is_none() {
            return;
        }
        let parts = self.machine.parts(body.class(value));
        let (lanes, is_exact) = parts.enclosing(self.tables.lanes(operand.sub_reg()));
        let around = if is_exact { LaneMask::NONE } else { lanes };
        let undefined = if operand.is_undef() { segment.lanes & !lanes } else { LaneMask::NONE };
        let regs = parts.covering(around | undefined).filter_map(|part| self.tables.sub_reg(reg, part.index));
        for reg in regs.collect::<SmallVec<[PhysReg; 4]>>() {
            if !operand.is_undef() {
                body.push_operand(inst, Operand::implicit_read(reg));
            }
            body.push_operand(inst, Operand::implicit_def(reg));
        }
    }

    /// Makes an operand name its part of a register.
    #[inline]
    pub(super) fn put(&self, operand: &mut Operand, whole: PhysReg) {
        operand.set_reg(self.tables.sub_reg(whole, operand.sub_reg()).unwrap_or(whole));
        operand.set_sub_reg(SubRegId::NONE);
        operand.set(OperandFlags::RENAMABLE, !self.machine.is_reserved(whole));
        operand.set(OperandFlags::LAST, false);
        operand.set(OperandFlags::UNDEF, operand.is_undef() && !operand.is_def());
    }

    /// Picks a register for a source whose value does not matter. The results have theirs.
    pub(super) fn put_undefined(&self, body: &mut Body, inst: Inst, place: usize) {
        let operands = body.operands(inst);
        let Some(value) = operands[place].virt() else { return };
        let (class, part) = (body.class(value), operands[place].sub_reg());
        let tied = operands[place].tied_to(place).and_then(|result| operands[result].phys());
        let is_apart = |&whole: &PhysReg| {
            let reg = self.tables.sub_reg(whole, part).unwrap_or(whole);
            let mut early = operands.iter().filter(|it| it.is_early_clobber()).filter_map(|it| it.phys());
            early.all(|other| !self.tables.overlaps(reg, other))
        };
        let mut candidates =
            self.machine.class(class).order.iter().chain(self.tables.members(class)).copied();
        let Some(reg) = tied.or_else(|| candidates.clone().find(is_apart)).or_else(|| candidates.next())
        else {
            body.operands_mut(inst)[place] = Operand::NO_REG;
            return;
        };
        let operand = &mut body.operands_mut(inst)[place];
        if tied.is_some() {
            operand.set_sub_reg(SubRegId::NONE);
        }
        self.put(operand, reg);
    }

    /// Where a value shares a fixed register, the last use of one need not be the last of the other.
    pub(super) fn revive_shared_regs(&self, body: &mut Body) {
        for shared in &self.allocation.shared {
            for index in shared.first..=shared.last {
                for operand in body.operands_mut(self.live.numbering().inst(index)) {
                    if operand.is_kill()
                        && operand.phys().is_some_and(|reg| self.tables.overlaps(reg, shared.reg))
                    {
                        operand.set(OperandFlags::LAST, false);
                    }
                }
            }
        }
    }

    /// A copy to the same register goes, unless it tells the later passes what is live.
    #[inline]
    fn is_copy_needed(&mut self, body: &mut Body, inst: Inst) -> bool {
        let [to, from, ref rest @ ..] = *body.operands(inst) else { return true };
        if to.phys().is_none() || to.phys() != from.phys() {
            return true;
        }
        self.state.removed_copies += 1;
        let is_telling = from.is_undef() || !rest.is_empty();
        if is_telling {
            body.set_opcode(inst, OpcodeId::KILL);
        }
        is_telling
    }
}
