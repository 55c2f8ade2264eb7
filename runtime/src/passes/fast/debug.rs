//! Debug values and fake uses. Neither ever causes a reload, and debug values change no code at all.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Run, State};
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::passes::debug_values::{clobbers, make_unknown, point_at_slot};
use crate::tables::{PhysReg, SubRegId, VirtReg};

/// How far below its definition a dead value is still looked for in its register.
const MAX_DISTANCE: usize = 64;

/// Debug operands whose value was in no register when the walk passed them.
#[derive(Default)]
pub(super) struct DebugUses {
    /// Waiting for a definition further up in the block.
    waiting: FxHashMap<VirtReg, SmallVec<[DebugUse; 1]>>,
    /// In their slot, if they turn out to have one. Making one now would change the frame.
    in_slots: Vec<(VirtReg, DebugUse)>,
    /// Likewise, if they turn out to cross blocks.
    from_above: Vec<(VirtReg, DebugUse)>,
}

#[derive(Clone, Copy)]
struct DebugUse {
    inst: Inst,
    operand: usize,
    /// The length of the block's code when the walk got here.
    code_length: usize,
}

impl DebugUses {
    #[inline]
    pub fn is_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn reset(&mut self) {
        self.waiting.clear();
        self.in_slots.clear();
        self.from_above.clear();
    }
}

impl Run<'_> {
    pub(super) fn locate_debug_values(&mut self, body: &mut Body, inst: Inst) {
        for operand in 0..body.operands(inst).len() {
            let Some(value) = self.selected(body.operands(inst)[operand]) else { continue };
            let debug_use = DebugUse { inst, operand, code_length: self.state.code.len() };
            match self.state.values[value].reg.get() {
                Some(reg) => self.point_at_register(body, debug_use, reg),
                None => self.state.debug.waiting.entry(value).or_default().push(debug_use),
            }
        }
    }

    /// Settles the debug operands that were waiting for this definition.
    #[inline(always)]
    pub(super) fn define_debug_values(
        &mut self,
        body: &mut Body,
        value: VirtReg,
        reg: PhysReg,
        is_stored: bool,
    ) {
        if self.state.debug.is_waiting() {
            self.settle_waiting(body, value, reg, is_stored);
        }
    }

    #[inline(never)]
    fn settle_waiting(&mut self, body: &mut Body, value: VirtReg, reg: PhysReg, is_stored: bool) {
        for debug_use in self.state.debug.waiting.remove(&value).unwrap_or_default() {
            let between = &self.state.code[debug_use.code_length..];
            let clobbers = |&operand: &Operand| clobbers(self.tables, operand, reg);
            if between.len() <= MAX_DISTANCE
                && !between.iter().any(|&inst| body.operands(inst).iter().any(clobbers))
            {
                self.point_at_register(body, debug_use, reg);
            } else if is_stored {
                self.state.debug.in_slots.push((value, debug_use));
            } else {
                make_unknown(body, debug_use.inst, debug_use.operand);
            }
        }
    }

    /// Settles the debug operands whose value comes from another block.
    #[inline]
    pub(super) fn leave_debug_values(&mut self) {
        let DebugUses { waiting, from_above, .. } = &mut self.state.debug;
        if !waiting.is_empty() {
            for (value, debug_uses) in std::mem::take(waiting) {
                from_above.extend(debug_uses.into_iter().map(|debug_use| (value, debug_use)));
            }
        }
    }

    pub(super) fn finish_debug_values(&mut self, body: &mut Body) {
        let State { debug, values, .. } = &*self.state;
        let stored = debug.in_slots.iter().map(|&(value, debug_use)| (values.slot(value), debug_use));
        let crossing = debug.from_above.iter().map(|&(value, debug_use)| {
            (values.slot(value).filter(|_| values[value].crosses_blocks), debug_use)
        });
        for (slot, DebugUse { inst, operand, .. }) in stored.chain(crossing) {
            match slot {
                Some(slot) => point_at_slot(body, inst, operand, slot),
                None => make_unknown(body, inst, operand),
            }
        }
    }

    fn point_at_register(&self, body: &mut Body, DebugUse { inst, operand, .. }: DebugUse, reg: PhysReg) {
        let place = &mut body.operands_mut(inst)[operand];
        match self.tables.sub_reg(reg, place.sub_reg()) {
            Some(part) => {
                place.set_reg(part);
                place.set_sub_reg(SubRegId::NONE);
                place.set(OperandFlags::LAST, false);
            }
            None => make_unknown(body, inst, operand),
        }
    }

    /// Drops the operands of a FAKE_USE that are in no register anyway, and keeps their values in their slots.
    pub(super) fn satisfy_fake_use(&mut self, body: &mut Body, inst: Inst) {
        let mut kept = SmallVec::<[Operand; 2]>::new();
        for &operand in body.operands(inst) {
            let is_in_slot = |&value: &VirtReg| {
                let value = &self.state.values[value];
                value.reg.get().is_none()
                    && operand.is_use()
                    && self.machine.class(value.class).spill.is_some()
            };
            match self.selected(operand).filter(is_in_slot) {
                Some(value) => self.require_store(value),
                None => kept.push(operand),
            }
        }
        body.replace_inst(inst, body.opcode(inst), &kept);
    }
}
