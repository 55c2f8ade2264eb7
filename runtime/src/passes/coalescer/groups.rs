//! Sets of virtual registers that have been joined, and where each set is live.
//!
//! A set's liveness is a chain of sorted runs, each less than half as long as the next. Joining a short
//! range to a long one then costs a logarithm, however many copies meet in one register.

use std::ops::Range;

use crate::analysis::lifetimes::{Lifetimes, lanes_at};
use crate::analysis::{AccessFlags, Point, Segment};
use crate::tables::{LaneMask, SubRegId, Tables, VirtReg};

/// Runs this short are merged at once.
const SHORT_RUN: usize = 16;
const NO_RUN: u32 = u32::MAX;

/// A register as a part of the one that stands for its set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Place {
    pub root: VirtReg,
    pub part: SubRegId,
}

impl Place {
    #[inline]
    pub fn whole(root: VirtReg) -> Self {
        Self { root, part: SubRegId::NONE }
    }

    /// The place of a part of this one.
    #[inline]
    pub fn inner(self, tables: &Tables, part: SubRegId) -> Option<Self> {
        Some(Self { root: self.root, part: tables.compose(self.part, part)? })
    }
}

#[derive(Clone, Copy)]
struct Write {
    point: Point,
    lanes: LaneMask,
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
struct Member {
    parent: Place,
    /// The shortest run of a root that has been looked at.
    first_run: u32,
    size: u32,
    is_joined: bool,
}

#[derive(Default)]
pub(super) struct Groups {
    members: Vec<Member>,
    runs: Vec<Run>,
    segments: Vec<Segment>,
    writes: Vec<Write>,
    path: Vec<VirtReg>,
    chain: Vec<u32>,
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

fn alone(index: usize) -> Member {
    Member { parent: Place::whole(VirtReg::new(index)), first_run: NO_RUN, size: 0, is_joined: false }
}

impl Groups {
    pub fn reset(&mut self, reg_count: usize) {
        self.members.clear();
        self.members.extend((0..reg_count).map(alone));
        self.runs.clear();
        self.segments.clear();
        self.writes.clear();
    }

    /// Makes room for a register that the pass has added, and that is live nowhere.
    pub fn add_member(&mut self) {
        self.members.push(alone(self.members.len()));
    }

    /// Whether a register shares its set with others.
    #[inline]
    pub fn is_joined(&self, reg: VirtReg) -> bool {
        self.members[reg.index()].is_joined
    }

    #[inline]
    pub fn find(&mut self, tables: &Tables, reg: VirtReg) -> Place {
        let parent = self.members[reg.index()].parent;
        if self.members[parent.root.index()].parent.root == parent.root {
            parent
        } else {
            self.shorten(tables, reg)
        }
    }

    fn shorten(&mut self, tables: &Tables, mut reg: VirtReg) -> Place {
        while self.members[reg.index()].parent.root != reg {
            self.path.push(reg);
            reg = self.members[reg.index()].parent.root;
        }
        let mut place = Place::whole(reg);
        while let Some(reg) = self.path.pop() {
            let parent = &mut self.members[reg.index()].parent;
            place = place.inner(tables, parent.part).expect("a joint class has the parts of its parts");
            *parent = place;
        }
        place
    }

    /// The number of segments and writes of a set. The questions below are for sets that have been measured.
    #[inline]
    pub fn size(&mut self, lifetimes: &Lifetimes, root: VirtReg) -> usize {
        if self.members[root.index()].first_run == NO_RUN {
            self.load(lifetimes, root);
        }
        self.members[root.index()].size as usize
    }

    fn load(&mut self, lifetimes: &Lifetimes, root: VirtReg) {
        let (first_segment, first_write) = (self.segments.len() as u32, self.writes.len() as u32);
        self.segments.extend(lifetimes.segments(root.index()).iter().copied());
        for access in lifetimes.accesses(root.index()).iter().filter(|access| access.writes.any()) {
            let is_early = access.flags.contains(AccessFlags::EARLY_CLOBBER);
            let point = if is_early { Point::early(access.index) } else { Point::result(access.index) };
            self.writes.push(Write { point, lanes: access.writes });
        }
        let segments = first_segment..self.segments.len() as u32;
        let run = Run { segments, writes: first_write..self.writes.len() as u32, next: NO_RUN };
        let member = &mut self.members[root.index()];
        (member.first_run, member.size) = (self.runs.len() as u32, run.len() as u32);
        self.runs.push(run);
    }

    #[inline]
    fn runs(&self, root: VirtReg) -> impl Iterator<Item = &Run> {
        let first = self.runs.get(self.members[root.index()].first_run as usize);
        std::iter::successors(first, |run| self.runs.get(run.next as usize))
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
        if self.members[sides[0].root.index()].size > self.members[sides[1].root.index()].size {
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
        let mut chain = std::mem::take(&mut self.chain);
        for side in [guest, Place::whole(host)] {
            let mut next = self.members[side.root.index()].first_run;
            while let Some(run) = self.runs.get(next as usize) {
                if side.part.is_some() {
                    let place = |lanes: &mut LaneMask| *lanes = placed(tables, side.part, *lanes);
                    self.segments[span(&run.segments)].iter_mut().for_each(|it| place(&mut it.lanes));
                    self.writes[span(&run.writes)].iter_mut().for_each(|it| place(&mut it.lanes));
                }
                chain.push(std::mem::replace(&mut next, run.next));
            }
        }
        chain.sort_unstable_by_key(|&run| self.runs[run as usize].len());
        let mut at = 1;
        while at < chain.len() {
            let [shorter, longer] = [chain[at - 1], chain[at]].map(|run| self.runs[run as usize].clone());
            if longer.len() <= SHORT_RUN.max(2 * shorter.len()) {
                let merged = Run {
                    segments: self.merge_segments([shorter.segments, longer.segments]),
                    writes: self.merge_writes(shorter.writes, longer.writes, &stays),
                    next: NO_RUN,
                };
                self.runs[chain[at] as usize] = merged;
                chain.remove(at - 1);
            } else {
                at += 1;
            }
        }
        let mut member = Member { is_joined: true, ..alone(host.index()) };
        while let Some(index) = chain.pop() {
            let run = &mut self.runs[index as usize];
            run.next = std::mem::replace(&mut member.first_run, index);
            member.size += run.len() as u32;
        }
        self.members[host.index()] = member;
        self.members[guest.root.index()] =
            Member { parent: Place { root: host, part: guest.part }, ..member };
        self.chain = chain;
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

    fn merge_segments(&mut self, mut sides: [Range<u32>; 2]) -> Range<u32> {
        const BEYOND: Segment =
            Segment { start: Point(u32::MAX), end: Point(u32::MAX), lanes: LaneMask::NONE };
        let first = self.segments.len();
        let mut done = Point(0);
        while sides.iter().any(|side| !side.is_empty()) {
            let heads = sides
                .each_ref()
                .map(|it| if it.is_empty() { BEYOND } else { self.segments[it.start as usize] });
            let start = done.max(heads[0].start.min(heads[1].start));
            let mut next = Segment { start, ..BEYOND };
            for head in heads {
                next.end = next.end.min(if head.start <= start { head.end } else { head.start });
                next.lanes |= if head.start <= start { head.lanes } else { LaneMask::NONE };
            }
            done = next.end;
            sides.iter_mut().zip(heads).for_each(|(side, head)| side.start += u32::from(head.end == done));
            match self.segments[first..].last_mut() {
                Some(last) if last.end == start && last.lanes == next.lanes => last.end = done,
                _ => self.segments.push(next),
            }
        }
        first as u32..self.segments.len() as u32
    }
}
