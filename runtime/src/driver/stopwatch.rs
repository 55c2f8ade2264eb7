//! A thread's own time, without that in which the system ran others.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

/// Sums the time of one kind of work.
pub(super) struct Stopwatch {
    is_on: bool,
    elapsed: Duration,
    own: Duration,
}

impl Stopwatch {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, elapsed: Duration::ZERO, own: Duration::ZERO }
    }

    pub fn measure<T>(&mut self, work: impl FnOnce() -> T) -> T {
        if !self.is_on {
            return work();
        }
        let (cpu, wall) = (ThreadTime::now(), Instant::now());
        let result = work();
        let elapsed = wall.elapsed();
        self.elapsed += elapsed;
        // Reading the thread's clock is a system call, which that clock counts and the wall clock here does not.
        self.own += elapsed.min(cpu.elapsed());
        result
    }

    pub fn own(&self) -> Duration {
        self.own
    }

    /// The thread's own share of some of the elapsed time. That clock is too slow to read for each pass.
    pub fn share_of(&self, elapsed: Duration) -> Duration {
        if self.own < self.elapsed {
            elapsed.mul_f64(self.own.div_duration_f64(self.elapsed))
        } else {
            elapsed
        }
    }
}
