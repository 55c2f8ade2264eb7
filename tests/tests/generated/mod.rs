//! The generated code, as its users meet it.

mod api;
mod builders;
mod cargo;
mod faults;
mod manual;
mod odd;
mod operand_names;
mod tables;
