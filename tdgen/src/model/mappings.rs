//! Relations between opcodes, from `InstrMapping` defs.
//!
//! The instructions of `FilterClass` form a grid. Those that agree in `RowFields` share a row, and their
//! `ColFields` pick the column. The mapping leads from the `KeyCol` column to each of `ValueCols`.

use rustc_hash::FxHashMap;

use super::{Model, OpcodeId};
use crate::Error;
use crate::records::{FieldName, Record, RecordId, Records, Value, ValueKind};

/// One `InstrMapping`.
#[derive(Clone, Debug)]
pub struct InstrMapping {
    /// The def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// `ColFields`.
    pub column_fields: Vec<String>,
    /// `ValueCols`: for each column, a value for each of [`Self::column_fields`].
    pub columns: Vec<Vec<String>>,
    /// Each key that leads somewhere, in order, with what it leads to in each column.
    pub rows: Vec<(OpcodeId, Vec<Option<OpcodeId>>)>,
}

impl InstrMapping {
    /// Every mapping of the description, by name.
    ///
    /// # Errors
    /// As for [`InstrMapping::derive`].
    pub fn derive_all(records: &Records, model: &Model) -> Result<Vec<Self>, Error> {
        records.derived_from("InstrMapping").into_iter().map(|def| Self::derive(def, model)).collect()
    }

    /// The mapping that `def` describes.
    ///
    /// # Errors
    /// If it names a class or field that does not exist, or two instructions fit one place of the grid.
    pub fn derive(def: Record<'_>, model: &Model) -> Result<Self, Error> {
        let records = def.records();
        let row_fields: Vec<String> = def.get("RowFields")?;
        let column_fields: Vec<String> = def.get("ColFields")?;
        let key: Vec<String> = def.get("KeyCol")?;
        let columns: Vec<Vec<String>> = def.get("ValueCols")?;
        if columns.is_empty() {
            return Err(def.field_error("ValueCols", format!("`{def}` has no column to map to")));
        }
        for (field, lists) in [("KeyCol", std::slice::from_ref(&key)), ("ValueCols", &columns)] {
            if lists.iter().any(|list| list.len() != column_fields.len()) {
                let message = format!("`{def}.{field}` needs one value for each of `ColFields`");
                return Err(def.field_error(field, message));
            }
        }

        let [row_keys, column_keys] = [&row_fields, &column_fields]
            .map(|names| names.iter().map(|name| records.field_name(name)).collect::<Vec<_>>());
        let mut spellings: FxHashMap<Vec<Value<'_>>, Vec<String>> = FxHashMap::default();
        let mut grid: FxHashMap<(Vec<Value<'_>>, usize), (OpcodeId, Option<OpcodeId>)> = FxHashMap::default();
        let mut keys = Vec::new();
        let class = filter_class(def)?;
        for opcode in model.opcode_ids() {
            let inst = records.record(model[opcode].record);
            if !inst.is_a(class) {
                continue;
            }
            let read = |fields: &[FieldName<'_>]| -> Result<Vec<Value<'_>>, Error> {
                let values = fields.iter().map(|field| inst.get(field));
                values
                    .collect::<Result<_, _>>()
                    .map_err(|error| error.with_record(def, "this mapping reads it"))
            };
            let row = read(&row_keys)?;
            let place = spellings
                .entry(read(&column_keys)?)
                .or_insert_with_key(|values| values.iter().map(|&value| unquoted(value)).collect());
            for column in (0..columns.len()).filter(|&column| columns[column] == *place) {
                grid.entry((row.clone(), column))
                    .and_modify(|(_, rival)| *rival = Some(opcode))
                    .or_insert((opcode, None));
            }
            if *place == key {
                keys.push((opcode, row));
            }
        }

        let mut rows = Vec::new();
        for (opcode, row) in keys {
            let mut place = (row, 0);
            let mut values = Vec::with_capacity(columns.len());
            for column in 0..columns.len() {
                place.1 = column;
                values.push(match grid.get(&place) {
                    Some(&(first, Some(second))) => {
                        return Err(ambiguity(def, model, opcode, [first, second]));
                    }
                    found => found.map(|found| found.0),
                });
            }
            if values.iter().any(Option::is_some) {
                rows.push((opcode, values));
            }
        }
        Ok(InstrMapping {
            name: def.name().to_owned(),
            record: def.record_id(),
            column_fields,
            columns,
            rows,
        })
    }
}

/// The class that the `FilterClass` field of `def` names.
pub(super) fn filter_class(def: Record<'_>) -> Result<Record<'_>, Error> {
    let name: &str = def.get("FilterClass")?;
    def.records().class(name).ok_or_else(|| {
        def.field_error("FilterClass", format!("there is no class `{name}`"))
            .with_suggestion(name, def.records().classes().map(Record::name))
    })
}

/// A value as TableGen writes it, but a string without its quotes.
pub(super) fn unquoted(value: Value<'_>) -> String {
    match value.kind() {
        ValueKind::String(text) => text.to_owned(),
        _ => value.to_string(),
    }
}

fn ambiguity(def: Record<'_>, model: &Model, key: OpcodeId, rivals: [OpcodeId; 2]) -> Error {
    let [first, second] = rivals.map(|opcode| def.records().record(model[opcode].record));
    def.error(format!("`{def}` maps `{}` to both `{first}` and `{second}`", model[key].name))
        .with_record(first, "one of them")
        .with_record(second, "the other")
        .with_help("add a field that tells them apart to `RowFields`")
}
