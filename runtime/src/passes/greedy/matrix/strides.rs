//! The classes for which one row stands for several units, such as both halves of a VGPR.

use super::FEW_REGS;
use super::{PieceId, Pieces};
use crate::Machine;
use crate::analysis::Access;
use crate::analysis::fixed::FixedRegs;
use crate::tables::{ClassId, IdSet, UnitId};

/// Two runs of consecutive units overlap only if one holds the first unit of the other. So it is enough to mark
/// and test the first unit of each run, as long as no run in the function has another's first unit elsewhere.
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

    /// Whether a unit needs a row.
    #[inline]
    pub fn is_tested(&self, unit: UnitId) -> bool {
        self.of_class.is_empty() || self.leaders.contains(unit)
    }

    pub fn choose(&mut self, machine: &Machine, fixed: &FixedRegs, pieces: &Pieces<'_>) {
        self.of_class.clear();
        self.classes.clear();
        self.classes.extend(pieces.all.iter().map(|piece| piece.class));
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
        if self.classes.iter().any(|class| machine.grain(class).has_pairs()) {
            for id in 0..pieces.all.len() as PieceId {
                let (class, grain) = (pieces[id].class, machine.grain(pieces[id].class));
                let is_partial = |it: &Access| grain.parts_a_pair(it.reads) | grain.parts_a_pair(it.writes);
                if self.of(class) > 1 && pieces.accesses(id).iter().any(is_partial) {
                    self.refine(machine, class);
                }
            }
        }
        while let Some(class) = self.too_coarse_class(machine) {
            self.refine(machine, class);
        }
    }

    fn refine(&mut self, machine: &Machine, class: ClassId) {
        self.leaders.union_with(&machine.grain(class).units);
        self.of_class[class.index()] = 1;
    }

    fn too_coarse_class(&self, machine: &Machine) -> Option<ClassId> {
        let mut coarse = self.classes.iter().filter(|&class| self.of(class) > 1);
        coarse.find(|&class| machine.grain(class).followers.overlaps(&self.leaders))
    }
}

/// Whether the code occupies a unit at a point where it leaves the one before it free.
fn is_taken_alone(fixed: &FixedRegs, unit: UnitId) -> bool {
    let Some(previous) = unit.index().checked_sub(1).map(UnitId::new) else { return true };
    fixed.row(unit).iter().zip(fixed.row(previous)).any(|(own, theirs)| own & !theirs != 0)
}
