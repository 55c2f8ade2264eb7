//! The text form: a section for each kind of entity, and a line for each entity.

use std::fmt::Display;
use std::io::{self, Write};

use super::Description;
use super::spelling::{flag_names, reg_names};
use crate::model::{ClassId, FeatureId, Instruction, Model, Register, SubRegIndex};

/// Longer names, mostly those of tuples and inferred classes, do not widen their column.
const MAX_NAME_COLUMN: usize = 28;

pub fn write(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    let &Description { model, mode, .. } = description;
    writeln!(out, "Target {} in mode {}", model.name, model[mode].name)?;
    let subtarget = &description.subtarget;
    let feature_names = |features: &[FeatureId]| features.iter().map(|&id| &*model[id].name).collect();
    let rules = [
        listed("features", feature_names(&subtarget.features)),
        listed("callee-saved", reg_names(model, subtarget.callee_saved().unwrap_or_default())),
    ];
    rules.iter().filter(|line| !line.is_empty()).try_for_each(|line| writeln!(out, "  {line}"))?;
    if model.hw_modes.len() > 1 {
        section(out, "Hardware modes", model.hw_modes.iter().map(|mode| (&*mode.name, String::new())))?;
    }
    let reserved = description.reserved();
    let registers =
        model.reg_ids().map(|id| (&*model[id].name, register(model, &model[id], reserved[id.index()])));
    section(out, "Registers", registers)?;
    let indices = model.sub_reg_ids().map(|id| (&*model[id].name, index(description, &model[id])));
    section(out, "Sub-register indices", indices)?;
    section(out, "Classes", model.class_ids().map(|id| (&*model[id].name, class(description, id))))?;
    let sets = model.pressure_sets.iter();
    section(out, "Pressure sets", sets.map(|set| (&*set.name, format!("limit {}", set.limit))))?;
    let masks = model.reg_masks.iter();
    section(
        out,
        "Register masks",
        masks.map(|mask| (&*mask.name, listed("saves", reg_names(model, &mask.callee_saved)))),
    )?;

    let features = model.features.iter().map(|feature| {
        (
            &*feature.name,
            clauses([feature.description.clone(), listed("implies", feature_names(&feature.implies))]),
        )
    });
    section(out, "Features", features)?;
    let processors = model.processors.iter();
    section(out, "Processors", processors.map(|cpu| (&*cpu.name, feature_names(&cpu.features).join(" "))))?;

    let operands: Vec<_> =
        model.signatures.iter().map(|signature| description.operand_lists(signature)).collect();
    let instructions = model.instructions.iter();
    section(out, "Instructions", instructions.map(|inst| (&*inst.name, instruction(model, inst, &operands))))
}

fn section<'a>(
    out: &mut dyn Write,
    title: &str,
    lines: impl Iterator<Item = (&'a str, String)>,
) -> io::Result<()> {
    let lines: Vec<_> = lines.collect();
    let widths = lines.iter().map(|(name, _)| name.len());
    let width = widths.filter(|&width| width <= MAX_NAME_COLUMN).max().unwrap_or(0);
    writeln!(out, "\n{title} ({})", lines.len())?;
    lines
        .iter()
        .try_for_each(|(name, facts)| writeln!(out, "{}", format!("  {name:width$}  {facts}").trim_end()))
}

fn register(model: &Model, register: &Register, is_reserved: bool) -> String {
    let parts =
        register.parts.iter().map(|&(index, part)| format!("{}={}", model[index].name, model[part].name));
    clauses([
        format!("encoding {}", register.encoding),
        when(!register.asm_name.is_empty(), format_args!("written {}", register.asm_name)),
        when(is_reserved, "reserved"),
        when(register.is_constant, "constant"),
        when(register.is_artificial, "artificial"),
        parts.collect::<Vec<_>>().join(" "),
    ])
}

fn index(description: &Description, index: &SubRegIndex) -> String {
    let range = index.range[description.mode];
    clauses([
        range.size.map(|size| format!("{size} bits")).unwrap_or_default(),
        range.offset.map(|offset| format!("offset {offset}")).unwrap_or_default(),
        format!("lanes {:#x}", index.lanes),
        when(index.record.is_none(), "synthesised"),
    ])
}

fn class(description: &Description, id: ClassId) -> String {
    let model = description.model;
    let (class, size) = (&model[id], model[id].size[description.mode]);
    clauses([
        format!("{} bits", size.reg_bits),
        format!("spills {} bits aligned to {}", size.spill_bits, size.spill_align_bits),
        when(!class.allocatable, "not allocatable"),
        when(class.record.is_none(), "inferred"),
        listed(
            "within",
            description.nearest_super_classes(id).into_iter().map(|id| &*model[id].name).collect(),
        ),
        listed("members", reg_names(model, &class.members)),
    ])
}

fn instruction(model: &Model, instruction: &Instruction, operands: &[[String; 2]]) -> String {
    let [outs, ins] = &operands[instruction.signature.index()];
    clauses([
        when(!outs.is_empty(), format_args!("outs {outs}")),
        when(!ins.is_empty(), format_args!("ins {ins}")),
        listed("defs", reg_names(model, &instruction.implicit_defs)),
        listed("uses", reg_names(model, &instruction.implicit_uses)),
        flag_names(instruction.flags).join(" "),
    ])
}

fn clauses<const N: usize>(clauses: [String; N]) -> String {
    clauses.into_iter().filter(|clause| !clause.is_empty()).collect::<Vec<_>>().join("; ")
}

fn when(condition: bool, clause: impl Display) -> String {
    if condition { clause.to_string() } else { String::new() }
}

fn listed(label: &str, names: Vec<&str>) -> String {
    when(!names.is_empty(), format_args!("{label} {}", names.join(" ")))
}
