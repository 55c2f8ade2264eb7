//! The JSON form. `docs/describe.md` has the schema.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::value::{RawValue, to_raw_value};

use super::Description;
use super::spelling::{LaneNames, flag_names, kind_name, reg_names};
use crate::model::{
    Class, ClassId, InstFlags, LaneMask, Model, RegId, Register, Signature, SubRegId, SubRegIndex,
};

pub fn write(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    let &Description { model, mode, .. } = description;
    let dwarf_column = description.subtarget.dwarf_column().into();
    let facts = Facts { description, model, lanes: LaneNames::new(model), dwarf_column };
    let mut serializer = serde_json::Serializer::with_formatter(&mut *out, EntryPerLine::default());
    let mut sections = serializer.serialize_map(None)?;

    sections.serialize_entry("source", &Map([("target", &model.name), ("hw_mode", &model[mode].name)]))?;
    let registers = model.registers.iter().map(|register| (&register.name, facts.register(register)));
    sections.serialize_entry("registers", &Map(registers))?;
    let indices = model.sub_reg_ids().map(|index| (&model[index].name, facts.index(&model[index])));
    sections.serialize_entry("sub_reg_indices", &Map(indices))?;
    let classes = model.class_ids().map(|class| (&model[class].name, facts.class(class)));
    sections.serialize_entry("classes", &Map(classes))?;
    let pressure_sets = model.pressure_sets.iter().map(|set| {
        let units = set.units.iter().map(|&unit| (model[unit].name.as_str(), model[unit].weight));
        (&set.name, PressureSetEntry { limit: set.limit, units: Map(units.collect()) })
    });
    sections.serialize_entry("pressure_sets", &Map(pressure_sets))?;
    let masks = model.reg_masks.iter().map(|mask| {
        let preserved = mask.preserved.ones().map(|reg| model.registers[reg].name.as_str()).collect();
        (&mask.name, Map([("callee_saved", reg_names(model, &mask.callee_saved)), ("preserved", preserved)]))
    });
    sections.serialize_entry("reg_masks", &Map(masks))?;

    let operands = model.signatures.iter().map(|signature| to_raw_value(&facts.operands(signature)));
    let operands = operands.collect::<Result<Vec<_>, _>>()?;
    let mut flags: FxHashMap<InstFlags, Vec<String>> = FxHashMap::default();
    for set in model.instructions.iter().flat_map(|instruction| [instruction.flags, instruction.unset_flags])
    {
        flags.entry(set).or_insert_with(|| flag_names(set));
    }
    let instructions = model.instructions.iter().map(|instruction| {
        let entry = InstructionEntry {
            defs: model[instruction.signature].num_defs,
            size: instruction.size,
            flags: &flags[&instruction.flags],
            unset_flags: &flags[&instruction.unset_flags],
            implicit_defs: reg_names(model, &instruction.implicit_defs),
            implicit_uses: reg_names(model, &instruction.implicit_uses),
            operands: &operands[instruction.signature.index()],
        };
        (&instruction.name, entry)
    });
    sections.serialize_entry("instructions", &Map(instructions))?;
    if !model.rules.allocation.reserved.is_empty() || !model.rules.allocation.callee_saved.is_empty() {
        sections.serialize_entry("from_cpp", &facts.rules())?;
    }
    sections.end()?;
    writeln!(out)
}

#[derive(Serialize)]
struct RegisterEntry<'a> {
    encoding: u16,
    #[serde(skip_serializing_if = "Option::is_none")]
    dwarf: Option<i32>,
    #[serde(skip_serializing_if = "is_false")]
    constant: bool,
    #[serde(skip_serializing_if = "is_false")]
    artificial: bool,
    cost_per_use: &'a [u8],
    sub_regs: Pairs<'a, &'a str>,
    units: Pairs<'a, Vec<&'a str>>,
}

#[derive(Serialize)]
struct IndexEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    offset: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    size: Option<u16>,
    lanes: Vec<&'a str>,
    compose: Pairs<'a, &'a str>,
}

#[derive(Serialize)]
struct ClassEntry<'a> {
    members: Vec<&'a str>,
    allocatable: bool,
    #[serde(skip_serializing_if = "is_false")]
    inferred: bool,
    size: u32,
    spill_size: u32,
    spill_align: u32,
    copy_cost: i8,
    allocation_priority: u8,
    sub_classes: Vec<&'a str>,
    lanes: Vec<&'a str>,
    weight: u32,
    weight_limit: u32,
    pressure_sets: Vec<&'a str>,
}

#[derive(Serialize)]
struct PressureSetEntry<'a> {
    limit: u32,
    units: Pairs<'a, u32>,
}

#[derive(Serialize)]
struct InstructionEntry<'a> {
    defs: usize,
    size: u32,
    flags: &'a [String],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    unset_flags: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    implicit_defs: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    implicit_uses: Vec<&'a str>,
    operands: &'a RawValue,
}

#[derive(Serialize)]
struct OperandEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    class: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pointer_kind: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tied_to: Option<usize>,
    #[serde(skip_serializing_if = "is_false")]
    early_clobber: bool,
    #[serde(skip_serializing_if = "is_false")]
    predicate: bool,
    #[serde(skip_serializing_if = "is_false")]
    optional_def: bool,
    #[serde(skip_serializing_if = "is_false")]
    branch_target: bool,
}

#[derive(Serialize)]
struct RulesEntry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    reserved: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    callee_saved: Option<Vec<&'a str>>,
    cost_column: u8,
    allocation_orders: Pairs<'a, Vec<&'a str>>,
}

fn is_false(value: &bool) -> bool {
    !value
}

struct Facts<'a> {
    description: &'a Description<'a>,
    model: &'a Model,
    lanes: LaneNames<'a>,
    dwarf_column: usize,
}

impl<'a> Facts<'a> {
    fn register(&self, register: &'a Register) -> RegisterEntry<'a> {
        let model = self.model;
        let lanes =
            |&lanes: &LaneMask| if lanes == LaneMask::MAX { Vec::new() } else { self.lanes.of(lanes) };
        let units = register.units.iter().map(|&unit| model[unit].name.as_str());
        let subs = self.unimplied_sub_regs(register).into_iter();
        RegisterEntry {
            encoding: register.encoding,
            dwarf: register.dwarf_numbers.get(self.dwarf_column).copied().filter(|&number| number >= 0),
            constant: register.is_constant,
            artificial: register.is_artificial,
            cost_per_use: &register.cost_per_use,
            sub_regs: Map(subs.map(|(index, sub)| (&*model[index].name, &*model[sub].name)).collect()),
            units: Map(units.zip(register.unit_lanes.iter().map(lanes)).collect()),
        }
    }

    /// The sub-registers but for those that a reader can find by composing indices.
    fn unimplied_sub_regs(&self, register: &Register) -> Vec<(SubRegId, RegId)> {
        let model = self.model;
        let mut largest_first = register.sub_regs.clone();
        largest_first.sort_by_key(|&(_, sub)| std::cmp::Reverse(model[sub].sub_regs.len()));
        // What the ways through the listed sub-registers lead to; `None` if they disagree.
        let mut implied: FxHashMap<RegId, Option<SubRegId>> = FxHashMap::default();
        largest_first.retain(|&(outer, holder)| {
            let is_listed = implied.get(&holder) != Some(&Some(outer));
            for &(inner, sub) in model[holder].sub_regs.iter().filter(|_| is_listed) {
                let composed = model.compose(outer, inner);
                implied
                    .entry(sub)
                    .and_modify(|known| *known = known.filter(|_| *known == composed))
                    .or_insert(composed);
            }
            is_listed
        });
        largest_first.sort_unstable();
        largest_first
    }

    fn index(&self, index: &SubRegIndex) -> IndexEntry<'a> {
        let name = |index: SubRegId| self.model[index].name.as_str();
        let range = index.range[self.description.mode];
        let compose =
            Map(index.compositions.iter().map(|&(inner, result)| (name(inner), name(result))).collect());
        IndexEntry { offset: range.offset, size: range.size, lanes: self.lanes.of(index.lanes), compose }
    }

    fn class(&self, id: ClassId) -> ClassEntry<'a> {
        let model = self.model;
        let class: &Class = &model[id];
        let size = class.size[self.description.mode];
        let sub_classes = class.sub_classes.ones().filter(|&sub| sub != id.index());
        ClassEntry {
            members: reg_names(model, &class.members),
            allocatable: class.allocatable,
            inferred: class.record.is_none(),
            size: size.reg_bits,
            spill_size: size.spill_bits,
            spill_align: size.spill_align_bits,
            copy_cost: class.copy_cost,
            allocation_priority: class.allocation_priority,
            sub_classes: sub_classes.map(|sub| model.classes[sub].name.as_str()).collect(),
            lanes: if class.with_sub_reg.is_empty() { Vec::new() } else { self.lanes.of(class.lanes) },
            weight: class.weight,
            weight_limit: class.weight_limit,
            pressure_sets: class.pressure_sets.iter().map(|&set| model[set].name.as_str()).collect(),
        }
    }

    fn rules(&self) -> RulesEntry<'a> {
        let (model, subtarget) = (self.model, &self.description.subtarget);
        let orders = model.class_ids().filter_map(|class| {
            let order = subtarget.allocation_order(class).filter(|&order| order != model[class].members)?;
            Some((model[class].name.as_str(), reg_names(model, order)))
        });
        RulesEntry {
            reserved: subtarget.reserved().map(|regs| reg_names(model, &regs)),
            callee_saved: subtarget.callee_saved().map(|regs| reg_names(model, regs)),
            cost_column: subtarget.cost_column(),
            allocation_orders: Map(orders.collect()),
        }
    }

    fn operands(&self, signature: &Signature) -> Vec<OperandEntry<'a>> {
        let model = self.model;
        let entries = signature.operands.iter().map(|operand| OperandEntry {
            name: operand.name.map(|name| model[name].as_str()),
            kind: kind_name(operand.kind),
            class: operand.class[self.description.mode].map(|class| model[class].name.as_str()),
            pointer_kind: operand.pointer_kind,
            tied_to: operand.tied_to,
            early_clobber: operand.is_early_clobber,
            predicate: operand.is_predicate,
            optional_def: operand.is_optional_def,
            branch_target: operand.is_branch_target,
        });
        entries.collect()
    }
}

/// Pairs that are written as an object, in their order.
struct Map<I>(I);

type Pairs<'a, V> = Map<Vec<(&'a str, V)>>;

impl<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)> + Clone> Serialize for Map<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.clone())
    }
}

/// Starts a line for each section and each of its entries, to suit `grep` and `diff`.
#[derive(Default)]
struct EntryPerLine {
    depth: usize,
}

impl EntryPerLine {
    fn line_break(&self) -> &'static [u8] {
        if self.depth <= 2 { b"\n" } else { b"" }
    }
}

impl Formatter for EntryPerLine {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> io::Result<()> {
        out.write_all(if is_first { b"" } else { b"," })?;
        out.write_all(self.line_break())
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(self.line_break())?;
        self.depth -= 1;
        out.write_all(b"}")
    }
}
