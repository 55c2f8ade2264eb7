//! tdgen-llc and llc as processes, from MIR text to MIR text.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use tdgen_runtime::OptLevel;

use crate::Places;
use crate::corpus::{self, Corpus, LUA, RISCV, SQLITE, X86};
use crate::measure::{self, Cost};
use crate::peers::llc;
use crate::table::{Table, megabytes, milliseconds, ratio};

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let headings = ["Input", "Files", "tdgen-llc", "llc", "Ratio", "Memory: tdgen-llc", "llc"];
    let mut table = Table::new("The whole process", &headings);
    let output = places.cache.join("out.mir");
    for (program, platform) in [(LUA, X86), (LUA, RISCV), (SQLITE, RISCV)] {
        for level in [OptLevel::O0, OptLevel::O2] {
            let corpus = Corpus::of(places, program, platform, level)?;
            let (mut ours, mut theirs) = (Cost::default(), Cost::default());
            for file in &corpus.files {
                ours +=
                    measure::process(allocation(places, level, file, &output).args(corpus.target_flags()))?;
                theirs += measure::process(&mut llc::allocation(&corpus, file, &output))?;
            }
            table.add([
                format!("{}, {}, -{level:?}", program.name, platform.name),
                corpus.files.len().to_string(),
                milliseconds(ours.time),
                milliseconds(theirs.time),
                ratio(theirs.time, ours.time),
                megabytes(ours.peak_bytes),
                megabytes(theirs.peak_bytes),
            ]);
        }
    }
    Ok(vec![table])
}

/// tdgen-llc from MIR in SSA form to allocated MIR.
pub fn allocation(places: &Places, level: OptLevel, input: &Path, output: &Path) -> Command {
    let mut command = Command::new(&places.tdgen_llc);
    command.arg(input).arg("-o").arg(output).arg(format!("--passes={}", corpus::allocation_passes(level)));
    command
}
