//! The points of a piece at which none of some registers is free.

use super::matrix::{Footprint, Matrix, Patch};
use crate::analysis::Point;
use crate::analysis::numbering::words;
use crate::tables::{PhysReg, Tables};

#[derive(Default)]
pub(super) struct Obstacles {
    patches: Vec<Patch>,
    /// The same points, as a bit for each.
    row: Vec<u64>,
}

impl Obstacles {
    pub fn clear(&mut self) {
        for patch in self.patches.drain(..) {
            self.row[patch.word as usize] = 0;
        }
    }

    pub fn find(&mut self, matrix: &Matrix, tables: &Tables, footprint: &Footprint, regs: &[PhysReg]) {
        self.clear();
        self.row.resize(self.row.len().max(matrix.word_count()), 0);
        self.patches.extend_from_slice(&footprint.patches);
        // The last registers are the likeliest to be free.
        for &reg in regs.iter().rev() {
            matrix.retain_conflicts(tables, reg, footprint.calls, &mut self.patches);
            if self.patches.is_empty() {
                break;
            }
        }
        for patch in &self.patches {
            self.row[patch.word as usize] |= patch.bits;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    #[inline(always)]
    pub fn any_in(&self, start: Point, end: Point) -> bool {
        let (word, shift, length) = (start.0 as usize / 64, start.0 % 64, end.0.saturating_sub(start.0));
        if (1..=64).contains(&length) {
            let pair =
                u128::from(self.row[word]) | u128::from(self.row.get(word + 1).copied().unwrap_or(0)) << 64;
            return ((pair >> shift) as u64) << (64 - length) != 0;
        }
        words(start, end).any(|(word, bits)| self.row[word] & bits != 0)
    }

    /// Shows `visit` the first obstacle at or after each point that it returns, until it returns none.
    #[inline]
    pub fn walk(&self, mut visit: impl FnMut(Point) -> Option<Point>) {
        let mut from = 0u32;
        for patch in &self.patches {
            let base = patch.word * 64;
            while let bits @ 1.. = patch.bits & u64::MAX.checked_shl(from.saturating_sub(base)).unwrap_or(0) {
                let Some(next) = visit(Point(base + bits.trailing_zeros())) else { return };
                from = next.0;
            }
        }
    }
}
