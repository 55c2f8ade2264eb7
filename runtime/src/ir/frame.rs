//! The stack frame.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

use super::{StackSlot, Text};
use crate::tables::PhysReg;

/// Why a stack object exists.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum SlotKind {
    /// A local variable.
    Local,
    /// The place of a spilled register. Its address is never taken.
    Spill,
    /// An object whose size is known only at run time.
    VariableSized,
    /// An object at a given offset from the caller's stack pointer, such as an argument.
    Fixed {
        /// Nothing writes it while the function runs.
        immutable: bool,
    },
    /// An object that a pass has merged into another.
    Removed,
}

/// An object in the stack frame.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct StackObject {
    /// Why it exists.
    pub kind: SlotKind,
    /// Its size in bytes.
    pub size: u64,
    /// Its alignment in bytes.
    pub alignment: u32,
    /// Its offset from the caller's stack pointer, if it is fixed or the frame has been laid out.
    pub offset: i64,
    /// The kind of storage: `"default"`, or one that a spill rule names.
    pub stack_id: Cow<'static, str>,
    /// The address space of its accesses.
    pub address_space: u8,
    /// Its name in MIR text.
    pub name: Text,
    /// It holds a value for a fake use, so it keeps what is stored although nothing may load that.
    pub is_kept: bool,
}

impl StackObject {
    /// An object on the ordinary stack.
    #[inline]
    pub fn new(kind: SlotKind, size: u64, alignment: u32) -> Self {
        let stack_id = Cow::Borrowed("default");
        Self {
            kind,
            size,
            alignment,
            offset: 0,
            stack_id,
            address_space: 0,
            name: Text::NONE,
            is_kept: false,
        }
    }
}

/// A function's stack objects, and the facts that decide whether it has a frame pointer.
#[derive(Clone, Default, Debug)]
pub struct Frame {
    /// The largest alignment that anything in the frame wants, in bytes.
    pub max_alignment: u32,
    /// The function calls others.
    pub makes_calls: bool,
    /// The stack pointer moves by amounts that are not known at compile time.
    pub has_dynamic_stack: bool,
    /// Something needs the frame's address: a builtin that returns it, a stack map, an unwinder.
    pub needs_frame_address: bool,
    /// It calls a function such as `setjmp`, which can return again from any later point.
    pub returns_twice: bool,
    /// Once `prolog-epilog` has run, the bytes that the function adds to the stack, less any realignment.
    pub size: Option<u64>,
    /// The registers that `prolog-epilog` has saved.
    pub saved: Vec<PhysReg>,
    objects: Vec<StackObject>,
}

impl Frame {
    /// The `stack_id` of an object that lies at the stack pointer, for the arguments of a call.
    pub const OUTGOING: &'static str = "outgoing";

    /// Adds an object.
    #[inline]
    pub fn add(&mut self, object: StackObject) -> StackSlot {
        if !matches!(object.kind, SlotKind::Fixed { .. }) {
            self.max_alignment = self.max_alignment.max(object.alignment);
        }
        self.has_dynamic_stack |= object.kind == SlotKind::VariableSized;
        self.objects.push(object);
        StackSlot::new(self.objects.len() - 1)
    }

    /// The number of objects, removed ones included.
    #[inline]
    pub fn slot_count(&self) -> usize {
        self.objects.len()
    }

    /// The objects that have not been removed.
    pub fn objects(&self) -> impl Iterator<Item = (StackSlot, &StackObject)> {
        let all = self.objects.iter().enumerate().map(|(index, object)| (StackSlot::new(index), object));
        all.filter(|(_, object)| object.kind != SlotKind::Removed)
    }

    pub(super) fn clear(&mut self) {
        self.objects.clear();
        *self = Self { objects: std::mem::take(&mut self.objects), ..Self::default() };
    }
}

impl Index<StackSlot> for Frame {
    type Output = StackObject;

    #[inline]
    fn index(&self, slot: StackSlot) -> &StackObject {
        &self.objects[slot.index()]
    }
}

impl IndexMut<StackSlot> for Frame {
    #[inline]
    fn index_mut(&mut self, slot: StackSlot) -> &mut StackObject {
        &mut self.objects[slot.index()]
    }
}
