//! A compiler for a small language. The README has the language.

mod expressions;
mod riscv;
mod select;
mod statements;
mod syntax;
mod x86;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use tdgen_runtime::{OptLevel, Pipeline, Subtarget, assembly};

use crate::select::Select;
use crate::statements::Headings;
use crate::syntax::{Fault, Result, fault};

/// Compiles a program to assembly.
#[derive(Parser)]
struct Options {
    /// The program
    input: PathBuf,
    /// Where to write [default: standard output]
    #[arg(short)]
    output: Option<PathBuf>,
    #[arg(long, default_value = "x86")]
    target: Target,
    /// 0 for the fast allocator, 2 for the greedy one
    #[arg(short = 'O', default_value_t = 2)]
    level: u8,
    /// Check the code after every pass
    #[arg(long)]
    verify: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    X86,
    Riscv,
}

fn main() -> ExitCode {
    let options = Options::parse();
    let Err(error) = run(&options) else { return ExitCode::SUCCESS };
    match error.downcast::<Fault>() {
        Ok(fault) => eprintln!("{}", fault.with_path(&options.input.to_string_lossy())),
        Err(other) => eprintln!("{}: {other}", options.input.display()),
    }
    ExitCode::FAILURE
}

fn run(options: &Options) -> Result<()> {
    let source = std::fs::read_to_string(&options.input)?;
    let text = match options.target {
        Target::X86 => compile::<tdgen_x86::X86>(&source, options)?,
        Target::Riscv => compile::<tdgen_riscv::Riscv>(&source, options)?,
    };
    match &options.output {
        Some(path) => {
            std::fs::write(path, text).map_err(|error| format!("cannot write {}: {error}", path.display()))?
        }
        None => match io::stdout().write_all(text.as_bytes()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => return Err(error.into()),
            _ => {}
        },
    }
    Ok(())
}

fn compile<T: Select>(source: &str, options: &Options) -> Result<String> {
    let program = syntax::parse(source)?;
    let mut headings = Headings::new();
    for heading in &program {
        let name = heading.name.as_str();
        if headings.insert(name, heading).is_some() || ["print", "printf", "memset"].contains(&name) {
            return fault(&heading.name, "this name is taken");
        }
    }

    let subtarget = Subtarget::new::<T>(T::PROCESSOR, T::FEATURES)?;
    let pipeline =
        Pipeline::complete(if options.level == 0 { OptLevel::O0 } else { OptLevel::O2 }, T::TABLES)?;
    let mut pipeline = if options.verify { pipeline.verified() } else { pipeline };
    let mut text = [assembly::file_start(T::TABLES), expressions::DATA].concat();
    for heading in &program {
        if let Some(body) = heading.body.clone() {
            let mut function = statements::build::<T>(heading, body, &headings, &subtarget)?;
            pipeline.run(&mut function)?;
            assembly::write_function(&function, &mut text)?;
        }
    }
    Ok(text + assembly::file_end(T::TABLES))
}
