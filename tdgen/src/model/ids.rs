//! Dense ids. Each indexes one vector of the [`Model`], and the model itself: `model[reg]`.

use std::ops::Index;

use super::{
    Class, Feature, HwMode, Instruction, Model, PressureSet, Processor, RegMask, Register, Signature,
    SubRegIndex, Unit,
};

/// The most entities of one kind that a target may have, as the runtime's ids have 16 bits.
pub const MAX_ENTITIES: usize = u16::MAX as usize;

macro_rules! ids {
    ($($id:ident => $field:ident: $entity:ty, $all:ident from $first:literal;)*) => {$(
        #[doc = concat!("An index into [`Model::", stringify!($field), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(u16);

        impl $id {
            /// The id at `index`, which is at most [`MAX_ENTITIES`].
            pub const fn new(index: usize) -> Self {
                debug_assert!(index <= MAX_ENTITIES);
                Self(index as u16)
            }

            /// The position of the entity, which is also its number at run time.
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Model {
            type Output = $entity;

            fn index(&self, id: $id) -> &$entity {
                &self.$field[id.index()]
            }
        }

        impl Model {
            #[doc = concat!("Every [`", stringify!($id), "`] that stands for an entity, in order.")]
            pub fn $all(&self) -> impl DoubleEndedIterator<Item = $id> + ExactSizeIterator + Clone + use<> {
                ($first..self.$field.len()).map($id::new)
            }
        }
    )*};
}

ids! {
    RegId => registers: Register, reg_ids from 0;
    UnitId => units: Unit, unit_ids from 0;
    SubRegId => sub_reg_indices: SubRegIndex, sub_reg_ids from 1;
    ClassId => classes: Class, class_ids from 0;
    PressureSetId => pressure_sets: PressureSet, pressure_set_ids from 0;
    RegMaskId => reg_masks: RegMask, reg_mask_ids from 0;
    OpcodeId => instructions: Instruction, opcode_ids from 0;
    SignatureId => signatures: Signature, signature_ids from 0;
    OpNameId => op_names: String, op_name_ids from 0;
    HwModeId => hw_modes: HwMode, hw_mode_ids from 0;
    FeatureId => features: Feature, feature_ids from 0;
    ProcessorId => processors: Processor, processor_ids from 0;
}

impl SubRegId {
    /// The whole register. Real indices start at 1.
    pub const NONE: Self = Self(0);
}

impl HwModeId {
    /// The mode that applies when no other does.
    pub const DEFAULT: Self = Self(0);
}
