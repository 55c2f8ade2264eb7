//! From `.td` names to Rust's.

use heck::{ToSnakeCase, ToUpperCamelCase};
use rustc_hash::{FxHashMap, FxHashSet};

/// The methods that the runtime or a derive gives to `Opcode`, `Reg` or `RegClass`.
const METHODS: &str = "aliases all asm_name asm_string clone cmp common_class contains desc dwarf_number \
    encoding eq flags from_id from_index from_name hash id implicit_defs implicit_uses index is_artificial \
    is_constant is_sub_class_of max members min minimal_class name num_defs offset operand_class \
    operand_index operand_name operands overlaps pressure_sets size sub_classes sub_reg sub_reg_class \
    sub_reg_index sub_regs super_classes super_reg super_regs ts_flags unit_lanes units with_sub_reg";

/// What the other enums have besides. A variant of any of these names would take over the item's path.
const OTHER_ITEMS: &str = "COUNT callee_saved compose features from_value implied lanes limit preserves range \
    root value weight";

/// A name for each variant of an enum, in Rust's case. Names that this would merge, such as x86's
/// `ST_FP32m` and `ST_Fp32m`, keep their spelling.
pub(super) fn variants<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let taken: Vec<&str> = [METHODS, OTHER_ITEMS].iter().flat_map(|list| list.split_whitespace()).collect();
    unique(names, |name| name.to_upper_camel_case(), &taken)
}

/// The same for further methods of `Opcode`, `Reg` or `RegClass`.
pub(super) fn methods<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    functions(names, &METHODS.split_whitespace().collect::<Vec<_>>())
}

/// The same for functions and fields, none of which may be one of `taken`.
pub(super) fn functions<'a>(names: impl IntoIterator<Item = &'a str>, taken: &[&str]) -> Vec<String> {
    unique(names, |name| name.to_snake_case(), taken)
}

/// A name for a type, in Rust's case.
pub(super) fn type_name(name: &str) -> String {
    legal(name.to_upper_camel_case(), &[])
}

fn unique<'a>(
    names: impl IntoIterator<Item = &'a str>,
    convert: fn(&str) -> String,
    taken: &[&str],
) -> Vec<String> {
    let names: Vec<&str> = names.into_iter().collect();
    let mut idents: Vec<String> = names.iter().map(|name| legal(convert(name), taken)).collect();
    let mut uses: FxHashMap<&str, u32> =
        FxHashMap::with_capacity_and_hasher(idents.len(), Default::default());
    idents.iter().for_each(|ident| *uses.entry(ident).or_default() += 1);
    if uses.len() == idents.len() {
        return idents;
    }

    let merged: Vec<usize> = (0..idents.len()).filter(|&index| uses[idents[index].as_str()] > 1).collect();
    let mut kept = FxHashSet::default();
    let mut last_numbers: FxHashMap<String, usize> = FxHashMap::default();
    let spellings: Vec<String> = (merged.iter())
        .map(|&index| {
            // Even the spellings can meet, where they hold characters that Rust does not allow.
            let spelling = legal(names[index].to_owned(), taken);
            let last = last_numbers.entry(spelling.clone()).or_insert(1);
            let numbered = std::iter::repeat_with(|| {
                *last += 1;
                format!("{spelling}_{last}")
            });
            let mut candidates = std::iter::once(spelling.clone()).chain(numbered);
            let is_free = |ident: &String| uses.get(ident.as_str()) != Some(&1) && kept.insert(ident.clone());
            candidates.find(is_free).unwrap_or_default()
        })
        .collect();
    merged.into_iter().zip(spellings).for_each(|(index, spelling)| idents[index] = spelling);
    idents
}

fn legal(mut name: String, taken: &[&str]) -> String {
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    }
    if name.is_empty() || name.starts_with(|c: char| c.is_ascii_digit()) {
        name.insert(0, '_');
    }
    if is_keyword(&name) || taken.contains(&name.as_str()) {
        name.push('_');
    }
    name
}

fn is_keyword(name: &str) -> bool {
    let could_be = name.len() <= 8 && name.bytes().all(|byte| byte.is_ascii_lowercase());
    matches!(name, "_" | "Self" | "gen") || could_be && syn::parse_str::<syn::Ident>(name).is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_take_rusts_case() {
        assert_eq!(
            variants(["ADD32rr", "V_CMPX_EQ_U32_e64", "sub_8bit"]),
            ["Add32rr", "VCmpxEqU32E64", "Sub8bit"]
        );
    }

    #[test]
    fn merged_names_keep_their_spelling() {
        assert_eq!(variants(["ST_FP32m", "NOP", "ST_Fp32m"]), ["ST_FP32m", "Nop", "ST_Fp32m"]);
        assert_eq!(variants(["AB", "Ab", "A_B"]), ["AB_2", "Ab", "AB"]);
        assert_eq!(variants(["a.b", "a-b"]), ["a_b", "a_b_2"]);
    }

    #[test]
    fn every_name_is_an_identifier() {
        assert_eq!(
            variants(["64bit", "self", "", "é1", "count", "COUNT"]),
            ["_64bit", "Self_", "__", "_1", "count", "COUNT_"]
        );
        assert_eq!(functions(["Type", "Gen", "Name"], &["name"]), ["type_", "gen_", "name_"]);
    }
}
