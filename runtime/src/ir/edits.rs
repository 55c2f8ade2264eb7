//! Changes to the order of instructions, collected and applied in one sweep.

use super::{Block, Body, Inst};

/// Insertions and removals by position. Positions mean the blocks as they are until [`Edits::apply`].
#[derive(Default)]
pub struct Edits {
    /// With `None`, the instruction at the position goes.
    edits: Vec<(Block, u32, Option<Inst>)>,
    rebuilt: Vec<Inst>,
}

impl Edits {
    /// Puts `inst` before the instruction at `position`, and after those put there earlier.
    #[inline]
    pub fn insert(&mut self, block: Block, position: usize, inst: Inst) {
        self.edits.push((block, position as u32, Some(inst)));
    }

    /// Removes the instruction at `position`.
    #[inline]
    pub fn remove(&mut self, block: Block, position: usize) {
        self.edits.push((block, position as u32, None));
    }

    /// Forgets the edits without making them.
    pub fn clear(&mut self) {
        self.edits.clear();
    }

    /// Makes the edits and forgets them.
    pub fn apply(&mut self, body: &mut Body) {
        self.edits.sort_by_key(|&(block, position, _)| (block, position));
        for edits in self.edits.chunk_by(|a, b| a.0 == b.0) {
            let block = edits[0].0;
            let old = body.insts(block);
            let mut taken = 0;
            self.rebuilt.clear();
            for &(_, position, inst) in edits {
                let position = position as usize;
                if taken < position {
                    self.rebuilt.extend_from_slice(&old[taken..position]);
                    taken = position;
                }
                match inst {
                    Some(inst) => self.rebuilt.push(inst),
                    None => taken = position + 1,
                }
            }
            self.rebuilt.extend_from_slice(&old[taken..]);
            body.set_insts(block, &self.rebuilt);
        }
        self.edits.clear();
    }
}
