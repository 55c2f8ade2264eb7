//! Takes sets of registers to their sub-registers at an index and back, a word at a time.
//!
//! Neighbouring registers mostly have neighbouring parts, so an index moves whole stretches of a bit set
//! by one distance.

use fixedbitset::{Block, FixedBitSet};

use super::sparse_set::{SparseSet, WORD_BITS};
use crate::model::{Model, SubRegId};

/// For each index, the shifts of all registers that have it, sorted by word. Artificial registers
/// count as having none.
pub struct PartMaps(Vec<Vec<Shift>>);

/// The shifts of one set of registers at one index, sorted by word.
pub struct PartMap(Vec<Shift>);

/// Registers of one word whose parts are the same distance away.
#[derive(Clone, Copy)]
struct Shift {
    word: usize,
    regs: Block,
    /// Where the part of the word's first register would be. A word is added, to keep it positive.
    start: usize,
}

impl PartMaps {
    pub fn new(model: &Model, index_count: usize) -> Self {
        let mut maps = vec![Vec::<Shift>::new(); index_count];
        for (reg, register) in
            model.registers.iter().enumerate().filter(|(_, register)| !register.is_artificial)
        {
            let (word, bit) = (reg / WORD_BITS, reg % WORD_BITS);
            for &(index, part) in &register.sub_regs {
                let (shifts, start) = (&mut maps[index.index()], part.index() + WORD_BITS - bit);
                match shifts.last_mut() {
                    Some(last) if last.word == word && last.start == start => last.regs |= 1 << bit,
                    _ => shifts.push(Shift { word, regs: 1 << bit, start }),
                }
            }
        }
        Self(maps)
    }

    pub fn of(&self, regs: &SparseSet, index: SubRegId) -> PartMap {
        let all = &self.0[index.index()];
        let mut shifts = Vec::new();
        for &(word, members) in regs.words() {
            let in_word = all[all.partition_point(|shift| shift.word < word)..].iter();
            for shift in in_word.take_while(|shift| shift.word == word) {
                if shift.regs & members != 0 {
                    shifts.push(Shift { regs: shift.regs & members, ..*shift });
                }
            }
        }
        PartMap(shifts)
    }
}

impl PartMap {
    /// The registers that have a part.
    pub fn regs(&self) -> SparseSet {
        SparseSet::from_words(self.0.iter().map(|shift| (shift.word, shift.regs)))
    }

    /// The parts of all the registers.
    pub fn parts(&self) -> SparseSet {
        let mut words = Vec::with_capacity(2 * self.0.len());
        for &Shift { regs, start, .. } in &self.0 {
            let (upper, bit) = (start / WORD_BITS, (start % WORD_BITS) as u32);
            words.push((upper.wrapping_sub(1), regs << bit));
            words.push((upper, regs.unbounded_shr(Block::BITS - bit)));
        }
        words.sort_unstable();
        SparseSet::from_words(words)
    }

    /// The registers whose part is in `parts`.
    pub fn wholes(&self, parts: &FixedBitSet) -> SparseSet {
        let word_at = |at: usize| parts.as_slice().get(at).copied().unwrap_or(0);
        SparseSet::from_words(self.0.iter().map(|&Shift { word, regs, start }| {
            let (upper, bit) = (start / WORD_BITS, (start % WORD_BITS) as u32);
            let window =
                word_at(upper.wrapping_sub(1)) >> bit | word_at(upper).unbounded_shl(Block::BITS - bit);
            (word, regs & window)
        }))
    }
}
