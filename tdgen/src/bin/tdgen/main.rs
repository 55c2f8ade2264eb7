//! The `tdgen` command.

mod describe;
mod explain;
mod generate;
mod help;
mod input;
mod json;
mod new;
mod progress;
mod records;

use std::io::{self, BufWriter, StdoutLock, Write};
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use tdgen::Error;

/// TableGen for compiler backends written in Rust.
#[derive(Parser)]
#[command(name = "tdgen", version, after_help = help::COMMAND)]
enum Command {
    #[command(after_help = help::RECORDS)]
    Records(records::Options),
    #[command(after_help = help::EXPLAIN)]
    Explain(explain::Options),
    #[command(after_help = help::DESCRIBE)]
    Describe(describe::Options),
    #[command(after_help = help::GENERATE)]
    Generate(generate::Options),
    #[command(after_help = help::NEW)]
    New(new::Options),
}

/// Why the command stops.
enum Failure {
    /// The input is faulty: status 1.
    Input(Error),
    /// An option names what the target lacks: status 2.
    Usage(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

fn main() -> ExitCode {
    let (status, error) = match run(Command::parse()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Input(error)) => (1, error),
        Err(Failure::Usage(error)) => (2, error),
    };
    report(&error);
    ExitCode::from(status)
}

fn run(command: Command) -> Result<(), Failure> {
    match command {
        Command::Records(options) => records::run(&options)?,
        Command::Explain(options) => explain::run(&options)?,
        Command::Describe(options) => describe::run(&options)?,
        Command::Generate(options) => generate::run(&options)?,
        Command::New(options) => new::run(&options)?,
    }
    Ok(())
}

/// Writes an error or a warning to standard error, in colour if that is a terminal.
fn report(diagnostic: &tdgen::Diagnostic) {
    // There is nowhere left to say that this failed.
    let _ = writeln!(anstream::stderr(), "{}", diagnostic.styled());
}

/// Writes to standard output. A reader that stops early, as `head` does, is no fault.
fn print(write: impl FnOnce(&mut BufWriter<StdoutLock<'static>>) -> io::Result<()>) -> Result<(), Error> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let write = || write(&mut out).and_then(|()| out.flush());
    // Whatever reads a pipe may be drawing on the terminal itself.
    let goes_to_file = Path::new("/dev/stdout").is_file();
    match if goes_to_file { progress::during("writing", write) } else { write() } {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}
