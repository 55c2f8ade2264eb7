//! Whether the instructions of a set still find registers once it has a narrower class or lies in a tuple.
//!
//! An instruction could be allocated before. It still can if, wherever its other operands are, one member
//! of the new class is left. This is asked only for classes with few members.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sets::Place;
use super::{Fate, Run};
use crate::Machine;
use crate::ir::{Operand, OperandValue};
use crate::tables::{ClassId, IdSet, InstFlags, PhysReg, UnitId, VirtReg};

/// No value is moved into a class that holds only this many at once: a copy is cheaper than what follows.
const TOO_FEW: u32 = 2;
/// Arguments in fixed registers alone may take up a class that holds this many.
const FEW: u32 = 8;
/// A set with more instructions than this is not moved into a scarce class.
const MAX_CHECKED: usize = 256;
/// How many instructions to search for the readers of fixed registers.
const MAX_SEARCH: u32 = 64;
/// A class with more members than this is taken to be regular, and a few stand for all.
const MAX_COMPARED: usize = 64;

/// What has been worked out about the classes of one machine.
#[derive(Default)]
pub(super) struct Room {
    machine: Option<Arc<Machine>>,
    /// By class: how many values it holds at once; 0 if that is not known yet.
    capacities: Vec<u32>,
    /// How many members of the first class one of the second can overlap.
    overlaps: FxHashMap<[ClassId; 2], usize>,
    /// A bound on the weight of the operands of one instruction.
    heaviest: Option<u32>,
}

impl Room {
    pub fn reset(&mut self, machine: &Arc<Machine>) {
        self.heaviest = None;
        if self.machine.as_ref().is_none_or(|known| !Arc::ptr_eq(known, machine)) {
            self.machine = Some(Arc::clone(machine));
            self.capacities.clear();
            self.capacities.resize(machine.tables().class_count(), 0);
            self.overlaps.clear();
        }
    }

    #[inline]
    fn capacity(&mut self, machine: &Machine, class: ClassId) -> u32 {
        let capacity = &mut self.capacities[class.index()];
        if *capacity == 0 {
            let mut taken = IdSet::<UnitId>::new();
            for units in machine.class(class).order.iter().map(|&reg| machine.tables().units(reg)) {
                if !units.iter().any(|&unit| taken.contains(unit)) {
                    taken.extend(units.iter().copied());
                    *capacity += 1;
                }
            }
        }
        *capacity
    }

    fn overlap(&mut self, machine: &Machine, class: ClassId, other: ClassId) -> usize {
        *self.overlaps.entry([class, other]).or_insert_with(|| {
            let (members, others) = (&machine.class(class).order, &machine.class(other).order);
            let count =
                |&reg: &PhysReg| members.iter().filter(|&&it| machine.tables().overlaps(it, reg)).count();
            match others.len() {
                ..=MAX_COMPARED => others.iter().map(count).max(),
                length => [0, length / 4, length / 2, 3 * length / 4]
                    .iter()
                    .flat_map(|&at| &others[at..at + 4])
                    .map(count)
                    .max(),
            }
            .unwrap_or(0)
        })
    }
}

impl Run<'_> {
    /// Whether a set that gets this class might leave one of its instructions without registers.
    #[inline]
    pub(super) fn becomes_scarce(&mut self, root: VirtReg, class: ClassId) -> bool {
        if self.body.class(root) == class {
            return false;
        }
        let (weight, room) = (|class| self.tables.class(class).weight.max(1), &mut self.state.room);
        let widest = || self.body.classes().iter().map(|&class| weight(class)).max().unwrap_or(1);
        let heaviest = *room.heaviest.get_or_insert_with(|| self.state.survey.most_mentions * widest());
        let capacity = room.capacity(self.machine, class);
        capacity <= FEW || capacity * weight(class) <= heaviest + heaviest / 2
    }

    /// Whether both sets, which are traced, can take the class of their joint register.
    #[inline]
    pub(super) fn has_room(&mut self, class: ClassId, sides: [Place; 2]) -> bool {
        sides
            .iter()
            .all(|side| !self.becomes_scarce(side.root, class) || self.all_fit(side.root, class, sides))
    }

    fn all_fit(&mut self, root: VirtReg, class: ClassId, sides: [Place; 2]) -> bool {
        let [old, new] =
            [self.body.class(root), class].map(|class| self.state.room.capacity(self.machine, class));
        let indices: SmallVec<[u32; 16]> = self.state.ranges.indices(root).take(MAX_CHECKED + 1).collect();
        (new > TOO_FEW || new >= old)
            && indices.len() <= MAX_CHECKED
            && indices.iter().all(|&index| self.fits(index, class, sides))
    }

    fn fits(&mut self, index: u32, class: ClassId, sides: [Place; 2]) -> bool {
        if self.fate(index) == Fate::Joined {
            return true;
        }
        let mut fixed = self.fixed_regs_after(index);
        let is_call = self.body.operands(self.inst(index)).iter().any(|it| it.as_reg_mask().is_some());
        let mut roots = SmallVec::<[VirtReg; 8]>::new();
        for operand in self.operands_beside(index) {
            fixed.extend(operand.phys());
            // The rest of a tuple would have to survive the call in the register that gets its result.
            let is_part = |place: Place| sides.iter().any(|it| it.root == place.root && it.part.is_some());
            if is_call && operand.is_def() && self.place(operand).is_some_and(is_part) {
                return false;
            }
            let root = self.place(operand).map(|place| place.root);
            roots.extend(
                root.filter(|&root| sides.iter().all(|side| side.root != root) && !roots.contains(&root)),
            );
        }
        let blocked: usize = roots
            .iter()
            .map(|&root| self.state.room.overlap(self.machine, class, self.body.class(root)))
            .sum();
        let is_free = |&&member: &&PhysReg| !fixed.iter().any(|&reg| self.tables.overlaps(reg, member));
        self.machine.class(class).order.iter().filter(is_free).nth(blocked).is_some()
    }

    /// An instruction's operands. Terminators count as one, as no code can stand between them.
    fn operands_beside(&self, index: u32) -> SmallVec<[Operand; 16]> {
        let (body, inst, numbering) = (&*self.body, self.inst(index), &self.state.survey.numbering);
        if !body.inst_flags(inst).contains(InstFlags::TERMINATOR) {
            return body.operands(inst).into();
        }
        let insts = numbering.indices(numbering.position_of_index(index)).rev().map(|index| self.inst(index));
        let terminators = insts.take_while(|&it| body.inst_flags(it).contains(InstFlags::TERMINATOR));
        terminators.flat_map(|it| body.operands(it)).copied().collect()
    }

    /// The registers, reserved ones aside, whose contents may be read after an instruction.
    fn fixed_regs_after(&self, index: u32) -> SmallVec<[PhysReg; 16]> {
        let numbering = &self.state.survey.numbering;
        let position = numbering.position_of_index(index);
        let (mut read, mut written) = (SmallVec::new(), SmallVec::<[PhysReg; 16]>::new());
        let mut note = |reg, written: &[PhysReg]| {
            if !written.contains(&reg) && !read.contains(&reg) && !self.machine.is_reserved(reg) {
                read.push(reg);
            }
        };
        for later in (index + 1..numbering.indices(position).end).take(MAX_SEARCH as usize) {
            let operands = self.body.operands(self.inst(later));
            operands
                .iter()
                .filter(|it| it.reads())
                .filter_map(|it| it.phys())
                .for_each(|reg| note(reg, &written));
            for operand in operands {
                if let OperandValue::Phys(reg) = operand.value()
                    && operand.is_def()
                    && !written.contains(&reg)
                {
                    written.push(reg);
                }
            }
        }
        let edges = self.body.successors(self.body.layout()[position]).iter().take(MAX_SEARCH as usize);
        edges.flat_map(|edge| self.body.live_ins(edge.to)).for_each(|live_in| note(live_in.reg, &written));
        read
    }
}
