//! The machines that a subtarget's functions have needed so far.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::conditions::{Answers, FrameShape};
use super::{Machine, Restrictions, Subtarget};

/// A JIT may give every function its own restrictions; it must not leak a machine for each.
const MAX_CACHED: usize = 256;

#[derive(Default)]
pub(super) struct MachineCache {
    /// For functions with nothing special but their frame, and whether spills are opaque. These need no lock.
    usual: [[OnceLock<Arc<Machine>>; 2]; FrameShape::COUNT],
    others: RwLock<FxHashMap<(Answers, Restrictions), Arc<Machine>>>,
}

impl MachineCache {
    #[inline(always)]
    pub fn get(&self, subtarget: &Subtarget, answers: Answers, restrictions: Restrictions) -> Arc<Machine> {
        let new = |restrictions: &Restrictions| Arc::new(Machine::new(subtarget, answers, restrictions));
        if answers.questions == 0 && restrictions.limits_nothing() {
            let usual = &self.usual[answers.frame.index()][usize::from(restrictions.has_opaque_spills)];
            return Arc::clone(usual.get_or_init(|| new(&restrictions)));
        }
        let key = (answers, restrictions);
        if let Some(machine) = self.others.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return Arc::clone(machine);
        }
        let machine = new(&key.1);
        let mut others = self.others.write().unwrap_or_else(PoisonError::into_inner);
        if others.len() >= MAX_CACHED {
            others.clear();
        }
        Arc::clone(others.entry(key).or_insert(machine))
    }
}
