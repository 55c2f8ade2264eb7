//! The rules for pseudo-instructions and for branches that do not reach.

use super::rewrites::{Pattern, pattern};
use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template};
use crate::Error;
use crate::model::{InstFlags, Model, OpcodeId, RegId};
use crate::records::Record;

/// The records of `rules/Expansions.td`.
#[derive(Clone, Debug, Default)]
pub struct ExpansionRules {
    /// `Expansion`, sorted by the old opcode.
    pub pseudos: Vec<Guarded<Expansion>>,
    /// `BranchReach`, sorted by the old opcode.
    pub branches: Vec<Guarded<BranchReach>>,
    /// `TemplateRegister`: each attribute, and the usual register.
    pub template_registers: Vec<(String, RegId)>,
    /// The largest `Size` of an instruction.
    pub largest_size: u32,
}

/// Code that replaces an instruction.
#[derive(Clone, Debug)]
pub struct Expansion {
    /// The old opcode.
    pub from: OpcodeId,
    /// Operands of the old instruction that must be these immediates.
    pub required: Vec<(u8, i64)>,
    /// An operand of the old instruction that must be a stack slot.
    pub slot: Option<u8>,
    /// The new instructions.
    pub code: Vec<Template>,
}

/// A `BranchReach`.
#[derive(Clone, Debug)]
pub struct BranchReach {
    /// The least and the greatest distance.
    pub range: (i64, i64),
    /// The far form. After the old operands, it is given `$next` and `$scratch`.
    pub far: Expansion,
}

impl ExpansionRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let model = reader.model;
        let mut pseudos = reader.guarded("Expansion", |_, rule| expansion(model, rule, &[]))?;
        let mut branches = reader.guarded("BranchReach", |_, rule| branch_reach(model, rule))?;
        pseudos.sort_by_key(|it| it.rule.from);
        branches.sort_by_key(|it| it.rule.far.from);
        let largest_size = model.instructions.iter().map(|inst| inst.size).max().unwrap_or(0);
        let template_registers = reader.each("TemplateRegister", |reader, def| {
            let usual = reader.regs(def, "Usual")?.first().copied();
            Ok((
                def.get("Attribute")?,
                usual.ok_or_else(|| def.field_error("Usual", "this set has no register"))?,
            ))
        })?;
        Ok(Self { pseudos, branches, template_registers, largest_size })
    }
}

fn expansion<'a>(model: &'a Model, rule: Record<'a>, more: &[&'a str]) -> Result<Expansion, Error> {
    let Pattern { from, mut given, required } = pattern(model, rule)?;
    given.extend(more.iter().map(|&name| Given { name: Some(name), class: None }));
    let slot = rule.field("OnlyForSlot").and_then(|name| name.to::<&str>()).map(|name| {
        let position = given.iter().position(|operand| operand.name == Some(name));
        position.ok_or_else(|| rule.field_error("OnlyForSlot", format!("this rule has no operand `${name}`")))
    });
    let slot = slot.transpose()?;
    if let Some(position) = slot {
        given[position].class = None;
    }
    let code = Scope { model, rule, field: "To", given: &given, has_slot: false }.code()?;
    Ok(Expansion { from, required, slot: slot.map(|position| position as u8), code })
}

fn branch_reach<'a>(model: &'a Model, rule: Record<'a>) -> Result<BranchReach, Error> {
    let far = expansion(model, rule, &["next", "scratch"])?;
    let branch = &model[far.from];
    if !branch.flags.contains(InstFlags::TERMINATOR) {
        return Err(rule.field_error("From", format!("`{}` is not a terminator", branch.name)));
    }
    if branch.size == 0 {
        return Err(
            rule.field_error("From", format!("`{}` has no `Size`, so no distance is known", branch.name))
        );
    }
    Ok(BranchReach { range: range(rule)?, far })
}

/// The fields `Min` and `Max`.
pub(super) fn range(rule: Record<'_>) -> Result<(i64, i64), Error> {
    match (rule.get("Min")?, rule.get("Max")?) {
        (min, max) if min > max => Err(rule.field_error("Max", format!("no number is from {min} to {max}"))),
        range => Ok(range),
    }
}
