//! Compiles MIR for the machine: `cargo run -p eight-bit -- programs/sort.mir --filetype=asm`.

use tdgen_runtime::{AnyTarget, driver};

fn main() -> std::process::ExitCode {
    driver::main(&[AnyTarget::of::<eight_bit::Octet>()])
}
