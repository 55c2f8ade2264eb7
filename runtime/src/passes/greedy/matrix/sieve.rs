//! The matrix at a coarser grain and turned on its side, to rule out many registers at once.

use super::{Footprint, Matrix, Patch};
use crate::subtarget::{ClassInfo, Strip};
use crate::tables::{LaneMask, PhysReg, Tables, UnitId};

/// So many registers are quicker tested one by one than through the sieve.
const FEW_REGS: usize = 32;
/// The tests beyond those, in one function, from which the sieve pays.
const TESTS_BEFORE_SIEVE: usize = 1000;

/// The state of 64 units in one word of their rows, a bit for each.
#[derive(Clone, Copy, Default)]
struct Crowd {
    /// Taken at some point.
    some: u64,
    /// Taken at every point.
    all: u64,
}

#[derive(Default)]
pub(super) struct Sieve {
    /// By group of units, then by word. A group is empty until one of its units is taken.
    groups: Vec<Vec<Crowd>>,
    is_kept: bool,
}

impl Sieve {
    #[inline]
    pub fn is_kept(&self) -> bool {
        self.is_kept
    }

    pub fn stop(&mut self) {
        self.is_kept = false;
    }

    /// Starts with all units free.
    pub fn start(&mut self, unit_count: usize) {
        self.is_kept = true;
        self.groups.iter_mut().for_each(Vec::clear);
        self.groups.resize_with(unit_count / 64 + 1, Vec::new);
    }

    /// Takes note of some words of a unit's row.
    #[inline]
    pub fn update(&mut self, unit: UnitId, row: &[u64], words: impl Iterator<Item = usize>) {
        let (crowds, bit) = (&mut self.groups[unit.index() / 64], 1 << (unit.index() % 64));
        if crowds.is_empty() {
            crowds.resize(row.len(), Crowd::default());
        }
        for word in words {
            let Crowd { some, all } = &mut crowds[word];
            *some = *some & !bit | if row[word] != 0 { bit } else { 0 };
            *all = *all & !bit | if row[word] == u64::MAX { bit } else { 0 };
        }
    }

    /// The members of a strip, less some that are taken at some point of the patches.
    #[inline]
    pub fn maybe_free_throughout(&self, strip: &Strip, patches: &[Patch]) -> u64 {
        self.sift(strip, patches, |crowd, patch| if patch.bits == u64::MAX { crowd.some } else { crowd.all })
    }

    /// The members of a strip, less some that are taken at every point of the patch.
    #[inline]
    pub fn maybe_free_somewhere(&self, strip: &Strip, patch: Patch) -> u64 {
        self.sift(strip, &[patch], |crowd, _| crowd.all)
    }

    #[inline(always)]
    fn sift(&self, strip: &Strip, patches: &[Patch], taken: impl Fn(Crowd, &Patch) -> u64) -> u64 {
        let (crowds, mut members) = (&self.groups[strip.group][..], strip.members);
        if crowds.is_empty() {
            return members;
        }
        for (offset, &lanes) in strip.lanes.iter().enumerate() {
            for patch in patches.iter().filter(|patch| patch.lanes.overlaps(lanes)) {
                members &= !(taken(crowds[patch.word as usize], patch) >> offset);
                if members == 0 {
                    return 0;
                }
            }
        }
        members
    }
}

impl Matrix {
    /// Whether the registers of a class are searched through the sieve.
    #[inline]
    pub fn sifts(&self, class: &ClassInfo) -> bool {
        self.sieve.is_kept() && class.order.len() > FEW_REGS
    }

    /// Counts the registers that a search has passed, and starts the sieve once that pays.
    #[inline]
    pub fn note_search(&mut self, passed: usize) {
        if passed > FEW_REGS {
            self.excess_tests += passed - FEW_REGS;
            if self.excess_tests > TESTS_BEFORE_SIEVE + self.bits.len() / 64 {
                self.start_sieve();
            }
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

    /// The first register of the strips that is free. The sieve has to be kept.
    #[inline]
    pub fn first_free(&self, tables: &Tables, strips: &[Strip], footprint: &Footprint) -> Option<PhysReg> {
        strips.iter().find_map(|strip| {
            let members = self.sieve.maybe_free_throughout(strip, &footprint.patches);
            strip.regs(members).find(|&reg| self.is_free(tables, reg, footprint))
        })
    }

    /// The points of a patch at which all registers of the strips are taken, calls aside. The sieve has to be
    /// kept. `freest` is tried first, and becomes the register that leaves no such point.
    #[inline]
    pub fn exhausted_points(
        &self,
        tables: &Tables,
        strips: &[Strip],
        patch: Patch,
        freest: &mut PhysReg,
    ) -> u64 {
        let taken = |reg: PhysReg| {
            let units = tables.units(reg).iter().zip(tables.unit_lanes(reg));
            units
                .filter(|(_, lanes)| lanes.overlaps(patch.lanes))
                .fold(0, |all, (unit, _)| all | self.bits[(self.rows[unit.index()] + patch.word) as usize])
        };
        let mut points = patch.bits & taken(*freest);
        if points == 0 {
            return 0;
        }
        for strip in strips.iter().rev() {
            for reg in strip.regs(self.sieve.maybe_free_somewhere(strip, patch)) {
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
