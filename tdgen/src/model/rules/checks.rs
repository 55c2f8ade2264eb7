//! Faults of a description as a whole, which would otherwise show only when some function meets them.

use super::{ConditionId, Reader, Rules, has_unit_in, units_of};
use crate::model::{ClassId, FixedBitSet, LaneMask, Model, RegId, Signature, SubRegId};
use crate::{Diagnostic, Error};

/// In a target that has rules for moves, every class that can be allocated needs them.
pub(super) fn classes_can_move(reader: &Reader<'_>, rules: &Rules) -> Result<(), Error> {
    let (model, moves) = (reader.model, &rules.moves);
    if moves.copies.is_empty() && moves.spills.is_empty() {
        return Ok(());
    }
    let always = rules.allocation.reserved.iter().filter(|reserved| reserved.when == ConditionId::ALWAYS);
    let mut reserved: Vec<_> =
        always.filter(|it| it.rule.with_overlaps).flat_map(|it| it.rule.regs.clone()).collect();
    reserved.extend(model.reg_ids().filter(|&reg| model[reg].is_constant));
    let reserved = units_of(model, &reserved);
    let mut has_copy_rule = FixedBitSet::with_capacity(model.registers.len());
    for copy in &moves.copies {
        has_copy_rule.extend(model[copy.rule.to].member_set.intersection(&model[copy.rule.from].member_set));
    }
    let can_copy: Vec<_> = model.reg_ids().map(|reg| can_copy(model, reg, &has_copy_rule)).collect();

    // Named classes go first, so that the error is about one that the description spells.
    let (named, inferred): (Vec<_>, Vec<_>) =
        model.class_ids().partition(|&class| model[class].record.is_some());
    for class in named.into_iter().chain(inferred).filter(|&class| model[class].allocatable) {
        let Some(def) = model[model[class].origin].record.map(|id| reader.records.record(id)) else {
            continue;
        };
        let name = &model[class].name;
        let usable: Vec<_> =
            model[class].members.iter().filter(|&&reg| !has_unit_in(model, reg, &reserved)).collect();
        let exemptions = || moves.unspillable.iter().filter(|exempt| model.is_sub_class(class, exempt.0));
        if let Some(&&reg) = usable.iter().find(|reg| !can_copy[reg.index()])
            && exemptions().all(|&(_, copyable)| copyable)
        {
            let reg = &model[reg].name;
            return Err(def
                .error(format!("`{name}` is allocatable, but no rule copies its member `{reg}`"))
                .with_help("add a `CopyWithin` rule, or an `Unspillable` rule with `let Copyable = false`"));
        }
        if !usable.is_empty() && exemptions().next().is_none() && !can_spill(model, rules, class) {
            let help =
                "add a `SpillRule` for it, or one with `$offset` for its parts, or declare it `Unspillable`";
            return Err(def.error(format!("`{name}` is allocatable, but no rule spills it")).with_help(help));
        }
    }
    Ok(())
}

fn can_copy(model: &Model, reg: RegId, has_rule: &FixedBitSet) -> bool {
    let parts = || model[reg].sub_regs.iter();
    has_rule.contains(reg.index())
        || model[reg].covered_by_sub_regs
            && lanes(model, parts().filter(|part| has_rule.contains(part.1.index()))) == lanes(model, parts())
}

fn can_spill(model: &Model, rules: &Rules, class: ClassId) -> bool {
    let rules_of =
        |class| rules.moves.spills.iter().filter(move |spill| model.is_sub_class(class, spill.rule.class));
    let parts = model[class].sub_reg_classes.iter().filter(|&&(index, part)| {
        model.sub_class_with_sub_reg(class, index) == Some(class)
            && rules_of(part).any(|it| it.rule.takes_offset())
    });
    rules_of(class).next().is_some()
        || model[class].covered_by_sub_regs && lanes(model, parts) == model[class].lanes
}

fn lanes<'a, T: 'a>(model: &Model, parts: impl Iterator<Item = &'a (SubRegId, T)>) -> LaneMask {
    parts.fold(0, |lanes, part| lanes | model[part.0].lanes)
}

/// A warning for each instruction that ties two operands which no register can be both of.
pub(super) fn disjoint_ties(reader: &mut Reader<'_>) -> Result<Vec<Diagnostic>, Error> {
    let model = reader.model;
    let allowed =
        reader.each("AllowsDisjointTies", |reader, rule| reader.opcodes(rule, "Instructions"))?.concat();
    let faults: Vec<_> = model.signatures.iter().map(|signature| disjoint_tie(model, signature)).collect();
    let warnings = model.opcode_ids().filter_map(|opcode| {
        let instruction = &model[opcode];
        let (def, source) = faults[instruction.signature.index()].filter(|_| !allowed.contains(&opcode))?;
        let (name, def, source) = (&instruction.name, &model[def].name, &model[source].name);
        let message = format!("`{name}` ties a `{source}` to a `{def}`, and no register is both");
        let help = format!("no function can use it; `def : AllowsDisjointTies<[{name}]>;` silences this");
        Some(reader.records.record(instruction.record).warning(message).with_help(help))
    });
    Ok(warnings.collect())
}

/// The classes of a tie that is disjoint in every mode in which both have one.
fn disjoint_tie(model: &Model, signature: &Signature) -> Option<(ClassId, ClassId)> {
    signature.operands.iter().find_map(|source| {
        let def = &signature.operands[source.tied_to?];
        let mut pairs = model.hw_mode_ids().filter_map(|mode| def.class[mode].zip(source.class[mode]));
        let is_disjoint = |(a, b): (ClassId, ClassId)| model[a].member_set.is_disjoint(&model[b].member_set);
        pairs.next().filter(|&first| is_disjoint(first) && pairs.all(is_disjoint))
    })
}
