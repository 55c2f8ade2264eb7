//! Compiles the programs for both targets with both allocators, and runs them.
//!
//! A program says what it prints in comments that start with "prints".

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

fn programs() -> Vec<String> {
    let files = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("programs")).unwrap();
    let mut programs: Vec<_> = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert!(programs.len() >= 3);
    programs.push(crowded());
    programs
}

/// More live values than registers, in a loop that is longer than a RISC-V branch reaches, beside a large array.
fn crowded() -> String {
    const COUNT: usize = 50;
    let mut values: Vec<i64> = (0..COUNT as i64).collect();
    let updates = || (0..12 * COUNT).map(|step| (step % COUNT, (step * 7 + 3) % COUNT));
    for (to, from) in updates().chain(updates()).chain(updates()) {
        values[to] = values[to].wrapping_mul(31).wrapping_add(values[from]);
    }
    let declarations: String = (0..COUNT).map(|n| format!("let v{n} = {n};\n")).collect();
    let body: String = updates().map(|(to, from)| format!("v{to} = v{to} * 31 + v{from};\n")).collect();
    let results: String =
        values.iter().enumerate().map(|(n, value)| format!("print(v{n}); // prints {value}\n")).collect();
    format!(
        "fn main() -> int {{\n{declarations}let n: [int; 999];\nwhile n[998] < 3 {{\n{body}n[998] = n[998] + 1;\n}}\n{results}}}\n"
    )
}

fn compile(dir: &Path, source: &str, arguments: &[&str]) -> Output {
    fs::write(dir.join("in.tiny"), source).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tiny"));
    command.current_dir(dir).args(["in.tiny", "-o", "out.s", "--verify"]).args(arguments).output().unwrap()
}

#[track_caller]
fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn programs_run(target: &str, architecture: &str) {
    let dir = tempfile::tempdir().unwrap();
    let executable = dir.path().join("program");
    for (source, level) in programs().iter().flat_map(|source| [(source, "-O0"), (source, "-O2")]) {
        stdout(compile(dir.path(), source, &["--target", target, level]));
        let mut link = Command::new("clang-22");
        link.arg(format!("--target={architecture}-linux-gnu")).args([
            "-static",
            "-fuse-ld=lld",
            "out.s",
            "-lm",
            "-o",
        ]);
        stdout(link.arg(&executable).current_dir(&dir).output().unwrap());
        let output = match architecture == std::env::consts::ARCH {
            true => Command::new(&executable).output(),
            false => Command::new(format!("qemu-{architecture}")).arg(&executable).output(),
        };
        let expected: Vec<_> =
            source.lines().filter_map(|line| Some(line.split_once("// prints ")?.1)).collect();
        assert_eq!(stdout(output.unwrap()).lines().collect::<Vec<_>>(), expected, "{level}");
    }
}

#[test]
#[ignore = "needs clang-22 and lld-22"]
fn programs_run_on_x86() {
    programs_run("x86", "x86_64");
}

#[test]
#[ignore = "needs clang-22, lld-22, qemu-user and a RISC-V C library"]
fn programs_run_on_riscv() {
    programs_run("riscv", "riscv64");
}

#[test]
fn programs_pass_the_verifier() {
    let dir = tempfile::tempdir().unwrap();
    for source in programs() {
        for arguments in [["x86", "-O0"], ["x86", "-O2"], ["riscv", "-O0"], ["riscv", "-O2"]] {
            stdout(compile(dir.path(), &source, &["--target", arguments[0], arguments[1]]));
            assert!(fs::read_to_string(dir.path().join("out.s")).unwrap().contains("\nmain:\n"));
        }
    }
}

#[test]
fn faults_are_shown_where_they_are() {
    let dir = tempfile::tempdir().unwrap();
    let deep = format!("fn f() {{ print({}1{}); }}", "(".repeat(500), ")".repeat(500));
    for (source, place, message) in [
        ("fn f() {\n  print(1 + 2.0);\n}", "in.tiny:2:13", "expected int, found float"),
        ("fn f() { return; x = 1; }", "in.tiny:1:18", "there is no such variable"),
        ("fn f(a: int) { f(); }", "in.tiny:1:16", "expected 1 arguments"),
        ("fn f() {} fn f() {}", "in.tiny:1:14", "this name is taken"),
        (&deep, "in.tiny:1:114", "nest over 100 deep"),
    ] {
        let output = compile(dir.path(), source, &[]);
        let shown = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(1) && shown.contains(place) && shown.contains(message),
            "{shown}"
        );
        assert!(!dir.path().join("out.s").exists());
    }
}
