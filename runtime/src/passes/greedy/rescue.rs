//! The last resorts for a piece that cannot be split, when others like it are in its way.

use super::pieces::PieceId;
use super::{GreedyAllocator, Run};
use crate::analysis::fixed::is_redundant;
use crate::analysis::{LiveIntervals, Point};
use crate::ir::{Body, Properties};
use crate::passes::FastAllocator;
use crate::passes::carry::carry_results_over_edges;
use crate::passes::loosen::loosen;
use crate::passes::operand_solver::{Demand, Times, solve};
use crate::pipeline::{Context, Pass};
use crate::tables::PhysReg;
use crate::{Error, ErrorKind, Place};

/// Each further attempt takes the whole function again.
const MAX_ATTEMPTS: usize = 8;

impl GreedyAllocator {
    /// Allocates a function on which an attempt has failed. If nothing helps, the error stays that attempt's.
    #[cold]
    pub(super) fn recover(
        &mut self,
        body: &mut Body,
        context: &mut Context,
        error: Error,
    ) -> Result<(), Error> {
        if !matches!(error.kind(), ErrorKind::NoFreeRegister(_)) {
            return Err(error);
        }
        body.properties -= Properties::SSA;
        // As a virtual register, the result of an exit holds its register on all the edges of a junction. As a
        // physical one, it does only on those where it is live.
        let (mut has_carried, mut place) =
            (carry_results_over_edges(body, self.selection).unwrap_or(false), error.place());
        for _ in 0..MAX_ATTEMPTS {
            if !std::mem::take(&mut has_carried) && self.loosen(body, context, place).is_none() {
                break;
            }
            let Err(error) = self.attempt(body, context) else { return Ok(()) };
            place = error.place();
        }
        // The fast allocator keeps nothing in registers at junctions, and loosens instructions as it goes.
        self.defined_sources.undo(body);
        FastAllocator::new(self.selection.filter, true).transform(body, context).map_err(|_| error)?;
        context.count("greedy.left-to-regallocfast", 1);
        self.attempt(body, context)
    }

    fn loosen(&self, body: &mut Body, context: &mut Context, place: Place) -> Option<usize> {
        let (live, tables) = (context.analyses.get::<LiveIntervals>(body), body.tables());
        let numbering = live.numbering();
        let mut indices = (0..numbering.block_count()).flat_map(|position| numbering.indices(position));
        let index = indices.find(|&index| place == Place::Inst(numbering.inst(index)))?;
        let block = body.layout()[numbering.position_of_index(index)];
        let position = body.insts(block).iter().position(|&inst| inst == numbering.inst(index))?;
        let is_live = |unit| live.fixed.is_occupied(unit, Point::middle(index)) || is_redundant(tables, unit);
        loosen(body, self.selection, (block, position), is_live)
    }
}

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
