//! Rare shapes of code that live ranges cannot express, and the copies that get rid of them.

use crate::Machine;
use crate::analysis::{LiveIntervals, is_entered_midway};
use crate::ir::{Block, BlockFlags, Body, Inst, Operand, OperandFlags, Properties};
use crate::pipeline::Analyses;
use crate::tables::{ClassId, InstFlags, OpcodeId, VirtReg};

/// Fixed registers may take up all of a class with this many members.
const FEW: usize = 8;

/// The undefined sources that have been given a value, as they were.
#[derive(Default)]
pub(super) struct DefinedSources(Vec<(Inst, usize, Operand)>);

impl DefinedSources {
    #[inline]
    pub fn forget(&mut self) {
        self.0.clear();
    }

    /// Lets them share registers with other sources again.
    pub fn undo(&mut self, body: &mut Body) {
        self.0.drain(..).for_each(|(inst, place, operand)| body.operands_mut(inst)[place] = operand);
    }
}

/// Gets rid of the values that are overwritten after an exit, and of undefined sources beside early clobbers.
/// Says whether there were any, in which case `live` is out of date.
pub(super) fn normalize(body: &mut Body, live: &LiveIntervals, defined: &mut DefinedSources) -> bool {
    if live.undefined_beside_clobbers.is_empty() && live.overwritten_after_exits.is_empty() {
        return false;
    }
    body.properties -= Properties::SSA;
    for &index in &live.undefined_beside_clobbers {
        let block = body.layout()[live.numbering().position_of_index(index)];
        define_undefined_sources(body, block, live.numbering().inst(index), defined);
    }
    separate_all(body, live);
    true
}

/// Makes sure that no value which a landing pad or the target of an `asm goto` reads is written between
/// the instruction that leaves for it and the end of that block.
pub(super) fn separate_values_at_sudden_exits(body: &mut Body, analyses: &mut Analyses) {
    if body.layout().iter().any(|&block| is_entered_midway(body, block)) {
        separate_all(body, &analyses.get(body));
    }
}

fn separate_all(body: &mut Body, live: &LiveIntervals) {
    for &(value, target) in &live.overwritten_after_exits {
        separate(body, value, target);
    }
}

/// Carries a value into `target` in a register of its own, as a PHI would.
fn separate(body: &mut Body, value: VirtReg, target: Block) {
    let predecessors = body.predecessors(target).to_vec();
    // One copy cannot serve both ways. The value then keeps one register from the `asm goto` to the block's end.
    let is_shared = |block| {
        is_entered_in_two_ways(body, block, target) || is_result_for_others(body, block, target, value)
    };
    if predecessors.iter().copied().any(is_shared) {
        return;
    }
    let (carrier, machine, class) = (body.new_virt_reg_like(value), Machine::of(body), body.class(value));
    // Only copies touch what goes to a landing pad. In a wider class it can go from slot to slot while the
    // unwinder's registers fill the value's own.
    if body.block_flags(target).contains(BlockFlags::LANDING_PAD) {
        body.set_class(carrier, roomier_class(&machine, class));
    }
    let is_scarce = machine.class(class).order.len() <= FEW;
    let top = |body: &Body, block| match is_scarce {
        true => after_readers_of_live_ins(body, block, value),
        false => body.after_labels(block),
    };
    for block in predecessors {
        let position = body.before_leaving(block, target);
        let exit = body
            .insts(block)
            .get(position)
            .copied()
            .filter(|&inst| body.opcode(inst) == OpcodeId::INLINEASM_BR);
        // The results of an `asm goto` reach its targets.
        if let Some(exit) =
            exit.filter(|&exit| body.operands(exit).iter().any(|it| it.is_def() && it.virt() == Some(value)))
        {
            for operand in body.operands_mut(exit).iter_mut().filter(|it| it.virt() == Some(value)) {
                operand.set_reg(carrier);
                operand.set(OperandFlags::LAST, false);
            }
            body.insert_copy(block, position + 1, value, carrier);
            if !body.operands(exit).iter().any(|it| it.virt() == Some(carrier) && it.reads()) {
                continue;
            }
        }
        // Just before a call, its arguments may leave no register for the copy.
        let writes =
            |&inst: &Inst| body.operands(inst).iter().any(|it| it.is_def() && it.virt() == Some(value));
        let after_write = body.insts(block)[..position].iter().rposition(writes).map(|write| write + 1);
        body.insert_copy(
            block,
            after_write.unwrap_or_else(|| top(body, block).min(position)),
            carrier,
            value,
        );
    }
    body.insert_copy(target, top(body, target), value, carrier);
}

/// The narrowest class for the same values that has more than a few registers, or else the widest.
fn roomier_class(machine: &Machine, class: ClassId) -> ClassId {
    let (tables, own) = (machine.tables(), machine.class(class));
    let size = |class| tables.class_size(class, machine.hw_mode());
    let is_alike = |&wider: &ClassId| {
        let other = machine.class(wider);
        other.order.len() > own.order.len()
            && size(wider) == size(class)
            && other.spill.is_some()
            && other.is_per_lane == own.is_per_lane
    };
    let rank = |&class: &ClassId| {
        let count = machine.class(class).order.len();
        (count <= FEW, count.abs_diff(FEW))
    };
    [class].into_iter().chain(tables.super_classes(class).filter(is_alike)).min_by_key(rank).unwrap_or(class)
}

/// The position at which a block is done with its live-ins, as far as the copy of a value can wait for that.
fn after_readers_of_live_ins(body: &Body, block: Block, value: VirtReg) -> usize {
    let is_live_in = |operand: &Operand| {
        let overlaps = |reg| body.live_ins(block).iter().any(|it| body.tables().overlaps(it.reg, reg));
        operand.phys().is_some_and(overlaps)
    };
    let mut position = body.after_labels(block);
    let insts = body.insts(block).iter().enumerate().skip(position);
    for (index, &inst) in insts.filter(|&(_, &inst)| !body.is_debug(inst)) {
        let operands = || body.operands(inst).iter();
        let may_leave = body.inst_flags(inst).intersects(InstFlags::CALL | InstFlags::TERMINATOR)
            || body.opcode(inst) == OpcodeId::INLINEASM_BR;
        if may_leave || operands().any(|it| it.virt() == Some(value) || it.is_def() && is_live_in(it)) {
            break;
        }
        if operands().any(is_live_in) {
            position = index + 1;
        }
    }
    position
}

/// Whether a block goes to the target of its `asm goto` from its end as well.
fn is_entered_in_two_ways(body: &Body, block: Block, target: Block) -> bool {
    let terminators = &body.insts(block)[body.first_terminator(block)..];
    let is_named =
        terminators.iter().flat_map(|&inst| body.operands(inst)).any(|it| it.as_block() == Some(target));
    let falls_through =
        terminators.is_empty() && body.layout().windows(2).any(|pair| pair == [block, target]);
    let is_goto = body
        .insts(block)
        .get(body.before_leaving(block, target))
        .is_some_and(|&it| body.opcode(it) == OpcodeId::INLINEASM_BR);
    is_goto && (is_named || falls_through)
}

/// Whether the `asm goto` that leads to `target` writes the value, and has other targets, which would miss it.
fn is_result_for_others(body: &Body, block: Block, target: Block, value: VirtReg) -> bool {
    let is_other = |to| to != target && body.block_flags(to).contains(BlockFlags::INLINE_ASM_TARGET);
    body.insts(block).get(body.before_leaving(block, target)).is_some_and(|&exit| {
        body.opcode(exit) == OpcodeId::INLINEASM_BR
            && body.operands(exit).iter().any(|it| it.is_def() && it.virt() == Some(value))
            && body.successors(block).iter().any(|edge| is_other(edge.to))
    })
}

/// An undefined source may have any register but that of an early clobber, so it has to compete for one.
fn define_undefined_sources(body: &mut Body, block: Block, inst: Inst, defined: &mut DefinedSources) {
    let clobbered: Vec<_> =
        body.operands(inst).iter().filter(|it| it.is_early_clobber()).filter_map(|it| it.virt()).collect();
    for place in 0..body.operands(inst).len() {
        let operand = body.operands(inst)[place];
        let Some(old) =
            operand.virt().filter(|_| operand.is_use() && operand.is_undef() && !operand.is_tied())
        else {
            continue;
        };
        // Any value will do, and one that the instruction reads anyway takes no further register.
        let sources = body.operands(inst).iter().filter(|it| it.is_use() && it.reads() && !it.is_tied());
        let alike = sources
            .filter_map(|it| it.virt())
            .find(|&reg| body.class(reg) == body.class(old) && !clobbered.contains(&reg));
        let reg = alike.unwrap_or_else(|| {
            let new = body.new_virt_reg_like(old);
            let position = body.insts(block).iter().position(|&other| other == inst).unwrap_or(0);
            let definition = body.new_raw_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(new)]);
            body.insert(block, position.min(body.first_terminator(block)), definition);
            new
        });
        defined.0.push((inst, place, operand));
        let operand = &mut body.operands_mut(inst)[place];
        operand.set_reg(reg);
        operand.set(OperandFlags::UNDEF | OperandFlags::LAST, false);
    }
}
