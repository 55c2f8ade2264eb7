//! Gives slots that are live together different colours.
//!
//! The first 64 colours are the bits of a word for each point, so a slot fits into any hole of theirs.
//! Slots that find no room there share further colours end to end, which keeps the time near linear.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::analysis::Segment;
use crate::analysis::lifetimes::Lifetimes;
use crate::ir::StackSlot;

const EXACT_COLORS: u32 = u64::BITS;

#[derive(Default)]
pub(super) struct Palette {
    /// For each half of an instruction, the colours in use.
    taken: Vec<u64>,
    /// By slot: its colour as a bit; 0 if it has none of the first 64.
    bits: Vec<u64>,
    colors: Vec<u32>,
}

fn halves(segment: &Segment) -> Range<usize> {
    segment.start.0 as usize / 2..segment.end.0.div_ceil(2) as usize
}

impl Palette {
    /// A colour for each slot, served in order. The colours count from 0 without gaps.
    pub fn paint(
        &mut self,
        slots: &[StackSlot],
        lifetimes: &Lifetimes,
        index_count: usize,
        partner: impl Fn(StackSlot) -> Option<StackSlot>,
    ) -> &[u32] {
        self.taken.clear();
        self.taken.resize(2 * index_count, 0);
        self.bits.clear();
        self.bits.resize(lifetimes.value_count(), 0);
        self.colors.clear();
        let mut left_over = Vec::new();
        for (turn, &slot) in slots.iter().enumerate() {
            let segments = lifetimes.segments(slot.index());
            let mut taken = segments.iter().flat_map(|segment| &self.taken[halves(segment)]);
            let Some(free) =
                taken.try_fold(u64::MAX, |free, taken| Some(free & !taken).filter(|&free| free != 0))
            else {
                left_over.push((segments[0].start, segments[segments.len() - 1].end, turn));
                self.colors.push(0);
                continue;
            };
            let preferred = free & partner(slot).map_or(0, |other| self.bits[other.index()]);
            let color = if preferred != 0 { preferred } else { free }.trailing_zeros();
            self.bits[slot.index()] = 1 << color;
            self.colors.push(color);
            for segment in segments {
                self.taken[halves(segment)].iter_mut().for_each(|taken| *taken |= 1 << color);
            }
        }

        left_over.sort_unstable();
        let mut ends = BinaryHeap::new();
        for (start, end, turn) in left_over {
            let fresh = EXACT_COLORS + ends.len() as u32;
            let is_free = ends.peek().is_some_and(|&Reverse((earliest, _))| earliest <= start);
            let reused = if is_free { ends.pop() } else { None };
            self.colors[turn] = reused.map_or(fresh, |Reverse((_, color))| color);
            ends.push(Reverse((end, self.colors[turn])));
        }
        &self.colors
    }
}
