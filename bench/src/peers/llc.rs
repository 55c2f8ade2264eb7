//! LLVM's allocators, through llc.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use tdgen_runtime::OptLevel;

use crate::corpus::Corpus;
use crate::measure::run;

/// How the rows of `-time-passes` start that stand for allocation and the analyses that it asks for.
const PASSES: [&str; 16] = [
    "Bundle Machine CFG",
    "Debug Variable",
    "Eliminate PHI",
    "Fast Register Allocator",
    "Greedy Register Allocator",
    "Live ",
    "Machine Block Frequency",
    "Machine Natural Loop",
    "MachineDominator",
    "Register Coalescer",
    "Rename Disconnected",
    "Slot index",
    "Spill Code",
    "Stack Slot Coloring",
    "Two-Address",
    "Virtual Register",
];

/// llc from MIR in SSA form to allocated MIR.
pub fn allocation(corpus: &Corpus, input: &Path, output: &Path) -> Command {
    let last =
        if corpus.level == OptLevel::O0 { corpus.platform.last_fast_pass } else { "stack-slot-coloring" };
    let mut llc = corpus.llc(input, output);
    llc.arg(format!("-start-before={}", corpus.first_llc_pass())).arg(format!("-stop-after={last}"));
    llc.arg("-riscv-enable-dead-defs=false");
    llc
}

/// The CPU time of the allocation passes alone, and the spills and reloads that they add.
pub fn allocate(corpus: &Corpus, scratch: &Path) -> Result<(Duration, usize)> {
    let (mut time, mut accesses) = (Duration::ZERO, 0);
    for file in &corpus.files {
        let times = pass_times(&mut allocation(corpus, file, scratch))?;
        let counted = times.iter().filter(|(name, _)| PASSES.iter().any(|pass| name.starts_with(pass)));
        time += counted.map(|row| row.1).sum::<Duration>();
        let allocated = tdgen_runtime::mir::parse(&std::fs::read_to_string(scratch)?, &corpus.subtarget()?)?;
        accesses += allocated.iter().map(crate::sections::spill_accesses).sum::<usize>();
    }
    Ok((time, accesses))
}

/// Runs llc, and gives the name and the CPU time of each of its passes.
pub fn pass_times(llc: &mut Command) -> Result<Vec<(String, Duration)>> {
    let report = String::from_utf8(run(llc.arg("-time-passes"))?.stderr)?;
    let (_, table) = report.split_once("Pass execution timing report").context("llc gave no times")?;
    let rows = table.lines().take_while(|row| !row.ends_with(" Total")).filter(|row| row.contains("%)"));
    let parse = |row: &str| {
        // Each column is "seconds (percent%)". The last is wall time, and the one before it CPU time.
        let mut columns = row.rsplit("%)").map(str::trim);
        let name = columns.next()?.to_owned();
        Some((name, Duration::from_secs_f64(columns.nth(1)?.split(' ').next()?.parse().ok()?)))
    };
    rows.map(|row| parse(row).with_context(|| format!("cannot read llc's time in `{row}`"))).collect()
}
