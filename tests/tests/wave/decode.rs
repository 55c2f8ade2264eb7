//! From a function to steps whose operands are cells: one for each word of a register.

use std::collections::BTreeMap;

use tdgen_runtime::ir::{AnyReg, Block, Body, Inst, Operand, OperandValue, StackSlot};
use tdgen_runtime::tables::{ClassId, OpcodeId, PhysReg};

use super::chip::Chip;
use super::operation::Op;

#[derive(Clone, PartialEq, Debug)]
pub enum Argument {
    Cells(Vec<usize>),
    Constant(i64),
    Block(Block),
    Slot(StackSlot),
}

pub struct Step {
    pub inst: Inst,
    /// `None` for an instruction that does no more than its flags say.
    pub op: Option<Op>,
    pub arguments: Vec<Argument>,
    pub sets_condition: bool,
    /// The cells whose value, the flags claim, is needed no more.
    pub ended: Vec<usize>,
}

pub struct Decoder<'a> {
    chip: &'a Chip,
    body: &'a Body,
    per_lane: ClassId,
    cells: BTreeMap<AnyReg, Vec<usize>>,
    /// For each cell, whether it has a value for each lane.
    pub is_per_lane: Vec<bool>,
}

impl<'a> Decoder<'a> {
    pub fn new(chip: &'a Chip, body: &'a Body) -> Self {
        let per_lane = chip.class(chip.names.per_lane_class);
        Self { chip, body, per_lane, cells: BTreeMap::new(), is_per_lane: Vec::new() }
    }

    /// The steps of each block.
    pub fn decode(&mut self) -> Result<Vec<Vec<Step>>, String> {
        let (body, exec) = (self.body, self.cells_of(self.chip.exec()));
        let condition = self.chip.reg(self.chip.names.condition);
        let mut blocks: Vec<_> = (0..body.block_count()).map(|_| Vec::new()).collect();
        for &block in body.layout() {
            for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
                let mut step = self.step(inst, condition)?;
                step.ended.retain(|cell| !exec.contains(cell));
                blocks[block.index()].push(step);
            }
        }
        Ok(blocks)
    }

    /// The registers of one word that have a cell.
    pub fn words(&self) -> impl Iterator<Item = (PhysReg, usize)> {
        self.cells.iter().filter_map(|(&reg, cells)| match (reg, &cells[..]) {
            (AnyReg::Phys(reg), &[cell]) => Some((reg, cell)),
            _ => None,
        })
    }

    fn step(&mut self, inst: Inst, condition: PhysReg) -> Result<Step, String> {
        let (opcode, operands) = (self.body.opcode(inst), self.body.operands(inst));
        let all: Vec<_> = operands.iter().map(|&operand| self.argument(operand)).collect();
        let (op, positions) = match (opcode, &all[..]) {
            (OpcodeId::IMPLICIT_DEF | OpcodeId::KILL, _) => (None, &[][..]),
            (OpcodeId::COPY, [Argument::Cells(to), ..]) => {
                (Some(if self.is_per_lane[to[0]] { Op::VectorMove } else { Op::ScalarMove }), &[0, 1][..])
            }
            _ => {
                let unknown = || format!("{} has no meaning here", self.chip.tables.opcode_name(opcode));
                self.chip
                    .meaning(opcode)
                    .map(|form| (Some(form.op), &form.positions[..]))
                    .ok_or_else(unknown)?
            }
        };
        let (mut ended, mut written) = (Vec::new(), Vec::new());
        for (operand, argument) in operands.iter().zip(&all) {
            match argument {
                Argument::Cells(cells) if operand.is_dead() || operand.is_kill() && !operand.is_undef() => {
                    ended.extend(cells);
                }
                Argument::Cells(cells) if operand.is_def() => written.extend(cells.iter().copied()),
                _ => {}
            }
        }
        ended.retain(|cell| !written.contains(cell));
        if let (OpcodeId::IMPLICIT_DEF, [Argument::Cells(cells), ..]) = (opcode, &all[..]) {
            ended.extend(cells);
        }
        Ok(Step {
            inst,
            op,
            arguments: positions.iter().map(|&position| all[position].clone()).collect(),
            sets_condition: operands.iter().any(|it| it.is_def() && it.phys() == Some(condition)),
            ended,
        })
    }

    fn argument(&mut self, operand: Operand) -> Argument {
        match (operand.reg(), operand.value()) {
            (Some(reg), _) if operand.sub_reg().is_none() => Argument::Cells(self.cells_of(reg)),
            (Some(reg), _) => {
                let mode = self.chip.subtarget.hw_mode();
                let (start, size) = self.chip.tables.sub_reg_range(operand.sub_reg(), mode).unwrap();
                Argument::Cells(self.cells_of(reg)[start as usize / 32..][..size as usize / 32].to_vec())
            }
            (_, OperandValue::Block(block)) => Argument::Block(block),
            (_, OperandValue::Slot(slot)) => Argument::Slot(slot),
            _ => Argument::Constant(operand.as_imm().unwrap_or(0)),
        }
    }

    pub fn cells_of(&mut self, reg: impl Into<AnyReg>) -> Vec<usize> {
        let (reg, tables) = (reg.into(), self.chip.tables);
        if let Some(cells) = self.cells.get(&reg) {
            return cells.clone();
        }
        let cells = match reg {
            AnyReg::Virt(reg) => {
                let words = self.split(tables.members(self.body.class(reg))[0]);
                words.into_iter().map(|word| self.new_cell(word)).collect()
            }
            AnyReg::Phys(reg) => match self.split(reg) {
                words if words == [reg] => vec![self.new_cell(reg)],
                words => words.into_iter().flat_map(|word| self.cells_of(word)).collect(),
            },
        };
        self.cells.insert(reg, cells.clone());
        cells
    }

    fn new_cell(&mut self, like: PhysReg) -> usize {
        self.is_per_lane.push(self.chip.tables.contains(self.per_lane, like));
        self.is_per_lane.len() - 1
    }

    fn split(&self, reg: PhysReg) -> Vec<PhysReg> {
        let (tables, mode) = (self.chip.tables, self.chip.subtarget.hw_mode());
        let parts =
            tables.sub_regs(reg).filter_map(|(index, part)| Some((tables.sub_reg_range(index, mode)?, part)));
        let mut words: Vec<_> = parts.filter(|((_, size), _)| *size == 32).collect();
        words.sort();
        if words.is_empty() { vec![reg] } else { words.into_iter().map(|(_, word)| word).collect() }
    }
}
