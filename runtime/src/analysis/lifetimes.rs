//! From the reads and writes of values to the points at which their lanes are live.
//!
//! Values are plain numbers here, so virtual registers and spill slots are served alike.

use std::ops::Range;

use super::batch::Batch;
use super::{Numbering, Point};
use crate::tables::LaneMask;

/// Few functions have more accesses for each value, and growing a list touches its memory twice.
const USUAL_ACCESSES: usize = 4;

/// Points at which the same lanes of a value are live.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Segment {
    /// The first point.
    pub start: Point,
    /// The point after the last.
    pub end: Point,
    /// The live lanes.
    pub lanes: LaneMask,
}

/// The lanes that sorted, disjoint segments have at a point.
#[inline]
pub(crate) fn lanes_at(segments: &[Segment], point: Point) -> LaneMask {
    let found = segments.get(segments.partition_point(|segment| segment.end <= point));
    found.filter(|segment| segment.start <= point).map_or(LaneMask::NONE, |segment| segment.lanes)
}

bitflags::bitflags! {
    /// How an instruction treats a value, beyond the lanes that it reads and writes.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct AccessFlags: u8 {
        /// It writes before it has read its sources.
        const EARLY_CLOBBER = 1;
        /// No lane keeps its old content, whether it is written or not.
        const DISCARDS = 1 << 1;
        /// The lanes that it writes keep some of their old content.
        const MERGES = 1 << 2;
        /// It is a COPY or a SUBREG_TO_REG.
        const COPY = 1 << 3;
        /// It only keeps the value alive.
        const FAKE = 1 << 4;
    }
}

/// All that one instruction does to one value.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct Access {
    /// The instruction's index.
    pub index: u32,
    /// What else there is to know.
    pub flags: AccessFlags,
    /// The lanes read.
    pub reads: LaneMask,
    /// The lanes written.
    pub writes: LaneMask,
}

impl Access {
    /// The lanes that pass through the instruction, of those that are live after it.
    #[inline]
    pub(super) fn passes(&self, after: LaneMask) -> LaneMask {
        if self.flags.contains(AccessFlags::MERGES) {
            after | self.writes
        } else if self.flags.contains(AccessFlags::DISCARDS) {
            LaneMask::NONE
        } else {
            after & !self.writes
        }
    }
}

/// The accesses and segments of each value.
#[derive(Default)]
pub(crate) struct Lifetimes {
    accesses: Vec<Access>,
    first_accesses: Vec<u32>,
    segments: Vec<Segment>,
    segment_ranges: Vec<Range<u32>>,
    /// Until the accesses are sorted, the value of each.
    owners: Vec<u32>,
    /// By value: its latest access, and the number of them.
    tallies: Vec<(u32, u32)>,
    batch: Batch,
}

impl Lifetimes {
    pub fn reset(&mut self, value_count: usize) {
        self.accesses.clear();
        self.accesses.reserve(value_count * USUAL_ACCESSES);
        self.owners.clear();
        self.owners.reserve(value_count * USUAL_ACCESSES);
        self.tallies.clear();
        self.tallies.resize(value_count, (u32::MAX, 0));
    }

    /// Adds an access. They have to come in the order of their indices.
    #[inline]
    pub fn note(&mut self, value: usize, access: Access) {
        let (latest, count) = &mut self.tallies[value];
        if let Some(same) = self.accesses.get_mut(*latest as usize).filter(|it| it.index == access.index) {
            same.flags |= access.flags;
            same.reads |= access.reads;
            same.writes |= access.writes;
        } else {
            (*latest, *count) = (self.accesses.len() as u32, *count + 1);
            self.accesses.push(access);
            self.owners.push(value as u32);
        }
    }

    pub fn finish(&mut self, numbering: &Numbering) {
        self.first_accesses.clear();
        let mut total = 0;
        self.first_accesses.extend(self.tallies.iter_mut().map(|(next, count)| {
            *next = total;
            total += *count;
            *next
        }));
        self.first_accesses.push(total);
        let (accesses, places) = (&mut self.accesses[..], &mut self.owners[..]);
        for place in places.iter_mut() {
            let next = &mut self.tallies[*place as usize].0;
            (*place, *next) = (*next, *next + 1);
        }
        // In place, as the first touch of more memory costs more than going round the cycles.
        for first in 0..accesses.len() {
            let (mut carried, mut place) = (accesses[first], places[first] as usize);
            while place != first {
                std::mem::swap(&mut carried, &mut accesses[place]);
                place = std::mem::replace(&mut places[place], place as u32) as usize;
            }
            accesses[first] = carried;
        }
        self.trace(numbering);
    }

    /// Makes the write with an index keep what was there before. [`Lifetimes::trace`] has to follow.
    pub fn let_pass(&mut self, value: usize, index: u32) {
        let range = self.access_range(value);
        for access in self.accesses[range].iter_mut().filter(|access| access.index == index) {
            access.flags = (access.flags | AccessFlags::MERGES) - AccessFlags::DISCARDS;
            access.reads |= access.writes;
        }
    }

    /// Finds the segments from the accesses.
    pub fn trace(&mut self, numbering: &Numbering) {
        self.segments.clear();
        self.segments.reserve(self.accesses.len());
        self.segment_ranges.clear();
        self.segment_ranges.resize(self.tallies.len(), 0..0);
        for value in 0..self.tallies.len() {
            let accesses = &self.accesses[self.access_range(value)];
            if accesses.is_empty() {
                continue;
            }
            if let Some(segment) = only_segment(accesses, numbering) {
                self.segment_ranges[value] = self.segments.len() as u32..self.segments.len() as u32 + 1;
                self.segments.push(segment);
            } else if !self.batch.try_add(value, accesses, numbering) {
                self.trace_batch(numbering);
                self.batch.try_add(value, &self.accesses[self.access_range(value)], numbering);
            }
        }
        self.trace_batch(numbering);
    }

    #[inline]
    pub fn value_count(&self) -> usize {
        self.tallies.len()
    }

    /// Where a value's accesses are among all.
    #[inline]
    pub fn access_range(&self, value: usize) -> Range<usize> {
        self.first_accesses[value] as usize..self.first_accesses[value + 1] as usize
    }

    #[inline]
    pub fn all_accesses(&self) -> &[Access] {
        &self.accesses
    }

    #[inline]
    pub fn accesses(&self, value: usize) -> &[Access] {
        &self.accesses[self.access_range(value)]
    }

    /// Where a value's segments are among all.
    #[inline]
    pub fn segment_range(&self, value: usize) -> Range<usize> {
        self.segment_ranges[value].start as usize..self.segment_ranges[value].end as usize
    }

    #[inline]
    pub fn all_segments(&self) -> &[Segment] {
        &self.segments
    }

    #[inline]
    pub fn segments(&self, value: usize) -> &[Segment] {
        &self.segments[self.segment_range(value)]
    }

    fn trace_batch(&mut self, numbering: &Numbering) {
        let Self { batch, accesses, first_accesses, segments, segment_ranges, .. } = self;
        batch.solve(numbering, |value, changes| {
            let first_segment = segments.len();
            let mut writer = Writer { segments, first_segment, end: Point(0), lanes: LaneMask::NONE };
            let mut own = &accesses[first_accesses[value] as usize..first_accesses[value + 1] as usize];
            for &(point, lanes) in changes {
                while let [earlier @ .., access] = own
                    && access.index > point.index()
                {
                    writer.step_over(access);
                    own = earlier;
                }
                writer.change(point, lanes);
            }
            own.iter().rev().for_each(|access| writer.step_over(access));
            segments[first_segment..].reverse();
            segment_ranges[value] = first_segment as u32..segments.len() as u32;
        });
    }
}

/// Most values are written once and read as a whole within one block.
#[inline]
fn only_segment(accesses: &[Access], numbering: &Numbering) -> Option<Segment> {
    let (first, last) = (&accesses[0], &accesses[accesses.len() - 1]);
    let is_local = first.flags & (AccessFlags::DISCARDS | AccessFlags::EARLY_CLOBBER)
        == AccessFlags::DISCARDS
        && first.reads.is_empty()
        && numbering.position_of_index(first.index) == numbering.position_of_index(last.index)
        && accesses[1..].iter().all(|it| it.writes.is_empty() && it.reads == first.writes);
    let end = if accesses.len() == 1 { Point::after(first.index) } else { Point::middle(last.index) };
    is_local.then_some(Segment { start: Point::result(first.index), end, lanes: first.writes })
}

/// Writes one value's segments from the last to the first.
struct Writer<'a> {
    segments: &'a mut Vec<Segment>,
    first_segment: usize,
    end: Point,
    lanes: LaneMask,
}

impl Writer<'_> {
    /// Says which lanes are live just before `point`.
    #[inline]
    fn change(&mut self, point: Point, lanes: LaneMask) {
        if lanes == self.lanes {
            return;
        }
        if self.lanes.any() && point < self.end {
            match self.segments[self.first_segment..].last_mut() {
                Some(next) if next.start == self.end && next.lanes == self.lanes => next.start = point,
                _ => self.segments.push(Segment { start: point, end: self.end, lanes: self.lanes }),
            }
        }
        (self.end, self.lanes) = (point, lanes);
    }

    #[inline]
    fn step_over(&mut self, access: &Access) {
        let &Access { index, flags, reads, writes } = access;
        let mut passing = self.lanes;
        if writes.any() {
            self.change(Point::after(index), self.lanes | writes);
            passing = access.passes(passing);
            if flags.contains(AccessFlags::EARLY_CLOBBER) {
                self.change(Point::middle(index), self.lanes | reads);
                return self.change(Point::early(index), passing | reads);
            }
            self.change(Point::result(index), passing);
        }
        self.change(Point::middle(index), passing | reads);
    }
}
