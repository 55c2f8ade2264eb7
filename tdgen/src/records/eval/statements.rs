//! Statements as they are written.

use std::rc::Rc;

use super::arguments::Typing;
use super::bodies::{Let, OpenRecord};
use super::drafts::Defset;
use super::expand::{Entry, Expansion, Loop, Multiclass};
use super::fault::fail;
use super::scopes::Mode;
use super::substitute::{Stage, mask_of_name};
use super::{Class, Evaluator, Fault, Result};
use crate::records::store::{
    AncestryId, Assignment, AssignmentKind, LayoutId, Op, RecordKind, Site, SiteId, SiteKind, Symbol, TypeId,
    Val,
};
use crate::source::Span;
use crate::syntax::{Children, Node, Rule};

/// The keyword that a statement starts with.
fn keyword_span(node: Node<'_>) -> Span {
    let length = node.text().bytes().take_while(u8::is_ascii_lowercase).count();
    Span { start: node.span().start, end: node.span().start + length as u32 }
}

impl Evaluator<'_> {
    pub(super) fn statement(&mut self, node: Node<'_>) -> Result<()> {
        let result = match node.rule() {
            Rule::Def => self.def(node),
            Rule::Defm => self.defm(node),
            Rule::Class => self.class(node),
            Rule::Multiclass => self.multiclass(node),
            Rule::LetIn => self.let_in(node),
            Rule::Foreach => self.foreach(node),
            Rule::If => self.if_then(node),
            Rule::Defvar => self.defvar(node),
            Rule::Defset => self.defset(node),
            Rule::Deftype => self.deftype(node),
            Rule::Block => node.children().try_for_each(|statement| self.statement(statement)),
            _ => self.assert_or_dump(node),
        };
        result.map_err(|fault| fault.at(keyword_span(node)))
    }

    fn scoped(&mut self, node: Node<'_>) -> Result<()> {
        self.scopes.open();
        self.statement(node)?;
        self.scopes.close();
        Ok(())
    }

    pub(super) fn add_site(&mut self, kind: SiteKind, name: Symbol, span: Span) -> SiteId {
        // The `let`s around an instance do not reach it.
        let enclosing = self.enclosing.filter(|_| kind != SiteKind::Instance);
        self.store.origins.add_site(Site {
            kind,
            name,
            span,
            parents: Vec::new(),
            enclosing,
            body: Vec::new(),
        })
    }

    /// `NAME` within the multiclass being read, if any.
    fn multiclass_name(&mut self) -> Result<Option<Val>> {
        let template = self.open_multiclass.map(|name| self.multiclasses[&name].template.clone());
        template.map(|template| self.name_in(&template)).transpose()
    }

    /// Reads the name of a `def` or `defm`, if it has one. In a multiclass, a name that does not use
    /// `NAME` starts with it.
    fn object_name(&mut self, node: Option<Node<'_>>) -> Result<Option<Val>> {
        let Some(node) = node else { return Ok(None) };
        let name = self.pasted(node, Some(TypeId::STRING), Mode::Name)?;
        if let Some(prefix) = self.multiclass_name()? {
            let variable = self.store.values.operands(prefix)[0];
            if !self.mentions(name, &|it| it == variable)? {
                return self.node(Op::StrConcat, TypeId::STRING, &[prefix, name]).map(Some);
            }
        }
        Ok((name != Val::UNSET).then_some(name))
    }

    fn def(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let name_node = parts.optional(Rule::ObjectName);
        let span = name_node.map_or_else(|| keyword_span(node), Node::span);
        let (name, kind) = match self.object_name(name_node)? {
            Some(name) if self.store.type_of(name) == Some(TypeId::STRING) => (name, RecordKind::Def),
            Some(name) => return Err(self.expected("a string as the name of a def", name).at(span)),
            None => (self.anonymous_name()?, RecordKind::AnonymousDef),
        };
        let site = self.add_site(SiteKind::Def, Symbol::EMPTY, span);
        self.open_record = Some(OpenRecord::new(self.new_draft(name, kind, site), site, None));
        let draft = self.finish_open_record(parts)?;
        self.budget.draft_bytes += draft.bytes();
        self.add_entry(Entry::Def(draft))
    }

    fn check_top_level(&self, what: &str) -> Result<()> {
        if self.open_multiclass.is_some() {
            fail!("a {what} cannot be inside a multiclass");
        }
        if !self.open_loops.is_empty() {
            fail!("a {what} cannot be inside `foreach` or `if`");
        }
        Ok(())
    }

    #[cold]
    fn redefined(&self, what: &str, name: Node<'_>, earlier: SiteId) -> Fault {
        Fault::new(format!("there is already a {what} named `{}`", name.text()))
            .at(name.span())
            .label(self.store.origins[earlier].span, "first defined here")
            .help("a file that is included twice needs an `#ifndef` guard")
    }

    fn class(&mut self, node: Node<'_>) -> Result<()> {
        self.check_top_level("class")?;
        let mut parts = node.children();
        let name_node = parts.required();
        let name = self.symbol(name_node);
        if self.type_aliases.contains_key(&name) {
            fail!(name_node.span(), "there is already a type named `{}`", name_node.text());
        }
        let site = self.add_site(SiteKind::Class, name, name_node.span());
        let mut draft = self.new_draft(Val::string(name), RecordKind::Class, site);
        let slot = match self.store.classes.get(name) {
            // An empty class is a forward declaration.
            Some(slot) => {
                let (record, earlier) = (self.store.record(slot), &self.classes[&slot]);
                let is_empty = record.layout == LayoutId::EMPTY && record.ancestry == AncestryId::NONE;
                if !is_empty || !earlier.template.parameters.is_empty() {
                    return Err(self.redefined("class", name_node, earlier.template.site));
                }
                draft.checks = earlier.checks.to_vec();
                slot
            }
            None => self.add_record(&draft),
        };
        self.store.classes.add(name, slot);
        let mut template = self.open_template(site)?;
        self.classes.insert(slot, Class { template: template.clone(), checks: [].into() });
        self.open_record = Some(OpenRecord::new(draft, site, Some(slot)));
        template.parameters = self.parameters(&template, &mut parts)?;
        self.open().parameters = template.parameters.clone();
        self.store.parameters.insert(slot, template.parameters[..].into());
        self.classes.insert(slot, Class { template, checks: [].into() });
        let draft = self.finish_open_record(parts)?;
        self.scopes.close();
        self.publish_class(slot, draft);
        Ok(())
    }

    fn multiclass(&mut self, node: Node<'_>) -> Result<()> {
        self.check_top_level("multiclass")?;
        let mut parts = node.children();
        let name_node = parts.required();
        let name = self.symbol(name_node);
        if let Some(earlier) = self.multiclasses.get(&name) {
            return Err(self.redefined("multiclass", name_node, earlier.template.site));
        }
        let site = self.add_site(SiteKind::Multiclass, name, name_node.span());
        let mut template = self.open_template(site)?;
        template.parameters = self.parameters(&template, &mut parts)?;
        let own_name = self.name_in(&template)?;
        self.multiclasses.insert(name, Multiclass { template, entries: Rc::default() });
        self.open_multiclass = Some(name);
        let mut has_parents = false;
        self.in_multiclass_parents = true;
        while let Some(parent) = parts.optional(Rule::Parent) {
            let entries = self.expand_multiclass(parent, site, own_name, Vec::new())?;
            self.add_to_multiclass(entries);
            has_parents = true;
        }
        self.in_multiclass_parents = false;
        match parts.next() {
            None if has_parents => {}
            Some(body) if let Some(it) = body.children().find(|it| it.rule() == Rule::Deftype) => {
                fail!(keyword_span(it), "a `deftype` cannot be inside a multiclass")
            }
            Some(body) if !body.children().is_empty() => self.scoped(body)?,
            _ => fail!(name_node.span(), "a multiclass needs at least one statement in its body"),
        }
        self.scopes.close();
        self.open_multiclass = None;
        Ok(())
    }

    /// Adds to `entries` those of the multiclass that `parent` names, with `name` as its `NAME`.
    fn expand_multiclass(
        &mut self,
        parent: Node<'_>,
        site: SiteId,
        name: Val,
        entries: Vec<Entry>,
    ) -> Result<Vec<Entry>> {
        let mut parts = parent.children();
        let name_node = parts.required();
        let symbol = self.symbol(name_node);
        let Some(Multiclass { template, entries: prototypes }) = self.multiclasses.get(&symbol) else {
            return Err(self.unknown_multiclass(symbol).at(name_node.span()));
        };
        let (template, prototypes) = (template.clone(), prototypes.clone());
        let is_defm = self.store.origins[site].kind == SiteKind::Defm;
        let typing = if is_defm { Typing::Cast } else { Typing::AsWritten };
        let reference = self.reference(&template, name_node.span(), parts.next(), typing)?;
        let mut expansion = Expansion {
            bindings: self.bindings(&template, reference, name),
            mask: template.mask,
            is_final: self.open_multiclass.is_none() && self.open_loops.is_empty(),
            origin: Some((site, reference)),
            is_listed: is_defm,
            output: Some(entries),
        };
        self.expand(&prototypes, &mut expansion).map_err(|fault| {
            fault.label(name_node.span(), format!("`{}` is expanded here", name_node.text()))
        })?;
        Ok(expansion.output.unwrap_or_default())
    }

    #[cold]
    fn unknown_multiclass(&self, name: Symbol) -> Fault {
        let symbols = &self.store.symbols;
        let fault = Fault::new(format!("cannot find a multiclass named `{}`", &symbols[name]));
        if self.store.classes.contains(name) {
            return fault.help(format!("`{}` is a class; use `def` rather than `defm`", &symbols[name]));
        }
        fault.suggest(&symbols[name], self.multiclasses.keys().map(|&name| &symbols[name]))
    }

    fn defm(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let name_node = parts.optional(Rule::ObjectName);
        let span = name_node.map_or_else(|| keyword_span(node), Node::span);
        let name = match self.object_name(name_node)? {
            Some(name) => name,
            None => match (self.anonymous_name()?, self.multiclass_name()?) {
                (name, Some(prefix)) => self.node(Op::StrConcat, TypeId::STRING, &[prefix, name])?,
                (name, None) => name,
            },
        };
        let site = self.add_site(SiteKind::Defm, Symbol::EMPTY, span);
        let mut entries = self.expand_multiclass(parts.required(), site, name, Vec::new())?;
        while let Some(parent) = self.next_multiclass(&mut parts) {
            entries = self.expand_multiclass(parent, site, name, entries)?;
        }
        for parent in parts {
            let (class, reference) = self.class_reference(parent.children())?;
            self.store.origins.site_mut(site).parents.push(reference);
            self.for_each_draft(&mut entries, &|this, draft| {
                this.inherit(draft, class, reference, draft.name)
            })?;
        }
        for mut entry in entries {
            self.for_each_draft(std::slice::from_mut(&mut entry), &Self::apply_lets)?;
            self.add_entry(entry).map_err(|fault| fault.label(span, "in this `defm`"))?;
        }
        Ok(())
    }

    /// The next parent of a `defm`, unless it is a class. The classes come last.
    fn next_multiclass<'t>(&mut self, parents: &mut Children<'t>) -> Option<Node<'t>> {
        let name = self.symbol(parents.clone().next()?.first());
        if self.store.classes.contains(name) { None } else { parents.next() }
    }

    fn let_in(&mut self, node: Node<'_>) -> Result<()> {
        let (outer_lets, outer) = (self.lets.len(), self.enclosing);
        let mut parts = node.children();
        while let Some(binding) = parts.optional(Rule::Binding) {
            let mut parts = binding.children();
            let name = self.symbol(parts.required());
            let bits =
                parts.optional(Rule::Ranges).map_or(Ok(Vec::new()), |ranges| self.bit_indices(ranges))?;
            let value = self.value(parts.required(), None)?;
            let assignment = Let { name, bits, value, span: binding.span() };
            self.enclosing = Some(self.store.origins.add_enclosing(assignment.assignment(), self.enclosing));
            self.lets.push(assignment);
        }
        match parts.required() {
            block if block.rule() == Rule::Block => self.scoped(block)?,
            statement => self.statement(statement)?,
        }
        self.lets.truncate(outer_lets);
        self.enclosing = outer;
        Ok(())
    }

    fn foreach(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let (name_node, values) = (parts.required(), parts.required());
        let name = self.symbol(name_node);
        let (list, element) = self.loop_values(values)?;
        let variable = self.variable(name, element, mask_of_name(name))?;
        let span = Span { start: name_node.span().start, end: values.span().end };
        let outer = self.enclosing;
        let assignment = Assignment { kind: AssignmentKind::Loop, name, value: list, span };
        self.enclosing = Some(self.store.origins.add_enclosing(assignment, outer));
        self.scopes.open();
        self.scopes.bind(name, variable);
        let entries = self.loop_body(parts.required())?;
        self.scopes.close();
        self.enclosing = outer;
        self.add_entry(Entry::Loop(Loop { variable: Some(name), list, span, entries }))
    }

    fn if_then(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let test_node = parts.required();
        let test = self.value(test_node, None)?;
        let once = self.node(Op::List, TypeId::BIT_LIST, &[Val::bit(true)])?;
        let never = self.node(Op::List, TypeId::BIT_LIST, &[])?;
        for (arm, operands) in parts.zip([[test, once, never], [test, never, once]]) {
            let list = self.apply(Op::If, TypeId::BIT_LIST, &operands, Stage::Outside)?;
            let entries = self.loop_body(arm)?;
            self.add_entry(Entry::Loop(Loop { variable: None, list, span: test_node.span(), entries }))?;
        }
        Ok(())
    }

    fn loop_body(&mut self, node: Node<'_>) -> Result<Vec<Entry>> {
        self.open_loops.push(Vec::new());
        self.scoped(node)?;
        Ok(self.open_loops.pop().unwrap_or_default())
    }

    fn check_new_global(&self, name: Symbol, node: Node<'_>) -> Result<()> {
        if self.global(name).is_some() {
            fail!(node.span(), "there is already a def or global variable named `{}`", node.text());
        }
        Ok(())
    }

    pub(super) fn defvar(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let name_node = parts.required();
        let name = self.symbol(name_node);
        if self.scopes.is_top_level() {
            self.check_new_global(name, name_node)?;
        } else if self.scopes.in_innermost(name) || self.open_field(name).is_some() {
            fail!(name_node.span(), "there is already a field or `defvar` named `{}` here", name_node.text());
        }
        let value = self.value(parts.required(), None)?;
        if self.scopes.is_top_level() {
            self.scopes.globals.insert(name, value);
        } else {
            self.scopes.bind(name, value);
        }
        Ok(())
    }

    fn defset(&mut self, node: Node<'_>) -> Result<()> {
        if self.open_multiclass.is_some() {
            fail!("a `defset` cannot be inside a multiclass");
        }
        let mut parts = node.children();
        let (type_node, name_node) = (parts.required(), parts.required());
        let ty = self.ty(type_node)?;
        let Some(element) = self.store.types.element(ty) else {
            fail!(type_node.span(), "the type of a `defset` must be a list");
        };
        let name = self.symbol(name_node);
        self.check_new_global(name, name_node)?;
        self.open_defsets.push(Defset { element, span: type_node.span(), members: Vec::new() });
        self.statement(parts.required())?;
        let base = self.scratch.len();
        self.scratch.extend(self.open_defsets.pop().into_iter().flat_map(|defset| defset.members));
        let members = self.list_from_scratch(ty, base)?;
        self.scopes.globals.entry(name).or_insert(members);
        Ok(())
    }

    fn deftype(&mut self, node: Node<'_>) -> Result<()> {
        let mut parts = node.children();
        let (name_node, type_node) = (parts.required(), parts.required());
        let name = self.symbol(name_node);
        if self.type_aliases.contains_key(&name) || self.store.classes.contains(name) {
            fail!(name_node.span(), "there is already a type named `{}`", name_node.text());
        }
        let ty = self.ty(type_node)?;
        if self.store.types.is_record(ty) {
            fail!(type_node.span(), "`deftype` cannot give a class another name");
        }
        self.type_aliases.insert(name, ty);
        Ok(())
    }

    fn assert_or_dump(&mut self, node: Node<'_>) -> Result<()> {
        let mut check = self.check(node)?;
        if check.condition.is_none() {
            check = self
                .with_bindings(&[], 0, Stage::Final(None), |this, pass| this.substitute_check(check, pass))?;
        }
        self.add_entry(Entry::Check(check))
    }
}
