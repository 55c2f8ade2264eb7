//! Instructions whose operands can be settled one by one, with free registers.
//!
//! Results are written after the sources are read, so going backwards they come first: each gives up its
//! register, which a source may then take. Whatever does not fit this scheme is left to `general`.

use super::Run;
use super::registers::Holder;
use crate::Error;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::{OpcodeId, PhysReg};

/// Operands that have been given a register are noted in the bits of a word.
const MAX_OPERANDS: usize = 32;

impl Run<'_> {
    /// Allocates the instruction if it is simple, and says whether it did. If not, at most its result
    /// has been settled, and is a physical register like any other.
    #[inline]
    pub(super) fn allocate_simple(&mut self, body: &mut Body, inst: Inst) -> Result<bool, Error> {
        let operands = body.operands(inst);
        if operands.len() > MAX_OPERANDS {
            return Ok(false);
        }
        let (mut sources, mut fixed_defs, mut fixed_uses) = (0u32, 0u32, 0u32);
        let mut result = None;
        for (index, &operand) in operands.iter().enumerate() {
            if let Some(value) = operand.virt() {
                if !self.state.values[value].is_selected {
                    continue;
                }
                let is_odd =
                    operand.has(OperandFlags::UNDEF | OperandFlags::EARLY_CLOBBER | OperandFlags::INTERNAL);
                if is_odd || operand.is_tied() || operand.sub_reg().is_some() || operand.is_def() && index > 0
                {
                    return Ok(false);
                }
                if operand.is_def() {
                    result = Some(value);
                } else {
                    sources |= 1 << index;
                }
            } else if let Some(reg) = operand.phys() {
                // A copy from the result's own register is the one overlap that is both common and harmless.
                let is_own = |result| !operand.is_def() && self.state.values[result].reg.get() == Some(reg);
                if operand.is_early_clobber()
                    || !self.state.registers.hold_no_value(self.tables.units(reg))
                        && !result.is_some_and(is_own)
                {
                    return Ok(false);
                }
                if operand.is_def() {
                    fixed_defs |= 1 << index;
                } else if !operand.has(OperandFlags::UNDEF | OperandFlags::INTERNAL) {
                    fixed_uses |= 1 << index;
                }
            } else if operand.as_reg_mask().is_some() && !self.state.registers.live.is_empty() {
                return Ok(false);
            }
        }

        if let Some(value) = result {
            let live = self.state.values[value].reg.get();
            let reg = if let Some(reg) = live {
                self.release(value, reg);
                reg
            } else {
                let defs = || bits(fixed_defs).filter_map(|index| operands[index].phys());
                let found = self.first_available(value, self.copied_reg(body, inst), |units| {
                    self.state.registers.are_free(units)
                });
                match found.filter(|&reg| defs().all(|other| !self.tables.overlaps(reg, other))) {
                    Some(reg) => reg,
                    None => return Ok(false),
                }
            };
            let is_stored = self.reach_definition(value) && body.opcode(inst) != OpcodeId::IMPLICIT_DEF;
            assign(&mut body.operands_mut(inst)[0], reg, live.is_none() && !is_stored);
            if is_stored {
                self.store(body, value, reg, live.is_none(), inst)?;
            }
            self.define_debug_values(body, value, reg, is_stored);
        }

        let suggested = match body.opcode(inst) {
            OpcodeId::COPY => body.operands(inst)[0].phys(),
            OpcodeId::SUBREG_TO_REG => self.inserted_reg(body.operands(inst)),
            _ => None,
        };
        let operands = body.operands_mut(inst);
        for (mask, is_def) in [(fixed_defs, true), (fixed_uses, false)] {
            for reg in bits(mask).filter_map(|index| operands[index].phys()) {
                for &unit in self.tables.units(reg) {
                    if is_def { self.state.registers.unfix(unit) } else { self.state.registers.fix(unit) }
                }
            }
        }
        for index in bits(sources) {
            let Some(value) = operands[index].virt() else { continue };
            if let Some(reg) = self.state.values[value].reg.get() {
                assign(&mut operands[index], reg, false);
            } else if let Some(reg) =
                self.first_available(value, suggested, |units| self.state.registers.are_free(units))
            {
                self.occupy(value, reg);
                assign(&mut operands[index], reg, true);
            } else {
                self.take_back(operands, sources & ((1 << index) - 1));
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The register that a copy's source is in, if that is known already.
    #[inline]
    pub(super) fn copied_reg(&self, body: &Body, inst: Inst) -> Option<PhysReg> {
        if body.opcode(inst) == OpcodeId::COPY { body.operands(inst).get(1)?.phys() } else { None }
    }

    /// The part of its result's register that a SUBREG_TO_REG fills.
    fn inserted_reg(&self, operands: &[Operand]) -> Option<PhysReg> {
        self.tables.sub_reg(operands.first()?.phys()?, operands.get(3)?.as_sub_reg_index()?)
    }

    /// Makes sources virtual again, last first, so that a value is released only after all its uses.
    #[cold]
    fn take_back(&mut self, operands: &mut [Operand], assigned: u32) {
        for index in (0..operands.len()).rev().filter(|index| assigned >> index & 1 != 0) {
            let operand = &mut operands[index];
            let Some(reg) = operand.phys() else { continue };
            let Holder::Value(value) = self.state.registers.holder(self.tables.units(reg)[0]) else {
                unreachable!("a source that was just assigned holds its register");
            };
            if operand.is_kill() {
                self.release(value, reg);
            }
            operand.set_reg(value);
        }
    }
}

#[inline]
pub(super) fn assign(operand: &mut Operand, reg: PhysReg, is_last: bool) {
    operand.set_reg(reg);
    operand.set(OperandFlags::RENAMABLE, true);
    operand.set(OperandFlags::LAST, is_last);
}

#[inline]
fn bits(mut word: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        index
    })
}
