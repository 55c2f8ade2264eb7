//! Instructions whose operands can be settled one by one, with free registers.
//!
//! The result is written after the sources are read, so going backwards it comes first: it gives up its
//! register, which a source may then take. Whatever does not fit this scheme is left to `general`.

use super::Run;
use super::registers::{Holder, Registers};
use super::survey::{Step, Traits};
use super::values::MaybeReg;
use crate::Error;
use crate::ir::{Body, Operand, OperandFlags};
use crate::tables::{PhysReg, VirtReg};

impl Run<'_> {
    /// Allocates the instruction if it can, and says whether it did. If not, at most the result has been
    /// settled, and is then a physical register like any other.
    #[inline(always)]
    pub(super) fn allocate_simple(&mut self, body: &mut Body, step: Step) -> Result<bool, Error> {
        let Step { inst, sources, fixed_defs, fixed_uses, traits } = step;
        let operands = body.operands_mut(inst);
        let result = if traits.contains(Traits::RESULT) { operands[0].virt() } else { None };
        let live = result.and_then(|value| self.state.values[value].reg.get());
        if self.state.registers.holds_any_value() {
            if traits.contains(Traits::REG_MASK) {
                return Ok(false);
            }
            for reg in bits(fixed_defs | fixed_uses).filter_map(|index| operands[index].phys()) {
                // A copy from the result's own register is the one overlap that is both common and harmless.
                if self.state.registers.holds_value(reg) && !(live == Some(reg) && step.is_bare_copy()) {
                    return Ok(false);
                }
            }
        }

        let is_tied = traits.contains(Traits::TIED);
        let reg = match (result, live) {
            (None, _) => None,
            (Some(_), Some(_)) if is_tied => live,
            (Some(value), Some(reg)) => {
                self.release(value, reg);
                live
            }
            (Some(value), None) => match self.scratch_register(value, step, operands) {
                None => return Ok(false),
                found => found,
            },
        };
        for reg in bits(fixed_defs).filter_map(|index| operands[index].phys()) {
            self.state.registers.unfix(reg);
        }
        for reg in bits(fixed_uses).filter_map(|index| operands[index].phys()) {
            self.state.registers.fix(reg);
        }

        let suggested =
            if traits.contains(Traits::COPY) { reg.or(operands[0].phys()).into() } else { MaybeReg::NONE };
        let mut is_complete = true;
        for index in bits(sources) {
            let Some(value) = operands[index].virt() else { continue };
            if let Some(reg) = self.state.values[value].reg.get() {
                assign(&mut operands[index], reg, false);
            } else if let Some(reg) = self.first_available(value, suggested, Registers::is_free) {
                self.occupy(value, reg);
                assign(&mut operands[index], reg, true);
            } else {
                self.take_back(operands, sources & ((1 << index) - 1));
                is_complete = false;
                break;
            }
        }

        if let (Some(value), Some(reg)) = (result, reg)
            && (is_complete || !is_tied)
        {
            let is_stored = self.reach_definition(value);
            assign(&mut operands[0], reg, live.is_none() && !is_stored);
            if is_stored {
                self.store(body, value, reg, live.is_none(), inst)?;
            }
            self.define_debug_values(body, value, reg, is_stored);
        }
        Ok(is_complete)
    }

    /// A register for a result that the rest of the block does not read from one.
    #[inline(never)]
    fn scratch_register(&mut self, value: VirtReg, step: Step, operands: &[Operand]) -> Option<PhysReg> {
        if step.traits.contains(Traits::TIED) {
            return None;
        }
        let suggested = if step.is_bare_copy() { operands[1].phys().into() } else { MaybeReg::NONE };
        let reg = self.first_available(value, suggested, Registers::is_free)?;
        let mut written = bits(step.fixed_defs).filter_map(|index| operands[index].phys());
        written.all(|other| !self.tables.overlaps(reg, other)).then_some(reg)
    }

    /// Makes sources virtual again, last first, so that a value is released only after all its uses.
    #[cold]
    fn take_back(&mut self, operands: &mut [Operand], assigned: u16) {
        for index in (0..operands.len()).rev().filter(|index| assigned >> index & 1 != 0) {
            let operand = &mut operands[index];
            let Some(reg) = operand.phys() else { continue };
            let Holder::Value(value) = self.holder(self.tables.units(reg)[0]) else {
                unreachable!("a source that was just assigned holds its register");
            };
            if operand.is_kill() {
                self.release(value, reg);
            }
            operand.set_reg(value);
        }
    }
}

impl Step {
    /// Whether it is a copy of one physical register.
    #[inline]
    fn is_bare_copy(self) -> bool {
        self.traits.contains(Traits::COPY) && self.fixed_uses == 0b10 && self.fixed_defs == 0
    }
}

#[inline(always)]
pub(super) fn assign(operand: &mut Operand, reg: PhysReg, is_last: bool) {
    operand.set_reg(reg);
    operand.set(OperandFlags::RENAMABLE, true);
    operand.set(OperandFlags::LAST, is_last);
}

#[inline(always)]
fn bits(mut word: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        index
    })
}
