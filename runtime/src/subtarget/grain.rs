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
        if !(1..=64).contains(&width) || !width.is_multiple_of(grain.stride) {
            return None;
        }
        // A bit for each leader among the 64 units that start with one.
        let pattern = (0..64).step_by(grain.stride).fold(0u64, |all, place| all | 1 << place);
        let mut leaders = vec![0; tables.unit_count() / 64 + 2];
        let (mut followers, mut checked_lanes) = (leaders.clone(), &[][..]);
        for &reg in order {
            let (units, lanes) = (tables.units(reg), tables.unit_lanes(reg));
            if units.len() != width {
                return None;
            }
            if !std::ptr::eq(checked_lanes, lanes) {
                checked_lanes = lanes;
                lanes.chunks(grain.stride).try_for_each(|run| grain.add_run(run, parts))?;
            }
            let step = if is_consecutive(units) { width } else { grain.stride };
            for runs in units.chunks(step) {
                if !is_consecutive(runs) {
                    return None;
                }
                let (first, all) = (runs[0].index(), u64::MAX >> (64 - runs.len()));
                add_bits(&mut leaders, first, all & pattern);
                add_bits(&mut followers, first, all & !pattern);
            }
        }
        grain.leaders.insert_words(&leaders);
        grain.followers.insert_words(&followers);
        if grain.leaders.iter().any(|unit| tables.is_artificial(tables.unit_root(unit))) {
            return None;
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

/// Whether sorted units leave no number out, and there are any.
#[inline]
pub(super) fn is_consecutive(units: &[UnitId]) -> bool {
    units
        .first()
        .zip(units.last())
        .is_some_and(|(first, last)| last.index() - first.index() == units.len() - 1)
}

#[inline]
fn add_bits(words: &mut [u64], first: usize, bits: u64) {
    let wide = u128::from(bits) << (first % 64);
    words[first / 64] |= wide as u64;
    words[first / 64 + 1] |= (wide >> 64) as u64;
}
