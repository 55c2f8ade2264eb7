//! A depth-first walk of the blocks from the entry.

use crate::ir::{Block, Body};
use crate::pipeline::{Analyses, Analysis, DependsOn};

const UNREACHED: u32 = u32::MAX;

/// The orders in which a depth-first walk meets the blocks. Unreachable blocks are in none.
#[derive(Default)]
pub struct DepthFirst {
    preorder: Vec<Block>,
    reverse_postorder: Vec<Block>,
    /// By block: its place in the preorder, and the place after its last descendant.
    subtrees: Vec<(u32, u32)>,
    stack: Vec<(Block, u32)>,
}

impl DepthFirst {
    /// The blocks in the order in which the walk enters them.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The blocks, each before its successors except along the edges that close a cycle.
    pub fn reverse_postorder(&self) -> &[Block] {
        &self.reverse_postorder
    }

    /// A block's place in the preorder, if the entry reaches it.
    #[inline]
    pub fn number(&self, block: Block) -> Option<usize> {
        Some(self.subtrees[block.index()].0).filter(|&number| number != UNREACHED).map(|it| it as usize)
    }

    /// Whether the walk came to `block` through `ancestor`, or they are the same.
    #[inline]
    pub fn is_ancestor(&self, ancestor: Block, block: Block) -> bool {
        let (first, end) = self.subtrees[ancestor.index()];
        (first..end).contains(&self.subtrees[block.index()].0)
    }

    fn enter(&mut self, block: Block) {
        self.subtrees[block.index()].0 = self.preorder.len() as u32;
        self.preorder.push(block);
        self.stack.push((block, 0));
    }
}

impl Analysis for DepthFirst {
    const DEPENDS_ON: DependsOn = DependsOn::Flow;

    fn compute(&mut self, body: &Body, _: &mut Analyses) {
        self.preorder.clear();
        self.reverse_postorder.clear();
        self.subtrees.clear();
        self.subtrees.resize(body.block_count(), (UNREACHED, 0));
        let Some(&entry) = body.layout().first() else { return };
        self.enter(entry);
        while let Some((block, next)) = self.stack.last_mut() {
            let block = *block;
            if let Some(edge) = body.successors(block).get(*next as usize) {
                *next += 1;
                if self.number(edge.to).is_none() {
                    self.enter(edge.to);
                }
            } else {
                self.subtrees[block.index()].1 = self.preorder.len() as u32;
                self.reverse_postorder.push(block);
                self.stack.pop();
            }
        }
        self.reverse_postorder.reverse();
    }
}
