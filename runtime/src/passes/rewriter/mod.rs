//! The rewriter: makes the code for what the greedy allocator has decided.
//!
//! | File | Job |
//! |---|---|
//! | `plan` | The moves of each value that was split |
//! | `cells` | The parts of a tuple that move as one |
//! | `recompute` | Rematerialisation in place of a reload |
//! | `stores` | Where a value is stored |
//! | `moves` | The order of the moves at one gap |
//! | `operands` | Physical registers and their flags |
//! | `live_ins` | The blocks' live-ins |
//! | `referents`, `variables`, `debug` | Where debug values have to be repeated, and what they name |

mod cells;
mod debug;
mod live_ins;
mod moves;
mod operands;
mod plan;
mod recompute;
mod referents;
mod stores;
mod variables;

use std::ops::Range;
use std::sync::Arc;

use self::live_ins::LiveIns;
use self::moves::Move;
use self::stores::StorePlacer;
use super::allocation::Allocation;
use super::{GreedyAllocator, Selection};
use crate::analysis::{LiveIntervals, Point};
use crate::ir::{Block, Body, Inst, StackSlot};
use crate::pipeline::{Addition, AdditionKind, Context, Contract, Decisions, Pass, Stay};
use crate::tables::{Tables, VirtReg};
use crate::{Error, Machine, Place};

/// The pass `virt-reg-rewriter`. It has to follow [`GreedyAllocator`].
#[derive(Default)]
pub struct VirtRegRewriter {
    keeps_virt_regs: bool,
    state: State,
}

/// What keeps its memory from one function to the next.
#[derive(Default)]
struct State {
    /// Sorted, once all are planned.
    moves: Vec<Move>,
    /// The slots that hold all of a value, in the order of the values.
    whole_slots: Vec<(VirtReg, StackSlot)>,
    additions: Vec<Addition>,
    stores: StorePlacer,
    live_ins: LiveIns,
    /// The block's new code so far.
    code: Vec<Inst>,
    removed_copies: u64,
}

/// The rewriting of one function.
struct Run<'a> {
    tables: &'static Tables,
    machine: &'a Machine,
    live: &'a LiveIntervals,
    allocation: &'a mut Allocation,
    state: &'a mut State,
    /// The classes in which values may wait instead of in slots, if a further round is to allocate those.
    sheltering: Option<Selection>,
}

impl VirtRegRewriter {
    /// With `keeps_virt_regs`, which is `no-clear-vregs`, another allocator may follow.
    pub fn new(keeps_virt_regs: bool) -> Self {
        Self { keeps_virt_regs, ..Self::default() }
    }
}

impl Pass for VirtRegRewriter {
    fn name(&self) -> &'static str {
        "virt-reg-rewriter"
    }

    fn contract(&self) -> Contract {
        Selection { filter: None, keeps_virt_regs: self.keeps_virt_regs }.contract()
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let value_count = body.virt_reg_count();
        let selection = self.rewrite(body, context, true)?;
        // Values that wait in registers of a wider class are new virtual registers, for a second round.
        if body.virt_reg_count() > value_count {
            GreedyAllocator::new(selection.filter).transform(body, context)?;
            context.second_round_input = context.decisions.is_some().then(|| body.clone());
            self.rewrite(body, context, false)?;
        }
        Selection { keeps_virt_regs: self.keeps_virt_regs, ..selection }.finish(body)
    }
}

impl VirtRegRewriter {
    /// Makes the code for the latest allocation, and returns the values that it was for.
    fn rewrite(
        &mut self,
        body: &mut Body,
        context: &mut Context,
        may_shelter: bool,
    ) -> Result<Selection, Error> {
        let mut allocation = context.analyses.take::<Allocation>(body);
        let Some(selection) = allocation.selection else {
            return Err(Error::invalid(
                body,
                Place::Function,
                "virt-reg-rewriter has to come right after greedy",
            ));
        };
        if allocation.is_empty() {
            if let Some(all) = &mut context.decisions {
                all.push(Decisions {
                    live: context.analyses.get(body),
                    stays: Vec::new(),
                    additions: Vec::new(),
                });
            }
            context.analyses.recycle(allocation);
            return Ok(selection);
        }
        let needs_all = !allocation.is_filtered()
            || context.decisions.is_some()
            || recompute::involves_others(body, &allocation);
        let live =
            if needs_all { context.analyses.get(body) } else { Arc::clone(&allocation.selected_intervals) };
        let state = &mut self.state;
        state.moves.clear();
        state.whole_slots.clear();
        state.additions.clear();
        state.removed_copies = 0;
        let mut run = Run {
            tables: body.tables(),
            machine: live.machine(),
            live: &live,
            allocation: &mut allocation,
            state,
            sheltering: may_shelter.then_some(selection),
        };
        let restatements = run.find_restatements(body);
        run.plan_moves(body);
        run.plan_restatements(body, restatements);
        let stays = context.decisions.is_some().then(|| run.stays());
        run.state.live_ins.write(body, live.numbering(), &run.allocation.residences);
        let mut next_move = 0;
        for position in 0..body.layout().len() {
            run.rewrite_block(body, body.layout()[position], &mut next_move);
        }
        run.revive_shared_regs(body);
        state.report(context);
        if let Some((all, stays)) = context.decisions.as_mut().zip(stays) {
            state.additions.sort_by_key(|addition| addition.index);
            all.push(Decisions { live: Arc::clone(&live), stays, additions: state.additions.clone() });
        }
        context.analyses.recycle(allocation);
        Ok(selection)
    }
}

impl Run<'_> {
    fn rewrite_block(&mut self, body: &mut Body, block: Block, next_move: &mut usize) {
        let numbering = self.live.numbering();
        let indices = numbering.indices(numbering.position(block));
        let gap_of = |moves: &[Move], place: usize| moves.get(place).map_or(u32::MAX, |it| it.gap);
        let (mut index, mut next_gap) = (indices.start, gap_of(&self.state.moves, *next_move));
        self.state.code.clear();
        if next_gap > indices.end && body.insts(block).len() == indices.len() {
            return self.rewrite_plain_block(body, block, indices);
        }
        for offset in 0..body.insts(block).len() {
            let inst = body.insts(block)[offset];
            if body.is_debug(inst) {
                self.locate_debug_values(body, inst, Point::before(index).previous());
                self.state.code.push(inst);
                continue;
            }
            let mut is_removed = false;
            while next_gap <= index {
                is_removed = self.make_moves(body, next_move);
                next_gap = gap_of(&self.state.moves, *next_move);
            }
            if !is_removed && self.rewrite_operands(body, inst, index) {
                self.state.code.push(inst);
            }
            index += 1;
        }
        if next_gap == indices.end {
            self.make_moves(body, next_move);
        }
        body.set_insts(block, &self.state.code);
    }

    /// Most blocks have neither moves nor debug values.
    #[inline(never)]
    fn rewrite_plain_block(&mut self, body: &mut Body, block: Block, indices: Range<u32>) {
        let numbering = self.live.numbering();
        for index in indices {
            let inst = numbering.inst(index);
            if self.rewrite_operands(body, inst, index) {
                self.state.code.push(inst);
            }
        }
        if self.state.code.len() != body.insts(block).len() {
            body.set_insts(block, &self.state.code);
        }
    }

    #[cold]
    fn stays(&self) -> Vec<Stay> {
        let mut stays: Vec<Stay> = Vec::new();
        for value in (0..self.allocation.ranges.len()).map(VirtReg::new) {
            for residence in self.allocation.of(value).iter().filter(|it| it.segment.start < it.segment.end) {
                let (start, end, reg) = (residence.segment.start, residence.segment.end, residence.reg);
                match stays.last_mut() {
                    Some(last) if (last.value, last.end, last.reg) == (value, start, reg) => last.end = end,
                    _ => stays.push(Stay { value, start, end, reg }),
                }
            }
        }
        stays
    }
}

impl State {
    fn report(&self, context: &mut Context) {
        context.count("virt-reg-rewriter.removed-copies", self.removed_copies);
        for (kind, name) in [
            (AdditionKind::Spill, "greedy.spills"),
            (AdditionKind::Reload, "greedy.reloads"),
            (AdditionKind::FoldedSpill, "greedy.folded-spills"),
            (AdditionKind::FoldedReload, "greedy.folded-reloads"),
            (AdditionKind::Rematerialization, "greedy.rematerializations"),
            (AdditionKind::Copy, "greedy.split-copies"),
        ] {
            context.count(name, self.additions.iter().filter(|it| it.kind == kind).count() as u64);
        }
    }
}
