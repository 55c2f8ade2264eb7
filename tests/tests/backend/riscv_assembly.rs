//! The RISC-V description's assembly strings, against LLVM's assembler.

use tdgen::records::Loader;
use tdgen_runtime::Subtarget;
use tdgen_tests::repository;

use super::samples::{Choice, Sample, listings};

const EXTENSIONS: &str = "+m,+a,+f,+d,+v,+b,+zbc,+zbkb,+zbkx,+zicond,+zifencei,+zicbom,+zicbop,+zicboz,\
                          +zawrs,+zabha,+zacas,+zfh,+zfbfmin,+zfa,+smrnmi,+sdext";

/// Instructions whose names do not say that only RV32 has them.
const ONLY_RV32: &[&str] = &["C_JAL", "C_FLW", "C_FLWSP", "C_FSW", "C_FSWSP", "FMVH_X_D", "FMVP_D_X"];

#[test]
#[ignore = "needs llvm-22"]
fn assembly_reads_back_as_its_opcode() {
    let records = Loader::new().load_file(repository("targets/riscv/RISCV.td")).unwrap();
    let mut instructions = records.derived_from("RISCVInstruction");
    instructions.retain(|inst| inst.is_a("Real") || !inst.get::<&str>("AsmString").unwrap().is_empty());
    assert!(instructions.len() > 600, "only {} instructions have assembly", instructions.len());

    let (narrow, wide): (Vec<_>, Vec<_>) = instructions
        .into_iter()
        .partition(|inst| inst.name().contains("_RV32") || ONLY_RV32.contains(&inst.name()));
    let mut wrong = Vec::new();
    for (triple, processor, instructions) in
        [("riscv32", "generic-rv32", narrow), ("riscv64", "generic-rv64", wide)]
    {
        let subtarget = Subtarget::new::<tdgen_riscv::Riscv>(processor, "").unwrap();
        let samples = instructions
            .into_iter()
            .map(|inst| Sample::new(&subtarget, inst, |kind, name| choose(inst.name(), kind, name)));
        let samples: Vec<_> = samples.collect();
        let texts = samples.iter().map(|Sample { inst, text, .. }| {
            let compression = if inst.is_a("Compressed") { ".option arch, +c, +zcb" } else { "" };
            format!(".option push\n{compression}\n{text}.option pop\n")
        });
        let listings = listings(&["-triple", triple, "-mattr", EXTENSIONS], texts);
        let plain = |name: &str| name.trim_end_matches("_INX").trim_end_matches("_FPR64").to_owned();
        let real = samples.iter().zip(listings).filter(|(sample, _)| sample.inst.is_a("Real"));
        wrong.extend(real.filter_map(|(sample, listing)| sample.difference(&listing, plain)));
    }
    assert_eq!(wrong, [""; 0]);
}

fn choose(opcode: &str, kind: &str, name: &str) -> Choice {
    match (opcode, kind, name) {
        ("PseudoLI", _, "imm") => Choice::Number(0x1_2345_6789),
        ("PseudoAddTPRel", _, "rs2") => Choice::Named("X4"),
        ("PseudoAddTPRel", _, "src") => Choice::Symbol("riscv-tprel-add"),
        ("PseudoTLSDESCCall", _, "rd") => Choice::Named("X5"),
        ("PseudoTLSDESCCall", _, "src") => Choice::Symbol("riscv-tlsdesc-call"),
        ("C_LBU" | "C_LH" | "C_LHU" | "C_SB" | "C_SH", _, "imm") => Choice::Number(2),
        (_, "frmarg", _) => Choice::Number(1),
        (_, "fencearg", _) => Choice::Number(if name == "pred" { 3 } else { 13 }),
        (_, "vtypei", _) => Choice::Number(0b1101_0001),
        (_, "csr_sysreg", _) => Choice::Number(3),
        (_, "simm12", _) => Choice::Number(-1024),
        (_, "branch_target" | "bare_symbol", _) => Choice::Symbol(""),
        _ if kind.contains("imm") => Choice::Number(16),
        _ => Choice::Register(|_, encoding| usize::from(!(8..16).contains(&encoding))),
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn every_named_value_reads_back() {
    let records = Loader::new().load_file(repository("targets/riscv/RISCV.td")).unwrap();
    let subtarget = Subtarget::new::<tdgen_riscv::Riscv>("generic-rv64", "").unwrap();
    let mut samples = Vec::new();
    for (opcode, varied, values) in [
        ("FADD_D", "frmarg", vec![0, 1, 2, 3, 4, 7]),
        ("FENCE", "fencearg", (0..16).collect()),
        ("FLI_D", "loadfpimm", (0..32).collect()),
        ("VSETVLI", "vtypei", (0..256).collect()),
    ] {
        samples.extend(values.into_iter().map(|value| {
            let choose = |kind: &str, name: &str| {
                if kind == varied { Choice::Number(value) } else { choose(opcode, kind, name) }
            };
            Sample::new(&subtarget, records.def(opcode).unwrap(), choose)
        }));
    }
    let listings = listings(
        &["-triple=riscv64", "-mattr", EXTENSIONS],
        samples.iter().map(|sample| sample.text.clone()),
    );
    let wrong: Vec<_> = samples
        .iter()
        .zip(listings)
        .filter_map(|(sample, listing)| sample.difference(&listing, str::to_owned))
        .collect();
    assert_eq!(wrong, [""; 0]);
}
