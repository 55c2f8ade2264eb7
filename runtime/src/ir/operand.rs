//! Operands: twelve bytes each, with no pointer in them.

use std::fmt;

use super::{Block, StackSlot, Text};
use crate::tables::{PhysReg, RegMaskId, SubRegId, VirtReg};

/// A virtual or a physical register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum AnyReg {
    /// A register that an allocator has yet to assign.
    Virt(VirtReg),
    /// A register of the machine.
    Phys(PhysReg),
}

impl From<VirtReg> for AnyReg {
    #[inline]
    fn from(reg: VirtReg) -> Self {
        Self::Virt(reg)
    }
}

impl From<PhysReg> for AnyReg {
    #[inline]
    fn from(reg: PhysReg) -> Self {
        Self::Phys(reg)
    }
}

/// What an [`Operand`] holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum OperandValue {
    /// A virtual register.
    Virt(VirtReg),
    /// A physical register.
    Phys(PhysReg),
    /// A register operand left empty: `$noreg`.
    NoReg,
    /// An integer.
    Imm(i64),
    /// A branch target, or the predecessor in a PHI.
    Block(Block),
    /// The address of a stack object.
    Slot(StackSlot),
    /// The registers that a call preserves; it clobbers all others.
    RegMask(RegMaskId),
    /// The index in a REG_SEQUENCE, INSERT_SUBREG, EXTRACT_SUBREG or SUBREG_TO_REG.
    SubRegIndex(SubRegId),
    /// A symbol by its plain name.
    Symbol(Text),
    /// Any other operand, in its MIR spelling: globals, metadata, constant-pool entries.
    Opaque(Text),
}

bitflags::bitflags! {
    /// How an instruction treats a register operand.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct OperandFlags: u8 {
        /// The register is written.
        const DEF = 1;
        /// The operand is not in the instruction's assembly.
        const IMPLICIT = 1 << 1;
        /// Nothing reads the value afterwards: `killed` on a use, `dead` on a definition.
        const LAST = 1 << 2;
        /// On a use, the value does not matter. On a partial definition, the other lanes do not.
        const UNDEF = 1 << 3;
        /// The register is written before the sources are read, so it shares a register with none.
        const EARLY_CLOBBER = 1 << 4;
        /// An allocator chose this physical register, and a later pass may choose another.
        const RENAMABLE = 1 << 5;
        /// The value comes from earlier in the same bundle.
        const INTERNAL = 1 << 6;
        /// The use is for the debugger alone.
        const DEBUG = 1 << 7;
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tag {
    Virt,
    Phys,
    RegMask,
    NoReg,
    Imm,
    Block,
    Slot,
    SubRegIndex,
    Symbol,
    Opaque,
}

/// An operand of an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operand {
    value: u32,
    /// The high half of an immediate, or the distance from a register to the operand tied to it.
    extra: i32,
    /// A register's sub-register index, or an immediate's comment.
    detail: u16,
    tag: Tag,
    flags: OperandFlags,
}

impl Operand {
    /// `$noreg`.
    pub const NO_REG: Self = Self::new(OperandValue::NoReg);

    /// An operand without flags; a register is read.
    #[inline]
    pub const fn new(value: OperandValue) -> Self {
        let (tag, value, extra) = match value {
            OperandValue::Virt(reg) => (Tag::Virt, reg.index() as u32, 0),
            OperandValue::Phys(reg) => (Tag::Phys, reg.index() as u32, 0),
            OperandValue::NoReg => (Tag::NoReg, 0, 0),
            OperandValue::Imm(value) => (Tag::Imm, value as u32, (value >> 32) as i32),
            OperandValue::Block(block) => (Tag::Block, block.0, 0),
            OperandValue::Slot(slot) => (Tag::Slot, slot.0, 0),
            OperandValue::RegMask(mask) => (Tag::RegMask, mask.index() as u32, 0),
            OperandValue::SubRegIndex(index) => (Tag::SubRegIndex, index.index() as u32, 0),
            OperandValue::Symbol(text) => (Tag::Symbol, text.0, 0),
            OperandValue::Opaque(text) => (Tag::Opaque, text.0, 0),
        };
        Self { value, extra, detail: 0, tag, flags: OperandFlags::empty() }
    }

    /// Reads a register.
    #[inline]
    pub fn read(reg: impl Into<AnyReg>) -> Self {
        Self::new(match reg.into() {
            AnyReg::Virt(reg) => OperandValue::Virt(reg),
            AnyReg::Phys(reg) => OperandValue::Phys(reg),
        })
    }

    /// Writes a register.
    #[inline]
    pub fn def(reg: impl Into<AnyReg>) -> Self {
        Self::read(reg).with(OperandFlags::DEF)
    }

    /// Reads a register implicitly.
    #[inline]
    pub fn implicit_read(reg: impl Into<AnyReg>) -> Self {
        Self::read(reg).with(OperandFlags::IMPLICIT)
    }

    /// Writes a register implicitly.
    #[inline]
    pub fn implicit_def(reg: impl Into<AnyReg>) -> Self {
        Self::def(reg).with(OperandFlags::IMPLICIT)
    }

    /// An integer.
    #[inline]
    pub const fn imm(value: i64) -> Self {
        Self::new(OperandValue::Imm(value))
    }

    /// A block.
    #[inline]
    pub const fn block(block: Block) -> Self {
        Self::new(OperandValue::Block(block))
    }

    /// The address of a stack object.
    #[inline]
    pub const fn slot(slot: StackSlot) -> Self {
        Self::new(OperandValue::Slot(slot))
    }

    /// The operand with these flags added.
    #[inline]
    #[must_use]
    pub fn with(mut self, flags: OperandFlags) -> Self {
        self.flags |= flags;
        self
    }

    /// The operand with these flags removed.
    #[inline]
    #[must_use]
    pub fn without(mut self, flags: OperandFlags) -> Self {
        self.flags -= flags;
        self
    }

    /// The operand naming this part of its virtual register.
    #[inline]
    #[must_use]
    pub fn with_sub_reg(mut self, index: SubRegId) -> Self {
        self.set_sub_reg(index);
        self
    }

    /// The operand without its tie, fit to stand in another instruction.
    #[inline]
    #[must_use]
    pub fn untied(mut self) -> Self {
        self.set_tie_distance(0);
        self
    }

    /// What the operand holds.
    #[inline]
    pub fn value(self) -> OperandValue {
        let index = self.value as usize;
        match self.tag {
            Tag::Virt => OperandValue::Virt(VirtReg::new(index)),
            Tag::Phys => OperandValue::Phys(PhysReg::new(index)),
            Tag::NoReg => OperandValue::NoReg,
            Tag::Imm => OperandValue::Imm(i64::from(self.extra) << 32 | i64::from(self.value)),
            Tag::Block => OperandValue::Block(Block(self.value)),
            Tag::Slot => OperandValue::Slot(StackSlot(self.value)),
            Tag::RegMask => OperandValue::RegMask(RegMaskId::new(index)),
            Tag::SubRegIndex => OperandValue::SubRegIndex(SubRegId::new(index)),
            Tag::Symbol => OperandValue::Symbol(Text(self.value)),
            Tag::Opaque => OperandValue::Opaque(Text(self.value)),
        }
    }

    /// Whether the operand is a virtual or physical register; `$noreg` is neither.
    #[inline]
    pub fn is_reg(self) -> bool {
        matches!(self.tag, Tag::Virt | Tag::Phys)
    }

    /// Whether the operand is a register or a register mask.
    #[inline]
    pub fn affects_regs(self) -> bool {
        matches!(self.tag, Tag::Virt | Tag::Phys | Tag::RegMask)
    }

    /// The register, if it is one.
    #[inline]
    pub fn reg(self) -> Option<AnyReg> {
        self.virt().map(AnyReg::Virt).or(self.phys().map(AnyReg::Phys))
    }

    /// The virtual register, if it is one.
    #[inline]
    pub fn virt(self) -> Option<VirtReg> {
        (self.tag == Tag::Virt).then(|| VirtReg::new(self.value as usize))
    }

    /// The physical register, if it is one.
    #[inline]
    pub fn phys(self) -> Option<PhysReg> {
        (self.tag == Tag::Phys).then(|| PhysReg::new(self.value as usize))
    }

    /// The integer, if it is one.
    #[inline]
    pub fn as_imm(self) -> Option<i64> {
        if let OperandValue::Imm(value) = self.value() { Some(value) } else { None }
    }

    /// The block, if it is one.
    #[inline]
    pub fn as_block(self) -> Option<Block> {
        (self.tag == Tag::Block).then_some(Block(self.value))
    }

    /// The stack object, if it is one.
    #[inline]
    pub fn as_slot(self) -> Option<StackSlot> {
        (self.tag == Tag::Slot).then_some(StackSlot(self.value))
    }

    /// The register mask, if it is one.
    #[inline]
    pub fn as_reg_mask(self) -> Option<RegMaskId> {
        (self.tag == Tag::RegMask).then(|| RegMaskId::new(self.value as usize))
    }

    /// The sub-register index, if the operand itself is one.
    #[inline]
    pub fn as_sub_reg_index(self) -> Option<SubRegId> {
        (self.tag == Tag::SubRegIndex).then(|| SubRegId::new(self.value as usize))
    }

    /// The part of a virtual register that the operand names; `NONE` for all of it.
    #[inline]
    pub fn sub_reg(self) -> SubRegId {
        debug_assert!(self.tag != Tag::Imm || self.detail == 0, "an immediate has no sub-register");
        SubRegId::new(self.detail.into())
    }

    /// The operand's flags; empty unless it is a register or `$noreg`.
    #[inline]
    pub fn flags(self) -> OperandFlags {
        self.flags
    }

    /// Whether the operand has any of these flags.
    #[inline]
    pub fn has(self, flags: OperandFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether the operand writes its register.
    #[inline]
    pub fn is_def(self) -> bool {
        self.has(OperandFlags::DEF)
    }

    /// Whether the operand is a register that is not written. It may be `undef`.
    #[inline]
    pub fn is_use(self) -> bool {
        self.is_reg() && !self.is_def()
    }

    /// Whether the operand is implicit.
    #[inline]
    pub fn is_implicit(self) -> bool {
        self.has(OperandFlags::IMPLICIT)
    }

    /// Whether the operand is `undef`.
    #[inline]
    pub fn is_undef(self) -> bool {
        self.has(OperandFlags::UNDEF)
    }

    /// Whether the operand is an early-clobber definition.
    #[inline]
    pub fn is_early_clobber(self) -> bool {
        self.has(OperandFlags::EARLY_CLOBBER)
    }

    /// Whether the operand is a `killed` use.
    #[inline]
    pub fn is_kill(self) -> bool {
        self.has(OperandFlags::LAST) && !self.is_def()
    }

    /// Whether the operand is a `dead` definition.
    #[inline]
    pub fn is_dead(self) -> bool {
        self.flags.contains(OperandFlags::LAST | OperandFlags::DEF)
    }

    /// Whether the register's value from before the instruction matters: a real use, or a partial
    /// definition that keeps the other lanes.
    #[inline]
    pub fn reads(self) -> bool {
        self.is_reg()
            && !self.has(OperandFlags::UNDEF | OperandFlags::INTERNAL | OperandFlags::DEBUG)
            && (!self.is_def() || self.detail != 0)
    }

    /// Whether the operand must get the same register as another.
    #[inline]
    pub fn is_tied(self) -> bool {
        self.is_reg() && self.extra != 0
    }

    /// Whether what is known to be a register has a tie or names a sub-register.
    #[inline]
    pub(crate) fn is_tied_or_partial(self) -> bool {
        self.extra as u32 | u32::from(self.detail) != 0
    }

    /// The index of the operand that this one is tied to, given its own. Both ends know the other.
    #[inline]
    pub fn tied_to(self, own_index: usize) -> Option<usize> {
        self.is_tied().then(|| own_index.wrapping_add_signed(self.extra as isize))
    }

    /// Replaces the register, keeping the flags, the tie and the sub-register index.
    #[inline]
    pub fn set_reg(&mut self, reg: impl Into<AnyReg>) {
        let new = Self::read(reg);
        (self.tag, self.value) = (new.tag, new.value);
    }

    /// Changes the part of the register that the operand names.
    #[inline]
    pub fn set_sub_reg(&mut self, index: SubRegId) {
        self.detail = index.index() as u16;
    }

    /// Sets or clears flags.
    #[inline]
    pub fn set(&mut self, flags: OperandFlags, on: bool) {
        self.flags.set(flags, on);
    }

    #[inline]
    pub(super) fn set_tie_distance(&mut self, distance: isize) {
        if self.is_reg() {
            self.extra = distance as i32;
        }
    }

    /// The number of the comment that MIR text had after an immediate; 0 for none.
    #[inline]
    pub(crate) fn comment(self) -> u16 {
        if self.tag == Tag::Imm { self.detail } else { 0 }
    }

    #[inline]
    pub(crate) fn with_comment(mut self, comment: u16) -> Self {
        debug_assert!(self.tag == Tag::Imm, "only immediates have comments");
        self.detail = comment;
        self
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?}", self.value())?;
        if self.is_reg() && self.sub_reg() != SubRegId::NONE {
            write!(formatter, ".{:?}", self.sub_reg())?;
        }
        self.flags.iter_names().try_for_each(|(name, _)| write!(formatter, " {name}"))
    }
}
