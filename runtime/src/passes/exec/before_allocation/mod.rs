//! Less mask arithmetic, between the coalescer and the allocators.

mod ending;
mod negation;

use super::mentions::Mentions;
use super::wave::{WaveView, same_reg};
use crate::Error;
use crate::ir::{Block, Body, Inst, Operand, OperandFlags, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::OpcodeId;
use crate::tables::rules::{WaveOp, WaveOperand};

/// How many instructions from the end of a block a copy of exec may be.
const COPY_REACH: usize = 10;

/// `si-optimize-exec-masking-pre-ra`: drops the `and` of an else that kills no lane, branches on a mask
/// rather than on its negation by way of a vector register, reads exec in place of a copy that has one
/// use, and drops what has no effect before the program ends.
#[derive(Default)]
pub struct OptimizeExecMaskingPreRa {
    mentions: Mentions,
}

struct Cleanup<'a> {
    body: &'a mut Body,
    wave: WaveView,
    mentions: &'a mut Mentions,
    block: Block,
}

impl OptimizeExecMaskingPreRa {
    /// The pass.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Pass for OptimizeExecMaskingPreRa {
    fn name(&self) -> &'static str {
        "si-optimize-exec-masking-pre-ra"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_PHIS, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let Some(wave) = WaveView::of(body) else { return Ok(()) };
        self.mentions.compute(body);
        let (mut elses, mut negations, mut copies, mut idle) = (0, 0, 0, 0);
        for index in 0..body.layout().len() {
            let (block, mentions) = (body.layout()[index], &mut self.mentions);
            let mut cleanup = Cleanup { body, wave, mentions, block };
            elses += u64::from(cleanup.shorten_else().is_some());
            negations += u64::from(cleanup.fold_negation().is_some());
            if cleanup.body.successors(block).is_empty() {
                idle += cleanup.drop_idle_ending();
            } else {
                copies += u64::from(cleanup.read_exec_directly().is_some());
            }
        }
        if elses + negations + copies + idle > 0 {
            self.mentions.tidy(body);
        }
        context.count("si-optimize-exec-masking-pre-ra.elses-shortened", elses);
        context.count("si-optimize-exec-masking-pre-ra.negations-folded", negations);
        context.count("si-optimize-exec-masking-pre-ra.copies-removed", copies);
        context.count("si-optimize-exec-masking-pre-ra.idle-removed", idle);
        Ok(())
    }
}

impl Cleanup<'_> {
    fn insts(&self) -> &[Inst] {
        self.body.insts(self.block)
    }

    fn get(&self, inst: Inst, operand: WaveOperand) -> Operand {
        self.wave.get(self.body, inst, operand)
    }

    fn terminator(&self, is_wanted: impl Fn(WaveOp) -> bool) -> Option<usize> {
        let first = self.body.first_terminator(self.block);
        (first..self.insts().len())
            .find(|&position| self.wave.role(self.body, self.insts()[position]).is_some_and(&is_wanted))
    }

    /// The last position before `end` whose instruction writes any of an operand's register.
    fn last_write(&self, operand: Operand, end: usize) -> Option<usize> {
        let reg = operand.reg()?;
        self.insts()[..end].iter().rposition(|&inst| self.wave.writes(self.body, inst, reg))
    }

    fn changes_exec(&self, insts: &[Inst]) -> bool {
        insts.iter().any(|&inst| self.wave.changes_exec(self.body, inst))
    }

    fn remove(&mut self, block: Block, position: usize) {
        self.mentions.remove(self.body, self.body.insts(block)[position]);
        self.body.remove_at(block, position);
    }

    fn change(&mut self, inst: Inst, position: usize, operand: Operand) {
        self.mentions.remove(self.body, inst);
        self.body.operands_mut(inst)[position] = operand;
        self.mentions.add(self.body, self.block, inst);
    }

    /// ```text
    /// ran = or_saveexec saved             result = or_saveexec saved
    /// ...                                 ...
    /// result = and exec, ran         =>
    /// exec = xor_term exec, result        exec = xor_term exec, result
    /// ```
    /// exec still has all of `ran` if nothing in between changes it.
    fn shorten_else(&mut self) -> Option<()> {
        let (wave, body) = (self.wave, &*self.body);
        let first = self.insts().iter().position(|&inst| !body.is_debug(inst))?;
        let restore = Some(self.insts()[first]).filter(|&inst| wave.is(body, inst, WaveOp::OrSaveExec))?;
        let xor = self.terminator(|role| role == WaveOp::XorTerm)?;
        let position = self
            .last_write(wave.beside_exec(body, self.insts()[xor])?, xor)
            .filter(|&position| position > first)?;
        let and = Some(self.insts()[position]).filter(|&inst| wave.is(body, inst, WaveOp::And))?;
        let (ran, result) = (self.get(restore, WaveOperand::Result), self.get(and, WaveOperand::Result));
        let (ran_reg, result_reg) = (ran.virt()?, result.virt()?);
        let between = &self.insts()[first + 1..position];
        let is_in_the_way = |&inst: &Inst| {
            wave.writes(body, inst, ran_reg)
                || wave.writes(body, inst, result_reg)
                || wave.reads(body, inst, result_reg)
        };
        let fits = same_reg(wave.beside_exec(body, and)?, ran)
            && result.sub_reg().is_none()
            && (ran_reg == result_reg || self.mentions.only_use(ran_reg) == Some(and))
            && !self.changes_exec(between)
            && !between.iter().any(is_in_the_way)
            && !wave.side_result_is_read(
                body,
                and,
                &self.insts()[position + 1..],
                body.successors(self.block),
            );
        let operand = wave.position(body, restore, WaveOperand::Result).filter(|_| fits)?;
        self.change(restore, operand, result);
        self.remove(self.block, position);
        Some(())
    }

    /// `x = COPY exec; ... use x` is `use exec`, if that is the only use.
    fn read_exec_directly(&mut self) -> Option<()> {
        let (wave, body) = (self.wave, &*self.body);
        let mut last =
            self.insts().iter().enumerate().rev().filter(|&(_, &inst)| !body.is_debug(inst)).take(COPY_REACH);
        let (position, &copy) = last.find(|&(_, &inst)| {
            body.opcode(inst) == OpcodeId::COPY && wave.is_exec(body.operands(inst)[1])
        })?;
        let result = body.operands(copy)[0];
        let reg = result
            .virt()
            .filter(|&reg| self.mentions.only_def(reg).is_some() && result.sub_reg().is_none())?;
        let user = self.mentions.only_use(reg)?;
        let distance = self.insts()[position + 1..].iter().position(|&inst| inst == user)?;
        let operand = body.operands(user).iter().position(|&operand| same_reg(operand, result))?;
        let fits = !body.operands(user)[operand].is_implicit()
            && !matches!(body.opcode(user), OpcodeId::INLINEASM | OpcodeId::INLINEASM_BR | OpcodeId::BUNDLE)
            && wave.accepts_exec(body, user, operand)
            && !self.changes_exec(&self.insts()[position + 1..][..distance]);
        fits.then(|| {
            let flags = self.body.operands(user)[operand].flags() - OperandFlags::LAST;
            self.change(user, operand, wave.exec_operand().with(flags));
            self.remove(self.block, position);
        })
    }
}
