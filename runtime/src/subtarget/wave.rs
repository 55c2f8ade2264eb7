//! The rules about waves that apply to a subtarget or a function.

use super::template::Fillings;
use super::{Machine, Subtarget};
use crate::ir::{Body, Function, Inst, Operand};
use crate::tables::rules::{ExecComparisons, LaneSpills, Wave, WaveTable};
use crate::tables::{PhysReg, Target};

impl Subtarget {
    /// The lane masks of this size of wave, if the target has waves.
    pub fn wave_table(&self) -> Option<&'static WaveTable> {
        self.applying(self.tables().rules().wave_tables).next()
    }

    /// The comparisons that narrow exec, if this processor should use any.
    pub fn exec_comparisons(&self) -> Option<&'static ExecComparisons> {
        self.applying(self.tables().rules().exec_comparisons).next()
    }
}

impl Machine {
    /// How scalar spills are kept in the lanes of vector registers, if they are.
    pub fn lane_spills(&self) -> Option<&'static LaneSpills> {
        self.applying(self.tables.rules().lane_spills).next()
    }

    /// Makes the instruction that reads `word` from a lane if it is a definition, or else writes it there.
    pub(crate) fn move_lane(
        &self,
        body: &mut Body,
        rule: &LaneSpills,
        word: Operand,
        holder: PhysReg,
        lane: usize,
    ) -> Inst {
        let template = if word.is_def() { rule.read } else { rule.write };
        let given = [word, Operand::read(holder), Operand::imm(lane as i64)];
        self.instantiate(body, template, &Fillings { given: &given, slot: None })
    }
}

impl<T: Target> Function<T> {
    /// The lane masks of the function's size of wave, if the target has waves.
    pub fn wave(&self) -> Option<Wave<T>> {
        self.subtarget().wave_table().map(Wave::new)
    }
}
