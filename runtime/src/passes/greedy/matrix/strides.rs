//! The classes for which one row stands for several units, such as both halves of a VGPR.

use super::FEW_REGS;
use crate::Machine;
use crate::analysis::fixed::FixedRegs;
use crate::tables::{ClassId, IdSet, UnitId};

/// Two runs of consecutive units overlap only if one holds the first unit of the other. So it is enough to mark
/// and test the first unit of each part, as long as no part in the function has another's first unit elsewhere.
#[derive(Default)]
pub(super) struct Strides {
    /// By class. Empty if the register files are too small for this to pay.
    of_class: Vec<u16>,
    classes: IdSet<ClassId>,
    /// The units that something takes without the unit before them.
    leaders: IdSet<UnitId>,
}

impl Strides {
    #[inline]
    pub fn of(&self, class: ClassId) -> usize {
        self.of_class.get(class.index()).map_or(1, |&stride| stride.into())
    }

    pub fn choose(&mut self, machine: &Machine, fixed: &FixedRegs, classes: impl Iterator<Item = ClassId>) {
        self.of_class.clear();
        self.classes.clear();
        self.classes.extend(classes);
        if self.classes.iter().all(|class| machine.class(class).order.len() <= FEW_REGS) {
            return;
        }
        self.of_class.resize(machine.tables().class_count(), 1);
        self.leaders.clear();
        self.leaders.extend(fixed.units().filter(|&unit| is_taken_alone(fixed, unit)));
        for class in self.classes.iter() {
            self.leaders.union_with(&machine.grain(class).leaders);
            self.of_class[class.index()] = machine.grain(class).stride as u16;
        }
        while let Some(class) = self.classes.iter().find(|&class| self.is_too_coarse(machine, class)) {
            self.leaders.union_with(&machine.grain(class).units);
            self.of_class[class.index()] = 1;
        }
    }

    fn is_too_coarse(&self, machine: &Machine, class: ClassId) -> bool {
        self.of(class) > 1 && machine.grain(class).followers.overlaps(&self.leaders)
    }
}

/// Whether the code occupies a unit at a point where it leaves the one before it free.
fn is_taken_alone(fixed: &FixedRegs, unit: UnitId) -> bool {
    let Some(previous) = unit.index().checked_sub(1).map(UnitId::new) else { return true };
    fixed.row(unit).iter().zip(fixed.row(previous)).any(|(own, theirs)| own & !theirs != 0)
}
