//! Fields of records that the generated enums give by methods.

use super::{Cell, Column, ColumnType, Model};
use crate::Error;
use crate::records::{Bits, Record, Records, ValueKind};

/// A field that instruction classes copy into `TSFlags`, as in `let TSFlags{6-0} = Form;`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TsField {
    /// The field's name.
    pub name: String,
    /// Its lowest bit in `TSFlags`.
    pub offset: usize,
    /// Its number of bits.
    pub width: usize,
}

/// A field that the user chose, for every opcode, register or class.
#[derive(Clone, Debug)]
pub struct ChosenField {
    /// [`ColumnType::Opcode`], [`ColumnType::Reg`] or [`ColumnType::Class`].
    pub owner: ColumnType,
    /// A cell for each id.
    pub column: Column,
}

impl TsField {
    /// The fields of `TSFlags`, lowest first. One that lies at different bits in two classes is left out.
    pub fn derive_all(records: &Records) -> Vec<Self> {
        let instruction = records.class("Instruction");
        let mut fields: Vec<TsField> = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        for class in records.classes().filter(|class| class.is_a(instruction)) {
            if let Some(bits) = class.field("TSFlags").and_then(|flags| flags.to::<Bits<'_>>())
                && seen.insert(bits)
            {
                fields.extend(Self::of_class(class, bits));
            }
        }
        fields.sort_by(|a, b| (a.offset, &a.name, a.width).cmp(&(b.offset, &b.name, b.width)));
        fields.dedup();
        let is_unique =
            |field: &&TsField| fields.iter().filter(|other| other.name == field.name).count() == 1;
        fields.iter().filter(is_unique).cloned().collect()
    }

    /// A class has not yet resolved its fields, so its `TSFlags` still names them.
    fn of_class(class: Record<'_>, bits: Bits<'_>) -> Vec<Self> {
        let mut fields: Vec<TsField> = Vec::new();
        for (offset, bit) in bits.iter().enumerate().take(64) {
            let (name, index) = match bit.kind() {
                ValueKind::Variable(name) => (name, 0),
                ValueKind::VariableBit { name, index } => (name, index),
                _ => continue,
            };
            match fields.last_mut() {
                Some(last)
                    if (last.name.as_str(), last.width, last.offset + index) == (name, index, offset) =>
                {
                    last.width += 1;
                }
                _ if index == 0 && class.field(name).is_some() => {
                    fields.push(TsField { name: name.to_owned(), offset, width: 1 });
                }
                _ => {}
            }
        }
        fields
    }
}

impl ChosenField {
    /// The field `name` of the instructions, registers or register classes that derive from `class`.
    ///
    /// A `bit` is false for those that do not derive from it, and an inferred class has the fields of the
    /// class that it was cut from.
    ///
    /// # Errors
    /// If nothing of those kinds derives from `class`, or none that does has the field.
    pub fn derive(records: &Records, model: &Model, class: &str, name: &str) -> Result<Self, Error> {
        let Some(class) = records.class(class) else {
            return Err(Error::new(format!("there is no class `{class}` to take the field `{name}` from"))
                .with_suggestion(class, records.classes().map(Record::name)));
        };
        let kinds: [(ColumnType, Vec<_>); 3] = [
            (ColumnType::Opcode, model.instructions.iter().map(|inst| Some(inst.record)).collect()),
            (
                ColumnType::Reg,
                model.registers.iter().map(|reg| (!reg.is_tuple).then_some(reg.record)).collect(),
            ),
            (ColumnType::Class, model.classes.iter().map(|class| model[class.origin].record).collect()),
        ];
        let field = records.field_name(name);
        for (owner, ids) in kinds {
            let member = |id: Option<_>| id.map(|id| records.record(id)).filter(|def| def.is_a(class));
            let defs: Vec<Option<Record<'_>>> = ids.into_iter().map(member).collect();
            let Some(&first) = defs.iter().flatten().next() else { continue };
            let values: Vec<_> = defs.iter().map(|def| def.and_then(|def| def.field(field))).collect();
            if values.iter().all(Option::is_none) {
                return Err(class
                    .error(format!("`{class}` has no field `{name}`"))
                    .with_suggestion(name, first.fields().map(|field| field.name)));
            }
            let mut column = Column::infer(name, &values, model);
            if column.ty == ColumnType::Bool {
                let missing = column.cells.iter_mut().zip(&values).filter(|(_, value)| value.is_none());
                missing.for_each(|(cell, _)| *cell = Some(Cell::Number(0)));
            }
            return Ok(ChosenField { owner, column });
        }
        Err(class.error(format!("no instruction, register or register class derives from `{class}`")))
    }
}
