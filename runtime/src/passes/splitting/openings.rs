//! The junctions at which a register could be of use to a value. Only the blocks at those need links.

use super::Blocks;
use crate::analysis::Numbering;

#[derive(Default)]
pub(crate) struct Openings {
    /// By junction.
    is_open: Vec<bool>,
    opened: Vec<u32>,
}

impl Openings {
    pub fn close_all(&mut self, numbering: &Numbering) {
        for junction in self.opened.drain(..) {
            self.is_open[junction as usize] = false;
        }
        self.is_open.resize(self.is_open.len().max(2 * numbering.block_count()), false);
    }

    #[inline]
    pub fn open_entry(&mut self, blocks: &Blocks, is_per_lane: bool, position: usize) {
        self.open(blocks.borders(is_per_lane)[position].entry);
    }

    #[inline]
    pub fn open_exit(&mut self, blocks: &Blocks, is_per_lane: bool, position: usize) {
        self.open(blocks.borders(is_per_lane)[position].exit);
    }

    /// Opens the junctions from which clear blocks lead to an open one.
    #[inline]
    pub fn spread_back(&mut self, blocks: &Blocks, is_per_lane: bool, is_clear: impl Fn(usize) -> bool) {
        let mut visited = 0;
        while let Some(&junction) = self.opened.get(visited) {
            visited += 1;
            for (position, entry) in blocks.leaving_by(junction, is_per_lane) {
                if !self.is_open(entry) && is_clear(position) {
                    self.open(entry);
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_open(&self, junction: u32) -> bool {
        self.is_open[junction as usize]
    }

    #[inline]
    pub(super) fn any(&self) -> bool {
        !self.opened.is_empty()
    }

    #[inline]
    fn open(&mut self, junction: u32) {
        if !std::mem::replace(&mut self.is_open[junction as usize], true) {
            self.opened.push(junction);
        }
    }
}
