//! `branch-relaxation`: branches that do not reach their blocks become ones that do.

use crate::analysis::LiveUnits;
use crate::ir::{Block, Body, Inst, LiveIn, Operand, Probability, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::rules::{BranchReach, TemplateOperand};
use crate::tables::{InstFlags, PhysReg};
use crate::{Error, Machine};

/// Stops far forms that lead to each other.
const MAX_GENERATIONS: u8 = 8;

/// Replaces branches by the far forms of the target's `BranchReach` rules, until all reach.
#[derive(Default)]
pub struct BranchRelaxation {
    /// By block, where it starts and ends, in bytes.
    spans: Vec<(i64, i64)>,
    /// By instruction, how many far forms it stems from.
    generations: Vec<u8>,
    layout: Vec<Block>,
    code: Vec<Inst>,
}

/// A branch that does not reach.
struct Far {
    block: Block,
    position: usize,
    rule: &'static BranchReach,
}

impl Pass for BranchRelaxation {
    fn name(&self) -> &'static str {
        "branch-relaxation"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_VIRT_REGS, clears: Properties::SSA, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let rules = &body.tables().rules().expansions;
        let reaches = rules.branches.iter().map(|it| it.rule.range.0.saturating_neg().min(it.rule.range.1));
        let Some(least) = reaches.min() else { return Ok(()) };
        if self.measure(body) <= least {
            return Ok(());
        }
        let machine = Machine::of(body);
        self.generations.clear();
        let mut relaxed = 0;
        // Far forms are longer, so each round may put other branches out of reach.
        loop {
            let (before, old) = (relaxed, body.layout().to_vec());
            self.layout.clear();
            for (index, &block) in old.iter().enumerate() {
                self.layout.push(block);
                if let Some(far) = self.last_far_branch(body, &machine, block) {
                    self.relax(body, &machine, &far, old.get(index + 1).copied())?;
                    relaxed += 1;
                }
            }
            if relaxed == before {
                context.count("branch-relaxation.relaxed", relaxed);
                return Ok(());
            }
            body.layout_mut().clone_from(&self.layout);
            self.measure(body);
        }
    }
}

impl BranchRelaxation {
    /// Gives the size of the function.
    fn measure(&mut self, body: &Body) -> i64 {
        self.spans.clear();
        self.spans.resize(body.block_count(), (0, 0));
        body.layout().iter().fold(0, |start, &block| {
            let end = start + body.insts(block).iter().map(|&inst| size(body, inst)).sum::<i64>();
            self.spans[block.index()] = (start, end);
            end
        })
    }

    fn last_far_branch(&self, body: &Body, machine: &Machine, block: Block) -> Option<Far> {
        let mut address = self.spans[block.index()].1;
        (body.first_terminator(block)..body.insts(block).len()).rev().find_map(|position| {
            let inst = body.insts(block)[position];
            address -= size(body, inst);
            let (opcode, operands) = (body.opcode(inst), body.operands(inst));
            let distance =
                self.spans[operands.iter().find_map(|operand| operand.as_block())?.index()].0 - address;
            let mut rules = machine.applying(body.tables().rules().expansions.branches);
            let rule = rules.find(|rule| rule.far.from == opcode && machine.matches(&rule.far, operands))?;
            (distance < rule.range.0 || distance > rule.range.1).then_some(Far { block, position, rule })
        })
    }

    fn relax(
        &mut self,
        body: &mut Body,
        machine: &Machine,
        far: &Far,
        following: Option<Block>,
    ) -> Result<(), Error> {
        let &Far { block, position, rule } = far;
        let branch = body.insts(block)[position];
        let generation = self.generations.get(branch.index()).map_or(1, |generation| generation + 1);
        if rule.far.code.is_empty() || generation > MAX_GENERATIONS {
            return Err(Error::invalid(
                body,
                branch,
                "its block is out of reach, and no `BranchReach` rule has a form that reaches",
            ));
        }
        let first_extra = body.tables().inst(rule.far.from).num_operands();
        let needs = |extra| {
            let hole = TemplateOperand::Given((first_extra + extra) as u8);
            rule.far.code.iter().any(|template| template.operands.contains(&hole))
        };
        let next = match following {
            _ if !needs(0) => Operand::NO_REG,
            Some(following) if position + 1 == body.insts(block).len() => Operand::block(following),
            _ => {
                let rest = split_after(body, block, position, following);
                self.layout.push(rest);
                Operand::block(rest)
            }
        };
        let scratch = if needs(1) {
            Operand::read(free_pointer(body, machine, block, position)?)
        } else {
            Operand::NO_REG
        };

        let mut new = Vec::new();
        machine.replace(body, branch, &rule.far, &[next, scratch], &mut new)?;
        self.code.clear();
        self.code.extend_from_slice(&body.insts(block)[..position]);
        new.into_iter().try_for_each(|inst| machine.expand(body, inst, &mut self.code))?;
        self.generations.resize(body.inst_count(), 0);
        self.code[position..].iter().for_each(|inst| self.generations[inst.index()] = generation);
        self.code.extend_from_slice(&body.insts(block)[position + 1..]);
        body.set_insts(block, &self.code);
        Ok(())
    }
}

#[inline]
fn size(body: &Body, inst: Inst) -> i64 {
    let tables = body.tables();
    let sizes = body.unbundled(inst).map(|(opcode, _)| match tables.inst(opcode) {
        description if description.flags.contains(InstFlags::META) => 0,
        description if description.size() == 0 => tables.rules().expansions.largest_size.into(),
        description => description.size() as i64,
    });
    sizes.sum()
}

fn free_pointer(body: &Body, machine: &Machine, block: Block, position: usize) -> Result<PhysReg, Error> {
    let mut live = LiveUnits::new(body.tables());
    live.set_before(body, block, position);
    let is_free = |&&reg: &&PhysReg| {
        !live.is_live(reg) && (!machine.is_preserved(reg) || body.frame.saved.contains(&reg))
    };
    let free = machine.frame_rule().and_then(|rule| machine.class(rule.pointers).order.iter().find(is_free));
    let reason = "its block is out of reach, and no register is free for a far jump";
    free.copied().ok_or_else(|| Error::invalid(body, body.insts(block)[position], reason))
}

/// Moves the terminators after `position` to a new block, which the old one falls into.
fn split_after(body: &mut Body, block: Block, position: usize, following: Option<Block>) -> Block {
    let (insts, edges, rest) =
        (body.insts(block).to_vec(), body.successors(block).to_vec(), body.new_block());
    let (kept, moved) = insts.split_at(position + 1);
    body.set_insts(block, kept);
    body.set_insts(rest, moved);
    let flags = moved.iter().fold(InstFlags::empty(), |flags, &inst| flags | body.inst_flags(inst));
    let mut live_ins: Vec<LiveIn> = Vec::new();
    for edge in edges {
        let names =
            |insts: &[Inst]| insts.iter().any(|&inst| body.operands(inst).contains(&Operand::block(edge.to)));
        let falls_into = Some(edge.to) == following && !flags.contains(InstFlags::BARRIER);
        if names(moved) || falls_into || flags.contains(InstFlags::INDIRECT_BRANCH) {
            if !names(kept) {
                body.remove_edge(block, edge.to);
            }
            body.add_edge(rest, edge.to, edge.probability);
            live_ins.extend(body.live_ins(edge.to));
        }
    }
    body.add_edge(block, rest, Probability::UNKNOWN);
    let operands = moved.iter().flat_map(|&inst| body.operands(inst));
    live_ins.extend(
        operands.filter(|operand| operand.reads()).filter_map(|operand| operand.phys()).map(LiveIn::from),
    );
    live_ins.sort_by_key(|live| (live.reg, live.lanes.0));
    live_ins.dedup();
    body.set_live_ins(rest, &live_ins);
    rest
}
