//! Errors and warnings, rendered in rustc's manner.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::source::{Location, Place};

/// A [`Diagnostic`] that stops the work.
pub type Error = Diagnostic;

/// A message about TableGen source, with the places that it concerns.
///
/// `Display` and `Debug` both give the full text, so `?` and `unwrap` in a build script read well.
#[derive(Clone)]
pub struct Diagnostic(Box<Report>);

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The input is faulty.
    Error,
    /// The input is usable, but probably not what its author meant.
    Warning,
    /// Information that was asked for, such as the text of a `dump`.
    Note,
}

#[derive(Clone)]
struct Report {
    severity: Severity,
    message: String,
    /// The first is the offending place. The others tell how it was reached.
    labels: Vec<(Place, String)>,
    footers: Vec<(Level<'static>, String)>,
    earlier: Vec<Diagnostic>,
}

/// The candidate that `name` is most likely a misspelling of.
fn nearest_name<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    if name.len() > LONGEST_NAME {
        return None;
    }
    let tolerance = name.len().div_ceil(3);
    let folded = name.to_ascii_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&folded, &candidate.to_ascii_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= tolerance && distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

impl Diagnostic {
    /// An error that points nowhere. [`Record::error`](crate::records::Record::error) gives one that does.
    pub fn new(message: impl Into<String>) -> Self {
        let (labels, footers, earlier) = Default::default();
        Self(Box::new(Report {
            severity: Severity::Error,
            message: message.into(),
            labels,
            footers,
            earlier,
        }))
    }

    /// The same message with another severity.
    #[must_use]
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Adds a line of advice.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.footers.push((Level::HELP, help.into()));
        self
    }

    /// Adds a line of background.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.footers.push((Level::NOTE, note.into()));
        self
    }

    /// Adds "did you mean" if one of `candidates` is close to `name`.
    #[must_use]
    pub fn with_suggestion<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest_name(name, candidates) {
            Some(nearest) => self.with_help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }

    #[must_use]
    pub(crate) fn with_label(mut self, place: Place, label: impl Into<String>) -> Self {
        self.0.labels.push((place, label.into()));
        self
    }

    #[must_use]
    pub(crate) fn after(mut self, earlier: Vec<Diagnostic>) -> Self {
        self.0.earlier = earlier;
        self
    }

    /// The warnings and `dump` notes that arose before this error stopped the loading. The full text
    /// begins with them, since a `dump` is most wanted when something fails.
    pub fn earlier(&self) -> &[Diagnostic] {
        &self.0.earlier
    }

    /// How much this matters.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// The headline alone.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The offending place, if there is one.
    pub fn location(&self) -> Option<Location> {
        self.0.labels.first().map(|(place, _)| Location(place.clone()))
    }

    /// The full text with ANSI colours.
    pub fn styled(&self) -> String {
        self.render(&Renderer::styled())
    }

    fn render(&self, renderer: &Renderer) -> String {
        let Report { severity, message, labels, footers, earlier } = &*self.0;
        let level = match severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        // Only titles are cleared of control characters by the renderer.
        let clean = annotate_snippets::normalize_untrusted_str;
        let mut group = Group::with_title(level.primary_title(message));
        let mut kind = AnnotationKind::Primary;
        for run in labels.chunk_by(|(a, _), (b, _)| are_near(a, b)) {
            let source = &run[0].0.source;
            let ranges = run.iter().map(|(place, _)| underlined(place));
            let (first_line, lines) = source.lines_around(ranges.clone().flat_map(|it| [it.start, it.end]));
            if lines.len() > MAX_SNIPPET_BYTES {
                for (place, label) in run {
                    let origin = Origin::path(&source.name).line(place.line());
                    group = group.element(origin.char_column(Location(place.clone()).column()));
                    group = group.elements((!label.is_empty()).then(|| Level::NOTE.message(clean(label))));
                }
                continue;
            }
            let mut snippet =
                Snippet::source(&source.text[lines.clone()]).line_start(first_line).path(&source.name);
            for ((_, label), range) in run.iter().zip(ranges) {
                let annotation = kind.span(range.start - lines.start..range.end - lines.start);
                snippet = snippet.annotation(annotation.label((!label.is_empty()).then_some(label)));
                kind = AnnotationKind::Context;
            }
            group = group.element(snippet);
        }
        if let Some((place, _)) = labels.first() {
            let mut included = &place.source.name;
            for include in place.includes().take(MAX_INCLUDES_SHOWN) {
                let note = format!("{included} is included from {}:{}", include.source.name, include.line());
                group = group.element(Level::NOTE.message(note));
                included = &include.source.name;
            }
        }
        group = group.elements(footers.iter().map(|(level, text)| level.clone().message(clean(text))));
        let earlier = earlier.iter().map(|diagnostic| diagnostic.render(renderer) + "\n");
        earlier.chain([renderer.render(&[group])]).collect()
    }
}

const MAX_INCLUDES_SHOWN: usize = 10;

/// The renderer walks all the text that it is given. Past this, as in a file that is one long line,
/// places are named and not shown.
const MAX_SNIPPET_BYTES: usize = 1 << 16;

/// Whether two places share a snippet.
fn are_near(a: &Place, b: &Place) -> bool {
    Arc::ptr_eq(&a.source, &b.source) && a.range.start.abs_diff(b.range.start) < MAX_SNIPPET_BYTES / 32
}

/// Of a very long place, only the start is underlined.
fn underlined(Place { source, range }: &Place) -> Range<usize> {
    range.start..range.end.min(source.text.floor_char_boundary(range.start + MAX_SNIPPET_BYTES / 32))
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(&Renderer::plain()))
    }
}

impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Diagnostic {}
