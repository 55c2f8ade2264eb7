//! Template arguments: declaring them, and matching a use's arguments to them.

use std::rc::Rc;

use smallvec::SmallVec;

use super::fault::fail;
use super::substitute::{Stage, mask_of_template};
use super::{Evaluator, Fault, Result};
use crate::limits;
use crate::records::store::{
    Argument, Assignment, AssignmentKind, Mask, Parameter, Reference, ReferenceId, SiteId, SiteKind, Symbol,
    TypeId, Val,
};
use crate::source::Span;
use crate::syntax::{Children, Node, Rule};

/// Variables and their values.
pub(super) type Bindings = SmallVec<[(Symbol, Val); 16]>;

/// What it takes to use a class or multiclass.
#[derive(Clone)]
pub(super) struct Template {
    pub site: SiteId,
    pub parameters: Rc<[Parameter]>,
    /// `Class:NAME`, which stands for the name of the def or `defm`.
    pub name_variable: Symbol,
    /// The mask of that variable and of each parameter's.
    pub mask: Mask,
}

/// What is done to an argument's value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Typing {
    /// It is cast to the type of its parameter.
    Cast,
    /// It is passed as it is, as llvm-tblgen does from a multiclass to its parents.
    AsWritten,
}

impl Evaluator<'_> {
    /// A template without parameters. Opens the scope that holds its `NAME`, and will hold them.
    pub(super) fn open_template(&mut self, site: SiteId) -> Result<Template> {
        let name_variable = self.qualified(site, Symbol::NAME);
        let mask = mask_of_template(self.classes.len() as u32 + self.multiclasses.len() as u32);
        let template = Template { site, parameters: [].into(), name_variable, mask };
        let name = self.name_in(&template)?;
        self.scopes.open();
        self.scopes.bind(Symbol::NAME, name);
        Ok(template)
    }

    /// What `NAME` is within a template.
    pub(super) fn name_in(&mut self, template: &Template) -> Result<Val> {
        self.variable(template.name_variable, TypeId::STRING, template.mask)
    }

    fn qualified(&mut self, site: SiteId, name: Symbol) -> Symbol {
        let (site, symbols) = (&self.store.origins[site], &mut self.store.symbols);
        let separator = if site.kind == SiteKind::Multiclass { "::" } else { ":" };
        symbols.intern(&[&symbols[site.name], separator, &symbols[name]].concat())
    }

    /// Reads the declarations that come next in `parts`, and brings them into scope.
    pub(super) fn parameters(
        &mut self,
        template: &Template,
        parts: &mut Children<'_>,
    ) -> Result<Rc<[Parameter]>> {
        let mut parameters = Vec::<Parameter>::new();
        while let Some(node) = parts.optional(Rule::Declaration) {
            let declaration = self.declaration(node)?;
            let (name, ty, span) = (declaration.field.name, declaration.field.ty, declaration.name_span);
            if parameters.iter().any(|parameter| parameter.name == name) {
                fail!(span, "there is already a template argument `{}`", &self.store.symbols[name]);
            }
            if parameters.len() == limits::PARAMETERS {
                fail!(span, "a class may have at most {} template arguments", limits::PARAMETERS);
            }
            let value = declaration.value.map_or(Ok(Val::UNSET), |value| self.value(value, Some(ty)))?;
            let Some(default) = self.cast_for_field(value, ty)? else {
                return Err(self.argument_mismatch(name, ty, value).at(node.span()));
            };
            let variable = self.qualified(template.site, name);
            parameters.push(Parameter { name, variable, ty, default });
            let kind = AssignmentKind::Parameter;
            let assignment = Assignment { kind, name: variable, value: default, span: node.span() };
            self.store.origins.site_mut(template.site).body.push(assignment);
            let variable = self.variable(variable, ty, template.mask)?;
            self.scopes.bind(name, variable);
        }
        // Inheriting substitutes in a class's defaults too, which settles the likes of `!and(0, x)`.
        if self.open_record.is_some() && parts.clone().optional(Rule::Parent).is_some() {
            for parameter in &mut parameters {
                let default = self.with_bindings(&[], 0, Stage::InRecord, |this, pass| {
                    this.substitute(parameter.default, pass)
                })?;
                parameter.default = self.cast_for_field(default, parameter.ty)?.unwrap_or(default);
            }
        }
        Ok(parameters.into())
    }

    /// Reads a use of `template`, whose name is at `span`.
    pub(super) fn reference(
        &mut self,
        template: &Template,
        span: Span,
        node: Option<Node<'_>>,
        typing: Typing,
    ) -> Result<ReferenceId> {
        let mut arguments = Vec::<Argument>::new();
        if let Some(mut parts) = node.map(Node::children) {
            arguments.reserve_exact(parts.clone().count());
            while let Some(part) = parts.next() {
                let named = parts.optional(Rule::NamedValue).map(Node::first);
                let position = match named {
                    Some(_) => self.position_of_named(template, part, &arguments)?,
                    None => self.next_position(template, part, &arguments)?,
                };
                let (parameter, node) = (template.parameters[position], named.unwrap_or(part));
                let value = self.value(node, Some(parameter.ty))?;
                if named.is_some() && value == Val::UNSET {
                    fail!(node.span(), "an argument that is given by name cannot be `?`");
                }
                let cast = if typing == Typing::Cast { self.cast(value, parameter.ty)? } else { Some(value) };
                let Some(value) = cast else {
                    let fault = self.argument_mismatch(parameter.name, parameter.ty, value).at(node.span());
                    return Err(self.with_declaration(fault, template, position));
                };
                let position = named.is_none().then_some(position as u16);
                arguments.push(Argument { variable: parameter.variable, position, value, span: node.span() });
            }
        }
        for (position, parameter) in template.parameters.iter().enumerate() {
            if is_given(&arguments, position, parameter) {
                continue;
            }
            self.spend(self.store.values.weight(parameter.default) / 4)?;
            if !self.store.values.is_complete(parameter.default) {
                let (owner, name) = (self.template_name(template), &self.store.symbols[parameter.name]);
                let fault = Fault::new(format!("`{owner}` needs a value for its template argument `{name}`"));
                let fault = self.with_declaration(fault.at(span), template, position);
                let help =
                    "a default does not count if it has `?`, or waits on !foldl, !isa, !exists or !instances";
                return Err(if parameter.default.is_pending() { fault.help(help) } else { fault });
            }
        }
        let reference = Reference { target: template.site, span, arguments: arguments.into() };
        Ok(self.store.origins.add_reference(reference))
    }

    /// The value of each of the template's variables in this use of it.
    pub(super) fn bindings(&self, template: &Template, reference: ReferenceId, name: Val) -> Bindings {
        let mut bindings: Bindings = template.parameters.iter().map(|it| (it.variable, it.default)).collect();
        for argument in &self.store.origins[reference].arguments {
            match argument.position {
                Some(position) => bindings[usize::from(position)].1 = argument.value,
                None => bindings.push((argument.variable, argument.value)),
            }
        }
        bindings.push((template.name_variable, name));
        bindings
    }

    fn next_position(&self, template: &Template, node: Node<'_>, earlier: &[Argument]) -> Result<usize> {
        if earlier.last().is_some_and(|argument| argument.position.is_none()) {
            fail!(node.span(), "an argument without a name cannot follow one with a name");
        }
        if earlier.len() == template.parameters.len() {
            let (owner, count) = (self.template_name(template), earlier.len());
            let fault = Fault::new(format!("too many template arguments: `{owner}` takes {count}"));
            let declaration = self.store.origins[template.site].span;
            return Err(fault.at(node.span()).label(declaration, format!("`{owner}` is declared here")));
        }
        Ok(earlier.len())
    }

    fn position_of_named(&self, template: &Template, node: Node<'_>, earlier: &[Argument]) -> Result<usize> {
        if !matches!(node.rule(), Rule::Name | Rule::String) {
            fail!(node.span(), "expected the name of a template argument before `=`");
        }
        let name = node.text().trim_matches('"');
        let names = template.parameters.iter().map(|parameter| &self.store.symbols[parameter.name]);
        let Some(position) = names.clone().position(|known| known == name) else {
            let fault =
                Fault::new(format!("`{}` has no template argument `{name}`", self.template_name(template)));
            return Err(fault.at(node.span()).suggest(name, names));
        };
        if is_given(earlier, position, &template.parameters[position]) {
            fail!(node.span(), "the template argument `{name}` is given twice");
        }
        Ok(position)
    }

    fn template_name(&self, template: &Template) -> &str {
        &self.store.symbols[self.store.origins[template.site].name]
    }

    fn argument_mismatch(&self, name: Symbol, ty: TypeId, value: Val) -> Fault {
        self.cannot_hold(&format!("the template argument `{}`", &self.store.symbols[name]), ty, value)
    }

    fn with_declaration(&self, fault: Fault, template: &Template, position: usize) -> Fault {
        fault.label(self.store.origins[template.site].body[position].span, "the argument is declared here")
    }
}

fn is_given(arguments: &[Argument], position: usize, parameter: &Parameter) -> bool {
    arguments.get(position).is_some_and(|argument| argument.position.is_some())
        || arguments
            .iter()
            .rev()
            .take_while(|it| it.position.is_none())
            .any(|it| it.variable == parameter.variable)
}
