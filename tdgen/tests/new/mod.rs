//! `tdgen new`, run as a user runs it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const TDGEN: &str = env!("CARGO_BIN_EXE_tdgen");

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Standard output, or else standard error.
fn run(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

fn scaffold(name: &str, options: &[&str]) -> PathBuf {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    if dir.exists() {
        fs::remove_dir_all(&dir).unwrap();
    }
    run(Command::new(TDGEN).arg("new").arg(&dir).args(options)).unwrap();
    fs::copy(repository().join("Cargo.lock"), dir.join("Cargo.lock")).unwrap();
    dir
}

/// Builds in the workspace's target directory, and with a generator that is quick to compile.
fn cargo(dir: &Path, arguments: &str) -> String {
    let mut command = Command::new(env!("CARGO"));
    command
        .current_dir(dir)
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    command.args(["--offline", "--quiet", "--config=profile.dev.package.tdgen.opt-level=0"]);
    let output = command.args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn a_new_target_passes_its_tests_and_prints_a_call_and_a_spill() {
    let dir = scaffold("my-chip", &[]);
    assert!(cargo(&dir, "test").contains("2 passed"));
    let assembly = cargo(&dir, "run -- example.mir --filetype=asm");
    assert!(["call other", "store lr, ", "load r"].iter().all(|text| assembly.contains(text)), "{assembly}");
    assert_eq!(assembly.matches("store").count(), 4, "{assembly}");
}

#[test]
fn an_extension_has_its_own_instruction_and_convention() {
    let dir = scaffold("my-x86", &["--extend=x86"]);
    let test = r#"use tdgen_runtime::calls::{Abi, Signature, Type};
        use tdgen_runtime::{Function, Machine, Subtarget};
        use my_x86::{Reg, X86};
        #[test]
        fn custom() {
            let mut function = Function::<X86>::new("f", &Subtarget::new::<X86>("", "").unwrap());
            let entry = function.new_block();
            let signature = Signature { convention: "custom".into(), ..Signature::new(&[Type::I64], None) };
            Abi::new(&function, &signature).unwrap().receive(&mut function, entry).unwrap();
            assert_eq!(function.live_ins(entry)[0].reg, Reg::R12.id());
            assert_eq!(Machine::of(&function).callee_saved(), [Reg::Rbx.id(), Reg::Rbp.id()]);
        }"#;
    fs::write(dir.join("tests/convention.rs"), test).unwrap();
    assert_eq!(cargo(&dir, "test").matches(" 1 passed").count(), 2);
    assert!(cargo(&dir, "run -- example.mir --filetype=asm").contains("mixq\t%rsi, %r"));
}

#[test]
fn the_other_extensions_derive() {
    for base in ["riscv", "amdgpu"] {
        let file = scaffold(base, &["--name=more", "--extend", base]).join("MoreExtension.td");
        let included = repository().join("targets").join(base);
        let described =
            run(Command::new(TDGEN).arg("describe").arg(file).arg("-I").arg(included).arg("--format=json"));
        assert!(described.unwrap().contains("\"MIX\""));
    }
}

#[test]
fn dependencies_come_from_where_the_command_was_installed_from() {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let command = root.path().join("bin/tdgen");
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(TDGEN, &command).unwrap();
    let version = env!("CARGO_PKG_VERSION");
    let cases = [
        (
            "git+file:///srv/tdgen?branch=main#0123abc",
            r#"git = "file:///srv/tdgen", rev = "0123abc""#.to_owned(),
        ),
        ("registry+file:///srv/index", format!("version = \"{version}\"")),
        ("path+file:///anywhere", format!("path = {:?}", repository().join("runtime"))),
    ];
    for (number, (source, keys)) in cases.iter().enumerate() {
        let list = format!("[v1]\n\"tdgen {version} ({source})\" = [\"tdgen\"]\n");
        fs::write(root.path().join(".crates.toml"), list).unwrap();
        let dir = root.path().join(format!("chip{number}"));
        run(Command::new(&command).arg("new").arg(&dir)).unwrap();
        let manifest = fs::read_to_string(dir.join("Cargo.toml")).unwrap();
        assert!(manifest.contains(&format!("tdgen-runtime = {{ {keys} }}")), "{manifest}");
    }
}

#[test]
fn a_refusal_writes_nothing() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("full")).unwrap();
    fs::write(dir.path().join("full/kept"), "").unwrap();
    for (arguments, words) in [
        ("full", "is not an empty directory"),
        ("full/kept", "is not an empty directory"),
        ("full/kept/chip", "cannot write"),
        ("6502", "it must start with a letter"),
        ("chip --name a\"b", "it must start with a letter"),
        ("match", "Rust or a dependency has it"),
        ("tdgen-x86 --extend x86", "Rust or a dependency has it"),
        ("r0", "`r0` cannot name a target crate"),
        ("chip --crates full", "are not in"),
    ] {
        let error =
            run(Command::new(TDGEN).current_dir(&dir).arg("new").args(arguments.split(' '))).unwrap_err();
        assert!(error.contains(words), "{arguments}: {error}");
        assert_eq!(
            fs::read_dir(&dir).unwrap().count() + fs::read_dir(dir.path().join("full")).unwrap().count(),
            2
        );
    }
}
