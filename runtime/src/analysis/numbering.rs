//! Points in a function, in layout order.
//!
//! Each instruction other than a debug one has an index, and so has each boundary between blocks.
//! An index has four points:
//!
//! ```text
//!                  0         1                2                  3
//! instruction      reload    early clobber    call's clobbers    results
//!                  `-- sources are live --'
//! boundary         `-- the block before --'   `-- the block after -----'
//! ```

use std::fmt;
use std::ops::Range;

use crate::ir::{Block, Body, Inst};

/// A point at which a value can be live.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct Point(pub u32);

impl Point {
    /// Where a reload for the instruction with this index stands.
    #[inline]
    pub const fn before(index: u32) -> Self {
        Self(4 * index)
    }

    /// Where the instruction's early clobbers start, while its sources are still live.
    #[inline]
    pub const fn early(index: u32) -> Self {
        Self(4 * index + 1)
    }

    /// Where the instruction's sources have ended and its results have not started.
    #[inline]
    pub const fn middle(index: u32) -> Self {
        Self(4 * index + 2)
    }

    /// Where the instruction's results start.
    #[inline]
    pub const fn result(index: u32) -> Self {
        Self(4 * index + 3)
    }

    /// Where a result of the instruction ends if nothing reads it.
    #[inline]
    pub const fn after(index: u32) -> Self {
        Self(4 * index + 4)
    }

    /// The index that the point belongs to.
    #[inline]
    pub const fn index(self) -> u32 {
        self.0 / 4
    }

    /// The point before this one.
    #[inline]
    pub const fn previous(self) -> Self {
        Self(self.0 - 1)
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.index(), ["b", "e", "m", "r"][self.0 as usize % 4])
    }
}

/// The words of a bit for each point that hold `start..end`, each with the bits in that range.
#[inline]
pub(crate) fn words(start: Point, end: Point) -> impl Iterator<Item = (usize, u64)> + Clone {
    let (mut word, last) = (start.0 / 64, end.0.wrapping_sub(1) / 64);
    let (mut bits, last_bits) = (u64::MAX << (start.0 % 64), u64::MAX >> (end.0.wrapping_neg() % 64));
    let past = if start < end { last + 1 } else { word };
    std::iter::from_fn(move || {
        (word < past).then(|| {
            let item = (word as usize, if word == last { bits & last_bits } else { bits });
            (word, bits) = (word + 1, u64::MAX);
            item
        })
    })
}

/// The indices of instructions. Blocks are named by their positions in the layout.
#[derive(Default)]
pub struct Numbering {
    /// By index; a boundary has a filler.
    insts: Vec<Inst>,
    /// By index; a boundary has the block after it.
    positions: Vec<u32>,
    /// By position, and one more: the index of the boundary before the block.
    boundaries: Vec<u32>,
    position_of_block: Vec<u32>,
    first_predecessors: Vec<u32>,
    predecessors: Vec<u32>,
}

impl Numbering {
    /// Starts over; each block is then opened, in layout order, and given its instructions.
    pub(crate) fn reset(&mut self, body: &Body) {
        self.insts.clear();
        self.positions.clear();
        let most_indices = body.inst_count() + body.block_count() + 1;
        self.insts.reserve(most_indices);
        self.positions.reserve(most_indices);
        self.boundaries.clear();
        self.position_of_block.resize(body.block_count(), 0);
        for (position, block) in body.layout().iter().enumerate() {
            self.position_of_block[block.index()] = position as u32;
        }
        self.predecessors.clear();
        self.first_predecessors.clear();
        self.first_predecessors.push(0);
        for &block in body.layout() {
            self.predecessors
                .extend(body.predecessors(block).iter().map(|it| self.position_of_block[it.index()]));
            self.first_predecessors.push(self.predecessors.len() as u32);
        }
    }

    /// Adds the boundary before a block, or after the last one.
    #[inline]
    pub(crate) fn push_boundary(&mut self) -> u32 {
        self.boundaries.push(self.insts.len() as u32);
        self.push(Inst::default())
    }

    #[inline]
    pub(crate) fn push(&mut self, inst: Inst) -> u32 {
        self.insts.push(inst);
        self.positions.push(self.boundaries.len() as u32 - 1);
        self.insts.len() as u32 - 1
    }

    /// The number of indices.
    #[inline]
    pub fn index_count(&self) -> usize {
        self.insts.len()
    }

    /// The number of blocks.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.boundaries.len() - 1
    }

    /// The instruction with an index that is not a boundary.
    #[inline]
    pub fn inst(&self, index: u32) -> Inst {
        self.insts[index as usize]
    }

    /// A block's position in the layout.
    #[inline]
    pub fn position(&self, block: Block) -> usize {
        self.position_of_block[block.index()] as usize
    }

    /// The position of the block that holds an instruction.
    #[inline]
    pub fn position_of_index(&self, index: u32) -> usize {
        self.positions[index as usize] as usize
    }

    /// The position of the block that holds a point.
    #[inline]
    pub fn position_at(&self, point: Point) -> usize {
        self.position_of_index((point.0 - 2) / 4)
    }

    /// The indices of a block's instructions.
    #[inline]
    pub fn indices(&self, position: usize) -> Range<u32> {
        self.boundaries[position] + 1..self.boundaries[position + 1]
    }

    /// The first point of a block. The position after the last block has one too.
    #[inline]
    pub fn start(&self, position: usize) -> Point {
        Point::middle(self.boundaries[position])
    }

    /// The point after a block's last.
    #[inline]
    pub fn end(&self, position: usize) -> Point {
        self.start(position + 1)
    }

    /// The positions of a block's predecessors.
    #[inline]
    pub fn predecessors(&self, position: usize) -> &[u32] {
        &self.predecessors
            [self.first_predecessors[position] as usize..self.first_predecessors[position + 1] as usize]
    }
}
