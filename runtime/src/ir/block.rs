//! Blocks, their order and the edges between them.

use std::ops::Range;

use super::inst::BlockCode;
use super::list::{List, ListPool};
use super::{AnyReg, Block, Body, Inst, Operand, Text};
use crate::tables::{InstFlags, LaneMask, OpcodeId, PhysReg, Tables, UnitId};

bitflags::bitflags! {
    /// How a block can be entered other than by a branch.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct BlockFlags: u8 {
        /// From the last call of a predecessor, when it throws. The unwinder sets the live-ins.
        const LANDING_PAD = 1;
        /// From the middle of a predecessor's INLINEASM_BR.
        const INLINE_ASM_TARGET = 1 << 1;
        /// Through its address, which a jump table or the program holds.
        const ADDRESS_TAKEN = 1 << 2;
    }
}

impl BlockFlags {
    /// The kinds of block that are entered from the middle of another.
    pub(crate) const ENTERED_MIDWAY: Self = Self::LANDING_PAD.union(Self::INLINE_ASM_TARGET);
}

/// The chance that an edge is taken, out of [`Probability::ALWAYS`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Probability(pub u32);

impl Probability {
    /// Certainty.
    pub const ALWAYS: Self = Self(1 << 31);
    /// An equal share of what the block's other edges leave.
    pub const UNKNOWN: Self = Self(u32::MAX);

    /// `weight` out of `total`.
    pub fn from_weights(weight: u32, total: u32) -> Self {
        Self(((u64::from(weight.min(total)) << 31) / u64::from(total.max(1))) as u32)
    }
}

/// An edge to a successor.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Edge {
    /// The successor.
    pub to: Block,
    /// How likely it is to come next.
    pub probability: Probability,
}

/// A physical register that carries a value into a block.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct LiveIn {
    /// The register.
    pub reg: PhysReg,
    /// Its live lanes.
    pub lanes: LaneMask,
}

impl LiveIn {
    /// The units that hold something.
    #[inline]
    pub(crate) fn units(self, tables: &Tables) -> impl Iterator<Item = UnitId> + use<> {
        let units = tables.units(self.reg).iter().zip(tables.unit_lanes(self.reg));
        units
            .filter(move |(_, own)| self.lanes == LaneMask::ALL || own.overlaps(self.lanes))
            .map(|(&unit, _)| unit)
    }
}

impl From<PhysReg> for LiveIn {
    #[inline]
    fn from(reg: PhysReg) -> Self {
        Self { reg, lanes: LaneMask::ALL }
    }
}

#[derive(Clone, Default)]
struct BlockData {
    insts: List,
    successors: List,
    predecessors: List,
    live_ins: List,
    label: Text,
    flags: BlockFlags,
}

#[derive(Clone, Default)]
pub(super) struct Blocks {
    data: Vec<BlockData>,
    layout: Vec<Block>,
    insts: ListPool<Inst>,
    successors: ListPool<Edge>,
    predecessors: ListPool<Block>,
    live_ins: ListPool<LiveIn>,
}

impl Blocks {
    pub fn clear(&mut self) {
        self.data.clear();
        self.layout.clear();
        self.insts.clear();
        self.successors.clear();
        self.predecessors.clear();
        self.live_ins.clear();
    }
}

/// Blocks and edges.
impl Body {
    /// Adds an empty block at the end of the layout. The first one is the entry.
    #[inline]
    pub fn new_block(&mut self) -> Block {
        self.flow_changes += 1;
        let block = Block::new(self.blocks.data.len());
        self.blocks.data.push(BlockData::default());
        self.blocks.layout.push(block);
        block
    }

    /// The entry block, which is a new one if a loop starts the function.
    pub fn entry_run_once(&mut self) -> Block {
        let first = self.layout()[0];
        if self.predecessors(first).is_empty() {
            return first;
        }
        let (entry, live_ins) = (self.new_block(), self.live_ins(first).to_vec());
        self.layout_mut().rotate_right(1);
        self.set_live_ins(entry, &live_ins);
        self.add_edge(entry, first, Probability::ALWAYS);
        entry
    }

    /// One more than the highest block's index. Some may have left the layout.
    #[inline]
    pub fn block_count(&self) -> usize {
        self.blocks.data.len()
    }

    /// The blocks of the function, in the order in which they are emitted.
    #[inline]
    pub fn layout(&self) -> &[Block] {
        &self.blocks.layout
    }

    /// The layout, to reorder blocks or to drop those that no edge touches.
    pub fn layout_mut(&mut self) -> &mut Vec<Block> {
        self.flow_changes += 1;
        &mut self.blocks.layout
    }

    /// The edges that leave a block. Each successor stands once.
    #[inline]
    pub fn successors(&self, block: Block) -> &[Edge] {
        self.blocks.successors.get(self.blocks.data[block.index()].successors)
    }

    /// The blocks with an edge to this one.
    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.blocks.predecessors.get(self.blocks.data[block.index()].predecessors)
    }

    /// Adds an edge that is not there yet. The branch that takes it is the caller's to add.
    #[inline]
    pub fn add_edge(&mut self, from: Block, to: Block, probability: Probability) {
        self.flow_changes += 1;
        let Blocks { data, successors, predecessors, .. } = &mut self.blocks;
        successors.push(&mut data[from.index()].successors, Edge { to, probability });
        predecessors.push(&mut data[to.index()].predecessors, from);
    }

    /// Says how often each edge out of a block is taken, in the order of [`Body::successors`].
    /// If all weights are 0, nothing is known.
    pub fn weigh_edges(&mut self, block: Block, weights: impl Iterator<Item = u64> + Clone) {
        self.flow_changes += 1;
        let total: u128 = weights.clone().map(u128::from).sum();
        let edges = self.blocks.successors.get_mut(self.blocks.data[block.index()].successors);
        for (edge, weight) in edges.iter_mut().zip(weights) {
            let share = (u128::from(weight) << 31).checked_div(total);
            edge.probability = share.map_or(Probability::UNKNOWN, |share| Probability(share as u32));
        }
    }

    /// Removes an edge.
    pub fn remove_edge(&mut self, from: Block, to: Block) {
        self.flow_changes += 1;
        let Blocks { data, successors, predecessors, .. } = &mut self.blocks;
        successors.retain(&mut data[from.index()].successors, |edge| edge.to != to);
        predecessors.retain(&mut data[to.index()].predecessors, |&block| block != from);
    }

    /// Points the edge to `old` at `new`, along with the terminators that name it. If `new` is a
    /// successor already, the two edges merge. PHIs are left as they are.
    pub fn redirect_edge(&mut self, from: Block, old: Block, new: Block) {
        let position = |to| self.successors(from).iter().position(|edge| edge.to == to);
        let (Some(moved), existing) = (position(old), position(new)) else { return };
        if old == new {
            return;
        }
        let Blocks { data, successors, predecessors, .. } = &mut self.blocks;
        let edges = successors.get_mut(data[from.index()].successors);
        if let Some(existing) = existing {
            let added = edges[moved].probability.0;
            edges[existing].probability.0 = edges[existing].probability.0.saturating_add(added);
        } else {
            edges[moved].to = new;
            predecessors.push(&mut data[new.index()].predecessors, from);
        }
        self.remove_edge(from, old);
        for index in self.first_terminator(from)..self.insts(from).len() {
            let operands = self.operands_mut(self.insts(from)[index]);
            for operand in operands.iter_mut().filter(|operand| operand.as_block() == Some(old)) {
                *operand = Operand::block(new);
            }
        }
    }

    /// How a block can be entered other than by a branch.
    #[inline]
    pub fn block_flags(&self, block: Block) -> BlockFlags {
        self.blocks.data[block.index()].flags
    }

    /// Adds to a block's flags.
    pub fn add_block_flags(&mut self, block: Block, flags: BlockFlags) {
        self.flow_changes += 1;
        self.blocks.data[block.index()].flags |= flags;
    }

    /// What follows the block's number in its MIR heading: its name and attributes.
    pub fn block_label(&self, block: Block) -> Text {
        self.blocks.data[block.index()].label
    }

    /// Changes what follows the block's number in its MIR heading.
    pub fn set_block_label(&mut self, block: Block, label: Text) {
        self.blocks.data[block.index()].label = label;
    }
}

/// The contents of blocks.
impl Body {
    /// A block's instructions.
    #[inline]
    pub fn insts(&self, block: Block) -> &[Inst] {
        self.blocks.insts.get(self.blocks.data[block.index()].insts)
    }

    /// Some of a block's instructions, with their operands to change.
    #[inline]
    pub(crate) fn code_mut(&mut self, block: Block, positions: Range<usize>) -> BlockCode<'_> {
        self.code_changes += 1;
        self.insts.code(&self.blocks.insts.get(self.blocks.data[block.index()].insts)[positions])
    }

    /// A block's instructions, to put in another order.
    #[inline]
    pub fn insts_mut(&mut self, block: Block) -> &mut [Inst] {
        self.code_changes += 1;
        self.blocks.insts.get_mut(self.blocks.data[block.index()].insts)
    }

    /// Every instruction of the function, in layout order.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.layout().iter().flat_map(|&block| self.insts(block)).copied()
    }

    /// Puts an instruction at the end of a block.
    #[inline(always)]
    pub fn append(&mut self, block: Block, inst: Inst) {
        self.code_changes += 1;
        self.blocks.insts.push(&mut self.blocks.data[block.index()].insts, inst);
    }

    /// Puts an instruction before the one at `position`. This shifts the rest of the block, so
    /// collect many insertions in [`Edits`](super::Edits).
    pub fn insert(&mut self, block: Block, position: usize, inst: Inst) {
        self.append(block, inst);
        self.blocks.insts.get_mut(self.blocks.data[block.index()].insts)[position..].rotate_right(1);
    }

    /// Puts a copy of a whole register before the instruction at `position`.
    pub(crate) fn insert_copy(
        &mut self,
        block: Block,
        position: usize,
        to: impl Into<AnyReg>,
        from: impl Into<AnyReg>,
    ) {
        let copy = self.new_copy(Operand::def(to), Operand::read(from));
        self.insert(block, position, copy);
    }

    /// Puts an instruction in the place of the one at `position`.
    #[inline]
    pub fn replace_at(&mut self, block: Block, position: usize, inst: Inst) {
        self.code_changes += 1;
        self.blocks.insts.get_mut(self.blocks.data[block.index()].insts)[position] = inst;
    }

    /// Takes out the instruction at `position`. Like [`Body::insert`], this shifts the rest of the block.
    #[inline]
    pub fn remove_at(&mut self, block: Block, position: usize) {
        self.code_changes += 1;
        self.blocks.insts.remove(&mut self.blocks.data[block.index()].insts, position);
    }

    /// Replaces a block's instructions.
    #[inline]
    pub fn set_insts(&mut self, block: Block, insts: &[Inst]) {
        self.code_changes += 1;
        self.blocks.insts.set(&mut self.blocks.data[block.index()].insts, insts);
    }

    /// Drops the instructions of a block that `keep` rejects.
    pub fn retain_insts(&mut self, block: Block, mut keep: impl FnMut(Inst) -> bool) {
        self.code_changes += 1;
        self.blocks.insts.retain(&mut self.blocks.data[block.index()].insts, |&inst| keep(inst));
    }

    /// The physical registers that carry values into a block.
    #[inline]
    pub fn live_ins(&self, block: Block) -> &[LiveIn] {
        self.blocks.live_ins.get(self.blocks.data[block.index()].live_ins)
    }

    /// Adds a live-in that is not there yet.
    #[inline]
    pub fn add_live_in(&mut self, block: Block, live_in: impl Into<LiveIn>) {
        self.code_changes += 1;
        self.blocks.live_ins.push(&mut self.blocks.data[block.index()].live_ins, live_in.into());
    }

    /// Replaces a block's live-ins.
    #[inline]
    pub fn set_live_ins(&mut self, block: Block, live_ins: &[LiveIn]) {
        self.code_changes += 1;
        self.blocks.live_ins.set(&mut self.blocks.data[block.index()].live_ins, live_ins);
    }

    /// The number of PHIs, which open the block.
    #[inline]
    pub fn phi_count(&self, block: Block) -> usize {
        self.insts(block).iter().take_while(|&&inst| self.opcode(inst) == OpcodeId::PHI).count()
    }

    /// The position after the PHIs and labels, before any debug instructions that follow them.
    #[inline]
    pub fn after_labels(&self, block: Block) -> usize {
        let mut position = 0;
        for (index, &inst) in self.insts(block).iter().enumerate() {
            match self.opcode(inst) {
                OpcodeId::PHI | OpcodeId::EH_LABEL | OpcodeId::GC_LABEL | OpcodeId::ANNOTATION_LABEL => {
                    position = index + 1;
                }
                _ if self.is_debug(inst) => {}
                _ => break,
            }
        }
        position
    }

    /// The position of the first terminator, or the block's length if it has none.
    #[inline]
    pub fn first_terminator(&self, block: Block) -> usize {
        let insts = self.insts(block);
        let mut position = insts.len();
        for (index, &inst) in insts.iter().enumerate().rev() {
            if self.inst_flags(inst).contains(InstFlags::TERMINATOR) {
                position = index;
            } else if !self.is_debug(inst) {
                break;
            }
        }
        position
    }

    /// The last position in `from` whose code runs on the way to `to`: before the terminators, or
    /// before the call or INLINEASM_BR that leaves for `to` from the middle of the block.
    pub fn before_leaving(&self, from: Block, to: Block) -> usize {
        let flags = self.block_flags(to);
        let leaves = |&inst: &Inst| {
            flags.contains(BlockFlags::LANDING_PAD) && self.inst_flags(inst).contains(InstFlags::CALL)
                || flags.contains(BlockFlags::INLINE_ASM_TARGET)
                    && self.opcode(inst) == OpcodeId::INLINEASM_BR
        };
        let is_sudden = flags.intersects(BlockFlags::ENTERED_MIDWAY);
        let sudden_exit = if is_sudden { self.insts(from).iter().rposition(leaves) } else { None };
        sudden_exit.unwrap_or_else(|| self.first_terminator(from))
    }
}
