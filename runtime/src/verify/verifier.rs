//! The rules that one function has to keep.

use super::graph::{Graph, Node};
use super::liveness::Liveness;
use super::shapes::{self, Checked};
use super::spell;
use crate::ir::{Block, Body, Inst, InstMarks, Operand, OperandFlags, OperandValue, Properties, SlotKind};
use crate::tables::{IdSet, InstFlags, OpcodeId, SubRegId};
use crate::{Error, Machine, Place};

/// Checks a function's blocks, operands, register classes, ties, properties and liveness flags.
///
/// It keeps its buffers, so use one for many functions.
#[derive(Default)]
pub struct Verifier {
    placed_blocks: IdSet<Block>,
    placed_insts: IdSet<Inst>,
    /// By block, the last block that it was seen to follow, and the last PHI that named it.
    follows: Vec<Option<Block>>,
    named_by: Vec<Option<Inst>>,
    graph: Graph,
    liveness: Liveness,
}

impl Verifier {
    /// The first fault in the function, if it has any.
    pub fn verify(&mut self, body: &Body) -> Result<(), Error> {
        let machine = Machine::of(body);
        self.check_layout(body)?;
        self.placed_insts.clear();
        for (position, &block) in body.layout().iter().enumerate() {
            self.check_block(body, &machine, block, body.layout().get(position + 1).copied())?;
            self.liveness.check_block(body, &machine, block)?;
        }
        if body.properties.contains(Properties::SSA) && body.virt_reg_count() > 0 {
            self.check_ssa(body)?;
        }
        Ok(())
    }

    fn check_layout(&mut self, body: &Body) -> Result<(), Error> {
        self.placed_blocks.clear();
        if let Some(&block) = body.layout().iter().find(|&&block| !self.placed_blocks.insert(block)) {
            return Err(Error::invalid(body, block, "the block stands twice in the layout"));
        }
        self.follows.clear();
        self.follows.resize(body.block_count(), None);
        self.named_by.clear();
        self.named_by.resize(body.block_count(), None);
        Ok(())
    }

    fn check_block(
        &mut self,
        body: &Body,
        machine: &Machine,
        block: Block,
        next: Option<Block>,
    ) -> Result<(), Error> {
        for edge in body.successors(block) {
            if !self.placed_blocks.contains(edge.to) {
                return Err(Error::invalid(
                    body,
                    block,
                    format!("the successor {:?} is not in the layout", edge.to),
                ));
            }
            if self.follows[edge.to.index()].replace(block) == Some(block) {
                return Err(Error::invalid(
                    body,
                    block,
                    format!("the successor {:?} is listed twice", edge.to),
                ));
            }
        }
        let (phi_count, mut last_flags) = (body.phi_count(block), InstFlags::empty());
        for (position, &inst) in body.insts(block).iter().enumerate() {
            let (flags, invalid) = (body.inst_flags(inst), |why: String| Error::invalid(body, inst, why));
            if !self.placed_insts.insert(inst) {
                return Err(invalid("the instruction stands twice in the function".into()));
            }
            check_inst(body, machine, inst).map_err(invalid)?;
            if body.opcode(inst) == OpcodeId::PHI {
                self.check_phi(body, block, inst, position < phi_count).map_err(invalid)?;
            } else if flags.contains(InstFlags::TERMINATOR) {
                let mut targets = body.operands(inst).iter().filter_map(|operand| operand.as_block());
                if let Some(to) = targets.find(|to| self.follows[to.index()] != Some(block)) {
                    return Err(invalid(format!("{to:?} is not among this block's successors")));
                }
            } else if body.is_debug(inst) {
                continue;
            } else if last_flags.contains(InstFlags::TERMINATOR) {
                return Err(invalid("only terminators may follow a terminator".into()));
            }
            last_flags = flags;
        }
        let may_fall_through = last_flags & (InstFlags::BRANCH | InstFlags::BARRIER) == InstFlags::BRANCH;
        if may_fall_through && next.is_none_or(|next| self.follows[next.index()] != Some(block)) {
            let reason = "the block ends in a conditional branch, but the next one is not its successor";
            return Err(Error::invalid(body, block, reason));
        }
        Ok(())
    }

    fn check_phi(&mut self, body: &Body, block: Block, phi: Inst, opens_block: bool) -> Checked {
        if body.properties.contains(Properties::NO_PHIS) {
            return Err("the function is marked as having no PHIs".into());
        }
        if !opens_block {
            return Err("PHIs have to open their block".into());
        }
        let sources = body.operands(phi).iter().filter_map(|operand| operand.as_block());
        let named = sources.filter(|from| self.named_by[from.index()].replace(phi) != Some(phi)).count();
        let predecessors = body.predecessors(block);
        match predecessors.iter().find(|from| self.named_by[from.index()] != Some(phi)) {
            Some(from) => Err(format!("there is no value for the predecessor {from:?}")),
            None if named > predecessors.len() => Err("it names a block that is not a predecessor".into()),
            None => Ok(()),
        }
    }

    /// Each register has one definition, which comes before its uses on every path.
    fn check_ssa(&mut self, body: &Body) -> Result<(), Error> {
        self.graph.build(body);
        let graph = &self.graph;
        let mut defined_in: Vec<Option<Node>> = vec![None; body.virt_reg_count()];
        let code = |node| graph.insts(body, node).into_iter().flatten().filter(|&&it| !body.is_debug(it));
        let undefined = |inst: Inst, operand| {
            let reason = format!("{} is not defined on every path to this use", spell(body, operand));
            Err(Error::invalid(body, Place::Inst(inst), reason))
        };
        let mut last_nodes = vec![None; body.block_count()];
        for node in graph.code_nodes() {
            last_nodes[graph.node(node).block.index()] = Some(node);
            for &inst in code(node) {
                for (opcode, operands) in body.unbundled(inst) {
                    let virt_regs =
                        || operands.iter().filter_map(|&operand| Some((operand, operand.virt()?)));
                    for (operand, reg) in virt_regs().filter(|it| it.0.is_use() && it.0.reads()) {
                        if opcode != OpcodeId::PHI
                            && !defined_in[reg.index()].is_some_and(|it| graph.dominates(it, node))
                        {
                            return undefined(inst, operand);
                        }
                    }
                    for (operand, reg) in virt_regs().filter(|it| it.0.is_def()) {
                        if defined_in[reg.index()].replace(node).is_some() || operand.sub_reg().is_some() {
                            let reason =
                                format!("{} is defined twice or in part, in SSA form", spell(body, operand));
                            return Err(Error::invalid(body, inst, reason));
                        }
                    }
                }
            }
        }
        for &phi in graph.code_nodes().flat_map(code).filter(|&&inst| body.opcode(inst) == OpcodeId::PHI) {
            for &[value, from] in body.operands(phi)[1..].as_chunks::<2>().0 {
                let source = from.as_block().and_then(|from| last_nodes[from.index()]);
                if let Some((reg, source)) = value.virt().zip(source).filter(|_| value.reads())
                    && !defined_in[reg.index()].is_some_and(|it| graph.dominates(it, source))
                {
                    return undefined(phi, value);
                }
            }
        }
        Ok(())
    }
}

fn check_inst(body: &Body, machine: &Machine, inst: Inst) -> Checked {
    let operands = body.operands(inst);
    for (index, &operand) in operands.iter().enumerate() {
        check_operand(body, machine, operand)?;
        let Some(partner) = operand.tied_to(index) else { continue };
        let other = operands
            .get(partner)
            .filter(|it| it.tied_to(partner) == Some(index) && it.is_def() != operand.is_def());
        let &other =
            other.ok_or_else(|| format!("operand {index} is tied, but not to one that is tied to it"))?;
        if operand.phys().zip(other.phys()).is_some_and(|(one, other)| one != other) {
            return Err(format!("{} and {} are tied", spell(body, operand), spell(body, other)));
        }
    }
    for (opcode, operands) in body.unbundled(inst) {
        shapes::check(body.tables(), opcode, operands)?;
        shapes::indexed_registers(opcode, operands)
            .try_for_each(|(whole, index)| check_part(body, whole, index))?;
        check_constraints(body, machine, opcode, operands)?;
    }
    if body.marks(inst).intersects(InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL) {
        let slot = operands.iter().find_map(|operand| operand.as_slot());
        let size = body.frame[slot.ok_or("it is marked as spill code, but names no stack slot")?].size;
        if let Some((offset, bytes)) = body.notes(inst).slot_part
            && u64::from(offset) + u64::from(bytes) > size
        {
            return Err(format!("it touches {bytes} bytes at offset {offset} of a slot of {size} bytes"));
        }
    }
    Ok(())
}

fn check_operand(body: &Body, machine: &Machine, operand: Operand) -> Checked {
    let fault = match operand.value() {
        OperandValue::Virt(_) if body.properties.contains(Properties::NO_VIRT_REGS) => {
            return Err("a virtual register is left in a function that is marked as having none".into());
        }
        OperandValue::Virt(reg) if reg.index() >= body.virt_reg_count() => {
            return Err(format!("the function has no register {reg:?}"));
        }
        OperandValue::Virt(reg) if !body.tables().class(body.class(reg)).allocatable => {
            "has a class that is not allocatable"
        }
        OperandValue::Virt(_) => return check_part(body, operand, SubRegId::NONE),
        OperandValue::Phys(_) if operand.sub_reg().is_some() => "is physical, but has a sub-register index",
        OperandValue::Phys(reg) if operand.has(OperandFlags::RENAMABLE) && machine.is_reserved(reg) => {
            "is reserved, but has been allocated"
        }
        OperandValue::Slot(slot)
            if slot.index() >= body.frame.slot_count() || body.frame[slot].kind == SlotKind::Removed =>
        {
            "is not in the frame"
        }
        OperandValue::Block(block) if block.index() >= body.block_count() => {
            "names a block that does not exist"
        }
        _ => return Ok(()),
    };
    Err(format!("{} {fault}", spell(body, operand)))
}

/// Whichever register an operand gets has the part that it names, and the part `index` of that.
fn check_part(body: &Body, operand: Operand, index: SubRegId) -> Checked {
    let tables = body.tables();
    let has_part = match operand.value() {
        OperandValue::Phys(reg) => tables.sub_reg(reg, index).is_some(),
        OperandValue::Virt(reg) => tables.compose(operand.sub_reg(), index).is_some_and(|part| {
            tables.sub_class_with_sub_reg(body.class(reg), part) == Some(body.class(reg))
        }),
        _ => true,
    };
    if has_part {
        return Ok(());
    }
    let part = tables.sub_reg_name(if index.is_some() { index } else { operand.sub_reg() });
    Err(format!("{} may lack the part {part}", spell(body, operand.with_sub_reg(SubRegId::NONE))))
}

/// The classes, ties and early clobbers that the opcode describes.
fn check_constraints(body: &Body, machine: &Machine, opcode: OpcodeId, operands: &[Operand]) -> Checked {
    let tables = body.tables();
    for (index, (&operand, description)) in operands.iter().zip(tables.operands(opcode)).enumerate() {
        if !operand.is_reg() {
            continue;
        }
        if let Some(wanted) = tables.class_of(description, machine.hw_mode()) {
            let fits = match operand.virt().map(|reg| body.class(reg)) {
                Some(class) => body.constrained_class(class, operand.sub_reg(), wanted) == Some(class),
                None => operand.phys().is_some_and(|reg| tables.contains(wanted, reg)),
            };
            if !fits {
                let class =
                    operand.virt().map(|reg| format!(", of class {},", tables.class_name(body.class(reg))));
                let (name, class, wanted) =
                    (spell(body, operand), class.unwrap_or_default(), tables.class_name(wanted));
                return Err(format!("{name}{class} cannot be operand {index}, which takes a {wanted}"));
            }
        }
        let def = description.tied_to().filter(|&def| operands[def].is_reg());
        if let Some(def) = def.filter(|&def| operand.tied_to(index) != Some(def)) {
            return Err(format!("operand {index} has to be tied to operand {def}"));
        }
        if description.is_early_clobber() && operand.is_def() && !operand.is_early_clobber() {
            return Err(format!("operand {index} has to be an early clobber"));
        }
    }
    Ok(())
}
