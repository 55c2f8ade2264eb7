//! The walk over one block, and the code that it adds.

use std::ops::Range;

use super::registers::{Holder, writes_mask};
use super::simple::{self, Definition, Setting, Stop, is_identity};
use super::{Run, State};
use crate::analysis::Exit;
use crate::ir::{Block, BlockFlags, Body, Inst, Operand, OperandFlags, StackSlot};
use crate::subtarget::SpillPlan;
use crate::tables::{InstFlags, OpcodeId, PhysReg, SubRegId, VirtReg};
use crate::{Error, ErrorKind, Place};

impl<'a> Run<'a> {
    pub(super) fn allocate_block(
        &mut self,
        body: &mut Body,
        block: Block,
        mut first_terminator: usize,
    ) -> Result<(), Error> {
        self.block = block;
        let mut midway_exits = self.enter_from_below(body, block);
        let top = body.after_labels(block);
        let mut end = body.insts(block).len();
        while end > first_terminator + 1 {
            end -= 1;
            self.allocate_later_terminator(body, block, first_terminator..end)?;
        }
        while end > top {
            let stop = if midway_exits.is_empty() {
                self.allocate_simple(body, block, top..end)
            } else {
                Some((end - 1 - top, Stop::Declined))
            };
            let Some((offset, stop)) = stop else { break };
            end = top + offset;
            let inst = body.insts(block)[end];
            match stop {
                Stop::Defined(definition) => self.follow_definition(body, inst, definition)?,
                Stop::Declined => {
                    let is_terminator = end == first_terminator;
                    if let Err(error) =
                        self.allocate_carefully(body, block, inst, is_terminator, &mut midway_exits)
                    {
                        let added = self.loosen(body, end, error)?;
                        (end, first_terminator) = (end + added + 1, first_terminator + added);
                        continue;
                    }
                }
            }
            if body.opcode(inst) != OpcodeId::COPY || !drops_copy(body, inst) {
                self.state.code.push(inst);
            } else {
                self.state.counts.removed_copies += 1;
            }
        }
        self.reload_all(body, block)?;
        for position in (0..top).rev() {
            let inst = body.insts(block)[position];
            self.locate_debug_values(body, inst);
            self.state.code.push(inst);
        }
        self.leave_debug_values();
        self.note_crossings();
        self.state.crossings.leave_block(&self.state.code);
        self.state.code.reverse();
        body.set_insts(block, &self.state.code);
        Ok(())
    }

    #[inline]
    fn allocate_simple(
        &mut self,
        body: &mut Body,
        block: Block,
        positions: Range<usize>,
    ) -> Option<(usize, Stop)> {
        let State { values, registers, code, crossings, debug, counts, .. } = &mut *self.state;
        let setting = Setting { machine: self.machine, reports_definitions: debug.is_waiting() };
        let length_with_copies = code.len() + positions.len();
        let stop = simple::allocate(
            &setting,
            body.code_mut(block, positions),
            values.as_mut_slice(),
            registers,
            crossings,
            code,
        );
        let left = stop.as_ref().map_or(0, |(position, _)| position + 1);
        counts.removed_copies += (length_with_copies - left - code.len()) as u64;
        stop
    }

    fn follow_definition(
        &mut self,
        body: &mut Body,
        inst: Inst,
        definition: Definition,
    ) -> Result<(), Error> {
        let Definition { value, reg, is_live, is_stored, starts_tuple } = definition;
        if starts_tuple {
            body.push_operand(inst, Operand::implicit_def(reg));
        }
        if is_stored {
            self.store(body, value, reg, !is_live, inst.into())?;
        }
        self.define_debug_values(body, value, reg, is_stored);
        Ok(())
    }

    #[inline(never)]
    fn allocate_carefully(
        &mut self,
        body: &mut Body,
        block: Block,
        inst: Inst,
        is_terminator: bool,
        midway_exits: &mut BlockFlags,
    ) -> Result<(), Error> {
        if body.is_debug(inst) {
            self.locate_debug_values(body, inst);
            return Ok(());
        }
        if body.operands(inst).iter().any(|operand| operand.as_reg_mask().is_some()) {
            self.detach_partial_results(body, inst, is_terminator)?;
        }
        let exit = if is_terminator || midway_exits.is_empty() {
            BlockFlags::empty()
        } else {
            *midway_exits & exit_kind(body, inst)
        };
        if !exit.is_empty() {
            *midway_exits -= exit;
            self.leave_midway(body, block, inst, exit)?;
        }
        let mut written = body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
        if !is_terminator && written.any(|reg| writes_mask(self.machine, reg)) {
            self.reload_under_new_mask(body, inst)?;
        }
        if body.opcode(inst) == OpcodeId::FAKE_USE {
            self.satisfy_fake_use(body, inst);
        }
        self.allocate_general(body, inst, is_terminator)?;
        if !exit.is_empty() {
            self.state.crossings.start_stretch(block, &self.state.code);
        }
        Ok(())
    }

    /// A call would clobber the other lanes of a tuple that it writes part of. So it writes a register
    /// of its own, and a copy below it writes the part.
    fn detach_partial_results(
        &mut self,
        body: &mut Body,
        call: Inst,
        is_terminator: bool,
    ) -> Result<(), Error> {
        for index in 0..body.operands(call).len() {
            let result = body.operands(call)[index];
            let Some(value) = self.selected(result).filter(|_| result.is_def() && result.reads()) else {
                continue;
            };
            if result.is_tied() || is_terminator {
                return Err(Error::invalid(
                    body,
                    call,
                    "this call cannot write part of a register; copy its result there",
                ));
            }
            let (tables, class) = (self.tables, body.class(value));
            let is_unused = |&reg: &PhysReg| {
                let mut named =
                    body.operands(call).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
                named.all(|other| !tables.overlaps(reg, other))
                    && tables.units(reg).iter().all(|&unit| self.holder(unit) != Holder::Fixed)
            };
            let mut parts =
                self.machine.class(class).order.iter().filter_map(|&it| tables.sub_reg(it, result.sub_reg()));
            let reg = parts
                .find(is_unused)
                .ok_or_else(|| Error::new(body, call, ErrorKind::NoFreeRegister(class)))?;
            let copy = body.new_copy(Operand::def(value).with_sub_reg(result.sub_reg()), Operand::read(reg));
            self.allocate_general(body, copy, false)?;
            if !drops_copy(body, copy) {
                self.state.code.push(copy);
            }
            let result = &mut body.operands_mut(call)[index];
            result.set_reg(reg);
            result.set_sub_reg(SubRegId::NONE);
            result.set(OperandFlags::LAST, false);
        }
        Ok(())
    }

    /// Reloads the values that come from other blocks. Debug instructions that open the block follow.
    #[inline]
    fn reload_all(&mut self, body: &mut Body, block: Block) -> Result<(), Error> {
        if self.state.registers.holds_any_value() {
            let live = self.live_values();
            live.iter().try_for_each(|&(value, _)| self.evict(body, value, block.into()))?;
            self.state.live = live;
        }
        Ok(())
    }

    /// Sets up the state at the end of a block, and gives the ways in which it is left from its middle.
    fn enter_from_below(&mut self, body: &Body, block: Block) -> BlockFlags {
        self.state.code.clear();
        self.state.registers.start_block();
        let mut flags = BlockFlags::empty();
        for edge in body.successors(block) {
            flags |= body.block_flags(edge.to);
            if body.live_ins(edge.to).is_empty() || !Exit::End(block).leads_to(body, edge.to) {
                continue;
            }
            for live_in in body.live_ins(edge.to) {
                live_in.units(self.tables).for_each(|unit| self.state.registers.fix_unit(unit));
            }
        }
        if !body.successors(block).is_empty() {
            self.state.crossings.start_stretch(block, &self.state.code);
        }
        flags & BlockFlags::ENTERED_MIDWAY
    }

    /// The virtual register of an operand, if this run assigns it.
    #[inline]
    pub(super) fn selected(&self, operand: Operand) -> Option<VirtReg> {
        operand.virt().filter(|&value| self.state.values[value].is_selected)
    }

    /// Makes the next definition up in the block store the value.
    #[inline]
    pub(super) fn require_store(&mut self, value: VirtReg) {
        self.state.values[value].is_reloaded = true;
        self.state.reloaded.push(value);
    }

    /// A reload moves only the active lanes, so it has to run under the same mask as the uses that it serves.
    fn reload_under_new_mask(&mut self, body: &mut Body, inst: Inst) -> Result<(), Error> {
        let live = self.live_values();
        for &(value, _) in &live {
            let class = self.machine.class(self.state.values[value].class);
            let is_result =
                body.operands(inst).iter().any(|operand| operand.is_def() && operand.virt() == Some(value));
            if class.is_per_lane && class.spill.is_some() && !is_result {
                self.evict(body, value, inst.into())?;
            }
        }
        self.state.live = live;
        Ok(())
    }

    /// Frees a value's register from here up, and reloads it into that register for the code below.
    pub(super) fn evict(&mut self, body: &mut Body, value: VirtReg, place: Place) -> Result<(), Error> {
        let Some(reg) = self.state.values[value].reg.get() else { return Ok(()) };
        self.release(value, reg);
        let (plan, slot) = self.slot(body, value, place)?;
        self.require_store(value);
        let code = &mut self.state.code;
        let start = code.len();
        self.machine.reload(body, plan, Operand::def(reg).with(OperandFlags::RENAMABLE), slot.into(), code);
        code[start..].reverse();
        self.state.counts.reloads += 1;
        Ok(())
    }

    /// Stores a value after the instruction at hand.
    #[inline(never)]
    pub(super) fn store(
        &mut self,
        body: &mut Body,
        value: VirtReg,
        reg: PhysReg,
        kills: bool,
        place: Place,
    ) -> Result<(), Error> {
        let (plan, slot) = self.slot(body, value, place)?;
        let mut source = Operand::read(reg).with(OperandFlags::RENAMABLE);
        source.set(OperandFlags::LAST, kills);
        let code = &mut self.state.code;
        let start = code.len();
        self.machine.spill(body, plan, source, slot.into(), code);
        code[start..].reverse();
        self.state.counts.spills += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn slot(
        &mut self,
        body: &mut Body,
        value: VirtReg,
        place: Place,
    ) -> Result<(&'a SpillPlan, StackSlot), Error> {
        let class = self.state.values[value].class;
        let Some(plan) = &self.machine.class(class).spill else {
            return Err(Error::new(body, place, ErrorKind::CannotSpill(class)));
        };
        let slot = self.state.values.slot(value).unwrap_or_else(|| plan.new_slot(body));
        self.state.values.set_slot(value, slot);
        Ok((plan, slot))
    }
}

/// Whether an allocated copy does nothing and can go. One that still tells of liveness becomes a KILL.
#[inline]
fn drops_copy(body: &mut Body, copy: Inst) -> bool {
    let operands = body.operands(copy);
    if !is_identity(operands) {
        return false;
    }
    let is_silent = operands.len() == 2 && !operands[1].is_undef();
    if !is_silent {
        body.set_opcode(copy, OpcodeId::KILL);
    }
    is_silent
}

/// The kind of successor that an instruction other than a terminator can lead to.
fn exit_kind(body: &Body, inst: Inst) -> BlockFlags {
    let mut kind = BlockFlags::empty();
    kind.set(BlockFlags::LANDING_PAD, body.inst_flags(inst).contains(InstFlags::CALL));
    kind.set(BlockFlags::INLINE_ASM_TARGET, body.opcode(inst) == OpcodeId::INLINEASM_BR);
    kind
}
