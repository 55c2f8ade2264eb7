//! The ways in which an instruction can do without the register of a value that is in its slot.

use super::Selection;
use crate::Machine;
use crate::ir::{AnyReg, Body, Inst, Operand};
use crate::tables::rules::{Rewrite, RewriteKind, TemplateOperand};
use crate::tables::{ClassId, OpcodeId, VirtReg};

#[derive(Clone, Copy)]
pub(super) enum Fold {
    /// The instruction defines a value that is undefined, or computed again where it is needed.
    Removal,
    /// The instruction is a fake use.
    Omission,
    /// The instruction is a copy, and its other side's register is loaded or stored instead.
    Copy,
    /// The instruction takes a form that accesses the slot.
    Memory(Rewrite),
}

impl Fold {
    pub fn plan(
        body: &Body,
        machine: &Machine,
        selection: Selection,
        inst: Inst,
        value: VirtReg,
        is_rematerialized: bool,
    ) -> Option<Self> {
        let operands = body.operands(inst);
        let is_result = operands.first().is_some_and(|first| first.is_def() && first.virt() == Some(value));
        match (body.opcode(inst), operands) {
            (OpcodeId::FAKE_USE | OpcodeId::KILL, _) if !operands.iter().any(|it| it.is_def()) => {
                Some(Self::Omission)
            }
            _ if is_result && is_rematerialized => Some(Self::Removal),
            (OpcodeId::IMPLICIT_DEF, &[result]) if !result.reads() => Some(Self::Removal),
            (OpcodeId::COPY, &[to, from]) => {
                let (own, other) = if is_result { (to, from) } else { (from, to) };
                let class = body.class(value);
                let by_rule = machine.class(class).spill.as_ref().and_then(|plan| plan.operand_class());
                // A wider class need not have the same parts, or the instruction that computes the value.
                let wanted = by_rule
                    .filter(|_| !is_rematerialized && !machine.parts(class).is_tuple())
                    .unwrap_or(class);
                let is_plain = own.sub_reg().is_none() && from.reads() && other.virt() != Some(value);
                (is_plain && can_stand_in(body, machine, selection, other, wanted)).then_some(Self::Copy)
            }
            _ if is_rematerialized || machine.parts(body.class(value)).is_tuple() => None,
            _ => machine
                .rewrites(body, inst)
                .find(|&form| fits(body, machine, inst, value, form))
                .map(Self::Memory),
        }
    }

    /// Whether the instruction's other operands then have to be in registers.
    pub fn is_exclusive(self) -> bool {
        matches!(self, Self::Copy | Self::Memory(_))
    }
}

/// Whether an operand's register will be one of a class.
fn can_stand_in(
    body: &Body,
    machine: &Machine,
    selection: Selection,
    operand: Operand,
    wanted: ClassId,
) -> bool {
    let tables = body.tables();
    match operand.reg() {
        Some(AnyReg::Phys(reg)) => {
            tables.contains(wanted, reg)
                && (!machine.is_reserved(reg) || operand.is_use() && tables.is_constant(reg))
        }
        Some(AnyReg::Virt(reg)) => {
            let (whole, part) = (body.class(reg), operand.sub_reg());
            let class = if part.is_none() { Some(whole) } else { tables.sub_reg_class(whole, part) };
            selection.accepts(whole) && class.is_some_and(|class| tables.is_sub_class(class, wanted))
        }
        None => false,
    }
}

/// Whether a form has the slot in place of the value's operands, and of no others.
fn fits(body: &Body, machine: &Machine, inst: Inst, value: VirtReg, form: Rewrite) -> bool {
    let (RewriteKind::FoldLoad(access)
    | RewriteKind::FoldStore(access)
    | RewriteKind::FoldLoadAndStore(access)) = form.shape.kind
    else {
        return false;
    };
    let (tables, operands) = (body.tables(), body.operands(inst));
    if operands.get(usize::from(access.operand)).is_none_or(|it| it.virt() != Some(value)) {
        return false;
    }
    let Some(slot) = &machine.class(body.class(value)).spill else { return false };
    let explicit_count = tables.inst(body.opcode(inst)).num_operands();
    let is_right = |(place, operand): (usize, &Operand)| {
        let is_kept =
            place >= explicit_count || form.shape.operands.contains(&TemplateOperand::Given(place as u8));
        if operand.virt() != Some(value) {
            return is_kept || !operand.is_reg();
        }
        // A part of a slot is never written alone: the instruction may have cleared the rest of the register.
        let has_right_size = match operand.sub_reg() {
            part if operand.is_def() => part.is_none() && u32::from(access.bytes) == slot.bytes,
            part if part.is_none() => true,
            part => tables
                .sub_reg_range(part, machine.hw_mode())
                .is_some_and(|(offset, bits)| offset == 0 && 8 * u32::from(access.bytes) <= bits),
        };
        !is_kept && has_right_size
    };
    operands.iter().enumerate().all(is_right)
        && machine
            .plan_for_slot(body, inst, form, slot)
            .is_some_and(|plan| plan.narrowed.is_empty() && plan.widened.is_empty())
}
