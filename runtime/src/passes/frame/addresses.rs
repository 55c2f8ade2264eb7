//! From stack slots to addresses.

use smallvec::SmallVec;

use super::Rules;
use super::emitter::Emitter;
use super::layout::Layout;
use super::survey::{Access, Site, Survey};
use crate::ir::{Body, Edits, Inst, InstMarks, Operand, OperandFlags, StackSlot};
use crate::tables::rules::SlotOffset;
use crate::tables::{ClassId, InstFlags, PhysReg};
use crate::{Error, ErrorKind};

/// A register, and an offset from it.
type Address = (PhysReg, i64);

/// An address that an instruction can hold.
#[derive(Clone, Copy)]
pub(super) struct Direct {
    base: PhysReg,
    /// The position of the operand for the offset, and its new value.
    offset: Option<(u8, i64)>,
}

/// Where a register waits while it holds an address.
#[derive(Clone, Copy)]
struct Aside {
    slot: StackSlot,
    address: Address,
    /// How far the stack pointer has moved for it.
    lowered: u64,
}

/// Works out which accesses fit their instructions. Gives the most that fail in any one instruction.
pub(super) fn plan(
    body: &Body,
    rules: Rules<'_>,
    layout: &Layout,
    survey: &mut Survey,
) -> Result<usize, Error> {
    let mut most = 0;
    for accesses in survey.accesses.chunk_by_mut(|a, b| a.site == b.site) {
        for access in &mut *accesses {
            access.direct =
                direct(body, rules, access.site.inst, access.operand, address(body, rules, layout, access)?);
        }
        most = most.max(accesses.iter().filter(|access| access.direct.is_none()).count());
    }
    Ok(most)
}

/// Replaces every slot, and the markers around calls. Gives the number of addresses that had to be computed.
pub(super) fn resolve(
    body: &mut Body,
    emitter: &mut Emitter<'_>,
    survey: &mut Survey,
    edits: &mut Edits,
) -> Result<u64, Error> {
    survey.accesses.retain(|access| {
        access.direct.inspect(|&direct| patch(body, access.site.inst, access.operand, direct)).is_none()
    });
    let mut cursor = None;
    for accesses in survey.accesses.chunk_by(|a, b| a.site == b.site).rev() {
        walk_back(body, emitter, &mut cursor, accesses[0].site);
        compute(body, emitter, accesses, edits)?;
    }

    let rules = emitter.rules;
    let markers_move = body.frame.has_dynamic_stack && !rules.frame.grows_up;
    cursor = None;
    for &(site, bytes) in survey.markers.iter().rev() {
        if markers_move && bytes > 0 {
            walk_back(body, emitter, &mut cursor, site);
            let alignment = emitter.layout.realignment.unwrap_or(rules.machine.stack_alignment());
            let bytes = u64::from(bytes).next_multiple_of(alignment.into());
            let (from, to) =
                if Some(body.opcode(site.inst)) == rules.frame.call_start { (0, bytes) } else { (bytes, 0) };
            emitter.code.clear();
            emitter.move_stack(body, from, to)?;
            emitter.code.iter().for_each(|&inst| edits.insert(site.block, site.position as usize, inst));
        }
        edits.remove(site.block, site.position as usize);
    }
    Ok(survey.accesses.len() as u64)
}

#[inline]
fn address(body: &Body, rules: Rules<'_>, layout: &Layout, access: &Access) -> Result<Address, Error> {
    let inst = access.site.inst;
    let slot = body.operands(inst)[access.operand].as_slot().expect("the survey found a slot here");
    // A tail call runs after the epilogue.
    if body.inst_flags(inst).contains(InstFlags::RETURN) {
        let entry = rules.offset_at(rules.frame.return_address_bytes.into());
        return Ok((rules.stack_pointer, body.frame[slot].offset.saturating_sub(entry)));
    }
    layout.address(body, rules, slot).map_err(|reason| Error::invalid(body, inst, reason))
}

/// The operand that holds the offset from a slot, its value, and the offsets that it can hold.
#[inline]
fn offset_operand(
    body: &Body,
    rules: Rules<'_>,
    inst: Inst,
    slot: usize,
) -> Option<(usize, i64, &'static SlotOffset)> {
    let mut offsets = body.tables().rules().frames.offsets_from(body.opcode(inst), slot);
    let rule = &offsets.find(|offset| rules.machine.holds(offset.when))?.rule;
    let position = slot + usize::from(rule.distance);
    Some((position, body.operands(inst).get(position)?.as_imm()?, rule))
}

fn base_class(body: &Body, rules: Rules<'_>, inst: Inst, slot: usize) -> Option<ClassId> {
    body.tables().operand_class(body.opcode(inst), slot, rules.machine.hw_mode())
}

#[inline]
fn direct(body: &Body, rules: Rules<'_>, inst: Inst, slot: usize, (base, offset): Address) -> Option<Direct> {
    if base_class(body, rules, inst, slot).is_some_and(|class| !body.tables().contains(class, base)) {
        return None;
    }
    // An instruction that writes its base must not be given the stack pointer.
    if body.tables().operands(body.opcode(inst)).get(slot).is_some_and(|operand| operand.tied_to().is_some())
    {
        return None;
    }
    let Some((position, own, rule)) = offset_operand(body, rules, inst, slot) else {
        let is_address = offset == 0 && rules.address_rules().next().is_none();
        return is_address.then_some(Direct { base, offset: None });
    };
    let sum = offset.checked_add(own).filter(|&sum| rule.holds(sum))?;
    Some(Direct { base, offset: Some((position as u8, sum)) })
}

#[inline]
fn patch(body: &mut Body, inst: Inst, slot: usize, direct: Direct) {
    body.remove_marks(inst, InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL);
    let operands = body.operands_mut(inst);
    operands[slot] = Operand::read(direct.base);
    if let Some((position, offset)) = direct.offset {
        operands[usize::from(position)] = Operand::imm(offset);
    }
}

/// Makes the emitter's registers those that are live before `site`. `cursor` is the last site, which lies later.
fn walk_back(body: &Body, emitter: &mut Emitter<'_>, cursor: &mut Option<Site>, site: Site) {
    match cursor.replace(site) {
        Some(later) if later.block == site.block => {
            let between = &body.insts(site.block)[site.position as usize..later.position as usize];
            between.iter().rev().for_each(|&inst| emitter.live.step_backward(body, inst));
        }
        _ => emitter.live.set_before(body, site.block, site.position as usize),
    }
}

/// Computes each address in a register: the instruction's own result, a free one, or one that is put aside.
fn compute(
    body: &mut Body,
    emitter: &mut Emitter<'_>,
    accesses: &[Access],
    edits: &mut Edits,
) -> Result<(), Error> {
    let (rules, layout, Site { block, position, inst }) = (emitter.rules, emitter.layout, accesses[0].site);
    let (tables, pointers) = (body.tables(), rules.frame.pointers);
    let mut taken = SmallVec::<[(PhysReg, Option<Aside>); 2]>::new();
    let mut lowered = 0;
    if body.inst_flags(inst).contains(InstFlags::RETURN) {
        return Err(Error::invalid(body, inst, "a tail call cannot reach this stack slot"));
    }
    emitter.code.clear();
    for (number, access) in accesses.iter().enumerate() {
        let names = |reg, flags| {
            let mut operands = body.operands(inst).iter().filter(|operand| operand.flags().contains(flags));
            operands.any(|operand| operand.phys().is_some_and(|other| tables.overlaps(other, reg)))
        };
        let class = base_class(body, rules, inst, access.operand);
        let tied =
            tables.operands(body.opcode(inst)).get(access.operand).and_then(|operand| operand.tied_to());
        let tied = tied.and_then(|def| body.operands(inst)[def].phys());
        let is_free = |&reg: &PhysReg| emitter.is_free(reg) && !names(reg, OperandFlags::EARLY_CLOBBER);
        let (reg, aside) = match tied.or_else(|| emitter.pointers(class).find(is_free)) {
            Some(reg) => (reg, None),
            None => {
                let victim = emitter.pointers(class).find(|&reg| !names(reg, OperandFlags::empty()));
                let can_restore = !body.inst_flags(inst).contains(InstFlags::TERMINATOR);
                let found = victim.zip(layout.emergency_slots.get(number).filter(|_| can_restore));
                let no_register = |body: &Body| Error::new(body, inst, ErrorKind::NoFreeRegister(pointers));
                let (reg, &slot) = found.ok_or_else(|| no_register(body))?;
                let may_lower = !names(rules.stack_pointer, OperandFlags::empty());
                let aside = emitter.put_aside(body, reg, slot, may_lower).map_err(|_| no_register(body))?;
                lowered += aside.lowered as i64;
                (reg, Some(aside))
            }
        };
        let (base, offset) = address(body, rules, layout, access)?;
        let offset = if base == rules.stack_pointer { offset + lowered } else { offset };
        emitter.point(body, inst, access.operand, (base, offset), reg)?;
        taken.push((reg, aside));
        emitter.live.add(reg);
    }
    emitter.code.push(inst);
    for (reg, aside) in taken.into_iter().rev() {
        match aside {
            Some(aside) => emitter.take_back(body, inst, reg, aside)?,
            None => emitter.live.remove(reg),
        }
    }
    emitter.code.iter().for_each(|&new| edits.insert(block, position as usize, new));
    edits.remove(block, position as usize);
    Ok(())
}

impl Emitter<'_> {
    /// Computes an address in `reg`, and makes that the base of an access.
    fn point(
        &mut self,
        body: &mut Body,
        inst: Inst,
        slot: usize,
        (base, offset): Address,
        reg: PhysReg,
    ) -> Result<(), Error> {
        let own = offset_operand(body, self.rules, inst, slot);
        let kept = own.map(|(position, _, rule)| (position as u8, 0.clamp(rule.range.0, rule.range.1)));
        let moved = own.zip(kept).map_or(0, |((_, own, _), (_, kept))| own.wrapping_sub(kept));
        match own {
            Some(_) => self.add(body, reg, base, offset.wrapping_add(moved))?,
            None => self.take_address(body, reg, base, offset)?,
        }
        patch(body, inst, slot, Direct { base: reg, offset: kept });
        body.apply_constraints(inst);
        Ok(())
    }

    /// Stores a register in an emergency slot. Padding or many arguments may put even that out of reach;
    /// the stack pointer is then lowered to make room.
    fn put_aside(
        &mut self,
        body: &mut Body,
        reg: PhysReg,
        slot: StackSlot,
        may_lower: bool,
    ) -> Result<Aside, Error> {
        let (rules, place, start) = (self.rules, (self.rules.frame.pointers, slot), self.code.len());
        let address = self.layout.address(body, rules, slot).expect("an emergency slot is an ordinary one");
        let frame_end = self.layout.size + u64::from(rules.frame.return_address_bytes);
        match self.access_slot(body, Operand::read(reg), place, address) {
            Err(_) if may_lower && !rules.frame.grows_up && frame_end == self.layout.depth => {
                self.code.truncate(start);
                let lowered = body.frame[slot].size.next_multiple_of(rules.machine.stack_alignment().into());
                self.move_stack(body, 0, lowered)?;
                let address = (rules.stack_pointer, 0);
                self.access_slot(body, Operand::read(reg), place, address).map(|()| Aside {
                    slot,
                    address,
                    lowered,
                })
            }
            stored => stored.map(|()| Aside { slot, address, lowered: 0 }),
        }
    }

    /// Undoes [`Self::put_aside`] after `inst`, whose results it leaves alone.
    fn take_back(&mut self, body: &mut Body, inst: Inst, reg: PhysReg, aside: Aside) -> Result<(), Error> {
        let before = self.live.clone();
        let results = body.operands(inst).iter().filter(|operand| operand.is_def() && !operand.is_dead());
        results.filter_map(|result| result.phys()).for_each(|result| self.live.add(result));
        self.access_slot(body, Operand::def(reg), (self.rules.frame.pointers, aside.slot), aside.address)?;
        self.move_stack(body, aside.lowered, 0)?;
        *self.live = before;
        Ok(())
    }

    /// Spills `value`, or reloads it if it is a definition, at the address that a slot has here.
    pub(super) fn access_slot(
        &mut self,
        body: &mut Body,
        value: Operand,
        (class, slot): (ClassId, StackSlot),
        address: Address,
    ) -> Result<(), Error> {
        let (machine, start) = (self.rules.machine, self.code.len());
        let plan = machine.class(class).spill.as_ref().expect("the slot came from the class's plan");
        if value.is_def() {
            machine.reload(body, plan, value, slot.into(), self.code);
        } else {
            machine.spill(body, plan, value, slot.into(), self.code);
        }
        for pseudo in self.code.drain(start..).collect::<SmallVec<[Inst; 4]>>() {
            machine.expand(body, pseudo, self.code)?;
        }
        for inst in self.code.drain(start..).collect::<SmallVec<[Inst; 4]>>() {
            if let Some(operand) = body.operands(inst).iter().position(|operand| operand.as_slot().is_some())
            {
                match direct(body, self.rules, inst, operand, address) {
                    Some(direct) => patch(body, inst, operand, direct),
                    None => {
                        let is_apart =
                            |reg| value.phys().is_none_or(|own| !machine.tables().overlaps(own, reg));
                        let class = base_class(body, self.rules, inst, operand);
                        let free = self.pointers(class).find(|&reg| self.is_free(reg) && is_apart(reg));
                        let none =
                            || Error::new(body, inst, ErrorKind::NoFreeRegister(self.rules.frame.pointers));
                        let reg = free.ok_or_else(none)?;
                        self.point(body, inst, operand, address, reg)?;
                    }
                }
            }
            self.code.push(inst);
        }
        Ok(())
    }
}
