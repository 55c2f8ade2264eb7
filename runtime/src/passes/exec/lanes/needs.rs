//! What a function has to keep in lanes, and which registers it leaves free for that.

use std::cmp::Reverse;

use crate::Machine;
use crate::ir::{Block, Body, Inst, OperandValue, StackSlot};
use crate::tables::rules::{FrameCondition, LaneSpills};
use crate::tables::{IdSet, InstFlags, PhysReg, Tables, UnitId};

/// The words to keep are numbered: those of the busiest slots first, the callee-saved registers last.
#[derive(Default)]
pub(super) struct Needs {
    pub words: usize,
    pub slots: Vec<StackSlot>,
    /// The spills and reloads.
    pub accesses: Vec<(Block, usize, StackSlot)>,
    /// The operands of debug instructions that name the slots.
    pub debug_uses: Vec<(Inst, usize)>,
    /// The callee-saved words that the function overwrites, and the copy of its caller's frame pointer.
    pub saved: Vec<PhysReg>,
    /// The returns and tail calls.
    pub exits: Vec<(Block, Inst)>,
    /// By slot; `None` for those of other kinds.
    uses: Vec<Option<SlotUse>>,
    /// The registers that are read, and those that are written.
    named: [IdSet<PhysReg>; 2],
    used: IdSet<UnitId>,
    written: IdSet<UnitId>,
    lost_in_calls: IdSet<UnitId>,
}

#[derive(Clone, Copy, Default)]
struct SlotUse {
    count: u32,
    first_word: usize,
}

impl Needs {
    pub fn may_have_any(body: &Body, machine: &Machine, rule: &LaneSpills) -> bool {
        !machine.callee_saved().is_empty()
            || frame_pointer_copy(machine).is_some()
            || body.frame.objects().any(|(_, object)| object.stack_id == rule.stack_id)
    }

    pub fn survey(&mut self, body: &Body, machine: &Machine, rule: &LaneSpills) {
        let tables = body.tables();
        self.slots.clear();
        self.slots.extend(body.frame.objects().filter(|it| it.1.stack_id == rule.stack_id).map(|it| it.0));
        self.uses.clear();
        self.uses.resize(body.frame.slot_count(), None);
        self.slots.iter().for_each(|slot| self.uses[slot.index()] = Some(SlotUse::default()));
        self.sweep(body);

        let units = |which: usize| self.named[which].iter().flat_map(|reg| tables.units(reg)).copied();
        self.used.clear();
        self.used.extend(units(0).chain(units(1)));
        self.written.clone_from(&self.lost_in_calls);
        self.written.extend(units(1));
        // The frame restores these two. Other reserved registers are written by inline assembly, or by a
        // callee of another convention.
        let pointers = [machine.stack_pointer(), frame_pointer(machine)];
        let is_saved = |&reg: &PhysReg| {
            tables.contains(rule.word, reg)
                && !pointers.contains(&Some(reg))
                && has_any(&self.written, tables, reg)
        };
        self.saved.clear();
        if !self.exits.is_empty() {
            self.saved.extend(machine.callee_saved().iter().copied().filter(is_saved));
            self.saved.extend(frame_pointer_copy(machine));
        }

        let word_bytes = tables.class_size(rule.word, machine.hw_mode()).spill_bytes.max(1);
        self.slots.sort_by_key(|slot| Reverse(self.uses[slot.index()].map(|it| it.count)));
        self.words = 0;
        for &slot in &self.slots {
            if let Some(SlotUse { count: 1.., first_word }) = &mut self.uses[slot.index()] {
                *first_word = self.words;
                // No register is as wide as the largest slot that a file can declare.
                self.words += body.frame[slot].size.min(u16::MAX.into()).div_ceil(word_bytes.into()) as usize;
            }
        }
        self.words += self.saved.len();
    }

    fn sweep(&mut self, body: &Body) {
        self.accesses.clear();
        self.debug_uses.clear();
        self.exits.clear();
        self.lost_in_calls.clear();
        self.named.iter_mut().for_each(IdSet::clear);
        for &block in body.layout() {
            self.named[0].extend(body.live_ins(block).iter().map(|live_in| live_in.reg));
            let last = body.insts(block).iter().copied().rfind(|&inst| !body.is_debug(inst));
            let exit = last.filter(|&last| body.inst_flags(last).contains(InstFlags::RETURN));
            self.exits.extend(exit.map(|exit| (block, exit)));
            for (position, &inst) in body.insts(block).iter().enumerate() {
                let is_debug = body.is_debug(inst);
                for (index, operand) in body.operands(inst).iter().enumerate() {
                    match operand.value() {
                        OperandValue::Phys(reg) if !is_debug => {
                            self.named[usize::from(operand.is_def())].insert(reg);
                        }
                        OperandValue::RegMask(mask) if exit != Some(inst) => {
                            self.lost_in_calls.insert_words(body.tables().mask_clobbered_units(mask));
                        }
                        OperandValue::Slot(slot) => match &mut self.uses[slot.index()] {
                            Some(_) if is_debug => self.debug_uses.push((inst, index)),
                            Some(slot_use) => {
                                slot_use.count += 1;
                                self.accesses.push((block, position, slot));
                            }
                            None => {}
                        },
                        _ => {}
                    }
                }
            }
        }
    }

    pub fn first_word(&self, slot: StackSlot) -> usize {
        self.uses[slot.index()].expect("the slot is kept in lanes").first_word
    }

    pub fn is_unused(&self, tables: &Tables, reg: PhysReg) -> bool {
        !has_any(&self.used, tables, reg)
    }

    pub fn survives_calls(&self, tables: &Tables, reg: PhysReg) -> bool {
        !has_any(&self.lost_in_calls, tables, reg)
    }
}

fn frame_pointer(machine: &Machine) -> Option<PhysReg> {
    machine.frame_rule()?.frame_pointer.filter(|_| machine.frame_is(FrameCondition::UsesFramePointer))
}

/// The register in which the prologue leaves the caller's frame pointer.
fn frame_pointer_copy(machine: &Machine) -> Option<PhysReg> {
    frame_pointer(machine).and(machine.frame_rule()?.frame_pointer_copy)
}

fn has_any(units: &IdSet<UnitId>, tables: &Tables, reg: PhysReg) -> bool {
    tables.units(reg).iter().any(|&unit| units.contains(unit))
}
