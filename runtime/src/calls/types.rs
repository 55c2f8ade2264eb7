//! The types of values, and how they lie in registers and in memory.

use smallvec::SmallVec;

use crate::ir::Body;
use crate::tables::rules::{CallRule, ValueClass, ValueKind, ValueType};
use crate::tables::{ClassId, VirtReg};
use crate::{Error, Machine, Place};

/// Each part takes a virtual register; larger values are better passed by their address.
const MAX_PARTS: usize = 1 << 16;

/// The type of an argument or a result, as C has it. Sizes are in bits.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    /// A signed integer.
    Signed(u32),
    /// An unsigned integer. C's `bool` is one of 8 bits.
    Unsigned(u32),
    /// A floating-point number.
    Float(u32),
    /// A vector of any elements.
    Vector(u32),
    /// An address.
    Pointer,
    /// Fields, each at the next multiple of its alignment.
    Struct(Vec<Type>),
    /// So many of one type, passed as a struct of them is.
    Array(Box<Type>, u32),
}

macro_rules! scalars {
    ($($name:ident = $kind:ident($bits:literal),)*) => {
        impl Type {$(
            #[doc = concat!("`", stringify!($kind), "(", $bits, ")`.")]
            pub const $name: Self = Self::$kind($bits);
        )*}
    };
}

scalars! {
    I8 = Signed(8), I16 = Signed(16), I32 = Signed(32), I64 = Signed(64), I128 = Signed(128),
    U8 = Unsigned(8), U16 = Unsigned(16), U32 = Unsigned(32), U64 = Unsigned(64), U128 = Unsigned(128),
    F32 = Float(32), F64 = Float(64),
}

/// Consecutive virtual registers that hold one value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Regs {
    first: u32,
    count: u32,
}

impl Regs {
    /// No value.
    pub const NONE: Self = Self { first: 0, count: 0 };

    /// `count` registers, from `first` on.
    pub fn new(first: VirtReg, count: usize) -> Self {
        Self { first: first.index() as u32, count: count as u32 }
    }

    /// The register of a part.
    ///
    /// # Panics
    ///
    /// If the value has no such part.
    #[inline]
    pub fn get(self, part: usize) -> VirtReg {
        assert!(part < self.len(), "a value of {} parts has no part {part}", self.count);
        VirtReg::new(self.first as usize + part)
    }

    /// The number of registers.
    pub fn len(self) -> usize {
        self.count as usize
    }

    /// Whether this is no value.
    pub fn is_empty(self) -> bool {
        self.count == 0
    }

    /// The registers, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = VirtReg> {
        (0..self.len()).map(move |part| self.get(part))
    }
}

impl From<VirtReg> for Regs {
    fn from(reg: VirtReg) -> Self {
        Self::new(reg, 1)
    }
}

/// How a value of some [`Type`] lies in registers and in memory.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Its size in bytes, with the padding at its end.
    pub size: u32,
    /// Its alignment in bytes.
    pub alignment: u32,
    pub(super) parts: SmallVec<[Part; 2]>,
    /// `None` for an aggregate.
    pub(super) scalar: Option<ValueType>,
    pub(super) is_signed: bool,
}

/// What one register of a value holds.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    /// Where it starts in the value, in bytes.
    pub offset: u32,
    /// Its kind and size.
    pub ty: ValueType,
    /// The class of its register.
    pub class: ClassId,
    pub(super) is_pointer: bool,
}

impl Layout {
    /// The layout of a type in a function of C's convention.
    pub fn new(body: &Body, ty: &Type) -> Result<Self, Error> {
        let machine = Machine::of(body);
        let layout = convention(&machine, "ccc").and_then(|rule| Self::with_rule(&machine, rule, ty));
        layout.map_err(|reason| Error::invalid(body, Place::Function, reason))
    }

    /// One part for each register of a value.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Adds the virtual registers for a value.
    pub fn new_regs(&self, body: &mut Body) -> Regs {
        let first = VirtReg::new(body.virt_reg_count());
        for part in &self.parts {
            body.new_virt_reg(part.class);
        }
        Regs::new(first, self.parts.len())
    }

    pub(super) fn with_rule(machine: &Machine, rule: &CallRule, ty: &Type) -> Result<Self, String> {
        let scalar = |kind, bits: u32| match bits {
            8.. if bits.is_power_of_two() => Self::scalar(machine, ValueType { kind, bytes: bits / 8 }, ty),
            _ => Err(format!("the size of {ty:?} is not a power of two from 8")),
        };
        let aggregate =
            Self { size: 0, alignment: 1, parts: SmallVec::new(), scalar: None, is_signed: false };
        let mut layout = match ty {
            Type::Signed(bits) | Type::Unsigned(bits) => scalar(ValueKind::Integer, *bits)?,
            Type::Float(bits) => scalar(ValueKind::Float, *bits)?,
            Type::Vector(bits) => scalar(ValueKind::Vector, *bits)?,
            Type::Pointer => Self::scalar(machine, rule.pointer, ty)?,
            Type::Struct(fields) => fields
                .iter()
                .try_fold(aggregate, |all, field| all.followed_by(&Self::with_rule(machine, rule, field)?))?,
            Type::Array(element, count) => {
                let element = Self::with_rule(machine, rule, element)?;
                let count = if element.size == 0 { 0 } else { *count };
                (0..count).try_fold(Self { alignment: element.alignment, ..aggregate }, |all, _| {
                    all.followed_by(&element)
                })?
            }
        };
        layout.size = layout.size.next_multiple_of(layout.alignment);
        Ok(layout)
    }

    fn scalar(machine: &Machine, whole: ValueType, ty: &Type) -> Result<Self, String> {
        let integers = || {
            machine
                .applying(machine.tables().rules().calls.classes)
                .filter(|rule| rule.ty.kind == ValueKind::Integer)
        };
        let widest = || integers().map(|rule| rule.ty).max_by_key(|ty| ty.bytes);
        let is_split = |word: &ValueType| {
            whole.kind == word.kind && whole.bytes > word.bytes && whole.bytes.is_multiple_of(word.bytes)
        };
        let rule = value_class(machine, whole).or_else(|| value_class(machine, widest().filter(is_split)?));
        let rule =
            rule.ok_or_else(|| format!("no `ValueClass` of {} holds {ty:?}", machine.tables().name()))?;
        let count = whole.bytes / rule.ty.bytes;
        if count as usize > MAX_PARTS {
            return Err(too_many_parts());
        }
        let part = |number| Part {
            offset: number * rule.ty.bytes,
            ty: rule.ty,
            class: rule.class,
            is_pointer: *ty == Type::Pointer,
        };
        Ok(Self {
            size: whole.bytes,
            alignment: if count == 1 {
                rule.alignment
            } else {
                whole.bytes.next_power_of_two().min(machine.stack_alignment())
            },
            parts: (0..count).map(part).collect(),
            scalar: Some(whole),
            is_signed: matches!(ty, Type::Signed(_)),
        })
    }

    fn followed_by(mut self, field: &Self) -> Result<Self, String> {
        if self.parts.len() + field.parts.len() > MAX_PARTS {
            return Err(too_many_parts());
        }
        let start = self.size.next_multiple_of(field.alignment);
        self.parts.extend(field.parts.iter().map(|&part| Part { offset: start + part.offset, ..part }));
        (self.size, self.alignment) = (start + field.size, self.alignment.max(field.alignment));
        Ok(self)
    }

    /// The numbers of the parts that have any of these bytes.
    pub(super) fn parts_in(&self, offset: u32, bytes: u32) -> std::ops::Range<usize> {
        let first = self.parts.partition_point(|part| part.offset + part.ty.bytes <= offset);
        first..self.parts.partition_point(|part| part.offset < offset + bytes)
    }
}

fn too_many_parts() -> String {
    format!("a value may have at most {MAX_PARTS} parts")
}

pub(super) fn value_class(machine: &Machine, ty: ValueType) -> Option<&'static ValueClass> {
    machine.applying(machine.tables().rules().calls.classes).find(|rule| rule.ty == ty)
}

pub(super) fn convention(machine: &Machine, name: &str) -> Result<&'static CallRule, String> {
    let found = machine.applying(machine.tables().rules().calls.conventions).find(|rule| rule.name == name);
    found.ok_or_else(|| format!("no `CallRule` of {} named `{name}` applies", machine.tables().name()))
}
