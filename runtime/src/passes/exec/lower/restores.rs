//! Where nested regions end together, the outer restore brings back the lanes of the inner one too.

use super::Lowering;
use crate::ir::{Block, Inst};
use crate::tables::rules::WaveOperand;
use crate::tables::{InstFlags, OpcodeId};

/// How many blocks may lie between the two restores.
const REACH: usize = 64;

impl Lowering<'_> {
    /// Drops each restore after which nothing depends on exec until the restore of a whole mask, and counts them.
    pub(super) fn drop_restores(&mut self, only_empty_joins: bool) -> u64 {
        let mut dropped = 0;
        while let Some(&inner) = self.state.restores.last() {
            let block = self.state.mentions.block(inner);
            if let Some(outer_block) = self.block_of_outer_restore(block, inner) {
                let successor = self.passes_on(block, inner);
                if !only_empty_joins || successor == Some(outer_block) {
                    dropped += 1;
                    self.state.mentions.remove(self.body, inner);
                    self.body.retain_insts(block, |inst| inst != inner);
                    if let Some(successor) = successor {
                        self.remove_block(block, successor);
                    }
                }
            }
            self.state.restores.pop();
        }
        dropped
    }

    fn block_of_outer_restore(&self, start: Block, inner: Inst) -> Option<Block> {
        let (body, state) = (&*self.body, &*self.state);
        let mut rest = body.insts(start).iter().skip_while(|&&inst| inst != inner).skip(1);
        if rest.any(|&inst| self.is_obstacle(inst)) {
            return None;
        }
        let mut block = start;
        for _ in 0..REACH {
            let [edge] = body.successors(block) else { return None };
            block = edge.to;
            if let Some(&outer) = body.insts(block).iter().find(|&&inst| self.is_obstacle(inst)) {
                let saved = self.wave.get(body, outer, WaveOperand::Source1).virt()?;
                let is_whole =
                    outer != inner && state.is_restore.contains(outer) && state.whole_masks.contains(saved);
                return is_whole.then_some(block);
            }
        }
        None
    }

    /// Whether an instruction is anything but scalar arithmetic that leaves exec alone.
    fn is_obstacle(&self, inst: Inst) -> bool {
        let (opcode, flags) = (self.body.opcode(inst), self.body.inst_flags(inst));
        let is_unknown = opcode.index() < OpcodeId::GENERIC_COUNT
            && !matches!(opcode, OpcodeId::COPY | OpcodeId::SUBREG_TO_REG);
        !flags.contains(InstFlags::META)
            && (is_unknown
                || flags.intersects(InstFlags::MAY_LOAD | InstFlags::MAY_STORE)
                || self.wave.depends_on_exec(self.body, inst)
                || self.wave.writes(self.body, inst, self.wave.exec))
    }
}
