//! The backend's own IR, which knows nothing of tdgen.

/// A 64-bit variable, by its number.
pub type Var = u32;

pub struct Function {
    pub name: &'static str,
    pub var_count: u32,
    /// The first block is the entry, and its parameters are the function's.
    pub blocks: Vec<Block>,
    pub ops: Vec<Op>,
}

pub struct Block {
    pub parameters: Vec<Var>,
    /// A range of the function's operations, of which only the last leaves the block.
    pub ops: std::ops::Range<u32>,
}

pub enum Op {
    Multiply { to: Var, a: Var, b: Var },
    Divide { quotient: Var, remainder: Var, a: Var, b: Var },
    Call { to: Var, callee: &'static str, arguments: Vec<Var> },
    Jump { to: usize, arguments: Vec<Var> },
    IfZero { tested: Var, then: usize, otherwise: usize },
    Return(Var),
}

/// Euclid's algorithm.
pub fn gcd() -> Function {
    let [x, y, a, b, quotient, remainder] = [0, 1, 2, 3, 4, 5];
    let ops = vec![
        Op::Jump { to: 1, arguments: vec![x, y] },
        Op::IfZero { tested: b, then: 3, otherwise: 2 },
        Op::Divide { quotient, remainder, a, b },
        Op::Jump { to: 1, arguments: vec![b, remainder] },
        Op::Return(a),
    ];
    let blocks = [(vec![x, y], 0..1), (vec![a, b], 1..2), (vec![], 2..4), (vec![], 4..5)];
    Function {
        name: "gcd",
        var_count: 6,
        blocks: blocks.map(|(parameters, ops)| Block { parameters, ops }).into(),
        ops,
    }
}

/// `x / gcd(x, y) * y`.
pub fn lcm() -> Function {
    let [x, y, divisor, quotient, remainder, product] = [0, 1, 2, 3, 4, 5];
    let ops = vec![
        Op::Call { to: divisor, callee: "gcd", arguments: vec![x, y] },
        Op::Divide { quotient, remainder, a: x, b: divisor },
        Op::Multiply { to: product, a: quotient, b: y },
        Op::Return(product),
    ];
    Function { name: "lcm", var_count: 6, blocks: vec![Block { parameters: vec![x, y], ops: 0..4 }], ops }
}
