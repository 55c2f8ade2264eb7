//! What a target's records mean: its register file, instructions and subtargets.
//!
//! [`Model::derive`] works out all that the `.td` files leave implicit (tuples, composed sub-register
//! indices, lanes, units, inferred classes, pressure sets, memory flags) under the names that LLVM
//! gives them. The result is plain data. Each kind of entity has a vector and a dense id, whose number
//! is the one that the generated tables use.

mod columns;
mod derive;
mod fields;
mod ids;
mod instruction_set;
mod lookup;
mod mappings;
mod queries;
mod register_file;
mod register_sets;
pub mod rules;
mod searchable;
mod subtargets;

pub use columns::*;
pub use fields::*;
pub use fixedbitset::FixedBitSet;
pub use ids::*;
pub use instruction_set::*;
pub use mappings::InstrMapping;
pub use register_file::*;
pub use searchable::*;
pub use subtargets::*;

use crate::records::RecordId;

/// Everything that is known about one target.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The name of the `Target` def.
    pub name: String,
    /// The `Target` def.
    pub record: Option<RecordId>,
    /// The hardware modes, the default one first.
    pub hw_modes: Vec<HwMode>,
    /// The subtarget features.
    pub features: Vec<Feature>,
    /// The processors.
    pub processors: Vec<Processor>,
    /// The registers, in LLVM's order: by name with numbers compared as such, then the tuples.
    pub registers: Vec<Register>,
    /// The register units.
    pub units: Vec<Unit>,
    /// The sub-register indices. The first is [`SubRegId::NONE`], named `NoSubRegister`, with all lanes.
    pub sub_reg_indices: Vec<SubRegIndex>,
    /// The register classes.
    pub classes: Vec<Class>,
    /// The pressure sets.
    pub pressure_sets: Vec<PressureSet>,
    /// The register masks, by name.
    pub reg_masks: Vec<RegMask>,
    /// The opcodes: [`GENERIC_OPCODES`], the other standard ones, then the target's pseudos and its
    /// real instructions, each group by name.
    pub instructions: Vec<Instruction>,
    /// The operand lists that the instructions share.
    pub signatures: Vec<Signature>,
    /// The names of operands, without `$`, sorted.
    pub op_names: Vec<String>,
    /// What the description says beyond LLVM's classes.
    pub rules: rules::Rules,
    ids: lookup::RecordIds,
}
