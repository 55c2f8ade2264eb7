//! A bar on the terminal, once the functions have taken a second.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Runs `work`, which counts in `done` up to `total` and must not write to the terminal, and leaves the line clear.
pub(super) fn during(done: &AtomicUsize, total: usize, work: impl FnOnce()) {
    thread::scope(|scope| {
        let (_is_working, finished) = mpsc::channel::<()>();
        let show = move || {
            let goes_on = |wait| finished.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if goes_on(DELAY) {
                let style =
                    ProgressStyle::with_template("{spinner} [{bar:30}] {pos}/{len} functions ({elapsed})");
                let style = style.expect("the template is valid").progress_chars("=> ");
                let bar = ProgressBar::new(total as u64).with_style(style).with_elapsed(DELAY);
                while goes_on(TICK) {
                    bar.set_position(done.load(Ordering::Relaxed) as u64);
                    bar.tick();
                }
                bar.finish_and_clear();
            }
        };
        if io::stderr().is_terminal() {
            // The work goes on without a bar if no thread can be had.
            drop(thread::Builder::new().spawn_scoped(scope, show));
        }
        work();
    });
}
