//! The `tdgen-llc` command: the runtime's driver, given the three targets.

use std::process::ExitCode;

use tdgen_amdgpu::Amdgpu;
use tdgen_riscv::Riscv;
use tdgen_runtime::{AnyTarget, driver};
use tdgen_x86::X86;

fn main() -> ExitCode {
    driver::main(&[AnyTarget::of::<X86>(), AnyTarget::of::<Riscv>(), AnyTarget::of::<Amdgpu>()])
}
