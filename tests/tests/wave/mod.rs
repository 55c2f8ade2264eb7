//! The exec-mask passes, and allocation under a mask, proved by running lanes.

mod against_llvm;
mod case;
mod chip;
mod decode;
mod example;
mod frames;
mod generate;
mod interpreter;
mod kernel;
mod mutation;
mod operation;
mod random;
mod select;
mod table;
mod traps;

/// The target of `td/Warp.td`. This is all its Rust.
mod warp {
    tdgen_runtime::include_target!("Warp");
}
