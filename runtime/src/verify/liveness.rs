//! Live-ins and `killed` and `dead` flags, as far as one block shows them.

use super::spell;
use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{IdSet, OpcodeId, PhysReg, UnitId, VirtReg};
use crate::{Error, Machine};

#[derive(Default)]
pub(super) struct Liveness {
    live: IdSet<UnitId>,
    /// By virtual register, the visit to a block in which a flag said that it has no more readers.
    ended: Vec<u64>,
    visit: u64,
}

impl Liveness {
    pub fn check_block(&mut self, body: &Body, machine: &Machine, block: Block) -> Result<(), Error> {
        let tables = body.tables();
        self.visit += 1;
        self.ended.resize(self.ended.len().max(body.virt_reg_count()), 0);
        self.live.clear();
        for live_in in body.live_ins(block) {
            let units = tables.units(live_in.reg).iter().zip(tables.unit_lanes(live_in.reg));
            self.live
                .extend(units.filter(|it| it.1.is_empty() || it.1.overlaps(live_in.lanes)).map(|it| *it.0));
        }
        for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
            if body.opcode(inst) != OpcodeId::PHI {
                self.check_uses(body, machine, inst)?;
                self.step(body, inst);
            }
        }
        Ok(())
    }

    fn check_uses(&self, body: &Body, machine: &Machine, inst: Inst) -> Result<(), Error> {
        let tables = body.tables();
        let uses = || body.operands(inst).iter().filter(|operand| operand.is_use() && operand.reads());
        // Some lanes of a tuple may have no value, and then an implicit use of the whole vouches for them.
        let has_value = |reg: PhysReg| tables.units(reg).iter().any(|&unit| self.live.contains(unit));
        let is_vouched_for = |reg| {
            let mut wholes =
                uses().filter(|operand| operand.is_implicit()).filter_map(|operand| operand.phys());
            wholes.any(|whole| has_value(whole) && tables.overlaps(whole, reg))
        };
        for &operand in uses() {
            let fault = match (operand.phys(), operand.virt()) {
                (Some(reg), _) if !has_value(reg) && !machine.is_reserved(reg) && !is_vouched_for(reg) => {
                    "has no value here: it is not live into the block, or it has been killed or clobbered"
                }
                (_, Some(reg)) if self.ended[reg.index()] == self.visit => {
                    "is read after it was marked killed or dead"
                }
                _ => continue,
            };
            return Err(Error::invalid(body, inst, format!("{} {fault}", spell(body, operand))));
        }
        Ok(())
    }

    fn step(&mut self, body: &Body, inst: Inst) {
        let (tables, operands) = (body.tables(), body.operands(inst));
        let whole_virt =
            |operand: Operand| -> Option<VirtReg> { operand.virt().filter(|_| operand.sub_reg().is_none()) };
        for &operand in operands {
            if let Some(mask) = operand.as_reg_mask() {
                self.live.remove_words(tables.mask_clobbered_units(mask));
            } else if !operand.has(OperandFlags::LAST) || operand.is_use() && !operand.reads() {
            } else if let Some(reg) = operand.phys() {
                tables.units(reg).iter().for_each(|&unit| _ = self.live.remove(unit));
            } else if let Some(reg) = whole_virt(operand) {
                self.ended[reg.index()] = self.visit;
            }
        }
        for operand in operands.iter().filter(|operand| operand.is_def() && !operand.is_dead()) {
            if let Some(reg) = operand.phys() {
                self.live.extend(tables.units(reg).iter().copied());
            } else if let Some(reg) = operand.virt() {
                self.ended[reg.index()] = 0;
            }
        }
    }
}
