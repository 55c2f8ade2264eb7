//! Copies between physical registers, as real instructions.

use std::cmp::Reverse;

use super::Machine;
use super::template::Fillings;
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::tables::rules::CopyRule;
use crate::tables::{LaneMask, PhysReg, SubRegId};

type Move = (PhysReg, PhysReg, &'static CopyRule);

impl Machine {
    /// Adds to `code` the instructions that copy `from` to `to`, and says whether the rules have any.
    ///
    /// A tuple without a rule is copied by its parts, each read before another part overwrites it.
    #[must_use]
    pub fn copy(
        &self,
        body: &mut Body,
        to: PhysReg,
        from: PhysReg,
        kills: bool,
        code: &mut Vec<Inst>,
    ) -> bool {
        let mut emit = |(to, from, rule): Move, kills: bool| {
            for (index, &template) in rule.code.iter().enumerate() {
                let mut source = Operand::read(from);
                source.set(OperandFlags::LAST, kills && index + 1 == rule.code.len());
                let fillings = Fillings { given: &[Operand::def(to), source], slot: None };
                code.push(self.instantiate(body, template, &fillings));
            }
        };
        if let Some(rule) = self.copy_rule(to, from) {
            emit((to, from, rule), kills);
            return true;
        }
        let Some(moves) = self.moves_of_parts(to, from) else { return false };
        moves.into_iter().for_each(|part| emit(part, false));
        true
    }

    fn copy_rule(&self, to: PhysReg, from: PhysReg) -> Option<&'static CopyRule> {
        let tables = self.tables;
        let fits = |rule: &&CopyRule| tables.contains(rule.to, to) && tables.contains(rule.from, from);
        self.applying(tables.rules().copies).find(fits)
    }

    fn moves_of_parts(&self, to: PhysReg, from: PhysReg) -> Option<Vec<Move>> {
        let tables = self.tables;
        let candidates = self.whole_parts(to).filter_map(|(index, to)| {
            let from = tables.sub_reg(from, index)?;
            Some((index, (to, from, self.copy_rule(to, from)?)))
        });
        let all_lanes =
            tables.sub_regs(to).fold(LaneMask::NONE, |lanes, (index, _)| lanes | tables.lanes(index));
        let is_covered =
            tables.minimal_class(to).is_some_and(|class| tables.class(class).covered_by_sub_regs);
        let mut pending = self.tile(all_lanes, candidates.collect()).filter(|_| is_covered)?;

        let mut ordered = Vec::with_capacity(pending.len());
        while !pending.is_empty() {
            let is_still_read = |index: usize| {
                let written = pending[index].1.0;
                let mut others = pending.iter().enumerate().filter(|&(other, _)| other != index);
                others.any(|(_, (_, (_, read, _)))| tables.overlaps(written, *read))
            };
            ordered.push(pending.remove((0..pending.len()).find(|&index| !is_still_read(index))?).1);
        }
        Some(ordered)
    }

    /// The parts of `reg`, less those that are only the low bits of another with the same lanes.
    pub(super) fn whole_parts(&self, reg: PhysReg) -> impl Iterator<Item = (SubRegId, PhysReg)> {
        let tables = self.tables;
        tables.sub_regs(reg).filter(move |&(index, part)| {
            let lanes = tables.lanes(index);
            !tables.sub_regs(reg).any(|(other, outer)| {
                other != index && tables.lanes(other) == lanes && tables.sub_reg_index(outer, part).is_some()
            })
        })
    }

    /// Picks disjoint candidates that together have exactly `lanes`: wide ones if possible, in lane order.
    pub(super) fn tile<T>(
        &self,
        lanes: LaneMask,
        mut candidates: Vec<(SubRegId, T)>,
    ) -> Option<Vec<(SubRegId, T)>> {
        candidates.sort_by_key(|&(index, _)| {
            let lanes = self.tables.lanes(index);
            (lanes.0.trailing_zeros(), Reverse(lanes.count()))
        });
        let mut missing = lanes;
        candidates.retain(|&(index, _)| {
            let lanes = self.tables.lanes(index);
            let fits = missing.contains(lanes);
            if fits {
                missing &= !lanes;
            }
            fits
        });
        (missing.is_empty() && !candidates.is_empty()).then_some(candidates)
    }
}
