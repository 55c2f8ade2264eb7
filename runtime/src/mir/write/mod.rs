//! From a body to text.

mod code;
mod fields;
mod llvm_ir;
mod text;

use std::iter;

pub(super) use llvm_ir::llvm_ir;

use self::text::Out;
use super::FunctionText;
use super::function_text::{Hole, PROPERTIES};
use crate::ir::{Body, Inst, InstMarks, SlotKind};
use crate::tables::{OpcodeId, Tables};

struct Writer<'a> {
    body: &'a Body,
    tables: &'static Tables,
    /// Empty for a function that was not read from text.
    read: &'a FunctionText<'a>,
    out: &'a mut String,
    /// By stack slot, its id in the text.
    slot_numbers: Vec<u64>,
    /// By virtual register.
    usage: Vec<Usage>,
    lists_registers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Absent,
    Read,
    Defined,
}

/// The instructions that stand for one in the text: for a bundle, its header and its members.
pub(super) fn lines_of(body: &Body, inst: Inst) -> impl Iterator<Item = Inst> {
    let members = if body.opcode(inst) == OpcodeId::BUNDLE { body.bundle_members(inst) } else { &[] };
    let has_line = !body.marks(inst).contains(InstMarks::HEADERLESS);
    iter::once(inst).filter(move |_| has_line).chain(members.iter().map(|member| member.inst))
}

/// Copies the text that a function was read from, and fills its holes.
pub(super) fn over(read: &FunctionText<'_>, body: &Body, out: &mut String) {
    out.reserve(read.span.len() + read.span.len() / 4);
    let mut writer = Writer::new(body, read, out);
    let mut copied = read.span.start;
    for (span, hole) in &read.holes {
        writer.out.push_str(&read.text[copied..span.start]);
        let start = writer.out.len();
        let has_written = writer.fill(hole, !span.is_empty());
        copied = if has_written { span.end } else { span.start };
        if read.indentation > 0 && writer.out[start..].ends_with('\n') {
            let lines = writer.out.split_off(start);
            for line in lines.split_inclusive('\n') {
                writer.out.extend(iter::repeat_n(" ", read.indentation).chain([line]));
            }
        }
    }
    out.push_str(&read.text[copied..read.span.end]);
}

/// Writes a document from the body alone.
pub(super) fn document(body: &Body, out: &mut String) {
    let read = FunctionText::default();
    let mut writer = Writer::new(body, &read, out);
    writer.out.push_str("---\n");
    writer.out.key("name");
    writer.out.scalar(body.name());
    writer.out.push_str("\ntracksRegLiveness: true\n");
    if body.frame.returns_twice {
        writer.out.push_str("exposesReturnsTwice: true\n");
    }
    for (key, property) in PROPERTIES {
        writer.fill(&Hole::Property(key, property), true);
    }
    writer.fill(&Hole::Registers, false);
    writer.fill(&Hole::Arguments, false);
    writer.frame_info();
    writer.fill(&Hole::FixedStack, false);
    writer.fill(&Hole::Stack, false);
    writer.function_info(
        Default::default(),
        body.attributes().filter(|&(key, value)| llvm_ir::is_function_info(key, value)),
    );
    writer.fill(&Hole::Code, false);
    out.push_str("...\n");
}

pub(super) fn blocks(body: &Body, out: &mut String) {
    let read = FunctionText::default();
    Writer { lists_registers: false, ..Writer::new(body, &read, out) }.blocks();
}

pub(super) fn insts(body: &Body, insts: impl Iterator<Item = Inst>) -> Vec<String> {
    let (read, mut out) = (FunctionText::default(), String::new());
    let mut writer = Writer { lists_registers: true, ..Writer::new(body, &read, &mut out) };
    let line = |inst| {
        writer.out.clear();
        writer.inst_or_bundle(inst);
        writer.out.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    };
    insts.map(line).collect()
}

impl<'a> Writer<'a> {
    fn new(body: &'a Body, read: &'a FunctionText<'a>, out: &'a mut String) -> Self {
        let mut usage = vec![Usage::Absent; body.virt_reg_count()];
        if !usage.is_empty() {
            for operand in body.all_insts().flat_map(|inst| body.operands(inst)) {
                if let Some(seen) = operand.virt().and_then(|reg| usage.get_mut(reg.index())) {
                    *seen = (*seen).max(if operand.is_def() { Usage::Defined } else { Usage::Read });
                }
            }
        }
        let mut next_numbers = [0; 2];
        let slot_numbers = (0..body.frame.slot_count()).map(|index| {
            let is_fixed =
                matches!(body.frame[crate::ir::StackSlot::new(index)].kind, SlotKind::Fixed { .. });
            let next = &mut next_numbers[usize::from(is_fixed)];
            let number = read.objects.get(index).map_or(*next, |object| object.number.into());
            *next = (*next).max(number + 1);
            number
        });
        let slot_numbers = slot_numbers.collect();
        let needs_list =
            body.noted_virt_regs().any(|(_, notes)| notes.preferred.is_some() || !notes.flags.is_none());
        let lists_registers = read.lists_registers || needs_list;
        Self { body, tables: body.tables(), read, out, slot_numbers, usage, lists_registers }
    }

    /// Says whether it wrote anything; if not, the old text stands.
    fn fill(&mut self, hole: &Hole<'_>, is_present: bool) -> bool {
        let (body, read, start) = (self.body, self.read, self.out.len());
        match *hole {
            Hole::Property(key, property) => {
                let holds = body.properties.contains(property);
                if is_present || holds != read.properties.contains(property) {
                    self.out.key(key);
                    self.out.push_str(if holds { "true\n" } else { "false\n" });
                }
            }
            Hole::Registers if self.lists_registers => self.registers(),
            Hole::Arguments if is_present || !body.arguments.is_empty() => self.arguments(),
            Hole::FixedStack => self.stack("fixedStack", true),
            Hole::Stack => self.stack("stack", false),
            Hole::Calls(key, ref calls) => self.calls(key, calls),
            Hole::FunctionInfo(node) => {
                self.function_info(node, body.attributes().skip(read.attribute_count))
            }
            Hole::Code => {
                self.out.push_str("body:             |\n");
                self.blocks();
            }
            Hole::MaxAlignment if body.frame.max_alignment != read.max_alignment => {
                self.out.number(body.frame.max_alignment)
            }
            Hole::StackSize(before, ref after) => {
                if let Some(size) = body.frame.size.filter(|&size| size > 0) {
                    self.out.push_str(before);
                    self.out.number(size);
                    self.out.push_str(after);
                }
            }
            Hole::BlockNumber(block) => self.out.number(block.index()),
            Hole::Registers | Hole::Arguments | Hole::MaxAlignment => {}
        }
        self.out.len() > start
    }
}
