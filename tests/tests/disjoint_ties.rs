//! An opcode that ties two classes without a common register may be described, but not used.

use tdgen_amdgpu::Amdgpu;
use tdgen_runtime::{OptLevel, Pipeline, Subtarget, mir};

#[test]
fn a_function_that_uses_one_is_refused() {
    let text = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:
    %0:vgpr_16 = IMPLICIT_DEF
    %1:vgpr_32 = V_MOV_B32_e32 0, implicit $exec
    %2:vgpr_16 = V_FMAC_F16_t16_e64_dpp %0, 0, %0, 0, %0, 0, %1, 0, 0, 0, 1, 15, 15, 0, implicit $mode, implicit $exec
    S_ENDPGM 0, implicit %2\n...\n";
    let subtarget = Subtarget::new::<Amdgpu>("gfx1100", "").unwrap();
    let mut body = mir::parse(text, &subtarget).unwrap().remove(0);
    let error = Pipeline::standard(OptLevel::O0, body.tables()).unwrap().run(&mut body).unwrap_err();
    assert!(error.to_string().contains("no register is both a VGPR_32 and the VGPR_16"), "{error}");
}
