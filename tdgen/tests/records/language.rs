//! The `.td` files of `language/` and `departures/` state the values that they must give.
//!
//! `//= VALUE` after a field's declaration is about that field, and `//= DEF.FIELD = VALUE` on a line of
//! its own about any. llvm-tblgen agrees on `language/`, and fails on `departures/`.

use std::fs;
use std::path::{Path, PathBuf};

use tdgen::records::Loader;

pub fn files_in(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/records").join(folder);
    let files: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!files.is_empty());
    files
}

/// Each def, field and value that `source` states.
fn expectations(source: &str) -> Vec<(&str, &str, &str)> {
    let (mut def, mut found) = ("", Vec::new());
    for line in source.lines() {
        def = line.strip_prefix("def ").and_then(|rest| rest.split(' ').next()).unwrap_or(def);
        match line.split_once("//= ") {
            Some(("", statement)) => {
                let (subject, value) = statement.split_once(" = ").unwrap();
                let (def, field) = subject.split_once('.').unwrap();
                found.push((def, field, value));
            }
            Some((declaration, value)) => {
                let field = declaration.split(" = ").next().unwrap().rsplit(' ').next().unwrap();
                found.push((def, field, value));
            }
            None => {}
        }
    }
    found
}

#[test]
fn fields_have_the_stated_values() {
    let mut problems = Vec::new();
    for file in [files_in("language"), files_in("departures")].concat() {
        let (records, source) = (Loader::new().load_file(&file).unwrap(), fs::read_to_string(&file).unwrap());
        let expectations = expectations(&source);
        assert!(!expectations.is_empty(), "{} states nothing", file.display());
        for (def, field, expected) in expectations {
            let found = records.def(def).and_then(|def| def.field(field)).map(|value| value.to_string());
            if found.as_deref() != Some(expected) {
                problems.push(format!("{}: {def}.{field} is {found:?}, not {expected}", file.display()));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}
