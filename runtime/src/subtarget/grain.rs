//! The units of a class that are taken together.

use super::{ClassParts, Machine};
use crate::tables::{ClassId, IdSet, LaneMask, PhysReg, Tables, UnitId};

/// The registers of a class, cut into runs of units with consecutive numbers. While values take each run whole,
/// its first unit can stand for the others.
#[derive(Default)]
pub(crate) struct Grain {
    /// The units of a run: those of a narrowest part, or of two such parts if they have one each.
    pub stride: usize,
    /// The first lane of each run that has two parts.
    pair_lanes: LaneMask,
    /// The units of the allocation order.
    pub units: IdSet<UnitId>,
    /// Those of them that are the first of a run.
    pub leaders: IdSet<UnitId>,
    /// Those that come later in some run.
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
                Grain { stride: 1, leaders: units.clone(), units, ..Grain::default() }
            })
        })
    }
}

impl Grain {
    /// Whether a value could have one part of a run without the other.
    #[inline]
    pub fn has_pairs(&self) -> bool {
        self.pair_lanes.any()
    }

    #[inline]
    pub fn parts_a_pair(&self, lanes: LaneMask) -> bool {
        (lanes.0 ^ lanes.0 >> 1) & self.pair_lanes.0 != 0
    }

    #[cold]
    fn coarse(tables: &Tables, order: &[PhysReg], parts: &ClassParts) -> Option<Self> {
        let width = tables.units(*order.first()?).len();
        let mut grain = Self { stride: (width / parts.narrowest().count()).max(2), ..Self::default() };
        let mut checked_lanes = &[][..];
        for &reg in order {
            let (units, lanes) = (tables.units(reg), tables.unit_lanes(reg));
            if units.len() != width {
                return None;
            }
            if !std::ptr::eq(checked_lanes, lanes) {
                checked_lanes = lanes;
                lanes.chunks(grain.stride).try_for_each(|run| grain.add_run(run, parts))?;
            }
            for run in units.chunks(grain.stride) {
                if run[run.len() - 1].index() - run[0].index() != grain.stride - 1 {
                    return None;
                }
                grain.leaders.insert(run[0]);
            }
        }
        if grain.leaders.iter().any(|unit| tables.is_artificial(tables.unit_root(unit))) {
            return None;
        }
        for unit in grain.leaders.iter() {
            grain.followers.extend((1..grain.stride).map(|offset| UnitId::new(unit.index() + offset)));
        }
        grain.units = grain.leaders.clone();
        grain.units.union_with(&grain.followers);
        Some(grain)
    }

    /// Fails unless the run lies in one part, or is a pair of neighbouring lanes.
    fn add_run(&mut self, run: &[LaneMask], parts: &ClassParts) -> Option<()> {
        match *run {
            _ if parts.narrowest().any(|part| run.iter().all(|&lanes| part.lanes.contains(lanes))) => {}
            [a, b] if a.count() == 1 && b.count() == 1 && a.0.max(b.0) == a.0.min(b.0) << 1 => {
                self.pair_lanes |= LaneMask(a.0.min(b.0));
            }
            _ => return None,
        }
        Some(())
    }
}
