//! Operands.

use super::Reader;
use super::inst::{ends_operand, is_field};
use crate::ir::{Inst, Operand, OperandFlags, OperandValue, VirtRegNotes};
use crate::mir::error::{Parsed, fault};
use crate::mir::llvm_ir::unescape;
use crate::tables::{IdSet, PhysReg, RegMaskId, SubRegId};

#[inline]
pub(super) fn reg_flag(word: &str) -> Option<OperandFlags> {
    Some(match word {
        "implicit" => OperandFlags::IMPLICIT,
        "implicit-def" => OperandFlags::IMPLICIT | OperandFlags::DEF,
        "killed" | "dead" => OperandFlags::LAST,
        "renamable" => OperandFlags::RENAMABLE,
        "undef" => OperandFlags::UNDEF,
        "def" => OperandFlags::DEF,
        "early-clobber" => OperandFlags::EARLY_CLOBBER,
        "internal" => OperandFlags::INTERNAL,
        // The opcode decides which uses are for the debugger.
        "debug-use" => OperandFlags::empty(),
        _ => return None,
    })
}

/// Whether a word opens an operand that no pass looks into.
fn opens_opaque(word: &str) -> bool {
    let is_type = word.strip_prefix(['i', 's', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok());
    is_type
        || matches!(
            word,
            "target-flags"
                | "dbg-instr-ref"
                | "blockaddress"
                | "intrinsic"
                | "target-index"
                | "liveout"
                | "lanemask"
                | "floatpred"
                | "intpred"
                | "shufflemask"
                | "distinct"
                | "half"
                | "bfloat"
                | "float"
                | "double"
                | "x86_fp80"
                | "fp128"
                | "ppc_fp128"
        )
}

impl<'a> Reader<'a> {
    /// Takes an operand, or else the name of a field such as `debug-location`, which it gives.
    #[inline]
    pub(super) fn read_operand(&mut self) -> Parsed<Option<&'a str>> {
        let start = self.cursor.at;
        match self.cursor.peek() {
            b'%' if !self.cursor.peek_at(1).is_ascii_digit() => self.read_reference()?,
            b'%' | b'$' => self.read_reg_operand(OperandFlags::empty())?,
            b'0'..=b'9' | b'-' => self.read_immediate()?,
            b'@' | b'!' | b'<' => self.read_opaque(start)?,
            b'&' => self.read_symbol()?,
            _ => match self.cursor.word() {
                word if let Some(flags) = reg_flag(word) => {
                    self.cursor.skip_spaces();
                    self.read_reg_operand(flags)?;
                }
                word if is_field(word) => return Ok(Some(word)),
                word if opens_opaque(word) => self.read_opaque(start)?,
                "" => return self.cursor.expected("an operand"),
                "_" => self.operands.push(Operand::NO_REG),
                "CustomRegMask" => self.read_custom_mask(start)?,
                name => {
                    let tables = self.tables;
                    let name_of = |index| tables.reg_mask_name(RegMaskId::new(index));
                    let unknown = || self.unknown("register mask", name, tables.reg_mask_count(), name_of);
                    let mask = tables.find_reg_mask(name).ok_or_else(unknown)?;
                    self.operands.push(Operand::new(OperandValue::RegMask(mask)));
                }
            },
        }
        Ok(None)
    }

    pub(super) fn read_reg_operand(&mut self, mut flags: OperandFlags) -> Parsed<()> {
        let mut operand = loop {
            if self.cursor.eat("%") {
                let reg = self.virt_reg()?;
                let part = if self.cursor.eat(".") { self.sub_reg_index()? } else { SubRegId::NONE };
                if self.cursor.peek() == b':' && self.cursor.peek_at(1) != b':' {
                    self.cursor.at += 1;
                    self.cursor.skip_spaces();
                    self.read_class(reg)?;
                }
                break Operand::read(reg).with_sub_reg(part);
            } else if self.cursor.eat("$") {
                break self.phys_reg()?.map_or(Operand::NO_REG, Operand::read);
            }
            let before = self.cursor;
            match self.cursor.word() {
                "_" => break Operand::NO_REG,
                word if let Some(flag) = reg_flag(word) => flags |= flag,
                _ => return before.expected("a register"),
            }
            self.cursor.skip_spaces();
        };
        if !flags.contains(OperandFlags::DEF) {
            flags -= OperandFlags::EARLY_CLOBBER;
        }
        operand = operand.with(flags);
        self.cursor.skip_spaces();
        while self.cursor.peek() == b'(' {
            self.read_reg_suffix(operand)?;
        }
        self.operands.push(operand);
        Ok(())
    }

    /// Takes `(tied-def 3)`, or a type such as `(s32)`.
    #[cold]
    fn read_reg_suffix(&mut self, operand: Operand) -> Parsed<()> {
        let start = self.cursor.at;
        self.cursor.at += 1;
        if self.cursor.eat("tied-def") {
            self.cursor.skip_spaces();
            let def = usize::try_from(self.cursor.decimal()?).unwrap_or(usize::MAX);
            if operand.is_def() {
                return fault(start..self.cursor.at, "`tied-def` belongs on the use");
            }
            self.ties.push((def, self.operands.len(), start..self.cursor.at + 1));
        } else {
            let value_type = self.cursor.balanced(|_| false)?;
            let Some(reg) = operand.virt() else {
                return fault(start..self.cursor.at, "only a virtual register can have a type");
            };
            let notes = self.body.virt_reg_notes(reg);
            if notes.value_type.is_none() {
                let value_type = self.body.add_text(value_type);
                self.body.set_virt_reg_notes(reg, VirtRegNotes { value_type, ..notes });
            }
        }
        self.cursor.expect(")")
    }

    fn sub_reg_index(&mut self) -> Parsed<SubRegId> {
        let (tables, name) = (self.tables, self.cursor.word());
        let name_of = |index| tables.sub_reg_name(SubRegId::new(index + 1));
        let unknown =
            || self.unknown("sub-register index", name, tables.sub_reg_count().saturating_sub(1), name_of);
        tables.find_sub_reg(name).filter(|index| index.is_some()).ok_or_else(unknown)
    }

    /// Takes an operand that starts with `%` and a letter.
    fn read_reference(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        let value = if self.cursor.eat("%bb.") {
            OperandValue::Block(self.block_reference()?)
        } else if self.cursor.eat("%stack.") {
            OperandValue::Slot(self.slot_reference(false)?)
        } else if self.cursor.eat("%fixed-stack.") {
            OperandValue::Slot(self.slot_reference(true)?)
        } else if self.cursor.eat("%subreg.") {
            OperandValue::SubRegIndex(self.sub_reg_index()?)
        } else if ["%const.", "%jump-table."].iter().any(|prefix| self.cursor.eat(prefix)) {
            return self.read_opaque(start);
        } else {
            return self.read_reg_operand(OperandFlags::empty());
        };
        self.operands.push(Operand::new(value));
        Ok(())
    }

    #[inline]
    fn read_immediate(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        let is_negative = self.cursor.eat("-");
        let magnitude = self.cursor.decimal()?;
        if is_negative && magnitude > i64::MIN.unsigned_abs() {
            return fault(start..self.cursor.at, "this number does not fit in 64 bits");
        }
        let mut operand = Operand::imm(if is_negative { magnitude.wrapping_neg() } else { magnitude } as i64);
        self.cursor.skip_spaces();
        if self.cursor.peek() == b'/'
            && let Some(comment) = self.cursor.block_comment()
            && let Ok(next) = u16::try_from(self.kept.comments.len() + 1)
        {
            let number = *self.comment_numbers.entry(comment).or_insert(next);
            if number == next {
                self.kept.comments.push(comment);
            }
            operand = operand.with_comment(number);
        }
        self.operands.push(operand);
        Ok(())
    }

    /// A symbol with an offset, or with bytes that are not text, stays as it is written.
    fn read_symbol(&mut self) -> Parsed<()> {
        let start = self.cursor.at;
        self.cursor.at += 1;
        let name = if self.cursor.peek() == b'"' {
            unescape(self.cursor.quoted()?)
        } else {
            self.cursor.word().into()
        };
        self.cursor.skip_spaces();
        if matches!(self.cursor.peek(), b'+' | b'-') || name.contains(char::REPLACEMENT_CHARACTER) {
            return self.read_opaque(start);
        }
        let name = self.body.add_text(&name);
        self.operands.push(Operand::new(OperandValue::Symbol(name)));
        Ok(())
    }

    fn read_opaque(&mut self, start: usize) -> Parsed<()> {
        self.cursor.balanced(ends_operand)?;
        self.push_opaque(self.cursor.since(start).trim_ascii_end());
        Ok(())
    }

    pub(super) fn push_opaque(&mut self, text: &str) {
        let text = self.body.add_text(text);
        self.operands.push(Operand::new(OperandValue::Opaque(text)));
    }

    /// Passes see the target's mask that preserves the most, but nothing that this one does not.
    #[cold]
    fn read_custom_mask(&mut self, start: usize) -> Parsed<()> {
        let tables = self.tables;
        let mut preserved = IdSet::<PhysReg>::new();
        self.cursor.expect("(")?;
        while !self.cursor.eat(")") {
            self.cursor.expect("$")?;
            preserved.extend(self.phys_reg()?);
            self.cursor.skip_spaces();
            self.cursor.eat(",");
        }
        let worth = |mask| {
            let mut kept =
                (0..tables.reg_count()).map(PhysReg::new).filter(|&reg| tables.mask_preserves(mask, reg));
            let is_safe = |reg| preserved.contains(reg) || tables.is_constant(reg);
            Some((kept.try_fold(0, |count, reg| is_safe(reg).then_some(count + 1))?, mask))
        };
        let Some((_, mask)) = (0..tables.reg_mask_count()).map(RegMaskId::new).filter_map(worth).max() else {
            let target = tables.name();
            return fault(
                start..self.cursor.at,
                format!("every mask of {target} preserves more than this one"),
            );
        };
        self.kept.custom_masks.push((Inst::new(self.body.inst_count()), self.cursor.since(start)));
        self.operands.push(Operand::new(OperandValue::RegMask(mask)));
        Ok(())
    }
}
