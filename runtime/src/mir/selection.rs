//! Which subtarget each function of a file gets.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::subtarget::{AnyTarget, Subtarget, UnknownName};

/// The subtargets of a file's functions.
///
/// As with `llc`, a function's `target-cpu` wins over the given processor, and the given features
/// win over its `target-features`, of which those that the target lacks are ignored.
pub struct Selection {
    default: Arc<Subtarget>,
    /// `None` if attributes have no say.
    given: Option<Given>,
    known: Mutex<FxHashMap<(String, String), Arc<Subtarget>>>,
}

struct Given {
    triple: String,
    processor: String,
    features: String,
}

impl Selection {
    /// Subtargets from each function's attributes and from these settings, any of which may be empty.
    pub fn new(
        target: AnyTarget,
        triple: &str,
        processor: &str,
        features: &str,
    ) -> Result<Self, UnknownName> {
        let default = Subtarget::select(target, triple, processor, features)?;
        let given = Given { triple: triple.into(), processor: processor.into(), features: features.into() };
        Ok(Self { given: Some(given), ..Self::only(&default) })
    }

    /// One subtarget for every function.
    pub fn only(subtarget: &Arc<Subtarget>) -> Self {
        Self { default: Arc::clone(subtarget), given: None, known: Mutex::default() }
    }

    pub(super) fn select(&self, processor: &str, features: &str) -> Result<Arc<Subtarget>, UnknownName> {
        let has_attributes = !processor.is_empty() || !features.is_empty();
        let Some(given) = self.given.as_ref().filter(|_| has_attributes) else {
            return Ok(Arc::clone(&self.default));
        };
        let key = (processor.to_owned(), features.to_owned());
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(subtarget) = known.get(&key) {
            return Ok(Arc::clone(subtarget));
        }
        let tables = self.default.tables();
        let stands = tables.find_processor(processor).is_some() || given.processor.is_empty();
        let processor = if stands { processor } else { &given.processor };
        let is_known =
            |item: &&str| tables.find_feature(item.trim().trim_start_matches(['+', '-'])).is_some();
        let features: Vec<_> = features.split(',').filter(is_known).chain([&*given.features]).collect();
        let target = self.default.target().clone();
        let subtarget = Subtarget::select(target, &given.triple, processor, &features.join(","))?;
        Ok(Arc::clone(known.entry(key).or_insert(subtarget)))
    }
}
