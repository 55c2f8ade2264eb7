//! `tdgen describe`.

use clap::{Args, ValueEnum};
use tdgen::Error;
use tdgen::describe::Description;
use tdgen::model::{HwModeId, Model};

use crate::Failure;
use crate::input::Input;

/// Show a target's registers, classes and instructions, with all that is derived from them
#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    input: Input,
    /// The processor
    #[arg(long, value_name = "NAME")]
    mcpu: Option<String>,
    /// Features to turn on or off, such as +avx2,-bmi
    #[arg(long, value_name = "LIST", allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The hardware mode, in place of the one that the target's rules choose
    #[arg(long, value_name = "NAME")]
    hw_mode: Option<String>,
    /// What to write
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// A listing
    Text,
    /// Every fact, for programs
    Json,
    /// One page with the register file, the classes and the instructions
    Html,
}

pub fn run(options: &Options) -> Result<(), Failure> {
    let records = options.input.load()?;
    let model = crate::progress::during("deriving the target", || Model::derive(records))?;
    model.rules.warnings.iter().for_each(crate::report);
    let mode =
        options.hw_mode.as_deref().map(|name| find_mode(&model, name)).transpose().map_err(Failure::Usage)?;
    let subtarget = model
        .subtarget(options.mcpu.as_deref().unwrap_or(""), &options.mattr.join(","), mode)
        .map_err(Failure::Usage)?;
    let description = Description::new(&model, records, subtarget);
    crate::print(|out| match options.format {
        Format::Text => description.write_text(out),
        Format::Json => description.write_json(out),
        Format::Html => description.write_html(out),
    })?;
    Ok(())
}

fn find_mode(model: &Model, name: &str) -> Result<HwModeId, Error> {
    model.find_hw_mode(name).ok_or_else(|| {
        let known: Vec<_> = model.hw_modes.iter().map(|mode| mode.name.as_str()).collect();
        Error::new(format!("{} has no hardware mode `{name}`", model.name))
            .with_note(format!("its modes are {}", known.join(", ")))
    })
}
