//! Hardware modes, features and processors, as data.

use std::ops::Index;

use smallvec::SmallVec;

use super::{FeatureId, HwModeId};
use crate::records::RecordId;

/// A variant of the machine in which sizes and operand classes may differ.
#[derive(Clone, Debug)]
pub struct HwMode {
    /// The def's name. The first mode is `DefaultMode`, and the others follow by name.
    pub name: String,
    /// The def, if there is one.
    pub record: Option<RecordId>,
}

/// A value that may depend on the hardware mode. Index it with any [`HwModeId`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ByMode<T>(SmallVec<[T; 1]>);

/// A `SubtargetFeature`. Features are sorted by [`Self::name`].
#[derive(Clone, Debug)]
pub struct Feature {
    /// The spelling for `-mattr`.
    pub name: String,
    /// The def's name.
    pub def_name: String,
    /// The def.
    pub record: RecordId,
    /// `Desc`.
    pub description: String,
    /// The other features that it implies, directly or not. Sorted.
    pub implies: Vec<FeatureId>,
}

/// A `Processor`. Processors are sorted by [`Self::name`].
#[derive(Clone, Debug)]
pub struct Processor {
    /// The spelling for `-mcpu`.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// `Features` and all that they imply. Sorted.
    pub features: Vec<FeatureId>,
    /// `TuneFeatures` and all that they imply. Sorted.
    pub tune_features: Vec<FeatureId>,
}

impl<T> ByMode<T> {
    /// The same value in every mode.
    pub fn uniform(value: T) -> Self {
        Self(SmallVec::from_buf([value]))
    }

    /// The value, if it is the same in every mode.
    pub fn as_uniform(&self) -> Option<&T> {
        match self.0.as_slice() {
            [value] => Some(value),
            _ => None,
        }
    }

    /// One value if it is the same in every mode, or else one for each mode.
    pub fn values(&self) -> &[T] {
        &self.0
    }
}

impl<T: PartialEq> FromIterator<T> for ByMode<T> {
    /// Collects a value for each mode, in order.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut values: SmallVec<[T; 1]> = values.into_iter().collect();
        if values.windows(2).all(|pair| pair[0] == pair[1]) {
            values.truncate(1);
            values.shrink_to_fit();
        }
        Self(values)
    }
}

impl<T> Index<HwModeId> for ByMode<T> {
    type Output = T;

    fn index(&self, mode: HwModeId) -> &T {
        self.as_uniform().unwrap_or_else(|| &self.0[mode.index()])
    }
}
