//! Splitting and removing blocks.

use super::Lowering;
use crate::analysis::LiveUnits;
use crate::ir::{Block, BlockFlags, Body, LiveIn, Operand, Probability};
use crate::tables::InstFlags;
use crate::tables::rules::{WaveOp, WaveOperand};

/// The layout as a linked list, so that a change to it does not cost its length.
#[derive(Default)]
pub(super) struct Order {
    /// By block, the one before and the one after.
    links: Vec<[Option<Block>; 2]>,
    has_changed: bool,
}

impl Order {
    pub fn load(&mut self, body: &Body) {
        self.links.clear();
        self.links.resize(body.block_count(), [None; 2]);
        body.layout().windows(2).for_each(|pair| self.link(Some(pair[0]), Some(pair[1])));
        self.has_changed = false;
    }

    pub fn store(&self, body: &mut Body) {
        if self.has_changed {
            let layout = body.layout_mut();
            *layout = std::iter::successors(layout.first().copied(), |block| self.links[block.index()][1])
                .collect();
        }
    }

    fn link(&mut self, before: Option<Block>, after: Option<Block>) {
        self.has_changed = true;
        if let Some(before) = before {
            self.links[before.index()][1] = after;
        }
        if let Some(after) = after {
            self.links[after.index()][0] = before;
        }
    }
}

impl Lowering<'_> {
    /// Ends the block with the output so far. What is left of the input gets a new block, with the old one's successors.
    pub(super) fn split_block(&mut self) {
        let (body, state, head) = (&mut *self.body, &mut *self.state, self.block);
        if state.input.iter().all(|&inst| body.is_debug(inst)) {
            return;
        }
        let tail = body.new_block();
        let label = ir_block_of(body.text(body.block_label(head)));
        let label = body.add_text(&label);
        body.set_block_label(tail, label);
        state.order.links.push([None; 2]);
        state.order.link(Some(tail), state.order.links[head.index()][1]);
        state.order.link(Some(head), Some(tail));
        for edge in body.successors(head).to_vec() {
            body.remove_edge(head, edge.to);
            body.add_edge(tail, edge.to, edge.probability);
        }
        body.add_edge(head, tail, Probability::ALWAYS);
        body.set_insts(head, &state.output);
        state.input.iter().for_each(|&inst| state.mentions.move_to(inst, tail));
        if state.kill_blocks.contains(head) {
            state.kill_blocks.insert(tail);
        }

        let written =
            state.output.drain(..).flat_map(|inst| body.operands(inst)).filter(|operand| operand.is_def());
        let written = written
            .filter_map(|def| def.phys())
            .filter(|&reg| !self.wave.tables.overlaps(reg, self.wave.exec));
        let mut live_ins: Vec<_> =
            body.live_ins(head).iter().copied().chain(written.map(LiveIn::from)).collect();
        let mut live = LiveUnits::new(self.wave.tables);
        live.add_live_outs(body, tail);
        state.input.iter().for_each(|&inst| live.step_backward(body, inst));
        live_ins.retain(|live_in| live.is_live(live_in.reg));
        live_ins.sort_by_key(|live_in| (live_in.reg, !live_in.lanes.0));
        live_ins.dedup_by_key(|live_in| live_in.reg);
        body.set_live_ins(tail, &live_ins);
        self.block = tail;
    }

    /// The successor of a block that does nothing but go there, once `leaving` is gone from it.
    pub(super) fn passes_on(&self, block: Block, leaving: crate::ir::Inst) -> Option<Block> {
        let body = &*self.body;
        let is_idle =
            |&inst: &_| inst == leaving || body.is_debug(inst) || self.wave.is(body, inst, WaveOp::Branch);
        let [edge] = body.successors(block) else { return None };
        let can_go =
            edge.to != block && block != body.layout()[0] && body.block_flags(block) == BlockFlags::empty();
        (can_go && body.insts(block).iter().all(is_idle)).then_some(edge.to)
    }

    /// Sends the predecessors of an idle block straight to its successor.
    pub(super) fn remove_block(&mut self, block: Block, successor: Block) {
        let (body, order) = (&mut *self.body, &mut self.state.order);
        let [before, after] = order.links[block.index()];
        let falling = before.filter(|&before| {
            let last = body.insts(before).iter().rfind(|&&inst| !body.is_debug(inst));
            body.predecessors(block).contains(&before)
                && last.is_none_or(|&last| !body.inst_flags(last).contains(InstFlags::BARRIER))
        });
        for predecessor in body.predecessors(block).to_vec() {
            body.redirect_edge(predecessor, block, successor);
        }
        body.remove_edge(block, successor);
        order.link(before, after);
        if let Some(falling) = falling.filter(|_| after != Some(successor)) {
            let origin =
                *body.insts(falling).last().or(self.state.restores.first()).expect("a restore was dropped");
            let branch = self.wave.make(
                body,
                WaveOp::Branch,
                &[(WaveOperand::Target, Operand::block(successor))],
                origin,
            );
            body.append(falling, branch);
            self.state.mentions.add(body, falling, branch);
        }
        body.set_insts(block, &[]);
    }
}

/// The part of a block's label that names its block in LLVM IR.
fn ir_block_of(label: &str) -> String {
    let (name, attributes) = label.split_once('(').unwrap_or((label, ""));
    match attributes.split([',', ')']).next() {
        Some(unnamed) if unnamed.starts_with("%ir-block.") => format!(" ({unnamed})"),
        _ => name.trim_end().to_owned(),
    }
}
