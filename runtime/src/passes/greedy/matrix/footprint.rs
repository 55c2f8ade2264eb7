//! A range in the shape of the matrix's rows.

use super::Calls;
use crate::analysis::Segment;
use crate::subtarget::Strip;
use crate::tables::{LaneMask, PhysReg, Tables, UnitId};

/// Some points in one word of a row, and the lanes that are live at them.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub word: u32,
    pub bits: u64,
    pub lanes: LaneMask,
}

/// The points that a range covers.
#[derive(Default)]
pub(crate) struct Footprint {
    pub patches: Vec<Patch>,
    pub(in crate::passes::greedy) calls: Calls,
    /// Whether it may lack some lanes of its register somewhere.
    pub(super) has_parts: bool,
    /// Of a register's units, only every so many are marked and tested.
    pub(super) stride: usize,
}

impl Footprint {
    /// The units that stand for a register, each with its lanes.
    #[inline(always)]
    pub(super) fn units(
        &self,
        tables: &Tables,
        reg: PhysReg,
    ) -> impl Iterator<Item = (UnitId, LaneMask)> + use<> {
        let (units, stride, mut place) = (tables.units(reg), self.stride, 0);
        let lanes = if self.has_parts { tables.unit_lanes(reg) } else { &[] };
        std::iter::from_fn(move || {
            let item = (*units.get(place)?, lanes.get(place).copied().unwrap_or(LaneMask::ALL));
            place += stride;
            Some(item)
        })
    }

    /// One unit that a patch takes in each member of a strip, as its distance from the member's first, and the
    /// points at which it does. If the strip knows no such unit, there are no points.
    #[inline]
    pub(super) fn probe(&self, strip: &Strip, patch: Patch) -> (usize, u64) {
        let mut offsets = (0..strip.lanes.len()).step_by(self.stride);
        offsets.find(|&it| strip.lanes[it].overlaps(patch.lanes)).map_or((0, 0), |it| (it, patch.bits))
    }

    #[inline]
    pub fn set(&mut self, segments: &[Segment]) {
        self.patches.clear();
        (self.has_parts, self.stride) = (false, 1);
        for &Segment { start, end, lanes } in segments {
            self.has_parts |= lanes != LaneMask::ALL;
            let (first, last) = (start.0 / 64, end.previous().0 / 64);
            let bits = u64::MAX << (start.0 % 64);
            let last_bits = u64::MAX >> (end.0.wrapping_neg() % 64);
            let bits = if first == last { bits & last_bits } else { bits };
            match self.patches.last_mut() {
                Some(latest) if latest.word == first && latest.lanes == lanes => latest.bits |= bits,
                _ => self.patches.push(Patch { word: first, bits, lanes }),
            }
            if first != last {
                self.patches.extend((first + 1..last).map(|word| Patch { word, bits: u64::MAX, lanes }));
                self.patches.push(Patch { word: last, bits: last_bits, lanes });
            }
        }
    }
}
