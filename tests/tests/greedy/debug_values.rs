//! What the debugger is told of values that move.

use super::{CLOBBER_ALL, allocate};

const DEFINE: &str = "INLINEASM &a, 1, def %0:word";
const NAME: &str = "DBG_VALUE %0, $noreg, !1, !DIExpression()";

/// The debug instructions and the moves of the allocated code, without variables and addresses.
fn trace(code: &str) -> Vec<String> {
    let text = allocate("tiny", code).body.to_string();
    let step = |line: &str| match line.trim() {
        line if line.starts_with("DBG_INSTR_REF") => Some(line.rsplit(", dbg-instr-").next()?.to_owned()),
        line if line.starts_with("DBG_") => Some(line.split(", !").next()?.to_owned()),
        line if line.starts_with("bb.") => Some(line.to_owned()),
        line => ["WSTORE", "WLOAD"].into_iter().find(|&opcode| line.contains(opcode)).map(str::to_owned),
    };
    text.lines().filter_map(step).collect()
}

#[test]
fn a_variable_follows_its_value_to_the_slot_and_back() {
    assert_eq!(
        trace(&format!("bb.0:\n{DEFINE}\n{NAME}\n{CLOBBER_ALL}\nRET implicit %0")),
        [
            "bb.0:",
            "DBG_VALUE $r0, $noreg",
            "WSTORE",
            "DBG_VALUE %stack.0, 0",
            "WLOAD",
            "DBG_VALUE $r0, $noreg"
        ]
    );
}

#[test]
fn a_variable_is_followed_into_later_blocks() {
    let steps = trace(&format!("bb.0:\n{DEFINE}\n{NAME}\nbb.1:\n{CLOBBER_ALL}\nbb.2:\nRET implicit %0"));
    assert_eq!(steps[steps.len() - 3..], ["bb.2:", "WLOAD", "DBG_VALUE $r0, $noreg"]);
}

#[test]
fn a_variable_is_not_followed_past_a_way_on_which_it_changes() {
    let changes = ["DBG_VALUE 5, $noreg, !1, !DIExpression()", DEFINE];
    for change in changes {
        let steps = trace(&format!(
            "bb.0:\n{DEFINE}\n{NAME}\nBEQ %0, %0, %bb.2\nbb.1:\n{change}\nbb.2:\n{CLOBBER_ALL}\nRET implicit %0"
        ));
        assert_eq!(steps.last().unwrap(), "WLOAD", "{change}");
    }
}

#[test]
fn a_variable_is_withdrawn_from_a_slot_that_gets_another_value() {
    let steps = trace(&format!(
        "bb.0:\n{DEFINE}\n{CLOBBER_ALL}\n{NAME}\n{CLOBBER_ALL}\n%0 = SUB %0, undef %1:word\n{CLOBBER_ALL}\nRET implicit %0"
    ));
    assert_eq!(steps[2..], ["DBG_VALUE %stack.0, 0", "DBG_VALUE $noreg, $noreg", "WLOAD"]);
}

#[test]
fn a_numbered_phi_gets_a_new_number_in_each_place() {
    let name = "DBG_PHI %0, 7\nDBG_INSTR_REF !1, !DIExpression(DW_OP_LLVM_arg, 0), dbg-instr-ref(7, 0)";
    assert_eq!(
        trace(&format!("bb.0:\n{DEFINE}\n{name}\n{CLOBBER_ALL}\nRET implicit %0"))[1..],
        [
            "DBG_PHI $r0, 7",
            "ref(7, 0)",
            "WSTORE",
            "DBG_PHI %stack.0, 1073741825, 16",
            "ref(1073741825, 0)",
            "WLOAD",
            "DBG_PHI $r0, 1073741826",
            "ref(1073741826, 0)"
        ]
    );
}

#[test]
fn only_a_fragment_that_overlaps_takes_the_place_of_another() {
    let fragment = |source: &str, start: u32| {
        format!("DBG_VALUE {source}, $noreg, !1, !DIExpression(DW_OP_LLVM_fragment, {start}, 16)")
    };
    let is_followed = |start: u32| {
        let (first, second) = (fragment("%0", 0), fragment("5", start));
        let steps = trace(&format!("bb.0:\n{DEFINE}\n{first}\n{second}\n{CLOBBER_ALL}\nRET implicit %0"));
        steps.last().unwrap() != "WLOAD"
    };
    assert_eq!([0, 8, 16].map(is_followed), [false, false, true]);
}
