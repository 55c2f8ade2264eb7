//! Taking a register from lighter pieces.

use smallvec::SmallVec;

use super::Run;
use super::pieces::PieceId;

use crate::pipeline::SplitReason;
use crate::tables::PhysReg;

/// Among so many pieces, one is nearly always too heavy, and requeueing them all would be dear.
const MAX_VICTIMS: usize = 16;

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
                self.other_footprint.set(self.pieces.segments(id));
                self.matrix.take(self.tables, reg, &self.other_footprint, id);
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
        let (mut best, mut limit) = (None, piece.weight);
        let mut victims = Victims::new();

        for &reg in &self.machine.class(piece.class).order {
            if !self.matrix.survives(self.tables, reg, self.footprint.calls) {
                continue;
            }
            victims.clear();
            let mut heaviest = 0.0f32;
            let is_possible = self.matrix.all_rivals(self.tables, reg, &self.footprint, |rival| {
                if victims.iter().rev().any(|&victim| victim == rival) {
                    return true;
                }
                victims.push(rival);
                let rival = &self.pieces[rival];
                heaviest = heaviest.max(rival.weight);
                heaviest < limit && (is_urgent || rival.cascade < cascade && victims.len() < MAX_VICTIMS)
            });
            if is_possible {
                (best, limit) = (Some((reg, victims.clone())), heaviest);
            }
        }
        let (reg, victims) = best?;
        self.cascade_count = self.cascade_count.max(cascade);
        self.pieces[id].cascade = cascade;
        victims.into_iter().for_each(|victim| self.evict(victim, id));
        Some(reg)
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
