//! Compiles programs with each allocator, and runs the assembly on the simulator.

use eight_bit::simulator::Machine;
use eight_bit::{Octet, Opcode, Reg, RegClass, SubRegIdx};
use fastrand::Rng;
use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::VirtReg;
use tdgen_runtime::tables::builder::Part;
use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, assembly, inst, mir};

/// The function's assembly from each allocator.
fn compile(function: &Body) -> [String; 2] {
    [OptLevel::O0, OptLevel::O2].map(|level| {
        let mut function = function.clone();
        let mut pipeline = Pipeline::complete(level, function.tables()).unwrap().verified();
        pipeline.run(&mut function).unwrap_or_else(|error| panic!("{level:?}: {error}\n{function}"));
        assembly::file([&function]).unwrap()
    })
}

fn compile_text(text: &str) -> [String; 2] {
    compile(&mir::parse(text, &Subtarget::new::<Octet>("", "").unwrap()).unwrap()[0])
}

/// Also checks that the function keeps what it has to.
fn run(assembly: &str, function: &str, arguments: &[u8], data: &[u8]) -> Machine {
    let mut machine = Machine::default();
    machine.regs[..arguments.len()].copy_from_slice(arguments);
    machine.regs[4..6].copy_from_slice(&[44, 55]);
    machine.memory[0x1F0..][..data.len()].copy_from_slice(data);
    let sp = machine.sp;
    machine.call(assembly, function).unwrap_or_else(|error| panic!("{error}\n{assembly}"));
    assert_eq!((machine.sp, machine.regs[4], machine.regs[5]), (sp, 44, 55), "{assembly}");
    machine
}

/// The address of `run`'s data, which crosses a page so that a pointer's high byte matters.
const DATA: [u8; 2] = [0xF0, 0x01];

#[test]
fn fibonacci() {
    for assembly in compile_text(include_str!("../programs/fibonacci.mir")) {
        let numbers = [0, 1, 2, 7, 15].map(|n| run(&assembly, "fibonacci", &[n], &[]).pair(0));
        assert_eq!(numbers, [0, 1, 1, 13, 610], "{assembly}");
    }
}

#[test]
fn multiply() {
    for assembly in compile_text(include_str!("../programs/multiply.mir")) {
        for (x, y) in [(0, 9), (1, 1), (255, 255), (200, 3), (77, 170)] {
            assert_eq!(
                run(&assembly, "multiply", &[x, y], &[]).pair(1),
                u16::from(x) * u16::from(y),
                "{assembly}"
            );
        }
    }
}

#[test]
fn sort() {
    let data: [u8; 24] = std::array::from_fn(|index| (index * 157 + 91) as u8);
    let mut sorted = data;
    sorted.sort_unstable();
    for assembly in compile_text(include_str!("../programs/sort.mir")) {
        assert_eq!(
            run(&assembly, "sort", &[DATA[0], DATA[1], 24], &data).memory[0x1F0..][..24],
            sorted,
            "{assembly}"
        );
    }
}

#[test]
fn a_pair_is_copied_to_one_that_overlaps_it() {
    for (from, to) in [(0, 1), (1, 0)] {
        let [from_name, to_name] = [from, to].map(|low| format!("$r{low}_r{}", low + 1));
        let text = format!(
            "name: f\nbody: |\n  bb.0:\n    {to_name} = COPY {from_name}\n    RET implicit {to_name}\n"
        );
        for assembly in compile_text(&text) {
            assert_eq!(
                run(&assembly, "f", &[1, 2, 3], &[]).regs[to..to + 2],
                [1, 2, 3][from..from + 2],
                "{assembly}"
            );
        }
    }
}

#[test]
fn random_arithmetic_with_more_values_than_registers() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let data: [u8; 32] = std::array::from_fn(|_| rng.u8(..));
        let (function, expected) = random_function(&mut rng, &data);
        for assembly in compile(&function) {
            let machine = run(&assembly, "random", &DATA, &data);
            assert_eq!(machine.memory[0x1F0..][..expected.len()], expected, "seed {seed}\n{assembly}");
        }
    }
}

/// A function that computes on the data and overwrites it with the results, and those results.
fn random_function(rng: &mut Rng, data: &[u8]) -> (Function<Octet>, Vec<u8>) {
    let mut f = Function::<Octet>::new("random", &Subtarget::new::<Octet>("", "").unwrap());
    let (block, start) = (f.new_block(), f.new_reg(RegClass::Pair));
    f.live_in(block, Reg::R0R1);
    f.push(block, inst!(Opcode::Copy, start, Reg::R0R1));
    let (mut pointers, mut bytes) = (vec![(start, 0)], Vec::<(VirtReg, u8)>::new());
    for step in 0..rng.usize(4..30) {
        let ((pointer, at), offset) = (pointers[rng.usize(..pointers.len())], rng.usize(..16));
        let (byte, sum) = (f.new_reg(RegClass::Byte), f.new_reg(RegClass::Acc));
        match rng.u8(..6) {
            kind if kind == 0 || step < 2 => {
                f.push(block, inst!(Opcode::Ld, byte, pointer, offset as i64));
                bytes.push((byte, data[at + offset]));
            }
            1 => {
                let moved = f.new_reg(RegClass::Pair);
                f.push(block, inst!(Opcode::Lea, moved, start, offset as i64));
                pointers.push((moved, offset));
            }
            2 => {
                f.push(block, inst!(Opcode::Copy, byte, Part(pointer, SubRegIdx::Lo)));
                bytes.push((byte, DATA[0].wrapping_add(at as u8)));
            }
            kind => {
                let [(a, x), (b, y)] = [(); 2].map(|()| bytes[rng.usize(..bytes.len())]);
                let first = f.new_reg(RegClass::Acc);
                f.push(block, inst!(Opcode::Copy, first, a));
                let (inst, value) = match kind {
                    3 => (inst!(Opcode::AddR, sum, first, b), x.wrapping_add(y)),
                    4 => (inst!(Opcode::SubR, sum, first, b), x.wrapping_sub(y)),
                    _ => (inst!(Opcode::XorR, sum, first, b), x ^ y),
                };
                f.push(block, inst);
                bytes.push((sum, value));
            }
        }
    }
    for (index, &(byte, _)) in bytes.iter().enumerate() {
        let (pointer, at) = pointers[index % pointers.len()];
        f.push(block, inst!(Opcode::St, byte, pointer, index as i64 - at as i64));
    }
    f.push(block, inst!(Opcode::Ret));
    (f, bytes.iter().map(|byte| byte.1).collect())
}
