//! `tdgen explain`.

use std::io::{self, Write};

use anstream::{AutoStream, ColorChoice};
use tdgen::records::{Record, Records};
use tdgen::{Diagnostic, Error};

use crate::input::Input;

/// Show where a record came from, or what gave one of its fields its value
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// A def or class, and perhaps one of its fields
    #[arg(value_name = "RECORD[.FIELD]")]
    subject: String,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let (record, field) = find(options.input.load()?, &options.subject)?;
    if let Some(field) = field {
        let notes = record.explain_field(field)?;
        return crate::print(|out| notes.iter().try_for_each(|note| write_note(out, note)));
    }
    crate::print(|out| {
        write_note(out, &record.explain())?;
        for field in record.fields() {
            write!(out, "  {} = {}", field.name, field.value)?;
            record.field_location(field.name).map_or(Ok(()), |location| write!(out, "  // {location}"))?;
            writeln!(out)?;
        }
        Ok(())
    })
}

/// A def's name may itself hold a dot, so the whole subject is tried first.
fn find<'a>(records: &'a Records, subject: &'a str) -> Result<(Record<'a>, Option<&'a str>), Error> {
    let named = |name| records.def(name).or_else(|| records.class(name));
    let (name, field) = match subject.rsplit_once('.') {
        Some((name, field)) if named(subject).is_none() => (name, Some(field)),
        _ => (subject, None),
    };
    named(name).map(|record| (record, field)).ok_or_else(|| {
        Error::new(format!("cannot find a def or class named `{name}`"))
            .with_suggestion(name, records.defs().chain(records.classes()).map(Record::name))
    })
}

fn write_note(out: &mut impl Write, note: &Diagnostic) -> io::Result<()> {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => writeln!(out, "{note}\n"),
        _ => writeln!(out, "{}\n", note.styled()),
    }
}
