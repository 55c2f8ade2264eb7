//! The last resort for an instruction that finds no registers: copies around it that make it ask for less.
//!
//! A physical register that is live across it waits in a virtual one, which can be spilled:
//!
//! ```text
//! %a:acc = SUM %b, %c; CALL implicit $r0    =>    %t = COPY $r0; %a = SUM %b, %c; $r0 = COPY %t; CALL implicit $r0
//! ```
//!
//! If there is none, its operands that are parts of tuples become values of their own:
//!
//! ```text
//! %a.lo = SUM %b.hi, %c                     =>    %s = COPY %b.hi; %r = SUM %s, %c; %a.lo = COPY %r
//! ```

use std::cmp::Reverse;

use super::Selection;
use crate::Machine;
use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{ClassId, IdSet, InstFlags, OpcodeId, PhysReg, SubRegId, UnitId};

/// Loosens the instruction at `position` by one step, if it can, and gives the number of added copies.
/// `is_live` says whether a unit's own value is needed after the instruction.
#[cold]
pub(super) fn loosen(
    body: &mut Body,
    selection: Selection,
    (block, position): (Block, usize),
    is_live: impl Fn(UnitId) -> bool,
) -> Option<usize> {
    let inst = body.insts(block)[position];
    let leaves = body.inst_flags(inst).contains(InstFlags::TERMINATOR)
        || body.successors(block).iter().any(|edge| body.before_leaving(block, edge.to) == position);
    if leaves {
        return None;
    }
    let value_count = body.virt_reg_count();
    let mut loosening =
        Loosening { machine: &Machine::of(body), selection, inst, before: Vec::new(), after: Vec::new() };
    loosening.borrow_live_registers(body, is_live);
    if loosening.before.is_empty() {
        loosening.detach_parts(body);
    }
    let Loosening { before, after, .. } = loosening;
    after.iter().rev().for_each(|&copy| body.insert(block, position + 1, copy));
    before.iter().rev().for_each(|&copy| body.insert(block, position, copy));
    (body.virt_reg_count() > value_count).then_some(before.len() + after.len())
}

struct Loosening<'a> {
    machine: &'a Machine,
    selection: Selection,
    inst: Inst,
    before: Vec<Inst>,
    after: Vec<Inst>,
}

impl Loosening<'_> {
    /// Whether a new value of this class can wait in a slot. A copy moves only the lanes that are active.
    fn can_spill(&self, body: &Body, class: ClassId) -> bool {
        let info = self.machine.class(class);
        let mut written = body.operands(self.inst).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
        let is_mask =
            |reg| self.machine.execution_mask().is_some_and(|it| body.tables().overlaps(reg, it.exec));
        self.selection.accepts(class)
            && info.spill.is_some()
            && !info.order.is_empty()
            && !(info.is_per_lane && written.any(is_mask))
    }

    /// Borrows at most one for each operand. If those are not enough, the next step takes more.
    fn borrow_live_registers(&mut self, body: &mut Body, is_live: impl Fn(UnitId) -> bool) {
        let (tables, machine, operands) = (body.tables(), self.machine, body.operands(self.inst));
        let is_live_across = |reg| {
            let mut written = operands.iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
            tables.units(reg).iter().all(|&unit| is_live(unit)) && written.all(|it| !tables.overlaps(reg, it))
        };
        let values = operands.iter().filter_map(|&it| self.selection.value_of(body, it));
        let most = values.clone().count();
        let wanted: IdSet<ClassId> = values.map(|value| body.class(value)).collect();
        let is_wanted = |reg| {
            wanted.iter().flat_map(|class| &machine.class(class).order).any(|&it| tables.overlaps(it, reg))
        };
        let mut offers = Vec::new();
        for class in (0..tables.class_count()).map(ClassId::new).filter(|&class| self.can_spill(body, class))
        {
            let regs =
                machine.class(class).order.iter().filter(|&&reg| is_live_across(reg) && is_wanted(reg));
            offers.extend(regs.map(|&reg| (reg, class)));
        }
        // Saving a register that the instruction reads takes a second one. So that comes last, and never for
        // such a saving copy, which would need another without end.
        let is_read = |reg| operands.iter().filter_map(|it| it.phys()).any(|it| tables.overlaps(reg, it));
        if body.opcode(self.inst) == OpcodeId::COPY || !offers.iter().all(|offer| is_read(offer.0)) {
            offers.retain(|offer| !is_read(offer.0));
        }
        // A unit does not say how many of its bits are live, so the register that saves most of each goes first.
        offers.sort_by_key(|&(reg, class)| {
            let bits = tables.class_size(class, machine.hw_mode()).reg_bits as usize;
            Reverse((bits / tables.units(reg).len(), bits, machine.class(class).order.len()))
        });
        let mut borrowed = Vec::<PhysReg>::new();
        for (reg, class) in offers {
            if borrowed.len() < most && borrowed.iter().all(|&other| !tables.overlaps(reg, other)) {
                borrowed.push(reg);
                let saved = body.new_virt_reg(class);
                self.before.push(body.new_copy(Operand::def(saved), Operand::read(reg)));
                self.after.push(body.new_copy(Operand::def(reg), Operand::read(saved)));
            }
        }
    }

    fn detach_parts(&mut self, body: &mut Body) {
        let operands = body.operands(self.inst).to_vec();
        // Such a copy is what detaching makes.
        if body.opcode(self.inst) == OpcodeId::COPY
            && operands.iter().any(|it| it.virt().is_some() && it.sub_reg().is_none())
        {
            return;
        }
        let mut places: Vec<_> =
            (0..operands.len()).filter(|&it| self.selection.value_of(body, operands[it]).is_some()).collect();
        places.sort_by_key(|&place| (operands[place].virt(), operands[place].sub_reg()));
        for own in places.chunk_by(|&a, &b| operands[a].virt() == operands[b].virt()) {
            if own.iter().all(|&place| self.part_class(body, operands[place]).is_some()) {
                let mut starts_tuple = own.iter().any(|&it| operands[it].is_def() && operands[it].is_undef());
                for same in own.chunk_by(|&a, &b| operands[a].sub_reg() == operands[b].sub_reg()) {
                    self.detach(body, same, &mut starts_tuple);
                }
            }
        }
    }

    /// Gives the operands at some places, which name one part of one tuple, a value of their own.
    fn detach(&mut self, body: &mut Body, places: &[usize], starts_tuple: &mut bool) -> Option<()> {
        let operands: Vec<_> = places.iter().map(|&place| body.operands(self.inst)[place]).collect();
        let (tuple, part) = (operands[0].virt()?, operands[0].sub_reg());
        let detached = body.new_virt_reg(self.part_class(body, operands[0])?);
        if operands.iter().any(|it| it.is_use() && it.reads()) {
            self.before.push(body.new_copy(Operand::def(detached), Operand::read(tuple).with_sub_reg(part)));
        }
        if operands.iter().any(|it| it.is_def()) {
            let mut result = Operand::def(tuple).with_sub_reg(part);
            result.set(OperandFlags::UNDEF, std::mem::take(starts_tuple));
            self.after.push(body.new_copy(result, Operand::read(detached)));
        }
        for &place in places {
            let operand = &mut body.operands_mut(self.inst)[place];
            operand.set_reg(detached);
            operand.set_sub_reg(SubRegId::NONE);
            operand.set(OperandFlags::UNDEF, operand.is_undef() && operand.is_use());
            operand.set(OperandFlags::LAST, false);
        }
        Some(())
    }

    /// The class for an operand's own value, if it names a part that can be copied without the rest.
    fn part_class(&self, body: &Body, operand: Operand) -> Option<ClassId> {
        let (tables, whole, part) = (body.tables(), body.class(operand.virt()?), operand.sub_reg());
        (part.is_some() && !operand.has(OperandFlags::INTERNAL)).then_some(())?;
        let parts = self.machine.parts(whole);
        let (lanes, is_exact) = parts.enclosing(tables.lanes(part));
        tables
            .sub_reg_class(whole, part)
            .filter(|&class| is_exact && lanes != parts.whole && self.can_spill(body, class))
    }
}
