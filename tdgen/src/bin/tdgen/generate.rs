//! `tdgen generate`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, process};

use clap::Args;
use tdgen::Error;
use tdgen::emit::{self, HookSource};
use tdgen::model::Model;

use crate::input::Input;

/// Write a target's enums and tables as Rust
#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// Write to FILE instead of standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Make a method of a field of instructions, registers or register classes
    #[arg(long, value_name = "CLASS.FIELD", value_parser = class_and_field)]
    field: Vec<(String, String)>,
    /// Leave `impl Hooks` to the crate that includes the code
    #[arg(long)]
    own_hooks: bool,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let records = options.input.load()?;
    // Like the records, it is not worth freeing.
    let model =
        Box::leak(Box::new(crate::progress::during("deriving the target", || Model::derive(records))?));
    model.rules.warnings.iter().for_each(crate::report);
    let hooks = if options.own_hooks { HookSource::Own } else { HookSource::Defaults };
    let settings = emit::Options { hooks, fields: options.field.clone() };
    let code = crate::progress::during("generating", || emit::generate(records, model, &settings))?;
    match options.output.as_deref().filter(|path| *path != Path::new("-")) {
        Some(path) => replace(path, &code)
            .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display()))),
        None => crate::print(|out| out.write_all(code.as_bytes())),
    }
}

fn class_and_field(text: &str) -> Result<(String, String), &'static str> {
    let (class, field) = text.split_once('.').ok_or("expected CLASS.FIELD")?;
    Ok((class.to_owned(), field.to_owned()))
}

/// Writes all of `code` or nothing. A file that already holds it keeps its time stamp.
fn replace(path: &Path, code: &str) -> io::Result<()> {
    let path = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return fs::write(path, code),
        Ok(old) if old.len() == code.len() as u64 && fs::read(path)? == code.as_bytes() => return Ok(()),
        Ok(_) => path.canonicalize()?,
        Err(_) => path.to_owned(),
    };
    let partial = path.with_added_extension(format!("{}.partial", process::id()));
    fs::write(&partial, code).and_then(|()| fs::rename(&partial, &path)).inspect_err(|_| {
        // It may never have been made, and the first error is the one to tell.
        let _ = fs::remove_file(&partial);
    })
}
