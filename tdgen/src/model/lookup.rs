//! From records and names to ids.

use rustc_hash::FxHashMap;

use super::{
    ClassId, FeatureId, HwModeId, Model, OpNameId, OpcodeId, ProcessorId, RegId, RegMaskId, SubRegId,
};
use crate::Error;
use crate::records::{Record, RecordId};

/// The id of each def that stands for one entity.
#[derive(Clone, Debug, Default)]
pub(super) struct RecordIds {
    pub regs: FxHashMap<RecordId, RegId>,
    pub sub_regs: FxHashMap<RecordId, SubRegId>,
    pub classes: FxHashMap<RecordId, ClassId>,
    pub reg_masks: FxHashMap<RecordId, RegMaskId>,
    pub opcodes: FxHashMap<RecordId, OpcodeId>,
    pub hw_modes: FxHashMap<RecordId, HwModeId>,
    pub features: FxHashMap<RecordId, FeatureId>,
    pub processors: FxHashMap<RecordId, ProcessorId>,
    /// The registers that each `RegisterTuples` def makes, in its order.
    pub tuples: FxHashMap<RecordId, Vec<RegId>>,
}

macro_rules! lookups {
    ($($id:ident in $map:ident, $entities:ident: $of:ident, $find:ident, $class:literal;)*) => {
        impl Model {$(
            #[doc = concat!("The id of a `", $class, "` def, or an error at the def if it is something else.")]
            pub fn $of(&self, record: Record<'_>) -> Result<$id, Error> {
                let id = self.ids.$map.get(&record.record_id()).copied();
                id.ok_or_else(|| record.error(format!("`{}` is not a `{}`", record.name(), $class)))
            }

            #[doc = concat!("Searches [`Model::", stringify!($entities), "`] for a name.")]
            pub fn $find(&self, name: &str) -> Option<$id> {
                self.$entities.iter().position(|entity| entity.name == name).map($id::new)
            }
        )*}
    };
}

lookups! {
    RegId in regs, registers: reg_of, find_reg, "Register";
    SubRegId in sub_regs, sub_reg_indices: sub_reg_of, find_sub_reg, "SubRegIndex";
    ClassId in classes, classes: class_of, find_class, "RegisterClass";
    RegMaskId in reg_masks, reg_masks: reg_mask_of, find_reg_mask, "CalleeSavedRegs";
    OpcodeId in opcodes, instructions: opcode_of, find_opcode, "Instruction";
    HwModeId in hw_modes, hw_modes: hw_mode_of, find_hw_mode, "HwMode";
    FeatureId in features, features: feature_of, find_feature, "SubtargetFeature";
    ProcessorId in processors, processors: processor_of, find_processor, "Processor";
}

impl Model {
    /// The id of an operand name, without its `$`.
    pub fn find_op_name(&self, name: &str) -> Option<OpNameId> {
        self.op_names.binary_search_by(|other| other.as_str().cmp(name)).ok().map(OpNameId::new)
    }
}
