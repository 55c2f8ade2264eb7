//! A backend that keeps its own IR, and prints x86-64 assembly.
//!
//! `describe` tells tdgen what each operation asks of its registers, and `emit` writes what comes back.

mod describe;
mod emit;
mod ir;

use std::error::Error;

use tdgen_runtime::constraints::Allocator;
use tdgen_runtime::{OptLevel, Subtarget};
use tdgen_x86::{RegClass, X86};

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", compile(OptLevel::O2, u32::MAX)?);
    Ok(())
}

/// The sample functions, in at most so many registers.
fn compile(level: OptLevel, registers: u32) -> Result<String, Box<dyn Error>> {
    let subtarget = Subtarget::new::<X86>("", "")?;
    let mut allocator = Allocator::new(level);
    let mut assembly =
        String::from(".intel_syntax noprefix\n.section .note.GNU-stack,\"\",@progbits\n.text\n");
    for function in [ir::gcd(), ir::lcm()] {
        let mut builder = allocator.function(function.name, &subtarget);
        builder.set_budget(RegClass::Gr64, registers);
        describe::describe(&function, &mut builder);
        emit::emit(&function, &builder.allocate()?, &mut assembly)?;
    }
    Ok(assembly)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn values_outlive_a_call_in_saved_registers_or_else_in_the_frame() {
        let roomy = compile(OptLevel::O2, u32::MAX).unwrap();
        assert!(roomy.contains("push rbx") && !roomy.contains("[rsp"), "{roomy}");
        let tight = compile(OptLevel::O2, 5).unwrap();
        assert!(tight.contains("[rsp") && !tight.contains("rbx"), "{tight}");
    }

    #[test]
    #[ignore = "needs a C compiler for x86-64"]
    fn the_functions_run() {
        const CALLER: &str = r#"#include <stdio.h>
            unsigned long gcd(unsigned long, unsigned long), lcm(unsigned long, unsigned long);
            int main(void) { printf("%lu %lu %lu", gcd(1071, 462), gcd(9, 0), lcm(21, 6)); }"#;
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("main.c"), CALLER).unwrap();
        for (level, registers) in
            [OptLevel::O0, OptLevel::O2].into_iter().flat_map(|it| [(it, 5), (it, u32::MAX)])
        {
            let assembly = compile(level, registers).unwrap();
            fs::write(dir.path().join("code.s"), &assembly).unwrap();
            assert!(
                Command::new("cc").current_dir(&dir).args(["main.c", "code.s"]).status().unwrap().success()
            );
            assert_eq!(
                Command::new(dir.path().join("a.out")).output().unwrap().stdout,
                b"21 9 42",
                "{assembly}"
            );
        }
    }
}
