//! Three families of allocators on the same RISC-V functions.

use anyhow::Result;
use regalloc2::Algorithm;
use tdgen_runtime::constraints::Allocator;
use tdgen_runtime::{OptLevel, Pipeline};

use super::spill_accesses;
use crate::corpus::{self, Corpus, LUA, RISCV, SQLITE, ZLIB};
use crate::peers::{constraints::Description, llc, regalloc2 as peer, translation::translate};
use crate::table::{Table, nanoseconds_each, ratio};
use crate::{Places, measure};

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let fast = ("Fast allocation, RISC-V at -O0", OptLevel::O0, Algorithm::Fastalloc);
    let optimising = ("Optimising allocation, RISC-V at -O2", OptLevel::O2, Algorithm::Ion);
    [fast, optimising].into_iter().map(|(title, level, peer)| compare(places, title, level, peer)).collect()
}

fn compare(places: &Places, title: &'static str, level: OptLevel, algorithm: Algorithm) -> Result<Table> {
    let spills = "Spills and reloads: tdgen / constraints / regalloc2 / LLVM";
    let headings =
        ["Program", "Instructions", "tdgen, ns each", "By constraints", "regalloc2", "LLVM", spills];
    let mut table = Table::new(title, &headings);
    for program in [ZLIB, LUA, SQLITE] {
        let corpus = Corpus::of(places, program, RISCV, level)?;
        let mut functions = corpus.functions()?;
        let count = corpus::instruction_count(&functions);
        let translated: Vec<_> = functions.iter().map(translate).collect();

        let mut peer = peer::Allocator::new(algorithm);
        let peer_spills = translated.iter().map(|it| peer.run_checked(it)).sum::<Result<usize>>()?;
        let peer_time = measure::each(&translated, |function| peer.run(function).map(drop))?;
        let (llvm_time, llvm_spills) = llc::allocate(&corpus, &places.cache.join("out.mir"))?;

        let mut pipeline = Pipeline::parse(corpus::allocation_passes(level), functions[0].tables())?;
        let time = measure::each(&functions, |body| Ok(pipeline.run(body)?))?;
        functions.iter_mut().try_for_each(|body| pipeline.run(body))?;
        let spills: usize = functions.iter().map(spill_accesses).sum();

        let described: Vec<_> = translated.iter().map(Description::of).collect();
        let (mut allocator, subtarget) = (Allocator::new(level), corpus.subtarget()?);
        let mut by_constraints = |it: &Description| it.allocate(allocator.function("f", &subtarget));
        let constrained_spills = described.iter().map(&mut by_constraints).sum::<Result<usize>>()?;
        let constrained_time = measure::each(&described, |it| by_constraints(it))?;

        let beside = |other| format!("{} ({})", nanoseconds_each(other, count), ratio(other, time));
        table.add([
            program.name.to_owned(),
            count.to_string(),
            nanoseconds_each(time, count),
            nanoseconds_each(constrained_time, count),
            beside(peer_time),
            beside(llvm_time),
            format!("{spills} / {constrained_spills} / {peer_spills} / {llvm_spills}"),
        ]);
    }
    Ok(table)
}
