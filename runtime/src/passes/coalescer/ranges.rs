//! Where each set is live and where it is written.
//!
//! Only the sets on both sides of a copy are traced, which spares the physical registers and most virtual
//! ones. A set's liveness is a chain of sorted runs, each less than half as long as the next. Joining a
//! short range to a long one then costs a logarithm, however many copies meet in one register.

use std::ops::Range;

use smallvec::SmallVec;

use super::sets::Place;
use crate::analysis::lifetimes::{Lifetimes, lanes_at};
use crate::analysis::{AccessFlags, Numbering, Point, Segment};
use crate::tables::{LaneMask, SubRegId, Tables, VirtReg};

/// Runs this short are merged at once.
const SHORT_RUN: usize = 16;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Ranges {
    /// Of the sets as they were traced, by their numbers.
    pub lifetimes: Lifetimes,
    /// By the root of a set as it was traced.
    numbers: Vec<u32>,
    /// By number.
    chains: Vec<Chain>,
    /// By number: the next in the ring of those that have been joined.
    rings: Vec<u32>,
    runs: Vec<Run>,
    segments: Vec<Segment>,
    writes: Vec<Write>,
    unlinked: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Chain {
    first_run: u32,
    size: u32,
}

#[derive(Clone)]
struct Run {
    segments: Range<u32>,
    writes: Range<u32>,
    next: u32,
}

impl Run {
    #[inline]
    fn len(&self) -> usize {
        (self.segments.end - self.segments.start + self.writes.end - self.writes.start) as usize
    }
}

#[derive(Clone, Copy)]
struct Write {
    point: Point,
    lanes: LaneMask,
}

#[inline]
fn span(range: &Range<u32>) -> Range<usize> {
    range.start as usize..range.end as usize
}

/// The lanes of a register as they lie in a wider one.
#[inline]
fn placed(tables: &Tables, part: SubRegId, lanes: LaneMask) -> LaneMask {
    match (part, lanes) {
        (SubRegId::NONE, _) | (_, LaneMask::NONE) => lanes,
        (_, LaneMask::ALL) => tables.lanes(part),
        _ => tables.compose_lanes(part, lanes),
    }
}

impl Ranges {
    pub fn reset(&mut self, reg_count: usize) {
        self.numbers.clear();
        self.numbers.resize(reg_count, NONE);
        self.chains.clear();
        self.rings.clear();
    }

    /// Asks for a set to be traced. One that is asked for after the tracing is live nowhere.
    #[inline]
    pub fn request(&mut self, root: VirtReg) {
        if self.numbers.len() <= root.index() {
            self.numbers.resize(root.index() + 1, NONE);
        }
        if self.numbers[root.index()] == NONE {
            self.numbers[root.index()] = self.chains.len() as u32;
            self.rings.push(self.chains.len() as u32);
            self.chains.push(Chain { first_run: NONE, size: 0 });
        }
    }

    pub fn count(&self) -> usize {
        self.chains.len()
    }

    /// The number of a set in `lifetimes`, if it is traced.
    #[inline]
    pub fn number(&self, root: VirtReg) -> Option<usize> {
        Some(self.numbers[root.index()]).filter(|&number| number != NONE).map(|number| number as usize)
    }

    /// Traces the sets, once `lifetimes` has their accesses.
    pub fn finish(&mut self, numbering: &Numbering) {
        self.lifetimes.finish(numbering);
        self.runs.clear();
        self.writes.clear();
        self.segments.clear();
        self.segments.extend_from_slice(self.lifetimes.all_segments());
        for (number, chain) in self.chains.iter_mut().enumerate() {
            let first_write = self.writes.len() as u32;
            for access in self.lifetimes.accesses(number).iter().filter(|access| access.writes.any()) {
                let is_early = access.flags.contains(AccessFlags::EARLY_CLOBBER);
                let point = if is_early { Point::early(access.index) } else { Point::result(access.index) };
                self.writes.push(Write { point, lanes: access.writes });
            }
            let Range { start, end } = self.lifetimes.segment_range(number);
            let run = Run {
                segments: start as u32..end as u32,
                writes: first_write..self.writes.len() as u32,
                next: NONE,
            };
            *chain = Chain { first_run: number as u32, size: run.len() as u32 };
            self.runs.push(run);
        }
    }

    #[inline]
    fn chain(&self, root: VirtReg) -> Chain {
        self.chains[self.numbers[root.index()] as usize]
    }

    /// The number of segments and writes of a set.
    #[inline]
    pub fn size(&self, root: VirtReg) -> usize {
        self.chain(root).size as usize
    }

    #[inline]
    fn runs(&self, root: VirtReg) -> impl Iterator<Item = &Run> {
        let first = self.runs.get(self.chain(root).first_run as usize);
        std::iter::successors(first, |run| self.runs.get(run.next as usize))
    }

    /// The indices of the instructions that access a set, in no order.
    pub fn indices(&self, root: VirtReg) -> impl Iterator<Item = u32> {
        let first = self.numbers[root.index()];
        let ring = std::iter::successors(Some(first), move |&it| {
            Some(self.rings[it as usize]).filter(|&next| next != first)
        });
        let traced =
            ring.map(|number| number as usize).filter(|&number| number < self.lifetimes.value_count());
        traced.flat_map(|number| self.lifetimes.accesses(number)).map(|access| access.index)
    }

    /// The lanes of a set that are live at a point.
    #[inline]
    pub fn lanes_at(&self, root: VirtReg, point: Point) -> LaneMask {
        self.runs(root)
            .fold(LaneMask::NONE, |lanes, run| lanes | lanes_at(&self.segments[span(&run.segments)], point))
    }

    /// Whether `is_accepted` holds for the index of each instruction that writes a set at these points.
    pub fn all_writes(
        &self,
        root: VirtReg,
        points: Range<Point>,
        mut is_accepted: impl FnMut(u32) -> bool,
    ) -> bool {
        self.runs(root).all(|run| {
            let writes = &self.writes[span(&run.writes)];
            let later = &writes[writes.partition_point(|write| write.point < points.start)..];
            later
                .iter()
                .take_while(|write| write.point < points.end)
                .all(|write| is_accepted(write.point.index()))
        })
    }

    /// Whether `is_accepted` holds for the index of each instruction that writes one set where the same
    /// lanes of the other are live. Each side says where it would lie in the joint register.
    #[inline]
    pub fn all_clashes(
        &self,
        tables: &Tables,
        mut sides: [Place; 2],
        mut is_accepted: impl FnMut(u32) -> bool,
    ) -> bool {
        if self.size(sides[0].root) > self.size(sides[1].root) {
            sides.swap(0, 1);
        }
        let overlap = |small, large| {
            placed(tables, sides[0].part, small).overlaps(placed(tables, sides[1].part, large))
        };
        for large in self.runs(sides[1].root) {
            for small in self.runs(sides[0].root) {
                let segments = &self.segments[span(&large.segments)];
                for write in &self.writes[span(&small.writes)] {
                    if overlap(write.lanes, lanes_at(segments, write.point))
                        && !is_accepted(write.point.index())
                    {
                        return false;
                    }
                }
                let mut writes = &self.writes[span(&large.writes)];
                for segment in &self.segments[span(&small.segments)] {
                    writes = &writes[writes.partition_point(|write| write.point < segment.start)..];
                    let inside = writes.iter().take_while(|write| write.point < segment.end);
                    let mut clashing = inside.filter(|write| overlap(segment.lanes, write.lanes));
                    if !clashing.all(|write| is_accepted(write.point.index())) {
                        return false;
                    }
                }
            }
        }
        true
    }

    /// Makes the set of `guest.root` the part `guest.part` of the set of `host`. Writes by instructions
    /// that `stays` rejects may be forgotten.
    pub fn join(&mut self, tables: &Tables, host: VirtReg, guest: Place, stays: impl Fn(u32) -> bool) {
        let mut chain = std::mem::take(&mut self.unlinked);
        for side in [guest, Place::whole(host)] {
            let mut next = self.chain(side.root).first_run;
            while let Some(run) = self.runs.get(next as usize) {
                if side.part.is_some() {
                    let place = |lanes: &mut LaneMask| *lanes = placed(tables, side.part, *lanes);
                    self.segments[span(&run.segments)].iter_mut().for_each(|it| place(&mut it.lanes));
                    self.writes[span(&run.writes)].iter_mut().for_each(|it| place(&mut it.lanes));
                }
                chain.push(std::mem::replace(&mut next, run.next));
            }
        }
        let length = |&run: &u32| self.runs[run as usize].len();
        match &mut chain[..] {
            [a, b] if length(a) > length(b) => std::mem::swap(a, b),
            [_, _] => {}
            runs => runs.sort_unstable_by_key(length),
        }
        let mut at = 1;
        while at < chain.len() {
            let [shorter, longer] = [chain[at - 1], chain[at]].map(|run| self.runs[run as usize].clone());
            if longer.len() <= SHORT_RUN.max(2 * shorter.len()) {
                let merged = Run {
                    segments: self.merge_segments([shorter.segments, longer.segments]),
                    writes: self.merge_writes(shorter.writes, longer.writes, &stays),
                    next: NONE,
                };
                self.runs[chain[at] as usize] = merged;
                chain.remove(at - 1);
            } else {
                at += 1;
            }
        }
        let mut joint = Chain { first_run: NONE, size: 0 };
        while let Some(index) = chain.pop() {
            let run = &mut self.runs[index as usize];
            run.next = std::mem::replace(&mut joint.first_run, index);
            joint.size += run.len() as u32;
        }
        self.chains[self.numbers[host.index()] as usize] = joint;
        self.rings.swap(self.numbers[host.index()] as usize, self.numbers[guest.root.index()] as usize);
        self.unlinked = chain;
    }

    fn merge_writes(
        &mut self,
        mut left: Range<u32>,
        mut right: Range<u32>,
        stays: impl Fn(u32) -> bool,
    ) -> Range<u32> {
        let first = self.writes.len() as u32;
        while !left.is_empty() || !right.is_empty() {
            let point = |side: &Range<u32>| self.writes[side.start as usize].point;
            let is_left = right.is_empty() || !left.is_empty() && point(&left) <= point(&right);
            let side = if is_left { &mut left } else { &mut right };
            let write = self.writes[side.start as usize];
            side.start += 1;
            if stays(write.point.index()) {
                self.writes.push(write);
            }
        }
        first..self.writes.len() as u32
    }

    fn merge_segments(&mut self, [mut left, mut right]: [Range<u32>; 2]) -> Range<u32> {
        let first = self.segments.len();
        self.segments.reserve(left.len() + right.len());
        let mut next = |segments: &[Segment]| {
            let start = |side: &Range<u32>| {
                if side.is_empty() { Point(NONE) } else { segments[side.start as usize].start }
            };
            let side = if start(&left) <= start(&right) { &mut left } else { &mut right };
            side.next().map(|index| segments[index as usize])
        };
        while let Some(segment) = next(&self.segments) {
            match self.segments[first..].last_mut() {
                Some(last)
                    if last.start <= segment.start
                        && segment.start <= last.end
                        && last.lanes == segment.lanes =>
                {
                    last.end = last.end.max(segment.end);
                }
                Some(last) if segment.start < last.end => self.overlay(first, segment),
                _ => self.segments.push(segment),
            }
        }
        first as u32..self.segments.len() as u32
    }

    /// Adds a segment to those from `first` on, which leave no gap between its start and their end.
    #[inline(never)]
    fn overlay(&mut self, first: usize, added: Segment) {
        let from =
            first + self.segments[first..].iter().rposition(|old| old.start <= added.start).unwrap_or(0);
        let covered: SmallVec<[Segment; 4]> = self.segments.drain(from..).collect();
        let mut push = |start, end, lanes| match self.segments[first..].last_mut() {
            _ if start >= end => {}
            Some(last) if last.end == start && last.lanes == lanes => last.end = end,
            _ => self.segments.push(Segment { start, end, lanes }),
        };
        for old in &covered {
            push(old.start, added.start.min(old.end), old.lanes);
            push(added.start.max(old.start), added.end.min(old.end), old.lanes | added.lanes);
            push(added.end.max(old.start), old.end, old.lanes);
        }
        push(covered[covered.len() - 1].end, added.end, added.lanes);
    }
}
