//! Giving a piece a free register.

use super::Run;
use super::pieces::PieceId;
use crate::tables::PhysReg;

impl Run<'_> {
    /// Makes a piece's footprint the current one.
    #[inline]
    pub(super) fn measure(&mut self, id: PieceId) {
        self.matrix.outline(self.footprint, self.pieces.segments(id), self.pieces[id].class);
        self.footprint.calls = self.matrix.calls(&self.footprint.patches);
    }

    #[inline(always)]
    pub(super) fn is_free(&self, reg: PhysReg) -> bool {
        self.matrix.is_free(self.tables, reg, self.footprint)
    }

    /// Whether the function would have to save a register of the measured piece's class that it does not have to so far.
    #[inline]
    pub(super) fn needs_saving(&self, reg: PhysReg) -> bool {
        self.matrix.is_untouched(self.tables, reg, self.footprint) && self.machine.is_callee_saved(reg)
    }

    /// Whether the piece, which has been measured, can have a register that it is hinted at.
    #[inline]
    fn can_follow(&mut self, id: PieceId, hint: PhysReg) -> bool {
        self.is_free(hint) || self.try_sharing(id, hint)
    }

    /// The best register that is free for the piece, which has been measured, and its best hint if that is not.
    #[inline(never)]
    pub(super) fn free_reg(&mut self, id: PieceId) -> (Option<PhysReg>, Option<PhysReg>) {
        if !self.pieces[id].has_hints() {
            return (self.first_free_reg(id), None);
        }
        let hints = self.hints(id);
        let followed = hints.iter().map(|hint| hint.0).find(|&reg| self.can_follow(id, reg));
        (
            followed.or_else(|| self.first_free_reg(id)),
            hints.first().map(|hint| hint.0).filter(|_| followed.is_none()),
        )
    }

    #[inline(never)]
    fn first_free_reg(&mut self, id: PieceId) -> Option<PhysReg> {
        let info = self.machine.class(self.pieces[id].class);
        let first = self.matrix.first_free(self.tables, info, self.footprint)?;
        let cost = self.machine.cost_per_use(first);
        if cost == 0 {
            return Some(first);
        }
        let is_better = |&reg: &PhysReg| {
            self.machine.cost_per_use(reg) < cost && self.is_free(reg) && !self.needs_saving(reg)
        };
        Some(info.order.iter().copied().skip_while(|&reg| reg != first).find(is_better).unwrap_or(first))
    }

    /// Gives a register to the piece, which has been measured.
    #[inline]
    pub(super) fn assign(&mut self, id: PieceId, reg: PhysReg) {
        self.matrix.take(self.live, reg, self.footprint, id);
        self.pieces[id].reg = Some(reg);
        self.announce(id, Some(reg));
    }

    pub(super) fn unassign(&mut self, id: PieceId) {
        if let Some(reg) = self.pieces[id].reg.take() {
            self.matrix.outline(self.other_footprint, self.pieces.segments(id), self.pieces[id].class);
            self.matrix.release(self.live, reg, self.other_footprint, id);
            self.announce(id, None);
        }
    }

    /// Moves pieces to the registers of their copies' other sides, where those came later and there is room.
    #[inline(never)]
    pub(super) fn mend_hints(&mut self) {
        for id in 0..self.pieces.all.len() as PieceId {
            let Some(reg) = self.pieces[id].reg.filter(|_| self.pieces[id].has_virtual_copies) else {
                continue;
            };
            let hints = self.hints(id);
            let gain = hints.iter().find(|hint| hint.0 == reg).map_or(0.0, |hint| hint.1);
            if hints.first().is_none_or(|best| best.1 <= gain) {
                continue;
            }
            self.measure(id);
            let mut is_usable = |reg| !self.needs_saving(reg) && self.can_follow(id, reg);
            if let Some(&(better, _)) = hints.iter().find(|hint| hint.1 > gain && is_usable(hint.0)) {
                self.unassign(id);
                self.assign(id, better);
            }
        }
    }
}
