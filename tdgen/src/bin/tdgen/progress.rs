//! A spinner on the terminal, once the command has run for a second.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

static START: LazyLock<Instant> = LazyLock::new(Instant::now);

/// Runs `work`, which must not write to the terminal, and leaves the line clear.
pub fn during<T>(activity: &'static str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let start = *START;
    thread::scope(|scope| {
        let (_is_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let goes_on = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY.saturating_sub(start.elapsed()).max(TICK)) {
                let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})");
                let spinner = ProgressBar::new_spinner()
                    .with_style(style.expect("the template is valid"))
                    .with_message(activity)
                    .with_elapsed(start.elapsed());
                spinner.tick();
                while goes_on(TICK) {
                    spinner.tick();
                }
                spinner.finish_and_clear();
            }
        });
        work()
    })
}
