//! What each operation asks of its registers. Its tag is its position in the function.

use tdgen_runtime::constraints::{Block, Builder, Edge, Value, clobber_all_but, read, write};
use tdgen_x86::{Reg, RegClass, RegMask, X86};

use crate::ir::{Function, Op, Var};

const ARGUMENTS: [Reg; 6] = [Reg::Rdi, Reg::Rsi, Reg::Rdx, Reg::Rcx, Reg::R8, Reg::R9];

pub fn describe(function: &Function, builder: &mut Builder<'_, X86>) {
    // Values and blocks count up as they are made, so they get the IR's own numbers.
    (0..function.var_count).for_each(|_| _ = builder.value(RegClass::Gr64));
    function.blocks[1..].iter().for_each(|block| _ = builder.block(&values(&block.parameters)));
    for (parameter, reg) in values(&function.blocks[0].parameters).into_iter().zip(ARGUMENTS) {
        builder.argument(parameter, reg);
    }
    for (number, block) in function.blocks.iter().enumerate() {
        if number != 0 {
            builder.start(Block::new(number));
        }
        block.ops.clone().for_each(|tag| describe_op(&function.ops[tag as usize], tag, builder));
    }
}

fn describe_op(op: &Op, tag: u32, builder: &mut Builder<'_, X86>) {
    let (read, write) = (|var| read(Value::new(var)), |var| write(Value::new(var)));
    let edge = |block| Edge::to(Block::new(block));
    match *op {
        Op::Multiply { to, a, b } => builder.inst(tag, &[write(to).tied_to(1), read(a), read(b)]),
        // RDX is cleared before the divisor is read.
        Op::Divide { quotient, remainder, a, b } => builder.inst(
            tag,
            &[
                write(quotient).fixed(Reg::Rax),
                write(remainder).fixed(Reg::Rdx).early(),
                read(a).fixed(Reg::Rax),
                read(b),
            ],
        ),
        Op::Call { to, ref arguments, .. } => {
            let mut constraints = vec![write(to).fixed(Reg::Rax)];
            constraints.extend(arguments.iter().zip(ARGUMENTS).map(|(&var, reg)| read(var).fixed(reg)));
            constraints.push(clobber_all_but(RegMask::Csr64));
            builder.inst(tag, &constraints);
        }
        Op::Jump { to, ref arguments } => {
            builder.terminator(tag, &[], &[edge(to).passing(&values(arguments))])
        }
        Op::IfZero { tested, then, otherwise } => {
            builder.terminator(tag, &[read(tested)], &[edge(then), edge(otherwise)])
        }
        Op::Return(result) => builder.terminator(tag, &[read(result).fixed(Reg::Rax)], &[]),
    }
}

fn values(vars: &[Var]) -> Vec<Value> {
    vars.iter().copied().map(Value::new).collect()
}
