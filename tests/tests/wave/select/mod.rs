//! From a kernel to structured SSA, as instruction selection leaves it. Where there are several ways to
//! say a thing, chance picks one.

mod control;

use fastrand::Rng;
use tdgen_runtime::ir::{Block, Body, Operand, OperandFlags, OperandValue};
use tdgen_runtime::tables::{ClassId, OpcodeId, VirtReg};

use crate::wave::chip::Chip;
use crate::wave::kernel::{Condition, Kernel, Statement, THREAD_WORDS, Value, Word};
use crate::wave::operation::{Alu, Op, Relation};

struct Selector<'a> {
    chip: &'a Chip,
    rng: &'a mut Rng,
    widths: &'a [usize],
    body: Body,
    layout: Vec<Block>,
    block: Block,
    /// The variables, and then, for each loop around, the lanes that have left it.
    current: Vec<VirtReg>,
    uniforms: Vec<VirtReg>,
    masks: Vec<VirtReg>,
    /// The base and the index of the thread's memory.
    address: [Operand; 2],
}

/// `ending` is [`Op::End`] or [`Op::Return`].
pub fn select(chip: &Chip, name: &str, kernel: &Kernel, ending: Op, rng: &mut Rng) -> Body {
    let mut body = Body::new(name, &chip.subtarget);
    let (block, unset) = (body.new_block(), VirtReg::new(0));
    let mut selector = Selector {
        chip,
        rng,
        widths: &kernel.widths,
        body,
        layout: vec![block],
        block,
        current: vec![unset; kernel.widths.len()],
        uniforms: vec![unset; kernel.uniform_count],
        masks: vec![unset; kernel.mask_count],
        address: [Operand::NO_REG; 2],
    };
    let classes = [chip.vector_class(1), chip.scalar_class(2), chip.scalar_class(1)];
    let [lane, base, argument] = std::array::from_fn(|index| {
        let reg = chip.reg(chip.names.arguments[index]);
        selector.body.add_live_in(block, reg);
        selector.generic(OpcodeId::COPY, classes[index], &[Operand::read(reg)])
    });
    let index = selector
        .vector(Op::Vector(Alu::Mul24), &[Operand::imm(4 * THREAD_WORDS as i64), Operand::read(lane)]);
    (selector.address, selector.uniforms[0]) = ([base, index].map(Operand::read), argument);
    selector.statements(&kernel.statements);
    selector.emit(ending, &[]);
    *selector.body.layout_mut() = selector.layout;
    selector.body
}

impl Selector<'_> {
    fn statements(&mut self, statements: &[Statement]) {
        for (position, statement) in statements.iter().enumerate() {
            let left = self.current.get(self.widths.len()..).and_then(|masks| masks.last().copied());
            self.statement(statement);
            let rest = &statements[position + 1..];
            // The lanes that have just left the loop skip the rest of it.
            if let Some(&now) =
                left.and(self.current.last()).filter(|&&now| Some(now) != left && !rest.is_empty())
            {
                let staying = self.mask(Op::Scalar(Alu::Xor), &[Operand::read(now), Operand::imm(-1)]);
                return self.divergent_if(staying, rest, None);
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let class = |variable: usize| self.chip.vector_class(self.widths[variable]);
        match *statement {
            Statement::Set(to, value) => {
                let source = self.value(value);
                let result = match source.is_reg() && self.rng.u8(..4) > 0 {
                    true => self.generic(OpcodeId::COPY, self.chip.vector_class(1), &[source]),
                    false => self.vector(Op::VectorMove, &[source]),
                };
                self.assign(to, result);
            }
            Statement::Compute(to, alu, a, b) => {
                let result = self.vector(Op::Vector(alu), &[self.value(a), self.variable(b)]);
                self.assign(to, result);
            }
            Statement::Select { to, mask, sides: [outside, inside] } => {
                let sources =
                    [self.variable(outside), self.variable(inside), Operand::read(self.masks[mask])];
                let result = self.vector(Op::Select, &sources);
                self.assign(to, result);
            }
            Statement::Gather(variable, ref words) => {
                let words: Vec<_> = words.iter().map(|&word| self.variable(word)).collect();
                self.current[variable] = self.tuple(class(variable), &words);
            }
            Statement::Load { variable, address } => {
                let [base, index] = self.address;
                self.current[variable] =
                    self.result(Op::Load, class(variable), &[base, index, Operand::imm(4 * address as i64)]);
            }
            Statement::Store { variable, address } => {
                let (data, [base, index]) = (Operand::read(self.current[variable]), self.address);
                self.emit(Op::Store, &[data, base, index, Operand::imm(4 * address as i64)]);
            }
            Statement::Uniform(id, ref words) => {
                let compute = |&(alu, a, b): &(Alu, Word, u32)| {
                    let mut constant = Operand::imm((b as i32).into());
                    if self.rng.bool() {
                        constant = Operand::read(self.scalar(Op::ScalarMove, &[constant]));
                    }
                    Operand::read(self.scalar(Op::Scalar(alu), &[self.uniform(a), constant]))
                };
                let words: Vec<_> = words.iter().map(compute).collect();
                self.uniforms[id] = self.tuple(self.chip.scalar_class(words.len()), &words);
            }
            Statement::Mask(id, ref condition) => self.masks[id] = self.condition(condition),
            Statement::If { mask, ref then, ref otherwise } => {
                self.divergent_if(self.masks[mask], then, otherwise.as_deref())
            }
            Statement::UniformIf { less, ref then, ref otherwise } => {
                self.uniform_if(less, then, otherwise.as_deref())
            }
            Statement::Loop { count, ref body } => self.divergent_loop(count, body),
            Statement::UniformLoop { counter, count, ref body } => self.uniform_loop(counter, count, body),
            Statement::Break(mask) => {
                let left = self.current.pop().unwrap();
                let left = self.mask(Op::IfBreak, &[self.masks[mask], left].map(Operand::read));
                self.current.push(left);
            }
        }
    }

    fn condition(&mut self, condition: &Condition) -> VirtReg {
        match *condition {
            Condition::Compare(relation, a, b) => {
                self.mask(Op::Compare(relation), &[self.value(a), self.variable(b)])
            }
            Condition::Logic(alu, a, b) => {
                self.mask(Op::Scalar(alu), &[self.masks[a], self.masks[b]].map(Operand::read))
            }
            Condition::UniformLess(a, b) => {
                self.emit(Op::ScalarCompare(Relation::Less), &[self.uniform(a), self.uniform(b)]);
                self.mask(Op::ScalarSelect, &[Operand::imm(-1), Operand::imm(0)])
            }
        }
    }

    fn assign(&mut self, to: Word, value: VirtReg) {
        let (old, part) =
            (self.current[to.of], Operand::new(OperandValue::SubRegIndex(self.chip.part(to.part))));
        self.current[to.of] = match self.widths[to.of] {
            1 => value,
            _ => self.generic(
                OpcodeId::INSERT_SUBREG,
                self.body.class(old),
                &[Operand::read(old), Operand::read(value), part],
            ),
        };
    }

    fn tuple(&mut self, class: ClassId, words: &[Operand]) -> VirtReg {
        if let [word] = words {
            return self.generic(OpcodeId::COPY, class, &[*word]);
        }
        let part = |index| Operand::new(OperandValue::SubRegIndex(self.chip.part(index)));
        let sources: Vec<_> =
            words.iter().enumerate().flat_map(|(index, &word)| [word, part(index)]).collect();
        self.generic(OpcodeId::REG_SEQUENCE, class, &sources)
    }

    fn word(&self, reg: VirtReg, part: usize) -> Operand {
        match self.chip.words_in(self.body.class(reg)) {
            1 => Operand::read(reg),
            _ => Operand::read(reg).with_sub_reg(self.chip.part(part)),
        }
    }

    fn variable(&self, word: Word) -> Operand {
        self.word(self.current[word.of], word.part)
    }

    fn uniform(&self, word: Word) -> Operand {
        self.word(self.uniforms[word.of], word.part)
    }

    fn value(&self, value: Value) -> Operand {
        match value {
            Value::Variable(word) => self.variable(word),
            Value::Uniform(word) => self.uniform(word),
            Value::Constant(value) => Operand::imm(value.into()),
        }
    }

    fn vector(&mut self, op: Op, sources: &[Operand]) -> VirtReg {
        self.result(op, self.chip.vector_class(1), sources)
    }

    fn scalar(&mut self, op: Op, sources: &[Operand]) -> VirtReg {
        self.result(op, self.chip.scalar_class(1), sources)
    }

    fn mask(&mut self, op: Op, sources: &[Operand]) -> VirtReg {
        self.result(op, self.chip.mask_class(), sources)
    }

    fn result(&mut self, op: Op, class: ClassId, sources: &[Operand]) -> VirtReg {
        let result = self.body.new_virt_reg(class);
        self.emit(op, &[&[Operand::def(result)], sources].concat());
        result
    }

    fn generic(&mut self, opcode: OpcodeId, class: ClassId, sources: &[Operand]) -> VirtReg {
        let result = self.body.new_virt_reg(class);
        let inst = self.body.new_inst(opcode, &[&[Operand::def(result)], sources].concat());
        self.body.append(self.block, inst);
        result
    }

    fn emit(&mut self, op: Op, given: &[Operand]) {
        let first = given.first().and_then(|operand| operand.virt());
        let form = self
            .chip
            .form(op, first.map_or(self.chip.lanes / 32, |reg| self.chip.words_in(self.body.class(reg))));
        let mut operands = vec![Operand::imm(0); self.chip.tables.inst(form.opcode).num_operands()];
        form.positions.iter().zip(given).for_each(|(&position, &operand)| operands[position] = operand);
        let inst = self.body.new_inst(form.opcode, &operands);
        self.body.append(self.block, inst);
        let side_results =
            self.body.operands_mut(inst).iter_mut().filter(|it| it.is_def() && it.is_implicit());
        side_results.for_each(|result| result.set(OperandFlags::LAST, !matches!(op, Op::ScalarCompare(_))));
    }
}
