//! The tables behind [`Records`](super::Records). The evaluator fills them; the public API reads them.
//!
//! Strings, types, values, field layouts and ancestries are each interned, so equal things have
//! equal 32-bit ids and a record is little more than a slice of ids.

mod ancestry;
mod directory;
mod layouts;
mod origins;
mod symbols;
mod types;
mod values;

use rustc_hash::FxHashMap;

pub(crate) use ancestry::{Ancestries, AncestryId};
pub(crate) use directory::Directory;
pub(crate) use layouts::{FieldDecl, LayoutId, Layouts};
pub(crate) use origins::{
    Argument, Assignment, AssignmentKind, EnclosingId, Origins, Reference, ReferenceId, Site, SiteId,
    SiteKind, Trail, TrailId,
};
pub(crate) use symbols::{Symbol, Symbols};
pub(crate) use types::{Type, TypeId, Types};
pub(crate) use values::{Mask, Op, Shape, Val, Values};

/// Stands for a class or def without borrowing its records: the record's index in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(pub(crate) u32);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RecordKind {
    Class,
    Def,
    AnonymousDef,
}

pub(crate) struct RecordData {
    pub name: Symbol,
    pub kind: RecordKind,
    /// Orders records by when their making began.
    pub serial: u32,
    pub layout: LayoutId,
    /// Where its values start in [`Store::field_values`].
    pub first_value: u32,
    pub ancestry: AncestryId,
    pub trail: TrailId,
}

/// A template argument as its class or multiclass declares it.
#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub name: Symbol,
    /// `Class:name`, the variable that stands for it in values.
    pub variable: Symbol,
    pub ty: TypeId,
    pub default: Val,
}

#[derive(Default)]
pub(crate) struct Store {
    pub symbols: Symbols,
    pub types: Types,
    pub values: Values,
    pub layouts: Layouts,
    pub ancestries: Ancestries,
    pub origins: Origins,
    pub records: Vec<RecordData>,
    pub field_values: Vec<Val>,
    pub classes: Directory,
    pub defs: Directory,
    pub parameters: FxHashMap<Slot, Box<[Parameter]>>,
}

impl Store {
    pub fn record(&self, slot: Slot) -> &RecordData {
        &self.records[slot.0 as usize]
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.symbols[self.record(slot).name]
    }

    pub fn names<'a>(&'a self, directory: &'a Directory) -> impl Iterator<Item = &'a str> {
        directory.slots().iter().map(|&slot| self.name(slot))
    }

    pub fn fields(&self, slot: Slot) -> (&[FieldDecl], &[Val]) {
        let record = self.record(slot);
        let decls = self.layouts.fields(record.layout);
        (decls, &self.field_values[record.first_value as usize..][..decls.len()])
    }

    pub fn field(&self, slot: Slot, name: Symbol) -> Option<Val> {
        let record = self.record(slot);
        Some(self.field_values[record.first_value as usize + self.layouts.find(record.layout, name)?])
    }

    /// Whether `slot` inherits from `class`, directly or not.
    pub fn inherits(&self, slot: Slot, class: Slot) -> bool {
        self.ancestries.contains(self.record(slot).ancestry, class)
    }

    /// Every superclass, each after its own. One that is reached by two ways is listed twice.
    pub fn super_classes(&self, slot: Slot) -> &[Slot] {
        self.ancestries.listing(self.record(slot).ancestry)
    }

    /// `?` alone has no type.
    pub fn type_of(&self, value: Val) -> Option<TypeId> {
        Some(match value.shape() {
            Shape::Unset => return None,
            Shape::Bit(_) => TypeId::BIT,
            Shape::Int => TypeId::INT,
            Shape::Text(_) => TypeId::STRING,
            Shape::Def(slot) => self.ancestries.ty(self.record(slot).ancestry),
            Shape::Node => self.values.ty(value),
        })
    }
}
