//! The methods that depend on the description: instruction mappings, chosen fields and those of `TsFlags`.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::columns::{StoredColumn, unsigned};
use super::data::plus_one;
use super::enums::Variant;
use super::{Output, docs, ident};
use crate::model::{ChosenField, ColumnType, InstrMapping, TsField};

/// Writes a method for each mapping and each field.
pub(super) fn write(out: &mut Output<'_>, mappings: &[InstrMapping], fields: &[ChosenField]) {
    for (owner, name) in
        [(ColumnType::Opcode, "Opcode"), (ColumnType::Reg, "Reg"), (ColumnType::Class, "RegClass")]
    {
        let mappings = if owner == ColumnType::Opcode { mappings } else { &[] };
        let columns: Vec<_> =
            fields.iter().filter(|field| field.owner == owner).map(|field| &field.column).collect();
        let names =
            mappings.iter().map(|mapping| &mapping.name).chain(columns.iter().map(|column| &column.name));
        let mut names = ident::methods(names.map(String::as_str)).into_iter().enumerate();

        let mut methods = TokenStream::new();
        for (mapping, (number, method)) in mappings.iter().zip(&mut names) {
            methods.extend(mapping_method(out, mapping, number, &method));
        }
        for (column, (number, method)) in columns.into_iter().zip(names) {
            let prefix = format!("{}_FIELD_{number}", name.to_ascii_uppercase());
            let stored = StoredColumn::new(&prefix, column, &[], &mut out.data);
            let (method, ty, cell) =
                (format_ident!("{method}"), stored.cell_type(), stored.read(&quote!(self.index())));
            let doc = docs::attributes(&format!("The field {} of its def.", docs::code(&column.name)));
            let alias = docs::alias(&column.name, &method);
            methods.extend(quote! {
                #doc
                #alias
                #[inline]
                pub fn #method(self) -> #ty {
                    #cell
                }
            });
        }
        if !methods.is_empty() {
            let name = format_ident!("{name}");
            out.items.extend(quote! {
                #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
                impl #name {
                    #methods
                }
            });
        }
    }
}

/// A mapping with several columns gets an enum to pick one.
fn mapping_method(out: &mut Output<'_>, mapping: &InstrMapping, number: usize, method: &str) -> TokenStream {
    let keys = out.data.array(&format!("MAPPING_{number}_KEYS"), mapping.rows.iter().map(|row| row.0));
    let values =
        mapping.rows.iter().flat_map(|row| &row.1).map(|value| plus_one(value.map(|opcode| opcode.index())));
    let values = out.data.array(&format!("MAPPING_{number}_VALUES"), values);
    let column_count = Literal::usize_unsuffixed(mapping.columns.len());
    let table = quote!(Mapping { keys: #keys, values: #values, column_count: #column_count });
    let table = out.data.export(&format!("MAPPING_{number}"), quote!(Mapping), table);

    let (parameter, column) = if mapping.columns.len() == 1 {
        (quote!(), quote!(0))
    } else {
        let name = |values: &Vec<String>| {
            let cells =
                mapping.column_fields.iter().zip(values).map(|(field, value)| format!("{field}={value}"));
            cells.collect::<Vec<_>>().join(", ")
        };
        let names: Vec<String> = mapping.columns.iter().map(name).collect();
        let variants: Vec<_> = names.iter().map(|name| Variant { name, record: None, summary: "" }).collect();
        let doc = format!("A column of [`Opcode::{method}`].");
        let ty = out.own_enum(&format!("{}_Column", mapping.name), &doc, &variants);
        (quote!(, column: #ty), quote!(column.index()))
    };
    let method = format_ident!("{method}");
    let doc = docs::attributes(&docs::of_def(
        out.records.record(mapping.record),
        "What it leads to in the mapping",
    ));
    let alias = docs::alias(&mapping.name, &method);
    quote! {
        #doc
        #alias
        #[inline]
        pub fn #method(self #parameter) -> Option<Opcode> {
            tdgen_data::#table.get(self.id(), #column).map(Opcode::from_id)
        }
    }
}

/// The struct `TsFlags`, with a method for each field.
pub(super) fn ts_flags(fields: &[TsField]) -> TokenStream {
    let names = ident::functions(fields.iter().map(|field| field.name.as_str()), &[]);
    let methods = fields.iter().zip(names).map(|(field, method)| {
        let method = format_ident!("{method}");
        let (offset, mask) = (Literal::usize_unsuffixed(field.offset), u64::MAX >> (64 - field.width));
        let mask = Literal::u64_unsuffixed(mask);
        let (ty, value, place) = if field.width == 1 {
            (quote!(bool), quote!(self.0 >> #offset & 1 != 0), format!("bit {offset}"))
        } else {
            let (ty, last) = (unsigned(field.width), field.offset + field.width - 1);
            (ty.clone(), quote!((self.0 >> #offset & #mask) as #ty), format!("bits {offset} to {last}"))
        };
        let doc = docs::attributes(&format!("{}: {place}.", docs::code(&field.name)));
        let alias = docs::alias(&field.name, &method);
        quote! {
            #doc
            #alias
            #[inline]
            pub const fn #method(self) -> #ty {
                #value
            }
        }
    });
    quote! {
        /// The `TSFlags` of an instruction, with a method for each field that the description copies there.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct TsFlags(pub u64);

        #[allow(dead_code, non_snake_case, clippy::all, clippy::pedantic)]
        impl TsFlags {
            #(#methods)*
        }
    }
}
