//! The passes. Each also runs alone, through [`Pass::run`].

mod allocation;
mod branch_relaxation;
mod coalescer;
mod debug_values;
mod exec;
mod fast;
mod fold;
mod frame;
mod greedy;
mod normalize;
pub(crate) mod operand_solver;
mod phi_elimination;
mod pseudo_expansion;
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
pub use selection::Selection;
pub use slot_coloring::SlotColoring;
pub use two_address::TwoAddress;

use crate::analysis::Print;
use crate::pipeline::{Parameters, Pass, PipelineError};

type Create = fn(&mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError>;

/// The passes by their names in a pipeline's text.
pub(crate) const REGISTRY: &[(&str, Create)] = &[
    ("post-ra-pseudos", |_| Ok(Box::new(PseudoExpansion::default()))),
    ("prolog-epilog", |_| Ok(Box::new(FrameLowering::default()))),
    ("branch-relaxation", |_| Ok(Box::new(BranchRelaxation::default()))),
    ("phi-node-elimination", |_| Ok(Box::new(PhiElimination::default()))),
    ("two-address-instruction", |parameters| {
        Ok(Box::new(if parameters.flag("no-rewrites") {
            TwoAddress::without_rewrites()
        } else {
            TwoAddress::default()
        }))
    }),
    ("si-lower-control-flow", LowerControlFlow::create),
    ("si-optimize-exec-masking-pre-ra", |_| Ok(Box::new(OptimizeExecMaskingPreRa::new()))),
    ("reserve-spill-lanes", ReserveSpillLanes::create),
    ("si-lower-sgpr-spills", |_| Ok(Box::new(LowerScalarSpills::new()))),
    ("si-optimize-exec-masking", |_| Ok(Box::new(OptimizeExecMasking::new()))),
    ("register-coalescer", |_| Ok(Box::new(Coalescer::default()))),
    ("stack-slot-coloring", |_| Ok(Box::new(SlotColoring::default()))),
    ("regallocfast", |parameters| {
        let keeps_virt_regs = parameters.flag("no-clear-vregs");
        Ok(Box::new(FastAllocator::new(Selection { filter: parameters.filter()?, keeps_virt_regs })))
    }),
    ("greedy", |parameters| Ok(Box::new(GreedyAllocator::new(parameters.filter()?)))),
    ("virt-reg-rewriter", |parameters| Ok(Box::new(VirtRegRewriter::new(parameters.flag("no-clear-vregs"))))),
    ("print", Print::from_parameters),
];
