//! Which pieces have the points that are taken.

use super::{Footprint, Matrix, NO_OWNER, Patch, PieceId};
use crate::subtarget::Strip;
use crate::tables::{PhysReg, Tables};

/// Marks an entry of `first_owners` that is itself the piece which has all of the word, as most have.
const SOLE: u32 = 1 << 31;

/// The bits that one piece has in one word of a row.
#[derive(Clone, Copy)]
pub(super) struct Owner {
    piece: PieceId,
    next: u32,
    bits: u64,
}

impl Matrix {
    #[inline]
    pub fn knows_owners(&self) -> bool {
        !self.first_owners.is_empty()
    }

    /// Starts to keep owners. Every piece that has a register then has to take it again.
    pub fn start_keeping_owners(&mut self) {
        self.first_owners.resize(self.bits.len(), NO_OWNER);
    }

    /// A piece does not own the points that it shares with the code itself, so no eviction frees those.
    #[inline]
    pub(super) fn add_owner<'a>(
        &mut self,
        row: u32,
        fixed: &[u64],
        patches: impl Iterator<Item = &'a Patch>,
        piece: PieceId,
    ) {
        let firsts = &mut self.first_owners[row as usize..];
        for patch in patches {
            let (first, bits) = (&mut firsts[patch.word as usize], patch.bits & !fixed[patch.word as usize]);
            if bits == u64::MAX {
                *first = SOLE | piece;
            } else {
                let next = std::mem::replace(first, self.owners.len() as u32);
                self.owners.push(Owner { piece, next, bits });
            }
        }
    }

    #[inline]
    pub(super) fn remove_owner(&mut self, place: usize, piece: PieceId) {
        let Some(&first) = self.first_owners.get(place) else { return };
        let (mut previous, mut next) = (None, first);
        while let Some(owner) = self.owner(next) {
            if owner.piece == piece {
                *previous
                    .map_or(&mut self.first_owners[place], |it: u32| &mut self.owners[it as usize].next) =
                    owner.next;
                break;
            }
            (previous, next) = (Some(next), owner.next);
        }
    }

    #[inline(always)]
    fn owner(&self, entry: u32) -> Option<Owner> {
        match entry {
            NO_OWNER => None,
            SOLE.. => Some(Owner { piece: entry - SOLE, next: NO_OWNER, bits: u64::MAX }),
            _ => Some(self.owners[entry as usize]),
        }
    }

    /// The pieces that have any register at some of these points, in order.
    #[cold]
    pub fn all_owners(&self, footprint: &Footprint) -> Vec<PieceId> {
        let mut pieces = Vec::new();
        for (unit, patch) in
            self.touched.iter().flat_map(|unit| footprint.patches.iter().map(move |it| (unit, it)))
        {
            let first = self.first_owners[(self.rows[unit.index()] + patch.word) as usize];
            let owners = std::iter::successors(self.owner(first), |it| self.owner(it.next));
            pieces.extend(owners.filter(|owner| owner.bits & patch.bits != 0).map(|owner| owner.piece));
        }
        pieces.sort_unstable();
        pieces.dedup();
        pieces
    }

    /// Shows `accept` the pieces in the way, some more than once. Says whether it accepted all of them, and
    /// the code itself is not in the way.
    #[inline]
    pub fn all_rivals(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &Footprint,
        accept: impl FnMut(PieceId) -> bool,
    ) -> bool {
        self.first_refusal(tables, reg, footprint, accept).is_none()
    }

    /// As [`Matrix::all_rivals`], but gives the patch in which it fails.
    #[inline]
    pub fn first_refusal<'a>(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &'a Footprint,
        mut accept: impl FnMut(PieceId) -> bool,
    ) -> Option<&'a Patch> {
        for (unit, lanes) in footprint.units(tables, reg) {
            let row = self.rows[unit.index()];
            for patch in &footprint.patches {
                if patch.lanes.overlaps(lanes) && !self.all_rivals_in(row, patch, &mut accept) {
                    return Some(patch);
                }
            }
        }
        None
    }

    /// Lists the registers that are not ruled out by one unit in one patch, each with the greatest weight there.
    /// `weight_of` gives none for a piece that has to stay.
    #[inline]
    pub fn glance(
        &self,
        strips: &[Strip],
        footprint: &Footprint,
        weight_of: impl Fn(PieceId) -> Option<f32>,
        glances: &mut Vec<(PhysReg, f32)>,
    ) {
        let middle = footprint.patches[footprint.patches.len() / 2];
        glances.clear();
        for strip in strips {
            let (offset, bits) = footprint.probe(strip, middle);
            for (reg, unit) in strip.regs(strip.members) {
                let mut heaviest = 0.0;
                let mut accept = |rival| {
                    weight_of(rival)
                        .map(|weight| heaviest = if weight > heaviest { weight } else { heaviest })
                        .is_some()
                };
                if self.all_rivals_in(self.rows[unit + offset], &Patch { bits, ..middle }, &mut accept) {
                    glances.push((reg, heaviest));
                }
            }
        }
    }

    /// As [`Matrix::all_rivals`], in one of the footprint's patches.
    #[inline(always)]
    pub fn all_rivals_at(
        &self,
        tables: &Tables,
        reg: PhysReg,
        footprint: &Footprint,
        patch: &Patch,
        mut accept: impl FnMut(PieceId) -> bool,
    ) -> bool {
        for (unit, lanes) in footprint.units(tables, reg) {
            if lanes.overlaps(patch.lanes) && !self.all_rivals_in(self.rows[unit.index()], patch, &mut accept)
            {
                return false;
            }
        }
        true
    }

    #[inline(always)]
    fn all_rivals_in(&self, row: u32, patch: &Patch, accept: &mut impl FnMut(PieceId) -> bool) -> bool {
        let place = (row + patch.word) as usize;
        let mut shared = self.bits[place] & patch.bits;
        if shared == 0 {
            return true;
        }
        let mut next = self.first_owners[place];
        while shared != 0 {
            let Some(owner) = self.owner(next) else { return false };
            if owner.bits & shared != 0 && !accept(owner.piece) {
                return false;
            }
            (shared, next) = (shared & !owner.bits, owner.next);
        }
        true
    }
}
