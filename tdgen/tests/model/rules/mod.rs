//! The checks of a target's rules, from the cases in the `.txt` files.
//!
//! A case is a paragraph that follows `Machine.td`. If one of its lines ends in `// error: WORDS` or
//! `// warning: WORDS`, that must be reported with those words at that line. Otherwise nothing may be.

use tdgen::model::Model;
use tdgen::records::Loader;

#[test]
fn allocatable_classes_can_move() {
    check(include_str!("classes.txt"));
}

#[test]
fn moves_fit_their_opcodes() {
    check(include_str!("moves.txt"));
}

#[test]
fn rewrites_fit_their_opcodes() {
    check(include_str!("rewrites.txt"));
}

#[test]
fn allocation_rules_make_sense() {
    check(include_str!("allocation.txt"));
}

#[test]
fn rules_for_after_allocation_make_sense() {
    check(include_str!("backend.txt"));
}

fn check(cases: &str) {
    let failures: Vec<String> = cases.split("\n\n").filter_map(failure).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn failure(case: &str) -> Option<String> {
    // A report quotes its line, and must not find the words there.
    let code = case.lines().map(|line| line.split("//").next().unwrap());
    let text = ["include \"Machine.td\""].into_iter().chain(code).collect::<Vec<_>>().join("\n");
    let loader = Loader::new().include_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/model/rules"));
    let records = loader.load_str("case.td", &text).unwrap_or_else(|error| panic!("{case}\n{error}"));
    let report = match Model::derive(&records) {
        Ok(model) => model.rules.warnings.iter().map(ToString::to_string).collect(),
        Err(error) => error.to_string(),
    };

    let expected = case.lines().zip(2..).find_map(|(line, number)| {
        let (level, words) = line.split_once(" // ")?.1.split_once(": ")?;
        Some((level, words, format!("case.td:{number}:")))
    });
    let is_right = expected.map_or(report.is_empty(), |(level, words, place)| {
        report.starts_with(level) && report.contains(words) && report.contains(&place)
    });
    (!is_right).then(|| format!("{case}\ngave:\n{report}"))
}
