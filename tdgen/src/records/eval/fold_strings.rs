//! The operators on strings.

use std::fmt::{self, Write};

use super::fault::fail;
use super::patterns::Pattern;
use super::{Evaluator, Fault, Result};
use crate::limits;
use crate::records::store::{Op, Store, Symbol, Type, TypeId, Val};

/// A string being built, which refuses to outgrow [`limits::STRING_BYTES`].
#[derive(Default)]
pub(super) struct Text(String);

impl Write for Text {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        if self.0.len() + more.len() > limits::STRING_BYTES {
            return Err(fmt::Error);
        }
        self.0.push_str(more);
        Ok(())
    }
}

/// Bytes of a string that take about as long as a step.
const BYTES_PER_STEP: usize = 16;

/// `string`, printed as a code block if `is_code`.
fn styled(string: Val, is_code: bool) -> Val {
    if is_code { Val::code(string.symbol()) } else { string }
}

impl Evaluator<'_> {
    /// The string that `write` makes.
    pub(super) fn string(&mut self, write: impl FnOnce(&Store, &mut Text) -> fmt::Result) -> Result<Val> {
        self.text.0.clear();
        if write(&self.store, &mut self.text).is_err() {
            fail!("a string may have at most {} bytes", limits::STRING_BYTES);
        }
        self.spend(2 + self.text.0.len() / BYTES_PER_STEP)?;
        Ok(Val::string(self.store.symbols.intern(&self.text.0)))
    }

    pub(super) fn spell_anonymous(&mut self, number: usize) -> Val {
        self.text.0.replace_range(.., "anonymous_");
        self.text.0.push_str(itoa::Buffer::new().format(number));
        Val::string(self.store.symbols.intern(&self.text.0))
    }

    pub(super) fn fold_string(&mut self, op: Op, ty: TypeId, operands: &[Val]) -> Result<Option<Val>> {
        let text = |index: usize| operands.get(index).and_then(|operand| operand.as_text());
        let int = |index: usize| self.store.values.as_int(operands[index]);
        Ok(Some(match (op, text(0), text(1)) {
            (Op::StrConcat, Some(a), Some(b)) => {
                let joined = match (a, b) {
                    (Symbol::EMPTY, only) | (only, Symbol::EMPTY) => Val::string(only),
                    _ => self.string(|store, out| {
                        [a, b].iter().try_for_each(|&it| out.write_str(&store.symbols[it]))
                    })?,
                };
                styled(joined, operands[0].is_code() || operands[1].is_code())
            }
            (Op::ToLower, Some(a), _) => {
                self.string(|store, out| out.write_str(&store.symbols[a].to_ascii_lowercase()))?
            }
            (Op::ToUpper, Some(a), _) => {
                self.string(|store, out| out.write_str(&store.symbols[a].to_ascii_uppercase()))?
            }
            (Op::Repr, ..) if !operands[0].is_pending() => {
                self.string(|store, out| match operands[0].as_def() {
                    Some(def) => store.write_record(out, def),
                    None => store.write_value(out, operands[0]),
                })?
            }
            (Op::Subst, ..) => return self.substitute_in(ty, operands[0], operands[1], operands[2]),
            (Op::Interleave, _, Some(separator)) => return self.interleave(operands[0], separator),
            (Op::Match, Some(subject), Some(pattern)) => Val::bit(self.matches(pattern, subject)?),
            (Op::Substr, Some(whole), _) if let (Some(start), Some(length)) = (int(1), int(2)) => {
                let start = self.offset_in(op, whole, start)?;
                let Ok(length) = usize::try_from(length) else {
                    fail!("the length of `!substr` cannot be negative, but is {length}");
                };
                let end = self.store.symbols[whole].len().min(start.saturating_add(length));
                if self.store.symbols[whole].get(start..end).is_none() {
                    fail!("`!substr` counts bytes, and {start} to {end} would cut a character in two");
                }
                let part = self.string(|store, out| out.write_str(&store.symbols[whole][start..end]))?;
                styled(part, operands[0].is_code())
            }
            (Op::Find, Some(whole), Some(part)) if let Some(start) = int(2) => {
                let start = self.offset_in(op, whole, start)?;
                let (rest, part) =
                    (&self.store.symbols[whole].as_bytes()[start..], &self.store.symbols[part]);
                let found = memchr::memmem::find(rest, part.as_bytes());
                self.spend(found.unwrap_or(rest.len()) / BYTES_PER_STEP)?;
                self.store.values.int(found.map_or(-1, |offset| (start + offset) as i64))
            }
            _ => return Ok(None),
        }))
    }

    fn offset_in(&self, op: Op, text: Symbol, offset: i64) -> Result<usize> {
        let length = self.store.symbols[text].len();
        match usize::try_from(offset) {
            Ok(offset) if offset <= length => Ok(offset),
            _ => fail!("`!{}` cannot start at {offset} in a string of {length} bytes", op.spelling()),
        }
    }

    fn substitute_in(&mut self, ty: TypeId, old: Val, new: Val, subject: Val) -> Result<Option<Val>> {
        let all = [old, new, subject];
        if all.iter().all(|it| it.as_def().is_some()) {
            return Ok(Some(if old == subject { new } else { subject }));
        }
        let values = &self.store.values;
        if let [Some(old_name), Some(_), Some(name)] = all.map(|it| values.operands_if(Op::Variable, it)) {
            let chosen = if old_name == name { new } else { subject };
            return self.variable(values.operands(chosen)[0].symbol(), ty, values.mask(chosen)).map(Some);
        }
        let [Some(old), Some(new), Some(subject)] = all.map(Val::as_text) else { return Ok(None) };
        if old == Symbol::EMPTY {
            fail!("`!subst` cannot replace the empty string");
        }
        self.spend(self.store.symbols[subject].len() / 4)?;
        if !self.store.symbols[subject].contains(&self.store.symbols[old]) {
            return Ok(Some(Val::string(subject)));
        }
        self.string(|Store { symbols, .. }, out| {
            symbols[subject].split(&symbols[old]).enumerate().try_for_each(|(index, piece)| {
                out.write_str(if index == 0 { "" } else { &symbols[new] })?;
                out.write_str(piece)
            })
        })
        .map(Some)
    }

    fn interleave(&mut self, list: Val, separator: Symbol) -> Result<Option<Val>> {
        let values = &self.store.values;
        let Some(items) = values.operands_if(Op::List, list) else { return Ok(None) };
        let has_strings = values.ty(list) == TypeId::STRING_LIST;
        let is_known = |&item: &Val| {
            if has_strings { item.as_text().is_some() } else { values.as_number(item).is_some() }
        };
        let (count, all_known) = (items.len(), items.iter().all(is_known));
        let is_code = items.iter().skip(1).any(|item| item.is_code());
        self.spend(count)?;
        if !all_known {
            return Ok(None);
        }
        let joined = self.string(|Store { symbols, values, .. }, out| {
            values.operands(list).iter().enumerate().try_for_each(|(index, &item)| {
                out.write_str(if index == 0 { "" } else { &symbols[separator] })?;
                match values.as_number(item) {
                    Some(number) => write!(out, "{number}"),
                    None => out.write_str(&symbols[item.symbol()]),
                }
            })
        })?;
        Ok(Some(styled(joined, is_code)))
    }

    pub(super) fn fold_instances(&mut self, ty: TypeId, pattern: Val) -> Result<Option<Val>> {
        let Some(pattern) = pattern.as_text() else { return Ok(None) };
        self.compile(pattern)?;
        let class = match self.store.types.element(ty).map(|element| &self.store.types[element]) {
            Some(Type::Record(classes)) if classes.len() == 1 => Some(classes[0]),
            _ => None,
        };
        let mut defs: Vec<_> = class.into_iter().flat_map(|class| self.store.instances_of(class)).collect();
        let regex = &self.patterns[&pattern];
        let steps: usize = defs.iter().map(|&def| regex.steps(self.store.name(def))).sum();
        self.spend(self.store.records.len() + steps)?;
        let (regex, base) = (&self.patterns[&pattern], self.scratch.len());
        defs.retain(|&def| regex.is_match(self.store.name(def)));
        self.scratch.extend(self.store.in_name_order(defs.into_iter()).map(Val::def));
        self.list_from_scratch(ty, base).map(Some)
    }

    fn matches(&mut self, pattern: Symbol, subject: Symbol) -> Result<bool> {
        self.compile(pattern)?;
        self.spend(self.patterns[&pattern].steps(&self.store.symbols[subject]))?;
        Ok(self.patterns[&pattern].is_match(&self.store.symbols[subject]))
    }

    fn compile(&mut self, pattern: Symbol) -> Result<()> {
        const MAX_KEPT: usize = 256;
        if !self.patterns.contains_key(&pattern) {
            self.spend(500 + 8 * self.store.symbols[pattern].len())?;
            let regex = Pattern::new(&self.store.symbols[pattern]).map_err(|error| {
                let text = self.store.brief(Val::string(pattern));
                Fault::new(format!("{text} is not a valid regular expression: {error}"))
            })?;
            if self.patterns.len() == MAX_KEPT {
                self.patterns.clear();
            }
            self.patterns.insert(pattern, regex);
        }
        Ok(())
    }
}
