//! The code at one gap. Its moves happen at once, so each register is read before it is written.

use smallvec::SmallVec;

use super::Run;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::{ClassId, PhysReg};

#[derive(Clone, Copy)]
pub(super) struct Move {
    /// The index of the instruction or boundary that it precedes.
    pub gap: u32,
    pub step: Step,
}

/// In the order in which they are made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Store(Inst),
    Copy(Copying),
    /// A reload or a rematerialisation.
    Load(Inst),
    /// It says where a variable now is.
    Debug(Inst),
    /// What does the work of a folded copy.
    StandIn(Inst),
    /// The instruction after the gap goes.
    Removal,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Copying {
    pub to: PhysReg,
    pub from: PhysReg,
    /// The class by which it is spilled if the copies form a cycle.
    pub class: ClassId,
}

impl Run<'_> {
    /// Makes the moves of the next gap that has any, and says whether the instruction after it goes.
    pub(super) fn make_moves(&mut self, body: &mut Body, next: &mut usize) -> bool {
        let gap = self.state.moves[*next].gap;
        let mut copies = SmallVec::<[Copying; 4]>::new();
        let mut is_removed = false;
        while let Some(&Move { step, .. }) = self.state.moves.get(*next).filter(|it| it.gap == gap) {
            *next += 1;
            match step {
                Step::Copy(copy) => {
                    copies.push(copy);
                    continue;
                }
                _ if !copies.is_empty() => self.make_copies(body, &mut copies),
                _ => {}
            }
            match step {
                Step::Store(inst) | Step::Load(inst) | Step::Debug(inst) | Step::StandIn(inst) => {
                    self.state.code.push(inst)
                }
                _ => is_removed = true,
            }
        }
        self.make_copies(body, &mut copies);
        is_removed
    }

    fn make_copies(&mut self, body: &mut Body, copies: &mut SmallVec<[Copying; 4]>) {
        let mut reloads = Vec::new();
        while !copies.is_empty() {
            let is_ready = |&place: &usize| {
                let mut others = copies.iter().enumerate().filter(|&(other, _)| other != place);
                others.all(|(_, other)| !self.tables.overlaps(copies[place].to, other.from))
            };
            if let Some(place) = (0..copies.len()).find(is_ready) {
                let Copying { to, from, .. } = copies.remove(place);
                self.state.code.push(body.new_copy(renamable(to), renamable(from).with(OperandFlags::LAST)));
                continue;
            }
            // A cycle, which one value leaves by way of a slot.
            let spillable = copies
                .iter()
                .enumerate()
                .find_map(|(place, copy)| Some((place, self.machine.class(copy.class).spill.as_ref()?)));
            let (place, plan) = spillable.expect("only values that can be spilled are copied");
            let (Copying { to, from, .. }, slot) = (copies.remove(place), plan.new_slot(body));
            self.machine.spill(
                body,
                plan,
                renamable(from).with(OperandFlags::LAST),
                slot.into(),
                &mut self.state.code,
            );
            self.machine.reload(body, plan, renamable(to), slot.into(), &mut reloads);
        }
        self.state.code.append(&mut reloads);
    }
}

#[inline]
pub(super) fn renamable(reg: PhysReg) -> Operand {
    Operand::read(reg).with(OperandFlags::RENAMABLE)
}
