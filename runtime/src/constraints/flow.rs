//! Blocks, their parameters and edges.
//!
//! Each parameter has a carrier, which every predecessor writes before its terminator and only the
//! block itself reads. So the copies do no harm on other edges, and no edge has to be split.
//!
//! No code can follow a terminator, so the copies of its results open its successors.

use std::ops::Range;

use super::constraint::{Role, Untyped};
use super::lowering::Lowering;
use super::{Edge, Error, Fault, Value};
use crate::Machine;
use crate::ir::{AnyReg, Block, Edits, Operand, Probability};
use crate::tables::VirtReg;

#[derive(Default)]
pub(super) struct Flow {
    blocks: Vec<BlockState>,
    /// Each parameter with its carrier.
    parameters: Vec<(Value, VirtReg)>,
    started: Vec<Block>,
    /// The copies that open blocks, in order.
    pub openings: Vec<(Block, VirtReg, AnyReg)>,
    /// The edges after a terminator that writes, each with the terminator's tag.
    private_edges: Vec<(Block, Block, u32)>,
    /// The successors of the block at hand: the first edge to each, and the weight of all.
    successors: Vec<(usize, u64)>,
    edits: Edits,
}

struct BlockState {
    parameters: Range<usize>,
    is_started: bool,
    /// The last block that got an edge to this one, and this one's place among its successors.
    entered_from: Option<(Block, usize)>,
}

impl Flow {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.parameters.clear();
        self.started.clear();
        self.openings.clear();
        self.private_edges.clear();
    }

    fn state(&mut self, block: Block) -> Result<&mut BlockState, Fault> {
        self.blocks.get_mut(block.index()).ok_or(Fault::UnknownBlock(block))
    }
}

impl Lowering {
    pub fn block(&mut self, parameters: &[Value]) -> Block {
        let first = self.flow.parameters.len();
        for &parameter in parameters {
            match self.values.reg(parameter) {
                Ok(reg) => self.flow.parameters.push((parameter, self.body.new_virt_reg_like(reg))),
                Err(fault) => self.keep(Err(fault), None),
            }
        }
        let parameters = first..self.flow.parameters.len();
        self.flow.blocks.push(BlockState { parameters, is_started: false, entered_from: None });
        self.body.new_block()
    }

    pub fn start(&mut self, block: Block) -> Result<(), Fault> {
        if self.current.is_some() || self.has_failed() {
            return Err(Fault::NoTerminator);
        }
        let state = self.flow.state(block)?;
        if std::mem::replace(&mut state.is_started, true) {
            return Err(Fault::StartedTwice(block));
        }
        let parameters = state.parameters.clone();
        self.current = Some(block);
        self.flow.started.push(block);
        if !parameters.is_empty() {
            self.values.start_instruction();
        }
        self.flow.parameters[parameters].iter().try_for_each(|it| self.values.write_once(it.0, block))
    }

    pub fn terminator<'a>(
        &mut self,
        tag: u32,
        constraints: impl ExactSizeIterator<Item = &'a Untyped> + Clone,
        edges: &[Edge<'_>],
    ) -> Result<(), Fault> {
        let block = self.current_block()?;
        let opcode = if edges.is_empty() { self.opcodes.exit } else { self.opcodes.branch };
        let writes = constraints.clone().any(|constraint| matches!(constraint.role, Role::Write(_)));
        if !writes && !edges.is_empty() {
            self.leave(block, tag, edges, false)?;
        }
        if writes || !self.common_inst(opcode, tag, block, constraints.clone()) {
            self.give(constraints);
            self.constrained_inst(opcode, tag, block, if writes { edges } else { &[] })?;
        }
        self.body.set_insts(block, &self.code);
        self.code.clear();
        self.current = None;
        Ok(())
    }

    /// Adds the edges, and the copies for them: at the end of the code, or else in the successors.
    pub fn leave(
        &mut self,
        block: Block,
        tag: u32,
        edges: &[Edge<'_>],
        follows_results: bool,
    ) -> Result<(), Fault> {
        self.add_edges(block, edges)?;
        for index in 0..self.flow.successors.len() {
            let edge = edges[self.flow.successors[index].0];
            if follows_results {
                self.flow.private_edges.push((block, edge.to, tag));
                for &(to, from) in &self.placing.results {
                    self.flow.openings.push((edge.to, to, from));
                }
            }
            for (&argument, index) in
                edge.arguments.iter().zip(self.flow.blocks[edge.to.index()].parameters.clone())
            {
                let (from, carrier) =
                    (self.values.read(argument, block, tag.into())?, self.flow.parameters[index].1);
                self.require_same_size(self.body.class(from), self.body.class(carrier))?;
                if follows_results {
                    self.flow.openings.push((edge.to, carrier, from.into()));
                } else {
                    self.push_copy(Operand::def(carrier), Operand::read(from));
                }
            }
        }
        Ok(())
    }

    /// Adds one edge for each successor, and lists these in `flow.successors`.
    fn add_edges(&mut self, block: Block, edges: &[Edge<'_>]) -> Result<(), Fault> {
        self.flow.successors.clear();
        for (index, edge) in edges.iter().enumerate() {
            let next = self.flow.successors.len();
            let (state, weight) = (self.flow.state(edge.to)?, edge.weight.unwrap_or(1).into());
            match state.entered_from {
                _ if edge.to.index() == 0 => return Err(Fault::EdgeToEntry),
                _ if edge.arguments.len() != state.parameters.len() => {
                    return Err(Fault::ArgumentCount(edge.to, edge.arguments.len()));
                }
                Some((from, place)) if from == block => {
                    let (first, sum) = &mut self.flow.successors[place];
                    if edges[*first].arguments != edge.arguments {
                        return Err(Fault::EdgesDiffer(edge.to));
                    }
                    *sum += weight;
                }
                _ => {
                    state.entered_from = Some((block, next));
                    self.flow.successors.push((index, weight));
                    self.body.add_edge(block, edge.to, Probability::UNKNOWN);
                }
            }
        }
        if edges.iter().any(|edge| edge.weight.is_some()) {
            self.body.weigh_edges(block, self.flow.successors.iter().map(|successor| successor.1));
        }
        Ok(())
    }

    pub fn finish_flow(&mut self) -> Result<(), Error> {
        let flow = &mut self.flow;
        let unstarted = || flow.blocks.iter().position(|state| !state.is_started).map(Block::new);
        if let Some(block) = self.current.or_else(unstarted) {
            return Err(self.error(Fault::NoTerminator, Some(block), None));
        }
        if let Some(&(from, to, tag)) =
            flow.private_edges.iter().find(|it| self.body.predecessors(it.1).len() > 1)
        {
            return Err(self.error(Fault::SharedSuccessor(to), Some(from), Some(tag)));
        }
        self.body.layout_mut().copy_from_slice(&flow.started);
        if flow.parameters.is_empty() && flow.openings.is_empty() {
            return Ok(());
        }
        for (index, state) in flow.blocks.iter().enumerate() {
            for &(parameter, carrier) in &flow.parameters[state.parameters.clone()] {
                flow.openings.push((Block::new(index), self.values.known_reg(parameter), carrier.into()));
            }
        }
        let machine = self.body.subtarget().execution_mask().map(|_| Machine::of(&self.body));
        for &(block, to, from) in &flow.openings {
            if let AnyReg::Phys(reg) = from {
                self.body.add_live_in(block, reg);
            }
            let masked = machine.as_ref().filter(|machine| machine.class(self.body.class(to)).is_per_lane);
            let position = masked.map_or(0, |machine| machine.after_mask_restore(&self.body, block));
            flow.edits.insert(block, position, self.body.new_copy(Operand::def(to), Operand::read(from)));
        }
        flow.edits.apply(&mut self.body);
        Ok(())
    }
}
