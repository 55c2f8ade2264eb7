//! A set of registers that keeps only the words of its bit set that are not zero.
//!
//! A class is mostly a few runs among thousands of registers, so this form is a handful of words to
//! intersect, compare and hash.

use fixedbitset::{Block, FixedBitSet};
use smallvec::SmallVec;

/// The registers in one word.
pub const WORD_BITS: usize = Block::BITS as usize;

/// Words with their positions, in order.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SparseSet(SmallVec<[(usize, Block); 16]>);

impl SparseSet {
    pub fn from_dense(set: &FixedBitSet) -> Self {
        Self::from_words(set.as_slice().iter().copied().enumerate())
    }

    /// Unites words that come in the order of their positions.
    pub fn from_words(words: impl IntoIterator<Item = (usize, Block)>) -> Self {
        let mut set = Self::default();
        for (at, word) in words {
            match set.0.last_mut() {
                _ if word == 0 => {}
                Some(last) if last.0 == at => last.1 |= word,
                _ => set.0.push((at, word)),
            }
        }
        set
    }

    pub fn words(&self) -> &[(usize, Block)] {
        &self.0
    }

    pub fn to_dense(&self, capacity: usize) -> FixedBitSet {
        let mut dense = FixedBitSet::with_capacity(capacity);
        self.0.iter().for_each(|&(at, word)| dense.as_mut_slice()[at] = word);
        dense
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Becomes the intersection of `sparse` with `dense`, which has room for all registers.
    pub fn assign_intersection(&mut self, sparse: &Self, dense: &FixedBitSet) {
        self.0.clear();
        let dense = dense.as_slice();
        for &(at, word) in &sparse.0 {
            if word & dense[at] != 0 {
                self.0.push((at, word & dense[at]));
            }
        }
    }

    /// Whether `dense`, which has room for all registers, has every member.
    pub fn is_subset(&self, dense: &FixedBitSet) -> bool {
        self.0.iter().all(|&(at, word)| word & !dense.as_slice()[at] == 0)
    }

    /// A bit for each region of the register file that has a member. Sets that share no such bit are
    /// disjoint.
    pub fn regions(&self) -> u128 {
        self.0.iter().fold(0, |regions, &(at, _)| regions | 1 << (at / 2 % u128::BITS as usize))
    }
}
