//! Choosing where a piece that has found no register is to have one.
//!
//! If at some points no register is free, the cause is *pressure*, and the piece leaves for its slot around
//! them. At first such points may be kept for a price, in the hope that the new piece around them weighs
//! enough to evict what is there. Otherwise the cause is *fragmentation*: the piece takes one register
//! wherever that pays (see `region`), and the rest is left to others.

use super::Run;
use super::carve::Colour;
use super::obstacles::Obstacles;
use super::pieces::PieceId;
use crate::analysis::lifetimes::lanes_at;
use crate::analysis::{AccessFlags, Point, Segment};
use crate::passes::splitting::{Cut, End, Link, LinkCosts, Links, NEVER, Scope, StopKind};
use crate::pipeline::SplitReason;

/// A value is split again and again for as long as this many passes over it take; then it is spilled.
const MAX_PASSES: u32 = 12;
const MIN_WORK: u32 = 200;
/// The points from which a value that can be computed anywhere is not worth splitting by region.
const HUGE_LENGTH: u32 = 4 * 5000;
/// The blocks for each access from which a cold value is not either.
const THIN_BLOCKS: usize = 20;

/// The points for each access from which a range is so sparse that a reload more or less does not matter.
const SPARSE_LENGTH: u32 = 4 * 2000;
/// Such ranges are spilled unseen once those before them would have filled every register this many times over.
const MAX_SPARSE_FILLS: u64 = 4;
const MAX_HOT_SPARSE_FILLS: u64 = 16;
/// A value that can be computed anywhere is computed at each read, if that costs at most this many times
/// what computing it once does.
const MAX_RECOMPUTING: f32 = 3.0;
/// The splits of one value that may keep obstacles, and the price of one, as a multiple of the piece's weight.
const MAX_HOPEFUL_DEPTH: u8 = 2;
const OBSTACLE_PRICE: f32 = 4.0;
/// The points between two accesses that are near enough to share a reload at the cost of an eviction.
const SHORT_LINK: u32 = 4 * 100;
/// Such a link is nearly always worth a try, and trying is cheap, so it may go on for more splits.
const SHORT_LINK_DISCOUNT: f32 = 0.06;
const MAX_CAUTIOUS_DEPTH: u8 = 5;
/// An access is hot if it costs this many times what the start of its range does.
const HOT_RATIO: f32 = 2.0;
/// The costs of a copy, and of leaving a register when the slot may be stale, as shares of a reload's.
const COPY_SHARE: f32 = 0.4;
const STORE_SHARE: f32 = 0.5;
/// The share of the cost of saving a register that its first value is charged: later ones use it for free.
const SAVING_SHARE: f32 = 0.2;

/// The state of a split, kept for its memory.
#[derive(Default)]
pub(super) struct Splitter {
    pub links: Links,
    pub obstacles: Obstacles,
    /// All the points of the piece.
    covered: Obstacles,
    pub cut: Cut,
    /// By stop: what it is in the cut.
    pub ends: Vec<End>,
    pub stop_colours: Vec<Colour>,
    pub link_colours: Vec<Colour>,
    /// By link: whether it keeps a register if both its ends have one.
    pub is_worth_keeping: Vec<bool>,
}

/// What the choice of a region is charged.
#[derive(Clone, Copy)]
struct Prices {
    /// For each point of a link that has an obstacle.
    obstacle: f32,
    /// Only short links between accesses, without a call, may keep their obstacles.
    is_cautious: bool,
    /// For leaving a register, as a share of an instruction's cost.
    store_share: f32,
    /// For the first store, as a share of an instruction's cost; nothing if the value is stored anyway.
    first_store: f32,
}

impl Splitter {
    pub fn clear_colours(&mut self) {
        self.stop_colours.clear();
        self.stop_colours.resize(self.links.stops.len(), Colour::Slot);
        self.link_colours.clear();
        self.link_colours.resize(self.links.links.len(), Colour::Slot);
    }

    /// Keeps out the ends of a link that cannot even have their own parts of it.
    #[inline]
    pub fn bar_obstructed_ends(cut: &mut Cut, obstacles: &Obstacles, link: &Link, (from, to): (End, End)) {
        if obstacles.any_in(link.reach.0, link.first_gap().min(link.reach.1)) {
            cut.reward(from, -NEVER);
        }
        if obstacles.any_in(link.tail_start.max(link.reach.0), link.reach.1) {
            cut.reward(to, -NEVER);
        }
    }

    /// Gives `colour` to what the solved cut has in, unless it has one.
    pub fn paint(&mut self, colour: Colour) {
        for (old, &end) in self.stop_colours.iter_mut().zip(&self.ends) {
            *old = if *old == Colour::Slot && self.cut.is_in(end) { colour } else { *old };
        }
        let has_colour = |stop: u32| self.stop_colours[stop as usize] != Colour::Slot;
        for ((old, link), &is_kept) in
            self.link_colours.iter_mut().zip(&self.links.links).zip(&self.is_worth_keeping)
        {
            *old = if is_kept & has_colour(link.from) & has_colour(link.to) & (*old == Colour::Slot) {
                colour
            } else {
                *old
            };
        }
    }
}

impl Run<'_> {
    /// Replaces a piece, which has been measured, by smaller ones.
    #[inline(never)]
    pub(super) fn split(&mut self, id: PieceId) {
        let value = self.pieces[id].value;
        let reason = if self.footprint.calls.any() { SplitReason::Call } else { SplitReason::Pressure };
        self.values[value.index()].reason.get_or_insert(reason);
        let size = self.live.accesses(value).len() + self.live.numbering().block_count();
        let has_time =
            self.values[value.index()].work <= (size as u32).saturating_mul(MAX_PASSES).max(MIN_WORK);
        if !has_time
            || self.pieces.accesses(id).is_empty()
            || self.is_sparse(id) && !self.has_hot_access(id)
            || self.is_better_recomputed(id)
        {
            return self.spill_everywhere(id);
        }
        let is_huge_constant = self.is_rematerialized(value) && self.pieces.length(id) > HUGE_LENGTH;
        if !self.split_by_cut(id, is_huge_constant || self.is_thin(id)) {
            self.isolate_accesses(id);
        }
    }

    /// Spills a whole value that is not worth measuring, and says whether it was one. Measuring takes time for
    /// each point, so many long values would make it quadratic.
    #[inline]
    pub(super) fn spill_unseen(&mut self, id: PieceId) -> bool {
        let (start, end) = self.pieces.extent(id);
        let piece = &self.pieces[id];
        let is_unseen = || piece.depth == 0 && piece.cascade == 0 && !piece.has_failed;
        if end.0 - start.0 <= SPARSE_LENGTH || !is_unseen() || !self.is_sparse(id) {
            return false;
        }
        let info = self.machine.class(self.pieces[id].class);
        self.sparse_points += u64::from(self.pieces.length(id)) / info.order.len().max(1) as u64;
        let all_points = u64::from(Point::before(self.live.numbering().index_count() as u32).0);
        let fills = if self.has_hot_access(id) { MAX_HOT_SPARSE_FILLS } else { MAX_SPARSE_FILLS };
        let is_surplus = self.sparse_points > fills * all_points && info.spill.is_some();
        if is_surplus {
            self.values[self.pieces[id].value.index()].reason.get_or_insert(SplitReason::Pressure);
            self.spill_everywhere(id);
        }
        is_surplus
    }

    fn is_sparse(&self, id: PieceId) -> bool {
        let access_count = self.pieces.accesses(id).len().max(1) as u32;
        self.pieces.length(id) / access_count > SPARSE_LENGTH
    }

    /// Whether a cut over all its blocks would take long, and save few and cold reloads.
    fn is_thin(&self, id: PieceId) -> bool {
        let position = |point| self.live.numbering().position_at(point);
        let spans =
            self.pieces.segments(id).iter().map(|it| position(it.end.previous()) - position(it.start));
        spans.sum::<usize>() > THIN_BLOCKS * self.pieces.accesses(id).len() && !self.has_hot_access(id)
    }

    fn spill_everywhere(&mut self, id: PieceId) {
        self.open_junctions(id, true);
        self.build_links(id, Scope::OpenJunctions);
        self.isolate_accesses(id);
    }

    pub(super) fn build_links(&mut self, id: PieceId, scope: Scope) {
        let (value, is_per_lane) =
            (self.pieces[id].value, self.machine.class(self.pieces[id].class).is_per_lane);
        self.blocks.survey(self.body, self.machine, self.live.numbering(), is_per_lane);
        let (segments, accesses) = (self.pieces.segments(id), self.pieces.accesses(id));
        self.splitter.links.build((self.live, self.blocks), (value, is_per_lane), segments, accesses, scope);
        let work = &mut self.values[value.index()].work;
        *work = work.saturating_add(self.splitter.links.links.len() as u32);
        self.link_count += self.splitter.links.links.len() as u64;
    }

    /// Whether computing the piece before each read costs little more than computing it once does.
    fn is_better_recomputed(&mut self, id: PieceId) -> bool {
        let (value, numbering) = (self.pieces[id].value, self.live.numbering());
        let Some(write) = self.live.only_write(value).filter(|_| self.is_rematerialized(value)) else {
            return false;
        };
        let reads = self.pieces.accesses(id).iter().filter(|access| access.index != write);
        reads.map(|read| self.blocks.cost_at(numbering, read.index)).sum::<f32>()
            <= self.blocks.cost_at(numbering, write) * MAX_RECOMPUTING
    }

    fn split_by_cut(&mut self, id: PieceId, stays_in_blocks: bool) -> bool {
        let (piece, info) = (self.pieces[id].clone(), self.machine.class(self.pieces[id].class));
        let prices = self.prices(id);
        self.splitter.obstacles.find_for_class(self.matrix, self.tables, self.footprint, info);
        if !self.splitter.obstacles.is_empty() || stays_in_blocks {
            let obstacle = OBSTACLE_PRICE * piece.weight / info.spill_weight_scale as f32;
            if !stays_in_blocks && self.may_evict_once_split(id) {
                self.build_links(id, Scope::All);
                return self.split_around_obstacles(id, Prices { obstacle, ..prices })
                    || self.split_around_obstacles(id, prices);
            }
            self.open_junctions(id, stays_in_blocks);
            self.build_links(id, Scope::OpenJunctions);
            let cautious = Prices { obstacle: obstacle * SHORT_LINK_DISCOUNT, is_cautious: true, ..prices };
            return piece.depth < MAX_CAUTIOUS_DEPTH && self.split_around_obstacles(id, cautious)
                || self.split_around_obstacles(id, prices);
        }
        self.build_links(id, Scope::All);
        if self.obstruct_fragmented_links(id) && self.split_around_obstacles(id, prices) {
            return true;
        }
        let candidates = self.promising_regs(id);
        if let Some(reg) = self.colour_for_best_reg(id, &candidates) {
            self.splitter.obstacles.clear();
            self.colour_rest(id, prices);
            if self.carve(id, Some(reg)) {
                return true;
            }
        }
        self.splitter.obstacles.find(
            self.matrix,
            self.tables,
            self.footprint,
            candidates.get(..1).unwrap_or_default(),
        );
        self.split_around_obstacles(id, prices)
    }

    /// Spills a cold value, which has been measured, if that is cheaper than saving another register.
    pub(super) fn split_to_spare_saving(&mut self, id: PieceId) -> bool {
        let (value, info) = (self.pieces[id].value, self.machine.class(self.pieces[id].class));
        if info.spill.is_none() || self.access_cost(id) >= SAVING_SHARE * 2.0 * self.blocks.cost(0) {
            return false;
        }
        let unsaved: Vec<_> = info.order.iter().copied().filter(|&reg| !self.needs_saving(reg)).collect();
        self.splitter.obstacles.find(self.matrix, self.tables, self.footprint, &unsaved);
        if self.splitter.obstacles.is_empty() {
            return false;
        }
        self.open_junctions(id, false);
        self.build_links(id, Scope::OpenJunctions);
        let prices = self.prices(id);
        let is_split = self.split_around_obstacles(id, prices);
        self.values[value.index()].reason = is_split.then_some(SplitReason::CalleeSavedCost);
        is_split
    }

    /// Puts an obstacle in each link between two accesses that no single register can serve, and says whether
    /// there are any. Within a link a value cannot change registers.
    fn obstruct_fragmented_links(&mut self, id: PieceId) -> bool {
        let order = &self.machine.class(self.pieces[id].class).order;
        let Splitter { links, obstacles, .. } = &mut *self.splitter;
        let is_access = |stop: u32| matches!(links.stops[stop as usize], StopKind::Access(_));
        for link in links
            .links
            .iter()
            .filter(|it| is_access(it.from) && is_access(it.to) && it.head_end < it.tail_start)
        {
            let lanes = lanes_at(self.pieces.segments(id), link.head_end);
            let segment = Segment { start: link.reach.0, end: link.reach.1, lanes };
            self.matrix.outline(self.other_footprint, &[segment], self.pieces[id].class);
            self.other_footprint.calls = self.matrix.calls(&self.other_footprint.patches);
            if !order.iter().rev().any(|&reg| self.matrix.is_free(self.tables, reg, self.other_footprint)) {
                obstacles.add(link.head_end);
            }
        }
        !obstacles.is_empty()
    }

    fn has_hot_access(&self, id: PieceId) -> bool {
        let numbering = self.live.numbering();
        let hot = self.blocks.cost(numbering.position_at(self.pieces.extent(id).0)) * HOT_RATIO;
        self.pieces.accesses(id).iter().any(|access| self.blocks.cost_at(numbering, access.index) > hot)
    }

    /// Whether a part of the piece could weigh much more than all of it does, and have a use for that.
    fn may_evict_once_split(&self, id: PieceId) -> bool {
        let mut order = self.machine.class(self.pieces[id].class).order.iter();
        self.pieces[id].depth < MAX_HOPEFUL_DEPTH
            && self.has_hot_access(id)
            && order.rfind(|&&reg| self.matrix.survives(self.tables, reg, self.footprint.calls)).is_some()
    }

    /// Opens the junctions from which the piece can get to an access without an obstacle, or else none.
    fn open_junctions(&mut self, id: PieceId, stays_in_blocks: bool) {
        let (numbering, is_per_lane) =
            (self.live.numbering(), self.machine.class(self.pieces[id].class).is_per_lane);
        self.blocks.survey(self.body, self.machine, numbering, is_per_lane);
        let Splitter { links, obstacles, covered, .. } = &mut *self.splitter;
        links.openings.close_all(numbering);
        if stays_in_blocks {
            return;
        }
        covered.set(self.matrix, self.footprint);
        let is_clear = |start: Point, end: Point| {
            covered.any_in(start, Point(start.0 + 1)) && !obstacles.any_in(start, end)
        };
        let is_stored_often = self.live.only_write(self.pieces[id].value).is_none();
        for access in self.pieces.accesses(id) {
            let position = numbering.position_of_index(access.index);
            if is_clear(numbering.start(position), Point::middle(access.index)) {
                links.openings.open_entry(self.blocks, is_per_lane, position);
            }
            if is_stored_often && access.writes.any() {
                links.openings.open_exit(self.blocks, is_per_lane, position);
            }
        }
        links.openings.spread_back(self.blocks, is_per_lane, |position| {
            is_clear(numbering.start(position), numbering.end(position))
        });
    }

    fn split_around_obstacles(&mut self, id: PieceId, prices: Prices) -> bool {
        self.splitter.clear_colours();
        self.colour_rest(id, prices);
        self.carve(id, None)
    }

    fn prices(&mut self, id: PieceId) -> Prices {
        let value = self.pieces[id].value;
        let is_stored_anyway = self.is_rematerialized(value) || self.values[value.index()].is_spilled;
        Prices {
            obstacle: NEVER,
            is_cautious: false,
            // A value with one write is stored once, however often it leaves a register.
            store_share: if self.live.only_write(value).is_some() { 0.0 } else { STORE_SHARE },
            first_store: if is_stored_anyway { 0.0 } else { 1.0 },
        }
    }

    /// Decides which of the stops and links that have no colour yet get some register.
    fn colour_rest(&mut self, id: PieceId, prices: Prices) {
        let accesses = self.pieces.accesses(id);
        let Splitter { links, obstacles, cut, ends, stop_colours, is_worth_keeping, .. } =
            &mut *self.splitter;
        ends.clear();
        ends.extend(links.stops.iter().zip(&*stop_colours).zip(0..).map(
            |((&kind, &colour), stop)| match kind {
                _ if colour != Colour::Slot => End::IN,
                StopKind::Junction => End::node(stop),
                StopKind::Open | StopKind::BarredJunction => End::OUT,
                StopKind::Access(place) if accesses[place as usize].flags.contains(AccessFlags::FAKE) => {
                    End::node(stop)
                }
                StopKind::Access(_) | StopKind::PinnedJunction => End::IN,
            },
        ));
        cut.reset(ends.len());
        is_worth_keeping.clear();
        let is_short = |link: &Link, from, to| {
            (from, to) == (End::IN, End::IN)
                && link.end.0.saturating_sub(link.start.0) <= SHORT_LINK
                && !self.matrix.has_call_in(link.reach.0, link.reach.1)
        };
        for link in &links.links {
            let (from, to) = (ends[link.from as usize], ends[link.to as usize]);
            let copies =
                |stop: u32| if stop_colours[stop as usize] == Colour::Chosen { COPY_SHARE } else { 0.0 };
            let mut costs = LinkCosts {
                entering: link.cost,
                leaving: link.cost * prices.store_share,
                staying: link.cost * (copies(link.from) + copies(link.to)),
            };
            let mut limit = costs.entering + costs.leaving;
            if !obstacles.any_in(link.reach.0, link.reach.1) {
                limit += link.cost * prices.first_store;
            } else if prices.obstacle < NEVER && (!prices.is_cautious || is_short(link, from, to)) {
                costs.staying +=
                    prices.obstacle * link.tail_start.min(link.end).0.saturating_sub(link.head_end.0) as f32;
            } else {
                costs.staying = NEVER;
                Splitter::bar_obstructed_ends(cut, obstacles, link, (from, to));
            }
            is_worth_keeping.push(costs.staying < limit);
            cut.link(from, to, costs);
        }
        cut.solve();
        self.splitter.paint(Colour::Rest);
    }

    /// Leaves the piece in its slot wherever it can be.
    fn isolate_accesses(&mut self, id: PieceId) {
        let (splitter, accesses) = (&mut *self.splitter, self.pieces.accesses(id));
        splitter.clear_colours();
        for (colour, &kind) in splitter.stop_colours.iter_mut().zip(&splitter.links.stops) {
            *colour = match kind {
                StopKind::Access(place) if accesses[place as usize].flags.contains(AccessFlags::FAKE) => {
                    Colour::Slot
                }
                StopKind::Access(_) | StopKind::PinnedJunction => Colour::Minimal,
                StopKind::Open | StopKind::Junction | StopKind::BarredJunction => Colour::Slot,
            };
        }
        self.carve(id, None);
    }
}
