//! Calls with a result that is not fixed.
//!
//! A tied or early result holds its register while the call clobbers, and so does one that the coalescer
//! makes part of a tuple. An allocator would take it for a value that has to survive the call, and offer
//! only preserved registers. It gets a fixed one here instead.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lowering::Lowering;
use super::{Error, Fault};
use crate::Machine;
use crate::ir::{AnyReg, Block, Inst};
use crate::passes::operand_solver::{Demand, Times, solve};

/// A call whose results stand in virtual registers that only its own copies name.
pub(super) struct OpenCall {
    pub block: Block,
    pub tag: u32,
    pub inst: Inst,
    /// The ids of the call and its copies.
    pub code: Range<usize>,
    /// Those of the function's openings that are the call's, if it is a terminator.
    pub openings: Range<usize>,
}

impl Lowering {
    #[cold]
    pub fn fix_results_of_calls(&mut self) -> Result<(), Error> {
        let machine = Machine::of(&self.body);
        for call in std::mem::take(&mut self.open_calls) {
            let mut taken = vec![Times::empty(); self.tables.unit_count()];
            let mut wanted = BTreeMap::new();
            for &operand in self.body.operands(call.inst) {
                if let Some(reg) = operand.virt() {
                    *wanted.entry(reg).or_insert(Times::empty()) |= Times::of(operand);
                }
                let units = operand.phys().map_or(&[][..], |reg| self.tables.units(reg));
                units.iter().for_each(|unit| taken[unit.index()] |= Times::of(operand));
            }
            let wanted: Vec<_> =
                wanted.into_iter().map(|(reg, times)| (reg, self.body.class(reg), times)).collect();
            let demands: Vec<_> = wanted
                .iter()
                .map(|&(_, class, times)| Demand { candidates: &machine.class(class).order, times })
                .collect();
            let regs = solve(self.tables, &demands, taken).map_err(|index| {
                self.error(Fault::NoFreeRegister(wanted[index].1), Some(call.block), Some(call.tag))
            })?;
            for (&(result, ..), reg) in wanted.iter().zip(regs).filter(|it| it.0.2.contains(Times::WRITE)) {
                for inst in call.code.clone().map(Inst::new) {
                    let naming =
                        self.body.operands_mut(inst).iter_mut().filter(|it| it.virt() == Some(result));
                    naming.for_each(|operand| operand.set_reg(reg));
                }
                let openings = self.flow.openings[call.openings.clone()].iter_mut();
                openings.filter(|it| it.2 == AnyReg::Virt(result)).for_each(|it| it.2 = reg.into());
            }
        }
        Ok(())
    }
}
