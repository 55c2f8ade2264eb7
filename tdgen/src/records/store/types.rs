//! Interned types, and which of them convert to which.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Slot, Store, Val};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TypeId(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bit,
    Int,
    String,
    Dag,
    Bits(u32),
    List(TypeId),
    /// A record that derives from all of these classes, which are in name order.
    Record(SmallVec<[Slot; 4]>),
}

pub(crate) struct Types {
    types: Vec<Type>,
    ids: FxHashMap<Type, TypeId>,
}

impl TypeId {
    pub const BIT: TypeId = TypeId(0);
    pub const INT: TypeId = TypeId(1);
    pub const STRING: TypeId = TypeId(2);
    pub const DAG: TypeId = TypeId(3);
    pub const ANY_RECORD: TypeId = TypeId(4);
    pub const INT_LIST: TypeId = TypeId(5);
    pub const STRING_LIST: TypeId = TypeId(6);
    pub const BIT_LIST: TypeId = TypeId(7);

    /// Whether it is `bit`, `int`, `string` or `dag`.
    pub fn is_plain(self) -> bool {
        self.0 <= Self::DAG.0
    }
}

/// A type as an operand, as in `!isa`.
impl From<TypeId> for Val {
    fn from(ty: TypeId) -> Val {
        Val::index(ty.0 as usize)
    }
}

impl From<Val> for TypeId {
    fn from(operand: Val) -> TypeId {
        TypeId(operand.payload() as u32)
    }
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Types { types: Vec::new(), ids: FxHashMap::default() };
        for ty in [Type::Bit, Type::Int, Type::String, Type::Dag, Type::Record(SmallVec::new())] {
            types.intern(ty);
        }
        for element in [TypeId::INT, TypeId::STRING, TypeId::BIT] {
            types.list(element);
        }
        types
    }
}

impl Types {
    pub fn bits(&mut self, width: usize) -> TypeId {
        self.intern(Type::Bits(width as u32))
    }

    pub fn list(&mut self, element: TypeId) -> TypeId {
        self.intern(Type::List(element))
    }

    pub fn element(&self, ty: TypeId) -> Option<TypeId> {
        if let Type::List(element) = self[ty] { Some(element) } else { None }
    }

    pub fn width(&self, ty: TypeId) -> Option<usize> {
        if let Type::Bits(width) = self[ty] { Some(width as usize) } else { None }
    }

    pub fn is_record(&self, ty: TypeId) -> bool {
        matches!(self[ty], Type::Record(_))
    }

    fn intern(&mut self, ty: Type) -> TypeId {
        *self.ids.entry(ty).or_insert_with_key(|ty| {
            self.types.push(ty.clone());
            TypeId(self.types.len() as u32 - 1)
        })
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, ty: TypeId) -> &Type {
        &self.types[ty.0 as usize]
    }
}

impl Store {
    pub fn record_type(&mut self, classes: &[Slot]) -> TypeId {
        let mut classes = SmallVec::<[Slot; 4]>::from_slice(classes);
        classes.sort_by_key(|&class| self.name(class));
        self.types.intern(Type::Record(classes))
    }

    /// Whether a value of type `from` is a `to` as it stands.
    pub fn is_subtype(&self, from: TypeId, to: TypeId) -> bool {
        from == to
            || match (&self.types[from], &self.types[to]) {
                (Type::List(from), Type::List(to)) => self.is_subtype(*from, *to),
                (Type::Record(from), Type::Record(to)) => to.iter().all(|&class| self.any_is(from, class)),
                _ => false,
            }
    }

    /// Whether some values of type `from` can be made into a `to`.
    pub fn is_convertible(&self, from: TypeId, to: TypeId) -> bool {
        match (&self.types[from], &self.types[to]) {
            (Type::Bit, Type::Int | Type::Bits(1))
            | (Type::Int, Type::Bit | Type::Bits(_))
            | (Type::Bits(_), Type::Int)
            | (Type::Bits(1), Type::Bit) => true,
            (Type::List(from), Type::List(to)) => self.is_convertible(*from, *to),
            _ => self.is_subtype(from, to),
        }
    }

    /// The type of something that may be an `a` or a `b`.
    pub fn common_type(&mut self, a: TypeId, b: TypeId) -> Option<TypeId> {
        match (&self.types[a], &self.types[b]) {
            _ if a == b => Some(a),
            (Type::Record(ours), Type::Record(theirs)) => {
                let mut shared = SmallVec::<[Slot; 8]>::new();
                let mut unvisited = SmallVec::<[Slot; 8]>::from_slice(ours);
                while let Some(class) = unvisited.pop() {
                    if self.any_is(theirs, class) {
                        shared.push(class);
                    } else {
                        unvisited.extend_from_slice(self.ancestries.parents(self.record(class).ancestry));
                    }
                }
                Some(self.record_type(&shared))
            }
            _ if self.is_convertible(a, b) => Some(b),
            _ if self.is_convertible(b, a) => Some(a),
            (&Type::List(a), &Type::List(b)) => {
                let element = self.common_type(a, b)?;
                Some(self.types.list(element))
            }
            _ => None,
        }
    }

    fn any_is(&self, classes: &[Slot], wanted: Slot) -> bool {
        classes.iter().any(|&class| class == wanted || self.inherits(class, wanted))
    }
}
