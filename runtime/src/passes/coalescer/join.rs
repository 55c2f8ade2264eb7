//! Whether two sets may share a register, and of which class.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::groups::Place;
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
/// How far ahead of its insertion into a register a part may be written.
const MAX_EARLY_INSERTION: u32 = 32;
/// One join can make way for another; after this many rounds it hardly ever does.
const MAX_ROUNDS: usize = 3;

/// The pairs of large sets that have been found to clash in this round.
pub(super) type Refusals = FxHashSet<[Place; 2]>;

impl Run<'_> {
    /// Leaves the copies that cannot be joined in `order`.
    pub(super) fn join_copies(&mut self) {
        let mut order = std::mem::take(&mut self.state.order);
        for _ in 0..MAX_ROUNDS {
            let before = order.len();
            self.state.refusals.clear();
            order.retain(|&(_, index)| self.join(index).is_none());
            self.counts.joined += (before - order.len()) as u64;
            if order.len() == before {
                break;
            }
        }
        self.state.order = order;
    }

    fn join(&mut self, index: u32) -> Option<()> {
        let copy = self.copy_at(index)?;
        let (to, from) = (self.place(copy.0)?, self.place(copy.1)?);
        if to != from {
            (to.root != from.root).then_some(())?;
            let (class, host, guest) = self.joint_class(to, from)?;
            let sides = [Place::whole(host), guest];
            if !self.state.refusals.is_empty() && self.state.refusals.contains(&sides) {
                return None;
            }
            if !self.are_compatible(index, copy.0, sides) {
                if sides.iter().all(|side| self.size(side.root) >= WORTH_REMEMBERING) {
                    self.state.refusals.insert(sides);
                }
                return None;
            }
            let Coalescer { groups, fates, indices, .. } = self.state;
            indices.drain(..).for_each(|index| fates[index as usize] = Fate::Joined);
            fates[index as usize] = Fate::Joined;
            groups.join(self.tables, host, guest, |index| fates[index as usize] != Fate::Joined);
            self.body.set_class(host, class);
        }
        self.state.fates[index as usize] = Fate::Joined;
        Some(())
    }

    fn size(&mut self, root: VirtReg) -> usize {
        self.state.groups.size(&self.state.survey.lifetimes, root)
    }

    /// The class of the joint register, the set that fills it, and where the other lies in it.
    fn joint_class(&mut self, a: Place, b: Place) -> Option<(ClassId, VirtReg, Place)> {
        let [first, second] = [a, b].map(|side| self.body.virt_reg_notes(side.root).flags);
        (self.body.text(first) == self.body.text(second)).then_some(())?;
        let classes = [self.body.class(a.root), self.body.class(b.root)];
        let sizes = [self.size(a.root), self.size(b.root)];
        let (class, parts) = if classes[0] == classes[1] && a.part == b.part {
            (classes[0], (SubRegId::NONE, SubRegId::NONE))
        } else {
            let common = self.tables.common_class(classes[0], a.part, classes[1], b.part)?;
            let count = self.machine.class(common.class).order.len();
            let is_confined = |side: usize| {
                self.machine.class(classes[side]).order.len() > 2 * FEW_REGISTERS && sizes[side] >= LONG_RANGE
            };
            (count > FEW_REGISTERS || count > 0 && !is_confined(0) && !is_confined(1)).then_some(())?;
            (common.class, (common.a_idx, common.b_idx))
        };
        match parts {
            (SubRegId::NONE, SubRegId::NONE) if sizes[1] > sizes[0] => {
                Some((class, b.root, Place::whole(a.root)))
            }
            (SubRegId::NONE, part) => Some((class, a.root, Place { root: b.root, part })),
            (part, SubRegId::NONE) => Some((class, b.root, Place { root: a.root, part })),
            // A register wider than both sides would raise the pressure to save a copy.
            _ => None,
        }
    }

    /// If the sets can be joined, leaves in `indices` the other instructions that this makes needless.
    fn are_compatible(&mut self, copy: u32, to: Operand, sides: [Place; 2]) -> bool {
        let early = self.early_insertions(copy, to, sides);
        let (body, Coalescer { groups, survey, indices, .. }) = (&*self.body, &mut *self.state);
        indices.clear();
        let may_be_harmless = |index| {
            let opcode = body.opcode(survey.numbering.inst(index));
            if index != copy {
                indices.push(index);
            }
            matches!(opcode, OpcodeId::COPY | OpcodeId::SUBREG_TO_REG | OpcodeId::IMPLICIT_DEF)
                || early.contains(&index)
        };
        let mut is_compatible = groups.all_clashes(self.tables, sides, may_be_harmless);
        let mut clashes = std::mem::take(indices);
        clashes.retain(|&clash| {
            let is_needless = is_compatible && self.becomes_needless(clash, sides);
            is_compatible =
                is_needless || is_compatible && early.contains(&clash) && self.is_unseen(clash..copy, sides);
            is_needless
        });
        if !is_compatible {
            clashes.clear();
        }
        self.state.indices = clashes;
        is_compatible
    }

    /// Whether an instruction could be left out once the sets are joined.
    fn becomes_needless(&mut self, index: u32, sides: [Place; 2]) -> bool {
        let (tables, inst) = (self.tables, self.inst(index));
        if self.fate(index) == Fate::Joined {
            return true;
        }
        if self.body.opcode(inst) == OpcodeId::IMPLICIT_DEF {
            // What the other set holds there is as good as no value, if it fills the register.
            let &[def] = self.body.operands(inst) else { return false };
            let Some(place) = self.place(def) else { return false };
            let other = sides[usize::from(sides[0].root == place.root)];
            let lanes = self.state.groups.lanes_at(other.root, Point::middle(index));
            return other.part.is_none()
                && lanes.contains(self.machine.parts(self.body.class(other.root)).whole);
        }
        let Some((to, from)) = self.copy_at(index) else { return false };
        let mut joint_part = |operand| {
            let place = self.place(operand)?;
            tables.compose(sides.iter().find(|side| side.root == place.root)?.part, place.part)
        };
        joint_part(to).is_some_and(|part| joint_part(from) == Some(part))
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
        numbering
            .indices(numbering.position_of_index(copy))
            .start
            .max(copy.saturating_sub(MAX_EARLY_INSERTION))..copy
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
