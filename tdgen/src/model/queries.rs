//! Questions that the model's tables answer together.

use fixedbitset::FixedBitSet;

use super::{ClassId, LaneMask, Model, OpcodeId, RegId, Signature, SubRegId};

impl Model {
    /// The explicit operands of an opcode.
    pub fn signature(&self, opcode: OpcodeId) -> &Signature {
        &self[self[opcode].signature]
    }

    /// A part of a register.
    pub fn sub_reg(&self, reg: RegId, index: SubRegId) -> Option<RegId> {
        if index == SubRegId::NONE { Some(reg) } else { entry(&self[reg].sub_regs, index).copied() }
    }

    /// The other registers that overlap `reg`, sorted.
    pub fn aliases(&self, reg: RegId) -> Vec<RegId> {
        let mut found = FixedBitSet::with_capacity(self.registers.len());
        for &unit in &self[reg].units {
            found.extend(self[unit].registers.iter().map(|other| other.index()));
        }
        found.remove(reg.index());
        found.ones().map(RegId::new).collect()
    }

    /// The index of `inner` of `outer` of a register.
    pub fn compose(&self, outer: SubRegId, inner: SubRegId) -> Option<SubRegId> {
        match (outer, inner) {
            (SubRegId::NONE, index) | (index, SubRegId::NONE) => Some(index),
            _ => entry(&self[outer].compositions, inner).copied(),
        }
    }

    /// Turns lanes of the part at `index` into lanes of the whole register.
    pub fn compose_lanes(&self, index: SubRegId, lanes: LaneMask) -> LaneMask {
        let moves = self[index].lane_moves.iter();
        moves.fold(0, |all, step| all | (lanes & step.mask).rotate_left(step.rotate_left.into()))
    }

    /// Whether `sub` may stand in for `sup`, as every class may for itself.
    pub fn is_sub_class(&self, sub: ClassId, sup: ClassId) -> bool {
        self[sup].sub_classes.contains(sub.index())
    }

    /// The largest class that may stand in for both.
    pub fn common_sub_class(&self, a: ClassId, b: ClassId) -> Option<ClassId> {
        if a == b { Some(a) } else { first_common(&self[a].sub_classes, &self[b].sub_classes) }
    }

    /// The largest sub-class whose members all have a part at `index`.
    pub fn sub_class_with_sub_reg(&self, class: ClassId, index: SubRegId) -> Option<ClassId> {
        if index == SubRegId::NONE { Some(class) } else { entry(&self[class].with_sub_reg, index).copied() }
    }

    /// The class of the parts at `index` of a class's members.
    pub fn sub_reg_class(&self, class: ClassId, index: SubRegId) -> Option<ClassId> {
        if index == SubRegId::NONE {
            Some(class)
        } else {
            entry(&self[class].sub_reg_classes, index).copied()
        }
    }

    /// The largest sub-class of `whole` whose parts at `index` are all in `part`.
    pub fn matching_super_class(&self, whole: ClassId, part: ClassId, index: SubRegId) -> Option<ClassId> {
        if index == SubRegId::NONE {
            return self.common_sub_class(whole, part);
        }
        first_common(entry(&self[part].super_reg_classes, index)?, &self[whole].sub_classes)
    }
}

/// Searches a list that is sorted by index.
pub(super) fn entry<T>(list: &[(SubRegId, T)], index: SubRegId) -> Option<&T> {
    list.binary_search_by_key(&index, |entry| entry.0).ok().map(|at| &list[at].1)
}

fn first_common(a: &FixedBitSet, b: &FixedBitSet) -> Option<ClassId> {
    a.intersection(b).next().map(ClassId::new)
}
