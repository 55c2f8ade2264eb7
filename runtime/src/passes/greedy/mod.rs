//! The greedy register allocator.
//!
//! Values wait in a queue, the long ones first. Each takes a free register if there is one, or else evicts
//! lighter ones, which go back to the queue. One that can do neither waits until all the others have had
//! their turn, and is then split into smaller *pieces*, which join the queue. Between its pieces a value
//! is in its slot.
//!
//! But for the rare shapes that `normalize` removes, the function is not changed: the result is an
//! [`Allocation`], from which the rewriter makes all the code.
//!
//! | File | Job |
//! |---|---|
//! | `pieces` | The ranges and their weights |
//! | `queue` | Their order |
//! | `matrix` | Who has which unit when |
//! | `hints` | The registers that save copies |
//! | `assign`, `evict` | Getting a register |
//! | `sharing` | Staying in a fixed register beside a copy |
//! | `obstacles` | The points at which no register is free |
//! | `split`, `region` | Choosing regions, by minimum cuts |
//! | `carve` | Making pieces of them |
//! | `rescue` | Solving one instruction's operands together |
//! | `recover` | Trying again if that fails |

mod assign;
mod carve;
mod evict;
mod hints;
mod matrix;
mod obstacles;
mod pieces;
mod queue;
mod recover;
mod region;
mod rescue;
mod sharing;
mod split;

use self::carve::Carver;
use self::hints::Copies;
use self::matrix::{Footprint, Matrix};
use self::pieces::{PieceId, PieceLists, Pieces, Value};
use self::queue::Queue;
use self::split::Splitter;
use super::Selection;
use super::allocation::{Allocation, Residence, Sharing};
use super::fold::Fold;
use super::normalize::DefinedSources;
use super::splitting::Blocks;
use crate::analysis::{BlockFrequencies, LiveIntervals};
use crate::ir::{Body, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::rules::Filter;
use crate::tables::{PhysReg, Tables, VirtReg};
use crate::{Error, Machine};

/// The accesses from which a value looks for a register with a shorter encoding, even if it has to evict.
const MANY_ACCESSES: usize = 8;

/// The pass `greedy`. [`VirtRegRewriter`](super::VirtRegRewriter) has to follow it.
#[derive(Default)]
pub struct GreedyAllocator {
    selection: Selection,
    defined_sources: DefinedSources,
}

/// What keeps its memory from one function to the next, and from one filter to the next.
#[derive(Default)]
pub(super) struct State {
    pieces: PieceLists,
    values: Vec<Value>,
    queue: Queue,
    matrix: Matrix,
    footprints: [Footprint; 2],
    glances: Vec<(PhysReg, f32)>,
    splitter: Splitter,
    carver: Carver,
    sides: Copies,
    is_folded: Vec<bool>,
}

/// The allocation of one function.
struct Run<'a> {
    body: &'a Body,
    tables: &'static Tables,
    machine: &'a Machine,
    live: &'a LiveIntervals,
    selection: Selection,
    blocks: &'a mut Blocks,
    pieces: Pieces<'a>,
    values: &'a mut [Value],
    queue: &'a mut Queue,
    matrix: &'a mut Matrix,
    /// That of the piece at hand.
    footprint: &'a mut Footprint,
    other_footprint: &'a mut Footprint,
    /// The registers that an eviction might free, each with a weight that its victims have at least.
    glances: &'a mut Vec<(PhysReg, f32)>,
    splitter: &'a mut Splitter,
    carver: &'a mut Carver,
    sides: &'a mut Copies,
    /// By index: whether the instruction already does without the register of one operand.
    is_folded: &'a mut Vec<bool>,
    folds: &'a mut Vec<(VirtReg, u32, Fold)>,
    shared: &'a mut Vec<Sharing>,
    /// The links that splitting has looked at, as a measure of its work.
    link_count: u64,
    /// The points of the sparse values so far, for each register of their classes.
    sparse_points: u64,
    cascade_count: u32,
    eviction_count: u64,
    split_count: u64,
}

impl GreedyAllocator {
    /// The allocator for the classes of a filter. The default one takes all.
    pub fn new(filter: Option<&'static Filter>) -> Self {
        Self { selection: Selection { filter, keeps_virt_regs: true }, ..Self::default() }
    }
}

impl Pass for GreedyAllocator {
    fn name(&self) -> &'static str {
        "greedy"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, ..Contract::default() }
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        self.selection.check(body)?;
        self.defined_sources.forget();
        self.attempt(body, context).or_else(|error| self.recover(body, context, error))
    }
}

impl GreedyAllocator {
    fn attempt(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let analyses = &mut context.analyses;
        let mut allocation = analyses.take::<Allocation>(body);
        if !allocation.select(body, self.selection) {
            analyses.put(body, allocation);
            return Ok(());
        }
        let mut live = allocation.find_intervals(body, analyses);
        if super::normalize::normalize(body, &live, &mut self.defined_sources) {
            drop(live);
            allocation.select(body, self.selection);
            live = allocation.find_intervals(body, analyses);
        }
        let mut state = allocation.allocator.take().unwrap_or_default();
        allocation.blocks.reset(body, &context.analyses.get::<BlockFrequencies>(body));
        allocation.folds.clear();
        allocation.shared.clear();
        state.values.clear();
        state.values.resize(body.virt_reg_count(), Value::default());
        state.queue.clear();
        state.pieces.reset(body, &live);
        let pieces = Pieces::new(&mut state.pieces, &live);
        state.matrix.reset(&live, &pieces);
        state.is_folded.clear();
        let [footprint, other_footprint] = &mut state.footprints;
        let mut run = Run {
            body,
            tables: body.tables(),
            machine: live.machine(),
            live: &live,
            selection: self.selection,
            blocks: &mut allocation.blocks,
            pieces,
            values: &mut state.values,
            queue: &mut state.queue,
            matrix: &mut state.matrix,
            footprint,
            other_footprint,
            glances: &mut state.glances,
            splitter: &mut state.splitter,
            carver: &mut state.carver,
            sides: &mut state.sides,
            is_folded: &mut state.is_folded,
            folds: &mut allocation.folds,
            shared: &mut allocation.shared,
            link_count: 0,
            sparse_points: 0,
            cascade_count: 0,
            eviction_count: 0,
            split_count: 0,
        };
        run.allocate()?;
        context.count("greedy.evictions", run.eviction_count);
        context.count("greedy.links", run.link_count);
        context.count("greedy.splits", run.split_count);
        let maybe_split = if run.split_count == 0 { &[] } else { &state.values[..] };
        publish(body, &Pieces::new(&mut state.pieces, &live), maybe_split, &mut allocation);
        allocation.allocator = Some(state);
        context.analyses.put(body, allocation);
        Ok(())
    }
}

impl Run<'_> {
    fn allocate(&mut self) -> Result<(), Error> {
        self.survey_copies();
        self.enqueue_all();
        while let Some(id) = self.queue.pop() {
            // A rescue may have served it while it waited.
            if self.pieces[id].reg.is_some() || self.spill_unseen(id) {
                continue;
            }
            self.measure(id);
            let (has_failed, is_whole) = (self.pieces[id].has_failed, self.pieces[id].depth == 0);
            let (free, missed) = self.free_reg(id);
            if is_whole && free.is_some_and(|reg| self.is_split_instead(id, reg, missed)) {
                continue;
            }
            let is_much_used = is_whole && self.pieces[id].accesses.len() >= MANY_ACCESSES;
            let cheaper = free
                .filter(|&reg| is_much_used && self.machine.cost_per_use(reg) > 0)
                .and_then(|reg| self.evict_for_cheaper(id, reg));
            if let Some(reg) = cheaper.or(free).or_else(|| if has_failed { None } else { self.evict_for(id) })
            {
                self.assign(id, reg);
            } else if self.pieces[id].is_minimal() {
                self.rescue(id)?;
            } else if has_failed {
                self.split(id);
            } else {
                self.pieces[id].has_failed = true;
                self.enqueue(id);
            }
        }
        self.mend_hints();
        Ok(())
    }

    /// Splits a value for which a register is free, if that is cheaper than taking it.
    #[inline]
    fn is_split_instead(&mut self, id: PieceId, free: PhysReg, missed_hint: Option<PhysReg>) -> bool {
        missed_hint.is_some_and(|hint| self.split_around_hint(id, hint))
            || self.footprint.calls.any() && self.needs_saving(free) && self.split_to_spare_saving(id)
    }
}

fn publish(body: &Body, pieces: &Pieces<'_>, values: &[Value], allocation: &mut Allocation) {
    allocation.start(body, pieces.segment_count());
    let mut assigned =
        (0..pieces.all.len() as PieceId).filter_map(|id| Some((id, pieces[id].reg?))).peekable();
    let residences = |id, reg| pieces.segments(id).iter().map(move |&segment| Residence { segment, reg });
    while let Some((id, reg)) = assigned.next_if(|&(id, _)| pieces[id].depth == 0) {
        allocation.add(pieces[id].value, residences(id, reg));
    }
    let mut rest: Vec<_> = assigned.map(|(id, reg)| (pieces[id].value, id, reg)).collect();
    rest.sort_unstable();
    let mut groups = rest.chunk_by(|a, b| a.0 == b.0).peekable();
    for (index, value) in values.iter().enumerate().filter(|(_, value)| value.is_split) {
        let reg = VirtReg::new(index);
        let own = groups.next_if(|group| group[0].0 == reg).unwrap_or_default();
        allocation.add_split(
            reg,
            value.reason.unwrap_or_default(),
            own.iter().flat_map(|it| residences(it.1, it.2)),
        );
    }
}
