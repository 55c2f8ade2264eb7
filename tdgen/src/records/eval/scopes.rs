//! What a name stands for.

use rustc_hash::FxHashMap;

use super::substitute::mask_of_name;
use super::{Evaluator, Fault, Result};
use crate::Severity;
use crate::records::store::{Op, Symbol, Val};
use crate::source::Span;

#[derive(Default)]
pub(super) struct Scopes {
    /// Top-level `defvar`s and `defset`s.
    pub globals: FxHashMap<Symbol, Val>,
    /// The variables of the `!foreach`, `!filter` and `!foldl` being read.
    pub lambdas: Vec<(Symbol, Val)>,
    /// The innermost local of each name, and the depth of its scope.
    locals: FxHashMap<Symbol, (Val, usize)>,
    /// What each binding replaced.
    hidden: Vec<(Symbol, Option<(Val, usize)>)>,
    /// For each open scope, how long `hidden` was at its start.
    marks: Vec<usize>,
}

/// How a bare identifier is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Value,
    /// In a record's name and after `#`, it stands for itself unless it is a local or a field.
    Name,
}

impl Scopes {
    pub fn open(&mut self) {
        self.marks.push(self.hidden.len());
    }

    pub fn close(&mut self) {
        let mark = self.marks.pop().expect("a scope is open");
        for (name, hidden) in self.hidden.drain(mark..).rev() {
            match hidden {
                Some(local) => self.locals.insert(name, local),
                None => self.locals.remove(&name),
            };
        }
    }

    pub fn is_top_level(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn bind(&mut self, name: Symbol, value: Val) {
        self.hidden.push((name, self.locals.insert(name, (value, self.marks.len()))));
    }

    pub fn in_innermost(&self, name: Symbol) -> bool {
        self.locals.get(&name).is_some_and(|&(_, depth)| depth == self.marks.len())
    }

    pub fn lambda(&self, name: Symbol) -> Option<Val> {
        self.lambdas.iter().rfind(|&&(known, _)| known == name).map(|&(_, variable)| variable)
    }
}

impl Evaluator<'_> {
    pub(super) fn global(&self, name: Symbol) -> Option<Val> {
        let def = self.store.defs.get(name).map(Val::def);
        def.or_else(|| self.scopes.globals.get(&name).copied())
    }

    pub(super) fn look_up(&mut self, name: Symbol, span: Span, mode: Mode) -> Result<Val> {
        if let Some(variable) = self.scopes.lambda(name) {
            return Ok(variable);
        }
        let local = self.scopes.locals.get(&name).map(|&(value, _)| value);
        // A field hides every local but those of the body itself.
        if let Some((position, field)) = self.open_field(name)
            && !(local.is_some() && self.scopes.in_innermost(name))
        {
            if let Some(local) = local {
                self.warn_of_hidden_argument(name, local, position, span);
            }
            return self.variable(name, field.ty, mask_of_name(name));
        }
        if let Some(local) = local {
            return Ok(local);
        }
        if mode == Mode::Name {
            return Ok(Val::string(name));
        }
        if let Some(global) = self.global(name) {
            return Ok(global);
        }
        match &self.open_record {
            // A def may name itself. Its type is not settled until it is complete.
            Some(open)
                if open.class.is_none()
                    && self.open_multiclass.is_none()
                    && open.draft.name == Val::string(name) =>
            {
                self.node(Op::Cast, self.store.ancestries.ty(open.draft.ancestry), &[Val::string(name)])
            }
            _ => Err(self.unknown_name(name).at(span)),
        }
    }

    fn warn_of_hidden_argument(&mut self, name: Symbol, local: Val, position: usize, span: Span) {
        let open = self.open();
        let is_argument = open.parameters.iter().any(|parameter| parameter.name == name);
        let differs =
            is_argument && position < open.inherited_count() && open.draft.values[position] != local;
        if differs && !open.hidden_arguments.contains(&name) {
            open.hidden_arguments.push(name);
            let name = &self.store.symbols[name];
            let warning =
                Fault::new(format!("`{name}` is the inherited field here, not the template argument"));
            self.report(Severity::Warning, warning.at(span).help("give the argument another name"));
        }
    }

    #[cold]
    fn unknown_name(&self, name: Symbol) -> Fault {
        let text = &self.store.symbols[name];
        let fault = Fault::new(format!("cannot find a def, field or variable named `{text}`"));
        if self.store.classes.contains(name) {
            return fault.help(format!("`{text}` is a class; write `{text}<>` for an instance of it"));
        }
        let scopes = &self.scopes;
        let nearby = scopes.locals.keys().copied().chain(scopes.lambdas.iter().map(|&(name, _)| name));
        let names = nearby.chain(self.open_field_names()).chain(scopes.globals.keys().copied());
        fault.suggest(
            text,
            names.map(|name| &self.store.symbols[name]).chain(self.store.names(&self.store.defs)),
        )
    }

    #[cold]
    pub(super) fn unknown_def(&self, name: Symbol) -> Fault {
        let symbols = &self.store.symbols;
        Fault::new(format!("cannot find a def named `{}`", &symbols[name]))
            .suggest(&symbols[name], self.store.names(&self.store.defs))
    }

    #[cold]
    pub(super) fn unknown_field(
        &self,
        owner: &str,
        name: Symbol,
        known: impl Iterator<Item = Symbol>,
    ) -> Fault {
        let symbols = &self.store.symbols;
        Fault::new(format!("`{owner}` has no field `{}`", &symbols[name]))
            .suggest(&symbols[name], known.map(|name| &symbols[name]))
    }
}
