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
    curves: Vec<(PressureSetId, Vec<u32>)>,
}

impl RegisterPressure {
    /// The sets in which something is live, in order.
    pub fn sets(&self) -> impl Iterator<Item = PressureSetId> {
        self.curves.iter().map(|curve| curve.0)
    }

    /// For each index, the highest pressure at any of its points. Empty if nothing is live in the set.
    pub fn curve(&self, set: PressureSetId) -> &[u32] {
        self.curves.iter().find(|curve| curve.0 == set).map_or(&[], |curve| &curve.1)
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
        let point_count = Point::before(live.numbering().index_count() as u32).0 as usize;
        let mut changes = std::collections::BTreeMap::<PressureSetId, Vec<i32>>::new();
        for key in live.keys() {
            let (sets, weight, whole) = match key {
                VirtRegOrUnit::Unit(unit) => {
                    (tables.unit_pressure_sets(unit), tables.unit_weight(unit), LaneMask::ALL)
                }
                VirtRegOrUnit::Virt(reg) => {
                    let class = body.class(reg);
                    (tables.pressure_sets(class), tables.class(class).weight, live.whole(reg))
                }
            };
            let segments = live.interval(key);
            for &set in sets {
                let changes = changes.entry(set).or_insert_with(|| vec![0; point_count]);
                for segment in &segments {
                    let weight = (weight * segment.lanes.count()).div_ceil(whole.count()) as i32;
                    changes[segment.start.0 as usize] += weight;
                    changes[segment.end.0 as usize] -= weight;
                }
            }
        }
        self.curves.clear();
        for (set, mut pressures) in changes {
            (1..point_count).for_each(|point| pressures[point] += pressures[point - 1]);
            let highest = |points: &[i32]| points.iter().fold(0, |most, &it| most.max(it as u32));
            self.curves.push((set, pressures.chunks(4).map(highest).collect()));
        }
    }
}
