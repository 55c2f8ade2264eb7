//! Prints the kernel's code for both sizes of wave.

use std::error::Error;
use std::io::{Write, stdout};

use tdgen_runtime::OptLevel;

fn main() -> Result<(), Box<dyn Error>> {
    for lanes in [32, 64] {
        let kernel = tdgen_example_gpu::compile(lanes, OptLevel::O2)?;
        writeln!(stdout(), "; Waves of {lanes} lanes\n{}", *kernel)?;
    }
    Ok(())
}
