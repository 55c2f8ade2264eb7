//! `branch-relaxation`: branches that do not reach their blocks become ones that do.

use crate::analysis::LiveUnits;
use crate::ir::{Block, Body, Inst, LiveIn, Operand, Probability, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::rules::{BranchReach, TemplateOperand};
use crate::tables::{InstFlags, PhysReg};
use crate::{Error, Machine};

/// Stops far forms that lead to each other.
const MAX_GENERATIONS: u8 = 8;

/// Replaces branches by the far forms of the target's `BranchReach` rules, until all reach. A jump
/// that cannot have one goes in several hops.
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
    branch: Inst,
    target: Block,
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
            let (before, old, mut stuck) = (relaxed, body.layout().to_vec(), Vec::new());
            self.layout.clear();
            for (index, &block) in old.iter().enumerate() {
                self.layout.push(block);
                if let Some(far) = self.last_far_branch(body, &machine, block) {
                    if !self.relax(body, &machine, &far, old.get(index + 1).copied())? {
                        stuck.push(far);
                    }
                    relaxed += 1;
                }
            }
            if relaxed == before {
                context.count("branch-relaxation.relaxed", relaxed);
                return Ok(());
            }
            body.layout_mut().clone_from(&self.layout);
            self.measure(body);
            for far in stuck {
                // An earlier relay may have cut its block in two; the next round then finds it again.
                if body.insts(far.block).get(far.position) == Some(&far.branch) {
                    self.relay(body, &machine, &far);
                    self.measure(body);
                }
            }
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
            let target = operands.iter().find_map(|operand| operand.as_block())?;
            let distance = self.spans[target.index()].0 - address;
            let mut rules = machine.applying(body.tables().rules().expansions.branches);
            let rule = rules.find(|rule| rule.far.from == opcode && machine.matches(&rule.far, operands))?;
            (distance < rule.range.0 || distance > rule.range.1).then_some(Far {
                block,
                position,
                branch: inst,
                target,
                rule,
            })
        })
    }

    /// Replaces a branch by its far form. False for a jump that has none, or no free register for it.
    fn relax(
        &mut self,
        body: &mut Body,
        machine: &Machine,
        far: &Far,
        following: Option<Block>,
    ) -> Result<bool, Error> {
        let &Far { block, position, branch, rule, .. } = far;
        let first_extra = body.tables().inst(rule.far.from).num_operands();
        let needs = |extra| {
            let hole = TemplateOperand::Given((first_extra + extra) as u8);
            rule.far.code.iter().any(|template| template.operands.contains(&hole))
        };
        let scratch =
            if needs(1) { free_pointer(body, machine, block, position) } else { Some(Operand::NO_REG) };
        let scratch = scratch.filter(|_| !rule.far.code.is_empty());
        self.generations.resize(body.inst_count(), 0);
        self.generations[branch.index()] += 1;
        let generation = self.generations[branch.index()];
        if generation > MAX_GENERATIONS
            || scratch.is_none() && !body.inst_flags(branch).contains(InstFlags::BARRIER)
        {
            let reason = "its block is out of reach, and no `BranchReach` rule has a form that reaches";
            return Err(Error::invalid(body, branch, reason));
        }
        let Some(scratch) = scratch else { return Ok(false) };
        let next = match following {
            _ if !needs(0) => Operand::NO_REG,
            Some(following) if position + 1 == body.insts(block).len() => Operand::block(following),
            _ => {
                let rest = split(body, machine, block, position + 1, following);
                self.layout.push(rest);
                Operand::block(rest)
            }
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
        Ok(true)
    }

    /// Sends a jump to a copy of itself that stands half its reach nearer to the target. The code
    /// there jumps over the copy.
    fn relay(&self, body: &mut Body, machine: &Machine, far: &Far) {
        let (start, goal) = (self.spans[far.block.index()].1, self.spans[far.target.index()].0);
        let place = start + (goal - start).clamp(far.rule.range.0.min(0), far.rule.range.1.max(0)) / 2;
        let layout = body.layout();
        let index = layout.partition_point(|block| self.spans[block.index()].1 < place).min(layout.len() - 1);
        let (host, following) = (layout[index], layout.get(index + 1).copied());
        let mut address = self.spans[host.index()].0;
        let before_place = body.insts(host)[..body.first_terminator(host)].iter().take_while(|&&inst| {
            address += size(body, inst);
            address <= place
        });
        let rest = split(body, machine, host, before_place.count(), following);
        let from = if host == far.block { rest } else { far.block };

        let relay = body.new_block();
        let live_ins = body.live_ins(far.target).to_vec();
        body.set_live_ins(relay, &live_ins);
        for (block, to) in [(host, rest), (relay, far.target)] {
            let jump = body.duplicate_inst(far.branch);
            let named = body.operands_mut(jump).iter_mut().filter(|operand| operand.as_block().is_some());
            named.for_each(|operand| *operand = Operand::block(to));
            body.append(block, jump);
        }
        body.add_edge(relay, far.target, Probability::ALWAYS);
        body.redirect_edge(from, far.target, relay);
        let layout = body.layout_mut();
        layout.truncate(layout.len() - 2);
        layout.splice(index + 1..index + 1, [relay, rest]);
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

fn live_before(body: &Body, block: Block, position: usize) -> LiveUnits {
    let mut live = LiveUnits::new(body.tables());
    live.set_before(body, block, position);
    live
}

fn free_pointer(body: &Body, machine: &Machine, block: Block, position: usize) -> Option<Operand> {
    let live = live_before(body, block, position);
    let is_free = |&&reg: &&PhysReg| {
        !live.is_live(reg) && (!machine.is_preserved(reg) || body.frame.saved.contains(&reg))
    };
    machine.class(machine.frame_rule()?.pointers).order.iter().find(is_free).copied().map(Operand::read)
}

/// Moves the instructions from `position` on to a new block, which the old one falls into.
fn split(
    body: &mut Body,
    machine: &Machine,
    block: Block,
    position: usize,
    following: Option<Block>,
) -> Block {
    let live = live_before(body, block, position);
    let tracked = live.units().iter().filter(|&unit| !machine.reserved_units().contains(unit));
    let live_ins: Vec<_> = tracked.map(|unit| LiveIn::from(body.tables().unit_root(unit))).collect();
    let (insts, edges, rest) =
        (body.insts(block).to_vec(), body.successors(block).to_vec(), body.new_block());
    let (kept, moved) = insts.split_at(position);
    body.set_insts(block, kept);
    body.set_insts(rest, moved);
    body.set_live_ins(rest, &live_ins);
    let flags = moved.iter().fold(InstFlags::empty(), |flags, &inst| flags | body.inst_flags(inst));
    for edge in edges {
        let names =
            |insts: &[Inst]| insts.iter().any(|&inst| body.operands(inst).contains(&Operand::block(edge.to)));
        let falls_into = Some(edge.to) == following && !flags.contains(InstFlags::BARRIER);
        if names(moved) || falls_into || flags.contains(InstFlags::INDIRECT_BRANCH) {
            if !names(kept) {
                body.remove_edge(block, edge.to);
            }
            body.add_edge(rest, edge.to, edge.probability);
        }
    }
    body.add_edge(block, rest, Probability::UNKNOWN);
    rest
}
