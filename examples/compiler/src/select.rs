//! What the compiler asks of a target.

use tdgen_runtime::ir::{Block, StackSlot};
use tdgen_runtime::tables::builder::TypedInst;
use tdgen_runtime::tables::{Target, VirtReg};
use tdgen_runtime::{Function, Hooks};

use crate::syntax::Scalar;

/// A function, and the block that is being written.
pub struct Cursor<T: Target> {
    pub function: Function<T>,
    pub block: Block,
}

impl<T: Target> Cursor<T> {
    pub fn push<const N: usize>(&mut self, inst: TypedInst<'_, T, N>) {
        self.function.push(self.block, inst);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// Of integers only.
    Remainder,
}

/// The other comparisons are these with the operands exchanged or the outcome negated.
#[derive(Clone, Copy)]
pub enum Relation {
    Equal,
    Less,
    LessOrEqual,
}

/// Instruction selection, one operation at a time. Each writes its result to the fresh register `to`.
pub trait Select: Target + Hooks {
    const PROCESSOR: &str;
    const FEATURES: &str;

    fn class(of: Scalar) -> Self::RegClass;

    fn integer(at: &mut Cursor<Self>, to: VirtReg, value: i64);
    fn float_from_bits(at: &mut Cursor<Self>, to: VirtReg, bits: VirtReg);
    /// From the other kind of scalar. A float is rounded towards zero.
    fn convert(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, from: VirtReg);
    fn compute(at: &mut Cursor<Self>, kind: Scalar, operator: Operator, to: VirtReg, operands: [VirtReg; 2]);
    /// Gives an integer that is zero unless the relation holds.
    fn compare_floats(at: &mut Cursor<Self>, relation: Relation, to: VirtReg, operands: [VirtReg; 2]);

    fn slot_address(at: &mut Cursor<Self>, to: VirtReg, slot: StackSlot);
    fn symbol_address(at: &mut Cursor<Self>, to: VirtReg, symbol: &str);
    /// An element is an array's address and an index.
    fn load(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, element: [VirtReg; 2]);
    fn store(at: &mut Cursor<Self>, kind: Scalar, value: VirtReg, element: [VirtReg; 2]);

    fn jump(at: &mut Cursor<Self>, to: Block);
    /// Branches if the relation between two integers is as `wanted`.
    fn branch(at: &mut Cursor<Self>, relation: Relation, wanted: bool, operands: [VirtReg; 2], to: Block);
}
