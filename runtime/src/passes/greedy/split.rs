//! Choosing where a piece that has found no register is to have one.
//!
//! If some of its links have no free register, the cause is *pressure*, and the piece leaves for its slot
//! around them. At first such a link may be kept for a price, in the hope that the new piece around it
//! weighs enough to evict what is there. If every link has some free register, the cause is
//! *fragmentation*: the piece takes one register wherever that pays, and the rest is left to others.

use super::Run;
use super::carve::Colour;
use super::matrix::{Calls, patches};
use super::pieces::PieceId;
use crate::analysis::{AccessFlags, Point};
use crate::passes::splitting::{End, Link, LinkCosts, Links, NEVER, Stop, StopKind, tune};
use crate::pipeline::SplitReason;
use crate::tables::{LaneMask, PhysReg};

/// A value is split again and again for as long as this many passes over it take; then it is spilled.
const MAX_PASSES: u32 = 12;
const MIN_WORK: u32 = 200;
/// The points from which a value that can be computed anywhere is not worth splitting by region.
const HUGE_LENGTH: u32 = 4 * 5000;

/// What the registers have to offer a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Room {
    Free,
    /// Only by eviction.
    Taken,
    /// A call clobbers them all.
    Clobbered,
}

/// The state of a split, kept for its memory.
#[derive(Default)]
pub(super) struct Splitter {
    pub links: Links,
    /// By link.
    rooms: Vec<(Room, Calls)>,
    /// The registers that the piece may have.
    regs: Vec<PhysReg>,
    /// The register that was free last.
    latest_free: usize,
    ends: Vec<End>,
    pub stop_colours: Vec<Colour>,
    pub link_colours: Vec<Colour>,
    /// What a store would cost at most, and the share of its cost that leaving a register is charged.
    store_costs: (f32, f32),
    /// The share of an instruction's cost that entering a register is charged.
    reload_share: f32,
}

impl Splitter {
    #[inline]
    fn costs(&self, link: &Link, staying: f32) -> LinkCosts {
        let (limit, share) = self.store_costs;
        LinkCosts { entering: link.cost * self.reload_share, leaving: link.cost.min(limit) * share, staying }
    }

    #[inline]
    fn end(&self, stop: Stop) -> End {
        self.ends[stop as usize]
    }
}

impl Run<'_> {
    /// Replaces a piece by smaller ones.
    pub(super) fn split(&mut self, id: PieceId) {
        let (value, depth) = (self.pieces[id].value, self.pieces[id].depth);
        self.prepare_split(id);
        let reason = if self.footprint.calls.any() { SplitReason::Call } else { SplitReason::Pressure };
        let is_huge_constant = self.is_rematerialized(value) && self.pieces.length(id) > HUGE_LENGTH;
        let size = (self.live.accesses(value).len()
            + self.live.segments(value).len()
            + self.live.numbering().block_count()) as u32;
        let state = &mut self.values[value.index()];
        state.reason.get_or_insert(reason);
        state.work = state.work.saturating_add(self.splitter.links.links.len() as u32);
        if state.work <= size.saturating_mul(MAX_PASSES).max(MIN_WORK) && depth < u8::MAX {
            if self.probe() || is_huge_constant {
                let price = tune(4, 2.0) * self.pieces[id].weight
                    / self.machine.class(self.pieces[id].class).spill_weight_scale as f32;
                let prices = [price, NEVER];
                for &price in &prices[usize::from(depth >= tune(5, 2.0) as u8 || is_huge_constant)..] {
                    self.splitter.stop_colours.fill(Colour::Slot);
                    self.splitter.link_colours.fill(Colour::Slot);
                    self.colour_rest(id, price, is_huge_constant);
                    if self.carve(id, None) {
                        return;
                    }
                }
            } else if let Some(reg) = self.colour_for_best_reg(id) {
                self.colour_rest(id, NEVER, false);
                if self.carve(id, Some(reg)) {
                    return;
                }
            }
        }
        self.isolate_accesses(id);
    }

    fn prepare_split(&mut self, id: PieceId) {
        let (value, info) = (self.pieces[id].value, self.machine.class(self.pieces[id].class));
        let numbering = self.live.numbering();
        self.blocks.survey(self.body, self.machine, numbering, info.is_per_lane);
        let is_rematerialized = self.is_rematerialized(value);
        let splitter = &mut self.splitter;
        splitter.links.build(
            (self.live, &self.blocks),
            (value, info.is_per_lane),
            self.pieces.segments(id),
            self.pieces.accesses(id),
        );
        splitter.regs.clear();
        splitter.regs.extend_from_slice(&info.order);
        splitter.latest_free = 0;
        splitter.stop_colours.clear();
        splitter.stop_colours.resize(splitter.links.stops.len(), Colour::Slot);
        splitter.link_colours.clear();
        splitter.link_colours.resize(splitter.links.links.len(), Colour::Slot);
        splitter.reload_share = 1.0;
        // A value with one write is stored once, however often it leaves a register.
        splitter.store_costs = match self.live.only_write(value) {
            _ if is_rematerialized => (0.0, 0.0),
            Some(_) if self.values[value.index()].is_spilled => (0.0, 0.0),
            Some(index) => (self.blocks.cost_at(numbering, index), tune(6, 0.1)),
            None => (NEVER, tune(7, 0.5)),
        };
    }

    /// Finds the room in each link, and says whether some link between two stops has none.
    fn probe(&mut self) -> bool {
        self.splitter.rooms.clear();
        let mut lacks_room = false;
        for place in 0..self.splitter.links.links.len() {
            let link = self.splitter.links.links[place];
            let room = match link.from == Links::OPEN || link.to == Links::OPEN {
                true => (Room::Free, self.matrix.calls(patches(link.reach, link.lanes))),
                false => self.room(link.reach, link.lanes),
            };
            lacks_room |= room.0 != Room::Free;
            self.splitter.rooms.push(room);
        }
        lacks_room
    }

    #[inline]
    fn room(&mut self, points: (Point, Point), lanes: LaneMask) -> (Room, Calls) {
        let patches = patches(points, lanes);
        let calls = self.matrix.calls(patches.clone());
        let Splitter { regs, latest_free, .. } = &mut self.splitter;
        let mut room = Room::Clobbered;
        for place in (*latest_free..regs.len()).chain(0..*latest_free) {
            if self.matrix.survives(self.tables, regs[place], calls) {
                if self.matrix.is_vacant(self.tables, regs[place], patches.clone()) {
                    *latest_free = place;
                    return (Room::Free, calls);
                }
                room = Room::Taken;
            }
        }
        (room, calls)
    }

    /// Decides which of the stops and links that have no colour yet get some register. A link without a
    /// free one costs `price` for each point.
    fn colour_rest(&mut self, id: PieceId, price: f32, stays_in_blocks: bool) {
        let accesses = self.pieces.accesses(id);
        let splitter = &mut self.splitter;
        splitter.ends.clear();
        splitter.ends.extend(splitter.links.stops.iter().enumerate().map(|(stop, &kind)| match kind {
            _ if splitter.stop_colours[stop] != Colour::Slot => End::In,
            StopKind::Open | StopKind::BarredJunction => End::Out,
            StopKind::Access(place) if accesses[place as usize].flags.contains(AccessFlags::FAKE) => {
                End::Node(stop as u32)
            }
            StopKind::Access(_) | StopKind::PinnedJunction => End::In,
            StopKind::Junction if stays_in_blocks => End::Out,
            StopKind::Junction => End::Node(stop as u32),
        }));
        self.cut.reset(splitter.ends.len());
        let (copy_share, rent) = (tune(8, 0.5), tune(9, 0.0) * self.pieces[id].weight);
        let staying = |splitter: &Splitter, place: usize| {
            let link = &splitter.links.links[place];
            let is_chosen = |stop: Stop| f32::from(splitter.stop_colours[stop as usize] == Colour::Chosen);
            let copies = (is_chosen(link.from) + is_chosen(link.to)) * copy_share * link.cost;
            let length = link.tail_start.0.min(link.end.0).saturating_sub(link.head_end.0) as f32;
            copies
                + match splitter.rooms[place].0 {
                    Room::Free => rent * length,
                    Room::Taken if price < NEVER => price * length,
                    Room::Taken | Room::Clobbered => NEVER,
                }
        };
        for place in 0..self.splitter.links.links.len() {
            let link = self.splitter.links.links[place];
            let (from, to) = (self.splitter.end(link.from), self.splitter.end(link.to));
            let staying = staying(&self.splitter, place);
            if staying >= NEVER {
                self.bar_blocked_ends(&link, |run, points| {
                    run.room(points, link.lanes).0 == Room::Free
                        || price < NEVER && run.room(points, link.lanes).0 == Room::Taken
                });
            }
            self.cut.link(from, to, self.splitter.costs(&link, staying));
        }
        self.cut.solve();
        let splitter = &mut self.splitter;
        for (colour, &end) in splitter.stop_colours.iter_mut().zip(&splitter.ends) {
            if *colour == Colour::Slot && self.cut.is_in(end) {
                *colour = Colour::Rest;
            }
        }
        let is_spilled = self.values[self.pieces[id].value.index()].is_spilled;
        for (place, link) in splitter.links.links.iter().enumerate() {
            let both_in = self.cut.is_in(splitter.end(link.from)) && self.cut.is_in(splitter.end(link.to));
            let LinkCosts { entering, leaving, staying } = splitter.costs(link, staying(splitter, place));
            let spill = if is_spilled { 0.0 } else { link.cost };
            let is_kept = staying < entering + leaving
                || staying < NEVER && splitter.rooms[place].0 == Room::Free && staying < entering + spill;
            if both_in && is_kept && splitter.link_colours[place] == Colour::Slot {
                splitter.link_colours[place] = Colour::Rest;
            }
        }
    }

    /// Keeps out the ends of a link that cannot even have their own parts of it.
    #[inline]
    fn bar_blocked_ends(&mut self, link: &Link, mut is_free: impl FnMut(&mut Self, (Point, Point)) -> bool) {
        let head = (link.reach.0, link.first_gap().min(link.reach.1));
        let tail = (link.tail_start.max(link.reach.0), link.reach.1);
        for (stop, points) in [(link.from, head), (link.to, tail)] {
            let end = self.splitter.end(stop);
            if matches!(end, End::Node(_)) && !is_free(self, points) {
                self.cut.reward(end, -NEVER);
            }
        }
    }

    /// Finds the register that can serve the piece best, and colours where it does.
    fn colour_for_best_reg(&mut self, id: PieceId) -> Option<PhysReg> {
        let mut best = (0.0, None);
        for reg in self.promising_regs(id) {
            let gain = self.cut_for_reg(id, reg);
            if gain > best.0 {
                best = (gain, Some(reg));
                let splitter = &mut self.splitter;
                let colour = |is_in| if is_in { Colour::Chosen } else { Colour::Slot };
                for (stop_colour, &end) in splitter.stop_colours.iter_mut().zip(&splitter.ends) {
                    *stop_colour = colour(self.cut.is_in(end));
                }
                for place in 0..self.splitter.links.links.len() {
                    let link = &self.splitter.links.links[place];
                    let both_in = self.cut.is_in(self.splitter.end(link.from))
                        && self.cut.is_in(self.splitter.end(link.to));
                    self.splitter.link_colours[place] = colour(both_in && self.is_link_free(place, reg));
                }
            }
        }
        best.1
    }

    #[inline]
    fn is_link_free(&self, place: usize, reg: PhysReg) -> bool {
        let link = &self.splitter.links.links[place];
        self.matrix.survives(self.tables, reg, self.splitter.rooms[place].1)
            && self.matrix.is_vacant(self.tables, reg, patches(link.reach, link.lanes))
    }

    /// The few registers that are taken in the fewest and coldest links.
    fn promising_regs(&self, id: PieceId) -> impl Iterator<Item = PhysReg> + use<> {
        let hints = self.hints(id);
        let count = tune(10, 2.0) as usize;
        let mut best = smallvec::SmallVec::<[(f32, PhysReg); 8]>::new();
        // The later ones are callee-saved and likelier to be good, which lets the others be given up early.
        for &reg in self.splitter.regs.iter().rev() {
            let limit = best.get(count - 1).map_or(f32::INFINITY, |worst| worst.0);
            let mut loss = -hints.iter().find(|hint| hint.0 == reg).map_or(0.0, |hint| hint.1);
            let is_good = self.splitter.links.links.iter().enumerate().all(|(place, link)| {
                if !self.is_link_free(place, reg) {
                    loss += link.cost;
                }
                loss <= limit
            });
            if is_good {
                best.insert(best.partition_point(|other| other.0 < loss), (loss, reg));
                best.truncate(count);
            }
        }
        best.into_iter().map(|(_, reg)| reg)
    }

    /// Cuts out the region in which a register is worth taking, and returns what that gains.
    fn cut_for_reg(&mut self, id: PieceId, reg: PhysReg) -> f32 {
        let splitter = &mut self.splitter;
        splitter.ends.clear();
        splitter.ends.extend(splitter.links.stops.iter().enumerate().map(|(stop, &kind)| match kind {
            StopKind::Open | StopKind::BarredJunction => End::Out,
            _ => End::Node(stop as u32),
        }));
        self.cut.reset(splitter.ends.len());
        let leaving_share = tune(11, 1.0);
        for place in 0..self.splitter.links.links.len() {
            let link = self.splitter.links.links[place];
            let (from, to) = (self.splitter.end(link.from), self.splitter.end(link.to));
            let is_free = self.is_link_free(place, reg);
            if !is_free {
                self.bar_blocked_ends(&link, |run, points| {
                    let patches = patches(points, link.lanes);
                    run.matrix.survives(run.tables, reg, run.matrix.calls(patches.clone()))
                        && run.matrix.is_vacant(run.tables, reg, patches)
                });
            }
            let mut costs = LinkCosts {
                entering: link.cost,
                leaving: link.cost * leaving_share,
                staying: if is_free { 0.0 } else { NEVER },
            };
            if link.to == Links::OPEN {
                costs.leaving = 0.0;
            }
            if link.from == Links::OPEN {
                costs.entering = 0.0;
            }
            self.cut.link(from, to, costs);
            if let StopKind::Access(place) = self.splitter.links.stops[link.to as usize] {
                let access = self.pieces.accesses(id)[place as usize];
                let is_real = !access.flags.contains(AccessFlags::FAKE);
                self.cut.reward(to, if is_real { link.cost * tune(12, 1.0) } else { 0.0 });
            }
        }
        self.cut.solve()
    }

    /// Leaves the piece in its slot wherever it can be.
    fn isolate_accesses(&mut self, id: PieceId) {
        let (splitter, accesses) = (&mut self.splitter, self.pieces.accesses(id));
        for (colour, &kind) in splitter.stop_colours.iter_mut().zip(&splitter.links.stops) {
            *colour = match kind {
                StopKind::Access(place) if accesses[place as usize].flags.contains(AccessFlags::FAKE) => {
                    Colour::Slot
                }
                StopKind::Access(_) | StopKind::PinnedJunction => Colour::Minimal,
                StopKind::Open | StopKind::Junction | StopKind::BarredJunction => Colour::Slot,
            };
        }
        splitter.link_colours.fill(Colour::Slot);
        self.carve(id, None);
    }
}
