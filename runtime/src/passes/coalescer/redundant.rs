//! Copies that could not be joined, but whose result already holds the value.
//!
//! ```text
//! %old = COPY %i;  %i = COPY %old;  %i = ADD %i, 1;  USE %old
//! ```

use super::order::Candidate;
use super::{Fate, Run};
use crate::tables::OpcodeId;

/// How many instructions to look back for the first copy.
const MAX_DISTANCE: usize = 24;

impl Run<'_> {
    pub(super) fn remove_redundant_copies(&mut self) {
        let mut order = std::mem::take(&mut self.state.order);
        // The first copy of a pair must not be one that has gone.
        order.sort_unstable_by_key(|candidate| candidate.index);
        let mut kept = 0;
        for turn in 0..order.len() {
            if self.remove_if_redundant(order[turn].index, &order[..kept]).is_none() {
                order[kept] = order[turn];
                kept += 1;
            }
        }
        self.counts.redundant += (order.len() - kept) as u64;
        order.truncate(kept);
        self.state.order = order;
    }

    fn remove_if_redundant(&mut self, index: u32, earlier: &[Candidate]) -> Option<()> {
        let survey = &self.state.survey;
        let is_near = |it: &&Candidate| {
            index - it.index <= MAX_DISTANCE as u32 && survey.are_in_one_block(it.index, index)
        };
        let earlier = &earlier[earlier.len() - earlier.iter().rev().take_while(is_near).count()..];
        earlier.first()?;
        let mut places = |index| {
            let copy =
                self.copy_at(index).filter(|_| self.body.opcode(self.inst(index)) == OpcodeId::COPY)?;
            self.place(copy.0).zip(self.place(copy.1)).filter(|_| self.fate(index) == Fate::Stays)
        };
        let (to, from) = places(index)?;
        let is_same =
            |it: &&Candidate| places(it.index).is_some_and(|pair| pair == (from, to) || pair == (to, from));
        let first = earlier.iter().rfind(is_same)?.index;

        // The lanes that a change of the mask brings back were not copied.
        let exec = self.machine.execution_mask().map(|mask| mask.exec);
        let is_harmless = |index| {
            let inst = self.inst(index);
            self.fate(index) == Fate::Joined
                || (0..self.body.operands(inst).len()).all(|position| {
                    let def = self.body.operands(inst)[position];
                    !def.is_def()
                        || match def.phys() {
                            Some(reg) => exec.is_none_or(|exec| !self.tables.overlaps(reg, exec)),
                            None => self
                                .place(def)
                                .is_none_or(|place| place.root != to.root && place.root != from.root),
                        }
                })
        };
        (to.root != from.root && (first + 1..index).all(is_harmless)).then_some(())?;
        self.state.fates[index as usize] = Fate::Joined;
        self.state.sets.touch(to.root);
        Some(())
    }
}
