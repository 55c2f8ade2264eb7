//! Questions about all the registers of a class, which go through the sieve once that pays.

use super::{FEW_REGS, Footprint, Matrix, Patch};
use crate::subtarget::{ClassInfo, Strip};
use crate::tables::{LaneMask, PhysReg, Tables, UnitId};

/// The registers that a search may pass before the sieve would have been quicker.
const FEW_TESTS: usize = 16;
/// The tests beyond those, in one function, from which the sieve pays.
const TESTS_BEFORE_SIEVE: usize = 400;

impl Matrix {
    /// Whether the registers of a class are searched through the sieve.
    #[inline]
    pub fn sifts(&self, class: &ClassInfo) -> bool {
        self.sieve.is_kept() && class.order.len() > FEW_REGS
    }

    /// Counts the registers that a search has passed, and starts the sieve once that pays.
    #[inline]
    fn note_search(&mut self, passed: usize) {
        self.excess_tests += passed.saturating_sub(FEW_TESTS);
        if self.excess_tests > TESTS_BEFORE_SIEVE + self.bits.len() / 32 {
            self.start_sieve();
        }
    }

    #[cold]
    fn start_sieve(&mut self) {
        self.sieve.start(self.rows.len());
        for &unit in &self.touched {
            let row = &self.bits[self.rows[unit.index()] as usize..][..self.word_count];
            self.sieve.update(unit, row, (0..row.len()).filter(|&word| row[word] != 0));
        }
    }

    #[inline]
    pub(super) fn update_sieve(&mut self, unit: UnitId, lanes: LaneMask, footprint: &Footprint) {
        if self.sieve.is_kept() {
            let row = &self.bits[self.rows[unit.index()] as usize..][..self.word_count];
            let patches = footprint.patches.iter().filter(|patch| patch.lanes.overlaps(lanes));
            self.sieve.update(unit, row, patches.map(|patch| patch.word as usize));
        }
    }

    /// The first register of a class that is free.
    #[inline]
    pub fn first_free(
        &mut self,
        tables: &Tables,
        class: &ClassInfo,
        footprint: &Footprint,
    ) -> Option<PhysReg> {
        if class.order.len() <= FEW_REGS {
            return class.order.iter().copied().find(|&reg| self.is_free(tables, reg, footprint));
        }
        let (first, mut passed) = (footprint.patches[0], 0);
        let found = class.strips(tables).iter().find_map(|strip| {
            let members = if self.sieve.is_kept() {
                self.sieve.maybe_free_throughout(strip, footprint)
            } else {
                strip.members
            };
            if members == 0 {
                return None;
            }
            // Nearly all are taken in the first patch, which is quickest tested by itself.
            let (offset, bits) = footprint.probe(strip, first);
            let column = &self.bits[first.word as usize..];
            let regs = strip.regs(members).inspect(|_| passed += 1);
            let mut open = regs
                .filter(|&(_, unit)| column[self.rows[unit + offset] as usize] & bits == 0)
                .map(|it| it.0);
            open.find(|&reg| self.is_free(tables, reg, footprint))
        });
        if !self.sieve.is_kept() {
            self.note_search(passed);
        }
        found
    }

    /// The points of a patch at which all registers of the strips are taken, calls aside. The sieve has to be
    /// kept. `freest` is tried first, and becomes the register that leaves no such point.
    #[inline]
    pub fn exhausted_points(
        &self,
        tables: &Tables,
        strips: &[Strip],
        (footprint, patch): (&Footprint, Patch),
        freest: &mut PhysReg,
    ) -> u64 {
        let taken = |reg: PhysReg| {
            footprint
                .units(tables, reg)
                .filter(|(_, lanes)| lanes.overlaps(patch.lanes))
                .fold(0, |all, (unit, _)| all | self.bits[(self.rows[unit.index()] + patch.word) as usize])
        };
        let mut points = patch.bits & taken(*freest);
        if points == 0 {
            return 0;
        }
        for strip in strips.iter().rev() {
            for (reg, _) in strip.regs(self.sieve.maybe_free_somewhere(strip, footprint.stride, patch)) {
                points &= taken(reg);
                if points == 0 {
                    *freest = reg;
                    return 0;
                }
            }
        }
        points
    }
}
