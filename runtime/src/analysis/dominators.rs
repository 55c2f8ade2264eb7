//! The dominator tree, by semidominators and nearest common ancestors.

use super::DepthFirst;
use crate::ir::{Block, Body};
use crate::pipeline::{Analyses, Analysis, DependsOn};

/// Which blocks every path from the entry to a block passes through.
#[derive(Default)]
pub struct Dominators {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<Block>,
    /// The block's place in a preorder of the tree, and the size of its subtree: 0 if it is unreachable.
    number: usize,
    size: usize,
}

impl Dominators {
    /// The nearest other block that dominates this one. The entry and unreachable blocks have none.
    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.nodes[block.index()].parent
    }

    /// Whether `block` is reachable, and only through `dominator`. A block dominates itself.
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let (outer, inner) = (self.nodes[dominator.index()], self.nodes[block.index()]);
        inner.size != 0 && (outer.number..outer.number + outer.size).contains(&inner.number)
    }
}

impl Analysis for Dominators {
    const DEPENDS_ON: DependsOn = DependsOn::Flow;

    fn compute(&mut self, body: &Body, analyses: &mut Analyses) {
        let walk = analyses.get::<DepthFirst>(body);
        let blocks = walk.preorder();
        let parents = immediate_dominators(body, &walk);
        let mut sizes = vec![1; blocks.len()];
        for number in (1..blocks.len()).rev() {
            sizes[parents[number]] += sizes[number];
        }
        self.nodes.clear();
        self.nodes.resize(body.block_count(), Node::default());
        let mut next_child = vec![1; blocks.len()];
        for (number, &block) in blocks.iter().enumerate() {
            let mut node = Node { parent: None, number: 0, size: sizes[number] };
            if number != 0 {
                let parent = parents[number];
                (node.parent, node.number) = (Some(blocks[parent]), next_child[parent]);
                next_child[parent] += node.size;
                next_child[number] = node.number + 1;
            }
            self.nodes[block.index()] = node;
        }
    }
}

/// Blocks are named by their places in the preorder.
fn immediate_dominators(body: &Body, walk: &DepthFirst) -> Vec<usize> {
    let blocks = walk.preorder();
    let predecessors =
        |number: usize| body.predecessors(blocks[number]).iter().filter_map(|&it| walk.number(it));
    let tree_parent = |number| predecessors(number).filter(|&other| other < number).max().unwrap_or(0);
    let mut parents: Vec<_> = (0..blocks.len()).map(tree_parent).collect();
    let mut ancestors = parents.clone();
    let mut semidominators: Vec<_> = (0..blocks.len()).collect();
    // The least semidominator on the path from a block up to its entry in `ancestors`.
    let mut least = semidominators.clone();
    let mut path = Vec::new();
    for number in (1..blocks.len()).rev() {
        for predecessor in predecessors(number) {
            let mut top = predecessor;
            while top > number && ancestors[top] > number {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semidominators[number] = semidominators[number].min(least[predecessor]);
        }
        least[number] = semidominators[number];
    }
    for number in 1..blocks.len() {
        while parents[number] > semidominators[number] {
            parents[number] = parents[parents[number]];
        }
    }
    parents
}
