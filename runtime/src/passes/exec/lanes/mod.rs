//! Scalar spills into the lanes of vector registers, the *holders*.
//!
//! How many words are spilled is known once the scalar registers are allocated, and `reserve-spill-lanes`
//! then keeps enough vector registers from the next allocator. Afterwards `si-lower-sgpr-spills` gives them
//! back and takes the first ones that are unused, so that the function needs no more of the file than it must.
//!
//! Words that find no lane go to *pages* in memory, by way of one vector register. So one register is
//! always enough.

mod callers;
mod needs;
mod places;

use self::needs::Needs;
use self::places::Places;
use super::wave::WaveView;
use crate::ir::{Body, Edits, Inst, Operand, Properties, SlotKind};
use crate::pipeline::{Context, Contract, Parameters, Pass, PipelineError};
use crate::tables::rules::{LaneSpills, TemplateOperand};
use crate::{Error, Machine};

/// Holders may take one vector register in this many.
const SHARE: usize = 4;

/// `reserve-spill-lanes`: keeps vector registers free for [`LowerScalarSpills`].
#[derive(Default)]
pub struct ReserveSpillLanes {
    at_least_one: bool,
    needs: Needs,
}

/// `si-lower-sgpr-spills`: turns the spills that a `LaneSpills` rule covers into moves to and from lanes,
/// and keeps callee-saved scalar registers there too.
#[derive(Default)]
pub struct LowerScalarSpills {
    needs: Needs,
    edits: Edits,
    code: Vec<Inst>,
}

impl ReserveSpillLanes {
    /// The pass for a function whose scalar registers are allocated.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pass for a function whose scalar spills may be yet to come.
    pub fn at_least_one() -> Self {
        Self { at_least_one: true, ..Self::default() }
    }

    pub(crate) fn create(parameters: &mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError> {
        Ok(Box::new(if parameters.flag("at-least-one") { Self::at_least_one() } else { Self::new() }))
    }
}

impl LowerScalarSpills {
    /// The pass.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Pass for ReserveSpillLanes {
    fn name(&self) -> &'static str {
        "reserve-spill-lanes"
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let Some(wave) = WaveView::of(body) else { return Ok(()) };
        body.restrictions.kept_for_lanes.clear();
        let machine = Machine::of(body);
        let Some(rule) = machine.lane_spills() else { return Ok(()) };
        if !self.at_least_one && !Needs::may_have_any(body, &machine, rule) {
            return Ok(());
        }
        self.needs.survey(body, &machine, rule);
        let order = &machine.class(rule.holders).order;
        let wanted = self.needs.words.div_ceil(wave.table.lanes as usize).max(self.at_least_one.into());
        let unused = order.iter().rev().copied().filter(|&reg| self.needs.is_unused(wave.tables, reg));
        let lasting = unused.clone().filter(|&reg| self.needs.survives_calls(wave.tables, reg));
        let kept = &mut body.restrictions.kept_for_lanes;
        kept.extend(lasting.take(wanted.min(order.len().div_ceil(SHARE))));
        if kept.is_empty() {
            kept.extend(unused.take(wanted.min(1)));
        }
        context.count("reserve-spill-lanes.registers", kept.len() as u64);
        Ok(())
    }
}

impl Pass for LowerScalarSpills {
    fn name(&self) -> &'static str {
        "si-lower-sgpr-spills"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS | Properties::NO_VIRT_REGS, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let Some(wave) = WaveView::of(body) else { return Ok(()) };
        body.restrictions.kept_for_lanes.clear();
        let machine = Machine::of(body);
        let Some(rule) = machine.lane_spills().filter(|rule| Needs::may_have_any(body, &machine, rule))
        else {
            return Ok(());
        };
        let Self { needs, edits, code } = self;
        needs.survey(body, &machine, rule);
        edits.clear();
        if needs.words > 0 {
            let places = Places::choose(body, &machine, wave, rule, needs)?;
            callers::preserve(body, &places, needs, edits)?;
            for &(block, position, slot) in &needs.accesses {
                let inst = body.insts(block)[position];
                let (value, offset) = spilled_value(body, &machine, rule, inst)?;
                let words = places.words_of(body, inst, value)?;
                let first = offset / places.word_bytes;
                if (first + words.len()) * places.word_bytes > body.frame[slot].size as usize {
                    return Err(Error::invalid(body, inst, "the register does not fit its spill slot"));
                }
                code.clear();
                places.transfer(body, value, &words, needs.first_word(slot) + first, code);
                for &new in code.iter() {
                    body.set_location(new, body.location(inst));
                    edits.insert(block, position, new);
                }
                edits.remove(block, position);
            }
            places.keep_holders_live(body);
            context.count("si-lower-sgpr-spills.words", needs.words as u64);
            context.count("si-lower-sgpr-spills.pages", places.page_count() as u64);
        }
        edits.apply(body);
        for &(inst, operand) in &needs.debug_uses {
            body.operands_mut(inst)[operand] = Operand::NO_REG;
        }
        needs.slots.iter().for_each(|&slot| body.frame[slot].kind = SlotKind::Removed);
        Ok(())
    }
}

/// The register that a spill or reload moves, and its offset in the slot.
fn spilled_value(
    body: &Body,
    machine: &Machine,
    lanes: &LaneSpills,
    inst: Inst,
) -> Result<(Operand, usize), Error> {
    let rules = machine.applying(body.tables().rules().spills).filter(|rule| rule.stack_id == lanes.stack_id);
    let template = rules.flat_map(|rule| [rule.store, rule.load]).find(|it| it.opcode == body.opcode(inst));
    let holes = || template.iter().flat_map(|template| template.operands).zip(body.operands(inst));
    let value = holes().find(|(hole, _)| matches!(hole, TemplateOperand::Given(_))).map(|(_, &value)| value);
    let offset = holes().find(|(hole, _)| **hole == TemplateOperand::Offset).and_then(|(_, it)| it.as_imm());
    let unknown = || {
        let reason = format!("only a spill or a reload of a register can use a `{}` slot", lanes.stack_id);
        Error::invalid(body, inst, reason)
    };
    let offset = u16::try_from(offset.unwrap_or(0)).ok();
    value.filter(|value| value.phys().is_some()).zip(offset.map(usize::from)).ok_or_else(unknown)
}
