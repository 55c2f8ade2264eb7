//! Subtarget features and processors.

use super::storage::Lists;
use super::*;

#[doc(hidden)]
pub struct FeatureTables {
    pub implied: Lists<FeatureId>,
    pub of_processor: Lists<FeatureId>,
}

/// Features and processors.
impl Tables {
    /// The other features that `feature` turns on, directly or not, in ascending order.
    #[inline]
    pub fn implied_features(&self, feature: FeatureId) -> &'static [FeatureId] {
        self.features.implied.get(feature.index())
    }

    /// The features of `processor`, with all that they imply, in ascending order.
    #[inline]
    pub fn processor_features(&self, processor: ProcessorId) -> &'static [FeatureId] {
        self.features.of_processor.get(processor.index())
    }
}
