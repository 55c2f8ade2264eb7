//! A MIR file, cut into its documents.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::cursor::Cursor;
use super::error::{Fault, MirError, Parsed, fault};
use super::llvm_ir::LlvmIr;
use super::yaml::Node;
use super::{FunctionText, Selection, read};
use crate::Error;
use crate::ir::Body;

/// The text of a file, without a byte-order mark and with plain line breaks.
pub struct Source<'a> {
    path: String,
    text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    /// `path` is what errors call the file.
    pub fn new(path: &str, text: &'a str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let has_returns = memchr::memchr(b'\r', text.as_bytes()).is_some();
        let text =
            if has_returns { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() };
        Self { path: path.to_owned(), text }
    }

    /// As [`Source::new`], for bytes that should be UTF-8.
    pub fn from_bytes(path: &str, bytes: &'a [u8]) -> Result<Self, MirError> {
        str::from_utf8(bytes).map(|text| Self::new(path, text)).map_err(|error| {
            let at = error.valid_up_to();
            let fault = Fault::new(at..at + 1, "this is not UTF-8; save the file in that encoding");
            fault.locate(path, &String::from_utf8_lossy(bytes))
        })
    }
}

/// A MIR file whose functions have been found but not yet read. Threads can share it.
pub struct Module<'a> {
    path: &'a str,
    pub(super) text: &'a str,
    pub(super) ir: Option<LlvmIr<'a>>,
    /// Each function's document, without its markers.
    pub(super) functions: Vec<Range<usize>>,
}

impl<'a> Module<'a> {
    /// Finds the LLVM IR, if there is any, and the functions.
    pub fn parse(source: &'a Source<'_>) -> Result<Self, MirError> {
        let mut module = Self { path: &source.path, text: &source.text, ir: None, functions: Vec::new() };
        module.split().map_err(|fault| module.locate(fault))?;
        Ok(module)
    }

    fn split(&mut self) -> Parsed<()> {
        let text = self.text;
        if u32::try_from(text.len()).is_err() {
            return fault(0..0, "a MIR file may be at most 4 GiB long");
        }
        let mut markers: Vec<_> =
            ["\n---", "\n..."].iter().flat_map(|marker| find_markers(text, marker)).collect();
        markers.sort_unstable();
        let mut start = 0;
        for end in markers.into_iter().chain([text.len()]) {
            let mut content = Node::new(text, start..end).content();
            if content.eat("|") {
                if self.ir.is_some() || !self.functions.is_empty() {
                    return fault(content.at - 1..content.at, "LLVM IR may stand only in the first document");
                }
                content.next_line();
                self.ir = Some(LlvmIr::scan(content)?);
            } else if !content.is_done() {
                self.functions.push(start..end);
            }
            start = end + "---".len();
        }
        if self.ir.is_none() && self.functions.is_empty() {
            return fault(0..0, "the file is empty: it has neither LLVM IR nor a function");
        }
        self.check_names()
    }

    /// A function whose name cannot be found is refused when it is read.
    fn check_names(&self) -> Parsed<()> {
        let mut names = FxHashSet::default();
        for span in &self.functions {
            let mut entries = Node::new(self.text, span.clone()).entries().map_while(Result::ok);
            let Some(name) = entries.find(|entry| entry.key == "name").map(|entry| entry.value) else {
                continue;
            };
            if let Some(name_before) = names.replace(name.scalar()) {
                return fault(name.span(), format!("there is a function `{name_before}` already"));
            }
        }
        Ok(())
    }

    /// The triple that the LLVM IR states.
    pub fn triple(&self) -> Option<&'a str> {
        Some(self.ir.as_ref()?.triple.as_ref()?.0).filter(|triple| !triple.is_empty())
    }

    /// An error that points at the triple, or at the start of a file that has none.
    pub fn triple_error(&self, message: impl Into<String>) -> MirError {
        let span = self.ir.as_ref().and_then(|ir| ir.triple.clone()).map_or(0..0, |triple| triple.1);
        self.locate(Fault::new(span, message))
    }

    /// Whether the LLVM IR's attributes name a feature.
    pub fn mentions_feature(&self, name: &str) -> bool {
        self.ir.as_ref().is_some_and(|ir| ir.mentions_feature(name))
    }

    /// The number of functions.
    pub fn function_count(&self) -> usize {
        self.functions.len()
    }

    /// The length of a function's text in bytes.
    pub fn function_size(&self, index: usize) -> usize {
        self.functions[index].len()
    }

    /// The text between a function and the one before it; after the last, the rest of the file.
    pub fn text_before(&self, index: usize) -> &'a str {
        let start = index.checked_sub(1).map_or(0, |previous| self.functions[previous].end);
        &self.text[start..self.functions.get(index).map_or(self.text.len(), |function| function.start)]
    }

    /// Reads a function. `spare` is a body that is no longer needed, whose memory is reused.
    pub fn read(
        &self,
        index: usize,
        selection: &Selection,
        spare: Option<Body>,
    ) -> Result<(Body, FunctionText<'a>), MirError> {
        read::function(self, index, selection, spare).map_err(|fault| self.locate(fault))
    }

    /// Gives a pass's failure its place in the file.
    pub fn explain(&self, error: &Error, body: &Body, text: &FunctionText<'_>) -> MirError {
        let start = text.position(body, error.place());
        let end = Cursor::new(self.text, start..self.text.len()).line_end();
        self.locate(Fault::new(start..end, error.to_string()))
    }

    fn locate(&self, fault: Fault) -> MirError {
        fault.locate(self.path, self.text)
    }
}

/// Where lines begin with a marker, which is given with the line break before it.
fn find_markers(text: &str, marker: &str) -> Vec<usize> {
    let first = text.starts_with(&marker[1..]).then_some(0);
    let finder = Finder::new(marker);
    let others = finder.find_iter(text.as_bytes()).map(|newline| newline + 1);
    let stands_alone = |&start: &usize| text.as_bytes().get(start + 3).is_none_or(u8::is_ascii_whitespace);
    first.into_iter().chain(others).filter(stands_alone).collect()
}
