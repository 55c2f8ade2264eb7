//! The llc-like command, for any list of targets.
//!
//! ```no_run
//! use tdgen_runtime::{AnyTarget, driver};
//!
//! fn main() -> std::process::ExitCode {
//!     driver::main(&[AnyTarget::of::<tdgen_x86::X86>()])
//! }
//! ```

mod options;
mod progress;
mod select;
mod stopwatch;
mod summary;
mod work;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use annotate_snippets::{Group, Level, Renderer};

use self::options::{FileType, Options};
use crate::assembly;
use crate::mir::{MirError, Module, Source};
use crate::report::Report;
use crate::subtarget::AnyTarget;

/// Why the command stops.
enum Failure {
    /// The command line is wrong: status 2.
    Usage(String),
    /// A file cannot be read or written: status 1.
    Io(String),
    /// The input is faulty: status 1.
    Input(MirError),
}

impl From<MirError> for Failure {
    fn from(error: MirError) -> Self {
        Self::Input(error)
    }
}

impl Failure {
    fn usage(error: impl ToString) -> Self {
        Self::Usage(error.to_string())
    }
}

/// Runs the command with the process's arguments.
pub fn main(targets: &[AnyTarget]) -> ExitCode {
    run(targets, std::env::args_os())
}

/// Runs the command with these arguments, of which the first is the command's own name.
pub fn run(targets: &[AnyTarget], arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let options = match Options::from_arguments(arguments.into_iter().map(Into::into)) {
        Ok(options) => options,
        Err(error) => {
            let _ = error.print();
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let titled =
        |message: &str| Renderer::styled().render(&[Group::with_title(Level::ERROR.primary_title(message))]);
    let (status, message) = match compile(targets, &options) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (2, titled(&message)),
        Err(Failure::Io(message)) => (1, titled(&message)),
        Err(Failure::Input(error)) => (1, error.styled()),
    };
    let _ = writeln!(anstream::stderr(), "{message}");
    ExitCode::from(status)
}

fn compile(targets: &[AnyTarget], options: &Options) -> Result<(), Failure> {
    let start = Instant::now();
    let (path, bytes) = read_input(&options.input)?;
    let source = Source::from_bytes(&path, &bytes)?;
    let module = Module::parse(&source)?;
    let splitting = start.elapsed();

    let job = select::job(targets, options, &module)?;
    let (mut outputs, mut summary) = job.run(&module, options)?;
    summary.add_time(summary::PARSE, splitting);

    if let Some(page) = &options.report {
        let mut report = Report::default();
        outputs.iter_mut().for_each(|output| report.append(std::mem::take(&mut output.report)));
        let title = options.input.file_name().filter(|_| !is_standard_stream(&options.input));
        write_output(
            Some(page),
            [&*report.html(&title.map_or(path.as_str().into(), |name| name.to_string_lossy()))].into_iter(),
        )?;
    }

    let start = Instant::now();
    let (first, last) = match options.filetype {
        FileType::Mir => ("", module.text_before(outputs.len())),
        FileType::Asm => (assembly::file_start(job.tables), assembly::file_end(job.tables)),
    };
    let before = |index| if options.filetype == FileType::Mir { module.text_before(index) } else { "" };
    let functions = outputs.iter().enumerate().flat_map(|(index, output)| [before(index), &output.text]);
    write_output(options.output.as_deref(), [first].into_iter().chain(functions).chain([last]))?;
    summary.add_time(summary::PRINT, start.elapsed());

    let mut remarks: String = outputs.iter().map(|output| &*output.printed).collect();
    remarks += &summary.render(options);
    let _ = io::stderr().write_all(remarks.as_bytes());
    Ok(())
}

fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

fn read_input(path: &Path) -> Result<(String, Vec<u8>), Failure> {
    let (name, bytes) = if is_standard_stream(path) {
        let mut bytes = Vec::new();
        ("<stdin>".to_owned(), io::stdin().read_to_end(&mut bytes).map(|_| bytes))
    } else {
        (path.display().to_string(), fs::read(path))
    };
    let bytes = bytes.map_err(|error| Failure::Io(format!("cannot read {name}: {error}")))?;
    Ok((name, bytes))
}

fn write_output<'a>(path: Option<&Path>, pieces: impl Iterator<Item = &'a str>) -> Result<(), Failure> {
    fn write_all<'a>(to: impl Write, mut pieces: impl Iterator<Item = &'a str>) -> io::Result<()> {
        let mut to = BufWriter::with_capacity(1 << 16, to);
        pieces.try_for_each(|piece| to.write_all(piece.as_bytes()))?;
        to.flush()
    }
    let Some(path) = path.filter(|path| !is_standard_stream(path)) else {
        return match write_all(io::stdout().lock(), pieces) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::Io(format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        };
    };
    let failure = |error| Failure::Io(format!("cannot write {}: {error}", path.display()));
    write_all(File::create(path).map_err(failure)?, pieces).map_err(|error| {
        if path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
            let _ = fs::remove_file(path);
        }
        failure(error)
    })
}
