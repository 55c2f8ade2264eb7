//! Moves a tied instruction below the last use of its source, which it can then overwrite.
//!
//! ```text
//! %next = INC %p;  %byte = LOAD %p    =>    %byte = LOAD %p;  %next = INC %p
//! ```

use smallvec::SmallVec;

use super::survey::Survey;
use crate::ir::{AnyReg, Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{InstFlags, OpcodeId};

/// How many instructions to move past.
const MAX_DISTANCE: usize = 12;
/// Arguments in fixed registers may leave too little of a class with this many members.
const FEW: usize = 8;

/// Nothing moves past these, nor do they move.
const BARRIERS: InstFlags = InstFlags::CALL.union(InstFlags::TERMINATOR).union(InstFlags::SIDE_EFFECTS);
const UNMOVABLE: InstFlags = BARRIERS
    .union(InstFlags::MAY_LOAD)
    .union(InstFlags::MAY_STORE)
    .union(InstFlags::MAY_RAISE_FP_EXCEPTION)
    .union(InstFlags::CONVERGENT);

/// Moves an instruction below the nearby uses of `source`, if nothing in between depends on it.
pub(super) fn sink(
    body: &mut Body,
    survey: &mut Survey,
    (block, start): (Block, usize),
    source: Operand,
) -> Option<()> {
    let code = &body.insts(block)[start..];
    let inst = code[0];
    (!body.inst_flags(inst).intersects(UNMOVABLE) && is_ordinary(body.opcode(inst))).then_some(())?;
    let names = |body: &Body, inst, reg| body.operands(inst).iter().any(|it: &Operand| it.reg() == reg);
    let later = code.iter().enumerate().skip(1).filter(|&(_, &it)| !body.is_debug(it)).take(MAX_DISTANCE);
    let (end, _) = later.filter(|&(_, &it)| names(body, it, source.reg())).last()?;
    code[1..=end].iter().all(|&other| body.is_debug(other) || may_pass(body, inst, other)).then_some(())?;

    let mut code = SmallVec::<[Inst; 16]>::from_slice(&code[..=end]);
    for &passed in &code[1..] {
        for position in 0..body.operands(passed).len() {
            let operand = body.operands(passed)[position];
            if operand.is_use() && names(body, inst, operand.reg()) {
                body.operands_mut(passed)[position].set(OperandFlags::LAST, false);
                operand.virt().into_iter().for_each(|reg| survey.overtake(reg, passed, inst));
            }
        }
    }
    // What tells the debugger of the result has to stay behind it.
    let result = body.operands(inst)[0].reg();
    code.sort_by_key(|&other| other == inst || body.is_debug(other) && names(body, other, result));
    body.insts_mut(block)[start..=start + end].copy_from_slice(&code);
    Some(())
}

/// Labels mark places, and what assembly text or a bundle does is not in its flags.
fn is_ordinary(opcode: OpcodeId) -> bool {
    !matches!(
        opcode,
        OpcodeId::INLINEASM
            | OpcodeId::INLINEASM_BR
            | OpcodeId::BUNDLE
            | OpcodeId::EH_LABEL
            | OpcodeId::GC_LABEL
            | OpcodeId::ANNOTATION_LABEL
    )
}

fn may_pass(body: &Body, inst: Inst, other: Inst) -> bool {
    let overlap = |a, b| match (a, b) {
        (Some(AnyReg::Phys(a)), Some(AnyReg::Phys(b))) => body.tables().overlaps(a, b),
        _ => a.is_some() && a == b,
    };
    let is_independent = |own: &Operand, theirs: &Operand| {
        // Of two that overwrite one source, one needs a copy anyway.
        let is_ordered = own.is_def() || theirs.is_def() || own.is_tied() && theirs.is_tied();
        !is_ordered || own.is_dead() && theirs.is_dead() || !overlap(own.reg(), theirs.reg())
    };
    let mut own = body.operands(inst).iter().filter(|operand| operand.is_reg());
    !body.inst_flags(other).intersects(BARRIERS)
        && is_ordinary(body.opcode(other))
        && !takes_scarce_register(body, inst, other)
        && own.all(|own| body.operands(other).iter().all(|theirs| is_independent(own, theirs)))
}

/// Whether `other` fills a fixed register that an operand of `inst` might not be able to do without.
fn takes_scarce_register(body: &Body, inst: Inst, other: Inst) -> bool {
    let tables = body.tables();
    let results = body.operands(other).iter().filter(|it| it.is_def() && !it.is_dead());
    results.filter_map(|it| it.phys()).any(|fixed| {
        let values = body.operands(inst).iter().filter_map(|it| it.virt());
        let mut classes = values.map(|value| tables.members(body.class(value)));
        classes.any(|members| members.len() <= FEW && members.iter().any(|&it| tables.overlaps(it, fixed)))
    })
}
