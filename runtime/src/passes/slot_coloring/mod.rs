//! Lets spill slots that are never live together share their memory.
//!
//! A slot's liveness comes from the instructions that are marked as reading and writing it, byte by
//! byte, as a tuple may be spilled in parts. A slot that anything else names is left as it is. Stores
//! that nothing reads go too, and so does a move from a slot to itself.

mod palette;

use std::cmp::Reverse;

use self::palette::Palette;
use super::debug_values;
use crate::analysis::lifetimes::{Lifetimes, lanes_at};
use crate::analysis::{Access, Numbering, Point};
use crate::ir::{Block, BlockFlags, Body, Edits, Inst, InstMarks, Operand, SlotKind, StackSlot};
use crate::pipeline::Context;
use crate::tables::rules::SpillRule;
use crate::tables::{InstFlags, LaneMask, OpcodeId};
use crate::{Error, Machine, Pass};

const SPILL_MARKS: InstMarks = InstMarks::LOADS_SPILL.union(InstMarks::STORES_SPILL);

/// The pass `stack-slot-coloring`.
#[derive(Default)]
pub struct SlotColoring {
    /// Of the instructions that access slots, and no others.
    numbering: Numbering,
    lifetimes: Lifetimes,
    slots: Vec<Slot>,
    uses: Vec<Use>,
    /// The debug instructions that name slots, each with the index that follows it.
    debug: Vec<(Inst, u32)>,
    palette: Palette,
    edits: Edits,
}

#[derive(Clone, Copy)]
struct Slot {
    size: u64,
    accesses: u32,
    is_pinned: bool,
    /// A slot that it is moved from or to.
    partner: Option<StackSlot>,
    /// The slot that takes its place.
    successor: StackSlot,
}

/// An instruction that accesses a slot.
#[derive(Clone, Copy)]
struct Use {
    inst: Inst,
    slot: StackSlot,
    index: u32,
    block: Block,
    position: usize,
    /// It stores what the instruction before it has loaded from a slot.
    ends_move: bool,
}

impl Pass for SlotColoring {
    fn name(&self) -> &'static str {
        "stack-slot-coloring"
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let spill_slots = body.frame.objects().filter(|(_, object)| object.kind == SlotKind::Spill);
        // After a second return, a slot is read that the flow of control takes for dead.
        if spill_slots.count() < 2 || body.frame.returns_twice {
            return Ok(());
        }
        let machine = Machine::of(body);
        self.survey(body, &machine);
        self.pin_late_stores(body);
        let merged = self.share(body);
        let removed = self.rewrite(body, &machine);
        context.count("stack-slot-coloring.merged-slots", merged);
        context.count("stack-slot-coloring.removed-accesses", removed);
        Ok(())
    }
}

impl SlotColoring {
    fn survey(&mut self, body: &Body, machine: &Machine) {
        self.slots.clear();
        self.slots.extend((0..body.frame.slot_count()).map(StackSlot::new).map(|slot| {
            let (size, is_pinned) =
                (body.frame[slot].size, body.frame[slot].kind != SlotKind::Spill || body.frame[slot].is_kept);
            Slot { size, accesses: 0, is_pinned, partner: None, successor: slot }
        }));
        self.uses.clear();
        self.debug.clear();
        self.numbering.reset(body);
        self.lifetimes.reset(self.slots.len());
        for &block in body.layout() {
            self.numbering.push_boundary();
            let mut previous = None;
            for (position, &inst) in body.insts(block).iter().enumerate() {
                let named = body.operands(inst).iter().filter_map(|operand| operand.as_slot());
                if body.is_debug(inst) {
                    self.debug.extend(named.take(1).map(|_| (inst, self.numbering.index_count() as u32)));
                    continue;
                }
                for (turn, slot) in named.enumerate() {
                    if turn > 0 || !is_understood(body, machine, inst) {
                        self.slots[slot.index()].is_pinned = true;
                    } else {
                        let index = self.numbering.push(inst);
                        let load = self.uses.last().filter(|it| Some(it.inst) == previous);
                        let source =
                            load.filter(|it| is_move(body, machine, it.inst, inst)).map(|it| it.slot);
                        self.note(
                            body,
                            Use { inst, slot, index, block, position, ends_move: source.is_some() },
                            source,
                        );
                    }
                }
                previous = Some(inst);
            }
        }
        self.numbering.push_boundary();
        self.lifetimes.finish(&self.numbering);
    }

    fn note(&mut self, body: &Body, used: Use, source: Option<StackSlot>) {
        let (slot, marks) = (&mut self.slots[used.slot.index()], body.marks(used.inst));
        slot.accesses += 1;
        let (touched, covered) = lanes(slot.size, body.notes(used.inst).slot_part);
        let mut access = Access { index: used.index, reads: touched, ..Access::default() };
        if marks.contains(InstMarks::STORES_SPILL) {
            access.writes = touched;
            if !marks.contains(InstMarks::LOADS_SPILL) {
                access.reads &= !covered;
            }
        }
        if let Some(source) = source {
            slot.partner = Some(source);
            self.slots[source.index()].partner = Some(used.slot);
        }
        self.lifetimes.note(used.slot.index(), access);
        self.uses.push(used);
    }

    /// A store after a throwing call or an `asm goto` does not end the value that leaves there.
    fn pin_late_stores(&mut self, body: &Body) {
        let sudden = BlockFlags::ENTERED_MIDWAY;
        for uses in self.uses.chunk_by(|a, b| a.block == b.block) {
            let targets = body.successors(uses[0].block).iter().map(|edge| edge.to);
            for target in targets.filter(|&target| body.block_flags(target).intersects(sudden)) {
                let (exit, start) = (
                    body.before_leaving(uses[0].block, target),
                    self.numbering.start(self.numbering.position(target)),
                );
                for used in uses
                    .iter()
                    .filter(|it| it.position >= exit && body.marks(it.inst).contains(InstMarks::STORES_SPILL))
                {
                    self.slots[used.slot.index()].is_pinned |=
                        lanes_at(self.lifetimes.segments(used.slot.index()), start).any();
                }
            }
        }
    }

    /// Chooses each slot's successor, reshapes the frame, and says how many slots went.
    fn share(&mut self, body: &mut Body) -> u64 {
        let is_shared =
            |slot: &StackSlot| !self.slots[slot.index()].is_pinned && self.slots[slot.index()].accesses > 0;
        let mut order: Vec<_> = (0..self.slots.len()).map(StackSlot::new).filter(is_shared).collect();
        let storage =
            |slot: &StackSlot| (body.frame[*slot].stack_id.clone(), body.frame[*slot].address_space);
        // The most used come first, and so get the offsets with the shortest encodings.
        order.sort_by_cached_key(|slot| (storage(slot), Reverse(self.slots[slot.index()].accesses)));
        let kinds: Vec<_> = order.chunk_by(|a, b| storage(a) == storage(b)).collect();
        let mut merged = 0;
        for kind in kinds {
            let partner = |slot: StackSlot| self.slots[slot.index()].partner;
            let colors = self.palette.paint(kind, &self.lifetimes, self.numbering.index_count(), partner);
            let mut names = kind.to_vec();
            names.sort_unstable();
            let mut shapes = vec![None; kind.len()];
            for (&slot, &color) in kind.iter().zip(colors) {
                self.slots[slot.index()].successor = names[color as usize];
                let (size, alignment) = shapes[color as usize].unwrap_or((0, 1));
                shapes[color as usize] =
                    Some((body.frame[slot].size.max(size), body.frame[slot].alignment.max(alignment)));
            }
            for (&name, shape) in names.iter().zip(shapes) {
                let object = &mut body.frame[name];
                match shape {
                    Some(shape) => (object.size, object.alignment) = shape,
                    None => (object.kind, merged) = (SlotKind::Removed, merged + 1),
                }
            }
        }
        merged
    }

    /// Renames the slots in the code, and says how many needless accesses went.
    fn rewrite(&mut self, body: &mut Body, machine: &Machine) -> u64 {
        let mut removed = 0;
        for (turn, used) in self.uses.iter().enumerate() {
            let slot = self.slots[used.slot.index()];
            if slot.is_pinned {
                continue;
            }
            let is_dead = lanes_at(self.lifetimes.segments(used.slot.index()), Point::after(used.index))
                .is_empty()
                && stored(body, machine, used.inst).is_some();
            let load = used.ends_move.then(|| self.uses[turn - 1]);
            if is_dead || load.is_some_and(|load| self.slots[load.slot.index()].successor == slot.successor) {
                let is_last_read = body
                    .operands(used.inst)
                    .iter()
                    .any(|operand| operand.is_kill() && !operand.is_implicit());
                for gone in load.filter(|_| is_last_read).iter().chain([used]) {
                    self.edits.remove(gone.block, gone.position);
                    removed += 1;
                }
            }
            let mut notes = body.notes(used.inst);
            if notes.slot_part.is_none() && body.frame[slot.successor].size != slot.size {
                notes.slot_part = Some((0, slot.size as u16));
                body.set_notes(used.inst, notes);
            }
            let named = body.operands_mut(used.inst).iter_mut().find(|operand| operand.as_slot().is_some());
            *named.expect("the survey saw it") = Operand::slot(slot.successor);
        }
        self.edits.apply(body);
        for &(inst, next) in &self.debug {
            for position in 0..body.operands(inst).len() {
                let named = body.operands(inst)[position].as_slot();
                let Some(slot) = named.filter(|slot| !self.slots[slot.index()].is_pinned) else { continue };
                if lanes_at(self.lifetimes.segments(slot.index()), Point::before(next)).any() {
                    body.operands_mut(inst)[position] = Operand::slot(self.slots[slot.index()].successor);
                } else {
                    debug_values::make_unknown(body, inst, position);
                }
            }
        }
        removed
    }
}

/// Whether the marks of an instruction say all that it does to its slot.
fn is_understood(body: &Body, machine: &Machine, inst: Inst) -> bool {
    let opcode = body.opcode(inst);
    // Such an access also overwrites the lanes for which the slot holds another value.
    let ignores_mask = machine.execution_mask().is_some_and(|mask| {
        mask.ignore_exec.binary_search(&opcode).is_ok() && rules_of(body, machine, inst).next().is_none()
    });
    opcode == OpcodeId::FAKE_USE || body.marks(inst).intersects(SPILL_MARKS) && !ignores_mask
}

/// The rules whose spill or reload has the opcode of an instruction.
fn rules_of<'a>(
    body: &Body,
    machine: &'a Machine,
    inst: Inst,
) -> impl Iterator<Item = &'static SpillRule> + 'a {
    let opcode = body.opcode(inst);
    let rules = machine.applying(machine.tables().rules().spills);
    rules.filter(move |rule| rule.store.opcode == opcode || rule.load.opcode == opcode)
}

/// The register that an instruction writes to a slot, if it does nothing else.
fn stored(body: &Body, machine: &Machine, inst: Inst) -> Option<Operand> {
    let is_plain = body.marks(inst) & SPILL_MARKS == InstMarks::STORES_SPILL
        && !body.inst_flags(inst).contains(InstFlags::TERMINATOR)
        && !body.operands(inst).iter().any(|operand| operand.is_def())
        && rules_of(body, machine, inst).next().is_some();
    let is_value = |operand: &Operand| operand.phys().is_some_and(|reg| !machine.is_reserved(reg));
    body.operands(inst).iter().copied().find(is_value).filter(|_| is_plain)
}

/// Whether two instructions reload a register and spill it again, to the same bytes of some slot.
fn is_move(body: &Body, machine: &Machine, load: Inst, store: Inst) -> bool {
    let mut results = body.operands(load).iter().filter(|operand| operand.is_def());
    body.marks(load) & SPILL_MARKS == InstMarks::LOADS_SPILL
        && stored(body, machine, store)
            .is_some_and(|value| results.all(|result| result.phys() == value.phys()))
        && rules_of(body, machine, store).any(|rule| rule.load.opcode == body.opcode(load))
        && body.notes(load).slot_part == body.notes(store).slot_part
}

/// A slot has up to 64 lanes of equal size. These are the ones that an access touches, and those that it covers.
fn lanes(size: u64, part: Option<(u16, u16)>) -> (LaneMask, LaneMask) {
    let lane_bytes = size.div_ceil(64).max(1);
    let (start, end) = part
        .map_or((0, size.max(1)), |(offset, bytes)| (offset.into(), u64::from(offset) + u64::from(bytes)));
    let below = |lane: u64| 1u64.checked_shl(lane as u32).unwrap_or(0).wrapping_sub(1);
    let touched = below(end.div_ceil(lane_bytes)) & !below(start / lane_bytes);
    let last_covered = if end >= size { end.div_ceil(lane_bytes) } else { end / lane_bytes };
    (LaneMask(touched), LaneMask(below(last_covered) & !below(start.div_ceil(lane_bytes))))
}
