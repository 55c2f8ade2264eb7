//! What each structured instruction becomes.

use super::Lowering;
use crate::Error;
use crate::ir::{Block, Inst, Operand, OperandFlags};
use crate::passes::exec::wave::plain;
use crate::tables::rules::{WaveOp, WaveOperand};
use crate::tables::{IdSet, InstFlags, OpcodeId};

impl Lowering<'_> {
    pub(super) fn expand(&mut self, inst: Inst, role: WaveOp) -> Result<(), Error> {
        let previous_inst = self.state.output.iter().copied().rfind(|&other| !self.body.is_debug(other));
        match role {
            WaveOp::If => self.expand_if(inst)?,
            WaveOp::Else => self.expand_else(inst)?,
            WaveOp::IfBreak => self.expand_if_break(inst)?,
            WaveOp::Loop => self.expand_loop(inst)?,
            WaveOp::EndRegion => self.expand_end_region(inst)?,
            _ => {
                self.wave.change_role(self.body, inst, WaveOp::BranchIfExecNonZero);
                self.state.output.push(inst);
                return Ok(());
            }
        }
        self.state.mentions.remove(self.body, inst);
        if self.state.mentions.block(inst) == self.block {
            let start = previous_inst
                .and_then(|previous| self.state.output.iter().rposition(|&other| other == previous));
            self.combine_from(start.unwrap_or(0));
        }
        Ok(())
    }

    /// ```text
    /// whole = COPY exec
    /// taken = and whole, condition
    /// result = xor taken, whole      unless `whole` can be the result
    /// exec = mov_term taken
    /// branch_if_exec_zero target
    /// ```
    fn expand_if(&mut self, inst: Inst) -> Result<(), Error> {
        let (result, condition) = (self.result(inst)?, self.mask(inst, WaveOperand::Condition)?);
        let (wave, target) = (self.wave, self.target(inst)?);
        let keeps_whole = self.only_restores(result);
        let (whole, taken) = (if keeps_whole { result } else { self.new_mask() }, self.new_mask());
        self.state.whole_masks.extend(whole.virt());

        let copy = self.body.new_copy(whole, wave.exec_operand());
        // Keeps a scheduler from moving vector code in here, where it would block the saveexec.
        self.body.push_operand(copy, Operand::implicit_def(wave.exec));
        self.body.set_location(copy, self.body.location(inst));
        self.push(copy);
        let and = wave.binary(self.body, WaveOp::And, taken, [plain(whole), condition], inst);
        wave.mark_side_results_dead(self.body, and, None);
        self.push(and);
        if !keeps_whole {
            let xor = wave.binary(self.body, WaveOp::Xor, result, [taken, whole], inst);
            wave.mark_side_results_dead(self.body, xor, Some(inst));
            self.push(xor);
        }
        let set =
            wave.unary(self.body, WaveOp::MovTerm, wave.exec_operand(), taken.with(OperandFlags::LAST), inst);
        self.push(set);
        self.branch(WaveOp::BranchIfExecZero, target, inst);
        Ok(())
    }

    /// Whether the result of an `If` serves only to restore exec, with no lane killed on the way there.
    /// Then it does no harm if it also has the lanes that stay on.
    fn only_restores(&self, result: Operand) -> bool {
        let (mentions, kill_blocks) = (&self.state.mentions, &self.state.kill_blocks);
        let reg = result.virt().filter(|&reg| result.sub_reg().is_none() && mentions.only_def(reg).is_some());
        let user = reg.and_then(|reg| mentions.only_use(reg));
        let Some(user) = user.filter(|&user| self.wave.is(self.body, user, WaveOp::EndRegion)) else {
            return false;
        };
        if kill_blocks.is_empty() {
            return true;
        }
        let (mut seen, mut pending) = (IdSet::new(), vec![self.block]);
        seen.insert(mentions.block(user));
        while let Some(block) = pending.pop() {
            for next in
                self.body.successors(block).iter().map(|edge| edge.to).filter(|&next| seen.insert(next))
            {
                if kill_blocks.contains(next) {
                    return false;
                }
                pending.push(next);
            }
        }
        true
    }

    /// ```text
    /// ran = or_saveexec saved        at the top, so that the block's own code runs in all lanes
    /// ...
    /// result = and exec, ran         in case that code killed some
    /// exec = xor_term exec, result
    /// branch_if_exec_zero target
    /// ```
    fn expand_else(&mut self, inst: Inst) -> Result<(), Error> {
        let (result, saved) = (self.result(inst)?, self.mask(inst, WaveOperand::Saved)?);
        let (wave, target, ran) = (self.wave, self.target(inst)?, self.new_mask());
        let top = self.after_last_write(saved).map_or(0, |end| self.lift_copy(end - 1) + 1);
        let saved = self.moved_up(saved, top);
        let restore = wave.unary(self.body, WaveOp::OrSaveExec, ran, saved, inst);
        self.insert(top, restore);
        let and = wave.binary(self.body, WaveOp::And, result, [wave.exec_operand(), ran], inst);
        self.push(and);
        let exec = wave.exec_operand();
        let xor = wave.binary(self.body, WaveOp::XorTerm, exec, [exec, plain(result)], inst);
        self.push(xor);
        self.branch(WaveOp::BranchIfExecZero, target, inst);
        Ok(())
    }

    /// `result = or (and exec, condition), saved`
    fn expand_if_break(&mut self, inst: Inst) -> Result<(), Error> {
        let (result, mut condition) = (self.result(inst)?, self.mask(inst, WaveOperand::Condition)?);
        let (wave, saved) = (self.wave, self.mask(inst, WaveOperand::Saved)?);
        if !self.has_only_active_lanes(condition) {
            let active = self.new_mask();
            condition.set(OperandFlags::LAST, condition.is_kill() && condition.reg() != saved.reg());
            let and = wave.binary(self.body, WaveOp::And, active, [wave.exec_operand(), condition], inst);
            self.push(and);
            condition = active;
        }
        let or = wave.binary(self.body, WaveOp::Or, result, [condition, saved], inst);
        self.push(or);
        Ok(())
    }

    /// A mask that a vector instruction of this block makes, such as a comparison, has no inactive lane.
    fn has_only_active_lanes(&self, mask: Operand) -> bool {
        let (mentions, tables) = (&self.state.mentions, self.wave.tables);
        let def = mask
            .virt()
            .and_then(|reg| mentions.only_def(reg))
            .filter(|&def| mentions.block(def) == self.block);
        def.is_some_and(|def| {
            let (opcode, flags) = (self.body.opcode(def), self.body.inst_flags(def));
            let has_other_effects =
                InstFlags::SIDE_EFFECTS | InstFlags::CONVERGENT | InstFlags::MAY_LOAD | InstFlags::MAY_STORE;
            tables.implicit_uses(opcode).iter().any(|&reg| tables.overlaps(reg, self.wave.exec))
                && self.wave.table.role(opcode).is_none()
                && (flags.contains(InstFlags::COMPARE) || !flags.intersects(has_other_effects))
        })
    }

    /// `exec = andn2_term exec, saved; branch_if_exec_non_zero target`
    fn expand_loop(&mut self, inst: Inst) -> Result<(), Error> {
        let (saved, target, exec) =
            (self.mask(inst, WaveOperand::Saved)?, self.target(inst)?, self.wave.exec_operand());
        let drop = self.wave.binary(self.body, WaveOp::AndN2Term, exec, [exec, saved], inst);
        self.push(drop);
        self.branch(WaveOp::BranchIfExecNonZero, target, inst);
        Ok(())
    }

    /// `exec = or exec, saved`, at the top of the block. If the block itself makes `saved`, the restore
    /// ends a block of its own, so that no spill code comes between the top and it.
    fn expand_end_region(&mut self, inst: Inst) -> Result<(), Error> {
        let (saved, exec) = (self.mask(inst, WaveOperand::Saved)?, self.wave.exec_operand());
        let restore = if self.after_last_write(saved).is_some() {
            let restore = self.wave.binary(self.body, WaveOp::OrTerm, exec, [exec, saved], inst);
            self.push(restore);
            self.split_block();
            restore
        } else {
            let saved = self.moved_up(saved, 0);
            let restore = self.wave.binary(self.body, WaveOp::Or, exec, [exec, saved], inst);
            self.insert(0, restore);
            restore
        };
        self.state.restores.push(restore);
        self.state.is_restore.insert(restore);
        Ok(())
    }

    fn after_last_write(&self, mask: Operand) -> Option<usize> {
        let (reg, mentions) = (mask.reg()?, &self.state.mentions);
        let def = mask.virt().and_then(|reg| mentions.only_def(reg));
        if def.is_some_and(|def| mentions.block(def) != self.block) {
            return None;
        }
        self.state
            .output
            .iter()
            .rposition(|&inst| self.wave.writes(self.body, inst, reg))
            .map(|position| position + 1)
    }

    /// Moves the copy that a PHI of a mask has become to the top, above those of vector PHIs, which have to
    /// follow the restore. Gives the instruction's position afterwards.
    fn lift_copy(&mut self, position: usize) -> usize {
        let (wave, body, output) = (self.wave, &*self.body, &mut self.state.output);
        let is_independent = |&inst: &Inst| {
            body.operands(output[position])
                .iter()
                .filter_map(|operand| operand.reg())
                .all(|reg| !wave.writes(body, inst, reg) && !wave.reads(body, inst, reg))
        };
        if body.opcode(output[position]) != OpcodeId::COPY || !output[..position].iter().all(is_independent) {
            return position;
        }
        output[..=position].rotate_right(1);
        0
    }

    /// A use that moves up to `position` is no longer the last if it passes another.
    fn moved_up(&self, mask: Operand, position: usize) -> Operand {
        let is_only_use = mask.virt().is_some_and(|reg| self.state.mentions.only_use(reg).is_some());
        let is_last = is_only_use || position == self.state.output.len();
        if is_last { mask } else { mask.without(OperandFlags::LAST) }
    }

    /// Puts a branch after the terminators that follow, but before one that always leaves.
    fn branch(&mut self, role: WaveOp, target: Block, origin: Inst) {
        let branch =
            self.wave.make(self.body, role, &[(WaveOperand::Target, Operand::block(target))], origin);
        self.state.mentions.add(self.body, self.block, branch);
        let input = &mut self.state.input;
        let leaving = input.iter().rposition(|&inst| self.body.inst_flags(inst).contains(InstFlags::BARRIER));
        input.insert(leaving.map_or(0, |position| position + 1), branch);
    }

    fn push(&mut self, inst: Inst) {
        self.insert(self.state.output.len(), inst);
    }

    fn insert(&mut self, position: usize, inst: Inst) {
        self.state.mentions.add(self.body, self.block, inst);
        self.state.output.insert(position, inst);
    }

    fn new_mask(&mut self) -> Operand {
        Operand::read(self.body.new_virt_reg(self.wave.table.mask_class))
    }

    fn result(&self, inst: Inst) -> Result<Operand, Error> {
        let result = self.wave.get(self.body, inst, WaveOperand::Result);
        let unfit = || Error::invalid(self.body, inst, "the result has to be a register");
        result.is_reg().then(|| result.without(OperandFlags::LAST)).ok_or_else(unfit)
    }

    fn mask(&self, inst: Inst, name: WaveOperand) -> Result<Operand, Error> {
        let mask = self.wave.get(self.body, inst, name);
        let unfit = || Error::invalid(self.body, inst, "a lane mask has to be a register or an immediate");
        (mask.is_use() || mask.as_imm().is_some()).then_some(mask).ok_or_else(unfit)
    }

    fn target(&self, inst: Inst) -> Result<Block, Error> {
        let target = self.wave.get(self.body, inst, WaveOperand::Target).as_block();
        target.ok_or_else(|| Error::invalid(self.body, inst, "the target has to be a block"))
    }
}
