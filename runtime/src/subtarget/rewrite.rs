//! Commuting, three-address forms and memory forms.

use smallvec::SmallVec;

use super::template::{Fillings, Operands};
use super::{Machine, SlotPart, SpillPlan};
use crate::ir::{Body, Inst, InstMarks, Operand, OperandFlags, OperandValue, StackSlot};
use crate::tables::rules::{Rewrite, RewriteKind, Template, TemplateOperand};
use crate::tables::{ClassId, OpcodeId, OperandKind, PhysReg, SubRegId, VirtReg};

/// A place in a slot, with the slot's size and alignment.
type SizedPlace = (SlotPart, u64, u32);

/// A rewrite of one instruction that has been found legal.
pub struct RewritePlan {
    /// The new opcode.
    pub opcode: OpcodeId,
    /// The new operands, implicit ones included.
    pub operands: SmallVec<[Operand; 12]>,
    /// The virtual registers whose classes have to shrink.
    pub narrowed: SmallVec<[(VirtReg, ClassId); 2]>,
    /// Sources that first have to be copied into this part of a new register of this class, by operand.
    pub widened: SmallVec<[(usize, SubRegId, ClassId); 2]>,
    marks: InstMarks,
    slot_part: Option<(u16, u16)>,
}

impl Rewrite {
    /// The operand of the old instruction that becomes operand `new` of the new one.
    pub fn origin(self, new: usize) -> Option<usize> {
        match self.shape.operands.get(new) {
            Some(&(TemplateOperand::Given(old) | TemplateOperand::Around(old, _))) => Some(old.into()),
            _ => None,
        }
    }
}

impl Machine {
    /// The rules that match an instruction's opcode and immediates.
    #[inline]
    pub fn rewrites<'a>(&'a self, body: &'a Body, inst: Inst) -> impl Iterator<Item = Rewrite> + 'a {
        let operands = body.operands(inst);
        let is_as_required = move |&(index, value): &(u8, i64)| {
            operands.get(usize::from(index)).is_some_and(|operand| operand.as_imm() == Some(value))
        };
        let all = self.tables.rules().rewrites(body.opcode(inst));
        all.filter(|guarded| self.holds(guarded.when))
            .map(|guarded| guarded.rule)
            .filter(move |rewrite| rewrite.shape.required.iter().all(is_as_required))
    }

    /// Checks that the instruction's operands fit the rewrite. A memory form needs a `place`, which
    /// must be large and aligned enough for it.
    pub fn plan_rewrite(
        &self,
        body: &Body,
        inst: Inst,
        rewrite: Rewrite,
        place: Option<SlotPart>,
    ) -> Option<RewritePlan> {
        let sized = place.map(|place| (place, body.frame[place.slot].size, body.frame[place.slot].alignment));
        self.plan_with(body, inst, rewrite, sized)
    }

    /// Checks a memory form against a slot that has not been made yet. The plan is not to be applied.
    pub(crate) fn plan_for_slot(
        &self,
        body: &Body,
        inst: Inst,
        rewrite: Rewrite,
        slot: &SpillPlan,
    ) -> Option<RewritePlan> {
        self.plan_with(
            body,
            inst,
            rewrite,
            Some((StackSlot::default().into(), slot.bytes.into(), slot.alignment)),
        )
    }

    fn plan_with(
        &self,
        body: &Body,
        inst: Inst,
        rewrite: Rewrite,
        place: Option<SizedPlace>,
    ) -> Option<RewritePlan> {
        let old = body.operands(inst);
        let explicit_count = self.tables.inst(body.opcode(inst)).num_operands();
        let (explicit, implicit) = old.split_at_checked(explicit_count)?;
        let mut plan = RewritePlan {
            opcode: rewrite.to,
            operands: Operands::new(),
            narrowed: SmallVec::new(),
            widened: SmallVec::new(),
            marks: InstMarks::empty(),
            slot_part: None,
        };
        plan.note_access(rewrite, place)?;
        let fillings =
            Fillings { given: explicit, slot: place.map(|(place, ..)| (place.slot, place.offset)) };
        let template = Template { opcode: rewrite.to, operands: rewrite.shape.operands };
        self.fill(template, &fillings, &mut plan.operands);
        for (index, &hole) in template.operands.iter().enumerate() {
            if let TemplateOperand::Given(old) = hole {
                let (old, operand) = (usize::from(old), &mut plan.operands[index]);
                let stays = rewrite.to == body.opcode(inst) && old == index;
                if !operand.is_reg() && (stays || rewrite.shape.keeps_constants) {
                    continue;
                }
                if explicit[old].is_def() && operand.is_use() {
                    operand.set(OperandFlags::UNDEF, true);
                }
            }
            self.fit_operand(body, &mut plan, index, hole)?;
        }
        self.carry_implicit_operands(body, inst, implicit, &mut plan)?;
        Some(plan)
    }

    fn fit_operand(
        &self,
        body: &Body,
        plan: &mut RewritePlan,
        index: usize,
        hole: TemplateOperand,
    ) -> Option<()> {
        let description = self.tables.operands(plan.opcode).get(index);
        let Some(wanted) = description.and_then(|operand| self.tables.class_of(operand, self.hw_mode)) else {
            return Some(());
        };
        let operand = plan.operands[index];
        match (hole, operand.value()) {
            (TemplateOperand::Around(_, part), OperandValue::Virt(_)) if operand.is_use() => {
                plan.widened.push((index, part, self.tables.sub_class_with_sub_reg(wanted, part)?));
            }
            (TemplateOperand::Around(..), _) => return None,
            (TemplateOperand::Given(_), OperandValue::Virt(reg)) => {
                let earlier = plan.narrowed.iter().rfind(|narrowed| narrowed.0 == reg);
                let class = earlier.map_or(body.class(reg), |narrowed| narrowed.1);
                let narrowed = body.constrained_class(class, operand.sub_reg(), wanted)?;
                if narrowed != class {
                    self.class(narrowed).order.first()?;
                    plan.narrowed.push((reg, narrowed));
                }
            }
            (TemplateOperand::Given(_), OperandValue::Phys(reg)) => {
                self.tables.contains(wanted, reg).then_some(())?
            }
            // Which constants an operand takes in place of a register is not in the tables.
            (
                TemplateOperand::Given(_),
                OperandValue::Imm(_) | OperandValue::Slot(_) | OperandValue::Opaque(_),
            ) if description?.kind() != OperandKind::Memory => {
                return None;
            }
            _ => {}
        }
        Some(())
    }

    /// Keeps the implicit operands that the new opcode has too, and those that neither opcode lists.
    fn carry_implicit_operands(
        &self,
        body: &Body,
        inst: Inst,
        old: &[Operand],
        plan: &mut RewritePlan,
    ) -> Option<()> {
        let tables = self.tables;
        let lists = |opcode, is_def: bool, reg: PhysReg| {
            let listed = if is_def { tables.implicit_defs(opcode) } else { tables.implicit_uses(opcode) };
            listed.iter().any(|&other| tables.overlaps(other, reg))
        };
        let old_opcode = body.opcode(inst);
        if tables.implicit_defs(plan.opcode).iter().any(|&reg| !lists(old_opcode, true, reg)) {
            return None;
        }
        for &operand in old {
            let is_dropped =
                |reg| lists(old_opcode, operand.is_def(), reg) && !lists(plan.opcode, operand.is_def(), reg);
            match operand.phys() {
                _ if operand.is_tied() => return None,
                Some(reg) if is_dropped(reg) && operand.is_def() && !operand.is_dead() => return None,
                Some(reg) if is_dropped(reg) => {}
                _ => plan.operands.push(operand),
            }
        }
        let new_uses =
            tables.implicit_uses(plan.opcode).iter().filter(|&&reg| !lists(old_opcode, false, reg));
        plan.operands.extend(new_uses.map(|&reg| Operand::implicit_read(body.subtarget().implicit_reg(reg))));
        Some(())
    }
}

impl RewritePlan {
    fn note_access(&mut self, rewrite: Rewrite, place: Option<SizedPlace>) -> Option<()> {
        let (access, marks) = match rewrite.shape.kind {
            RewriteKind::FoldLoad(access) => (access, InstMarks::LOADS_SPILL),
            RewriteKind::FoldStore(access) => (access, InstMarks::STORES_SPILL),
            RewriteKind::FoldLoadAndStore(access) => {
                (access, InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL)
            }
            _ => return Some(()),
        };
        let (SlotPart { offset, .. }, slot_size, slot_alignment) = place?;
        let alignment = u32::from(access.alignment);
        let fits = u64::from(offset) + u64::from(access.bytes) <= slot_size
            && slot_alignment >= alignment
            && offset.is_multiple_of(alignment)
            && (offset == 0 || rewrite.shape.operands.contains(&TemplateOperand::Offset));
        self.marks = marks;
        self.slot_part = (u64::from(access.bytes) != slot_size).then_some((offset as u16, access.bytes));
        fits.then_some(())
    }

    /// Rewrites the instruction, and adds to `before` the copies that have to precede it.
    pub fn apply(mut self, body: &mut Body, inst: Inst, before: &mut Vec<Inst>) {
        for &(reg, class) in &self.narrowed {
            body.set_class(reg, class);
        }
        for &(index, part, class) in &self.widened {
            let wide = body.new_virt_reg(class);
            let source = self.operands[index].without(OperandFlags::LAST);
            let copy = body.new_copy(Operand::def(wide).with_sub_reg(part).with(OperandFlags::UNDEF), source);
            body.set_location(copy, body.location(inst));
            before.push(copy);
            self.operands[index] = Operand::read(wide);
        }
        body.replace_inst(inst, self.opcode, &self.operands);
        body.add_marks(inst, self.marks);
        if self.slot_part.is_some() {
            let mut notes = body.notes(inst);
            notes.slot_part = self.slot_part;
            body.set_notes(inst, notes);
        }
    }
}
