//! Tells where a record came from, and why a field has its value.

use rustc_hash::FxHashSet;

use super::provenance::{Hop, Label, Write};
use super::store::{AssignmentKind, Op, SiteId, SiteKind, Store, Symbol, Val};
use super::{FieldKey, Record};
use crate::{Diagnostic, Error, Location, Severity};

/// A value such as x86's `TSFlags` draws on hundreds of others.
const MAX_NOTES: usize = 40;

impl Record<'_> {
    /// A note that shows its definition, its parents, and each `defm` and loop that made it.
    pub fn explain(self) -> Diagnostic {
        let store = &self.records.store;
        let mut labels = store.definition_labels(self.slot);
        for step in store.origins.steps(store.record(self.slot).trail) {
            let site = step.site;
            let parents = store.origins[site].parents.iter().map(|&reference| Hop { site, reference });
            let loops = store.origins.enclosing(site).filter(|it| it.kind == AssignmentKind::Loop);
            labels.extend(parents.map(|hop| store.hop_label(hop)));
            labels.extend(loops.map(|it| (it.span, "in this loop".to_owned())));
        }
        let kind = if self.is_class() { "class" } else { "def" };
        let note = self.note(format!("`{self}` is a {kind}"), labels);
        let classes: Vec<&str> = self.super_classes().rev().map(Record::name).collect();
        if classes.is_empty() {
            note
        } else {
            note.with_note(format!("it derives from {}", classes.join(", ")))
        }
    }

    /// Notes that show the default or `let` that gave a field its value; each template argument, loop
    /// and other field that went into that value; and the assignments that it overrode.
    ///
    /// # Errors
    /// If there is no such field.
    pub fn explain_field(self, name: impl FieldKey) -> Result<Vec<Diagnostic>, Error> {
        let name = name.name_in(self.records);
        let Some(field) = name.symbol.filter(|_| self.field(name).is_some()) else {
            return Err(self.no_such_field(name.text));
        };
        let store = &self.records.store;
        let mut explainer = Explainer { record: self, store, notes: Vec::new(), seen: FxHashSet::default() };
        let overridden = explainer.field(field, "");
        let mut notes = explainer.notes;
        if !overridden.is_empty() {
            let labels = overridden.iter().map(|write| (write.assignment.span, store.describe_write(write)));
            notes.push(self.note(format!("`{}` had other values before", name.text), labels.collect()));
        }
        Ok(notes)
    }

    /// Where a field was last given a value, if there is such a field.
    pub fn field_location(self, name: impl FieldKey) -> Option<Location> {
        let store = &self.records.store;
        let writes = store.writes(store.record(self.slot).trail, name.name_in(self.records).symbol?);
        Some(Location(self.records.sources.place(writes.first()?.assignment.span)))
    }

    fn note(self, message: String, labels: Vec<Label>) -> Diagnostic {
        Diagnostic::new(message).with_severity(Severity::Note).with_labels(&self.records.sources, labels)
    }
}

struct Explainer<'a> {
    record: Record<'a>,
    store: &'a Store,
    notes: Vec<Diagnostic>,
    /// The variables that have been explained, each with the start of what it was explained by.
    seen: FxHashSet<(Symbol, u32)>,
}

impl Explainer<'_> {
    /// Explains the assignments that count. Returns those that they overrode.
    fn field(&mut self, field: Symbol, lead: &str) -> Vec<Write> {
        let (store, record) = (self.store, self.record);
        let mut writes = store.writes(store.record(record.slot).trail, field);
        let partial = writes.iter().take_while(|it| it.assignment.kind == AssignmentKind::PartialLet).count();
        let overridden = writes.split_off(writes.len().min(partial + 1));
        let (Some(value), Some(last)) = (store.field(record.slot, field), writes.first()) else {
            return overridden;
        };
        let mut labels: Vec<_> =
            writes.iter().map(|it| (it.assignment.span, store.describe_write(it))).collect();
        if lead.is_empty() {
            labels.extend(last.path.iter().rev().map(|&hop| store.hop_label(hop)));
        }
        let message = format!("{lead}`{record}.{}` is `{}`", &store.symbols[field], store.brief(value));
        if self.add(field, message, labels) {
            for write in &writes {
                self.variables_of(write.assignment.value, write.site, &write.path);
            }
        }
        overridden
    }

    /// Adds a note about `variable`, unless it is there already or there are too many.
    fn add(&mut self, variable: Symbol, message: String, labels: Vec<Label>) -> bool {
        let is_wanted = self.notes.len() < MAX_NOTES && self.seen.insert((variable, labels[0].0.start));
        if is_wanted {
            self.notes.push(self.record.note(message, labels));
        }
        is_wanted
    }

    /// Explains each variable of a value that was written at `site`, which `path` leads to.
    fn variables_of(&mut self, value: Val, site: SiteId, path: &[Hop]) {
        let store = self.store;
        for variable in store.variables_in(value) {
            if self.notes.len() == MAX_NOTES || self.argument(variable, path) {
                continue;
            }
            let mut around = store.origins.enclosing(site);
            match around.find(|it| it.kind == AssignmentKind::Loop && it.name == variable) {
                Some(repeated) => {
                    let message = format!("that uses the loop variable `{}`", &store.symbols[variable]);
                    if self.add(variable, message, vec![(repeated.span, String::new())]) {
                        self.variables_of(repeated.value, site, path);
                    }
                }
                None => _ = self.field(variable, "that uses another field: "),
            }
        }
    }

    /// Explains `variable` if it is a template argument of something on `path`.
    fn argument(&mut self, variable: Symbol, path: &[Hop]) -> bool {
        let Store { origins, symbols, .. } = self.store;
        for (index, hop) in path.iter().enumerate().rev() {
            let reference = &origins[hop.reference];
            let target = &origins[reference.target];
            let mut parameters = target.body.iter().take_while(|it| it.kind == AssignmentKind::Parameter);
            let Some(parameter) = parameters.find(|it| it.name == variable) else { continue };
            let name = symbols[variable].rsplit(':').next().unwrap_or_default();
            let message = format!("that uses the template argument `{name}` of `{}`", &symbols[target.name]);
            match reference.arguments.iter().find(|it| it.variable == variable) {
                Some(given) => {
                    if self.add(variable, message, vec![(given.span, "it is given here".to_owned())]) {
                        self.variables_of(given.value, hop.site, &path[..index]);
                    }
                }
                None => {
                    let labels = vec![
                        (parameter.span, "it takes this default".to_owned()),
                        (reference.span, "as it is not given here".to_owned()),
                    ];
                    if self.add(variable, message, labels) {
                        self.variables_of(parameter.value, reference.target, &path[..=index]);
                    }
                }
            }
            return true;
        }
        false
    }
}

impl Store {
    fn describe_write(&self, write: &Write) -> String {
        let site = &self.origins[write.site];
        let owner = match site.kind {
            SiteKind::Class => format!("class `{}`", &self.symbols[site.name]),
            SiteKind::Defm => "the `defm`".to_owned(),
            _ => "the def".to_owned(),
        };
        let place = if write.is_around { "around" } else { "in" };
        match write.assignment.kind {
            AssignmentKind::Let => format!("set by this `let` {place} {owner}"),
            AssignmentKind::PartialLet => format!("some bits set by this `let` {place} {owner}"),
            _ if write.assignment.value == Val::UNSET => format!("declared without a value in {owner}"),
            _ if site.kind == SiteKind::Class => format!("the default of {owner}"),
            _ => format!("declared in {owner}"),
        }
    }

    /// The variables in `value`, from left to right.
    fn variables_in(&self, value: Val) -> Vec<Symbol> {
        let (mut variables, mut seen, mut unvisited) = (Vec::new(), FxHashSet::default(), vec![value]);
        while let Some(value) = unvisited.pop() {
            if value.is_pending() && seen.insert(value) {
                match self.values.operands_if(Op::Variable, value) {
                    Some(name) => variables.push(name[0].symbol()),
                    None => unvisited.extend(self.values.operands(value).iter().rev()),
                }
            }
        }
        variables
    }
}
