//! The words in which a function is described.

use std::fmt;
use std::marker::PhantomData;

use crate::ir::Block;
use crate::tables::{ClassId, PhysReg, RegMaskId, Target, TargetEnum};

/// Something that lives in a register or a spill slot. A function's values count from 0 as they are made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    /// The value with this number.
    #[inline]
    pub const fn new(number: u32) -> Self {
        Self(number)
    }

    /// Its number.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "v{}", self.0)
    }
}

/// An operand or a clobber of an instruction. The clobbers come last.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Constraint<T> {
    pub(super) untyped: Untyped,
    target: PhantomData<T>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Untyped {
    pub role: Role,
    pub refinements: Refinements,
    /// These three count only with their refinement.
    pub fixed: PhysReg,
    pub class: ClassId,
    pub tied_to: u32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub(super) struct Refinements: u8 {
        const FIXED = 1;
        const CLASS = 1 << 1;
        const TIED = 1 << 2;
        const EARLY = 1 << 3;
    }
}

impl Untyped {
    #[inline]
    pub fn fixed(self) -> Option<PhysReg> {
        self.refinements.contains(Refinements::FIXED).then_some(self.fixed)
    }

    #[inline]
    pub fn class(self) -> Option<ClassId> {
        self.refinements.contains(Refinements::CLASS).then_some(self.class)
    }

    #[inline]
    pub fn tied_to(self) -> Option<usize> {
        self.refinements.contains(Refinements::TIED).then_some(self.tied_to as usize)
    }

    #[inline]
    pub fn is_early(self) -> bool {
        self.refinements.contains(Refinements::EARLY)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Role {
    Read(Value),
    Write(Value),
    Scratch(ClassId),
    Clobber(PhysReg),
    ClobberAllBut(RegMaskId),
}

/// An operand that reads a value from a register of its class.
#[inline]
pub fn read<T: Target>(value: Value) -> Constraint<T> {
    Constraint::of(Role::Read(value))
}

/// An operand that writes a value to a register of its class, perhaps that of a source.
#[inline]
pub fn write<T: Target>(value: Value) -> Constraint<T> {
    Constraint::of(Role::Write(value))
}

/// An operand for the instruction's own use, which shares its register with no other.
#[inline]
pub fn scratch<T: Target>(class: T::RegClass) -> Constraint<T> {
    Constraint::of(Role::Scratch(class.id())).early()
}

/// The instruction destroys a register, and all that overlaps it. A source may still be there, and so
/// may a fixed result.
#[inline]
pub fn clobber<T: Target>(reg: T::Reg) -> Constraint<T> {
    Constraint::of(Role::Clobber(reg.id()))
}

/// The instruction is a call, which destroys every register but those of a `CalleeSavedRegs` record.
#[inline]
pub fn clobber_all_but<T: Target>(preserved: T::RegMask) -> Constraint<T> {
    Constraint::of(Role::ClobberAllBut(preserved.id()))
}

impl<T: Target> Constraint<T> {
    #[inline]
    fn of(role: Role) -> Self {
        let (fixed, class, tied_to) = Default::default();
        let untyped = Untyped { role, refinements: Refinements::empty(), fixed, class, tied_to };
        Self { untyped, target: PhantomData }
    }

    #[inline]
    fn with(mut self, refinement: Refinements, change: impl FnOnce(&mut Untyped)) -> Self {
        change(&mut self.untyped);
        self.untyped.refinements |= refinement;
        self
    }

    /// The operand is in this register, which must be of its class.
    #[inline]
    pub fn fixed(self, reg: T::Reg) -> Self {
        self.with(Refinements::FIXED, |operand| operand.fixed = reg.id())
    }

    /// The operand has this class in place of its value's, which must be of the same size.
    #[inline]
    pub fn in_class(self, class: T::RegClass) -> Self {
        self.with(Refinements::CLASS, |operand| operand.class = class.id())
    }

    /// The write goes to the register of the read at this position. If that value lives on, it is copied first.
    #[inline]
    pub fn tied_to(self, source: usize) -> Self {
        self.with(Refinements::TIED, |operand| operand.tied_to = source.try_into().unwrap_or(u32::MAX))
    }

    /// The write or clobber may happen before the sources are read, so no source but a tied one shares
    /// its register.
    #[inline]
    pub fn early(self) -> Self {
        self.with(Refinements::EARLY, |_| {})
    }
}

/// A way out of a block.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Edge<'a> {
    pub(super) to: Block,
    pub(super) arguments: &'a [Value],
    pub(super) weight: Option<u32>,
}

impl<'a> Edge<'a> {
    /// An edge to a block without parameters.
    #[inline]
    pub fn to(block: Block) -> Self {
        Self { to: block, arguments: &[], weight: None }
    }

    /// The edge with a value for each of the block's parameters. All are read before any is written.
    #[inline]
    pub fn passing(self, arguments: &'a [Value]) -> Self {
        Self { arguments, ..self }
    }

    /// How often the edge is taken, relative to the block's others. One without a weight counts as 1; if
    /// none has any, the allocator guesses from the loops.
    #[inline]
    pub fn weight(self, weight: u32) -> Self {
        Self { weight: Some(weight), ..self }
    }
}
