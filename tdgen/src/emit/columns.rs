//! Columns of searchable tables and of chosen fields: their data, their Rust types and how to read them.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::data::Data;
use crate::model::{Cell, Column, ColumnType};

/// A column whose data has been written. Its expressions need `tdgen_data` and the enums in scope.
pub(super) struct StoredColumn {
    ty: ColumnType,
    /// The Rust type of a cell that is set.
    pub plain_type: TokenStream,
    values: Ident,
    /// A column that is 1 where `values` is set, unless all are.
    presence: Option<Ident>,
}

impl StoredColumn {
    /// Writes `column` to statics called after `name`. `enums` names each `GenericEnum`.
    pub fn new(name: &str, column: &Column, enums: &[Ident], data: &mut Data) -> Self {
        let values = if column.ty == ColumnType::Text {
            let texts =
                column.cells.iter().map(|cell| if let Some(Cell::Text(text)) = cell { text } else { "" });
            let strings = data.strings(&format!("{name}_TEXT"), texts);
            data.export(name, quote!(Column), quote!(Column::Text(#strings)))
        } else {
            let number =
                |cell: &Option<Cell>| if let Some(Cell::Number(number)) = cell { *number } else { 0 };
            numbers(name, column.cells.iter().map(number), data)
        };
        let is_set = column.cells.iter().map(|cell| cell.is_some().into());
        let presence = column.is_optional().then(|| numbers(&format!("{name}_SET"), is_set, data));
        let plain_type = match column.ty {
            ColumnType::Bool => quote!(bool),
            ColumnType::Bits(width) => unsigned(width),
            ColumnType::Int => quote!(i64),
            ColumnType::Text => quote!(&'static str),
            ColumnType::Opcode => quote!(Opcode),
            ColumnType::Reg => quote!(Reg),
            ColumnType::Class => quote!(RegClass),
            ColumnType::SubReg => quote!(SubRegIdx),
            ColumnType::Feature => quote!(Feature),
            ColumnType::Enum(position) => enums.get(position).map(|name| quote!(#name)).unwrap_or_default(),
        };
        StoredColumn { ty: column.ty, plain_type, values, presence }
    }

    /// The type that [`Self::read`] gives.
    pub fn cell_type(&self) -> TokenStream {
        let ty = &self.plain_type;
        if self.presence.is_some() { quote!(Option<#ty>) } else { ty.clone() }
    }

    /// The cell at `row`.
    pub fn read(&self, row: &TokenStream) -> TokenStream {
        let StoredColumn { values, plain_type, .. } = self;
        let value = match self.ty {
            ColumnType::Bool => quote!(tdgen_data::#values.flag(#row)),
            ColumnType::Bits(_) | ColumnType::Int => quote!(tdgen_data::#values.number(#row) as #plain_type),
            ColumnType::Text => quote!(tdgen_data::#values.text(#row)),
            _ => quote!(tdgen_data::#values.id(#row)),
        };
        match &self.presence {
            Some(presence) => quote!(if tdgen_data::#presence.flag(#row) { Some(#value) } else { None }),
            None => value,
        }
    }

    /// The type of a parameter to search this column by, and the column and cell for `search`.
    pub fn key(&self, parameter: &Ident) -> (TokenStream, TokenStream) {
        let values = &self.values;
        match self.ty {
            ColumnType::Text => {
                (quote!(&str), quote!((&tdgen_data::#values, tdgen_data::Cell::Text(#parameter))))
            }
            _ => {
                let cell = quote!((&tdgen_data::#values, tdgen_data::Cell::Number(#parameter as i128)));
                (self.plain_type.clone(), cell)
            }
        }
    }
}

/// The smallest unsigned type of at least `width` bits.
pub(super) fn unsigned(width: usize) -> TokenStream {
    let ty = format_ident!("u{}", width.next_power_of_two().clamp(8, 64));
    quote!(#ty)
}

/// A `Column::Numbers` that takes as few bytes for each as their spread allows.
fn numbers(name: &str, numbers: impl Iterator<Item = i128> + Clone, data: &mut Data) -> Ident {
    let least = numbers.clone().min().unwrap_or(0);
    let spread = numbers.clone().max().unwrap_or(0) - least;
    let width = (i128::BITS - spread.leading_zeros()).div_ceil(8) as usize;
    let bytes = numbers.flat_map(|number| (number - least).to_le_bytes().into_iter().take(width));
    let bytes = data.array(&format!("{name}_BYTES"), bytes);
    let (least, width) = (Literal::i128_unsuffixed(least), Literal::usize_unsuffixed(width));
    data.export(name, quote!(Column), quote!(Column::Numbers { least: #least, width: #width, bytes: #bytes }))
}
