//! The tables of instructions and their operands.

use proc_macro2::TokenStream;
use quote::quote;
use rustc_hash::FxHashMap;

use super::data::{Data, Pool, plus_one};
use crate::Error;
use crate::model::{ByMode, ClassId, InstFlags, Model, Operand, OperandKind, RegId, Signature};
use crate::records::{Record, Records};

/// Positions of operands are stored in a byte.
const MAX_OPERANDS: usize = u8::MAX as usize;

/// The bytes of a runtime `OperandDesc`.
type OperandRow = (u16, u16, u8, u8, u8, u8);

/// What a typed builder accepts for an operand, numbered as in the runtime.
#[derive(Clone, Copy)]
enum Slot {
    Any,
    Def,
    Use,
    Imm,
    UseOrImm,
    Label,
    OptionalDef,
}

/// Lists that are stored end to end, each once.
struct Packed<T> {
    items: Vec<T>,
    starts: FxHashMap<Vec<T>, u32>,
}

/// An `InstTables`.
pub(super) fn inst_tables(records: &Records, model: &Model, data: &mut Data) -> Result<TokenStream, Error> {
    if let Some(inst) =
        model.instructions.iter().find(|inst| model[inst.signature].operands.len() > MAX_OPERANDS)
    {
        let message = format!("`{}` has more than {MAX_OPERANDS} operands", inst.name);
        return Err(records.record(inst.record).error(message));
    }

    let no_class = ByMode::uniform(None);
    let mut classes = Pool::new();
    classes.number(&no_class);
    let mut operands = Packed::new();
    let (name_columns, name_rows) = name_table(model);
    let mut positions = Pool::new();
    let signatures: Vec<(u32, u32)> = (model.signatures.iter().zip(name_rows))
        .map(|(signature, by_name)| {
            let rows = operand_rows(records, signature, &mut classes);
            (operands.add(rows), positions.number(by_name) as u32)
        })
        .collect();

    let mut flags = FxHashMap::default();
    let mut implicit_regs: Packed<RegId> = Packed::new();
    let mut descs = Pool::new();
    let desc_of_opcode = model.instructions.iter().map(|inst| {
        let signature = &model[inst.signature];
        let (first_operand, named_operands) = signatures[inst.signature.index()];
        let first_implicit = implicit_regs.add([&inst.implicit_defs[..], &inst.implicit_uses].concat());
        let [operands, implicit_defs, implicit_uses] =
            [signature.operands.len(), inst.implicit_defs.len(), inst.implicit_uses.len()]
                .map(|count| count as u16);
        let is_free = |operand: &Operand| operand.tied_to.is_none() && !operand.is_early_clobber;
        let is_plain = implicit_defs == 0 && implicit_uses == 0 && signature.operands.iter().all(is_free);
        let flags = *flags.entry(inst.flags).or_insert_with(|| runtime_flags(inst.flags));
        let counts = (operands, signature.num_defs as u8, is_plain, implicit_defs, implicit_uses);
        descs.number((flags, first_operand, first_implicit, named_operands, inst.size, counts)) as u16
    });
    let desc_of_opcode = data.array("OPCODES", desc_of_opcode);
    let descs = data.array("INSTS", descs.values);
    let operands = data.array("OPERANDS", operands.items);
    let implicit_regs = data.array("IMPLICIT_REGS", implicit_regs.items);
    let operand_classes = (classes.values.iter())
        .flat_map(|class| model.hw_mode_ids().map(|mode| plus_one(class[mode].map(ClassId::index))));
    let operand_classes = data.array("OPERAND_CLASSES", operand_classes);
    let name_columns = data.array("NAME_COLUMNS", name_columns);
    let operand_indices = data.lists("OPERAND_INDICES", positions.values);

    let mut ts_flags = Pool::new();
    let ts_flags_of_opcode = model.instructions.iter().map(|inst| ts_flags.number(inst.ts_flags) as u16);
    let ts_flags_of_opcode = data.array("OPCODE_TS_FLAGS", ts_flags_of_opcode);
    let ts_flags = data.array("TS_FLAGS", ts_flags.values);
    let asm_strings =
        data.strings("ASM_STRINGS", model.instructions.iter().map(|inst| inst.asm_string.as_str()));

    Ok(quote! {
        InstTables {
            desc_of_opcode: #desc_of_opcode,
            descs: #descs,
            operands: #operands,
            implicit_regs: #implicit_regs,
            operand_classes: #operand_classes,
            name_columns: #name_columns,
            operand_indices: #operand_indices,
            ts_flags_of_opcode: #ts_flags_of_opcode,
            ts_flags: #ts_flags,
            asm_strings: #asm_strings,
        }
    })
}

/// A column for each operand name, and a row for each signature. Names that no signature has together share
/// a column, so the table grows with the operands and not with all the names.
fn name_table(model: &Model) -> (Vec<u16>, Vec<Vec<u32>>) {
    let mut uses = vec![Vec::new(); model.op_names.len()];
    for (row, signature) in model.signatures.iter().enumerate() {
        // Where a signature has a name twice, the first is written last.
        signature.names.iter().rev().for_each(|&(name, at)| uses[name.index()].push((row, at as u32)));
    }
    let mut rows: Vec<Vec<u32>> = vec![Vec::new(); model.signatures.len()];
    let columns = uses.iter().zip(1u32..).map(|(uses, name_plus_one)| {
        let is_taken = |column: &usize| uses.iter().any(|&(row, _)| rows[row].get(*column) > Some(&0));
        let column = (0..).take_while(is_taken).count();
        for &(row, position) in uses {
            let row = &mut rows[row];
            row.resize(row.len().max(column + 1), 0);
            row[column] = name_plus_one << 16 | position;
        }
        column as u16
    });
    (columns.collect(), rows)
}

/// The runtime numbers its flags in the order of their names.
fn runtime_flags(flags: InstFlags) -> u64 {
    let bit = |name| InstFlags::all().iter_names().filter(|&(other, _)| other < name).count();
    flags.iter_names().map(|(name, _)| 1 << bit(name)).sum()
}

fn operand_rows<'a>(
    records: &Records,
    signature: &'a Signature,
    classes: &mut Pool<&'a ByMode<Option<ClassId>>>,
) -> Vec<OperandRow> {
    let row = |(position, operand): (usize, &'a Operand)| {
        let (kind, type_index) = match operand.kind {
            OperandKind::Unknown => (0, 0),
            OperandKind::Register => (1, 0),
            OperandKind::Immediate => (2, 0),
            OperandKind::Memory => (3, 0),
            OperandKind::PcRel => (4, 0),
            OperandKind::Generic(index) => (5, index),
            OperandKind::GenericImm(index) => (6, index),
            OperandKind::Target => (7, 0),
        };
        let flags = u8::from(operand.is_early_clobber)
            | u8::from(operand.is_predicate) << 1
            | u8::from(operand.is_optional_def) << 2
            | u8::from(operand.is_branch_target) << 3
            | (slot(records, operand, position < signature.num_defs) as u8) << 4;
        let name = plus_one(operand.name.map(|name| name.index()));
        (
            classes.number(&operand.class) as u16,
            name,
            plus_one(operand.tied_to) as u8,
            kind,
            type_index,
            flags,
        )
    };
    signature.operands.iter().enumerate().map(row).collect()
}

fn slot(records: &Records, operand: &Operand, is_def: bool) -> Slot {
    let has_class = operand.pointer_kind.is_some() || operand.class.values().iter().any(Option::is_some);
    match operand.kind {
        _ if operand.is_optional_def => Slot::OptionalDef,
        _ if is_def => Slot::Def,
        // AMDGPU's sources and RISC-V's vector lengths have a class, yet take constants too.
        OperandKind::Target | OperandKind::Immediate if has_class => Slot::UseOrImm,
        _ if has_class => Slot::Use,
        _ if operand.is_branch_target => Slot::Label,
        OperandKind::PcRel => Slot::Label,
        OperandKind::Register | OperandKind::Generic(_) => Slot::Use,
        OperandKind::Unknown if !is_integer(records, operand) => Slot::Any,
        _ => Slot::Imm,
    }
}

/// An `Operand<i32>` is a number even if it has no `OperandType`. An `Operand<OtherVT>` could be anything.
fn is_integer(records: &Records, operand: &Operand) -> bool {
    let ty = records.record(operand.ty);
    let value_type = ty.is_a("Operand").then(|| ty.get::<Record<'_>>("Type").ok()).flatten();
    value_type.is_some_and(|value_type| !matches!(value_type.name(), "OtherVT" | "untyped" | "iPTR"))
}

impl<T: Copy + Eq + std::hash::Hash> Packed<T> {
    fn new() -> Self {
        Packed { items: Vec::new(), starts: FxHashMap::default() }
    }

    /// Where `list` starts.
    fn add(&mut self, list: Vec<T>) -> u32 {
        *self.starts.entry(list).or_insert_with_key(|list| {
            self.items.extend(list);
            (self.items.len() - list.len()) as u32
        })
    }
}
