//! Instruction selection for RV64. The runtime replaces the branches that do not reach.

use tdgen_riscv::{Opcode, Reg, RegClass, Riscv};
use tdgen_runtime::inst;
use tdgen_runtime::ir::{Block, StackSlot};
use tdgen_runtime::tables::VirtReg;
use tdgen_runtime::tables::builder::Symbol;

use crate::select::{Cursor, Operator, Relation, Select};
use crate::syntax::Scalar;

// Rounding modes.
const NEAREST: i64 = 0;
const TOWARDS_ZERO: i64 = 1;

impl Select for Riscv {
    const PROCESSOR: &str = "generic-rv64";
    const FEATURES: &str = "+m,+d";

    fn class(of: Scalar) -> RegClass {
        match of {
            Scalar::Int => RegClass::Gpr,
            Scalar::Float => RegClass::Fpr64,
        }
    }

    fn integer(at: &mut Cursor<Self>, to: VirtReg, value: i64) {
        match value {
            -2048..2048 => at.push(inst!(Opcode::Addi, to, Reg::X0, value)),
            _ => at.push(inst!(Opcode::PseudoLi, to, value)),
        }
    }

    fn float_from_bits(at: &mut Cursor<Self>, to: VirtReg, bits: VirtReg) {
        at.push(inst!(Opcode::FmvDX, to, bits));
    }

    fn convert(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, from: VirtReg) {
        match kind {
            Scalar::Int => at.push(inst!(Opcode::FcvtLD, to, from, TOWARDS_ZERO)),
            Scalar::Float => at.push(inst!(Opcode::FcvtDL, to, from, NEAREST)),
        }
    }

    fn compute(at: &mut Cursor<Self>, kind: Scalar, operator: Operator, to: VirtReg, [a, b]: [VirtReg; 2]) {
        match (kind, operator) {
            (Scalar::Int, Operator::Add) => at.push(inst!(Opcode::Add, to, a, b)),
            (Scalar::Int, Operator::Subtract) => at.push(inst!(Opcode::Sub, to, a, b)),
            (Scalar::Int, Operator::Multiply) => at.push(inst!(Opcode::Mul, to, a, b)),
            (Scalar::Int, Operator::Divide) => at.push(inst!(Opcode::Div, to, a, b)),
            (_, Operator::Remainder) => at.push(inst!(Opcode::Rem, to, a, b)),
            (Scalar::Float, Operator::Add) => at.push(inst!(Opcode::FaddD, to, a, b, NEAREST)),
            (Scalar::Float, Operator::Subtract) => at.push(inst!(Opcode::FsubD, to, a, b, NEAREST)),
            (Scalar::Float, Operator::Multiply) => at.push(inst!(Opcode::FmulD, to, a, b, NEAREST)),
            (Scalar::Float, Operator::Divide) => at.push(inst!(Opcode::FdivD, to, a, b, NEAREST)),
        }
    }

    fn compare_floats(at: &mut Cursor<Self>, relation: Relation, to: VirtReg, [a, b]: [VirtReg; 2]) {
        match relation {
            Relation::Equal => at.push(inst!(Opcode::FeqD, to, a, b)),
            Relation::Less => at.push(inst!(Opcode::FltD, to, a, b)),
            Relation::LessOrEqual => at.push(inst!(Opcode::FleD, to, a, b)),
        }
    }

    fn slot_address(at: &mut Cursor<Self>, to: VirtReg, slot: StackSlot) {
        at.push(inst!(Opcode::Addi, to, slot, 0));
    }

    fn symbol_address(at: &mut Cursor<Self>, to: VirtReg, symbol: &str) {
        at.push(inst!(Opcode::PseudoLla, to, Symbol(symbol)));
    }

    fn load(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, element: [VirtReg; 2]) {
        let address = address(at, element);
        match kind {
            Scalar::Int => at.push(inst!(Opcode::Ld, to, address, 0)),
            Scalar::Float => at.push(inst!(Opcode::Fld, to, address, 0)),
        }
    }

    fn store(at: &mut Cursor<Self>, kind: Scalar, value: VirtReg, element: [VirtReg; 2]) {
        let address = address(at, element);
        match kind {
            Scalar::Int => at.push(inst!(Opcode::Sd, value, address, 0)),
            Scalar::Float => at.push(inst!(Opcode::Fsd, value, address, 0)),
        }
    }

    fn jump(at: &mut Cursor<Self>, to: Block) {
        at.push(inst!(Opcode::PseudoBr, to));
    }

    fn branch(at: &mut Cursor<Self>, relation: Relation, wanted: bool, [a, b]: [VirtReg; 2], to: Block) {
        match (relation, wanted) {
            (Relation::Equal, true) => at.push(inst!(Opcode::Beq, a, b, to)),
            (Relation::Equal, false) => at.push(inst!(Opcode::Bne, a, b, to)),
            (Relation::Less, true) => at.push(inst!(Opcode::Blt, a, b, to)),
            (Relation::Less, false) => at.push(inst!(Opcode::Bge, a, b, to)),
            (Relation::LessOrEqual, true) => at.push(inst!(Opcode::Bge, b, a, to)),
            (Relation::LessOrEqual, false) => at.push(inst!(Opcode::Blt, b, a, to)),
        }
    }
}

fn address(at: &mut Cursor<Riscv>, [array, index]: [VirtReg; 2]) -> VirtReg {
    let [offset, address] = [RegClass::Gpr; 2].map(|class| at.function.new_reg(class));
    at.push(inst!(Opcode::Slli, offset, index, 3));
    at.push(inst!(Opcode::Add, address, array, offset));
    address
}
