//! The typed function.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Block, Body, Inst, Operand, OperandFlags, OperandValue, Probability, StackSlot};
use crate::subtarget::Subtarget;
use crate::tables::builder::{Argument, IntoArgument, TypedInst, Value, kind};
use crate::tables::{InstFlags, OpcodeId, Target, TargetEnum, VirtReg};

/// A function of the target `T`: a [`Body`] that takes and gives the target's enums.
#[derive(Clone)]
pub struct Function<T: Target> {
    body: Body,
    target: PhantomData<T>,
}

impl<T: Target> Function<T> {
    /// An empty function in SSA form.
    ///
    /// # Panics
    ///
    /// If the subtarget is of another target.
    pub fn new(name: &str, subtarget: &Arc<Subtarget>) -> Self {
        Self::from_body(Body::new(name, subtarget)).expect("the subtarget is of another target")
    }

    /// Gives a function its type, if it is of this target.
    pub fn from_body(body: Body) -> Option<Self> {
        std::ptr::eq(body.tables(), T::TABLES).then_some(Self { body, target: PhantomData })
    }

    /// Forgets the function's type.
    pub fn into_body(self) -> Body {
        self.body
    }

    /// Adds a virtual register.
    #[inline]
    pub fn new_reg(&mut self, class: T::RegClass) -> VirtReg {
        self.body.new_virt_reg(class.into())
    }

    /// The class of a virtual register.
    #[inline]
    pub fn reg_class(&self, reg: VirtReg) -> T::RegClass {
        T::RegClass::from_id(self.body.class(reg))
    }

    /// An instruction's opcode.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> T::Opcode {
        T::Opcode::from_id(self.body.opcode(inst))
    }

    /// The physical register that an operand holds, if it holds one.
    #[inline]
    pub fn reg(&self, inst: Inst, operand: usize) -> Option<T::Reg> {
        self.body.operands(inst).get(operand)?.phys().map(T::Reg::from_id)
    }

    /// The operand of this name, if the instruction has one.
    #[inline]
    pub fn named_operand(&self, inst: Inst, name: T::OpName) -> Option<Operand> {
        let index = T::TABLES.operand_index(self.body.opcode(inst), name.into())?;
        self.body.operands(inst).get(index).copied()
    }
}

/// Building.
impl<T: Target> Function<T> {
    /// Adds an instruction that [`inst!`](crate::inst) made to the end of `block`, with the ties and
    /// implicit operands of its opcode. A branch also gets an edge to each block that it names.
    #[inline(always)]
    pub fn push<const N: usize>(&mut self, block: Block, inst: TypedInst<'_, T, N>) -> Inst {
        let operands = operands(&mut self.body, inst.operands());
        push(&mut self.body, block, inst.opcode().id(), &operands)
    }

    /// Makes an instruction that is in no block yet, and adds no edge.
    #[inline]
    pub fn make<const N: usize>(&mut self, inst: TypedInst<'_, T, N>) -> Inst {
        let operands = operands(&mut self.body, inst.operands());
        make(&mut self.body, inst.opcode().id(), &operands)
    }

    /// Adds an edge that no branch names, such as that to the next block, unless it is there already.
    #[inline]
    pub fn connect(&mut self, from: Block, to: Block) {
        connect(&mut self.body, from, to);
    }

    /// Says that `reg` carries a value into `block`, as an argument does into the entry.
    #[inline]
    pub fn live_in(&mut self, block: Block, reg: T::Reg) {
        self.body.add_live_in(block, reg.id());
    }

    /// Says that `inst` also reads `reg`, as a call does its arguments and a return its results.
    #[inline]
    pub fn reads(&mut self, inst: Inst, reg: T::Reg) {
        self.body.push_operand(inst, Operand::implicit_read(reg.id()));
    }

    /// Says that `inst` also writes `reg`, as a call does its results.
    #[inline]
    pub fn writes(&mut self, inst: Inst, reg: T::Reg) {
        self.body.push_operand(inst, Operand::implicit_def(reg.id()));
    }

    /// Says that the call `inst` clobbers every register but those of `mask`.
    #[inline]
    pub fn preserves(&mut self, inst: Inst, mask: T::RegMask) {
        self.body.add_reg_mask(inst, mask.id());
    }
}

/// One copy for each number of operands serves all targets and all callers.
#[inline(never)]
fn push<const N: usize>(body: &mut Body, block: Block, opcode: OpcodeId, operands: &[Operand; N]) -> Inst {
    let flags = body.tables().inst(opcode).flags;
    let inst = make(body, opcode, operands);
    body.append(block, inst);
    if flags.intersects(InstFlags::TERMINATOR | InstFlags::BRANCH) {
        operands.iter().filter_map(|operand| operand.as_block()).for_each(|to| connect(body, block, to));
    }
    inst
}

#[inline(always)]
fn make(body: &mut Body, opcode: OpcodeId, operands: &[Operand]) -> Inst {
    let flags = body.tables().inst(opcode).flags;
    body.frame.makes_calls |= flags & (InstFlags::CALL | InstFlags::RETURN) == InstFlags::CALL;
    body.new_inst(opcode, operands)
}

fn connect(body: &mut Body, from: Block, to: Block) {
    if body.successors(from).iter().all(|edge| edge.to != to) {
        body.add_edge(from, to, Probability::UNKNOWN);
    }
}

/// Inlined, each argument's kind is a constant.
#[inline(always)]
fn operands<const N: usize>(body: &mut Body, arguments: &[Argument<'_>; N]) -> [Operand; N] {
    let mut operands = [Operand::NO_REG; N];
    for index in 0..N {
        operands[index] = operand(body, &arguments[index]);
    }
    operands
}

#[inline(always)]
fn operand(body: &mut Body, argument: &Argument<'_>) -> Operand {
    let mut operand = match argument.value {
        Value::Virt(reg, part) => Operand::read(reg).with_sub_reg(part),
        Value::Phys(reg) => Operand::read(reg),
        Value::NoReg => Operand::NO_REG,
        Value::Imm(value) => Operand::imm(value),
        Value::Block(block) => Operand::block(Block(block)),
        Value::FrameIndex(slot) => Operand::slot(StackSlot(slot)),
        Value::Symbol(name) => Operand::new(OperandValue::Symbol(body.add_text(name))),
        Value::SubRegIndex(index) => Operand::new(OperandValue::SubRegIndex(index)),
        Value::RegMask(mask) => Operand::new(OperandValue::RegMask(mask)),
    };
    operand.set(OperandFlags::DEF, argument.is_def);
    operand.set(OperandFlags::UNDEF, argument.is_undef);
    operand
}

impl<'a, T: Target> IntoArgument<'a, T> for Block {
    type Kind = kind::Block;

    #[inline]
    fn into_value(self) -> Value<'a> {
        Value::Block(self.0)
    }
}

impl<'a, T: Target> IntoArgument<'a, T> for StackSlot {
    type Kind = kind::Frame;

    #[inline]
    fn into_value(self) -> Value<'a> {
        Value::FrameIndex(self.0)
    }
}

impl<T: Target> Deref for Function<T> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl<T: Target> DerefMut for Function<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
