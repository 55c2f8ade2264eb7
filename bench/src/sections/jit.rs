//! Building a function of ten instructions, allocating it and reading the registers, as a JIT would.
//!
//! ```text
//! f(p, n):  x = load p;  s = x + n;  m = s * x;  k = m ^ n;  r = k + 1;  store r, p;  return r
//! ```

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use regalloc2::{Algorithm, Operand, PReg};
use tdgen_riscv::{Opcode, Reg, RegClass, Riscv};
use tdgen_runtime::constraints::{self, Step, read, write};
use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, inst};

use crate::corpus::allocation_passes;
use crate::measure;
use crate::peers::regalloc2::{self as peer, BlockData, Kind};
use crate::table::{Table, nanoseconds_each, ratio};

const ROUNDS: usize = 20_000;

pub fn run() -> Result<Vec<Table>> {
    let headings = ["Allocator", "Typed builder, ns", "Constraints interface", "regalloc2", "Ratios"];
    let mut table = Table::new("One function of ten instructions", &headings);
    let subtarget = Subtarget::new::<Riscv>("generic-rv64", "+m")?;
    for (name, level, algorithm) in
        [("Fast", OptLevel::O0, Algorithm::Fastalloc), ("Optimising", OptLevel::O2, Algorithm::Ion)]
    {
        let mut function = Function::<Riscv>::new("f", &subtarget);
        let mut pipeline = Pipeline::parse(allocation_passes(level), subtarget.tables())?;
        let typed = repeat(|| with_builder(&mut function, &mut pipeline))?;

        let mut allocator = constraints::Allocator::<Riscv>::new(level);
        let constrained = repeat(|| with_constraints(allocator.function("f", &subtarget)))?;

        let (mut function, mut allocator) = (peer::Function::default(), peer::Allocator::new(algorithm));
        let theirs = repeat(|| with_regalloc2(&mut function, &mut allocator))?;

        let times = [typed, constrained, theirs].map(|time| nanoseconds_each(time, ROUNDS));
        let ratios = format!("{}, {}", ratio(theirs, typed), ratio(theirs, constrained));
        table.add([name.to_owned()].into_iter().chain(times).chain([ratios]));
    }
    Ok(vec![table])
}

fn repeat(mut compile: impl FnMut() -> Result<usize>) -> Result<Duration> {
    measure::call(|| (0..ROUNDS).try_for_each(|_| compile().map(|registers| _ = black_box(registers))))
}

fn with_builder(function: &mut Function<Riscv>, pipeline: &mut Pipeline) -> Result<usize> {
    function.reset("f");
    let block = function.new_block();
    let [p, n, x, s, m, k, r] = [(); 7].map(|()| function.new_reg(RegClass::Gpr));
    function.live_in(block, Reg::X10);
    function.live_in(block, Reg::X11);
    function.push(block, inst!(Opcode::Copy, p, Reg::X10));
    function.push(block, inst!(Opcode::Copy, n, Reg::X11));
    function.push(block, inst!(Opcode::Ld, x, p, 0));
    function.push(block, inst!(Opcode::Add, s, x, n));
    function.push(block, inst!(Opcode::Mul, m, s, x));
    function.push(block, inst!(Opcode::Xor, k, m, n));
    function.push(block, inst!(Opcode::Addi, r, k, 1));
    function.push(block, inst!(Opcode::Sd, r, p, 0));
    function.push(block, inst!(Opcode::Copy, Reg::X10, r));
    let ret = function.push(block, inst!(Opcode::PseudoRet));
    function.reads(ret, Reg::X10);
    pipeline.run(function)?;
    let operands = function.insts(block).iter().flat_map(|&inst| function.operands(inst));
    Ok(operands.filter_map(|operand| operand.phys()).map(|reg| reg.index()).sum())
}

fn with_constraints(mut function: constraints::Builder<'_, Riscv>) -> Result<usize> {
    let [p, n, x, s, m, k, r] = [(); 7].map(|()| function.value(RegClass::Gpr));
    function.argument(p, Reg::X10);
    function.argument(n, Reg::X11);
    function.inst(0, &[write(x), read(p)]);
    function.inst(1, &[write(s), read(x), read(n)]);
    function.inst(2, &[write(m), read(s), read(x)]);
    function.inst(3, &[write(k), read(m), read(n)]);
    function.inst(4, &[write(r), read(k)]);
    function.inst(5, &[read(r), read(p)]);
    function.terminator(6, &[read(r).fixed(Reg::X10)], &[]);
    let allocation = function.allocate()?;
    let steps = allocation.blocks().flat_map(|block| allocation.steps(block));
    let registers = |step| match step {
        Step::Inst { regs, .. } => regs.iter().map(|&reg| reg as usize).sum(),
        _ => 1,
    };
    Ok(steps.map(registers).sum())
}

fn with_regalloc2(function: &mut peer::Function, allocator: &mut peer::Allocator) -> Result<usize> {
    let (read, write) = (Operand::reg_use, Operand::reg_def);
    function.clear();
    let [p, n, x, s, m, k, r] = [(); 7].map(|()| function.new_vreg(regalloc2::RegClass::Int));
    let [a0, a1] = [10, 11].map(|number| PReg::new(number, regalloc2::RegClass::Int));
    let mut add = |kind, operands: &[Operand]| {
        function.operands.extend_from_slice(operands);
        function.end_inst(kind);
    };
    add(Kind::Plain, &[Operand::reg_fixed_def(p, a0), Operand::reg_fixed_def(n, a1)]);
    add(Kind::Plain, &[write(x), read(p)]);
    add(Kind::Plain, &[write(s), read(x), read(n)]);
    add(Kind::Plain, &[write(m), read(s), read(x)]);
    add(Kind::Plain, &[write(k), read(m), read(n)]);
    add(Kind::Plain, &[write(r), read(k)]);
    add(Kind::Plain, &[read(r), read(p)]);
    add(Kind::Return, &[Operand::reg_fixed_use(r, a0)]);
    function.blocks.push(BlockData { insts: 0..function.inst_count(), ..BlockData::default() });
    let output = allocator.run(function)?;
    Ok(output.allocs.iter().map(|place| place.index()).sum::<usize>() + output.edits.len())
}
