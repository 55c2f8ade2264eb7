//! A spill or reload that is made from its template once, and copied from then on.

use std::sync::OnceLock;

use super::template::Fillings;
use super::{Machine, SlotPart};
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::rules::{Template, TemplateOperand};

/// Holds none if more of the instruction than three operands can differ from one use to the next.
#[derive(Default)]
pub(super) struct Stencil(OnceLock<Option<Model>>);

struct Model {
    operands: Box<[Operand]>,
    value: usize,
    slot: usize,
    offset: Option<usize>,
}

impl Stencil {
    /// The template's instruction for a register and a place. Always pass the same machine and template.
    #[inline]
    pub fn apply(
        &self,
        machine: &Machine,
        body: &mut Body,
        template: Template,
        value: Operand,
        place: SlotPart,
    ) -> Inst {
        let value = value.untied().without(OperandFlags::IMPLICIT);
        let Some(Some(model)) = self.0.get() else {
            let fillings = Fillings { given: &[value, value], slot: Some((place.slot, place.offset)) };
            let inst = machine.instantiate(body, template, &fillings);
            self.0.get_or_init(|| Model::of(template, body.operands(inst), value));
            return inst;
        };
        let inst = body.new_raw_inst(template.opcode, &model.operands);
        let operands = body.operands_mut(inst);
        operands[model.value] = value;
        operands[model.slot] = Operand::slot(place.slot);
        if let Some(offset) = model.offset {
            operands[offset] = Operand::imm(place.offset.into());
        }
        inst
    }
}

impl Model {
    fn of(template: Template, operands: &[Operand], given: Operand) -> Option<Self> {
        let (mut value, mut slot, mut offset) = (None, None, None);
        for (index, hole) in template.operands.iter().enumerate() {
            let (position, is_plain) = match hole {
                TemplateOperand::Given(_) => {
                    (&mut value, operands[index] == given && !given.is_early_clobber())
                }
                TemplateOperand::Slot => (&mut slot, operands[index].as_slot().is_some()),
                TemplateOperand::Offset => (&mut offset, operands[index].as_imm().is_some()),
                TemplateOperand::Imm(_)
                | TemplateOperand::Reg(_)
                | TemplateOperand::NoReg
                | TemplateOperand::StackPointer => continue,
                _ => return None,
            };
            if position.replace(index).is_some() || !is_plain {
                return None;
            }
        }
        Some(Self { operands: operands.into(), value: value?, slot: slot?, offset })
    }
}
