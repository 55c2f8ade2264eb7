//! Control flow as values travel along it, with dominators.
//!
//! A block that can be left from its middle, by a call that throws or by an `asm goto`, is cut into
//! several nodes there. Nodes are numbered in preorder of the dominator tree, so those that a node
//! dominates are the next few, and of two that dominate a third the higher is the nearer.

use std::cell::OnceCell;
use std::ops::Range;

use smallvec::SmallVec;

use crate::ir::{Block, BlockFlags, Body, Inst};
use crate::tables::{InstFlags, OpcodeId};

pub(super) type Node = u32;

/// The function's caller. It has no code, and leads to the entry block.
pub(super) const ROOT: Node = 0;

const NONE: u32 = u32::MAX;

type Nodes = SmallVec<[Node; 4]>;

/// Holds only what the entry can reach.
#[derive(Default)]
pub(super) struct Graph {
    pub nodes: Vec<NodeData>,
    /// By node. These grow with the square of the depth of loops, and many functions need none.
    frontiers: OnceCell<Vec<Nodes>>,
}

#[derive(Clone, Default)]
pub(super) struct NodeData {
    pub block: Block,
    /// The instruction that ends the node before, unless this one opens its block.
    pub follows: Option<Inst>,
    /// The node's last instruction, unless it closes its block.
    pub leaves_at: Option<Inst>,
    pub predecessors: Nodes,
    pub dominator: Node,
    /// One past the last node that it dominates.
    pub subtree_end: Node,
    successors: Nodes,
}

impl Graph {
    pub fn build(&mut self, body: &Body) {
        self.cut_blocks(body);
        let order = self.find_dominators();
        self.renumber(&order);
        self.frontiers.take();
    }

    pub fn node(&self, node: Node) -> &NodeData {
        &self.nodes[node as usize]
    }

    /// Every node but the root.
    pub fn code_nodes(&self) -> Range<Node> {
        ROOT + 1..self.nodes.len() as Node
    }

    pub fn dominates(&self, above: Node, below: Node) -> bool {
        (above..self.node(above).subtree_end).contains(&below)
    }

    /// Where a node's dominance ends.
    pub fn frontier(&self, node: Node) -> &[Node] {
        &self.frontiers.get_or_init(|| self.find_frontiers())[node as usize]
    }

    /// A node's instructions in a function that has the graph's blocks, if those that delimit it are there.
    pub fn insts<'a>(&self, body: &'a Body, node: Node) -> Option<&'a [Inst]> {
        let data = self.node(node);
        let insts = body.insts(data.block);
        let after = |bound: Option<Inst>, otherwise| {
            bound.map_or(Some(otherwise), |bound| Some(insts.iter().rposition(|&inst| inst == bound)? + 1))
        };
        insts.get(after(data.follows, 0)?..after(data.leaves_at, insts.len())?)
    }

    fn cut_blocks(&mut self, body: &Body) {
        // A block's first node has the block's index plus one.
        let first_node = |block: Block| block.index() as Node + 1;
        self.nodes.clear();
        self.nodes.resize(body.block_count() + 1, NodeData::default());
        self.nodes[ROOT as usize].successors.extend(body.layout().first().map(|&entry| first_node(entry)));
        for &block in body.layout() {
            let insts = body.insts(block);
            let exit_for = |flag, leaves: &dyn Fn(Inst) -> bool| {
                let is_wanted =
                    body.successors(block).iter().any(|it| body.block_flags(it.to).contains(flag));
                Some((is_wanted.then(|| insts.iter().rposition(|&inst| leaves(inst)))??, flag))
            };
            let mut exits = [
                exit_for(BlockFlags::LANDING_PAD, &|inst| body.inst_flags(inst).contains(InstFlags::CALL)),
                exit_for(BlockFlags::INLINE_ASM_TARGET, &|inst| body.opcode(inst) == OpcodeId::INLINEASM_BR),
            ];
            exits.sort_by_key(|exit| exit.map(|(position, _)| position));
            let (mut node, mut served) = (first_node(block) as usize, BlockFlags::empty());
            self.nodes[node].block = block;
            let successors = || body.successors(block).iter().map(|edge| edge.to);
            for (position, flag) in exits.into_iter().flatten() {
                let next = self.nodes.len();
                let entered = successors().filter(|&to| body.block_flags(to).contains(flag));
                self.nodes[node].successors.extend(entered.map(first_node).chain([next as Node]));
                self.nodes[node].leaves_at = Some(insts[position]);
                self.nodes.push(NodeData { block, follows: Some(insts[position]), ..NodeData::default() });
                (node, served) = (next, served | flag);
            }
            let is_branched_to = |to| {
                let mut operands =
                    insts[body.first_terminator(block)..].iter().flat_map(|&it| body.operands(it));
                operands.any(|operand| operand.as_block() == Some(to))
            };
            let entered =
                successors().filter(|&to| !body.block_flags(to).intersects(served) || is_branched_to(to));
            self.nodes[node].successors.extend(entered.map(first_node));
        }
    }

    /// Semi-NCA. Gives the reachable nodes in depth-first order; `dominator` is a position in that.
    fn find_dominators(&mut self) -> Vec<Node> {
        let (mut order, mut parents) = (Vec::new(), Vec::new());
        let mut numbers = vec![NONE; self.nodes.len()];
        let mut stack = vec![(ROOT, 0)];
        while let Some((node, parent)) = stack.pop() {
            if numbers[node as usize] != NONE {
                continue;
            }
            numbers[node as usize] = order.len() as u32;
            for successor in std::mem::take(&mut self.nodes[node as usize].successors) {
                self.nodes[successor as usize].predecessors.push(node);
                stack.push((successor, order.len()));
            }
            order.push(node);
            parents.push(parent);
        }

        let mut semi: Vec<_> = (0..order.len()).collect();
        let (mut lowest, mut ancestors, mut path) = (semi.clone(), parents.clone(), Vec::new());
        for current in (1..order.len()).rev() {
            for &from in &self.nodes[order[current] as usize].predecessors {
                let from = numbers[from as usize] as usize;
                let mut top = from;
                while ancestors[top] > current {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    lowest[below] = lowest[below].min(lowest[top]);
                    ancestors[below] = ancestors[top];
                    top = below;
                }
                semi[current] = semi[current].min(lowest[from]);
            }
            lowest[current] = semi[current];
        }
        for current in 1..order.len() {
            while parents[current] > semi[current] {
                parents[current] = parents[parents[current]];
            }
            self.nodes[order[current] as usize].dominator = parents[current] as Node;
        }
        order
    }

    fn renumber(&mut self, order: &[Node]) {
        let mut old = std::mem::take(&mut self.nodes);
        let dominator = |position: usize| old[order[position] as usize].dominator as usize;
        let mut sizes = vec![1; order.len()];
        for position in (1..order.len()).rev() {
            sizes[dominator(position)] += sizes[position];
        }
        let (mut numbers, mut next_free) = (vec![ROOT; old.len()], vec![ROOT + 1; order.len()]);
        for position in 1..order.len() {
            let number = next_free[dominator(position)];
            next_free[dominator(position)] += sizes[position];
            (numbers[order[position] as usize], next_free[position]) = (number, number + 1);
        }
        self.nodes.resize(order.len(), NodeData::default());
        for (&node, size) in order.iter().zip(sizes) {
            let (mut data, number) = (std::mem::take(&mut old[node as usize]), numbers[node as usize]);
            data.predecessors.iter_mut().for_each(|from| *from = numbers[*from as usize]);
            data.dominator = numbers[order[data.dominator as usize] as usize];
            data.subtree_end = number + size;
            self.nodes[number as usize] = data;
        }
    }

    fn find_frontiers(&self) -> Vec<Nodes> {
        let mut frontiers = vec![Nodes::new(); self.nodes.len()];
        for join in self.code_nodes() {
            for &(mut node) in &self.node(join).predecessors {
                while node != self.node(join).dominator && frontiers[node as usize].last() != Some(&join) {
                    frontiers[node as usize].push(join);
                    node = self.node(node).dominator;
                }
            }
        }
        frontiers
    }
}
