//! Symbols, which stay names whatever characters they hold.

use std::fmt::Write;

use crate::ir::{Body, Inst, Operand, OperandValue};
use crate::mir::unescape;
use crate::tables::rules::AssemblyRules;

/// Appends a symbol, in quotes unless it is a plain identifier. The error says why a name cannot be one.
pub fn write_symbol(name: &str, out: &mut String) -> Result<(), String> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
    let starts_well =
        name.trim_start_matches('.').bytes().next().is_some_and(|first| !matches!(first, b'0'..=b'9' | b'$'));
    if starts_well && name.bytes().all(is_plain) {
        out.push_str(name);
    } else if name.is_empty()
        || name == "."
        || name.contains(|letter: char| letter.is_control() || matches!(letter, '"' | '\\'))
    {
        return Err(format!("{name:?} cannot be a symbol in assembly"));
    } else {
        out.extend(["\"", name, "\""]);
    }
    Ok(())
}

/// Appends a symbol that has MIR's spelling, such as `target-flags(riscv-hi) @table + 8`.
pub(super) fn write_mir_symbol(syntax: &AssemblyRules, text: &str, out: &mut String) -> Result<(), String> {
    let flagged = text.strip_prefix("target-flags(").and_then(|rest| rest.split_once(')'));
    let (flag, rest) = match flagged {
        Some((name, rest)) => {
            let flag = syntax.symbol_flags.iter().find(|flag| flag.flag == name.trim());
            (Some(flag.ok_or_else(|| format!("no `SymbolFlag` rule writes `{name}`"))?), rest.trim_start())
        }
        None => (None, text),
    };
    let (name, offset) =
        split_symbol(rest).ok_or_else(|| format!("the operand `{text}` has no assembly; only symbols do"))?;
    out.push_str(flag.map_or("", |flag| flag.before));
    write_symbol(&unescape(name), out)?;
    if offset != 0 {
        let _ = write!(out, "{offset:+}");
    }
    out.push_str(flag.map_or("", |flag| flag.after));
    Ok(())
}

/// The name, still escaped, and the offset.
fn split_symbol(text: &str) -> Option<(&str, i64)> {
    let (name, rest) = match text.strip_prefix("<mcsymbol ") {
        Some(inside) => inside.rsplit_once('>').map(|(name, rest)| (name.trim_matches('"'), rest))?,
        None => {
            let name = text.strip_prefix(['@', '&'])?;
            match name.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"')?,
                None => name.split_at(name.find([' ', '+']).unwrap_or(name.len())),
            }
        }
    };
    let offset = if rest.trim().is_empty() { 0 } else { rest.replace(' ', "").parse().ok()? };
    Some((name, offset))
}

impl Body {
    /// Makes an operand the address of `symbol` plus `offset`, with a flag that a `SymbolFlag` rule
    /// writes, such as `riscv-hi`. An empty flag is none.
    pub fn set_symbol(&mut self, inst: Inst, operand: usize, flag: &str, symbol: &str, offset: i64) {
        let mut text = if flag.is_empty() { String::new() } else { format!("target-flags({flag}) ") };
        text.push_str("&\"");
        for letter in symbol.chars() {
            if letter.is_ascii_control() || matches!(letter, '"' | '\\') {
                let _ = write!(text, "\\{:02X}", letter as u8);
            } else {
                text.push(letter);
            }
        }
        text.push('"');
        if offset != 0 {
            let _ = write!(text, " {} {}", if offset < 0 { '-' } else { '+' }, offset.unsigned_abs());
        }
        let text = self.add_text(&text);
        self.operands_mut(inst)[operand] = Operand::new(OperandValue::Opaque(text));
    }
}
