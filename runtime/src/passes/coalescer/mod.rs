//! The register coalescer: removes copies by giving both sides one register.
//!
//! Two sets of registers can share one unless either is written where the same lanes of the other are
//! live. A write does no harm if it copies a value to where that value will already be. Copies are
//! tried from the most frequent down; those that stay become constants where they can. The order of
//! the code changes only at the end, so that points keep their meaning.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | One sweep finds the copies and each register's operands; liveness for those that need it |
//! | `constants` | Copies that go without joining: of reserved registers, constants and dead values |
//! | `join` | Whether two sets may share a register, and of which class |
//! | `groups` | The sets, and where each is live |
//! | `rename` | The new code |

mod constants;
mod groups;
mod join;
mod rename;
mod survey;

use std::cmp::Reverse;

use self::groups::{Groups, Place};
use self::join::Refusals;
use self::survey::Survey;
use crate::analysis::BlockFrequencies;
use crate::ir::{Body, Inst, Operand, OperandFlags, Properties};
use crate::pipeline::{Context, Contract};
use crate::tables::{OpcodeId, Tables};
use crate::{Error, Machine, Pass};

/// The pass `register-coalescer`.
#[derive(Default)]
pub struct Coalescer {
    survey: Survey,
    groups: Groups,
    refusals: Refusals,
    /// By index.
    fates: Vec<Fate>,
    /// The copies between virtual registers that have yet to be joined, each after its frequency.
    order: Vec<(Reverse<u32>, u32)>,
    indices: Vec<u32>,
    code: Vec<Inst>,
}

/// What becomes of an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Stays,
    /// It has become a copy of a register to itself.
    Joined,
    Removed,
    Replaced(Inst),
}

/// One run of the pass.
struct Run<'a> {
    body: &'a mut Body,
    tables: &'static Tables,
    machine: &'a Machine,
    state: &'a mut Coalescer,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    joined: u64,
    rematerialized: u64,
    dead: u64,
}

/// The two sides of a COPY, or of a SUBREG_TO_REG, which is a copy to a part of a new value.
#[inline]
fn copy_operands(body: &Body, inst: Inst) -> Option<(Operand, Operand)> {
    let (to, from) = match (body.opcode(inst), body.operands(inst)) {
        (OpcodeId::COPY, [to, from, rest @ ..])
            if rest.iter().all(|it| it.phys().is_some() && it.is_use()) =>
        {
            (*to, *from)
        }
        (OpcodeId::SUBREG_TO_REG, [to, _, from, part]) if to.virt().is_some() && to.sub_reg().is_none() => {
            (to.with_sub_reg(part.as_sub_reg_index()?).with(OperandFlags::UNDEF), *from)
        }
        _ => return None,
    };
    (to.is_reg() && to.is_def() && from.is_use()).then_some((to, from))
}

impl Pass for Coalescer {
    fn name(&self) -> &'static str {
        "register-coalescer"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, sets: Properties::empty(), clears: Properties::SSA }
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        if !body.may_contain(OpcodeId::COPY) && !body.may_contain(OpcodeId::SUBREG_TO_REG) {
            return Ok(());
        }
        let machine = Machine::of(body);
        self.survey.sweep(body);
        self.groups.reset(body.virt_reg_count());
        self.fates.clear();
        self.fates.resize(self.survey.numbering.index_count(), Fate::Stays);

        let tables = body.tables();
        let mut run = Run { body, tables, machine: &machine, state: self, counts: Counts::default() };
        // Constants that go to physical registers come first, as that shortens their lives.
        run.simplify_copies();
        run.remove_dead_code();
        if !run.state.order.is_empty() {
            let frequencies = context.analyses.get::<BlockFrequencies>(run.body);
            run.order_copies(&frequencies);
            run.state.survey.trace(run.body, run.machine, &run.state.fates);
            run.join_copies();
            run.repeat_remaining_constants();
            run.remove_dead_code();
        }
        run.rename();
        context.count("register-coalescer.joined", run.counts.joined);
        context.count("register-coalescer.rematerialized", run.counts.rematerialized);
        context.count("register-coalescer.dead-definitions", run.counts.dead);
        context.count("register-coalescer.copies-left", run.state.order.len() as u64);
        Ok(())
    }
}

impl Run<'_> {
    #[inline]
    fn inst(&self, index: u32) -> Inst {
        self.state.survey.numbering.inst(index)
    }

    #[inline]
    fn fate(&self, index: u32) -> Fate {
        self.state.fates[index as usize]
    }

    #[inline]
    fn copy_at(&self, index: u32) -> Option<(Operand, Operand)> {
        copy_operands(self.body, self.inst(index))
    }

    /// Where an operand's virtual register lies now.
    #[inline]
    fn place(&mut self, operand: Operand) -> Option<Place> {
        self.state.groups.find(self.tables, operand.virt()?).inner(self.tables, operand.sub_reg())
    }

    /// Sorts the copies that are left, and asks for the liveness of their registers.
    fn order_copies(&mut self, frequencies: &BlockFrequencies) {
        let Coalescer { order, survey, fates, .. } = self.state;
        order.retain_mut(|(frequency, index)| {
            let Some((to, from)) = copy_operands(self.body, survey.numbering.inst(*index)) else {
                return false;
            };
            let (Some(to), Some(from)) = (to.virt(), from.virt()) else { return false };
            if fates[*index as usize] != Fate::Stays || survey[from].replacement.is_some() {
                return false;
            }
            (survey[to].is_traced, survey[from].is_traced) = (true, true);
            let block = self.body.layout()[survey.numbering.position_of_index(*index)];
            *frequency = Reverse(frequencies.of(block).to_bits());
            true
        });
        order.sort_unstable_by_key(|&(Reverse(frequency), index)| {
            u64::from(!frequency) << 32 | u64::from(index)
        });
    }
}
