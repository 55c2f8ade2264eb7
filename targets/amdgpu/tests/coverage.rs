//! What clang makes of ordinary OpenCL is known.

use std::collections::BTreeSet;
use std::process::Command;

use crate::{TABLES, run};

/// The opcode of a line in a function's body, if the line is an instruction.
fn opcode(line: &str) -> Option<&str> {
    let instruction = line.strip_prefix("    ")?;
    instruction.split([' ', ',']).find(|word| word.starts_with(|first: char| first.is_ascii_uppercase()))
}

fn compile(processor: &str, feature: &str, level: &str, stop: &str) -> String {
    let output = run(Command::new("clang-22")
        .args(["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-S", "-o", "-", level])
        .args([&format!("-mcpu={processor}"), "-Xclang", "-target-feature", "-Xclang", feature])
        .args(["-mllvm", &format!("-stop-before={stop}")])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/kernels.cl")));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs clang-22"]
fn every_opcode_and_class_of_opencl_kernels_is_known() {
    let subtargets = [
        ("gfx900", "+wavefrontsize64"),
        ("gfx90a", "+wavefrontsize64"),
        ("gfx1030", "+wavefrontsize32"),
        ("gfx1030", "+wavefrontsize64"),
        ("gfx1100", "+real-true16"),
        ("gfx1100", "-real-true16"),
    ];
    let stages =
        [("-O0", "regallocfast"), ("-O2", "phi-node-elimination"), ("-O2", "si-optimize-exec-masking")];
    let (mut opcodes, mut classes) = (BTreeSet::new(), BTreeSet::new());

    for (processor, feature) in subtargets {
        for (level, stop) in stages {
            for function in compile(processor, feature, level, stop).split("\nname:").skip(1) {
                let (header, body) = function.split_once("\nbody:").unwrap();
                let named = header.split("class: ").skip(1).map(|rest| rest.split(',').next().unwrap());
                classes.extend(named.map(str::to_owned));
                opcodes.extend(body.lines().filter_map(opcode).map(str::to_owned));
            }
        }
    }

    assert!(
        opcodes.len() > 700 && classes.len() > 15,
        "{} opcodes, {} classes",
        opcodes.len(),
        classes.len()
    );
    opcodes.retain(|name| TABLES.find_opcode(name).is_none());
    classes.retain(|name| TABLES.find_class(name).is_none());
    assert!(opcodes.is_empty() && classes.is_empty(), "unknown: {opcodes:?} {classes:?}");
}
