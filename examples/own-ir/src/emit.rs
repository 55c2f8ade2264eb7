//! The assembly of an allocated function. The frame is the backend's to build.

use std::fmt::{self, Write};

use tdgen_runtime::constraints::{Allocation, Step};
use tdgen_x86::X86;

use crate::ir::{Function, Op};

pub fn emit(function: &Function, allocation: &Allocation<'_, X86>, out: &mut String) -> fmt::Result {
    let name = function.name;
    let saved: Vec<_> = allocation.regs_to_save().map(|reg| reg.asm_name()).collect();
    // With the return address and the saved registers, the frame keeps the stack aligned for calls.
    let pushed = 8 + 8 * saved.len() as u32;
    let frame = (pushed + allocation.frame_size()).next_multiple_of(16) - pushed;

    writeln!(out, ".globl {name}\n{name}:")?;
    saved.iter().try_for_each(|reg| writeln!(out, "  push {reg}"))?;
    writeln!(out, "  sub rsp, {frame}")?;
    for block in allocation.blocks() {
        writeln!(out, ".L{name}{}:", block.index())?;
        for step in allocation.steps(block) {
            let line = match step {
                Step::Move { to, from } => format!("mov {}, {}", to.asm_name(), from.asm_name()),
                Step::Spill { to, from } => format!("mov [rsp + {}], {}", to.offset, from.asm_name()),
                Step::Reload { to, from } => format!("mov {}, [rsp + {}]", to.asm_name(), from.offset),
                Step::Inst { tag, regs } => {
                    let reg = |operand: usize| regs[operand].asm_name();
                    match function.ops[tag as usize] {
                        Op::Multiply { .. } => format!("imul {}, {}", reg(0), reg(2)),
                        Op::Divide { .. } => format!("xor edx, edx\n  div {}", reg(3)),
                        Op::Call { callee, .. } => format!("call {callee}"),
                        Op::Jump { to, .. } => format!("jmp .L{name}{to}"),
                        Op::IfZero { then, otherwise, .. } => {
                            format!("test {0}, {0}\n  jz .L{name}{then}\n  jmp .L{name}{otherwise}", reg(0))
                        }
                        Op::Return(_) => {
                            let pops: String =
                                saved.iter().rev().map(|reg| format!("pop {reg}\n  ")).collect();
                            format!("add rsp, {frame}\n  {pops}ret")
                        }
                    }
                }
            };
            writeln!(out, "  {line}")?;
        }
    }
    Ok(())
}
