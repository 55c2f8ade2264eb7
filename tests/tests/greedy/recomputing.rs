//! Rematerialisation.

use tdgen_runtime::Machine;
use tdgen_runtime::passes::{is_rematerializable, is_trivially_rematerializable};

use super::{CLOBBER_ALL, allocate};
use crate::cases::{function, palette};

/// Leaves one register.
const CLOBBER_MOST: &str = "INLINEASM &a, 1, implicit-def dead $r0_r1_r2, implicit-def dead $r3";

#[test]
fn only_an_instruction_without_virtual_sources_is_trivially_rematerializable() {
    let code = "bb.0:\n%0:word = SET 1\n%1:word = OFFSET %0, 2\n%2:word = SUM %0, %1\nRET implicit %2";
    let body = function(&palette("tiny").subtarget, code);
    let machine = Machine::of(&body);
    let kind = |inst| {
        (is_rematerializable(&body, &machine, inst), is_trivially_rematerializable(&body, &machine, inst))
    };
    assert_eq!(
        body.all_insts().take(3).map(kind).collect::<Vec<_>>(),
        [(true, true), (true, false), (false, false)]
    );
}

#[test]
fn a_constant_moves_to_its_use() {
    let code = format!("bb.0:\n%0:word = SET 7\n{CLOBBER_ALL}\nRET implicit %0");
    allocate("tiny", &code).assert_blocks(&["INLINEASM SET RET"]);
}

#[test]
fn a_constant_with_a_label_is_not_repeated() {
    let code =
        format!("bb.0:\n%0:word = SET 7, pre-instr-symbol <mcsymbol .La>\n{CLOBBER_ALL}\nRET implicit %0");
    allocate("tiny", &code).assert_blocks(&["SET WSTORE INLINEASM WLOAD RET"]);
}

#[test]
fn a_constant_spares_the_flags_where_they_are_live() {
    let code = |flags| {
        format!(
            "bb.0:\n%0:word = ZERO implicit-def dead $flags\n{CLOBBER_ALL}, implicit-def $flags\nRET implicit %0{flags}"
        )
    };
    allocate("tiny", &code("")).assert_blocks(&["INLINEASM ZERO RET"]);
    allocate("tiny", &code(", implicit $flags")).assert_blocks(&["INLINEASM SET RET"]);
}

/// `%0` is read often enough to keep the one register that is left.
fn derived(between: &str, last_reads: &str) -> String {
    let reads = "INLINEASM &a, 1, %0\n".repeat(4);
    format!(
        "bb.0:\nINLINEASM &a, 1, def %0:word\n%1:word = OFFSET %0, 8\n{CLOBBER_MOST}\n{reads}{between}\nRET {last_reads}"
    )
}

fn assert_ends(code: &str, expected: [&str; 2]) {
    let allocated = allocate("tiny", code);
    assert!(allocated.opcodes(0).ends_with(&expected), "{}", allocated.body);
}

#[test]
fn a_value_is_computed_again_where_its_source_is_live_and_unchanged() {
    assert_ends(&derived("", "implicit %1, implicit %0"), ["OFFSET", "RET"]);
}

#[test]
fn a_value_is_reloaded_where_its_source_is_dead() {
    assert_ends(&derived("", "implicit %1"), ["WLOAD", "RET"]);
}

#[test]
fn a_value_is_reloaded_where_its_source_has_changed() {
    assert_ends(&derived("%0:word = SUM %0, %0", "implicit %1, implicit %0"), ["WLOAD", "RET"]);
}
