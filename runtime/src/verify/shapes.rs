//! The number and kind of an instruction's operands. The MIR reader insists on these too.

use crate::ir::{Operand, OperandFlags};
use crate::tables::{InstFlags, OpcodeId, OperandKind, SubRegId, Tables};

pub(crate) type Checked = Result<(), String>;

/// Checks an instruction that is not a bundle.
#[inline]
pub(crate) fn check(tables: &Tables, opcode: OpcodeId, operands: &[Operand]) -> Checked {
    if opcode.index() < OpcodeId::GENERIC_COUNT {
        check_generic(opcode, operands)
    } else {
        check_described(tables, opcode, tables.inst(opcode).flags, operands)
    }
}

/// Each sub-register index among the operands of a generic instruction, with the register that it is of.
pub(crate) fn indexed_registers(
    opcode: OpcodeId,
    operands: &[Operand],
) -> impl Iterator<Item = (Operand, SubRegId)> {
    let whole = match opcode {
        OpcodeId::INSERT_SUBREG | OpcodeId::SUBREG_TO_REG | OpcodeId::REG_SEQUENCE => Some(operands[0]),
        OpcodeId::EXTRACT_SUBREG => Some(operands[1]),
        _ => None,
    };
    whole
        .into_iter()
        .flat_map(move |whole| operands.iter().filter_map(move |it| Some((whole, it.as_sub_reg_index()?))))
}

#[inline]
fn check_described(tables: &Tables, opcode: OpcodeId, flags: InstFlags, operands: &[Operand]) -> Checked {
    let (described, name) = (tables.operands(opcode), || tables.opcode_name(opcode));
    let is_variadic = flags.contains(InstFlags::VARIADIC);
    let (listed, extra) = operands.split_at(described.len().min(operands.len()));
    let is_explicit = |operand: &&Operand| !operand.is_implicit() && operand.as_reg_mask().is_none();
    if listed.len() < described.len()
        || listed.iter().any(|operand| operand.is_implicit())
        || !is_variadic && extra.iter().any(|operand| is_explicit(&operand))
    {
        let (count, found) = (described.len(), operands.iter().filter(is_explicit).count());
        let least = if is_variadic { "at least " } else { "" };
        return Err(format!(
            "{} takes {least}{count} operands, results included, before its implicit ones; this has {found}",
            name()
        ));
    }
    // A patch point lists a result that it need not have.
    let def_count = tables.inst(opcode).num_defs();
    if is_variadic && flags.contains(InstFlags::CALL) && listed.first().is_some_and(|first| !first.is_def()) {
        return Ok(());
    }
    for (index, (operand, description)) in listed.iter().zip(described).enumerate() {
        let wanted = if index < def_count {
            if operand.is_def() || description.is_optional_def() {
                continue;
            } else {
                "a register that is defined"
            }
        } else if operand.is_def() && !description.is_optional_def() && !is_variadic {
            "a source, not a result"
        } else if description.kind() == OperandKind::Immediate && operand.is_reg() {
            "an immediate, not a register"
        } else if description.kind() == OperandKind::Register && operand.as_imm().is_some() {
            "a register, not an immediate"
        } else {
            continue;
        };
        return Err(format!("operand {index} of {} has to be {wanted}", name()));
    }
    Ok(())
}

fn check_generic(opcode: OpcodeId, all: &[Operand]) -> Checked {
    let (operands, implicit) =
        all.split_at(all.iter().position(|operand| operand.is_implicit()).unwrap_or(all.len()));
    let is_index = |operand: Operand| operand.as_sub_reg_index().is_some();
    let (is_right, shape) = match (opcode, operands) {
        (OpcodeId::PHI, _) => (
            matches!(all, [to, inputs @ ..] if is_result(*to) && to.virt().is_some() && to.sub_reg().is_none()
                    && inputs.chunks(2).all(|pair| matches!(*pair, [value, from]
                        if is_source(value) && value.virt().is_some() && from.as_block().is_some()))),
            "%0 = PHI %1, %bb.1, %2, %bb.2",
        ),
        (OpcodeId::COPY, _) => {
            (matches!(*operands, [to, from] if is_result(to) && is_source(from)), "%0 = COPY %1")
        }
        (OpcodeId::IMPLICIT_DEF | OpcodeId::INIT_UNDEF, _) => {
            (matches!(*operands, [to] if is_result(to)), "%0 = IMPLICIT_DEF")
        }
        (OpcodeId::EXTRACT_SUBREG, _) => (
            matches!(*operands, [to, from, index] if is_result(to) && is_source(from) && is_index(index)),
            "%0 = EXTRACT_SUBREG %1, %subreg.INDEX",
        ),
        (OpcodeId::INSERT_SUBREG, _) => (
            matches!(*operands, [to, whole, part, index]
                    if is_result(to) && is_source(whole) && is_source(part) && is_index(index)),
            "%0 = INSERT_SUBREG %1, %2, %subreg.INDEX",
        ),
        (OpcodeId::SUBREG_TO_REG, _) => (
            matches!(*operands, [to, rest, part, index]
                    if is_result(to) && rest.as_imm().is_some() && is_source(part) && is_index(index)),
            "%0 = SUBREG_TO_REG 0, %1, %subreg.INDEX",
        ),
        (OpcodeId::REG_SEQUENCE, _) => (
            matches!(operands, [to, parts @ ..] if is_result(*to) && to.virt().is_some() && !parts.is_empty()
                    && parts.chunks(2).all(|pair| matches!(*pair, [part, index] if is_source(part) && is_index(index))))
                && implicit.is_empty(),
            "%0 = REG_SEQUENCE %1, %subreg.INDEX, %2, %subreg.INDEX",
        ),
        (OpcodeId::COPY_TO_REGCLASS, _) => {
            return Err("COPY_TO_REGCLASS exists only during instruction selection; write COPY".into());
        }
        _ if (OpcodeId::DBG_VALUE..=OpcodeId::DBG_LABEL).contains(&opcode) => {
            return check_debug(opcode, all);
        }
        _ => return Ok(()),
    };
    if !is_right || !implicit.iter().all(|operand| operand.is_implicit()) {
        return Err(format!("this instruction is written like `{shape}`"));
    }
    Ok(())
}

fn is_result(operand: Operand) -> bool {
    operand.is_reg() && operand.is_def() && !operand.is_implicit()
}

fn is_source(operand: Operand) -> bool {
    operand.is_use() && !operand.is_implicit()
}

fn check_debug(opcode: OpcodeId, operands: &[Operand]) -> Checked {
    let (is_right, shape) = match opcode {
        OpcodeId::DBG_VALUE => (operands.len() == 4, "DBG_VALUE %0, $noreg, !1, !DIExpression()"),
        OpcodeId::DBG_VALUE_LIST => (operands.len() >= 2, "DBG_VALUE_LIST !1, !DIExpression(), %0"),
        OpcodeId::DBG_INSTR_REF => {
            (operands.len() >= 2, "DBG_INSTR_REF !1, !DIExpression(), dbg-instr-ref(1, 0)")
        }
        OpcodeId::DBG_PHI => {
            (operands.get(1).is_some_and(|number| number.as_imm().is_some()), "DBG_PHI %0, 1")
        }
        _ => (operands.len() == 1, "DBG_LABEL !1"),
    };
    let affects_code = |operand: &Operand| {
        operand.has(OperandFlags::DEF) || operand.is_tied() || operand.as_reg_mask().is_some()
    };
    if is_right && !operands.iter().any(affects_code) {
        Ok(())
    } else {
        Err(format!("this instruction is written like `{shape}`"))
    }
}
