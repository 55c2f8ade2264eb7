//! Kill flags are where LLVM's later passes expect them.

use tdgen_runtime::{OptLevel, Pipeline, Subtarget, mir};
use tdgen_x86::X86;

#[test]
fn only_the_first_of_two_reads_kills() {
    let text = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:
    liveins: $rdi
    %0:gr64_nosp = COPY $rdi
    %1:gr64 = LEA64r %0, 2, %0, 0, $noreg
    RET64 implicit %1\n...\n";
    let subtarget = Subtarget::new::<X86>("x86-64", "").unwrap();
    for level in [OptLevel::O0, OptLevel::O2] {
        let mut body = mir::parse(text, &subtarget).unwrap().remove(0);
        Pipeline::standard(level, body.tables()).unwrap().verified().run(&mut body).unwrap();
        let code = body.to_string();
        assert!(code.contains("LEA64r killed renamable $rdi, 2, renamable $rdi,"), "{level:?}: {code}");
    }
}
