//! The enums that name a target's entities.
//!
//! Their shape is the cheapest for rustc: implicit discriminants, no `match` over the variants and no
//! derived `Debug`. The runtime's `target_api!` gives them their methods. Like the bulk data, the tens of
//! thousands of variants are written as text.

use std::fmt::Write;

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::{Output, docs, ident};
use crate::model::{Model, Signature};
use crate::records::{RecordId, Records};

/// The enums that every target has.
pub(super) const NAMES: [&str; 11] = [
    "Opcode",
    "OpName",
    "Reg",
    "RegUnit",
    "SubRegIdx",
    "RegClass",
    "PressureSet",
    "RegMask",
    "Feature",
    "Processor",
    "HwMode",
];

/// One variant of an enum.
pub(super) struct Variant<'a> {
    /// Its name in the description.
    pub name: &'a str,
    /// The def whose comment documents it.
    pub record: Option<RecordId>,
    /// Markdown to follow the name.
    pub summary: &'a str,
}

/// An enum's source, which unlike tokens can come from another thread.
pub(super) struct Enum {
    name: String,
    text: String,
    last_variant: Option<String>,
}

/// Every enum of [`NAMES`], with its field of the runtime's `NameTables`.
pub(super) fn common(records: &Records, model: &Model) -> Vec<(Enum, &'static str)> {
    let [opcode, op_name, reg, unit, sub_reg, class, pressure_set, mask, feature, processor, hw_mode] = NAMES;
    let plain = |name, record| Variant { name, record, summary: "" };
    let mut enums = Vec::new();
    let mut add = |name: &str, field, doc, variants: Vec<Variant<'_>>| {
        enums.push((Enum::new(records, name, doc, &variants), field));
    };

    let operands: Vec<String> =
        model.signatures.iter().map(|sig| operand_list(records, model, sig)).collect();
    let opcodes = model.instructions.iter().map(|inst| Variant {
        name: &inst.name,
        record: Some(inst.record),
        summary: &operands[inst.signature.index()],
    });
    add(opcode, "opcodes", "An instruction.", opcodes.collect());
    add(
        op_name,
        "op_names",
        "The name of an operand.",
        model.op_names.iter().map(|name| plain(name, None)).collect(),
    );

    let regs = model.registers.iter().map(|reg| plain(&reg.name, (!reg.is_tuple).then_some(reg.record)));
    add(reg, "regs", "A physical register.", regs.collect());
    let units = model.units.iter().map(|unit| plain(&unit.name, None));
    add(
        unit,
        "units",
        "A register unit. Two registers overlap exactly when they share one.",
        units.collect(),
    );
    let indices = model.sub_reg_indices.iter().map(|index| plain(&index.name, index.record));
    add(
        sub_reg,
        "sub_regs",
        "A part of a register. The first variant is the whole register.",
        indices.collect(),
    );

    let members: Vec<String> = (model.classes.iter())
        .map(|class| {
            let names = class.members.iter().map(|&reg| docs::code(&model[reg].name));
            match class.members.len() {
                ..=4 => names.collect::<Vec<_>>().join(", "),
                count => format!("{} and {} more", names.take(2).collect::<Vec<_>>().join(", "), count - 2),
            }
        })
        .collect();
    let classes = model.classes.iter().zip(&members);
    let classes =
        classes.map(|(class, summary)| Variant { name: &class.name, record: class.record, summary });
    add(
        class,
        "classes",
        "A register class, written or inferred. Each comes before its sub-classes.",
        classes.collect(),
    );
    let sets = model.pressure_sets.iter().map(|set| plain(&set.name, None));
    add(pressure_set, "pressure_sets", "Register units whose use is counted together.", sets.collect());
    let masks = model.reg_masks.iter().map(|mask| plain(&mask.name, Some(mask.record)));
    add(mask, "masks", "The registers that a call preserves.", masks.collect());

    let descriptions: Vec<String> =
        model.features.iter().map(|feature| docs::prose(&feature.description)).collect();
    let features = model.features.iter().zip(&descriptions);
    let features = features.map(|(feature, summary)| Variant {
        name: &feature.name,
        record: Some(feature.record),
        summary,
    });
    add(feature, "features", "A subtarget feature, named as for `--mattr`.", features.collect());
    let processors = model.processors.iter().map(|processor| plain(&processor.name, Some(processor.record)));
    add(processor, "processors", "A processor, named as for `--mcpu`.", processors.collect());
    let modes = model.hw_modes.iter().map(|mode| plain(&mode.name, mode.record));
    add(hw_mode, "hw_modes", "A hardware mode, which picks sizes and operand classes.", modes.collect());
    enums
}

impl Output<'_> {
    /// Writes an enum that only this description has, and returns its name.
    pub(super) fn own_enum(&mut self, name: &str, doc: &str, variants: &[Variant<'_>]) -> Ident {
        let name = self.claim_type_name(name);
        let prefix = format!("ENUM_{}", self.type_names.len());
        let names = self.data.names(&format!("{prefix}_NAMES"), variants.iter().map(|variant| variant.name));
        let names = self.data.export(&prefix, quote!(Names), names);
        self.add_enum(Enum::new(self.records, &name.to_string(), doc, variants), quote!(tdgen_data::#names));
        name
    }

    pub(super) fn add_enum(&mut self, Enum { name, text, last_variant }: Enum, names: TokenStream) {
        self.enums.push(text);
        let (name, last) = (format_ident!("{name}"), last_variant.iter().map(|last| format_ident!("{last}")));
        self.items.extend(quote!(::tdgen_runtime::dense_enum!(#name, #names #(, #last)*);));
    }
}

impl Enum {
    fn new(records: &Records, name: &str, doc: &str, variants: &[Variant<'_>]) -> Self {
        let (mut idents, mut text) =
            (ident::variants(variants.iter().map(|variant| variant.name)), String::new());
        push_enum(&mut text, records, name, doc, variants, &idents);
        Self { name: name.to_owned(), text, last_variant: idents.pop() }
    }
}

fn push_enum(
    out: &mut String,
    records: &Records,
    name: &str,
    doc: &str,
    variants: &[Variant<'_>],
    idents: &[String],
) {
    push_doc(out, "", doc);
    out.push_str("#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]\n");
    out.push_str("#[allow(dead_code, non_camel_case_types, clippy::all, clippy::pedantic)]\n");
    if !variants.is_empty() {
        out.push_str("#[repr(u16)]\n");
    }
    let _ = writeln!(out, "pub enum {name} {{");
    let mut doc = String::new();
    for (variant, ident) in variants.iter().zip(idents) {
        doc.clear();
        if let Some(comment) = variant.record.and_then(|record| records.record(record).doc()) {
            doc.push_str(&docs::prose(&comment));
            doc.push_str("\n\n");
        }
        docs::push_code(&mut doc, variant.name);
        if !variant.summary.is_empty() {
            doc.push_str(": ");
            doc.push_str(variant.summary);
        }
        push_doc(out, "    ", doc.trim_start());
        if docs::needs_alias(variant.name, ident) {
            out.extend(["    #[doc(alias = \"", variant.name, "\")]\n"]);
        }
        out.extend(["    ", ident, ",\n"]);
    }
    out.push_str("}\n\n");
}

fn push_doc(out: &mut String, indent: &str, doc: &str) {
    for line in doc.lines() {
        out.extend([indent, if line.is_empty() { "///" } else { "/// " }, line, "\n"]);
    }
}

/// The operands in the order that a builder takes them, such as `GR32:$dst = GR32:$src1, GR32:$src2`.
fn operand_list(records: &Records, model: &Model, signature: &Signature) -> String {
    let mut text = String::new();
    for (position, operand) in signature.operands.iter().enumerate() {
        if position > 0 {
            text.push_str(if position == signature.num_defs { " = " } else { ", " });
        }
        let ty = records.record(operand.ty);
        let name = operand.part_name.as_deref().or(operand.name.map(|name| model[name].as_str()));
        match (ty.is_anonymous(), name) {
            (false, Some(name)) => text.extend([ty.name(), ":$", name]),
            (false, None) => text.push_str(ty.name()),
            (true, name) => text.extend(["$", name.unwrap_or("_")]),
        }
    }
    let only_defs = signature.num_defs > 0 && signature.num_defs == signature.operands.len();
    text.push_str(match (only_defs, signature.is_variadic) {
        (true, true) => " = ...",
        (true, false) => " =",
        (false, true) if text.is_empty() => "...",
        (false, true) => ", ...",
        (false, false) => "",
    });
    if text.is_empty() { text } else { docs::code(&text) }
}
