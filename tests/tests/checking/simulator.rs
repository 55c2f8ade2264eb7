//! Runs a function of the tiny target along one path, with a token for each byte. It is a second
//! opinion for the checker, and shares nothing with it.

use std::collections::HashMap;

use tdgen_runtime::ir::{Block, BlockFlags, Body, Inst, InstMarks, Operand, OperandFlags, StackSlot};
use tdgen_runtime::tables::{OpcodeId, PhysReg, VirtReg};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Byte {
    /// Of a register without parts.
    Phys(PhysReg, u32),
    Virt(VirtReg, u32),
    Slot(StackSlot, u32),
}

/// The step that made a value, the operand and the byte.
type Token = (usize, usize, usize);

/// Whether, on the path that the seed picks, an instruction of `after` reads something else than in `before`.
pub fn differs(before: &Body, after: &Body, seed: u64) -> bool {
    let mut rng = fastrand::Rng::with_seed(seed);
    let next = |&block: &Block| rng.choice(before.successors(block)).map(|edge| edge.to);
    let path: Vec<_> = std::iter::successors(Some(before.layout()[0]), next).take(12).collect();
    let (wanted, found) = (reads(before, before, &path), reads(after, before, &path));
    assert_eq!(wanted.len(), found.len());
    let is_wrong = |(wanted, found): (&Vec<_>, &Vec<_>)| {
        wanted
            .iter()
            .enumerate()
            .any(|(index, byte): (_, &Option<Token>)| byte.is_some() && found.get(index) != Some(byte))
    };
    wanted.iter().zip(&found).any(is_wrong)
}

/// What each operand reads that is not a move's.
fn reads(body: &Body, original: &Body, path: &[Block]) -> Vec<Vec<Option<Token>>> {
    let (tables, mut state, mut reads) = (body.tables(), HashMap::<Byte, Token>::new(), Vec::new());
    for (index, &block) in path.iter().enumerate() {
        if index == 0 || body.block_flags(block).contains(BlockFlags::LANDING_PAD) {
            for live_in in original.live_ins(block) {
                let value = made(reads.len(), usize::MAX - live_in.reg.index());
                write(&mut state, &bytes(body, Operand::read(live_in.reg)), value);
            }
        }
        let insts = body.insts(block);
        let sudden_exit = path.get(index + 1).filter(|&&to| !body.block_flags(to).is_empty());
        let end = sudden_exit.map_or(insts.len(), |&to| body.before_leaving(block, to) + 1);
        for &inst in &insts[..end] {
            let operands = body.operands(inst);
            let read = |state: &HashMap<_, _>, operand: Operand| -> Vec<_> {
                let is_read = operand.is_use() && !operand.has(OperandFlags::UNDEF | OperandFlags::INTERNAL);
                bytes(body, operand).iter().filter(|_| is_read).map(|byte| state.get(byte).copied()).collect()
            };
            match body.opcode(inst) {
                OpcodeId::KILL | OpcodeId::FAKE_USE => {}
                OpcodeId::COPY | OpcodeId::IMPLICIT_DEF => {
                    let value = operands.get(1).map_or(Vec::new(), |&source| read(&state, source));
                    define(body, &mut state, operands[0], value.into_iter());
                }
                _ if !body.marks(inst).intersects(InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL) => {
                    let operands = &operands[..original.operands(inst).len()];
                    reads.extend(operands.iter().map(|&operand| read(&state, operand)));
                    reads.push(Vec::new());
                    for mask in operands.iter().filter_map(|operand| operand.as_reg_mask()) {
                        state.retain(|byte, _| !matches!(*byte, Byte::Phys(reg, _) if !tables.mask_preserves(mask, reg)));
                    }
                    for (index, &operand) in operands.iter().enumerate().filter(|it| it.1.is_def()) {
                        define(body, &mut state, operand, made(reads.len(), index));
                    }
                }
                _ => transfer(body, &mut state, inst),
            }
        }
    }
    reads
}

fn made(step: usize, operand: usize) -> impl Iterator<Item = Option<Token>> {
    (0..).map(move |byte| Some((step, operand, byte)))
}

fn transfer(body: &Body, state: &mut HashMap<Byte, Token>, inst: Inst) {
    let &[value, slot, offset, ..] = body.operands(inst) else { panic!("every spill has these") };
    let (reg, start) = (bytes(body, value), offset.as_imm().unwrap() as u32);
    let slot: Vec<_> = (start..).take(reg.len()).map(|it| Byte::Slot(slot.as_slot().unwrap(), it)).collect();
    let (to, from) = if value.is_def() { (reg, slot) } else { (slot, reg) };
    let value: Vec<_> = from.iter().map(|byte| state.get(byte).copied()).collect();
    write(state, &to, value.into_iter());
}

fn define(
    body: &Body,
    state: &mut HashMap<Byte, Token>,
    def: Operand,
    value: impl Iterator<Item = Option<Token>>,
) {
    if let Some(reg) = def.virt().filter(|_| def.is_undef()) {
        write(state, &bytes(body, Operand::read(reg)), std::iter::empty());
    }
    write(state, &bytes(body, def), value);
}

fn write(state: &mut HashMap<Byte, Token>, to: &[Byte], mut value: impl Iterator<Item = Option<Token>>) {
    for &byte in to {
        match value.next().flatten() {
            Some(token) => state.insert(byte, token),
            None => state.remove(&byte),
        };
    }
}

fn bytes(body: &Body, operand: Operand) -> Vec<Byte> {
    let (tables, mode) = (body.tables(), body.subtarget().hw_mode());
    if let Some(reg) = operand.virt() {
        let whole = (0, tables.class_size(body.class(reg), mode).reg_bits);
        let part = operand.sub_reg();
        let (start, bits) = if part.is_some() { tables.sub_reg_range(part, mode).unwrap() } else { whole };
        return (start / 8..(start + bits) / 8).map(|index| Byte::Virt(reg, index)).collect();
    }
    let of_name = |name: &str| -> Vec<_> {
        let leaf =
            |name: &str, size| (0..size).map(|it| Byte::Phys(tables.find_reg(name).unwrap(), it)).collect();
        match name {
            "R0" | "R1" => {
                ["L", "H"].iter().flat_map(|half| -> Vec<_> { leaf(&name.replace('R', half), 1) }).collect()
            }
            "L0" | "H0" | "L1" | "H1" => leaf(name, 1),
            "F0" | "F1" => leaf(name, 4),
            // Calls keep the stack pointer, whatever their mask says.
            "SP" => Vec::new(),
            _ => leaf(name, 2),
        }
    };
    operand.phys().iter().flat_map(|&reg| tables.reg_name(reg).split('_')).flat_map(of_name).collect()
}
