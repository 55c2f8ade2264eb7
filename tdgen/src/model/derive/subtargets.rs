//! Hardware modes, features and processors.

use fixedbitset::FixedBitSet;

use super::fields::{defs_of, or_default};
use crate::Error;
use crate::model::{Feature, FeatureId, HwMode, HwModeId, Model, Processor, ProcessorId};
use crate::records::{Record, Records};

const DEFAULT_MODE: &str = "DefaultMode";

pub fn derive(model: &mut Model, records: &Records) -> Result<(), Error> {
    read_modes(model, records)?;
    read_features(model, records)?;
    for (name, def) in by_spelling(records, "Processor")? {
        model.ids.processors.insert(def.record_id(), ProcessorId::new(model.processors.len()));
        let closed = |field| Ok::<_, Error>(closure(model, listed(model, def, field)?));
        let (features, tune_features) = (closed("Features")?, closed("TuneFeatures")?);
        model.processors.push(Processor {
            name: name.to_owned(),
            record: def.record_id(),
            features,
            tune_features,
        });
    }
    Ok(())
}

fn read_modes(model: &mut Model, records: &Records) -> Result<(), Error> {
    model.hw_modes.push(HwMode { name: DEFAULT_MODE.to_owned(), record: None });
    for def in defs_of(records, "HwMode")? {
        let id = if def.name() == DEFAULT_MODE {
            HwModeId::DEFAULT
        } else {
            model.hw_modes.push(HwMode { name: def.name().to_owned(), record: None });
            HwModeId::new(model.hw_modes.len() - 1)
        };
        model.hw_modes[id.index()].record = Some(def.record_id());
        model.ids.hw_modes.insert(def.record_id(), id);
    }
    Ok(())
}

fn read_features(model: &mut Model, records: &Records) -> Result<(), Error> {
    let defs = by_spelling(records, "SubtargetFeature")?;
    model.ids.features =
        defs.iter().enumerate().map(|(at, (_, def))| (def.record_id(), FeatureId::new(at))).collect();
    for (name, def) in defs {
        model.features.push(Feature {
            name: name.to_owned(),
            def_name: def.name().to_owned(),
            record: def.record_id(),
            description: or_default::<&str>(def, "Desc")?.to_owned(),
            implies: listed(model, def, "Implies")?,
        });
    }
    let implied = |id| closure(model, vec![id]).into_iter().filter(|&other| other != id).collect();
    let closed: Vec<_> = model.feature_ids().map(implied).collect();
    for (feature, implies) in model.features.iter_mut().zip(closed) {
        feature.implies = implies;
    }
    Ok(())
}

/// The defs of a class, sorted by their `Name`, which a user must be able to tell apart.
fn by_spelling<'a>(records: &'a Records, class: &str) -> Result<Vec<(&'a str, Record<'a>)>, Error> {
    let named = defs_of(records, class)?.into_iter().map(|def| Ok((def.get::<&str>("Name")?, def)));
    let mut named = named.collect::<Result<Vec<_>, Error>>()?;
    named.sort_by_key(|&(name, def)| (name, def.record_id()));
    for [(name, _), (other, def)] in named.array_windows() {
        if name == other && !name.is_empty() {
            return Err(def.error(format!("another `{class}` is named \"{name}\" too")));
        }
    }
    Ok(named)
}

fn listed(model: &Model, def: Record<'_>, field: &str) -> Result<Vec<FeatureId>, Error> {
    or_default::<Vec<Record>>(def, field)?.into_iter().map(|feature| model.feature_of(feature)).collect()
}

/// The given features and all that they imply, sorted.
fn closure(model: &Model, mut pending: Vec<FeatureId>) -> Vec<FeatureId> {
    let mut found = FixedBitSet::with_capacity(model.features.len());
    while let Some(feature) = pending.pop() {
        if !found.put(feature.index()) {
            pending.extend(&model[feature].implies);
        }
    }
    found.ones().map(FeatureId::new).collect()
}
