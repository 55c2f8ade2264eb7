//! Faults of a description as a whole, which would otherwise show only when some function meets them.

use super::{AllocationRules, ConditionId, Guarded, MoveRules, Reader, Rules, has_unit_in, units_of};
use crate::model::{ClassId, FixedBitSet, LaneMask, Model, RegId, Signature, SubRegId};
use crate::{Diagnostic, Error};

/// The registers that no function is given, whatever its subtarget.
pub(super) fn never_allocated(model: &Model, rules: &AllocationRules) -> FixedBitSet {
    let always = rules.reserved.iter().filter(|it| it.when == ConditionId::ALWAYS && it.rule.with_overlaps);
    let mut reserved: Vec<_> = always.flat_map(|it| it.rule.regs.iter().copied()).collect();
    reserved.extend(model.reg_ids().filter(|&reg| model[reg].is_constant));
    let units = units_of(model, &reserved);
    model.reg_ids().filter(|&reg| has_unit_in(model, reg, &units)).map(RegId::index).collect()
}

/// In a target that has rules for moves, every class that can be allocated needs them.
pub(super) fn classes_can_move(reader: &Reader<'_>, rules: &Rules) -> Result<(), Error> {
    let (model, moves) = (reader.model, &rules.moves);
    if moves.copies.is_empty() && moves.spills.is_empty() {
        return Ok(());
    }
    let never_allocated = never_allocated(model, &rules.allocation);
    let mut copyable = FixedBitSet::with_capacity(model.classes.len());

    // Named classes go first, so that the error is about one that the description spells.
    let (named, inferred): (Vec<_>, Vec<_>) =
        model.class_ids().partition(|&class| model[class].record.is_some());
    for class in named.into_iter().chain(inferred).filter(|&class| model[class].allocatable) {
        let Some(def) = model[model[class].origin].record.map(|id| reader.records.record(id)) else {
            continue;
        };
        let name = &model[class].name;
        let usable =
            model[class].members.iter().copied().filter(|reg| !never_allocated.contains(reg.index()));
        let exemptions = || moves.unspillable.iter().filter(|exempt| model.is_sub_class(class, exempt.0));
        if !copyable.contains(class.index()) && exemptions().all(|&(_, copyable)| copyable) {
            if let Some((to, from)) = missing_copy(model, moves, usable.clone()) {
                let what = match (&model[to].name, &model[from].name) {
                    (to, from) if to == from => format!("its member `{to}`"),
                    (to, from) => format!("`{from}` to `{to}`"),
                };
                return Err(def
                    .error(format!("`{name}` is allocatable, but no rule copies {what}"))
                    .with_help("add a `CopyRule`, or an `Unspillable` rule with `let Copyable = false`"));
            }
            copyable.union_with(&model[class].sub_classes);
        }
        if usable.clone().next().is_some() && exemptions().next().is_none() && !can_spill(model, rules, class)
        {
            let help = "add a `SpillRule` for it, or one with `$offset` for its parts, or declare it `Unspillable`; \
                 a class that is only for operands has `let isAllocatable = false`";
            return Err(def.error(format!("`{name}` is allocatable, but no rule spills it")).with_help(help));
        }
    }
    Ok(())
}

/// A destination and a source among `regs` that no rule serves.
fn missing_copy(
    model: &Model,
    moves: &MoveRules,
    regs: impl Iterator<Item = RegId>,
) -> Option<(RegId, RegId)> {
    // Registers with the same smallest class are alike to every rule, and so are their parts.
    let mut kinds: Vec<_> = regs.collect();
    kinds.sort_by_key(|&reg| model[reg].minimal_class);
    kinds.dedup_by_key(|reg| model[*reg].minimal_class);
    let alone = kinds.iter().map(|&reg| (reg, reg));
    let mixed = kinds.iter().flat_map(|&to| kinds.iter().map(move |&from| (to, from)));
    alone.chain(mixed).find(|&(to, from)| !can_copy(model, moves, to, from))
}

fn can_copy(model: &Model, moves: &MoveRules, to: RegId, from: RegId) -> bool {
    let has_rule = |to: RegId, from: RegId| {
        moves.copies.iter().any(|Guarded { rule, .. }| {
            model[rule.to].member_set.contains(to.index())
                && model[rule.from].member_set.contains(from.index())
        })
    };
    if has_rule(to, from) {
        return true;
    }
    // The direct parts are few, and mostly suffice.
    let mut missing = lanes(model, model[to].parts.iter());
    model[to].covered_by_sub_regs
        && model[to].parts.iter().chain(&model[to].sub_regs).any(|&(index, part)| {
            let lanes = model[index].lanes;
            if lanes & missing != 0 && model.sub_reg(from, index).is_some_and(|from| has_rule(part, from)) {
                missing &= !lanes;
            }
            missing == 0
        })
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
