//! The region in which a piece is to have one given register.

use smallvec::SmallVec;

use super::Run;
use super::carve::Colour;
use super::pieces::PieceId;
use super::split::Splitter;
use crate::analysis::{Access, AccessFlags, Point};
use crate::ir::AnyReg;
use crate::passes::splitting::{End, LinkCosts, Links, NEVER, Scope, StopKind, tune};
use crate::pipeline::SplitReason;
use crate::tables::PhysReg;

pub(super) type Candidates = SmallVec<[PhysReg; 8]>;

impl Run<'_> {
    /// The few registers that are taken in the fewest and coldest of the piece's blocks, the best first.
    pub(super) fn promising_regs(&mut self, id: PieceId) -> Candidates {
        let (hints, numbering) = (self.hints(id), self.live.numbering());
        let (count, passing_share) = (tune(10, 2.0) as usize, tune(18, 0.3));
        let mut best = SmallVec::<[(f32, PhysReg); 8]>::new();
        let mut clobbered_count = 0;
        for &reg in self.machine.class(self.pieces[id].class).order.iter().rev() {
            // Registers that a call clobbers differ little.
            let is_plain = !self.matrix.survives(self.tables, reg, self.footprint.calls)
                && hints.iter().all(|hint| hint.0 != reg);
            clobbered_count += usize::from(is_plain);
            if is_plain && clobbered_count > tune(22, 3.0) as usize {
                continue;
            }
            let limit = best.get(count - 1).map_or(f32::INFINITY, |worst| worst.0);
            let mut loss = -hints.iter().find(|hint| hint.0 == reg).map_or(0.0, |hint| hint.1);
            let mut accesses = self.pieces.accesses(id);
            self.splitter.obstacles.find_in_order(self.matrix, self.tables, self.footprint, reg);
            self.splitter.obstacles.walk(|point| {
                let position = numbering.position_at(point);
                let indices = numbering.indices(position);
                accesses = &accesses[accesses.iter().take_while(|it| it.index < indices.start).count()..];
                let is_accessed = accesses.first().is_some_and(|it| it.index < indices.end);
                loss += self.blocks.cost(position) * if is_accessed { 1.0 } else { passing_share };
                (loss < limit).then(|| numbering.end(position))
            });
            // Registers with the same loss nearly always have the same obstacles.
            if loss < limit && best.iter().all(|other| other.0 != loss) {
                best.insert(best.partition_point(|other| other.0 < loss), (loss, reg));
                best.truncate(count);
            }
        }
        best.into_iter().map(|(_, reg)| reg).collect()
    }

    /// Finds the register that can serve the piece best, and colours where it does.
    pub(super) fn colour_for_best_reg(&mut self, id: PieceId, candidates: &[PhysReg]) -> Option<PhysReg> {
        let mut best = (0.0, None);
        let share = tune(12, 1.0);
        for &reg in candidates {
            let worth = |_: &Self, access: &Access| {
                if access.flags.contains(AccessFlags::FAKE) { 0.0 } else { share }
            };
            let gain = self.cut_for_reg(id, reg, tune(11, 1.0), worth);
            if gain > best.0 {
                best = (gain, Some(reg));
                self.splitter.clear_colours();
                self.splitter.paint(Colour::Chosen);
            }
        }
        best.1
    }

    /// Cuts out the region in which a register is worth taking, and returns what that gains. `worth` is what
    /// an access gains by it, in instructions.
    fn cut_for_reg(
        &mut self,
        id: PieceId,
        reg: PhysReg,
        leaving_share: f32,
        worth: impl Fn(&Self, &Access) -> f32,
    ) -> f32 {
        let Splitter { links, obstacles, cut, ends, is_worth_keeping, .. } = &mut *self.splitter;
        obstacles.find_in_order(self.matrix, self.tables, self.footprint, reg);
        ends.clear();
        ends.extend(links.stops.iter().zip(0..).map(|(&kind, stop)| match kind {
            StopKind::Open | StopKind::BarredJunction => End::OUT,
            _ => End::node(stop),
        }));
        cut.reset(ends.len());
        is_worth_keeping.clear();
        for link in &links.links {
            let (from, to) = (ends[link.from as usize], ends[link.to as usize]);
            let is_free = !obstacles.any_in(link.reach.0, link.reach.1);
            if !is_free {
                Splitter::bar_obstructed_ends(cut, obstacles, link, (from, to));
            }
            is_worth_keeping.push(is_free);
            if link.from != Links::OPEN && link.to != Links::OPEN {
                let staying = if is_free { 0.0 } else { NEVER };
                cut.link(
                    from,
                    to,
                    LinkCosts { entering: link.cost, leaving: link.cost * leaving_share, staying },
                );
            }
        }
        for stop in 0..self.splitter.links.stops.len() {
            if let StopKind::Access(place) = self.splitter.links.stops[stop] {
                let access = &self.pieces.accesses(id)[place as usize];
                let gain = worth(self, access) * self.blocks.cost_at(self.live.numbering(), access.index);
                self.splitter.cut.reward(End::node(stop as u32), gain);
            }
        }
        self.splitter.cut.solve()
    }

    /// Splits a whole value that cannot have the fixed register that it is copied from or to, if it is cheaper
    /// to move it out of that register only on the paths where it has to. It has been measured.
    #[inline(never)]
    pub(super) fn split_around_hint(&mut self, id: PieceId, hint: PhysReg) -> bool {
        let (class, numbering) = (self.pieces[id].class, self.live.numbering());
        let (start, end) = self.pieces.extent(id);
        let span = numbering.position_at(end.previous()) - numbering.position_at(start);
        if span == 0 || span > tune(19, 200.0) as usize || self.machine.class(class).spill.is_none() {
            return false;
        }
        self.splitter.obstacles.find_in_order(self.matrix, self.tables, self.footprint, hint);
        let mut savable = SmallVec::<[u32; 8]>::new();
        let mut total = 0.0;
        for (access, own, other) in self.copies(id) {
            let is_hinted = self.tables.sub_reg(hint, own.part).map(AnyReg::Phys) == Some(other.reg);
            let position = numbering.position_of_index(access.index);
            let (from, to) = if access.writes.any() {
                (Point::result(access.index), numbering.end(position))
            } else {
                (numbering.start(position), Point::after(access.index))
            };
            if is_hinted && !self.splitter.obstacles.any_in(from, to) {
                savable.push(access.index);
                total += self.blocks.cost(position);
            }
        }
        if savable.is_empty() {
            return false;
        }
        self.build_links(id, Scope::All);
        let worth = |_: &Self, access: &Access| f32::from(savable.binary_search(&access.index).is_ok());
        if self.splitter.links.stops.contains(&StopKind::BarredJunction)
            || self.cut_for_reg(id, hint, 1.0, worth) <= total * tune(20, 0.1)
        {
            return false;
        }
        let splitter = &mut *self.splitter;
        splitter.clear_colours();
        splitter.paint(Colour::Chosen);
        splitter.stop_colours[1..]
            .iter_mut()
            .filter(|it| **it == Colour::Slot)
            .for_each(|it| *it = Colour::Rest);
        splitter.is_worth_keeping.fill(true);
        splitter.paint(Colour::Rest);
        self.values[self.pieces[id].value.index()].reason = Some(SplitReason::Hint);
        self.carve(id, Some(hint))
    }
}
