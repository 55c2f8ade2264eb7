//! `tdgen describe` on `toy.td`.

mod page;

use std::process::{Command, Output};

use serde_json::{Value, json};

fn run(args: &[&str]) -> Output {
    let toy = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/describe/toy.td");
    Command::new(env!("CARGO_BIN_EXE_tdgen")).args(["describe", toy]).args(args).output().unwrap()
}

fn describe(args: &[&str]) -> String {
    let output = run(args);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn facts(args: &[&str]) -> Value {
    serde_json::from_str(&describe(&[args, &["--format", "json"]].concat())).unwrap()
}

#[test]
fn text_has_a_line_for_each_entity() {
    let text = describe(&[]);
    let lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for expected in [
        "Target Toy in mode DefaultMode",
        "Registers (8)",
        "R2_R3 encoding 2; reserved; lo=R2 hi=R3",
        "AnyPair_with_lo_in_Low 64 bits; spills 64 bits aligned to 64; inferred; within AnyPair; members R0_R1 R1_R2",
        "strict aligned",
        "ADD outs GPR:$dst; ins GPR:$a (tied to $dst), GPR:$b; defs FLAGS",
    ] {
        assert!(lines.iter().any(|line| line == expected), "no `{expected}` in:\n{text}");
    }
}

#[test]
fn json_has_the_derived_facts() {
    let facts = facts(&[]);
    let pair = json!({
        "encoding": 1, "cost_per_use": [0],
        "sub_regs": {"lo": "R1", "hi": "R2"}, "units": {"R1": ["lo"], "R2": ["hi"]},
    });
    assert_eq!(facts["registers"]["R1_R2"], pair);
    assert_eq!(facts["registers"]["R2"]["dwarf"], 2);
    assert_eq!(
        facts["sub_reg_indices"]["hi"],
        json!({"offset": 32, "size": 32, "lanes": ["hi"], "compose": {}})
    );
    assert_eq!(facts["classes"]["GPR"]["sub_classes"], json!(["Low"]));
    assert_eq!(facts["reg_masks"]["Saved"]["preserved"], json!(["R0", "R1", "R0_R1"]));
    let tied = json!({"name": "a", "kind": "register", "class": "GPR", "tied_to": 0});
    assert_eq!(facts["instructions"]["ADD"]["operands"][1], tied);
    for list in ["flags", "unset_flags"] {
        assert_eq!(facts["instructions"]["LOAD2"][list], json!(["may_load"]));
    }
    let rules = json!({
        "reserved": ["R3", "R2_R3"], "callee_saved": ["R1", "R0"],
        "cost_column": 0, "allocation_orders": {"Low": ["R1", "R0"]},
    });
    assert_eq!(facts["from_cpp"], rules);
}

#[test]
fn the_stack_pointer_is_reserved_without_a_rule_that_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("stack.td");
    std::fs::write(&file, include_str!("toy.td").replace("ReservedRegs<(add R3)>", "StackShape<R3, 4>"))
        .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_tdgen"));
    let output = command.args(["describe", "--format=json"]).arg(file).output().unwrap();
    let facts: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(facts["from_cpp"]["reserved"], json!(["R3", "R2_R3"]));
}

#[test]
fn json_has_one_entry_to_a_line() {
    let text = describe(&["--format=json"]);
    let line = text.lines().find(|line| line.starts_with("\"EvenPair\":")).unwrap();
    let entry: Value = serde_json::from_str(&format!("{{{}}}", line.trim_end_matches(','))).unwrap();
    assert_eq!(entry["EvenPair"]["members"], json!(["R0_R1", "R2_R3"]));
}

#[test]
fn the_subtarget_chooses_operand_classes() {
    for (args, class) in [
        (&["--mcpu=plain"][..], "AnyPair"),
        (&["--mcpu=strict"], "EvenPair"),
        (&["--mcpu=strict", "--mattr", "-aligned"], "AnyPair"),
        (&["--mattr=+aligned"], "EvenPair"),
        (&["--hw-mode", "Aligned"], "EvenPair"),
    ] {
        assert_eq!(facts(args)["instructions"]["LOAD2"]["operands"][0]["class"], class, "{args:?}");
    }
}

#[test]
fn an_unknown_subtarget_is_wrong_usage_and_gives_no_output() {
    for (arg, hint) in [
        ("--mcpu=strikt", "`strict`"),
        ("--mattr=+alined", "`aligned`"),
        ("--hw-mode=X", "DefaultMode, Aligned"),
    ] {
        let output = run(&[arg]);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{arg}");
        assert!(stderr.contains(hint), "{stderr}");
    }
}
