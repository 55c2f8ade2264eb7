//! The ways out of a block on which a value can be made.

use std::ops::Range;

use crate::ir::{Block, BlockFlags, Body, Inst};
use crate::tables::OpcodeId;

/// Whether a block is a landing pad or the target of an `asm goto`.
#[inline]
pub(crate) fn is_entered_midway(body: &Body, block: Block) -> bool {
    body.block_flags(block).intersects(BlockFlags::ENTERED_MIDWAY)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    /// Its `asm goto`, if it has one.
    Goto(Block),
    /// Its terminators, or its end if it has none.
    End(Block),
}

impl Exit {
    pub fn both(block: Block) -> [Self; 2] {
        [Self::Goto(block), Self::End(block)]
    }

    pub fn block(self) -> Block {
        let (Self::Goto(block) | Self::End(block)) = self;
        block
    }

    pub fn positions(self, body: &Body) -> Range<usize> {
        let insts = body.insts(self.block());
        match self {
            Self::End(block) => body.first_terminator(block)..insts.len(),
            Self::Goto(_) => {
                let goto = insts.iter().rposition(|&inst| body.opcode(inst) == OpcodeId::INLINEASM_BR);
                goto.map_or(0..0, |position| position..position + 1)
            }
        }
    }

    pub fn insts(self, body: &Body) -> impl Iterator<Item = Inst> {
        body.insts(self.block())[self.positions(body)].iter().copied().filter(|&inst| !body.is_debug(inst))
    }

    pub fn targets(self, body: &Body) -> impl Iterator<Item = Block> {
        body.successors(self.block()).iter().map(|edge| edge.to).filter(move |&to| self.leads_to(body, to))
    }

    /// Whether this is a way to `to`, which is a successor of the block.
    #[inline]
    pub fn leads_to(self, body: &Body, to: Block) -> bool {
        let flags = body.block_flags(to);
        let is_goto_target = flags.contains(BlockFlags::INLINE_ASM_TARGET)
            && !Self::Goto(self.block()).positions(body).is_empty();
        match self {
            Self::Goto(_) => is_goto_target,
            Self::End(_) if !is_goto_target => !flags.contains(BlockFlags::LANDING_PAD),
            Self::End(block) => {
                let mut operands = self.insts(body).flat_map(|inst| body.operands(inst));
                let falls_through = || self.insts(body).next().is_none() && body.successors(block).len() == 1;
                operands.any(|operand| operand.as_block() == Some(to)) || falls_through()
            }
        }
    }
}
