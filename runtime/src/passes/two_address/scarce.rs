//! Sources that would crowd a class of one or two registers.
//!
//! On an accumulator machine each result has the accumulator's class. Where two of them meet, the one whose
//! operand takes any register has to get out of the way:
//!
//! ```text
//! %z:acc = ADD %x:acc, %y:acc    =>    %t:byte = COPY %y;  %z = ADD %x, %t
//! ```

use crate::ir::{AnyReg, Body, Edits, Inst, Operand, OperandFlags};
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
            // Nothing can stand between two terminators.
            for position in 0..body.insts(block).len().min(body.first_terminator(block) + 1) {
                let inst = body.insts(block)[position];
                for index in 0..body.tables().operands(body.opcode(inst)).len().min(body.operands(inst).len())
                {
                    let Some(wider) = self.refuge(body, inst, index) else { continue };
                    let (source, copied) = (body.operands(inst)[index], body.new_virt_reg(wider));
                    let source = source.without(OperandFlags::LAST);
                    self.edits.insert(block, position, body.new_copy(Operand::def(copied), source));
                    body.operands_mut(inst)[index].set_reg(copied);
                }
            }
        }
        self.edits.apply(body);
    }

    /// The class that a source has to be copied to, if another operand wants its few registers.
    fn refuge(&self, body: &Body, inst: Inst, index: usize) -> Option<ClassId> {
        let (tables, mode, operands) = (body.tables(), body.subtarget().hw_mode(), body.operands(inst));
        let source = operands[index];
        let reg =
            source.virt().filter(|_| source.is_use() && source.reads() && source.sub_reg().is_none())?;
        let class =
            Some(body.class(reg)).filter(|&class| self.classes.contains(class) && !source.is_tied())?;
        let wider = tables.operand_class(body.opcode(inst), index, mode)?;
        let is_roomy = !self.classes.contains(wider)
            && tables.class(wider).allocatable
            && tables.class_size(wider, mode) == tables.class_size(class, mode);
        let overlaps = |other| tables.members(class).iter().any(|&member| tables.overlaps(member, other));
        let competes = |operand: &Operand| match operand.reg() {
            _ if operand.is_def() && !operand.is_tied() && !operand.is_early_clobber() => false,
            Some(AnyReg::Virt(other)) if other != reg && self.classes.contains(body.class(other)) => {
                tables.members(body.class(other)).iter().copied().any(overlaps)
            }
            Some(AnyReg::Phys(other)) => overlaps(other),
            _ => false,
        };
        let is_shared = operands.iter().any(|other| other.virt() == Some(reg) && other.is_tied());
        (is_roomy && !is_shared && operands.iter().any(competes)).then_some(wider)
    }
}
