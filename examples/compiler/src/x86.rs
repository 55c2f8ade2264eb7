//! Instruction selection for x86-64. The runtime sees to it that tied operands share a register.

use tdgen_runtime::inst;
use tdgen_runtime::ir::{Block, StackSlot};
use tdgen_runtime::tables::VirtReg;
use tdgen_runtime::tables::builder::{NoReg, Symbol};
use tdgen_x86::{Opcode, Reg, RegClass, X86};

use crate::select::{Cursor, Operator, Relation, Select};
use crate::syntax::Scalar;

impl Select for X86 {
    const PROCESSOR: &str = "x86-64";
    const FEATURES: &str = "";

    fn class(of: Scalar) -> RegClass {
        match of {
            // Any integer may become the index of an address, which RSP cannot be.
            Scalar::Int => RegClass::Gr64Nosp,
            Scalar::Float => RegClass::Fr64,
        }
    }

    fn integer(at: &mut Cursor<Self>, to: VirtReg, value: i64) {
        match i32::try_from(value) {
            Ok(_) => at.push(inst!(Opcode::Mov64ri32, to, value)),
            Err(_) => at.push(inst!(Opcode::Mov64ri, to, value)),
        }
    }

    fn float_from_bits(at: &mut Cursor<Self>, to: VirtReg, bits: VirtReg) {
        at.push(inst!(Opcode::Mov64toSDrr, to, bits));
    }

    fn convert(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, from: VirtReg) {
        match kind {
            Scalar::Int => at.push(inst!(Opcode::Cvttsd2si64rr, to, from)),
            Scalar::Float => at.push(inst!(Opcode::Cvtsi642sDrr, to, from)),
        }
    }

    fn compute(at: &mut Cursor<Self>, kind: Scalar, operator: Operator, to: VirtReg, [a, b]: [VirtReg; 2]) {
        match (kind, operator) {
            (Scalar::Int, Operator::Add) => at.push(inst!(Opcode::Add64rr, to, a, b)),
            (Scalar::Int, Operator::Subtract) => at.push(inst!(Opcode::Sub64rr, to, a, b)),
            (Scalar::Int, Operator::Multiply) => at.push(inst!(Opcode::Imul64rr, to, a, b)),
            (Scalar::Int, Operator::Divide) | (_, Operator::Remainder) => {
                at.push(inst!(Opcode::Copy, Reg::Rax, a));
                at.push(inst!(Opcode::Cqo));
                at.push(inst!(Opcode::Idiv64r, b));
                at.push(inst!(
                    Opcode::Copy,
                    to,
                    if operator == Operator::Divide { Reg::Rax } else { Reg::Rdx }
                ));
            }
            (Scalar::Float, Operator::Add) => at.push(inst!(Opcode::AddsDrr, to, a, b)),
            (Scalar::Float, Operator::Subtract) => at.push(inst!(Opcode::SubsDrr, to, a, b)),
            (Scalar::Float, Operator::Multiply) => at.push(inst!(Opcode::MulsDrr, to, a, b)),
            (Scalar::Float, Operator::Divide) => at.push(inst!(Opcode::DivsDrr, to, a, b)),
        }
    }

    fn compare_floats(at: &mut Cursor<Self>, relation: Relation, to: VirtReg, [a, b]: [VirtReg; 2]) {
        let mask = at.function.new_reg(RegClass::Fr64);
        let predicate = match relation {
            Relation::Equal => 0,
            Relation::Less => 1,
            Relation::LessOrEqual => 2,
        };
        at.push(inst!(Opcode::CmpsDrri, mask, a, b, predicate));
        at.push(inst!(Opcode::MovsDto64rr, to, mask));
    }

    fn slot_address(at: &mut Cursor<Self>, to: VirtReg, slot: StackSlot) {
        at.push(inst!(Opcode::Lea64r, to, slot, 1, NoReg, 0, NoReg));
    }

    fn symbol_address(at: &mut Cursor<Self>, to: VirtReg, symbol: &str) {
        at.push(inst!(Opcode::Lea64r, to, Reg::Rip, 1, NoReg, Symbol(symbol), NoReg));
    }

    fn load(at: &mut Cursor<Self>, kind: Scalar, to: VirtReg, [array, index]: [VirtReg; 2]) {
        match kind {
            Scalar::Int => at.push(inst!(Opcode::Mov64rm, to, array, 8, index, 0, NoReg)),
            Scalar::Float => at.push(inst!(Opcode::MovsDrmAlt, to, array, 8, index, 0, NoReg)),
        }
    }

    fn store(at: &mut Cursor<Self>, kind: Scalar, value: VirtReg, [array, index]: [VirtReg; 2]) {
        match kind {
            Scalar::Int => at.push(inst!(Opcode::Mov64mr, array, 8, index, 0, NoReg, value)),
            Scalar::Float => at.push(inst!(Opcode::MovsDmr, array, 8, index, 0, NoReg, value)),
        }
    }

    fn jump(at: &mut Cursor<Self>, to: Block) {
        at.push(inst!(Opcode::Jmp1, to));
    }

    fn branch(at: &mut Cursor<Self>, relation: Relation, wanted: bool, [a, b]: [VirtReg; 2], to: Block) {
        // The lowest bit negates a condition.
        let condition = match relation {
            Relation::Equal => 4,
            Relation::Less => 12,
            Relation::LessOrEqual => 14,
        };
        at.push(inst!(Opcode::Cmp64rr, a, b));
        at.push(inst!(Opcode::Jcc1, to, condition | i64::from(!wanted)));
    }
}
