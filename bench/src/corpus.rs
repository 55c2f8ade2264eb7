//! Real programs as MIR, made by clang and llc and kept between runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tdgen_runtime::ir::Body;
use tdgen_runtime::{AnyTarget, OptLevel, Subtarget, mir};

use crate::Places;
use crate::measure::run;

#[derive(Clone, Copy)]
pub struct Platform {
    pub name: &'static str,
    pub target: fn() -> AnyTarget,
    triple: &'static str,
    processor: &'static str,
    features: &'static str,
    clang_flags: &'static [&'static str],
    /// llc's name for the last run of the fast allocator.
    pub last_fast_pass: &'static str,
}

pub const X86: Platform = Platform {
    name: "x86-64",
    target: AnyTarget::of::<tdgen_x86::X86>,
    triple: "x86_64-linux-gnu",
    processor: "x86-64",
    features: "",
    clang_flags: &["-march=x86-64"],
    last_fast_pass: "regallocfast",
};

pub const RISCV: Platform = Platform {
    name: "RISC-V",
    target: AnyTarget::of::<tdgen_riscv::Riscv>,
    triple: "riscv64-linux-gnu",
    processor: "generic-rv64",
    features: "+m,+a,+f,+d,+c",
    clang_flags: &["-march=rv64gc"],
    last_fast_pass: "regallocfast,1",
};

/// C sources that a crate carries.
#[derive(Clone, Copy)]
pub struct Program {
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    folder: &'static str,
    /// The files whose names start so.
    stems: &'static [&'static str],
    /// llc is slow to print a large module, so it is cut into this many.
    pieces: usize,
}

pub const LUA: Program = Program {
    name: "Lua",
    package: "lua-src",
    version: "547.0.0",
    folder: "lua-5.4.7",
    stems: &["l"],
    pieces: 1,
};

pub const ZLIB: Program = Program {
    name: "zlib",
    package: "libz-sys",
    version: "1.1.22",
    folder: "src/zlib",
    stems: &["adler", "compress", "crc", "deflate", "inf", "trees", "uncompr", "zutil"],
    pieces: 1,
};

pub const SQLITE: Program = Program {
    name: "SQLite",
    package: "libsqlite3-sys",
    version: "0.30.1",
    folder: "sqlite3",
    stems: &["sqlite3"],
    pieces: 32,
};

/// A program just before PHI elimination.
pub struct Corpus {
    pub platform: Platform,
    pub level: OptLevel,
    pub files: Vec<PathBuf>,
}

impl Corpus {
    pub fn of(places: &Places, program: Program, platform: Platform, level: OptLevel) -> Result<Self> {
        let mut corpus = Self { platform, level, files: Vec::new() };
        let folder = places.cache.join(format!("{}-{}-{level:?}", program.name, platform.name));
        if !folder.exists() {
            eprintln!("compiling {} for {} at -{level:?}", program.name, platform.name);
            let unfinished = folder.with_extension("unfinished");
            fs::create_dir_all(&unfinished)?;
            corpus.compile(&download(places, program)?, program, &unfinished)?;
            fs::rename(unfinished, &folder)?;
        }
        corpus.files = files(&folder, "mir")?;
        Ok(corpus)
    }

    fn compile(&self, sources: &Path, program: Program, folder: &Path) -> Result<()> {
        let Platform { triple, clang_flags, .. } = self.platform;
        for source in files(sources, "c")? {
            let stem = source.file_stem().context("a file has a name")?.to_string_lossy();
            if !program.stems.iter().any(|start| stem.starts_with(start)) {
                continue;
            }
            let whole = folder.join(format!("{stem}.bc"));
            let mut clang = Command::new("clang-22");
            clang.args([
                "-w",
                "-c",
                "-emit-llvm",
                &format!("-{:?}", self.level),
                &format!("--target={triple}"),
            ]);
            run(clang.args(clang_flags).arg(&source).arg("-o").arg(&whole))?;
            run(Command::new("llvm-split-22")
                .arg(format!("-j{}", program.pieces))
                .arg(&whole)
                .arg("-o")
                .arg(&whole))?;
            for piece in 0..program.pieces {
                let module = whole.with_extension(format!("bc{piece}"));
                run(Command::new("opt-22")
                    .arg("-passes=strip-dead-prototypes")
                    .arg(&module)
                    .arg("-o")
                    .arg(&module))?;
                let mut llc = self.llc(&module, &folder.join(format!("{stem}-{piece}.mir")));
                run(llc.arg("-save-temp-labels").arg(format!("-stop-before={}", self.first_llc_pass())))?;
            }
        }
        Ok(())
    }

    pub fn first_llc_pass(&self) -> &'static str {
        if self.level == OptLevel::O0 { "phi-node-elimination" } else { "livevars" }
    }

    /// llc, set for this platform and level.
    pub fn llc(&self, input: &Path, output: &Path) -> Command {
        let mut llc = Command::new("llc-22");
        llc.args(self.target_flags()).arg(format!("-{:?}", self.level));
        llc.args(["-relocation-model=pic", "-enable-misched=false", "-no-x86-call-frame-opt"]);
        llc.arg(input).arg("-o").arg(output);
        llc
    }

    pub fn target_flags(&self) -> [String; 3] {
        let Platform { triple, processor, features, .. } = self.platform;
        [format!("--mtriple={triple}"), format!("--mcpu={processor}"), format!("--mattr={features}")]
    }

    pub fn subtarget(&self) -> Result<std::sync::Arc<Subtarget>> {
        let Platform { target, triple, processor, features, .. } = self.platform;
        Ok(Subtarget::select(target(), triple, processor, features)?)
    }

    pub fn functions(&self) -> Result<Vec<Body>> {
        let (subtarget, mut functions) = (self.subtarget()?, Vec::new());
        for file in &self.files {
            functions.extend(mir::parse(&fs::read_to_string(file)?, &subtarget)?);
        }
        Ok(functions)
    }
}

/// The passes from SSA form to allocated code.
pub fn allocation_passes(level: OptLevel) -> &'static str {
    match level {
        OptLevel::O0 => "phi-node-elimination,two-address-instruction,regallocfast",
        OptLevel::O2 => {
            "phi-node-elimination,two-address-instruction,register-coalescer,greedy,virt-reg-rewriter,stack-slot-coloring"
        }
    }
}

pub fn instruction_count(functions: &[Body]) -> usize {
    functions.iter().map(|body| body.all_insts().count()).sum()
}

pub fn download(places: &Places, Program { package, version, folder, .. }: Program) -> Result<PathBuf> {
    let project = places.cache.join(package);
    fs::create_dir_all(&project)?;
    let manifest = format!(
        "[workspace]\n[package]\nname = \"sources\"\nedition = \"2024\"\n[lib]\npath = \"none.rs\"\n\
         [dependencies]\n{package} = {{ version = \"={version}\", default-features = false }}\n"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;
    run(Command::new(env!("CARGO")).args(["vendor", "--respect-source-config"]).current_dir(&project))?;
    Ok(project.join("vendor").join(package).join(folder))
}

fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    Ok(paths)
}
