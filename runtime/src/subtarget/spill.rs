//! Spill slots, spills and reloads.

use std::borrow::Cow;

use super::Machine;
use super::stencil::Stencil;
use crate::ir::{Body, Inst, InstMarks, InstNotes, Operand, OperandFlags, SlotKind, StackObject, StackSlot};
use crate::tables::rules::{SpillRule, Template, TemplateOperand};
use crate::tables::{ClassId, OpcodeId, SubRegId};

/// The generic instruction that stands for code which the function's owner writes.
pub(crate) const OPAQUE_INST: &str = "PATCHABLE_OP";

/// How the values of a class are spilled.
pub struct SpillPlan {
    /// The size of a slot.
    pub bytes: u32,
    /// The alignment of a slot.
    pub alignment: u32,
    /// Whether the code can address a part of a larger slot.
    pub takes_offset: bool,
    /// One part, with the index `NONE`, unless the class is a tuple without a rule.
    parts: Vec<(SubRegId, PartPlan)>,
    /// In place of any parts: an instruction of the register, the slot and the number of bytes.
    opaque: Option<(OpcodeId, ClassId)>,
    stack_id: &'static str,
}

struct PartPlan {
    rule: &'static SpillRule,
    offset: u32,
    bytes: u32,
    /// The store and the load.
    stencils: [Stencil; 2],
}

impl PartPlan {
    fn new(rule: &'static SpillRule, bytes: u32) -> Self {
        Self { rule, offset: 0, bytes, stencils: Default::default() }
    }
}

/// A place in a spill slot.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct SlotPart {
    /// The slot.
    pub slot: StackSlot,
    /// The offset in bytes, which must be 0 unless the plan [takes one](SpillPlan::takes_offset).
    pub offset: u32,
}

impl From<StackSlot> for SlotPart {
    #[inline]
    fn from(slot: StackSlot) -> Self {
        Self { slot, offset: 0 }
    }
}

impl SpillPlan {
    /// Adds a slot for one value to the function's frame.
    #[inline]
    pub fn new_slot(&self, body: &mut Body) -> StackSlot {
        let rule = self.parts.first().map(|part| part.1.rule);
        if let Some(key) = rule.and_then(|rule| rule.sets_attribute) {
            body.set_attribute(key, "true");
        }
        body.frame.add(StackObject {
            stack_id: Cow::Borrowed(self.stack_id),
            address_space: rule.map_or(0, |rule| rule.address_space),
            ..StackObject::new(SlotKind::Spill, self.bytes.into(), self.alignment)
        })
    }

    /// The class whose registers the code takes, unless it goes part by part.
    pub fn operand_class(&self) -> Option<ClassId> {
        let ruled = self.parts.first().filter(|part| part.0.is_none()).map(|part| part.1.rule.class);
        ruled.or(self.opaque.map(|opaque| opaque.1))
    }

    /// The kind of storage that the slots have.
    pub fn stack_id(&self) -> &'static str {
        self.stack_id
    }
}

impl Machine {
    /// Adds to `code` the instructions that store `value`, a use of a register of the plan's class.
    #[inline]
    pub fn spill(
        &self,
        body: &mut Body,
        plan: &SpillPlan,
        value: Operand,
        to: SlotPart,
        code: &mut Vec<Inst>,
    ) {
        self.access(body, plan, value.without(OperandFlags::DEF), to, code);
    }

    /// Adds to `code` the instructions that load `value`, a register of the plan's class.
    #[inline]
    pub fn reload(
        &self,
        body: &mut Body,
        plan: &SpillPlan,
        value: Operand,
        from: SlotPart,
        code: &mut Vec<Inst>,
    ) {
        self.access(body, plan, value.with(OperandFlags::DEF), from, code);
    }

    fn access(
        &self,
        body: &mut Body,
        plan: &SpillPlan,
        value: Operand,
        place: SlotPart,
        code: &mut Vec<Inst>,
    ) {
        if let Some((opcode, _)) = plan.opaque {
            let value = value.untied().with(OperandFlags::IMPLICIT);
            let inst = body
                .new_raw_inst(opcode, &[value, Operand::slot(place.slot), Operand::imm(plan.bytes.into())]);
            body.add_marks(
                inst,
                if value.is_def() { InstMarks::LOADS_SPILL } else { InstMarks::STORES_SPILL },
            );
            if u64::from(plan.bytes) != body.frame[place.slot].size {
                let mut notes = InstNotes::default();
                notes.slot_part = Some((0, plan.bytes as u16));
                body.set_notes(inst, notes);
            }
            code.push(inst);
        }
        for (position, &(index, ref part)) in plan.parts.iter().enumerate() {
            let piece = if index.is_none() { value } else { self.piece(value, index, position == 0) };
            let (template, mark) = match value.is_def() {
                true => (part.rule.load, InstMarks::LOADS_SPILL),
                false => (part.rule.store, InstMarks::STORES_SPILL),
            };
            let offset = place.offset + part.offset;
            let stencil = &part.stencils[usize::from(value.is_def())];
            let inst = stencil.apply(self, body, template, piece, SlotPart { offset, ..place });
            body.add_marks(inst, mark);
            if u64::from(part.bytes) != body.frame[place.slot].size {
                let mut notes = InstNotes::default();
                notes.slot_part = Some((offset as u16, part.bytes as u16));
                body.set_notes(inst, notes);
            }
            // Some parts of a tuple may have no value; a use of the whole says that this is known.
            if index.is_some() && !value.is_def() && value.phys().is_some() {
                let mut whole = value.with(OperandFlags::IMPLICIT);
                whole.set(OperandFlags::LAST, value.is_kill() && position + 1 == plan.parts.len());
                body.push_operand(inst, whole);
            }
            code.push(inst);
        }
    }

    fn piece(&self, value: Operand, index: SubRegId, is_first: bool) -> Operand {
        let mut piece = value.without(OperandFlags::LAST);
        if let Some(reg) = value.phys() {
            piece.set_reg(self.tables.sub_reg(reg, index).expect("every member of the class has the part"));
        } else {
            piece.set_sub_reg(self.tables.compose(value.sub_reg(), index).expect("the class has the part"));
            if value.is_def() {
                piece.set(OperandFlags::UNDEF, is_first && (value.sub_reg().is_none() || value.is_undef()));
            }
        }
        piece
    }

    pub(super) fn plan_spill(&self, class: ClassId) -> Option<SpillPlan> {
        let tables = self.tables;
        let is_overruled = |wider| {
            self.spill_rule(class)
                .is_some_and(|rule| rule.class != wider && tables.is_sub_class(rule.class, wider))
        };
        if tables
            .rules()
            .unspillable
            .iter()
            .any(|&wider| tables.is_sub_class(class, wider) && !is_overruled(wider))
        {
            return None;
        }
        let size = tables.class_size(class, self.hw_mode);
        let parts = match self.spill_rule(class) {
            Some(rule) => Some(vec![(SubRegId::NONE, PartPlan::new(rule, size.spill_bytes))]),
            None => self.plan_parts(class),
        };
        let stack_id = parts.as_ref().map_or("default", |parts| parts[0].1.rule.stack_id);
        let opaque = tables.find_opcode(OPAQUE_INST).filter(|_| self.has_opaque_spills).zip(Some(class));
        let mut parts = if opaque.is_some() { Vec::new() } else { parts? };
        let mut end = 0;
        for (index, part) in &mut parts {
            // Parts lie in the slot as they do in the register, so that any of them can be reloaded alone.
            part.offset = tables
                .sub_reg_range(*index, self.hw_mode)
                .filter(|_| index.is_some())
                .map_or(end, |range| range.0 / 8);
            end = end.max(part.offset + part.bytes);
        }
        Some(SpillPlan {
            bytes: size.spill_bytes.max(end),
            alignment: size.spill_align_bytes.clamp(1, self.stack_alignment()),
            takes_offset: opaque.is_none() && parts.iter().all(|(_, part)| takes_offset(part.rule)),
            parts,
            opaque,
            stack_id,
        })
    }

    fn plan_parts(&self, class: ClassId) -> Option<Vec<(SubRegId, PartPlan)>> {
        let tables = self.tables;
        let description = tables.class(class);
        let member = *tables.members(class).first().filter(|_| description.covered_by_sub_regs)?;
        let candidates = self.whole_parts(member).filter_map(|(index, _)| {
            let all_have_it = tables.sub_class_with_sub_reg(class, index) == Some(class);
            let part_class = tables.sub_reg_class(class, index).filter(|_| all_have_it)?;
            let rule = self.spill_rule(part_class).filter(|rule| takes_offset(rule))?;
            Some((index, PartPlan::new(rule, tables.class_size(part_class, self.hw_mode).spill_bytes)))
        });
        self.tile(description.lanes, candidates.collect())
    }

    fn spill_rule(&self, class: ClassId) -> Option<&'static SpillRule> {
        self.applying(self.tables.rules().spills).find(|rule| self.tables.is_sub_class(class, rule.class))
    }
}

fn takes_offset(rule: &SpillRule) -> bool {
    let has_offset = |template: Template| template.operands.contains(&TemplateOperand::Offset);
    has_offset(rule.store) && has_offset(rule.load)
}
