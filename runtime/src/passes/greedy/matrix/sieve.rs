//! The matrix at a coarser grain and turned on its side, to rule out many registers at once.

use super::{FEW_REGS, Footprint, Matrix, Patch};
use crate::subtarget::{ClassInfo, Strip};
use crate::tables::{LaneMask, PhysReg, Tables, UnitId};

/// The registers that a search may pass before the sieve would have been quicker.
const FEW_TESTS: usize = 16;
/// The tests beyond those, in one function, from which the sieve pays.
const TESTS_BEFORE_SIEVE: usize = 400;
const SAMPLE_SIZE: usize = 12;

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

    /// A unit's group, and its bit in that.
    #[inline]
    fn crowds(&mut self, unit: UnitId, word_count: usize) -> (&mut [Crowd], u64) {
        let crowds = &mut self.groups[unit.index() / 64];
        if crowds.is_empty() {
            crowds.resize(word_count, Crowd::default());
        }
        (&mut crowds[..word_count], 1 << (unit.index() % 64))
    }

    /// Adds patches to a unit's row, and takes note of them.
    #[inline]
    pub fn take<'a>(&mut self, unit: UnitId, row: &mut [u64], patches: impl Iterator<Item = &'a Patch>) {
        let (crowds, bit) = self.crowds(unit, row.len());
        for patch in patches {
            let (word, crowd) = (&mut row[patch.word as usize], &mut crowds[patch.word as usize]);
            *word |= patch.bits;
            crowd.some |= bit;
            crowd.all |= if *word == u64::MAX { bit } else { 0 };
        }
    }

    /// Takes note of some words of a unit's row.
    #[inline]
    pub fn update(&mut self, unit: UnitId, row: &[u64], words: impl Iterator<Item = usize>) {
        let (crowds, bit) = self.crowds(unit, row.len());
        for word in words {
            let Crowd { some, all } = &mut crowds[word];
            *some = *some & !bit | if row[word] != 0 { bit } else { 0 };
            *all = *all & !bit | if row[word] == u64::MAX { bit } else { 0 };
        }
    }

    /// The members of a strip, less some that are taken at some point of the footprint.
    #[inline]
    pub fn maybe_free_throughout(&self, strip: &Strip, footprint: &Footprint) -> u64 {
        // Of a long range, a sample rules out as many, and sooner than its first patches would.
        let sample = footprint.patches.len() / SAMPLE_SIZE + 1;
        let taken = |crowd: Crowd, patch: &Patch| if patch.bits == u64::MAX { crowd.some } else { crowd.all };
        let members = self.sift(
            strip,
            strip.members,
            footprint.stride,
            footprint.patches.iter().step_by(sample),
            taken,
        );
        if sample == 1 || members.count_ones() <= 1 {
            return members;
        }
        self.sift(strip, members, footprint.stride, footprint.patches.iter(), taken)
    }

    /// The members of a strip, less some that are taken at every point of the patch.
    #[inline]
    pub fn maybe_free_somewhere(&self, strip: &Strip, stride: usize, patch: Patch) -> u64 {
        self.sift(strip, strip.members, stride, [patch].iter(), |crowd, _| crowd.all)
    }

    #[inline(always)]
    fn sift<'a>(
        &self,
        strip: &Strip,
        mut members: u64,
        stride: usize,
        patches: impl Iterator<Item = &'a Patch> + Clone,
        taken: impl Fn(Crowd, &Patch) -> u64,
    ) -> u64 {
        let crowds = &self.groups[strip.group][..];
        if crowds.is_empty() {
            return members;
        }
        let mut offset = 0;
        while let Some(&lanes) = strip.lanes.get(offset) {
            for patch in patches.clone().filter(|patch| patch.lanes.overlaps(lanes)) {
                members &= !(taken(crowds[patch.word as usize], patch) >> offset);
                if members == 0 {
                    return 0;
                }
            }
            offset += stride;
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
            let (offset, bits) =
                strip.offset_of(first.lanes, footprint.stride).map_or((0, 0), |it| (it, first.bits));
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
