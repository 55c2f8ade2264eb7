//! Faults in MIR text, and how they are shown.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A fault in a MIR file, or a pass's failure, with its place in the file.
#[derive(Clone, PartialEq, Eq)]
pub struct MirError(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    message: String,
    path: String,
    line: usize,
    source_line: String,
    /// Bytes of `source_line`.
    marked: Range<usize>,
}

/// A [`MirError`] before its line is looked up.
pub(super) struct Fault(Box<(Range<usize>, String)>);

pub(super) type Parsed<T> = Result<T, Fault>;

#[cold]
pub(super) fn fault<T>(span: Range<usize>, message: impl Into<String>) -> Parsed<T> {
    Err(Fault::new(span, message))
}

impl Fault {
    #[cold]
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new((span, message.into())))
    }

    pub fn locate(self, path: &str, text: &str) -> MirError {
        let (span, message) = *self.0;
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = text[start..].find('\n').map_or(text.len(), |newline| start + newline);
        let end = text.ceil_char_boundary(span.end.max(start + 1).min(line_end));
        MirError(Box::new(Details {
            message,
            path: path.to_owned(),
            line: 1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count(),
            source_line: text[line_start..line_end].to_owned(),
            marked: start - line_start..end - line_start,
        }))
    }
}

impl MirError {
    /// The cause, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        1 + self.0.source_line[..self.0.marked.start].chars().count()
    }

    /// The same text as `Display` gives, with a terminal's colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        // The renderer cuts a long line down to what is marked, so a long mark is cut first.
        const LONGEST_MARK: usize = 100;
        let Details { message, path, line, source_line, marked } = &*self.0;
        let end = source_line.floor_char_boundary(marked.end.min(marked.start + LONGEST_MARK));
        let mark = AnnotationKind::Primary.span(marked.start..end);
        let snippet = Snippet::source(source_line).path(path).line_start(*line).annotation(mark);
        renderer.render(&[Level::ERROR.primary_title(message).element(snippet)])
    }
}

impl fmt::Display for MirError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for MirError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "\n{self}")
    }
}

impl std::error::Error for MirError {}
