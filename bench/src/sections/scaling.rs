//! What ten times the input costs, for shapes that have made allocators quadratic.

use std::fmt::Write;

use anyhow::Result;
use tdgen_runtime::{OptLevel, Pipeline, Subtarget, mir};

use super::command;
use crate::corpus::allocation_passes;
use crate::table::{Table, milliseconds, ratio};
use crate::{Places, measure};

/// Writes the instructions that follow `%0 = COPY $x10`, for a given size.
type Shape = fn(usize, &mut String) -> std::fmt::Result;

const SHAPES: [(&str, usize, Shape); 6] = [
    ("Instructions in one block, 40 values live", 20_000, long_block),
    ("Instructions that all read one value", 20_000, one_value),
    ("Values live at once", 5_000, all_live),
    ("Diamonds in a loop, with PHIs", 3_000, diamonds),
    ("Calls with one value as alternate arguments", 3_000, calls),
    ("Operands of one instruction", 20_000, operands),
];

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let headings = ["Input", "Level", "Passes", "Ten times: passes", "Process", "Memory"];
    let mut table = Table::new("Ten times the input", &headings);
    let subtarget = Subtarget::new::<tdgen_riscv::Riscv>("generic-rv64", "")?;
    let (input, output) = (places.cache.join("shape.mir"), places.cache.join("out.mir"));
    for (name, size, shape) in SHAPES {
        for level in [OptLevel::O0, OptLevel::O2] {
            let costs = |size| -> Result<_> {
                let text = function(shape, size)?;
                std::fs::write(&input, &text)?;
                let mut pipeline = Pipeline::parse(allocation_passes(level), subtarget.tables())?;
                let passes = measure::each(&mir::parse(&text, &subtarget)?, |body| Ok(pipeline.run(body)?))?;
                let mut command = command::allocation(places, level, &input, &output);
                Ok((passes, measure::process(command.arg("--mtriple=riscv64"))?))
            };
            let (small, large) = (costs(size)?, costs(10 * size)?);
            table.add([
                format!("{name}: {size}"),
                format!("-{level:?}"),
                milliseconds(small.0),
                ratio(large.0, small.0),
                ratio(large.1.time, small.1.time),
                format!("{:.1}×", large.1.peak_bytes as f64 / small.1.peak_bytes as f64),
            ]);
        }
    }
    Ok(vec![table])
}

fn function(shape: Shape, size: usize) -> Result<String> {
    let mut code = "bb.0:\nliveins: $x10\n%0:gpr = COPY $x10\n".to_owned();
    shape(size, &mut code)?;
    let lines: String = code.lines().chain(["PseudoRET"]).flat_map(|line| ["  ", line, "\n"]).collect();
    Ok(format!("---\nname: f\ntracksRegLiveness: true\nbody: |\n{lines}...\n"))
}

fn long_block(size: usize, out: &mut String) -> std::fmt::Result {
    (1..=size).try_for_each(|at| writeln!(out, "%{at}:gpr = ADD %{}, %{}", at - 1, at.saturating_sub(40)))
}

fn one_value(size: usize, out: &mut String) -> std::fmt::Result {
    (1..=size).try_for_each(|at| writeln!(out, "%{at}:gpr = ADD %{}, %0", at - 1))
}

fn all_live(size: usize, out: &mut String) -> std::fmt::Result {
    (1..=size).try_for_each(|at| writeln!(out, "%{at}:gpr = LD %0, 0"))?;
    (1..=size).try_for_each(|at| writeln!(out, "SD %{at}, %0, 0"))
}

fn diamonds(size: usize, out: &mut String) -> std::fmt::Result {
    writeln!(out, "bb.1:")?;
    for index in 0..size {
        let (value, top) = (2 * index, 2 * index + 1);
        let (changed, joined, side, join) = (value + 1, value + 2, top + 1, top + 2);
        writeln!(out, "BEQ %{value}, %0, %bb.{join}\nbb.{side}:\n%{changed}:gpr = ADD %{value}, %0")?;
        writeln!(out, "bb.{join}:\n%{joined}:gpr = PHI %{value}, %bb.{top}, %{changed}, %bb.{side}")?;
    }
    writeln!(out, "BNE %{}, %0, %bb.1\nbb.{}:", 2 * size, 2 * size + 2)
}

fn calls(size: usize, out: &mut String) -> std::fmt::Result {
    (0..size).map(|index| 10 + index % 2).try_for_each(|reg| {
        writeln!(
            out,
            "$x{reg} = COPY %0\nPseudoCALL &g, csr_ilp32_lp64, implicit-def dead $x1, implicit $x{reg}"
        )
    })
}

fn operands(size: usize, out: &mut String) -> std::fmt::Result {
    one_value(20, out)?;
    write!(out, "SD %0, %0, 0")?;
    (0..size).try_for_each(|index| write!(out, ", implicit %{}", index % 20))?;
    writeln!(out)
}
