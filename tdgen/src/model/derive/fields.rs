//! Reading fields, with the defaults that the model needs.

use crate::Error;
use crate::model::{ByMode, HwModeId, MAX_ENTITIES, Model};
use crate::records::{FieldKey, FromValue, Record, Records};

/// The defs of a class by name, if there are few enough for their ids.
pub fn defs_of<'a>(records: &'a Records, class: &str) -> Result<Vec<Record<'a>>, Error> {
    let defs = records.derived_from(class);
    match defs.get(MAX_ENTITIES) {
        Some(def) => Err(def.error(format!("a target may have at most {MAX_ENTITIES} defs of `{class}`"))),
        None => Ok(defs),
    }
}

/// A field that a prelude may leave out and a def may leave as `?`.
pub fn optional<'a, T: FromValue<'a>>(record: Record<'a>, field: impl FieldKey) -> Result<Option<T>, Error> {
    record.field(&field).map_or(Ok(None), |value| value.to().map_or_else(|| record.get(&field), Ok))
}

/// An optional field that is otherwise false, zero or empty.
pub fn or_default<'a, T: FromValue<'a> + Default>(
    record: Record<'a>,
    field: impl FieldKey,
) -> Result<T, Error> {
    Ok(optional(record, field)?.unwrap_or_default())
}

/// The object that a `HwModeSelect` def lists for each mode, if it lists one.
pub fn select<'a>(model: &Model, def: Record<'a>) -> Result<Vec<Option<Record<'a>>>, Error> {
    let (modes, objects): (Vec<Record>, Vec<Record>) = (def.get("Modes")?, def.get("Objects")?);
    if modes.len() != objects.len() {
        return Err(def.error(format!("there are {} objects for {} modes", objects.len(), modes.len())));
    }
    let mut chosen = vec![None; model.hw_modes.len()];
    for (mode, object) in modes.into_iter().zip(objects) {
        if chosen[model.hw_mode_of(mode)?.index()].replace(object).is_some() {
            return Err(def.error(format!("the mode `{}` is listed twice", mode.name())));
        }
    }
    Ok(chosen)
}

/// Reads, for each mode, the object that the optional `HwModeSelect` in `field` picks, if any.
/// A mode that is not listed gets the default mode's.
pub fn by_mode<'a, T: PartialEq>(
    model: &Model,
    record: Record<'a>,
    field: &str,
    mut read: impl FnMut(Option<Record<'a>>) -> Result<T, Error>,
) -> Result<ByMode<T>, Error> {
    match optional(record, field)? {
        Some(selector) => {
            let chosen = select(model, selector)?;
            let default = chosen[HwModeId::DEFAULT.index()];
            chosen.into_iter().map(|object| read(object.or(default))).collect()
        }
        None => read(None).map(ByMode::uniform),
    }
}
