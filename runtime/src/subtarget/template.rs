//! Fills the holes of a rule's template.

use smallvec::SmallVec;

use super::Machine;
use crate::ir::{Body, Inst, Operand, OperandFlags, StackSlot};
use crate::tables::SubRegId;
use crate::tables::rules::{Template, TemplateOperand};

pub(super) type Operands = SmallVec<[Operand; 12]>;

/// What goes into the holes.
pub(super) struct Fillings<'a> {
    pub given: &'a [Operand],
    pub slot: Option<(StackSlot, u32)>,
}

impl Machine {
    /// The operands of a template. A virtual register in an `Around` hole is left for the caller to widen.
    #[inline]
    pub(super) fn fill(&self, template: Template, fillings: &Fillings<'_>, operands: &mut Operands) {
        let description = self.tables.inst(template.opcode);
        for (index, &hole) in template.operands.iter().enumerate() {
            let mut operand = match hole {
                TemplateOperand::Given(number) => fillings.given[usize::from(number)].untied(),
                TemplateOperand::Around(number, part) => {
                    let mut operand = fillings.given[usize::from(number)].untied();
                    let class = self.tables.operand_class(template.opcode, index, self.hw_mode);
                    let around = operand.phys().zip(class);
                    if let Some(reg) =
                        around.and_then(|(reg, class)| self.tables.matching_super_reg(reg, part, class))
                    {
                        operand.set_reg(reg);
                    }
                    operand
                }
                TemplateOperand::Part(..)
                | TemplateOperand::Sum(..)
                | TemplateOperand::Product(..)
                | TemplateOperand::Bits(..) => self.computed(hole, fillings.given).unwrap_or(Operand::NO_REG),
                TemplateOperand::Named(number, part) => self.named(None, number, part),
                TemplateOperand::Imm(value) => Operand::imm(value),
                TemplateOperand::Reg(reg) => Operand::read(reg),
                TemplateOperand::NoReg => Operand::NO_REG,
                TemplateOperand::Slot => {
                    fillings.slot.map_or(Operand::NO_REG, |(slot, _)| Operand::slot(slot))
                }
                TemplateOperand::Offset => Operand::imm(fillings.slot.map_or(0, |(_, offset)| offset.into())),
                TemplateOperand::StackPointer => self.stack_pointer().map_or(Operand::NO_REG, Operand::read),
            };
            if operand.is_reg() {
                let is_def = index < description.num_defs();
                if is_def != operand.is_def() {
                    operand = operand.without(OperandFlags::LAST | OperandFlags::EARLY_CLOBBER);
                }
                operand.set(OperandFlags::DEF, is_def);
                operand.set(OperandFlags::IMPLICIT, index >= description.num_operands());
            }
            operands.push(operand);
        }
    }

    /// The value of a hole that is computed from a given operand, if that is of the right kind.
    pub(super) fn computed(&self, hole: TemplateOperand, given: &[Operand]) -> Option<Operand> {
        let given = |number: u8| given[usize::from(number)];
        match hole {
            TemplateOperand::Part(number, part) => {
                let mut operand = given(number).untied();
                operand.set_reg(self.tables.sub_reg(operand.phys()?, part)?);
                Some(operand)
            }
            TemplateOperand::Sum(number, added) => {
                Some(Operand::imm(given(number).as_imm()?.wrapping_add(added)))
            }
            TemplateOperand::Product(number, factor) => {
                Some(Operand::imm(given(number).as_imm()?.wrapping_mul(factor)))
            }
            TemplateOperand::Bits(number, high, low) => {
                let bits = (given(number).as_imm()? as u64) << (63 - high) >> (63 - high + low);
                Some(Operand::imm(bits as i64))
            }
            _ => None,
        }
    }

    /// A part of a `TemplateRegister`: the one that the function names, or else the usual one.
    fn named(&self, body: Option<&Body>, number: u8, part: SubRegId) -> Operand {
        let (attribute, usual) = self.tables.rules().expansions.template_registers[usize::from(number)];
        let name = body.and_then(|body| body.attribute(attribute)).map(|name| name.trim_start_matches('$'));
        let whole = name.and_then(|name| self.tables.find_reg(name)).unwrap_or(usual);
        Operand::read(self.tables.sub_reg(whole, part).unwrap_or(whole))
    }

    #[inline]
    pub(super) fn instantiate(&self, body: &mut Body, template: Template, fillings: &Fillings<'_>) -> Inst {
        let mut operands = Operands::new();
        self.fill(template, fillings, &mut operands);
        for (index, hole) in template.operands.iter().enumerate() {
            if let TemplateOperand::Named(number, part) = *hole {
                operands[index] = self.named(Some(body), number, part).with(operands[index].flags());
            }
            // Only a part of a widened source has a value, so that part is what the instruction reads.
            if let TemplateOperand::Around(number, _) = *hole
                && operands[index].is_use()
            {
                operands[index] = operands[index].without(OperandFlags::LAST).with(OperandFlags::UNDEF);
                let part = fillings.given[usize::from(number)];
                operands.push(part.without(OperandFlags::DEF).with(OperandFlags::IMPLICIT));
            }
        }
        body.new_inst(template.opcode, &operands)
    }
}
