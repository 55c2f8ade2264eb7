//! The only definition and the only use of virtual registers that have just one.

use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{IdSet, OpcodeId, VirtReg};

/// Some instructions, of which only the number and, if there is just one, its identity are known.
#[derive(Clone, Copy, Default)]
struct Few {
    count: u32,
    /// The exclusive or of their indices, so that any can be taken out again.
    mixed: u32,
}

/// Kept up to date by the pass, as it adds and removes instructions.
#[derive(Default)]
pub(super) struct Mentions {
    /// By register: its uses and its definitions.
    regs: Vec<[Few; 2]>,
    blocks: Vec<Block>,
    /// The registers that live longer than their `killed` flags say.
    revived: IdSet<VirtReg>,
}

impl Mentions {
    pub fn compute(&mut self, body: &Body) {
        self.revived.clear();
        self.regs.clear();
        self.regs.resize(body.virt_reg_count(), Default::default());
        self.blocks.clear();
        self.blocks.resize(body.inst_count(), Block::default());
        for &block in body.layout() {
            for &inst in body.insts(block) {
                self.blocks[inst.index()] = block;
                self.count(body, inst, 1);
            }
        }
    }

    pub fn add(&mut self, body: &Body, block: Block, inst: Inst) {
        self.regs.resize(body.virt_reg_count(), Default::default());
        self.blocks.resize(body.inst_count(), Block::default());
        self.move_to(inst, block);
        self.count(body, inst, 1);
    }

    pub fn remove(&mut self, body: &Body, inst: Inst) {
        self.count(body, inst, -1);
    }

    pub fn move_to(&mut self, inst: Inst, block: Block) {
        self.blocks[inst.index()] = block;
    }

    #[inline]
    fn count(&mut self, body: &Body, inst: Inst, change: i32) {
        for operand in body.operands(inst) {
            if let Some(reg) = operand.virt()
                && !operand.has(OperandFlags::DEBUG)
            {
                let few = &mut self.regs[reg.index()][usize::from(operand.is_def())];
                few.count = few.count.wrapping_add_signed(change);
                few.mixed ^= inst.index() as u32;
            }
        }
    }

    pub fn block(&self, inst: Inst) -> Block {
        self.blocks[inst.index()]
    }

    pub fn is_used(&self, reg: VirtReg) -> bool {
        self.regs[reg.index()][0].count > 0
    }

    fn is_defined(&self, reg: VirtReg) -> bool {
        self.regs[reg.index()][1].count > 0
    }

    pub fn only_use(&self, reg: VirtReg) -> Option<Inst> {
        only(self.regs[reg.index()][0])
    }

    pub fn only_def(&self, reg: VirtReg) -> Option<Inst> {
        only(self.regs[reg.index()][1])
    }

    /// Notes that a register has got a use in another block, after what may be marked as its last.
    pub fn revive(&mut self, operand: Operand) {
        self.revived.extend(operand.virt());
    }

    /// Clears the `killed` flags of revived registers, and makes debug instructions forget the registers
    /// whose definitions are gone.
    pub fn tidy(&self, body: &mut Body) {
        let has_debug = body.may_contain(OpcodeId::DBG_VALUE) || body.may_contain(OpcodeId::DBG_VALUE_LIST);
        if !has_debug && self.revived.is_empty() {
            return;
        }
        for inst in body.all_insts().collect::<Vec<_>>() {
            for operand in body.operands_mut(inst) {
                match operand.virt() {
                    Some(reg) if operand.has(OperandFlags::DEBUG) && !self.is_defined(reg) => {
                        *operand = Operand::NO_REG
                    }
                    Some(reg) if operand.is_kill() && self.revived.contains(reg) => {
                        operand.set(OperandFlags::LAST, false)
                    }
                    _ => {}
                }
            }
        }
    }
}

fn only(few: Few) -> Option<Inst> {
    (few.count == 1).then(|| Inst::new(few.mixed as usize))
}
