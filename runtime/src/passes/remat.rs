//! Rematerialisation: computing a value again instead of keeping it.

use crate::Machine;
use crate::analysis::LiveIntervals;
use crate::ir::{Body, Inst, InstMarks, Operand, OperandFlags, OperandValue};
use crate::tables::rules::{Rewrite, RewriteKind};
use crate::tables::{InstFlags, OpcodeId, PhysReg, VirtReg};

/// Whether an instruction gives the same first result wherever its virtual sources have the same values.
pub fn is_rematerializable(body: &Body, machine: &Machine, inst: Inst) -> bool {
    is_repeatable(body, machine, inst) && !body.operands(inst)[0].reads()
}

/// As [`is_rematerializable`], but the result may be a part of a register whose other lanes live on.
pub(crate) fn is_repeatable(body: &Body, machine: &Machine, inst: Inst) -> bool {
    let (tables, opcode, marks) = (body.tables(), body.opcode(inst), body.marks(inst));
    let flags = tables.inst(opcode).flags;
    let is_pure = match opcode {
        OpcodeId::IMPLICIT_DEF => true,
        OpcodeId::COPY => {
            body.operands(inst).get(1).and_then(|it| it.phys()).is_some_and(|it| tables.is_constant(it))
        }
        _ => {
            flags.contains(InstFlags::REMATERIALIZABLE)
                // A label on the instruction may stand only once.
                && body.notes(inst).fields.is_none()
                && !flags
                    .intersects(InstFlags::MAY_STORE | InstFlags::SIDE_EFFECTS | InstFlags::NOT_DUPLICABLE)
                && !flags.intersects(InstFlags::CONVERGENT | InstFlags::TERMINATOR)
                && (!flags.contains(InstFlags::MAY_LOAD) || marks.contains(InstMarks::INVARIANT_LOAD))
                && (!flags.contains(InstFlags::MAY_RAISE_FP_EXCEPTION)
                    || marks.contains(InstMarks::NO_FP_EXCEPTION))
        }
    };
    let Some((result, rest)) = body.operands(inst).split_first().filter(|_| is_pure) else { return false };
    let is_steady = |operand: &Operand| match operand.value() {
        OperandValue::Virt(reg) => !operand.is_def() && (!operand.reads() || Some(reg) != result.virt()),
        OperandValue::Phys(reg) if operand.is_def() => operand.is_dead() && !machine.is_reserved(reg),
        OperandValue::Phys(reg) => {
            let is_harmless = |&other: &PhysReg| other == reg || tables.sub_reg_index(other, reg).is_some();
            tables.is_constant(reg) || tables.rules().rematerializes_across.iter().any(is_harmless)
        }
        OperandValue::RegMask(_) => false,
        _ => true,
    };
    result.is_def() && result.virt().is_some() && rest.iter().all(is_steady)
}

/// Whether an instruction is rematerialisable and reads no virtual register, so that it may stand anywhere.
pub fn is_trivially_rematerializable(body: &Body, machine: &Machine, inst: Inst) -> bool {
    is_rematerializable(body, machine, inst)
        && !body.operands(inst).iter().any(|it| it.virt().is_some() && it.reads())
}

/// Whether all of a value can be computed again at any gap, so that it never needs a slot.
pub(crate) fn is_always_repeatable(
    body: &Body,
    machine: &Machine,
    live: &LiveIntervals,
    value: VirtReg,
) -> bool {
    live.only_write(value).map(|index| live.numbering().inst(index)).is_some_and(|inst| {
        is_trivially_rematerializable(body, machine, inst)
            && (body.operands(inst)[0].sub_reg().is_none() || !machine.parts(body.class(value)).is_tuple())
            && Repeat::plan(body, machine, inst, |_| false).is_some()
    })
}

/// How a rematerialisable instruction is repeated at one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Repeat {
    pub original: Inst,
    /// The form that spares a register which the original clobbers.
    form: Option<Rewrite>,
}

impl Repeat {
    /// A way that clobbers only registers that are free.
    pub fn plan(
        body: &Body,
        machine: &Machine,
        original: Inst,
        is_free: impl Fn(PhysReg) -> bool,
    ) -> Option<Self> {
        let mut clobbered =
            body.operands(original).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
        if clobbered.all(is_free) {
            return Some(Self { original, form: None });
        }
        let is_sparing = |&form: &Rewrite| {
            form.shape.kind == RewriteKind::Rematerialize
                && body.tables().implicit_defs(form.to).is_empty()
                && machine
                    .plan_rewrite(body, original, form, None)
                    .is_some_and(|plan| plan.narrowed.is_empty())
        };
        machine.rewrites(body, original).find(is_sparing).map(|form| Self { original, form: Some(form) })
    }

    /// Makes the instruction, with `result` in place of the original's.
    pub fn build(self, body: &mut Body, machine: &Machine, result: Operand) -> Inst {
        let inst = body.duplicate_inst(self.original);
        if let Some(plan) = self.form.and_then(|form| machine.plan_rewrite(body, inst, form, None)) {
            plan.apply(body, inst, &mut Vec::new());
        }
        let operands = body.operands_mut(inst);
        let reg = result.reg().expect("a result is a register");
        let tied = operands[0].tied_to(0);
        for (index, operand) in operands.iter_mut().enumerate() {
            if index == 0 || Some(index) == tied {
                operand.set_reg(reg);
                operand.set_sub_reg(result.sub_reg());
            }
            if index == 0 || operand.is_use() {
                operand.set(OperandFlags::LAST, false);
            }
        }
        operands[0].set(OperandFlags::UNDEF, result.is_undef());
        inst
    }
}

/// Lets the debugger find the value of an instruction that is being removed at one of its repetitions.
pub(crate) fn hand_over_debug_number(body: &mut Body, from: Inst, to: Inst) {
    let debug_number = body.notes(from).debug_number;
    if debug_number != 0 {
        let mut notes = body.notes(to);
        notes.debug_number = debug_number;
        body.set_notes(to, notes);
    }
}
