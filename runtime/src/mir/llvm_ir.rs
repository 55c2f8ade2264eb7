//! What the embedded LLVM IR says of its functions: the triple, calling conventions and attributes.

use std::borrow::Cow;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cursor::Cursor;
use super::error::{Parsed, fault};

/// The attribute under which a function's calling convention is kept.
pub(super) const CALLING_CONVENTION: &str = "calling-convention";

/// The module flag that every function has as an attribute, since it decides what a function preserves.
const TARGET_ABI: &str = "target-abi";

pub(super) type Attribute<'a> = (Cow<'a, str>, Cow<'a, str>);

#[derive(Default)]
pub(super) struct LlvmIr<'a> {
    pub triple: Option<(&'a str, Range<usize>)>,
    abi: Option<&'a str>,
    definitions: FxHashMap<Cow<'a, str>, Definition<'a>>,
    groups: FxHashMap<u64, Vec<Attribute<'a>>>,
}

struct Definition<'a> {
    /// What stands between `define` and the name.
    prefix: &'a str,
    /// At the opening bracket of the parameters.
    parameters: Cursor<'a>,
}

impl<'a> LlvmIr<'a> {
    pub fn scan(mut cursor: Cursor<'a>) -> Parsed<Self> {
        let mut ir = Self::default();
        while !cursor.is_done() {
            cursor.skip_spaces();
            match cursor.peek() {
                b'd' if cursor.word() == "define" => ir.definition(&mut cursor)?,
                b'a' if cursor.word() == "attributes" && cursor.expect("#").is_ok() => {
                    let number = cursor.decimal()?;
                    cursor.expect("=")?;
                    cursor.expect("{")?;
                    let group = ir.list(&mut cursor)?;
                    ir.groups.insert(number, group);
                }
                b't' if cursor.word() == "target" && cursor.expect("triple").is_ok() => {
                    cursor.expect("=")?;
                    cursor.expect("\"")?;
                    cursor.at -= 1;
                    let start = cursor.at;
                    ir.triple = Some((cursor.quoted()?, start..cursor.at));
                }
                b'!' => {
                    cursor.at += 1;
                    cursor.word();
                    if cursor.eat(r#" = !{i32 1, !"target-abi", !"#) && cursor.peek() == b'"' {
                        ir.abi = Some(cursor.quoted()?);
                    }
                }
                _ => {}
            }
            cursor.next_line();
        }
        Ok(ir)
    }

    fn definition(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        let start = cursor.at;
        let Some(distance) = memchr::memchr(b'@', cursor.rest()) else {
            return fault(start - "define".len()..start, "this definition has no name");
        };
        cursor.at += distance;
        let prefix = cursor.since(start);
        cursor.at += 1;
        let name = if cursor.peek() == b'"' { unescape(cursor.quoted()?) } else { cursor.word().into() };
        self.definitions.insert(name, Definition { prefix, parameters: *cursor });
        Ok(())
    }

    pub fn function_names(&self) -> impl Iterator<Item = &str> {
        self.definitions.keys().map(|name| &**name)
    }

    /// Whether any attribute group switches this feature on or off.
    pub fn mentions_feature(&self, name: &str) -> bool {
        let lists = self.groups.values().flatten().filter(|(key, _)| key == "target-features");
        lists.flat_map(|(_, list)| list.split(',')).any(|item| item.get(1..) == Some(name))
    }

    /// The attributes of a function, if the IR defines it.
    pub fn attributes(&self, name: &str) -> Parsed<Option<Vec<Attribute<'a>>>> {
        let Some(Definition { prefix, parameters }) = self.definitions.get(name) else { return Ok(None) };
        let mut cursor = *parameters;
        skip_parentheses(&mut cursor)?;
        let mut attributes = self.list(&mut cursor)?;
        attributes.extend(calling_convention(prefix).map(|name| (CALLING_CONVENTION.into(), name)));
        let linkage = prefix.split_ascii_whitespace().next().filter(|word| {
            matches!(*word, "internal" | "private" | "weak" | "weak_odr" | "linkonce" | "linkonce_odr")
        });
        attributes.extend(linkage.map(|linkage| ("linkage".into(), linkage.into())));
        attributes.extend(self.abi.map(|abi| (TARGET_ABI.into(), abi.into())));
        Ok(Some(attributes))
    }

    /// Reads attributes up to a brace, or to what follows them in a function's heading.
    fn list(&self, cursor: &mut Cursor<'a>) -> Parsed<Vec<Attribute<'a>>> {
        let mut attributes = Vec::new();
        loop {
            cursor.skip_spaces();
            let key = match cursor.peek() {
                b'\n' | b';' if !cursor.is_done() => {
                    cursor.next_line();
                    continue;
                }
                b'#' => {
                    cursor.at += 1;
                    attributes.extend(self.groups.get(&cursor.decimal()?).into_iter().flatten().cloned());
                    continue;
                }
                b'"' => unescape(cursor.quoted()?),
                _ => match cursor.word() {
                    "" | "section" | "partition" | "comdat" | "align" | "gc" | "prefix" | "prologue"
                    | "personality" => return Ok(attributes),
                    "unnamed_addr" | "local_unnamed_addr" => continue,
                    word => word.into(),
                },
            };
            let value = if cursor.peek() == b'(' {
                skip_parentheses(cursor)?.into()
            } else if cursor.eat("=") {
                if cursor.peek() == b'"' { unescape(cursor.quoted()?) } else { cursor.word().into() }
            } else {
                Cow::Borrowed("")
            };
            attributes.push((key, value));
        }
    }
}

/// Gives what stands between the parentheses, which may span lines.
fn skip_parentheses<'a>(cursor: &mut Cursor<'a>) -> Parsed<&'a str> {
    cursor.expect("(")?;
    let (start, mut depth) = (cursor.at, 1usize);
    while depth > 0 {
        match cursor.peek() {
            _ if cursor.is_done() => return fault(start - 1..start, "this lacks its `)`"),
            b'"' => {
                cursor.quoted()?;
                continue;
            }
            b';' => cursor.at = cursor.line_end(),
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
        cursor.at += 1;
    }
    Ok(&cursor.text[start..cursor.at - 1])
}

/// Conventions end in `cc`, are numbered, or are named after a kind of GPU entry point.
fn calling_convention(prefix: &str) -> Option<Cow<'_, str>> {
    let mut words = prefix.split(|separator: char| separator.is_ascii_whitespace() || separator == '(');
    let word = words.find(|word| {
        let is_numbered = word.strip_prefix("cc").is_some_and(|number| number.parse::<u32>().is_ok());
        let is_entry_point = ["amdgpu_", "spir_", "ptx_"].iter().any(|family| word.starts_with(family));
        !word.starts_with('%') && (word.ends_with("cc") || is_numbered || is_entry_point)
    })?;
    Some(if word == "cc" { format!("cc{}", words.next()?).into() } else { word.into() })
}

/// Undoes `\\` and `\41`.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, tail @ ..] = rest {
        let code = tail.get(..2).and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
        let (byte, skipped) = match (first, code) {
            (b'\\', Some(code)) => (code, 2),
            _ => (*first, usize::from(rest.starts_with(b"\\\\"))),
        };
        bytes.push(byte);
        rest = &tail[skipped..];
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}
