//! `tdgen records` and `tdgen explain`, run as a user runs them.

use std::fs;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::against_llvm::llvm_tblgen;
use super::language::files_in;
use super::random_program::random_program;

fn project() -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("include")).unwrap();
    let files = [
        ("include/inst.td", "class Inst { int Size = 4; }"),
        ("toy.td", "include \"inst.td\"\n#ifdef SHORT\nlet Size = 2 in\n#endif\ndef NOP : Inst;"),
        ("many.td", "foreach i = 0...20000 in def R#i { int Number = i; }"),
    ];
    files.iter().for_each(|(name, text)| fs::write(dir.path().join(name), text).unwrap());
    dir
}

fn tdgen(dir: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
    command.current_dir(dir.path()).args(arguments.split(' ')).env_remove("CLICOLOR_FORCE");
    command
}

/// The exit status, standard output and standard error.
fn run(arguments: &str) -> (i32, String, String) {
    let Output { status, stdout, stderr } = tdgen(&project(), arguments).output().unwrap();
    (status.code().unwrap(), String::from_utf8(stdout).unwrap(), String::from_utf8(stderr).unwrap())
}

#[test]
fn records_are_printed_as_text() {
    let expected = "------------- Classes -----------------\nclass Inst {\n  int Size = 4;\n}\n\
                    ------------- Defs -----------------\ndef NOP {\t// Inst\n  int Size = 2;\n}\n";
    assert_eq!(run("records toy.td -I include -DSHORT"), (0, expected.into(), String::new()));
    assert_eq!(run("records toy.td -Iinclude --format none"), (0, String::new(), String::new()));
}

#[test]
fn records_are_printed_as_json() {
    let expected = json!({
        "!instanceof": {"Inst": ["NOP"]},
        "!tablegen_json_version": 1,
        "NOP": {
            "!anonymous": false, "!fields": [], "!locs": ["toy.td:5"], "!name": "NOP",
            "!superclasses": ["Inst"], "Size": 4,
        },
    });
    let (_, output, _) = run("records toy.td -Iinclude --format json");
    assert_eq!(serde_json::from_str::<Value>(&output).unwrap(), expected);
}

#[test]
fn explain_shows_fields_and_their_places() {
    let (_, record, _) = run("explain toy.td -Iinclude -DSHORT NOP");
    assert!(record.contains("Size = 2  // toy.td:3:5"), "{record}");
    let (_, field, _) = run("explain toy.td -Iinclude -DSHORT NOP.Size");
    assert!(field.contains("set by this `let` around the def") && !field.contains('\x1b'), "{field}");
    let (status, _, error) = run("explain toy.td -Iinclude NOOP");
    assert!(status == 1 && error.contains("did you mean `NOP`?"), "{error}");
}

#[test]
fn faults_have_their_exit_status_and_no_colour_in_a_pipe() {
    for (arguments, expected) in [("records toy.td", 1), ("records absent.td", 1), ("records", 2)] {
        let (status, output, error) = run(arguments);
        assert_eq!((status, output.as_str()), (expected, ""));
        assert!(error.starts_with("error: ") && !error.contains('\x1b'), "{error}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let dir = project();
    for format in ["text", "json"] {
        let mut command = tdgen(&dir, &format!("records many.td --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn every_help_has_examples() {
    for command in ["", "records ", "explain ", "describe ", "generate "] {
        let (status, help, _) = run(&format!("{command}--help"));
        assert!(status == 0 && help.contains(&format!("Examples:\n  tdgen {command}")), "{help}");
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn json_has_the_content_of_llvm_tblgens() {
    let (dir, mut files, mut compared) = (project(), files_in("language"), 0);
    for seed in 0..40 {
        files.push(dir.path().join(format!("{seed}.td")));
        fs::write(&files[files.len() - 1], random_program(seed)).unwrap();
    }
    for file in &files {
        let theirs = llvm_tblgen(file, "-dump-json");
        if theirs.status.success() {
            let ours = tdgen(&dir, "records --format json").arg(file).output().unwrap();
            let [ours, theirs] =
                [ours, theirs].map(|it| serde_json::from_slice::<Value>(&it.stdout).unwrap());
            assert_eq!(ours, theirs, "{}", file.display());
            compared += 1;
        }
    }
    assert!(compared > files.len() / 2, "only {compared} files are valid");
}
