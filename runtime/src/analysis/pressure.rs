//! How many registers the live values need.

use super::{LiveIntervals, Point};
use crate::ir::Body;
use crate::pipeline::{Analyses, Analysis, DependsOn};
use crate::tables::{LaneMask, PressureSetId, VirtRegOrUnit};

/// The weight of the live values in each pressure set, at each index of [`LiveIntervals::numbering`].
///
/// A tuple counts by its live lanes. The function must have no PHIs.
#[derive(Default)]
pub struct RegisterPressure {
    /// By set.
    curves: Vec<Curve>,
    /// Where some weight comes or goes, and in which sets.
    changes: Vec<(Point, i32, &'static [PressureSetId])>,
}

#[derive(Default)]
struct Curve {
    highest: Vec<u32>,
    level: i32,
    since: Point,
}

impl RegisterPressure {
    /// The sets in which something is live, in order.
    pub fn sets(&self) -> impl Iterator<Item = PressureSetId> {
        (0..self.curves.len()).map(PressureSetId::new).filter(|&set| !self.curve(set).is_empty())
    }

    /// For each index, the highest pressure at any of its points. Empty if nothing is live in the set.
    pub fn curve(&self, set: PressureSetId) -> &[u32] {
        self.curves.get(set.index()).map_or(&[], |curve| &curve.highest)
    }

    /// The highest pressure anywhere.
    pub fn peak(&self, set: PressureSetId) -> u32 {
        self.curve(set).iter().copied().max().unwrap_or(0)
    }
}

impl Analysis for RegisterPressure {
    const DEPENDS_ON: DependsOn = DependsOn::Code;

    fn compute(&mut self, body: &Body, analyses: &mut Analyses) {
        let (tables, live) = (body.tables(), analyses.get::<LiveIntervals>(body));
        self.changes.clear();
        for key in live.keys() {
            let of_unit;
            let (sets, weight, whole, segments) = match key {
                VirtRegOrUnit::Unit(unit) => {
                    of_unit = live.interval(key);
                    (tables.unit_pressure_sets(unit), tables.unit_weight(unit), LaneMask::ALL, &of_unit[..])
                }
                VirtRegOrUnit::Virt(reg) => {
                    let class = body.class(reg);
                    (
                        tables.pressure_sets(class),
                        tables.class(class).weight,
                        live.whole(reg),
                        live.segments(reg),
                    )
                }
            };
            for segment in segments.iter().filter(|_| !sets.is_empty()) {
                let weight = (weight * segment.lanes.count()).div_ceil(whole.count()) as i32;
                self.changes.extend([(segment.start, weight, sets), (segment.end, -weight, sets)]);
            }
        }
        self.changes.sort_unstable_by_key(|change| change.0);

        let index_count = live.numbering().index_count();
        self.curves.iter_mut().for_each(Curve::clear);
        self.curves.resize_with(tables.pressure_set_count(), Curve::default);
        for &(point, weight, sets) in &self.changes {
            sets.iter().for_each(|set| self.curves[set.index()].change(point, weight, index_count));
        }
    }
}

impl Curve {
    fn clear(&mut self) {
        self.highest.clear();
        (self.level, self.since) = (0, Point(0));
    }

    /// Changes come in the order of their points. The last brings the level back to zero.
    #[inline]
    fn change(&mut self, point: Point, weight: i32, index_count: usize) {
        if self.highest.is_empty() {
            self.highest.resize(index_count, 0);
        }
        if self.level > 0 && self.since < point {
            let (first, last) = (self.since.index() as usize, Point(point.0 - 1).index() as usize);
            self.highest[first] = self.highest[first].max(self.level as u32);
            self.highest[first + 1..=last].fill(self.level as u32);
        }
        (self.level, self.since) = (self.level + weight, point);
    }
}
