//! The rules for copies, spills and reloads.

use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template, TemplateOperand};
use crate::Error;
use crate::model::{ClassId, FixedBitSet};
use crate::records::{Dag, Record};

const DESTINATION: u8 = 0;
const SOURCE: u8 = 1;

/// The records of `rules/Moves.td`.
#[derive(Clone, Debug, Default)]
pub struct MoveRules {
    /// `CopyRule`.
    pub copies: Vec<Guarded<CopyRule>>,
    /// `SpillRule`.
    pub spills: Vec<Guarded<SpillRule>>,
    /// `Unspillable`: each class, and whether it can be copied.
    pub unspillable: Vec<(ClassId, bool)>,
}

/// A `CopyRule`.
#[derive(Clone, Debug)]
pub struct CopyRule {
    /// The class of the destination.
    pub to: ClassId,
    /// The class of the source.
    pub from: ClassId,
    /// The instructions.
    pub code: Vec<Template>,
}

/// A `SpillRule`.
#[derive(Clone, Debug)]
pub struct SpillRule {
    /// The class.
    pub class: ClassId,
    /// Writes the slot.
    pub store: Template,
    /// Reads the slot.
    pub load: Template,
    /// The kind of storage.
    pub stack_id: String,
    /// The address space of the slot.
    pub address_space: u8,
    /// A function attribute that becomes `true` once the rule is used.
    pub sets_attribute: Option<String>,
}

impl SpillRule {
    /// Whether the rule can address a part of a larger slot.
    pub fn takes_offset(&self) -> bool {
        [&self.store, &self.load].iter().all(|template| template.operands.contains(&TemplateOperand::Offset))
    }
}

impl MoveRules {
    pub(super) fn read(reader: &mut Reader<'_>, never_allocated: &FixedBitSet) -> Result<Self, Error> {
        let unspillable = reader.each("Unspillable", |reader, rule| {
            let copyable = rule.get("Copyable")?;
            Ok(reader
                .classes(rule, "Classes")?
                .into_iter()
                .map(|class| (class, copyable))
                .collect::<Vec<_>>())
        })?;
        Ok(Self {
            copies: reader.guarded("CopyRule", |reader, rule| copy_rule(reader, rule, never_allocated))?,
            spills: reader.guarded("SpillRule", |reader, rule| spill_rule(reader, rule, never_allocated))?,
            unspillable: unspillable.concat(),
        })
    }
}

fn copy_rule<'a>(
    reader: &Reader<'a>,
    rule: Record<'a>,
    never_allocated: &FixedBitSet,
) -> Result<CopyRule, Error> {
    let (to, from) = (reader.class(rule, "To")?, reader.class(rule, "From")?);
    let given =
        [Given { name: Some("dst"), class: Some(to) }, Given { name: Some("src"), class: Some(from) }];
    let scope = Scope { model: reader.model, rule, field: "Code", given: &given, has_slot: false };
    let code = rule.get::<Vec<Dag>>("Code")?.into_iter().map(|dag| scope.template(dag));
    let code = code.collect::<Result<Vec<_>, _>>()?;
    // The one member of a class, such as an accumulator or a flag, may be an implicit operand.
    for (number, class, name) in [(DESTINATION, to, "$dst"), (SOURCE, from, "$src")] {
        if reader.model[class].members.len() > 1 && !code.iter().any(|template| template.mentions(number)) {
            return Err(scope.error(format!("this copy does not mention `{name}`")));
        }
    }
    check_roles(&scope, &code, never_allocated)?;
    Ok(CopyRule { to, from, code })
}

fn spill_rule<'a>(
    reader: &Reader<'a>,
    rule: Record<'a>,
    never_allocated: &FixedBitSet,
) -> Result<SpillRule, Error> {
    let class = reader.class(rule, "Class")?;
    let template = |field, number: u8, name| {
        let mut given = [Given { name: None, class: Some(class) }; 2];
        given[usize::from(number)].name = Some(name);
        let scope = Scope { model: reader.model, rule, field, given: &given, has_slot: true };
        let template = scope.template(rule.get(field)?)?;
        if !template.mentions(number) || !template.operands.contains(&TemplateOperand::Slot) {
            return Err(scope.error(format!("this instruction needs both `${name}` and `$slot`")));
        }
        check_roles(&scope, std::slice::from_ref(&template), never_allocated)?;
        Ok(template)
    };
    Ok(SpillRule {
        class,
        store: template("Store", SOURCE, "src")?,
        load: template("Load", DESTINATION, "dst")?,
        stack_id: rule.get("StackID")?,
        address_space: rule.get("AddressSpace")?,
        sets_attribute: Some(rule.get::<String>("SetsAttribute")?).filter(|key| !key.is_empty()),
    })
}

/// A move writes `$dst` and leaves `$src` alone. Unlike a rewrite it cannot decline, so its instructions
/// must take every register that it may be given.
fn check_roles(scope: &Scope<'_, '_>, code: &[Template], never_allocated: &FixedBitSet) -> Result<(), Error> {
    let model = scope.model;
    let mut is_written = false;
    for template in code {
        let (name, signature) = (&model[template.opcode].name, model.signature(template.opcode));
        for (index, (&operand, described)) in template.operands.iter().zip(&signature.operands).enumerate() {
            let Some((number, part)) = operand.given() else { continue };
            let misfit = |reason: String| scope.misfit(name, index, &reason);
            match (number, index < signature.num_defs) {
                (SOURCE, true) => {
                    return Err(misfit("it is a result, and would overwrite `$src`".to_owned()));
                }
                (DESTINATION, true) => is_written = true,
                (DESTINATION, false) if !is_written && described.tied_to.is_none() => {
                    return Err(misfit("it is a source, and nothing has written `$dst`".to_owned()));
                }
                _ => {}
            }
            let Some(class) = scope.given[usize::from(number)].class else { continue };
            let Some((taken, first)) = scope.registers_taken(described, part) else { continue };
            let is_refused = |reg: usize| !taken.contains(reg) && !never_allocated.contains(reg);
            if let Some(&reg) = model[class].members.iter().find(|reg| is_refused(reg.index())) {
                let (taken, reg, class) = (&model[first].name, &model[reg].name, &model[class].name);
                return Err(misfit(format!(
                    "it takes `{taken}`, which cannot stand for `{reg}` of `{class}`"
                )));
            }
        }
    }
    Ok(())
}
