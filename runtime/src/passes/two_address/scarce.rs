//! Sources that would crowd a class of one or two registers.
//!
//! On an accumulator machine each result has the accumulator's class. Where two of them meet, the one whose
//! operand takes any register has to get out of the way:
//!
//! ```text
//! %z:acc = ADD %x:acc, %y:acc    =>    %t:byte = COPY %y;  %z = ADD %x, %t
//! ```

use std::ops::Range;

use crate::ir::{AnyReg, Block, Body, Edits, Inst, Operand, OperandFlags};
use crate::tables::{ClassId, IdSet, Tables};

const MAX_SCARCE: usize = 2;

#[derive(Default)]
pub(super) struct Scarce {
    tables: Option<&'static Tables>,
    classes: IdSet<ClassId>,
    edits: Edits,
}

impl Scarce {
    #[inline]
    pub fn relieve(&mut self, body: &mut Body) {
        let tables = body.tables();
        if self.tables.replace(tables).is_none_or(|known| !std::ptr::eq(known, tables)) {
            let all = (0..tables.class_count()).map(ClassId::new);
            self.classes = all.filter(|&class| tables.members(class).len() <= MAX_SCARCE).collect();
        }
        if body.classes().iter().any(|&class| self.classes.contains(class)) {
            self.copy_crowded_sources(body);
        }
    }

    fn copy_crowded_sources(&mut self, body: &mut Body) {
        for number in 0..body.layout().len() {
            let block = body.layout()[number];
            let first_terminator = body.first_terminator(block);
            for position in 0..first_terminator {
                self.copy_sources(body, block, position..position + 1);
            }
            // Nothing can stand between two terminators, so they count as one instruction.
            self.copy_sources(body, block, first_terminator..body.insts(block).len());
        }
        self.edits.apply(body);
    }

    fn copy_sources(&mut self, body: &mut Body, block: Block, row: Range<usize>) {
        for position in row.clone() {
            let inst = body.insts(block)[position];
            for index in 0..body.tables().operands(body.opcode(inst)).len().min(body.operands(inst).len()) {
                let source = body.operands(inst)[index].without(OperandFlags::LAST);
                let Some(wider) = self.refuge(body, &body.insts(block)[row.clone()], source) else {
                    continue;
                };
                let copied = body.new_virt_reg(wider);
                self.edits.insert(block, row.start, body.new_copy(Operand::def(copied), source));
                for position in row.clone() {
                    let inst = body.insts(block)[position];
                    if !body.is_debug(inst) {
                        let readers =
                            body.operands_mut(inst).iter_mut().filter(|it| it.is_use() && it.reads());
                        readers.filter(|it| it.reg() == source.reg()).for_each(|it| it.set_reg(copied));
                    }
                }
            }
        }
    }

    /// The class that a source has to be copied to, if another operand wants its few registers and all its
    /// readers can do with the copy.
    fn refuge(&self, body: &Body, row: &[Inst], source: Operand) -> Option<ClassId> {
        let (tables, mode) = (body.tables(), body.subtarget().hw_mode());
        let reg = source.virt().filter(|_| source.is_use() && source.reads())?;
        let class = Some(body.class(reg)).filter(|&class| self.classes.contains(class))?;
        let insts = || row.iter().copied().filter(|&inst| !body.is_debug(inst));
        let (mut wider, mut is_written) = (None, false);
        for inst in insts() {
            let operands = || body.operands(inst).iter().enumerate().filter(|(_, it)| it.virt() == Some(reg));
            for (index, operand) in operands().filter(|(_, it)| it.reads() || it.is_tied()) {
                let is_plain = !is_written && !operand.is_tied() && operand.sub_reg().is_none();
                let taken = tables.operand_class(body.opcode(inst), index, mode).filter(|_| is_plain)?;
                wider = Some(tables.common_sub_class(wider.unwrap_or(taken), taken)?);
            }
            is_written |= operands().any(|(_, it)| it.is_def());
        }
        let is_roomy = |&wider: &ClassId| {
            !self.classes.contains(wider)
                && tables.class(wider).allocatable
                && tables.class_size(wider, mode) == tables.class_size(class, mode)
        };
        let overlaps = |other| tables.members(class).iter().any(|&member| tables.overlaps(member, other));
        let competes = |operand: &Operand| match operand.reg() {
            _ if operand.is_def() && !operand.is_tied() && !operand.is_early_clobber() => false,
            Some(AnyReg::Virt(other)) if other != reg && self.classes.contains(body.class(other)) => {
                tables.members(body.class(other)).iter().copied().any(overlaps)
            }
            Some(AnyReg::Phys(other)) => overlaps(other),
            _ => false,
        };
        wider.filter(is_roomy).filter(|_| insts().flat_map(|inst| body.operands(inst)).any(competes))
    }
}
