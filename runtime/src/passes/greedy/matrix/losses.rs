//! In which of a range's blocks each of some registers is taken, for all of them in one sweep.

use smallvec::SmallVec;

use super::{Footprint, Matrix};
use crate::analysis::Point;
use crate::tables::{LaneMask, PhysReg, Tables};

/// The registers that are compared at once. Loops of this length over 32-bit numbers become vector code.
pub(in crate::passes::greedy) const WIDTH: usize = 16;

impl Matrix {
    /// For each register, the sum of the losses of the blocks in which it is taken. `block_at` gets a point of each
    /// block in turn, and gives the block's end and its loss.
    #[inline]
    pub fn losses(
        &self,
        tables: &Tables,
        regs: &[PhysReg],
        footprint: &Footprint,
        mut block_at: impl FnMut(Point) -> (Point, f32),
    ) -> [f32; WIDTH] {
        let mut rows = SmallVec::<[(usize, u32, LaneMask); 2 * WIDTH]>::new();
        for (place, &reg) in regs.iter().enumerate() {
            rows.extend(self.rows_in_the_way(tables, reg, footprint).iter().map(|it| (place, it.0, it.1)));
        }
        let (mut sums, mut conflicts) = ([0.0; WIDTH], [0; WIDTH]);
        let (mut end, mut loss) = (Point(0), 0.0);
        for patch in &footprint.patches {
            let mut taken = [0u64; WIDTH];
            for &(place, row, _) in rows.iter().filter(|row| row.2.overlaps(patch.lanes)) {
                taken[place % WIDTH] |= self.bits[(row + patch.word) as usize];
            }
            let (low, high) = (taken.map(|word| word as u32), taken.map(|word| (word >> 32) as u32));
            let (base, mut rest) = (patch.word * 64, patch.bits);
            while rest != 0 {
                let point = Point(base + rest.trailing_zeros());
                if point >= end {
                    charge(&mut sums, std::mem::take(&mut conflicts), loss);
                    (end, loss) = block_at(point);
                }
                let bits = rest & !u64::MAX.unbounded_shl(end.0 - base);
                for place in 0..WIDTH {
                    conflicts[place] |= low[place] & bits as u32 | high[place] & (bits >> 32) as u32;
                }
                rest &= !bits;
            }
        }
        charge(&mut sums, conflicts, loss);
        sums
    }
}

#[inline(always)]
fn charge(sums: &mut [f32; WIDTH], conflicts: [u32; WIDTH], loss: f32) {
    for place in 0..WIDTH {
        sums[place] += if conflicts[place] == 0 { 0.0 } else { loss };
    }
}
