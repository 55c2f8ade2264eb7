//! Each library call on its own.

use std::hint::black_box;
use std::time::Duration;

use anyhow::Result;
use tdgen_runtime::analysis::{BlockFrequencies, Dominators, LiveIntervals, Loops, RegisterPressure};
use tdgen_runtime::ir::Body;
use tdgen_runtime::pipeline::{Analyses, Analysis};
use tdgen_runtime::report::Report;
use tdgen_runtime::tables::{OpcodeId, PhysReg};
use tdgen_runtime::verify::{Checker, Verifier};
use tdgen_runtime::{OptLevel, Pipeline, assembly, mir};

use crate::corpus::{self, Corpus, LUA, RISCV, X86};
use crate::table::{Table, nanoseconds_each};
use crate::{Places, measure};

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let mut table =
        Table::new("Each step on Lua at -O2, in ns for each instruction", &["Step", X86.name, RISCV.name]);
    let [x86, riscv] = [X86, RISCV].map(|platform| steps(&Corpus::of(places, LUA, platform, OptLevel::O2)?));
    for ((name, x86), (_, riscv)) in x86?.into_iter().zip(riscv?) {
        table.add([name, x86, riscv]);
    }
    Ok(vec![table, lookups(places)?])
}

fn steps(corpus: &Corpus) -> Result<Vec<(String, String)>> {
    let original = corpus.functions()?;
    let (count, tables) = (corpus::instruction_count(&original), original[0].tables());
    let mut rows = Vec::new();
    let mut add = |name: &str, time| rows.push((name.to_owned(), nanoseconds_each(time, count)));

    add("Reading MIR", measure::call(|| corpus.functions())?);
    add("Writing MIR", measure::each(&original, |body| Ok(mir::print(body)))?);
    add("Dominators", analysis::<Dominators>(&original)?);
    add("Loops", analysis::<Loops>(&original)?);
    add("Block frequencies, with loops", analysis::<BlockFrequencies>(&original)?);
    let mut verifier = Verifier::default();
    add("Verifier", measure::each(&original, |body| Ok(verifier.verify(body)?))?);

    let mut pipeline = Pipeline::standard(OptLevel::O2, tables)?;
    let mut reported = |body: &mut Body| {
        let mut report = Report::default();
        report.run(&mut pipeline, body)?;
        Ok(report.html("f"))
    };
    add("Allocation with an HTML report for each function", measure::each(&original, &mut reported)?);

    let mut functions = original;
    for pass in corpus::allocation_passes(OptLevel::O2).split(',').chain(Pipeline::FINISHING.split(',')) {
        let pass = match pass {
            "virt-reg-rewriter" => continue,
            "greedy" => "greedy,virt-reg-rewriter",
            pass => pass,
        };
        let mut pipeline = Pipeline::parse(pass, tables)?;
        let before = functions.clone();
        add(&format!("`{pass}`"), measure::each(&functions, |body| Ok(pipeline.run(body)?))?);
        functions.iter_mut().try_for_each(|body| pipeline.run(body))?;
        if pass.starts_with("greedy") {
            add("Live intervals", analysis::<LiveIntervals>(&before)?);
            add("Register pressure, with live intervals", analysis::<RegisterPressure>(&before)?);
            let (pairs, mut checker) =
                (before.iter().zip(&functions).collect::<Vec<_>>(), Checker::default());
            add("Checker", measure::each(&pairs, |(before, after)| Ok(checker.check(before, after)?))?);
        }
    }

    // A function whose data only LLVM's IR holds, such as a jump table, cannot be written.
    functions.retain(|body| assembly::file([body]).is_ok());
    let time = measure::each(&functions, |body| Ok(assembly::file([&*body])?))?;
    rows.push(("Writing assembly".to_owned(), nanoseconds_each(time, corpus::instruction_count(&functions))));
    Ok(rows)
}

fn analysis<A: Analysis>(functions: &[Body]) -> Result<Duration> {
    let mut analyses = Analyses::default();
    measure::each(functions, |body| Ok(analyses.get::<A>(body)))
}

fn lookups(places: &Places) -> Result<Table> {
    use tdgen_amdgpu::{Amdgpu, OpName, Opcode};
    use tdgen_runtime::tables::Target;

    let mut table = Table::new("Lookups in AMDGPU's tables and records", &["Lookup", "ns"]);
    let mut add = |name: &str, count: usize, lookup: &dyn Fn(usize) -> usize| -> Result<()> {
        let time = measure::call(|| Ok((0..count).map(|index| lookup(black_box(index))).sum::<usize>()))?;
        table.add([name.to_owned(), nanoseconds_each(time, count)]);
        Ok(())
    };
    let tables = Amdgpu::TABLES;
    let opcode = |index| Opcode::from_id(OpcodeId::new(index));
    add("`Opcode::operand_index`", Opcode::COUNT, &|index| {
        opcode(index).operand_index(OpName::Src1).unwrap_or(0)
    })?;
    add("`Opcode::from_name`", Opcode::COUNT, &|index| {
        Opcode::from_name(opcode(index).name()).map_or(0, |it| it as usize)
    })?;
    add("A register's units", tables.reg_count(), &|index| tables.units(PhysReg::new(index)).len())?;
    add("Whether two registers overlap", tables.reg_count(), &|index| {
        tables.overlaps(PhysReg::new(index), PhysReg::new(index / 2)).into()
    })?;

    let loader = tdgen::records::Loader::new();
    let folder = places.workspace.join("targets/amdgpu");
    let records = loader.include_dir(&folder).load_file(folder.join("AMDGPU.td"))?;
    let instructions = records.derived_from("Instruction");
    add("A record by name", instructions.len(), &|index| {
        records.def(instructions[index].name()).is_some().into()
    })?;
    add("A typed field by name", instructions.len(), &|index| {
        instructions[index].get::<i64>("Size").map_or(0, |size| size as usize)
    })?;
    Ok(table)
}
