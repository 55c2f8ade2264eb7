//! Registers, and operands that depend on the processor.

use crate::{TABLES, function};

fn operand_class(processor: &str, features: &str, opcode: &str, index: usize) -> &'static str {
    let mode = function(processor, features, &[]).subtarget().hw_mode();
    TABLES.class_name(TABLES.operand_class(TABLES.find_opcode(opcode).unwrap(), index, mode).unwrap())
}

fn operand_names(opcode: &str) -> String {
    let opcode = TABLES.find_opcode(opcode).unwrap();
    let names = (0..TABLES.operands(opcode).len()).map(|index| TABLES.operand_name(opcode, index).unwrap());
    names.map(|name| TABLES.op_name(name)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_lane_mask_is_as_wide_as_the_wave() {
    assert_eq!(operand_class("gfx900", "", "V_CMP_EQ_U32_e64", 0), "SReg_64");
    assert_eq!(operand_class("gfx1030", "", "V_CMP_EQ_U32_e64", 0), "SReg_32");
    assert_eq!(operand_class("gfx1030", "+wavefrontsize64", "V_CMP_EQ_U32_e64", 0), "SReg_64");
    assert_eq!(operand_class("gfx1100", "", "V_CNDMASK_B32_e64", 5), "SReg_32_XM0_XEXEC");
}

#[test]
fn gfx90a_aligns_tuples_and_loads_into_agprs() {
    assert_eq!(operand_class("gfx900", "", "GLOBAL_LOAD_DWORDX3", 0), "VReg_96");
    assert_eq!(operand_class("gfx90a", "", "GLOBAL_LOAD_DWORDX3", 0), "AV_96_Align2");
    assert_eq!(operand_class("gfx90a", "", "GLOBAL_LOAD_DWORDX3", 1), "VReg_64_Align2");
}

#[test]
fn the_operands_of_each_form_follow_from_one_signature() {
    assert_eq!(operand_names("V_MUL_F32_e32"), "vdst src0 src1");
    assert_eq!(operand_names("V_MUL_F32_e64"), "vdst src0_modifiers src0 src1_modifiers src1 clamp omod");
    assert_eq!(operand_names("V_ADDC_U32_e64"), "vdst sdst src0 src1 src2 clamp");
    assert_eq!(operand_names("V_NOT_B32_dpp"), "vdst old src0 dpp_ctrl row_mask bank_mask bound_ctrl");
    assert_eq!(
        operand_names("V_CVT_F32_I32_sdwa"),
        "vdst src0_modifiers src0 clamp omod dst_sel dst_unused src0_sel"
    );
    assert_eq!(
        operand_names("V_CMPX_LT_I16_t16_nosdst_e64"),
        "src0_modifiers src0 src1_modifiers src1 op_sel"
    );
}

#[test]
fn the_widest_tuple_has_every_half_as_a_part() {
    let tuple = TABLES.members(TABLES.find_class("VReg_1024").unwrap())[3];
    let part = |index| TABLES.asm_name(TABLES.sub_reg(tuple, TABLES.find_sub_reg(index).unwrap()).unwrap());
    assert_eq!(TABLES.asm_name(tuple), "v[3:34]");
    assert_eq!([part("lo16"), part("sub31_hi16"), part("sub4_sub5_sub6")], ["v3.l", "v34.h", "v[7:9]"]);
    assert_eq!(TABLES.units(tuple).len(), 64);
}
