//! The matrix at a coarser grain and turned on its side, to rule out many registers at once.

use super::{Footprint, Patch};
use crate::subtarget::Strip;
use crate::tables::UnitId;

/// The patches of a long range that are looked at before all of them.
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
