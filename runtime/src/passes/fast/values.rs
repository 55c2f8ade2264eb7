//! What the allocator knows of each virtual register.

use std::ops::{Index, IndexMut};

use crate::ir::{AnyReg, Body, OperandFlags, StackSlot};
use crate::passes::Selection;
use crate::tables::{ClassId, OpcodeId, PhysReg, VirtReg};

#[derive(Default)]
pub(super) struct Values(Vec<Value>);

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub class: ClassId,
    /// Its register at the point that the walk has reached, if it is live there.
    pub reg: MaybeReg,
    /// The physical register that it is copied from, directly or not.
    pub hint: MaybeReg,
    /// This run assigns it.
    pub is_selected: bool,
    /// Some block reads it before writing it.
    pub crosses_blocks: bool,
    /// It is reloaded further down, so its definition has to store it.
    pub is_reloaded: bool,
    /// While it has a register, its position in the list of live values.
    pub position: u16,
    /// During the survey, the last block that defined it; then, the last stretch that did.
    pub defined_in: u32,
    /// One more than the index of its slot; 0 if it has none.
    slot: u32,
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

impl Value {
    #[inline]
    pub fn slot(&self) -> Option<StackSlot> {
        self.slot.checked_sub(1).map(|index| StackSlot::new(index as usize))
    }

    #[inline]
    pub fn set_slot(&mut self, slot: StackSlot) {
        self.slot = slot.index() as u32 + 1;
    }
}

impl Values {
    pub fn survey(&mut self, body: &Body, selection: Selection) {
        self.0.clear();
        self.0.extend(body.classes().iter().map(|&class| Value {
            class,
            reg: MaybeReg::NONE,
            hint: MaybeReg::NONE,
            is_selected: selection.accepts(class),
            crosses_blocks: false,
            is_reloaded: false,
            position: 0,
            defined_in: 0,
            slot: 0,
        }));
        for (reg, notes) in body.noted_virt_regs() {
            if let Some(AnyReg::Phys(preferred)) = notes.preferred {
                self[reg].hint = preferred.into();
            }
        }
        // Blocks count down from the top, so that no stretch is taken for one of them.
        for (&block, stamp) in body.layout().iter().zip((0..u32::MAX).rev()) {
            for &inst in body.insts(block) {
                if body.is_debug(inst) {
                    continue;
                }
                let operands = body.operands(inst);
                let mut has_late_def = false;
                // Backwards, so that the results, which lead the list, are met after the sources.
                for (index, operand) in operands.iter().enumerate().rev() {
                    let Some(reg) = operand.virt() else { continue };
                    let value = &mut self[reg];
                    if operand.has(OperandFlags::DEF) && index > 0 {
                        has_late_def = true;
                        continue;
                    }
                    value.crosses_blocks |= value.defined_in != stamp && operand.reads();
                    if operand.is_def() && !has_late_def {
                        value.defined_in = stamp;
                    }
                }
                if has_late_def {
                    for (reg, def) in
                        operands.iter().filter(|it| it.is_def()).filter_map(|it| Some((it.virt()?, it)))
                    {
                        let value = &mut self[reg];
                        value.crosses_blocks |= value.defined_in != stamp && def.reads();
                        value.defined_in = stamp;
                    }
                }
                if body.opcode(inst) == OpcodeId::COPY
                    && let [def, source] = *operands
                    && let Some(reg) = def.virt()
                    && def.sub_reg().is_none()
                    && source.is_reg()
                    && source.sub_reg().is_none()
                {
                    self[reg].hint = match source.reg() {
                        Some(AnyReg::Phys(origin)) => origin.into(),
                        Some(AnyReg::Virt(origin)) => self[origin].hint,
                        None => MaybeReg::NONE,
                    };
                }
            }
        }
    }
}

impl Index<VirtReg> for Values {
    type Output = Value;

    #[inline]
    fn index(&self, reg: VirtReg) -> &Value {
        &self.0[reg.index()]
    }
}

impl IndexMut<VirtReg> for Values {
    #[inline]
    fn index_mut(&mut self, reg: VirtReg) -> &mut Value {
        &mut self.0[reg.index()]
    }
}
