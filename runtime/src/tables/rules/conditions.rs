//! When a rule applies.

use crate::tables::{FeatureId, HwModeId};

/// An index into [`Rules::conditions`](super::Rules::conditions).
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct ConditionId(pub u16);

/// A rule and its condition.
#[derive(Clone, Copy, Debug)]
pub struct Guarded<Rule> {
    /// When the rule applies.
    pub when: ConditionId,
    /// The rule.
    pub rule: Rule,
}

/// A question about the subtarget or the function.
#[derive(Debug)]
pub enum Condition {
    /// All of these hold.
    All(&'static [ConditionId]),
    /// One of these holds.
    Any(&'static [ConditionId]),
    /// This does not hold.
    Not(ConditionId),
    /// The feature is on.
    Feature(FeatureId),
    /// The subtarget is in this mode.
    HwMode(HwModeId),
    /// The function has the attribute, with one of the values if any are listed.
    Attribute(&'static str, &'static [&'static str]),
    /// The function's frame is of this kind.
    Frame(FrameCondition),
}

/// A question about a function's frame.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FrameCondition {
    /// The function calls others.
    MakesCalls,
    /// The prologue aligns the stack further.
    RealignsStack,
    /// A register points at the frame.
    UsesFramePointer,
    /// A third register points at the locals, since neither the stack nor the frame pointer can.
    UsesBasePointer,
}
