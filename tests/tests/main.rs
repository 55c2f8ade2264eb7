//! The tests that cross crates, in one binary because linking is slow.

mod generated;
mod x86_assembly;
