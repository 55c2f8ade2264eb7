//! Register allocation for a backend that keeps its own IR.
//!
//! Describe each instruction by a tag of your own and by what its operands ask of their registers. Then
//! read back, block by block, the registers of each instruction and the moves, spills and reloads between
//! them. The target needs only registers and classes: no instruction of its `.td` is used.
//!
//! ```
//! use tdgen_runtime::constraints::{Allocator, Step, read, write};
//! use tdgen_runtime::{OptLevel, Subtarget};
//! use tdgen_x86::{Reg, RegClass, X86};
//!
//! const ADD: u32 = 0;
//! const RET: u32 = 1;
//!
//! let subtarget = Subtarget::new::<X86>("", "")?;
//! let mut allocator = Allocator::<X86>::new(OptLevel::O0);
//!
//! let mut function = allocator.function("add", &subtarget);
//! let [a, b, sum] = [(); 3].map(|()| function.value(RegClass::Gr64));
//! function.argument(a, Reg::Rdi);
//! function.argument(b, Reg::Rsi);
//! function.inst(ADD, &[write(sum).tied_to(1), read(a), read(b)]);
//! function.terminator(RET, &[read(sum).fixed(Reg::Rax)], &[]);
//! let allocation = function.allocate()?;
//!
//! let mut code = Vec::new();
//! for step in allocation.blocks().flat_map(|block| allocation.steps(block)) {
//!     code.push(match step {
//!         Step::Inst { tag: ADD, regs: &[sum, _, b] } => format!("add {sum}, {b}"),
//!         Step::Inst { .. } => "ret".to_owned(),
//!         Step::Move { to, from } => format!("mov {to}, {from}"),
//!         Step::Spill { to, from } => format!("mov [rsp + {}], {from}", to.offset),
//!         Step::Reload { to, from } => format!("mov {to}, [rsp + {}]", from.offset),
//!     });
//! }
//! assert_eq!(code, ["mov RAX, RDI", "add RAX, RSI", "ret"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The rules:
//!
//! - An instruction reads its sources, then clobbers, then writes its results. An
//!   [early](Constraint::early) write or clobber comes before the reads.
//! - A value may be written many times, and has to be written on every path to a read.
//! - Each block ends in one [terminator](Builder::terminator), which stands for all its branches. Nothing
//!   is inserted after it, so no edge has to be split.
//! - Moves, spills and reloads may come between any two instructions, and must leave other state, such as
//!   the flags, as it is.
//!
//! A function that breaks a rule gets an [`Error`] from [`Builder::allocate`].

mod allocation;
mod builder;
mod calls;
mod common;
mod constraint;
mod error;
mod flow;
mod lowering;
mod operands;
mod values;

use std::sync::Arc;

pub use allocation::{Allocation, Slot, Step};
pub use builder::Builder;
pub use constraint::{Constraint, Edge, Value, clobber, clobber_all_but, read, scratch, write};
pub use error::{Error, Fault};

use self::allocation::Code;
use self::lowering::Lowering;
pub use crate::ir::Block;
use crate::pipeline::PipelineError;
use crate::tables::{Tables, Target};
use crate::{OptLevel, Pipeline, Subtarget};

/// Allocates one function after another, and keeps its memory between them. Make one for each thread.
pub struct Allocator<T: Target> {
    pipeline: Result<Pipeline, PipelineError>,
    lowering: Option<Lowering>,
    code: Code<T>,
}

impl<T: Target> Allocator<T> {
    /// The fast allocator for [`OptLevel::O0`]; the coalescer and the greedy one for [`OptLevel::O2`].
    pub fn new(level: OptLevel) -> Self {
        Self { pipeline: allocation_passes(level, T::TABLES), lowering: None, code: Code::default() }
    }

    /// Starts a function, at its entry block. The name is for error messages.
    #[inline]
    pub fn function(&mut self, name: &str, subtarget: &Arc<Subtarget>) -> Builder<'_, T> {
        let lowering = self.lowering.get_or_insert_with(|| Lowering::new(T::TABLES, subtarget));
        lowering.reset(name, subtarget);
        Builder { lowering, pipeline: &mut self.pipeline, code: &mut self.code }
    }
}

/// Those of the standard passes that need to know nothing of an instruction but its operands.
fn allocation_passes(level: OptLevel, tables: &'static Tables) -> Result<Pipeline, PipelineError> {
    const KEPT: [&str; 5] =
        ["register-coalescer", "regallocfast", "greedy", "virt-reg-rewriter", "stack-slot-coloring"];
    let standard = Pipeline::standard_text(level, None, tables)?;
    let kept: Vec<_> =
        standard.split(',').filter(|pass| KEPT.iter().any(|name| pass.starts_with(name))).collect();
    Pipeline::parse(&kept.join(","), tables)
}
