//! The units of a class that are always taken together.

use super::{ClassParts, Machine};
use crate::tables::{ClassId, IdSet, LaneMask, PhysReg, Tables, UnitId};

/// A value takes each of its narrowest parts whole, so the part's first unit can stand for the others.
pub(crate) struct Grain {
    /// The units of a narrowest part; 1 unless all have as many, with consecutive numbers.
    pub stride: usize,
    /// The units of the allocation order.
    pub units: IdSet<UnitId>,
    /// Those of them that are the first of a part.
    pub leaders: IdSet<UnitId>,
    /// Those that come later in some part.
    pub followers: IdSet<UnitId>,
}

impl Machine {
    /// The grain of a class, worked out on first use.
    #[inline]
    pub(crate) fn grain(&self, class: ClassId) -> &Grain {
        let info = self.class(class);
        info.grain.get_or_init(|| {
            Grain::coarse(self.tables, &info.order, self.parts(class)).unwrap_or_else(|| {
                let units: IdSet<_> =
                    info.order.iter().flat_map(|&reg| self.tables.units(reg)).copied().collect();
                Grain { stride: 1, leaders: units.clone(), followers: IdSet::new(), units }
            })
        })
    }
}

impl Grain {
    #[cold]
    fn coarse(tables: &Tables, order: &[PhysReg], parts: &ClassParts) -> Option<Self> {
        let width = tables.units(*order.first()?).len();
        let stride = Some(width / parts.narrowest().count()).filter(|&stride| stride > 1)?;
        let is_one_part = |run: &[LaneMask]| {
            parts.narrowest().any(|part| run.iter().all(|&lanes| part.lanes.contains(lanes)))
        };
        let (mut leaders, mut checked_lanes) = (IdSet::with_capacity(tables.unit_count()), &[][..]);
        for &reg in order {
            let (units, lanes) = (tables.units(reg), tables.unit_lanes(reg));
            if units.len() != width
                || !std::ptr::eq(lanes, checked_lanes) && !lanes.chunks(stride).all(is_one_part)
            {
                return None;
            }
            checked_lanes = lanes;
            for run in units.chunks(stride) {
                if run[run.len() - 1].index() - run[0].index() != stride - 1 {
                    return None;
                }
                leaders.insert(run[0]);
            }
        }
        if leaders.iter().any(|unit| tables.is_artificial(tables.unit_root(unit))) {
            return None;
        }
        let later = leaders.iter().flat_map(|unit| unit.index() + 1..unit.index() + stride);
        let followers: IdSet<_> = later.map(UnitId::new).collect();
        let mut units = leaders.clone();
        units.union_with(&followers);
        Some(Self { stride, units, leaders, followers })
    }
}
