//! `tdgen records`.

use std::io::Write;

use tdgen::Error;

use crate::input::Input;

/// Print every class and def of a TableGen file
#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// What to print
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// As llvm-tblgen -print-records
    Text,
    /// As llvm-tblgen -dump-json
    Json,
    /// Nothing: only check the file
    None,
}

pub fn run(options: &Options) -> Result<(), Error> {
    let records = options.input.load()?;
    crate::print(|out| match options.format {
        Format::Text => write!(out, "{records}"),
        // Serializing recurses as deep as values nest, which a main thread's stack may not allow.
        Format::Json => stacker::grow(32 << 20, || crate::json::write(out, records)),
        Format::None => Ok(()),
    })
}
