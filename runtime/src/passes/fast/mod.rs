//! The fast register allocator.
//!
//! Each block is allocated on its own, from its last instruction to its first. Going backwards, a value
//! gets a register at its last use and gives it up at its definition, so no liveness has to be computed,
//! and a copy's destination is known in time to suggest a register for its source.
//!
//! Between blocks, values live in their spill slots: one that some block reads before writing is stored
//! after its last definition in each block, and reloaded at the top of each block that reads it. When
//! registers run out, a value is *evicted*: it is reloaded after the instruction at hand, and stored
//! after its definition once that is reached. One that only stands in the way of a fixed register or a
//! call moves to another register instead, if one is free.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | Hints and terminators, found before the walk |
//! | `values` | What is known of each virtual register |
//! | `crossing` | Which values cross blocks, and stores for those found out late |
//! | `registers` | Who holds each unit |
//! | `block` | The walk over a block; spills and reloads |
//! | `simple` | Instructions whose operands can be settled one by one: nearly all |
//! | `general` | Any instruction: ties, early clobbers, sub-registers, calls, eviction |
//! | `exits` | Instructions that leave their block |
//! | `debug` | Debug values and fake uses |

mod block;
mod crossing;
mod debug;
mod exits;
mod general;
mod registers;
mod simple;
mod survey;
mod values;

use self::crossing::Crossings;
use self::debug::DebugUses;
use self::general::Plan;
use self::registers::Registers;
use self::survey::Survey;
use self::values::Values;
use super::Selection;
use super::carry::carry_results_over_edges;
use crate::ir::{Block, Body, Inst};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::rules::Filter;
use crate::tables::{PhysReg, Tables, VirtReg};
use crate::{Error, Machine};

/// The pass `regallocfast`.
#[derive(Default)]
pub struct FastAllocator {
    selection: Selection,
    survey: Survey,
    state: State,
}

/// What keeps its memory from one function to the next.
#[derive(Default)]
struct State {
    values: Values,
    registers: Registers,
    crossings: Crossings,
    plan: Plan,
    debug: DebugUses,
    /// The values that have been marked as reloaded in this block.
    reloaded: Vec<VirtReg>,
    /// The block's code so far, last instruction first.
    code: Vec<Inst>,
    live: Vec<(VirtReg, PhysReg)>,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    spills: u64,
    reloads: u64,
    removed_copies: u64,
}

/// The allocation of one function.
struct Run<'a> {
    tables: &'static Tables,
    machine: &'a Machine,
    selection: Selection,
    state: &'a mut State,
    block: Block,
}

impl FastAllocator {
    /// The allocator for the classes of a filter, or for all. With `keeps_virt_regs`, another allocator is to follow.
    pub fn new(filter: Option<&'static Filter>, keeps_virt_regs: bool) -> Self {
        Self { selection: Selection { filter, keeps_virt_regs }, ..Self::default() }
    }
}

impl Pass for FastAllocator {
    fn name(&self) -> &'static str {
        "regallocfast"
    }

    fn contract(&self) -> Contract {
        self.selection.contract()
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        self.selection.check(body)?;
        let (tables, machine) = (body.tables(), Machine::of(body));
        let (state, survey) = (&mut self.state, &mut self.survey);
        state.registers.reset(&machine);
        state.crossings.reset();
        state.debug.reset();
        state.reloaded.clear();
        state.counts = Counts::default();
        let mut run =
            Run { tables, machine: &machine, selection: self.selection, state, block: Block::default() };
        let mut sweep = |body: &Body, values: &mut Values| {
            values.reset(body, self.selection);
            survey.sweep(body, values);
            survey.has_exit_results
        };
        if sweep(body, &mut run.state.values) && carry_results_over_edges(body, self.selection)? {
            sweep(body, &mut run.state.values);
        }
        for &(block, first_terminator) in survey.blocks.iter().rev() {
            run.allocate_block(body, block, first_terminator)?;
        }
        run.store_late(body)?;
        run.finish_debug_values(body);
        if context.decisions.is_some() {
            let regs = (0..body.virt_reg_count()).map(VirtReg::new);
            context.slot_owners = regs.filter_map(|reg| Some((state.values.slot(reg)?, reg))).collect();
        }
        context.count("regallocfast.spills", state.counts.spills);
        context.count("regallocfast.reloads", state.counts.reloads);
        context.count("regallocfast.removed-copies", state.counts.removed_copies);
        self.selection.finish(body)
    }
}
