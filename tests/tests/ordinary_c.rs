//! Whatever clang makes of ordinary C is known to the x86 and RISC-V targets.

use std::collections::BTreeSet;
use std::process::Command;

use tdgen_runtime::tables::Target;
use tdgen_runtime::{Hooks, Subtarget, mir};
use tdgen_tests::{repository, stdout_of};

#[test]
#[ignore = "needs clang-22"]
fn x86() {
    let builds = [
        ("x86-64", "-O0 -fPIC -fstack-protector-all -fcf-protection"),
        ("x86-64", "-Os -fno-pic -mcmodel=large -fstack-clash-protection -fexceptions"),
        ("x86-64-v2", "-O2 -fPIC -mtls-dialect=gnu2 -ffast-math -pg -mfentry"),
        ("znver3", "-O3"),
        ("lunarlake", "-O3 -fpatchable-function-entry=2 -fsanitize=undefined -fsanitize-trap=all"),
    ];
    let builds =
        builds.map(|(cpu, flags)| (cpu, "", format!("--target=x86_64-linux-gnu -march={cpu} {flags}")));
    assert!(opcodes_used::<tdgen_x86::X86>(&builds) > 700);
}

#[test]
#[ignore = "needs clang-22"]
fn riscv() {
    let builds = [
        ("64", "gc", "-O0 -fPIC -fstack-protector-all"),
        ("32", "imafdc", "-Os -fno-pic -fstack-clash-protection -fexceptions"),
        ("32", "gcv_zba_zbb_zbs", "-O2 -fPIC -mtls-dialect=desc"),
        ("64", "gcv_zba_zbb_zbs_zfh_zvfh_zicond_zfa", "-O3 -ffast-math -fno-pic -mcmodel=large"),
    ];
    let builds = builds.map(|(bits, extensions, flags)| {
        let cpu = if bits == "32" { "generic-rv32" } else { "generic-rv64" };
        (cpu, "+m,+a,+d,+c,+v", format!("--target=riscv{bits}-linux-gnu -march=rv{bits}{extensions} {flags}"))
    });
    assert!(opcodes_used::<tdgen_riscv::Riscv>(&builds) > 350);
}

/// Reads the MIR of each processor, features and options of clang, and counts the distinct opcodes.
fn opcodes_used<T: Target + Hooks>(builds: &[(&str, &str, String)]) -> usize {
    let mut opcodes = BTreeSet::new();
    for (cpu, features, options) in builds {
        let text = stdout_of(
            Command::new("clang-22")
                .args(["-ffreestanding", "-w", "-S", "-o-", "-mllvm", "-stop-before=phi-node-elimination"])
                .args(options.split(' '))
                .arg(repository("tests/c/ordinary.c")),
        );
        let subtarget = Subtarget::new::<T>(cpu, features).unwrap();
        for body in mir::parse(&text, &subtarget).unwrap_or_else(|error| panic!("{options}: {error}")) {
            let insts = body.layout().iter().flat_map(|&block| body.insts(block));
            opcodes.extend(insts.map(|&inst| body.opcode(inst)));
        }
    }
    opcodes.len()
}
