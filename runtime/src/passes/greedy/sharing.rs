//! Letting a value stay in a fixed register that it is copied to, although it lives on.
//!
//! ```text
//! $cl = COPY %count        The two overlap, but hold the same bits,
//! SHL %x, implicit $cl     so %count can be in CL throughout.
//! ADD %y, %count
//! ```

use smallvec::SmallVec;

use super::Run;
use super::pieces::PieceId;
use crate::analysis::Point;
use crate::ir::AnyReg;
use crate::passes::allocation::Sharing;
use crate::tables::{PhysReg, VirtReg};

/// The instructions after a copy among which its last reader is looked for.
const MAX_DISTANCE: u32 = 16;

impl Run<'_> {
    /// Whether the piece, which has been measured, can have a register that only its own copies occupy.
    pub(super) fn try_sharing(&mut self, id: PieceId, reg: PhysReg) -> bool {
        if !self.matrix.survives(self.tables, reg, self.footprint.calls) {
            return false;
        }
        let (piece, segments) = (&self.pieces[id], self.pieces.segments(id));
        let mut shared = SmallVec::<[Sharing; 4]>::new();
        for (access, own, other) in self.copies(id).filter(|copy| copy.0.writes.is_empty()) {
            let AnyReg::Phys(fixed) = other.reg else { continue };
            let first = access.index;
            let end = segments
                .get(segments.partition_point(|it| it.end <= Point::middle(first)))
                .filter(|it| it.start <= Point::middle(first));
            let Some(end) =
                end.filter(|_| self.tables.sub_reg(reg, own.part) == Some(fixed)).map(|it| it.end)
            else {
                continue;
            };
            // A piece that ended in between would be stored or copied there, as if its register were dead.
            let last = self
                .last_reader(piece.value, fixed, first)
                .filter(|&last| piece.depth == 0 || Point::middle(last) <= end);
            shared.extend(last.map(|last| Sharing { reg: fixed, first, last }));
        }
        let fits = !shared.is_empty()
            && self.matrix.is_vacant_but_for(self.tables, reg, self.footprint, (&self.live.fixed, &shared));
        if fits {
            self.shared.extend(shared);
        }
        fits
    }

    /// The index of the last instruction to read what a copy put in `fixed`, if neither side changes before.
    fn last_reader(&self, value: VirtReg, fixed: PhysReg, copy: u32) -> Option<u32> {
        let numbering = self.live.numbering();
        let end = numbering.indices(numbering.position_of_index(copy)).end.min(copy + MAX_DISTANCE);
        for index in copy + 1..end {
            let is_last = self
                .tables
                .units(fixed)
                .iter()
                .all(|&unit| !self.live.fixed.is_occupied(unit, Point::middle(index)));
            let mut results = self
                .body
                .operands(numbering.inst(index))
                .iter()
                .filter(|it| it.is_def() && (!is_last || it.is_early_clobber()));
            if results.any(|it| {
                it.virt() == Some(value) || it.phys().is_some_and(|reg| self.tables.overlaps(reg, fixed))
            }) {
                return None;
            }
            if is_last {
                return Some(index);
            }
        }
        None
    }
}
