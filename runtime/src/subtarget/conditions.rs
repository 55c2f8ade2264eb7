//! Evaluates the conditions of rules.

use crate::ir::{AttributeKey, Body};
use crate::tables::rules::{Condition, ConditionId, FrameCondition, Guarded, Rules};
use crate::tables::{FeatureId, HwModeId, IdSet};

/// Whether each condition holds.
pub(super) struct Truths {
    holds: Vec<bool>,
    /// The conditions that ask about the function. The generator allows at most 64.
    questions: Vec<(AttributeKey<'static>, &'static [&'static str])>,
}

/// The answers of one function to the questions that rules can ask.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct Answers {
    /// A bit for each of `Truths::questions`.
    pub questions: u64,
    pub frame: FrameShape,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub(super) struct FrameShape {
    makes_calls: bool,
    realigns: bool,
    has_frame_pointer: bool,
    has_base_pointer: bool,
}

impl FrameShape {
    pub const COUNT: usize = 16;

    pub fn index(self) -> usize {
        let bits = [self.makes_calls, self.realigns, self.has_frame_pointer, self.has_base_pointer];
        bits.into_iter().fold(0, |index, bit| index << 1 | usize::from(bit))
    }

    fn of(body: &Body, stack_alignment: u32) -> Self {
        let frame = &body.frame;
        let has = |key| body.attribute(key).is_some();
        let wants_realignment =
            frame.max_alignment > stack_alignment || has("stackrealign") || has("alignstack");
        let realigns = wants_realignment && !has("no-realign-stack");
        let asks_for_pointer = match body.attribute("frame-pointer") {
            None | Some("none") => false,
            Some("non-leaf-no-reserve") => frame.makes_calls,
            Some(_) => true,
        };
        Self {
            makes_calls: frame.makes_calls,
            realigns,
            has_frame_pointer: asks_for_pointer
                || realigns
                || frame.has_dynamic_stack
                || frame.needs_frame_address,
            has_base_pointer: realigns && frame.has_dynamic_stack,
        }
    }

    pub fn is(self, condition: FrameCondition) -> bool {
        match condition {
            FrameCondition::MakesCalls => self.makes_calls,
            FrameCondition::RealignsStack => self.realigns,
            FrameCondition::UsesFramePointer => self.has_frame_pointer,
            FrameCondition::UsesBasePointer => self.has_base_pointer,
        }
    }
}

impl Truths {
    pub fn of_subtarget(rules: &Rules, features: &IdSet<FeatureId>, mode: HwModeId) -> Self {
        Self::evaluate(rules, features, mode, Answers::default())
    }

    pub fn evaluate(rules: &Rules, features: &IdSet<FeatureId>, mode: HwModeId, answers: Answers) -> Self {
        let mut truths = Self { holds: Vec::with_capacity(rules.conditions.len()), questions: Vec::new() };
        for condition in rules.conditions {
            let holds = match *condition {
                Condition::All(parts) => parts.iter().all(|&part| truths.holds(part)),
                Condition::Any(parts) => parts.iter().any(|&part| truths.holds(part)),
                Condition::Not(negated) => !truths.holds(negated),
                Condition::Feature(feature) => features.contains(feature),
                Condition::HwMode(wanted) => wanted == mode,
                Condition::Frame(shape) => answers.frame.is(shape),
                Condition::Attribute(key, values) => {
                    truths.questions.push((AttributeKey::new(key), values));
                    answers.questions >> (truths.questions.len() - 1) & 1 != 0
                }
            };
            truths.holds.push(holds);
        }
        truths
    }

    pub fn ask(&self, body: &Body, stack_alignment: u32) -> Answers {
        let mut questions = 0;
        let asked = if body.attributes().next().is_some() { &self.questions[..] } else { &[] };
        for (index, &(key, values)) in asked.iter().enumerate() {
            let holds =
                body.attribute_by_key(key).is_some_and(|value| values.is_empty() || values.contains(&value));
            questions |= u64::from(holds) << index;
        }
        Answers { questions, frame: FrameShape::of(body, stack_alignment) }
    }

    #[inline]
    pub fn holds(&self, condition: ConditionId) -> bool {
        self.holds[usize::from(condition.0)]
    }

    pub fn applying<Rule>(&self, rules: &'static [Guarded<Rule>]) -> impl Iterator<Item = &'static Rule> {
        rules.iter().filter(|guarded| self.holds(guarded.when)).map(|guarded| &guarded.rule)
    }
}
