//! Whether two sets may share a register, and of which class.

use std::ops::Range;

use super::sets::Place;
use super::{Coalescer, Fate, Run};
use crate::analysis::Point;
use crate::ir::Operand;
use crate::tables::{ClassId, InstFlags, OpcodeId, SubRegId, VirtReg};

/// Confining a long range to this few registers costs more than a copy does.
const FEW_REGISTERS: usize = 4;
/// The number of segments and writes from which a set counts as long.
const LONG_RANGE: usize = 6;
/// The size of two sets from which it pays to remember that they clash.
const WORTH_REMEMBERING: usize = 64;
/// How many instructions to look back from a copy.
const MAX_LOOK_BACK: u32 = 32;
/// One join can make way for another; after this many rounds it hardly ever does.
const MAX_ROUNDS: usize = 3;

/// Why a copy stays.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    /// Other copies stand in the way, which may yet be joined.
    ForNow,
    ForGood,
}

impl Run<'_> {
    /// Leaves the copies that cannot be joined in `order`.
    pub(super) fn join_copies(&mut self) {
        let mut order = std::mem::take(&mut self.state.order);
        for _ in 0..MAX_ROUNDS {
            let before = order.len();
            self.state.refusals.clear();
            order.retain_mut(|candidate| {
                let refusal = if candidate.is_hopeless {
                    Some(Refusal::ForGood)
                } else {
                    self.join(candidate.index).err()
                };
                candidate.is_hopeless = refusal == Some(Refusal::ForGood);
                refusal.is_some()
            });
            self.counts.joined += (before - order.len()) as u64;
            if order.len() == before {
                break;
            }
        }
        self.state.order = order;
    }

    fn join(&mut self, index: u32) -> Result<(), Refusal> {
        if self.fate(index) == Fate::Joined {
            return Ok(());
        }
        let copy = self.copy_at(index).ok_or(Refusal::ForGood)?;
        let (to, from) = self.place(copy.0).zip(self.place(copy.1)).ok_or(Refusal::ForGood)?;
        if to.root == from.root {
            return (to == from)
                .then(|| self.state.fates[index as usize] = Fate::Joined)
                .ok_or(Refusal::ForGood);
        }
        let mut pair = [to, from];
        if self.state.ranges.size(to.root) < self.state.ranges.size(from.root) {
            pair.swap(0, 1);
        }
        let sizes = pair.map(|side| self.state.ranges.size(side.root));
        let (class, host, guest) =
            self.joint_class(pair, sizes.map(|size| size >= LONG_RANGE)).ok_or(Refusal::ForGood)?;
        let (sides, is_large) = ([Place::whole(host), guest], sizes[1] >= WORTH_REMEMBERING);
        if is_large && self.state.refusals.contains(&sides) {
            return Err(Refusal::ForNow);
        }
        let has_room = |run: &mut Self| run.has_room(class, sides).then_some(()).ok_or(Refusal::ForGood);
        if let Err(refusal) = self.check_clashes(index, copy.0, sides).and_then(|()| has_room(self)) {
            self.state.indices.clear();
            self.state.refusals.extend(is_large.then_some(sides));
            return Err(refusal);
        }
        let Coalescer { fates, indices, .. } = self.state;
        indices.drain(..).chain([index]).for_each(|index| fates[index as usize] = Fate::Joined);
        self.merge(class, host, guest);
        Ok(())
    }

    /// Joins two sets that are traced.
    #[inline]
    pub(super) fn merge(&mut self, class: ClassId, host: VirtReg, guest: Place) {
        let Coalescer { sets, ranges, fates, .. } = self.state;
        ranges.join(self.tables, host, guest, |index| fates[index as usize] != Fate::Joined);
        sets.join(host, guest);
        self.body.set_class(host, class);
    }

    /// The class of the joint register, the set that fills it, and where the other lies in it. If both
    /// fill it, the first is the host.
    #[inline]
    pub(super) fn joint_class(
        &self,
        [a, b]: [Place; 2],
        are_long: [bool; 2],
    ) -> Option<(ClassId, VirtReg, Place)> {
        let [first, second] = [a, b].map(|side| self.body.virt_reg_notes(side.root).flags);
        (first == second || self.body.text(first) == self.body.text(second)).then_some(())?;
        let classes = [self.body.class(a.root), self.body.class(b.root)];
        if classes[0] == classes[1] && a.part == b.part {
            return Some((classes[0], a.root, Place::whole(b.root)));
        }
        let common = self.tables.common_class(classes[0], a.part, classes[1], b.part)?;
        let room = |class| self.machine.class(class).order.len();
        let is_confined = |side: usize| are_long[side] && room(classes[side]) > 2 * FEW_REGISTERS;
        let count = room(common.class);
        (count > FEW_REGISTERS || count > 0 && !is_confined(0) && !is_confined(1)).then_some(())?;
        match (common.a_idx, common.b_idx) {
            (SubRegId::NONE, part) => Some((common.class, a.root, Place { root: b.root, part })),
            (part, SubRegId::NONE) => Some((common.class, b.root, Place { root: a.root, part })),
            // A register wider than both sides would raise the pressure to save a copy.
            _ => None,
        }
    }

    /// If the sets can be joined, leaves in `indices` the other instructions that this makes needless.
    fn check_clashes(&mut self, copy: u32, to: Operand, sides: [Place; 2]) -> Result<(), Refusal> {
        let early = self.early_insertions(copy, to, sides);
        let (body, Coalescer { ranges, survey, indices, .. }) = (&*self.body, &mut *self.state);
        let may_be_harmless = |index| {
            index == copy || {
                indices.push(index);
                let opcode = body.opcode(survey.numbering.inst(index));
                matches!(opcode, OpcodeId::COPY | OpcodeId::SUBREG_TO_REG | OpcodeId::IMPLICIT_DEF)
                    || early.contains(&index)
            }
        };
        ranges.all_clashes(self.tables, sides, may_be_harmless).then_some(()).ok_or(Refusal::ForGood)?;
        let mut kept = 0;
        for turn in 0..self.state.indices.len() {
            let clash = self.state.indices[turn];
            if self.becomes_needless(clash, sides) {
                self.state.indices[kept] = clash;
                kept += 1;
            } else if !early.contains(&clash) || !self.is_unseen(clash..copy, sides) {
                return Err(Refusal::ForNow);
            }
        }
        self.state.indices.truncate(kept);
        Ok(())
    }

    /// Whether an instruction could be left out once the sets are joined.
    fn becomes_needless(&mut self, index: u32, sides: [Place; 2]) -> bool {
        let inst = self.inst(index);
        if self.fate(index) == Fate::Joined {
            return true;
        }
        if self.body.opcode(inst) == OpcodeId::IMPLICIT_DEF {
            // What the other set holds there is as good as no value, if it fills the register.
            let &[def] = self.body.operands(inst) else { return false };
            let Some(place) = self.place(def) else { return false };
            let other = sides[usize::from(sides[0].root == place.root)];
            let lanes = self.state.ranges.lanes_at(other.root, Point::middle(index));
            return other.part.is_none()
                && lanes.contains(self.machine.parts(self.body.class(other.root)).whole);
        }
        let Some((to, from)) = self.copy_at(index) else { return false };
        let Some(part) = self.joint_part(to, sides) else { return false };
        match self.joint_part(from, sides) {
            Some(source) => source == part,
            None => self.repeats_a_copy(index, part, from, sides),
        }
    }

    /// Where an operand would lie in the joint register, if it is of either set.
    fn joint_part(&mut self, operand: Operand, sides: [Place; 2]) -> Option<SubRegId> {
        let place = self.place(operand)?;
        self.tables.compose(sides.iter().find(|side| side.root == place.root)?.part, place.part)
    }

    /// Whether the latest write of the joint register before `index` has copied `from` to `part` already,
    /// as when two PHIs have one source.
    fn repeats_a_copy(&mut self, index: u32, part: SubRegId, from: Operand, sides: [Place; 2]) -> bool {
        let numbering = &self.state.survey.numbering;
        let first = numbering.indices(numbering.position_of_index(index)).start;
        for earlier in (first..index).rev().take(MAX_LOOK_BACK as usize) {
            let Some((to, source)) = self.copy_at(earlier).filter(|copy| copy.0.reg() != from.reg()) else {
                return false;
            };
            if let Some(written) = self.joint_part(to, sides) {
                let is_same = source.virt().is_some()
                    && (source.reg(), source.sub_reg()) == (from.reg(), from.sub_reg());
                return is_same && written == part && !source.is_undef() && self.fate(earlier) == Fate::Stays;
            }
        }
        false
    }

    /// The instructions that might write the guest straight into the host, where the copy would put it:
    ///
    /// ```text
    /// %zero = MOV 0;  %flag = SETCC;  %t = COPY %zero;  %t.low = COPY %flag
    /// ```
    fn early_insertions(&mut self, copy: u32, to: Operand, [host, guest]: [Place; 2]) -> Range<u32> {
        if to.sub_reg().is_none()
            || to.is_undef()
            || self.place(to) != Some(Place { root: host.root, part: guest.part })
        {
            return copy..copy;
        }
        let numbering = &self.state.survey.numbering;
        numbering.indices(numbering.position_of_index(copy)).start.max(copy.saturating_sub(MAX_LOOK_BACK))
            ..copy
    }

    /// Whether the first instruction of `span` leaves the host alone, and the rest do not see the guest in it.
    fn is_unseen(&mut self, span: Range<u32>, [host, guest]: [Place; 2]) -> bool {
        let (tables, first) = (self.tables, span.start);
        span.into_iter().all(|index| {
            let inst = self.inst(index);
            let may_leave = self.body.inst_flags(inst).contains(InstFlags::CALL)
                || self.body.opcode(inst) == OpcodeId::INLINEASM_BR;
            let is_joined = self.fate(index) == Fate::Joined;
            let count = self.body.operands(inst).len();
            let sees = |position| {
                let operand: Operand = self.body.operands(inst)[position];
                let Some(place) = self.place(operand).filter(|place| place.root == host.root) else {
                    return false;
                };
                let is_read_first = index == first
                    && operand.is_use()
                    && !self.body.operands(inst).iter().any(|it| it.is_early_clobber());
                !is_read_first && tables.lanes(place.part).overlaps(tables.lanes(guest.part))
            };
            is_joined || !may_leave && !(0..count).any(sees)
        })
    }
}
