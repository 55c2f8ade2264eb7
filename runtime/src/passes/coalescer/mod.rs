//! The register coalescer: removes copies by giving both sides one register.
//!
//! Two sets of registers can share one unless either is written where the same lanes of the other are
//! live. A write does no harm if it copies a value to where that value will already be. Copies are
//! tried from the most frequent down; those that stay become constants where they can. The order of
//! the code changes only at the end, so that points keep their meaning.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | One sweep finds the copies and each register's operands |
//! | `constants` | Copies that go without joining: of reserved registers, constants and dead values |
//! | `local` | Joins that need no liveness |
//! | `order` | Which of the other copies come first; the liveness of their registers |
//! | `join` | Whether two sets may share a register, and of which class |
//! | `room` | Whether their instructions still find registers in that class |
//! | `redundant` | Copies that stay unjoined but change nothing |
//! | `sets`, `ranges` | The sets, and where each is live |
//! | `rename`, `debug` | The new code, and where it has the values that the debugger asks for |

mod constants;
mod debug;
mod join;
mod local;
mod order;
mod ranges;
mod redundant;
mod rename;
mod room;
mod sets;
mod survey;

use rustc_hash::{FxHashMap, FxHashSet};

use self::local::Span;
use self::order::Candidate;
use self::ranges::Ranges;
use self::room::Room;
use self::sets::{Place, Sets};
use self::survey::Survey;
use crate::analysis::BlockFrequencies;
use crate::ir::{Body, Inst, Operand, OperandFlags, Properties};
use crate::pipeline::{Context, Contract};
use crate::tables::{ClassId, OpcodeId, Tables, VirtReg};
use crate::{Error, Machine, Pass};

/// The pass `register-coalescer`.
#[derive(Default)]
pub struct Coalescer {
    survey: Survey,
    /// The class that each register had before the pass.
    old_classes: Vec<ClassId>,
    sets: Sets,
    /// By the root of a set that has been joined locally.
    spans: Vec<Span>,
    ranges: Ranges,
    room: Room,
    /// By index.
    fates: Vec<Fate>,
    /// The copies between virtual registers that have yet to be joined.
    order: Vec<Candidate>,
    /// The weight of all copies from one set to another.
    affinities: FxHashMap<[VirtReg; 2], f32>,
    /// The pairs of large sets that have been found to clash in this round.
    refusals: FxHashSet<[Place; 2]>,
    /// For each constant that the debugger refers to, an instruction that now computes it elsewhere.
    repetitions: FxHashMap<Inst, Inst>,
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
    redundant: u64,
}

/// The two sides of a COPY, or of a SUBREG_TO_REG, which is a copy to a part of a new value.
#[inline(always)]
fn copy_operands(body: &Body, inst: Inst) -> Option<(Operand, Operand)> {
    let (to, from) = match (body.opcode(inst), body.operands(inst)) {
        (OpcodeId::COPY, &[to, from]) => (to, from),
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
        super::normalize::separate_values_at_sudden_exits(body, &mut context.analyses);
        let machine = Machine::of(body);
        self.survey.sweep(body);
        self.sets.reset(body.virt_reg_count());
        self.spans.resize(body.virt_reg_count(), Span::default());
        self.ranges.reset(body.virt_reg_count());
        body.classes().clone_into(&mut self.old_classes);
        self.room.reset(&machine);
        self.repetitions.clear();
        self.fates.clear();
        self.fates.resize(self.survey.numbering.index_count(), Fate::Stays);

        let tables = body.tables();
        let mut run = Run { body, tables, machine: &machine, state: self, counts: Counts::default() };
        run.simplify_copies();
        run.remove_dead_code();
        run.follow_local_joins();
        if !run.state.order.is_empty() {
            let frequencies = context.analyses.get::<BlockFrequencies>(run.body);
            run.order_copies(&frequencies);
            run.trace();
            run.join_copies();
            run.repeat_remaining_constants();
            run.remove_dead_code();
            run.remove_redundant_copies();
        }
        run.follow_joins();
        run.rename();
        context.count("register-coalescer.joined", run.counts.joined);
        context.count("register-coalescer.rematerialized", run.counts.rematerialized);
        context.count("register-coalescer.dead-definitions", run.counts.dead);
        context.count("register-coalescer.redundant-copies", run.counts.redundant);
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

    #[inline(always)]
    fn copy_at(&self, index: u32) -> Option<(Operand, Operand)> {
        copy_operands(self.body, self.inst(index))
    }

    /// Where an operand's virtual register lies now.
    #[inline(always)]
    fn place(&mut self, operand: Operand) -> Option<Place> {
        self.state.sets.find(self.tables, operand.virt()?).inner(self.tables, operand.sub_reg())
    }

    /// Deals with the copies that need no liveness, and lists the others between virtual registers.
    fn simplify_copies(&mut self) {
        self.state.order.clear();
        self.state.indices.clear();
        for turn in 0..self.state.survey.copies.len() {
            let index = self.state.survey.copies[turn];
            let Some((to, from)) = self.copy_at(index) else { continue };
            let Some(reg) = to.virt() else {
                self.repeat_constant(index, to, from);
                continue;
            };
            let value = &self.state.survey[reg];
            if value.uses == 0 && value.only_write().is_some() {
                self.state.indices.push(index);
            } else if from.is_undef() {
                self.leave_undefined(index, to, from);
            } else if let Some(source) = self.fixed_reg(from) {
                self.use_reserved(index, to, source);
            } else if self.join_locally(index, to, from).is_none() {
                self.state.order.push(Candidate::new(index));
            }
        }
    }
}
