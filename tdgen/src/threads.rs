//! Two steps at once.

use std::{panic, thread};

/// Runs `here` on this thread and `beside` on another.
pub(crate) fn side_by_side<A, B: Send>(
    here: impl FnOnce() -> A,
    beside: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(beside);
        (here(), other.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}
