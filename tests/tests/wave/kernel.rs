//! Kernels as trees of statements, and what one thread makes of them.

use super::interpreter::Launch;
use super::operation::{Alu, Relation};

/// The words of memory that each thread has to itself.
pub const THREAD_WORDS: usize = 128;

/// Variables differ between threads, and can be assigned. Uniform values and masks are defined once, and
/// serve to the end of their list of statements. Uniform value 0 is the kernel's argument.
pub struct Kernel {
    /// The words of each variable.
    pub widths: Vec<usize>,
    pub uniform_count: usize,
    pub mask_count: usize,
    pub statements: Vec<Statement>,
}

/// One word of a variable or of a uniform value.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub of: usize,
    pub part: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Variable(Word),
    Uniform(Word),
    Constant(u32),
}

#[derive(Debug)]
pub enum Condition {
    Compare(Relation, Value, Word),
    Logic(Alu, usize, usize),
    UniformLess(Word, Word),
}

#[derive(Debug)]
pub enum Statement {
    Set(Word, Value),
    Compute(Word, Alu, Value, Word),
    Select {
        to: Word,
        mask: usize,
        sides: [Word; 2],
    },
    Gather(usize, Vec<Word>),
    Load {
        variable: usize,
        address: usize,
    },
    Store {
        variable: usize,
        address: usize,
    },
    /// Defines a uniform value with a word for each operation.
    Uniform(usize, Vec<(Alu, Word, u32)>),
    Mask(usize, Condition),
    If {
        mask: usize,
        then: Vec<Statement>,
        otherwise: Option<Vec<Statement>>,
    },
    UniformIf {
        less: [Word; 2],
        then: Vec<Statement>,
        otherwise: Option<Vec<Statement>>,
    },
    /// Runs once more than the low two bits of `count` say.
    Loop {
        count: Word,
        body: Vec<Statement>,
    },
    UniformLoop {
        counter: usize,
        count: u32,
        body: Vec<Statement>,
    },
    /// Leaves the nearest loop, which is not uniform, if the mask holds.
    Break(usize),
}

struct Thread<'a> {
    widths: &'a [usize],
    variables: Vec<[u32; 4]>,
    uniforms: Vec<[u32; 4]>,
    masks: Vec<bool>,
    memory: &'a mut [u32],
}

/// A thread is leaving its loop.
struct Leaving;

impl Kernel {
    /// Memory after each active thread has run on its own.
    pub fn run_threads(&self, launch: &Launch) -> Vec<u32> {
        let mut memory = launch.memory.clone();
        let threads = memory.chunks_mut(THREAD_WORDS).enumerate();
        for (_, memory) in threads.filter(|(lane, _)| launch.active >> lane & 1 != 0) {
            let mut thread = Thread {
                widths: &self.widths,
                variables: vec![[0; 4]; self.widths.len()],
                uniforms: vec![[launch.argument; 4]; self.uniform_count],
                masks: vec![false; self.mask_count],
                memory,
            };
            assert!(thread.run(&self.statements).is_ok(), "a break is in no loop");
        }
        memory
    }
}

impl Thread<'_> {
    fn run(&mut self, statements: &[Statement]) -> Result<(), Leaving> {
        for statement in statements {
            match *statement {
                Statement::Set(to, value) => self.variables[to.of][to.part] = self.value(value),
                Statement::Compute(to, alu, a, b) => {
                    self.variables[to.of][to.part] = alu.on_words(self.value(a), self.variable(b));
                }
                Statement::Select { to, mask, sides } => {
                    self.variables[to.of][to.part] = self.variable(sides[usize::from(self.masks[mask])]);
                }
                Statement::Gather(variable, ref words) => {
                    self.variables[variable] =
                        std::array::from_fn(|at| self.variable(words[at % words.len()]));
                }
                Statement::Load { variable, address } => {
                    let width = self.widths[variable];
                    self.variables[variable][..width].copy_from_slice(&self.memory[address..][..width]);
                }
                Statement::Store { variable, address } => {
                    let width = self.widths[variable];
                    self.memory[address..][..width].copy_from_slice(&self.variables[variable][..width]);
                }
                Statement::Uniform(id, ref words) => {
                    for (part, &(alu, a, b)) in words.iter().enumerate() {
                        self.uniforms[id][part] = alu.on_words(self.uniform(a), b);
                    }
                }
                Statement::Mask(id, ref condition) => {
                    self.masks[id] = match *condition {
                        Condition::Compare(relation, a, b) => relation.holds(self.value(a), self.variable(b)),
                        Condition::Logic(alu, a, b) => {
                            alu.apply(self.masks[a].into(), self.masks[b].into()) & 1 != 0
                        }
                        Condition::UniformLess(a, b) => self.uniform(a) < self.uniform(b),
                    }
                }
                Statement::If { mask, ref then, ref otherwise } => {
                    self.run(if self.masks[mask] { then } else { otherwise.as_deref().unwrap_or_default() })?;
                }
                Statement::UniformIf { less: [a, b], ref then, ref otherwise } => {
                    let holds = self.uniform(a) < self.uniform(b);
                    self.run(if holds { then } else { otherwise.as_deref().unwrap_or_default() })?;
                }
                Statement::Loop { count, ref body } => {
                    let _left = (0..=self.variable(count) & 3).try_for_each(|_| self.run(body));
                }
                Statement::UniformLoop { counter, count, ref body } => {
                    for round in 0..count {
                        self.uniforms[counter][0] = round;
                        self.run(body)?;
                    }
                }
                Statement::Break(mask) if self.masks[mask] => return Err(Leaving),
                Statement::Break(_) => {}
            }
        }
        Ok(())
    }

    fn variable(&self, word: Word) -> u32 {
        self.variables[word.of][word.part]
    }

    fn uniform(&self, word: Word) -> u32 {
        self.uniforms[word.of][word.part]
    }

    fn value(&self, value: Value) -> u32 {
        match value {
            Value::Variable(word) => self.variable(word),
            Value::Uniform(word) => self.uniform(word),
            Value::Constant(value) => value,
        }
    }
}
