//! Instructions and blocks far larger than usual.

use tdgen_runtime::ir::{Body, Operand};
use tdgen_runtime::tables::OpcodeId;
use tdgen_runtime::{ErrorKind, OptLevel};

use super::{LEVELS, allocate};
use crate::cases::{palette, scaled};

const OPERANDS: usize = 70_000;

/// One instruction reads `value_count` values, again and again.
fn wide(value_count: usize) -> Body {
    let mut body = Body::new("wide", &palette("rvv").subtarget);
    let (tables, block) = (body.tables(), body.new_block());
    let values: Vec<_> =
        (0..value_count).map(|_| body.new_virt_reg(tables.find_class("GPR").unwrap())).collect();
    for (&value, number) in values.iter().zip(0..) {
        let inst =
            body.new_inst(tables.find_opcode("LUI").unwrap(), &[Operand::def(value), Operand::imm(number)]);
        body.append(block, inst);
    }
    let reads: Vec<_> =
        values.iter().cycle().take(OPERANDS).map(|&value| Operand::implicit_read(value)).collect();
    let inst = body.new_inst(tables.find_opcode("PseudoRET").unwrap(), &reads);
    body.append(block, inst);
    body
}

#[test]
fn an_instruction_with_70_000_operands() {
    LEVELS.iter().for_each(|&level| allocate(wide(20), level).unwrap());
}

#[test]
fn an_instruction_with_far_more_values_than_there_are_registers() {
    for level in LEVELS {
        let body = wide(7_000);
        let class = body.tables().find_class("GPR").unwrap();
        assert_eq!(*allocate(body, level).unwrap_err().kind(), ErrorKind::NoFreeRegister(class));
    }
}

/// Each instruction reads the result before it and one from further back than there are registers.
fn one_block(length: usize, level: OptLevel) {
    let mut body = Body::new("long", &palette("rvv").subtarget);
    let (tables, block) = (body.tables(), body.new_block());
    let (class, add) = (tables.find_class("GPR").unwrap(), tables.find_opcode("ADD").unwrap());
    let argument = tables.find_reg("X10").unwrap();
    body.add_live_in(block, argument);
    let mut values = Vec::new();
    for index in 0..length {
        let result = Operand::def(body.new_virt_reg(class));
        let inst = match index {
            0 => body.new_inst(OpcodeId::COPY, &[result, Operand::read(argument)]),
            _ => {
                body.new_inst(add, &[result, values[index - 1], values[index.saturating_sub(2 + index % 64)]])
            }
        };
        body.append(block, inst);
        values.push(Operand::read(result.virt().unwrap()));
    }
    allocate(body, level).unwrap();
}

/// `TDGEN_TEST_SCALE=50` makes it a million instructions.
#[test]
fn one_long_block() {
    LEVELS.iter().for_each(|&level| one_block(scaled(20_000) as usize, level));
}
