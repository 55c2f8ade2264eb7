//! The instructions that nearly all code consists of, whose operands go straight into the function.
//!
//! They have at most one result, and nothing early. The result may be tied or fixed, and the sources are
//! all fixed or none is. Whatever else, or looks faulty, is left to `operands`.

use super::constraint::{Refinements, Role, Untyped};
use super::lowering::Lowering;
use super::operands::BEFORE;
use crate::ir::{Block, Inst, Operand, OperandValue};
use crate::tables::{OpcodeId, VirtReg};

const PLAIN: Refinements = Refinements::empty();

impl Lowering {
    /// Adds the instruction and its copies if it is of the common kind, and says whether it did. If not,
    /// it leaves only instructions that are in no block.
    #[inline(always)]
    pub fn common_inst<'a>(
        &mut self,
        opcode: OpcodeId,
        tag: u32,
        block: Block,
        constraints: impl ExactSizeIterator<Item = &'a Untyped> + Clone,
    ) -> bool {
        let (inst, operands) = self.body.new_blank_inst(opcode, constraints.len());
        let (mut result, mut count, mut of_reads) = (None, operands.len(), PLAIN);
        for (operand, (index, given)) in operands.iter_mut().zip(constraints.clone().enumerate()) {
            match given.role {
                Role::Read(value) => {
                    let Ok(reg) = self.values.read(value, block, Some(tag)) else { return false };
                    *operand = Operand::implicit_read(reg);
                    of_reads |= given.refinements;
                }
                Role::Write(value) if result.is_none() => result = Some((index, value, given)),
                _ => {
                    count = index;
                    break;
                }
            }
        }
        let is_plain = count == operands.len() && of_reads.is_empty();
        let start = self.code.len();
        if !is_plain
            && self.fix_and_clobber(inst, count, !of_reads.is_empty(), &mut constraints.clone()).is_none()
        {
            self.code.truncate(start);
            return false;
        }
        let Some((index, value, given)) = result else {
            self.push_tagged(inst, tag, count, 0);
            return true;
        };

        let Ok(own) = self.values.reg(value) else { return false };
        let operands = self.body.operands_mut(inst);
        operands[index] = operands[0];
        operands[0] = Operand::implicit_def(own);
        let is_placed = match given.refinements {
            PLAIN => true,
            Refinements::TIED => self.tie_result(inst, own, index, given.tied_to as usize).is_some(),
            Refinements::FIXED => self.tables.contains(self.body.class(own), given.fixed),
            _ => false,
        };
        if !is_placed || self.values.write(value, block).is_err() {
            self.code.truncate(start);
            return false;
        }
        self.push_tagged(inst, tag, count, index);
        if given.refinements == Refinements::FIXED {
            self.body.operands_mut(inst)[0].set_reg(given.fixed);
            self.push_copy(Operand::def(own), Operand::read(given.fixed));
        }
        true
    }

    /// Ties the result, which has changed places with the operand `swapped`.
    fn tie_result(&mut self, inst: Inst, own: VirtReg, swapped: usize, source: usize) -> Option<()> {
        let position = (source != swapped).then_some(if source == 0 { swapped } else { source })?;
        let from = self.body.operands(inst).get(position)?.virt()?;
        (self.body.class(from) == self.body.class(own)).then_some(())?;
        if from != own {
            for operand in &mut self.body.operands_mut(inst)[1..] {
                match operand.virt() {
                    Some(reg) if reg == own => return None,
                    Some(reg) if reg == from => operand.set_reg(own),
                    _ => {}
                }
            }
            self.push_copy(Operand::def(own), Operand::read(from));
        }
        self.body.tie(inst, 0, position);
        Some(())
    }

    /// Moves the sources into their fixed registers, and fills in the constraints from `count` on.
    #[inline(never)]
    fn fix_and_clobber(
        &mut self,
        inst: Inst,
        count: usize,
        has_fixed: bool,
        constraints: &mut dyn Iterator<Item = &Untyped>,
    ) -> Option<()> {
        self.placing.start_instruction();
        let mut is_result_free = false;
        for (index, &Untyped { role, refinements, fixed, .. }) in constraints.enumerate() {
            self.body.operands_mut(inst)[index] = match (role, refinements, index < count) {
                (Role::Write(_), _, true) => {
                    is_result_free = refinements != Refinements::FIXED;
                    continue;
                }
                (Role::Read(_), PLAIN, true) if !has_fixed => continue,
                (Role::Read(_), Refinements::FIXED, true) => {
                    let own = self.body.operands(inst)[index].virt()?;
                    let is_usable =
                        self.tables.contains(self.body.class(own), fixed) && !self.tables.is_constant(fixed);
                    (is_usable && self.placing.claim(self.tables, BEFORE, fixed, None).is_ok())
                        .then_some(())?;
                    self.push_copy(Operand::def(fixed), Operand::read(own));
                    Operand::implicit_read(fixed)
                }
                (Role::Clobber(reg), PLAIN, false) => Operand::implicit_def(reg),
                (Role::ClobberAllBut(mask), PLAIN, false) if !is_result_free => {
                    self.body.frame.makes_calls = true;
                    Operand::new(OperandValue::RegMask(mask))
                }
                _ => return None,
            };
        }
        Some(())
    }
}
