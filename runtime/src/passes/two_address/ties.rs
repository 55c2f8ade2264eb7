//! Copies each tied source into its result.

use super::{preserve_uses, push_copy};
use crate::Error;
use crate::ir::{AnyReg, Body, Inst, Operand, OperandFlags, Properties};
use crate::tables::SubRegId;

/// Beyond this many operands, looking at all the others for each tie would take quadratic time.
const MAX_SEARCHED_OPERANDS: usize = 64;

/// Makes the two ends of each tie of `inst` equal, and adds the copies that this takes to `code`.
#[inline]
pub(super) fn resolve(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
    if resolve_plain(body, inst, code).is_some() { Ok(()) } else { resolve_any(body, inst, code) }
}

/// Nearly every tie is of the first two operands, whose whole virtual registers stand nowhere else.
#[inline]
fn resolve_plain(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Option<()> {
    let [def, source, rest @ ..] = body.operands(inst) else { return None };
    let (result, reg) = (def.virt()?, source.virt()?);
    let is_involved = |it: &Operand| it.is_tied() || it.virt().is_some_and(|it| it == result || it == reg);
    let class = body.class(result);
    let fits = || {
        let wanted = body.tables().operand_class(body.opcode(inst), 1, body.subtarget().hw_mode());
        wanted.is_none_or(|wanted| body.tables().is_sub_class(class, wanted))
    };
    let is_plain = source.tied_to(1) == Some(0)
        && !source.has(OperandFlags::DEF | OperandFlags::UNDEF | OperandFlags::INTERNAL)
        && reg != result
        && def.sub_reg().is_none()
        && !rest.iter().any(is_involved)
        && (source.sub_reg().is_none() && body.class(reg) == class || fits());
    is_plain.then_some(())?;
    push_copy(body, inst, Operand::def(result), *source, code);
    take_result(&mut body.operands_mut(inst)[1], result.into(), SubRegId::NONE);
    Some(())
}

#[inline]
fn take_result(operand: &mut Operand, result: AnyReg, part: SubRegId) {
    operand.set_reg(result);
    operand.set_sub_reg(part);
    operand.set(OperandFlags::LAST, false);
}

#[inline(never)]
fn resolve_any(body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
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
                take_result(&mut body.operands_mut(inst)[other], result, def.sub_reg());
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
