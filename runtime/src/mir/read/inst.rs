//! One instruction: `defs = flags OPCODE operands, fields :: memory`.

use super::Reader;
use super::operand::reg_flag;
use crate::ir::{Inst, InstMarks, InstNotes, Operand, OperandFlags, OperandValue, Text};
use crate::mir::error::{Parsed, fault};
use crate::tables::{InstFlags, OpcodeId, PhysReg, SubRegId};

fn is_inst_flag(word: &str) -> bool {
    matches!(
        word,
        "nsw"
            | "nuw"
            | "nusw"
            | "exact"
            | "disjoint"
            | "samesign"
            | "nneg"
            | "inbounds"
            | "nofpexcept"
            | "nnan"
            | "ninf"
            | "nsz"
            | "arcp"
            | "contract"
            | "afn"
            | "reassoc"
            | "frame-setup"
            | "frame-destroy"
            | "nomerge"
            | "unpredictable"
            | "noconvergent"
    )
}

pub(super) fn is_field(word: &str) -> bool {
    matches!(
        word,
        "debug-location"
            | "debug-instr-number"
            | "pre-instr-symbol"
            | "post-instr-symbol"
            | "heap-alloc-marker"
            | "pcsections"
            | "mmra"
            | "cfi-type"
            | "deactivation-symbol"
    )
}

/// Whether a byte ends an operand that is kept as text.
#[inline]
pub(super) fn ends_operand(byte: u8) -> bool {
    matches!(byte, b',' | b':' | b';' | b'{' | b'/')
}

impl Reader<'_> {
    /// Stops at the end of the line, a comment or a brace.
    pub(super) fn read_inst(&mut self) -> Parsed<Inst> {
        let start = self.cursor.at;
        self.operands.clear();
        self.ties.clear();
        self.read_leading_defs()?;
        let (mut notes, mut marks, mut location) = (InstNotes::default(), InstMarks::empty(), Text::NONE);
        let opcode = self.read_opcode(&mut notes, &mut marks)?;
        if opcode == OpcodeId::CFI_INSTRUCTION {
            self.read_frame_directive()?;
        }
        self.cursor.skip_blanks();
        while !matches!(self.cursor.peek(), b'\n' | b':' | b';' | b'{' | b'}') {
            if let Some(field) = self.read_operand()? {
                self.read_field(field, &mut notes, &mut location)?;
            }
            self.cursor.skip_blanks();
            if self.cursor.eat(",") {
                self.cursor.skip_blanks();
            } else if !matches!(self.cursor.peek(), b'\n' | b':' | b';' | b'{' | b'}') {
                return self.cursor.expected("`,` or the end of the instruction");
            }
        }
        let flags = self.tables.inst(opcode).flags;
        if self.cursor.peek() == b':' {
            self.cursor.expect("::")?;
            marks |= self.read_memory(flags, &mut notes)?;
        } else if flags.intersects(InstFlags::MAY_LOAD | InstFlags::MAY_STORE) {
            marks |= self.unstated_spill_access(flags);
        }
        if opcode.index() < OpcodeId::GENERIC_COUNT {
            self.adapt_generic_operands(opcode);
        } else {
            self.complete_implicit_operands(opcode, flags);
        }

        let inst = self.body.new_raw_inst(opcode, &self.operands);
        self.kept.inst_positions.push(start as u32);
        self.body.apply_constraints(inst);
        self.body.add_marks(inst, marks);
        self.body.set_location(inst, location);
        if notes != InstNotes::default() {
            self.body.set_notes(inst, notes);
        }
        self.tie_stated_operands(inst)?;
        Ok(inst)
    }

    fn read_leading_defs(&mut self) -> Parsed<()> {
        let starts_reg = match self.cursor.peek() {
            b'%' | b'$' => true,
            b'A'..=b'Z' => false,
            _ => Some({ self.cursor }.word()).is_some_and(|word| word == "_" || reg_flag(word).is_some()),
        };
        if !starts_reg {
            return Ok(());
        }
        loop {
            self.read_reg_operand(OperandFlags::DEF)?;
            self.cursor.skip_blanks();
            let is_last = self.cursor.eat("=");
            if !is_last && !self.cursor.eat(",") {
                return self.cursor.expected("`=` or `,` after a result");
            }
            self.cursor.skip_blanks();
            if is_last {
                return Ok(());
            }
        }
    }

    fn read_opcode(&mut self, notes: &mut InstNotes, marks: &mut InstMarks) -> Parsed<OpcodeId> {
        let (tables, start) = (self.tables, self.cursor.at);
        let mut flags = "";
        loop {
            let word = self.cursor.word();
            if word.is_empty() {
                return self.cursor.expected("an instruction");
            }
            if !word.as_bytes()[0].is_ascii_lowercase() || !is_inst_flag(word) {
                notes.flags = self.body.add_text(flags);
                let name_of = |index| tables.opcode_name(OpcodeId::new(index));
                let unknown = || self.unknown("opcode", word, tables.opcode_count(), name_of);
                return tables.find_opcode(word).ok_or_else(unknown);
            }
            marks.set(
                InstMarks::NO_FP_EXCEPTION,
                marks.contains(InstMarks::NO_FP_EXCEPTION) || word == "nofpexcept",
            );
            flags = self.cursor.since(start);
            self.cursor.skip_spaces();
        }
    }

    /// A directive such as `offset $rbp, -16` is one operand, and reads no register.
    fn read_frame_directive(&mut self) -> Parsed<()> {
        self.cursor.skip_blanks();
        let start = self.cursor.at;
        loop {
            self.cursor.balanced(ends_operand)?;
            let directive = self.cursor.since(start).trim_ascii_end();
            let has_more = self.cursor.eat(",");
            self.cursor.skip_spaces();
            if !has_more || is_field({ self.cursor }.word()) {
                self.push_opaque(directive);
                return Ok(());
            }
        }
    }

    fn read_field(&mut self, field: &str, notes: &mut InstNotes, location: &mut Text) -> Parsed<()> {
        let start = self.cursor.at - field.len();
        self.cursor.skip_spaces();
        if field == "debug-instr-number" {
            let number = u32::try_from(self.cursor.decimal()?);
            notes.debug_number =
                number.or_else(|_| fault(start..self.cursor.at, "this number is too large"))?;
            return Ok(());
        }
        let value = self.cursor.balanced(ends_operand)?;
        if value.is_empty() {
            return self.cursor.expected("the field's value");
        }
        if field == "debug-location" {
            *location = self.body.add_text(value);
            return Ok(());
        }
        let (earlier, this) = (self.body.text(notes.fields), self.cursor.since(start).trim_ascii_end());
        if earlier.contains(field) {
            return fault(start..self.cursor.at, format!("`{field}` is given twice"));
        }
        let fields = if earlier.is_empty() { this.to_owned() } else { format!("{earlier}, {this}") };
        notes.fields = self.body.add_text(&fields);
        Ok(())
    }

    /// Marks the registers of debug instructions, and takes numbers for the sub-register indices they stand for.
    fn adapt_generic_operands(&mut self, opcode: OpcodeId) {
        let holds_index = |position: usize| match opcode {
            OpcodeId::REG_SEQUENCE => position > 0 && position.is_multiple_of(2),
            OpcodeId::EXTRACT_SUBREG => position == 2,
            OpcodeId::INSERT_SUBREG | OpcodeId::SUBREG_TO_REG => position == 3,
            _ => false,
        };
        let is_debug = (OpcodeId::DBG_VALUE..=OpcodeId::DBG_LABEL).contains(&opcode);
        for (position, operand) in self.operands.iter_mut().enumerate() {
            match operand.as_imm() {
                Some(number)
                    if holds_index(position) && (1..self.tables.sub_reg_count() as i64).contains(&number) =>
                {
                    *operand = Operand::new(OperandValue::SubRegIndex(SubRegId::new(number as usize)));
                }
                _ if operand.is_reg() => operand.set(OperandFlags::DEBUG, is_debug),
                _ => {}
            }
        }
    }

    /// Adds those that the opcode lists and the text leaves out. A call's are up to its convention.
    #[inline]
    fn complete_implicit_operands(&mut self, opcode: OpcodeId, flags: InstFlags) {
        if !flags.contains(InstFlags::CALL) {
            for &reg in self.tables.implicit_defs(opcode) {
                self.require_implicit(reg, OperandFlags::IMPLICIT | OperandFlags::DEF);
            }
            for &reg in self.tables.implicit_uses(opcode) {
                self.require_implicit(reg, OperandFlags::IMPLICIT);
            }
        }
    }

    fn require_implicit(&mut self, listed: PhysReg, role: OperandFlags) {
        let used = self.body.subtarget().implicit_reg(listed);
        let fits = |operand: &&mut Operand| {
            operand.flags() & (OperandFlags::IMPLICIT | OperandFlags::DEF) == role
                && operand.phys().is_some_and(|reg| reg == listed || reg == used)
        };
        match self.operands.iter_mut().rfind(fits) {
            Some(operand) => operand.set_reg(used),
            None => self.operands.push(Operand::read(used).with(role)),
        }
    }

    fn tie_stated_operands(&mut self, inst: Inst) -> Parsed<()> {
        for (def, source, span) in self.ties.drain(..) {
            let operands = self.body.operands(inst);
            if !operands.get(def).is_some_and(|operand| operand.is_def()) {
                return fault(span, format!("operand {def} is not a register that is defined"));
            }
            if operands[def].tied_to(def).is_some_and(|other| other != source)
                || operands[source].tied_to(source).is_some_and(|other| other != def)
            {
                return fault(span, "an operand can be tied to only one other");
            }
            self.body.tie(inst, def, source);
        }
        Ok(())
    }
}
