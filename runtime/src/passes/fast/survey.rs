//! The one forward sweep. It finds the values that cross blocks and their hints, and sorts each
//! instruction's operands, so that the walk back touches only those that matter.

use std::ops::Range;

use super::values::Values;
use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{OpcodeId, PhysReg};

#[derive(Default)]
pub(super) struct Survey {
    pub blocks: Vec<BlockSteps>,
    pub steps: Vec<Step>,
    /// A terminator or an `asm goto` may define a virtual register.
    pub has_exit_results: bool,
}

pub(super) struct BlockSteps {
    pub block: Block,
    pub steps: Range<usize>,
    /// The position of the first terminator in the block.
    pub first_terminator: usize,
}

/// An instruction, with a bit for each of its operands that is a register of some kind.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub inst: Inst,
    pub sources: u16,
    pub fixed_defs: u16,
    pub fixed_uses: u16,
    pub traits: Traits,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub(super) struct Traits: u16 {
        /// The first operand is a result to assign.
        const RESULT = 1;
        /// That result is tied to a source.
        const TIED = 1 << 1;
        const COPY = 1 << 2;
        const REG_MASK = 1 << 3;
        /// Only the general method can allocate it, and the bits for operands mean nothing.
        const ODD = 1 << 4;
        /// A generic opcode other than COPY: a label, a debug value, a fake use, inline assembly.
        const GENERIC = 1 << 5;
        /// It writes the execution mask.
        const WRITES_MASK = 1 << 6;
    }
}

impl Survey {
    pub fn sweep(&mut self, body: &Body, values: &mut Values) {
        self.blocks.clear();
        self.steps.clear();
        self.has_exit_results = body.may_contain(OpcodeId::INLINEASM_BR);
        // Blocks count down from the top, so that no stretch is taken for one of them.
        for (&block, stamp) in body.layout().iter().zip((0..u32::MAX).rev()) {
            let start = self.steps.len();
            self.steps.extend(body.insts(block).iter().map(|&inst| step(body, inst, values, stamp)));
            if let Some(mask) = body.subtarget().execution_mask() {
                mark_mask_writers(body, mask.exec, &mut self.steps[start..]);
            }
            let first_terminator = body.first_terminator(block);
            let may_define = |step: &Step| step.traits.intersects(Traits::RESULT | Traits::ODD);
            self.has_exit_results |= self.steps[start + first_terminator..].iter().any(may_define);
            self.blocks.push(BlockSteps { block, steps: start..self.steps.len(), first_terminator });
        }
    }
}

fn mark_mask_writers(body: &Body, exec: PhysReg, steps: &mut [Step]) {
    for step in steps.iter_mut().filter(|step| step.fixed_defs != 0 || step.traits.contains(Traits::ODD)) {
        let mut written = body.operands(step.inst).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
        step.traits.set(Traits::WRITES_MASK, written.any(|reg| body.tables().overlaps(reg, exec)));
    }
}

#[inline(always)]
fn step(body: &Body, inst: Inst, values: &mut Values, stamp: u32) -> Step {
    const UNUSUAL: OperandFlags = OperandFlags::UNDEF
        .union(OperandFlags::EARLY_CLOBBER)
        .union(OperandFlags::INTERNAL)
        .union(OperandFlags::DEBUG);
    let (opcode, operands) = (body.opcode(inst), body.operands(inst));
    let mut step = Step { inst, sources: 0, fixed_defs: 0, fixed_uses: 0, traits: Traits::empty() };
    if opcode.index() < OpcodeId::GENERIC_COUNT {
        step.traits = if opcode == OpcodeId::COPY { Traits::COPY } else { Traits::GENERIC };
        if body.is_debug(inst) {
            return step;
        }
    }
    let mut is_odd = operands.len() > u16::BITS as usize;
    let mut bit = 1u16;
    for &operand in operands {
        if let Some(reg) = operand.virt() {
            let value = &mut values[reg];
            if !value.is_selected {
            } else if operand.has(UNUSUAL) || operand.sub_reg().is_some() {
                is_odd = true;
            } else if operand.is_def() {
                is_odd |= bit != 1;
                step.traits |= Traits::RESULT;
            } else {
                value.crosses_blocks |= value.defined_in != stamp;
                step.sources |= bit;
                if operand.is_tied() {
                    is_odd |= operands[0].virt() != Some(reg);
                    step.traits |= Traits::TIED;
                }
            }
        } else if operand.phys().is_some() {
            is_odd |= operand.has(UNUSUAL);
            *if operand.is_def() { &mut step.fixed_defs } else { &mut step.fixed_uses } |= bit;
        } else if operand.as_reg_mask().is_some() {
            step.traits |= Traits::REG_MASK;
        }
        bit <<= 1;
    }
    if is_odd {
        step.traits |= Traits::ODD;
        note_odd_operands(operands, values, stamp);
    } else if let Some(result) =
        operands.first().and_then(|it| it.virt()).filter(|_| step.traits.contains(Traits::RESULT))
    {
        values[result].defined_in = stamp;
        if let (OpcodeId::COPY, &[_, source]) = (opcode, operands) {
            values[result].hint = source.virt().map_or(source.phys().into(), |origin| values[origin].hint);
        }
    }
    step
}

#[inline(never)]
fn note_odd_operands(operands: &[Operand], values: &mut Values, stamp: u32) {
    for is_def in [false, true] {
        for operand in operands.iter().filter(|operand| operand.is_def() == is_def) {
            let Some(value) = operand.virt().map(|reg| &mut values[reg]) else { continue };
            value.crosses_blocks |= value.defined_in != stamp && operand.reads();
            if is_def {
                value.defined_in = stamp;
            }
        }
    }
}
