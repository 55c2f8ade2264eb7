//! The command, run as a user would.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const LLC: &str = env!("CARGO_BIN_EXE_tdgen-llc");

const SUM: &str = "\
name: sum
body: |
  bb.0:
    %a:gpr = COPY $x10
    %b:gpr = COPY $x11
    %0:gpr = ADD %a, %b
    $x10 = COPY %0
    PseudoRET implicit $x10
";

const KERNEL: &str = "\
name: kernel
body: |
  bb.0:
    %0:sreg_32 = S_MOV_B32 1
    %1:vgpr_32 = V_MOV_B32_e32 %0
    SI_RETURN implicit %1
";

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
    /// What `out.mir` holds.
    written: Option<String>,
}

fn folder_with(input: &[u8]) -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("in.mir"), input).unwrap();
    folder
}

/// Runs the command in a folder where `in.mir` holds `input`, which is also its standard input.
fn llc(input: impl AsRef<[u8]>, arguments: &str) -> Outcome {
    let folder = folder_with(input.as_ref());
    let stdin = fs::File::open(folder.path().join("in.mir")).unwrap();
    let mut command = Command::new(LLC);
    command.args(arguments.split(' ')).current_dir(&folder).stdin(stdin).env_remove("CLICOLOR_FORCE");
    let output = command.output().unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
        written: fs::read_to_string(folder.path().join("out.mir")).ok(),
    }
}

#[track_caller]
fn succeeds(input: impl AsRef<[u8]>, arguments: &str) -> String {
    let outcome = llc(input, arguments);
    assert_eq!((outcome.status, &*outcome.stderr), (0, ""));
    outcome.stdout
}

#[track_caller]
fn fails(input: impl AsRef<[u8]>, arguments: &str, status: i32, message: &str) {
    let outcome = llc(input, &format!("{arguments} -o out.mir"));
    assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    assert_eq!((outcome.status, &*outcome.stdout, outcome.written), (status, "", None));
}

/// Functions of different lengths.
fn many_functions(count: usize) -> String {
    let function = |index: usize| {
        let more = "    %0:gpr = ADD %0, %b\n".repeat(index * 7 % 23);
        SUM.replace("sum", &format!("f{index}")).replace("    $x10 =", &(more + "    $x10 ="))
    };
    (0..count).map(|index| format!("---\n{}...\n", function(index))).collect()
}

#[test]
fn both_levels_allocate_from_a_file_or_a_pipe() {
    for level in ["-O0", "-O2"] {
        let text = succeeds(SUM, &format!("- -mtriple=riscv64 --verify {level}"));
        assert!(text.contains("$x10 = ADD ") && text.contains("noVRegs:") && !text.contains('%'), "{text}");
        assert_eq!(llc(SUM, &format!("in.mir --mtriple=riscv64 {level} -o out.mir")).written, Some(text));
    }
}

#[test]
fn the_triple_comes_from_the_file_unless_it_is_given() {
    let file = |triple| {
        format!(
            "--- |\n  target triple = \"{triple}\"\n  define void @sum() {{ unreachable }}\n...\n---\n{SUM}"
        )
    };
    succeeds(file("riscv64-unknown-elf"), "in.mir");
    succeeds(file("sparc"), "in.mir --mtriple=riscv32");
    fails(file("sparc"), "in.mir", 1, "in.mir:2:19");
    fails(SUM, "in.mir", 1, "the file states no triple; give one with --mtriple");
}

#[test]
fn a_fault_is_shown_with_its_place_and_without_colour() {
    let outcome = llc(SUM.replace("ADD", "ADDD"), "in.mir --mtriple=riscv64 -o out.mir");
    let wanted = "\
error: RISCV has no opcode `ADDD`; did you mean `ADD`?
 --> in.mir:6:14
  |
6 |     %0:gpr = ADDD %a, %b
  |              ^^^^
";
    assert_eq!((outcome.status, &*outcome.stderr, outcome.written), (1, wanted, None));
}

#[test]
fn the_failure_of_a_pass_or_a_check_points_at_its_instruction() {
    let two_masks = "    INLINEASM &a, 1, def %1:vmv0, def %2:vmv0\n    $x10 =";
    let text = SUM.replace("    $x10 =", two_masks);
    fails(
        &text,
        "in.mir --mtriple=riscv64 --mattr=+v",
        1,
        "too few registers of class VMV0\n --> in.mir:7:5",
    );
    let text = SUM.replace("%b:gpr", "%b:fpr64");
    fails(
        &text,
        "in.mir --mtriple=riscv64 --verify",
        1,
        "%b, of class FPR64, cannot be operand 2, which takes a GPR\n --> in.mir:6:5",
    );
}

#[test]
fn two_functions_may_not_share_a_name() {
    let text = format!("---\n{SUM}---\ntracksRegLiveness: true\n{}", SUM.replace("sum", "'sum'"));
    fails(text, "in.mir --mtriple=riscv64", 1, "there is a function `sum` already\n  --> in.mir:12:7");
}

#[test]
fn only_a_name_that_is_close_is_suggested() {
    fails(SUM, "in.mir --mtriple=x86_64 --mcpu=gfx900", 2, "has no processor `gfx900`\n");
    fails(SUM.replace("ADD", "FROB"), "in.mir --mtriple=riscv64", 1, "has no opcode `FROB`\n");
    fails(SUM, "in.mir --mtriple=riscv64 --passes=reedery", 2, "there is no pass `reedery`\n");
}

#[test]
fn a_foreign_system_is_allocated_but_not_finished() {
    let text = "name: f\nbody: |\n  bb.0:\n    RET 0\n";
    for triple in
        ["x86_64-pc-windows-msvc", "x86_64-w64-mingw32", "x86_64-apple-macosx14", "x86_64-unknown-uefi"]
    {
        succeeds(text, &format!("in.mir --mtriple={triple}"));
        let message = format!("the frames and assembly of `{triple}` are not described");
        for option in ["--filetype=asm", "--passes=prolog-epilog", "--passes= --filetype=asm"] {
            fails(text, &format!("in.mir --mtriple={triple} {option}"), 1, &message);
        }
    }
    for triple in ["x86_64", "x86_64-linux-gnu", "amd64-unknown-freebsd14", "x86_64-unknown-none"] {
        assert!(succeeds(text, &format!("in.mir --mtriple={triple} --filetype=asm")).contains("retq"));
    }
}

#[test]
fn files_that_cannot_be_read_or_written() {
    fails(SUM, "missing.mir", 1, "cannot read missing.mir");
    fails("", "in.mir --mtriple=riscv64", 1, "the file is empty");
    fails(b"name: caf\xe9\n", "in.mir --mtriple=riscv64", 1, "this is not UTF-8");
    let outcome = llc(SUM, "in.mir --mtriple=riscv64 -o missing/out.mir");
    assert!(
        outcome.status == 1 && outcome.stderr.contains("cannot write missing/out.mir"),
        "{}",
        outcome.stderr
    );
}

#[test]
fn wrong_usage() {
    for (arguments, message) in [
        ("--mtriple=sparc", "there is no target for `sparc`"),
        ("--mtriple=x86_64 --mcpu=x86-64-v33", "did you mean `x86-64-v3`?"),
        ("--mtriple=x86_64 --mattr=+avx22", "did you mean `avx2`?"),
        ("--mtriple=riscv64 --passes=regalocfast", "did you mean `regallocfast`?"),
        (
            "--mtriple=riscv64 --passes=regallocfast<filter=sgpr>",
            "has no allocation filter `sgpr`; it has: rvv, all",
        ),
        ("--mtriple=riscv64 --passes=regallocfast<rvv", "lacks its `>`"),
        ("--mtriple=riscv64 --regalloc-npm=register-coalescer", "is not an allocator"),
        ("--passes=greedy --regalloc-npm=greedy", "cannot be used with"),
        ("--frobnicate", "unexpected argument"),
    ] {
        fails(SUM, &format!("in.mir {arguments}"), 2, message);
    }
}

#[test]
fn neither_the_output_nor_the_error_depends_on_the_threads() {
    let text = many_functions(40);
    let faulty = text
        .replace("name: f9\n", "name: f9\nisSSA: maybe\n")
        .replace("name: f30\n", "name: f30\nnoPhis: 2\n");
    for level in ["-O0", "-O2"] {
        let run = |text, threads| llc(text, &format!("in.mir --mtriple=riscv64 {level} --stats -j{threads}"));
        let (one, five) = (run(&text, 1), run(&text, 5));
        assert_eq!(one.stdout.matches("PseudoRET").count(), 40);
        assert_eq!((one.stdout, one.stderr), (five.stdout, five.stderr));
        let (one, five) = (run(&faulty, 1), run(&faulty, 5));
        assert!(one.stderr.contains("maybe"), "{}", one.stderr);
        assert_eq!(one.stderr, five.stderr);
    }
}

#[test]
fn a_filter_leaves_the_other_classes() {
    let run = |passes: &str| {
        succeeds(KERNEL, &format!("in.mir --mtriple=amdgcn --mcpu=gfx900 --verify --passes={passes}"))
    };
    let scalars = run("regallocfast<filter=sgpr;no-clear-vregs>");
    assert!(scalars.contains("%1:vgpr_32 = V_MOV_B32_e32 killed renamable $sgpr"), "{scalars}");
    assert_eq!(run("regallocfast<sgpr;no-clear-vregs>"), scalars);
    let vectors = run("greedy<vgpr>,virt-reg-rewriter<no-clear-vregs>");
    assert!(vectors.contains("$vgpr0 = V_MOV_B32_e32 %0"), "{vectors}");

    let finished =
        succeeds(scalars, "in.mir --mtriple=amdgcn --mcpu=gfx900 --verify --passes=regallocfast<vgpr>");
    assert_eq!(run("regallocfast<sgpr;no-clear-vregs>,regallocfast<vgpr>"), finished);
    let arguments = "in.mir --mtriple=amdgcn --mcpu=gfx900 --passes=regallocfast<sgpr>";
    fails(KERNEL, arguments, 1, "the filter `sgpr` leaves a register of class VGPR_32");
}

#[test]
fn regalloc_npm_replaces_the_allocators_of_the_standard_pipeline() {
    let passes = |allocators: &str| {
        let outcome =
            llc(KERNEL, &format!("in.mir --mtriple=amdgcn --mcpu=gfx900 --time-passes=json{allocators}"));
        assert!(outcome.status == 0 && !outcome.stdout.contains('%'), "{}", outcome.stderr);
        let times: serde_json::Value = serde_json::from_str(&outcome.stderr).unwrap();
        ["parse", "register-coalescer", "regallocfast", "greedy", "print"].map(|pass| times[pass].is_f64())
    };
    assert_eq!(passes(""), [true, true, false, true, true]);
    assert_eq!(passes(" -O0"), [true, false, true, false, true]);
    assert_eq!(passes(" --regalloc-npm=regallocfast<filter=sgpr>,greedy<filter=vgpr>"), [true; 5]);
}

#[test]
fn help_has_examples() {
    assert!(succeeds("", "--help").contains("Examples:\n  tdgen-llc f.mir -o out.mir"));
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = folder_with(many_functions(400).as_bytes());
    let mut command = Command::new(LLC);
    command.args(["in.mir", "--mtriple=riscv64", "-O0"]).current_dir(&folder);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 3]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
#[ignore = "needs util-linux's script"]
fn a_terminal_gets_colour() {
    let folder = folder_with(SUM.replace("ADD", "ADDD").as_bytes());
    let mut command = Command::new("script");
    command.args(["-qec", "\"$LLC\" in.mir --mtriple=riscv64", "/dev/null"]).current_dir(&folder);
    let output = command.env("LLC", LLC).env("TERM", "xterm").env_remove("NO_COLOR").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stdout.contains(&0x1b), "{output:?}");
}
