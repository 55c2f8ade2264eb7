//! Where a cell is stored.
//!
//! On each path from a write to a point where the cell gives up its register, there has to be a store.
//! The cheapest such set is a minimum cut between the stops at which the slot is stale and the others.

use super::plan::Cell;
use crate::analysis::{Access, LiveIntervals, Point, Segment};
use crate::ir::Body;
use crate::passes::allocation::Allocation;
use crate::passes::splitting::{Cut, End, Link, LinkCosts, Links, NEVER, Scope, StopKind};
use crate::tables::OpcodeId;

#[derive(Default)]
pub(super) struct StorePlacer {
    /// The result.
    pub gaps: Vec<u32>,
    /// Where the cell is in some register.
    segments: Vec<Segment>,
    writes: Vec<Access>,
    links: Links,
    cut: Cut,
}

impl StorePlacer {
    pub fn place(
        &mut self,
        body: &Body,
        live: &LiveIntervals,
        allocation: &Allocation,
        cell: &Cell<'_>,
        is_per_lane: bool,
    ) {
        let (value, lanes) = (cell.value, cell.part.lanes);
        let Self { gaps, segments, writes, links, cut } = self;
        gaps.clear();
        writes.clear();
        let is_resident = |index| allocation.at(value, Point::result(index)).is_some();
        writes.extend(
            live.accesses(value).iter().filter(|it| it.writes.overlaps(lanes) && is_resident(it.index)),
        );
        if writes.is_empty() {
            return;
        }
        segments.clear();
        segments
            .extend(allocation.of(value).iter().map(|it| it.segment).filter(|it| it.lanes.overlaps(lanes)));
        links.build((live, &allocation.blocks), (value, is_per_lane), segments, writes, Scope::All);

        let is_undefined = |place: u32| {
            body.opcode(live.numbering().inst(writes[place as usize].index)) == OpcodeId::IMPLICIT_DEF
        };
        let end = |stop: u32| match links.stops[stop as usize] {
            StopKind::Open => End::OUT,
            StopKind::Access(place) if is_undefined(place) => End::OUT,
            StopKind::Access(_) => End::IN,
            _ => End::node(stop),
        };
        let may_need_store = |link: &&Link| match links.stops[link.to as usize] {
            _ if link.from == Links::OPEN => false,
            StopKind::Open => live.lanes_at(value, link.end).overlaps(lanes),
            StopKind::Access(_) => false,
            _ => true,
        };
        cut.reset(links.stops.len());
        for link in links.links.iter().filter(may_need_store) {
            let leaving = if link.head_end <= link.end { link.cost } else { NEVER };
            cut.link(end(link.from), end(link.to), LinkCosts { entering: 0.0, leaving, staying: 0.0 });
        }
        cut.solve();
        let crossing =
            links.links.iter().filter(|link| cut.is_in(end(link.from)) && !cut.is_in(end(link.to)));
        gaps.extend(crossing.filter(may_need_store).map(|link| link.head_end.index()));
    }
}
