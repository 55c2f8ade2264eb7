//! Joins a program's files into one text.
//!
//! `include` and the `#` directives may stand between any two tokens, so they are carried out before
//! the grammar sees anything. Comments and layout go in the same sweep.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3};
use rustc_hash::FxHashSet;

use super::Files;
use crate::source::{Place, Source, SourceMap};
use crate::{Error, limits};

/// A preprocessed program.
pub(crate) struct Program {
    pub text: String,
    pub sources: SourceMap,
    pub files: Vec<PathBuf>,
}

pub(crate) fn preprocess(root: Source, files: Files<'_>, defines: &[String]) -> Result<Program, Error> {
    if let Some(name) = defines.iter().find(|name| name.is_empty() || macro_name(name) != *name) {
        return Err(Error::new(format!("`{name}` cannot be the name of a macro"))
            .with_note("a macro has a name made of letters, digits and `_`, and no value"));
    }
    let mut preprocessor = Preprocessor {
        files,
        macros: defines.iter().cloned().collect(),
        text: String::new(),
        sources: SourceMap::default(),
        open_files: Vec::new(),
        bytes_read: 0,
        includes: 0,
    };
    preprocessor.file(root)?;
    let Preprocessor { text, sources, files, .. } = preprocessor;
    Ok(Program { text, sources, files: files.read })
}

struct Preprocessor<'p> {
    files: Files<'p>,
    macros: FxHashSet<String>,
    text: String,
    sources: SourceMap,
    /// Each file being read, and how many macros there were at its start.
    open_files: Vec<(Arc<Source>, usize)>,
    bytes_read: usize,
    includes: usize,
}

/// A position in one file.
struct Cursor<'s> {
    source: &'s Arc<Source>,
    text: &'s str,
    position: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Directive {
    Define,
    Ifdef,
    Ifndef,
    Else,
    Endif,
}

/// An `#ifdef` or `#ifndef` that has not met its `#endif`.
struct Conditional {
    range: Range<usize>,
    is_active: bool,
    /// Whether the text around it is.
    is_reached: bool,
    has_else: bool,
}

pub(super) const fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The bytes that are copied without a second look.
const PLAIN: [bool; 256] = {
    let mut plain = [false; 256];
    let mut byte = b'!';
    while byte <= b'~' {
        plain[byte as usize] = !matches!(byte, b'"' | b'/' | b'[');
        byte += 1;
    }
    plain
};

fn macro_name(text: &str) -> &str {
    let length = text.bytes().take_while(|&byte| is_word_byte(byte)).count();
    if text.starts_with(|c: char| c.is_ascii_digit()) { "" } else { &text[..length] }
}

/// Whether two tokens need a space between them to stay two.
fn would_join(last: u8, next: u8) -> bool {
    match last {
        b'[' => next == b'{',
        b'.' => next == b'.',
        b'-' | b'+' => next.is_ascii_digit(),
        b'!' | b'$' => is_word_byte(next),
        _ => is_word_byte(last) && is_word_byte(next),
    }
}

impl Preprocessor<'_> {
    fn file(&mut self, source: Source) -> Result<(), Error> {
        let source = Arc::new(source);
        self.enter(&source)?;
        let mut cursor = Cursor { source: &source, text: &source.text, position: 0 };
        let mut conditionals = Vec::new();
        let mut at_line_start = true;
        loop {
            at_line_start |= cursor.skip_layout()?;
            let start = cursor.position;
            if start == cursor.text.len() {
                break;
            }
            if at_line_start && let Some(directive) = cursor.directive() {
                self.directive(directive, start, &mut cursor, &mut conditionals)?;
                continue;
            }
            at_line_start = false;
            if conditionals.last().is_some_and(|conditional| !conditional.is_active) {
                cursor.skip_line();
                continue;
            }
            cursor.skip_tokens()?;
            let tokens = &cursor.text[start..cursor.position];
            match tokens.strip_suffix("include").filter(|before| can_precede_keyword(before)) {
                Some("#") => return Err(cursor.error(start..start + 1, "`include` takes no `#`")),
                Some(before) => {
                    self.emit(start, before);
                    self.include(&mut cursor)?;
                    self.sources.enter(self.text.len(), &source);
                }
                None => self.emit(start, tokens),
            }
        }
        self.open_files.pop();
        match conditionals.pop() {
            Some(open) => Err(cursor.error(open.range, "this conditional has no `#endif`")),
            None => Ok(()),
        }
    }

    fn enter(&mut self, source: &Arc<Source>) -> Result<(), Error> {
        self.bytes_read += source.text.len();
        self.includes += 1;
        // A file may come round again behind an include guard, but only a new macro can end that.
        let repeats =
            |(open, macros): &(Arc<Source>, usize)| *macros == self.macros.len() && open.name == source.name;
        let message = if self.open_files.iter().any(repeats) {
            format!("`{}` includes itself without end", source.name)
        } else if self.open_files.len() > limits::INCLUDE_DEPTH {
            format!("includes nest more than {} deep", limits::INCLUDE_DEPTH)
        } else if self.includes > limits::INCLUDES {
            format!("the program includes files more than {} times", limits::INCLUDES)
        } else if self.bytes_read > limits::SOURCE_BYTES {
            format!("the program is larger than {} MiB", limits::SOURCE_BYTES >> 20)
        } else {
            self.open_files.push((source.clone(), self.macros.len()));
            self.sources.enter(self.text.len(), source);
            self.sources.start_run(self.text.len(), 0);
            return Ok(());
        };
        Err(source.included_at.iter().fold(Error::new(message), |it, at| it.with_label(at.clone(), "")))
    }

    fn emit(&mut self, offset: usize, tokens: &str) {
        let Some(&next) = tokens.as_bytes().first() else { return };
        if self.text.as_bytes().last().is_some_and(|&last| would_join(last, next)) {
            self.text.push(' ');
        }
        self.sources.start_run(self.text.len(), offset);
        self.text.push_str(tokens);
    }

    fn include(&mut self, cursor: &mut Cursor<'_>) -> Result<(), Error> {
        let keyword = cursor.position - "include".len()..cursor.position;
        cursor.skip_layout()?;
        let start = cursor.position;
        if !cursor.rest().starts_with('"') {
            return Err(cursor.error(keyword, "expected a file name in double quotes after `include`"));
        }
        cursor.skip_string()?;
        let name = cursor.text[start + 1..cursor.position - 1].replace("\\\\", "\\");
        let source = self.files.include(&name, cursor.place(start..cursor.position))?;
        self.file(source)
    }

    fn directive(
        &mut self,
        directive: Directive,
        start: usize,
        cursor: &mut Cursor<'_>,
        conditionals: &mut Vec<Conditional>,
    ) -> Result<(), Error> {
        let is_reached = conditionals.last().is_none_or(|conditional| conditional.is_active);
        let keyword = start..cursor.position;
        match directive {
            Directive::Define if !is_reached => cursor.skip_line(),
            Directive::Define => _ = self.macros.insert(cursor.macro_name(keyword)?.to_owned()),
            Directive::Ifdef | Directive::Ifndef => {
                let holds =
                    self.macros.contains(cursor.macro_name(keyword)?) == (directive == Directive::Ifdef);
                let range = start..cursor.position;
                let is_active = is_reached && holds;
                conditionals.push(Conditional { range, is_active, is_reached, has_else: false });
            }
            Directive::Else => match conditionals.last_mut() {
                Some(open) if !open.has_else => {
                    open.has_else = true;
                    open.is_active = open.is_reached && !open.is_active;
                }
                Some(_) => return Err(cursor.error(keyword, "this conditional already has an `#else`")),
                None => return Err(cursor.error(keyword, "`#else` without `#ifdef` or `#ifndef`")),
            },
            Directive::Endif => {
                conditionals
                    .pop()
                    .ok_or_else(|| cursor.error(keyword, "`#endif` without `#ifdef` or `#ifndef`"))?;
            }
        }
        if cursor.skip_layout()? || cursor.rest().is_empty() {
            return Ok(());
        }
        let start = cursor.position;
        cursor.skip_line();
        Err(cursor.error(start..cursor.position, "only a comment may follow a directive on its line"))
    }
}

fn can_precede_keyword(before: &str) -> bool {
    !before.bytes().next_back().is_some_and(|byte| is_word_byte(byte) || matches!(byte, b'$' | b'!'))
}

impl<'s> Cursor<'s> {
    fn rest(&self) -> &'s str {
        &self.text[self.position..]
    }

    fn bytes(&self) -> &'s [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn place(&self, range: Range<usize>) -> Place {
        Place { source: self.source.clone(), range }
    }

    fn error(&self, range: Range<usize>, message: impl Into<String>) -> Error {
        Error::new(message).with_label(self.place(range), "")
    }

    fn skip_line(&mut self) {
        self.position += memchr(b'\n', self.bytes()).unwrap_or(self.bytes().len());
    }

    /// Skips white space and comments. Returns whether that began a new line.
    fn skip_layout(&mut self) -> Result<bool, Error> {
        let mut began_line = false;
        loop {
            match self.bytes() {
                [b' ' | b'\t', ..] => self.position += 1,
                [b'\n', ..] => {
                    began_line = true;
                    self.position += 1;
                }
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(began_line),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Result<(), Error> {
        let start = self.position;
        let mut depth = 0;
        while let Some(distance) = memchr2(b'/', b'*', self.bytes()) {
            self.position += distance;
            match self.bytes() {
                [b'/', b'*', ..] => depth += 1,
                [b'*', b'/', ..] => depth -= 1,
                _ => self.position -= 1,
            }
            self.position += 2;
            if depth == 0 {
                return Ok(());
            }
        }
        Err(self.error(start..start + 2, "this comment is never closed").with_note("`/* */` comments nest"))
    }

    /// Skips a string, a code block, or tokens that have nothing between them.
    fn skip_tokens(&mut self) -> Result<(), Error> {
        match self.bytes() {
            [b'"', ..] => return self.skip_string(),
            [b'[', b'{', ..] => return self.skip_code(),
            [b'[' | b'/', ..] => self.position += 1,
            [byte, ..] if !PLAIN[usize::from(*byte)] => return Err(self.stray_character()),
            _ => {}
        }
        self.position += self.bytes().iter().take_while(|&&byte| PLAIN[usize::from(byte)]).count();
        Ok(())
    }

    fn skip_string(&mut self) -> Result<(), Error> {
        let start = self.position;
        self.position += 1;
        loop {
            self.position += memchr3(b'"', b'\\', b'\n', self.bytes()).unwrap_or(self.bytes().len());
            match self.bytes() {
                [b'"', ..] => return self.end_literal(start, 1),
                [b'\\', b'\\' | b'\'' | b'"' | b't' | b'n', ..] => self.position += 2,
                [b'\\', ..] => {
                    let escape = self.position..self.text.ceil_char_boundary(self.position + 2);
                    let error = self.error(escape, "unknown escape in a string");
                    return Err(error.with_note(r#"the escapes are \\, \', \", \t and \n"#));
                }
                _ => return Err(self.error(start..self.position, "this string is not closed on its line")),
            }
        }
    }

    fn skip_code(&mut self) -> Result<(), Error> {
        let start = self.position;
        while let Some(distance) = memchr(b'}', self.bytes()) {
            self.position += distance;
            if self.bytes().starts_with(b"}]") {
                return self.end_literal(start, 2);
            }
            // As in llvm-tblgen, the character after a `}` is never a closing `}` itself.
            self.position = self.text.len().min(self.position + 2);
        }
        Err(self
            .error(start..start + 2, "this code block is never closed")
            .with_note("it ends at a `}]` that does not directly follow a `}`"))
    }

    /// Steps over a literal's closing delimiter. Bytes that are not UTF-8 do no harm in a comment,
    /// but here they would change a value.
    fn end_literal(&mut self, start: usize, delimiter: usize) -> Result<(), Error> {
        self.position += delimiter;
        let literal = &self.text[start..self.position];
        match if literal.is_ascii() { None } else { literal.find(char::REPLACEMENT_CHARACTER) } {
            Some(offset) => Err(Cursor { position: start + offset, ..*self }.stray_character()),
            None => Ok(()),
        }
    }

    fn stray_character(&self) -> Error {
        let character = self.rest().chars().next().unwrap_or_default();
        let range = self.position..self.position + character.len_utf8();
        match character {
            char::REPLACEMENT_CHARACTER | '\0' => {
                self.error(range, "this is not UTF-8 text").with_help("save the file as UTF-8")
            }
            _ => {
                let code = u32::from(character);
                self.error(range, format!("unexpected character {character:?} (U+{code:04X})"))
                    .with_note("outside comments and strings, TableGen is plain ASCII")
            }
        }
    }

    /// Takes a directive's keyword, if one is next.
    fn directive(&mut self) -> Option<Directive> {
        let keyword = macro_name(self.rest().strip_prefix('#')?);
        let directive = match keyword {
            "define" => Directive::Define,
            "ifdef" => Directive::Ifdef,
            "ifndef" => Directive::Ifndef,
            "else" => Directive::Else,
            "endif" => Directive::Endif,
            _ => return None,
        };
        // Otherwise this is a paste that begins a line.
        let ends = matches!(self.bytes()[1 + keyword.len()..], [] | [b' ' | b'\t' | b'\n' | b'/', ..]);
        ends.then(|| {
            self.position += 1 + keyword.len();
            directive
        })
    }

    fn macro_name(&mut self, keyword: Range<usize>) -> Result<&'s str, Error> {
        self.position = self.text.len() - self.rest().trim_start_matches([' ', '\t']).len();
        let name = macro_name(self.rest());
        self.position += name.len();
        if name.is_empty() {
            Err(self.error(keyword, "expected the name of a macro after this"))
        } else {
            Ok(name)
        }
    }
}
