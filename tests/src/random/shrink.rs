//! Makes a function that shows a fault as small as a few kinds of cut can.

use tdgen_runtime::ir::{Block, Body, Inst, Operand, OperandFlags};
use tdgen_runtime::tables::{IdSet, InstFlags, OpcodeId};
use tdgen_runtime::verify::Verifier;

/// Cuts as long as the function stays valid and `still_fails`.
pub fn shrink(mut body: Body, mut still_fails: impl FnMut(&Body) -> bool) -> Body {
    let mut verifier = Verifier::default();
    let mut attempt = |body: &mut Body, cut: &dyn Fn(&mut Body) -> Option<()>| {
        let mut smaller = body.clone();
        let is_better = cut(&mut smaller).is_some() && {
            tidy(&mut smaller);
            verifier.verify(&smaller).is_ok() && still_fails(&smaller)
        };
        if is_better {
            *body = smaller;
        }
        is_better
    };
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for block in body.layout().to_vec().into_iter().rev() {
            for edge in body.successors(block).to_vec() {
                has_shrunk |= attempt(&mut body, &|body| cut_edge(body, block, edge.to));
            }
            for inst in body.insts(block).to_vec().into_iter().rev() {
                let leaves = body.inst_flags(inst).contains(InstFlags::TERMINATOR)
                    || body.opcode(inst) == OpcodeId::INLINEASM_BR;
                let is_throwing = body
                    .successors(block)
                    .iter()
                    .any(|it| body.insts(block).get(body.before_leaving(block, it.to)) == Some(&inst));
                if !leaves && !is_throwing && !feeds_fixed_register(&body, block, inst) {
                    has_shrunk |= attempt(&mut body, &|body| {
                        body.retain_insts(block, |other| other != inst);
                        Some(())
                    });
                }
            }
            has_shrunk |= attempt(&mut body, &|body| absorb_successor(body, block));
        }
    }
    body
}

/// Without such an instruction a physical register might live longer, and leave others no room.
fn feeds_fixed_register(body: &Body, block: Block, inst: Inst) -> bool {
    let later = || body.insts(block).iter().skip_while(|&&it| it != inst).skip(1);
    let mut results = body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.phys());
    results.any(|result| {
        let sources = later().flat_map(|&it| body.operands(it)).filter(|it| it.is_use());
        sources.filter_map(|it| it.phys()).any(|source| body.tables().overlaps(source, result))
    })
}

/// Removes an edge with the branch that takes it.
fn cut_edge(body: &mut Body, from: Block, to: Block) -> Option<()> {
    let names = |inst| {
        body.opcode(inst) != OpcodeId::PHI && body.operands(inst).iter().any(|it| it.as_block() == Some(to))
    };
    let branch = body.insts(from).iter().copied().find(|&inst| names(inst));
    body.retain_insts(from, |inst| Some(inst) != branch);
    body.remove_edge(from, to);
    Some(())
}

/// Joins a block and its only successor, if nothing else leads there.
fn absorb_successor(body: &mut Body, block: Block) -> Option<()> {
    let &[edge] = body.successors(block) else { return None };
    let next = edge.to;
    if next == block
        || body.predecessors(next) != [block]
        || body.phi_count(next) > 0
        || !body.block_flags(next).is_empty()
    {
        return None;
    }
    cut_edge(body, block, next);
    let insts = [body.insts(block), body.insts(next)].concat();
    body.set_insts(block, &insts);
    body.set_insts(next, &[]);
    for edge in body.successors(next).to_vec() {
        body.add_edge(block, edge.to, edge.probability);
        for position in 0..body.phi_count(edge.to) {
            let phi = body.insts(edge.to)[position];
            let sources = body.operands_mut(phi).iter_mut().filter(|it| it.as_block() == Some(next));
            sources.for_each(|source| *source = Operand::block(block));
        }
    }
    Some(())
}

/// Drops what can no longer be reached, and marks the uses of registers that have lost their definitions.
fn tidy(body: &mut Body) {
    let (mut reached, mut pending) = (IdSet::new(), vec![body.layout()[0]]);
    while let Some(block) = pending.pop() {
        if reached.insert(block) {
            pending.extend(body.successors(block).iter().map(|edge| edge.to));
        }
    }
    for block in body.layout().to_vec().into_iter().filter(|&block| !reached.contains(block)) {
        body.successors(block).to_vec().into_iter().for_each(|edge| body.remove_edge(block, edge.to));
        body.set_insts(block, &[]);
    }
    body.layout_mut().retain(|&block| reached.contains(block));

    let results = body.all_insts().flat_map(|inst| body.operands(inst)).filter(|it| it.is_def());
    let defined: IdSet<_> = results.filter_map(|it| it.virt()).collect();
    for block in body.layout().to_vec() {
        for inst in body.insts(block).to_vec() {
            if body.opcode(inst) == OpcodeId::PHI {
                let (result, sources) = body.operands(inst).split_at(1);
                let is_kept = |pair: &&[Operand]| {
                    pair[1].as_block().is_some_and(|it| body.predecessors(block).contains(&it))
                };
                let operands: Vec<_> =
                    result.iter().chain(sources.chunks(2).filter(is_kept).flatten()).copied().collect();
                body.replace_inst(inst, OpcodeId::PHI, &operands);
            }
            let orphans = body
                .operands_mut(inst)
                .iter_mut()
                .filter(|it| it.virt().is_some_and(|reg| !defined.contains(reg)));
            orphans.for_each(|operand| operand.set(OperandFlags::UNDEF, true));
        }
    }
}
