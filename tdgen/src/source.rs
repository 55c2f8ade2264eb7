//! Source files, and the way back from preprocessed text to them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A range of bytes in the preprocessed text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

/// One reading of a file. A file that is included twice has two.
#[derive(Debug)]
pub(crate) struct Source {
    pub name: String,
    pub text: Arc<str>,
    pub included_at: Option<Place>,
    /// The offset of each line end, found when first needed.
    line_ends: OnceLock<Vec<u32>>,
}

/// A range of bytes in a source file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

/// Maps each position of the preprocessed text to the file that it came from.
#[derive(Default)]
pub(crate) struct SourceMap {
    /// The positions at which the text moves to another file.
    files: Vec<(u32, Arc<Source>)>,
    /// The position at which each unbroken run of text starts, and its offset in its file.
    runs: Vec<(u32, u32)>,
}

/// A position in a source file.
#[derive(Clone, Debug)]
pub struct Location(pub(crate) Place);

impl Location {
    /// The file's path as it was found, or the name given to a string.
    pub fn file(&self) -> &str {
        &self.0.source.name
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.0.line()
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        let Place { source, range } = &self.0;
        let (_, line) = source.lines_around([range.start].into_iter());
        source.text[line.start..range.start].chars().count() + 1
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl Source {
    pub fn new(name: String, text: Arc<str>) -> Self {
        Source { name, text, included_at: None, line_ends: OnceLock::new() }
    }

    pub fn included_at(self, place: Place) -> Self {
        Source { included_at: Some(place), ..self }
    }

    /// The whole lines from the first of `offsets` to the last, and the number of the first.
    pub fn lines_around(&self, offsets: impl Iterator<Item = usize> + Clone) -> (usize, Range<usize>) {
        let (first, last) = (offsets.clone().min().unwrap_or(0), offsets.max().unwrap_or(0));
        let (first, last, ends) = (self.line_index(first), self.line_index(last), self.line_ends());
        let start = first.checked_sub(1).map_or(0, |above| ends[above] as usize + 1);
        (first + 1, start..ends.get(last).map_or(self.text.len(), |&end| end as usize + 1))
    }

    fn line_index(&self, offset: usize) -> usize {
        self.line_ends().partition_point(|&end| (end as usize) < offset)
    }

    fn line_ends(&self) -> &[u32] {
        let find = || memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|it| it as u32).collect();
        self.line_ends.get_or_init(find)
    }
}

impl Place {
    /// The line of the first byte, from 1.
    pub fn line(&self) -> usize {
        self.source.line_index(self.range.start) + 1
    }

    /// The `include` statements that led here, innermost first.
    pub fn includes(&self) -> impl Iterator<Item = &Place> {
        std::iter::successors(self.source.included_at.as_ref(), |place| place.source.included_at.as_ref())
    }

    /// The `//` comment on the lines directly above, without its slashes.
    pub fn comment_above(&self) -> Option<String> {
        let (above, _) = self.source.text[..self.range.start].rsplit_once('\n')?;
        let mut lines: Vec<&str> = above
            .rsplit('\n')
            .map_while(|line| line.trim().strip_prefix("//"))
            .map(|line| line.trim_start_matches('/'))
            // A ruler closes a section's heading, which is not about the record below it.
            .take_while(|line| !["===", "---"].iter().any(|ruler| line.trim_start().starts_with(ruler)))
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect();
        lines.reverse();
        let comment = lines.join("\n");
        (!comment.trim().is_empty()).then(|| comment.trim().to_owned())
    }
}

impl SourceMap {
    /// Notes that the text from `position` on comes from `source`.
    pub fn enter(&mut self, position: usize, source: &Arc<Source>) {
        self.files.push((position as u32, source.clone()));
    }

    /// Notes that the text from `position` on comes from `offset` of the current file.
    pub fn start_run(&mut self, position: usize, offset: usize) {
        self.runs.push((position as u32, offset as u32));
    }

    /// Where `span` was written. A span that runs on into another file is cut at its start.
    pub fn place(&self, span: Span) -> Place {
        let (file, start) = self.locate(span.start);
        let source = self.files[file].1.clone();
        let start = source.text.floor_char_boundary(start);
        let end = match self.locate(span.end.saturating_sub(1)) {
            (last_file, last) if last_file == file && span.end > span.start => last + 1,
            _ => start,
        };
        let end = source.text.ceil_char_boundary(end).max(start);
        Place { source, range: start..end }
    }

    fn locate(&self, position: u32) -> (usize, usize) {
        let file = self.files.partition_point(|&(start, _)| start <= position) - 1;
        let (start, offset) = self.runs[self.runs.partition_point(|&(start, _)| start <= position) - 1];
        (file, (offset + position - start) as usize)
    }
}
