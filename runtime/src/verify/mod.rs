//! Checks on functions and on passes. They share no logic with the passes that they check.
//!
//! - [`Verifier`] checks that one function keeps the rules of the [IR](crate::ir) and of its target.
//! - [`Checker`] compares a function with what it was before an allocator ran, and proves that every
//!   instruction still reads the same values.
//!
//! [`Pipeline::verified`](crate::Pipeline::verified) runs both around each pass.

mod checker;
mod graph;
mod liveness;
pub(crate) mod shapes;
mod verifier;

pub use checker::Checker;
pub use verifier::Verifier;

use crate::ir::{Body, Operand, OperandValue};

/// A register or stack slot, as a message names it.
fn spell(body: &Body, operand: Operand) -> String {
    let tables = body.tables();
    match operand.value() {
        OperandValue::Phys(reg) => format!("${}", tables.reg_name(reg).to_ascii_lowercase()),
        OperandValue::Virt(reg) => {
            let name = body.text(body.virt_reg_notes(reg).name);
            let whole = if name.is_empty() { format!("{reg:?}") } else { format!("%{name}") };
            match operand.sub_reg() {
                part if part.is_none() => whole,
                part => format!("{whole}.{}", tables.sub_reg_name(part)),
            }
        }
        OperandValue::Slot(_) => "the stack slot".to_owned(),
        _ => "the operand".to_owned(),
    }
}
