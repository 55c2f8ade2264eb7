//! What the RISC-V rules make of functions, registers and instructions.

use std::sync::Arc;

use tdgen_riscv::Riscv;
use tdgen_runtime::ir::{Body, Inst, Operand};
use tdgen_runtime::tables::rules::RewriteKind;
use tdgen_runtime::{Machine, Subtarget, mir};

const RV32: (&str, &str) = ("generic-rv32", "+m,+f,+d");
const RV64: (&str, &str) = ("generic-rv64", "+m,+a,+f,+d,+c,+v");

#[test]
fn the_abi_decides_what_is_saved() {
    let last_saved = |subtarget, ir: &str| {
        let (body, machine) = function(subtarget, ir, "PseudoRET");
        machine.callee_saved().last().map(|&reg| body.tables().reg_name(reg))
    };
    let with_abi = |abi| format!("{}\n  !0 = !{{i32 1, !\"target-abi\", !\"{abi}\"}}", definition("", ""));
    assert_eq!(last_saved(RV64, &definition("", "")), Some("F27_D"));
    assert_eq!(last_saved(RV64, &with_abi("lp64f")), Some("F27_F"));
    assert_eq!(last_saved(RV64, &with_abi("lp64")), Some("X27"));
    assert_eq!(last_saved(("generic-rv32", "+e"), &definition("", "")), Some("X9"));
    assert_eq!(last_saved(RV64, &definition("riscv_vector_cc", "")), Some("V24M8"));
    assert_eq!(last_saved(RV64, &definition("ghccc", "")), None);
    assert_eq!(last_saved(RV32, &definition("", r#""interrupt"="machine""#)), Some("F31_D"));
}

#[test]
fn frames_and_features_reserve_registers() {
    let reserved = |subtarget, attributes| {
        let (body, machine) = function(subtarget, &definition("", attributes), "PseudoRET");
        let is_reserved = |n: &u32| machine.is_reserved(body.tables().find_reg(&format!("X{n}")).unwrap());
        (0..17).filter(is_reserved).collect::<Vec<_>>()
    };
    assert_eq!(reserved(RV64, ""), [0, 2, 3, 4]);
    assert_eq!(reserved(RV64, r#""frame-pointer"="all""#), [0, 2, 3, 4, 8]);
    assert_eq!(reserved(RV32, r#""stackrealign""#), [0, 2, 3, 4, 8]);
    assert_eq!(reserved(RV64, r#""stackrealign""#), [0, 2, 3, 4, 8, 9]);
    assert_eq!(reserved(("generic-rv32", "+e,+reserve-x5"), ""), [0, 2, 3, 4, 5, 16]);
}

#[test]
fn copies() {
    let copy = |subtarget, to, from| {
        let (mut body, machine) = function(subtarget, &definition("", ""), "PseudoRET");
        let [to, from] = [to, from].map(|name| body.tables().find_reg(name).unwrap());
        let mut code = Vec::new();
        machine.copy(&mut body, to, from, false, &mut code).then(|| listing(body, code))
    };
    assert_eq!(copy(RV64, "X10", "X11").unwrap(), "$x10 = ADDI $x11, 0");
    assert_eq!(copy(RV64, "F1_D", "X11").unwrap(), "$f1_d = FMV_D_X $x11");
    assert_eq!(copy(RV32, "F1_D", "X11"), None);
    assert_eq!(copy(RV32, "X10_X11", "X12_X13").unwrap(), "$x10 = ADDI $x12, 0; $x11 = ADDI $x13, 0");
    assert_eq!(
        copy(RV64, "V10M2_V12M2", "V8M2_V10M2").unwrap(),
        "$v12m2 = VMV2R_V $v10m2, implicit $vtype; $v10m2 = VMV2R_V $v8m2, implicit $vtype"
    );
}

#[test]
fn spills() {
    let spill = |subtarget, class, reg| {
        let (mut body, machine) = function(subtarget, &definition("", ""), "PseudoRET");
        let tables = body.tables();
        let plan = machine.class(tables.find_class(class).unwrap()).spill.as_ref().unwrap();
        let (slot, mut code) = (plan.new_slot(&mut body), Vec::new());
        machine.spill(&mut body, plan, Operand::read(tables.find_reg(reg).unwrap()), slot.into(), &mut code);
        format!("{} {}: {}", plan.bytes, plan.stack_id(), listing(body, code))
    };
    assert_eq!(spill(RV64, "GPRC", "X10"), "8 default: SD $x10, %stack.0, 0");
    assert_eq!(spill(RV32, "GPRC", "X10"), "4 default: SW $x10, %stack.0, 0");
    assert_eq!(
        spill(RV32, "GPRPair", "X10_X11"),
        "8 default: SW $x10, %stack.0, 0, implicit $x10_x11; SW $x11, %stack.0, 4, implicit $x10_x11"
    );
    assert_eq!(spill(RV64, "VMV0", "V0"), "8 scalable-vector: VS1R_V $v0, %stack.0");
    assert_eq!(
        spill(RV64, "VRN3M1NoV0", "V8_V9_V10"),
        "24 scalable-vector: PseudoVSPILL3_M1 $v8_v9_v10, %stack.0"
    );
}

#[test]
fn multiply_add_commutes_only_if_the_tail_is_free() {
    let commuted = |inst| rewritten(inst, |kind| kind == RewriteKind::Commute);
    assert_eq!(
        commuted("$v8 = PseudoVMACC_VX_M1 $v8, $x10, $v9, 4, 5, 1").unwrap(),
        "$v8 = PseudoVMADD_VX_M1 $v9, $x10, $v8, 4, 5, 1"
    );
    assert_eq!(commuted("$v8 = PseudoVMACC_VX_M1 $v8, $x10, $v9, 4, 5, 0"), None);
    assert_eq!(
        commuted("$v8 = PseudoVADD_VV_M1 $v8, $v9, $v10, 4, 5, 0").unwrap(),
        "$v8 = PseudoVADD_VV_M1 $v8, $v10, $v9, 4, 5, 0"
    );
}

#[test]
fn widening_add_drops_its_tie() {
    let inst = "early-clobber $v8m2 = PseudoVWADD_WV_M1_TIED $v12m2, $v10, -1, 5, 3";
    assert_eq!(
        rewritten(inst, |kind| kind == RewriteKind::ThreeAddress).unwrap(),
        "early-clobber $v8m2 = PseudoVWADD_WV_M1 undef $v8m2, $v12m2, $v10, -1, 5, 3"
    );
}

#[test]
fn only_extensions_become_loads() {
    let folded = |inst| rewritten(inst, |kind| matches!(kind, RewriteKind::FoldLoad(_)));
    assert_eq!(folded("$x10 = ADDIW $x11, 0").unwrap(), "$x10 = LW %stack.0, 0");
    assert_eq!(folded("$x10 = SEXT_H $x11").unwrap(), "$x10 = LH %stack.0, 0");
    assert_eq!(folded("$x10 = ADDIW $x11, 1"), None);
}

fn definition(convention: &str, attributes: &str) -> String {
    format!("define {convention} void @f() {attributes} {{ ret void }}")
}

fn function((processor, features): (&str, &str), ir: &str, inst: &str) -> (Body, Arc<Machine>) {
    let text = format!("--- |\n  {ir}\n...\n---\nname: f\nbody: |\n  bb.0:\n    {inst}\n...\n");
    let body = mir::parse(&text, &Subtarget::new::<Riscv>(processor, features).unwrap()).unwrap().remove(0);
    let machine = Machine::of(&body);
    (body, machine)
}

/// The instruction after the first rewrite of a wanted kind, with a slot for an integer at hand.
fn rewritten(inst: &str, is_wanted: impl Fn(RewriteKind) -> bool) -> Option<String> {
    let (mut body, machine) = function(RV64, &definition("", ""), inst);
    let integers = machine.class(body.tables().find_class("GPR").unwrap());
    let slot = integers.spill.as_ref().unwrap().new_slot(&mut body);
    let inst = body.insts(body.layout()[0])[0];
    let rewrite = machine.rewrites(&body, inst).find(|rewrite| is_wanted(rewrite.shape.kind))?;
    machine.plan_rewrite(&body, inst, rewrite, Some(slot.into()))?.apply(&mut body, inst, &mut Vec::new());
    Some(listing(body, vec![inst]))
}

/// The instructions on one line, without their memory operands.
fn listing(mut body: Body, code: Vec<Inst>) -> String {
    body.set_insts(body.layout()[0], &code);
    let text = body.to_string();
    let lines = text.lines().skip(1).map(|line| line.split(" :: ").next().unwrap().trim());
    lines.filter(|line| !line.is_empty() && !line.starts_with("liveins:")).collect::<Vec<_>>().join("; ")
}
