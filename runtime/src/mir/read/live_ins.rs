//! Live-ins for a function that does not say `tracksRegLiveness: true`, since passes rely on them.

use rustc_hash::FxHashSet;

use crate::ir::{Block, Body};
use crate::subtarget::Machine;
use crate::tables::PhysReg;

/// Makes a register live into each block from which a use can be reached without passing a definition.
pub(super) fn infer(body: &mut Body) {
    let (tables, machine) = (body.tables(), Machine::of(body));
    let (mut defined, mut live) = (FxHashSet::default(), FxHashSet::default());
    let is_defined = |defined: &FxHashSet<_>, block: Block, reg: PhysReg| {
        tables.units(reg).iter().all(|&unit| defined.contains(&(block, unit)))
    };
    let mut wanted = Vec::new();
    for &block in body.layout() {
        live.extend(body.live_ins(block).iter().map(|live_in| (block, live_in.reg)));
        for (_, operands) in body.insts(block).iter().flat_map(|&inst| body.unbundled(inst)) {
            let read = operands.iter().filter(|operand| operand.reads()).filter_map(|operand| operand.phys());
            let exposed = read.filter(|&reg| !machine.is_reserved(reg) && !is_defined(&defined, block, reg));
            wanted.extend(exposed.map(|reg| (block, reg)));
            let written =
                operands.iter().filter(|operand| operand.is_def()).filter_map(|operand| operand.phys());
            defined.extend(written.flat_map(|reg| tables.units(reg)).map(|&unit| (block, unit)));
        }
    }
    let mut visited = FxHashSet::default();
    wanted.reverse();
    while let Some((block, reg)) = wanted.pop() {
        if !visited.insert((block, reg)) {
            continue;
        }
        if !tables.super_regs(reg).chain([reg]).any(|covering| live.contains(&(block, covering))) {
            body.add_live_in(block, reg);
        }
        let passing = body.predecessors(block).iter().filter(|&&from| !is_defined(&defined, from, reg));
        wanted.extend(passing.map(|&from| (from, reg)));
    }
}
