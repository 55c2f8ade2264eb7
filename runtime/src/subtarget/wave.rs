//! The wave table that applies to a subtarget.

use super::Subtarget;
use crate::ir::Function;
use crate::tables::Target;
use crate::tables::rules::{ExecComparisons, Wave, WaveTable};

impl Subtarget {
    /// The lane masks of this size of wave, if the target has waves.
    pub fn wave_table(&self) -> Option<&'static WaveTable> {
        self.applying(self.tables().rules().wave_tables).next()
    }

    /// The comparisons that narrow exec, if this processor should use any.
    pub fn exec_comparisons(&self) -> Option<&'static ExecComparisons> {
        self.applying(self.tables().rules().exec_comparisons).next()
    }
}

impl<T: Target> Function<T> {
    /// The lane masks of the function's size of wave, if the target has waves.
    pub fn wave(&self) -> Option<Wave<T>> {
        self.subtarget().wave_table().map(Wave::new)
    }
}
