//! The same programs through llvm-tblgen.

use std::path::Path;
use std::process::{Command, Output};

use tdgen::records::Loader;

use super::language::files_in;
use super::messages::{ERROR_FILES, cases};
use super::random_program::random_program;

const INSTALLED: &str = "/usr/include/llvm-22";

pub fn llvm_tblgen(file: &Path, backend: &str) -> Output {
    let mut command = Command::new("llvm-tblgen-22");
    command.args([backend, "-I", INSTALLED]).arg(file).env("LLVM_DISABLE_SYMBOLIZATION", "1");
    command.output().expect("llvm-tblgen-22 runs")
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

fn assert_same_records(file: &Path) {
    let theirs = llvm_tblgen(file, "-print-records");
    assert!(theirs.status.success(), "{}", String::from_utf8_lossy(&theirs.stderr));
    let ours = Loader::new().include_dir(INSTALLED).load_file(file).unwrap().to_string();
    let theirs = String::from_utf8(theirs.stdout).unwrap();
    assert!(ours == theirs, "{}: {}", file.display(), first_difference(&ours, &theirs));
}

#[test]
#[ignore = "needs llvm-22"]
fn the_language_cases_give_the_same_records() {
    files_in("language").iter().for_each(|file| assert_same_records(file));
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-dev"]
fn llvms_own_files_give_the_same_records() {
    for name in ["Target/Target.td", "Frontend/OpenMP/OMP.td", "IR/RuntimeLibcalls.td"] {
        assert_same_records(&Path::new(INSTALLED).join("llvm").join(name));
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_tblgen_fails_on_the_departures_and_on_our_errors() {
    let (dir, mut files) = (tempfile::tempdir().unwrap(), files_in("departures"));
    for case in ERROR_FILES.into_iter().flat_map(cases) {
        files.push(dir.path().join(format!("{}.td", case.title)));
        std::fs::write(&files[files.len() - 1], case.program).unwrap();
    }
    files.retain(|file| llvm_tblgen(file, "-print-records").status.success());
    assert!(files.is_empty(), "llvm-tblgen takes {files:?}");
}

#[test]
#[ignore = "needs llvm-22"]
fn random_patterns_match_the_same_strings() {
    let pieces: Vec<_> =
        r"a b 1 - ] } . * + ? ^ $ | ( ) (a|b) [ [^ [a-b] [[:digit:]] {2} {1,} \\ \\.".split(' ').collect();
    let (mut rng, mut program) = (fastrand::Rng::with_seed(1), String::new());
    for index in 0..3000 {
        let pattern: String = (0..rng.usize(1..6)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
        let subjects = r#"["", "a", "ab", "aab", "b1", "a-b", "]", "\\", ".", "ba}"]"#;
        let def = format!(
            "def \"{index} {pattern}\" {{ list<string> L = !filter(s, {subjects}, !match(s, \"{pattern}\")); }}\n"
        );
        // To llvm-tblgen's matcher, a subject does not end twice.
        if !pattern.contains("${") && Loader::new().load_str("pattern.td", &def).is_ok() {
            program += &def;
        }
    }
    assert!(program.lines().count() > 1000);
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("patterns.td"), program).unwrap();
    assert_same_records(&dir.path().join("patterns.td"));
}
