//! The points of a piece at which none of some registers is free.

use super::matrix::{Footprint, Matrix, Patch};
use crate::analysis::Point;
use crate::analysis::numbering::words;
use crate::subtarget::ClassInfo;
use crate::tables::{LaneMask, PhysReg, Tables};

#[derive(Default)]
pub(super) struct Obstacles {
    patches: Vec<Patch>,
    /// Those that no further register can clear.
    settled: Vec<Patch>,
    /// The same points, as a bit for each.
    row: Vec<u64>,
}

impl Obstacles {
    pub fn clear(&mut self) {
        for patch in self.patches.drain(..) {
            self.row[patch.word as usize] = 0;
        }
    }

    /// Makes every point of a footprint an obstacle.
    pub fn set(&mut self, matrix: &Matrix, footprint: &Footprint) {
        self.find_with(matrix, footprint, |_, _| {});
    }

    pub fn find(&mut self, matrix: &Matrix, tables: &Tables, footprint: &Footprint, regs: &[PhysReg]) {
        self.find_with(matrix, footprint, |patches, settled| {
            narrow(matrix, tables, footprint, regs, patches, settled)
        });
    }

    /// As [`Obstacles::find`] for all the registers of a class.
    pub fn find_for_class(
        &mut self,
        matrix: &Matrix,
        tables: &Tables,
        footprint: &Footprint,
        class: &ClassInfo,
    ) {
        self.find_with(matrix, footprint, |patches, settled| {
            if matrix.sifts(class) {
                let (strips, mut freest) = (class.strips(tables), class.order[class.order.len() - 1]);
                let has_no_call =
                    |patch: &mut Patch| !footprint.calls.any() || !matrix.calls(&[*patch]).any();
                for patch in patches.extract_if(.., has_no_call) {
                    let bits = matrix.exhausted_points(tables, strips, (footprint, patch), &mut freest);
                    settled.extend((bits != 0).then_some(Patch { bits, ..patch }));
                }
            }
            narrow(matrix, tables, footprint, &class.order, patches, settled);
        });
    }

    /// As [`Obstacles::find`] for one register.
    pub fn find_for_reg(&mut self, matrix: &Matrix, tables: &Tables, footprint: &Footprint, reg: PhysReg) {
        self.find_with(matrix, footprint, |patches, _| {
            matrix.retain_conflicts(tables, reg, footprint, patches)
        });
    }

    #[inline]
    fn find_with(
        &mut self,
        matrix: &Matrix,
        footprint: &Footprint,
        narrow: impl FnOnce(&mut Vec<Patch>, &mut Vec<Patch>),
    ) {
        self.clear();
        self.row.resize(self.row.len().max(matrix.word_count() + 1), 0);
        self.patches.extend_from_slice(&footprint.patches);
        narrow(&mut self.patches, &mut self.settled);
        self.patches.append(&mut self.settled);
        for patch in &self.patches {
            self.row[patch.word as usize] |= patch.bits;
        }
    }

    pub fn add(&mut self, point: Point) {
        let patch = Patch { word: point.0 / 64, bits: 1 << (point.0 % 64), lanes: LaneMask::ALL };
        self.row[patch.word as usize] |= patch.bits;
        self.patches.push(patch);
    }

    pub fn is_empty(&self) -> bool {
        self.patches.is_empty()
    }

    #[inline(always)]
    pub fn any_in(&self, start: Point, end: Point) -> bool {
        let (word, shift, length) = (start.0 as usize / 64, start.0 % 64, end.0.saturating_sub(start.0));
        if (1..=64).contains(&length) {
            let pair = u128::from(self.row[word]) | u128::from(self.row[word + 1]) << 64;
            return ((pair >> shift) as u64) << (64 - length) != 0;
        }
        words(start, end).any(|(word, bits)| self.row[word] & bits != 0)
    }
}

/// Drops the points at which one of the registers is free, and may move some of the others to `settled`.
fn narrow(
    matrix: &Matrix,
    tables: &Tables,
    footprint: &Footprint,
    regs: &[PhysReg],
    patches: &mut Vec<Patch>,
    settled: &mut Vec<Patch>,
) {
    let calls = footprint.calls;
    // The last registers are the likeliest to be free.
    for &reg in regs.iter().rev().filter(|&&reg| matrix.survives(tables, reg, calls)) {
        matrix.retain_conflicts(tables, reg, footprint, patches);
        if patches.is_empty() {
            return;
        }
    }
    matrix.take_calls(calls, patches, settled);
    for &reg in regs.iter().rev().filter(|&&reg| !matrix.survives(tables, reg, calls)) {
        if patches.is_empty() {
            return;
        }
        matrix.retain_conflicts(tables, reg, footprint, patches);
    }
}
