//! Calling conventions.

use super::{Guarded, Template};
use crate::tables::{ClassId, PhysReg, RegMaskId};

/// The records of `rules/Calls.td`.
#[derive(Debug)]
pub struct CallRules {
    /// `CallRule`.
    pub conventions: &'static [Guarded<CallRule>],
    /// `ValueClass`.
    pub classes: &'static [Guarded<ValueClass>],
    /// `Extends`.
    pub extensions: &'static [Guarded<Extends>],
}

/// What conventions tell apart in a `ValueType`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueType {
    /// The kind.
    pub kind: ValueKind,
    /// The size.
    pub bytes: u32,
}

/// The kind of a [`ValueType`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// An integer or a pointer.
    Integer,
    /// A floating-point number.
    Float,
    /// A vector of anything.
    Vector,
}

/// A `ValueClass`.
#[derive(Debug)]
pub struct ValueClass {
    /// The type.
    pub ty: ValueType,
    /// The class.
    pub class: ClassId,
    /// The store, unless it is the spill rule's.
    pub store: Option<Template>,
    /// The load, likewise.
    pub load: Option<Template>,
    /// The alignment in a struct.
    pub alignment: u32,
}

/// An `Extends`.
#[derive(Debug)]
pub struct Extends {
    /// The narrow type.
    pub from: ValueType,
    /// The wide type.
    pub to: ValueType,
    /// Extends the sign.
    pub signed: Template,
    /// Extends with zeros.
    pub unsigned: Template,
}

/// A `CallRule`.
#[derive(Debug)]
pub struct CallRule {
    /// The convention's name.
    pub name: &'static str,
    /// The type of an address.
    pub pointer: ValueType,
    /// Places arguments.
    pub arguments: &'static [Action],
    /// Places results.
    pub results: &'static [Action],
    /// What a call preserves.
    pub preserved: RegMaskId,
    /// Calls a symbol.
    pub call: Template,
    /// Calls an address.
    pub call_indirect: Option<Template>,
    /// Returns.
    pub ret: Template,
    /// Takes the address of a slot.
    pub address_of: Option<Template>,
    /// Runs before a variadic call.
    pub before_variadic_call: &'static [Template],
    /// Whether the address for the result is also returned.
    pub returns_address: bool,
    /// The bytes before the first stack argument.
    pub reserved_bytes: u32,
}

/// A `CCAction`.
#[derive(Debug)]
pub enum Action {
    /// A `CCPredicateAction`, or a `CCDelegateTo` with [`Test::Always`].
    If(Test, &'static [Action]),
    /// `CCAssignToReg`: the registers, and their shadows if they have any.
    ToReg(&'static [PhysReg], &'static [PhysReg]),
    /// `CCAssignToStack`: the size and the alignment.
    ToStack(u32, u32),
    /// `CCPassByVal`: the size and the alignment.
    ByValue(u32, u32),
    /// `CCPassIndirect`.
    Indirect(ValueType),
    /// `CCPromoteToType`.
    Promote(ValueType),
    /// `CCBitConvertToType`.
    Convert(ValueType),
    /// `CCSplitIntoWords`: the types with and without integers, and the actions for each piece.
    Words(ValueType, ValueType, &'static [Action]),
    /// `CCSplitIntoFields`.
    Fields(u32, &'static [Action]),
    /// `CCAlignRegs`.
    AlignRegs(&'static [PhysReg], u32),
}

/// What a `CCPredicateAction` asks.
#[derive(Debug)]
pub enum Test {
    /// Nothing.
    Always,
    /// `CCIfType`.
    Type(&'static [ValueType]),
    /// `CCIfSplit`.
    FirstPart,
    /// `CCIfSRet`.
    ResultAddress,
    /// `CCIfVarArg`, or `CCIfNotVarArg`.
    VariadicFunction(bool),
    /// `CCIfArgVarArg`.
    VariadicArgument,
    /// `CCIfAggregate`.
    Aggregate,
    /// `CCIfLargerThan`.
    LargerThan(u32),
    /// `CCIfAlignedTo`.
    AlignedTo(u32),
}
