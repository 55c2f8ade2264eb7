//! Sequences that become one saveexec.

use smallvec::SmallVec;

use super::Tail;
use crate::ir::{Inst, Operand, OperandFlags};
use crate::passes::exec::wave::{plain, same_reg};
use crate::tables::PhysReg;
use crate::tables::rules::{WaveOp, WaveOperand};

/// How many instructions from the end the copy to exec may be; copies for PHIs may follow it.
const COPY_TO_EXEC_REACH: usize = 5;
/// How many instructions before that the copy from exec may be.
const COPY_FROM_EXEC_REACH: usize = 25;

impl Tail<'_> {
    /// Does away with a copy to exec among the last instructions before `end`.
    pub(super) fn fuse_copy_to_exec(&mut self, end: usize) -> Option<()> {
        let (wave, body) = (self.wave, &*self.body);
        let moves = |(position, inst)| wave.as_move(body, inst).map(|(to, from)| (position, to, from));
        let mut last = self.before(end).take(COPY_TO_EXEC_REACH).filter_map(moves);
        let (set, _, mask) = last.find(|&(_, to, from)| wave.is_exec(to) && from.is_reg())?;
        drop(last);
        let mask_reg = mask.phys().filter(|&reg| !wave.tables.overlaps(reg, wave.exec))?;
        let save = self
            .before(set)
            .take(COPY_FROM_EXEC_REACH)
            .filter_map(moves)
            .find(|&(_, _, from)| wave.is_exec(from));
        match save {
            Some((save, saved, _)) => self.fuse_save(save, saved.phys()?, set, mask_reg),
            None if mask.is_kill() => self.write_exec_directly(set, mask),
            None => None,
        }
    }

    /// `mask = op exec, x; exec = COPY killed mask` is `exec = op exec, x`.
    fn write_exec_directly(&mut self, set: usize, mask: Operand) -> Option<()> {
        let (wave, (position, operation)) = (self.wave, self.before(set).next()?);
        wave.role(self.body, operation)?.saving_exec()?;
        wave.beside_exec(self.body, operation)?;
        let result = wave.position(self.body, operation, WaveOperand::Result)?;
        if !same_reg(self.body.operands(operation)[result], mask)
            || !wave.accepts_exec(self.body, operation, result)
        {
            return None;
        }
        self.body.operands_mut(operation)[result] = Operand::def(wave.exec);
        self.forget_in_debug(position..set, mask.phys()?);
        self.body.remove_at(self.block, set);
        Some(())
    }

    /// ```text
    /// saved = COPY exec
    /// mask = op x, saved       =>   saved = op_saveexec x
    /// exec = COPY mask
    /// ```
    /// `saved` is then written later and exec earlier, so nothing in the first gap may touch the one and
    /// nothing in the second may depend on the other. What reads `mask` there reads exec instead.
    fn fuse_save(&mut self, save: usize, saved: PhysReg, set: usize, mask: PhysReg) -> Option<()> {
        let (wave, body) = (self.wave, &*self.body);
        let mut between = (save + 1..set)
            .map(|position| (position, self.at(position)))
            .filter(|&(_, inst)| !body.is_debug(inst));
        let (position, operation) = between.find(|&(_, inst)| {
            wave.reads(body, inst, saved)
                || [mask, saved, wave.exec].iter().any(|&reg| wave.writes(body, inst, reg))
        })?;
        let (role, other) = self.as_save_exec(operation, saved, mask)?;
        let mut mask_uses: SmallVec<[(Inst, usize); 4]> = SmallVec::new();
        for (_, inst) in between {
            if wave.depends_on_exec(body, inst) && !wave.ignores_exec(body, inst)
                || wave.writes(body, inst, wave.exec)
                || wave.writes(body, inst, mask)
            {
                return None;
            }
            for (index, &operand) in body.operands(inst).iter().enumerate() {
                if wave.touches(operand, mask.into()) {
                    (operand.phys() == Some(mask) && wave.accepts_exec(body, inst, index)).then_some(())?;
                    mask_uses.push((inst, index));
                }
            }
        }
        if self.is_listed_live_out(mask) || self.is_live_after(set, &[mask]) {
            return None;
        }

        for (inst, index) in mask_uses {
            let operand = &mut self.body.operands_mut(inst)[index];
            operand.set_reg(wave.exec);
            operand.set(OperandFlags::LAST | OperandFlags::RENAMABLE, false);
        }
        self.forget_in_debug(save..position, saved);
        self.forget_in_debug(position..self.body.insts(self.block).len(), mask);
        let fused = wave.unary(self.body, role, Operand::read(saved), plain(other), operation);
        self.body.replace_at(self.block, position, fused);
        self.body.remove_at(self.block, set);
        self.body.remove_at(self.block, save);
        Some(())
    }

    /// The saveexec form of `mask = op x, saved`, and `x`. The form negates exec, never `x`.
    fn as_save_exec(&self, operation: Inst, saved: PhysReg, mask: PhysReg) -> Option<(WaveOp, Operand)> {
        let role = self.wave.role(self.body, operation)?;
        let commutes = !matches!(role, WaveOp::AndN2 | WaveOp::OrN2);
        let other = match self.wave.sources(self.body, operation) {
            [first, second] if second.phys() == Some(saved) => first,
            [first, second] if first.phys() == Some(saved) && commutes => second,
            _ => return None,
        };
        let fits = self.get(operation, WaveOperand::Result).phys() == Some(mask)
            && !self.wave.touches(other, saved.into())
            && !self.wave.tables.overlaps(saved, self.wave.exec);
        role.saving_exec().filter(|&role| fits && self.wave.has(role)).map(|role| (role, other))
    }

    /// `ran = or_saveexec saved; exec = xor exec, ran` is `ran = andn2_saveexec saved`.
    pub(super) fn fuse_else(&mut self, position: usize) -> Option<()> {
        let (wave, xor, (first, restore)) = (self.wave, self.at(position), self.before(position).next()?);
        let (ran, saved) = (self.get(restore, WaveOperand::Result), self.get(restore, WaveOperand::Source0));
        let fits = wave.is(self.body, restore, WaveOp::OrSaveExec)
            && wave.has(WaveOp::AndN2SaveExec)
            && wave.is_exec(self.get(xor, WaveOperand::Result))
            && same_reg(wave.beside_exec(self.body, xor)?, ran)
            && !wave.is_exec(ran);
        fits.then(|| {
            let fused = wave.unary(self.body, WaveOp::AndN2SaveExec, plain(ran), plain(saved), restore);
            self.body.replace_at(self.block, first, fused);
            self.body.remove_at(self.block, position);
        })
    }
}
