//! Adds an instruction to a shipped target, and allocates a function that uses it.

use std::error::Error;

use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, inst};

tdgen_runtime::include_target!("ExtendedGpu");

fn main() -> Result<(), Box<dyn Error>> {
    print!("{}", *morton()?);
    Ok(())
}

fn morton() -> Result<Function<Amdgpu>, Box<dyn Error>> {
    let mut function = Function::new("morton", &Subtarget::new::<Amdgpu>("gfx900", "+morton")?);
    let entry = function.new_block();
    let code = function.new_reg(RegClass::Vgpr32);
    function.live_in(entry, Reg::Vgpr0);
    function.live_in(entry, Reg::Vgpr1);
    function.push(entry, inst!(Opcode::VMortonB32, code, Reg::Vgpr0, Reg::Vgpr1));
    function.push(entry, inst!(Opcode::Copy, Reg::Vgpr0, code));
    let exit = function.push(entry, inst!(Opcode::SiReturn));
    function.reads(exit, Reg::Vgpr0);
    Pipeline::standard(OptLevel::O0, function.tables())?.run(&mut function)?;
    Ok(function)
}

#[cfg(test)]
mod tests {
    use tdgen_runtime::Machine;

    use super::*;

    #[test]
    fn the_new_instruction_is_allocated() {
        let text = morton().unwrap().to_string();
        assert!(text.contains("$vgpr0 = V_MORTON_B32 ") && !text.contains('%'), "{text}");
    }

    #[test]
    fn the_shipped_hooks_still_apply() {
        let mut function = morton().unwrap();
        assert!(!Machine::of(&function).is_reserved(Reg::Vgpr30.id()));
        function.set_attribute("amdgpu-num-vgpr", "28");
        assert!(Machine::of(&function).is_reserved(Reg::Vgpr30.id()));
    }
}
