//! Tests of the AMDGPU description and its hooks.

mod budgets;
mod coverage;
mod machine;
mod tables;
mod verifier;

use std::process::{Command, Output};

use tdgen_amdgpu::Amdgpu;
use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::{Tables, Target};
use tdgen_runtime::{Machine, Subtarget};

const TABLES: &Tables = Amdgpu::TABLES;

type Attributes<'a> = [(&'a str, &'a str)];

fn function(processor: &str, features: &str, attributes: &Attributes<'_>) -> Body {
    let mut body = Body::new("f", &Subtarget::new::<Amdgpu>(processor, features).unwrap());
    for &(key, value) in attributes {
        body.set_attribute(key, value);
    }
    body
}

/// The reserved members of a class, by their names in assembly.
fn reserved(machine: &Machine, class: &str) -> Vec<&'static str> {
    let members = TABLES.members(TABLES.find_class(class).unwrap()).iter();
    members.filter(|&&reg| machine.is_reserved(reg)).map(|&reg| TABLES.asm_name(reg)).collect()
}

fn run(command: &mut Command) -> Output {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}
