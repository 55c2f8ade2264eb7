//! One module for each group of tables.

pub mod allocators;
pub mod build;
pub mod command;
pub mod features;
pub mod gpu;
pub mod jit;
pub mod scaling;
pub mod tablegen;

use tdgen_runtime::ir::{Body, SlotKind};

/// The instructions that read or write a spill slot.
pub fn spill_accesses(body: &Body) -> usize {
    let slots = |inst| body.operands(inst).iter().filter_map(|operand| operand.as_slot());
    body.all_insts().filter(|&inst| slots(inst).any(|slot| body.frame[slot].kind == SlotKind::Spill)).count()
}
