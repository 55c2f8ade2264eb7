//! The rules for the stack frame.

use super::expansions::range;
use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template, TemplateOperand};
use crate::Error;
use crate::model::{ClassId, Model, OpcodeId, RegId, Signature};
use crate::records::{Record, RecordId};

const DESTINATION: u8 = 0;
const SOURCE: u8 = 1;
const SCRATCH: u8 = 2;

/// The records of `rules/Frames.td`.
#[derive(Clone, Debug, Default)]
pub struct FrameRules {
    /// `FrameRule`.
    pub shapes: Vec<Guarded<FrameRule>>,
    /// `AddsConstant`.
    pub additions: Vec<Guarded<AddsConstant>>,
    /// `PushRule`.
    pub pushes: Vec<Guarded<PushRule>>,
    /// `SlotOffset`.
    pub offsets: Vec<Guarded<SlotOffset>>,
    /// By opcode, each operand that an offset may follow, with the index of the rule. Empty without any rule.
    pub offsets_of_opcode: Vec<Vec<(u8, u8)>>,
}

/// A `FrameRule`.
#[derive(Clone, Debug)]
pub struct FrameRule {
    /// The registers that can hold an address.
    pub pointers: ClassId,
    /// The register in which a call leaves the return address.
    pub return_address: Option<RegId>,
    /// The bytes that a call pushes.
    pub return_address_bytes: u32,
    /// The frame pointer.
    pub frame_pointer: Option<RegId>,
    /// Where it points.
    pub frame_pointer_offset: i64,
    /// The register to which the caller's frame pointer goes, if not to the stack.
    pub frame_pointer_copy: Option<RegId>,
    /// Whether the stack has any alignment on entry.
    pub starts_aligned: bool,
    /// The base pointer.
    pub base_pointer: Option<RegId>,
    /// Aligns the stack pointer. It is given `$mask`, `$shift` and `$scratch`.
    pub realign: Vec<Template>,
    /// Runs before all else.
    pub entry: Vec<Template>,
    /// The pseudo-instruction before a call.
    pub call_start: Option<OpcodeId>,
    /// The one after it.
    pub call_end: Option<OpcodeId>,
    /// Whether the stack grows towards higher addresses.
    pub grows_up: bool,
    /// The bytes that a leaf may use without moving the stack pointer.
    pub red_zone: u64,
    /// The largest frame.
    pub max_bytes: u64,
}

/// An `AddsConstant`.
#[derive(Clone, Debug)]
pub struct AddsConstant {
    /// The least and the greatest constant.
    pub range: (i64, i64),
    /// Whether the source has to be copied to the destination first.
    pub is_in_place: bool,
    /// Whether the code names `$scratch`.
    pub needs_scratch: bool,
    /// Whether it turns a stack pointer that is no plain address into one.
    pub gives_address: bool,
    /// Registers that the code writes but leaves as they were.
    pub keeps: Vec<RegId>,
    /// It is given `$dst`, `$src`, `$scratch`, `$imm` and `$negated`.
    pub code: Vec<Template>,
}

/// A `PushRule`.
#[derive(Clone, Debug)]
pub struct PushRule {
    /// The class.
    pub class: ClassId,
    /// Saves `$src`.
    pub push: Template,
    /// Restores `$dst`.
    pub pop: Template,
}

/// A `SlotOffset`.
#[derive(Clone, Debug)]
pub struct SlotOffset {
    /// The least and the greatest offset.
    pub range: (i64, i64),
    /// What the offset is a multiple of.
    pub step: u32,
    /// How many operands after the slot it stands.
    pub distance: u8,
    types: Vec<RecordId>,
}

impl FrameRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let model = reader.model;
        let mut count = 0;
        let offsets = reader.guarded("SlotOffset", |_, rule| {
            count += 1;
            if count > u8::MAX as usize {
                return Err(rule.error(format!("a target can have at most {} `SlotOffset` rules", u8::MAX)));
            }
            slot_offset(rule)
        })?;
        let by_signature: Vec<_> = model.signatures.iter().map(|it| offsets_in(it, &offsets)).collect();
        let opcodes = if offsets.is_empty() { &[][..] } else { &model.instructions };
        Ok(Self {
            shapes: reader.guarded("FrameRule", frame_rule)?,
            additions: reader.guarded("AddsConstant", |_, rule| adds_constant(model, rule))?,
            pushes: reader.guarded("PushRule", push_rule)?,
            offsets_of_opcode: opcodes
                .iter()
                .map(|inst| by_signature[inst.signature.index()].clone())
                .collect(),
            offsets,
        })
    }
}

fn code<'a, const N: usize>(
    model: &'a Model,
    rule: Record<'a>,
    field: &str,
    names: [&'a str; N],
) -> Result<Vec<Template>, Error> {
    let given = names.map(|name| Given { name: Some(name), class: None });
    Scope { model, rule, field, given: &given, has_slot: false }.code()
}

fn frame_rule<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<FrameRule, Error> {
    let model = reader.model;
    if reader.records.derived_from("StackShape").is_empty() {
        return Err(rule.error("a `FrameRule` needs a `StackShape`, which names the stack pointer"));
    }
    let reg = |field| rule.get::<Option<Record>>(field)?.map(|def| model.reg_of(def)).transpose();
    let opcode = |field| rule.get::<Option<Record>>(field)?.map(|def| model.opcode_of(def)).transpose();
    let (call_start, call_end) = (opcode("CallStart")?, opcode("CallEnd")?);
    if call_start.is_some() != call_end.is_some() {
        return Err(rule.error("`CallStart` and `CallEnd` have to be set together"));
    }
    Ok(FrameRule {
        pointers: reader.class(rule, "Pointers")?,
        return_address: reg("ReturnAddress")?,
        return_address_bytes: rule.get("ReturnAddressBytes")?,
        frame_pointer: reg("FramePointer")?,
        frame_pointer_offset: rule.get::<i32>("FramePointerOffset")?.into(),
        frame_pointer_copy: reg("FramePointerCopy")?,
        starts_aligned: rule.get("StartsAligned")?,
        base_pointer: reg("BasePointer")?,
        realign: code(model, rule, "Realign", ["mask", "shift", "scratch"])?,
        entry: code(model, rule, "Entry", [])?,
        call_start,
        call_end,
        grows_up: rule.get("GrowsUp")?,
        red_zone: rule.get("RedZone")?,
        max_bytes: rule.get("MaxBytes")?,
    })
}

fn adds_constant<'a>(model: &'a Model, rule: Record<'a>) -> Result<AddsConstant, Error> {
    let mut code = code(model, rule, "Code", ["dst", "src", "scratch", "imm", "negated"])?;
    let source = TemplateOperand::Given(SOURCE);
    let ties_source = |template: &Template| {
        let described = &model.signature(template.opcode).operands;
        template
            .operands
            .iter()
            .zip(described)
            .any(|(&hole, operand)| hole == source && operand.tied_to.is_some())
    };
    let mentions = |number| code.iter().any(|template| template.mentions(number));
    let (is_in_place, needs_scratch) = (!mentions(SOURCE) || code.iter().any(ties_source), mentions(SCRATCH));
    if is_in_place {
        let holes = code.iter_mut().flat_map(|template| &mut template.operands);
        holes.filter(|hole| **hole == source).for_each(|hole| *hole = TemplateOperand::Given(DESTINATION));
    }
    let keeps = rule
        .get::<Vec<Record>>("Keeps")?
        .into_iter()
        .map(|def| model.reg_of(def))
        .collect::<Result<_, _>>()?;
    Ok(AddsConstant {
        range: range(rule)?,
        is_in_place,
        needs_scratch,
        gives_address: rule.get("GivesAddress")?,
        keeps,
        code,
    })
}

fn push_rule<'a>(reader: &mut Reader<'a>, rule: Record<'a>) -> Result<PushRule, Error> {
    let class = reader.class(rule, "Class")?;
    let template = |field, name| {
        let given = [Given { name: Some(name), class: Some(class) }];
        Scope { model: reader.model, rule, field, given: &given, has_slot: false }.template(rule.get(field)?)
    };
    Ok(PushRule { class, push: template("Push", "src")?, pop: template("Pop", "dst")? })
}

fn slot_offset(rule: Record<'_>) -> Result<SlotOffset, Error> {
    let types = rule.get::<Vec<Record>>("Types")?.into_iter().map(Record::record_id).collect();
    let (step, distance) = (rule.get("Step")?, rule.get("Distance")?);
    if step == 0 || distance == 0 {
        return Err(rule.error("`Step` and `Distance` have to be at least 1"));
    }
    Ok(SlotOffset { range: range(rule)?, step, distance, types })
}

fn offsets_in(signature: &Signature, rules: &[Guarded<SlotOffset>]) -> Vec<(u8, u8)> {
    let mut found = Vec::new();
    for (number, Guarded { rule, .. }) in rules.iter().enumerate() {
        let later = signature.operands.iter().skip(rule.distance.into()).enumerate();
        let slots =
            later.filter(|(slot, offset)| *slot >= signature.num_defs && rule.types.contains(&offset.ty));
        found.extend(slots.map(|(slot, _)| (slot as u8, number as u8)));
    }
    found
}
