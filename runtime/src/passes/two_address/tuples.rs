//! REG_SEQUENCE, INSERT_SUBREG and EXTRACT_SUBREG as copies.

use super::{preserve_uses, push_copy};
use crate::Error;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::{OpcodeId, SubRegId, VirtReg};

pub(super) fn reg_sequence(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
    let tuple = result(body, inst)?;
    preserve_uses(body, inst, tuple, |_| true, code);
    let mut is_empty = true;
    for index in (1..explicit_count(body, inst)).step_by(2) {
        let (source, part) = (body.operands(inst)[index], part(body, inst, tuple, index + 1)?);
        is_empty &= !insert(body, inst, tuple, part, source, is_empty, code);
    }
    if is_empty {
        leave_undefined(body, inst, tuple, code);
    }
    Ok(())
}

pub(super) fn insert_subreg(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
    let tuple = result(body, inst)?;
    let part = part(body, inst, tuple, 3)?;
    preserve_uses(body, inst, tuple, |index| index == 2, code);
    let (base, source) = (body.operands(inst)[1], body.operands(inst)[2]);
    let has_base = base.is_reg() && !base.is_undef();
    if has_base {
        push_copy(body, inst, Operand::def(tuple), base, code);
    }
    if !insert(body, inst, tuple, part, source, !has_base, code) && !has_base {
        leave_undefined(body, inst, tuple, code);
    }
    Ok(())
}

pub(super) fn extract_subreg(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
    let malformed =
        |body: &Body| Error::invalid(body, inst, "expected a result, a register and an index that it has");
    let &[def, mut source, index] = body.operands(inst) else { return Err(malformed(body)) };
    let index = index
        .as_sub_reg_index()
        .filter(|_| def.is_def() && source.is_use())
        .ok_or_else(|| malformed(body))?;
    if let Some(reg) = source.phys() {
        source.set_reg(body.tables().sub_reg(reg, index).ok_or_else(|| malformed(body))?);
    } else if let Some(reg) = source.virt() {
        let part = body.tables().compose(source.sub_reg(), index).ok_or_else(|| malformed(body))?;
        require_part(body, inst, reg, part)?;
        source.set_sub_reg(part);
    }
    push_copy(body, inst, def, source, code);
    Ok(())
}

/// Copies `source` into a part of the tuple, unless it has no value, and says whether it did.
fn insert(
    body: &mut Body,
    inst: Inst,
    tuple: VirtReg,
    part: SubRegId,
    source: Operand,
    is_first: bool,
    code: &mut Vec<Inst>,
) -> bool {
    let has_value = source.is_reg() && !source.is_undef();
    if has_value {
        let mut def = Operand::def(tuple).with_sub_reg(part);
        def.set(OperandFlags::UNDEF, is_first);
        push_copy(body, inst, def, source, code);
    }
    has_value
}

fn leave_undefined(body: &mut Body, inst: Inst, tuple: VirtReg, code: &mut Vec<Inst>) {
    body.replace_inst(inst, OpcodeId::IMPLICIT_DEF, &[Operand::def(tuple)]);
    code.push(inst);
}

fn explicit_count(body: &Body, inst: Inst) -> usize {
    body.operands(inst).iter().take_while(|operand| !operand.is_implicit()).count()
}

fn result(body: &Body, inst: Inst) -> Result<VirtReg, Error> {
    let def = body.operands(inst).first().filter(|def| def.is_def() && def.sub_reg().is_none());
    def.and_then(|def| def.virt())
        .ok_or_else(|| Error::invalid(body, inst, "the result must be a whole virtual register"))
}

/// The sub-register index in operand `index`, which every register for the tuple then has.
fn part(body: &mut Body, inst: Inst, tuple: VirtReg, index: usize) -> Result<SubRegId, Error> {
    let part = body.operands(inst).get(index).and_then(|operand| operand.as_sub_reg_index());
    let part = part
        .ok_or_else(|| Error::invalid(body, inst, format!("operand {index} must be a sub-register index")))?;
    require_part(body, inst, tuple, part)?;
    Ok(part)
}

fn require_part(body: &mut Body, inst: Inst, reg: VirtReg, part: SubRegId) -> Result<(), Error> {
    let (tables, class) = (body.tables(), body.class(reg));
    let Some(narrowed) = tables.sub_class_with_sub_reg(class, part) else {
        let (class, part) = (tables.class_name(class), tables.sub_reg_name(part));
        return Err(Error::invalid(body, inst, format!("no register of class {class} has the part {part}")));
    };
    body.set_class(reg, narrowed);
    Ok(())
}
