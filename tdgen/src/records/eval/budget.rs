//! Keeps evaluation within [`limits`].

use super::fault::fail;
use super::{Evaluator, Result};
use crate::limits;
use crate::records::store::{RecordData, Val};

/// Steps between two looks at the memory in use.
const AUDIT_INTERVAL: i64 = 1 << 18;

pub(super) struct Budget {
    until_audit: i64,
    steps_left: i64,
    max_bytes: usize,
    pub depth: usize,
    pub loop_depth: usize,
    /// Held by drafts that are not defs yet.
    pub draft_bytes: usize,
}

impl Budget {
    pub fn new(source_bytes: usize) -> Self {
        let steps_left = (limits::STEPS + limits::STEPS_PER_BYTE * source_bytes as u64) as i64;
        let max_bytes = limits::MEMORY_BYTES + limits::MEMORY_BYTES_PER_BYTE * source_bytes;
        Budget { until_audit: AUDIT_INTERVAL, steps_left, max_bytes, depth: 0, loop_depth: 0, draft_bytes: 0 }
    }
}

/// Refuses a `what`, such as "list", of more than `limit` `units`.
pub(super) fn check_size(what: &str, size: impl TryInto<usize>, limit: usize, units: &str) -> Result<usize> {
    match size.try_into() {
        Ok(size) if size <= limit => Ok(size),
        _ => fail!("a {what} may have at most {limit} {units}"),
    }
}

pub(super) fn check_length(length: impl TryInto<usize>) -> Result<usize> {
    check_size("list", length, limits::LIST_LENGTH, "elements")
}

pub(super) fn check_width(width: impl TryInto<usize>) -> Result<usize> {
    check_size("`bits` value", width, limits::BITS_WIDTH, "bits")
}

impl Evaluator<'_> {
    #[inline]
    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.budget.until_audit -= steps as i64;
        if self.budget.until_audit < 0 { self.audit() } else { Ok(()) }
    }

    /// Refuses a value that could not be walked or printed in reasonable stack and time.
    #[inline]
    pub(super) fn check_node(&self, value: Val) -> Result<Val> {
        let node = self.store.values.node(value);
        if usize::from(node.depth) > limits::VALUE_DEPTH {
            fail!("values nest more than {} deep", limits::VALUE_DEPTH);
        }
        check_size("value", node.weight, limits::VALUE_PARTS, "parts").map(|_| value)
    }

    #[cold]
    fn audit(&mut self) -> Result<()> {
        self.budget.steps_left -= AUDIT_INTERVAL - self.budget.until_audit;
        self.budget.until_audit = AUDIT_INTERVAL;
        if self.budget.steps_left < 0 {
            fail!("evaluation takes more than {} million steps", limits::STEPS / 1_000_000);
        }
        let store = &self.store;
        let bytes = store.symbols.bytes_used()
            + store.values.bytes_used()
            + store.layouts.bytes_used()
            + store.ancestries.bytes_used()
            + store.origins.bytes_used()
            + store.field_values.len() * size_of::<Val>()
            + store.records.len() * (size_of::<RecordData>() + 24)
            + (self.instances.len() + self.field_casts.len()) * 40
            + self.scratch.len() * size_of::<Val>()
            + self.merges.bytes_used
            + self.budget.draft_bytes;
        if bytes > self.budget.max_bytes {
            fail!("the records take more than {} MiB", self.budget.max_bytes >> 20);
        }
        Ok(())
    }
}
