//! Where a cell is stored.
//!
//! On each path from a write to a point where the cell gives up its register, there has to be a store.
//! The cheapest such set is a minimum cut between the stops at which the slot is stale and the others.

use smallvec::SmallVec;

use super::Run;
use crate::analysis::{Access, LiveIntervals, Point, Segment};
use crate::ir::Body;
use crate::passes::allocation::Allocation;
use crate::passes::splitting::{Cut, End, Link, LinkCosts, Links, NEVER, Scope, StopKind};
use crate::tables::{LaneMask, OpcodeId, VirtReg};

pub(super) type Gaps = SmallVec<[u32; 4]>;

#[derive(Default)]
pub(super) struct StorePlacer {
    /// Where the cell is in some register.
    segments: Vec<Segment>,
    writes: Vec<Access>,
    links: Links,
    cut: Cut,
}

impl Run<'_> {
    /// The gaps at which these lanes of a value are stored.
    pub(super) fn store_gaps(&mut self, body: &Body, value: VirtReg, lanes: LaneMask) -> Gaps {
        let is_per_lane = self.machine.class(body.class(value)).is_per_lane;
        self.allocation.blocks.survey(body, self.machine, self.live.numbering(), is_per_lane);
        self.state.stores.place(body, self.live, self.allocation, (value, lanes), is_per_lane)
    }
}

impl StorePlacer {
    fn place(
        &mut self,
        body: &Body,
        live: &LiveIntervals,
        allocation: &Allocation,
        (value, lanes): (VirtReg, LaneMask),
        is_per_lane: bool,
    ) -> Gaps {
        let Self { segments, writes, links, cut } = self;
        writes.clear();
        let is_resident = |index| allocation.at(value, Point::result(index)).is_some();
        writes.extend(
            live.accesses(value).iter().filter(|it| it.writes.overlaps(lanes) && is_resident(it.index)),
        );
        if writes.is_empty() {
            return Gaps::new();
        }
        segments.clear();
        segments
            .extend(allocation.of(value).iter().map(|it| it.segment).filter(|it| it.lanes.overlaps(lanes)));
        let mut drops = segments.iter().zip(segments.iter().skip(1).map(|next| next.start).chain([Point(0)]));
        let numbering = live.numbering();
        // The common case of a value that only moves between registers.
        if !drops.any(|(segment, next)| {
            segment.end != next
                && segment.end != numbering.end(numbering.position_at(segment.end.previous()))
                && live.lanes_at(value, segment.end).overlaps(lanes)
        }) {
            return Gaps::new();
        }
        links.build((live, &allocation.blocks), (value, is_per_lane), segments, writes, Scope::All);

        let is_undefined = |place: u32| {
            writes[place as usize].reads.is_empty()
                && body.opcode(live.numbering().inst(writes[place as usize].index)) == OpcodeId::IMPLICIT_DEF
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
        crossing.filter(may_need_store).map(|link| link.head_end.index()).collect()
    }
}
