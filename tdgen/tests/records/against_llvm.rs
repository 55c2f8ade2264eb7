//! The same programs through llvm-tblgen.

use std::path::Path;
use std::process::{Command, Output};

use tdgen::records::Loader;

use super::random_program::random_program;

pub fn llvm_tblgen(file: &Path, backend: &str) -> Output {
    Command::new("llvm-tblgen-22").arg(backend).arg(file).output().expect("llvm-tblgen-22 runs")
}

/// The first line on which two texts differ, with the heading of its record.
fn first_difference(ours: &str, theirs: &str) -> String {
    let mut heading = "";
    for (our_line, their_line) in ours.lines().zip(theirs.lines()) {
        if our_line != their_line {
            return format!("in {heading}\n  ours:   {our_line}\n  theirs: {their_line}");
        }
        heading = if our_line.starts_with(' ') { heading } else { our_line };
    }
    "one ends early".to_owned()
}

/// llvm-tblgen never instantiates `Class<...>` if a variable was folded away from its arguments.
fn misses_an_instance(error: &str) -> bool {
    error
        .split_once("could not be fully resolved: ")
        .is_some_and(|(_, value)| value.contains("<0: ") || value.contains("<\""))
}

/// `TDGEN_PROGRAMS` sets how many programs to try.
#[test]
#[ignore = "needs llvm-22"]
fn random_programs_give_the_same_records() {
    let count = std::env::var("TDGEN_PROGRAMS").map_or(250, |count| count.parse().unwrap());
    let dir = tempfile::tempdir().unwrap();
    let (mut agreed, mut problems) = (0, Vec::new());
    for seed in 0..count {
        let file = dir.path().join(format!("{seed}.td"));
        std::fs::write(&file, random_program(seed)).unwrap();
        let theirs = llvm_tblgen(&file, "-print-records");
        let (their_records, their_error) =
            (String::from_utf8_lossy(&theirs.stdout), String::from_utf8_lossy(&theirs.stderr));
        let problem = match (Loader::new().load_file(&file).map(|it| it.to_string()), theirs.status.code()) {
            (Ok(ours), Some(0)) if ours == their_records => {
                agreed += 1;
                continue;
            }
            // Where llvm-tblgen crashes, either a value or an error will do.
            (Err(_), Some(1)) | (_, None) => continue,
            (Ok(_), _) if their_error.lines().any(misses_an_instance) => continue,
            (Ok(ours), Some(0)) => first_difference(&ours, &their_records),
            (Ok(_), _) => format!(
                "only llvm-tblgen refuses it: {:?}",
                their_error.lines().find(|it| it.contains("error"))
            ),
            (Err(error), _) => format!("only we refuse it: {}", error.message()),
        };
        problems.push(format!("seed {seed}: {problem}"));
    }
    assert!(problems.is_empty(), "see {}\n{}", dir.keep().display(), problems.join("\n"));
    println!("{agreed} of {count} programs are valid");
    assert!(agreed > count / 2, "only {agreed} of {count} programs are valid");
}
