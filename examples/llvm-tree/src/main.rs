//! Looks up instructions and registers in one of LLVM's own targets.
//!
//! ```sh
//! LLVM_TREE=$HOME/llvm-project/llvm LLVM_TARGET=X86 cargo run -- ADD32rr AX
//! ```

use std::process::ExitCode;

use llvm_tree::{HwMode, Opcode, Reg, RegClass};

fn main() -> ExitCode {
    println!("{} opcodes, {} registers, {} classes", Opcode::COUNT, Reg::COUNT, RegClass::COUNT);
    for name in std::env::args().skip(1) {
        if let Some(opcode) = Opcode::from_name(&name) {
            print_instruction(opcode);
        } else if let Some(reg) = Reg::from_name(&name) {
            println!("{reg}: units {:?}", Vec::from_iter(reg.units()));
            reg.sub_regs().for_each(|(index, part)| println!("  {index} is {part}"));
        } else {
            eprintln!("error: `{name}` is neither an instruction nor a register");
            return ExitCode::FAILURE;
        }
    }
    ExitCode::SUCCESS
}

fn print_instruction(opcode: Opcode) {
    println!("{opcode}: {:?}", opcode.flags());
    for (index, operand) in opcode.operands().iter().enumerate() {
        let name = opcode.operand_name(index).map_or("_", |name| name.name());
        match opcode.operand_class(index, HwMode::DefaultMode) {
            Some(class) => print!("  {name}: {class}"),
            None => print!("  {name}: {:?}", operand.kind()),
        }
        match operand.tied_to() {
            Some(def) => println!(", tied to operand {def}"),
            None => println!(),
        }
    }
}
