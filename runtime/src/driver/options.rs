//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, FromArgMatches, Parser, ValueEnum};

const EXAMPLES: &str = "\
Examples:
  tdgen-llc f.mir -o out.mir                         Allocate with the optimising allocator
  tdgen-llc f.mir -O0 --verify                       Allocate fast, and prove the result right
  tdgen-llc f.mir --filetype=asm -o f.s              Go on to assembly
  tdgen-llc f.mir --mtriple=riscv64 --mattr=+m,+v    Name the target, if the file does not
  tdgen-llc f.mir --passes='print<live-intervals>'   Run passes of your choice
  llc -stop-before=livevars f.ll -o - | tdgen-llc -  Take a function from LLVM

The exit status is 0 for success, 1 for faulty input and 2 for wrong usage.";

/// Allocates registers and runs other machine passes on LLVM's MIR text.
#[derive(Parser)]
#[command(name = "tdgen-llc", version, args_override_self = true)]
pub(super) struct Options {
    /// The MIR file, or - for standard input
    #[arg(value_name = "FILE.mir")]
    pub input: PathBuf,
    /// Where to write the result [default: standard output]
    #[arg(short, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// What to write. For asm, the standard passes go on to expand pseudo-instructions and build the frame
    #[arg(long, value_name = "TYPE", default_value = "mir")]
    pub filetype: FileType,
    /// The target's triple [default: the one in the file]
    #[arg(long, value_name = "TRIPLE")]
    pub mtriple: Option<String>,
    /// The processor of functions that name none
    #[arg(long, value_name = "CPU")]
    pub mcpu: Option<String>,
    /// Features to switch on or off, such as +avx2,-bmi
    #[arg(long, value_name = "FEATURES", allow_hyphen_values = true)]
    pub mattr: Vec<String>,
    /// 0 for the fast allocator; 1 to 3 for the optimising one
    #[arg(short = 'O', value_name = "LEVEL", default_value_t = 2, value_parser = clap::value_parser!(u8).range(0..=3))]
    pub level: u8,
    /// The passes to run instead of the standard ones, separated by commas
    #[arg(long, value_name = "LIST")]
    pub passes: Option<String>,
    /// The allocators of the standard pipeline, such as 'regallocfast<filter=sgpr>,greedy<filter=vgpr>'
    #[arg(long, value_name = "LIST", conflicts_with = "passes")]
    pub regalloc_npm: Option<String>,
    /// Check the input and each pass's output, and prove that allocation keeps every value
    #[arg(long)]
    pub verify: bool,
    /// Print what the passes counted
    #[arg(long)]
    pub stats: bool,
    /// Write a page with each function's live ranges, register pressure and spills
    #[arg(long, value_name = "FILE.html")]
    pub report: Option<PathBuf>,
    /// Print each pass's seconds, summed over threads
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true, default_missing_value = "text")]
    pub time_passes: Option<TimeFormat>,
    /// The most threads to use [default: one for each core]
    #[arg(short = 'j', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub threads: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum FileType {
    Mir,
    Asm,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum TimeFormat {
    Text,
    Json,
}

impl Options {
    /// Long options may have one dash, as `llc`'s do.
    pub fn from_arguments(arguments: impl Iterator<Item = OsString>) -> Result<Self, clap::Error> {
        const OF_LLC: &[&str] = &[
            "-filetype",
            "-mtriple",
            "-mcpu",
            "-mattr",
            "-passes",
            "-regalloc-npm",
            "-stats",
            "-time-passes",
            "-verify",
        ];
        // A target of the user's own has this command under another name.
        let mut arguments = arguments.peekable();
        let name = arguments.peek().and_then(|path| Path::new(path).file_stem()?.to_str()).unwrap_or("llc");
        let command = Self::command().after_help(EXAMPLES.replace("tdgen-llc", name));
        let matches = command.try_get_matches_from(arguments.map(|argument| match argument.to_str() {
            Some(text) if text.split('=').next().is_some_and(|name| OF_LLC.contains(&name)) => {
                format!("-{text}").into()
            }
            _ => argument,
        }))?;
        Self::from_arg_matches(&matches)
    }
}
