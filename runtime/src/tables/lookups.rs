//! What generated code needs for instruction mappings, searchable tables and record fields.
#![allow(missing_docs, reason = "only generated code sees these")]

use core::cmp::Ordering;

use super::storage::{Array, Strings};
use super::{Id, OpcodeId};

/// An `InstrMapping`.
pub struct Mapping {
    /// In ascending order.
    pub keys: Array<OpcodeId>,
    /// By key and column, an opcode plus one, or 0.
    pub values: Array<u16>,
    pub column_count: usize,
}

/// One field of every row of a table.
pub enum Column {
    /// Little-endian numbers of `width` bytes, each less `least`.
    Numbers {
        least: i128,
        width: usize,
        bytes: Array<u8>,
    },
    Text(Strings),
}

/// A value to search a [`Column`] for.
#[derive(Clone, Copy)]
pub enum Cell<'a> {
    Number(i128),
    Text(&'a str),
}

impl Mapping {
    #[inline]
    pub fn get(&self, key: OpcodeId, column: usize) -> Option<OpcodeId> {
        let row = self.keys.binary_search(&key).ok()?;
        usize::from(self.values[row * self.column_count + column]).checked_sub(1).map(OpcodeId::new)
    }
}

impl Column {
    #[inline]
    pub fn number(&self, row: usize) -> i128 {
        let Column::Numbers { least, width, bytes } = self else { unreachable!("the column holds text") };
        let bytes = bytes[row * width..][..*width].iter();
        least + bytes.rfold(0, |number, &byte| number << 8 | i128::from(byte))
    }

    #[inline]
    pub fn flag(&self, row: usize) -> bool {
        self.number(row) != 0
    }

    #[inline]
    pub fn id<I: Id>(&self, row: usize) -> I {
        I::from_index(self.number(row) as usize)
    }

    #[inline]
    pub fn text(&self, row: usize) -> &'static str {
        let Column::Text(strings) = self else { unreachable!("the column holds numbers") };
        strings.get(row)
    }

    #[inline]
    fn compare(&self, row: usize, cell: Cell<'_>) -> Ordering {
        let upper = |byte: u8| byte.to_ascii_uppercase();
        match cell {
            Cell::Number(number) => self.number(row).cmp(&number),
            Cell::Text(text) => self.text(row).bytes().map(upper).cmp(text.bytes().map(upper)),
        }
    }
}

/// The rows that have every cell of `key`. `index` lists rows in the order of those columns.
pub fn search(index: &'static [u32], key: &[(&Column, Cell<'_>)]) -> &'static [u32] {
    let compare = |&row: &u32| {
        let mut orders = key.iter().map(|&(column, cell)| column.compare(row as usize, cell));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let rest = &index[index.partition_point(|row| compare(row).is_lt())..];
    &rest[..rest.iter().take_while(|row| compare(row).is_eq()).count()]
}
