//! Where moves of per-lane registers may stand.

use super::Machine;
use crate::ir::{AnyReg, Block, Body, Inst};
use crate::tables::rules::{ExecutionMask, WaveOp};
use crate::tables::{InstFlags, OpcodeId, PhysReg};

impl Machine {
    /// The mask under which instructions run, if the target has one.
    #[inline]
    pub fn execution_mask(&self) -> Option<&'static ExecutionMask> {
        self.execution_mask
    }

    /// Whether moves of a register are subject to the execution mask.
    #[inline]
    pub fn is_per_lane(&self, reg: PhysReg) -> bool {
        self.execution_mask
            .is_some_and(|mask| self.tables.units(reg).iter().any(|&unit| mask.is_per_lane(unit)))
    }

    /// The first position in a block at which per-lane registers may be copied, spilled or reloaded.
    ///
    /// A join block opens by restoring the mask, perhaps after scalar code that fetches it. A move
    /// before that would miss the lanes that the restore brings back.
    pub fn after_mask_restore(&self, body: &Body, block: Block) -> usize {
        let mut position = body.after_labels(block);
        let Some(mask) = self.execution_mask else { return position };
        for (index, &inst) in body.insts(block).iter().enumerate().skip(position) {
            if body.is_debug(inst) {
                continue;
            }
            if body.inst_flags(inst).intersects(InstFlags::TERMINATOR | InstFlags::CALL)
                || self.works_on_lanes(body, inst, mask)
            {
                break;
            }
            let mut written =
                body.operands(inst).iter().filter(|operand| operand.is_def()).filter_map(|def| def.phys());
            if body.opcode(inst) != OpcodeId::COPY && written.any(|reg| self.tables.overlaps(reg, mask.exec))
            {
                position = index + 1;
            }
        }
        position
    }

    /// The blocks in which no per-lane register may be moved at all, as lanes may be missing from the mask.
    ///
    /// A restore of the mask is left out when only scalar code lies between it and the next one. One whose
    /// block has to make the mask first is that block's terminator.
    pub fn blocks_without_all_lanes(&self, body: &Body) -> Vec<Block> {
        let Some(mask) = self.execution_mask else { return Vec::new() };
        let is_scalar = |&inst: &Inst| {
            let mut written = body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
            body.is_debug(inst)
                || !self.works_on_lanes(body, inst, mask)
                    && !written.any(|reg| self.tables.overlaps(reg, mask.exec))
        };
        let leads_on =
            |&block: &Block| body.successors(block).len() == 1 && body.insts(block).iter().all(is_scalar);
        let restoring = body
            .layout()
            .iter()
            .filter(|&&block| self.after_mask_restore(body, block) > body.after_labels(block));
        let mut found: Vec<_> =
            restoring.flat_map(|&block| body.predecessors(block)).copied().filter(leads_on).collect();
        let late_restore = body.subtarget().wave_table().and_then(|table| table.opcode(WaveOp::OrTerm));
        let restores_late = |&block: &Block| {
            let first_other = body.insts(block).iter().find(|inst| !is_scalar(inst));
            first_other.is_some_and(|&inst| Some(body.opcode(inst)) == late_restore)
        };
        found.extend(body.layout().iter().copied().filter(restores_late));
        let mut visited = 0;
        while let Some(&block) = found.get(visited) {
            found.extend(body.predecessors(block).iter().copied().filter(leads_on));
            visited += 1;
        }
        found
    }

    fn works_on_lanes(&self, body: &Body, inst: Inst, mask: &ExecutionMask) -> bool {
        let opcode = body.opcode(inst);
        let is_per_lane = |reg| match reg {
            AnyReg::Virt(reg) => self.class(body.class(reg)).is_per_lane,
            AnyReg::Phys(reg) => self.is_per_lane(reg) && opcode != OpcodeId::IMPLICIT_DEF,
        };
        mask.ignore_exec.binary_search(&opcode).is_err()
            && body.operands(inst).iter().filter_map(|operand| operand.reg()).any(is_per_lane)
    }
}
