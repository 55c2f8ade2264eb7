//! A description's own enums and tables: `GenericEnum`, `GenericTable` and `SearchIndex`.

use std::cmp::Ordering;

use super::mappings::filter_class;
use super::{Cell, Column, MAX_ENTITIES, Model};
use crate::Error;
use crate::records::{Record, RecordId, Records, Value};

/// Every enum and table of a description, each by name.
#[derive(Clone, Debug, Default)]
pub struct Searchable {
    /// The `GenericEnum` defs.
    pub enums: Vec<GenericEnum>,
    /// The `GenericTable` defs.
    pub tables: Vec<GenericTable>,
}

/// One `GenericEnum`.
#[derive(Clone, Debug)]
pub struct GenericEnum {
    /// The def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// The defs of its class, by value.
    pub variants: Vec<EnumVariant>,
}

/// One def of a [`GenericEnum`].
#[derive(Clone, Debug)]
pub struct EnumVariant {
    /// The value of `NameField`, or the def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// The value of `ValueField`, or the def's position by name.
    pub value: i64,
}

/// One `GenericTable`. Its rows are in the order of the primary key, and then of their defs' names.
#[derive(Clone, Debug)]
pub struct GenericTable {
    /// The def's name.
    pub name: String,
    /// The def.
    pub record: RecordId,
    /// The number of rows.
    pub row_count: usize,
    /// `Fields`.
    pub columns: Vec<Column>,
    /// The primary key's index if it has a name, then those of the `SearchIndex` defs.
    pub indices: Vec<SearchIndex>,
}

/// A way to search a [`GenericTable`].
#[derive(Clone, Debug)]
pub struct SearchIndex {
    /// The name of its function.
    pub name: String,
    /// Positions in [`GenericTable::columns`].
    pub key: Vec<usize>,
    /// Whether a search gives every row with the key.
    pub returns_all: bool,
    /// The rows that have the whole key, in its order. Text is compared without regard to ASCII case.
    pub rows: Vec<usize>,
}

impl Searchable {
    /// Works out the enums and tables of `records`.
    ///
    /// # Errors
    /// If one names a class, field or enum that does not exist.
    pub fn derive(records: &Records, model: &Model) -> Result<Self, Error> {
        let enums = records.derived_from("GenericEnum").into_iter().map(GenericEnum::derive);
        let enums: Vec<_> = enums.collect::<Result<_, _>>()?;
        let defs = records.derived_from("GenericTable");
        let tables = defs.iter().map(|&def| GenericTable::derive(def, &enums, model));
        let mut tables: Vec<_> = tables.collect::<Result<_, _>>()?;
        for def in records.derived_from("SearchIndex") {
            let table: Record<'_> = def.get("Table")?;
            let Some(table) = tables.iter_mut().find(|other| other.record == table.record_id()) else {
                return Err(def.field_error("Table", format!("`{table}` is not a `GenericTable`")));
            };
            let key = table.key(def, "Key")?;
            table.add_index(def.name(), key, flag(def, "ReturnRange")?);
        }
        Ok(Searchable { enums, tables })
    }
}

impl GenericEnum {
    fn derive(def: Record<'_>) -> Result<Self, Error> {
        let name_field: Option<&str> = def.get("NameField")?;
        let value_field: Option<&str> = def.get("ValueField")?;
        let variant = |(member, position): (Record<'_>, i64)| {
            Ok(EnumVariant {
                name: name_field.map_or_else(|| Ok(member.name()), |field| member.get(field))?.to_owned(),
                record: member.record_id(),
                value: value_field.map_or(Ok(position), |field| member.get(field))?,
            })
        };
        let members = def.records().derived_from(filter_class(def)?);
        if members.len() > MAX_ENTITIES {
            return Err(def.error(format!("`{def}` has more than {MAX_ENTITIES} variants")));
        }
        let mut variants = (members.into_iter().zip(0..).map(variant))
            .collect::<Result<Vec<_>, Error>>()
            .map_err(|error| error.with_record(def, "this enum reads it"))?;
        variants.sort_by_key(|variant| variant.value);
        Ok(GenericEnum { name: def.name().to_owned(), record: def.record_id(), variants })
    }
}

impl GenericTable {
    fn derive(def: Record<'_>, enums: &[GenericEnum], model: &Model) -> Result<Self, Error> {
        let class = filter_class(def)?;
        let blame = |error: Error| error.with_record(def, "this table reads it");
        let filter =
            if def.field("FilterClassField").is_some() { def.get("FilterClassField")? } else { None };
        let mut rows = Vec::new();
        for row in def.records().derived_from(class) {
            if filter.map_or(Ok(true), |field: &str| row.get(field)).map_err(blame)? {
                rows.push(row);
            }
        }

        let mut columns = Vec::new();
        for name in def.get::<Vec<&str>>("Fields")? {
            let field = def.records().field_name(name);
            let values = rows.iter().map(|row| row.get(field).map(Some));
            let values: Vec<Option<Value<'_>>> = values.collect::<Result<_, _>>().map_err(blame)?;
            columns.push(match column_enum(def, name, enums)? {
                None => Column::infer(name, &values, model),
                Some(position) => Column::of_enum(name, &values, enums, position).map_err(|row| {
                    let message =
                        format!("`{}.{name}` is not a def of `{}`", rows[row], enums[position].name);
                    blame(rows[row].field_error(name, message))
                })?,
            });
        }

        let (name, record) = (def.name().to_owned(), def.record_id());
        let mut table = GenericTable { name, record, row_count: rows.len(), columns, indices: Vec::new() };
        if def.field("PrimaryKey").is_some_and(|key| !key.is_unset()) {
            let key = table.key(def, "PrimaryKey")?;
            let order = table.sorted((0..rows.len()).collect(), &key);
            for column in &mut table.columns {
                column.cells = order.iter().map(|&row| column.cells[row].take()).collect();
            }
            if let Some(name) = def.get::<Option<&str>>("PrimaryKeyName")? {
                table.add_index(name, key, flag(def, "PrimaryKeyReturnRange")?);
            }
        }
        Ok(table)
    }

    /// The columns that a field of `def` lists.
    fn key(&self, def: Record<'_>, field: &str) -> Result<Vec<usize>, Error> {
        let position = |name: &str| {
            self.columns.iter().position(|column| column.name == name).ok_or_else(|| {
                def.field_error(field, format!("`{name}` is not one of the `Fields` of `{}`", self.name))
                    .with_suggestion(name, self.columns.iter().map(|column| column.name.as_str()))
            })
        };
        let names: Vec<&str> = def.get(field)?;
        if let Some(at) = (0..names.len()).find(|&at| names[..at].contains(&names[at])) {
            return Err(def.field_error(field, format!("`{def}.{field}` has `{}` twice", names[at])));
        }
        names.into_iter().map(position).collect()
    }

    fn add_index(&mut self, name: &str, key: Vec<usize>, returns_all: bool) {
        let has_key = |&row: &usize| key.iter().all(|&column| self.columns[column].cells[row].is_some());
        let rows = self.sorted((0..self.row_count).filter(has_key).collect(), &key);
        self.indices.push(SearchIndex { name: name.to_owned(), key, returns_all, rows });
    }

    fn sorted(&self, mut rows: Vec<usize>, key: &[usize]) -> Vec<usize> {
        rows.sort_by(|&a, &b| {
            let cells = key.iter().map(|&column| &self.columns[column].cells);
            let mut orders = cells.map(|cells| compare(&cells[a], &cells[b]));
            orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
        });
        rows
    }
}

fn compare(a: &Option<Cell>, b: &Option<Cell>) -> Ordering {
    let upper = |byte: u8| byte.to_ascii_uppercase();
    match (a, b) {
        (Some(Cell::Text(a)), Some(Cell::Text(b))) => a.bytes().map(upper).cmp(b.bytes().map(upper)),
        _ => a.cmp(b),
    }
}

/// The enum that the table's `TypeOf_` field for `column` names.
fn column_enum(table: Record<'_>, column: &str, enums: &[GenericEnum]) -> Result<Option<usize>, Error> {
    let field = format!("TypeOf_{column}");
    let name = match table.field(&field) {
        Some(_) => table.get::<&str>(&field)?,
        None => return Ok(None),
    };
    match enums.iter().position(|other| other.name == name) {
        None if name != "code" => Err(table
            .field_error(&field, format!("there is no `GenericEnum` called `{name}`"))
            .with_suggestion(name, enums.iter().map(|other| other.name.as_str()))),
        position => Ok(position),
    }
}

/// A bit that not every release of LLVM declares.
fn flag(def: Record<'_>, field: &str) -> Result<bool, Error> {
    if def.field(field).is_some() { def.get(field) } else { Ok(false) }
}
