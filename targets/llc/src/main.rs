//! The `tdgen-llc` command: the runtime's driver, given the three targets.

use std::process::ExitCode;

use tdgen_amdgpu::Amdgpu;
use tdgen_riscv::Riscv;
use tdgen_runtime::{AnyTarget, driver};
use tdgen_x86::X86;

/// It asks for huge pages. With the system's allocator, first page faults are a quarter of a short run.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    driver::main(&[AnyTarget::of::<X86>(), AnyTarget::of::<Riscv>(), AnyTarget::of::<Amdgpu>()])
}
