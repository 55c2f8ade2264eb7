//! Gives each operand the register of its set, and drops the copies that have become needless.

use super::order::Candidate;
use super::{Coalescer, Fate, Run};
use crate::analysis::Point;
use crate::ir::{AnyReg, Operand, OperandFlags, VirtRegNotes};
use crate::tables::{OpcodeId, SubRegId, VirtReg};

impl Run<'_> {
    pub(super) fn rename(&mut self) {
        for turn in 0..self.state.survey.mentions().len() {
            let mention = self.state.survey.mentions()[turn];
            let reg = mention.reg();
            if self.state.sets.is_joined(reg) {
                if mention.operand.is_undef() && !mention.operand.is_def() && !mention.operand.is_tied() {
                    self.set_apart(mention.index, mention.position as usize, reg);
                    continue;
                }
                let inst = match self.fate(mention.index) {
                    Fate::Stays => self.inst(mention.index),
                    Fate::Replaced(inst) if mention.position == 0 => inst,
                    _ => continue,
                };
                // A copy that has become an IMPLICIT_DEF has lost its source.
                if let Some(&operand) = self.body.operands(inst).get(mention.position as usize) {
                    self.body.operands_mut(inst)[mention.position as usize] =
                        self.renamed_at(operand, mention.index);
                }
            }
        }
        self.rebuild_blocks();
        for turn in 0..self.body.arguments.len() {
            self.body.arguments[turn].1 = self.body.arguments[turn].1.and_then(|reg| self.successor(reg));
        }
        self.carry_preferences();
    }

    /// Gives an undefined use a register of its own and of its old class. In its set it might overlap an
    /// early clobber, or ask for a whole tuple.
    #[cold]
    fn set_apart(&mut self, index: u32, position: usize, reg: VirtReg) {
        let (inst, class) = (self.inst(index), self.state.old_classes[reg.index()]);
        if self.fate(index) == Fate::Stays && position < self.body.operands(inst).len() {
            let stand_in = self.body.new_virt_reg_like(reg);
            self.body.set_class(stand_in, class);
            self.body.operands_mut(inst)[position].set_reg(stand_in);
        }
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
        for &Candidate { index, .. } in &self.state.order {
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
        let (place, value) = (self.state.sets.find(self.tables, reg), &self.state.survey[reg]);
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
    pub(super) fn renamed(&mut self, mut operand: Operand) -> Operand {
        let Some(reg) = operand.virt() else { return operand };
        if self.state.survey[reg].replacement.is_none() {
            return self.state.sets.find(self.tables, reg).rename(self.tables, operand);
        }
        operand.set_reg(self.fixed_reg(operand).expect("a member of a class has its parts"));
        operand.set_sub_reg(SubRegId::NONE);
        operand.without(OperandFlags::LAST)
    }

    /// A write of a part keeps the others if any is live.
    #[inline]
    fn renamed_at(&mut self, operand: Operand, index: u32) -> Operand {
        let mut operand = self.renamed(operand);
        let ranges = &self.state.ranges;
        if operand.is_def()
            && operand.sub_reg().is_some()
            && let Some(root) = operand.virt().filter(|&root| ranges.number(root).is_some())
        {
            let point = if operand.is_early_clobber() { Point::before(index) } else { Point::middle(index) };
            operand.set(OperandFlags::UNDEF, ranges.lanes_at(root, point).is_empty());
        }
        operand
    }
}
