//! Types and classes as they are written.

use super::budget::check_width;
use super::expressions::parse_integer;
use super::fault::fail;
use super::{Evaluator, Fault, Result};
use crate::records::store::{Slot, Symbol, TypeId};
use crate::syntax::{Node, Rule};

const BUILT_IN: [(&str, TypeId); 5] = [
    ("bit", TypeId::BIT),
    ("int", TypeId::INT),
    ("string", TypeId::STRING),
    ("code", TypeId::STRING),
    ("dag", TypeId::DAG),
];

impl Evaluator<'_> {
    pub(super) fn symbol(&mut self, node: Node<'_>) -> Symbol {
        self.store.symbols.intern(node.text())
    }

    pub(super) fn ty(&mut self, node: Node<'_>) -> Result<TypeId> {
        match node.rule() {
            Rule::BitsType => {
                let width = parse_integer(node.first())?;
                if width < 0 || node.first().text().starts_with("0b") {
                    fail!(node.span(), "the width of `bits` must be an `int` that is not negative");
                }
                Ok(self.store.types.bits(check_width(width).map_err(|fault| fault.at(node.span()))?))
            }
            Rule::ListType => {
                let element = self.ty(node.first())?;
                self.list_type(element)
            }
            _ => {
                if let Some(&(_, ty)) = BUILT_IN.iter().find(|(name, _)| *name == node.text()) {
                    return Ok(ty);
                }
                let name = self.symbol(node);
                match (self.type_aliases.get(&name), self.store.classes.get(name)) {
                    (Some(&ty), _) => Ok(ty),
                    (None, Some(class)) => Ok(self.store.record_type(&[class])),
                    (None, None) => Err(self.unknown_type(node.text()).at(node.span())),
                }
            }
        }
    }

    pub(super) fn list_type(&mut self, element: TypeId) -> Result<TypeId> {
        let types = &mut self.store.types;
        if std::iter::successors(Some(element), |&ty| types.element(ty)).count() > crate::limits::VALUE_DEPTH
        {
            fail!("values nest more than {} deep", crate::limits::VALUE_DEPTH);
        }
        Ok(types.list(element))
    }

    pub(super) fn class_named(&mut self, node: Node<'_>) -> Result<Slot> {
        let name = self.symbol(node);
        self.store.classes.get(name).ok_or_else(|| self.unknown_class(name).at(node.span()))
    }

    #[cold]
    fn unknown_type(&self, name: &str) -> Fault {
        match name {
            "bits" => Fault::new("`bits` needs a width, as in `bits<8>`"),
            "list" => Fault::new("`list` needs an element type, as in `list<int>`"),
            _ => {
                let aliases = self.type_aliases.keys().map(|&name| &self.store.symbols[name]);
                let names = aliases
                    .chain(self.store.names(&self.store.classes))
                    .chain(BUILT_IN.map(|(name, _)| name));
                Fault::new(format!("cannot find a type or class named `{name}`")).suggest(name, names)
            }
        }
    }

    #[cold]
    fn unknown_class(&self, name: Symbol) -> Fault {
        let symbols = &self.store.symbols;
        let text = &symbols[name];
        let fault = Fault::new(format!("cannot find a class named `{text}`"));
        if self.multiclasses.contains_key(&name) {
            fault.help(format!("`{text}` is a multiclass, which only `defm` can expand"))
        } else if self.store.defs.contains(name) {
            fault.help(format!("`{text}` is a def, and nothing can derive from a def"))
        } else {
            fault.suggest(text, self.store.names(&self.store.classes))
        }
    }
}
