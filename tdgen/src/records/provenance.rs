//! Works out, from the statements that made a record, what gave a field its value.

use super::store::{Assignment, AssignmentKind, ReferenceId, SiteId, SiteKind, Slot, Store, Symbol, TrailId};
use crate::Diagnostic;
use crate::source::{SourceMap, Span};

/// A place and what to say about it.
pub(super) type Label = (Span, String);

/// A statement on the way to an assignment, and its use of the next class or multiclass on the way.
#[derive(Clone, Copy)]
pub(super) struct Hop {
    pub site: SiteId,
    pub reference: ReferenceId,
}

/// An assignment that reached a record.
pub(super) struct Write {
    pub assignment: Assignment,
    /// The statement that it is in, or around.
    pub site: SiteId,
    pub is_around: bool,
    /// From the record's outermost statement in to `site`.
    pub path: Vec<Hop>,
}

impl Diagnostic {
    pub(super) fn with_labels(self, sources: &SourceMap, labels: Vec<Label>) -> Diagnostic {
        labels.into_iter().fold(self, |it, (span, label)| it.with_label(sources.place(span), label))
    }
}

impl Store {
    pub(super) fn definition_labels(&self, slot: Slot) -> Vec<Label> {
        self.trail_labels(self.record(slot).trail, self.name(slot))
    }

    pub(super) fn field_labels(&self, slot: Slot, field: Symbol) -> Vec<Label> {
        self.assignment_labels(self.record(slot).trail, self.name(slot), field)
    }

    /// The `def`, then each `defm` that expanded it.
    pub(super) fn trail_labels(&self, trail: TrailId, name: &str) -> Vec<Label> {
        let steps = self.origins.steps(trail).map(|step| match step.expansion {
            Some((reference, _)) => self.hop_label(Hop { site: step.site, reference }),
            None => (self.origins[step.site].span, format!("`{name}` is defined here")),
        });
        let mut labels: Vec<_> = steps.collect();
        labels.reverse();
        labels
    }

    /// The last assignment to `field`, then each statement through which it reached the record.
    pub(super) fn assignment_labels(&self, trail: TrailId, name: &str, field: Symbol) -> Vec<Label> {
        let Some(write) = self.writes(trail, field).into_iter().next() else {
            return self.trail_labels(trail, name);
        };
        let verb = if write.assignment.kind == AssignmentKind::Declaration { "declared" } else { "set" };
        let mut labels = vec![(write.assignment.span, format!("`{}` is {verb} here", &self.symbols[field]))];
        labels.extend(write.path.iter().rev().map(|&hop| self.hop_label(hop)));
        labels.push((self.origins[self.origins[trail].site].span, format!("for `{name}`")));
        labels
    }

    /// Each step by which the record with this trail inherits from `class`, from `class` on.
    pub(super) fn inheritance_labels(&self, trail: TrailId, class: SiteId) -> Vec<Label> {
        let path = self.origins.steps(trail).find_map(|step| self.path_from(class, step.site));
        path.unwrap_or_default().into_iter().map(|hop| self.hop_label(hop)).collect()
    }

    fn path_from(&self, class: SiteId, site: SiteId) -> Option<Vec<Hop>> {
        if site == class {
            return Some(Vec::new());
        }
        self.origins[site].parents.iter().find_map(|&reference| {
            let mut path = self.path_from(class, self.origins[reference].target)?;
            path.push(Hop { site, reference });
            Some(path)
        })
    }

    pub(super) fn hop_label(&self, hop: Hop) -> Label {
        let reference = &self.origins[hop.reference];
        let target = &self.origins[reference.target];
        let verb = match (target.kind, self.origins[hop.site].kind) {
            (SiteKind::Multiclass, _) => "expanded",
            (_, SiteKind::Instance) => "instantiated",
            _ => "inherited",
        };
        (reference.span, format!("`{}` is {verb} here", &self.symbols[target.name]))
    }

    /// Every assignment to `field` that reached the record with this trail, the last first.
    pub(super) fn writes(&self, trail: TrailId, field: Symbol) -> Vec<Write> {
        let (mut writes, mut path) = (Vec::new(), Vec::new());
        for step in self.origins.steps(trail) {
            // A multiclass's parents are expanded without the `let`s around it.
            if self.origins[step.site].kind != SiteKind::Multiclass {
                self.collect_writes(step.site, field, &mut path, &mut writes);
            }
            path.extend(step.expansion.map(|(reference, _)| Hop { site: step.site, reference }));
        }
        writes
    }

    fn collect_writes(&self, site: SiteId, field: Symbol, path: &mut Vec<Hop>, writes: &mut Vec<Write>) {
        let body = self.origins[site].body.iter().rev().map(|assignment| (assignment, false));
        let around = self.origins.enclosing(site).map(|assignment| (assignment, true));
        for (&assignment, is_around) in body.chain(around) {
            if assignment.name == field && assignment.kind != AssignmentKind::Loop {
                writes.push(Write { assignment, site, is_around, path: path.clone() });
            }
        }
        for &reference in self.origins[site].parents.iter().rev() {
            path.push(Hop { site, reference });
            self.collect_writes(self.origins[reference].target, field, path, writes);
            path.pop();
        }
    }
}
