//! Liveness between blocks, for as many values at once as fit in a word.
//!
//! A value whose lanes all live and die together takes one bit; another takes a bit for each lane. Only the
//! blocks in which one of them is live are visited.

use super::{Access, Numbering, Point};
use crate::tables::LaneMask;

#[derive(Clone, Copy, Default)]
struct BlockState {
    live_in: u64,
    live_out: u64,
    overwritten: u64,
}

#[derive(Clone, Copy)]
struct Member {
    value: usize,
    /// Its bits in a word, which are adjacent.
    bits: u64,
    lanes: LaneMask,
}

impl Member {
    #[inline]
    fn pack(&self, lanes: LaneMask) -> u64 {
        match self.bits.is_power_of_two() {
            true => {
                if lanes.overlaps(self.lanes) {
                    self.bits
                } else {
                    0
                }
            }
            false => (lanes & self.lanes).0 << self.bits.trailing_zeros(),
        }
    }

    #[inline]
    fn unpack(&self, word: u64) -> LaneMask {
        match self.bits.is_power_of_two() {
            true => {
                if word & self.bits != 0 {
                    self.lanes
                } else {
                    LaneMask::NONE
                }
            }
            false => LaneMask((word & self.bits) >> self.bits.trailing_zeros()),
        }
    }
}

/// Between batches all is empty.
#[derive(Default)]
pub(super) struct Batch {
    members: Vec<Member>,
    /// By bit in use: its member's place.
    owners: Vec<u8>,
    /// By position, and one more.
    blocks: Vec<BlockState>,
    /// A bit for each block in which something is live, and for each whose predecessors do not know it yet.
    touched: Vec<u64>,
    pending: Vec<u64>,
    /// The words of those that may have bits.
    words: (usize, usize),
    /// By member.
    changes: Vec<Vec<(Point, LaneMask)>>,
}

impl Batch {
    /// Adds a value, unless the batch is too full for it.
    #[inline]
    pub fn try_add(&mut self, value: usize, accesses: &[Access], numbering: &Numbering) -> bool {
        let (mut some, mut every) = (LaneMask::NONE, LaneMask::ALL);
        let or_all = |lanes: LaneMask| if lanes.any() { lanes } else { LaneMask::ALL };
        for access in accesses {
            some |= access.reads | access.writes;
            every &= or_all(access.reads) & or_all(access.writes);
        }
        let width = if some == every || some.is_empty() { 1 } else { some.0.ilog2() as usize + 1 };
        if self.owners.len() + width > 64 {
            return false;
        }
        if self.members.is_empty() {
            self.start(numbering.block_count());
        }
        let member = Member { value, bits: u64::MAX >> (64 - width) << self.owners.len(), lanes: some };
        self.owners.resize(self.owners.len() + width, self.members.len() as u8);
        self.members.push(member);
        let word_of = |access: &Access| numbering.position_of_index(access.index) / 64;
        self.words = (
            self.words.0.min(word_of(&accesses[0])),
            self.words.1.max(word_of(&accesses[accesses.len() - 1])),
        );
        for access in accesses {
            let position = numbering.position_of_index(access.index);
            let state = &mut self.blocks[position];
            let exposed = member.pack(access.reads) & !state.overwritten;
            state.live_in |= exposed;
            state.overwritten |= member.pack(!access.passes(LaneMask::ALL));
            self.touched[position / 64] |= 1 << (position % 64);
            self.pending[position / 64] |= u64::from(exposed != 0) << (position % 64);
        }
        true
    }

    fn start(&mut self, block_count: usize) {
        if self.blocks.len() <= block_count {
            self.blocks.resize(block_count + 1, BlockState::default());
            self.touched.resize(block_count / 64 + 1, 0);
            self.pending.resize(block_count / 64 + 1, 0);
            self.changes.resize(64, Vec::new());
        }
        self.words = (usize::MAX, 0);
    }

    /// Shows `report` each value with the starts of blocks at which its lanes change, from the last to the
    /// first, and the lanes that are live before each. The batch is then empty.
    pub fn solve(&mut self, numbering: &Numbering, mut report: impl FnMut(usize, &[(Point, LaneMask)])) {
        if self.members.is_empty() {
            return;
        }
        self.spread(numbering);
        let mut later = (usize::MAX, 0);
        for word in (self.words.0..=self.words.1).rev() {
            let mut bits = std::mem::take(&mut self.touched[word]);
            while bits != 0 {
                let position = word * 64 + bits.ilog2() as usize;
                bits ^= 1 << (position % 64);
                let state = std::mem::take(&mut self.blocks[position]);
                if later.0 != position + 1 {
                    self.note_change(numbering, later, 0);
                    later = (position + 1, 0);
                }
                self.note_change(numbering, later, state.live_out);
                later = (position, state.live_in);
            }
        }
        self.note_change(numbering, later, 0);
        for (member, changes) in self.members.drain(..).zip(&mut self.changes) {
            report(member.value, changes);
            changes.clear();
        }
        self.owners.clear();
    }

    #[inline]
    fn note_change(&mut self, numbering: &Numbering, (position, live_in): (usize, u64), before: u64) {
        let mut changed = live_in ^ before;
        while changed != 0 {
            let owner = usize::from(self.owners[changed.trailing_zeros() as usize]);
            let member = &self.members[owner];
            self.changes[owner].push((numbering.start(position), member.unpack(before)));
            changed &= !member.bits;
        }
    }

    /// Takes the last pending block first, as its predecessors mostly stand before it.
    fn spread(&mut self, numbering: &Numbering) {
        let mut word = self.words.1;
        loop {
            let Some(bit) = self.pending[word].checked_ilog2() else {
                if word == self.words.0 {
                    return;
                }
                word -= 1;
                continue;
            };
            self.pending[word] ^= 1 << bit;
            let position = word * 64 + bit as usize;
            let live = self.blocks[position].live_in;
            for &predecessor in numbering.predecessors(position) {
                let (state, place) = (&mut self.blocks[predecessor as usize], predecessor as usize / 64);
                let new = live & !state.overwritten & !state.live_in;
                state.live_out |= live;
                state.live_in |= new;
                self.touched[place] |= 1 << (predecessor % 64);
                self.pending[place] |= u64::from(new != 0) << (predecessor % 64);
                self.words = (self.words.0.min(place), self.words.1.max(place));
                word = if new != 0 { word.max(place) } else { word };
            }
        }
    }
}
