//! LLVM's verifier accepts the code that the rules make.

use std::cmp::Reverse;
use std::process::Command;

use tdgen_runtime::ir::{AnyReg, Body, Inst, Operand, OperandFlags};
use tdgen_runtime::tables::{ClassId, OpcodeId};
use tdgen_runtime::{Machine, mir};

use crate::{TABLES, function, run};

/// Puts `code` in a function's only block and has it verified.
fn verify(mut body: Body, code: &[Inst], processor: &str, features: &str) {
    let block = body.new_block();
    body.set_insts(block, code);
    // The code reads registers that nothing has written.
    let text = mir::print_module([&body]).replace("tracksRegLiveness: true", "tracksRegLiveness: false");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rules.mir");
    // llc prints the carry of a wave of 32 as VCC_LO, but reads it only as VCC.
    std::fs::write(&path, text.replace("$vcc_lo", "$vcc")).unwrap();
    run(Command::new("llc-22")
        .args(["-mtriple=amdgcn-amd-amdhsa", "-run-pass=none", "-verify-machineinstrs", "-o", "-"])
        .args([format!("-mcpu={processor}"), format!("-mattr={features}")])
        .arg(path));
}

#[test]
#[ignore = "needs llvm-22"]
fn copies_and_spills_are_valid() {
    let cases = [
        ("gfx900", "", &["SGPR_#", "VReg_#"][..], &["SReg_32", "VGPR_32"][..]),
        ("gfx90a", "", &["SGPR_#", "VReg_#_Align2", "AReg_#_Align2"], &["SReg_32", "VGPR_32", "AGPR_32"]),
        ("gfx1100", "+real-true16", &["SGPR_#", "VReg_#"], &["VGPR_16"]),
    ];
    for (processor, features, tuples, singles) in cases {
        let (mut body, mut code) = (function(processor, features, &[]), Vec::new());
        let machine = Machine::of(&body);
        let sizes = [64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 512, 1024];
        let of_size = |size: u32| tuples.iter().map(|name| name.replace('#', &size.to_string())).collect();
        let mut groups: Vec<Vec<String>> = sizes.into_iter().map(of_size).collect();
        groups.push(singles.iter().map(|&name| name.to_owned()).collect());

        for group in groups {
            let class = |name: &str| machine.class(TABLES.find_class(name).unwrap());
            for name in &group {
                let (plan, value) = (class(name).spill.as_ref().unwrap(), class(name).order[0]);
                let slot = plan.new_slot(&mut body);
                machine.spill(&mut body, plan, Operand::read(value), slot.into(), &mut code);
                machine.reload(&mut body, plan, Operand::read(value), slot.into(), &mut code);
                for from in group.iter().filter(|from| !name.starts_with('S') || from.starts_with('S')) {
                    let source = class(from).order[1];
                    assert!(machine.copy(&mut body, value, source, false, &mut code), "{name} from {from}");
                }
            }
        }
        verify(body, &code, processor, features);
    }
}

/// An instruction with new registers and zeros for operands.
fn sample(body: &mut Body, opcode: OpcodeId) -> Inst {
    let is_allocatable = |&class: &ClassId| TABLES.class(class).allocatable;
    let operands: Vec<_> = (0..TABLES.operands(opcode).len())
        .map(|index| {
            let Some(class) = TABLES.operand_class(opcode, index, body.subtarget().hw_mode()) else {
                return Operand::imm(0);
            };
            let classes = [class].into_iter().chain(TABLES.sub_classes(class)).filter(is_allocatable);
            let reg: AnyReg = match classes.min_by_key(|&class| Reverse(TABLES.members(class).len())) {
                Some(largest) => body.new_virt_reg(largest).into(),
                None => TABLES.members(class)[0].into(),
            };
            match index < TABLES.inst(opcode).num_defs() {
                true => Operand::def(reg),
                false => Operand::read(reg).with(OperandFlags::UNDEF),
            }
        })
        .collect();
    body.new_inst(opcode, &operands)
}

#[test]
#[ignore = "needs llvm-22"]
fn rewritten_instructions_are_valid() {
    let is_gfx11 = |name: &str| ["_t16", "_fake16", "WMMA"].iter().any(|part| name.contains(part));
    for (processor, features, wants_gfx11) in [("gfx90a", "", false), ("gfx1100", "+real-true16", true)] {
        let (mut body, mut code) = (function(processor, features, &[]), Vec::new());
        let machine = Machine::of(&body);
        let opcodes = (0..TABLES.opcode_count()).map(OpcodeId::new);
        for opcode in opcodes.filter(|&opcode| is_gfx11(TABLES.opcode_name(opcode)) == wants_gfx11) {
            for rewrite in TABLES.rules().rewrites(opcode) {
                let inst = sample(&mut body, opcode);
                let plan = machine.plan_rewrite(&body, inst, rewrite.rule, None);
                let plan = plan.unwrap_or_else(|| panic!("{} has no plan", TABLES.opcode_name(opcode)));
                plan.apply(&mut body, inst, &mut code);
                code.push(inst);
            }
        }
        assert!(code.len() >= 16, "{processor} has only {} rewrites", code.len());
        verify(body, &code, processor, features);
    }
}
