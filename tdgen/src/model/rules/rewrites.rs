//! The rules for commuted, three-address and memory forms. All become one kind of rewrite.

use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template, TemplateOperand};
use crate::Error;
use crate::model::{Model, OpcodeId};
use crate::records::{Dag, Record};

/// Another way to write an instruction.
#[derive(Clone, Debug)]
pub struct Rewrite {
    /// The old opcode.
    pub from: OpcodeId,
    /// The new opcode.
    pub to: OpcodeId,
    /// What happens to the operands.
    pub shape: RewriteShape,
}

/// The part of a [`Rewrite`] that many opcodes share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RewriteShape {
    /// The class of the rule.
    pub kind: RewriteKind,
    /// Operands of the old instruction that must be these immediates.
    pub required: Vec<(u8, i64)>,
    /// Whether a constant in place of a register stays legal.
    pub keeps_constants: bool,
    /// The new explicit operands.
    pub operands: Vec<TemplateOperand>,
}

/// The class of the rule behind a [`Rewrite`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RewriteKind {
    /// `CommutedForm` or `CommutesOperands`.
    Commute,
    /// `ThreeAddressForm`.
    ThreeAddress,
    /// `RematerializedForm`.
    Rematerialize,
    /// `FoldsLoad`.
    FoldLoad(MemoryAccess),
    /// `FoldsStore`.
    FoldStore(MemoryAccess),
    /// `FoldsLoadAndStore`.
    FoldLoadAndStore(MemoryAccess),
}

/// The access that a memory form makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryAccess {
    /// The operand of the register form that the slot replaces.
    pub operand: u8,
    /// The number of bytes touched.
    pub bytes: u16,
    /// The alignment that they need.
    pub alignment: u16,
}

pub(super) fn read(reader: &mut Reader<'_>) -> Result<Vec<Guarded<Rewrite>>, Error> {
    let model = reader.model;
    let mut rewrites = Vec::new();
    for (class, kind) in [
        ("CommutedForm", RewriteKind::Commute),
        ("ThreeAddressForm", RewriteKind::ThreeAddress),
        ("RematerializedForm", RewriteKind::Rematerialize),
    ] {
        rewrites.extend(reader.guarded(class, |_, rule| by_pattern(model, rule, kind))?);
    }
    rewrites.extend(reader.guarded("LoadingForm", |_, rule| loading_form(model, rule))?);
    for Guarded { when, rule } in reader.guarded("CommutesOperands", exchanges)? {
        rewrites.extend(rule.into_iter().map(|rule| Guarded { when, rule }));
    }
    let addresses = reader.each("SlotAddress", |_, rule| {
        Scope { model, rule, field: "Operands", given: &[], has_slot: true }.operands(rule.get("Operands")?)
    })?;
    rewrites.extend(reader.guarded("MemoryForm", |reader, rule| {
        let missing = || rule.error("a memory form needs a `SlotAddress` rule");
        memory_form(reader, rule, addresses.first().ok_or_else(missing)?)
    })?);
    rewrites.sort_by_key(|rewrite| rewrite.rule.from);
    Ok(rewrites)
}

/// The operands of an opcode, as yet without names.
fn operands_of<'a>(model: &'a Model, opcode: OpcodeId, rule: Record<'_>) -> Result<Vec<Given<'a>>, Error> {
    let operands = &model.signature(opcode).operands;
    if operands.len() > usize::from(u8::MAX) {
        return Err(rule.error(format!("only an instruction of up to {} operands can be rewritten", u8::MAX)));
    }
    // An operand that also takes constants may become one that takes nothing else.
    let class = |operand: &crate::model::Operand| match operand.kind {
        crate::model::OperandKind::Register => operand.class.as_uniform().copied().flatten(),
        _ => None,
    };
    Ok(operands.iter().map(|operand| Given { name: None, class: class(operand) }).collect())
}

/// What the field `From` of a rule matches.
pub(super) struct Pattern<'a> {
    pub from: OpcodeId,
    pub given: Vec<Given<'a>>,
    pub required: Vec<(u8, i64)>,
}

pub(super) fn pattern<'a>(model: &'a Model, rule: Record<'a>) -> Result<Pattern<'a>, Error> {
    let pattern: Dag = rule.get("From")?;
    let scope = Scope { model, rule, field: "From", given: &[], has_slot: false };
    let from = scope.opcode(pattern)?;
    let mut given = operands_of(model, from, rule)?;
    if pattern.args().count() != given.len() {
        let (name, wanted, count) = (&model[from].name, given.len(), pattern.args().count());
        return Err(scope
            .error(format!("`{name}` has {wanted} operands, results included, but the rule gives {count}")));
    }
    let mut required = Vec::new();
    for (index, (value, name)) in pattern.args().enumerate() {
        match (value.to::<i64>(), name) {
            (_, Some(name)) if given.iter().any(|earlier| earlier.name == Some(name)) => {
                return Err(scope.error(format!("`${name}` names two operands")));
            }
            (Some(value), _) => required.push((index as u8, value)),
            (None, Some(_)) if value.is_unset() => {}
            _ => return Err(scope.error(format!("`{value}` is neither a number nor a `$name`"))),
        }
        given[index].name = name;
    }
    Ok(Pattern { from, given, required })
}

fn by_pattern<'a>(model: &'a Model, rule: Record<'a>, kind: RewriteKind) -> Result<Rewrite, Error> {
    let Pattern { from, given, required } = pattern(model, rule)?;
    let has_slot = matches!(kind, RewriteKind::FoldLoad(_));
    let Template { opcode, operands } =
        Scope { model, rule, field: "To", given: &given, has_slot }.template(rule.get("To")?)?;
    let keeps_constants = rule.get("KeepsConstants")?;
    Ok(Rewrite { from, to: opcode, shape: RewriteShape { kind, required, keeps_constants, operands } })
}

fn exchanges<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<Vec<Rewrite>, Error> {
    let model = reader.model;
    let (first, second): (usize, usize) = (rule.get("First")?, rule.get("Second")?);
    let exchange = |opcode| {
        let given = operands_of(model, opcode, rule)?;
        let sources = model.signature(opcode).num_defs..given.len();
        if first == second || !sources.contains(&first) || !sources.contains(&second) {
            let name = &model[opcode].name;
            return Err(rule.error(format!("operands {first} and {second} are not two sources of `{name}`")));
        }
        let mut operands = unchanged(given.len());
        operands.swap(first, second);
        let scope = Scope { model, rule, field: "Instructions", given: &given, has_slot: false };
        let operands = scope.checked(Template { opcode, operands })?.operands;
        let shape = RewriteShape {
            kind: RewriteKind::Commute,
            required: Vec::new(),
            keeps_constants: false,
            operands,
        };
        Ok(Rewrite { from: opcode, to: opcode, shape })
    };
    reader.opcodes(rule, "Instructions")?.into_iter().map(exchange).collect()
}

fn memory_access(rule: Record<'_>) -> Result<MemoryAccess, Error> {
    let access = MemoryAccess {
        operand: rule.get("Operand")?,
        bytes: rule.get("Bytes")?,
        alignment: rule.get("Alignment")?,
    };
    if access.bytes == 0 || !access.alignment.is_power_of_two() {
        return Err(
            rule.error("a memory form touches at least one byte, and its alignment is a power of two")
        );
    }
    Ok(access)
}

fn loading_form<'a>(model: &'a Model, rule: Record<'a>) -> Result<Rewrite, Error> {
    let access = memory_access(rule)?;
    let rewrite = by_pattern(model, rule, RewriteKind::FoldLoad(access))?;
    let (signature, index) = (model.signature(rewrite.from), usize::from(access.operand));
    if index < signature.num_defs || signature.operands.get(index).is_none_or(|it| it.tied_to.is_some()) {
        let name = &model[rewrite.from].name;
        return Err(rule.error(format!("operand {index} of `{name}` is not an untied source")));
    }
    let operands = &rewrite.shape.operands;
    if !operands.contains(&TemplateOperand::Slot)
        || operands.contains(&TemplateOperand::Given(access.operand))
    {
        return Err(rule.field_error("To", format!("`$slot` has to take the place of operand {index}")));
    }
    Ok(rewrite)
}

fn memory_form<'a>(
    reader: &Reader<'a>,
    rule: Record<'a>,
    address: &[TemplateOperand],
) -> Result<Rewrite, Error> {
    let model = reader.model;
    let (from, to) = (reader.opcode(rule, "RegisterForm")?, reader.opcode(rule, "MemoryForm")?);
    let access = memory_access(rule)?;
    let (signature, index) = (model.signature(from), usize::from(access.operand));
    let tied_source = signature.operands.iter().position(|operand| operand.tied_to == Some(index));
    let is_untied =
        tied_source.is_none() && signature.operands.get(index).is_some_and(|it| it.tied_to.is_none());
    let (kind, fits, wanted) = if rule.is_a("FoldsLoadAndStore") {
        (RewriteKind::FoldLoadAndStore(access), tied_source.is_some(), "a tied result")
    } else if rule.is_a("FoldsStore") {
        (RewriteKind::FoldStore(access), is_untied && index < signature.num_defs, "an untied result")
    } else {
        (RewriteKind::FoldLoad(access), is_untied && index >= signature.num_defs, "an untied source")
    };
    if !fits {
        return Err(rule.error(format!("operand {index} of `{}` is not {wanted}", model[from].name)));
    }
    let given = operands_of(model, from, rule)?;
    let mut operands = unchanged(given.len());
    if let Some(source) = tied_source {
        operands.remove(source);
    }
    operands.splice(index..=index, address.iter().copied());
    let scope = Scope { model, rule, field: "MemoryForm", given: &given, has_slot: true };
    let (wanted, count) = (model.signature(to).operands.len(), operands.len());
    if wanted != count {
        return Err(scope
            .error(format!("`{}` has {wanted} operands, but the folded form has {count}", model[to].name)));
    }
    let operands = scope.checked(Template { opcode: to, operands })?.operands;
    Ok(Rewrite {
        from,
        to,
        shape: RewriteShape { kind, required: Vec::new(), keeps_constants: false, operands },
    })
}

fn unchanged(count: usize) -> Vec<TemplateOperand> {
    (0..count).map(|index| TemplateOperand::Given(index as u8)).collect()
}
