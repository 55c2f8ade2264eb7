//! The walk over one block, and the code that it adds.

use super::Run;
use super::survey::{BlockSteps, Step, Traits};
use crate::ir::{Block, BlockFlags, Body, Inst, Operand, OperandFlags, StackSlot};
use crate::subtarget::SpillPlan;
use crate::tables::{InstFlags, OpcodeId, PhysReg, VirtReg};
use crate::{Error, ErrorKind, Place};

impl<'a> Run<'a> {
    pub(super) fn allocate_block(
        &mut self,
        body: &mut Body,
        outline: &BlockSteps,
        steps: &[Step],
    ) -> Result<(), Error> {
        let &BlockSteps { block, first_terminator, .. } = outline;
        let mut midway_exits = self.enter_from_below(body, block);
        let opens_with_label = steps.first().is_some_and(|step| step.traits.contains(Traits::GENERIC));
        let top = if opens_with_label { body.after_labels(block) } else { 0 };
        let needs_care = Traits::GENERIC | Traits::ODD | Traits::WRITES_MASK;
        let mut end = steps.len();
        while end > first_terminator + 1 {
            end -= 1;
            self.allocate_later_terminator(body, &steps[first_terminator..end], steps[end])?;
        }
        for position in (top..end).rev() {
            let step = steps[position];
            if step.traits.intersects(needs_care) || !midway_exits.is_empty() {
                self.allocate_carefully(body, block, step, position == first_terminator, &mut midway_exits)?;
            } else if !self.allocate_simple(body, step)? {
                self.allocate_general(body, step.inst, position == first_terminator)?;
            }
            if !step.traits.contains(Traits::COPY) || !self.drops_copy(body, step.inst) {
                self.state.code.push(step.inst);
            }
        }
        self.reload_all(body, block)?;
        for step in steps[..top].iter().rev() {
            self.locate_debug_values(body, step.inst);
            self.state.code.push(step.inst);
        }
        self.leave_debug_values(body);
        for value in self.state.reloaded.drain(..) {
            self.state.values[value].is_reloaded = false;
        }
        self.state.code.reverse();
        body.set_insts(block, &self.state.code);
        Ok(())
    }

    #[inline(never)]
    fn allocate_carefully(
        &mut self,
        body: &mut Body,
        block: Block,
        step: Step,
        is_terminator: bool,
        midway_exits: &mut BlockFlags,
    ) -> Result<(), Error> {
        let inst = step.inst;
        if body.is_debug(inst) {
            self.locate_debug_values(body, inst);
            return Ok(());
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
        if step.traits.contains(Traits::WRITES_MASK) && !is_terminator {
            self.reload_under_new_mask(body, inst)?;
        }
        if body.opcode(inst) == OpcodeId::FAKE_USE {
            self.satisfy_fake_use(body, inst);
        }
        if step.traits.intersects(Traits::GENERIC | Traits::ODD) || !self.allocate_simple(body, step)? {
            self.allocate_general(body, inst, is_terminator)?;
        }
        if !exit.is_empty() {
            self.start_stretch();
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
        self.stretch = 0;
        let mut flags = BlockFlags::empty();
        for edge in body.successors(block) {
            flags |= body.block_flags(edge.to);
            if body.block_flags(edge.to).contains(BlockFlags::LANDING_PAD) {
                continue;
            }
            for live_in in body.live_ins(edge.to) {
                let units = self.tables.units(live_in.reg).iter().zip(self.tables.unit_lanes(live_in.reg));
                for (&unit, _) in units.filter(|(_, lanes)| lanes.is_empty() || lanes.overlaps(live_in.lanes))
                {
                    self.state.registers.fix_unit(unit);
                }
            }
        }
        if !body.successors(block).is_empty() {
            self.start_stretch();
        }
        flags & (BlockFlags::LANDING_PAD | BlockFlags::INLINE_ASM_TARGET)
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

    fn start_stretch(&mut self) {
        self.stretch_count += 1;
        self.stretch = self.stretch_count;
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

    /// Whether an allocated copy does nothing and can go. One that still tells of liveness becomes a KILL.
    #[inline]
    fn drops_copy(&mut self, body: &mut Body, inst: Inst) -> bool {
        let [def, source, ref implicit @ ..] = *body.operands(inst) else { return false };
        if def.phys().is_none() || def.phys() != source.phys() {
            return false;
        }
        self.state.counts.removed_copies += 1;
        let is_silent = implicit.is_empty() && !source.is_undef();
        if !is_silent {
            body.set_opcode(inst, OpcodeId::KILL);
        }
        is_silent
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

    /// Notes that the walk has reached a definition of a value, and says whether it has to be stored.
    #[inline(always)]
    pub(super) fn reach_definition(&mut self, value: VirtReg) -> bool {
        let value = &mut self.state.values[value];
        let is_live_out = value.crosses_blocks && self.stretch != 0 && value.defined_in != self.stretch;
        value.defined_in = self.stretch;
        std::mem::take(&mut value.is_reloaded) || is_live_out
    }

    /// Stores a value after the instruction at hand.
    #[inline(never)]
    pub(super) fn store(
        &mut self,
        body: &mut Body,
        value: VirtReg,
        reg: PhysReg,
        kills: bool,
        at: Inst,
    ) -> Result<(), Error> {
        let (plan, slot) = self.slot(body, value, at.into())?;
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
        let value = &mut self.state.values[value];
        let Some(plan) = &self.machine.class(value.class).spill else {
            return Err(Error::new(body, place, ErrorKind::CannotSpill(value.class)));
        };
        let slot = value.slot().unwrap_or_else(|| plan.new_slot(body));
        value.set_slot(slot);
        Ok((plan, slot))
    }
}

/// The kind of successor that an instruction other than a terminator can lead to.
fn exit_kind(body: &Body, inst: Inst) -> BlockFlags {
    let mut kind = BlockFlags::empty();
    kind.set(BlockFlags::LANDING_PAD, body.inst_flags(inst).contains(InstFlags::CALL));
    kind.set(BlockFlags::INLINE_ASM_TARGET, body.opcode(inst) == OpcodeId::INLINEASM_BR);
    kind
}
