//! The only definition and the only use of virtual registers that have just one.

use super::wave::has_debug_values;
use crate::ir::{Block, Body, Inst, Operand, OperandFlags};
use crate::tables::{IdSet, VirtReg};

/// Some instructions, of which only the number and, if there is just one, its identity are known: the
/// number is in the low half, and the sum of their indices in the high one.
#[derive(Clone, Copy, Default)]
struct Few(u64);

/// Counts the operands that are no virtual register, so that counting need not branch. Several take turns,
/// or each addition would wait for the one before.
const SINKS: usize = 8;

impl Few {
    fn of(inst: Inst) -> u64 {
        (inst.index() as u64) << 32 | 1
    }

    fn count(self) -> u32 {
        self.0 as u32
    }

    fn only(self) -> Option<Inst> {
        (self.count() == 1).then(|| Inst::new((self.0 >> 32) as usize))
    }
}

/// Kept up to date by the pass, as it adds and removes instructions.
#[derive(Default)]
pub(super) struct Mentions {
    /// After the sinks, by register: its uses and its definitions.
    regs: Vec<[Few; 2]>,
    blocks: Vec<Block>,
    /// The registers that live longer than their `killed` flags say.
    revived: IdSet<VirtReg>,
}

impl Mentions {
    pub fn compute(&mut self, body: &Body) {
        self.revived.clear();
        self.regs.clear();
        self.regs.resize(SINKS + body.virt_reg_count(), Default::default());
        self.blocks.clear();
        self.blocks.resize(body.inst_count(), Block::default());
        for &block in body.layout() {
            for &inst in body.insts(block) {
                self.blocks[inst.index()] = block;
                count(&mut self.regs, body, inst, Few::of(inst));
            }
        }
    }

    pub fn add(&mut self, body: &Body, block: Block, inst: Inst) {
        self.regs.resize(SINKS + body.virt_reg_count(), Default::default());
        self.blocks.resize(body.inst_count(), Block::default());
        self.move_to(inst, block);
        count(&mut self.regs, body, inst, Few::of(inst));
    }

    pub fn remove(&mut self, body: &Body, inst: Inst) {
        count(&mut self.regs, body, inst, Few::of(inst).wrapping_neg());
    }

    pub fn move_to(&mut self, inst: Inst, block: Block) {
        self.blocks[inst.index()] = block;
    }

    pub fn block(&self, inst: Inst) -> Block {
        self.blocks[inst.index()]
    }

    pub fn is_used(&self, reg: VirtReg) -> bool {
        self.regs[SINKS + reg.index()][0].count() > 0
    }

    fn is_defined(&self, reg: VirtReg) -> bool {
        self.regs[SINKS + reg.index()][1].count() > 0
    }

    pub fn only_use(&self, reg: VirtReg) -> Option<Inst> {
        self.regs[SINKS + reg.index()][0].only()
    }

    pub fn only_def(&self, reg: VirtReg) -> Option<Inst> {
        self.regs[SINKS + reg.index()][1].only()
    }

    /// Notes that a register has got a use in another block, after what may be marked as its last.
    pub fn revive(&mut self, operand: Operand) {
        self.revived.extend(operand.virt());
    }

    /// Clears the `killed` flags of revived registers, and makes debug instructions forget the registers
    /// whose definitions are gone.
    pub fn tidy(&self, body: &mut Body) {
        if !has_debug_values(body) && self.revived.is_empty() {
            return;
        }
        for inst in body.all_insts().collect::<Vec<_>>() {
            let is_debug = body.is_debug(inst);
            for operand in body.operands_mut(inst) {
                match operand.virt() {
                    Some(reg) if is_debug && !self.is_defined(reg) => *operand = Operand::NO_REG,
                    Some(reg) if operand.is_kill() && self.revived.contains(reg) => {
                        operand.set(OperandFlags::LAST, false)
                    }
                    _ => {}
                }
            }
        }
    }
}

#[inline(always)]
fn count(regs: &mut [[Few; 2]], body: &Body, inst: Inst, change: u64) {
    if body.is_debug(inst) {
        return;
    }
    for (position, operand) in body.operands(inst).iter().enumerate() {
        let index = operand.virt().map_or(position % SINKS, |reg| SINKS + reg.index());
        let few = &mut regs[index][usize::from(operand.is_def())];
        few.0 = few.0.wrapping_add(change);
    }
}
