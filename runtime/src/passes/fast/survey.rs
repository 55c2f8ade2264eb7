//! The little that has to be known before the walk: hints, and where each block's terminators start.

use super::values::Values;
use crate::ir::{Block, Body, Inst};
use crate::tables::OpcodeId;

#[derive(Default)]
pub(super) struct Survey {
    /// Each block, with the position of its first terminator.
    pub blocks: Vec<(Block, usize)>,
    /// A terminator or an `asm goto` may define a virtual register.
    pub has_exit_results: bool,
}

impl Survey {
    #[inline(never)]
    pub fn sweep(&mut self, body: &Body, values: &mut Values) {
        // A copy that has left its block gives at worst a useless hint.
        for copy in body.insts_ever(OpcodeId::COPY) {
            if let [def, source] = copy
                && let Some(result) = def.virt().filter(|_| def.sub_reg().is_none())
            {
                let origin = source.virt().and_then(|origin| values.as_slice().get(origin.index()));
                let hint = origin.map_or(source.phys().into(), |origin| origin.hint);
                if let Some(result) = values.as_mut_slice().get_mut(result.index()) {
                    result.hint = hint;
                }
            }
        }
        let defines = |&inst: &Inst| body.operands(inst).iter().any(|it| it.is_def() && it.virt().is_some());
        self.has_exit_results = body.may_contain(OpcodeId::INLINEASM_BR);
        self.blocks.clear();
        for &block in body.layout() {
            let first_terminator = body.first_terminator(block);
            self.has_exit_results |= body.insts(block)[first_terminator..].iter().any(defines);
            self.blocks.push((block, first_terminator));
        }
    }
}
