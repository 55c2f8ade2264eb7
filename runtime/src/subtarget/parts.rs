//! The parts of a tuple that can be spilled on their own.

use std::cell::RefCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::Machine;
use crate::tables::{ClassId, LaneMask, PhysReg, SubRegId};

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
    /// Those that have no parts of their own.
    narrowest: Vec<Part>,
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
        if self.narrowest.len() == self.whole.count() as usize {
            return (lanes & self.whole, true);
        }
        let touched = self.narrowest.iter().filter(|part| part.lanes.overlaps(lanes));
        let enclosing = touched.fold(LaneMask::NONE, |all, part| all | part.lanes);
        (enclosing, lanes.contains(enclosing))
    }

    /// The parts that have no parts of their own.
    pub fn narrowest(&self) -> impl Iterator<Item = Part> {
        self.narrowest.iter().copied()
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
            Box::new(ClassParts { whole, narrowest: narrowest(&parts), parts })
        })
    }

    #[cold]
    fn spillable_parts(&self, class: ClassId) -> Option<Vec<Part>> {
        let tables = self.tables;
        let description = tables.class(class);
        let member = *tables.members(class).first().filter(|_| description.has_disjunct_sub_regs)?;
        let spillable = RefCell::new(FxHashMap::default());
        let part = |(index, reg)| {
            let lanes = tables.lanes(index);
            // A part at an odd place may break the alignment that its class has in this mode.
            let lanes_below = (description.lanes.0 & ((1 << lanes.0.trailing_zeros()) - 1)).count_ones();
            let is_usable = lanes != description.lanes
                && (lanes_below.is_multiple_of(lanes.count().next_power_of_two())
                    || !self.has_spillable_parts(reg))
                && !tables.is_artificial(reg)
                && tables.sub_class_with_sub_reg(class, index) == Some(class);
            let is_spillable = |&class: &ClassId| {
                let is_wide = tables.class_size(class, self.hw_mode).reg_bits >= MIN_PART_BITS;
                *spillable
                    .borrow_mut()
                    .entry(class)
                    .or_insert_with(|| is_wide && self.plan_spill(class).is_some())
            };
            let holds_all = |&part_class: &ClassId| {
                let mut regs = tables.members(class).iter().filter_map(|&whole| tables.sub_reg(whole, index));
                regs.all(|reg| tables.contains(part_class, reg))
            };
            let by_member =
                std::iter::once_with(|| tables.minimal_class(reg).filter(is_spillable).filter(holds_all));
            let classes = std::iter::once(tables.sub_reg_class(class, index)).chain(by_member);
            let class = classes.take(if is_usable { 2 } else { 0 }).flatten().find(is_spillable)?;
            Some(Part { index, lanes, class })
        };
        let mut parts: Vec<_> = tables.sub_regs(member).filter_map(part).collect();
        let bits = |class| tables.class_size(class, self.hw_mode).reg_bits;
        parts.sort_by_key(|part| (Reverse(part.lanes.count()), part.lanes, Reverse(bits(part.class))));
        parts.dedup_by_key(|part| part.lanes);
        let sum = narrowest(&parts)
            .iter()
            .fold((LaneMask::NONE, 0), |sum, part| (sum.0 | part.lanes, sum.1 + bits(part.class)));
        (sum == (description.lanes, bits(class))).then_some(parts)
    }

    fn has_spillable_parts(&self, reg: PhysReg) -> bool {
        let mut classes = self.tables.sub_regs(reg).filter_map(|(_, part)| self.tables.minimal_class(part));
        classes.any(|class| self.tables.class_size(class, self.hw_mode).reg_bits >= MIN_PART_BITS)
    }
}

/// The parts that hold no other. They come with the widest first.
fn narrowest(parts: &[Part]) -> Vec<Part> {
    let holds_none = |&(place, part): &(usize, &Part)| {
        !parts[place + 1..].iter().any(|other| part.lanes.contains(other.lanes))
    };
    parts.iter().enumerate().filter(holds_none).map(|(_, &part)| part).collect()
}
