//! A position in text, and the tokens that MIR and LLVM IR share.

use std::ops::Range;

use super::error::{Parsed, fault};

/// Positions count from the start of the file. The end of the text reads as a line break.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
}

const IN_NAME: u8 = 1;
const IN_WORD: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$') {
            classes[byte as usize] = IN_NAME | IN_WORD;
        }
        byte += 1;
    }
    classes[b'.' as usize] = IN_WORD;
    classes
};

/// Whether a symbol can be written without quotes.
pub(super) fn is_plain_word(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| CLASSES[usize::from(byte)] & IN_WORD != 0)
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, span: Range<usize>) -> Self {
        Self { text: &text[..span.end], at: span.start }
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.peek_at(0)
    }

    #[inline(always)]
    pub fn peek_at(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(b'\n')
    }

    #[inline]
    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.at]
    }

    #[inline(always)]
    pub fn eat(&mut self, expected: &str) -> bool {
        let found = self.rest().starts_with(expected.as_bytes());
        if found {
            self.at += expected.len();
        }
        found
    }

    pub fn expect(&mut self, expected: &str) -> Parsed<()> {
        self.skip_blanks();
        if self.eat(expected) { Ok(()) } else { self.expected(&format!("`{expected}`")) }
    }

    #[cold]
    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let word = { *self }.word();
        let found = match self.text.get(self.at..).and_then(|rest| rest.chars().next()) {
            None | Some('\n') => "the end of the line".to_owned(),
            Some(other) if word.is_empty() => format!("`{}`", other.escape_debug()),
            Some(_) => format!("`{word}`"),
        };
        fault(self.at..self.at + word.len(), format!("expected {what}, found {found}"))
    }

    #[inline(always)]
    pub fn skip_spaces(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.at += 1;
        }
    }

    /// Skips spaces and `/* */` comments.
    #[inline(always)]
    pub fn skip_blanks(&mut self) {
        self.skip_spaces();
        while self.peek() == b'/' && self.block_comment().is_some() {
            self.skip_spaces();
        }
    }

    /// Takes a `/* */` comment that ends on this line.
    #[inline(never)]
    pub fn block_comment(&mut self) -> Option<&'a str> {
        let (start, inside) = (self.at, self.rest().strip_prefix(b"/*")?);
        let ends = |&index: &usize| inside[index] == b'\n' || inside[..index].ends_with(b"*");
        let last =
            memchr::memchr2_iter(b'/', b'\n', inside).find(ends).filter(|&last| inside[last] == b'/')?;
        self.at += last + 3;
        Some(self.since(start))
    }

    /// The position of the next line break, or of the end.
    #[inline]
    pub fn line_end(&self) -> usize {
        memchr::memchr(b'\n', self.rest()).map_or(self.text.len(), |newline| self.at + newline)
    }

    #[inline]
    pub fn next_line(&mut self) {
        self.at = (self.line_end() + 1).min(self.text.len());
    }

    /// Takes a keyword, an opcode or a symbol; empty if there is none.
    #[inline(always)]
    pub fn word(&mut self) -> &'a str {
        self.take(IN_WORD)
    }

    /// Takes the name of a register, which ends before a dot.
    #[inline(always)]
    pub fn name(&mut self) -> &'a str {
        self.take(IN_NAME)
    }

    #[inline(always)]
    fn take(&mut self, class: u8) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&byte| CLASSES[usize::from(byte)] & class != 0).count();
        self.since(start)
    }

    /// The span of the token that was just taken.
    pub fn span_of(&self, token: &str) -> Range<usize> {
        self.at - token.len()..self.at
    }

    #[inline(always)]
    pub fn decimal(&mut self) -> Parsed<u64> {
        const DIGITS_THAT_FIT: usize = 19;
        let (start, mut value) = (self.at, 0u64);
        while let digit @ b'0'..=b'9' = self.peek() {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        if (1..=DIGITS_THAT_FIT).contains(&(self.at - start)) {
            Ok(value)
        } else {
            self.long_number(start, 10)
        }
    }

    /// Takes a decimal number, or a hexadecimal one after `0x`.
    pub fn number(&mut self) -> Parsed<u64> {
        if !self.eat("0x") && !self.eat("0X") {
            return self.decimal();
        }
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
        self.long_number(start, 16)
    }

    fn long_number(&self, start: usize, radix: u32) -> Parsed<u64> {
        if start == self.at {
            return self.expected("a number");
        }
        u64::from_str_radix(self.since(start), radix)
            .or_else(|_| fault(start..self.at, "this number does not fit in 64 bits"))
    }

    /// Takes text up to a line break or a byte of `ends`, outside brackets and quotes.
    #[inline]
    pub fn balanced(&mut self, ends: impl Fn(u8) -> bool) -> Parsed<&'a str> {
        let (start, mut depth) = (self.at, 0usize);
        loop {
            match self.peek() {
                b'\n' if depth > 0 => return fault(start..self.at, "a bracket is not closed on this line"),
                b'\n' => break,
                byte if depth == 0 && ends(byte) => break,
                b'(' | b'<' | b'[' | b'{' => depth += 1,
                b')' | b'>' | b']' | b'}' if depth == 0 => break,
                b')' | b'>' | b']' | b'}' => depth -= 1,
                b'"' | b'`' => {
                    self.quoted()?;
                    continue;
                }
                _ => {}
            }
            self.at += 1;
        }
        Ok(self.since(start).trim_ascii_end())
    }

    /// Takes a string from its opening quote, and gives what is inside.
    pub fn quoted(&mut self) -> Parsed<&'a str> {
        let (start, quote) = (self.at, self.peek());
        self.at += 1;
        self.at += memchr::memchr2(quote, b'\n', self.rest()).unwrap_or(self.rest().len());
        if self.peek() != quote {
            return fault(start..self.at, "this string is not closed on its line");
        }
        self.at += 1;
        Ok(&self.text[start + 1..self.at - 1])
    }
}
