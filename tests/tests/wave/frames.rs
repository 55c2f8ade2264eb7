//! Stack objects of AMDGPU: near, far and aligned, by address and by offset, while the scalar condition is live or not.

use tdgen_runtime::{OptLevel, Pipeline, mir};

use super::chip::Chip;
use super::interpreter::{self, Launch};
use super::traps::parse;

/// Writes a far array by a computed index, reads it back by a fixed one, and passes that through a near
/// word.
fn code(chip: &Chip, has_live_condition: bool, ending: &str) -> String {
    let (store, load, indexed_store) = match chip.uses_buffer() {
        true => {
            let access = "$sgpr0_sgpr1_sgpr2_sgpr3, 0, OFFSET, 0, 0, implicit $exec";
            let store = |address| format!("BUFFER_STORE_DWORD_OFFEN DATA, {address}, {access}");
            (store("SLOT"), format!("BUFFER_LOAD_DWORD_OFFEN SLOT, {access}"), store("%3"))
        }
        false => {
            let access = "OFFSET, 0, implicit $exec, implicit $flat_scr";
            (
                format!("SCRATCH_STORE_DWORD_SADDR DATA, SLOT, {access}"),
                format!("SCRATCH_LOAD_DWORD_SADDR SLOT, {access}"),
                format!("SCRATCH_STORE_DWORD DATA, %3, {access}"),
            )
        }
    };
    let fill = |text: &str, data, slot, offset| {
        text.replace("DATA", data).replace("SLOT", slot).replace(" OFFSET", &format!(" {offset}"))
    };
    let compare = "S_CMP_LT_U32 $sgpr6, 10, implicit-def $scc";
    let (early, late) = if has_live_condition { (compare, "") } else { ("", compare) };
    format!(
        "bb.0:
         liveins: $vgpr0, $sgpr4_sgpr5, $sgpr6
         %0:vgpr_32 = V_MUL_U32_U24_e32 4, $vgpr0, implicit $exec
         %1:vgpr_32 = V_ADD_U32_e32 1000, $vgpr0, implicit $exec
         {early}
         %2:vgpr_32 = V_MOV_B32_e32 %stack.2, implicit $exec
         %3:vgpr_32 = V_ADD_U32_e32 40, %2, implicit $exec
         {}
         %4:vgpr_32 = {}
         {}
         %5:vgpr_32 = {}
         {late}
         %6:sreg_32 = S_CSELECT_B32 7, 9, implicit $scc
         %7:vgpr_32 = V_ADD_U32_e32 %6, %5, implicit $exec
         GLOBAL_STORE_DWORD_SADDR %0, %7, $sgpr4_sgpr5, 0, 0, implicit $exec
         {ending}",
        fill(&indexed_store, "%1", "", 8),
        fill(&load, "", "%stack.2", 48),
        fill(&store, "%4", "%stack.0", 0),
        fill(&load, "", "%stack.0", 0),
    )
}

const STACK: &str = "stack:
  - { id: 0, size: 4, alignment: 4 }
  - { id: 1, size: 5000, alignment: 4 }
  - { id: 2, size: 6000, alignment: 4 }";

#[test]
fn stack_objects_are_reached_in_kernels_and_functions() {
    for (processor, lanes) in [("gfx900", 64), ("gfx1030", 32), ("gfx1100", 32)] {
        let chip = Chip::amdgpu(processor, lanes);
        let mut pipeline = Pipeline::complete(OptLevel::O0, chip.tables).unwrap();
        for (choice, (argument, added)) in (0..16).flat_map(|choice| [(choice, (3, 7)), (choice, (30, 9))]) {
            let [is_kernel, has_live_condition, makes_calls, is_aligned] =
                [1, 2, 4, 8].map(|bit| choice & bit != 0);
            let ending = if is_kernel { "S_ENDPGM 0" } else { "SI_RETURN" };
            let (mut stack, mut code) = (STACK.to_owned(), code(&chip, has_live_condition, ending));
            if is_aligned {
                stack = stack.replace("6000, alignment: 4", "6000, alignment: 256");
                code = code.replace("V_ADD_U32_e32 40", "V_XOR_B32_e32 40");
            } else {
                code = code.replace("40, %2", "40, %stack.2");
            }
            let mut body = parse(&chip.subtarget, &stack, &code);
            // The stack pointer then moves past the objects.
            body.frame.makes_calls = makes_calls;
            if is_kernel {
                body.set_attribute("calling-convention", "amdgpu_kernel");
            }
            pipeline.run(&mut body).unwrap();
            let size = format!("stackSize:       {}\n", body.frame.size.unwrap());
            assert!(mir::print(&body).contains(&size));
            let launch = Launch { active: u64::MAX >> (64 - lanes), argument, memory: vec![0; lanes] };
            let expected = (0..lanes as u32).map(|lane| 1000 + lane + added).collect();
            assert_eq!(interpreter::run(&chip, &body, &launch), Ok(expected), "{processor}:\n{body}");
        }
    }
}

#[test]
fn a_frame_beyond_the_hardwares_is_refused() {
    let chip = Chip::amdgpu("gfx900", 64);
    let mut body = parse(&chip.subtarget, &STACK.replace("5000", "500000"), &code(&chip, false, "SI_RETURN"));
    let error = Pipeline::complete(OptLevel::O0, chip.tables).unwrap().run(&mut body).unwrap_err();
    assert!(error.to_string().contains("a frame may have at most 2^18 bytes"), "{error}");
}

#[test]
fn reserved_registers_that_are_overwritten_go_to_lanes_but_for_the_stack_pointer() {
    let chip = Chip::amdgpu("gfx900", 64);
    let code = "bb.0:\nINLINEASM &a, 1, implicit-def dead $sgpr32, implicit-def dead $sgpr33\nSI_RETURN";
    let mut body = parse(&chip.subtarget, "", code);
    Pipeline::complete(OptLevel::O0, chip.tables).unwrap().verified().run(&mut body).unwrap();
    let code = body.to_string();
    assert!(code.contains("$sgpr33 = V_READLANE_B32"), "{code}");
    assert!(!code.contains("$sgpr32 =") && !code.contains("SI_SPILL"), "{code}");
}
