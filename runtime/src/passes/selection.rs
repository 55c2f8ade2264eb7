//! Which virtual registers an allocator is to assign, and what is left when it has.

use crate::ir::{Body, Operand, Properties};
use crate::pipeline::Contract;
use crate::tables::rules::Filter;
use crate::tables::{ClassId, IdSet, VirtReg};
use crate::{Error, Place};

/// The virtual registers that one run of an allocator assigns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Selection {
    /// Only the classes of this filter; without one, all.
    pub filter: Option<&'static Filter>,
    /// Another allocator follows, so the function may keep virtual registers: `no-clear-vregs`.
    pub keeps_virt_regs: bool,
}

impl Selection {
    /// Whether registers of a class are assigned.
    #[inline]
    pub fn accepts(self, class: ClassId) -> bool {
        self.filter.is_none_or(|filter| filter.accepts(class))
    }

    /// The virtual register of an operand, if it is assigned.
    pub(crate) fn value_of(self, body: &Body, operand: Operand) -> Option<VirtReg> {
        operand.virt().filter(|&value| self.accepts(body.class(value)))
    }

    pub(crate) fn contract(self) -> Contract {
        let sets = if self.keeps_virt_regs { Properties::empty() } else { Properties::NO_VIRT_REGS };
        Contract { requires: Properties::NO_PHIS, sets, clears: Properties::SSA }
    }

    /// Refuses registers with target flags, such as whole-wave ones: no rule says how to spill them.
    pub(crate) fn check(self, body: &Body) -> Result<(), Error> {
        let noted = body
            .noted_virt_regs()
            .filter(|(reg, notes)| !notes.flags.is_none() && self.accepts(body.class(*reg)));
        let flagged: IdSet<VirtReg> = noted.map(|(reg, _)| reg).collect();
        let is_flagged = |reg| flagged.contains(reg);
        if flagged.is_empty() || !body.operands_ever().iter().filter_map(|it| it.virt()).any(is_flagged) {
            return Ok(());
        }
        for inst in body.all_insts().filter(|&inst| !body.is_debug(inst)) {
            if let Some(reg) =
                body.operands(inst).iter().filter_map(|operand| operand.virt()).find(|&reg| is_flagged(reg))
            {
                let flags = body.text(body.virt_reg_notes(reg).flags).trim_matches(['[', ' ', ']']);
                return Err(Error::invalid(
                    body,
                    inst,
                    format!("a register with the flag {flags} cannot be allocated"),
                ));
            }
        }
        Ok(())
    }

    /// Forgets the registers that have been assigned.
    pub(crate) fn finish(self, body: &mut Body) -> Result<(), Error> {
        if self.keeps_virt_regs {
            for index in 0..body.arguments.len() {
                body.arguments[index].1 =
                    body.arguments[index].1.filter(|&reg| !self.accepts(body.class(reg)));
            }
            return Ok(());
        }
        if let Some(filter) = self.filter
            && body.operands_ever().iter().any(|it| it.virt().is_some())
        {
            let left =
                |inst| body.operands(inst).iter().find_map(|operand| operand.virt()).map(|reg| (inst, reg));
            if let Some((inst, reg)) = body.all_insts().filter(|&inst| !body.is_debug(inst)).find_map(left) {
                let (class, filter) = (body.tables().class_name(body.class(reg)), filter.name);
                let reason = format!(
                    "the filter `{filter}` leaves a register of class {class}; add `no-clear-vregs` and another allocator"
                );
                return Err(Error::invalid(body, Place::Inst(inst), reason));
            }
            super::debug_values::forget_virt_regs(body);
        }
        body.clear_virt_regs();
        Ok(())
    }
}
