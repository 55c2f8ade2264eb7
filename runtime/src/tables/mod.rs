//! What the generator derives from a target's description, as read-only tables.
//!
//! Each target has one static [`Tables`]. It is keyed by dense ids that are the same types for every
//! target, so that the passes compile once. The generated enums convert to and from these ids, and
//! [`Target`] ties the two together.
//!
//! A lookup panics if it is given an id that is out of range for the target.

pub mod builder;
mod classes;
#[cfg(feature = "alloc")]
mod collections;
mod features;
mod ids;
mod instructions;
mod lanes;
mod lookups;
mod names;
mod registers;
pub mod rules;
pub mod storage;
mod sub_regs;
mod target;
mod typed;

pub use classes::{ClassDesc, ClassSize, CommonClass};
#[cfg(feature = "alloc")]
pub use collections::{IdMap, IdSet};
pub use ids::{
    ClassId, FeatureId, HwModeId, Id, OpNameId, OpcodeId, PhysReg, PressureSetId, ProcessorId, RegMaskId,
    SubRegId, UnitId, VirtReg, VirtRegOrUnit,
};
pub use instructions::{InstDesc, InstFlags, OperandDesc, OperandKind};
pub use lanes::LaneMask;
pub use rules::Rules;
pub use target::{Target, TargetEnum};

/// The parts of [`Tables`], which only generated code fills in.
#[doc(hidden)]
pub mod layout {
    pub use super::classes::ClassTables;
    pub use super::features::FeatureTables;
    pub use super::instructions::InstTables;
    pub use super::lookups::{Cell, Column, Mapping, search};
    pub use super::names::{NameTables, Names};
    pub use super::registers::RegTables;
    pub use super::sub_regs::SubRegTables;
}

/// Everything that is known about one target.
pub struct Tables {
    #[doc(hidden)]
    pub names: layout::NameTables,
    #[doc(hidden)]
    pub regs: layout::RegTables,
    #[doc(hidden)]
    pub indices: layout::SubRegTables,
    #[doc(hidden)]
    pub classes: layout::ClassTables,
    #[doc(hidden)]
    pub insts: layout::InstTables,
    #[doc(hidden)]
    pub features: layout::FeatureTables,
    #[doc(hidden)]
    pub rules: &'static Rules,
}

impl Tables {
    /// How the target reserves, copies, spills and so on.
    #[inline]
    pub fn rules(&self) -> &'static Rules {
        self.rules
    }
}

impl core::fmt::Debug for Tables {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Tables").field("name", &self.name()).finish_non_exhaustive()
    }
}
