//! Whether there are registers for an instruction. The answer is yes only if a plain search finds some,
//! so an allocator that then gives up is wrong.

use tdgen_runtime::Machine;
use tdgen_runtime::ir::{Body, Inst, Operand};
use tdgen_runtime::tables::{OpcodeId, PhysReg, VirtReg};

const READ: u8 = 1;
const WRITE: u8 = 2;
const THROUGHOUT: u8 = READ | WRITE;

/// `insts` is one instruction, or terminators between which no code can stand. `held` are live across them.
pub(super) fn suffices(body: &Body, machine: &Machine, insts: &[Inst], held: &[PhysReg]) -> bool {
    let tables = body.tables();
    let mut taken: Vec<(PhysReg, u8)> = held.iter().map(|&reg| (reg, THROUGHOUT)).collect();
    let mut wanted: Vec<(VirtReg, bool, u8)> = Vec::new();
    for &inst in insts {
        // What becomes several copies, or runs in steps, holds all its registers at once.
        let is_stepwise = insts.len() > 1
            || matches!(
                body.opcode(inst),
                OpcodeId::REG_SEQUENCE | OpcodeId::INSERT_SUBREG | OpcodeId::BUNDLE
            );
        let times = |operand: Operand| match operand.is_def() {
            _ if is_stepwise => THROUGHOUT,
            true if operand.is_early_clobber() || operand.is_tied() || operand.reads() => THROUGHOUT,
            true => WRITE,
            false => READ,
        };
        let operands = body.operands(inst);
        for (index, &operand) in operands.iter().enumerate() {
            let is_in_place = operand.is_use()
                && operand.tied_to(index).is_some_and(|def| operands[def].reg() == operand.reg());
            if let Some(reg) = operand.phys() {
                if operand.is_def() && held.iter().any(|&other| tables.overlaps(reg, other)) {
                    return false;
                }
                taken.push((reg, times(operand)));
            } else if let Some(reg) = operand.virt().filter(|_| !is_in_place) {
                match wanted.iter_mut().find(|other| (other.0, other.1) == (reg, operand.is_def())) {
                    Some(other) => other.2 |= times(operand),
                    None => wanted.push((reg, operand.is_def(), times(operand))),
                }
            }
        }
    }
    let order = |reg| &machine.class(body.class(reg)).order;
    wanted.sort_by_key(|&(reg, ..)| order(reg).len());
    wanted.into_iter().all(|(reg, _, times)| {
        let is_free = |&&reg: &&PhysReg| {
            taken.iter().all(|other| other.1 & times == 0 || !tables.overlaps(reg, other.0))
        };
        let found = order(reg).iter().find(is_free).map(|&reg| (reg, times));
        taken.extend(found);
        found.is_some()
    })
}
