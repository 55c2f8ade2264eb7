//! Infers `mayLoad`, `mayStore` and `hasSideEffects` from selection patterns.
//!
//! An instruction does what the nodes of its own `Pattern` do, or else those of the first `Pattern` def
//! that selects it and nothing else. A fragment with alternatives does what any of them does.

use rustc_hash::FxHashMap;

use super::fields::{optional, or_default};
use super::instructions::INFERRED_FLAGS;
use crate::Error;
use crate::model::{InstFlags, Instruction};
use crate::records::{Dag, List, Record, RecordId, Records, Value, ValueKind};

/// How deeply nodes and fragments may nest.
const MAX_DEPTH: usize = 200;

/// Dags at least this deep are remembered, so that sharing cannot make a walk exponential.
const MEMO_DEPTH: usize = 4;

/// Sets each unset flag that a pattern implies; where there is no pattern, those of `unknown`.
pub fn infer_flags(
    records: &Records,
    instructions: &mut [Instruction],
    unknown: InstFlags,
) -> Result<(), Error> {
    let mut summaries = Summaries { of_def: FxHashMap::default(), of_dag: FxHashMap::default(), depth: 0 };
    let mut undecided: FxHashMap<RecordId, &mut Instruction> = FxHashMap::default();
    let pattern_field = records.field_name("Pattern");
    for instruction in instructions {
        let def = records.record(instruction.record);
        let trees = optional::<List>(def, pattern_field)?;
        match trees.map(|trees| summaries.own_pattern(trees, def)).transpose()?.flatten() {
            Some(flags) => instruction.flags |= flags & (instruction.unset_flags | InstFlags::BITCAST),
            None if instruction.unset_flags.is_empty() => {}
            None => drop(undecided.insert(instruction.record, instruction)),
        }
    }

    let (source_field, results_field) =
        (records.field_name("PatternToMatch"), records.field_name("ResultInstrs"));
    let patterns = if undecided.is_empty() { Vec::new() } else { records.derived_from("Pattern") };
    for pattern in patterns {
        let Some(result) = pattern.get::<List>(results_field)?.get(0) else { continue };
        if let Selected::One(id) = summaries.value(result, pattern)?.selected
            && undecided.contains_key(&id)
            && let Summary { flags, is_disabled: false, .. } =
                summaries.value(pattern.get(source_field)?, pattern)?
            && let Some(instruction) = undecided.remove(&id)
        {
            instruction.flags |= flags & instruction.unset_flags;
        }
    }
    for instruction in undecided.into_values() {
        instruction.flags |= unknown & instruction.unset_flags;
    }
    Ok(())
}

/// What a tree of nodes holds.
#[derive(Clone, Copy, Default)]
struct Summary {
    flags: InstFlags,
    /// Whether it holds `null_frag`, and so never matches.
    is_disabled: bool,
    selected: Selected,
}

/// The instructions in a tree.
#[derive(Clone, Copy, Default)]
enum Selected {
    #[default]
    None,
    One(RecordId),
    Several,
}

impl Summary {
    fn and(self, other: Self) -> Self {
        let selected = match (self.selected, other.selected) {
            (Selected::None, selected) | (selected, Selected::None) => selected,
            _ => Selected::Several,
        };
        Self { flags: self.flags | other.flags, is_disabled: self.is_disabled || other.is_disabled, selected }
    }
}

struct Summaries<'a> {
    of_def: FxHashMap<Record<'a>, Summary>,
    of_dag: FxHashMap<Dag<'a>, Summary>,
    depth: usize,
}

impl<'a> Summaries<'a> {
    /// The flags that an instruction's own pattern implies, if it has one that can match.
    fn own_pattern(&mut self, trees: List<'a>, def: Record<'a>) -> Result<Option<InstFlags>, Error> {
        let Some(first) = trees.get(0) else { return Ok(None) };
        let all = trees
            .iter()
            .try_fold(Summary::default(), |all, tree| self.value(tree, def).map(|s| all.and(s)))?;
        let is_bitcast = all.flags.is_empty() && is_bitcast(first);
        Ok((!all.is_disabled).then_some(if is_bitcast { InstFlags::BITCAST } else { all.flags }))
    }

    fn value(&mut self, value: Value<'a>, at: Record<'a>) -> Result<Summary, Error> {
        match value.kind() {
            // An instruction is selected only as an operator.
            ValueKind::Record(def) => Ok(Summary { selected: Selected::None, ..self.def(def)? }),
            ValueKind::Dag(dag) => self.dag(dag, at),
            _ => Ok(Summary::default()),
        }
    }

    fn dag(&mut self, dag: Dag<'a>, at: Record<'a>) -> Result<Summary, Error> {
        let is_remembered = self.depth >= MEMO_DEPTH;
        if is_remembered && let Some(&summary) = self.of_dag.get(&dag) {
            return Ok(summary);
        }
        if self.depth == MAX_DEPTH {
            return Err(at.error(format!("this pattern holds itself, or nests over {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let mut summary =
            dag.operator().to().map_or(Ok(Summary::default()), |operator| self.def(operator))?;
        for (arg, _) in dag.args() {
            summary = summary.and(self.value(arg, at)?);
        }
        self.depth -= 1;
        if is_remembered {
            self.of_dag.insert(dag, summary);
        }
        Ok(summary)
    }

    fn def(&mut self, def: Record<'a>) -> Result<Summary, Error> {
        if let Some(&summary) = self.of_def.get(&def) {
            return Ok(summary);
        }
        let mut summary = Summary::default();
        if def.is_a("Instruction") {
            summary.selected = Selected::One(def.record_id());
        } else if def.is_a("PatFrags") {
            let mut alternatives = Vec::new();
            for fragment in def.get::<Vec<Dag>>("Fragments")? {
                alternatives.push(self.dag(fragment, def)?);
            }
            let possible = alternatives.into_iter().filter(|alternative| !alternative.is_disabled);
            summary = possible.reduce(Summary::and).unwrap_or(Summary { is_disabled: true, ..summary });
        } else if def.is_a("SDPatternOperator") || def.is_a("ComplexPattern") {
            summary.is_disabled = def.name() == "null_frag";
            summary.flags = node_flags(def)?;
        }
        self.of_def.insert(def, summary);
        Ok(summary)
    }
}

fn node_flags(node: Record<'_>) -> Result<InstFlags, Error> {
    let mut flags = if node.is_a("Intrinsic") { intrinsic_flags(node)? } else { InstFlags::empty() };
    for property in or_default::<Vec<Record>>(node, "Properties")? {
        match property.name() {
            "SDNPMayLoad" => flags |= InstFlags::MAY_LOAD,
            "SDNPMayStore" => flags |= InstFlags::MAY_STORE,
            "SDNPSideEffect" => flags |= InstFlags::SIDE_EFFECTS,
            _ => {}
        }
    }
    Ok(flags)
}

/// An intrinsic may do anything until its properties say which memory it touches, and how.
fn intrinsic_flags(intrinsic: Record<'_>) -> Result<InstFlags, Error> {
    let (mut flags, mut has_side_effects) = (INFERRED_FLAGS, false);
    for property in intrinsic.get::<Vec<Record>>("IntrProperties")? {
        match property.name() {
            "IntrNoMem" => flags = InstFlags::empty(),
            "IntrReadMem" => flags &= InstFlags::MAY_LOAD,
            "IntrWriteMem" => flags &= InstFlags::MAY_STORE,
            "IntrArgMemOnly" | "IntrInaccessibleMemOnly" | "IntrInaccessibleMemOrArgMemOnly" => {
                flags -= InstFlags::SIDE_EFFECTS;
            }
            "IntrHasSideEffects" => has_side_effects = true,
            _ => {}
        }
    }
    Ok(if has_side_effects { flags | InstFlags::SIDE_EFFECTS } else { flags })
}

/// Whether a pattern is `(set $dst, (bitconvert $src))`, with or without types.
fn is_bitcast(tree: Value<'_>) -> bool {
    /// Strips what only states a type or a destination.
    fn bare(mut value: Value<'_>) -> Value<'_> {
        while let Some(dag) = value.to::<Dag>()
            && dag.operator().to::<Record>().is_some_and(|op| op.name() == "set" || op.is_a("ValueType"))
            && let Some((inner, _)) = dag.args().next_back()
        {
            value = inner;
        }
        value
    }
    let Some(dag) = bare(tree).to::<Dag>() else { return false };
    let opcode = dag.operator().to::<Record>().and_then(|node| node.field("Opcode")?.to::<&str>());
    let is_register =
        |def: Record| ["RegisterClass", "RegisterOperand", "ValueType"].iter().any(|class| def.is_a(class));
    opcode == Some("ISD::BITCAST") && dag.args().all(|(value, _)| bare(value).to().is_some_and(is_register))
}
