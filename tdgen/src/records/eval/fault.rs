//! Errors on their way out of the evaluator.
//!
//! Values are shared and know no place, so a fault starts without one. Each step that it passes on
//! the way out adds its own, and the first becomes the offending place.

use super::{Evaluator, Failure};
use crate::records::provenance::Label;
use crate::records::store::{TypeId, Val};
use crate::source::{SourceMap, Span};
use crate::{Diagnostic, Severity, limits};

pub(super) type Result<T> = std::result::Result<T, Fault>;

pub(super) struct Fault(Box<Details>);

struct Details {
    diagnostic: Diagnostic,
    labels: Vec<Label>,
    in_undecided_arm: bool,
}

const MAX_LABELS: usize = 16;

/// Returns a fault with a formatted message, at a span if one comes first.
macro_rules! fail {
    ($message:literal $($arguments:tt)*) => {
        return Err($crate::records::eval::Fault::new(format!($message $($arguments)*)))
    };
    ($span:expr, $($message:tt)*) => {
        return Err($crate::records::eval::Fault::new(format!($($message)*)).at($span))
    };
}
pub(super) use fail;

impl From<Diagnostic> for Fault {
    #[cold]
    fn from(diagnostic: Diagnostic) -> Self {
        Fault(Box::new(Details { diagnostic, labels: Vec::new(), in_undecided_arm: false }))
    }
}

impl Fault {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::new(message).into()
    }

    /// Gives it a place, unless it has one.
    #[cold]
    pub fn at(self, span: Span) -> Self {
        if self.0.labels.is_empty() { self.label(span, "") } else { self }
    }

    #[cold]
    pub fn label(self, span: Span, label: impl Into<String>) -> Self {
        self.labels([(span, label.into())])
    }

    #[cold]
    pub fn labels(mut self, added: impl IntoIterator<Item = Label>) -> Self {
        let labels = &mut self.0.labels;
        for label in added {
            if labels.iter().all(|(span, _)| span.start != label.0.start) {
                // Of a long chain, both ends say the most.
                if labels.len() == MAX_LABELS {
                    labels.remove(MAX_LABELS / 2);
                }
                labels.push(label);
            }
        }
        self
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.map(|diagnostic| diagnostic.with_help(help))
    }

    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        self.map(|diagnostic| diagnostic.with_suggestion(name, candidates))
    }

    pub fn in_undecided_arm(mut self) -> Self {
        self.0.in_undecided_arm = true;
        self
    }

    pub fn into_failure(self, sources: &SourceMap, warnings: Vec<Diagnostic>) -> Failure {
        let failure = if self.0.in_undecided_arm { Failure::InUndecidedArm } else { Failure::Error };
        failure(self.into_diagnostic(sources).after(warnings))
    }

    fn map(mut self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        self.0.diagnostic = change(self.0.diagnostic);
        self
    }

    fn into_diagnostic(self, sources: &SourceMap) -> Diagnostic {
        self.0.diagnostic.with_labels(sources, self.0.labels)
    }
}

impl Evaluator<'_> {
    pub(super) fn report(&mut self, severity: Severity, fault: Fault) {
        if self.warnings.len() < limits::WARNINGS {
            self.warnings.push(fault.into_diagnostic(self.sources).with_severity(severity));
        }
    }

    /// "`value` of type `T`".
    pub(super) fn describe(&self, value: Val) -> String {
        match self.store.type_of(value) {
            Some(TypeId::ANY_RECORD) if value.as_def().is_some() => {
                format!("`{}`, which has no class", self.store.brief(value))
            }
            Some(ty) => format!("`{}` of type `{}`", self.store.brief(value), self.store.type_name(ty)),
            None => "`?`".to_owned(),
        }
    }

    #[cold]
    pub(super) fn expected(&self, wanted: &str, found: Val) -> Fault {
        Fault::new(format!("expected {wanted}, found {}", self.describe(found)))
    }

    #[cold]
    pub(super) fn expected_type(&self, wanted: TypeId, found: Val) -> Fault {
        self.expected(&format!("`{}`", self.store.type_name(wanted)), found)
    }

    /// That `holder`, such as "field `Size`", cannot take `value`.
    #[cold]
    pub(super) fn cannot_hold(&self, holder: &str, ty: TypeId, value: Val) -> Fault {
        let ty = self.store.type_name(ty);
        Fault::new(format!("{holder} of type `{ty}` cannot hold {}", self.describe(value)))
    }
}
