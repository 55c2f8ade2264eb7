//! Pressure sets: the units of each allocatable class, and the unions of those that overlap.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::fields::optional;
use super::weights::{Weights, is_artificial};
use crate::Error;
use crate::model::{ClassId, MAX_ENTITIES, Model, PressureSet, PressureSetId, UnitId};
use crate::records::Records;

/// A set is not worth tracking beside one that has at most this many units more.
const NEGLIGIBLE_UNITS: usize = 2;

/// Beyond this many sets, their unions would be too many to track. AArch64 has about 100.
const MAX_SETS_TO_UNITE: usize = 256;

struct UnitSet {
    name: String,
    /// Ballast included.
    units: FixedBitSet,
    count: usize,
}

pub fn derive(
    model: &mut Model,
    records: &Records,
    weights: &Weights,
    makes_set: &[bool],
) -> Result<(), Error> {
    let class_units = class_units(model, weights);
    let mut seen = FxHashSet::default();
    let mut sets = Vec::new();
    for ((class, units), &makes_set) in model.classes.iter().zip(&class_units).zip(makes_set) {
        if makes_set && !units.is_clear() && seen.insert(units) {
            sets.push(UnitSet::new(class.name.clone(), units.clone()));
        }
    }
    let mut sets = prune(sets, weights);
    if sets.len() <= MAX_SETS_TO_UNITE {
        sets = prune(with_unions(sets), weights);
    }
    debug_assert!(sets.len() <= MAX_ENTITIES, "there are no more sets than classes, or pairs of a few");
    sets.sort_by_key(|set| set.count);

    let total =
        |units: &FixedBitSet| units.ones().map(|unit| weights.of_unit[unit]).fold(0, u32::saturating_add);
    let ids = || (0..sets.len()).map(PressureSetId::new);
    for (class, units) in model.classes.iter_mut().zip(&class_units) {
        let first = class.member_set.minimum();
        class.weight = first.map_or(0, |reg| weights.of_reg[reg]);
        if let Some(def) = class.record.map(|id| records.record(id))
            && let Some(weight) = optional(def, "Weight")?
        {
            class.weight = weight;
        }
        class.weight_limit = total(units);
        if class.allocatable && !units.is_clear() {
            class.pressure_sets = ids().filter(|set| units.is_subset(&sets[set.index()].units)).collect();
        }
    }
    for (at, unit) in model.units.iter_mut().enumerate() {
        unit.weight = weights.of_unit[at];
        unit.pressure_sets = ids().filter(|set| sets[set.index()].units[at]).collect();
    }
    let real_count = model.units.len();
    let finished = |set: UnitSet| PressureSet {
        name: set.name,
        units: set.units.ones().take_while(|&unit| unit < real_count).map(UnitId::new).collect(),
        limit: total(&set.units),
    };
    model.pressure_sets = sets.into_iter().map(finished).collect();
    Ok(())
}

impl UnitSet {
    fn new(name: String, units: FixedBitSet) -> Self {
        Self { name, count: units.count_ones(..), units }
    }
}

/// The units and ballast of each class's members, without the artificial units.
fn class_units(model: &Model, weights: &Weights) -> Vec<FixedBitSet> {
    let artificial: FixedBitSet =
        model.unit_ids().filter(|&unit| is_artificial(model, unit)).map(UnitId::index).collect();
    let of_class = |class: ClassId| {
        let mut units = FixedBitSet::with_capacity(weights.of_unit.len());
        for &reg in &model[class].members {
            model[reg].units.iter().for_each(|unit| units.insert(unit.index()));
            weights.ballast[reg.index()].iter().for_each(|&ballast| units.insert(ballast));
        }
        units.difference_with(&artificial);
        units
    };
    model.class_ids().map(of_class).collect()
}

fn with_unions(mut sets: Vec<UnitSet>) -> Vec<UnitSet> {
    let mut seen: FxHashSet<FixedBitSet> = sets.iter().map(|set| set.units.clone()).collect();
    let mut unions = Vec::new();
    for (at, first) in sets.iter().enumerate() {
        for second in sets[at + 1..].iter().filter(|second| !first.units.is_disjoint(&second.units)) {
            let units = &first.units | &second.units;
            if seen.insert(units.clone()) {
                unions.push(UnitSet::new(format!("{}_with_{}", first.name, second.name), units));
            }
        }
    }
    sets.append(&mut unions);
    sets
}

/// Drops each set that a barely larger one of the same kind holds, which takes its name if shorter.
fn prune(mut sets: Vec<UnitSet>, weights: &Weights) -> Vec<UnitSet> {
    let weight = |unit: Option<usize>| unit.map(|unit| weights.of_unit[unit]);
    let end_weights: Vec<_> =
        sets.iter().map(|set| [set.units.minimum(), set.units.maximum()].map(weight)).collect();
    let mut kept = Vec::new();
    for at in 0..sets.len() {
        let set = &sets[at];
        let holder = sets.iter().zip(&end_weights).position(|(other, &ends)| {
            (set.count + 1..=set.count + NEGLIGIBLE_UNITS).contains(&other.count)
                && ends == [end_weights[at][0]; 2]
                && set.units.is_subset(&other.units)
        });
        if let Some(holder) = holder.filter(|&holder| set.name.len() < sets[holder].name.len()) {
            sets[holder].name = sets[at].name.clone();
        }
        kept.push(holder.is_none());
    }
    sets.into_iter().zip(kept).filter_map(|(set, is_kept)| is_kept.then_some(set)).collect()
}
