//! The order in which pieces get registers.

use std::collections::BinaryHeap;

use super::Run;
use super::pieces::PieceId;

/// A range within a block counts as a long one from this many points for each register of its class.
const POINTS_PER_REG: u32 = 8;
const RANK_BITS: u32 = 24;
const MAX_RANK: u32 = (1 << RANK_BITS) - 1;

/// Each entry is a priority above the complement of a piece's id.
#[derive(Default)]
pub(super) struct Queue {
    /// The whole values, sorted once, with the next one last.
    first: Vec<u64>,
    later: BinaryHeap<u64>,
}

impl Queue {
    pub fn clear(&mut self) {
        self.first.clear();
        self.later.clear();
    }

    #[inline]
    pub fn pop(&mut self) -> Option<PieceId> {
        let entry = if self.later.peek() > self.first.last() { self.later.pop() } else { self.first.pop() };
        entry.map(|entry| !(entry as u32))
    }
}

impl Run<'_> {
    pub(super) fn enqueue_all(&mut self) {
        self.queue.first.reserve(self.pieces.all.len());
        for id in (0..self.pieces.all.len() as PieceId).rev() {
            let entry = self.entry(id);
            self.queue.first.push(entry);
        }
        self.queue.first.sort_unstable();
    }

    pub(super) fn enqueue(&mut self, id: PieceId) {
        let entry = self.entry(id);
        self.queue.later.push(entry);
    }

    /// Ranges that want a fixed register go first, then classes by their priorities, then long ranges, as short ones
    /// can fill the holes between them. Those within a block go in the order of the code, which needs the fewest
    /// registers. A piece that has failed waits for all the others, so that it is split around what they really take.
    #[inline]
    fn entry(&self, id: PieceId) -> u64 {
        let (piece, numbering) = (&self.pieces[id], self.live.numbering());
        let length_rank = || (self.pieces.length(id) / 2).min(MAX_RANK);
        let priority = if piece.has_failed {
            length_rank()
        } else {
            let class = self.tables.class(piece.class);
            let (start, end) = self.pieces.extent(id);
            let position = numbering.position_at(start);
            let is_long = |points: u32| {
                points > 64 && points > POINTS_PER_REG * self.machine.class(piece.class).order.len() as u32
            };
            let is_local = piece.depth == 0
                && !class.global_priority
                && start != numbering.start(position)
                && end < numbering.end(position)
                && !is_long(end.0 - start.0);
            let rank = if is_local { MAX_RANK - start.index().min(MAX_RANK) } else { length_rank() };
            let wants_fixed = piece.hint.is_some()
                || piece.has_fixed_copies && (piece.depth == 0 || self.is_copied_to_or_from_fixed(id));
            let flags = 1 << 7 | u32::from(wants_fixed) << 6 | u32::from(!is_local);
            (flags | u32::from(class.allocation_priority.min(31)) << 1) << RANK_BITS | rank
        };
        u64::from(priority) << 32 | u64::from(!id)
    }
}
