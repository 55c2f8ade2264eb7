//! The stack frame.

use super::{Guarded, Template};
use crate::tables::storage::Lists;
use crate::tables::{ClassId, OpcodeId, PhysReg};

/// The records of `rules/Frames.td`.
pub struct FrameRules {
    /// `FrameRule`.
    pub shapes: &'static [Guarded<FrameRule>],
    /// `AddsConstant`.
    pub additions: &'static [Guarded<AddsConstant>],
    /// `PushRule`.
    pub pushes: &'static [Guarded<PushRule>],
    /// `SlotOffset`.
    pub offsets: &'static [Guarded<SlotOffset>],
    /// By opcode, each operand that an offset may follow, with the index of the rule. Empty without any rule.
    #[doc(hidden)]
    pub offsets_of_opcode: Lists<u8>,
}

/// A `FrameRule`.
#[derive(Debug)]
pub struct FrameRule {
    /// The registers that can hold an address.
    pub pointers: ClassId,
    /// The register in which a call leaves the return address.
    pub return_address: Option<PhysReg>,
    /// The bytes that a call pushes.
    pub return_address_bytes: u32,
    /// The frame pointer.
    pub frame_pointer: Option<PhysReg>,
    /// Where it points.
    pub frame_pointer_offset: i64,
    /// The register to which the caller's frame pointer goes, if not to the stack.
    pub frame_pointer_copy: Option<PhysReg>,
    /// Whether the stack has any alignment on entry.
    pub starts_aligned: bool,
    /// The base pointer.
    pub base_pointer: Option<PhysReg>,
    /// Aligns the stack pointer. It is given `$mask`, `$shift` and `$scratch`.
    pub realign: &'static [Template],
    /// Runs before all else.
    pub entry: &'static [Template],
    /// The pseudo-instruction before a call.
    pub call_start: Option<OpcodeId>,
    /// The one after it.
    pub call_end: Option<OpcodeId>,
    /// Whether the stack grows towards higher addresses.
    pub grows_up: bool,
    /// The bytes that a leaf may use without moving the stack pointer.
    pub red_zone: u64,
    /// The largest frame.
    pub max_bytes: u64,
}

/// An `AddsConstant`.
#[derive(Debug)]
pub struct AddsConstant {
    /// The least and the greatest constant.
    pub range: (i64, i64),
    /// Whether the source has to be copied to the destination first.
    pub is_in_place: bool,
    /// Whether the code names `$scratch`.
    pub needs_scratch: bool,
    /// Whether it turns a stack pointer that is no plain address into one.
    pub gives_address: bool,
    /// Registers that the code writes but leaves as they were.
    pub keeps: &'static [PhysReg],
    /// It is given `$dst`, `$src`, `$scratch`, `$imm` and `$negated`.
    pub code: &'static [Template],
}

/// A `PushRule`.
#[derive(Debug)]
pub struct PushRule {
    /// The class.
    pub class: ClassId,
    /// Saves `$src`.
    pub push: Template,
    /// Restores `$dst`.
    pub pop: Template,
}

/// A `SlotOffset`.
#[derive(Debug)]
pub struct SlotOffset {
    /// The least and the greatest offset.
    pub range: (i64, i64),
    /// What the offset is a multiple of.
    pub step: u32,
    /// How many operands after the slot it stands.
    pub distance: u8,
}

impl FrameRules {
    /// The rules for the offset from a slot that is operand number `slot` of `opcode`.
    #[inline]
    pub fn offsets_from(
        &self,
        opcode: OpcodeId,
        slot: usize,
    ) -> impl Iterator<Item = &'static Guarded<SlotOffset>> {
        let row = if self.offsets.is_empty() { &[] } else { self.offsets_of_opcode.get(opcode.index()) };
        let found = row.as_chunks().0.iter().filter(move |[position, _]| usize::from(*position) == slot);
        found.map(|&[_, rule]| &self.offsets[usize::from(rule)])
    }
}

impl SlotOffset {
    /// Whether the operand can hold an offset.
    #[inline]
    pub fn holds(&self, offset: i64) -> bool {
        (self.range.0..=self.range.1).contains(&offset)
            && (self.step == 1 || offset % i64::from(self.step) == 0)
    }
}
