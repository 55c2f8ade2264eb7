//! Where spills, reloads and copies go.

use tdgen_runtime::pipeline::{AdditionKind, SplitReason};

use super::{CLOBBER_ALL, allocate};

/// `bb.1` runs once in a thousand times.
fn with_cold_block(entry: &str, cold: &str, exit: &str) -> String {
    let branch = "successors: %bb.1(0x00200000), %bb.2(0x7fe00000)";
    format!("bb.0:\n{branch}\n{entry}\nbb.1:\nsuccessors: %bb.2\n{cold}\nbb.2:\n{exit}")
}

#[test]
fn a_value_is_spilled_on_the_cold_path_alone() {
    let code =
        with_cold_block("INLINEASM &a, 1, def %0:word\nBEQ %0, %0, %bb.2", CLOBBER_ALL, "RET implicit %0");
    allocate("tiny", &code).assert_blocks(&["INLINEASM BEQ", "WSTORE INLINEASM WLOAD", "RET"]);
}

#[test]
fn an_argument_leaves_its_register_only_on_the_path_with_a_call() {
    let entry = "liveins: $r0\n%0:word = COPY $r0\nBEQ %0, %0, %bb.2";
    let code = with_cold_block(entry, "CALL &f, implicit $sp, csr", "$r0 = COPY %0\nRET implicit $r0");
    let allocated = allocate("tiny", &code);
    allocated.assert_blocks(&["BEQ", "COPY CALL COPY", "RET"]);
    assert_eq!(allocated.reasons(), [SplitReason::Hint]);
}

#[test]
fn a_callee_saved_register_is_taken_for_a_warm_value_but_not_for_a_cold_one() {
    let across = "INLINEASM &a, 1, def %0:word\nCALL &f, implicit $sp, csr\nINLINEASM &a, 1, %0";
    let branch = "BEQ undef %1:word, undef %1, %bb.2";
    assert_eq!(allocate("tiny", &with_cold_block(branch, "", &format!("{across}\nRET"))).reasons(), []);
    let cold = allocate("tiny", &with_cold_block(branch, across, "RET"));
    assert_eq!(cold.reasons(), [SplitReason::CalleeSavedCost]);
}

#[test]
fn a_value_is_reloaded_before_the_loop_that_reads_it() {
    let code = format!(
        "bb.0:\nsuccessors: %bb.1\nINLINEASM &a, 1, def %0:word\n{CLOBBER_ALL}
         bb.1:\nsuccessors: %bb.1(0x7c000000), %bb.2(0x04000000)\nBEQ %0, %0, %bb.1
         bb.2:\nRET"
    );
    allocate("tiny", &code).assert_blocks(&["INLINEASM WSTORE INLINEASM WLOAD", "BEQ", "RET"]);
}

#[test]
fn a_value_that_a_loop_does_not_use_gives_way_to_those_that_it_does() {
    let code =
        "bb.0:\nsuccessors: %bb.1\nINLINEASM &a, 1, def %0:word\nINLINEASM &a, 1, def %1:triple, def %2:word
         bb.1:\nsuccessors: %bb.1(0x7c000000), %bb.2(0x04000000)
         INLINEASM &a, 1, def %3:word\nINLINEASM &a, 1, %1, %3\nBEQ %2, %2, %bb.1
         bb.2:\nRET implicit %0";
    allocate("tiny", code).assert_blocks(&[
        "INLINEASM WSTORE INLINEASM",
        "INLINEASM INLINEASM BEQ",
        "WLOAD RET",
    ]);
}

#[test]
fn a_value_that_a_loop_writes_is_stored_after_it() {
    let code = format!(
        "bb.0:\nsuccessors: %bb.1\nINLINEASM &a, 1, def %0:word
         bb.1:\nsuccessors: %bb.1(0x7c000000), %bb.2(0x04000000)\n%0:word = SUM %0, %0\nBEQ %0, %0, %bb.1
         bb.2:\n{CLOBBER_ALL}\nRET implicit %0"
    );
    allocate("tiny", &code).assert_blocks(&["INLINEASM", "SUM BEQ", "WSTORE INLINEASM WLOAD RET"]);
}

#[test]
fn reads_with_nothing_in_between_share_a_reload() {
    let reads = format!("{CLOBBER_ALL}\nINLINEASM &a, 1, %0\nINLINEASM &a, 1, %0\n");
    let allocated = allocate("tiny", &format!("bb.0:\nINLINEASM &a, 1, def %0:word\n{}RET", reads.repeat(3)));
    assert_eq!((allocated.count(AdditionKind::Spill), allocated.count(AdditionKind::Reload)), (1, 3));
}

#[test]
fn slots_take_the_place_of_operands_and_of_copies() {
    let call = "CALL64pcrel32 &f, csr_noregs, implicit $rsp, implicit $ssp";
    let code = format!(
        "bb.0:\nliveins: $edi\n%0:gr32 = COPY $edi\n{call}
         %0:gr32 = ADD32ri %0, 5, implicit-def dead $eflags\n{call}
         CMP32ri %0, 7, implicit-def dead $eflags\n{call}
         $eax = COPY %0\nRET64 implicit $eax"
    );
    let allocated = allocate("x86", &code);
    allocated
        .assert_blocks(&["MOV32mr CALL64pcrel32 ADD32mi CALL64pcrel32 CMP32mi CALL64pcrel32 MOV32rm RET64"]);
    assert_eq!(allocated.reasons(), [SplitReason::Call]);
}

#[test]
fn a_value_stays_in_the_fixed_register_that_it_is_copied_to() {
    let code = "bb.0:\nINLINEASM &a, 1, def %0:gr32, def %1:gr32\n$cl = COPY %0.sub_8bit
         %1:gr32 = SHL32rCL %1, implicit-def dead $eflags, implicit killed $cl
         %1:gr32 = ADD32rr %1, %0, implicit-def dead $eflags\nRET64 implicit %1";
    allocate("x86", code).assert_blocks(&["INLINEASM SHL32rCL ADD32rr RET64"]);
}

#[test]
fn a_fake_use_keeps_a_value_but_never_reloads_it() {
    let code = |between| format!("bb.0:\nINLINEASM &a, 1, def %0:word\n{between}\nFAKE_USE %0\nRET");
    allocate("tiny", &code(CLOBBER_ALL)).assert_blocks(&["INLINEASM WSTORE INLINEASM FAKE_USE RET"]);
    let kept = allocate("tiny", &code("INLINEASM &a, 1, implicit-def dead $r0"));
    assert!(kept.body.to_string().contains("FAKE_USE renamable $r1"), "{}", kept.body);
}

#[test]
fn a_value_of_a_scarce_class_waits_in_another_register_rather_than_in_a_slot() {
    let code = "bb.0:\nINLINEASM &a, 1, def %0:acc\nINLINEASM &a, 1, implicit-def dead $r0\nRET implicit %0";
    allocate("tiny", code).assert_blocks(&["INLINEASM COPY INLINEASM COPY RET"]);
}
