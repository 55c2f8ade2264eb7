//! Blocks, instructions and operands.

use super::text::{LOWER_DIGITS, Out, UPPER_DIGITS};
use super::{Usage, Writer};
use crate::ir::{
    Block, BlockFlags, Inst, InstMarks, InstNotes, Operand, OperandFlags, OperandValue, Probability,
    SlotKind, StackSlot,
};
use crate::tables::{InstFlags, LaneMask, OpcodeId, PhysReg, VirtReg};

/// The stack id of objects whose size is a multiple of the machine's vector length.
const SCALABLE: &str = "scalable-vector";

impl Writer<'_> {
    pub(super) fn blocks(&mut self) {
        let body = self.body;
        for (position, &block) in body.layout().iter().enumerate() {
            if position > 0 {
                self.out.push_str("  \n");
            }
            self.heading(block);
            let before_lists = self.out.len();
            self.successors(block, position + 1 < body.layout().len());
            self.live_ins(block);
            if self.out.len() > before_lists && !body.insts(block).is_empty() {
                self.out.push_str("  \n");
            }
            for &inst in body.insts(block) {
                self.out.push_str("    ");
                self.inst_or_bundle(inst);
                self.out.push('\n');
            }
        }
    }

    #[inline]
    pub(super) fn inst_or_bundle(&mut self, inst: Inst) {
        if self.body.opcode(inst) == OpcodeId::BUNDLE {
            self.bundle(inst);
        } else {
            self.inst(inst, self.body.operands(inst));
        }
    }

    fn heading(&mut self, block: Block) {
        let (label, flags) = (self.body.block_label(block), self.body.block_flags(block));
        self.out.push_str("  bb.");
        self.out.number(block.index());
        self.out.push_str(self.body.text(label));
        if label.is_none() && !flags.is_empty() && block.index() >= self.read.block_positions.len() {
            let names = [
                (BlockFlags::ADDRESS_TAKEN, "machine-block-address-taken"),
                (BlockFlags::LANDING_PAD, "landing-pad"),
                (BlockFlags::INLINE_ASM_TARGET, "inlineasm-br-indirect-target"),
            ];
            let names: Vec<_> =
                names.iter().filter(|name| flags.contains(name.0)).map(|name| name.1).collect();
            self.out.extend([" (", &names.join(", "), ")"]);
        }
        self.out.push_str(":\n");
    }

    /// An empty list is written only where a reader would guess that the block falls through.
    fn successors(&mut self, block: Block, has_next: bool) {
        let (body, edges) = (self.body, self.body.successors(block));
        if edges.is_empty() {
            let last = body.insts(block).iter().rfind(|&&inst| !body.is_debug(inst));
            let names_block = |&inst: &Inst| {
                body.opcode(inst) != OpcodeId::PHI
                    && body.operands(inst).iter().any(|operand| operand.as_block().is_some())
            };
            let falls_through =
                has_next && last.is_none_or(|&last| !body.inst_flags(last).contains(InstFlags::BARRIER));
            if !falls_through && !body.insts(block).iter().any(names_block) {
                return;
            }
        }
        let known =
            edges.iter().map(|edge| edge.probability).filter(|&chance| chance != Probability::UNKNOWN);
        let (known_count, taken) =
            known.fold((0, 0u32), |(count, sum), chance| (count + 1, sum.saturating_add(chance.0)));
        let share = Probability::ALWAYS.0.saturating_sub(taken) / (edges.len() - known_count).max(1) as u32;
        self.out.push_str("    successors:");
        for (index, edge) in edges.iter().enumerate() {
            self.out.push_str(if index == 0 { " %bb." } else { ", %bb." });
            self.out.number(edge.to.index());
            if known_count > 0 {
                let chance =
                    if edge.probability == Probability::UNKNOWN { share } else { edge.probability.0 };
                self.out.push_str("(0x");
                self.out.hex(chance.into(), LOWER_DIGITS, 8);
                self.out.push(')');
            }
        }
        self.out.push('\n');
    }

    fn live_ins(&mut self, block: Block) {
        let live_ins = self.body.live_ins(block);
        for (index, live_in) in live_ins.iter().enumerate() {
            self.out.push_str(if index == 0 { "    liveins: " } else { ", " });
            self.phys_reg(live_in.reg);
            if live_in.lanes != LaneMask::ALL {
                self.out.push_str(":0x");
                self.out.hex(live_in.lanes.0, UPPER_DIGITS, 16);
            }
        }
        if !live_ins.is_empty() {
            self.out.push('\n');
        }
    }

    #[cold]
    fn bundle(&mut self, bundle: Inst) {
        let (operands, mut members) = (self.body.operands(bundle), self.body.bundle_members(bundle));
        let (Some(first), Some(last)) = (members.first(), members.last()) else {
            return self.inst(bundle, operands);
        };
        let (mut leader, mut own) = (bundle, 0..first.operands.start);
        if self.body.marks(bundle).contains(InstMarks::HEADERLESS) {
            (leader, own, members) = (first.inst, first.operands.clone(), &members[1..]);
        }
        self.inst(leader, &[&operands[own], &operands[last.operands.end..]].concat());
        self.out.push_str(" {\n");
        for member in members {
            self.out.push_str("      ");
            self.inst(member.inst, &operands[member.operands.clone()]);
            self.out.push('\n');
        }
        self.out.push_str("    }");
    }

    fn inst(&mut self, inst: Inst, operands: &[Operand]) {
        let (body, opcode) = (self.body, self.body.opcode(inst));
        let (notes, marks) = (body.notes(inst), body.marks(inst));
        let def_count =
            operands.iter().take_while(|operand| operand.is_def() && !operand.is_implicit()).count();
        for (index, &operand) in operands[..def_count].iter().enumerate() {
            self.reg_operand(operand, true);
            self.out.push_str(if index + 1 < def_count { ", " } else { " = " });
        }
        if !notes.flags.is_none() {
            self.out.extend([body.text(notes.flags), " "]);
        } else if marks.contains(InstMarks::NO_FP_EXCEPTION) {
            self.out.push_str("nofpexcept ");
        }
        self.out.push_str(self.tables.opcode_name(opcode));
        let mut is_first = true;
        let mut separate = |out: &mut String| {
            if !std::mem::take(&mut is_first) {
                out.push(',');
            }
            out.push(' ');
        };
        for (index, &operand) in operands.iter().enumerate().skip(def_count) {
            separate(self.out);
            self.operand(inst, operand);
            if let Some(def) = operand.tied_to(index)
                && !operand.is_def()
                && self.tables.operands(opcode).get(index).and_then(|described| described.tied_to())
                    != Some(def)
            {
                self.out.push_str("(tied-def ");
                self.out.number(def);
                self.out.push(')');
            }
        }
        if !notes.fields.is_none() {
            separate(self.out);
            self.out.push_str(body.text(notes.fields));
        }
        if notes.debug_number != 0 {
            separate(self.out);
            self.out.push_str("debug-instr-number ");
            self.out.number(notes.debug_number);
        }
        if !body.location(inst).is_none() {
            separate(self.out);
            self.out.push_str("debug-location ");
            self.out.push_str(body.text(body.location(inst)));
        }
        if !notes.memory.is_none() {
            self.out.push_str(" :: ");
            self.out.push_str(body.text(notes.memory));
        }
        if marks.intersects(InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL)
            && let Some(slot) = operands.iter().find_map(|operand| operand.as_slot())
        {
            self.out.push_str(if notes.memory.is_none() { " :: " } else { ", " });
            self.spill_access(slot, marks, &notes);
        }
    }

    fn spill_access(&mut self, slot: StackSlot, marks: InstMarks, notes: &InstNotes) {
        let object = &self.body.frame[slot];
        let (offset, bytes) =
            notes.slot_part.map_or((0, object.size), |(offset, bytes)| (offset.into(), bytes.into()));
        let (verb, preposition) =
            match (marks.contains(InstMarks::LOADS_SPILL), marks.contains(InstMarks::STORES_SPILL)) {
                (true, true) => ("(load store (", ") on "),
                (true, false) => ("(load (", ") from "),
                _ => ("(store (", ") into "),
            };
        let (opening, closing) =
            if object.stack_id == SCALABLE { ("<vscale x 1 x s", ">") } else { ("s", "") };
        self.out.extend([verb, opening]);
        self.out.number(bytes.max(1).saturating_mul(8));
        self.out.extend([closing, preposition]);
        self.slot(slot);
        let stated = Some(notes.slot_alignment.into()).filter(|&stated| stated != 0);
        let base = u64::from(object.alignment.min(stated.unwrap_or(u32::MAX)));
        let alignment: u64 = 1 << (base | offset | 1 << 31).trailing_zeros();
        let details = [
            (" + ", offset, offset != 0),
            (", align ", alignment, alignment != bytes),
            (", basealign ", base, alignment != base),
            (", addrspace ", object.address_space.into(), object.address_space != 0),
        ];
        for (text, number, _) in details.into_iter().filter(|detail| detail.2) {
            self.out.push_str(text);
            self.out.number(number);
        }
        self.out.push(')');
    }

    #[inline]
    fn operand(&mut self, inst: Inst, operand: Operand) {
        match operand.value() {
            OperandValue::Virt(_) | OperandValue::Phys(_) | OperandValue::NoReg => {
                self.reg_operand(operand, false)
            }
            OperandValue::Imm(value) => {
                self.out.number(value);
                if let Some(comment) = self.read.comments.get(usize::from(operand.comment()).wrapping_sub(1))
                {
                    self.out.extend([" ", comment]);
                }
            }
            OperandValue::Block(block) => {
                self.out.push_str("%bb.");
                self.out.number(block.index());
            }
            OperandValue::Slot(slot) => self.slot(slot),
            OperandValue::RegMask(mask) => {
                match self.read.custom_masks.binary_search_by_key(&inst, |custom| custom.0) {
                    Ok(index) => self.out.push_str(self.read.custom_masks[index].1),
                    Err(_) => self.out.lower_case(self.tables.reg_mask_name(mask)),
                }
            }
            OperandValue::SubRegIndex(index) => {
                self.out.extend(["%subreg.", self.tables.sub_reg_name(index)])
            }
            OperandValue::Symbol(name) => {
                self.out.push('&');
                self.out.symbol(self.body.text(name));
            }
            OperandValue::Opaque(text) => self.out.push_str(self.body.text(text)),
        }
    }

    fn slot(&mut self, slot: StackSlot) {
        let object = &self.body.frame[slot];
        self.out.push_str(if matches!(object.kind, SlotKind::Fixed { .. }) {
            "%fixed-stack."
        } else {
            "%stack."
        });
        self.out.number(self.slot_numbers[slot.index()]);
        if !object.name.is_none() && slot.index() < self.read.objects.len() {
            let name = self.body.text(object.name);
            if crate::mir::cursor::is_plain_word(name) {
                self.out.extend([".", name]);
            }
        }
    }

    /// `is_leading` is for a result before the `=`.
    fn reg_operand(&mut self, operand: Operand, is_leading: bool) {
        if operand.flags() != if is_leading { OperandFlags::DEF } else { OperandFlags::empty() } {
            self.reg_flags(operand, is_leading);
        }
        let reg = match operand.value() {
            OperandValue::Virt(reg) => reg,
            OperandValue::Phys(reg) => return self.phys_reg(reg),
            _ => return self.out.push_str("$noreg"),
        };
        self.virt_reg(reg);
        if operand.sub_reg().is_some() {
            self.out.extend([".", self.tables.sub_reg_name(operand.sub_reg())]);
        }
        // A faulty pass may leave a register that the function has forgotten; the text then shows it.
        let Some(&usage) = self.usage.get(reg.index()) else { return };
        let notes = self.body.virt_reg_notes(reg);
        let is_listed = self.lists_registers && notes.name.is_none();
        if is_leading || usage != Usage::Defined || operand.is_def() && !is_listed {
            self.out.push(':');
            self.out.lower_case(self.tables.class_name(self.body.class(reg)));
        }
        if !notes.value_type.is_none() && (is_leading || !operand.is_tied()) {
            self.out.extend(["(", self.body.text(notes.value_type), ")"]);
        }
    }

    fn reg_flags(&mut self, operand: Operand, is_leading: bool) {
        let mut word = |is_set: bool, word: &str| {
            if is_set {
                self.out.push_str(word);
            }
        };
        word(operand.is_implicit() && operand.is_def(), "implicit-def ");
        word(operand.is_implicit() && !operand.is_def(), "implicit ");
        word(!operand.is_implicit() && operand.is_def() && !is_leading, "def ");
        word(operand.has(OperandFlags::INTERNAL), "internal ");
        word(operand.is_dead(), "dead ");
        word(operand.is_kill(), "killed ");
        word(operand.is_undef(), "undef ");
        word(operand.is_early_clobber(), "early-clobber ");
        word(operand.has(OperandFlags::RENAMABLE) && operand.phys().is_some(), "renamable ");
    }

    #[inline]
    pub(super) fn phys_reg(&mut self, reg: PhysReg) {
        self.out.push('$');
        self.out.lower_case(self.tables.reg_name(reg));
    }

    #[inline]
    pub(super) fn virt_reg(&mut self, reg: VirtReg) {
        self.out.push('%');
        match self.body.virt_reg_notes(reg).name {
            name if name.is_none() => self.out.number(reg.index()),
            name => self.out.push_str(self.body.text(name)),
        }
    }
}
