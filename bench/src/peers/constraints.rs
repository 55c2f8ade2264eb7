//! regalloc2's input, given to our constraints interface, so that both solve the same problem.

use anyhow::Result;
use regalloc2::{Function as _, Operand, OperandConstraint, OperandKind, OperandPos, VReg};
use tdgen_riscv::{Reg, RegClass, RegMask, Riscv};
use tdgen_runtime::constraints::{
    Builder, Constraint, Edge, Step, Value, clobber, clobber_all_but, read, write,
};
use tdgen_runtime::ir::Block;
use tdgen_runtime::tables::Target;

use super::regalloc2::{Function, Kind};

/// A function as a backend's own IR would hold it.
#[derive(Clone)]
pub struct Description {
    classes: Vec<RegClass>,
    blocks: Vec<BlockDescription>,
    constraints: Vec<Constraint<Riscv>>,
}

#[derive(Clone)]
struct BlockDescription {
    parameters: Vec<Value>,
    /// The number of each instruction's constraints.
    insts: Vec<usize>,
    successors: Vec<Block>,
    arguments: Vec<Value>,
}

impl Description {
    pub fn of(function: &Function) -> Self {
        let mut classes = vec![RegClass::Gpr; function.vreg_count];
        let parameters = function.blocks.iter().flat_map(|block| block.params.iter().copied());
        for vreg in function.operands.iter().map(|operand| operand.vreg()).chain(parameters) {
            if vreg.class() == regalloc2::RegClass::Float {
                classes[vreg.vreg()] = RegClass::Fpr64;
            }
        }
        let mut constraints = Vec::new();
        let mut describe = |inst| {
            let first = constraints.len();
            constraints.extend(function.inst_operands(regalloc2::Inst::new(inst)).iter().map(constraint));
            if function.kind(inst) == Kind::Call {
                constraints.extend([clobber(Reg::X1), clobber_all_but(RegMask::CsrIlp32dLp64d)]);
            }
            constraints.len() - first
        };
        let blocks = function.blocks.iter().map(|block| BlockDescription {
            parameters: block.params.iter().map(value).collect(),
            insts: block.insts.clone().map(&mut describe).collect(),
            successors: block.successors.iter().map(|to| Block::new(to.index())).collect(),
            arguments: block.arguments.iter().map(value).collect(),
        });
        Self { classes, blocks: blocks.collect(), constraints }
    }

    /// Describes the function, allocates it and reads the result. Gives the number of spills and reloads.
    pub fn allocate(&self, mut builder: Builder<'_, Riscv>) -> Result<usize> {
        self.classes.iter().for_each(|&class| _ = builder.value(class));
        self.blocks[1..].iter().for_each(|block| _ = builder.block(&block.parameters));
        let (mut rest, mut edges) = (&self.constraints[..], Vec::new());
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 {
                builder.start(Block::new(index));
            }
            edges.clear();
            edges.extend(block.successors.iter().map(|&to| Edge::to(to).passing(&block.arguments)));
            for (position, &count) in block.insts.iter().enumerate() {
                let constraints;
                (constraints, rest) = rest.split_at(count);
                if position + 1 < block.insts.len() {
                    builder.inst(0, constraints);
                } else {
                    builder.terminator(0, constraints, &edges);
                }
            }
        }
        let allocation = builder.allocate()?;
        let steps = allocation.blocks().flat_map(|block| allocation.steps(block));
        Ok(steps.filter(|step| matches!(step, Step::Spill { .. } | Step::Reload { .. })).count())
    }
}

fn value(vreg: &VReg) -> Value {
    Value::new(vreg.vreg() as u32)
}

fn constraint(operand: &Operand) -> Constraint<Riscv> {
    let value = value(&operand.vreg());
    let plain = match (operand.kind(), operand.pos()) {
        (OperandKind::Use, _) => read(value),
        (OperandKind::Def, OperandPos::Early) => write(value).early(),
        (OperandKind::Def, OperandPos::Late) => write(value),
    };
    let OperandConstraint::FixedReg(reg) = operand.constraint() else { return plain };
    let first = if reg.class() == regalloc2::RegClass::Int { Reg::X0 } else { Reg::F0D };
    let id = Riscv::TABLES.offset_reg(first.id(), reg.hw_enc() as isize).expect("a bank has 32 registers");
    plain.fixed(Reg::from_id(id))
}
