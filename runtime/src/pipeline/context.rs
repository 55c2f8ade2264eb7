//! What passes share.

use super::{Analyses, Decisions};
use crate::ir::StackSlot;
use crate::tables::VirtReg;

/// What outlives a pass: cached analyses, statistics and printed text.
#[derive(Default)]
pub struct Context {
    /// The analyses of the function at hand.
    pub analyses: Analyses,
    /// What passes such as `print<live-intervals>` have written.
    pub printed: String,
    /// If this is set, each run of the greedy allocator and its rewriter adds what it decided.
    pub decisions: Option<Vec<Decisions>>,
    /// While `decisions` is set, the fast allocator leaves here the value of each slot that it made.
    pub(crate) slot_owners: Vec<(StackSlot, VirtReg)>,
    /// While decisions are recorded, the function as the rewriter's second round found it, if it had one.
    pub(crate) second_round_input: Option<crate::ir::Body>,
    statistics: Vec<(&'static str, u64)>,
}

impl Context {
    /// Adds to a statistic, named as `pass.what`. Call it once for a function, not for each event.
    pub fn count(&mut self, name: &'static str, amount: u64) {
        if amount == 0 {
            return;
        }
        match self.statistics.iter_mut().find(|statistic| statistic.0 == name) {
            Some(statistic) => statistic.1 += amount,
            None => self.statistics.push((name, amount)),
        }
    }

    /// The statistics that are not zero, summed over all functions so far.
    pub fn statistics(&self) -> &[(&'static str, u64)] {
        &self.statistics
    }
}
