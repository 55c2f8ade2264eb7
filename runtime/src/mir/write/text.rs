//! Numbers, names and YAML, spelled as LLVM spells them.

use std::fmt::Write;

use crate::mir::cursor::is_plain_word;

pub(super) trait Out {
    fn number(&mut self, value: impl itoa::Integer);
    fn hex(&mut self, value: u64, digits: &[u8; 16], count: u32);
    fn lower_case(&mut self, name: &str);
    /// A key of a block mapping, padded so that values line up.
    fn key(&mut self, key: &str);
    fn scalar(&mut self, text: &str);
    /// A name in MIR or LLVM IR, quoted if it has to be.
    fn symbol(&mut self, name: &str);
    fn string(&mut self, text: &str);
}

pub(super) const LOWER_DIGITS: &[u8; 16] = b"0123456789abcdef";
pub(super) const UPPER_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

impl Out for String {
    #[inline]
    fn number(&mut self, value: impl itoa::Integer) {
        self.push_str(itoa::Buffer::new().format(value));
    }

    fn hex(&mut self, value: u64, digits: &[u8; 16], count: u32) {
        self.extend(
            (0..count).rev().map(|place| char::from(digits[(value >> (4 * place) & 15) as usize] & 0x7f)),
        );
    }

    #[inline]
    fn lower_case(&mut self, name: &str) {
        let start = self.len();
        self.push_str(name);
        self[start..].make_ascii_lowercase();
    }

    fn key(&mut self, key: &str) {
        const PADDING: &str = "                ";
        self.extend([key, ":", &PADDING[key.len().min(PADDING.len() - 1)..]]);
    }

    fn scalar(&mut self, text: &str) {
        if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
        {
            self.push_str(text);
        } else if text.contains(char::is_control) {
            self.push('"');
            for character in text.chars() {
                if character.is_control() || matches!(character, '"' | '\\') {
                    write!(self, "\\x{:02X}", u32::from(character)).expect("a string takes any text");
                } else {
                    self.push(character);
                }
            }
            self.push('"');
        } else {
            self.extend(["'", &text.replace('\'', "''"), "'"]);
        }
    }

    fn symbol(&mut self, name: &str) {
        if is_plain_word(name) && !name.contains('$') { self.push_str(name) } else { self.string(name) }
    }

    fn string(&mut self, text: &str) {
        self.push('"');
        for byte in text.bytes() {
            match byte {
                b'\\' => self.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => self.push(byte.into()),
                _ => {
                    self.push('\\');
                    self.hex(byte.into(), UPPER_DIGITS, 2);
                }
            }
        }
        self.push('"');
    }
}

/// An item `  - { key: value, ... }` of a list, wrapped where LLVM wraps it.
pub(super) struct Item {
    line_start: usize,
    is_first: bool,
}

impl Item {
    const WRAP_COLUMN: usize = 70;

    #[inline]
    pub fn open(out: &mut String) -> Self {
        let line_start = out.len();
        out.push_str("  - { ");
        Self { line_start, is_first: true }
    }

    /// The value is the caller's to write.
    #[inline]
    pub fn key<'a>(&mut self, out: &'a mut String, key: &str) -> &'a mut String {
        if !std::mem::take(&mut self.is_first) {
            out.push_str(", ");
        }
        if out.len() - self.line_start > Self::WRAP_COLUMN {
            self.line_start = out.len() + 1;
            out.push_str("\n      ");
        }
        out.push_str(key);
        out.push_str(": ");
        out
    }

    #[inline]
    pub fn close(self, out: &mut String) {
        out.push_str(" }\n");
    }
}
