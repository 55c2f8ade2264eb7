//! The interface for backends that keep their own IR.

mod misuse;
mod program;
mod random;
mod settings;
mod simulator;

use tdgen_runtime::OptLevel;

const LEVELS: [OptLevel; 2] = [OptLevel::O0, OptLevel::O2];
