//! Copies and pseudo-instructions after allocation, as real instructions.

use smallvec::SmallVec;

use super::Machine;
use super::template::Fillings;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::rules::{Expansion, Template, TemplateOperand};
use crate::tables::{OpcodeId, PhysReg};
use crate::{Error, ErrorKind};

/// Stops rules that expand into each other.
const MAX_NESTING: usize = 16;

impl Machine {
    /// False if [`Machine::expand`] leaves every instruction of this opcode as it is.
    #[inline]
    pub fn may_expand(&self, opcode: OpcodeId) -> bool {
        matches!(opcode, OpcodeId::COPY | OpcodeId::SUBREG_TO_REG)
            || self.tables.rules().expansions.is_expanded(opcode)
    }

    /// Adds to `code` the real instructions that an allocated one stands for, or else the instruction itself.
    #[inline]
    pub fn expand(&self, body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
        self.expand_nested(body, inst, 0, code)
    }

    /// Adds to `code` the real instructions for templates whose operands are `given`.
    pub(crate) fn emit(
        &self,
        body: &mut Body,
        templates: &[Template],
        given: &[Operand],
        code: &mut Vec<Inst>,
    ) -> Result<(), Error> {
        for &template in templates {
            let inst = self.instantiate(body, template, &Fillings { given, slot: None });
            self.expand(body, inst, code)?;
        }
        Ok(())
    }

    /// Makes an instruction of a template whose `$slot` is `base`, which may also be a register.
    pub(crate) fn instantiate_at(
        &self,
        body: &mut Body,
        template: Template,
        given: &[Operand],
        (base, offset): (Operand, i64),
    ) -> Inst {
        let inst = self.instantiate(body, template, &Fillings { given, slot: None });
        for (operand, hole) in body.operands_mut(inst).iter_mut().zip(template.operands) {
            match hole {
                TemplateOperand::Slot => *operand = base,
                TemplateOperand::Offset => *operand = Operand::imm(offset),
                _ => {}
            }
        }
        inst
    }

    /// Adds to `code` the templates of a rule that `old` matches. They are given its operands, and then `more`.
    pub(crate) fn replace(
        &self,
        body: &mut Body,
        old: Inst,
        rule: &Expansion,
        more: &[Operand],
        code: &mut Vec<Inst>,
    ) -> Result<(), Error> {
        let (start, count) = (code.len(), self.tables.inst(rule.from).num_operands());
        let mut given: SmallVec<[Operand; 12]> = body.operands(old)[..count].into();
        given.extend_from_slice(more);
        if rule.code.len() > 1 {
            given.iter_mut().for_each(|operand| operand.set(OperandFlags::LAST, false));
        }
        for &template in rule.code {
            let is_computed = |hole| {
                matches!(
                    hole,
                    TemplateOperand::Part(..)
                        | TemplateOperand::Sum(..)
                        | TemplateOperand::Product(..)
                        | TemplateOperand::Bits(..)
                )
            };
            if template
                .operands
                .iter()
                .any(|&hole| is_computed(hole) && self.computed(hole, &given).is_none())
            {
                let reason =
                    "its expansion takes a part that a register lacks, or computes with what is not a number";
                return Err(Error::invalid(body, old, reason));
            }
            let inst = self.instantiate(body, template, &Fillings { given: &given, slot: None });
            self.mark_unset_results(body, old, inst, &code[start..]);
            self.excuse_unset_sources(body, old, inst, template, &given);
            code.push(inst);
        }
        // Where the code writes only a part of a result, the whole still has a value afterwards.
        if let Some(&last) = code[start..].last() {
            for (number, &whole) in given.iter().enumerate().filter(|(_, operand)| operand.is_def()) {
                let mut holes = rule.code.iter().flat_map(|template| template.operands);
                if holes
                    .any(|&hole| matches!(hole, TemplateOperand::Part(it, _) if usize::from(it) == number))
                {
                    add_implicit(body, last, whole);
                }
            }
        }
        hand_over(body, old, count, &code[start..]);
        Ok(())
    }

    /// A part of a source may have no value, which a use of the whole says is known. Nor is the life of a
    /// callee-saved register tracked, such as that of a return address.
    fn excuse_unset_sources(
        &self,
        body: &mut Body,
        old: Inst,
        new: Inst,
        template: Template,
        given: &[Operand],
    ) {
        for (index, &hole) in template.operands.iter().enumerate() {
            let operand = body.operands(new)[index];
            match (hole, operand.phys().filter(|_| operand.reads())) {
                (TemplateOperand::Part(number, _), Some(part)) => {
                    let holds_part = |it: &Operand| {
                        it.reads()
                            && it.phys().is_some_and(|reg| self.tables.sub_reg_index(reg, part).is_some())
                    };
                    let widest = body
                        .operands(old)
                        .iter()
                        .copied()
                        .filter(holds_part)
                        .max_by_key(|it| it.phys().map(|reg| self.tables.units(reg).len()));
                    add_implicit(
                        body,
                        new,
                        widest
                            .unwrap_or(given[usize::from(number)])
                            .without(OperandFlags::LAST | OperandFlags::DEF),
                    );
                }
                (TemplateOperand::Named(..), Some(reg)) if self.is_callee_saved(reg) => {
                    body.operands_mut(new)[index].set(OperandFlags::UNDEF, true);
                }
                _ => {}
            }
        }
    }

    /// A result of `old` that `new` reads before anything has set it, as `xor r, r` does, is undefined.
    fn mark_unset_results(&self, body: &mut Body, old: Inst, new: Inst, earlier: &[Inst]) {
        for index in 0..body.operands(new).len() {
            let operand = body.operands(new)[index];
            let Some(reg) = operand.phys().filter(|_| operand.is_use()) else { continue };
            let names = |inst, is_def| {
                let mut operands = body.operands(inst).iter().filter(|operand| operand.is_def() == is_def);
                operands.any(|operand| operand.phys().is_some_and(|other| self.tables.overlaps(other, reg)))
            };
            if names(old, true) && !names(old, false) && !earlier.iter().any(|&inst| names(inst, true)) {
                body.operands_mut(new)[index].set(OperandFlags::UNDEF, true);
            }
        }
    }

    fn expand_nested(
        &self,
        body: &mut Body,
        inst: Inst,
        depth: usize,
        code: &mut Vec<Inst>,
    ) -> Result<(), Error> {
        let (opcode, start) = (body.opcode(inst), code.len());
        if depth > MAX_NESTING {
            return Err(Error::invalid(body, inst, "its expansion never ends"));
        }
        let operands = body.operands(inst);
        match opcode {
            OpcodeId::COPY => {
                let Some((to, from)) =
                    operands.first().and_then(|to| to.phys()).zip(operands.get(1).copied())
                else {
                    return Err(Error::invalid(body, inst, "this needs two physical registers"));
                };
                self.expand_copy(body, inst, to, from, code)?;
                hand_over(body, inst, 2, &code[start..]);
            }
            OpcodeId::SUBREG_TO_REG => self.expand_widening(body, inst, code)?,
            _ => match self.may_expand(opcode).then(|| self.expansion(opcode, operands)).flatten() {
                Some(rule) => self.replace(body, inst, rule, &[], code)?,
                None => {
                    code.push(inst);
                    return Ok(());
                }
            },
        }
        // A rule may copy by COPY, to leave it to a later pass.
        let is_done = |&new: &Inst| {
            !self.may_expand(body.opcode(new))
                || (body.opcode(new), opcode) == (OpcodeId::COPY, OpcodeId::COPY)
        };
        if !code[start..].iter().all(is_done) {
            for new in code.drain(start..).collect::<SmallVec<[Inst; 8]>>() {
                self.expand_nested(body, new, depth + 1, code)?;
            }
        }
        Ok(())
    }

    fn expansion(&self, opcode: OpcodeId, operands: &[Operand]) -> Option<&'static Expansion> {
        self.applying(self.tables.rules().expansions.of(opcode)).find(|rule| self.matches(rule, operands))
    }

    /// Whether an instruction of the rule's opcode has the operands that the rule asks for.
    pub(crate) fn matches(&self, rule: &Expansion, operands: &[Operand]) -> bool {
        operands.len() >= self.tables.inst(rule.from).num_operands()
            && rule.slot.is_none_or(|index| operands[usize::from(index)].as_slot().is_some())
            && rule
                .required
                .iter()
                .all(|&(index, value)| operands[usize::from(index)].as_imm() == Some(value))
    }

    fn expand_copy(
        &self,
        body: &mut Body,
        inst: Inst,
        to: PhysReg,
        from: Operand,
        code: &mut Vec<Inst>,
    ) -> Result<(), Error> {
        let Some(source) = from.phys() else {
            return Err(Error::invalid(body, inst, "this needs two physical registers"));
        };
        if from.is_undef() {
            code.push(body.new_raw_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(to)]));
        } else if to == source {
            if body.operands(inst).len() > 2 {
                code.push(body.new_raw_inst(OpcodeId::KILL, &[Operand::def(to), from.untied()]));
            }
        } else if !self.copy(body, to, source, from.is_kill(), code) {
            return Err(Error::new(body, inst, ErrorKind::CannotCopy(to, source)));
        }
        Ok(())
    }

    fn expand_widening(&self, body: &mut Body, inst: Inst, code: &mut Vec<Inst>) -> Result<(), Error> {
        let parts = body.operands(inst).first_chunk().and_then(|&[whole, _, from, index]: &[Operand; 4]| {
            Some((whole, from, self.tables.sub_reg(whole.phys()?, index.as_sub_reg_index()?)?))
        });
        let Some((whole, from, part)) = parts else {
            return Err(Error::invalid(body, inst, "this needs a physical register that has the part"));
        };
        let start = code.len();
        self.expand_copy(body, inst, part, from, code)?;
        match code[start..].last() {
            Some(&last) => add_implicit(body, last, whole),
            None => code.push(body.new_raw_inst(OpcodeId::KILL, &[whole.untied(), from.untied()])),
        }
        Ok(())
    }
}

/// Gives the new code the location of `old`, and its last instruction the operands from `first` on.
#[inline]
fn hand_over(body: &mut Body, old: Inst, first: usize, new: &[Inst]) {
    let location = body.location(old);
    new.iter().for_each(|&inst| body.set_location(inst, location));
    let Some(&last) = new.last() else { return };
    for index in first..body.operands(old).len() {
        match body.operands(old)[index] {
            operand if operand.is_reg() => add_implicit(body, last, operand),
            operand => operand.as_reg_mask().into_iter().for_each(|mask| body.add_reg_mask(last, mask)),
        }
    }
}

fn add_implicit(body: &mut Body, inst: Inst, operand: Operand) {
    let is_same = |other: &Operand| other.reg() == operand.reg() && other.is_def() == operand.is_def();
    if !body.operands(inst).iter().any(is_same) {
        body.push_operand(inst, operand.with(OperandFlags::IMPLICIT));
    }
}
