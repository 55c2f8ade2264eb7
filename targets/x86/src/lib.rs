#![doc = include_str!("../README.md")]
#![cfg_attr(not(feature = "passes"), no_std)]

tdgen_runtime::include_target!("X86");
