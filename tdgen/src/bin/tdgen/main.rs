//! The `tdgen` command.

mod describe;
mod explain;
mod generate;
mod input;
mod json;
mod records;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::process::ExitCode;

use clap::Parser;
use tdgen::Error;

/// TableGen for compiler backends written in Rust.
#[derive(Parser)]
#[command(name = "tdgen", version)]
enum Command {
    Records(records::Options),
    Explain(explain::Options),
    Describe(describe::Options),
    Generate(generate::Options),
}

fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Records(options) => records::run(&options),
        Command::Explain(options) => explain::run(&options),
        Command::Describe(options) => describe::run(&options),
        Command::Generate(options) => generate::run(&options),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            report(&error);
            ExitCode::FAILURE
        }
    }
}

/// Writes an error or a warning to standard error, in colour if that is a terminal.
fn report(diagnostic: &tdgen::Diagnostic) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(anstream::stderr(), "{}", diagnostic.styled());
}

/// Writes to standard output. A reader that stops early, as `head` does, is no fault.
fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
