//! Instructions whose operands are checked against the description at compile time.
//!
//! [`inst!`](crate::inst) reads the opcode's row of the tables in constant expressions, so a target pays
//! for no function, type or constant of its own for each opcode.

use core::marker::PhantomData;

use super::{InstFlags, OpcodeId, PhysReg, RegMaskId, SubRegId, Target, TargetEnum, VirtReg};

/// Makes a [`TypedInst`] of a constant opcode and its explicit operands, defs first.
///
/// A wrong number of operands, or one of the wrong kind or target, does not compile. The [`slot`] types
/// tell which [`kind`] each operand accepts.
///
/// ```text
/// inst!(Opcode::Add32ri, sum, Reg::Eax, 5)
/// ```
#[macro_export]
macro_rules! inst {
    (@ $opcode:expr; $count:expr; [$($done:expr,)*]) => {
        $crate::tables::builder::TypedInst::<
            _,
            { $crate::tables::builder::operand_count($opcode, $opcode.id(), $count) },
        >::new($opcode, [$($done),*])
    };
    (@ $opcode:expr; $count:expr; [$($done:expr,)*] $next:expr, $($rest:expr,)*) => {
        $crate::inst!(@ $opcode; $count + 1; [
            $($done,)*
            $crate::tables::builder::checked::<
                { $crate::tables::builder::slot_at($opcode, $opcode.id(), $count) },
                _,
                _,
            >($opcode, $next),
        ] $($rest,)*)
    };
    ($opcode:expr $(, $operand:expr)* $(,)?) => {
        $crate::inst!(@ $opcode; 0; [] $($operand,)*)
    };
}

/// An instruction of target `T` with `N` explicit operands, made by [`inst!`](crate::inst).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct TypedInst<'a, T: Target, const N: usize> {
    opcode: T::Opcode,
    operands: [Argument<'a>; N],
}

/// An explicit operand of a [`TypedInst`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument<'a> {
    /// What it holds.
    pub value: Value<'a>,
    /// Whether the instruction writes it.
    pub is_def: bool,
    /// Whether it was wrapped in [`Undef`].
    pub is_undef: bool,
}

/// What an [`Argument`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value<'a> {
    /// A virtual register, or a part of it.
    Virt(VirtReg, SubRegId),
    /// A physical register.
    Phys(PhysReg),
    /// No register.
    NoReg,
    /// An integer.
    Imm(i64),
    /// The address of the block with this number.
    Block(u32),
    /// The address of the stack object with this number.
    FrameIndex(u32),
    /// The address of a symbol.
    Symbol(&'a str),
    /// A sub-register index, as `REG_SEQUENCE` takes.
    SubRegIndex(SubRegId),
    /// The registers that a call preserves.
    RegMask(RegMaskId),
}

/// A register operand left empty, such as the index of an x86 address that has none.
#[derive(Clone, Copy, Debug)]
pub struct NoReg;

/// A part of a virtual register, by a `SubRegIdx`.
#[derive(Clone, Copy, Debug)]
pub struct Part<Index>(pub VirtReg, pub Index);

/// A use whose value does not matter, or a def of a [`Part`] whose other lanes do not.
#[derive(Clone, Copy, Debug)]
pub struct Undef<Register>(pub Register);

/// The address of a symbol.
#[derive(Clone, Copy, Debug)]
pub struct Symbol<'a>(pub &'a str);

/// A block by its number, for users of the tables alone.
#[derive(Clone, Copy, Debug)]
pub struct BlockNumber(pub u32);

/// A stack object by its number, for users of the tables alone.
#[derive(Clone, Copy, Debug)]
pub struct FrameIndex(pub u32);

/// Something that can be an operand of an instruction of target `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an operand of `{T}`",
    note = "operands are this target's `Reg`, a `VirtReg`, an `i64`, a block, a stack slot or a `Symbol`"
)]
pub trait IntoArgument<'a, T: Target> {
    /// One of [`kind`].
    type Kind;

    /// Whether it is an [`Undef`].
    const IS_UNDEF: bool = false;

    /// What it holds.
    fn into_value(self) -> Value<'a>;
}

/// Says that a [`slot`] accepts a [`kind`].
#[diagnostic::on_unimplemented(
    message = "this operand is a `{Self}`, which cannot be given as `{Kind}`",
    label = "an operand of the wrong kind"
)]
pub trait Accepts<Kind> {}

/// The kinds of values that can be operands.
pub mod kind {
    /// A `Reg`, a `VirtReg`, a [`Part`](super::Part) or an [`Undef`](super::Undef).
    pub enum Register {}
    /// [`NoReg`](super::NoReg).
    pub enum NoRegister {}
    /// An `i64`.
    pub enum Immediate {}
    /// A block.
    pub enum Block {}
    /// A stack object.
    pub enum Frame {}
    /// A [`Symbol`](super::Symbol).
    pub enum Symbol {}
    /// A `SubRegIdx`.
    pub enum SubRegIndex {}
    /// A `RegMask`.
    pub enum RegMask {}
}

#[doc(hidden)]
pub struct SlotNumber<const NUMBER: u8>;

#[doc(hidden)]
pub trait NumberedSlot {
    type Slot;
    const IS_DEF: bool;
}

macro_rules! slots {
    ($($(#[$doc:meta])* $number:literal $slot:ident, def = $is_def:literal: $($kind:ident)*;)*) => {
        /// What the description says of an operand, as far as types can check it.
        pub mod slot {
            $($(#[$doc])* pub enum $slot {})*
        }

        $(
            impl NumberedSlot for SlotNumber<$number> {
                type Slot = slot::$slot;
                const IS_DEF: bool = $is_def;
            }

            $(impl Accepts<kind::$kind> for slot::$slot {})*
        )*
    };
}

slots! {
    /// An `unknown` operand, or an extra one of a variadic instruction: anything.
    0 Any, def = false: Register NoRegister Immediate Block Frame Symbol SubRegIndex RegMask;
    /// A result: a register.
    1 Def, def = true: Register;
    /// A source with a class: a register, none, or a stack object that stands for its base register.
    2 Use, def = false: Register NoRegister Frame;
    /// A number: an integer, a symbol or a sub-register index.
    3 Imm, def = false: Immediate Symbol SubRegIndex;
    /// A source with a class and an operand type of the target's own: a register or a constant.
    4 UseOrImm, def = false: Register NoRegister Frame Immediate Symbol;
    /// Where a branch or call goes: a block, a symbol or an offset.
    5 Label, def = false: Block Symbol Immediate;
    /// An `OptionalDefOperand`: a register or none.
    6 OptionalDef, def = true: Register NoRegister;
}

impl<'a, T: Target, const N: usize> TypedInst<'a, T, N> {
    #[doc(hidden)]
    #[inline]
    pub fn new<O>(opcode: O, operands: [Checked<'a, T>; N]) -> Self
    where
        T: Target<Opcode = O>,
        O: TargetEnum<Target = T>,
    {
        TypedInst { opcode, operands: operands.map(|operand| operand.0) }
    }

    /// Its opcode.
    #[inline]
    pub fn opcode(&self) -> T::Opcode {
        self.opcode
    }

    /// Its explicit operands, defs first.
    #[inline]
    pub fn operands(&self) -> &[Argument<'a>; N] {
        &self.operands
    }
}

#[doc(hidden)]
pub struct Checked<'a, T>(Argument<'a>, PhantomData<T>);

#[doc(hidden)]
#[inline]
pub fn checked<'a, const SLOT: u8, O, A>(_: O, operand: A) -> Checked<'a, O::Target>
where
    O: TargetEnum,
    A: IntoArgument<'a, O::Target>,
    SlotNumber<SLOT>: NumberedSlot<Slot: Accepts<A::Kind>>,
{
    let value = operand.into_value();
    let is_def = SlotNumber::<SLOT>::IS_DEF && value != Value::NoReg;
    Checked(Argument { value, is_def, is_undef: A::IS_UNDEF }, PhantomData)
}

#[doc(hidden)]
pub const fn slot_at<O: TargetEnum>(_: O, opcode: OpcodeId, position: usize) -> u8 {
    <O::Target>::TABLES.builder_slot(opcode, position)
}

/// How many operands the instruction must have if the user gave `given`.
#[doc(hidden)]
pub const fn operand_count<O: TargetEnum>(_: O, opcode: OpcodeId, given: usize) -> usize {
    let desc = <O::Target>::TABLES.inst(opcode);
    if desc.flags.contains(InstFlags::VARIADIC) && given > desc.num_operands() {
        given
    } else {
        desc.num_operands()
    }
}

macro_rules! arguments {
    ($($ty:ty: $kind:ident, |$operand:pat_param| $value:expr;)*) => {$(
        impl<'a, T: Target> IntoArgument<'a, T> for $ty {
            type Kind = kind::$kind;

            #[inline]
            fn into_value(self) -> Value<'a> {
                let $operand = self;
                $value
            }
        }
    )*};
}

arguments! {
    VirtReg: Register, |reg| Value::Virt(reg, SubRegId::NONE);
    Part<T::SubRegIdx>: Register, |Part(reg, index)| Value::Virt(reg, index.id());
    NoReg: NoRegister, |_| Value::NoReg;
    i64: Immediate, |value| Value::Imm(value);
    Symbol<'a>: Symbol, |symbol| Value::Symbol(symbol.0);
    BlockNumber: Block, |block| Value::Block(block.0);
    FrameIndex: Frame, |object| Value::FrameIndex(object.0);
}

impl<'a, T: Target, R: IntoArgument<'a, T, Kind = kind::Register>> IntoArgument<'a, T> for Undef<R> {
    type Kind = kind::Register;
    const IS_UNDEF: bool = true;

    #[inline]
    fn into_value(self) -> Value<'a> {
        self.0.into_value()
    }
}
