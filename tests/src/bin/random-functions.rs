//! Long campaigns of random functions, and the means to run a reproducer again.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use tdgen_runtime::{OptLevel, driver};
use tdgen_tests::random::{Campaign, Palette};

/// Takes random functions through an allocator and the checker, and prints a reproducer for each kind of fault.
#[derive(Parser)]
enum Command {
    /// Run a campaign
    Run {
        allocator: Allocator,
        /// How many functions, over all palettes
        count: u64,
        /// The seed of the first
        #[arg(long, default_value_t = 0)]
        seed: u64,
        /// Only these: tiny, x86, rv32e, rvv, gfx900, gfx90a, gfx1100
        #[arg(long, value_delimiter = ',')]
        only: Vec<String>,
        /// Stop after this many faults
        #[arg(long, default_value_t = 20)]
        faults: usize,
    },
    /// Act as tdgen-llc, with the tiny target too
    #[command(disable_help_flag = true)]
    Llc {
        #[arg(allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
}

#[derive(Clone, ValueEnum)]
enum Allocator {
    Fast,
    Greedy,
}

fn main() -> ExitCode {
    let mut palettes = Palette::all();
    let (level, seeds, most_faults) = match Command::parse() {
        Command::Llc { arguments } => {
            let targets: Vec<_> = palettes.iter().map(|palette| palette.subtarget.target().clone()).collect();
            return driver::run(&targets, ["llc".into()].into_iter().chain(arguments));
        }
        Command::Run { allocator, count, seed, only, faults } => {
            palettes.retain(|palette| only.is_empty() || only.iter().any(|name| name == palette.name));
            (
                if let Allocator::Fast = allocator { OptLevel::O0 } else { OptLevel::O2 },
                seed..seed + count,
                faults,
            )
        }
    };
    if palettes.is_empty() {
        eprintln!("there is no such palette");
        return ExitCode::from(2);
    }
    // The reproducer has the message, and shrinking repeats the panic many times.
    let report_panic = std::panic::take_hook();
    let places = std::sync::Mutex::new(std::collections::BTreeSet::new());
    std::panic::set_hook(Box::new(move |panic| {
        if places.lock().is_ok_and(|mut places| places.insert(panic.location().map(ToString::to_string))) {
            report_panic(panic);
        }
    }));

    let mut campaigns: Vec<_> = palettes.iter().map(|palette| Campaign::new(palette, level)).collect();
    let (mut faults, mut tried) = (BTreeMap::<String, usize>::new(), 0);
    for seed in seeds {
        tried += 1;
        let Err(failure) = campaigns[seed as usize % palettes.len()].run(seed) else { continue };
        let count = faults.entry(failure.kind()).or_default();
        *count += 1;
        if *count == 1 {
            println!("{failure}");
        }
        if faults.values().sum::<usize>() >= most_faults {
            break;
        }
    }
    faults.iter().for_each(|(kind, count)| println!("# {count} times: {kind}"));
    let inst_count: usize = campaigns.iter().map(|campaign| campaign.inst_count).sum();
    println!("# {tried} functions, {inst_count} instructions, {} faults", faults.values().sum::<usize>());
    if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
