//! Replaces PHIs by copies.
//!
//! ```text
//! bb.1: ...                            bb.1: ...; %t = COPY %a
//! bb.2: ...                       =>   bb.2: ...; %t = COPY %b
//! bb.3: %x = PHI %a, bb.1, %b, bb.2    bb.3: %x = COPY %t
//! ```
//!
//! Only the PHI's own block reads `%t`, so the copies do no harm on a predecessor's other edges or to
//! other PHIs, and no edge has to be split. Splitting them anyway gives longer code and saves no time.

use crate::analysis::is_entered_midway;
use crate::ir::{Block, Body, Edits, Inst, InstNotes, Operand, OperandFlags, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::tables::{IdSet, InstFlags, OpcodeId, VirtReg};
use crate::{Error, Machine};

/// How many instructions to search for those that set up a call.
const MAX_ARGUMENT_CODE: usize = 32;

/// The pass `phi-node-elimination`.
#[derive(Default)]
pub struct PhiElimination {
    edits: Edits,
    /// The registers that IMPLICIT_DEF gives no value.
    undefined: IdSet<VirtReg>,
    /// By block.
    exits: Vec<Exit>,
    /// The PHIs, each with its block. Their temporaries are numbered in this order.
    phis: Vec<(Block, Inst)>,
    /// The PHIs that become their own copies, once their sources have been read.
    converted: Vec<(Inst, VirtReg)>,
    /// They follow all copies, so that the coalescer finds another value in their place.
    undefined_sources: Vec<(Block, usize, Inst)>,
    /// How often each register is read; counted only if a terminator's result goes to a PHI.
    use_counts: Vec<u32>,
}

#[derive(Clone, Copy, Default)]
struct Exit {
    /// The last temporary that the block got a copy to. A PHI may list a block twice.
    served: Option<VirtReg>,
    /// The position of its terminators, once they are known to write no register.
    plain: Option<u32>,
}

impl Pass for PhiElimination {
    fn name(&self) -> &'static str {
        "phi-node-elimination"
    }

    fn contract(&self) -> Contract {
        Contract { sets: Properties::NO_PHIS, clears: Properties::SSA, ..Contract::default() }
    }

    fn keeps_values(&self) -> bool {
        true
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        if !body.may_contain(OpcodeId::PHI) {
            return Ok(());
        }
        self.prepare(body);
        let machine = body.subtarget().execution_mask().map(|_| Machine::of(body));
        // All results are placed before any source, as the two can meet at one position of an empty block.
        let first_temporary = body.virt_reg_count();
        for index in 0..body.layout().len() {
            let block = body.layout()[index];
            if body.insts(block).first().is_some_and(|&inst| body.opcode(inst) == OpcodeId::PHI) {
                self.place_results(body, block, machine.as_deref())?;
            }
        }
        for index in 0..self.phis.len() {
            let (block, phi) = self.phis[index];
            self.place_sources(body, block, phi, VirtReg::new(first_temporary + index))?;
        }
        for &(block, position, inst) in &self.undefined_sources {
            self.edits.insert(block, position, inst);
        }
        for &(phi, temporary) in &self.converted {
            body.replace_inst(phi, OpcodeId::COPY, &[body.operands(phi)[0], Operand::read(temporary)]);
        }
        self.edits.apply(body);
        context.count("phi-node-elimination.phis", self.phis.len() as u64);
        Ok(())
    }
}

impl PhiElimination {
    fn prepare(&mut self, body: &Body) {
        self.edits.clear();
        self.use_counts.clear();
        self.phis.clear();
        self.converted.clear();
        self.undefined_sources.clear();
        self.exits.clear();
        self.exits.resize(body.block_count(), Exit::default());
        self.undefined.clear();
        if body.may_contain(OpcodeId::IMPLICIT_DEF) && body.properties.contains(Properties::SSA) {
            let defs = body.all_insts().filter(|&inst| body.opcode(inst) == OpcodeId::IMPLICIT_DEF);
            self.undefined.extend(defs.filter_map(|inst| body.operands(inst).first()?.virt()));
        }
    }

    /// Gives each PHI of a block a temporary, and replaces it by a copy from that.
    fn place_results(
        &mut self,
        body: &mut Body,
        block: Block,
        machine: Option<&Machine>,
    ) -> Result<(), Error> {
        let count = body.phi_count(block);
        let top = body.after_labels(block);
        let restored = machine.map_or(top, |machine| machine.after_mask_restore(body, block));
        for position in 0..count {
            let phi = body.insts(block)[position];
            let Some(result) = body.operands(phi).first().and_then(|operand| operand.virt()) else {
                return Err(Error::invalid(body, phi, "the result of a PHI must be a virtual register"));
            };
            let temporary = body.new_virt_reg_like(result);
            self.phis.push((block, phi));
            let is_per_lane = machine.is_some_and(|machine| machine.class(body.class(result)).is_per_lane);
            let place = if is_per_lane { restored } else { top };
            let has_value = self.has_value(body, phi);
            if has_value && place == count && body.notes(phi) == InstNotes::default() {
                self.converted.push((phi, temporary));
                continue;
            }
            let inst = match has_value {
                true => body.new_copy(Operand::def(result), Operand::read(temporary)),
                false => body.new_raw_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(result)]),
            };
            body.set_location(inst, body.location(phi));
            self.edits.remove(block, position);
            self.edits.insert(block, place, inst);
            if let number @ 1.. = body.notes(phi).debug_number {
                let operands = [Operand::read(result), Operand::imm(number.into())];
                let marker = body.new_raw_inst(OpcodeId::DBG_PHI, &operands);
                self.edits.insert(block, place, marker);
            }
        }
        Ok(())
    }

    fn has_value(&self, body: &Body, phi: Inst) -> bool {
        body.operands(phi).iter().any(|&source| source.is_use() && !self.is_undefined(source))
    }

    /// Where a copy for an edge goes, and whether the code from there on is sure not to write its source.
    #[inline]
    fn exit(&mut self, body: &Body, from: Block, to: Block) -> (usize, bool) {
        if is_entered_midway(body, to) {
            return (body.before_leaving(from, to), false);
        }
        let plain = &mut self.exits[from.index()].plain;
        if let Some(position) = *plain {
            return (position as usize, true);
        }
        let position = body.first_terminator(from);
        let mut operands = body.insts(from)[position..].iter().flat_map(|&inst| body.operands(inst));
        *plain = operands.all(|operand| !operand.is_def()).then_some(position as u32);
        (position, plain.is_some())
    }

    fn is_undefined(&self, source: Operand) -> bool {
        source.is_undef() || source.virt().is_some_and(|reg| self.undefined.contains(reg))
    }

    fn place_sources(
        &mut self,
        body: &mut Body,
        block: Block,
        phi: Inst,
        temporary: VirtReg,
    ) -> Result<(), Error> {
        if !self.has_value(body, phi) {
            return Ok(());
        }
        for index in (1..body.operands(phi).len()).step_by(2) {
            let source = body.operands(phi)[index].without(OperandFlags::LAST);
            let from = body.operands(phi).get(index + 1).and_then(|operand| operand.as_block());
            let Some(from) = from.filter(|_| source.is_use()) else {
                return Err(Error::invalid(body, phi, "a PHI lists pairs of a register and a block"));
            };
            if self.exits[from.index()].served.replace(temporary) == Some(temporary) {
                continue;
            }
            let (position, is_plain) = self.exit(body, from, block);
            let early = if is_plain { position } else { before_arguments(body, from, position, source) };
            let defines_source =
                |&inst: &Inst| body.operands(inst).iter().any(|it| it.is_def() && it.reg() == source.reg());
            if self.is_undefined(source) {
                let inst = body.new_raw_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(temporary)]);
                self.undefined_sources.push((from, early, inst));
            } else if !is_plain
                && let Some(offset) = body.insts(from)[position..].iter().rposition(defines_source)
            {
                self.place_late_source(body, phi, source, temporary, (from, position + offset))?;
            } else {
                let copy = body.new_copy(Operand::def(temporary), source);
                self.edits.insert(from, early, copy);
            }
        }
        Ok(())
    }

    /// The source is defined by the very instruction that leaves the predecessor, so no copy can follow it.
    #[cold]
    fn place_late_source(
        &mut self,
        body: &mut Body,
        phi: Inst,
        source: Operand,
        temporary: VirtReg,
        (from, position): (Block, usize),
    ) -> Result<(), Error> {
        let definition = body.insts(from)[position];
        let is_terminator = body.inst_flags(definition).contains(InstFlags::TERMINATOR);
        if let Some(mask) = body.subtarget().execution_mask().filter(|_| is_terminator)
            && let Some(opcode) = mask.mov_term
        {
            let copy =
                body.new_inst(opcode, &[Operand::def(temporary), source, Operand::implicit_read(mask.exec)]);
            self.edits.insert(from, position + 1, copy);
            return Ok(());
        }

        // The instruction writes the temporary itself, and the source becomes a copy of that in each
        // successor that nothing else leads to. Other readers have to be reached through those.
        let is_private = |to: Block| body.predecessors(to).len() == 1 && to != from;
        let shared = body.successors(from).iter().filter(|edge| !is_private(edge.to)).count();
        let class = source
            .virt()
            .and_then(|reg| body.tables().common_sub_class(body.class(reg), body.class(temporary)));
        let (Some(reg), Some(class), true) = (source.virt(), class, source.sub_reg().is_none()) else {
            return Err(Error::invalid(
                body,
                phi,
                "a PHI cannot take a part or another class of a terminator's result",
            ));
        };
        let private: Vec<_> =
            body.successors(from).iter().map(|edge| edge.to).filter(|&to| is_private(to)).collect();
        if self.use_count(body, reg) > 1 && (shared > 1 || self.has_other_phi_use(body, from, phi, reg)) {
            let reason =
                "a terminator's result goes to a PHI and elsewhere; give the PHI's edge a block of its own";
            return Err(Error::invalid(body, phi, reason));
        }
        body.set_class(temporary, class);
        for index in position..body.insts(from).len() {
            let operands = body.operands_mut(body.insts(from)[index]).iter_mut();
            let renamed = operands
                .filter(|operand| operand.virt() == Some(reg) && (index > position || operand.is_def()));
            renamed.for_each(|operand| operand.set_reg(temporary));
        }
        for to in private {
            let copy = body.new_copy(Operand::def(reg), Operand::read(temporary));
            self.edits.insert(to, body.after_labels(to), copy);
        }
        Ok(())
    }

    fn has_other_phi_use(&self, body: &Body, from: Block, phi: Inst, reg: VirtReg) -> bool {
        let mut phis =
            body.successors(from).iter().flat_map(|edge| &body.insts(edge.to)[..body.phi_count(edge.to)]);
        phis.any(|&other| {
            other != phi && body.operands(other).iter().any(|operand| operand.virt() == Some(reg))
        })
    }

    fn use_count(&mut self, body: &Body, reg: VirtReg) -> u32 {
        if self.use_counts.is_empty() {
            self.use_counts.resize(body.virt_reg_count(), 0);
            let operands =
                body.all_insts().filter(|&inst| !body.is_debug(inst)).flat_map(|inst| body.operands(inst));
            for used in operands.filter(|operand| operand.is_use()).filter_map(|operand| operand.virt()) {
                self.use_counts[used.index()] += 1;
            }
        }
        self.use_counts[reg.index()]
    }
}

/// The position before the code that puts the arguments of the call at `position` in their registers, as
/// far as `source` allows. Among them a copy might find no register of its class.
#[cold]
fn before_arguments(body: &Body, block: Block, position: usize, source: Operand) -> usize {
    let is_call = |inst| body.inst_flags(inst).contains(InstFlags::CALL);
    let insts = body.insts(block);
    let Some(&call) =
        insts.get(position).filter(|&&it| is_call(it) && body.subtarget().execution_mask().is_none())
    else {
        return position;
    };
    let fixed_sources = |inst| body.operands(inst).iter().filter(|it| it.reads()).filter_map(|it| it.phys());
    let mut needed: Vec<_> = fixed_sources(call).collect();
    let earlier = (body.after_labels(block)..position).rev().filter(|&index| !body.is_debug(insts[index]));
    let mut earliest = position;
    for index in earlier.take(MAX_ARGUMENT_CODE) {
        let defs = || body.operands(insts[index]).iter().filter(|it| it.is_def());
        if is_call(insts[index]) || defs().any(|def| def.reg() == source.reg()) {
            break;
        }
        if defs()
            .filter_map(|def| def.phys())
            .any(|def| needed.iter().any(|&it| body.tables().overlaps(it, def)))
        {
            earliest = index;
            needed.extend(fixed_sources(insts[index]));
        }
    }
    earliest
}
