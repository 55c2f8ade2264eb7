//! The full text of errors, warnings and explanations.
//!
//! Each file of `snapshots/` is a series of `=== title`, a program, `---` and the text that it gives.
//! `TDGEN_BLESS=1` rewrites the texts.

use std::fs;
use std::path::{Path, PathBuf};

use tdgen::Diagnostic;
use tdgen::records::Loader;

pub const ERROR_FILES: [&str; 3] = ["syntax.txt", "names.txt", "values.txt"];

pub struct Case {
    pub title: String,
    pub program: String,
    expected: String,
}

fn path_of(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/records/snapshots").join(file)
}

pub fn cases(file: &str) -> Vec<Case> {
    let text = format!("\n{}", fs::read_to_string(path_of(file)).unwrap());
    let case = |text: &str| {
        let (title, rest) = text.split_once('\n').unwrap();
        let (program, expected) = rest.split_once("\n---\n").unwrap_or((rest, ""));
        Case { title: title.into(), program: program.trim_end().into(), expected: expected.trim_end().into() }
    };
    text.split("\n=== ").skip(1).map(case).collect()
}

fn check(file: &str, messages: impl Fn(&Case) -> Vec<Diagnostic>) {
    let (is_blessing, mut blessed) = (std::env::var_os("TDGEN_BLESS").is_some(), Vec::new());
    for case in cases(file) {
        let Case { title, program, expected } = &case;
        let text = messages(&case).iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n");
        assert!(is_blessing || text.trim_end() == expected, "{title}: expected\n{expected}\nfound\n{text}");
        blessed.push(format!("=== {title}\n{program}\n---\n{text}\n"));
    }
    if is_blessing {
        fs::write(path_of(file), blessed.join("\n")).unwrap();
    }
}

#[test]
fn errors() {
    for file in ERROR_FILES {
        check(file, |case| vec![Loader::new().load_str("case.td", &case.program).expect_err(&case.title)]);
    }
}

#[test]
fn warnings_and_dumps() {
    check("warnings.txt", |case| Loader::new().load_str("case.td", &case.program).unwrap().warnings().into());
}

/// The title is what to explain.
#[test]
fn explanations() {
    check("explain.txt", |case| {
        let records = Loader::new().load_str("case.td", &case.program).unwrap();
        match case.title.split_once('.') {
            Some((def, field)) => {
                records.def(def).unwrap().explain_field(field).unwrap_or_else(|it| vec![it])
            }
            None => vec![records.def(&case.title).unwrap().explain()],
        }
    });
}
