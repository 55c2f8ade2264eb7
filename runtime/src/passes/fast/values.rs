//! What the allocator knows of each virtual register.

use std::ops::{Index, IndexMut};

use super::crossing::Unstored;
use crate::ir::{AnyReg, Body, StackSlot};
use crate::passes::Selection;
use crate::tables::{ClassId, PhysReg, VirtReg};

#[derive(Default)]
pub(super) struct Values {
    all: Vec<Value>,
    /// One more than the index of a value's slot; 0 if it has none. As long as the values that have one need.
    slots: Vec<u32>,
}

/// Sixteen bytes, as the walk's time goes to fetching these.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub class: ClassId,
    /// Its register at the point that the walk has reached, if it is live there.
    pub reg: MaybeReg,
    /// The physical register that it is copied from, directly or not.
    pub hint: MaybeReg,
    /// This run assigns it.
    pub is_selected: bool,
    /// Some block is known to read it before writing it.
    pub crosses_blocks: bool,
    /// It is reloaded further down, so its definition has to store it.
    pub is_reloaded: bool,
    /// The definition that the walk has reached last.
    pub last: Unstored,
}

/// An `Option<PhysReg>` in two bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MaybeReg(u16);

impl MaybeReg {
    pub const NONE: Self = Self(u16::MAX);

    #[inline]
    pub fn get(self) -> Option<PhysReg> {
        (self != Self::NONE).then(|| PhysReg::new(self.0.into()))
    }
}

impl From<PhysReg> for MaybeReg {
    #[inline]
    fn from(reg: PhysReg) -> Self {
        Self(reg.index() as u16)
    }
}

impl From<Option<PhysReg>> for MaybeReg {
    #[inline]
    fn from(reg: Option<PhysReg>) -> Self {
        reg.map_or(Self::NONE, Self::from)
    }
}

impl Values {
    pub fn reset(&mut self, body: &Body, selection: Selection) {
        self.all.clear();
        self.slots.clear();
        self.add_new(body);
        if selection.filter.is_some() {
            self.all.iter_mut().for_each(|value| value.is_selected = selection.accepts(value.class));
        }
        for (reg, notes) in body.noted_virt_regs() {
            if let Some(AnyReg::Phys(preferred)) = notes.preferred {
                self[reg].hint = preferred.into();
            }
        }
    }

    /// Makes an entry for each virtual register that has none yet.
    #[inline]
    pub fn add_new(&mut self, body: &Body) {
        self.all.extend(body.classes()[self.all.len()..].iter().map(|&class| Value {
            class,
            reg: MaybeReg::NONE,
            hint: MaybeReg::NONE,
            is_selected: true,
            crosses_blocks: false,
            is_reloaded: false,
            last: Unstored::NONE,
        }));
    }

    #[inline]
    pub fn slot(&self, value: VirtReg) -> Option<StackSlot> {
        self.slots.get(value.index())?.checked_sub(1).map(|index| StackSlot::new(index as usize))
    }

    #[inline]
    pub fn set_slot(&mut self, value: VirtReg, slot: StackSlot) {
        if self.slots.len() <= value.index() {
            self.slots.resize(value.index() + 1, 0);
        }
        self.slots[value.index()] = slot.index() as u32 + 1;
    }

    #[inline]
    pub fn as_slice(&self) -> &[Value] {
        &self.all
    }

    #[inline]
    pub fn as_mut_slice(&mut self) -> &mut [Value] {
        &mut self.all
    }
}

impl Index<VirtReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VirtReg) -> &Value {
        &self.all[reg.index()]
    }
}

impl IndexMut<VirtReg> for Values {
    #[inline]
    fn index_mut(&mut self, reg: VirtReg) -> &mut Value {
        &mut self.all[reg.index()]
    }
}
