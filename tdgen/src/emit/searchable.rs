//! An enum for each `GenericEnum` and a module for each `GenericTable`.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::columns::StoredColumn;
use super::enums::Variant;
use super::{Output, docs, ident};
use crate::model::{GenericEnum, GenericTable, SearchIndex, Searchable};

/// Writes the enums beside the target's own, and the tables in `mod searchable`.
pub(super) fn write(out: &mut Output<'_>, searchable: &Searchable) {
    let enums: Vec<Ident> = searchable.enums.iter().map(|generic| write_enum(out, generic)).collect();
    if searchable.tables.is_empty() {
        return;
    }
    let names = ident::functions(searchable.tables.iter().map(|table| table.name.as_str()), &[]);
    let tables: Vec<TokenStream> = (searchable.tables.iter().zip(names).enumerate())
        .map(|(number, (table, name))| table_module(out, table, number, &format_ident!("{name}"), &enums))
        .collect();
    out.items.extend(quote! {
        /// A module for each `GenericTable`. Searches by text ignore ASCII case.
        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        pub mod searchable {
            #(#tables)*
        }
    });
}

fn write_enum(out: &mut Output<'_>, generic: &GenericEnum) -> Ident {
    let variants: Vec<Variant<'_>> = (generic.variants.iter())
        .map(|variant| Variant { name: &variant.name, record: Some(variant.record), summary: "" })
        .collect();
    let doc = docs::of_def(out.records.record(generic.record), "The enum");
    let name = out.own_enum(&generic.name, &doc, &variants);
    let prefix = format!("ENUM_{}_VALUES", out.type_names.len());
    let values =
        out.data.array(&format!("{prefix}_BYTES"), generic.variants.iter().map(|variant| variant.value));
    let values = out.data.export(&prefix, quote!(Array<i64>), values);
    out.items.extend(quote! {
        #[allow(dead_code)]
        impl #name {
            /// Its number in the description.
            #[inline]
            pub fn value(self) -> i64 {
                tdgen_data::#values[self.index()]
            }

            /// The first variant that has this number.
            #[inline]
            pub fn from_value(value: i64) -> Option<Self> {
                let first = tdgen_data::#values.partition_point(|&other| other < value);
                Self::from_index(first).filter(|variant| variant.value() == value)
            }
        }
    });
    name
}

fn table_module(
    out: &mut Output<'_>,
    table: &GenericTable,
    number: usize,
    name: &Ident,
    enums: &[Ident],
) -> TokenStream {
    let fields = ident::functions(table.columns.iter().map(|column| column.name.as_str()), &[]);
    let fields: Vec<Ident> = fields.iter().map(|field| format_ident!("{field}")).collect();
    let columns: Vec<StoredColumn> = (table.columns.iter().enumerate())
        .map(|(at, column)| StoredColumn::new(&format!("TABLE_{number}_{at}"), column, enums, &mut out.data))
        .collect();
    let field_docs = table.columns.iter().map(|column| docs::attributes(&docs::code(&column.name)));
    let types = columns.iter().map(StoredColumn::cell_type);
    let cells = columns.iter().map(|column| column.read(&quote!(_row)));

    let functions = ident::functions(table.indices.iter().map(|index| index.name.as_str()), &["row", "rows"]);
    let searches = table.indices.iter().zip(functions).enumerate().map(|(at, (index, function))| {
        let prefix = format!("TABLE_{number}_INDEX_{at}");
        let rows = out.data.array(&format!("{prefix}_BYTES"), index.rows.iter().map(|&row| row as u32));
        let rows = out.data.export(&prefix, quote!(Array<u32>), rows);
        search_function(index, &format_ident!("{function}"), &rows, &fields, &columns)
    });
    let searches: TokenStream = searches.collect();

    let doc = docs::attributes(&docs::of_def(out.records.record(table.record), "The table"));
    let alias = docs::alias(&table.name, name);
    let row_count = Literal::usize_unsuffixed(table.row_count);
    quote! {
        #doc
        #alias
        pub mod #name {
            #[allow(unused_imports)]
            use super::super::*;

            /// One def of the table.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Row {
                #(#field_docs pub #fields: #types,)*
            }

            /// Every row, in the order of the primary key.
            #[inline]
            pub fn rows() -> impl DoubleEndedIterator<Item = Row> + ExactSizeIterator + Clone {
                (0..#row_count).map(row)
            }

            #searches

            #[inline]
            fn row(_row: usize) -> Row {
                Row { #(#fields: #cells,)* }
            }
        }
    }
}

fn search_function(
    index: &SearchIndex,
    function: &Ident,
    rows: &Ident,
    fields: &[Ident],
    columns: &[StoredColumn],
) -> TokenStream {
    let key = &index.key;
    let parameters: Vec<&Ident> = key.iter().map(|&column| &fields[column]).collect();
    let (types, cells): (Vec<_>, Vec<_>) =
        key.iter().map(|&column| columns[column].key(&fields[column])).unzip();
    let found = quote!(tdgen_data::search(tdgen_data::#rows.as_slice(), &[#(#cells),*]));
    let (doc, result, body) = if index.returns_all {
        let result = quote!(impl DoubleEndedIterator<Item = Row> + ExactSizeIterator + Clone + use<>);
        (" Every row with this key.", result, quote!(#found.iter()))
    } else {
        (" The first row with this key.", quote!(Option<Row>), quote!(#found.first()))
    };
    let alias = docs::alias(&index.name, function);
    quote! {
        #[doc = #doc]
        #alias
        #[inline]
        pub fn #function(#(#parameters: #types),*) -> #result {
            #body.map(|&found| self::row(found as usize))
        }
    }
}
