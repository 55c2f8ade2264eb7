//! One class or def.

use std::fmt;
use std::hash::{Hash, Hasher};

use super::store::{RecordKind, Slot, Store, Symbol};
use super::{FromValue, Records, Value};
use crate::{Diagnostic, Error, Location, Severity};

/// A def or a class. `Display` gives its name.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub(super) records: &'a Records,
    pub(super) slot: Slot,
}

/// A field of a record.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Its name.
    pub name: &'a str,
    /// Its value.
    pub value: Value<'a>,
    /// Whether it was declared with `field`, which lets a def leave it unresolved.
    pub may_stay_open: bool,
}

/// A field's name that [`Records::field_name`] has looked up. It is for those records only.
#[derive(Clone, Copy, Debug)]
pub struct FieldName<'n> {
    pub(super) text: &'n str,
    pub(super) symbol: Option<Symbol>,
}

/// What names a field: a string, or a [`FieldName`] in a hot loop.
pub trait FieldKey {
    /// The name as `records` knows it.
    fn name_in(&self, records: &Records) -> FieldName<'_>;
}

/// What names a class: a string, or the result of [`Records::class`] in a hot loop.
pub trait ClassKey {
    /// The class, if `records` has it.
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>>;
}

impl<'a> Record<'a> {
    /// Its name: `anonymous_N` if it was given none.
    pub fn name(self) -> &'a str {
        self.records.store.name(self.slot)
    }

    /// A number below [`Records::id_count`]. Records are numbered in the order of their creation.
    pub fn id(self) -> usize {
        self.records.id(self.slot)
    }

    /// What [`Records::record`] turns back into this record, for data that must not borrow.
    pub fn record_id(self) -> super::RecordId {
        self.slot
    }

    /// Whether it is a def that was given no name.
    pub fn is_anonymous(self) -> bool {
        self.records.store.record(self.slot).kind == RecordKind::AnonymousDef
    }

    /// Whether it is a class rather than a def.
    pub fn is_class(self) -> bool {
        self.records.store.record(self.slot).kind == RecordKind::Class
    }

    /// Whether it derives from `class`, directly or not.
    pub fn is_a(self, class: impl ClassKey) -> bool {
        class.find_in(self.records).is_some_and(|class| self.records.store.inherits(self.slot, class.slot))
    }

    /// Every class that it derives from, each after its own superclasses.
    pub fn super_classes(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        self.records.store.super_classes(self.slot).iter().map(|&slot| self.records.record(slot))
    }

    /// The classes that it names as its parents, in order.
    pub fn parents(self) -> impl DoubleEndedIterator<Item = Record<'a>> + ExactSizeIterator + Clone {
        let store = &self.records.store;
        let parents = store.ancestries.parents(store.record(self.slot).ancestry);
        parents.iter().map(|&slot| self.records.record(slot))
    }

    /// Its fields, in the order of their declaration.
    pub fn fields(self) -> impl ExactSizeIterator<Item = Field<'a>> + Clone {
        let records = self.records;
        let (decls, values) = records.store.fields(self.slot);
        decls.iter().zip(values).map(|(decl, &id)| Field {
            name: &records.store.symbols[decl.name],
            value: Value { records, id },
            may_stay_open: decl.may_stay_open,
        })
    }

    /// The value of a field, if there is such a field.
    pub fn field(self, name: impl FieldKey) -> Option<Value<'a>> {
        self.find(name.name_in(self.records))
    }

    /// The value of a field as a `T`. Ask for an `Option` where `?` is allowed.
    ///
    /// # Errors
    /// If there is no such field, or its value is not a `T`. The error points at the source.
    ///
    /// ```
    /// # use tdgen::records::*;
    /// let records = Loader::new().load_str("toy.td", "def ADD { int Size = 4; string Alias; }")?;
    /// let add = records.def("ADD").unwrap();
    /// assert_eq!(add.get::<u8>("Size")?, 4);
    /// assert_eq!(add.get::<Option<&str>>("Alias")?, None);
    /// let error = add.get::<&str>("Size").unwrap_err();
    /// assert_eq!(error.message(), "`ADD.Size` should be a string, but is `4`");
    /// # Ok::<(), tdgen::Error>(())
    /// ```
    pub fn get<T: FromValue<'a>>(self, name: impl FieldKey) -> Result<T, Error> {
        let name = name.name_in(self.records);
        let value = self.find(name).ok_or_else(|| self.no_such_field(name.text))?;
        T::from_value(value).ok_or_else(|| self.wrong_type(name, value, &T::expected()))
    }

    /// The `//` or `///` comment directly above its `def` or `class`, or else above the nearest
    /// `defm` that made it and has one.
    pub fn doc(self) -> Option<String> {
        let Records { store, sources, .. } = self.records;
        let steps: Vec<_> = store.origins.steps(store.record(self.slot).trail).collect();
        steps.iter().rev().find_map(|step| sources.place(store.origins[step.site].span).comment_above())
    }

    /// Where it is defined, then where each `defm` expanded it, as llvm-tblgen lists them: a `defm` is
    /// left out if a loop lies between it and the def.
    pub fn locations(self) -> Vec<Location> {
        let Records { store: Store { origins, .. }, sources, .. } = self.records;
        let steps = origins.steps(self.records.store.record(self.slot).trail).filter(|step| step.is_listed);
        let spans =
            steps.map(|step| step.expansion.map_or(origins[step.site].span, |(it, _)| origins[it].span));
        let mut locations: Vec<_> = spans.map(|span| Location(sources.place(span))).collect();
        locations.reverse();
        locations
    }

    /// The records that it is one of.
    pub fn records(self) -> &'a Records {
        self.records
    }

    /// An error that points at its definition, and at each `defm` that made it.
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::new(message)
            .with_labels(&self.records.sources, self.records.store.definition_labels(self.slot))
    }

    /// An error that points at what gave a field its value, and at how that reached this record.
    ///
    /// ```
    /// # use tdgen::records::*;
    /// let source = "class Inst { int Size = 4; }\nlet Size = 3 in def ADD : Inst;";
    /// let records = Loader::new().load_str("toy.td", source)?;
    /// let error = records.def("ADD").unwrap().field_error("Size", "a size must be even");
    /// assert_eq!(error.location().unwrap().to_string(), "toy.td:2:5");
    /// # Ok::<(), tdgen::Error>(())
    /// ```
    pub fn field_error(self, name: impl FieldKey, message: impl Into<String>) -> Error {
        match name.name_in(self.records).symbol {
            Some(name) => Error::new(message)
                .with_labels(&self.records.sources, self.records.store.field_labels(self.slot, name)),
            None => self.error(message),
        }
    }

    /// Like [`Record::error`], but a warning.
    pub fn warning(self, message: impl Into<String>) -> Diagnostic {
        self.error(message).with_severity(Severity::Warning)
    }

    fn find(self, name: FieldName<'_>) -> Option<Value<'a>> {
        Some(Value { records: self.records, id: self.records.store.field(self.slot, name.symbol?)? })
    }

    #[cold]
    pub(super) fn no_such_field(self, name: &str) -> Error {
        self.error(format!("`{self}` has no field `{name}`"))
            .with_suggestion(name, self.fields().map(|field| field.name))
    }

    #[cold]
    fn wrong_type(self, name: FieldName<'_>, value: Value<'_>, expected: &str) -> Error {
        let found = if value.is_unset() {
            "is not set".to_owned()
        } else {
            format!("is `{}`", self.records.store.brief(value.id))
        };
        self.field_error(name, format!("`{self}.{}` should be {expected}, but {found}", name.text))
    }
}

impl Diagnostic {
    /// Also points at the definition of `record`, such as the other party to a clash.
    #[must_use]
    pub fn with_record(self, record: Record<'_>, label: impl Into<String>) -> Self {
        let Records { store, sources, .. } = record.records;
        let site = store.origins[store.record(record.slot).trail].site;
        self.with_label(sources.place(store.origins[site].span), label)
    }
}

impl PartialEq for Record<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.slot == other.slot && std::ptr::eq(self.records, other.records)
    }
}

impl Eq for Record<'_> {}

impl Hash for Record<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.slot.hash(state);
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FieldKey for str {
    fn name_in(&self, records: &Records) -> FieldName<'_> {
        records.field_name(self)
    }
}

impl FieldKey for String {
    fn name_in(&self, records: &Records) -> FieldName<'_> {
        records.field_name(self)
    }
}

impl FieldKey for FieldName<'_> {
    fn name_in(&self, _: &Records) -> FieldName<'_> {
        *self
    }
}

impl<K: FieldKey + ?Sized> FieldKey for &K {
    fn name_in(&self, records: &Records) -> FieldName<'_> {
        (**self).name_in(records)
    }
}

impl ClassKey for str {
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>> {
        records.class(self)
    }
}

impl ClassKey for String {
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>> {
        records.class(self)
    }
}

impl ClassKey for Record<'_> {
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>> {
        std::ptr::eq(self.records, records).then(|| records.record(self.slot))
    }
}

impl<K: ClassKey> ClassKey for Option<K> {
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>> {
        self.as_ref()?.find_in(records)
    }
}

impl<K: ClassKey + ?Sized> ClassKey for &K {
    fn find_in<'a>(&self, records: &'a Records) -> Option<Record<'a>> {
        (**self).find_in(records)
    }
}
