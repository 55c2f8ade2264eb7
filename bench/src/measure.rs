//! Clocks. Each figure is the best of a few runs, since noise only ever adds.

use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// After this long, a measurement is not repeated.
const PATIENCE: Duration = Duration::from_secs(5);

/// What a process took.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub time: Duration,
    pub peak_bytes: u64,
}

impl std::ops::AddAssign for Cost {
    /// One after the other.
    fn add_assign(&mut self, other: Self) {
        self.time += other.time;
        self.peak_bytes = self.peak_bytes.max(other.peak_bytes);
    }
}

/// Runs a command that has to succeed.
pub fn run(command: &mut Command) -> Result<Output> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    Ok(output)
}

/// The wall time and peak resident memory of a command, whose output is dropped.
pub fn process(command: &mut Command) -> Result<Cost> {
    // A child of this process would inherit its peak, so GNU time stands between them.
    let mut watched = Command::new("time");
    watched.arg("--format=%M").arg(command.get_program()).args(command.get_args()).stdout(Stdio::null());
    let start = Instant::now();
    let remarks = String::from_utf8(run(&mut watched)?.stderr)?;
    let first = start.elapsed();
    let kibibytes: u64 = remarks.lines().last().context("time printed nothing")?.parse()?;
    let time = if first > PATIENCE { first } else { call(|| run(command.stdout(Stdio::null())))? };
    Ok(Cost { time, peak_bytes: kibibytes << 10 })
}

/// The least of up to five measurements. Slow ones are repeated less.
pub fn best(mut measure: impl FnMut() -> Result<Duration>) -> Result<Duration> {
    let (start, mut least) = (Instant::now(), Duration::MAX);
    for _ in 0..5 {
        least = least.min(measure()?);
        if start.elapsed() > PATIENCE {
            break;
        }
    }
    Ok(least)
}

/// The time of some work.
pub fn call<T>(mut work: impl FnMut() -> Result<T>) -> Result<Duration> {
    each(&[()], |()| work())
}

/// The time of some work on a fresh copy of each input. Making the copy is not counted, and leaves it
/// in the processor's cache, where a compiler's last step would have.
pub fn each<Input: Clone, T>(
    inputs: &[Input],
    mut work: impl FnMut(&mut Input) -> Result<T>,
) -> Result<Duration> {
    best(|| {
        let mut total = Duration::ZERO;
        for mut input in inputs.iter().cloned() {
            let start = Instant::now();
            let result = std::hint::black_box(work(&mut input)?);
            total += start.elapsed();
            drop(result);
        }
        Ok(total)
    })
}
