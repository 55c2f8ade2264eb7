//! Taking a register from lighter pieces.

use smallvec::SmallVec;

use super::Run;
use super::pieces::{Piece, PieceId};
use crate::analysis::Segment;
use crate::pipeline::SplitReason;
use crate::tables::PhysReg;

/// Among so many pieces, one is nearly always too heavy, and requeueing them all would be dear.
const MAX_VICTIMS: usize = 16;

const MAX_VICTIMS_FOR_SIZE: usize = 4;

pub(super) type Victims = SmallVec<[PieceId; MAX_VICTIMS]>;

impl Run<'_> {
    /// Makes the matrix know its owners, and them their weights.
    pub(super) fn prepare_evictions(&mut self) {
        if self.matrix.knows_owners() {
            return;
        }
        self.matrix.start_keeping_owners();
        for id in 0..self.pieces.all.len() as PieceId {
            self.weigh(id);
            if let Some(reg) = self.pieces[id].reg {
                self.matrix.outline(self.other_footprint, self.pieces.segments(id), self.pieces[id].class);
                self.matrix.take(self.live, reg, self.other_footprint, id);
            }
        }
    }

    /// Frees the register whose pieces weigh least, if they weigh less than this one, which has been measured.
    #[inline(never)]
    pub(super) fn evict_for(&mut self, id: PieceId) -> Option<PhysReg> {
        self.prepare_evictions();
        let piece = &self.pieces[id];
        let is_urgent = piece.is_minimal();
        let cascade = if piece.cascade == 0 { self.cascade_count + 1 } else { piece.cascade };
        let may_evict = |rival: &Piece| is_urgent || rival.cascade < cascade;

        // A glance rules out most registers, and tells which one to try first.
        let weight_of = |rival| {
            Some(&self.pieces[rival])
                .filter(|it| it.weight < piece.weight && may_evict(it))
                .map(|it| it.weight)
        };
        let (glances, strips) = (&mut *self.glances, self.machine.class(piece.class).strips(self.tables));
        self.matrix.glance(strips, self.footprint, weight_of, glances);
        if self.footprint.calls.any() {
            glances.retain(|it| self.matrix.survives(self.tables, it.0, self.footprint.calls));
        }
        let lightest = (0..glances.len()).min_by_key(|&place| glances[place].1.to_bits())?;
        glances[..=lightest].rotate_right(1);

        let (mut best, mut limit, mut contested) = (None, piece.weight, None);
        for &(reg, mut heaviest) in glances.iter() {
            if heaviest >= limit {
                continue;
            }
            let mut victims = Victims::new();
            let mut accept = |id: PieceId| {
                let rival = &self.pieces[id];
                if !victims.iter().rev().any(|&victim| victim == id) {
                    victims.push(id);
                    heaviest = heaviest.max(rival.weight);
                }
                heaviest < limit && may_evict(rival) && (is_urgent || victims.len() < MAX_VICTIMS)
            };
            // Where the last register was refused, this one is likely to be too.
            if contested.is_some_and(|it| {
                !self.matrix.all_rivals_at(self.tables, reg, self.footprint, it, &mut accept)
            }) {
                continue;
            }
            match self.matrix.first_refusal(self.tables, reg, self.footprint, accept) {
                None => (best, limit) = (Some((reg, victims)), heaviest),
                refusal => contested = refusal,
            }
        }
        let (reg, victims) = best?;
        for &victim in &victims {
            let is_hopeless = self.is_hopeless(victim, id, limit);
            self.pieces[victim].has_failed |= is_hopeless;
        }
        self.displace(victims, id, cascade);
        Some(reg)
    }

    /// Whether a victim needs all that the winner does. The winner has then searched for both: each register
    /// holds something that weighs at least `lightest`.
    fn is_hopeless(&self, victim: PieceId, winner: PieceId, lightest: f32) -> bool {
        let (piece, segments) = (&self.pieces[victim], self.pieces.segments(victim));
        let is_covered = |needed: &Segment| {
            let around = segments.get(segments.partition_point(|it| it.end < needed.end));
            around.is_some_and(|it| it.start <= needed.start && it.lanes.contains(needed.lanes))
        };
        self.tables.is_sub_class(piece.class, self.pieces[winner].class)
            && piece.weight <= lightest
            && self.pieces.segments(winner).iter().all(is_covered)
    }

    /// Gives a much-used piece, which has been measured, a register that is cheaper to name than `free`, if one
    /// holds only a few pieces that are used far less.
    #[inline(never)]
    pub(super) fn evict_for_cheaper(&mut self, id: PieceId, free: PhysReg) -> Option<PhysReg> {
        self.prepare_evictions();
        let (piece, cost) = (&self.pieces[id], self.machine.cost_per_use(free));
        let (mut best, mut limit) = (None, piece.accesses.len() / 2);
        let cascade = if piece.cascade == 0 { self.cascade_count + 1 } else { piece.cascade };
        for &reg in
            self.machine.class(piece.class).order.iter().filter(|&&reg| self.machine.cost_per_use(reg) < cost)
        {
            let mut victims = Victims::new();
            let accept = |rival: PieceId| {
                if !victims.contains(&rival) {
                    victims.push(rival);
                }
                let Piece { weight, cascade: theirs, has_failed, depth, .. } = self.pieces[rival];
                victims.len() <= MAX_VICTIMS_FOR_SIZE
                    && weight.is_finite()
                    && theirs < cascade
                    && !has_failed
                    && depth == 0
            };
            if self.matrix.survives(self.tables, reg, self.footprint.calls)
                && self.matrix.all_rivals(self.tables, reg, self.footprint, accept)
            {
                let uses = victims.iter().map(|&victim| self.pieces[victim].accesses.len()).sum();
                if (1..limit).contains(&uses) {
                    (best, limit) = (Some((reg, victims)), uses);
                }
            }
        }
        let (reg, victims) = best?;
        self.displace(victims, id, cascade);
        Some(reg)
    }

    fn displace(&mut self, victims: Victims, winner: PieceId, cascade: u32) {
        self.cascade_count = self.cascade_count.max(cascade);
        self.pieces[winner].cascade = cascade;
        victims.into_iter().for_each(|victim| self.evict(victim, winner));
    }

    pub(super) fn evict(&mut self, victim: PieceId, winner: PieceId) {
        let (cascade, reason) =
            (self.pieces[winner].cascade, SplitReason::EvictedBy(self.pieces[winner].value));
        self.unassign(victim);
        let piece = &mut self.pieces[victim];
        piece.cascade = piece.cascade.max(cascade);
        let value = &mut self.values[piece.value.index()];
        if !value.is_split {
            value.reason = Some(reason);
        }
        self.eviction_count += 1;
        self.enqueue(victim);
    }
}
