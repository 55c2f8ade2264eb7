//! Shorter code for changes of exec, once registers are allocated.
//!
//! Lowering spreads each change over several instructions, so that spill code can go between them.
//! Where none did, they fuse. All of it happens near the end of a block.

mod compare;
mod save_exec;

use super::wave::{WaveView, has_debug_values};
use crate::Error;
use crate::analysis::LiveUnits;
use crate::ir::{Block, Body, Edge, Inst, Operand, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::rules::{WaveOp, WaveOperand};
use crate::tables::{InstFlags, OpcodeId, PhysReg};

/// How many instructions from the end of a block its last change of exec may be.
const LAST_CHANGE_REACH: usize = 10;

/// `si-optimize-exec-masking`: turns the wave table's terminator forms into ordinary instructions, and
/// fuses them into saveexec forms and comparisons that write exec.
#[derive(Default)]
pub struct OptimizeExecMasking {
    live: Option<LiveUnits>,
}

struct Tail<'a> {
    body: &'a mut Body,
    wave: WaveView,
    live: &'a mut LiveUnits,
    block: Block,
}

impl OptimizeExecMasking {
    /// The pass.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Pass for OptimizeExecMasking {
    fn name(&self) -> &'static str {
        "si-optimize-exec-masking"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS | Properties::NO_VIRT_REGS, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let Some(wave) = WaveView::of(body) else { return Ok(()) };
        let comparisons = body.subtarget().exec_comparisons();
        let live = self.live.get_or_insert_with(|| LiveUnits::new(wave.tables));
        let (mut copies, mut elses, mut compares) = (0, 0, 0);
        for index in 0..body.layout().len() {
            let mut tail = Tail { block: body.layout()[index], body, wave, live };
            let end = tail.plain_terminators();
            copies += u64::from(tail.fuse_copy_to_exec(end).is_some());
            match (tail.last_change_of_exec(comparisons.is_some()), comparisons) {
                (Some((position, WaveOp::Xor)), _) => elses += u64::from(tail.fuse_else(position).is_some()),
                (Some((position, _)), Some(comparisons)) => {
                    compares += u64::from(tail.fuse_comparison(position, comparisons).is_some());
                }
                _ => {}
            }
        }
        context.count("si-optimize-exec-masking.copies-fused", copies);
        context.count("si-optimize-exec-masking.elses-fused", elses);
        context.count("si-optimize-exec-masking.comparisons-fused", compares);
        Ok(())
    }
}

impl Tail<'_> {
    fn at(&self, position: usize) -> Inst {
        self.body.insts(self.block)[position]
    }

    /// The instructions before a position that are not for the debugger, nearest first.
    fn before(&self, position: usize) -> impl Iterator<Item = (usize, Inst)> {
        let insts = self.body.insts(self.block)[..position].iter().copied().enumerate().rev();
        insts.filter(|&(_, inst)| !self.body.is_debug(inst))
    }

    fn get(&self, inst: Inst, operand: WaveOperand) -> Operand {
        self.wave.get(self.body, inst, operand)
    }

    /// Whether any of these registers is live after the instruction at a position.
    fn is_live_after(&mut self, position: usize, regs: &[PhysReg]) -> bool {
        self.live.set_before_for(self.body, self.block, position + 1, regs);
        regs.iter().any(|&reg| self.live.is_live(reg))
    }

    /// Whether a successor lists a register. LLVM then leaves it alone even if the block writes it again,
    /// and so does this pass, so that the two give the same code.
    fn is_listed_live_out(&self, reg: PhysReg) -> bool {
        let lists = |edge: &Edge| self.body.live_ins(edge.to).iter().any(|live| live.reg == reg);
        self.body.successors(self.block).iter().any(lists)
    }

    fn forget_in_debug(&mut self, positions: std::ops::Range<usize>, reg: PhysReg) {
        if has_debug_values(self.body) {
            positions
                .for_each(|position| self.wave.forget_in_debug(self.body, self.at(position), reg.into()));
        }
    }

    /// Makes ordinary instructions of those that pose as terminators, and gives the position after the
    /// last instruction that is then no terminator.
    fn plain_terminators(&mut self) -> usize {
        let (wave, mut end) = (self.wave, None);
        for position in (0..self.body.insts(self.block).len()).rev() {
            let inst = self.at(position);
            if let Some(role) = wave.role(self.body, inst).and_then(WaveOp::without_terminator) {
                end = end.or(Some(position + 1));
                match wave.as_move(self.body, inst) {
                    Some((to, from)) if from.is_reg() => {
                        let implicit =
                            self.body.operands(inst).iter().copied().filter(|operand| operand.is_implicit());
                        let operands: smallvec::SmallVec<[Operand; 4]> =
                            [to, from].into_iter().chain(implicit).collect();
                        self.body.replace_inst(inst, OpcodeId::COPY, &operands);
                    }
                    _ => wave.change_role(self.body, inst, role),
                }
            } else if !self.body.is_debug(inst) && !self.body.inst_flags(inst).contains(InstFlags::TERMINATOR)
            {
                return end.unwrap_or(position + 1);
            }
        }
        end.unwrap_or(0)
    }

    /// The block's last change of exec, if it has one of the two roles that may fuse.
    fn last_change_of_exec(&self, fuses_comparisons: bool) -> Option<(usize, WaveOp)> {
        let (wave, body, end) = (self.wave, &*self.body, self.body.insts(self.block).len());
        let xor = wave.table.opcode(WaveOp::Xor);
        let save = wave.table.opcode(WaveOp::AndSaveExec).filter(|_| fuses_comparisons);
        let fusing = |(position, inst)| match Some(body.opcode(inst)) {
            opcode if opcode == xor && wave.writes(body, inst, wave.exec) => Some((position, WaveOp::Xor)),
            opcode => (opcode == save).then_some((position, WaveOp::AndSaveExec)),
        };
        let (position, role) = self.before(end).take(LAST_CHANGE_REACH).find_map(fusing)?;
        let later = &body.insts(self.block)[position + 1..];
        later.iter().all(|&inst| !wave.writes(body, inst, wave.exec)).then_some((position, role))
    }
}
