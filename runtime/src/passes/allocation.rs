//! What the greedy allocator hands to the rewriter.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use super::fold::Fold;
use super::splitting::Blocks;
use super::{Selection, greedy};
use crate::analysis::{LiveIntervals, Point, Segment};
use crate::ir::Body;
use crate::pipeline::{Analyses, Analysis, DependsOn, SplitReason};
use crate::tables::{ClassId, IdSet, PhysReg, VirtReg};

/// Lanes of a value that are in a register for some points.
#[derive(Clone, Copy)]
pub(super) struct Residence {
    pub segment: Segment,
    pub reg: PhysReg,
}

/// A fixed register that may also hold the value which the copy with the index `first` writes to it, up to
/// its reader with the index `last`.
#[derive(Clone, Copy)]
pub(super) struct Sharing {
    pub reg: PhysReg,
    pub first: u32,
    pub last: u32,
}

/// The places of a function's values. Live lanes that are in no register are in the value's slot.
///
/// A value has one place on all the edges that meet at a block's entry or exit. It enters a register
/// only by being written, or at a gap where a move may stand, and has one wherever an instruction needs it.
#[derive(Default)]
pub(super) struct Allocation {
    /// The values that have places; `None` if no allocator has run on the function as it is.
    pub selection: Option<Selection>,
    /// The classes of the values that a filter has selected.
    pub classes: IdSet<ClassId>,
    /// The intervals of those alone, which are quicker to find than all.
    pub selected_intervals: Arc<LiveIntervals>,
    pub blocks: Blocks,
    /// Those of one value are in order.
    pub residences: Vec<Residence>,
    /// By value: where its residences are. Those that were not selected have [`Allocation::UNSELECTED`].
    pub ranges: Vec<Range<u32>>,
    /// The values that are not in one register throughout, in order.
    pub split: Vec<(VirtReg, SplitReason)>,
    /// The accesses that need no register, by value and index.
    pub folds: Vec<(VirtReg, u32, Fold)>,
    pub shared: Vec<Sharing>,
    /// Kept here so that all the rounds of a pipeline share one memory.
    pub allocator: Option<Box<greedy::State>>,
}

impl Allocation {
    pub const UNSELECTED: Range<u32> = u32::MAX..u32::MAX;

    /// Says whether a selection leaves anything to allocate, and makes that the one at hand.
    pub fn select(&mut self, body: &Body, selection: Selection) -> bool {
        self.selection = Some(selection);
        self.classes.clear();
        if let Some(filter) = selection.filter {
            let all: IdSet<_> = body.classes().iter().copied().collect();
            self.classes.extend(all.iter().filter(|&class| filter.accepts(class)));
        }
        !self.is_empty()
    }

    /// Whether the filter has selected no value, so that nothing else here is set.
    pub fn is_empty(&self) -> bool {
        self.is_filtered() && self.classes.is_empty()
    }

    pub fn is_filtered(&self) -> bool {
        self.selection.is_some_and(|selection| selection.filter.is_some())
    }

    /// The intervals of at least the selected values.
    pub fn find_intervals(&mut self, body: &Body, analyses: &mut Analyses) -> Arc<LiveIntervals> {
        if !self.is_filtered() {
            return analyses.get(body);
        }
        let live = Arc::get_mut(&mut self.selected_intervals).expect("no earlier result is kept");
        live.compute_for(body, &self.classes);
        Arc::clone(&self.selected_intervals)
    }

    pub fn start(&mut self, body: &Body, most_residences: usize) {
        self.residences.clear();
        self.residences.reserve(most_residences);
        self.split.clear();
        self.ranges.clear();
        if self.is_filtered() {
            let bound =
                |&class| select_unpredictable(self.classes.contains(class), 0, Self::UNSELECTED.start);
            self.ranges.extend(body.classes().iter().map(bound).map(|bound| bound..bound));
        } else {
            self.ranges.resize(body.virt_reg_count(), 0..0);
        }
        self.folds.sort_unstable_by_key(|&(value, index, _)| (value, index));
    }

    #[inline]
    pub fn add(&mut self, value: VirtReg, residences: impl Iterator<Item = Residence>) {
        let start = self.residences.len() as u32;
        self.residences.extend(residences);
        self.ranges[value.index()] = start..self.residences.len() as u32;
    }

    pub fn add_split(
        &mut self,
        value: VirtReg,
        reason: SplitReason,
        residences: impl Iterator<Item = Residence>,
    ) {
        let start = self.residences.len();
        self.add(value, residences);
        self.residences[start..].sort_unstable_by_key(|residence| residence.segment.start);
        self.split.push((value, reason));
    }

    #[inline]
    pub fn is_selected(&self, value: VirtReg) -> bool {
        self.ranges[value.index()] != Self::UNSELECTED
    }

    #[inline]
    pub fn of(&self, value: VirtReg) -> &[Residence] {
        let Range { start, end } = self.ranges[value.index()];
        self.residences.get(start as usize..end as usize).unwrap_or_default()
    }

    #[inline]
    pub fn at(&self, value: VirtReg, point: Point) -> Option<&Residence> {
        let all = self.of(value);
        all.get(all.partition_point(|it| it.segment.end <= point)).filter(|it| it.segment.start <= point)
    }
}

/// It is kept among the analyses so that any change to the function discards it.
impl Analysis for Allocation {
    const DEPENDS_ON: DependsOn = DependsOn::Code;

    fn compute(&mut self, _: &Body, _: &mut Analyses) {
        self.selection = None;
    }
}
