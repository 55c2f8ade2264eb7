//! The last resort for a piece that cannot be split, when others like it are in its way.

use super::Run;
use super::pieces::PieceId;
use crate::analysis::Point;
use crate::passes::operand_solver::{Demand, Times, solve};
use crate::tables::PhysReg;
use crate::{Error, ErrorKind, Place};

impl Run<'_> {
    /// Assigns afresh, and all at once, the minimal pieces at the instructions that this one covers.
    #[cold]
    pub(super) fn rescue(&mut self, id: PieceId) -> Result<(), Error> {
        let group = self.minimal_neighbours(id);
        group.iter().for_each(|&member| self.unassign(member));
        let candidates: Vec<_> = group.iter().map(|&member| self.attainable_regs(member)).collect();
        let index = self.pieces.accesses(id).first().map(|access| access.index);
        let is_within_inst = |member| {
            let (start, end) = self.pieces.extent(member);
            index.is_some_and(|index| Point::before(index) <= start && end <= Point::after(index))
        };
        let demand = |(&member, own): (&PieceId, &Vec<PhysReg>)| {
            let (start, end) = self.pieces.extent(member);
            let mut times = Times::all();
            if let Some(index) = index.filter(|_| is_within_inst(id)) {
                times.set(Times::READ, start < Point::middle(index));
                times.set(Times::WRITE, end > Point::result(index));
                let others = group.iter().filter(|&&other| !is_within_inst(other)).count();
                if others > 1 && !is_within_inst(member) {
                    times = Times::all();
                }
            }
            // The solver knows equal demands by their addresses.
            Demand {
                candidates: candidates.iter().find(|&other| other == own).map_or(&[], Vec::as_slice),
                times,
            }
        };
        let demands: Vec<_> = group.iter().zip(&candidates).map(demand).collect();
        let taken = vec![Times::empty(); self.tables.unit_count()];
        let regs = solve(self.tables, &demands, taken).map_err(|culprit| self.failure(group[culprit]))?;
        for (&member, reg) in group.iter().zip(regs) {
            self.measure(member);
            let mut victims = Vec::new();
            self.matrix.all_rivals(self.tables, reg, self.footprint, |rival| {
                victims.push(rival);
                true
            });
            victims.sort_unstable();
            victims.dedup();
            victims.into_iter().for_each(|victim| self.evict(victim, member));
            self.assign(member, reg);
        }
        Ok(())
    }

    /// The piece itself, and the minimal ones that have a register during one of its instructions.
    fn minimal_neighbours(&mut self, id: PieceId) -> Vec<PieceId> {
        let mut widened = self.pieces.segments(id).to_vec();
        for segment in &mut widened {
            segment.start = Point::before(segment.start.index());
            segment.end = Point::after(segment.end.previous().index());
        }
        self.footprint.set(&widened);
        let mut group = self.matrix.all_owners(self.footprint);
        group.retain(|&other| self.pieces[other].is_minimal());
        group.push(id);
        group
    }

    /// The registers that a piece could have by eviction.
    fn attainable_regs(&mut self, id: PieceId) -> Vec<PhysReg> {
        self.measure(id);
        let is_attainable = |&reg: &PhysReg| {
            self.matrix.survives(self.tables, reg, self.footprint.calls)
                && self
                    .matrix
                    .all_rivals(self.tables, reg, self.footprint, |rival| !self.pieces[rival].is_minimal())
        };
        self.machine.class(self.pieces[id].class).order.iter().copied().filter(is_attainable).collect()
    }

    fn failure(&self, id: PieceId) -> Error {
        let class = self.pieces[id].class;
        let info = self.machine.class(class);
        let kind = match info.spill.is_none() && !info.order.is_empty() {
            true => ErrorKind::CannotSpill(class),
            false => ErrorKind::NoFreeRegister(class),
        };
        let inst = self.pieces.accesses(id).first().map(|access| self.live.numbering().inst(access.index));
        Error::new(self.body, inst.map_or(Place::Function, Place::Inst), kind)
    }
}
