//! Shows a [`Model`] to people and to programs: as text, as JSON and as one HTML page.

mod html;
mod json;
mod spelling;
mod text;

use std::io::{self, Write};

use crate::model::rules::Subtarget;
use crate::model::{HwModeId, Model};
use crate::records::Records;

/// One subtarget of a model, ready to be written out.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    model: &'a Model,
    records: &'a Records,
    subtarget: Subtarget<'a>,
    mode: HwModeId,
}

impl<'a> Description<'a> {
    /// Describes `model`, which was derived from `records`, as one of its [`Model::subtarget`]s sees it.
    pub fn new(model: &'a Model, records: &'a Records, subtarget: Subtarget<'a>) -> Self {
        Self { model, records, mode: subtarget.hw_mode, subtarget }
    }

    /// Writes a listing with one entity to a line.
    pub fn write_text(&self, mut out: impl Write) -> io::Result<()> {
        text::write(self, &mut out)
    }

    /// Writes every fact as one JSON object, with one entity to a line.
    pub fn write_json(&self, mut out: impl Write) -> io::Result<()> {
        json::write(self, &mut out)
    }

    /// Writes a page that needs no other file.
    pub fn write_html(&self, mut out: impl Write) -> io::Result<()> {
        html::write(self, &mut out)
    }
}
