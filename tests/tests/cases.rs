//! Small functions as data.
//!
//! ```text
//! === PALETTE: what the case shows
//! error: text that the message has, if the case is to fail
//! at: text that starts where the error points
//! stack: [...]                 any other field of the function
//!   bb.0:                      the body, indented
//! ```

use std::sync::{Arc, LazyLock};

use tdgen_runtime::ir::Body;
use tdgen_runtime::{Subtarget, mir};
use tdgen_tests::random::Palette;

pub static PALETTES: LazyLock<Vec<Palette>> = LazyLock::new(Palette::all);

pub fn palette(name: &str) -> &'static Palette {
    PALETTES.iter().find(|palette| palette.name == name).unwrap()
}

/// The function with this body, which is not indented further.
pub fn function(subtarget: &Arc<Subtarget>, code: &str) -> Body {
    mir::parse(&format!("name: f\nbody: |\n  {}", code.replace('\n', "\n  ")), subtarget).unwrap().remove(0)
}

pub struct Case {
    pub title: &'static str,
    pub subtarget: &'static Arc<Subtarget>,
    pub error: Option<&'static str>,
    pub at: Option<&'static str>,
    fields: Vec<&'static str>,
    pub lines: Vec<&'static str>,
}

pub fn read(file: &'static str) -> Vec<Case> {
    let case = |text: &'static str| {
        let (title, rest) = text.split_once('\n').unwrap();
        let (lines, mut fields): (Vec<_>, Vec<_>) = rest.lines().partition(|line| line.starts_with(' '));
        let mut take = |key| {
            Some(&fields.remove(fields.iter().position(|line| line.starts_with(key))?)[str::len(key)..])
        };
        let (error, at) = (take("error: "), take("at: "));
        Case {
            title,
            subtarget: &palette(title.split(':').next().unwrap()).subtarget,
            error,
            at,
            fields,
            lines,
        }
    };
    let cases: Vec<_> = file.split("=== ").skip(1).map(case).collect();
    assert!(!cases.is_empty());
    cases
}

impl Case {
    pub fn text(&self, lines: &[&str]) -> String {
        format!("name: f\n{}\nbody: |\n{}\n", self.fields.join("\n"), lines.join("\n"))
    }

    pub fn parse(&self, lines: &[&str]) -> Body {
        mir::parse(&self.text(lines), self.subtarget)
            .unwrap_or_else(|error| panic!("{}\n{error}", self.title))
            .remove(0)
    }

    /// What is wrong with this outcome, if anything.
    pub fn judge(&self, outcome: Result<(), impl ToString>) -> Option<String> {
        match (outcome.map_err(|error| error.to_string()), self.error) {
            (Ok(()), None) => None,
            (Ok(()), Some(_)) => Some(format!("{}\n    there is no error", self.title)),
            (Err(found), Some(wanted)) if found.contains(wanted) => None,
            (Err(found), _) => Some(format!("{}\n    {found}", self.title)),
        }
    }
}

#[track_caller]
pub fn assert_none(complaints: impl IntoIterator<Item = String>) {
    let complaints: Vec<_> = complaints.into_iter().collect();
    assert!(complaints.is_empty(), "\n{}", complaints.join("\n"));
}

/// The size of a campaign: `default`, times `TDGEN_TEST_SCALE` if that is set.
pub fn scaled(default: u64) -> u64 {
    default * std::env::var("TDGEN_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}
