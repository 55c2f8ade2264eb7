//! The HTML form. The files in `page/` draw the page from data, which refers to entities by position.
//!
//! Text from the description reaches the page only inside that data, and the script only ever makes
//! text nodes of it.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde::Serialize;

use super::Description;
use super::spelling::flag_names;
use crate::model::{FixedBitSet, InstFlags, Model, RegId};

const SCRIPTS: [&str; 5] = [
    include_str!("page/dom.js"),
    include_str!("page/registers.js"),
    include_str!("page/classes.js"),
    include_str!("page/instructions.js"),
    include_str!("page/main.js"),
];

pub fn write(description: &Description, out: &mut dyn Write) -> io::Result<()> {
    // Outside its strings JSON has no `<`, and inside them the escape keeps the script element whole.
    let data = serde_json::to_string(&Page::new(description))?.replace('<', "\\u003c");
    write!(
        out,
        include_str!("page/page.html"),
        style = include_str!("page/page.css"),
        data = data,
        script = SCRIPTS.concat()
    )
}

#[derive(Serialize)]
struct Page<'a> {
    name: &'a str,
    mode: Option<&'a str>,
    indices: Vec<&'a str>,
    registers: Vec<PageRegister<'a>>,
    classes: Vec<PageClass<'a>>,
    signatures: Vec<[String; 2]>,
    /// The distinct lists of flags.
    flags: Vec<String>,
    instructions: Vec<PageInstruction<'a>>,
}

#[derive(Serialize)]
struct PageRegister<'a> {
    name: &'a str,
    asm: &'a str,
    encoding: u16,
    reserved: bool,
    constant: bool,
    artificial: bool,
    /// Pairs of index and register.
    parts: Vec<(usize, usize)>,
    /// Its units, as sorted columns of the picture.
    columns: Vec<usize>,
}

#[derive(Serialize)]
struct PageClass<'a> {
    name: &'a str,
    doc: Option<String>,
    inferred: bool,
    allocatable: bool,
    bits: u32,
    spill: [u32; 2],
    members: Vec<usize>,
    within: Vec<usize>,
}

/// The name, signature, flags, implicit defs, implicit uses and assembly. There are too many to
/// repeat the keys.
type PageInstruction<'a> = (&'a str, usize, usize, Vec<usize>, Vec<usize>, &'a str);

impl<'a> Page<'a> {
    fn new(description: &Description<'a>) -> Self {
        let &Description { model, records, mode, .. } = description;
        let positions = |regs: &[RegId]| regs.iter().map(|reg| reg.index()).collect();
        let column_of = columns(model);
        let reserved = description.reserved();
        let registers = model.registers.iter().enumerate().map(|(position, register)| {
            let mut columns: Vec<_> = register.units.iter().map(|unit| column_of[unit.index()]).collect();
            columns.sort_unstable();
            PageRegister {
                name: &register.name,
                asm: &register.asm_name,
                encoding: register.encoding,
                reserved: reserved[position],
                constant: register.is_constant,
                artificial: register.is_artificial,
                parts: register.parts.iter().map(|(index, part)| (index.index(), part.index())).collect(),
                columns,
            }
        });
        let classes = model.class_ids().zip(&model.classes).map(|(id, class)| PageClass {
            name: &class.name,
            doc: class.record.and_then(|record| records.record(record).doc()),
            inferred: class.record.is_none(),
            allocatable: class.allocatable,
            bits: class.size[mode].reg_bits,
            spill: [class.size[mode].spill_bits, class.size[mode].spill_align_bits],
            members: positions(&class.members),
            within: description.nearest_super_classes(id).iter().map(|class| class.index()).collect(),
        });
        let mut flag_sets: Vec<_> = model.instructions.iter().map(|inst| inst.flags.bits()).collect();
        flag_sets.sort_unstable();
        flag_sets.dedup();
        let instructions = model.instructions.iter().map(|inst| {
            let flags = flag_sets.partition_point(|&bits| bits < inst.flags.bits());
            let (defs, uses) = (positions(&inst.implicit_defs), positions(&inst.implicit_uses));
            (&*inst.name, inst.signature.index(), flags, defs, uses, &*inst.asm_string)
        });
        Self {
            name: &model.name,
            mode: (model.hw_modes.len() > 1).then(|| &*model[mode].name),
            indices: model.sub_reg_indices.iter().map(|index| &*index.name).collect(),
            registers: registers.collect(),
            classes: classes.collect(),
            signatures: model
                .signatures
                .iter()
                .map(|signature| description.operand_lists(signature))
                .collect(),
            instructions: instructions.collect(),
            flags: flag_sets
                .iter()
                .map(|&bits| flag_names(InstFlags::from_bits_retain(bits)).join(" "))
                .collect(),
        }
    }
}

/// The column of each unit, in an order that keeps the units of most registers together.
fn columns(model: &Model) -> Vec<usize> {
    fn place(model: &Model, reg: RegId, seen: &mut FixedBitSet, order: &mut Vec<usize>) {
        if !seen.put(reg.index()) {
            model[reg].parts.iter().for_each(|&(_, part)| place(model, part, seen, order));
            let own = model[reg].units.iter().filter(|&&unit| model[unit].root == reg);
            order.extend(own.map(|unit| unit.index()));
        }
    }
    // Tuples may stride or wrap around, so they have no say.
    let mut widest_first: Vec<RegId> = model.reg_ids().filter(|&reg| !model[reg].is_tuple).collect();
    widest_first.sort_by_key(|&reg| Reverse(model[reg].units.len()));
    let (mut seen, mut order) = (FixedBitSet::with_capacity(model.registers.len()), Vec::new());
    widest_first.into_iter().for_each(|reg| place(model, reg, &mut seen, &mut order));
    let mut column_of = vec![0; model.units.len()];
    order.into_iter().enumerate().for_each(|(column, unit)| column_of[unit] = column);
    column_of
}
