//! What the code of a function asks of its frame.

use super::addresses::Direct;
use crate::Error;
use crate::ir::{Block, Body, Inst, Operand, OperandValue};
use crate::tables::rules::FrameRule;
use crate::tables::{IdSet, InstFlags, OpcodeId, PhysReg, UnitId};

#[derive(Default)]
pub(super) struct Survey {
    /// In layout order, as are the next two.
    pub accesses: Vec<Access>,
    /// The pseudo-instructions around calls, each with the bytes of its stack arguments.
    pub markers: Vec<(Site, u32)>,
    pub returns: Vec<Site>,
    pub makes_calls: bool,
    written_regs: IdSet<PhysReg>,
    written_units: IdSet<UnitId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Site {
    pub block: Block,
    pub position: u32,
    pub inst: Inst,
}

/// An operand that is a stack slot.
pub(super) struct Access {
    pub site: Site,
    pub operand: usize,
    /// What the operand becomes, if the instruction can hold the address.
    pub direct: Option<Direct>,
}

impl Survey {
    /// Also drops what speaks of slots without touching them: lifetimes, and locations for the debugger.
    pub fn take(&mut self, body: &mut Body, rule: Option<&FrameRule>) -> Result<(), Error> {
        self.accesses.clear();
        self.markers.clear();
        self.returns.clear();
        self.written_regs.clear();
        self.written_units.clear();
        self.makes_calls = body.frame.makes_calls;
        drop_notes_on_slots(body);

        let tables = body.tables();
        let (call_start, call_end) = rule.map_or((None, None), |rule| (rule.call_start, rule.call_end));
        let mut last_mask = None;
        for &block in body.layout() {
            for (&inst, position) in body.insts(block).iter().zip(0..) {
                let (site, opcode) = (Site { block, position, inst }, Some(body.opcode(inst)));
                if opcode == call_start || opcode == call_end {
                    self.markers.push((site, marked_bytes(body, inst)?));
                    continue;
                }
                let flags = body.inst_flags(inst);
                let returns = flags.contains(InstFlags::RETURN);
                if returns {
                    self.returns.push(site);
                }
                self.makes_calls |= flags.contains(InstFlags::CALL) && !returns;
                for (index, operand) in body.operands(inst).iter().enumerate() {
                    match operand.value() {
                        OperandValue::Phys(reg) if operand.is_def() => drop(self.written_regs.insert(reg)),
                        OperandValue::Slot(_) => {
                            self.accesses.push(Access { site, operand: index, direct: None })
                        }
                        OperandValue::RegMask(mask) if !returns && last_mask.replace(mask) != Some(mask) => {
                            self.written_units.insert_words(tables.mask_clobbered_units(mask));
                        }
                        _ => {}
                    }
                }
            }
        }
        self.written_units.extend(self.written_regs.iter().flat_map(|reg| tables.units(reg)).copied());
        Ok(())
    }

    /// Whether the function, or one that it calls, may change any part of a register.
    pub fn writes(&self, body: &Body, reg: PhysReg) -> bool {
        body.tables().units(reg).iter().any(|&unit| self.written_units.contains(unit))
    }
}

fn drop_notes_on_slots(body: &mut Body) {
    use OpcodeId as Op;
    let notes = [Op::LIFETIME_START, Op::LIFETIME_END, Op::DBG_VALUE, Op::DBG_VALUE_LIST, Op::DBG_PHI];
    if !notes.iter().any(|&opcode| body.may_contain(opcode)) {
        return;
    }
    let mut kept = Vec::new();
    for index in 0..body.layout().len() {
        let block = body.layout()[index];
        kept.clear();
        for position in 0..body.insts(block).len() {
            let inst = body.insts(block)[position];
            let opcode = body.opcode(inst);
            if notes.contains(&opcode)
                && body.operands(inst).iter().any(|operand| operand.as_slot().is_some())
            {
                if !matches!(opcode, Op::DBG_VALUE | Op::DBG_VALUE_LIST) {
                    continue;
                }
                let slots = body.operands_mut(inst).iter_mut().filter(|operand| operand.as_slot().is_some());
                slots.for_each(|slot| *slot = Operand::NO_REG);
            }
            kept.push(inst);
        }
        body.set_insts(block, &kept);
    }
}

fn marked_bytes(body: &Body, marker: Inst) -> Result<u32, Error> {
    let mut numbers = body.operands(marker).iter().map_while(|operand| operand.as_imm());
    let bytes = numbers.next().and_then(|bytes| bytes.try_into().ok());
    if numbers.next().is_some_and(|moved| moved != 0) {
        let reason = "arguments that are pushed, or that the callee pops, are not supported";
        return Err(Error::invalid(body, marker, reason));
    }
    bytes.ok_or_else(|| Error::invalid(body, marker, "its first operand has to be a number of bytes"))
}
