//! The nest of loops.

use super::DepthFirst;
use crate::ir::{Block, Body};
use crate::pipeline::{Analyses, Analysis, DependsOn};

/// A loop, by its place in [`Loops::all`].
pub type LoopId = u32;

/// A cycle of blocks. One with several entries counts too, with the entry met first as its header.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Loop {
    /// The block that the loop returns to.
    pub header: Block,
    /// The loop around it.
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// 1 for an innermost loop.
    pub height: u32,
}

/// The loops of a function.
#[derive(Default)]
pub struct Loops {
    loops: Vec<Loop>,
    innermost: Vec<Option<LoopId>>,
    /// For each loop, one around it that has been found so far, or itself.
    enclosing: Vec<LoopId>,
    pending: Vec<Block>,
}

impl Loops {
    /// The loops, each before those around it.
    #[inline]
    pub fn all(&self) -> &[Loop] {
        &self.loops
    }

    /// The smallest loop that holds a block.
    #[inline]
    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// The loops that hold a block, from the inside out.
    #[inline]
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self.loops[id as usize].parent)
    }

    /// The number of loops that hold a block.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self.loops[id as usize].depth)
    }

    fn outermost(&mut self, mut id: LoopId) -> LoopId {
        while self.enclosing[id as usize] != id {
            let above = self.enclosing[self.enclosing[id as usize] as usize];
            self.enclosing[id as usize] = above;
            id = above;
        }
        id
    }

    /// Walks back from the latches, which are pending, and steps over the loops inside.
    fn gather(&mut self, body: &Body, walk: &DepthFirst, header: Block) {
        let id = self.loops.len() as LoopId;
        self.loops.push(Loop { header, parent: None, depth: 1, height: 1 });
        self.enclosing.push(id);
        self.innermost[header.index()] = Some(id);
        while let Some(mut block) = self.pending.pop() {
            if let Some(inner) = self.innermost(block) {
                let inner = self.outermost(inner) as usize;
                if inner == id as usize {
                    continue;
                }
                (self.loops[inner].parent, self.enclosing[inner]) = (Some(id), id);
                self.loops[id as usize].height =
                    self.loops[id as usize].height.max(self.loops[inner].height + 1);
                block = self.loops[inner].header;
            } else {
                self.innermost[block.index()] = Some(id);
            }
            self.pending.extend(body.predecessors(block).iter().filter(|&&it| walk.is_ancestor(header, it)));
        }
    }
}

impl Analysis for Loops {
    const DEPENDS_ON: DependsOn = DependsOn::Flow;

    fn compute(&mut self, body: &Body, analyses: &mut Analyses) {
        let walk = analyses.get::<DepthFirst>(body);
        self.loops.clear();
        self.enclosing.clear();
        self.innermost.clear();
        self.innermost.resize(body.block_count(), None);
        for &header in walk.preorder().iter().rev() {
            self.pending.extend(body.predecessors(header).iter().filter(|&&it| walk.is_ancestor(header, it)));
            if !self.pending.is_empty() {
                self.gather(body, &walk, header);
            }
        }
        for id in (0..self.loops.len()).rev() {
            self.loops[id].depth = self.loops[id].parent.map_or(1, |it| self.loops[it as usize].depth + 1);
        }
    }
}
