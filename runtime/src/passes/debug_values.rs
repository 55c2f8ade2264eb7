//! Changes to where a debug instruction says that a value is.

use std::fmt;

use crate::ir::{Body, Inst, Operand, OperandFlags, OperandValue, StackSlot};
use crate::tables::{OpcodeId, PhysReg, Tables};

const EXPRESSION: &str = "!DIExpression(";

/// How a DBG_INSTR_REF names a value: by an operand of a numbered instruction, or by the number of a DBG_PHI.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct InstRef {
    pub number: u32,
    pub operand: u32,
}

impl InstRef {
    pub fn parse(text: &str) -> Option<Self> {
        let (number, operand) = text.strip_prefix("dbg-instr-ref(")?.strip_suffix(')')?.split_once(',')?;
        Some(Self { number: number.trim().parse().ok()?, operand: operand.trim().parse().ok()? })
    }
}

impl fmt::Display for InstRef {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "dbg-instr-ref({}, {})", self.number, self.operand)
    }
}

/// Whether an operand destroys what a register holds.
pub(crate) fn clobbers(tables: &Tables, operand: Operand, reg: PhysReg) -> bool {
    match operand.as_reg_mask() {
        Some(mask) => !tables.mask_preserves(mask, reg),
        None => operand.is_def() && operand.phys().is_some_and(|other| tables.overlaps(reg, other)),
    }
}

/// Whether the function may have debug instructions that name registers.
#[inline]
pub(crate) fn may_have_any(body: &Body) -> bool {
    [OpcodeId::DBG_VALUE, OpcodeId::DBG_VALUE_LIST, OpcodeId::DBG_PHI, OpcodeId::DBG_INSTR_REF]
        .into_iter()
        .any(|opcode| body.may_contain(opcode))
}

/// Says that the value of an operand is nowhere.
pub(crate) fn make_unknown(body: &mut Body, inst: Inst, index: usize) {
    let operand = &mut body.operands_mut(inst)[index];
    *operand = Operand::NO_REG.with(operand.flags() & OperandFlags::DEBUG);
}

/// Says that the value of an operand is in a spill slot, or that it is nowhere if that cannot be said.
pub(crate) fn point_at_slot(body: &mut Body, inst: Inst, index: usize, slot: StackSlot) {
    let operands = body.operands(inst);
    // The low part of a register lies at the start of its slot.
    let bits = match operands[index].sub_reg() {
        part if part.is_none() => Some(8 * body.frame[slot].size as i64),
        part => match body.tables().sub_reg_range(part, body.subtarget().hw_mode()) {
            Some((0, bits)) => Some(bits.into()),
            _ => None,
        },
    };
    let Some(bits) = bits.filter(|_| body.frame[slot].stack_id == "default") else {
        return make_unknown(body, inst, index);
    };
    let is_expressed = match body.opcode(inst) {
        // The second operand is 0 if the first holds the variable's address, and `$noreg` if its value.
        OpcodeId::DBG_VALUE if index == 0 && operands.len() == 4 => {
            let was_address = operands[1].as_imm().is_some();
            body.operands_mut(inst)[1] = Operand::imm(0);
            !was_address || dereference_after(body, inst, 3, EXPRESSION)
        }
        OpcodeId::DBG_VALUE_LIST if index >= 2 && operands[index].sub_reg().is_none() => {
            dereference_after(body, inst, 1, &format!("DW_OP_LLVM_arg, {}", index - 2))
        }
        OpcodeId::DBG_PHI if operands.len() == 2 => {
            body.push_operand(inst, Operand::imm(bits));
            true
        }
        _ => false,
    };
    if is_expressed {
        body.operands_mut(inst)[index] = Operand::slot(slot);
    } else {
        make_unknown(body, inst, index);
    }
}

/// Adds a load after each `step` of the expression in operand `index`.
fn dereference_after(body: &mut Body, inst: Inst, index: usize, step: &str) -> bool {
    let OperandValue::Opaque(text) = body.operands(inst)[index].value() else { return false };
    let old = body.text(text);
    let new = match old.strip_prefix(EXPRESSION) {
        None => return false,
        Some(")") if step == EXPRESSION => format!("{EXPRESSION}DW_OP_deref)"),
        Some(rest) if step == EXPRESSION => format!("{EXPRESSION}DW_OP_deref, {rest}"),
        Some(_) => [",", ")"].iter().fold(old.to_owned(), |text, end| {
            text.replace(&format!("{step}{end}"), &format!("{step}, DW_OP_deref{end}"))
        }),
    };
    body.operands_mut(inst)[index] = Operand::new(OperandValue::Opaque(body.add_text(&new)));
    true
}

/// Makes every value that a debug instruction still has in a virtual register unknown.
pub(crate) fn forget_virt_regs(body: &mut Body) {
    if !may_have_any(body) {
        return;
    }
    for inst in body.all_insts().filter(|&inst| body.is_debug(inst)).collect::<Vec<_>>() {
        for index in 0..body.operands(inst).len() {
            if body.operands(inst)[index].virt().is_some() {
                make_unknown(body, inst, index);
            }
        }
    }
}
