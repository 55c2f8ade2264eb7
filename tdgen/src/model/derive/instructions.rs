//! Reads the instructions. All that does not need the register file is read while that is derived.

use rustc_hash::FxHashMap;

use super::fields::{defs_of, optional, or_default};
use super::patterns;
use super::signatures::{self, OperandDags};
use crate::Error;
use crate::model::{
    GENERIC_OPCODES, InstFlags, Instruction, MAX_ENTITIES, Model, OpcodeId, RegId, SignatureId,
};
use crate::records::{FieldName, List, Record, Records};

/// The flags that a def may leave to its selection pattern.
pub const INFERRED_FLAGS: InstFlags =
    InstFlags::MAY_LOAD.union(InstFlags::MAY_STORE).union(InstFlags::SIDE_EFFECTS);

/// The instructions in their order, without their implicit operands.
pub struct Drafts<'a> {
    instructions: Vec<Instruction>,
    sources: Vec<Source<'a>>,
    /// The distinct operand lists, each with the first def that has it.
    operand_dags: Vec<(OperandDags<'a>, Record<'a>)>,
}

struct Source<'a> {
    /// The def that names the opcode.
    def: Record<'a>,
    /// The def that describes it, which differs where a target specialises a standard pseudo.
    description: Record<'a>,
    implicit_defs: Option<List<'a>>,
    implicit_uses: Option<List<'a>>,
    is_unpredicable: bool,
}

pub fn read<'a>(records: &'a Records, target: Option<Record<'a>>) -> Result<Drafts<'a>, Error> {
    let fields = Fields::new(records);
    let mut always = InstFlags::empty();
    let mut unknown = INFERRED_FLAGS;
    if let Some(target) = target {
        if !or_default::<bool>(target, "AllowRegisterRenaming")? {
            always = InstFlags::EXTRA_DEF_ALLOC_REQ | InstFlags::EXTRA_SRC_ALLOC_REQ;
        }
        // Such a description counts on an instruction without a pattern not to touch memory.
        if let Some(set) = optional(target, "InstructionSet")?
            && or_default(set, "guessInstructionProperties")?
        {
            unknown = InstFlags::SIDE_EFFECTS;
        }
    }

    let mut drafts = Drafts { instructions: Vec::new(), sources: Vec::new(), operand_dags: Vec::new() };
    let mut signature_ids = FxHashMap::default();
    for (def, description) in opcodes(records, target)? {
        let dags = fields.operand_dags(description)?;
        let signature = *signature_ids.entry(dags).or_insert_with(|| {
            drafts.operand_dags.push((dags, description));
            SignatureId::new(drafts.operand_dags.len() - 1)
        });
        let (flags, unset_flags) = fields.flags(description)?;
        drafts.instructions.push(Instruction {
            name: def.name().to_owned(),
            record: description.record_id(),
            signature,
            flags: flags | always,
            unset_flags,
            size: or_default(description, fields.size)?,
            implicit_defs: Vec::new(),
            implicit_uses: Vec::new(),
            ts_flags: or_default(description, fields.ts_flags)?,
            asm_string: or_default(description, fields.asm_string)?,
        });
        drafts.sources.push(Source {
            def,
            description,
            implicit_defs: optional(description, fields.defs)?,
            implicit_uses: optional(description, fields.uses)?,
            is_unpredicable: or_default(description, fields.is_unpredicable)?,
        });
    }
    patterns::infer_flags(records, &mut drafts.instructions, unknown)?;
    Ok(drafts)
}

/// Resolves the operands against the register file and puts the instructions in the model.
pub fn link(model: &mut Model, drafts: Drafts<'_>) -> Result<(), Error> {
    let Drafts { mut instructions, sources, operand_dags } = drafts;
    signatures::derive(model, &operand_dags)?;
    let operand_flags: Vec<_> = model.signatures.iter().map(signatures::implied_flags).collect();
    model.ids.opcodes.reserve(sources.len());
    for (at, (instruction, source)) in instructions.iter_mut().zip(sources).enumerate() {
        instruction.flags |= operand_flags[instruction.signature.index()];
        if source.is_unpredicable {
            instruction.flags -= InstFlags::PREDICABLE;
        }
        instruction.implicit_defs = registers(model, source.description, "Defs", source.implicit_defs)?;
        instruction.implicit_uses = registers(model, source.description, "Uses", source.implicit_uses)?;
        for def in [source.def, source.description] {
            model.ids.opcodes.insert(def.record_id(), OpcodeId::new(at));
        }
    }
    model.instructions = instructions;
    Ok(())
}

/// Each opcode's def and the def that describes it, in the order of their numbers.
fn opcodes<'a>(
    records: &'a Records,
    target: Option<Record<'a>>,
) -> Result<Vec<(Record<'a>, Record<'a>)>, Error> {
    let mut specialised = FxHashMap::default();
    for def in defs_of(records, "TargetSpecializedStandardPseudoInstruction")? {
        let base: Record = def.get("Instruction")?;
        if let Some(other) = specialised.insert(base, def) {
            return Err(def.error(format!("`{base}` is specialised twice")).with_record(other, "first here"));
        }
    }
    let special = records.class("TargetSpecializedStandardPseudoInstruction");
    let (namespace, is_pseudo) = (records.field_name("Namespace"), records.field_name("isPseudo"));
    let generic: FxHashMap<&str, usize> = GENERIC_OPCODES.into_iter().zip(0..).collect();
    let mut ranked = Vec::new();
    for def in defs_of(records, "Instruction")?.into_iter().filter(|def| !def.is_a(special)) {
        let group = match generic.get(def.name()) {
            Some(&position) => position,
            None if or_default::<&str>(def, namespace)? == "TargetOpcode" => MAX_ENTITIES,
            None if or_default(def, is_pseudo)? => MAX_ENTITIES + 1,
            None => MAX_ENTITIES + 2,
        };
        ranked.push((group, def.name(), def));
    }
    ranked.sort_by_key(|&(group, name, _)| (group, name));

    let is_missing = |&(at, _): &(usize, &str)| ranked.get(at).is_none_or(|&(group, ..)| group != at);
    if let Some((_, name)) = GENERIC_OPCODES.into_iter().enumerate().find(is_missing) {
        let message = format!("a target needs the standard instruction `{name}`");
        let error = target.map_or_else(|| Error::new(&message), |target| target.error(&message));
        return Err(error.with_help("start the file with `include \"tdgen/Target.td\"`"));
    }
    Ok(ranked.into_iter().map(|(.., def)| (def, specialised.get(&def).copied().unwrap_or(def))).collect())
}

fn registers(
    model: &Model,
    def: Record<'_>,
    field: &str,
    list: Option<List<'_>>,
) -> Result<Vec<RegId>, Error> {
    let values = list.into_iter().flat_map(List::iter);
    values
        .map(|value| {
            let reg = value.to::<Record>().and_then(|record| model.ids.regs.get(&record.record_id()));
            reg.copied().ok_or_else(|| def.field_error(field, format!("`{value}` is not a register")))
        })
        .collect()
}

/// The fields that are read from every instruction.
struct Fields {
    flags: Vec<(InstFlags, FieldName<'static>)>,
    outs: FieldName<'static>,
    ins: FieldName<'static>,
    constraints: FieldName<'static>,
    size: FieldName<'static>,
    ts_flags: FieldName<'static>,
    asm_string: FieldName<'static>,
    defs: FieldName<'static>,
    uses: FieldName<'static>,
    is_unpredicable: FieldName<'static>,
}

impl Fields {
    fn new(records: &Records) -> Self {
        Self {
            flags: InstFlags::FIELDS.iter().map(|&(flag, name)| (flag, records.field_name(name))).collect(),
            outs: records.field_name("OutOperandList"),
            ins: records.field_name("InOperandList"),
            constraints: records.field_name("Constraints"),
            size: records.field_name("Size"),
            ts_flags: records.field_name("TSFlags"),
            asm_string: records.field_name("AsmString"),
            defs: records.field_name("Defs"),
            uses: records.field_name("Uses"),
            is_unpredicable: records.field_name("isUnpredicable"),
        }
    }

    fn operand_dags<'a>(&self, def: Record<'a>) -> Result<OperandDags<'a>, Error> {
        let constraints = or_default(def, self.constraints)?;
        Ok(OperandDags { outs: def.get(self.outs)?, ins: def.get(self.ins)?, constraints })
    }

    /// The flags that are set, and those that are left to a pattern.
    fn flags(&self, def: Record<'_>) -> Result<(InstFlags, InstFlags), Error> {
        let (mut set, mut unset) = (InstFlags::empty(), InstFlags::empty());
        for &(flag, field) in &self.flags {
            match optional(def, field)? {
                Some(true) => set |= flag,
                Some(false) => {}
                None => unset |= flag,
            }
        }
        Ok((set, unset & INFERRED_FLAGS))
    }
}
