//! The rules on which registers may be allocated.

use super::{Guarded, Reader, has_unit_in, units_of};
use crate::Error;
use crate::model::{ClassId, FixedBitSet, RegId};
use crate::records::Record;

/// The records of `rules/Allocation.td`.
#[derive(Clone, Debug, Default)]
pub struct AllocationRules {
    /// `ReservedRegs`. All that apply count.
    pub reserved: Vec<Guarded<Reserved>>,
    /// `RegisterBudget`.
    pub budgets: Vec<Guarded<Budget>>,
    /// `CalleeSaves`: the save list.
    pub callee_saved: Vec<Guarded<Vec<RegId>>>,
    /// `AllocationOrder`, also for the inferred classes that stem from the one it names.
    pub orders: Vec<Guarded<(ClassId, Vec<RegId>)>>,
    /// `CostPerUseColumn`.
    pub cost_columns: Vec<Guarded<u8>>,
    /// `AllocationFilter`.
    pub filters: Vec<Filter>,
    /// `SpillWeightScale`.
    pub spill_weight_scales: Vec<(ClassId, u32)>,
}

/// A `ReservedRegs`.
#[derive(Clone, Debug)]
pub struct Reserved {
    /// The registers.
    pub regs: Vec<RegId>,
    /// Whether all that overlaps them is reserved too.
    pub with_overlaps: bool,
}

/// A `RegisterBudget`.
#[derive(Clone, Debug)]
pub struct Budget {
    /// Its name.
    pub name: String,
    /// The registers.
    pub regs: Vec<RegId>,
    /// How many a function may use by default.
    pub count: u32,
}

/// An `AllocationFilter`.
#[derive(Clone, Debug)]
pub struct Filter {
    /// Its name.
    pub name: String,
    /// The classes that it lets through.
    pub classes: FixedBitSet,
    /// Its turn in the standard pipelines.
    pub stage: Option<u32>,
}

impl AllocationRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let model = reader.model;
        let orders = reader.guarded("AllocationOrder", orders)?.into_iter();
        let scales = reader.each("SpillWeightScale", |reader, rule| {
            let scale = rule.get("Scale")?;
            Ok(reader.classes(rule, "Classes")?.into_iter().map(|class| (class, scale)).collect::<Vec<_>>())
        })?;
        Ok(Self {
            reserved: reader.guarded("ReservedRegs", |reader, rule| {
                Ok(Reserved {
                    regs: reader.regs(rule, "Registers")?,
                    with_overlaps: rule.get("WithOverlaps")?,
                })
            })?,
            budgets: reader.guarded("RegisterBudget", |reader, rule| {
                Ok(Budget {
                    name: rule.get("Name")?,
                    regs: reader.regs(rule, "Registers")?,
                    count: rule.get("Count")?,
                })
            })?,
            callee_saved: reader.guarded("CalleeSaves", |_, rule| {
                Ok(model[model.reg_mask_of(rule.get("Saved")?)?].callee_saved.clone())
            })?,
            orders: orders
                .flat_map(|Guarded { when, rule }| rule.into_iter().map(move |rule| Guarded { when, rule }))
                .collect(),
            cost_columns: reader.guarded("CostPerUseColumn", |_, rule| rule.get("Column"))?,
            filters: filters(reader)?,
            spill_weight_scales: scales.concat(),
        })
    }
}

fn orders<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<Vec<(ClassId, Vec<RegId>)>, Error> {
    let model = reader.model;
    let (named, order) = (reader.class(rule, "Class")?, reader.regs(rule, "Registers")?);
    let is_member = |class: ClassId, reg: &RegId| model[class].member_set.contains(reg.index());
    if let Some(&stranger) = order.iter().find(|reg| !is_member(named, reg)) {
        let message = format!("`{}` is not a member of `{}`", model[stranger].name, model[named].name);
        return Err(rule.field_error("Registers", message));
    }
    let heirs = model.class_ids().filter(|&class| class == named || model[class].origin == named);
    Ok(heirs
        .map(|class| (class, order.iter().copied().filter(|reg| is_member(class, reg)).collect()))
        .collect())
}

fn filters(reader: &mut Reader<'_>) -> Result<Vec<Filter>, Error> {
    let model = reader.model;
    let (mut names, mut last_staged) = (vec!["all"], None);
    let filters = reader.each("AllocationFilter", |reader, rule| {
        let name: &str = rule.get("Name")?;
        if name.is_empty()
            || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
        {
            return Err(rule.field_error("Name", "a filter's name is made of letters, digits, `-` and `_`"));
        }
        if names.contains(&name) {
            return Err(rule.field_error("Name", format!("there is a filter `{name}` already")));
        }
        names.push(name);
        let (units, inverted) =
            (units_of(model, &reader.regs(rule, "Registers")?), rule.get::<bool>("Inverted")?);
        let overlaps =
            |class: ClassId| model[class].members.iter().any(|&reg| has_unit_in(model, reg, &units));
        let classes =
            model.class_ids().filter(|&class| overlaps(class) != inverted).map(ClassId::index).collect();
        let stage: Option<u32> = rule.get("Stage")?;
        last_staged = stage.map(|_| rule).or(last_staged);
        Ok(Filter { name: name.to_owned(), classes, stage })
    })?;
    let is_staged =
        |class: ClassId| filters.iter().any(|it| it.stage.is_some() && it.classes.contains(class.index()));
    match (last_staged, model.class_ids().find(|&class| model[class].allocatable && !is_staged(class))) {
        (Some(rule), Some(class)) => Err(rule
            .error(format!("no filter with a `Stage` takes the class `{}`", model[class].name))
            .with_help("give the last stage to an `Inverted` filter")),
        _ => Ok(filters),
    }
}
