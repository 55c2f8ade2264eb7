//! The passes for machines whose lanes run together under a mask.
//!
//! Every opcode and register comes from the subtarget's wave table, and every operand is found by name.
//! Comments use the table's words: `exec` is the mask of the active lanes, and `and_saveexec x` sets it
//! to `x & exec` and gives its old value. On a subtarget without a wave table the passes do nothing.

mod after_allocation;
mod before_allocation;
mod lanes;
mod lower;
mod mentions;
mod wave;

pub use after_allocation::OptimizeExecMasking;
pub use before_allocation::OptimizeExecMaskingPreRa;
pub use lanes::{LowerScalarSpills, ReserveSpillLanes};
pub use lower::LowerControlFlow;
