//! The region in which a piece is to have one given register.

use smallvec::SmallVec;

use super::Run;
use super::carve::Colour;
use super::matrix::WIDTH;
use super::pieces::PieceId;
use super::split::Splitter;
use crate::analysis::{Access, AccessFlags, Point};
use crate::ir::AnyReg;
use crate::passes::splitting::{End, LinkCosts, Links, NEVER, Scope, StopKind};
use crate::pipeline::SplitReason;
use crate::tables::PhysReg;

/// The registers for which a region is cut out and compared.
const CANDIDATE_COUNT: usize = 2;
/// Registers that a call in the range clobbers differ little, so only this many are looked at.
const MAX_CLOBBERED: usize = 3;
/// An obstacle in a block without an access is often one of many that a single move gets around.
const PASSING_SHARE: f32 = 0.15;
/// Longer ranges seldom gain from a split around a hint, and take long to try.
const MAX_HINTED_BLOCKS: usize = 24;
/// The share of its copies' cost that such a split has to save.
const MIN_HINTED_GAIN: f32 = 0.3;

pub(super) type Candidates = SmallVec<[PhysReg; CANDIDATE_COUNT]>;

impl Run<'_> {
    /// The few registers that are taken in the fewest and coldest of the piece's blocks, the best first.
    #[inline(never)]
    pub(super) fn promising_regs(&mut self, id: PieceId) -> Candidates {
        let (hints, numbering) = (self.hints(id), self.live.numbering());
        let mut regs: SmallVec<[PhysReg; WIDTH]> = hints.iter().map(|hint| hint.0).collect();
        let mut clobbered_count = 0;
        // The last in the order are the emptiest.
        let others = self.machine.class(self.pieces[id].class).order.iter().rev().filter(|&&reg| {
            let is_clobbered = !self.matrix.survives(self.tables, reg, self.footprint.calls);
            hints.iter().all(|hint| hint.0 != reg) && {
                clobbered_count += usize::from(is_clobbered);
                !is_clobbered || clobbered_count <= MAX_CLOBBERED
            }
        });
        regs.extend(others.take(WIDTH - hints.len()).copied());

        let mut accesses = self.pieces.accesses(id);
        let mut losses = self.matrix.losses(self.tables, &regs, self.footprint, |point| {
            let position = numbering.position_at(point);
            let indices = numbering.indices(position);
            accesses = &accesses[accesses.iter().take_while(|it| it.index < indices.start).count()..];
            let is_accessed = accesses.first().is_some_and(|it| it.index < indices.end);
            (
                numbering.end(position),
                self.blocks.cost(position) * if is_accessed { 1.0 } else { PASSING_SHARE },
            )
        });
        losses.iter_mut().zip(&hints).for_each(|(loss, hint)| *loss -= hint.1);

        let mut ranked: SmallVec<[_; WIDTH]> = losses.into_iter().zip(regs).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        // Registers with the same loss nearly always have the same obstacles.
        ranked.dedup_by(|a, b| a.0 == b.0);
        ranked.iter().take(CANDIDATE_COUNT).map(|it| it.1).collect()
    }

    /// Finds the register that can serve the piece best, and colours where it does.
    pub(super) fn colour_for_best_reg(&mut self, id: PieceId, candidates: &[PhysReg]) -> Option<PhysReg> {
        let mut best = (0.0, None);

        for &reg in candidates {
            let gain = self.cut_for_reg(id, reg, |access| !access.flags.contains(AccessFlags::FAKE));
            if gain > best.0 {
                best = (gain, Some(reg));
                self.splitter.clear_colours();
                self.splitter.paint(Colour::Chosen);
            }
        }
        best.1
    }

    /// Cuts out the region in which a register is worth taking, and returns what that gains. `gains` says
    /// whether an access saves an instruction by it.
    fn cut_for_reg(&mut self, id: PieceId, reg: PhysReg, gains: impl Fn(&Access) -> bool) -> f32 {
        let Splitter { links, obstacles, cut, ends, is_worth_keeping, .. } = &mut *self.splitter;
        obstacles.find_for_reg(self.matrix, self.tables, self.footprint, reg);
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
                cut.link(from, to, LinkCosts { entering: link.cost, leaving: link.cost, staying });
            }
        }
        let accesses = self.pieces.accesses(id);
        for (&kind, stop) in links.stops.iter().zip(0..) {
            if let StopKind::Access(place) = kind
                && gains(&accesses[place as usize])
            {
                cut.reward(
                    End::node(stop),
                    self.blocks.cost_at(self.live.numbering(), accesses[place as usize].index),
                );
            }
        }
        cut.solve()
    }

    /// Splits a whole value that cannot have the fixed register that it is copied from or to, if it is cheaper
    /// to move it out of that register only on the paths where it has to. It has been measured.
    #[inline(never)]
    pub(super) fn split_around_hint(&mut self, id: PieceId, hint: PhysReg) -> bool {
        let (class, numbering) = (self.pieces[id].class, self.live.numbering());
        let (start, end) = self.pieces.extent(id);
        let span = numbering.position_at(end.previous()) - numbering.position_at(start);
        if !self.pieces[id].has_fixed_copies
            || span == 0
            || span > MAX_HINTED_BLOCKS
            || self.machine.class(class).spill.is_none()
        {
            return false;
        }
        self.splitter.obstacles.find_for_reg(self.matrix, self.tables, self.footprint, hint);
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
        let gains = |access: &Access| savable.binary_search(&access.index).is_ok();
        if self.splitter.links.stops.contains(&StopKind::BarredJunction)
            || self.cut_for_reg(id, hint, gains) <= total * MIN_HINTED_GAIN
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
