//! Instructions and their operands.

use super::symbols::{write_mir_symbol, write_symbol};
use crate::Error;
use crate::ir::{Block, Body, Inst, Operand, OperandValue};
use crate::tables::rules::{AssemblyRules, OperandFormat};
use crate::tables::{InstFlags, OpcodeId};

// The methods that the generator numbers first, and its mark for the end of a line.
const PLAIN: usize = 0;
const BARE: usize = 1;
const NO_OPERAND: usize = 0xffff;

/// Stops formats that use each other.
const MAX_NESTING: usize = 8;

/// Writes the code of one function.
pub(super) struct Printer<'a> {
    body: &'a Body,
    syntax: &'static AssemblyRules,
    /// A block's label, up to its number.
    label_start: String,
    label_end: &'static str,
}

impl<'a> Printer<'a> {
    pub fn new(body: &'a Body) -> Self {
        let (syntax, mut label_start) = (&body.tables().rules().assembly, String::new());
        // A name that cannot be written is reported where the function starts.
        let _ = write_symbol(&[syntax.label_prefix, body.name(), "_"].concat(), &mut label_start);
        let label_end = if label_start.ends_with('"') { "\"" } else { "" };
        label_start.truncate(label_start.len() - label_end.len());
        Self { body, syntax, label_start, label_end }
    }

    pub fn label(&self, block: Block, out: &mut String) {
        out.extend([&*self.label_start, itoa::Buffer::new().format(block.index()), self.label_end]);
    }

    #[inline]
    pub fn inst(&self, inst: Inst, out: &mut String) -> Result<(), Error> {
        let fields = self.body.notes(inst).fields;
        let written = if fields.is_none() {
            self.code(inst, out)
        } else {
            self.labelled(inst, self.body.text(fields), out)
        };
        written.map_err(|reason| Error::invalid(self.body, inst, reason))
    }

    /// With the labels that MIR puts before and after it.
    fn labelled(&self, inst: Inst, fields: &str, out: &mut String) -> Result<(), String> {
        let label = |key, out: &mut String| {
            let symbol = fields.split_once(key).and_then(|(_, rest)| rest.split_inclusive('>').next());
            symbol.map_or(Ok(()), |it| {
                write_mir_symbol(self.syntax, it.trim(), out).map(|()| out.push_str(":\n"))
            })
        };
        label("pre-instr-symbol", out)?;
        self.code(inst, out)?;
        label("post-instr-symbol", out)
    }

    #[inline]
    fn code(&self, inst: Inst, out: &mut String) -> Result<(), String> {
        let body = self.body;
        match body.opcode(inst) {
            OpcodeId::BUNDLE => {
                body.unbundled(inst).try_for_each(|(opcode, operands)| self.single(opcode, operands, out))
            }
            opcode => self.single(opcode, body.operands(inst), out),
        }
    }

    #[inline]
    fn single(&self, opcode: OpcodeId, operands: &[Operand], out: &mut String) -> Result<(), String> {
        let line = if self.syntax.methods.is_empty() { &[] } else { self.syntax.lines.get(opcode.index()) };
        if line.is_empty() { self.without_text(opcode) } else { self.line(line, operands, 0, out) }
    }

    fn without_text(&self, opcode: OpcodeId) -> Result<(), String> {
        let tables = self.body.tables();
        Err(match opcode {
            OpcodeId::EH_LABEL => "exception tables cannot be written as assembly",
            _ if opcode == OpcodeId::INIT_UNDEF || tables.inst(opcode).flags.contains(InstFlags::META) => {
                return Ok(());
            }
            OpcodeId::INLINEASM | OpcodeId::INLINEASM_BR => "inline assembly cannot be written",
            OpcodeId::PHI | OpcodeId::COPY => {
                "this has no assembly; run an allocator and post-ra-pseudos first"
            }
            _ if self.syntax.methods.is_empty() => {
                "only a description that includes tdgen/Rules.td has assembly"
            }
            _ if tables.rules().expansions.is_expanded(opcode) => {
                "this has no `AsmString`; post-ra-pseudos has not run, or no `Expansion` fits its operands"
            }
            _ => "this has no `AsmString` and no `Expansion`",
        }
        .to_owned())
    }

    fn line(&self, line: &[u32], operands: &[Operand], depth: usize, out: &mut String) -> Result<(), String> {
        for &[text, operand] in line.as_chunks().0 {
            out.push_str(self.syntax.texts.get(text as usize));
            let (first, count, method) =
                (operand as usize >> 24, operand as usize >> 16 & 0xff, operand as usize & 0xffff);
            if method == NO_OPERAND {
                break;
            }
            let parts = operands.get(first..first + count).ok_or("this has too few operands")?;
            match (method, parts) {
                (PLAIN | BARE, &[part]) => self.operand(part, method == BARE, out)?,
                _ => self.by_method(method, parts, depth, out)?,
            }
        }
        Ok(())
    }

    fn by_method(
        &self,
        method: usize,
        parts: &[Operand],
        depth: usize,
        out: &mut String,
    ) -> Result<(), String> {
        if matches!(method, PLAIN | BARE) {
            for (index, &part) in parts.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { ", " });
                self.operand(part, method == BARE, out)?;
            }
            return Ok(());
        }
        let method = &self.syntax.methods[method];
        let fits = |format: &&OperandFormat| {
            let has = |&(index, value): &(u8, Option<i64>)| {
                parts[usize::from(index)].value() == value.map_or(OperandValue::NoReg, OperandValue::Imm)
            };
            usize::from(format.parts) == parts.len() && format.required.iter().all(has)
        };
        match method.formats.iter().find(fits) {
            Some(_) if depth > MAX_NESTING => {
                Err(format!("the formats of `{}` use each other without end", method.name))
            }
            Some(format) => self.line(self.syntax.lines.get(format.line as usize), parts, depth + 1, out),
            None if self.body.subtarget().target().hooks().print_operand(
                self.body,
                method.name,
                parts,
                out,
            ) =>
            {
                Ok(())
            }
            None => {
                Err(format!("no `OperandFormat` or hook of `{}` writes the operand {parts:?}", method.name))
            }
        }
    }

    #[inline]
    fn operand(&self, operand: Operand, is_bare: bool, out: &mut String) -> Result<(), String> {
        let Self { body, syntax, .. } = self;
        let value = operand.value();
        if let OperandValue::Phys(reg) = value {
            let name = syntax.register_names.get(reg.index());
            if name.is_empty() {
                return Err(format!("{} has no name in assembly", body.tables().reg_name(reg)));
            }
            out.push_str(if is_bare { &name[syntax.register_prefix.len()..] } else { name });
            return Ok(());
        }
        if !is_bare && operand.as_block().is_none() {
            out.push_str(syntax.immediate_prefix);
        }
        match value {
            OperandValue::Imm(value) => out.push_str(itoa::Buffer::new().format(value)),
            OperandValue::Block(block) => self.label(block, out),
            OperandValue::Symbol(name) => write_symbol(body.text(name), out)?,
            OperandValue::Opaque(text) => write_mir_symbol(syntax, body.text(text), out)?,
            OperandValue::Virt(_) => {
                return Err("a virtual register is left; run an allocator first".to_owned());
            }
            OperandValue::Slot(_) => return Err("a stack slot is left; run prolog-epilog first".to_owned()),
            OperandValue::NoReg => {
                return Err("`$noreg` has no assembly, unless an `OperandFormat` gives it one".to_owned());
            }
            _ => return Err(format!("the operand {operand:?} has no assembly")),
        }
        Ok(())
    }
}
