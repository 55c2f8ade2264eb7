//! Instructions that leave their block: terminators, calls that throw, and `asm goto`.
//!
//! No spill or reload can stand between two terminators, so their operands are solved together.

use std::ops::Range;

use super::Run;
use super::registers::Holder;
use crate::Error;
use crate::ir::{Block, BlockFlags, Body, Inst, Operand};
use crate::passes::operand_solver::{Times, solve_in_a_row};
use crate::tables::{PhysReg, UnitId};

impl Run<'_> {
    /// Allocates a terminator that follows others, whose own registers its sources must not take.
    #[inline]
    pub(super) fn allocate_later_terminator(
        &mut self,
        body: &mut Body,
        block: Block,
        earlier: Range<usize>,
    ) -> Result<(), Error> {
        let inst = body.insts(block)[earlier.end];
        if body.is_debug(inst) {
            self.locate_debug_values(body, inst);
        } else if body.operands(inst).iter().any(|operand| operand.affects_regs()) {
            self.share_among_terminators(body, &body.insts(block)[earlier.start..=earlier.end]);
            let operands = body.insts(block)[earlier]
                .iter()
                .filter(|&&it| !body.is_debug(it))
                .flat_map(|&it| body.operands(it));
            self.state.plan.barred.extend(operands.filter_map(|operand| operand.phys()));
            let result = self.allocate_general(body, inst, true);
            self.state.plan.barred.clear();
            result?;
        }
        self.state.code.push(inst);
        Ok(())
    }

    /// Finds registers that leave each terminator what it needs, and makes them hints.
    fn share_among_terminators(&mut self, body: &Body, terminators: &[Inst]) {
        let insts = || terminators.iter().copied().filter(|&inst| !body.is_debug(inst));
        let has_values = |&inst: &Inst| body.operands(inst).iter().any(|&it| self.selected(it).is_some());
        if insts().filter(has_values).count() < 2 {
            return;
        }
        let times = |unit| if self.holder(unit) == Holder::Nobody { Times::empty() } else { Times::ALWAYS };
        let taken = (0..self.tables.unit_count()).map(UnitId::new).map(times).collect();
        let settled = |it: Operand| it.phys().or_else(|| self.state.values[it.virt()?].reg.get());
        let solution = solve_in_a_row(body, self.machine, self.selection, insts(), settled, taken);
        for (value, reg) in solution.unwrap_or_default() {
            self.state.values[value].hint = reg.into();
        }
    }

    /// Keeps the live-ins of the successors that `inst` enters from the middle of the block.
    pub(super) fn leave_midway(
        &mut self,
        body: &mut Body,
        block: Block,
        inst: Inst,
        kind: BlockFlags,
    ) -> Result<(), Error> {
        let masks: Vec<_> = body.operands(inst).iter().filter_map(|operand| operand.as_reg_mask()).collect();
        let targets = body.successors(block).iter().filter(|edge| body.block_flags(edge.to).contains(kind));
        let live_ins = targets.flat_map(|edge| body.live_ins(edge.to)).map(|live_in| live_in.reg);
        // The unwinder sets the ones that the call clobbers.
        let survives = |&reg: &PhysReg| masks.iter().all(|&mask| self.tables.mask_preserves(mask, reg));
        for reg in live_ins.filter(survives).collect::<Vec<_>>() {
            for &unit in self.tables.units(reg) {
                if let Holder::Value(value) = self.holder(unit) {
                    self.evict(body, value, inst.into())?;
                }
                self.state.registers.fix_unit(unit);
            }
        }
        Ok(())
    }
}
