//! `and x, (and x, y)` is `and x, y`, and likewise for `or`. Expansion makes these with `x` as exec.

use super::{Lowering, State};
use crate::ir::Operand;
use crate::passes::exec::wave::{plain, same_reg};
use crate::tables::OpcodeId;
use crate::tables::rules::{WaveOp, WaveOperand};

/// How far before its use the inner operation may be.
const REACH: usize = 512;

impl Lowering<'_> {
    /// Simplifies the run of `and` and `or` that starts at a position of the output, and may go on in the input.
    pub(super) fn combine_from(&mut self, mut position: usize) {
        loop {
            let State { output, input, .. } = &mut *self.state;
            let Some(&inst) = output.get(position).or(input.last()) else { return };
            let is_logical = matches!(self.wave.role(self.body, inst), Some(WaveOp::And | WaveOp::Or));
            if !is_logical && !self.body.is_debug(inst) {
                return;
            }
            if position == output.len() {
                output.extend(input.pop());
            }
            let length = output.len();
            if is_logical {
                self.combine(position);
            }
            position = position + 1 - (length - self.state.output.len());
        }
    }

    fn combine(&mut self, position: usize) {
        let (wave, outer) = (self.wave, self.state.output[position]);
        let sources = wave.sources(self.body, outer);
        for (nested, other) in [(sources[1], sources[0]), (sources[0], sources[1])] {
            let Some(inner_position) = self.local_def(nested, position, self.body.opcode(outer)) else {
                continue;
            };
            let inner = self.state.output[inner_position];
            let copy = self.local_def(other, position, OpcodeId::COPY);
            let common = copy.map_or(other, |copy| self.body.operands(self.state.output[copy])[1]);
            let kept = match wave.sources(self.body, inner) {
                [first, second] if same_reg(first, common) => second,
                [first, second] if same_reg(second, common) => first,
                _ => continue,
            };
            let since = inner_position.min(copy.unwrap_or(inner_position));
            let is_shared = wave.is_exec(other) || copy.is_some();
            if is_shared
                && self.is_stable(common, since, position)
                && self.is_stable(kept, inner_position, position)
            {
                return self.bypass(inner_position, position, [other, plain(kept)]);
            }
        }
    }

    /// Where the output has the only definition of a whole register, if that has this opcode.
    fn local_def(&self, operand: Operand, before: usize, opcode: OpcodeId) -> Option<usize> {
        let def =
            self.state.mentions.only_def(operand.virt()?).filter(|&def| self.body.opcode(def) == opcode)?;
        let is_whole = operand.sub_reg().is_none() && self.body.operands(def)[0].sub_reg().is_none();
        let distance = self.state.output[..before].iter().rev().take(REACH).position(|&inst| inst == def)?;
        is_whole.then_some(before - 1 - distance)
    }

    /// Whether a virtual register or exec has the same value at two positions of the output.
    fn is_stable(&self, operand: Operand, from: usize, to: usize) -> bool {
        let (wave, mut between) = (self.wave, self.state.output[from..to].iter());
        match operand.virt() {
            Some(reg) => {
                !between.any(|&inst| wave.writes(self.body, inst, reg) || wave.changes_exec(self.body, inst))
            }
            None => wave.is_exec(operand) && !between.any(|&inst| wave.changes_exec(self.body, inst)),
        }
    }

    fn bypass(&mut self, inner_position: usize, position: usize, sources: [Operand; 2]) {
        let (wave, body, State { output, mentions, combined, .. }) =
            (self.wave, &mut *self.body, &mut *self.state);
        let (inner, outer) = (output[inner_position], output[position]);
        *combined += 1;
        mentions.remove(body, outer);
        wave.set(body, outer, WaveOperand::Source0, sources[0]);
        wave.set(body, outer, WaveOperand::Source1, sources[1]);
        mentions.add(body, self.block, outer);
        if let Some(kept) = sources[1].reg() {
            output[inner_position..position].iter().for_each(|&inst| wave.clear_kills(body, inst, kept));
        }
        let is_used =
            wave.get(body, inner, WaveOperand::Result).virt().is_none_or(|reg| mentions.is_used(reg));
        if !is_used && !wave.side_result_is_read(body, inner, &output[inner_position + 1..], &[]) {
            mentions.remove(body, inner);
            output.remove(inner_position);
        }
    }
}
