//! Loops and multiclasses: what they hold, and their expansion.

use std::rc::Rc;

use super::arguments::{Bindings, Template};
use super::drafts::{Check, Draft};
use super::fault::fail;
use super::substitute::{Pass, Stage, mask_of_name};
use super::{Evaluator, Result};
use crate::limits;
use crate::records::store::{Mask, Op, ReferenceId, SiteId, Symbol, Trail, Val};
use crate::source::Span;

/// What a statement leaves to be finished once the loops and the multiclass around it are expanded.
#[derive(Clone)]
pub(super) enum Entry {
    Def(Draft),
    Loop(Loop),
    Check(Check),
}

/// A `foreach`, or an arm of an `if`, which runs through a list of one element or none.
#[derive(Clone)]
pub(super) struct Loop {
    pub variable: Option<Symbol>,
    pub list: Val,
    pub span: Span,
    pub entries: Vec<Entry>,
}

pub(super) struct Multiclass {
    pub template: Template,
    pub entries: Rc<Vec<Entry>>,
}

/// The expansion of a loop or multiclass, under way.
pub(super) struct Expansion {
    pub bindings: Bindings,
    pub mask: Mask,
    /// Whether nothing is around it, so that every loop's list has to be known now.
    pub is_final: bool,
    /// The `defm`, and its use of the multiclass.
    pub origin: Option<(SiteId, ReferenceId)>,
    /// Whether `!locs` lists that `defm`.
    pub is_listed: bool,
    /// Where the entries go. Without it, they are finished at once.
    pub output: Option<Vec<Entry>>,
}

impl Evaluator<'_> {
    /// Hands an entry to the loop or multiclass around the current statement, or else finishes it.
    pub(super) fn add_entry(&mut self, entry: Entry) -> Result<()> {
        if let Some(entries) = self.open_loops.last_mut() {
            entries.push(entry);
            return Ok(());
        }
        let entries = match entry {
            Entry::Loop(repeated) => {
                let is_final = self.open_multiclass.is_none();
                let output = (!is_final).then(Vec::new);
                let mut expansion = Expansion {
                    bindings: Bindings::new(),
                    mask: 0,
                    is_final,
                    origin: None,
                    is_listed: false,
                    output,
                };
                self.expand_loop(&repeated, &mut expansion)?;
                expansion.output.unwrap_or_default()
            }
            entry if self.open_multiclass.is_none() => return self.finish_entry(entry),
            entry => vec![entry],
        };
        self.add_to_multiclass(entries);
        Ok(())
    }

    pub(super) fn add_to_multiclass(&mut self, entries: Vec<Entry>) {
        if let Some(open) = self.open_multiclass.and_then(|name| self.multiclasses.get_mut(&name)) {
            Rc::make_mut(&mut open.entries).extend(entries);
        }
    }

    /// Calls `change` on every draft in `entries`, within loops too.
    pub(super) fn for_each_draft(
        &mut self,
        entries: &mut [Entry],
        change: &impl Fn(&mut Self, &mut Draft) -> Result<()>,
    ) -> Result<()> {
        entries.iter_mut().try_for_each(|entry| match entry {
            Entry::Def(draft) => {
                let before = draft.bytes();
                change(self, draft).map(|()| self.budget.draft_bytes += draft.bytes() - before)
            }
            Entry::Loop(repeated) => self.for_each_draft(&mut repeated.entries, change),
            Entry::Check(_) => Ok(()),
        })
    }

    pub(super) fn expand(&mut self, entries: &[Entry], expansion: &mut Expansion) -> Result<()> {
        // Entries share a pass, and so its memos, unless finishing one can change what the next finds.
        let run_length = if expansion.output.is_some() { entries.len().max(1) } else { 1 };
        for run in entries.chunks(run_length) {
            self.spend(4 + expansion.bindings.len())?;
            let bindings = expansion.bindings.clone();
            self.with_bindings(&bindings, expansion.mask, Stage::InRecord, |this, pass| {
                run.iter().try_for_each(|entry| this.expand_entry(entry, expansion, pass))
            })?;
        }
        Ok(())
    }

    fn expand_entry(&mut self, entry: &Entry, expansion: &mut Expansion, pass: &Pass<'_>) -> Result<()> {
        let entry = match entry {
            Entry::Loop(repeated) => return self.expand_loop(repeated, expansion),
            Entry::Check(check) => {
                let Expansion { bindings, mask, .. } = expansion;
                let substitute = |this: &mut Self, pass: &Pass<'_>| this.substitute_check(*check, pass);
                Entry::Check(self.with_bindings(bindings, *mask, Stage::Outside, substitute)?)
            }
            Entry::Def(prototype) => {
                let mut draft = Draft { serial: self.next_serial(), ..prototype.clone() };
                // llvm-tblgen drops a copied def's `dump`s. Any instance in one would shift the anonymous numbers.
                draft.checks.retain(|check| check.condition.is_some());
                if let Some((site, reference)) = expansion.origin {
                    let step = Trail {
                        site,
                        expansion: Some((reference, draft.trail)),
                        is_listed: expansion.is_listed,
                    };
                    draft.trail = self.store.origins.add_trail(step);
                }
                self.budget.draft_bytes += draft.bytes();
                self.substitute_draft(&mut draft, pass)?;
                Entry::Def(draft)
            }
        };
        match &mut expansion.output {
            Some(output) => {
                self.budget.draft_bytes +=
                    if matches!(entry, Entry::Check(_)) { size_of::<Entry>() } else { 0 };
                output.push(entry);
            }
            None => self.finish_entry(entry)?,
        }
        Ok(())
    }

    fn finish_entry(&mut self, entry: Entry) -> Result<()> {
        match entry {
            Entry::Def(draft) => {
                self.budget.draft_bytes -= draft.bytes();
                self.define(draft)
            }
            Entry::Check(check) => self.run_check(check),
            Entry::Loop(_) => self.add_entry(entry),
        }
    }

    fn expand_loop(&mut self, repeated: &Loop, expansion: &mut Expansion) -> Result<()> {
        let &Loop { variable, span, ref entries, .. } = repeated;
        // Loops that wait for their lists pile up through multiclasses, without nesting in the text.
        if self.budget.loop_depth == limits::SYNTAX_DEPTH {
            fail!(span, "loops nest more than {} deep", limits::SYNTAX_DEPTH);
        }
        self.budget.loop_depth += 1;
        let list = self.list_of_loop(repeated, expansion).map_err(|fault| fault.label(span, ""))?;
        if self.store.values.op(list) == Some(Op::List) {
            let (was_listed, mask) = (std::mem::take(&mut expansion.is_listed), expansion.mask);
            expansion.mask |= variable.map_or(0, mask_of_name);
            for position in self.store.values.node(list).operand_positions() {
                let (outside, item) = (expansion.bindings.len(), self.store.values.operand_at(position));
                expansion.bindings.extend(variable.map(|variable| (variable, item)));
                self.spend(2).and_then(|()| self.expand(entries, expansion)).map_err(
                    |fault| match variable {
                        Some(name) => fault.label(
                            span,
                            format!("with `{}` = `{}`", &self.store.symbols[name], self.store.brief(item)),
                        ),
                        None => fault.at(span),
                    },
                )?;
                expansion.bindings.truncate(outside);
            }
            (expansion.is_listed, expansion.mask) = (was_listed, mask);
        } else if expansion.is_final {
            let wanted = if variable.is_some() { "a known list to loop over" } else { "a known condition" };
            let test = self.store.values.operands_if(Op::If, list).filter(|_| variable.is_none());
            return Err(self.expected(wanted, test.map_or(list, |operands| operands[0])).at(span));
        } else {
            let was_listed = std::mem::take(&mut expansion.is_listed);
            let outer = expansion.output.replace(Vec::new());
            self.expand(entries, expansion)?;
            let entries = std::mem::replace(&mut expansion.output, outer).unwrap_or_default();
            expansion.output.get_or_insert_default().push(Entry::Loop(Loop {
                variable,
                list,
                span,
                entries,
            }));
            expansion.is_listed = was_listed;
            self.budget.draft_bytes += size_of::<Entry>();
        }
        self.budget.loop_depth -= 1;
        Ok(())
    }

    fn list_of_loop(&mut self, repeated: &Loop, expansion: &Expansion) -> Result<Val> {
        let substitute = |this: &mut Self, value: Val, stage| {
            this.with_bindings(&expansion.bindings, expansion.mask, stage, |this, pass| {
                this.substitute(value, pass)
            })
        };
        let list = substitute(self, repeated.list, Stage::Outside)?;
        match self.store.values.operands_if(Op::If, list) {
            // This is the last chance for a test such as `!exists` to be settled.
            Some(&[test, yes, no]) if expansion.is_final => {
                let test = substitute(self, test, Stage::Final(None))?;
                self.apply(Op::If, self.store.values.ty(list), &[test, yes, no], Stage::Outside)
            }
            _ => Ok(list),
        }
    }
}
