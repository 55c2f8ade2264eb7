//! Bulk data as byte strings, in the layouts of `tdgen_runtime::tables::storage`.
//!
//! The strings are written as text and never become tokens: Cargo builds `proc-macro2` and `syn` without
//! optimisation, and they would take seconds over these megabytes.

use std::fmt::Write;
use std::hash::Hash;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use rustc_hash::FxHashMap;

use crate::model::{
    ClassId, FeatureId, FixedBitSet, HwModeId, OpNameId, OpcodeId, PressureSetId, ProcessorId, RegId,
    RegMaskId, SubRegId, UnitId,
};

/// The statics that the tables point into. Each method adds some under a name that must be new, and
/// returns the expression that reads them.
#[derive(Default)]
pub(super) struct Data {
    /// The byte strings.
    pub text: String,
    /// The statics that the rest of the file reads.
    pub exports: TokenStream,
}

/// A value with the bytes of a runtime `Row`. A tuple stands for a `repr(C)` struct without padding.
pub(super) trait Row {
    fn write(&self, bytes: &mut Vec<u8>);
}

/// Numbers values in the order in which they are first met.
pub(super) struct Pool<T> {
    pub values: Vec<T>,
    numbers: FxHashMap<T, usize>,
}

const LINE_WIDTH: usize = 100;

impl Data {
    /// An `Array` of `rows`.
    pub fn array(&mut self, name: &str, rows: impl IntoIterator<Item: Row>) -> TokenStream {
        let bytes = self.rows(name, rows);
        quote!(Array::new(&#bytes))
    }

    /// A `Lists` of `lists`.
    pub fn lists(
        &mut self,
        name: &str,
        lists: impl IntoIterator<Item: IntoIterator<Item: Row>>,
    ) -> TokenStream {
        let mut known: FxHashMap<Vec<u8>, u32> = FxHashMap::default();
        let (mut items, mut item_count, mut spans) = (Vec::new(), 0, Vec::new());
        for list in lists {
            let (first_byte, mut len) = (items.len(), 0u32);
            for item in list {
                item.write(&mut items);
                len += 1;
            }
            if let Some(&start) = known.get(&items[first_byte..]) {
                items.truncate(first_byte);
                spans.push((start, len));
            } else {
                known.insert(items[first_byte..].to_vec(), item_count);
                spans.push((item_count, len));
                item_count += len;
            }
        }
        let spans = self.rows(&format!("{name}_SPANS"), spans);
        let items = self.bytes(name, &items);
        quote!(Lists::new(&#spans, &#items))
    }

    /// A `Strings` of `strings`.
    pub fn strings<'a>(&mut self, name: &str, strings: impl IntoIterator<Item = &'a str>) -> TokenStream {
        let mut known: FxHashMap<&str, u32> = FxHashMap::default();
        let mut text = String::new();
        let spans = strings.into_iter().map(|string| {
            let start = known.entry(string).or_insert_with(|| {
                text.push_str(string);
                (text.len() - string.len()) as u32
            });
            (*start, string.len() as u32)
        });
        let spans = self.rows(&format!("{name}_SPANS"), spans);
        let _ = write!(self.text, "    static {name}: &str = ");
        self.literal(text.chars().map(u32::from), |text, code| {
            let _ = write!(text, "\\u{{{code:x}}}");
        });
        self.text.push_str(";\n");
        let text = format_ident!("{name}");
        quote!(Strings::new(&#spans, #text))
    }

    /// A `Names`: strings with a hash table that is at most half full.
    pub fn names<'a>(
        &mut self,
        name: &str,
        names: impl IntoIterator<Item = &'a (impl AsRef<str> + ?Sized + 'a)>,
    ) -> TokenStream {
        let names: Vec<&str> = names.into_iter().map(AsRef::as_ref).collect();
        let mut slots = vec![0u16; (names.len() * 2).next_power_of_two()];
        let mask = slots.len() - 1;
        for (index, name) in names.iter().enumerate() {
            let mut slot = hash(name.as_bytes()) & mask;
            while slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            slots[slot] = index as u16 + 1;
        }
        let strings = self.strings(name, names);
        let slots = self.rows(&format!("{name}_SLOTS"), slots);
        quote!(Names::new(#strings, &#slots))
    }

    /// A static that code outside the module reads as `tdgen_data::NAME`.
    pub fn export(&mut self, name: &str, ty: TokenStream, value: TokenStream) -> Ident {
        let name = format_ident!("{name}");
        self.exports.extend(quote!(pub(super) static #name: #ty = #value;));
        name
    }

    fn rows(&mut self, name: &str, rows: impl IntoIterator<Item: Row>) -> Ident {
        let mut bytes = Vec::new();
        rows.into_iter().for_each(|row| row.write(&mut bytes));
        self.bytes(name, &bytes)
    }

    fn bytes(&mut self, name: &str, bytes: &[u8]) -> Ident {
        let _ = write!(self.text, "    static {name}: Aligned<[u8; {}]> = Aligned(*b", bytes.len());
        self.literal(bytes.iter().map(|&byte| u32::from(byte)), push_hex_escape);
        self.text.push_str(");\n");
        format_ident!("{name}")
    }

    /// Writes a quoted string over as many lines as it needs.
    fn literal(&mut self, codes: impl Iterator<Item = u32>, push_non_ascii: impl Fn(&mut String, u32)) {
        let text = &mut self.text;
        text.push('"');
        let mut line_end = text.len() + LINE_WIDTH / 4;
        for code in codes {
            if text.len() >= line_end {
                text.push_str("\\\n        ");
                line_end = text.len() + LINE_WIDTH;
                // Rust skips the blanks that start a continued line.
                if code == u32::from(b' ') {
                    push_hex_escape(text, code);
                    continue;
                }
            }
            match code {
                0 => text.push_str("\\0"),
                0x22 => text.push_str("\\\""),
                0x5c => text.push_str("\\\\"),
                0x20..=0x7e => text.push(code as u8 as char),
                0x80.. => push_non_ascii(text, code),
                _ => push_hex_escape(text, code),
            }
        }
        text.push('"');
    }
}

fn push_hex_escape(text: &mut String, byte: u32) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    text.push_str("\\x");
    text.push(DIGITS[byte as usize >> 4] as char);
    text.push(DIGITS[byte as usize & 15] as char);
}

/// Blind to ASCII case. The runtime has the same function: it is part of the tables' format.
fn hash(name: &[u8]) -> usize {
    let mix = |hash: u64, word: u64| {
        (hash.rotate_left(26) ^ (word | 0x2020_2020_2020_2020)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    };
    let (words, rest) = name.as_chunks();
    let hash = words.iter().fold(0, |hash, &word| mix(hash, u64::from_le_bytes(word)));
    (mix(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte))) >> 40) as usize
}

/// A row with the given cells, zeros between them and nothing after the last.
pub(super) fn sparse_row<T: Copy + Default>(cells: impl IntoIterator<Item = (usize, T)>) -> Vec<T> {
    let mut row = Vec::new();
    for (column, value) in cells {
        if row.len() <= column {
            row.resize(column + 1, T::default());
        }
        row[column] = value;
    }
    row
}

/// A row for `Lists::bit` with these bits set.
pub(super) fn bit_row(bits: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut words = Vec::new();
    for bit in bits {
        if words.len() <= bit / 64 {
            words.resize(bit / 64 + 1, 0);
        }
        words[bit / 64] |= 1 << (bit % 64);
    }
    words
}

/// The same for the bits of `set`.
pub(super) fn set_row(set: &FixedBitSet) -> Vec<u64> {
    bit_row(set.ones())
}

/// How the tables hold an optional index.
pub(super) fn plus_one(index: Option<usize>) -> u16 {
    index.map_or(0, |index| index as u16 + 1)
}

impl<T: Clone + Eq + Hash> Pool<T> {
    pub fn new() -> Self {
        Pool { values: Vec::new(), numbers: FxHashMap::default() }
    }

    pub fn number(&mut self, value: T) -> usize {
        *self.numbers.entry(value).or_insert_with_key(|value| {
            self.values.push(value.clone());
            self.values.len() - 1
        })
    }
}

impl<T: Row> Row for &T {
    fn write(&self, bytes: &mut Vec<u8>) {
        T::write(self, bytes);
    }
}

impl Row for bool {
    fn write(&self, bytes: &mut Vec<u8>) {
        bytes.push(u8::from(*self));
    }
}

macro_rules! integer_rows {
    ($($int:ty)*) => {$(
        impl Row for $int {
            fn write(&self, bytes: &mut Vec<u8>) {
                bytes.extend_from_slice(&self.to_le_bytes());
            }
        }
    )*};
}

integer_rows!(u8 u16 u32 u64 i8 i16 i32 i64);

macro_rules! tuple_rows {
    ($(($($field:tt: $ty:ident),*))*) => {$(
        impl<$($ty: Row),*> Row for ($($ty,)*) {
            fn write(&self, bytes: &mut Vec<u8>) {
                $(self.$field.write(bytes);)*
            }
        }
    )*};
}

tuple_rows! {
    (0: A, 1: B)
    (0: A, 1: B, 2: C)
    (0: A, 1: B, 2: C, 3: D)
    (0: A, 1: B, 2: C, 3: D, 4: E)
    (0: A, 1: B, 2: C, 3: D, 4: E, 5: F)
}

macro_rules! ids {
    ($($model:ident => $runtime:ident,)*) => {$(
        impl Row for $model {
            fn write(&self, bytes: &mut Vec<u8>) {
                (self.index() as u16).write(bytes);
            }
        }

        impl ToTokens for $model {
            fn to_tokens(&self, tokens: &mut TokenStream) {
                let index = Literal::usize_unsuffixed(self.index());
                tokens.extend(quote!($runtime::new(#index)));
            }
        }
    )*};
}

ids! {
    OpcodeId => OpcodeId,
    OpNameId => OpNameId,
    RegId => PhysReg,
    UnitId => UnitId,
    SubRegId => SubRegId,
    ClassId => ClassId,
    PressureSetId => PressureSetId,
    RegMaskId => RegMaskId,
    HwModeId => HwModeId,
    FeatureId => FeatureId,
    ProcessorId => ProcessorId,
}
