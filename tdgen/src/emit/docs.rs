//! A description's text as Markdown that renders as that text and nothing else.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::records::Record;

/// The comment above `def` if it has one, then `what` and its name.
pub(super) fn of_def(def: Record<'_>, what: &str) -> String {
    let comment = def.doc().map(|comment| prose(&comment) + "\n\n").unwrap_or_default();
    format!("{}{what} {}.", comment.trim_start(), code(def.name()))
}

/// A doc attribute for each line of `doc`.
pub(super) fn attributes(doc: &str) -> TokenStream {
    let lines = doc.lines().map(|line| if line.is_empty() { String::new() } else { format!(" {line}") });
    quote!(#(#[doc = #lines])*)
}

/// An attribute that lets rustdoc find `ident` by its name in the description.
pub(super) fn alias(name: &str, ident: &Ident) -> Option<TokenStream> {
    needs_alias(name, &ident.to_string()).then(|| quote!(#[doc(alias = #name)]))
}

/// Whether rustdoc takes `name` as an alias of `ident`.
pub(super) fn needs_alias(name: &str, ident: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-+~".contains(&byte);
    name != ident && !name.is_empty() && name.bytes().all(is_plain)
}

/// Adds `text` as a code span.
pub(super) fn push_code(doc: &mut String, text: &str) {
    doc.push('`');
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'`') {
        doc.push_str(text);
    } else {
        doc.extend(text.chars().map(|c| if c == '`' { '\'' } else { visible(c) }));
    }
    doc.push_str(if text.is_empty() { " `" } else { "`" });
}

/// `text` as a code span.
pub(super) fn code(text: &str) -> String {
    let mut doc = String::new();
    push_code(&mut doc, text);
    doc
}

/// A comment as paragraphs. Code spans stay such; all other markup is escaped, so that no comment becomes a
/// link, a tag or a doctest.
pub(super) fn prose(text: &str) -> String {
    let mut doc = String::new();
    for line in text.trim().lines() {
        if !doc.is_empty() {
            doc.push('\n');
        }
        let line: String = line.chars().map(visible).collect();
        let pieces: Vec<&str> = line.trim().split('`').collect();
        let has_spans = pieces.len() % 2 == 1 && !line.contains("``");
        for (index, piece) in pieces.into_iter().enumerate() {
            if has_spans && index % 2 == 1 {
                push_code(&mut doc, piece);
                continue;
            }
            if !has_spans && index > 0 {
                doc.push_str("\\`");
            }
            push_escaped(&mut doc, piece);
        }
    }
    doc
}

fn push_escaped(doc: &mut String, text: &str) {
    // A line that starts with `-`, `1.` or the like would begin a list or underline a heading.
    let marker = text.find(|c: char| !c.is_ascii_digit());
    for (at, c) in text.char_indices() {
        let is_markup = match c {
            '\\' | '[' | ']' | '<' | '>' | '*' | '_' | '#' | '|' | '~' | '&' => true,
            ':' => text[at..].starts_with("://"),
            '-' | '+' | '=' | '.' | ')' | '/' | '!' => Some(at) == marker,
            _ => false,
        };
        if is_markup {
            doc.push('\\');
        }
        doc.push(c);
    }
}

/// rustc refuses carriage returns and changes of text direction in comments.
fn visible(c: char) -> char {
    if c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}') { ' ' } else { c }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped() {
        assert_eq!(prose("a[0] <b> at http://x"), r"a\[0\] \<b\> at http\://x");
        assert_eq!(prose("```\n    panic!()\n```"), "\\`\\`\\`\npanic!()\n\\`\\`\\`");
        assert_eq!(prose("Steps:\r\n1. one\r\n- two"), "Steps:\n1\\. one\n\\- two");
    }

    #[test]
    fn code_spans_stay() {
        assert_eq!(prose("Sets `a[0]`, é."), "Sets `a[0]`, é.");
        assert_eq!(code("a`b\n\u{202e}"), "`a'b  `");
    }
}
