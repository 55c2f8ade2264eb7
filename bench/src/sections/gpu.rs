//! The exec-mask passes and both allocators on AMDGPU code, each on what llc gives its own.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};
use tdgen_runtime::{OptLevel, Pipeline, Subtarget, mir};

use crate::corpus::{self, ZLIB};
use crate::peers::llc;
use crate::table::{Table, nanoseconds_each, ratio};
use crate::{Places, measure};

const TRIPLE: &str = "amdgcn-amd-amdhsa";
const PROCESSOR: &str = "gfx900";

struct Step {
    name: &'static str,
    level: OptLevel,
    /// Where llc stops to give the input.
    stop: &'static str,
    passes: &'static str,
    /// The rows of `-time-passes` that do the same work. A pass that runs again is numbered.
    llc_rows: &'static [&'static str],
}

const fn optimising(name: &'static str, stop: &'static str, llc_rows: &'static [&'static str]) -> Step {
    Step { name, level: OptLevel::O2, stop, passes: name, llc_rows }
}

const STEPS: [Step; 7] = [
    optimising(
        "si-lower-control-flow",
        "-stop-before=si-lower-control-flow",
        &["SI Lower control flow pseudo instructions"],
    ),
    optimising(
        "si-optimize-exec-masking-pre-ra",
        "-stop-before=si-optimize-exec-masking-pre-ra",
        &["SI optimize exec mask operations pre-RA"],
    ),
    optimising(
        "si-optimize-exec-masking",
        "-stop-before=si-optimize-exec-masking",
        &["SI optimize exec mask operations"],
    ),
    Step {
        name: "greedy<sgpr>",
        level: OptLevel::O2,
        stop: "-stop-before=greedy",
        passes: "greedy<sgpr>,virt-reg-rewriter<no-clear-vregs>,stack-slot-coloring",
        llc_rows: &["Greedy Register Allocator", "Virtual Register Rewriter", "Stack Slot Coloring"],
    },
    Step {
        name: "greedy<vgpr>",
        level: OptLevel::O2,
        stop: "-stop-after=amdgpu-reserve-wwm-regs",
        passes: "greedy<vgpr>,virt-reg-rewriter,stack-slot-coloring",
        llc_rows: &["Greedy Register Allocator #3", "Virtual Register Rewriter #3", "Stack Slot Coloring #2"],
    },
    Step {
        name: "regallocfast<sgpr>",
        level: OptLevel::O0,
        stop: "-stop-before=regallocfast",
        passes: "regallocfast<sgpr;no-clear-vregs>",
        llc_rows: &["Fast Register Allocator"],
    },
    Step {
        name: "regallocfast<vgpr>",
        level: OptLevel::O0,
        stop: "-stop-after=amdgpu-reserve-wwm-regs",
        passes: "regallocfast<vgpr>",
        llc_rows: &["Fast Register Allocator #3"],
    },
];

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let headings = ["Program", "Pass", "Instructions", "tdgen, ns each", "LLVM"];
    let mut table = Table::new("AMDGPU's passes, for gfx900", &headings);
    let zlib = corpus::download(places, ZLIB)?;
    let zlib = ["deflate.c", "inflate.c", "inffast.c", "inftrees.c", "trees.c"].map(|file| zlib.join(file));
    let kernels = [places.workspace.join("targets/amdgpu/tests/kernels.cl")];
    let subtarget = Subtarget::new::<tdgen_amdgpu::Amdgpu>(PROCESSOR, "")?;
    for (program, sources) in [("Kernels", &kernels[..]), ("zlib", &zlib)] {
        for level in [OptLevel::O2, OptLevel::O0] {
            let modules =
                sources.iter().map(|source| bitcode(places, source, level)).collect::<Result<Vec<_>>>()?;
            let mut llc_times = Vec::new();
            for module in &modules {
                llc_times.extend(llc::pass_times(
                    llc(module, level, &places.cache.join("out.s")).arg("-filetype=null"),
                )?);
            }
            for step in STEPS.iter().filter(|step| step.level == level) {
                let mut functions = Vec::new();
                for module in &modules {
                    functions.extend(mir::parse(&input(module, step)?, &subtarget)?);
                }
                let mut pipeline = Pipeline::parse(step.passes, subtarget.tables())?;
                let ours = measure::each(&functions, |body| Ok(pipeline.run(body)?))?;
                let rows = llc_times.iter().filter(|row| step.llc_rows.contains(&&*row.0));
                ensure!(
                    rows.clone().count() == step.llc_rows.len() * modules.len(),
                    "llc lacks one of {:?}",
                    step.llc_rows
                );
                let (theirs, count) =
                    (rows.map(|row| row.1).sum::<Duration>(), corpus::instruction_count(&functions));
                table.add([
                    program.to_owned(),
                    format!("`{}`", step.name),
                    count.to_string(),
                    nanoseconds_each(ours, count),
                    format!("{} ({})", nanoseconds_each(theirs, count), ratio(theirs, ours)),
                ]);
            }
        }
    }
    Ok(vec![table])
}

/// Compiles OpenCL or C without any library.
fn bitcode(places: &Places, source: &Path, level: OptLevel) -> Result<PathBuf> {
    let stem = source.file_stem().unwrap_or_default().display();
    let module = places.cache.join(format!("gpu-{stem}-{level:?}.bc"));
    let mut clang = Command::new("clang-22");
    clang.args(["-w", "-c", "-emit-llvm", "-nogpulib"]);
    clang.arg(if source.extension().is_some_and(|it| it == "cl") { "-cl-std=CL2.0" } else { "-DZ_SOLO" });
    clang.args([format!("-{level:?}"), format!("--target={TRIPLE}"), format!("-mcpu={PROCESSOR}")]);
    measure::run(clang.arg(source).arg("-o").arg(&module))?;
    Ok(module)
}

fn llc(module: &Path, level: OptLevel, output: &Path) -> Command {
    let mut llc = Command::new("llc-22");
    llc.args([format!("-{level:?}"), format!("-mcpu={PROCESSOR}")]).arg(module).arg("-o").arg(output);
    llc
}

/// The MIR just before a step.
fn input(module: &Path, step: &Step) -> Result<String> {
    let output = measure::run(llc(module, step.level, Path::new("-")).arg(step.stop))?;
    Ok(String::from_utf8(output.stdout)?)
}
