//! Which copies the greedy allocator treats as hints.

use tdgen_amdgpu::Amdgpu;
use tdgen_runtime::{Pipeline, Subtarget, mir};

#[test]
fn a_copy_from_another_bank_does_not_put_a_word_before_a_pair() {
    let text = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:
    liveins: $sgpr4
    %0:vreg_64_align2 = V_MOV_B64_PSEUDO 0, implicit $exec
    %1:vgpr_32 = COPY $sgpr4
    S_ENDPGM 0, implicit %0, implicit %1\n...\n";
    let subtarget = Subtarget::new::<Amdgpu>("gfx90a", "").unwrap();
    let mut body = mir::parse(text, &subtarget).unwrap().remove(0);
    Pipeline::parse("greedy,virt-reg-rewriter", body.tables()).unwrap().verified().run(&mut body).unwrap();
    let code = body.to_string();
    assert!(code.contains("$vgpr0_vgpr1 = V_MOV_B64_PSEUDO") && code.contains("$vgpr2 = COPY"), "{code}");
}
