//! The two machines on which the tests run code.

use std::process::Command;
use std::sync::Arc;

use tdgen_runtime::{Pipeline, Subtarget, assembly, mir};
use tdgen_tests::stdout_of;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Host {
    X86,
    RiscV,
}

impl Host {
    pub fn subtarget(self) -> Arc<Subtarget> {
        match self {
            Self::X86 => Subtarget::new::<tdgen_x86::X86>("x86-64", "+avx"),
            Self::RiscV => Subtarget::new::<tdgen_riscv::Riscv>("generic-rv64", "+m,+d"),
        }
        .unwrap()
    }

    /// Links assembly with a C program, runs it, and gives what it prints.
    pub fn run(self, assembly: &str, program: &str) -> String {
        let dir = tempfile::tempdir().unwrap();
        let [ours, theirs, executable] = ["ours.s", "theirs.c", "program"].map(|name| dir.path().join(name));
        std::fs::write(&ours, assembly).unwrap();
        std::fs::write(&theirs, program).unwrap();
        let (flags, emulator) = match self {
            Self::X86 => (["--target=x86_64-linux-gnu", "-mavx"], "qemu-x86_64"),
            Self::RiscV => (["--target=riscv64-linux-gnu", "-march=rv64gc"], "qemu-riscv64"),
        };
        let mut compiler = Command::new("clang-22");
        compiler.args(flags).args(["-O1", "-static", "-fuse-ld=lld", "-o"]).args([
            &executable,
            &ours,
            &theirs,
        ]);
        stdout_of(&mut compiler);
        if self == Self::X86 && cfg!(target_arch = "x86_64") {
            stdout_of(&mut Command::new(executable))
        } else {
            stdout_of(Command::new(emulator).arg(executable))
        }
    }
}

/// The assembly of the allocated functions of a MIR text, or why there is none.
pub fn finish(subtarget: &Arc<Subtarget>, text: &str) -> Result<String, String> {
    let mut pipeline = Pipeline::parse(Pipeline::FINISHING, subtarget.tables()).unwrap().verified();
    let mut functions = mir::parse(text, subtarget).unwrap_or_else(|error| panic!("{error}"));
    let finished = functions.iter_mut().try_for_each(|body| pipeline.run(body));
    finished.and_then(|()| assembly::file(&functions)).map_err(|error| error.to_string())
}

/// A MIR document. `fields` are more lines of its heading.
pub fn function(name: &str, fields: &str, code: &str) -> String {
    let code: String = code.lines().map(|line| format!("  {}\n", line.trim())).collect();
    format!("---\nname: {name}\n{fields}\nbody: |\n{code}...\n")
}
