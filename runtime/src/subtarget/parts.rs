//! The parts of a tuple that can be spilled on their own.

use std::cmp::Reverse;

use super::Machine;
use crate::tables::{ClassId, LaneMask, SubRegId};

/// Bytes of a register are not worth telling apart.
const MIN_PART_BITS: u32 = 16;

/// A sub-register that every member of a class has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Part {
    /// Its index; `NONE` for the whole register.
    pub index: SubRegId,
    /// Its lanes.
    pub lanes: LaneMask,
    /// The class by whose rule it is spilled.
    pub class: ClassId,
}

/// How finely the liveness of a class's values is tracked: down to the parts that can be spilled.
pub struct ClassParts {
    /// The lanes of a whole value; [`LaneMask::ALL`] if it is kept in one piece.
    pub whole: LaneMask,
    /// From the widest, which is the whole, to the narrowest.
    parts: Vec<Part>,
}

impl ClassParts {
    /// Whether values have parts that live and die on their own.
    #[inline]
    pub fn is_tuple(&self) -> bool {
        self.parts.len() > 1
    }

    /// The fewest tracked lanes that hold those of a sub-register, and whether they are the same.
    #[inline]
    pub fn enclosing(&self, lanes: LaneMask) -> (LaneMask, bool) {
        let mut narrowest = self.parts.iter().rev().map(|part| part.lanes);
        match narrowest.clone().next() {
            Some(smallest) if lanes.count() >= smallest.count() => (lanes & self.whole, true),
            _ => (narrowest.find(|part| part.contains(lanes)).unwrap_or(self.whole), false),
        }
    }

    /// The parts that have no parts of their own.
    pub fn narrowest(&self) -> impl Iterator<Item = Part> {
        let fewest = self.parts.last().map(|part| part.lanes.count());
        self.parts.iter().copied().filter(move |part| Some(part.lanes.count()) == fewest)
    }

    /// Few and disjoint parts that make up these tracked lanes.
    pub fn covering(&self, mut lanes: LaneMask) -> impl Iterator<Item = Part> {
        self.parts.iter().copied().filter(move |part| {
            let fits = lanes.contains(part.lanes);
            if fits {
                lanes &= !part.lanes;
            }
            fits
        })
    }
}

impl Machine {
    /// The parts of a class, worked out on first use.
    #[inline]
    pub fn parts(&self, class: ClassId) -> &ClassParts {
        self.parts[class.index()].get_or_init(|| {
            let mut parts = self.spillable_parts(class).unwrap_or_default();
            let whole = if parts.is_empty() { LaneMask::ALL } else { self.tables.class(class).lanes };
            parts.insert(0, Part { index: SubRegId::NONE, lanes: whole, class });
            ClassParts { whole, parts }
        })
    }

    #[cold]
    fn spillable_parts(&self, class: ClassId) -> Option<Vec<Part>> {
        let tables = self.tables;
        let description = tables.class(class);
        let member = *tables.members(class).first().filter(|_| description.has_disjunct_sub_regs)?;
        let part = |(index, reg)| {
            let lanes = tables.lanes(index);
            // A part at an odd place may break the alignment that its class has in this mode.
            let lanes_below = (description.lanes.0 & ((1 << lanes.0.trailing_zeros()) - 1)).count_ones();
            let is_usable = lanes != description.lanes
                && lanes_below.is_multiple_of(lanes.count().next_power_of_two())
                && !tables.is_artificial(reg)
                && tables.sub_class_with_sub_reg(class, index) == Some(class);
            let is_spillable = |&class: &ClassId| {
                tables.class_size(class, self.hw_mode).reg_bits >= MIN_PART_BITS
                    && self.plan_spill(class).is_some()
            };
            let classes = [tables.sub_reg_class(class, index), tables.minimal_class(reg)];
            let class = classes.into_iter().flatten().filter(|_| is_usable).find(is_spillable)?;
            Some(Part { index, lanes, class })
        };
        let mut parts: Vec<_> = tables.sub_regs(member).filter_map(part).collect();
        let bits = |class| tables.class_size(class, self.hw_mode).reg_bits;
        parts.sort_by_key(|part| (Reverse(part.lanes.count()), part.lanes, Reverse(bits(part.class))));
        parts.dedup_by_key(|part| part.lanes);
        let narrowest = parts.last()?.lanes.count();
        let smallest = parts.iter().filter(|part| part.lanes.count() == narrowest);
        let sum =
            smallest.fold((LaneMask::NONE, 0), |sum, part| (sum.0 | part.lanes, sum.1 + bits(part.class)));
        (sum == (description.lanes, bits(class))).then_some(parts)
    }
}
