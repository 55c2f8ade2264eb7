//! Register groups and tuples.

use tdgen_runtime::pipeline::AdditionKind;

use super::{CLOBBER_ALL, allocate};

const LOOP_HEAD: &str = "bb.1:\nsuccessors: %bb.1(0x7c000000), %bb.2(0x04000000)";

#[test]
fn only_the_lanes_that_are_read_again_are_stored_and_reloaded() {
    let code = format!("bb.0:\nINLINEASM &a, 1, def %0:triple\n{CLOBBER_ALL}\nRET implicit %0.word1");
    allocate("tiny", &code).assert_blocks(&["INLINEASM WSTORE INLINEASM WLOAD RET"]);
}

#[test]
fn storing_one_word_of_a_tuple_in_a_loop_leaves_the_others_in_their_slots() {
    let every_sgpr: String = (0..102).map(|number| format!(", implicit-def dead $sgpr{number}")).collect();
    let code = format!(
        "bb.0:\nsuccessors: %bb.1\nINLINEASM &a, 1, def %0:sgpr_128\n{LOOP_HEAD}
         INLINEASM &a, 1{every_sgpr}
         %0.sub1:sgpr_128 = S_ADD_I32 %0.sub1, 1, implicit-def dead $scc
         INLINEASM &a, 1{every_sgpr}, implicit-def $scc\nS_CBRANCH_SCC1 %bb.1, implicit $scc
         bb.2:\nS_ENDPGM 0, implicit %0"
    );
    let expected = "INLINEASM SI_SPILL_S32_RESTORE S_ADD_I32 SI_SPILL_S32_SAVE INLINEASM S_CBRANCH_SCC1";
    assert_eq!(allocate("gfx900", &code).opcodes(1).join(" "), expected);
}

/// Three groups of eight and a mask in v0 leave seven registers. The loop reads every value equally often.
fn wide_and_narrow(narrow_count: usize) -> String {
    let class = |value| if value < 3 { "vrm8" } else { "vr" };
    let values = 0..3 + narrow_count;
    let writes: String =
        values.clone().map(|it| format!("INLINEASM &a, 1, def %{it}:{}\n", class(it))).collect();
    let reads: String = values.map(|value| format!("INLINEASM &a, 1, %{value}, %99\n")).collect();
    format!(
        "bb.0:\nsuccessors: %bb.1\nINLINEASM &a, 1, def %99:vmv0\n{writes}{LOOP_HEAD}\n{reads}BNE $x0, $x0, %bb.1
         bb.2:\nPseudoRET"
    )
}

#[test]
fn narrow_vectors_are_spilled_rather_than_wide_ones_and_only_if_needed() {
    assert_eq!(allocate("rvv", &wide_and_narrow(7)).decisions.additions, []);
    let allocated = allocate("rvv", &wide_and_narrow(9));
    assert!(
        allocated.decisions.additions.iter().all(|it| (3..12).contains(&it.value.index())),
        "{}",
        allocated.body
    );
    // Six stay, and three take turns in the seventh register.
    assert_eq!(allocated.count(AdditionKind::Reload), 3, "{}", allocated.body);
}
