//! The `tdgen` command beside llvm-tblgen.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::measure::{self, Cost};
use crate::table::{Table, megabytes, milliseconds, ratio};
use crate::{Options, Places};

pub const TARGETS: [&str; 3] = ["X86", "RISCV", "AMDGPU"];
const INSTALLED: &str = "/usr/include/llvm-22";

struct Input {
    name: String,
    file: PathBuf,
    include_dir: PathBuf,
}

impl Input {
    fn cost(&self, program: impl AsRef<OsStr>, arguments: &[&str]) -> Result<Cost> {
        let mut command = Command::new(program);
        command.args(arguments).arg(&self.file).arg("-I").arg(&self.include_dir);
        measure::process(command.arg("-I").args(self.file.parent()))
    }
}

pub fn run(places: &Places, options: &Options) -> Result<Vec<Table>> {
    let installed = |name: &str| Input {
        name: format!("LLVM's {name}"),
        file: Path::new(INSTALLED).join("llvm").join(name),
        include_dir: INSTALLED.into(),
    };
    let own = TARGETS.map(|target| Input {
        name: format!("our {target}"),
        file: places.workspace.join(format!("targets/{}/{target}.td", target.to_lowercase())),
        include_dir: places.workspace.join("targets"),
    });
    let of_tree = |tree: &PathBuf| {
        TARGETS.map(|target| Input {
            name: format!("LLVM's {target}"),
            file: tree.join(format!("lib/Target/{target}/{target}.td")),
            include_dir: tree.join("include"),
        })
    };
    let large: Vec<_> = options.llvm_tree.iter().flat_map(of_tree).collect();

    let headings = ["Input", "tdgen", "llvm-tblgen", "Ratio", "Memory: tdgen", "llvm-tblgen"];
    let mut records = Table::new("`tdgen records --format none` and `llvm-tblgen -null-backend`", &headings);
    for input in [installed("TableGen/Automaton.td"), installed("IR/Intrinsics.td")].iter().chain(&large) {
        let ours = input.cost(&places.tdgen, &["records", "--format", "none"])?;
        records.add(compared(input, ours, input.cost("llvm-tblgen-22", &["-null-backend"])?));
    }
    let mut generation =
        Table::new("`tdgen generate` and `-gen-register-info` plus `-gen-instr-info`", &headings);
    for input in &large {
        let mut theirs = input.cost(&options.llvm_tree_tblgen, &["-gen-register-info"])?;
        theirs += input.cost(&options.llvm_tree_tblgen, &["-gen-instr-info"])?;
        generation.add(compared(input, input.cost(&places.tdgen, &["generate"])?, theirs));
    }

    let headings =
        ["Input", "records", "records as JSON", "explain", "describe", "describe as HTML", "generate"];
    let mut subcommands = Table::new("Each subcommand", &headings);
    for input in own.iter().chain(&large) {
        let timed = |arguments: &[&str]| Ok(milliseconds(input.cost(&places.tdgen, arguments)?.time));
        let mut explain = Command::new(&places.tdgen);
        explain.arg("explain").arg("-I").arg(&input.include_dir).arg(&input.file).arg("COPY.Size");
        let cells: [Result<_>; _] = [
            Ok(input.name.clone()),
            timed(&["records"]),
            timed(&["records", "--format", "json"]),
            measure::process(&mut explain).map(|cost| milliseconds(cost.time)),
            timed(&["describe"]),
            timed(&["describe", "--format", "html"]),
            timed(&["generate"]),
        ];
        subcommands.add(cells.into_iter().collect::<Result<Vec<_>>>()?);
    }
    Ok(if large.is_empty() { vec![records, subcommands] } else { vec![records, generation, subcommands] })
}

fn compared(input: &Input, ours: Cost, theirs: Cost) -> [String; 6] {
    [
        input.name.clone(),
        milliseconds(ours.time),
        milliseconds(theirs.time),
        ratio(theirs.time, ours.time),
        megabytes(ours.peak_bytes),
        megabytes(theirs.peak_bytes),
    ]
}
