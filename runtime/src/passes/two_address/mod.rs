//! Gives tied operands one register, and spells the building of tuples as copies.
//!
//! ```text
//! %a = ADD %b(tied), %c               =>  %a = COPY %b;  %a = ADD %a, %c
//! %t = REG_SEQUENCE %a, lo, %b, hi    =>  undef %t.lo = COPY %a;  %t.hi = COPY %b
//! %t = INSERT_SUBREG %s, %a, lo       =>  %t = COPY %s;  %t.lo = COPY %a
//! %a = EXTRACT_SUBREG %t, lo          =>  %a = COPY %t.lo
//! ```
//!
//! Where `%b` lives on, its copy would survive coalescing, so the instruction is first commuted, moved
//! below the last use of `%b`, or given a three-address form.

mod forms;
mod scarce;
mod sinking;
mod survey;
mod ties;
mod tuples;

use self::forms::{Choice, Forms};
use self::scarce::Scarce;
use crate::Error;
use crate::ir::{Block, Body, Inst, InstMarks, Operand, OperandFlags, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::{InstFlags, OpcodeId, VirtReg};

/// The pass `two-address-instruction`.
#[derive(Default)]
pub struct TwoAddress {
    /// Only insert copies, which is quicker: `no-rewrites`. So does a function with the attribute `optnone`.
    keeps_forms: bool,
    forms: Forms,
    scarce: Scarce,
    code: Vec<Inst>,
}

impl TwoAddress {
    /// The pass that neither commutes nor takes three-address forms.
    pub fn without_rewrites() -> Self {
        Self { keeps_forms: true, ..Self::default() }
    }

    /// Adds what becomes of an instruction to the code, unless it moves further down.
    #[inline]
    fn lower(
        &mut self,
        body: &mut Body,
        block: Block,
        position: usize,
        may_rewrite: bool,
    ) -> Result<Choice, Error> {
        let (inst, start) = (body.insts(block)[position], self.code.len());
        match body.opcode(inst) {
            OpcodeId::REG_SEQUENCE => tuples::reg_sequence(body, inst, &mut self.code)?,
            OpcodeId::INSERT_SUBREG => tuples::insert_subreg(body, inst, &mut self.code)?,
            OpcodeId::EXTRACT_SUBREG => tuples::extract_subreg(body, inst, &mut self.code)?,
            _ => {
                if may_rewrite && self.forms.choose(body, block, position, &mut self.code) == Choice::Moved {
                    return Ok(Choice::Moved);
                }
                ties::resolve(body, inst, &mut self.code)?;
                lift_above_terminators(body, inst, &mut self.code, start)?;
                self.code.push(inst);
            }
        }
        Ok(Choice::Stays)
    }
}

impl Pass for TwoAddress {
    fn name(&self) -> &'static str {
        "two-address-instruction"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, clears: Properties::SSA, ..Contract::default() }
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        self.scarce.relieve(body);
        let mut has_started = false;
        let mut may_rewrite = false;
        let mut added = 0;
        for index in 0..body.layout().len() {
            let block = body.layout()[index];
            let Some(mut next) = find_work(body, block, 0) else { continue };
            if !std::mem::replace(&mut has_started, true) {
                may_rewrite = !self.keeps_forms && body.attribute("optnone").is_none();
                self.forms.reset();
            }
            self.code.clear();
            let mut done = 0;
            loop {
                self.code.extend_from_slice(&body.insts(block)[done..next]);
                if next == body.insts(block).len() {
                    break;
                }
                done = next + usize::from(self.lower(body, block, next, may_rewrite)? == Choice::Stays);
                next = find_work(body, block, done).unwrap_or(body.insts(block).len());
            }
            added += self.code.len() - body.insts(block).len();
            body.set_insts(block, &self.code);
        }
        if has_started {
            context.count("two-address-instruction.copies", added as u64);
            self.forms.report(context);
        }
        Ok(())
    }
}

/// The position of the next instruction that has a tie or builds a tuple.
#[inline(always)]
fn find_work(body: &Body, block: Block, start: usize) -> Option<usize> {
    let needs_work = |&inst: &Inst| {
        body.marks(inst).contains(InstMarks::HAS_TIES)
            || matches!(
                body.opcode(inst),
                OpcodeId::REG_SEQUENCE | OpcodeId::INSERT_SUBREG | OpcodeId::EXTRACT_SUBREG
            )
    };
    body.insts(block)[start..].iter().position(needs_work).map(|offset| start + offset)
}

/// Moves `code[start..]`, the copies for `inst`, before any terminators that precede it.
#[inline]
fn lift_above_terminators(body: &Body, inst: Inst, code: &mut [Inst], start: usize) -> Result<(), Error> {
    let is_terminator = |inst| body.inst_flags(inst).contains(InstFlags::TERMINATOR);
    if !is_terminator(inst) {
        return Ok(());
    }
    let tail =
        code[..start].iter().rev().take_while(|&&earlier| is_terminator(earlier) || body.is_debug(earlier));
    let first = start - tail.count();
    let passed =
        code[first..start].iter().filter(|&&it| !body.is_debug(it)).flat_map(|&it| body.operands(it));
    for other in passed.filter(|operand| operand.is_reg()) {
        let mut copied = code[start..].iter().flat_map(|&copy| body.operands(copy));
        if copied.any(|operand| operand.reg() == other.reg() && (operand.is_def() || other.is_def())) {
            return Err(Error::invalid(
                body,
                inst,
                "a tied operand would need a copy between two terminators",
            ));
        }
    }
    code[first..].rotate_left(start - first);
    Ok(())
}

/// Adds a copy for `inst` to the code before it.
#[inline(always)]
fn push_copy(body: &mut Body, inst: Inst, to: Operand, from: Operand, code: &mut Vec<Inst>) {
    let unfit = OperandFlags::IMPLICIT | OperandFlags::LAST | OperandFlags::EARLY_CLOBBER;
    let copy = body.new_copy(to.without(unfit), from.without(unfit));
    body.set_location(copy, body.location(inst));
    code.push(copy);
}

/// Lets the uses of `reg` in `inst` that `is_affected` picks read a copy of it, so that `reg` may be
/// overwritten before `inst`. SSA form has no such uses.
#[inline]
fn preserve_uses(
    body: &mut Body,
    inst: Inst,
    reg: VirtReg,
    is_affected: impl Fn(usize) -> bool,
    code: &mut Vec<Inst>,
) {
    let is_hit = |index, operand: &Operand| {
        operand.virt() == Some(reg) && operand.is_use() && operand.reads() && is_affected(index)
    };
    if body.operands(inst).iter().enumerate().any(|(index, operand)| is_hit(index, operand)) {
        let saved = body.new_virt_reg_like(reg);
        push_copy(body, inst, Operand::def(saved), Operand::read(reg), code);
        let hit =
            body.operands_mut(inst).iter_mut().enumerate().filter(|(index, operand)| is_hit(*index, operand));
        hit.for_each(|(_, operand)| operand.set_reg(saved));
    }
}
