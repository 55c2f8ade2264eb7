//! The examples of `docs/generated-api.md`.

#[test]
fn enums() {
    use tdgen_x86::{OpName, Opcode, Reg, RegClass, SubRegIdx};

    assert_eq!(Opcode::Add32rr.operand_index(OpName::Src2), Some(2));
    assert_eq!(Opcode::from_name("ADD32rr"), Some(Opcode::Add32rr));
    assert_eq!(Reg::Rax.sub_reg(SubRegIdx::Sub8bitHi), Some(Reg::Ah));
    assert_eq!(Reg::Xmm3 + 2, Reg::Xmm5);

    // The class that can stand for both sides of `%b:gr8 = COPY %a.sub_8bit_hi`, with %a in GR64.
    let common = RegClass::common_class(
        (RegClass::Gr64, SubRegIdx::Sub8bitHi),
        (RegClass::Gr8, SubRegIdx::NoSubRegister),
    );
    assert_eq!(common.map(|common| common.class), Some(RegClass::Gr64Abcd));
}

#[test]
fn building() -> Result<(), Box<dyn std::error::Error>> {
    use tdgen_runtime::tables::builder::{NoReg, Symbol};
    use tdgen_runtime::{Function, Subtarget, inst};
    use tdgen_x86::{Opcode, Reg, RegClass, X86};

    let mut function = Function::<X86>::new("next", &Subtarget::new::<X86>("x86-64", "")?);
    let entry = function.new_block();
    let [old, new] = [RegClass::Gr32; 2].map(|class| function.new_reg(class));
    function.push(entry, inst!(Opcode::Mov32rm, old, Reg::Rip, 1, NoReg, Symbol("counter"), NoReg));
    function.push(entry, inst!(Opcode::Add32ri, new, old, 1));
    function.push(entry, inst!(Opcode::Copy, Reg::Eax, new));
    let exit = function.push(entry, inst!(Opcode::Ret64));
    function.reads(exit, Reg::Eax);

    tdgen_runtime::Pipeline::standard(tdgen_runtime::OptLevel::O0, function.tables())?.run(&mut function)?;
    let text = function.to_string();
    assert!(
        text.contains("$eax = MOV32rm $rip, 1, $noreg, &counter, $noreg") && !text.contains('%'),
        "{text}"
    );
    Ok(())
}
