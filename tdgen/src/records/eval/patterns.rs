//! The POSIX extended regular expressions of `!match` and `!instances`.
//!
//! They are respelled for `regex_lite`, which reads `\d`, `[\]` or a lone `{` in other ways. POSIX
//! matches bytes, so each byte of the pattern and of the subject stands as the character of that number.

use std::fmt::Write;

use regex_lite::{Regex, RegexBuilder};

const MAX_COMPILED_BYTES: usize = 1 << 16;

pub(super) struct Pattern {
    regex: Regex,
    /// What every match begins with. It spares most of the names that `!instances` tries.
    prefix: Vec<u8>,
    /// About how many states a byte of the subject may pass through.
    states: usize,
}

/// What came last in a pattern.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    /// The start of the pattern, of a group or of an alternative.
    Nothing,
    Atom,
    /// `^`, or an atom that is already repeated.
    Unrepeatable,
}

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let regex = RegexBuilder::new(&respell(pattern.as_bytes())?)
            .dot_matches_new_line(true)
            .size_limit(MAX_COMPILED_BYTES)
            .build()
            .map_err(|error| error.to_string())?;
        let states = if pattern.contains('{') { MAX_COMPILED_BYTES / 64 } else { pattern.len() };
        Ok(Pattern { regex, prefix: literal_prefix(pattern.as_bytes()).into(), states })
    }

    /// The most steps that matching `subject` may take.
    pub fn steps(&self, subject: &str) -> usize {
        if subject.as_bytes().starts_with(&self.prefix) {
            4 + subject.len() * (2 + self.states / 2)
        } else {
            1
        }
    }

    pub fn is_match(&self, subject: &str) -> bool {
        if !subject.as_bytes().starts_with(&self.prefix) {
            false
        } else if subject.is_ascii() {
            self.regex.is_match(subject)
        } else {
            self.regex.is_match(&subject.bytes().map(char::from).collect::<String>())
        }
    }
}

fn literal_prefix(pattern: &[u8]) -> &[u8] {
    let Some(rest) = pattern.strip_prefix(b"^").filter(|rest| !rest.contains(&b'|')) else { return &[] };
    let length = rest.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let last_is_optional = matches!(rest.get(length), Some(b'*' | b'?' | b'{'));
    &rest[..length.saturating_sub(last_is_optional.into())]
}

fn push_literal(out: &mut String, byte: u8) {
    write!(out, "\\x{byte:02x}").expect("a string takes any text");
}

fn respell(mut rest: &[u8]) -> Result<String, &'static str> {
    const EMPTY: &str = "it is empty, or has an empty alternative";
    let (mut out, mut last) = (String::new(), Last::Nothing);
    while let Some(&byte) = rest.split_off_first() {
        let previous = std::mem::replace(&mut last, Last::Atom);
        match byte {
            b'*' | b'+' | b'?' | b'{' if byte != b'{' || rest.first().is_some_and(u8::is_ascii_digit) => {
                if previous != Last::Atom {
                    return Err("a repetition has nothing to repeat");
                }
                out.push(byte.into());
                if byte == b'{' {
                    let end = memchr::memchr(b'}', rest).ok_or("a `{` is not closed")?;
                    out.extend(rest[..=end].iter().copied().map(char::from));
                    rest = &rest[end + 1..];
                }
                last = Last::Unrepeatable;
            }
            b'|' | b')' if previous == Last::Nothing && !(byte == b')' && out.ends_with('(')) => {
                return Err(EMPTY);
            }
            b'(' | b'|' | b'^' => {
                out.push(byte.into());
                last = if byte == b'^' { Last::Unrepeatable } else { Last::Nothing };
            }
            b')' | b'.' | b'$' => out.push(byte.into()),
            b'[' => respell_bracket(&mut rest, &mut out)?,
            b'\\' => match rest.split_off_first() {
                None => return Err("it ends in `\\`"),
                Some(b'1'..=b'9') => return Err("back-references are not supported"),
                Some(&escaped) => push_literal(&mut out, escaped),
            },
            _ => push_literal(&mut out, byte),
        }
    }
    if last == Last::Nothing && !out.ends_with('(') { Err(EMPTY) } else { Ok(out) }
}

/// Takes what follows a `[`.
fn respell_bracket(rest: &mut &[u8], out: &mut String) -> Result<(), &'static str> {
    for (posix, boundary) in [(b"[:<:]]", "\\b{start}"), (b"[:>:]]", "\\b{end}")] {
        if let Some(after) = rest.strip_prefix(posix) {
            *rest = after;
            out.push_str(boundary);
            return Ok(());
        }
    }
    let negated = rest.strip_prefix(b"^");
    out.push_str(if negated.is_some() { "[^" } else { "[" });
    *rest = negated.unwrap_or(rest);
    let start = out.len();
    loop {
        let is_first = out.len() == start;
        let taken = match **rest {
            [] => return Err("a `[` is not closed"),
            [b']', ..] if !is_first => break,
            [b'[', b':', ..] => {
                let end = memchr::memmem::find(&rest[2..], b":]").ok_or("a `[:` is not closed")? + 4;
                out.extend(rest[..end].iter().copied().map(char::from));
                end
            }
            [b'[', b'.', byte, b'.', b']', ..] | [b'[', b'=', byte, b'=', b']', ..] => {
                push_literal(out, byte);
                5
            }
            [b'[', b'.' | b'=', ..] => return Err("named collating elements are not supported"),
            [b'-', next, ..] if !is_first && next != b']' => {
                out.push('-');
                1
            }
            [byte, ..] => {
                push_literal(out, byte);
                1
            }
        };
        *rest = &rest[taken..];
    }
    *rest = &rest[1..];
    out.push(']');
    Ok(())
}
