//! Which copies to try first, and the liveness of their registers.

use std::cmp::Reverse;

use super::{Coalescer, Fate, Run};
use crate::analysis::{Access, BlockFrequencies};
use crate::tables::VirtReg;

/// A copy between virtual registers.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub index: u32,
    weight: f32,
    /// Its sets, if other copies may be between the same.
    pair: Option<[VirtReg; 2]>,
    /// It has been refused for a reason that no other join can remove.
    pub is_hopeless: bool,
}

impl Candidate {
    pub fn new(index: u32) -> Self {
        Self { index, weight: 0.0, pair: None, is_hopeless: false }
    }
}

/// The copy out of a PHI's temporary yields to the copies into it that run as often. If one of them has
/// to stay, that one also serves the other PHIs that the source goes to.
const MERGED_SOURCE_WEIGHT: f32 = 0.99;

impl Run<'_> {
    /// Sorts the copies that are left, and asks for their sets to be traced.
    pub(super) fn order_copies(&mut self, frequencies: &BlockFrequencies) {
        let mut order = std::mem::take(&mut self.state.order);
        self.state.affinities.clear();
        order.retain_mut(|candidate| self.weigh(candidate, frequencies).is_some());
        for candidate in &mut order {
            candidate.weight = candidate.pair.map_or(candidate.weight, |pair| self.state.affinities[&pair]);
        }
        // Among equals the later copy comes first, so that a constant is repeated rather than its result copied.
        order.sort_unstable_by_key(|it| Reverse(u64::from(it.weight.to_bits()) << 32 | u64::from(it.index)));
        self.state.order = order;
    }

    #[inline]
    fn weigh(&mut self, candidate: &mut Candidate, frequencies: &BlockFrequencies) -> Option<()> {
        let (to, from) =
            self.copy_at(candidate.index).filter(|_| self.fate(candidate.index) == Fate::Stays)?;
        let Coalescer { survey, sets, ranges, affinities, .. } = self.state;
        let regs = [to.virt()?, from.virt().filter(|&reg| survey[reg].replacement.is_none())?];
        let pair = regs.map(|reg| sets.find(self.tables, reg).root);
        pair.into_iter().for_each(|root| ranges.request(root));
        let is_merge = |reg: VirtReg| {
            survey[reg].last_write > survey[reg].first_write
                && !survey.are_in_one_block(survey[reg].first_write, survey[reg].last_write)
        };
        let frequency =
            frequencies.of(self.body.layout()[survey.numbering.position_of_index(candidate.index)]);
        candidate.weight = if is_merge(regs[1]) { MERGED_SOURCE_WEIGHT * frequency } else { frequency };
        // A PHI that takes one value on several edges saves all those copies at once.
        if is_merge(regs[0]) && survey[regs[1]].uses > 1 {
            candidate.pair = Some(pair);
            *affinities.entry(pair).or_default() += candidate.weight;
        }
        Some(())
    }

    /// Computes the liveness of the sets that have been asked for, in the code that stays.
    pub(super) fn trace(&mut self) {
        let Coalescer { survey, sets, ranges, fates, .. } = self.state;
        ranges.lifetimes.reset(ranges.count());
        survey.retain_mentions(|it| {
            let is_concerned = sets.is_joined(it.reg()) | ranges.number(it.reg()).is_some();
            is_concerned & !matches!(fates[it.index as usize], Fate::Joined | Fate::Removed)
        });
        for mention in survey.mentions() {
            let place = sets.find(self.tables, mention.reg());
            let Some(number) =
                ranges.number(place.root).filter(|_| fates[mention.index as usize] == Fate::Stays)
            else {
                continue;
            };
            let whole = self.machine.parts(self.body.class(place.root)).whole;
            let operand = place.rename(self.tables, mention.operand);
            if let Some(access) = Access::of(self.body, self.machine, operand, mention.index, whole) {
                ranges.lifetimes.note(number, access);
            }
        }
        ranges.finish(&survey.numbering);
    }
}
