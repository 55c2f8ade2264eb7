//! When a rule applies.

use rustc_hash::FxHashMap;

use crate::Error;
use crate::model::{FeatureId, HwModeId, Model};
use crate::records::{Record, RecordId};

/// The runtime keeps a function's answers in one word.
const MAX_ATTRIBUTE_CONDITIONS: usize = 64;
const MAX_NESTING: usize = 100;

/// An index into [`Rules::conditions`](super::Rules::conditions).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConditionId(pub u16);

impl ConditionId {
    /// The condition of a rule that has none.
    pub const ALWAYS: Self = Self(0);
}

/// A rule and its condition.
#[derive(Clone, Debug)]
pub struct Guarded<Rule> {
    /// When the rule applies.
    pub when: ConditionId,
    /// The rule.
    pub rule: Rule,
}

/// A question about the subtarget or the function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    /// `WhenAll`.
    All(Vec<ConditionId>),
    /// `WhenAny`.
    Any(Vec<ConditionId>),
    /// `WhenNot`.
    Not(ConditionId),
    /// `WithFeature`.
    Feature(FeatureId),
    /// `InHwMode`.
    HwMode(HwModeId),
    /// `WithAttribute`: the key and the values.
    Attribute(String, Vec<String>),
    /// A `FrameCondition`.
    Frame(FrameCondition),
}

/// A question about a function's frame. Each is named as its def.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FrameCondition {
    /// The function calls others.
    MakesCalls,
    /// The prologue aligns the stack further.
    RealignsStack,
    /// A register points at the frame.
    UsesFramePointer,
    /// A third register points at the locals.
    UsesBasePointer,
}

/// The distinct conditions so far.
pub(super) struct Conditions {
    list: Vec<Condition>,
    asks_about_function: Vec<bool>,
    ids: FxHashMap<Condition, ConditionId>,
    of_record: FxHashMap<RecordId, ConditionId>,
    nesting: usize,
}

impl Conditions {
    pub fn new() -> Self {
        let always = Condition::All(Vec::new());
        Self {
            ids: FxHashMap::from_iter([(always.clone(), ConditionId::ALWAYS)]),
            list: vec![always],
            asks_about_function: vec![false],
            of_record: FxHashMap::default(),
            nesting: 0,
        }
    }

    pub fn into_list(self) -> Vec<Condition> {
        self.list
    }

    pub fn asks_about_function(&self, condition: ConditionId) -> bool {
        self.asks_about_function[usize::from(condition.0)]
    }

    pub fn all_of(&mut self, model: &Model, parts: Vec<Record<'_>>) -> Result<ConditionId, Error> {
        match parts[..] {
            [] => Ok(ConditionId::ALWAYS),
            [only] => self.read(model, only),
            [first, ..] => {
                let parts = self.read_each(model, parts)?;
                self.intern(Condition::All(parts), first)
            }
        }
    }

    fn read_each(&mut self, model: &Model, parts: Vec<Record<'_>>) -> Result<Vec<ConditionId>, Error> {
        parts.into_iter().map(|part| self.read(model, part)).collect()
    }

    fn read(&mut self, model: &Model, record: Record<'_>) -> Result<ConditionId, Error> {
        if let Some(&id) = self.of_record.get(&record.record_id()) {
            return Ok(id);
        }
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(
                record.error(format!("this condition contains itself, or nests over {MAX_NESTING} deep"))
            );
        }
        let condition = match record.name() {
            "MakesCalls" => Condition::Frame(FrameCondition::MakesCalls),
            "RealignsStack" => Condition::Frame(FrameCondition::RealignsStack),
            "UsesFramePointer" => Condition::Frame(FrameCondition::UsesFramePointer),
            "UsesBasePointer" => Condition::Frame(FrameCondition::UsesBasePointer),
            _ if record.is_a("WhenAll") => Condition::All(self.read_each(model, record.get("Conditions")?)?),
            _ if record.is_a("WhenAny") => Condition::Any(self.read_each(model, record.get("Conditions")?)?),
            _ if record.is_a("WhenNot") => Condition::Not(self.read(model, record.get("Negated")?)?),
            _ if record.is_a("WithFeature") => Condition::Feature(model.feature_of(record.get("Feature")?)?),
            _ if record.is_a("InHwMode") => Condition::HwMode(model.hw_mode_of(record.get("Mode")?)?),
            _ if record.is_a("WithAttribute") => {
                Condition::Attribute(record.get("Key")?, record.get("Values")?)
            }
            _ => {
                let help = "derive it from WithFeature, InHwMode, WithAttribute, WhenAll, WhenAny or WhenNot";
                return Err(record.error("this condition asks nothing that tdgen knows").with_help(help));
            }
        };
        self.nesting -= 1;
        let id = self.intern(condition, record)?;
        self.of_record.insert(record.record_id(), id);
        Ok(id)
    }

    fn intern(&mut self, condition: Condition, at: Record<'_>) -> Result<ConditionId, Error> {
        if let Some(&id) = self.ids.get(&condition) {
            return Ok(id);
        }
        let is_attribute = |condition: &&Condition| matches!(condition, Condition::Attribute(..));
        if is_attribute(&&condition)
            && self.list.iter().filter(is_attribute).count() == MAX_ATTRIBUTE_CONDITIONS
        {
            return Err(at.error(format!(
                "rules can ask at most {MAX_ATTRIBUTE_CONDITIONS} questions about attributes"
            )));
        }
        let too_many = |_| at.error(format!("rules can have at most {} distinct conditions", u16::MAX));
        let id = ConditionId(self.list.len().try_into().map_err(too_many)?);
        self.asks_about_function.push(match &condition {
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().any(|&part| self.asks_about_function(part))
            }
            Condition::Not(negated) => self.asks_about_function(*negated),
            Condition::Feature(_) | Condition::HwMode(_) => false,
            Condition::Attribute(..) | Condition::Frame(_) => true,
        });
        self.ids.insert(condition.clone(), id);
        self.list.push(condition);
        Ok(id)
    }
}

/// Whether each condition holds for a function that answers no to every question.
pub(super) fn evaluate(conditions: &[Condition], features: &[FeatureId], mode: HwModeId) -> Vec<bool> {
    let mut truths: Vec<bool> = Vec::with_capacity(conditions.len());
    for condition in conditions {
        let holds = |part: &ConditionId| truths[usize::from(part.0)];
        truths.push(match condition {
            Condition::All(parts) => parts.iter().all(holds),
            Condition::Any(parts) => parts.iter().any(holds),
            Condition::Not(negated) => !holds(negated),
            Condition::Feature(feature) => features.contains(feature),
            Condition::HwMode(wanted) => *wanted == mode,
            Condition::Attribute(..) | Condition::Frame(_) => false,
        });
    }
    truths
}
