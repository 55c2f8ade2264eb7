//! The parts of a value that move as one.
//!
//! A tuple is cut into *cells*: parts that every access takes whole or not at all. Each has its own slot
//! and its own stores and reloads, so that none ever moves a dead lane or overwrites a live one. Cells that
//! turn out to move at the same gaps are put together again.

use smallvec::{SmallVec, smallvec};

use super::Run;
use super::recompute::Recipe;
use super::stores::Gaps;
use crate::analysis::Point;
use crate::ir::Body;
use crate::passes::allocation::Residence;
use crate::subtarget::Part;
use crate::tables::{LaneMask, PhysReg, VirtReg};

/// Lanes that come into a register at a gap, from another or from their slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrival {
    pub gap: u32,
    pub from: Option<PhysReg>,
    pub to: PhysReg,
}

type PlannedCell = (Part, Option<Recipe>, Option<Gaps>);
type Arrivals = SmallVec<[Arrival; 8]>;

impl Run<'_> {
    /// Each cell with the way to compute it, and with its stores if they are known by now.
    pub(super) fn merged_cells(
        &mut self,
        body: &Body,
        value: VirtReg,
        is_indivisible: bool,
    ) -> SmallVec<[PlannedCell; 1]> {
        let parts = self.machine.parts(body.class(value));
        let cells = if parts.is_tuple() && !is_indivisible {
            self.cells(value, parts.whole)
        } else {
            smallvec![parts.whole]
        };
        let (mut merged, mut schedules) = (SmallVec::new(), Vec::<(LaneMask, (Arrivals, Gaps))>::new());
        for part in cells.iter().flat_map(|&lanes| parts.covering(lanes)) {
            let recipe = self.recipe(body, value, part.lanes);
            if recipe.is_some() || cells.len() == 1 {
                merged.push((part, recipe, None));
                continue;
            }
            let schedule = (self.arrivals(value, part.lanes), self.store_gaps(body, value, part.lanes));
            match schedules.iter_mut().find(|other| other.1 == schedule) {
                Some(other) => other.0 |= part.lanes,
                None => schedules.push((part.lanes, schedule)),
            }
        }
        for (lanes, (_, stores)) in schedules {
            merged.extend(parts.covering(lanes).map(|part| (part, None, Some(stores.clone()))));
        }
        merged
    }

    fn cells(&self, value: VirtReg, whole: LaneMask) -> SmallVec<[LaneMask; 8]> {
        let mut cells: SmallVec<[LaneMask; 8]> = smallvec![whole];
        for lanes in self.live.accesses(value).iter().flat_map(|access| [access.reads, access.writes]) {
            for place in 0..cells.len() {
                let (inside, outside) = (cells[place] & lanes, cells[place] & !lanes);
                if inside.any() && outside.any() {
                    cells[place] = inside;
                    cells.push(outside);
                }
            }
        }
        cells
    }

    pub(super) fn arrivals(&self, value: VirtReg, lanes: LaneMask) -> Arrivals {
        let (mut arrivals, mut previous) = (Arrivals::new(), None::<&Residence>);
        for residence in self.allocation.of(value).iter().filter(|it| it.segment.lanes.overlaps(lanes)) {
            let (start, to) = (residence.segment.start, residence.reg);
            let from = previous.replace(residence).filter(|it| it.segment.end == start).map(|it| it.reg);
            if start == Point::before(start.index()) && from != Some(to) {
                arrivals.push(Arrival { gap: start.index(), from, to });
            }
        }
        arrivals
    }
}
