//! The class or def whose statement is being read: its parents, the `let`s around it, and its body.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::drafts::{Check, Draft};
use super::fault::fail;
use super::{Evaluator, Fault, Result};
use crate::records::store::{
    Assignment, AssignmentKind, FieldDecl, Op, Parameter, SiteId, Slot, Symbol, TypeId, Val,
};
use crate::source::Span;
use crate::syntax::{Children, Node, Rule};

pub(super) struct OpenRecord {
    /// Its layout has the inherited fields only; its values go on with those of `added`.
    pub draft: Draft,
    pub site: SiteId,
    pub class: Option<Slot>,
    pub parameters: Rc<[Parameter]>,
    /// Those that a field hides, once that has been warned of.
    pub hidden_arguments: Vec<Symbol>,
    added: Vec<FieldDecl>,
    added_positions: FxHashMap<Symbol, usize>,
}

/// `let name{bits} = value`.
pub(super) struct Let {
    pub name: Symbol,
    /// The bits that it sets, or none for the whole field.
    pub bits: Vec<usize>,
    pub value: Val,
    pub span: Span,
}

/// `field type name = value`, of which the value is still to be read.
pub(super) struct Declaration<'t> {
    pub field: FieldDecl,
    pub name_span: Span,
    pub value: Option<Node<'t>>,
}

impl OpenRecord {
    pub fn new(draft: Draft, site: SiteId, class: Option<Slot>) -> Self {
        let (parameters, hidden_arguments, added, added_positions) = Default::default();
        OpenRecord { draft, site, class, parameters, hidden_arguments, added, added_positions }
    }

    pub fn inherited_count(&self) -> usize {
        self.draft.values.len() - self.added.len()
    }
}

impl Let {
    pub fn assignment(&self) -> Assignment {
        let kind = if self.bits.is_empty() { AssignmentKind::Let } else { AssignmentKind::PartialLet };
        Assignment { kind, name: self.name, value: self.value, span: self.span }
    }
}

impl Evaluator<'_> {
    pub(super) fn open(&mut self) -> &mut OpenRecord {
        self.open_record.as_mut().expect("a record is open")
    }

    pub(super) fn is_open_class(&self, class: Slot) -> bool {
        self.open_record.as_ref().is_some_and(|open| open.class == Some(class))
    }

    /// The position and declaration of a field of the open record.
    pub(super) fn open_field(&self, name: Symbol) -> Option<(usize, FieldDecl)> {
        let open = self.open_record.as_ref()?;
        match self.store.layouts.find(open.draft.layout, name) {
            Some(position) => Some((position, self.store.layouts.fields(open.draft.layout)[position])),
            None => open.added_positions.get(&name).map(|&it| (open.inherited_count() + it, open.added[it])),
        }
    }

    pub(super) fn open_field_names(&self) -> impl Iterator<Item = Symbol> {
        let fields =
            |open: &'_ OpenRecord| [self.store.layouts.fields(open.draft.layout), &open.added].concat();
        self.open_record.iter().flat_map(fields).map(|field| field.name)
    }

    /// The open record as it stands.
    pub(super) fn open_draft_so_far(&mut self) -> Draft {
        let open = self.open();
        let (draft, added) = (open.draft.clone(), open.added.clone());
        Draft { layout: self.store.layouts.extend(draft.layout, added), ..draft }
    }

    /// Reads the parents and the body that are left in `parts`, and closes the open record.
    pub(super) fn finish_open_record(&mut self, mut parts: Children<'_>) -> Result<Draft> {
        self.scopes.open();
        while let Some(parent) = parts.optional(Rule::Parent) {
            self.parent(parent)?;
        }
        self.with_open_draft(Self::apply_lets)?;
        for item in parts.flat_map(Node::children) {
            self.body_item(item).map_err(|fault| fault.at(item.span()))?;
        }
        self.scopes.close();
        let OpenRecord { draft, added, .. } = self.open_record.take().expect("a record is open");
        self.spend(8 + draft.values.len() / 4)?;
        Ok(Draft { layout: self.store.layouts.extend(draft.layout, added), ..draft })
    }

    /// Changes the open record before its body has added any field.
    fn with_open_draft(&mut self, change: impl FnOnce(&mut Self, &mut Draft) -> Result<()>) -> Result<()> {
        let open = self.open();
        let mut draft = open.draft.take();
        change(self, &mut draft)?;
        self.open().draft = draft;
        Ok(())
    }

    fn parent(&mut self, node: Node<'_>) -> Result<()> {
        let (parent, reference) = self.class_reference(node.children())?;
        let &mut OpenRecord { site, class, .. } = self.open();
        self.store.origins.site_mut(site).parents.push(reference);
        let name = match class {
            Some(class) if class == parent || self.store.inherits(parent, class) => {
                fail!(node.span(), "`{}` cannot derive from itself", self.store.name(class));
            }
            Some(class) => self.name_in(&self.classes[&class].template.clone())?,
            None => self.open().draft.name,
        };
        self.with_open_draft(|this, draft| this.inherit(draft, parent, reference, name))?;
        if let Some(class) = class {
            self.store.records[class.0 as usize].ancestry = self.open().draft.ancestry;
        }
        Ok(())
    }

    fn body_item(&mut self, node: Node<'_>) -> Result<()> {
        match node.rule() {
            Rule::Let => self.body_let(node),
            Rule::Declaration => self.declare_field(node),
            Rule::Defvar => self.defvar(node),
            _ => {
                let check = self.check(node)?;
                self.open().draft.checks.push(check);
                Ok(())
            }
        }
    }

    /// Reads an `assert` or a `dump`.
    pub(super) fn check(&mut self, node: Node<'_>) -> Result<Check> {
        let mut parts = node.children();
        let first = parts.required();
        let value = self.value(first, None)?;
        let (condition, message) = match parts.next() {
            Some(message) => (Some(value), self.value(message, None)?),
            None if value.as_def().is_some() => {
                (None, self.apply(Op::Repr, TypeId::STRING, &[value], self.stage())?)
            }
            None => (None, value),
        };
        Ok(Check {
            condition,
            message,
            span: first.span(),
            owner: self.open_record.as_ref().map(|open| open.site),
        })
    }

    pub(super) fn declaration<'t>(&mut self, node: Node<'t>) -> Result<Declaration<'t>> {
        let mut parts = node.children();
        let may_stay_open = parts.optional(Rule::FieldKeyword).is_some();
        let ty = self.ty(parts.required())?;
        let name_node = parts.required();
        let name = self.symbol(name_node);
        if name == Symbol::NAME {
            fail!(name_node.span(), "`NAME` is reserved for the name of the record");
        }
        let field = FieldDecl { name, ty, may_stay_open };
        Ok(Declaration { field, name_span: name_node.span(), value: parts.next() })
    }

    fn declare_field(&mut self, node: Node<'_>) -> Result<()> {
        let Declaration { field, name_span, value } = self.declaration(node)?;
        if self.scopes.in_innermost(field.name) {
            fail!(name_span, "`{}` is already a `defvar` of this body", &self.store.symbols[field.name]);
        }
        // Declaring a field again keeps its place and its type, and resets it.
        let mut unset = self.stored(field, Val::UNSET)?;
        let (position, kept) = self.open_field(field.name).unwrap_or_else(|| {
            let open = self.open();
            open.added_positions.insert(field.name, open.added.len());
            open.added.push(field);
            open.draft.values.push(unset);
            (open.draft.values.len() - 1, field)
        });
        if kept.ty != field.ty {
            unset = self.redeclared(kept, field.ty, unset)?;
        }
        self.open().draft.values[position] = unset;
        let value = value.map_or(Ok(Val::UNSET), |value| self.value(value, Some(field.ty)))?;
        let declared = Let { name: field.name, bits: Vec::new(), value, span: node.span() };
        self.set_open_field(position, kept, &declared, AssignmentKind::Declaration)
    }

    fn body_let(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let name_node = parts.required();
        let name = self.symbol(name_node);
        let bits = parts.optional(Rule::Ranges).map_or(Ok(Vec::new()), |ranges| self.bit_indices(ranges))?;
        let Some((position, field)) = self.open_field(name) else {
            let owner = self.open().draft.name;
            let fault = self.unknown_field(&self.record_name(owner), name, self.open_field_names());
            return Err(fault.at(name_node.span()));
        };
        let hint = if bits.is_empty() { field.ty } else { self.store.types.bits(bits.len()) };
        let value_node = parts.required();
        let value = self.value(value_node, Some(hint))?;
        let span = Span { start: name_node.span().start, end: value_node.span().end };
        let assignment = Let { name, bits, value, span };
        self.set_open_field(position, field, &assignment, assignment.assignment().kind)
    }

    fn set_open_field(
        &mut self,
        position: usize,
        field: FieldDecl,
        with: &Let,
        kind: AssignmentKind,
    ) -> Result<()> {
        let old = self.open().draft.values[position];
        let new = self.assigned(field, old, with).map_err(|fault| fault.at(with.span))?;
        let open = self.open();
        open.draft.values[position] = new;
        let site = open.site;
        self.store.origins.site_mut(site).body.push(Assignment { kind, ..with.assignment() });
        Ok(())
    }

    /// Applies the `let`s around the current statement, outermost first.
    pub(super) fn apply_lets(&mut self, draft: &mut Draft) -> Result<()> {
        self.spend(self.lets.len())?;
        let lets = std::mem::take(&mut self.lets);
        for assignment in &lets {
            let fields = self.store.layouts.fields(draft.layout);
            let result = match self.store.layouts.find(draft.layout, assignment.name) {
                Some(position) => self
                    .assigned(fields[position], draft.values[position], assignment)
                    .map(|value| draft.values[position] = value),
                None => {
                    let known = fields.iter().map(|field| field.name);
                    Err(self.unknown_field(&self.record_name(draft.name), assignment.name, known))
                }
            };
            result.map_err(|fault| self.in_draft(fault.at(assignment.span), draft))?;
        }
        self.lets = lets;
        Ok(())
    }

    /// What a field that holds `old` holds after an assignment.
    fn assigned(&mut self, field: FieldDecl, old: Val, assignment: &Let) -> Result<Val> {
        let Let { name, bits, value, .. } = assignment;
        if bits.is_empty() {
            if self.store.values.operands_if(Op::Variable, *value) == Some(&[Val::string(*name)]) {
                let fault = Fault::new(format!("`{}` cannot be set to itself", &self.store.symbols[*name]));
                return Err(fault.help("within a body, a field hides a template argument of the same name"));
            }
            return self.stored(field, *value);
        }
        let Some(width) = self.store.values.operands_if(Op::Bits, old).map(<[Val]>::len) else {
            let (name, ty) = (&self.store.symbols[*name], self.store.type_name(field.ty));
            fail!("`{name}` is of type `{ty}`, which has no bits to set");
        };
        let ty = self.store.types.bits(bits.len());
        let Some(source) = self.cast(*value, ty)? else {
            return Err(self.cannot_hold("a bit range", ty, *value));
        };
        let base = self.scratch.len();
        self.scratch.extend_from_slice(self.store.values.operands(old));
        let mut is_set: smallvec::SmallVec<[bool; 128]> = smallvec::smallvec![false; width];
        for (index, &bit) in bits.iter().enumerate() {
            match is_set.get_mut(bit) {
                None => fail!("`{}` has no bit {bit}, as it is `bits<{width}>`", &self.store.symbols[*name]),
                Some(true) => fail!("bit {bit} of `{}` is set twice", &self.store.symbols[*name]),
                Some(is_set) => *is_set = true,
            }
            self.scratch[base + bit] = self.bit_of(source, index)?;
        }
        self.node_from_scratch(Op::Bits, field.ty, base)
    }
}
