//! An allocation order, cut into runs whose registers can be tested together, a bit for each.

use super::ClassInfo;
use super::grain::is_consecutive;
use crate::tables::{LaneMask, PhysReg, Tables};

/// Neighbours in an order that have one shape, and whose first units ascend within one group of 64.
pub(crate) struct Strip {
    /// The number of the units' group.
    pub group: usize,
    /// A bit for each register, at the place of its first unit in the group.
    pub members: u64,
    /// The lanes of a member's units if those have consecutive numbers, or else of its first.
    pub lanes: &'static [LaneMask],
    regs: [PhysReg; 64],
}

impl Strip {
    /// Some of the members, in order, each with the number of its first unit.
    #[inline]
    pub fn regs(&self, mut members: u64) -> impl Iterator<Item = (PhysReg, usize)> {
        std::iter::from_fn(move || {
            let place = members.trailing_zeros() as usize;
            let reg = *self.regs.get(place)?;
            members &= members - 1;
            Some((reg, self.group * 64 + place))
        })
    }
}

impl ClassInfo {
    /// The order as strips, worked out on first use.
    #[inline]
    pub(crate) fn strips(&self, tables: &Tables) -> &[Strip] {
        self.strips.get_or_init(|| cut_into_strips(tables, &self.order))
    }
}

#[cold]
fn cut_into_strips(tables: &Tables, order: &[PhysReg]) -> Vec<Strip> {
    let mut strips = Vec::<Strip>::new();
    for &reg in order {
        let units = tables.units(reg);
        let first = units.first().map_or(0, |unit| unit.index());
        let width = if is_consecutive(units) { units.len().min(64) } else { units.len().min(1) };
        let (group, place, lanes) = (first / 64, first % 64, &tables.unit_lanes(reg)[..width]);
        match strips.last_mut() {
            Some(strip)
                if strip.group == group
                    && strip.members >> place == 0
                    && (std::ptr::eq(strip.lanes, lanes) || strip.lanes == lanes) =>
            {
                strip.members |= 1 << place;
                strip.regs[place] = reg;
            }
            _ => strips.push(Strip { group, members: 1 << place, lanes, regs: [reg; 64] }),
        }
    }
    strips
}
