//! Random functions whose constraints can all be met.

use fastrand::Rng;
use tdgen_runtime::constraints::{self as api, Block, Builder, Constraint, Edge, Value};
use tdgen_runtime::tables::{Target, TargetEnum};

/// What a random function may use of a target.
pub struct Palette<T: Target> {
    pub word: T::RegClass,
    /// A sub-class of `word`, of which `named` leaves at least two registers.
    pub narrow: T::RegClass,
    pub pair: T::RegClass,
    /// The parts of a pair that are words; none if `pair` is just another class.
    pub halves: Vec<T::SubRegIdx>,
    /// The words that may be fixed or clobbered.
    pub named: Vec<T::Reg>,
    pub mask: T::RegMask,
}

pub struct Program<T: Target> {
    pub classes: Vec<T::RegClass>,
    pub arguments: Vec<(Value, T::Reg)>,
    pub blocks: Vec<BlockCode<T>>,
    /// By tag.
    pub insts: Vec<Inst<T>>,
}

pub struct BlockCode<T: Target> {
    pub parameters: Vec<Value>,
    pub statements: Vec<Statement<T>>,
    pub terminator: u32,
    pub edges: Vec<(usize, Vec<Value>, u32)>,
}

pub enum Statement<T: Target> {
    Inst(u32),
    Copy(Value, Value),
    Extract(Value, Value, T::SubRegIdx),
    Combine(Value, Vec<(T::SubRegIdx, Value)>),
}

#[derive(Debug)]
pub struct Inst<T: Target> {
    pub operands: Vec<Operand<T>>,
    /// Each with whether it is early.
    pub clobbers: Vec<(T::Reg, bool)>,
    pub mask: Option<T::RegMask>,
}

#[derive(Clone, Copy, Debug)]
pub struct Operand<T: Target> {
    /// None for a scratch register.
    pub value: Option<Value>,
    pub is_write: bool,
    pub class: T::RegClass,
    pub fixed: Option<T::Reg>,
    pub tied_to: Option<usize>,
    pub is_early: bool,
}

struct Generator<'a, T: Target> {
    rng: Rng,
    palette: &'a Palette<T>,
    program: Program<T>,
    /// The values that are known to have been written.
    readable: Vec<Value>,
}

impl<T: Target> Program<T> {
    pub fn random(seed: u64, palette: &Palette<T>) -> Self {
        let program =
            Self { classes: Vec::new(), arguments: Vec::new(), blocks: Vec::new(), insts: Vec::new() };
        let mut generator = Generator { rng: Rng::with_seed(seed), palette, program, readable: Vec::new() };
        generator.function();
        generator.program
    }

    pub fn describe(&self, function: &mut Builder<'_, T>) {
        for (number, &class) in self.classes.iter().enumerate() {
            assert_eq!(function.value(class).index(), number);
        }
        for (number, block) in self.blocks.iter().enumerate().skip(1) {
            assert_eq!(function.block(&block.parameters).index(), number);
        }
        self.arguments.iter().for_each(|&(value, reg)| function.argument(value, reg));
        // The blocks are started in another order than they were made.
        for number in [0].into_iter().chain((1..self.blocks.len()).rev()) {
            let block = &self.blocks[number];
            if number != 0 {
                function.start(Block::new(number));
            }
            for statement in &block.statements {
                match *statement {
                    Statement::Inst(tag) => function.inst(tag, &self.constraints(tag)),
                    Statement::Copy(to, from) => function.copy(to, from),
                    Statement::Extract(to, from, part) => function.extract(to, from, part),
                    Statement::Combine(to, ref parts) => function.combine(to, parts),
                }
            }
            let edges = block.edges.iter().map(|(to, arguments, weight)| {
                let edge = Edge::to(Block::new(*to)).passing(arguments);
                if *weight < 5 { edge.weight(*weight) } else { edge }
            });
            function.terminator(
                block.terminator,
                &self.constraints(block.terminator),
                &edges.collect::<Vec<_>>(),
            );
        }
    }

    fn constraints(&self, tag: u32) -> Vec<Constraint<T>> {
        let inst = &self.insts[tag as usize];
        let operands = inst.operands.iter().map(|operand| {
            let mut constraint = match operand.value {
                None => api::scratch(operand.class),
                Some(value) if operand.is_write => api::write(value),
                Some(value) => api::read(value),
            };
            if operand.value.is_some_and(|value| self.classes[value.index()] != operand.class) {
                constraint = constraint.in_class(operand.class);
            }
            constraint = operand.fixed.map_or(constraint, |reg| constraint.fixed(reg));
            constraint = operand.tied_to.map_or(constraint, |source| constraint.tied_to(source));
            if operand.is_early { constraint.early() } else { constraint }
        });
        let clobber = |&(reg, is_early)| if is_early { api::clobber(reg).early() } else { api::clobber(reg) };
        operands.chain(inst.clobbers.iter().map(clobber)).chain(inst.mask.map(api::clobber_all_but)).collect()
    }
}

impl<T: Target> Generator<'_, T> {
    fn function(&mut self) {
        let word = self.palette.word;
        for reg in self.shuffled_regs().into_iter().take(self.rng.usize(1..4)) {
            let value = self.value(word);
            self.program.arguments.push((value, reg));
            self.readable.push(value);
        }
        let count = self.rng.usize(1..10);
        let parameters: Vec<Vec<_>> = (0..count)
            .map(|number| {
                (0..if number == 0 { 0 } else { self.rng.usize(..4) }).map(|_| self.value(word)).collect()
            })
            .collect();
        let successors: Vec<Vec<_>> = (0..count)
            .map(|number| {
                let next = (number + 1 < count && self.rng.u8(..8) != 0).then_some(number + 1);
                let others = if count > 1 { self.rng.usize(..3) } else { 0 };
                next.into_iter().chain((0..others).map(|_| self.rng.usize(1..count))).collect()
            })
            .collect();
        let mut everywhere = Vec::new();
        for number in 0..count {
            self.readable.extend(&parameters[number]);
            let statements =
                (0..self.rng.usize(..if number == 0 { 40 } else { 12 })).map(|_| self.statement());
            let statements = statements.collect();
            let is_private =
                |to| successors.iter().enumerate().all(|(from, all)| from == number || !all.contains(to));
            let terminator = self.inst(successors[number].iter().all(is_private));
            let mut edges: Vec<(usize, Vec<Value>, u32)> = Vec::new();
            for &to in &successors[number] {
                let earlier = edges.iter().find(|edge| edge.0 == to).map(|edge| edge.1.clone());
                let arguments =
                    earlier.unwrap_or_else(|| parameters[to].iter().map(|_| self.word()).collect());
                edges.push((to, arguments, self.rng.u32(..10)));
            }
            self.program.blocks.push(BlockCode {
                parameters: parameters[number].clone(),
                statements,
                terminator,
                edges,
            });
            if number == 0 {
                everywhere.clone_from(&self.readable);
            }
            self.readable.clone_from(&everywhere);
        }
    }

    fn statement(&mut self) -> Statement<T> {
        let Palette { word, pair, ref halves, .. } = *self.palette;
        match (self.rng.u8(..12), self.readable_of(|class| class == pair)) {
            (0 | 1, _) => {
                let (from, class) = (self.word(), self.word_class());
                Statement::Copy(self.destination(class), from)
            }
            (2, Some(from)) if !halves.is_empty() => {
                Statement::Extract(self.destination(word), from, halves[self.rng.usize(..2)])
            }
            (3, _) if !halves.is_empty() => {
                let parts = halves.iter().map(|&half| (half, self.word())).collect();
                Statement::Combine(self.destination(pair), parts)
            }
            _ => Statement::Inst(self.inst(true)),
        }
    }

    fn inst(&mut self, may_write: bool) -> u32 {
        let Palette { word, narrow, pair, mask, .. } = *self.palette;
        let (mut operands, mut free) = (Vec::<Operand<T>>::new(), self.shuffled_regs());
        let (reads, writes) = (self.rng.usize(..4), if may_write { self.rng.usize(..3) } else { 0 });
        let count_of =
            |operands: &[Operand<T>], class| operands.iter().filter(|it| it.class == class).count();
        for index in 0..reads + writes + usize::from(self.rng.u8(..10) == 0) {
            let mut class = if self.rng.u8(..6) == 0 { pair } else { self.word_class() };
            let is_missing = index < reads && self.readable_of(|other| other == pair).is_none();
            if class != word && count_of(&operands, class) == 2 || class == pair && is_missing {
                class = word;
            }
            let value = match index {
                _ if index >= reads + writes => None,
                _ if index >= reads => {
                    let of = if class == pair { pair } else { self.word_class() };
                    let value = self.destination(of);
                    let is_taken = operands[reads..].iter().any(|other| other.value == Some(value));
                    Some(if is_taken { self.value(of) } else { value })
                }
                _ if class == pair => self.readable_of(|other| other == pair),
                _ => Some(self.word()),
            };
            let is_write = index >= reads;
            let is_early = value.is_none() || is_write && self.rng.u8(..6) == 0;
            let is_tieable = |&source: &usize| {
                let read = operands[source];
                let is_alike =
                    read.class == class || read.class != pair && class == word && read.fixed.is_none();
                is_alike && operands.iter().all(|other| other.tied_to != Some(source))
            };
            let tied_to = (is_write && reads != 0 && self.rng.bool())
                .then(|| self.rng.usize(..reads))
                .filter(is_tieable);
            let may_fix = class == word
                && tied_to
                    .is_none_or(|source| operands[source].class == word && operands[source].fixed.is_none());
            let fixed = if may_fix && self.rng.u8(..4) == 0 { free.pop() } else { None };
            operands.push(Operand { value, is_write, class, fixed, tied_to, is_early });
        }
        debug_assert!(count_of(&operands, narrow) <= 2);
        let clobbers = if self.rng.u8(..5) == 0 { free.len().min(2) } else { 0 };
        let clobbers = free[..clobbers].iter().map(|&reg| (reg, self.rng.bool())).collect();
        // Results need not come first.
        let (shift, count) = (self.rng.usize(..=operands.len()), operands.len());
        operands.rotate_right(shift);
        operands.iter_mut().for_each(|it| it.tied_to = it.tied_to.map(|source| (source + shift) % count));
        self.program.insts.push(Inst { operands, clobbers, mask: (self.rng.u8(..10) == 0).then_some(mask) });
        self.program.insts.len() as u32 - 1
    }

    fn value(&mut self, class: T::RegClass) -> Value {
        self.program.classes.push(class);
        Value::new(self.program.classes.len() as u32 - 1)
    }

    /// A new value, or one to overwrite.
    fn destination(&mut self, class: T::RegClass) -> Value {
        let old = if self.rng.bool() { self.readable_of(|other| other == class) } else { None };
        old.unwrap_or_else(|| {
            let value = self.value(class);
            self.readable.push(value);
            value
        })
    }

    fn readable_of(&mut self, fits: impl Fn(T::RegClass) -> bool) -> Option<Value> {
        let all: Vec<_> =
            self.readable.iter().filter(|value| fits(self.program.classes[value.index()])).collect();
        // Often a recent one, so that an instruction names a value twice.
        let skipped = if self.rng.bool() { all.len().saturating_sub(2) } else { 0 };
        self.rng.choice(&all[skipped..]).map(|&&value| value)
    }

    fn word(&mut self) -> Value {
        let pair = self.palette.pair;
        self.readable_of(|class| class != pair).expect("every function has an argument")
    }

    fn word_class(&mut self) -> T::RegClass {
        if self.rng.u8(..5) == 0 { self.palette.narrow } else { self.palette.word }
    }

    fn shuffled_regs(&mut self) -> Vec<T::Reg> {
        let mut regs = self.palette.named.clone();
        debug_assert!(regs.iter().all(|reg| T::TABLES.contains(self.palette.word.id(), reg.id())));
        self.rng.shuffle(&mut regs);
        regs
    }
}
