//! From structured control flow to operations on exec.

mod blocks;
mod combine;
mod expand;
mod restores;

use self::blocks::Order;
use super::mentions::Mentions;
use super::wave::WaveView;
use crate::Error;
use crate::ir::{Block, Body, Inst, Properties};
use crate::pipeline::{Context, Contract, Parameters, Pass, PipelineError};
use crate::tables::rules::{WaveOp, WaveTable};
use crate::tables::{IdSet, OpcodeId, VirtReg};

/// `si-lower-control-flow`: expands the wave table's `If`, `Else`, `IfBreak`, `Loop`, `WaterfallLoop`
/// and `EndRegion`, and drops a region's restore of exec where an outer one follows at once.
#[derive(Default)]
pub struct LowerControlFlow {
    only_empty_joins: bool,
    state: State,
}

#[derive(Default)]
struct State {
    sieve: Sieve,
    mentions: Mentions,
    order: Order,
    /// The blocks that have something to expand.
    blocks: Vec<Block>,
    /// What is left of the block at hand, last first, and what it has become so far.
    input: Vec<Inst>,
    output: Vec<Inst>,
    /// The blocks in which lanes may be switched off for good.
    kill_blocks: IdSet<Block>,
    /// The registers that hold all of exec as it was before an `If`, rather than the lanes that it dropped.
    whole_masks: IdSet<VirtReg>,
    /// What each `EndRegion` became, in order and as a set.
    restores: Vec<Inst>,
    is_restore: IdSet<Inst>,
    expanded: u64,
    combined: u64,
}

/// Rules out at a glance most opcodes that are neither structured control flow nor kills.
struct Sieve {
    table: Option<&'static WaveTable>,
    passes: [bool; 1024],
}

impl Default for Sieve {
    fn default() -> Self {
        Self { table: None, passes: [false; _] }
    }
}

impl Sieve {
    fn prepare(&mut self, table: &'static WaveTable) {
        if self.table.replace(table).is_none_or(|old| !std::ptr::eq(old, table)) {
            let structured = WaveOp::ALL.iter().filter(|&&role| is_structured(role));
            for opcode in structured.filter_map(|&role| table.opcode(role)).chain(table.kills.iter().copied())
            {
                self.passes[opcode.index() % self.passes.len()] = true;
            }
        }
    }

    #[inline]
    fn passes(&self, opcode: OpcodeId) -> bool {
        self.passes[opcode.index() % self.passes.len()]
    }
}

struct Lowering<'a> {
    body: &'a mut Body,
    wave: WaveView,
    state: &'a mut State,
    /// The block that `state.output` will fill.
    block: Block,
}

impl LowerControlFlow {
    /// The pass as LLVM has it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops a restore only if its block goes with it. A block that stays would run with lanes missing,
    /// and so would any vector spill code that an allocator put there.
    #[must_use]
    pub fn only_empty_joins(self) -> Self {
        Self { only_empty_joins: true, ..self }
    }

    pub(crate) fn create(parameters: &mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError> {
        Ok(Box::new(Self { only_empty_joins: parameters.flag("only-empty-joins"), ..Self::new() }))
    }
}

fn is_structured(role: WaveOp) -> bool {
    matches!(
        role,
        WaveOp::If
            | WaveOp::Else
            | WaveOp::IfBreak
            | WaveOp::Loop
            | WaveOp::WaterfallLoop
            | WaveOp::EndRegion
    )
}

impl Pass for LowerControlFlow {
    fn name(&self) -> &'static str {
        "si-lower-control-flow"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let Some(wave) = WaveView::of(body) else { return Ok(()) };
        let state = &mut self.state;
        if !state.survey(body, wave) {
            return Ok(());
        }
        let mut lowering = Lowering { body, wave, state, block: Block::default() };
        for index in 0..lowering.state.blocks.len() {
            lowering.lower_block(lowering.state.blocks[index])?;
        }
        let dropped = lowering.drop_restores(self.only_empty_joins);
        state.order.store(body);
        body.properties -= Properties::NO_VIRT_REGS;
        if state.combined > 0 {
            state.mentions.tidy(body);
        }
        context.count("si-lower-control-flow.expanded", state.expanded);
        context.count("si-lower-control-flow.masks-combined", state.combined);
        context.count("si-lower-control-flow.restores-dropped", dropped);
        Ok(())
    }
}

impl State {
    /// Says whether there is anything to expand.
    fn survey(&mut self, body: &Body, wave: WaveView) -> bool {
        self.sieve.prepare(wave.table);
        self.blocks.clear();
        self.kill_blocks.clear();
        for &block in body.layout() {
            let mut has_work = false;
            for opcode in
                body.insts(block).iter().map(|&inst| body.opcode(inst)).filter(|&it| self.sieve.passes(it))
            {
                has_work |= wave.table.role(opcode).is_some_and(is_structured);
                if wave.table.kills.contains(&opcode) {
                    self.kill_blocks.insert(block);
                }
            }
            self.blocks.extend(has_work.then_some(block));
        }
        if self.blocks.is_empty() {
            return false;
        }
        self.mentions.compute(body);
        self.order.load(body);
        self.whole_masks.clear();
        self.restores.clear();
        self.is_restore.clear();
        (self.expanded, self.combined) = (0, 0);
        true
    }
}

impl Lowering<'_> {
    fn lower_block(&mut self, block: Block) -> Result<(), Error> {
        self.block = block;
        self.state.output.clear();
        self.state.input.clear();
        self.state.input.extend(self.body.insts(block).iter().rev());
        loop {
            let State { input, output, sieve, .. } = &mut *self.state;
            let next = input.iter().rposition(|&inst| sieve.passes(self.body.opcode(inst)));
            output.extend(input.drain(next.map_or(0, |position| position + 1)..).rev());
            let Some(inst) = input.pop() else { break };
            match self.wave.role(self.body, inst).filter(|&role| is_structured(role)) {
                Some(role) => {
                    self.state.expanded += 1;
                    self.expand(inst, role)?;
                }
                None => self.state.output.push(inst),
            }
        }
        self.body.set_insts(self.block, &self.state.output);
        Ok(())
    }
}
