//! The part of YAML that MIR uses: mappings and sequences, in block or flow style, and scalars.
//!
//! A node is a span that is taken apart only when asked, so a field that nobody reads costs one
//! look at each of its lines and can be copied as it is.

use std::borrow::Cow;
use std::ops::Range;

use super::cursor::Cursor;
use super::error::{Parsed, fault};

#[derive(Clone, Copy, Default)]
pub(super) struct Node<'a> {
    text: &'a str,
    start: usize,
    end: usize,
}

/// A key and its value.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub key: &'a str,
    /// Where the key is.
    pub start: usize,
    pub value: Node<'a>,
}

impl Entry<'_> {
    /// The entry's whole lines, in a block mapping.
    pub fn lines(&self) -> Range<usize> {
        line_start(self.value.text, self.start)..self.value.end
    }
}

impl<'a> Node<'a> {
    pub fn new(text: &'a str, span: Range<usize>) -> Self {
        Self { text, start: span.start, end: span.end }
    }

    /// The node's text, comments and all.
    pub fn cursor(self) -> Cursor<'a> {
        Cursor::new(self.text, self.start..self.end)
    }

    /// The node from its first token on.
    pub fn content(self) -> Cursor<'a> {
        let mut cursor = self.cursor();
        skip_trivia(&mut cursor);
        cursor
    }

    /// The node without the space and comments around it.
    pub fn span(self) -> Range<usize> {
        let mut cursor = self.content();
        let start = cursor.at;
        match cursor.peek() {
            b'\'' | b'"' => skip_quoted(&mut cursor),
            b'{' | b'[' => {
                cursor.at += 1;
                while skip_flow_child(&mut cursor) == Some(b',') {
                    cursor.at += 1;
                }
                cursor.at = (cursor.at + 1).min(self.end);
            }
            _ => {
                let rest = cursor.rest();
                let is_end = |&index: &usize| {
                    rest[index] == b'\n'
                        || rest[index] == b'#' && rest[..index].last().is_some_and(u8::is_ascii_whitespace)
                };
                cursor.at += (0..rest.len()).find(is_end).unwrap_or(rest.len());
            }
        }
        start..start + cursor.since(start).trim_ascii_end().len()
    }

    pub fn raw(self) -> &'a str {
        &self.text[self.span()]
    }

    pub fn is_sequence(self) -> bool {
        let content = self.content();
        content.peek() == b'[' || is_dash(&content)
    }

    pub fn is_mapping(self) -> bool {
        match self.content().peek() {
            b'{' => true,
            b'\'' | b'"' => false,
            _ => !self.is_sequence() && split_key(self).is_ok(),
        }
    }

    pub fn scalar(self) -> Cow<'a, str> {
        let raw = self.raw();
        let inside = |quote| raw.strip_prefix(quote)?.strip_suffix(quote);
        match (inside('\''), inside('"')) {
            (Some(inside), _) if inside.contains('\'') => inside.replace("''", "'").into(),
            (_, Some(inside)) if inside.contains('\\') => unescape(inside).into(),
            (Some(inside), _) | (_, Some(inside)) => inside.into(),
            _ => raw.into(),
        }
    }

    /// What stands between the quotes, if there are any.
    pub fn unquoted(self) -> Cursor<'a> {
        let span = self.span();
        let raw = &self.text[span.clone()];
        let quotes = usize::from(raw.len() > 1 && raw.starts_with(['\'', '"']) && raw.ends_with(['\'', '"']));
        Cursor::new(self.text, span.start + quotes..span.end - quotes)
    }

    pub fn boolean(self) -> Parsed<bool> {
        match &*self.scalar() {
            "true" | "True" | "TRUE" | "yes" | "on" => Ok(true),
            "false" | "False" | "FALSE" | "no" | "off" => Ok(false),
            _ => fault(self.span(), "expected `true` or `false`"),
        }
    }

    pub fn integer<T: TryFrom<i128>>(self) -> Parsed<T> {
        let mut cursor = self.unquoted();
        let sign = if cursor.eat("-") { -1 } else { 1 };
        let value = sign * i128::from(cursor.number()?);
        if !cursor.is_done() {
            return fault(self.span(), "expected a whole number");
        }
        T::try_from(value).or_else(|_| fault(self.span(), "this number is out of range"))
    }

    /// The entries of a mapping. An empty node has none.
    pub fn entries(self) -> impl Iterator<Item = Parsed<Entry<'a>>> {
        Children::new(self, false).map(|child| split_key(child?))
    }

    /// The items of a sequence. An empty node has none.
    pub fn items(self) -> impl Iterator<Item = Parsed<Node<'a>>> {
        Children::new(self, true)
    }
}

struct Children<'a> {
    cursor: Cursor<'a>,
    is_sequence: bool,
    /// The column of the children in block style; `None` in flow style.
    column: Option<usize>,
    opening: usize,
}

impl<'a> Children<'a> {
    fn new(node: Node<'a>, is_sequence: bool) -> Self {
        let mut cursor = node.content();
        let opening = cursor.at;
        let is_flow = cursor.eat(if is_sequence { "[" } else { "{" });
        let is_block = !is_flow && !cursor.is_done();
        let column = is_block.then(|| opening - line_start(node.text, opening));
        Self { cursor, is_sequence, column, opening }
    }

    fn flow_child(&mut self) -> Parsed<Option<Node<'a>>> {
        let cursor = &mut self.cursor;
        skip_trivia(cursor);
        let start = cursor.at;
        let closing = if self.is_sequence { b']' } else { b'}' };
        let stop = skip_flow_child(cursor);
        if stop != Some(b',') && stop != Some(closing) {
            return fault(self.opening..self.opening + 1, format!("this lacks its `{}`", closing as char));
        }
        let child = Node::new(cursor.text, start..cursor.at);
        cursor.at += 1;
        if stop == Some(closing) {
            skip_trivia(cursor);
            if !cursor.is_done() {
                return cursor.expected("nothing more after the closing bracket");
            }
        }
        Ok((start < child.end || stop != Some(closing)).then_some(child))
    }

    fn block_child(&mut self, column: usize) -> Parsed<Option<Node<'a>>> {
        let cursor = &mut self.cursor;
        if is_dash(cursor) != self.is_sequence {
            return cursor.expected(if self.is_sequence { "a list" } else { "a `key: value` pair" });
        }
        let start = cursor.at + usize::from(self.is_sequence);
        cursor.next_line();
        let mut end = cursor.at;
        while !cursor.is_done() {
            let line = cursor.at;
            cursor.skip_spaces();
            let is_trivia = matches!(cursor.peek(), b'\n' | b'#');
            let continues = cursor.at - line > column
                || matches!(cursor.peek(), b']' | b'}' | b';')
                || !self.is_sequence && is_dash(cursor);
            if !is_trivia && !continues {
                break;
            }
            cursor.next_line();
            if !is_trivia {
                end = cursor.at;
            }
        }
        Ok(Some(Node::new(cursor.text, start..end)))
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Parsed<Node<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.cursor.is_done() {
            return None;
        }
        let child = match self.column {
            Some(column) => self.block_child(column),
            None => self.flow_child(),
        };
        if child.is_err() {
            self.cursor.at = self.cursor.text.len();
        }
        child.transpose()
    }
}

fn split_key(node: Node<'_>) -> Parsed<Entry<'_>> {
    let mut cursor = node.content();
    let start = cursor.at;
    let key = cursor.word();
    if key.is_empty() {
        return cursor.expected("a `key: value` pair");
    }
    cursor.expect(":")?;
    Ok(Entry { key, start, value: Node { start: cursor.at, ..node } })
}

fn line_start(text: &str, position: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..position]).map_or(0, |newline| newline + 1)
}

fn is_dash(cursor: &Cursor<'_>) -> bool {
    cursor.peek() == b'-' && cursor.peek_at(1).is_ascii_whitespace()
}

fn skip_trivia(cursor: &mut Cursor<'_>) {
    loop {
        cursor.skip_spaces();
        if cursor.is_done() || !matches!(cursor.peek(), b'\n' | b'#') {
            return;
        }
        cursor.next_line();
    }
}

fn skip_quoted(cursor: &mut Cursor<'_>) {
    let quote = cursor.peek();
    cursor.at += 1;
    while !cursor.is_done() {
        let byte = cursor.peek();
        let is_escape =
            if quote == b'"' { byte == b'\\' } else { byte == quote && cursor.peek_at(1) == quote };
        cursor.at = (cursor.at + 1 + usize::from(is_escape)).min(cursor.text.len());
        if byte == quote && !is_escape {
            return;
        }
    }
}

/// Moves to the comma or closing bracket after a child, and gives it.
fn skip_flow_child(cursor: &mut Cursor<'_>) -> Option<u8> {
    let mut depth = 0usize;
    loop {
        match *cursor.rest().first()? {
            stop @ (b',' | b']' | b'}') if depth == 0 => return Some(stop),
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth -= 1,
            b'\'' | b'"' => {
                skip_quoted(cursor);
                continue;
            }
            b'#' if cursor.text.as_bytes()[cursor.at - 1].is_ascii_whitespace() => {
                cursor.next_line();
                continue;
            }
            _ => {}
        }
        cursor.at += 1;
    }
}

fn unescape(text: &str) -> String {
    let (mut plain, mut chars) = (String::new(), text.chars());
    while let Some(next) = chars.next() {
        let mut code = |chars: &mut std::str::Chars<'_>, digits| {
            let digits: String = chars.take(digits).collect();
            plain.extend(u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32));
        };
        match (next == '\\').then(|| chars.next()).flatten() {
            Some('x') => code(&mut chars, 2),
            Some('u') => code(&mut chars, 4),
            Some('U') => code(&mut chars, 8),
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            escaped => plain.push(escaped.unwrap_or(next)),
        }
    }
    plain
}
