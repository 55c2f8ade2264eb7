//! From virtual registers to programs that run: calls, frames, branches and assembly.

mod c_calls;
mod host;
