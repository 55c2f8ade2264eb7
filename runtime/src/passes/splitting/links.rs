//! A live range as a graph.
//!
//! The *stops* are the value's accesses and the junctions that it crosses. A *link* leads from one stop to
//! the next within a block. If a stop has a register, it needs it for a part of each of its links:
//!
//! ```text
//! from                                                to
//!  |----- head -----|---------- middle ----------|-- tail --|
//! start         head_end                    tail_start     end
//!               a store can stand here      a reload can stand here
//! ```
//!
//! Among the terminators, or before the exec mask is restored, no move may stand. There the head and the
//! tail overlap, and the link is *glued*.

use super::Blocks;
use super::blocks::Borders;
use super::openings::Openings;
use crate::analysis::{Access, AccessFlags, LiveIntervals, Point, Segment};
use crate::tables::VirtReg;

/// A place among [`Links::stops`].
pub(crate) type Stop = u32;

const FOREVER: Point = Point(u32::MAX);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StopKind {
    /// Where the range starts or ends inside a block.
    Open,
    /// The access with this place among the range's own.
    Access(u32),
    Junction,
    /// A junction beside an access, with no gap between them.
    PinnedJunction,
    /// A junction that the value has to cross in its slot once it is split, as it is accessed after the
    /// last place from which it could be moved to the junction's register.
    BarredJunction,
}

#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub from: Stop,
    pub to: Stop,
    pub start: Point,
    pub head_end: Point,
    pub tail_start: Point,
    pub end: Point,
    /// The points of the link and of its two stops.
    pub reach: (Point, Point),
    /// The cost of a move in the link.
    pub cost: f32,
}

impl Link {
    #[inline]
    pub fn is_glued(&self) -> bool {
        self.head_end > self.tail_start
    }

    /// The first gap at or after the end of the head.
    #[inline]
    pub fn first_gap(&self) -> Point {
        Point(self.head_end.0.saturating_add(3) & !3)
    }
}

/// The blocks whose links are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    All,
    /// Those with an access or an open junction. The other junctions are barred; if one is pinned, the scope
    /// is widened to all.
    OpenJunctions,
}

/// The graph of one range.
#[derive(Default)]
pub(crate) struct Links {
    pub stops: Vec<StopKind>,
    /// In the order of their points.
    pub links: Vec<Link>,
    pub openings: Openings,
    /// By junction; [`Links::OPEN`] for those that the range does not cross.
    junction_stops: Vec<Stop>,
    crossed: Vec<u32>,
    has_pinned: bool,
    has_clash: bool,
}

/// What the links of one range are made from.
struct Source<'a> {
    live: &'a LiveIntervals,
    blocks: &'a Blocks,
    borders: &'a [Borders],
    value: VirtReg,
    accesses: &'a [Access],
    next_access: usize,
    scope: Scope,
    /// Keeps one register from each sudden exit to the end of its block, rather than bar the junction.
    holds_past_exits: bool,
}

/// The stop at which the next link starts.
#[derive(Clone, Copy)]
struct Departure {
    stop: Stop,
    reach: Point,
    start: Point,
    head_end: Point,
}

impl Links {
    /// The one stop of the kind [`StopKind::Open`].
    pub const OPEN: Stop = 0;

    /// Makes the graph of some segments of a value, with stops at some of the accesses in them.
    pub fn build(
        &mut self,
        (live, blocks): (&LiveIntervals, &Blocks),
        (value, is_per_lane): (VirtReg, bool),
        segments: &[Segment],
        accesses: &[Access],
        mut scope: Scope,
    ) {
        let borders = blocks.borders(is_per_lane);
        let mut holds_past_exits = false;
        loop {
            self.clear(2 * borders.len());
            let mut source =
                Source { live, blocks, borders, value, accesses, next_access: 0, scope, holds_past_exits };
            // A tied operand leaves out the middle of its instruction, but is one range all the same.
            let touch = |a: &Segment, b: &Segment| {
                a.end == b.start
                    || a.end == Point::middle(b.start.index())
                        && b.start.0 == a.end.0 + 1
                        && accesses.binary_search_by_key(&b.start.index(), |it| it.index).is_ok()
            };
            for run in segments.chunk_by(touch) {
                self.add_run(&mut source, run);
            }
            if scope == Scope::OpenJunctions && self.has_pinned {
                scope = Scope::All;
            } else if self.has_clash && !holds_past_exits {
                holds_past_exits = true;
            } else {
                break;
            }
        }
        if scope == Scope::OpenJunctions {
            for &junction in self.crossed.iter().filter(|&&junction| !self.openings.is_open(junction)) {
                self.stops[self.junction_stops[junction as usize] as usize] = StopKind::BarredJunction;
            }
        }
    }

    fn clear(&mut self, junction_count: usize) {
        for junction in self.crossed.drain(..) {
            self.junction_stops[junction as usize] = Self::OPEN;
        }
        if self.junction_stops.len() < junction_count {
            self.junction_stops.resize(junction_count, Self::OPEN);
        }
        self.stops.clear();
        self.stops.push(StopKind::Open);
        self.links.clear();
        (self.has_pinned, self.has_clash) = (false, false);
    }

    #[inline]
    fn junction(&mut self, junction: u32) -> Stop {
        let stop = &mut self.junction_stops[junction as usize];
        if *stop == Self::OPEN {
            *stop = self.stops.len() as Stop;
            self.stops.push(StopKind::Junction);
            self.crossed.push(junction);
        }
        *stop
    }

    fn constrain(&mut self, stop: Stop, constraint: StopKind) {
        self.has_pinned |= constraint == StopKind::PinnedJunction;
        match &mut self.stops[stop as usize] {
            kind @ StopKind::Junction => *kind = constraint,
            kind @ (StopKind::PinnedJunction | StopKind::BarredJunction) => {
                self.has_clash |= *kind != constraint
            }
            StopKind::Open | StopKind::Access(_) => {}
        }
    }

    fn add_run(&mut self, source: &mut Source<'_>, run: &[Segment]) {
        let numbering = source.live.numbering();
        let (run_start, run_end) = (run[0].start, run[run.len() - 1].end);
        let (mut position, last) =
            (numbering.position_at(run_start), numbering.position_at(run_end.previous()));
        while position <= last {
            // The blocks before this one are passed through.
            let next_access =
                source.accesses.get(source.next_access).map(|it| numbering.position_of_index(it.index));
            let eventful = next_access.map_or(last, |next| next.min(last));
            if numbering.start(position) >= run_start {
                if source.scope == Scope::All {
                    (position..eventful).for_each(|passed| self.pass_through(source, passed));
                } else if self.openings.any() {
                    for (passed, borders) in (position..eventful).zip(&source.borders[position..]) {
                        if self.openings.is_open(borders.entry) | self.openings.is_open(borders.exit) {
                            self.pass_through(source, passed);
                        }
                    }
                }
                position = eventful;
            }
            self.add_block(source, position, (run_start, run_end));
            position += 1;
        }
    }

    #[inline(always)]
    fn pass_through(&mut self, source: &Source<'_>, position: usize) {
        let (numbering, borders) = (source.live.numbering(), &source.borders[position]);
        let (start, end) = (numbering.start(position), numbering.end(position));
        let exit_gap = if borders.has_sudden_exit {
            source.gaps_before_sudden_exit(position).0
        } else {
            borders.last_gap
        };
        let (from, to) = (self.junction(borders.entry), self.junction(borders.exit));
        let (head_end, tail_start) = (Point::before(borders.first_gap), Point::before(exit_gap).max(start));
        self.links.push(Link {
            from,
            to,
            start,
            head_end,
            tail_start,
            end,
            reach: (start, end),
            cost: source.blocks.cost(position),
        });
    }

    fn add_block(&mut self, source: &mut Source<'_>, position: usize, (run_start, run_end): (Point, Point)) {
        let numbering = source.live.numbering();
        let (borders, cost) = (source.borders[position], source.blocks.cost(position));
        let (block_start, block_end) = (numbering.start(position), numbering.end(position));
        let (start, end) = (run_start.max(block_start), run_end.min(block_end));
        let first_gap = Point::before(borders.first_gap);
        let mut from = match start == block_start {
            true => {
                Departure { stop: self.junction(borders.entry), reach: start, start, head_end: first_gap }
            }
            false => Departure { stop: Self::OPEN, reach: start, start, head_end: start },
        };
        let link = |from: Departure, to: Stop, tail_start: Point, link_end: Point, reach: Point| Link {
            from: from.stop,
            to,
            start: from.start,
            head_end: from.head_end,
            tail_start,
            end: link_end,
            reach: (from.reach, reach),
            cost,
        };
        let leaves = end == block_end;
        let (exit_gap, last_gap) = match leaves && borders.has_sudden_exit {
            true => source.gaps_before_sudden_exit(position),
            false => (borders.last_gap, borders.last_gap),
        };
        let mut is_stuck = false;
        while let Some(access) =
            source.accesses.get(source.next_access).filter(|it| Point::before(it.index) < end)
        {
            let (index, writes) =
                (access.index, access.writes.any() || access.flags.contains(AccessFlags::DISCARDS));
            let stop = self.stops.len() as Stop;
            self.stops.push(StopKind::Access(source.next_access as u32));
            source.next_access += 1;
            if index < borders.first_gap {
                self.constrain(from.stop, StopKind::PinnedJunction);
            }
            // No store can follow a result on its way out of the block.
            is_stuck |= writes && index >= last_gap;
            let (enter, middle) = (Point::before(index.min(last_gap)).max(start), Point::middle(index));
            let leave = if writes { Point::after(index) } else { middle };
            self.links.push(link(from, stop, enter, middle, leave.min(end)));
            let head_end = if is_stuck { FOREVER } else { leave.max(first_gap) };
            from = Departure { stop, reach: enter, start: middle, head_end };
        }
        if leaves {
            let exit = self.junction(borders.exit);
            if is_stuck {
                self.constrain(exit, StopKind::PinnedJunction);
            } else if exit_gap < last_gap && from.reach > Point::before(exit_gap) {
                self.constrain(exit, StopKind::BarredJunction);
            }
            self.links.push(link(from, exit, Point::before(exit_gap).max(start), end, end));
        } else {
            self.links.push(link(from, Self::OPEN, FOREVER, end, end));
        }
    }
}

impl Source<'_> {
    /// The last gap for a move to the block's exit, and the last for a move to an access.
    #[cold]
    fn gaps_before_sudden_exit(&self, position: usize) -> (u32, u32) {
        let numbering = self.live.numbering();
        let last_gap = self.borders[position].last_gap;
        let taken = self
            .blocks
            .sudden_exits(position)
            .filter(|exit| self.live.lanes_at(self.value, numbering.start(exit.to)).any());
        let exit_gap = taken.map(|exit| exit.index).fold(last_gap, u32::min);
        let in_block = self.accesses[self.next_access..]
            .iter()
            .take_while(|it| it.index < numbering.end(position).index());
        let is_written_late = in_block.filter(|it| it.index >= exit_gap).any(|it| it.writes.any());
        (exit_gap, if self.holds_past_exits || is_written_late { exit_gap } else { last_gap })
    }
}
