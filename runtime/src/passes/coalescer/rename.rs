//! Gives each operand the register of its set, and drops the copies that have become needless.

use super::survey::Mention;
use super::{Coalescer, Fate, Run};
use crate::analysis::Point;
use crate::ir::{AnyReg, Inst, Operand, OperandFlags, VirtRegNotes};
use crate::passes::debug_values;
use crate::tables::{OpcodeId, SubRegId, VirtReg};

impl Run<'_> {
    pub(super) fn rename(&mut self) {
        for turn in 0..self.state.survey.mentions.len() {
            let Mention { reg, index, operand } = self.state.survey.mentions[turn];
            if self.is_renamed(reg) {
                match self.fate(index) {
                    Fate::Stays => self.rename_operand(self.inst(index), operand as usize, index),
                    Fate::Replaced(inst) if operand == 0 => self.rename_operand(inst, 0, index),
                    _ => {}
                }
            }
        }
        for turn in 0..self.state.survey.debug.len() {
            let (inst, next) = self.state.survey.debug[turn];
            self.rename_debug(inst, next);
        }
        self.rebuild_blocks();
        for turn in 0..self.body.arguments.len() {
            self.body.arguments[turn].1 = self.body.arguments[turn].1.and_then(|reg| self.successor(reg));
        }
        self.carry_preferences();
    }

    fn rebuild_blocks(&mut self) {
        let Coalescer { survey, fates, code, .. } = self.state;
        for position in 0..self.body.layout().len() {
            let (block, indices) = (self.body.layout()[position], survey.numbering.indices(position));
            let fates = &fates[indices.start as usize..indices.end as usize];
            if fates.iter().all(|&fate| fate == Fate::Stays) {
                continue;
            }
            let (mut fates, body) = (fates.iter(), &*self.body);
            let has_debug = body.insts(block).len() != indices.len();
            code.clear();
            for &inst in body.insts(block) {
                match if has_debug && body.is_debug(inst) { None } else { fates.next() } {
                    None | Some(Fate::Stays) => code.push(inst),
                    Some(&Fate::Replaced(other)) => code.push(other),
                    Some(Fate::Joined | Fate::Removed) => {}
                }
            }
            self.body.set_insts(block, code);
        }
        // The result of a SUBREG_TO_REG cannot be a part of a register.
        for &(_, index) in &self.state.order {
            let inst = self.state.survey.numbering.inst(index);
            if let (OpcodeId::SUBREG_TO_REG, &[to, _, from, part]) =
                (self.body.opcode(inst), self.body.operands(inst))
                && let Some(part) = part.as_sub_reg_index().filter(|_| to.sub_reg().is_some())
            {
                let part = self
                    .tables
                    .compose(to.sub_reg(), part)
                    .expect("a joint class has the parts of its parts");
                self.body.replace_inst(inst, OpcodeId::COPY, &[to.with_sub_reg(part), from]);
            }
        }
    }

    /// The register that a whole one has become.
    fn successor(&mut self, reg: VirtReg) -> Option<VirtReg> {
        let (place, value) = (self.state.groups.find(self.tables, reg), &self.state.survey[reg]);
        (place.part.is_none() && !value.is_removed && value.replacement.is_none()).then_some(place.root)
    }

    fn carry_preferences(&mut self) {
        let noted = self.body.noted_virt_regs();
        for (reg, preferred) in
            noted.filter_map(|(reg, notes)| Some((reg, notes.preferred?))).collect::<Vec<_>>()
        {
            let Some(root) = self.successor(reg) else { continue };
            let preferred = match preferred {
                AnyReg::Virt(other) => self.successor(other).filter(|&other| other != root).map(AnyReg::Virt),
                fixed => Some(fixed),
            };
            self.body.set_virt_reg_notes(root, VirtRegNotes { preferred, ..self.body.virt_reg_notes(root) });
        }
    }

    #[inline]
    fn is_renamed(&self, reg: VirtReg) -> bool {
        self.state.groups.is_joined(reg) || self.state.survey[reg].replacement.is_some()
    }

    #[inline]
    fn renamed(&mut self, mut operand: Operand) -> Option<Operand> {
        if self.state.survey[operand.virt()?].replacement.is_some() {
            operand.set_reg(self.fixed_reg(operand)?);
            operand.set_sub_reg(SubRegId::NONE);
        } else {
            let place = self.place(operand)?;
            operand.set_reg(place.root);
            operand.set_sub_reg(place.part);
        }
        Some(operand.without(OperandFlags::LAST))
    }

    #[inline]
    fn rename_operand(&mut self, inst: Inst, position: usize, index: u32) {
        let operand = self.body.operands(inst)[position];
        let mut operand = self.renamed(operand).expect("a joint class has the parts of its parts");
        if let Some(root) = operand.virt().filter(|_| operand.is_def() && operand.sub_reg().is_some()) {
            let point = if operand.is_early_clobber() { Point::before(index) } else { Point::middle(index) };
            operand.set(OperandFlags::UNDEF, self.state.groups.lanes_at(root, point).is_empty());
        }
        self.body.operands_mut(inst)[position] = operand;
    }

    /// `next` is the index that follows the instruction.
    fn rename_debug(&mut self, inst: Inst, next: u32) {
        for position in 0..self.body.operands(inst).len() {
            let operand = self.body.operands(inst)[position];
            let Some(reg) = operand.virt() else { continue };
            let is_lost = self.state.survey[reg].is_removed || !self.keeps_value(reg, next);
            match self.renamed(operand).filter(|_| !is_lost) {
                Some(operand) => self.body.operands_mut(inst)[position] = operand,
                None => debug_values::make_unknown(self.body, inst, position),
            }
        }
    }

    /// Whether a register's value is still in its new place before `next`. Once it is dead, that place
    /// may get another value.
    fn keeps_value(&mut self, reg: VirtReg, next: u32) -> bool {
        let root = self.state.groups.find(self.tables, reg).root;
        let Coalescer { survey, groups, fates, .. } = &*self.state;
        if let Some(source) = survey[reg].replacement {
            return self.tables.is_constant(source) || next <= survey[reg].used.1;
        }
        if !groups.is_joined(reg) {
            return true;
        }
        let (point, segments) = (Point::before(next).previous(), survey.lifetimes.segments(reg.index()));
        let latest = segments[..segments.partition_point(|segment| segment.start <= point)].last();
        latest.is_some_and(|segment| {
            segment.end > survey.numbering.start(survey.numbering.position_at(point))
                && groups.all_writes(root, segment.end..Point::before(next), |index| {
                    fates[index as usize] == Fate::Joined
                })
        })
    }
}
