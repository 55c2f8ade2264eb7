//! Measures tdgen beside its peers, and prints the tables of `docs/performance.md`.

mod corpus;
mod measure;
mod peers;
mod sections;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::{Parser, ValueEnum};

/// Needs Debian's llvm-22, llvm-22-dev, clang-22, libc6-dev-riscv64-cross and time. The first run downloads
/// Lua, zlib and SQLite as crates and compiles them to MIR, which takes some minutes.
#[derive(Parser)]
struct Options {
    /// The sections to run; all if none is named.
    sections: Vec<Section>,
    /// The `llvm` folder of an LLVM source tree, to measure on its X86, RISCV and AMDGPU too.
    #[arg(long, value_name = "DIR")]
    llvm_tree: Option<PathBuf>,
    /// An llvm-tblgen of the same release as that tree.
    #[arg(long, value_name = "PROGRAM", default_value = "llvm-tblgen-22")]
    llvm_tree_tblgen: PathBuf,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// Reading .td files and generating tables, beside llvm-tblgen.
    Tablegen,
    /// A crate that generates a target in build.rs, with and without optimisation of the generator.
    Build,
    /// Both allocators on RISC-V, beside regalloc2 and LLVM.
    Allocators,
    /// The exec-mask passes and both allocators on AMDGPU, beside LLVM.
    Gpu,
    /// One function of ten instructions, beside regalloc2.
    Jit,
    /// The whole tdgen-llc process, beside llc.
    Command,
    /// Each library call on its own.
    Features,
    /// Ten times the input.
    Scaling,
}

/// Where things are.
struct Places {
    workspace: PathBuf,
    /// Downloads, compiled programs and outputs.
    cache: PathBuf,
    tdgen: PathBuf,
    tdgen_llc: PathBuf,
}

impl Places {
    /// Builds the two commands, which land beside this program.
    fn prepare() -> Result<Self> {
        anyhow::ensure!(!cfg!(debug_assertions), "run the benchmarks with --release");
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().context("no workspace")?.to_owned();
        // Together with this crate, so that they share its dependencies.
        let packages = ["tdgen", "tdgen-llc", "tdgen-bench"].into_iter().flat_map(|package| ["-p", package]);
        measure::run(
            Command::new(env!("CARGO")).args(["build", "--release"]).args(packages).current_dir(&workspace),
        )?;
        let own = std::env::current_exe()?;
        let cache = own.with_file_name("bench-cache");
        std::fs::create_dir_all(&cache)?;
        Ok(Self {
            workspace,
            cache,
            tdgen: own.with_file_name("tdgen"),
            tdgen_llc: own.with_file_name("tdgen-llc"),
        })
    }
}

fn main() -> Result<()> {
    let options = Options::parse();
    let places = Places::prepare()?;
    let chosen = if options.sections.is_empty() { Section::value_variants() } else { &options.sections };
    for section in chosen {
        let tables = match section {
            Section::Tablegen => sections::tablegen::run(&places, &options),
            Section::Allocators => sections::allocators::run(&places),
            Section::Build => sections::build::run(&places),
            Section::Gpu => sections::gpu::run(&places),
            Section::Jit => sections::jit::run(),
            Section::Command => sections::command::run(&places),
            Section::Features => sections::features::run(&places),
            Section::Scaling => sections::scaling::run(&places),
        };
        tables?.iter().for_each(|table| println!("{table}"));
    }
    Ok(())
}
