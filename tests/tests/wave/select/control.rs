//! Blocks and PHIs for ifs and loops.

use tdgen_runtime::ir::{Block, Inst, Operand, Probability};
use tdgen_runtime::tables::{OpcodeId, VirtReg};

use super::Selector;
use crate::wave::kernel::{Statement, Word};
use crate::wave::operation::{Alu, Op, Relation, Test};

/// A block that ends, and the values at its end.
type Exit = (Block, Vec<VirtReg>);

impl Selector<'_> {
    pub(super) fn divergent_if(
        &mut self,
        mask: VirtReg,
        then: &[Statement],
        otherwise: Option<&[Statement]>,
    ) {
        let mut join = self.body.new_block();
        let mut saved = self.mask(Op::If, &[Operand::read(mask), Operand::block(join)]);
        let (head, end) = (self.exit_to(join), self.arm(then, join, true));
        self.enter(join);
        let Some(otherwise) = otherwise else {
            self.merge(&[head.clone(), end.clone()]);
            return self.end_region(saved, &[head.0, end.0]);
        };

        // The lanes of the second arm pass through the block between the arms, but need not take values from it.
        let is_direct = self.rng.bool();
        let mut skipping = head.clone();
        for variable in (0..self.widths.len()).filter(|&it| is_direct && head.1[it] != end.1[it]) {
            let undefined = self.body.new_virt_reg(self.body.class(head.1[variable]));
            let inst = self.body.new_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(undefined)]);
            self.body.insert(head.0, self.body.first_terminator(head.0), inst);
            skipping.1[variable] = undefined;
        }
        self.merge(&[skipping, end.clone()]);
        saved = self.perhaps_phi(saved, &[head.0, end.0]);
        join = self.body.new_block();
        saved = self.mask(Op::Else, &[Operand::read(saved), Operand::block(join)]);
        let between = self.exit_to(join);
        if is_direct {
            self.current[..self.widths.len()].copy_from_slice(&head.1[..self.widths.len()]);
        }
        let end = self.arm(otherwise, join, true);
        self.enter(join);
        self.merge(&[between.clone(), end.clone()]);
        self.end_region(saved, &[between.0, end.0]);
    }

    pub(super) fn uniform_if(
        &mut self,
        [a, b]: [Word; 2],
        then: &[Statement],
        otherwise: Option<&[Statement]>,
    ) {
        let (second, join) = (self.body.new_block(), self.body.new_block());
        self.emit(Op::ScalarCompare(Relation::Less), &[self.uniform(a), self.uniform(b)]);
        let mut arms = [otherwise.unwrap_or_default(), then];
        if self.rng.bool() {
            self.emit(Op::Branch(Test::Condition), &[Operand::block(second)]);
        } else {
            let holds = self.mask(Op::ScalarSelect, &[Operand::imm(-1), Operand::imm(0)]);
            let flag = self.vector(Op::Select, &[Operand::imm(0), Operand::imm(1), Operand::read(holds)]);
            let negated = self.mask(Op::Compare(Relation::NotEqual), &[Operand::imm(1), Operand::read(flag)]);
            self.emit(
                Op::Scalar(Alu::And),
                &[Operand::def(self.chip.vcc()), Operand::read(self.chip.exec()), Operand::read(negated)],
            );
            self.emit(Op::Branch(Test::Vcc), &[Operand::block(second)]);
            arms.reverse();
        }
        let (head, first_end) = (self.exit_to(second), self.arm(arms[0], join, false));
        self.current = head.1.clone();
        self.enter(second);
        self.statements(arms[1]);
        let second_end = self.go_to(join, true);
        self.enter(join);
        self.merge(&[first_end, second_end]);
    }

    pub(super) fn divergent_loop(&mut self, count: Word, body: &[Statement]) {
        let rounds = self.vector(Op::Vector(Alu::And), &[Operand::imm(3), self.variable(count)]);
        let nobody = self.mask(Op::ScalarMove, &[Operand::imm(0)]);
        let outer = self.current.split_off(self.widths.len());
        self.current.extend([rounds, nobody]);
        let (header, phis) = self.open_loop(body);
        let at = self.widths.len();
        let is_last = |this: &mut Self| {
            this.mask(Op::Compare(Relation::Equal), &[Operand::imm(0), Operand::read(this.current[at])])
        };
        let early = self.rng.bool().then(|| is_last(self));
        self.statements(body);
        let done = early.unwrap_or_else(|| is_last(self));
        self.current[at] =
            self.vector(Op::Vector(Alu::Add), &[Operand::imm(-1), Operand::read(self.current[at])]);
        let left = self.mask(Op::IfBreak, &[done, self.current[at + 1]].map(Operand::read));
        self.current[at + 1] = left;
        self.emit(Op::Loop, &[Operand::read(left), Operand::block(header)]);
        let latch = self.close_loop(header, &phis);
        self.current.splice(at.., outer);
        for variable in 0..at {
            self.current[variable] = self.perhaps_phi(self.current[variable], &[latch]);
        }
        self.end_region(left, &[latch]);
    }

    pub(super) fn uniform_loop(&mut self, counter: usize, count: u32, body: &[Statement]) {
        let zero = self.scalar(Op::ScalarMove, &[Operand::imm(0)]);
        let (outer, at) = (self.current.split_off(self.widths.len()), self.widths.len());
        self.current.push(zero);
        let (header, phis) = self.open_loop(body);
        self.uniforms[counter] = self.current.pop().unwrap();
        self.statements(body);
        let next =
            self.scalar(Op::Scalar(Alu::Add), &[Operand::read(self.uniforms[counter]), Operand::imm(1)]);
        self.current.push(next);
        self.emit(Op::ScalarCompare(Relation::Less), &[Operand::read(next), Operand::imm(count.into())]);
        self.emit(Op::Branch(Test::Condition), &[Operand::block(header)]);
        self.close_loop(header, &phis);
        self.current.splice(at.., outer);
    }

    /// Starts a header, with a PHI for each value that the loop may change.
    fn open_loop(&mut self, body: &[Statement]) -> (Block, Vec<(usize, Inst)>) {
        let header = self.body.new_block();
        let (before, values) = self.go_to(header, true);
        self.enter(header);
        let changed: Vec<_> =
            (0..values.len()).filter(|&it| it >= self.widths.len() || assigns(body, it)).collect();
        let phi = |index: usize| {
            self.current[index] = self.phi(&[(values[index], before)]);
            (index, *self.body.insts(header).last().unwrap())
        };
        (header, changed.into_iter().map(phi).collect())
    }

    /// Goes on after the loop, and gives its last block.
    fn close_loop(&mut self, header: Block, phis: &[(usize, Inst)]) -> Block {
        let ((latch, values), after) = (self.exit_to(header), self.body.new_block());
        for &(index, phi) in phis {
            self.body.push_operand(phi, Operand::read(values[index]));
            self.body.push_operand(phi, Operand::block(latch));
        }
        self.go_to(after, true);
        self.enter(after);
        latch
    }

    fn arm(&mut self, statements: &[Statement], join: Block, is_next: bool) -> Exit {
        let first = self.body.new_block();
        self.go_to(first, true);
        self.enter(first);
        self.statements(statements);
        self.go_to(join, is_next)
    }

    fn end_region(&mut self, saved: VirtReg, predecessors: &[Block]) {
        let saved = self.perhaps_phi(saved, predecessors);
        self.emit(Op::EndRegion, &[Operand::read(saved)]);
    }

    fn perhaps_phi(&mut self, value: VirtReg, predecessors: &[Block]) -> VirtReg {
        match self.rng.u8(..8) {
            0 => self.phi(&predecessors.iter().map(|&block| (value, block)).collect::<Vec<_>>()),
            _ => value,
        }
    }

    fn merge(&mut self, [first, second]: &[Exit; 2]) {
        for (index, (&a, &b)) in first.1.iter().zip(&second.1).enumerate() {
            self.current[index] = if a == b { a } else { self.phi(&[(a, first.0), (b, second.0)]) };
        }
    }

    fn phi(&mut self, sources: &[(VirtReg, Block)]) -> VirtReg {
        let operands = sources.iter().flat_map(|&(reg, block)| [Operand::read(reg), Operand::block(block)]);
        self.generic(OpcodeId::PHI, self.body.class(sources[0].0), &operands.collect::<Vec<_>>())
    }

    fn exit_to(&mut self, to: Block) -> Exit {
        self.body.add_edge(self.block, to, Probability::UNKNOWN);
        (self.block, self.current.clone())
    }

    fn go_to(&mut self, to: Block, is_next: bool) -> Exit {
        if !is_next || self.rng.bool() {
            self.emit(Op::Branch(Test::Always), &[Operand::block(to)]);
        }
        self.exit_to(to)
    }

    fn enter(&mut self, block: Block) {
        self.layout.push(block);
        self.block = block;
    }
}

fn assigns(statements: &[Statement], variable: usize) -> bool {
    statements.iter().any(|statement| match statement {
        Statement::Set(to, _) | Statement::Compute(to, ..) | Statement::Select { to, .. } => {
            to.of == variable
        }
        Statement::Gather(to, _) | Statement::Load { variable: to, .. } => *to == variable,
        Statement::If { then, otherwise, .. } | Statement::UniformIf { then, otherwise, .. } => {
            assigns(then, variable) || assigns(otherwise.as_deref().unwrap_or_default(), variable)
        }
        Statement::Loop { body, .. } | Statement::UniformLoop { body, .. } => assigns(body, variable),
        Statement::Store { .. } | Statement::Uniform(..) | Statement::Mask(..) | Statement::Break(_) => false,
    })
}
