//! The passes that a pipeline's text can name.

use super::*;
use crate::analysis::Print;
use crate::pipeline::{Parameters, Pass, PipelineError};

type Create = fn(&mut Parameters<'_>) -> Result<Box<dyn Pass>, PipelineError>;

pub(crate) struct Entry {
    pub name: fn() -> &'static str,
    pub create: Create,
}

pub(crate) const REGISTRY: &[Entry] = &[
    plain::<PseudoExpansion>(),
    plain::<FrameLowering>(),
    plain::<BranchRelaxation>(),
    plain::<PhiElimination>(),
    with_parameters::<TwoAddress>(|parameters| {
        let is_plain = parameters.flag("no-rewrites");
        Ok(Box::new(if is_plain { TwoAddress::without_rewrites() } else { TwoAddress::default() }))
    }),
    with_parameters::<LowerControlFlow>(LowerControlFlow::create),
    plain::<OptimizeExecMaskingPreRa>(),
    with_parameters::<ReserveSpillLanes>(ReserveSpillLanes::create),
    plain::<LowerScalarSpills>(),
    plain::<OptimizeExecMasking>(),
    plain::<Coalescer>(),
    plain::<SlotColoring>(),
    with_parameters::<FastAllocator>(|parameters| {
        let keeps_virt_regs = parameters.flag("no-clear-vregs");
        Ok(Box::new(FastAllocator::new(parameters.filter()?, keeps_virt_regs)))
    }),
    with_parameters::<GreedyAllocator>(|parameters| Ok(Box::new(GreedyAllocator::new(parameters.filter()?)))),
    with_parameters::<VirtRegRewriter>(|parameters| {
        Ok(Box::new(VirtRegRewriter::new(parameters.flag("no-clear-vregs"))))
    }),
    // Its full name holds the analysis.
    Entry { name: || "print", create: Print::from_parameters },
];

const fn plain<P: Pass + Default + 'static>() -> Entry {
    with_parameters::<P>(|_| Ok(Box::new(P::default())))
}

const fn with_parameters<P: Pass + Default>(create: Create) -> Entry {
    Entry { name: || P::default().name(), create }
}
