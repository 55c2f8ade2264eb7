//! The RISC-V target, generated from `RISCV.td`.
#![cfg_attr(not(feature = "passes"), no_std)]

tdgen_runtime::include_target!("RISCV");
