//! What the coalescer knows of the function as it was before the pass.
//!
//! Only registers on both sides of a copy need liveness. That spares the physical registers and about
//! half of the virtual ones.

use std::ops::{Index, IndexMut};

use super::Fate;
use crate::Machine;
use crate::analysis::lifetimes::Lifetimes;
use crate::analysis::{Access, Numbering};
use crate::ir::{Body, Inst, Operand};
use crate::tables::{OpcodeId, PhysReg, VirtReg};

const NO_WRITER: u32 = 0;
const SEVERAL_WRITERS: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Survey {
    pub numbering: Numbering,
    /// The virtual operands, in the order of the code.
    pub mentions: Vec<Mention>,
    /// The indices of the COPYs and SUBREG_TO_REGs.
    pub copies: Vec<u32>,
    /// The debug instructions, each with the index that follows it.
    pub debug: Vec<(Inst, u32)>,
    /// Of the traced registers.
    pub lifetimes: Lifetimes,
    values: Vec<Value>,
}

/// An operand that names a virtual register.
#[derive(Clone, Copy)]
pub(super) struct Mention {
    pub reg: VirtReg,
    pub index: u32,
    pub operand: u32,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Value {
    /// The operands that use it and have not been removed.
    pub uses: u32,
    writer: u32,
    /// The index of its first use, and of its last.
    pub used: (u32, u32),
    /// An instruction that now computes it elsewhere.
    pub repetition: Option<Inst>,
    /// The reserved register that takes its place.
    pub replacement: Option<PhysReg>,
    pub is_traced: bool,
    pub is_removed: bool,
}

impl Value {
    /// The index of the instruction that writes it, if only one does, and keeps nothing of it.
    #[inline]
    pub fn only_write(&self) -> Option<u32> {
        Some(self.writer).filter(|&index| index != NO_WRITER && index != SEVERAL_WRITERS)
    }

    #[inline]
    fn note(&mut self, operand: Operand, index: u32) {
        if operand.is_def() {
            self.writer = if self.writer == NO_WRITER && !operand.reads() { index } else { SEVERAL_WRITERS };
        } else {
            self.used = (if self.uses == 0 { index } else { self.used.0 }, index);
            self.uses += 1;
        }
    }
}

impl Survey {
    /// Also makes each copy of an undefined value an IMPLICIT_DEF.
    pub fn sweep(&mut self, body: &mut Body) {
        self.numbering.reset(body);
        self.mentions.clear();
        self.copies.clear();
        self.debug.clear();
        self.values.clear();
        self.values.resize(body.virt_reg_count(), Value::default());
        for position in 0..body.layout().len() {
            let block = body.layout()[position];
            let mut index = self.numbering.push_boundary();
            for turn in 0..body.insts(block).len() {
                let inst = body.insts(block)[turn];
                if body.is_debug(inst) {
                    self.debug.push((inst, index + 1));
                    continue;
                }
                index = self.numbering.push(inst);
                match (body.opcode(inst), body.operands(inst)) {
                    (OpcodeId::COPY, &[to, from]) if from.is_undef() && to.virt().is_some() => {
                        body.replace_inst(inst, OpcodeId::IMPLICIT_DEF, &[to]);
                    }
                    (OpcodeId::COPY | OpcodeId::SUBREG_TO_REG, _) => self.copies.push(index),
                    _ => {}
                }
                for (position, &operand) in body.operands(inst).iter().enumerate() {
                    if let Some(reg) = operand.virt() {
                        self.values[reg.index()].note(operand, index);
                        self.mentions.push(Mention { reg, index, operand: position as u32 });
                    }
                }
            }
        }
        self.numbering.push_boundary();
    }

    /// Computes the liveness of the registers that ask for it, in the code that stays.
    pub fn trace(&mut self, body: &Body, machine: &Machine, fates: &[Fate]) {
        self.lifetimes.reset(self.values.len());
        for &Mention { reg, index, operand } in &self.mentions {
            if self.values[reg.index()].is_traced && fates[index as usize] == Fate::Stays {
                let operand = body.operands(self.numbering.inst(index))[operand as usize];
                let whole = machine.parts(body.class(reg)).whole;
                if let Some(access) = Access::of(body, machine, operand, index, whole) {
                    self.lifetimes.note(reg.index(), access);
                }
            }
        }
        self.lifetimes.finish(&self.numbering);
    }

    /// Makes room for a register that the pass has added.
    pub fn add_value(&mut self) {
        self.values.push(Value::default());
    }
}

impl Index<VirtReg> for Survey {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VirtReg) -> &Value {
        &self.values[reg.index()]
    }
}

impl IndexMut<VirtReg> for Survey {
    #[inline]
    fn index_mut(&mut self, reg: VirtReg) -> &mut Value {
        &mut self.values[reg.index()]
    }
}
