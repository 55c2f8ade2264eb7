//! Registers that can stand in for a spill slot.

use super::Machine;
use crate::tables::{ClassId, IdSet, PhysReg, UnitId};

impl Machine {
    /// The largest super-class that adds many registers of another kind to a class, as AMDGPU's accumulation
    /// registers add to its vector ones. A value can wait in those, although its instructions cannot use them.
    #[inline]
    pub fn shelter(&self, class: ClassId) -> Option<ClassId> {
        *self.shelters[class.index()].get_or_init(|| self.find_shelter(class))
    }

    #[cold]
    fn find_shelter(&self, class: ClassId) -> Option<ClassId> {
        let (tables, own) = (self.tables, self.class(class));
        let plan = own.spill.as_ref()?;
        let units: IdSet<UnitId> = own.order.iter().flat_map(|&reg| tables.units(reg)).copied().collect();
        // One that overlaps a member without being one may break an alignment that the class stands for.
        let fits = |&reg: &PhysReg| {
            own.allocatable.contains(reg) || tables.units(reg).iter().all(|&unit| !units.contains(unit))
        };
        let is_shelter = |&wider: &ClassId| {
            let info = self.class(wider);
            2 * info.order.len() >= 3 * own.order.len()
                && info.is_per_lane == own.is_per_lane
                && info
                    .spill
                    .as_ref()
                    .is_some_and(|it| (it.bytes, it.stack_id()) == (plan.bytes, plan.stack_id()))
                && info.order.iter().all(fits)
        };
        let is_plausible = |&wider: &ClassId| {
            let description = tables.class(wider);
            description.allocatable
                && description.copy_cost >= 0
                && tables.members(wider).len() > tables.members(class).len()
        };
        tables
            .super_classes(class)
            .filter(is_plausible)
            .filter(is_shelter)
            .max_by_key(|&wider| self.class(wider).order.len())
    }
}
