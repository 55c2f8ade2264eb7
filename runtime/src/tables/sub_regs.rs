//! Sub-register indices: their lanes, their bits and how they compose.

use super::storage::{Array, Lists};
use super::*;

#[doc(hidden)]
pub struct SubRegTables {
    pub lanes: Array<LaneMask>,
    pub compositions: Lists<u16>,
    pub lane_moves: Lists<LaneMove>,
    /// By index and mode.
    pub ranges: Lists<BitRange>,
}

/// Lanes of a part that land in the whole register by one rotation to the left.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct LaneMove {
    lanes: u64,
    rotation: u64,
}

/// Either is negative if it is unknown.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BitRange {
    offset: i32,
    size: i32,
}

/// Sub-register indices.
impl Tables {
    /// The lanes that `index` covers. [`SubRegId::NONE`] covers all.
    #[inline(always)]
    pub fn lanes(&self, index: SubRegId) -> LaneMask {
        self.indices.lanes[index.index()]
    }

    /// The index of part `b` of part `a`, if some register has one. [`SubRegId::NONE`] is neutral.
    #[inline]
    pub fn compose(&self, a: SubRegId, b: SubRegId) -> Option<SubRegId> {
        match (a, b) {
            (SubRegId::NONE, other) | (other, SubRegId::NONE) => Some(other),
            _ => self.indices.compositions.cell(a.index(), b.index()).map(SubRegId::new),
        }
    }

    /// Turns lanes of the part at `index` into lanes of the whole register.
    #[inline]
    pub fn compose_lanes(&self, index: SubRegId, lanes: LaneMask) -> LaneMask {
        let moves = self.indices.lane_moves.get(index.index()).iter();
        LaneMask(
            moves.fold(0, |whole, step| whole | (lanes.0 & step.lanes).rotate_left(step.rotation as u32)),
        )
    }

    /// Turns lanes of the whole register into lanes of the part at `index`, dropping those outside it.
    #[inline]
    pub fn reverse_compose_lanes(&self, index: SubRegId, lanes: LaneMask) -> LaneMask {
        let moves = self.indices.lane_moves.get(index.index()).iter();
        LaneMask(moves.fold(0, |part, step| part | lanes.0.rotate_right(step.rotation as u32) & step.lanes))
    }

    /// The offset and size of `index` in bits, if it is one known range.
    #[inline]
    pub fn sub_reg_range(&self, index: SubRegId, mode: HwModeId) -> Option<(u32, u32)> {
        let range = self.indices.ranges.get(index.index())[mode.index()];
        Some((range.offset.try_into().ok()?, range.size.try_into().ok()?))
    }

    /// The size of `index` in bits, which may be known when its offset is not.
    #[inline]
    pub fn sub_reg_size(&self, index: SubRegId, mode: HwModeId) -> Option<u32> {
        self.indices.ranges.get(index.index())[mode.index()].size.try_into().ok()
    }
}
