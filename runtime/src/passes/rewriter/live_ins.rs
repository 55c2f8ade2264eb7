//! The registers that carry values into blocks.

use crate::analysis::{Numbering, Point};
use crate::ir::{Body, LiveIn};
use crate::passes::allocation::Residence;
use crate::tables::LaneMask;

const NONE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct LiveIns {
    /// By position: the latest of the arrivals that first cover this block's start.
    latest: Vec<u32>,
    /// Each with the end of its residence, and the previous arrival of its block.
    arrivals: Vec<(LiveIn, Point, u32)>,
    present: Vec<(LiveIn, Point)>,
    all: Vec<LiveIn>,
}

impl LiveIns {
    pub fn write(&mut self, body: &mut Body, numbering: &Numbering, residences: &[Residence]) {
        let tables = body.tables();
        self.latest.clear();
        self.latest.resize(numbering.block_count(), NONE);
        self.arrivals.clear();
        for &Residence { segment, reg } in residences {
            let position = numbering.position_at(segment.start);
            let position = position + usize::from(numbering.start(position) < segment.start);
            if numbering.start(position) < segment.end {
                let is_whole = segment.lanes == LaneMask::ALL
                    || tables.unit_lanes(reg).iter().all(|it| it.overlaps(segment.lanes));
                let lanes = if is_whole { LaneMask::ALL } else { segment.lanes };
                let previous = std::mem::replace(&mut self.latest[position], self.arrivals.len() as u32);
                self.arrivals.push((LiveIn { reg, lanes }, segment.end, previous));
            }
        }
        self.present.clear();
        for position in 0..numbering.block_count() {
            let (block, start) = (body.layout()[position], numbering.start(position));
            self.present.retain(|&(_, end)| end > start);
            let mut next = self.latest[position];
            while let Some(&(live_in, end, previous)) = self.arrivals.get(next as usize) {
                self.present.push((live_in, end));
                next = previous;
            }
            if !self.present.is_empty() {
                self.all.clear();
                self.all.extend_from_slice(body.live_ins(block));
                self.all.extend(self.present.iter().map(|it| it.0));
                body.set_live_ins(block, &self.all);
            }
        }
    }
}
