//! The allocation checker.
//!
//! Both functions are run once on symbols, a node at a time. Copies, spills, reloads and PHIs only
//! move bits; every other instruction is a *computation*, whose results are new values. Each computation
//! of the new function then has to read, bit for bit, what the one with its id read in the old.
//!
//! | File | Job |
//! |---|---|
//! | `layout` | Which bits of which storage a register names |
//! | `contents` | Stretches of bits, named by their origin |
//! | `storage`, `reach` | What each register and slot holds, and where |
//! | `roles`, `trace` | The run over a function |
//! | `forms` | Which operands correspond after commuting, folding and the like |
//! | `proof` | That two stretches are equal on every path |
//! | `conflicts` | Overlapping results, early clobbers and classes |

mod conflicts;
mod contents;
mod forms;
mod layout;
mod proof;
mod reach;
mod roles;
mod storage;
mod trace;

use self::conflicts::Conflicts;
use self::contents::Origin;
use self::forms::{Links, Pair};
use self::layout::Layouts;
use self::proof::{Prover, Refutation};
use self::roles::has_no_effect;
use self::trace::Trace;
use super::graph::{Graph, ROOT};
use super::shapes::Checked;
use super::spell;
use crate::ir::{Body, Inst, Operand};
use crate::tables::{OpcodeId, PhysReg};
use crate::{Error, Machine, Place};

/// Proves that allocation has not changed what a function computes.
///
/// It keeps its buffers, so use one for many functions.
#[derive(Default)]
pub struct Checker {
    graph: Graph,
    layouts: Option<Layouts>,
    prover: Prover,
    conflicts: Conflicts,
}

/// What stays the same during one check.
struct Setting<'a> {
    before: &'a Body,
    after: &'a Body,
    graph: &'a Graph,
    machine: &'a Machine,
    layouts: &'a Layouts,
}

impl Checker {
    /// Checks that on every path, each instruction of `after` reads the values that it read in `before`.
    ///
    /// `before` is a clone from before the passes ran, since instructions are matched by their ids, and
    /// both have to satisfy the [`Verifier`](super::Verifier). The passes may rename registers, add and
    /// remove copies, spills and reloads, apply the target's rewrites, and repeat or remove instructions
    /// that have no effects. They may not change blocks or edges. An error's place is in `after`.
    pub fn check(&mut self, before: &Body, after: &Body) -> Result<(), Error> {
        if !std::ptr::eq(before.tables(), after.tables()) || before.layout().first() != after.layout().first()
        {
            return Err(Error::invalid(after, Place::Function, "the target or the entry block has changed"));
        }
        self.graph.build(before);
        check_edges(&self.graph, before, after)?;
        let machine = Machine::of(before);
        self.layouts.take_if(|layouts| !layouts.serves(machine.tables(), machine.hw_mode()));
        let layouts = self.layouts.get_or_insert_with(|| Layouts::new(machine.tables(), machine.hw_mode()));
        let setting = Setting { before, after, graph: &self.graph, machine: &machine, layouts };

        let prover = &mut self.prover;
        prover.reset(after.inst_count());
        prover.old.walk(&setting, before, None)?;
        prover.new.walk(&setting, after, Some(&prover.old))?;
        check_effects(&setting, &prover.old, &prover.new)?;
        for rank in 0..prover.new.computations.len() {
            let inst = prover.new.computations[rank];
            if is_kept(&prover.old, &prover.new, inst) {
                let pair = Pair { setting: &setting, old: inst, new: inst };
                check_inst(&pair, prover, &mut self.conflicts)
                    .map_err(|why| Error::invalid(after, inst, why))?;
            }
        }
        Ok(())
    }
}

fn check_edges(graph: &Graph, before: &Body, after: &Body) -> Result<(), Error> {
    for block in graph.code_nodes().map(|node| graph.node(node).block) {
        if block.index() >= after.block_count() {
            return Err(Error::invalid(after, Place::Function, format!("{block:?} is gone")));
        }
        let [old, new] = [before, after].map(|body| body.successors(block).iter().map(|edge| edge.to));
        if !old.eq(new) {
            return Err(Error::invalid(after, block, "the block's successors have changed"));
        }
    }
    Ok(())
}

fn is_kept(old: &Trace, new: &Trace, inst: Inst) -> bool {
    old.rank(inst).is_some() && new.rank(inst).is_some() && old.node(inst) == new.node(inst)
}

/// Instructions with effects stay, in their order, and no load passes one.
fn check_effects(setting: &Setting<'_>, old: &Trace, new: &Trace) -> Result<(), Error> {
    let Setting { before, after, graph, .. } = *setting;
    for &inst in
        old.computations.iter().filter(|&&inst| !is_kept(old, new, inst) && !has_no_effect(before, inst))
    {
        if let Some(node) = old.node(inst) {
            let reason = format!("a {} is gone", before.tables().opcode_name(before.opcode(inst)));
            return Err(Error::invalid(after, graph.node(node).block, reason));
        }
    }
    let (mut last_effect, mut last_access) = (None, None);
    for &inst in &new.computations {
        if !is_kept(old, new, inst) {
            if !has_no_effect(after, inst) {
                return Err(Error::invalid(after, inst, "the instruction is new here, and has effects"));
            }
        } else if !roles::is_repeatable(before, inst) {
            let (rank, has_effect) = (old.rank(inst), !has_no_effect(before, inst));
            if rank < if has_effect { last_access } else { last_effect } {
                return Err(Error::invalid(
                    after,
                    inst,
                    "the instruction has passed one that it may depend on",
                ));
            }
            last_access = last_access.max(rank);
            last_effect = if has_effect { rank } else { last_effect };
        }
    }
    Ok(())
}

fn check_inst(pair: &Pair<'_>, prover: &mut Prover, conflicts: &mut Conflicts) -> Checked {
    let unchanged = pair.unchanged();
    prover.is_unchanged[pair.new.index()] = unchanged.is_some();
    let mut attempt = |links: &Links| {
        for &link in links {
            if let Err(refutation) = prover.prove(pair.setting, pair.old, pair.new, link) {
                let operand = pair.setting.after.operands(pair.new)[link.new];
                return Err(explain(pair.setting, prover, operand, &refutation));
            }
        }
        conflicts.check(pair, links)
    };
    let mut first_fault = match unchanged.map(|links| attempt(&links)) {
        Some(Ok(())) => return Ok(()),
        // A fake use may lose operands.
        None if pair.setting.before.opcode(pair.old) == OpcodeId::FAKE_USE => return Ok(()),
        outcome => outcome.and_then(Result::err),
    };
    for links in pair.rewritten() {
        match attempt(&links) {
            Ok(()) => return Ok(()),
            Err(fault) => _ = first_fault.get_or_insert(fault),
        }
    }
    let old = pair.setting.before.tables().opcode_name(pair.setting.before.opcode(pair.old));
    Err(first_fault.unwrap_or_else(|| format!("no rule makes this of the {old} that was here")))
}

#[cold]
fn explain(setting: &Setting<'_>, prover: &Prover, operand: Operand, refutation: &Refutation) -> String {
    let Refutation(claim, node) = refutation;
    let block = |node| setting.graph.node(node).block;
    let name = |body: &Body, trace: &Trace, (origin, offset): (Origin, u32)| {
        let place = |inst| {
            let (opcode, node) =
                (body.tables().opcode_name(body.opcode(inst)), trace.node(inst).unwrap_or(ROOT));
            format!("the {opcode} in {:?}", block(node))
        };
        let reg = |cell| spell(body, Operand::read(PhysReg::new(cell as usize)));
        let value = match origin {
            Origin::Undefined => return "no value".to_owned(),
            Origin::Extension => return "the extension of a narrower result".to_owned(),
            Origin::Clobber(call) => return format!("what {} left there", place(call)),
            Origin::Merge(node, _) => return format!("a value from before {:?}", block(node)),
            Origin::Constant(cell) => reg(cell.index() as u32),
            Origin::Arrival(ROOT, cell) => format!("the argument in {}", reg(cell)),
            Origin::Arrival(_, cell) => format!("what the unwinder put in {}", reg(cell)),
            Origin::Phi(phi) => format!("the result of {}", place(phi)),
            Origin::Result(inst, index) => {
                format!("{} of {}", spell(body, body.operands(inst)[index as usize]), place(inst))
            }
        };
        if offset == 0 { value } else { format!("{value}, from bit {offset},") }
    };
    let (wanted, found) =
        (name(setting.before, &prover.old, claim.wanted), name(setting.after, &prover.new, claim.found));
    let path = node.filter(|&node| node != ROOT).map(|node| format!(" on a path through {:?}", block(node)));
    let operand = spell(setting.after, operand);
    format!(
        "{operand} should hold {wanted} but holds {}{}",
        found.trim_end_matches(','),
        path.unwrap_or_default()
    )
}
