//! From a target's rules to the answers that one function needs.
//!
//! A [`Subtarget`] is a target with a processor and features. A [`Machine`] is a subtarget as one
//! function sees it: its reserved registers, allocation orders, and the code for copies and spills.
//! Functions that give the same answers to the rules' conditions share one.

mod cache;
mod conditions;
mod copy;
mod exec_mask;
mod expand;
mod grain;
mod hooks;
mod machine;
mod parts;
mod rewrite;
mod shelter;
mod spill;
mod stencil;
mod strips;
mod system;
mod template;
mod wave;

use std::fmt;
use std::sync::{Arc, OnceLock};

pub(crate) use self::strips::Strip;
pub(crate) use self::system::check_system;
pub use hooks::{AnyTarget, Hooks, Restrictions};
pub use machine::{ClassInfo, Machine};
pub use parts::{ClassParts, Part};
pub use rewrite::RewritePlan;
pub(crate) use spill::OPAQUE_INST;
pub use spill::{SlotPart, SpillPlan};

use self::cache::MachineCache;
use self::conditions::Truths;
use crate::suggest::did_you_mean;
use crate::tables::rules::{ExecutionMask, Guarded};
use crate::tables::{FeatureId, HwModeId, IdSet, PhysReg, ProcessorId, Tables, Target};

/// A target with a processor and features. Make it once and share it between functions and threads.
pub struct Subtarget {
    target: AnyTarget,
    /// Empty if none was given.
    pub(crate) triple: String,
    processor: Option<ProcessorId>,
    features: IdSet<FeatureId>,
    hw_mode: HwModeId,
    truths: Truths,
    execution_mask: Option<&'static ExecutionMask>,
    narrowed: Vec<(PhysReg, PhysReg)>,
    constant_regs: OnceLock<Vec<PhysReg>>,
    stack_alignment: u32,
    machines: MachineCache,
}

/// A name that the target does not know.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct UnknownName(String);

impl fmt::Display for UnknownName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for UnknownName {}

impl UnknownName {
    fn new<'a>(tables: &Tables, kind: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Self {
        Self(format!("{} has no {kind} `{name}`{}", tables.name(), did_you_mean(name, known)))
    }
}

impl Subtarget {
    /// The subtarget for a processor and a feature list such as `"+avx2,-bmi"`. Either may be empty.
    ///
    /// A target that serves several architectures takes the one whose features the processor has.
    pub fn new<T: Target + Hooks>(processor: &str, features: &str) -> Result<Arc<Self>, UnknownName> {
        Self::select(AnyTarget::of::<T>(), "", processor, features)
    }

    /// As [`Subtarget::new`], for a target chosen at run time and, unless it is empty, a triple.
    pub fn select(
        target: AnyTarget,
        triple: &str,
        processor: &str,
        features: &str,
    ) -> Result<Arc<Self>, UnknownName> {
        let tables = target.tables();
        let rules = tables.rules();
        let processors =
            (0..tables.processor_count()).map(|index| tables.processor_name(ProcessorId::new(index)));
        let processor = match (processor, tables.find_processor(processor)) {
            ("" | "generic", None) => None,
            (_, None) => return Err(UnknownName::new(tables, "processor", processor, processors)),
            (_, found) => found,
        };
        let architecture = if triple.is_empty() {
            let has = |feature| processor.is_none_or(|id| tables.processor_features(id).contains(feature));
            let fitting =
                rules.architectures.iter().find(|architecture| architecture.features.iter().all(has));
            fitting.or(rules.architectures.first())
        } else {
            let names = rules.architectures.iter().map(|architecture| architecture.name);
            let unknown = || UnknownName::new(tables, "triple", triple, names);
            Some(target.architecture(triple).ok_or_else(unknown)?)
        };
        let processor = processor.or(architecture.and_then(|architecture| architecture.default_processor));

        let mut on = IdSet::new();
        let given = architecture.map_or(&[][..], |architecture| architecture.features);
        for &feature in given.iter().chain(processor.map_or(&[][..], |id| tables.processor_features(id))) {
            switch_on(tables, &mut on, feature);
        }
        for item in features.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let name = item.trim_start_matches(['+', '-']);
            let all = (0..tables.feature_count()).map(FeatureId::new);
            let Some(feature) = tables.find_feature(name) else {
                return Err(UnknownName::new(tables, "feature", name, all.map(|id| tables.feature_name(id))));
            };
            if item.starts_with('-') {
                for other in
                    all.filter(|&other| other == feature || tables.implied_features(other).contains(&feature))
                {
                    on.remove(other);
                }
            } else {
                switch_on(tables, &mut on, feature);
            }
        }

        let modeless = Truths::of_subtarget(rules, &on, HwModeId::DEFAULT);
        let hw_mode = modeless.applying(rules.hw_modes).next().copied().unwrap_or(HwModeId::DEFAULT);
        let truths = Truths::of_subtarget(rules, &on, hw_mode);
        let execution_mask = truths.applying(rules.execution_masks).next();
        let narrowed = truths.applying(rules.narrowed_implicit_regs).copied().collect();
        let stack_shape = truths.applying(rules.stack_shapes).next();
        Ok(Arc::new(Self {
            constant_regs: OnceLock::new(),
            target,
            triple: triple.to_owned(),
            processor,
            features: on,
            hw_mode,
            truths,
            execution_mask,
            narrowed,
            stack_alignment: stack_shape.map_or(machine::UNLIMITED_ALIGNMENT, |shape| shape.1),
            machines: MachineCache::default(),
        }))
    }

    /// The target.
    #[inline]
    pub fn target(&self) -> &AnyTarget {
        &self.target
    }

    /// The target's tables.
    #[inline]
    pub fn tables(&self) -> &'static Tables {
        self.target.tables()
    }

    /// The processor, unless the target has no default and none was given.
    pub fn processor(&self) -> Option<ProcessorId> {
        self.processor
    }

    /// Whether a feature is on.
    #[inline]
    pub fn has_feature(&self, feature: impl Into<FeatureId>) -> bool {
        self.features.contains(feature.into())
    }

    /// The hardware mode, on which operand classes and sizes depend.
    #[inline]
    pub fn hw_mode(&self) -> HwModeId {
        self.hw_mode
    }

    /// The mask under which instructions run, if the target has one.
    #[inline]
    pub fn execution_mask(&self) -> Option<&'static ExecutionMask> {
        self.execution_mask
    }

    /// The register that instructions use where their opcode lists `reg` as an implicit operand.
    #[inline]
    pub fn implicit_reg(&self, reg: PhysReg) -> PhysReg {
        self.narrowed.iter().find(|(wide, _)| *wide == reg).map_or(reg, |&(_, narrow)| narrow)
    }

    /// The rules that apply, if every question about the function is answered with no.
    pub fn applying<Rule>(&self, rules: &'static [Guarded<Rule>]) -> impl Iterator<Item = &'static Rule> {
        self.truths.applying(rules)
    }
}

impl fmt::Debug for Subtarget {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tables = self.tables();
        let processor = self.processor.map_or("generic", |id| tables.processor_name(id));
        write!(formatter, "{} {processor}", tables.name())?;
        self.features.iter().try_for_each(|feature| write!(formatter, " +{}", tables.feature_name(feature)))
    }
}

fn switch_on(tables: &Tables, on: &mut IdSet<FeatureId>, feature: FeatureId) {
    on.insert(feature);
    on.extend(tables.implied_features(feature).iter().copied());
}
