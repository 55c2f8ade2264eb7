//! Crates that call the generator from `build.rs`, built with Cargo.

use std::collections::BTreeMap;
use std::process::Output;

use tdgen_tests::repository;
use tdgen_tests::scratch::ScratchCrate;

fn scratch(name: &str, description: &str) -> ScratchCrate {
    let scratch = ScratchCrate::new(env!("CARGO_TARGET_TMPDIR"), name);
    scratch.write("build.rs", &format!("fn main() {{ tdgen::build({description:?}); }}"));
    scratch
}

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

#[test]
fn an_instruction_added_to_a_target_is_there_after_cargo_build() {
    let user = scratch("edited-x86", "x86/X86.td");
    user.copy(&repository("targets/x86"), "x86");
    user.write(
        "src/main.rs",
        r#"tdgen_runtime::include_target!("X86");
        fn main() {
            print!("{} {:?}", Opcode::Frob32rr, Opcode::Frob32rr.operand_index(OpName::Knob));
        }"#,
    );
    let before = stderr(&user.cargo("build", &[]));
    assert!(before.contains("`Frob32rr` found for enum `Opcode`"), "{before}");

    // An included file, not the one that the build script names.
    user.append(
        "x86/instructions/Bits.td",
        r#"def FROB32rr : Instruction {
          let OutOperandList = (outs GR32:$dst);
          let InOperandList = (ins GR32:$src, GR8:$knob);
        }"#,
    );
    let after = user.cargo("run", &[]);
    assert_eq!(String::from_utf8_lossy(&after.stdout), "FROB32rr Some(2)", "{}", stderr(&after));

    user.write("x86/Unused.td", "Nothing includes this.");
    let unrelated = stderr(&user.cargo("build", &["--verbose"]));
    assert!(unrelated.contains("Fresh edited-x86"), "{unrelated}");

    user.append("x86/instructions/Bits.td", "\ndef Faulty : Instructoin;\n");
    let faulty = stderr(&user.cargo("build", &[]));
    assert!(faulty.contains("Bits.td:") && faulty.contains("def Faulty : Instructoin;"), "{faulty}");
    assert!(!faulty.contains("panicked"), "{faulty}");
}

#[test]
fn types_and_operands_cannot_be_mixed() {
    const SOURCE: &str = include_str!("misuse.txt");
    let user = scratch("misuse", "Sample.td");
    user.copy(&repository("tests/td/Sample.td"), "Sample.td");
    user.write("src/lib.rs", SOURCE);
    let output = stderr(&user.cargo("check", &["--message-format=short", "--features=tdgen-runtime/alloc"]));

    let mut errors: BTreeMap<usize, String> = BTreeMap::new();
    for (line, message) in output.lines().filter_map(|line| line.strip_prefix("src/lib.rs:")?.split_once(':'))
    {
        errors.entry(line.parse().unwrap()).or_default().push_str(message);
    }
    let expected =
        SOURCE.lines().zip(1..).filter_map(|(text, line)| Some((line, text.split_once("; // ")?.1)));
    for (line, words) in expected {
        let error = errors.remove(&line).unwrap_or_default();
        assert!(error.contains(words), "line {line} should fail with {words:?}:\n{output}");
    }
    assert!(errors.is_empty(), "these lines should compile: {errors:#?}");
}

#[test]
fn the_tables_need_neither_std_nor_an_allocator() {
    let user = scratch("bare", "Bare.td");
    user.write("Bare.td", "include \"tdgen/Target.td\"\ndef Info : InstrInfo;\ndef Bare : Target { let InstructionSet = Info; }");
    user.append("Cargo.toml", "[lib]\ncrate-type = [\"staticlib\"]\n");
    // The handler would clash with that of `std`, and a static library that uses `alloc` needs an allocator.
    // The target has no register, so most of its enums are empty.
    user.write(
        "src/lib.rs",
        r#"#![no_std]
        #![forbid(unsafe_code, warnings)]
        tdgen_runtime::include_target!("Bare");
        const _: () = assert!(Reg::COUNT == 0 && Opcode::COUNT > 0);
        #[panic_handler]
        fn panic(_: &core::panic::PanicInfo) -> ! { loop {} }"#,
    );
    let output = user.cargo("rustc", &["--", "-Cpanic=abort"]);
    assert!(output.status.success(), "{}", stderr(&output));
}
