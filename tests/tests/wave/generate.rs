//! Random kernels: nested ifs, loops and breaks, with many values alive across them.

use fastrand::Rng;

use super::kernel::{Condition, Kernel, Statement, THREAD_WORDS, Value, Word};
use super::operation::{Alu, Relation};

const MAX_DEPTH: usize = 5;
const MAX_LOOP_DEPTH: usize = 2;

struct Generator<'a> {
    rng: &'a mut Rng,
    kernel: Kernel,
    /// What is in scope.
    uniforms: Vec<Word>,
    masks: Vec<usize>,
    /// How many more statements there may be.
    fuel: usize,
}

#[derive(Clone, Copy, Default)]
struct Nesting {
    depth: usize,
    loops: usize,
    can_break: bool,
    /// No variable is assigned, so that the join is empty.
    only_stores: bool,
}

pub fn kernel(rng: &mut Rng) -> Kernel {
    let widths: Vec<_> = (0..rng.usize(2..=16)).map(|_| [1, 1, 1, 1, 1, 2, 2, 4][rng.usize(..8)]).collect();
    let (count, fuel) = (widths.len(), rng.usize(4..50));
    let kernel = Kernel { widths, uniform_count: 1, mask_count: 0, statements: Vec::new() };
    let mut generator =
        Generator { rng, kernel, uniforms: vec![Word { of: 0, part: 0 }], masks: Vec::new(), fuel };

    let mut statements: Vec<_> =
        (0..count).map(|variable| Statement::Load { variable, address: 4 * variable }).collect();
    for _ in 0..generator.rng.usize(..8) {
        statements.push(generator.uniform());
    }
    while generator.fuel > 0 {
        generator.statement(Nesting::default(), &mut statements);
    }
    // Keep uniform values and masks alive to the end, as well as variables.
    for uniform in generator.uniforms.clone() {
        let word = generator.word();
        statements.extend(generator.rng.bool().then_some(Statement::Compute(
            word,
            Alu::Add,
            Value::Uniform(uniform),
            word,
        )));
    }
    for mask in generator.masks.clone() {
        let (to, other) = (generator.word(), generator.word());
        statements.extend(generator.rng.bool().then_some(Statement::Select { to, mask, sides: [to, other] }));
    }
    let kept = (0..count).filter(|_| generator.rng.u8(..8) > 0);
    statements
        .extend(kept.map(|variable| Statement::Store { variable, address: THREAD_WORDS / 2 + 4 * variable }));
    Kernel { statements, ..generator.kernel }
}

impl Generator<'_> {
    fn statements(&mut self, nesting: Nesting) -> Vec<Statement> {
        let (scope, mut list) = ((self.uniforms.len(), self.masks.len()), Vec::new());
        for _ in 0..self.rng.usize(1..5) {
            self.statement(Nesting { depth: nesting.depth + 1, ..nesting }, &mut list);
        }
        self.uniforms.truncate(scope.0);
        self.masks.truncate(scope.1);
        list
    }

    fn statement(&mut self, mut nesting: Nesting, list: &mut Vec<Statement>) {
        self.fuel = self.fuel.saturating_sub(1);
        let can_nest = self.fuel > 0 && nesting.depth < MAX_DEPTH;
        let can_loop = can_nest && nesting.loops < MAX_LOOP_DEPTH;
        let variable = self.rng.usize(..self.kernel.widths.len());
        let address = self.rng.usize(..THREAD_WORDS / 2 - 4);
        let statement = match self.rng.u8(..32) {
            0..8 if can_nest => {
                nesting.only_stores |= self.rng.u8(..6) == 0;
                let (mask, then) = (self.mask(list), self.statements(nesting));
                Statement::If {
                    mask,
                    then,
                    otherwise: (self.rng.u8(..3) == 0).then(|| self.statements(nesting)),
                }
            }
            8..10 if can_nest => {
                let (less, then) = ([self.uniform_word(), self.uniform_word()], self.statements(nesting));
                Statement::UniformIf {
                    less,
                    then,
                    otherwise: self.rng.bool().then(|| self.statements(nesting)),
                }
            }
            10..13 if can_loop => {
                let inside = Nesting { loops: nesting.loops + 1, can_break: true, ..nesting };
                Statement::Loop { count: self.word(), body: self.statements(inside) }
            }
            13 if can_loop => {
                let counter = self.new_uniform(1);
                let body = self.statements(Nesting { loops: nesting.loops + 1, can_break: false, ..nesting });
                self.uniforms.pop();
                Statement::UniformLoop { counter, count: self.rng.u32(1..4), body }
            }
            14..19 if nesting.can_break => Statement::Break(self.mask(list)),
            19 | 20 => self.uniform(),
            21 => {
                self.mask(list);
                return;
            }
            choice if nesting.only_stores || choice < 24 && choice > 21 => {
                Statement::Store { variable, address }
            }
            24 => Statement::Load { variable, address },
            25 => {
                Statement::Gather(variable, (0..self.kernel.widths[variable]).map(|_| self.word()).collect())
            }
            26 => Statement::Select {
                to: self.word(),
                mask: self.mask(list),
                sides: [self.word(), self.word()],
            },
            27 | 28 => Statement::Set(self.word(), self.value()),
            _ => {
                let alu = [Alu::Add, Alu::Add, Alu::Sub, Alu::Xor, Alu::Mul24][self.rng.usize(..5)];
                Statement::Compute(self.word(), alu, self.value(), self.word())
            }
        };
        list.push(statement);
    }

    fn uniform(&mut self) -> Statement {
        let width = [1, 1, 1, 2, 4][self.rng.usize(..5)];
        let word =
            |_| ([Alu::Add, Alu::Sub, Alu::Xor][self.rng.usize(..3)], self.uniform_word(), self.rng.u32(..));
        let words = (0..width).map(word).collect();
        Statement::Uniform(self.new_uniform(width), words)
    }

    fn new_uniform(&mut self, width: usize) -> usize {
        let of = self.kernel.uniform_count;
        self.kernel.uniform_count += 1;
        self.uniforms.extend((0..width).map(|part| Word { of, part }));
        of
    }

    /// A mask in scope, which may be new. Most are used once only, as that is what the passes look for.
    fn mask(&mut self, list: &mut Vec<Statement>) -> usize {
        let condition = match self.rng.u8(..16) {
            0 | 1 if !self.masks.is_empty() => return self.masks[self.rng.usize(..self.masks.len())],
            2 | 3 => Condition::Logic(Alu::LOGICAL[self.rng.usize(..8)], self.mask(list), self.mask(list)),
            4 => Condition::UniformLess(self.uniform_word(), self.uniform_word()),
            5 => Condition::Compare(Relation::Equal, self.value(), self.word()),
            6 => Condition::Compare(Relation::NotEqual, self.value(), self.word()),
            7 => Condition::Compare(Relation::Less, self.value(), self.word()),
            8 | 9 => Condition::Compare(Relation::Less, Value::Uniform(self.uniform_word()), self.word()),
            _ => Condition::Compare(Relation::Less, Value::Variable(self.word()), self.word()),
        };
        let id = self.kernel.mask_count;
        self.kernel.mask_count += 1;
        self.masks.extend((self.rng.u8(..3) == 0).then_some(id));
        list.push(Statement::Mask(id, condition));
        id
    }

    fn word(&mut self) -> Word {
        let of = self.rng.usize(..self.kernel.widths.len());
        Word { of, part: self.rng.usize(..self.kernel.widths[of]) }
    }

    fn uniform_word(&mut self) -> Word {
        self.uniforms[self.rng.usize(..self.uniforms.len())]
    }

    fn value(&mut self) -> Value {
        match self.rng.u8(..8) {
            0 => Value::Constant(self.rng.u32(1..64)),
            1 | 2 => Value::Uniform(self.uniform_word()),
            _ => Value::Variable(self.word()),
        }
    }
}
