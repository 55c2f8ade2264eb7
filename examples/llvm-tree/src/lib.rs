//! One of LLVM's own targets, generated from its unmodified `.td` files.
#![no_std]

tdgen_runtime::include_target!("Llvm");
