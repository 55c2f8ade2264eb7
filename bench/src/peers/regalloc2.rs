//! A function as regalloc2 wants it, in flat arrays like Cranelift's.

use std::ops::Range;

use anyhow::Result;
use regalloc2::{
    Algorithm, Block, Ctx, Edit, Inst, InstRange, MachineEnv, Operand, Output, PReg, PRegSet, RegClass,
    RegallocOptions, VReg,
};

#[derive(Clone, Default)]
pub struct Function {
    pub operands: Vec<Operand>,
    insts: Vec<(Range<usize>, Kind)>,
    pub blocks: Vec<BlockData>,
    pub vreg_count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Plain,
    Call,
    Branch,
    Return,
}

#[derive(Clone, Default)]
pub struct BlockData {
    pub insts: Range<usize>,
    pub params: Vec<VReg>,
    pub predecessors: Vec<Block>,
    pub successors: Vec<Block>,
    /// What the block passes to its one successor.
    pub arguments: Vec<VReg>,
}

impl Function {
    pub fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.vreg_count += 1;
        VReg::new(self.vreg_count - 1, class)
    }

    /// Makes an instruction of the operands that were added since the last.
    pub fn end_inst(&mut self, kind: Kind) {
        self.insts.push((self.insts.last().map_or(0, |inst| inst.0.end)..self.operands.len(), kind));
    }

    pub fn inst_count(&self) -> usize {
        self.insts.len()
    }

    pub fn kind(&self, inst: usize) -> Kind {
        self.insts[inst].1
    }

    pub fn clear(&mut self) {
        self.operands.clear();
        self.insts.clear();
        self.blocks.clear();
        self.vreg_count = 0;
    }
}

impl regalloc2::Function for Function {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        self.insts[inst.index()].1 == Kind::Return
    }

    fn is_branch(&self, inst: Inst) -> bool {
        self.insts[inst.index()].1 == Kind::Branch
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].0.clone()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let mut clobbers = PRegSet::empty();
        if self.insts[inst.index()].1 == Kind::Call {
            clobbers = CALLER_SAVED;
            for operand in
                self.inst_operands(inst).iter().filter(|it| it.kind() == regalloc2::OperandKind::Def)
            {
                if let regalloc2::OperandConstraint::FixedReg(result) = operand.constraint() {
                    clobbers.remove(result);
                }
            }
        }
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, _: RegClass) -> usize {
        1
    }
}

/// The registers of one kind whose numbers are the bits of `mask`.
const fn registers(mask: u32, class: RegClass, mut set: PRegSet) -> PRegSet {
    let mut number = 0;
    while number < 32 {
        if mask >> number & 1 != 0 {
            set.add(PReg::new(number, class));
        }
        number += 1;
    }
    set
}

const TEMPORARY_X: u32 = 0xf003_fce2;
const TEMPORARY_F: u32 = 0xf003_fcff;
/// x0, and the stack, global and thread pointers.
const RESERVED_X: u32 = 0b1_1101;
const CALLER_SAVED: PRegSet =
    registers(TEMPORARY_X, RegClass::Int, registers(TEMPORARY_F, RegClass::Float, PRegSet::empty()));

/// regalloc2 for RISC-V's LP64D. Like our pipelines, it keeps its memory between functions.
pub struct Allocator {
    machine: MachineEnv,
    options: RegallocOptions,
    context: Ctx,
}

impl Allocator {
    pub fn new(algorithm: Algorithm) -> Self {
        let by_class = |x, f| {
            let none = PRegSet::empty();
            [registers(x, RegClass::Int, none), registers(f, RegClass::Float, none), none]
        };
        let machine = MachineEnv {
            preferred_regs_by_class: by_class(TEMPORARY_X, TEMPORARY_F),
            non_preferred_regs_by_class: by_class(!(TEMPORARY_X | RESERVED_X), !TEMPORARY_F),
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        Self {
            machine,
            options: RegallocOptions { algorithm, ..Default::default() },
            context: Ctx::default(),
        }
    }

    pub fn run(&mut self, function: &Function) -> Result<&Output> {
        Ok(regalloc2::run_with_ctx(function, &self.machine, &self.options, &mut self.context)?)
    }

    /// Checks the function and proves the result, so that no time is reported for nonsense. Gives the
    /// number of spills and reloads.
    pub fn run_checked(&mut self, function: &Function) -> Result<usize> {
        let output =
            regalloc2::run(function, &self.machine, &RegallocOptions { validate_ssa: true, ..self.options })?;
        let mut checker = regalloc2::checker::Checker::new(function, &self.machine);
        checker.prepare(&output);
        checker.run().map_err(|errors| anyhow::anyhow!("regalloc2 rejects its own result: {errors:?}"))?;
        let ends = output.edits.iter().flat_map(|(_, Edit::Move { from, to })| [from, to]);
        Ok(ends.filter(|end| end.is_stack()).count())
    }
}
