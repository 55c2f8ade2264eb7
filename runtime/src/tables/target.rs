//! The traits that tie a target's generated enums to its tables.

use core::fmt::{Debug, Display};
use core::hash::Hash;

use super::*;

/// A target. The generator defines a unit struct that implements this.
pub trait Target: Copy + Default + Debug + Send + Sync + 'static {
    /// Its tables.
    const TABLES: &'static Tables;

    /// Its instructions.
    type Opcode: TargetEnum<Id = OpcodeId, Target = Self> + Into<OpcodeId>;
    /// The names of its operands.
    type OpName: TargetEnum<Id = OpNameId, Target = Self> + Into<OpNameId>;
    /// Its physical registers.
    type Reg: TargetEnum<Id = PhysReg, Target = Self> + Into<PhysReg>;
    /// Its register units.
    type RegUnit: TargetEnum<Id = UnitId, Target = Self> + Into<UnitId>;
    /// Its sub-register indices.
    type SubRegIdx: TargetEnum<Id = SubRegId, Target = Self> + Into<SubRegId>;
    /// Its register classes.
    type RegClass: TargetEnum<Id = ClassId, Target = Self> + Into<ClassId>;
    /// Its register masks.
    type RegMask: TargetEnum<Id = RegMaskId, Target = Self> + Into<RegMaskId>;
    /// Its subtarget features.
    type Feature: TargetEnum<Id = FeatureId, Target = Self> + Into<FeatureId>;
}

/// A generated enum whose variants stand for the ids of one target. Each has these items as inherent
/// ones too, so the trait is needed only in generic code.
pub trait TargetEnum: Id + Ord + Hash + Debug + Display + Send + Sync + 'static {
    /// The untyped id.
    type Id: Id;
    /// The target that it belongs to.
    type Target: Target;

    /// The number of variants.
    const COUNT: usize;

    /// The untyped id.
    #[inline]
    fn id(self) -> Self::Id {
        Id::from_index(self.index())
    }

    /// The variant for `id`, which must be one of this target's.
    #[inline]
    fn from_id(id: Self::Id) -> Self {
        Self::from_index(id.index())
    }
}
