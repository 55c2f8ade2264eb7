//! The pressure curves that are worth showing, in registers.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::stage::Stage;
use crate::tables::{ClassId, IdSet, PressureSetId, UnitId, VirtReg};

/// One curve for each register file that the values use: the largest pressure set of their classes.
pub(super) fn curves(stage: &Stage, values: impl Iterator<Item = VirtReg>) -> Value {
    let (tables, machine) = (stage.body.tables(), stage.live.machine());
    let mut files = BTreeMap::<PressureSetId, BTreeMap<ClassId, usize>>::new();
    for class in values.map(|value| stage.body.class(value)) {
        let sets = tables.pressure_sets(class).iter().copied();
        if let Some(set) = sets.max_by_key(|&set| tables.pressure_limit(set)) {
            *files.entry(set).or_default().entry(class).or_default() += 1;
        }
    }
    let curve = |(set, classes): (PressureSetId, BTreeMap<ClassId, usize>)| {
        let members =
            classes.keys().flat_map(|&class| machine.class(class).order.iter().map(move |&reg| (class, reg)));
        let units: IdSet<UnitId> =
            members.flat_map(|(class, reg)| stage.pieces(class, reg)).map(|piece| piece.0).collect();
        // The commonest class gives the curve its name, and says what one register weighs.
        let (&class, _) = classes.iter().max_by_key(|entry| entry.1)?;
        let (weight, pieces) =
            (tables.class(class).weight.max(1), machine.parts(class).narrowest().count() as u32);
        let pressures = stage.pressure.curve(set).iter().map(|pressure| (pressure * pieces).div_ceil(weight));
        Some(
            json!({"name": tables.class_name(class), "limit": units.len(), "pressures": pressures.collect::<Value>()}),
        )
    };
    files.into_iter().filter_map(curve).collect()
}
