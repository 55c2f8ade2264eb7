//! The x86-64 target, generated from `X86.td`.
#![cfg_attr(not(feature = "passes"), no_std)]

tdgen_runtime::include_target!("X86");
