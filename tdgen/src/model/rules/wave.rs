//! The records of `rules/Wave.td`.

use super::templates::{Given, Scope};
use super::{Guarded, Reader, Template};
use crate::Error;
use crate::model::{ClassId, InstrMapping, Model, OpNameId, OpcodeId, RegId};
use crate::records::Record;

/// The wave tables, and the rules that build on them.
#[derive(Clone, Debug, Default)]
pub struct WaveRules {
    /// `WaveTable`.
    pub tables: Vec<Guarded<WaveTable>>,
    /// `ExecComparisons`: each comparison and its twin, sorted by the first.
    pub exec_comparisons: Vec<Guarded<Vec<(OpcodeId, OpcodeId)>>>,
    /// `LaneSpills`.
    pub lane_spills: Vec<Guarded<LaneSpills>>,
}

/// A `LaneSpills`.
#[derive(Clone, Debug)]
pub struct LaneSpills {
    /// The kind of storage that the slots have.
    pub stack_id: String,
    /// The scalar registers that fill one lane.
    pub word: ClassId,
    /// The vector registers whose lanes are used.
    pub holders: ClassId,
    /// Puts a word into a lane.
    pub write: Template,
    /// Takes a word from a lane.
    pub read: Template,
    /// Whether the function leaves all lanes of its holders as it found them.
    pub saves_holders: bool,
}

/// A `WaveTable`.
#[derive(Clone, Debug)]
pub struct WaveTable {
    /// The number of lanes.
    pub lanes: u32,
    /// The mask of the active lanes.
    pub exec: RegId,
    /// The mask that branches on a condition test.
    pub vcc: Option<RegId>,
    /// The class of a new mask.
    pub mask_class: ClassId,
    /// The roles that are set.
    pub roles: Vec<WaveRole>,
    /// Instructions that switch lanes off for good.
    pub kills: Vec<OpcodeId>,
    /// Comparisons for inequality.
    pub lanes_not_equal: Vec<OpcodeId>,
    /// What the target calls each operand of a role, by the name of its field.
    pub operand_names: Vec<(&'static str, Vec<OpNameId>)>,
}

/// An instruction of a [`WaveTable`].
#[derive(Clone, Debug)]
pub struct WaveRole {
    /// The name of its field.
    pub name: &'static str,
    /// The instruction.
    pub opcode: OpcodeId,
    /// Where it has each operand of the role.
    pub positions: Vec<(&'static str, u16)>,
}

const OPERANDS: [&str; 7] = ["Result", "Source0", "Source1", "Source2", "Condition", "Saved", "Target"];

/// Roles, and the operands that their instructions have to have.
const SHAPES: [(&str, &str); 10] = [
    (
        "And Or Xor AndN2 OrN2 Nand Nor Xnor AndTerm OrTerm XorTerm AndN2Term CSelect Bfm",
        "Result Source0 Source1",
    ),
    (
        "AndSaveExec OrSaveExec XorSaveExec AndN2SaveExec OrN2SaveExec NandSaveExec NorSaveExec XnorSaveExec \
         AndSaveExecTerm Mov MovTerm CMov Wqm",
        "Result Source0",
    ),
    (
        "Branch BranchIfExecZero BranchIfExecNonZero BranchIfVccZero BranchIfVccNonZero WaterfallLoop",
        "Target",
    ),
    ("EndProgram", ""),
    ("If", "Result Condition Target"),
    ("Else", "Result Saved Target"),
    ("IfBreak", "Result Condition Saved"),
    ("Loop", "Saved Target"),
    ("EndRegion", "Saved"),
    ("LaneSelect", "Result Source0 Source1 Source2"),
];

/// Roles, and those that the passes turn them into.
const NEEDS: [(&str, &str); 12] = [
    ("If", "And Xor MovTerm BranchIfExecZero"),
    ("Else", "OrSaveExec And XorTerm BranchIfExecZero"),
    ("IfBreak", "And Or"),
    ("Loop", "AndN2Term BranchIfExecNonZero"),
    ("WaterfallLoop", "BranchIfExecNonZero"),
    ("EndRegion", "Or OrTerm Branch"),
    ("MovTerm", "Mov"),
    ("AndTerm", "And"),
    ("OrTerm", "Or"),
    ("XorTerm", "Xor"),
    ("AndN2Term", "AndN2"),
    ("AndSaveExec", "Mov"),
];

impl WaveRules {
    pub(super) fn read(reader: &mut Reader<'_>) -> Result<Self, Error> {
        let model = reader.model;
        let mut defs = Vec::new();
        let tables = reader.of_subtarget("WaveTable", |reader, def| {
            defs.push(def.record_id());
            WaveTable::read(reader, def)
        })?;
        let defs: Vec<_> = defs.into_iter().map(|id| reader.records.record(id)).collect();
        for (table, &def) in tables.iter().zip(&defs) {
            tables
                .iter()
                .zip(&defs)
                .try_for_each(|(other, &other_def)| table.rule.has_all_of(def, &other.rule, other_def))?;
        }
        let exec_comparisons =
            reader.of_subtarget("ExecComparisons", |_, rule| exec_comparisons(model, rule))?;
        let lane_spills = reader.guarded("LaneSpills", |reader, rule| lane_spills(reader, rule, &tables))?;
        Ok(Self { tables, exec_comparisons, lane_spills })
    }
}

impl WaveTable {
    fn read(reader: &Reader<'_>, def: Record<'_>) -> Result<Self, Error> {
        let model = reader.model;
        let mut operand_names = Vec::new();
        for field in OPERANDS {
            let names = def.get::<Vec<&str>>(field)?;
            operand_names.push((field, names.iter().filter_map(|name| model.find_op_name(name)).collect()));
        }
        let Some(mask_class) = def.get::<Option<Record>>("MaskClass")? else {
            return Err(def.error(format!("`{def}` does not set `MaskClass`")));
        };
        let lanes = def.get("Lanes")?;
        if lanes < 4 {
            return Err(def.field_error("Lanes", "a wave has at least 4 lanes"));
        }
        let mut table = Self {
            lanes,
            exec: reader.reg(def, "Exec")?,
            vcc: def.get::<Option<Record>>("Vcc")?.map(|reg| model.reg_of(reg)).transpose()?,
            mask_class: model.class_of(mask_class)?,
            roles: Vec::new(),
            kills: reader.opcodes(def, "Kills")?,
            lanes_not_equal: reader.opcodes(def, "LanesNotEqual")?,
            operand_names,
        };
        for (role, operands) in
            SHAPES.iter().flat_map(|shape| shape.0.split_whitespace().map(|role| (role, shape.1)))
        {
            let Some(instruction) = def.get::<Option<Record>>(role)? else { continue };
            let opcode = model.opcode_of(instruction)?;
            if let Some(WaveRole { name: other, .. }) =
                table.roles.iter().find(|other| other.opcode == opcode)
            {
                return Err(def.field_error(role, format!("`{instruction}` is both `{other}` and `{role}`")));
            }
            let positions = table.find_operands(model, def, role, opcode, operands)?;
            // It becomes a COPY, and a COPY becomes it.
            if role == "MovTerm" && model.signature(opcode).operands.len() != 2 {
                return Err(def.field_error(
                    role,
                    format!("`{instruction}` is `{role}`, so it has one source and no more"),
                ));
            }
            table.roles.push(WaveRole { name: role, opcode, positions });
        }
        for &opcode in &table.lanes_not_equal {
            table.find_operands(model, def, "LanesNotEqual", opcode, "Source0 Source1")?;
        }
        for (role, needed) in NEEDS.iter().filter(|need| table.has(need.0)) {
            if let Some(missing) = needed.split(' ').find(|other| !table.has(other)) {
                return Err(
                    def.field_error(role, format!("`{def}` sets `{role}`, so it needs `{missing}` too"))
                );
            }
        }
        Ok(table)
    }

    fn has(&self, role: &str) -> bool {
        self.roles.iter().any(|set| set.name == role) || role == "Vcc" && self.vcc.is_some()
    }

    fn find_operands(
        &self,
        model: &Model,
        def: Record<'_>,
        role: &str,
        opcode: OpcodeId,
        operands: &str,
    ) -> Result<Vec<(&'static str, u16)>, Error> {
        let mut positions = Vec::new();
        let (signature, instruction) = (model.signature(opcode), &model[opcode].name);
        for (operand, names) in self.operand_names.iter().filter(|names| operands.contains(names.0)) {
            let Some(position) = names.iter().find_map(|&name| signature.position(name)) else {
                let message =
                    format!("`{instruction}` is `{role}`, but has no operand with a name from `{operand}`");
                let help = format!("list the operand's name in the table's `{operand}`");
                return Err(def.field_error(role, message).with_help(help));
            };
            positions.push((*operand, position as u16));
            let is_result = *operand == "Result";
            if is_result != (position < signature.num_defs) {
                let side = if is_result { "outs" } else { "ins" };
                return Err(def.field_error(
                    role,
                    format!("the `{operand}` of `{instruction}` has to be among its `{side}`"),
                ));
            }
            // An instruction for the other size of wave is the likeliest slip.
            let classes = || model.hw_mode_ids().filter_map(|mode| signature.operands[position].class[mode]);
            let holds_masks = |class| model.common_sub_class(class, self.mask_class).is_some();
            if is_result && role != "LaneSelect" && classes().next().is_some() && !classes().any(holds_masks)
            {
                let class = &model[self.mask_class].name;
                return Err(def.field_error(
                    role,
                    format!("`{instruction}` is `{role}`, but its result cannot be a `{class}`"),
                ));
            }
        }
        Ok(positions)
    }

    /// One body of code serves every size, so no size may lack a role that another has.
    fn has_all_of(&self, def: Record<'_>, other: &Self, other_def: Record<'_>) -> Result<(), Error> {
        let mut roles = other.roles.iter().map(|role| role.name).chain(other.vcc.map(|_| "Vcc"));
        let Some(role) = roles.find(|role| !self.has(role)) else { return Ok(()) };
        let message = format!("`{def}` has no `{role}` for waves of {} lanes", self.lanes);
        Err(def.error(message).with_record(other_def, format!("the table for {} lanes has one", other.lanes)))
    }
}

fn exec_comparisons(model: &Model, rule: Record<'_>) -> Result<Vec<(OpcodeId, OpcodeId)>, Error> {
    let mapping = InstrMapping::derive(rule.get("Mapping")?, model)?;
    let mut pairs: Vec<_> =
        mapping.rows.iter().filter_map(|(from, columns)| Some((*from, columns[0]?))).collect();
    pairs.sort();
    for &(from, to) in &pairs {
        let (old, new) = (model.signature(from), model.signature(to));
        let carries_over =
            |operand: &crate::model::Operand| operand.name.and_then(|name| old.position(name)).is_some();
        if new.num_defs > 0
            || new.operands.len() + old.num_defs != old.operands.len()
            || !new.operands.iter().all(carries_over)
        {
            let (from, to) = (&model[from].name, &model[to].name);
            return Err(rule.field_error(
                "Mapping",
                format!("`{to}` has to have the sources of `{from}`, by name, and no result"),
            ));
        }
    }
    Ok(pairs)
}

fn lane_spills<'a>(
    reader: &Reader<'a>,
    rule: Record<'a>,
    tables: &[Guarded<WaveTable>],
) -> Result<LaneSpills, Error> {
    if let Some(role) =
        ["Mov", "Bfm"].iter().find(|role| tables.first().is_none_or(|table| !table.rule.has(role)))
    {
        return Err(rule.error(format!("`LaneSpills` needs a `WaveTable` that sets `{role}`")));
    }
    let (word, holders) = (reader.class(rule, "Word")?, reader.class(rule, "Holders")?);
    let given = [("word", Some(word)), ("holder", Some(holders)), ("lane", None)];
    let given = given.map(|(name, class)| Given { name: Some(name), class });
    let template = |field| {
        let scope = Scope { model: reader.model, rule, field, given: &given, has_slot: false };
        let template = scope.template(rule.get(field)?)?;
        if !(0..3).all(|number| template.mentions(number)) {
            return Err(scope.error("this instruction needs `$word`, `$holder` and `$lane`"));
        }
        Ok(template)
    };
    Ok(LaneSpills {
        stack_id: rule.get("StackID")?,
        word,
        holders,
        write: template("Write")?,
        read: template("Read")?,
        saves_holders: rule.get("SavesHolders")?,
    })
}
