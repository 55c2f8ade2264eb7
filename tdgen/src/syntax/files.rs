//! Finds files and reads them as text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::{Place, Source};
use crate::{Error, limits};

/// Where `include` looks.
#[derive(Clone, Debug)]
pub(crate) struct SearchPath {
    pub dirs: Vec<PathBuf>,
    /// Whether the including file's directory comes first, not last.
    pub beside_first: bool,
    /// Names and texts. The last of a name counts.
    pub embedded: Vec<(String, Cow<'static, str>)>,
}

/// The files of one program.
pub(crate) struct Files<'p> {
    search_path: &'p SearchPath,
    texts: FxHashMap<PathBuf, Arc<str>>,
    /// Those that came from disk, in the order of their first reading.
    pub read: Vec<PathBuf>,
}

impl Source {
    /// A program's first file, given as text.
    pub fn from_text(name: &str, text: &str) -> Source {
        Source::new(name.to_owned(), decode(text.as_bytes()))
    }
}

/// Gives the same text for a file however an editor saved it: with a byte-order mark, as UTF-16,
/// or with any line ends.
fn decode(bytes: &[u8]) -> Arc<str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

impl<'p> Files<'p> {
    pub fn new(search_path: &'p SearchPath) -> Self {
        Files { search_path, texts: FxHashMap::default(), read: Vec::new() }
    }

    pub fn open(&mut self, path: &Path) -> Result<Source, Error> {
        let name = path.display().to_string();
        let text = self.text(path).map_err(|error| Error::new(format!("cannot read `{name}`: {error}")))?;
        Ok(Source::new(name, text))
    }

    pub fn include(&mut self, name: &str, at: Place) -> Result<Source, Error> {
        let SearchPath { dirs, beside_first, embedded } = self.search_path;
        if let Some((_, text)) = embedded.iter().rfind(|(known, _)| known == name) {
            return Ok(Source::from_text(name, text).included_at(at));
        }
        let beside = Path::new(&at.source.name).parent();
        let mut dirs: Vec<&Path> =
            [Path::new("")].into_iter().chain(dirs.iter().map(PathBuf::as_path)).collect();
        if let Some(beside) = beside {
            dirs.insert(if *beside_first { 0 } else { dirs.len() }, beside);
        }
        let found = dirs.iter().map(|dir| dir.join(name)).find(|path| path.is_file());
        match found.ok_or_else(|| self.not_found(name, &dirs)).and_then(|path| self.open(&path)) {
            Ok(source) => Ok(source.included_at(at)),
            Err(error) => Err(error.with_label(at, "")),
        }
    }

    fn text(&mut self, path: &Path) -> io::Result<Arc<str>> {
        if let Some(text) = self.texts.get(path) {
            return Ok(text.clone());
        }
        let file = File::open(path)?;
        let limit = limits::SOURCE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
        file.take(limit).read_to_end(&mut bytes)?;
        if bytes.len() > limits::SOURCE_BYTES {
            return Err(io::Error::other(format!("it is larger than {} MiB", limits::SOURCE_BYTES >> 20)));
        }
        self.read.push(path.to_owned());
        Ok(self.texts.entry(path.to_owned()).or_insert(decode(&bytes)).clone())
    }

    fn not_found(&self, name: &str, dirs: &[&Path]) -> Error {
        let mut shown: Vec<String> = Vec::new();
        let mut candidates: Vec<String> = self.search_path.embedded.iter().map(|it| it.0.clone()).collect();
        let folder = Path::new(name).parent().unwrap_or(Path::new(""));
        for &dir in dirs {
            let dir = if dir.as_os_str().is_empty() { Path::new(".") } else { dir };
            let quoted = format!("`{}`", dir.display());
            if !shown.contains(&quoted) {
                shown.push(quoted);
            }
            let entries = dir.join(folder).read_dir().into_iter().flatten().flatten();
            candidates.extend(entries.map(|entry| folder.join(entry.file_name()).display().to_string()));
        }
        Error::new(format!("cannot find the included file `{name}`"))
            .with_note(format!("looked in {}", shown.join(", ")))
            .with_suggestion(name, candidates.iter().map(String::as_str))
    }
}
