//! An 8-bit machine with an accumulator and overlapping register pairs. `Octet.td` is all of its backend.

pub mod simulator;

tdgen_runtime::include_target!("Octet");
