//! Reserved and callee-saved registers, copies and spills.

use tdgen_runtime::Machine;
use tdgen_runtime::ir::{Body, Inst, Operand};

use crate::{Attributes, TABLES, function, reserved};

fn opcodes(body: &Body, code: &[Inst]) -> Vec<&'static str> {
    code.iter().map(|&inst| TABLES.opcode_name(body.opcode(inst))).collect()
}

fn copy(processor: &str, to: &str, from: &str) -> Option<Vec<&'static str>> {
    let (mut body, mut code) = (function(processor, "", &[]), Vec::new());
    let [to, from] = [to, from].map(|name| TABLES.find_reg(name).unwrap());
    Machine::of(&body).copy(&mut body, to, from, false, &mut code).then(|| opcodes(&body, &code))
}

/// The opcodes of a spill and a reload, and the function afterwards.
fn spill(processor: &str, class: &str) -> (Vec<&'static str>, Body) {
    let (mut body, mut code) = (function(processor, "", &[]), Vec::new());
    let (machine, class) = (Machine::of(&body), TABLES.find_class(class).unwrap());
    let info = machine.class(class);
    let (plan, value) = (info.spill.as_ref().unwrap(), Operand::read(info.order[0]));
    let slot = plan.new_slot(&mut body);
    machine.spill(&mut body, plan, value, slot.into(), &mut code);
    machine.reload(&mut body, plan, value, slot.into(), &mut code);
    (opcodes(&body, &code), body)
}

#[test]
fn a_function_has_the_usual_stack_registers_unless_it_names_its_own() {
    let sgprs = |processor, attributes: &Attributes<'_>| {
        reserved(&Machine::of(&function(processor, "", attributes)), "SGPR_32").join(" ")
    };
    assert_eq!(sgprs("gfx1030", &[]), "s0 s1 s2 s3 s32 s33");
    assert_eq!(sgprs("gfx1100", &[]), "s32 s33");
    assert_eq!(sgprs("gfx1100", &[("stackrealign", "")]), "s32 s33 s34");
    assert_eq!(sgprs("gfx1100", &[("stackrealign", ""), ("calling-convention", "amdgpu_kernel")]), "s32 s33");

    let named = [
        ("stackPtrOffsetReg", "$sgpr40"),
        ("frameOffsetReg", "$fp_reg"),
        ("scratchRSrcReg", "$sgpr96_sgpr97_sgpr98_sgpr99"),
        ("sgprForEXECCopy", "$sgpr105"),
        ("longBranchReservedReg", ""),
        ("wwmReservedRegs", "$vgpr40,$vgpr7"),
    ];
    assert_eq!(sgprs("gfx1030", &named), "s40 s96 s97 s98 s99 s105");
    let machine = Machine::of(&function("gfx1030", "", &named));
    assert_eq!(machine.stack_pointer(), TABLES.find_reg("SGPR40"));
    assert_eq!(reserved(&machine, "VGPR_32_Lo128"), ["v7", "v40"]);
}

#[test]
fn the_calling_convention_decides_what_is_saved() {
    let saved = |processor, attributes: &Attributes<'_>| {
        Machine::of(&function(processor, "", attributes)).callee_saved().len()
    };
    assert_eq!(saved("gfx900", &[]), 112 + 44);
    assert_eq!(saved("gfx90a", &[("calling-convention", "fastcc")]), 112 + 44 + 224);
    assert_eq!(saved("gfx1030", &[("calling-convention", "amdgpu_gfx")]), 112 + 70);
    assert_eq!(saved("gfx90a", &[("calling-convention", "amdgpu_kernel")]), 0);
}

#[test]
fn copies_use_the_widest_move() {
    assert_eq!(copy("gfx900", "SGPR4_SGPR5_SGPR6", "SGPR8_SGPR9_SGPR10").unwrap().len(), 2);
    assert_eq!(copy("gfx900", "VGPR0_VGPR1", "SGPR4_SGPR5").unwrap(), ["V_MOV_B32_e32"; 2]);
    assert_eq!(copy("gfx90a", "VGPR0_VGPR1", "VGPR2_VGPR3").unwrap(), ["V_PK_MOV_B32"]);
    assert_eq!(copy("gfx90a", "AGPR0", "VGPR0").unwrap(), ["V_ACCVGPR_WRITE_B32_e64"]);
    assert_eq!(copy("gfx1100", "VGPR0_HI16", "VGPR1_LO16").unwrap(), ["V_MOV_B16_t16_e64"]);
    assert_eq!(copy("gfx900", "SGPR4", "VGPR0"), None);
}

#[test]
fn each_bank_has_its_spills_and_says_that_it_was_spilled() {
    let (code, body) = spill("gfx900", "SGPR_256");
    assert_eq!(code, ["SI_SPILL_S256_SAVE", "SI_SPILL_S256_RESTORE"]);
    assert_eq!((body.attribute("hasSpilledSGPRs"), body.attribute("hasSpilledVGPRs")), (Some("true"), None));

    let (code, body) = spill("gfx900", "VReg_96");
    assert_eq!(code, ["SI_SPILL_V96_SAVE", "SI_SPILL_V96_RESTORE"]);
    assert_eq!((body.attribute("hasSpilledSGPRs"), body.attribute("hasSpilledVGPRs")), (None, Some("true")));

    assert_eq!(spill("gfx90a", "VReg_64_Align2").0, ["SI_SPILL_AV64_SAVE", "SI_SPILL_AV64_RESTORE"]);
    assert_eq!(spill("gfx1100", "VGPR_16").0, ["SI_SPILL_V16_SAVE", "SI_SPILL_V16_RESTORE"]);
}
