//! Debug instructions follow their values into the joint registers. Once a value is dead, its set may
//! get another, and the debugger is then told that the value is gone.

use super::{Coalescer, Fate, Run};
use crate::analysis::Point;
use crate::passes::debug_values;
use crate::tables::VirtReg;

impl Run<'_> {
    /// Afterwards debug instructions name only the roots of sets.
    pub(super) fn follow_local_joins(&mut self) {
        self.follow(|run, reg, next| match run.state.survey[reg].replacement {
            Some(source) => run.tables.is_constant(source) || next <= run.state.survey[reg].last,
            None => !run.state.sets.is_joined(reg) || run.is_kept_locally(reg, next),
        });
    }

    pub(super) fn follow_joins(&mut self) {
        self.follow(Self::is_kept);
    }

    /// `is_kept` gets a register and the index that follows the debug instruction.
    fn follow(&mut self, is_kept: impl Fn(&mut Self, VirtReg, u32) -> bool) {
        for turn in 0..self.state.survey.debug.len() {
            let (inst, next) = self.state.survey.debug[turn];
            for position in 0..self.body.operands(inst).len() {
                let operand = self.body.operands(inst)[position];
                let Some(reg) = operand.virt() else { continue };
                if !self.state.survey[reg].is_removed && is_kept(self, reg, next) {
                    self.body.operands_mut(inst)[position] = self.renamed(operand);
                } else {
                    debug_values::make_unknown(self.body, inst, position);
                }
            }
        }
    }

    fn is_kept(&mut self, reg: VirtReg, next: u32) -> bool {
        let root = self.state.sets.find(self.tables, reg).root;
        let Coalescer { survey, sets, ranges, fates, .. } = &*self.state;
        let Some(number) = ranges.number(reg).filter(|_| sets.is_joined(reg)) else { return true };
        let (point, segments) = (Point::before(next).previous(), ranges.lifetimes.segments(number));
        let latest = segments[..segments.partition_point(|segment| segment.start <= point)].last();
        latest.is_some_and(|segment| {
            segment.end > survey.numbering.start(survey.numbering.position_at(point))
                && ranges.all_writes(root, segment.end..Point::before(next), |index| {
                    fates[index as usize] == Fate::Joined
                })
        })
    }
}
