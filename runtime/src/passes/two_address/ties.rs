//! Copies each tied source into its result.

use super::{preserve_uses, push_copy};
use crate::Error;
use crate::ir::{AnyReg, Body, Inst, Operand, OperandFlags, Properties};

/// Beyond this many operands, looking at all the others for each tie would take quadratic time.
const MAX_SEARCHED_OPERANDS: usize = 64;

/// Makes the two ends of each tie of `inst` equal, and adds the copies that this takes to `code`.
#[inline]
pub(super) fn resolve(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
    let count = body.operands(inst).len();
    for index in 0..count {
        let source = body.operands(inst)[index];
        let Some(def_index) = source.tied_to(index).filter(|_| source.is_use()) else { continue };
        let def = body.operands(inst)[def_index];
        let Some(result) = def.reg().filter(|_| !is_same(source, def)) else { continue };
        if let AnyReg::Virt(reg) = result {
            let mode = body.subtarget().hw_mode();
            if let Some(wanted) = body.tables().operand_class(body.opcode(inst), index, mode) {
                let Some(class) = body.constrained_class(body.class(reg), def.sub_reg(), wanted) else {
                    let [wanted, class] =
                        [wanted, body.class(reg)].map(|class| body.tables().class_name(class));
                    return Err(Error::invalid(
                        body,
                        inst,
                        format!("no register is both a {wanted} and the {class} tied to it"),
                    ));
                };
                body.set_class(reg, class);
            }
            if !source.is_undef() && !body.properties.contains(Properties::SSA) {
                preserve_uses(body, inst, reg, |other| other != index, code);
            }
        }
        if !source.is_undef() {
            push_copy(body, inst, def, source, code);
            if def.sub_reg().is_some() {
                body.operands_mut(inst)[def_index].set(OperandFlags::UNDEF, false);
            }
        }
        // Other uses of the source can read the copy too, which may end the source's life there.
        let shares = !source.is_undef() && !def.is_early_clobber() && count <= MAX_SEARCHED_OPERANDS;
        let range = if shares { 0..count } else { index..index + 1 };
        for other in range {
            let operand = body.operands(inst)[other];
            if other == index
                || is_same(operand, source)
                    && operand.is_use()
                    && !operand.is_tied()
                    && fits(body, inst, other, def)
            {
                let operand = &mut body.operands_mut(inst)[other];
                operand.set_reg(result);
                operand.set_sub_reg(def.sub_reg());
                operand.set(OperandFlags::LAST, false);
            }
        }
    }
    Ok(())
}

#[inline]
fn is_same(a: Operand, b: Operand) -> bool {
    a.is_reg() && a.reg() == b.reg() && a.sub_reg() == b.sub_reg()
}

/// Whether the result may stand in operand `index` as it is.
fn fits(body: &Body, inst: Inst, index: usize, def: Operand) -> bool {
    let wanted = body.tables().operand_class(body.opcode(inst), index, body.subtarget().hw_mode());
    let class = def.virt().map(|reg| body.class(reg));
    class
        .zip(wanted)
        .is_some_and(|(class, wanted)| body.constrained_class(class, def.sub_reg(), wanted) == Some(class))
}
