//! The fields around a function's code.

use rustc_hash::FxHashMap;

use super::text::{Item, Out};
use super::{Usage, Writer, lines_of};
use crate::ir::{AnyReg, Inst, SlotKind, StackObject, StackSlot};
use crate::mir::function_text::ObjectText;
use crate::mir::yaml::Node;
use crate::tables::VirtReg;

impl Writer<'_> {
    /// Writes a list whose items `write_items` gives.
    fn list(&mut self, key: &str, write_items: impl FnOnce(&mut Self)) {
        let start = self.out.len();
        self.out.extend([key, ":\n"]);
        let first_item = self.out.len();
        write_items(self);
        if self.out.len() == first_item {
            self.out.truncate(start);
            self.out.key(key);
            self.out.push_str("[]\n");
        }
    }

    fn is_listed(&self, reg: VirtReg) -> bool {
        self.lists_registers
            && reg.index() < self.body.virt_reg_count()
            && self.body.virt_reg_notes(reg).name.is_none()
            && (self.read.has_class.get(reg.index()) != Some(&false)
                || self.usage[reg.index()] != Usage::Absent)
    }

    /// A virtual register whose class the text does not give is left out, as LLVM would refuse it.
    fn quoted_reg(&mut self, reg: Option<AnyReg>) {
        self.out.push('\'');
        match reg {
            Some(AnyReg::Phys(reg)) => self.phys_reg(reg),
            Some(AnyReg::Virt(reg))
                if self.is_listed(reg)
                    || self.usage.get(reg.index()).is_some_and(|&usage| usage != Usage::Absent) =>
            {
                self.virt_reg(reg);
            }
            _ => {}
        }
        self.out.push('\'');
    }

    pub(super) fn registers(&mut self) {
        self.list("registers", |writer| {
            let body = writer.body;
            for reg in (0..body.virt_reg_count()).map(VirtReg::new) {
                if !writer.is_listed(reg) {
                    continue;
                }
                let (notes, mut item) = (body.virt_reg_notes(reg), Item::open(writer.out));
                item.key(writer.out, "id").number(reg.index());
                item.key(writer.out, "class").lower_case(writer.tables.class_name(body.class(reg)));
                item.key(writer.out, "preferred-register");
                writer.quoted_reg(notes.preferred);
                item.key(writer.out, "flags").extend(["[ ", body.text(notes.flags), " ]"]);
                item.close(writer.out);
            }
        });
    }

    pub(super) fn arguments(&mut self) {
        self.list("liveins", |writer| {
            for &(reg, copy) in &writer.body.arguments {
                let mut item = Item::open(writer.out);
                item.key(writer.out, "reg");
                writer.quoted_reg(Some(reg.into()));
                item.key(writer.out, "virtual-reg");
                writer.quoted_reg(copy.map(AnyReg::Virt));
                item.close(writer.out);
            }
        });
    }

    pub(super) fn frame_info(&mut self) {
        let frame = &self.body.frame;
        let facts = [
            ("isFrameAddressTaken", frame.needs_frame_address),
            ("adjustsStack", frame.makes_calls),
            ("hasCalls", frame.makes_calls),
            ("hasOpaqueSPAdjustment", frame.has_dynamic_stack),
        ];
        if frame.max_alignment > 1 || frame.size > Some(0) || facts.iter().any(|fact| fact.1) {
            self.out.push_str("frameInfo:\n  maxAlignment:    ");
            self.out.number(frame.max_alignment.max(1));
            self.out.push('\n');
            if let Some(size) = frame.size.filter(|&size| size > 0) {
                self.out.push_str("  stackSize:       ");
                self.out.number(size);
                self.out.push('\n');
            }
            for (key, _) in facts.iter().filter(|fact| fact.1) {
                self.out.push_str("  ");
                self.out.key(key);
                self.out.push_str("true\n");
            }
        }
    }

    /// Writes the fixed objects or the others, if any of them has changed.
    pub(super) fn stack(&mut self, key: &str, fixed: bool) {
        let (frame, read) = (&self.body.frame, self.read);
        let slots = (0..frame.slot_count()).map(StackSlot::new);
        let slots = slots.filter(|&slot| matches!(frame[slot].kind, SlotKind::Fixed { .. }) == fixed);
        let is_unchanged = |slot: StackSlot| {
            let (object, old) = (&frame[slot], read.objects.get(slot.index()));
            match object.kind {
                SlotKind::Removed => old.is_none(),
                _ => old.is_some_and(|old| {
                    (old.offset, old.size, old.alignment) == (object.offset, object.size, object.alignment)
                }),
            }
        };
        if slots.clone().all(is_unchanged) {
            return;
        }
        self.list(key, |writer| {
            for slot in slots.filter(|&slot| frame[slot].kind != SlotKind::Removed) {
                match read.objects.get(slot.index()) {
                    Some(old) if is_unchanged(slot) && old.node.cursor().rest().starts_with(b" {") => {
                        let text = old.node.cursor();
                        writer.out.extend(["  -", text.text[text.at..].trim_ascii_end(), "\n"]);
                    }
                    Some(old) => writer.changed_object(old, &frame[slot]),
                    None => writer.new_object(slot, &frame[slot]),
                }
            }
        });
    }

    fn changed_object(&mut self, old: &ObjectText<'_>, object: &StackObject) {
        let changes = [
            ("offset", old.offset, object.offset),
            ("size", old.size as i64, object.size as i64),
            ("alignment", old.alignment.into(), object.alignment.into()),
        ];
        let changes: Vec<_> =
            changes.iter().filter(|change| change.1 != change.2).map(|change| (change.0, change.2)).collect();
        self.item_with(old.node, &changes);
    }

    /// Writes an item again, with new numbers for some of its keys.
    fn item_with(&mut self, node: Node<'_>, changes: &[(&str, i64)]) {
        let (mut item, mut changes) = (Item::open(self.out), changes.to_vec());
        for entry in node.entries().flatten() {
            let out = item.key(self.out, entry.key);
            match changes.iter().position(|change| change.0 == entry.key) {
                Some(index) => out.number(changes.remove(index).1),
                None => flow_value(entry.value, out),
            }
        }
        changes.iter().for_each(|&(key, value)| item.key(self.out, key).number(value));
        item.close(self.out);
    }

    /// An object's name is that of an `alloca`, which a new one does not have.
    fn new_object(&mut self, slot: StackSlot, object: &StackObject) {
        let out = &mut *self.out;
        let mut item = Item::open(out);
        item.key(out, "id").number(self.slot_numbers[slot.index()]);
        if !matches!(object.kind, SlotKind::Fixed { .. }) {
            item.key(out, "name").push_str("''");
        }
        item.key(out, "type").push_str(match object.kind {
            SlotKind::Spill => "spill-slot",
            SlotKind::VariableSized => "variable-sized",
            _ => "default",
        });
        item.key(out, "offset").number(object.offset);
        if object.kind != SlotKind::VariableSized {
            item.key(out, "size").number(object.size);
        }
        item.key(out, "alignment").number(object.alignment);
        item.key(out, "stack-id").push_str(&object.stack_id);
        if object.kind == (SlotKind::Fixed { immutable: true }) {
            item.key(out, "isImmutable").push_str("true");
        }
        item.close(out);
    }

    /// Items follow their calls, and go with them.
    pub(super) fn calls(&mut self, key: &str, calls: &[(Inst, Node<'_>)]) {
        let body = self.body;
        let mut places: FxHashMap<_, _> = calls.iter().map(|call| (call.0, None)).collect();
        for (position, &block) in body.layout().iter().enumerate() {
            for (offset, inst) in body.insts(block).iter().flat_map(|&inst| lines_of(body, inst)).enumerate()
            {
                places.entry(inst).and_modify(|place| *place = Some((position as i64, offset as i64)));
            }
        }
        self.list(key, |writer| {
            for &(inst, node) in calls {
                if let Some((block, offset)) = places[&inst] {
                    writer.item_with(node, &[("bb", block), ("offset", offset)]);
                }
            }
        });
    }

    /// Writes `machineFunctionInfo` if a plain field of it has changed, or there are attributes to add.
    pub(super) fn function_info<'k>(
        &mut self,
        node: Node<'_>,
        added: impl Iterator<Item = (&'k str, &'k str)>,
    ) {
        let body = self.body;
        let changed = |key, value: Node<'_>| {
            let is_plain = || !value.is_sequence() && !value.is_mapping();
            body.attribute(key).filter(|&now| now != value.scalar() && is_plain())
        };
        let mut added = added.peekable();
        if added.peek().is_none()
            && node.entries().flatten().all(|entry| changed(entry.key, entry.value).is_none())
        {
            return;
        }
        self.out.push_str("machineFunctionInfo:\n");
        for entry in node.entries().flatten() {
            let lines = &self.read.text[entry.lines()];
            match changed(entry.key, entry.value) {
                Some(value) => self.info_field(entry.key, value),
                None if entry.start - entry.lines().start == 2 && lines.ends_with('\n') => {
                    self.out.push_str(lines)
                }
                None => {
                    self.out.push_str("  ");
                    self.out.key(entry.key);
                    flow_value(entry.value, self.out);
                    self.out.push('\n');
                }
            }
        }
        added.for_each(|(key, value)| self.info_field(key, value));
    }

    fn info_field(&mut self, key: &str, value: &str) {
        self.out.push_str("  ");
        self.out.key(key);
        self.out.scalar(value);
        self.out.push('\n');
    }
}

/// Writes a node on one line. Only block style is taken apart, where each level costs indentation.
fn flow_value(node: Node<'_>, out: &mut String) {
    const MAX_NESTING: usize = 32;
    fn write(node: Node<'_>, depth: usize, out: &mut String) {
        let is_block = depth < MAX_NESTING && !matches!(node.content().peek(), b'[' | b'{');
        if is_block && node.is_sequence() {
            for (index, item) in node.items().flatten().enumerate() {
                out.push_str(if index == 0 { "[ " } else { ", " });
                write(item, depth + 1, out);
            }
            out.push_str(" ]");
        } else if is_block && node.is_mapping() {
            for (index, entry) in node.entries().flatten().enumerate() {
                out.extend([if index == 0 { "{ " } else { ", " }, entry.key, ": "]);
                write(entry.value, depth + 1, out);
            }
            out.push_str(" }");
        } else if node.raw().starts_with(['[', '{', '\'', '"']) {
            out.push_str(&node.raw().replace('\n', "\n    "));
        } else if node.raw().contains([',', '[', ']', '{', '}', '\'', '"']) {
            out.scalar(node.raw());
        } else {
            out.push_str(node.raw());
        }
    }
    write(node, 0, out);
}
