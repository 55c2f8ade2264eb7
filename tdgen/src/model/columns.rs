//! One field of many records, with the type that its values have in common.

use rustc_hash::FxHashMap;

use super::mappings::unquoted;
use super::{GenericEnum, Model};
use crate::records::{Record, RecordId, Value, ValueKind};

/// One field of each of some records.
#[derive(Clone, Debug)]
pub struct Column {
    /// The field's name.
    pub name: String,
    /// What the cells stand for.
    pub ty: ColumnType,
    /// A cell for each record; `None` where the field is `?` or missing.
    pub cells: Vec<Option<Cell>>,
}

/// What the cells of a [`Column`] stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnType {
    /// A `bit`.
    Bool,
    /// `bits` of at most this width.
    Bits(usize),
    /// An `int`.
    Int,
    /// A string, or a value without a type of its own here, as TableGen writes it.
    Text,
    /// An `OpcodeId`.
    Opcode,
    /// A `RegId`.
    Reg,
    /// A `ClassId`.
    Class,
    /// A `SubRegId`.
    SubReg,
    /// A `FeatureId`.
    Feature,
    /// A variant of the [`GenericEnum`] at this position.
    Enum(usize),
}

/// A value of a [`Column`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell {
    /// A number, or the index of an entity or variant.
    Number(i128),
    /// The value of a [`ColumnType::Text`].
    Text(String),
}

impl Column {
    /// The column of `values`, with the narrowest type that holds them all.
    pub fn infer(name: &str, values: &[Option<Value<'_>>], model: &Model) -> Self {
        let mut known = FxHashMap::default();
        let typed: Vec<_> = (values.iter())
            .map(|&value| {
                value.and_then(|value| *known.entry(value).or_insert_with(|| classify(value, model)))
            })
            .collect();
        let ty = typed.iter().flatten().map(|cell| cell.0).reduce(join).unwrap_or(ColumnType::Int);
        let cell = |(value, typed): (&Option<Value<'_>>, Option<(ColumnType, i128)>)| {
            let (value, (_, number)) = value.zip(typed)?;
            Some(if ty == ColumnType::Text { Cell::Text(unquoted(value)) } else { Cell::Number(number) })
        };
        Column { name: name.to_owned(), ty, cells: values.iter().zip(typed).map(cell).collect() }
    }

    /// The column of `values`, which are defs of `enums[position]`, or else the place of one that is not.
    pub(super) fn of_enum(
        name: &str,
        values: &[Option<Value<'_>>],
        enums: &[GenericEnum],
        position: usize,
    ) -> Result<Self, usize> {
        let variants: FxHashMap<RecordId, i128> =
            enums[position].variants.iter().map(|variant| variant.record).zip(0..).collect();
        let cell = |(row, value): (usize, &Option<Value<'_>>)| match value.filter(|value| !value.is_unset()) {
            None => Ok(None),
            Some(value) => {
                let variant = value.to::<Record<'_>>().and_then(|def| variants.get(&def.record_id()));
                variant.map(|&variant| Some(Cell::Number(variant))).ok_or(row)
            }
        };
        let cells = values.iter().enumerate().map(cell).collect::<Result<_, _>>()?;
        Ok(Column { name: name.to_owned(), ty: ColumnType::Enum(position), cells })
    }

    /// Whether some record has no value.
    pub fn is_optional(&self) -> bool {
        self.cells.iter().any(Option::is_none)
    }
}

fn classify(value: Value<'_>, model: &Model) -> Option<(ColumnType, i128)> {
    const TEXT: (ColumnType, i128) = (ColumnType::Text, 0);
    Some(match value.kind() {
        ValueKind::Unset => return None,
        ValueKind::Bit(bit) => (ColumnType::Bool, bit.into()),
        ValueKind::Int(int) => (ColumnType::Int, int.into()),
        ValueKind::Bits(bits) if !bits.is_empty() && bits.iter().all(Value::is_unset) => return None,
        ValueKind::Bits(bits) => {
            bits.to_u64().map_or(TEXT, |number| (ColumnType::Bits(bits.len()), number.into()))
        }
        ValueKind::Record(def) => entity(def, model).map_or(TEXT, |(ty, index)| (ty, index as i128)),
        _ => TEXT,
    })
}

fn entity(def: Record<'_>, model: &Model) -> Option<(ColumnType, usize)> {
    let ids = &model.ids;
    let def = def.record_id();
    (ids.opcodes.get(&def).map(|id| (ColumnType::Opcode, id.index())))
        .or_else(|| ids.regs.get(&def).map(|id| (ColumnType::Reg, id.index())))
        .or_else(|| ids.classes.get(&def).map(|id| (ColumnType::Class, id.index())))
        .or_else(|| ids.sub_regs.get(&def).map(|id| (ColumnType::SubReg, id.index())))
        .or_else(|| ids.features.get(&def).map(|id| (ColumnType::Feature, id.index())))
}

fn join(a: ColumnType, b: ColumnType) -> ColumnType {
    use ColumnType::{Bits, Bool, Int, Text};
    match (a, b) {
        _ if a == b => a,
        (Bits(a), Bits(b)) => Bits(a.max(b)),
        (Bool, other @ (Bits(_) | Int)) | (other @ (Bits(_) | Int), Bool) => other,
        (Int, Bits(..64)) | (Bits(..64), Int) => Int,
        _ => Text,
    }
}
