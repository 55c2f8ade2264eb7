//! Records in the making: inheriting, substituting, and becoming defs.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arguments::{Bindings, Typing};
use super::fault::fail;
use super::substitute::{Pass, Stage};
use super::{Arms, Class, Evaluator, Fault, Result};
use crate::records::store::{
    AncestryId, FieldDecl, LayoutId, Op, RecordData, RecordKind, ReferenceId, SiteId, SiteKind, Slot, Symbol,
    Trail, TrailId, TypeId, Val,
};
use crate::source::Span;
use crate::syntax::{Children, Node};
use crate::{Severity, limits};

#[derive(Clone)]
pub(super) struct Draft {
    pub name: Val,
    pub kind: RecordKind,
    pub serial: u32,
    pub layout: LayoutId,
    pub values: Vec<Val>,
    pub ancestry: AncestryId,
    pub trail: TrailId,
    pub checks: Vec<Check>,
}

/// An `assert`, or a `dump` if it has no condition.
#[derive(Clone, Copy)]
pub(super) struct Check {
    pub condition: Option<Val>,
    pub message: Val,
    pub span: Span,
    /// The class or def in whose body it stands, if any.
    pub owner: Option<SiteId>,
}

/// What is known of one `Class<arguments>`. Equal arguments give the same def.
#[derive(Clone, Copy)]
pub(super) struct Instance {
    pub site: SiteId,
    def: Option<Slot>,
}

pub(super) struct Defset {
    pub element: TypeId,
    pub span: Span,
    pub members: Vec<Val>,
}

/// For a record's layout and a new parent's: the layout of both, and where each field of the parent goes.
#[derive(Default)]
pub(super) struct Merges {
    known: FxHashMap<(LayoutId, LayoutId), Rc<Merge>>,
    pub bytes_used: usize,
}

struct Merge {
    layout: LayoutId,
    positions: Vec<u32>,
    /// The parent's fields that the record already has with another type.
    retyped: Vec<usize>,
}

impl Draft {
    /// Moves the draft out, and leaves one without fields.
    pub fn take(&mut self) -> Draft {
        let (values, checks) = (std::mem::take(&mut self.values), std::mem::take(&mut self.checks));
        Draft { values, checks, layout: std::mem::replace(&mut self.layout, LayoutId::EMPTY), ..*self }
    }

    pub fn bytes(&self) -> usize {
        2 * size_of::<Draft>() + size_of_val(&self.values[..]) + size_of_val(&self.checks[..])
    }
}

/// The position of the first pending value from `start` on.
#[inline]
fn next_pending(values: &[Val], start: usize) -> Option<usize> {
    values[start..].iter().position(|value| value.is_pending()).map(|distance| start + distance)
}

impl Evaluator<'_> {
    pub(super) fn new_draft(&mut self, name: Val, kind: RecordKind, site: SiteId) -> Draft {
        Draft {
            name,
            kind,
            serial: self.next_serial(),
            layout: LayoutId::EMPTY,
            values: Vec::new(),
            ancestry: AncestryId::NONE,
            trail: self.store.origins.add_trail(Trail { site, expansion: None, is_listed: true }),
            checks: Vec::new(),
        }
    }

    pub(super) fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn next_anonymous_number(&mut self) -> usize {
        self.anonymous_names += 1;
        self.anonymous_names - 1
    }

    pub(super) fn anonymous_name(&mut self) -> Result<Val> {
        let number = self.next_anonymous_number();
        self.node(Op::AnonymousName, TypeId::STRING, &[Val::index(number)])
    }

    /// A name for messages, however much of it is known.
    pub(super) fn record_name(&self, name: Val) -> String {
        match self.store.values.operands_if(Op::StrConcat, name) {
            Some(&[left, right]) => format!("{}#{}", self.record_name(left), self.record_name(right)),
            _ => {
                name.as_text().map_or_else(|| self.store.brief(name), |it| self.store.symbols[it].to_owned())
            }
        }
    }

    #[cold]
    pub(super) fn in_draft(&self, fault: Fault, draft: &Draft) -> Fault {
        fault.labels(self.store.trail_labels(draft.trail, &self.record_name(draft.name)))
    }

    #[cold]
    fn in_field(&self, fault: Fault, draft: &Draft, position: usize) -> Fault {
        let field = self.store.layouts.fields(draft.layout)[position].name;
        fault.labels(self.store.assignment_labels(draft.trail, &self.record_name(draft.name), field))
    }

    #[cold]
    fn in_check(&self, fault: Fault, draft: &Draft, check: Check) -> Fault {
        let hops = check.owner.map(|owner| self.store.inheritance_labels(draft.trail, owner));
        self.in_draft(fault.labels(hops.unwrap_or_default()), draft)
    }

    /// `value` as `field` holds it.
    #[inline]
    pub(super) fn stored(&mut self, field: FieldDecl, value: Val) -> Result<Val> {
        self.cast_for_field(value, field.ty)?.ok_or_else(|| {
            self.cannot_hold(&format!("the field `{}`", &self.store.symbols[field.name]), field.ty, value)
        })
    }

    /// The value that `field` takes from a later declaration of another type.
    pub(super) fn redeclared(&mut self, field: FieldDecl, ty: TypeId, value: Val) -> Result<Val> {
        self.cast_for_field(value, field.ty)?.ok_or_else(|| {
            let (name, old) = (&self.store.symbols[field.name], self.store.type_name(field.ty));
            let new = self.store.type_name(ty);
            Fault::new(format!(
                "the field `{name}` is of type `{old}`, and cannot be declared again as `{new}`"
            ))
        })
    }

    /// Makes `draft` the content of a class.
    pub(super) fn publish_class(&mut self, class: Slot, draft: Draft) {
        self.store.records[class.0 as usize] = self.record_data(&draft);
        self.classes.get_mut(&class).expect("the class is declared").checks = draft.checks.into();
    }

    pub(super) fn add_record(&mut self, draft: &Draft) -> Slot {
        let record = self.record_data(draft);
        self.store.records.push(record);
        Slot(self.store.records.len() as u32 - 1)
    }

    fn record_data(&mut self, draft: &Draft) -> RecordData {
        let &Draft { name, kind, serial, layout, ancestry, trail, .. } = draft;
        let first_value = self.store.field_values.len() as u32;
        self.store.field_values.extend_from_slice(&draft.values);
        let name = name.as_text().unwrap_or(Symbol::EMPTY);
        RecordData { name, kind, serial, layout, first_value, ancestry, trail }
    }

    /// Reads a class's name and arguments.
    pub(super) fn class_reference(&mut self, mut parts: Children<'_>) -> Result<(Slot, ReferenceId)> {
        let name = parts.required();
        let class = self.class_named(name)?;
        Ok((
            class,
            self.reference(&self.classes[&class].template.clone(), name.span(), parts.next(), Typing::Cast)?,
        ))
    }

    /// Adds a parent to `draft`. Within the parent, `NAME` becomes `name`.
    pub(super) fn inherit(
        &mut self,
        draft: &mut Draft,
        class: Slot,
        reference: ReferenceId,
        name: Val,
    ) -> Result<()> {
        let Class { template, checks } = self.classes[&class].clone();
        let span = self.store.origins[reference].span;
        if self.store.ancestries.contains(draft.ancestry, class) {
            fail!(
                span,
                "`{}` already derives from `{}`",
                self.record_name(draft.name),
                self.store.name(class)
            );
        }
        self.add_fields(draft, class).map_err(|fault| self.in_draft(fault.at(span), draft))?;
        draft.checks.extend_from_slice(&checks);
        let bindings = self.bindings(&template, reference, name);
        self.with_bindings(&bindings, template.mask, Stage::InRecord, |this, pass| {
            this.substitute_draft(draft, pass)
        })?;
        self.add_ancestor(draft, class).map_err(|fault| fault.at(span))
    }

    fn add_ancestor(&mut self, draft: &mut Draft, class: Slot) -> Result<()> {
        draft.ancestry = self.store.with_parent(draft.ancestry, class);
        let count = self.store.ancestries.listing(draft.ancestry).len();
        if count > limits::SUPER_CLASSES {
            fail!("a record may have at most {} superclasses", limits::SUPER_CLASSES);
        }
        self.spend(count)
    }

    fn add_fields(&mut self, draft: &mut Draft, class: Slot) -> Result<()> {
        let theirs = self.store.record(class).layout;
        if draft.layout == LayoutId::EMPTY {
            draft.layout = theirs;
            draft.values.extend_from_slice(self.store.fields(class).1);
            return Ok(());
        }
        let merge = self.merge(draft.layout, theirs);
        draft.layout = merge.layout;
        draft.values.resize(self.store.layouts.fields(merge.layout).len(), Val::UNSET);
        for (&position, &value) in merge.positions.iter().zip(self.store.fields(class).1) {
            draft.values[position as usize] = value;
        }
        for &index in &merge.retyped {
            let (position, layouts) = (merge.positions[index] as usize, &self.store.layouts);
            let (field, ty) = (layouts.fields(merge.layout)[position], layouts.fields(theirs)[index].ty);
            draft.values[position] = self.redeclared(field, ty, draft.values[position])?;
        }
        Ok(())
    }

    fn merge(&mut self, ours: LayoutId, theirs: LayoutId) -> Rc<Merge> {
        let layouts = &mut self.store.layouts;
        let merge = self.merges.known.entry((ours, theirs)).or_insert_with(|| {
            let (mut added, mut positions, mut retyped) = (Vec::new(), Vec::new(), Vec::new());
            for (index, &field) in layouts.fields(theirs).iter().enumerate() {
                let known = layouts.find(ours, field.name);
                positions.push(known.unwrap_or(layouts.fields(ours).len() + added.len()) as u32);
                match known {
                    None => added.push(field),
                    Some(position) if layouts.fields(ours)[position].ty != field.ty => retyped.push(index),
                    Some(_) => {}
                }
            }
            self.merges.bytes_used += 100 + size_of_val(&positions[..]);
            Rc::new(Merge { layout: layouts.extend(ours, added), positions, retyped })
        });
        merge.clone()
    }

    pub(super) fn substitute_draft(&mut self, draft: &mut Draft, pass: &Pass<'_>) -> Result<()> {
        self.spend(4 + draft.values.len() / 8).map_err(|fault| self.in_draft(fault, draft))?;
        draft.name = self.substitute(draft.name, pass).map_err(|fault| self.in_draft(fault, draft))?;
        let mut next = 0;
        while let Some(position) = next_pending(&draft.values, next) {
            draft.values[position] = self.substitute_field(draft, position, draft.values[position], pass)?;
            next = position + 1;
        }
        self.substitute_checks(draft, pass)
    }

    #[inline]
    fn substitute_field(&mut self, draft: &Draft, position: usize, old: Val, pass: &Pass<'_>) -> Result<Val> {
        match self.substitute(old, pass) {
            Ok(new) if new == old => return Ok(old),
            Ok(new) => self.stored(self.store.layouts.fields(draft.layout)[position], new),
            failed => failed,
        }
        .map_err(|fault| self.in_field(fault, draft, position))
    }

    fn substitute_checks(&mut self, draft: &mut Draft, pass: &Pass<'_>) -> Result<()> {
        for index in 0..draft.checks.len() {
            let check = self.substitute_check(draft.checks[index], pass);
            draft.checks[index] = check.map_err(|fault| self.in_check(fault, draft, draft.checks[index]))?;
        }
        Ok(())
    }

    pub(super) fn substitute_check(&mut self, check: Check, pass: &Pass<'_>) -> Result<Check> {
        let mut substitute = |value| {
            self.spend(1).and_then(|()| self.substitute(value, pass)).map_err(|fault| fault.at(check.span))
        };
        let condition = check.condition.map(&mut substitute).transpose()?;
        Ok(Check { condition, message: substitute(check.message)?, ..check })
    }

    pub(super) fn run_check(&mut self, check: Check) -> Result<()> {
        let message = check.message.as_text().map(|message| &self.store.symbols[message]);
        let Some(condition) = check.condition else {
            let message =
                message.ok_or_else(|| self.expected("a string to dump", check.message).at(check.span))?;
            let note = Fault::new(message).at(check.span);
            self.spend(16 + message.len() * 4).map_err(|fault| fault.at(check.span))?;
            self.report(Severity::Note, note);
            return Ok(());
        };
        match self.store.values.as_number(condition) {
            Some(0) => {
                let message = message.map_or_else(|| self.store.brief(check.message), str::to_owned);
                fail!(check.span, "assertion failed: {message}")
            }
            Some(_) => Ok(()),
            None => Err(self.expected("a known `bit` or `int` to assert", condition).at(check.span)),
        }
    }

    /// Gives `draft` a slot, and substitutes for its references to its own fields.
    fn complete(&mut self, draft: &mut Draft, renamed: Option<(Val, Val)>) -> Result<Slot> {
        self.spend(16 + draft.values.len() / 4).map_err(|fault| self.in_draft(fault, draft))?;
        let slot = self.add_record(draft);
        let first = self.store.record(slot).first_value as usize;
        self.with_fields(slot, renamed, |this, pass| {
            draft.name = this.substitute(draft.name, pass).map_err(|fault| this.in_draft(fault, draft))?;
            let Some(name) = draft.name.as_text() else {
                let fault =
                    Fault::new(format!("the name `{}` cannot be worked out", this.store.brief(draft.name)));
                return Err(this.in_draft(fault, draft));
            };
            this.store.records[slot.0 as usize].name = name;
            let mut next = 0;
            while let Some(position) = next_pending(&draft.values, next) {
                let value = this.substitute_field(draft, position, draft.values[position], pass)?;
                this.store.field_values[first + position] = value;
                next = position + 1;
            }
            this.substitute_checks(draft, pass)
        })?;
        Ok(slot)
    }

    fn run_checks(&mut self, draft: &mut Draft, slot: Slot) -> Result<()> {
        if !draft.checks.is_empty() {
            self.with_fields(slot, None, |this, pass| this.substitute_checks(draft, pass))?;
        }
        draft
            .checks
            .iter()
            .try_for_each(|&check| self.run_check(check).map_err(|fault| self.in_check(fault, draft, check)))
    }

    /// Makes a def of a draft that has passed through every statement around it.
    pub(super) fn define(&mut self, mut draft: Draft) -> Result<()> {
        let mut renamed = None;
        if let Some(&[number]) = self.store.values.operands_if(Op::AnonymousName, draft.name) {
            // Every def made from one anonymous `def` starts with its number. The first keeps it.
            let name = self.spell_anonymous(number.payload());
            if draft.kind == RecordKind::AnonymousDef && self.store.defs.contains(name.symbol()) {
                let number = self.next_anonymous_number();
                renamed = Some((draft.name, self.spell_anonymous(number)));
            }
        } else if let Some(earlier) = draft.name.as_text().and_then(|name| self.store.defs.get(name)) {
            return Err(self.defined_twice(&draft, earlier));
        }
        let slot = self.complete(&mut draft, renamed)?;
        self.check_resolved(&draft, slot)?;
        self.run_checks(&mut draft, slot)?;
        let ty = self.store.ancestries.ty(draft.ancestry);
        self.spend(2 * self.open_defsets.len())?;
        for index in 0..self.open_defsets.len() {
            let Defset { element, span, .. } = self.open_defsets[index];
            if !self.store.is_subtype(ty, element) {
                let fault = self.in_draft(self.expected_type(element, Val::def(slot)), &draft);
                return Err(fault.label(span, "every def in this `defset` joins it"));
            }
            self.open_defsets[index].members.push(Val::def(slot));
            self.budget.draft_bytes += 2 * size_of::<Val>();
        }
        self.register(&draft, slot);
        Ok(())
    }

    /// Makes a def findable by name. A name that is built on `anonymous_N` can come twice, from an
    /// anonymous `defm` in a loop or multiclass; as in llvm-tblgen, the first def keeps it.
    fn register(&mut self, draft: &Draft, slot: Slot) {
        let first = self.store.defs.add(self.store.record(slot).name, slot);
        if first != slot {
            let warning =
                self.defined_twice(draft, first).help("this def is dropped; give the `defm` a name");
            self.report(Severity::Warning, warning);
        }
    }

    #[cold]
    fn defined_twice(&self, draft: &Draft, earlier: Slot) -> Fault {
        let fault = Fault::new(format!("there is already a def named `{}`", self.store.name(earlier)));
        let first_site = self.store.origins[self.store.record(earlier).trail].site;
        let fault =
            self.in_draft(fault, draft).label(self.store.origins[first_site].span, "first defined here");
        if first_site == self.store.origins[draft.trail].site {
            return fault.help("this statement makes the name twice; is a loop's variable missing from it?");
        }
        fault
    }

    fn check_resolved(&self, draft: &Draft, slot: Slot) -> Result<()> {
        let (fields, values) = self.store.fields(slot);
        let mut next = 0;
        while let Some(position) = next_pending(values, next) {
            let (field, value) = (fields[position], values[position]);
            if !field.may_stay_open && !self.is_encoding(slot, value) {
                return Err(self.in_field(self.unresolved(slot, field.name, value), draft, position));
            }
            next = position + 1;
        }
        Ok(())
    }

    /// Whether `value` is bits that are each known, or a bit of a field.
    fn is_encoding(&self, slot: Slot, value: Val) -> bool {
        let values = &self.store.values;
        let is_field = |whole| {
            values
                .operands_if(Op::Variable, whole)
                .is_some_and(|it| self.store.field(slot, it[0].symbol()).is_some())
        };
        values.operands_if(Op::Bits, value).is_some_and(|bits| {
            bits.iter().filter(|bit| bit.is_pending()).all(|&bit| match values.node(bit).op {
                Op::BitOf => is_field(values.operands(bit)[0]),
                op => op == Op::Variable,
            })
        })
    }

    /// Says why a value is still pending, by the innermost part of it that is.
    #[cold]
    fn unresolved(&self, slot: Slot, field: Symbol, value: Val) -> Fault {
        let (store, values) = (&self.store, &self.store.values);
        let pending_part = |&part: &Val| values.operands(part).iter().copied().find(|it| it.is_pending());
        let cause = std::iter::successors(Some(value), pending_part).last().unwrap_or(value);
        let (node, operands) = (values.node(cause), values.operands(cause));
        let reason = match node.op {
            Op::Variable => match store.field(slot, operands[0].symbol()) {
                Some(Val::UNSET) => format!("`{}` is not set", store.brief(cause)),
                Some(_) => format!("`{}` depends on itself", store.brief(cause)),
                None => format!("`{}` has no value here", store.brief(cause)),
            },
            Op::Cast if operands[0].as_text().is_some() && store.types.is_record(node.ty) => {
                return self.unknown_def(operands[0].symbol());
            }
            Op::Cast => {
                format!("{} does not fit in `{}`", self.describe(operands[0]), store.type_name(node.ty))
            }
            Op::Element | Op::Slice if operands[0] != Val::UNSET => {
                format!("the index is out of range in `{}`", store.brief(cause))
            }
            _ => format!("`{}` has no value", store.brief(cause)),
        };
        Fault::new(format!("`{}.{}` cannot be worked out: {reason}", store.name(slot), &store.symbols[field]))
    }

    /// Reads `Class<arguments>` as a value.
    pub(super) fn instance(&mut self, name: Node<'_>, arguments: Node<'_>) -> Result<Val> {
        let class = self.class_named(name)?;
        let reference = self.reference(
            &self.classes[&class].template.clone(),
            name.span(),
            Some(arguments),
            Typing::Cast,
        )?;
        let base = self.scratch.len();
        self.scratch.push(Val::def(class));
        for argument in &self.store.origins[reference].arguments {
            let key = argument.position.map_or(Val::string(argument.variable), |it| Val::index(it.into()));
            self.scratch.extend([key, argument.value]);
        }
        let ty = self.store.record_type(&[class]);
        let instance = self.node_from_scratch(Op::Instance, ty, base)?;
        let site = match self.instances.get(&instance) {
            Some(known) => known.site,
            None => {
                let site = self.add_site(SiteKind::Instance, Symbol::EMPTY, name.span());
                self.store.origins.site_mut(site).parents.push(reference);
                site
            }
        };
        self.instantiate_if_closed(instance, site)
    }

    /// The def that `instance` stands for, or `instance` itself while its arguments have variables.
    pub(super) fn instantiate_if_closed(&mut self, instance: Val, site: SiteId) -> Result<Val> {
        let Instance { site, def } = *self.instances.entry(instance).or_insert(Instance { site, def: None });
        if let Some(def) = def {
            return Ok(Val::def(def));
        }
        let is_undecided = self.substitutions.undecided_arms > 0;
        if self.arms == Arms::Lazy && is_undecided || self.mentions(instance, &|_| true)? {
            return Ok(instance);
        }
        let class = self.store.values.operands(instance)[0].slot();
        if self.open_instances.len() == limits::INSTANCE_DEPTH {
            let (name, limit) = (self.store.name(class), limits::INSTANCE_DEPTH);
            let fault = Fault::new(format!("instances of `{name}` nest more than {limit} deep"));
            return Err(fault.at(self.store.origins[site].span).help("does this recursion ever end?"));
        }
        let outer_arms = std::mem::take(&mut self.substitutions.undecided_arms);
        self.open_instances.push(class);
        let def = self.instantiate(instance, class, site);
        self.open_instances.pop();
        self.substitutions.undecided_arms = outer_arms;
        let def = def.map_err(|fault| {
            if is_undecided && self.open_instances.contains(&class) {
                fault.in_undecided_arm()
            } else {
                fault
            }
        })?;
        self.instances.insert(instance, Instance { site, def: Some(def) });
        Ok(Val::def(def))
    }

    fn instantiate(&mut self, instance: Val, class: Slot, site: SiteId) -> Result<Slot> {
        if self.is_open_class(class) {
            let so_far = self.open_draft_so_far();
            self.publish_class(class, so_far);
        }
        let Class { template, checks } = self.classes[&class].clone();
        let number = self.next_anonymous_number();
        let name = self.spell_anonymous(number);
        let mut draft = self.new_draft(name, RecordKind::AnonymousDef, site);
        self.add_fields(&mut draft, class)?;
        draft.checks.extend_from_slice(&checks);
        let mut bindings: Bindings = template.parameters.iter().map(|it| (it.variable, it.default)).collect();
        for argument in self.store.values.operands(instance)[1..].chunks_exact(2) {
            match argument[0].as_text() {
                Some(variable) => bindings.push((variable, argument[1])),
                None => bindings[argument[0].payload()].1 = argument[1],
            }
        }
        self.with_bindings(&bindings, template.mask, Stage::InRecord, |this, pass| {
            this.substitute_draft(&mut draft, pass)
        })?;
        self.add_ancestor(&mut draft, class)?;
        let slot = self.complete(&mut draft, None)?;
        self.register(&draft, slot);
        self.run_checks(&mut draft, slot)?;
        Ok(slot)
    }
}
