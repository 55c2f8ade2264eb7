//! A comparison whose only purpose is to narrow exec does so itself.

use smallvec::SmallVec;

use super::Tail;
use crate::ir::{AnyReg, Inst, Operand, OperandFlags};
use crate::passes::exec::wave::plain;
use crate::subtarget::Machine;
use crate::tables::rules::{ExecComparisons, WaveOp, WaveOperand};
use crate::tables::{OpcodeId, PhysReg};

/// How many instructions before the saveexec the comparison may be.
const REACH: usize = 20;

impl Tail<'_> {
    /// ```text
    /// mask = compare a, b
    /// ...                              ...
    /// saved = and_saveexec mask   =>   saved = mov exec
    ///                                  compare_to_exec a, b
    /// ```
    /// The comparison moves down, so its sources have to last that long, and nothing else may want `mask`
    /// or the saveexec's scalar condition.
    pub(super) fn fuse_comparison(&mut self, position: usize, comparisons: &ExecComparisons) -> Option<()> {
        let (wave, body, save) = (self.wave, &*self.body, self.at(position));
        let mask = self.get(save, WaveOperand::Source0).phys()?;
        if self.is_listed_live_out(mask) {
            return None;
        }
        let (start, compare) = self.before(position).take(REACH).find(|&(_, inst)| {
            wave.reads(body, inst, mask)
                || wave.writes(body, inst, mask)
                || wave.writes(body, inst, wave.exec)
        })?;
        let (opcode, result) =
            (comparisons.get(body.opcode(compare))?, self.get(compare, WaveOperand::Result));
        let sources: SmallVec<[PhysReg; 4]> = body
            .operands(compare)
            .iter()
            .filter(|operand| operand.is_use())
            .filter_map(|source| source.phys())
            .collect();
        let saved = self.get(save, WaveOperand::Result);
        let is_rewritten = |&reg: &PhysReg| {
            wave.touches(saved, reg.into())
                || (start + 1..position).any(|between| wave.writes(body, self.at(between), reg))
        };
        if result.phys() != Some(mask)
            || sources.iter().any(is_rewritten)
            || !self.is_tracked(result, mask, save)
        {
            return None;
        }
        let mut lost: SmallVec<[PhysReg; 2]> = wave.side_results(body, save).map(|(_, reg)| reg).collect();
        lost.push(mask);
        if self.is_live_after(position, &lost) {
            return None;
        }

        let operands = self.carried_over(compare, opcode)?;
        let fused = self.body.new_inst(opcode, &operands);
        self.body.set_location(fused, self.body.location(compare));
        for between in start + 1..position {
            sources.iter().for_each(|&reg| wave.clear_kills(self.body, self.at(between), AnyReg::Phys(reg)));
        }
        self.forget_in_debug(start..self.body.insts(self.block).len(), mask);
        let mov = wave.unary(self.body, WaveOp::Mov, plain(saved), wave.exec_operand(), save);
        self.body.replace_at(self.block, position, mov);
        self.body.insert(self.block, position + 1, fused);
        self.body.remove_at(self.block, start);
        Some(())
    }

    /// Whether it is known who reads a register after `save`. Live-ins do not list reserved ones.
    fn is_tracked(&self, operand: Operand, reg: PhysReg, save: Inst) -> bool {
        operand.has(OperandFlags::RENAMABLE)
            || Some(reg) == self.wave.table.vcc
            || self.get(save, WaveOperand::Source0).is_kill()
            || !Machine::of(self.body).is_reserved(reg)
            || self.body.all_insts().all(|inst| inst == save || !self.wave.reads(self.body, inst, reg))
    }

    /// The operands of `opcode`, each from the operand of the comparison that has its name.
    fn carried_over(&self, compare: Inst, opcode: OpcodeId) -> Option<SmallVec<[Operand; 8]>> {
        let (tables, old) = (self.wave.tables, self.body.operands(compare));
        let carried = tables.operands(opcode).iter().map(|described| {
            let position = tables.operand_index(self.body.opcode(compare), described.name()?)?;
            Some(old.get(position)?.without(OperandFlags::LAST))
        });
        carried.collect()
    }
}
