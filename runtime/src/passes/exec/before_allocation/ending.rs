//! What has no effect before the program ends, such as the last restore of exec, need not run.

use super::Cleanup;
use crate::ir::{Inst, InstMarks};
use crate::tables::rules::WaveOp;
use crate::tables::{InstFlags, OpcodeId};

impl Cleanup<'_> {
    /// Walks back from the end of the program, into blocks that can only lead here, and counts what it drops.
    pub(super) fn drop_idle_ending(&mut self) -> u64 {
        let (wave, mut dropped) = (self.wave, 0);
        let last = self.insts().iter().rfind(|&&inst| !self.body.is_debug(inst));
        let ends_plainly = |&inst: &Inst| {
            wave.is(self.body, inst, WaveOp::EndProgram)
                && !self.body.operands(inst).iter().any(|operand| operand.is_reg())
        };
        let mut pending = if last.is_some_and(ends_plainly) { vec![self.block] } else { Vec::new() };
        while let Some(block) = pending.pop() {
            let body = &*self.body;
            let stays = |inst| {
                body.is_debug(inst)
                    || matches!(wave.role(body, inst), Some(WaveOp::Branch | WaveOp::EndProgram))
            };
            let effect = body.insts(block).iter().rposition(|&inst| !stays(inst) && self.has_effect(inst));
            let (before, after) = body.insts(block).split_at(effect.map_or(0, |position| position + 1));
            let (kept, idle): (Vec<_>, Vec<_>) = after.iter().partition(|&&inst| stays(inst));
            if effect.is_none() {
                pending.extend(
                    body.predecessors(block).iter().filter(|&&from| body.successors(from).len() == 1),
                );
            }
            if !idle.is_empty() {
                dropped += idle.len() as u64;
                idle.iter().for_each(|&inst| self.mentions.remove(body, inst));
                let insts = [before, &kept].concat();
                self.body.set_insts(block, &insts);
            }
        }
        dropped
    }

    fn has_effect(&self, inst: Inst) -> bool {
        let (body, flags) = (&*self.body, self.body.inst_flags(inst));
        let effects = InstFlags::MAY_STORE
            | InstFlags::CALL
            | InstFlags::SIDE_EFFECTS
            | InstFlags::BRANCH
            | InstFlags::BARRIER;
        match body.opcode(inst) {
            OpcodeId::COPY | OpcodeId::IMPLICIT_DEF | OpcodeId::KILL => false,
            opcode if opcode.index() < OpcodeId::GENERIC_COUNT || flags.intersects(effects) => true,
            _ => {
                flags.contains(InstFlags::MAY_LOAD)
                    && !body.marks(inst).intersects(InstMarks::PLAIN_LOAD | InstMarks::INVARIANT_LOAD)
            }
        }
    }
}
