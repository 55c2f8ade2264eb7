//! From virtual registers to programs that run: calls, frames, branches and assembly.

mod c_calls;
mod frames;
mod host;
mod manual;
mod printing;
mod riscv_assembly;
mod samples;
mod spartan;
mod x86_assembly;
