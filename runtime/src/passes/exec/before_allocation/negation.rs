//! Instruction selection negates the condition of a uniform branch by way of a vector register.

use super::Cleanup;
use crate::ir::{Block, Inst, Operand};
use crate::passes::exec::wave::{plain, same_reg};
use crate::tables::rules::{WaveOp, WaveOperand};

impl Cleanup<'_> {
    /// ```text
    /// flag = lane_select 0, 1, mask
    /// negated = lanes_not_equal 1, flag
    /// vcc = and exec, negated            =>   vcc = andn2 exec, mask
    /// branch_if_vcc_...
    /// ```
    /// The first two go as well if nothing else needs them.
    pub(super) fn fold_negation(&mut self) -> Option<()> {
        let (wave, body) = (self.wave, &*self.body);
        let vcc = Operand::read(wave.table.vcc.filter(|_| wave.has(WaveOp::AndN2))?);
        let branch =
            self.terminator(|role| matches!(role, WaveOp::BranchIfVccZero | WaveOp::BranchIfVccNonZero))?;
        let position = self.last_write(vcc, branch)?;
        let and = Some(self.insts()[position]).filter(|&inst| wave.is(body, inst, WaveOp::And))?;
        let negated = wave.beside_exec(body, and)?;
        let compare_position = self.last_write(negated, position)?;
        let compare = self.insts()[compare_position];
        let gives_negated =
            body.operands(compare).iter().any(|&operand| operand.is_def() && same_reg(operand, negated));
        if !wave.table.lanes_not_equal.contains(&body.opcode(compare)) || !gives_negated {
            return None;
        }
        let flag = match wave.sources(body, compare) {
            [one, flag] | [flag, one] if one.as_imm() == Some(1) => flag,
            _ => return None,
        };
        if self.changes_exec(&self.insts()[compare_position..position]) || !self.has_no_modifiers(compare, 1)
        {
            return None;
        }
        let (select, mask) = self.select_of(flag, compare_position, position)?;

        let result = self.get(and, WaveOperand::Result);
        let folded = wave.binary(self.body, WaveOp::AndN2, result, [wave.exec_operand(), plain(mask)], and);
        wave.mark_side_results_dead(self.body, folded, Some(and));
        self.mentions.remove(self.body, and);
        self.mentions.add(self.body, self.block, folded);
        self.body.replace_at(self.block, position, folded);
        self.revive(mask, self.mentions.block(select));

        let is_read = |reg| {
            self.insts()[compare_position + 1..position].iter().any(|&inst| wave.reads(self.body, inst, reg))
        };
        let is_needed = match negated.virt() {
            Some(reg) => self.mentions.is_used(reg),
            None => !same_reg(negated, result) || negated.phys().is_some_and(is_read),
        };
        if !is_needed {
            self.remove(self.block, compare_position);
            if flag.virt().is_some_and(|reg| !self.mentions.is_used(reg)) {
                let block = self.mentions.block(select);
                self.remove(block, self.body.insts(block).iter().rposition(|&inst| inst == select)?);
            }
        }
        Some(())
    }

    /// The `lane_select 0, 1, mask` that gives `flag` at `compare`, and `mask` if it is still the same at `end`.
    fn select_of(&mut self, flag: Operand, compare: usize, end: usize) -> Option<(Inst, Operand)> {
        let (wave, reg) = (self.wave, flag.virt()?);
        let local = self.last_write(flag, compare);
        let select = local.map(|position| self.insts()[position]).or(self.mentions.only_def(reg))?;
        let (mask, [zero, one]) = (self.get(select, WaveOperand::Source2), wave.sources(self.body, select));
        let fits = wave.is(self.body, select, WaveOp::LaneSelect)
            && same_reg(self.get(select, WaveOperand::Result), flag)
            && (zero.as_imm(), one.as_imm()) == (Some(0), Some(1))
            && mask.is_reg()
            && self.has_no_modifiers(select, 1);
        let is_same = match local {
            _ if !fits => false,
            Some(position) => {
                self.last_write(mask, end).is_none_or(|written| written < position)
                    && !self.changes_exec(&self.insts()[position..compare])
            }
            None => self.lasts_from(mask, self.mentions.block(select)),
        };
        is_same.then_some((select, mask))
    }

    /// Whether a mask that another block reads is the same here. After a loop it need not be: a lane that
    /// left early keeps its `flag`, while later rounds overwrite the whole mask.
    fn lasts_from(&mut self, mask: Operand, from: Block) -> bool {
        let Some(def) = mask.virt().and_then(|reg| self.mentions.only_def(reg)) else { return false };
        let surrounds = |block| self.body.predecessors(block).is_empty();
        from != self.block && surrounds(from) && surrounds(self.mentions.block(def))
    }

    /// Whether all of an instruction's immediates are 0, but for `allowed` of them.
    fn has_no_modifiers(&self, inst: Inst, allowed: usize) -> bool {
        self.body
            .operands(inst)
            .iter()
            .filter(|operand| operand.as_imm().is_some_and(|value| value != 0))
            .count()
            <= allowed
    }

    /// Takes `killed` off a mask that now lives on to this block.
    fn revive(&mut self, mask: Operand, from: Block) {
        let Some(reg) = mask.reg() else { return };
        if from == self.block {
            (0..self.insts().len())
                .for_each(|position| self.wave.clear_kills(self.body, self.insts()[position], reg));
        } else {
            self.mentions.revive(mask);
        }
    }
}
