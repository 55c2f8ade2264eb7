//! Turns a RISC-V function in SSA form into regalloc2's input, as Cranelift would have written it.
//!
//! Where the two differ, regalloc2 gets the easier job: copies become aliases, copies to and from the
//! registers of a call become its constraints, narrow classes widen, and critical edges are split.

use std::collections::HashMap;

use regalloc2::{Operand, PReg, RegClass, VReg};
use tdgen_riscv::Reg;
use tdgen_runtime::Machine;
use tdgen_runtime::ir::{self, AnyReg, Block, Body, Inst};
use tdgen_runtime::tables::{InstFlags, OpcodeId, PhysReg, VirtReg};

use super::regalloc2::{BlockData, Function, Kind};

pub fn translate(body: &Body) -> Function {
    let mut translation = Translation {
        body,
        machine: &Machine::of(body),
        function: Function::default(),
        values: HashMap::new(),
        held: HashMap::new(),
    };
    let order = block_order(body);
    let numbers: HashMap<_, _> = order.iter().zip((0..).map(regalloc2::Block::new)).collect();
    for &node in &order {
        let first = translation.function.inst_count();
        let numbered = successors(body, node).iter().map(|node| numbers[node]).collect();
        let mut data = BlockData { successors: numbered, ..BlockData::default() };
        match node {
            Node::Block(block) => translation.add_block(block, &mut data),
            Node::Edge(..) => translation.function.end_inst(Kind::Branch),
        }
        if let (Node::Block(from) | Node::Edge(from, _), &[Node::Block(to)]) =
            (node, &*successors(body, node))
        {
            data.arguments = translation.arguments(from, to);
        }
        data.insts = first..translation.function.inst_count();
        translation.function.blocks.push(data);
    }
    let mut function = translation.function;
    for index in 0..function.blocks.len() {
        for to in function.blocks[index].successors.clone() {
            function.blocks[to.index()].predecessors.push(regalloc2::Block::new(index));
        }
    }
    function
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Block(Block),
    Edge(Block, Block),
}

fn successors(body: &Body, node: Node) -> Vec<Node> {
    let from = match node {
        Node::Edge(_, to) => return vec![Node::Block(to)],
        Node::Block(block) => block,
    };
    let terminators = &body.insts(from)[body.first_terminator(from)..];
    let only_jumps = body.successors(from).len() == 1
        && terminators.iter().all(|&inst| body.operands(inst).iter().all(|operand| !operand.is_reg()));
    let is_direct = |to| only_jumps || body.predecessors(to).len() == 1 && body.phi_count(to) == 0;
    let node = |to| if is_direct(to) { Node::Block(to) } else { Node::Edge(from, to) };
    body.successors(from).iter().map(|edge| node(edge.to)).collect()
}

fn phi_inputs(body: &Body, from: Block, to: Block) -> impl Iterator<Item = ir::Operand> {
    let phis = body.insts(to)[..body.phi_count(to)].iter();
    let inputs = phis
        .flat_map(move |&phi| body.operands(phi)[1..].chunks(2).find(|it| it[1].as_block() == Some(from)));
    inputs.map(|input| input[0])
}

/// Reverse postorder.
fn block_order(body: &Body) -> Vec<Node> {
    let entry = Node::Block(body.layout()[0]);
    let (mut order, mut seen) = (Vec::new(), std::collections::HashSet::from([entry]));
    let mut path = vec![(entry, successors(body, entry))];
    while let Some((node, rest)) = path.last_mut() {
        match rest.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(body, next))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

struct Translation<'a> {
    body: &'a Body,
    machine: &'a Machine,
    function: Function,
    values: HashMap<VirtReg, VReg>,
    /// The value that was last put in each physical register.
    held: HashMap<PReg, VReg>,
}

impl Translation<'_> {
    fn add_block(&mut self, block: Block, data: &mut BlockData) {
        let body = self.body;
        if block == body.layout()[0] {
            for live_in in body.live_ins(block) {
                self.add_operand(ir::Operand::implicit_def(live_in.reg));
            }
            self.function.end_inst(Kind::Plain);
        }
        let (phis, first_terminator) = (body.phi_count(block), body.first_terminator(block));
        let insts = body.insts(block);
        data.params = insts[..phis].iter().filter_map(|&phi| self.define(body.operands(phi)[0])).collect();
        for &inst in &insts[phis..first_terminator] {
            if !self.aliases(inst) {
                self.add_operands(inst);
                let is_call = body.inst_flags(inst).contains(InstFlags::CALL);
                self.function.end_inst(if is_call { Kind::Call } else { Kind::Plain });
            }
        }
        // regalloc2 has no undefined values.
        for input in body.successors(block).iter().flat_map(|edge| phi_inputs(body, block, edge.to)) {
            if input.is_undef() || self.value(input).is_none() {
                self.add_operand(input.with(ir::OperandFlags::DEF));
                self.function.end_inst(Kind::Plain);
            }
        }
        insts[first_terminator..].iter().for_each(|&inst| self.add_operands(inst));
        self.function.end_inst(if data.successors.is_empty() { Kind::Return } else { Kind::Branch });
    }

    /// Takes a copy within one bank as a second name for its source, and says whether it did.
    fn aliases(&mut self, inst: Inst) -> bool {
        let (OpcodeId::COPY, &[to, from]) = (self.body.opcode(inst), self.body.operands(inst)) else {
            return false;
        };
        let value = self.value(from).filter(|value| Some(value.class()) == self.class(to));
        value.inspect(|&value| self.bind(to, value)).is_some()
    }

    fn add_operands(&mut self, inst: Inst) {
        let operands = self.body.operands(inst);
        // A result may replace the argument in its register, so arguments are looked up first.
        let (uses, defs) =
            (operands.iter().filter(|it| it.is_use()), operands.iter().filter(|it| it.is_def()));
        uses.chain(defs.filter(|it| !(it.is_implicit() && it.is_dead())))
            .for_each(|&it| self.add_operand(it));
    }

    fn add_operand(&mut self, operand: ir::Operand) {
        let fixed = operand.phys().filter(|_| operand.is_implicit()).and_then(|reg| self.physical(reg));
        let translated = if operand.is_def() {
            self.define(operand).map(|value| match fixed {
                Some(reg) => Operand::reg_fixed_def(value, reg),
                None if operand.is_early_clobber() => Operand::reg_def_at_start(value),
                None => Operand::reg_def(value),
            })
        } else {
            let fix = |value| fixed.map_or(Operand::reg_use(value), |reg| Operand::reg_fixed_use(value, reg));
            self.value(operand).map(fix)
        };
        self.function.operands.extend(translated);
    }

    fn arguments(&mut self, from: Block, to: Block) -> Vec<VReg> {
        phi_inputs(self.body, from, to).filter_map(|input| self.value(input)).collect()
    }

    fn value(&self, operand: ir::Operand) -> Option<VReg> {
        match operand.reg()? {
            AnyReg::Virt(reg) => self.values.get(&reg).copied(),
            AnyReg::Phys(reg) => self.held.get(&self.physical(reg)?).copied(),
        }
    }

    fn define(&mut self, operand: ir::Operand) -> Option<VReg> {
        let value = self.function.new_vreg(self.class(operand)?);
        self.bind(operand, value);
        Some(value)
    }

    fn bind(&mut self, operand: ir::Operand, value: VReg) {
        self.values.extend(operand.virt().map(|reg| (reg, value)));
        self.held.extend(operand.phys().and_then(|reg| self.physical(reg)).map(|reg| (reg, value)));
    }

    fn class(&self, operand: ir::Operand) -> Option<RegClass> {
        let reg = match operand.reg()? {
            AnyReg::Virt(reg) => *self.machine.class(self.body.class(reg)).order.first()?,
            AnyReg::Phys(reg) => reg,
        };
        self.physical(reg).map(PReg::class)
    }

    /// None for what is never allocated.
    fn physical(&self, reg: PhysReg) -> Option<PReg> {
        let tables = self.body.tables();
        let number = usize::from(tables.encoding(reg));
        let is_in_bank = |first: Reg| {
            tables.offset_reg(first.id(), number as isize).is_some_and(|it| tables.overlaps(it, reg))
        };
        let (_, class) = [(Reg::X0, RegClass::Int), (Reg::F0D, RegClass::Float)]
            .into_iter()
            .find(|&(first, _)| is_in_bank(first) && !self.machine.is_reserved(reg))?;
        Some(PReg::new(number, class))
    }
}
