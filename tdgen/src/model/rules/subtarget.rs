//! The rules that choose a subtarget, and what they give for one processor.

use super::{Guarded, Reader, conditions, has_unit_in, units_of};
use crate::Error;
use crate::model::{ClassId, FeatureId, FixedBitSet, HwModeId, Model, OpcodeId, ProcessorId, RegId};
use crate::records::Record;

/// The records of `rules/Subtargets.td`.
#[derive(Clone, Debug, Default)]
pub struct SubtargetRules {
    /// `TripleArchitecture`.
    pub architectures: Vec<Architecture>,
    /// `SelectHwMode`.
    pub hw_modes: Vec<Guarded<HwModeId>>,
    /// `DwarfNumbersColumn`.
    pub dwarf_columns: Vec<Guarded<u8>>,
    /// `StackShape`: the pointer and the alignment.
    pub stack_shapes: Vec<Guarded<(RegId, u32)>>,
    /// `NarrowedImplicitReg`: the wide register and the narrow one.
    pub narrowed_implicit_regs: Vec<Guarded<(RegId, RegId)>>,
    /// `ExecutionMask`.
    pub execution_masks: Vec<Guarded<ExecutionMask>>,
}

/// A `TripleArchitecture`.
#[derive(Clone, Debug)]
pub struct Architecture {
    /// The first part of the triple.
    pub name: String,
    /// The processor if none is given.
    pub default_processor: Option<ProcessorId>,
    /// Features that are on for every processor.
    pub features: Vec<FeatureId>,
    /// The systems that the frames and the assembly do not serve.
    pub foreign_systems: Vec<String>,
}

/// An `ExecutionMask`.
#[derive(Clone, Debug)]
pub struct ExecutionMask {
    /// The register that holds the mask.
    pub exec: RegId,
    /// The units that have a value for each lane.
    pub per_lane_units: FixedBitSet,
    /// A move of a mask that may stand among the terminators.
    pub mov_term: Option<OpcodeId>,
    /// Sorted opcodes that work the same under any mask.
    pub ignore_exec: Vec<OpcodeId>,
}

impl SubtargetRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let model = reader.model;
        Ok(Self {
            architectures: reader.each("TripleArchitecture", |_, rule| architecture(model, rule))?,
            hw_modes: reader.of_subtarget("SelectHwMode", |_, rule| model.hw_mode_of(rule.get("Mode")?))?,
            dwarf_columns: reader.of_subtarget("DwarfNumbersColumn", |_, rule| rule.get("Column"))?,
            stack_shapes: reader.of_subtarget("StackShape", |reader, rule| {
                let alignment: u32 = rule.get("Alignment")?;
                if !alignment.is_power_of_two() {
                    return Err(rule.field_error("Alignment", "the stack's alignment must be a power of two"));
                }
                Ok((reader.reg(rule, "Pointer")?, alignment))
            })?,
            narrowed_implicit_regs: reader.of_subtarget("NarrowedImplicitReg", |reader, rule| {
                Ok((reader.reg(rule, "Wide")?, reader.reg(rule, "Narrow")?))
            })?,
            execution_masks: reader.of_subtarget("ExecutionMask", |reader, rule| {
                let mut ignore_exec = reader.opcodes(rule, "IgnoreExec")?;
                ignore_exec.sort();
                Ok(ExecutionMask {
                    exec: reader.reg(rule, "Exec")?,
                    per_lane_units: units_of(model, &reader.regs(rule, "PerLane")?),
                    mov_term: rule
                        .get::<Option<Record>>("MovTerm")?
                        .map(|def| model.opcode_of(def))
                        .transpose()?,
                    ignore_exec,
                })
            })?,
        })
    }
}

fn architecture(model: &Model, rule: Record<'_>) -> Result<Architecture, Error> {
    let default_processor = match rule.get("DefaultProcessor")? {
        "" => None,
        name => Some(processor(model, name).map_err(|error| error.with_record(rule, "named here"))?),
    };
    let features = rule.get::<Vec<Record>>("Features")?.into_iter().map(|feature| model.feature_of(feature));
    Ok(Architecture {
        name: rule.get("Name")?,
        default_processor,
        features: features.collect::<Result<_, _>>()?,
        foreign_systems: rule.get("ForeignSystems")?,
    })
}

fn processor(model: &Model, name: &str) -> Result<ProcessorId, Error> {
    let known = model.processors.iter().map(|processor| processor.name.as_str());
    let unknown =
        || Error::new(format!("{} has no processor `{name}`", model.name)).with_suggestion(name, known);
    model.find_processor(name).ok_or_else(unknown)
}

/// What the rules give for one processor, in a function that answers no to every question.
#[derive(Clone, Debug)]
pub struct Subtarget<'a> {
    /// The features that are on.
    pub features: Vec<FeatureId>,
    /// The hardware mode.
    pub hw_mode: HwModeId,
    model: &'a Model,
    truths: Vec<bool>,
}

impl Model {
    /// The subtarget for a processor and a feature list such as `"+avx2,-bmi"`; either may be empty.
    /// A `hw_mode` replaces the one that the rules choose.
    pub fn subtarget(
        &self,
        cpu: &str,
        feature_list: &str,
        hw_mode: Option<HwModeId>,
    ) -> Result<Subtarget<'_>, Error> {
        let rules = &self.rules;
        let given = match cpu {
            "" | "generic" => self.find_processor(cpu),
            name => Some(processor(self, name)?),
        };
        let has = |feature| given.is_none_or(|id| self[id].features.contains(feature));
        let architectures = &rules.subtargets.architectures;
        let architecture =
            architectures.iter().find(|it| it.features.iter().all(has)).or(architectures.first());
        let processor = given.or(architecture.and_then(|architecture| architecture.default_processor));

        let with_implied = |&feature: &FeatureId| self[feature].implies.iter().copied().chain([feature]);
        let mut features: Vec<_> =
            architecture.iter().flat_map(|it| &it.features).flat_map(with_implied).collect();
        features.extend(processor.iter().flat_map(|&id| &self[id].features));
        for item in feature_list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let name = item.trim_start_matches(['+', '-']);
            let known = self.features.iter().map(|feature| feature.name.as_str());
            let unknown =
                || Error::new(format!("{} has no feature `{name}`", self.name)).with_suggestion(name, known);
            let feature = self.find_feature(name).ok_or_else(unknown)?;
            if item.starts_with('-') {
                features.retain(|other| with_implied(other).all(|implied| implied != feature));
            } else {
                features.extend(with_implied(&feature));
            }
        }
        features.sort();
        features.dedup();

        let truths = conditions::evaluate(&rules.conditions, &features, HwModeId::DEFAULT);
        let mut subtarget = Subtarget { features, hw_mode: HwModeId::DEFAULT, model: self, truths };
        let chosen = subtarget.applying(&rules.subtargets.hw_modes).next().copied();
        subtarget.hw_mode = hw_mode.or(chosen).unwrap_or(HwModeId::DEFAULT);
        subtarget.truths = conditions::evaluate(&rules.conditions, &subtarget.features, subtarget.hw_mode);
        Ok(subtarget)
    }
}

impl<'a> Subtarget<'a> {
    /// The rules that apply.
    pub fn applying<'r, Rule>(&self, rules: &'r [Guarded<Rule>]) -> impl Iterator<Item = &'r Rule> {
        rules.iter().filter(|guarded| self.truths[usize::from(guarded.when.0)]).map(|guarded| &guarded.rule)
    }

    /// The registers that are never allocated, unless the description has no rule on that.
    pub fn reserved(&self) -> Option<Vec<RegId>> {
        let (model, rules) = (self.model, &self.model.rules.allocation);
        let stack_shapes = &model.rules.subtargets.stack_shapes;
        if rules.reserved.is_empty() && rules.budgets.is_empty() && stack_shapes.is_empty() {
            return None;
        }
        let mut roots: Vec<_> = model.reg_ids().filter(|&reg| model[reg].is_constant).collect();
        roots.extend(self.applying(stack_shapes).next().map(|&(pointer, _)| pointer));
        let mut alone = Vec::new();
        for rule in self.applying(&rules.reserved) {
            if rule.with_overlaps { &mut roots } else { &mut alone }.extend(&rule.regs);
        }
        let budgets: Vec<_> = self.applying(&rules.budgets).collect();
        let mut over_budget = Vec::new();
        for (index, budget) in budgets.iter().enumerate() {
            if budgets[..index].iter().all(|earlier| earlier.name != budget.name) {
                over_budget.extend(budget.regs.iter().skip(budget.count as usize));
            }
        }
        let (units, over_budget) = (units_of(model, &roots), units_of(model, &over_budget));
        // A budget counts only registers that an instruction can name.
        let is_over_budget = |reg: RegId| !model[reg].is_artificial && has_unit_in(model, reg, &over_budget);
        let is_reserved =
            |&reg: &RegId| has_unit_in(model, reg, &units) || is_over_budget(reg) || alone.contains(&reg);
        Some(model.reg_ids().filter(is_reserved).collect())
    }

    /// The registers that the function preserves, unless the description has no rule on that.
    pub fn callee_saved(&self) -> Option<&'a [RegId]> {
        let rules = &self.model.rules.allocation.callee_saved;
        rules.first()?;
        Some(self.applying(rules).next().map_or(&[], Vec::as_slice))
    }

    /// The order that replaces a class's own, if there is one.
    pub fn allocation_order(&self, class: ClassId) -> Option<&'a [RegId]> {
        let mut orders = self.applying(&self.model.rules.allocation.orders);
        orders.find(|order| order.0 == class).map(|order| order.1.as_slice())
    }

    /// The column of `DwarfNumbers` that counts.
    pub fn dwarf_column(&self) -> u8 {
        self.applying(&self.model.rules.subtargets.dwarf_columns).next().copied().unwrap_or(0)
    }

    /// The column of `CostPerUse` that counts.
    pub fn cost_column(&self) -> u8 {
        self.applying(&self.model.rules.allocation.cost_columns).next().copied().unwrap_or(0)
    }
}
