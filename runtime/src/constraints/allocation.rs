//! The allocated function, in the caller's terms.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use super::lowering::Lowering;
use super::{Error, Fault};
use crate::analysis::RegisterUsage;
use crate::ir::{Block, Body, Operand};
use crate::tables::{OpcodeId, Target, TargetEnum};

/// An allocated function. It borrows its [`Allocator`](super::Allocator), and displays as a listing.
pub struct Allocation<'a, T: Target> {
    code: &'a Code<T>,
    body: &'a Body,
}

/// Something to emit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step<'a, T: Target> {
    /// One of the caller's instructions.
    Inst {
        /// Its tag.
        tag: u32,
        /// The register of each of its operands. Clobbers have none.
        regs: &'a [T::Reg],
    },
    /// A copy between registers of one size. Two tuples may overlap.
    Move {
        /// The register to write.
        to: T::Reg,
        /// The register to read.
        from: T::Reg,
    },
    /// A store.
    Spill {
        /// The memory to write.
        to: Slot,
        /// The register to read.
        from: T::Reg,
    },
    /// A load.
    Reload {
        /// The register to write.
        to: T::Reg,
        /// The memory to read.
        from: Slot,
    },
}

/// The memory of a spilled value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Slot {
    /// The offset in bytes from the start of its area. It is aligned as the value's class asks, but
    /// never beyond the stack's alignment.
    pub offset: u32,
    /// The number of bytes to move.
    pub bytes: u32,
    /// [`Slot::FRAME`], unless the class's `SpillRule` has a `StackID`, such as `"scalable-vector"`.
    pub area: &'static str,
}

impl Slot {
    /// The area on the ordinary stack.
    pub const FRAME: &'static str = "default";
}

/// What keeps its memory from one function to the next.
pub(super) struct Code<T: Target> {
    /// By block.
    ranges: Vec<Range<usize>>,
    steps: Vec<Stored<T>>,
    regs: Vec<T::Reg>,
    /// By stack object: its area and offset.
    slots: Vec<(u32, u32)>,
    areas: Vec<Area>,
}

#[derive(Clone, Copy)]
enum Stored<T: Target> {
    Inst { tag: u32, first: u32, count: u32 },
    Move { to: T::Reg, from: T::Reg },
    Access { is_load: bool, reg: T::Reg, slot: u32, bytes: u32 },
}

struct Area {
    name: &'static str,
    size: u32,
    alignment: u32,
}

impl<'a, T: Target> Allocation<'a, T> {
    /// The blocks, in the order in which they were started.
    #[inline]
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + use<'a, T> {
        self.body.layout().iter().copied()
    }

    /// The code of a block: all its instructions in their order, and what goes before each. A block that
    /// the function does not have has none.
    #[inline]
    pub fn steps(&self, block: Block) -> impl ExactSizeIterator<Item = Step<'a, T>> + use<'a, T> {
        let code = self.code;
        let range = code.ranges.get(block.index()).cloned().unwrap_or_default();
        code.steps[range].iter().map(move |&step| match step {
            Stored::Inst { tag, first, count } => {
                Step::Inst { tag, regs: &code.regs[first as usize..][..count as usize] }
            }
            Stored::Move { to, from } => Step::Move { to, from },
            Stored::Access { is_load, reg, slot, bytes } => {
                let (area, offset) = code.slots[slot as usize];
                let slot = Slot { offset, bytes, area: code.areas[area as usize].name };
                if is_load {
                    Step::Reload { to: reg, from: slot }
                } else {
                    Step::Spill { to: slot, from: reg }
                }
            }
        })
    }

    /// The bytes that the slots on the ordinary stack take. Saved registers are not counted.
    #[inline]
    pub fn frame_size(&self) -> u32 {
        self.area_size(Slot::FRAME)
    }

    /// The bytes that the slots of an area take, rounded up to the largest of their alignments.
    #[inline]
    pub fn area_size(&self, area: &str) -> u32 {
        let found = self.code.areas.iter().find(|other| other.name == area);
        found.map_or(0, |area| area.size.next_multiple_of(area.alignment))
    }

    /// The members of a class of which the code uses any part.
    pub fn used_regs(&self, class: T::RegClass) -> impl Iterator<Item = T::Reg> + use<T> {
        RegisterUsage::of(self.body).into_members(class.id()).map(T::Reg::from_id)
    }

    /// The callee-saved registers that the code destroys, which the caller has to save and restore.
    pub fn regs_to_save(&self) -> impl Iterator<Item = T::Reg> + use<T> {
        RegisterUsage::of(self.body).to_save(self.body).into_iter().map(T::Reg::from_id)
    }
}

impl<T: Target> fmt::Display for Allocation<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for block in self.blocks() {
            writeln!(out, "{block:?}:")?;
            for step in self.steps(block) {
                match step {
                    Step::Inst { tag, regs } => writeln!(out, "  #{tag} {regs:?}"),
                    Step::Move { to, from } => writeln!(out, "  {to} = {from}"),
                    Step::Spill { to, from } => writeln!(out, "  {}[{}] = {from}", to.area, to.offset),
                    Step::Reload { to, from } => writeln!(out, "  {to} = {}[{}]", from.area, from.offset),
                }?;
            }
        }
        Ok(())
    }
}

impl<T: Target> fmt::Debug for Allocation<'_, T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl<T: Target> Default for Code<T> {
    fn default() -> Self {
        Self { ranges: Vec::new(), steps: Vec::new(), regs: Vec::new(), slots: Vec::new(), areas: Vec::new() }
    }
}

impl<T: Target> Code<T> {
    pub fn read<'a>(&'a mut self, lowering: &'a Lowering) -> Result<Allocation<'a, T>, Error> {
        let body = &lowering.body;
        self.steps.clear();
        self.regs.clear();
        self.ranges.clear();
        self.ranges.resize(body.block_count(), 0..0);
        lay_out_slots(body, &mut self.slots, &mut self.areas);
        let reg = |operand: &Operand| T::Reg::from_id(operand.phys().expect("every operand is allocated"));
        let mut tagged = &lowering.tagged[..];
        for &block in body.layout() {
            let start = self.steps.len();
            for &inst in body.insts(block) {
                let operands = body.operands(inst);
                if let [next, rest @ ..] = tagged
                    && next.inst == inst
                {
                    tagged = rest;
                    let first = self.regs.len();
                    self.steps.push(Stored::Inst { tag: next.tag, first: first as u32, count: next.count });
                    self.regs.extend(operands[..next.count as usize].iter().map(reg));
                    if next.swapped != 0 {
                        self.regs.swap(first, first + next.swapped as usize);
                    }
                    continue;
                }
                match (body.opcode(inst), operands) {
                    (OpcodeId::COPY, [to, from, ..]) if !from.is_undef() => {
                        self.steps.push(Stored::Move { to: reg(to), from: reg(from) });
                    }
                    (OpcodeId::COPY | OpcodeId::KILL | OpcodeId::IMPLICIT_DEF, _) => {}
                    (_, [value, slot, bytes, ..])
                        if let (Some(slot), Some(bytes)) = (slot.as_slot(), bytes.as_imm()) =>
                    {
                        let (is_load, slot, bytes) = (value.is_def(), slot.index() as u32, bytes as u32);
                        self.steps.push(Stored::Access { is_load, reg: reg(value), slot, bytes });
                    }
                    (opcode, _) => {
                        return Err(unexpected(lowering, block, body.tables().opcode_name(opcode)));
                    }
                }
            }
            self.ranges[block.index()] = start..self.steps.len();
        }
        assert!(tagged.is_empty(), "the passes keep every instruction, in its order");
        Ok(Allocation { code: self, body })
    }
}

#[cold]
fn unexpected(lowering: &Lowering, block: Block, opcode: &str) -> Error {
    let reason = format!("a pass has added a {opcode}, which is no move, spill or reload");
    lowering.error(Fault::Refused, Some(block), None).because(reason)
}

fn lay_out_slots(body: &Body, slots: &mut Vec<(u32, u32)>, areas: &mut Vec<Area>) {
    areas.clear();
    slots.clear();
    slots.resize(body.frame.slot_count(), (0, 0));
    for (slot, object) in body.frame.objects() {
        let Cow::Borrowed(name) = object.stack_id else { unreachable!("spill rules name their areas") };
        let index = areas
            .iter()
            .position(|area| std::ptr::eq(area.name, name) || area.name == name)
            .unwrap_or_else(|| {
                areas.push(Area { name, size: 0, alignment: 1 });
                areas.len() - 1
            });
        let area = &mut areas[index];
        let offset = area.size.next_multiple_of(object.alignment);
        (area.size, area.alignment) = (offset + object.size as u32, area.alignment.max(object.alignment));
        slots[slot.index()] = (index as u32, offset);
    }
}
