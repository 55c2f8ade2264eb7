//! Instructions that `inst!` accepts. Those that it refuses are in `misuse.txt`.

use tdgen_runtime::inst;
use tdgen_runtime::ir::{Function, OperandValue};
use tdgen_runtime::subtarget::Subtarget;
use tdgen_runtime::tables::builder::{Argument, FrameIndex, Part, Symbol, Undef, Value};
use tdgen_runtime::tables::{SubRegId, VirtReg};
use tdgen_tests::sample::{OpName, Opcode, Reg, RegClass, RegMask, Sample, SubRegIdx};

#[test]
fn an_instruction_is_a_plain_value() {
    let pair = VirtReg::new(7);
    let load = inst!(Opcode::AdDrm, Undef(Part(pair, SubRegIdx::Word1)), FrameIndex(2), -8, Reg::R1);
    let source = |value| Argument { value, is_def: false, is_undef: false };
    let result = Argument { value: Value::Virt(pair, SubRegIdx::Word1.id()), is_def: true, is_undef: true };
    assert_eq!(load.opcode(), Opcode::AdDrm);
    assert_eq!(
        *load.operands(),
        [result, source(Value::FrameIndex(2)), source(Value::Imm(-8)), source(Value::Phys(Reg::R1.id()))]
    );
    assert_eq!(inst!(Opcode::ST_FP).operands().len(), 0);
}

#[test]
fn a_variadic_instruction_takes_more_operands() {
    let [pair, low, high] = [0, 1, 2].map(VirtReg::new);
    let sequence = inst!(Opcode::RegSequence, pair, low, SubRegIdx::Word0, high, SubRegIdx::Word1);
    assert_eq!(sequence.operands()[3].value, Value::Virt(high, SubRegId::NONE));
    assert_eq!(sequence.operands()[4].value, Value::SubRegIndex(SubRegIdx::Word1.id()));
}

#[test]
fn a_function_adds_ties_implicit_operands_and_edges() {
    let mut function = Function::<Sample>::new("f", &Subtarget::new::<Sample>("tiny", "").unwrap());
    let (entry, exit) = (function.new_block(), function.new_block());
    let sum = function.new_reg(RegClass::Gpr);
    let add = function.push(entry, inst!(Opcode::AdDri, sum, Reg::R0, 0x1_0000_0000));
    let call = function.push(entry, inst!(Opcode::Call, Symbol("g")));
    function.reads(call, Reg::R0);
    function.preserves(call, RegMask::Csr);
    let jump = function.push(entry, inst!(Opcode::Jump, exit));
    function.connect(entry, exit);

    assert_eq!(function.insts(entry), [add, call, jump]);
    assert_eq!(function.predecessors(exit), [entry]);
    let operands = function.operands(add);
    assert!(operands[0].is_def() && operands[3].is_def() && operands[3].is_implicit());
    assert_eq!((operands[1].tied_to(1), operands[2].as_imm()), (Some(0), Some(1 << 32)));
    assert_eq!(function.reg(add, 3), Some(Reg::Flags));
    assert_eq!(function.named_operand(add, OpName::Dst).and_then(|it| it.virt()), Some(sum));
    assert_eq!((function.named_operand(jump, OpName::Dst), function.reg_class(sum)), (None, RegClass::Gpr));

    let operands = function.operands(call);
    assert!(matches!(operands[0].value(), OperandValue::Symbol(name) if function.text(name) == "g"));
    assert_eq!(operands[1].as_reg_mask(), Some(RegMask::Csr.id()));
    assert_eq!([2, 3].map(|at| function.reg(call, at)), [Some(Reg::R11), Some(Reg::R0)]);
    assert!(function.frame.makes_calls);
}

#[test]
fn the_shipped_targets_take_their_usual_operands() {
    use tdgen_runtime::tables::builder::NoReg;
    let [a, b] = [0, 1].map(VirtReg::new);
    let load = inst!(tdgen_x86::Opcode::Mov32rm, a, tdgen_x86::Reg::Rip, 1, NoReg, Symbol("x"), NoReg);
    assert_eq!(load.operands()[4].value, Value::Symbol("x"));
    let store = inst!(tdgen_riscv::Opcode::Sd, a, FrameIndex(0), 8);
    assert!(store.operands().iter().all(|operand| !operand.is_def));
    let constant = inst!(tdgen_amdgpu::Opcode::VMovB32E32, a, 1);
    let register = inst!(tdgen_amdgpu::Opcode::VMovB32E32, a, b);
    assert_ne!(constant, register);
}
