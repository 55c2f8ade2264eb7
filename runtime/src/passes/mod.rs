//! The passes. Each also runs alone, through [`Pass::run`](crate::Pass::run).

mod allocation;
mod branch_relaxation;
mod carry;
mod coalescer;
mod debug_values;
mod exec;
mod fast;
mod fold;
mod frame;
mod greedy;
mod loosen;
mod normalize;
pub(crate) mod operand_solver;
mod phi_elimination;
mod pseudo_expansion;
mod registry;
pub(crate) mod remat;
mod rewriter;
mod selection;
mod slot_coloring;
mod splitting;
mod two_address;

pub use branch_relaxation::BranchRelaxation;
pub use coalescer::Coalescer;
pub use exec::{
    LowerControlFlow, LowerScalarSpills, OptimizeExecMasking, OptimizeExecMaskingPreRa, ReserveSpillLanes,
};
pub use fast::FastAllocator;
pub use frame::FrameLowering;
pub use greedy::GreedyAllocator;
pub use phi_elimination::PhiElimination;
pub use pseudo_expansion::PseudoExpansion;
pub use remat::{is_rematerializable, is_trivially_rematerializable};
pub use rewriter::VirtRegRewriter;
pub use slot_coloring::SlotColoring;
pub use two_address::TwoAddress;

pub(crate) use self::registry::REGISTRY;
use self::selection::Selection;
