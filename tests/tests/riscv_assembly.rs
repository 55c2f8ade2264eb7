//! The RISC-V description's assembly strings, against LLVM's assembler.

use std::fmt::Write;
use std::process::Command;

use tdgen::records::{Dag, Loader, Record};
use tdgen_tests::{repository, stdout_of};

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
    for (triple, instructions) in [("riscv32", narrow), ("riscv64", wide)] {
        for (inst, opcode) in instructions.iter().zip(assemble(triple, &instructions)) {
            let expected = inst.name().trim_end_matches("_INX").trim_end_matches("_FPR64");
            if inst.is_a("Real") && opcode != expected {
                wrong.push(format!("{} reads back as {opcode}", inst.name()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

/// The opcode that LLVM reads first in a sample of each instruction.
fn assemble(triple: &str, instructions: &[Record<'_>]) -> Vec<String> {
    let mut source = String::new();
    for (number, &inst) in instructions.iter().enumerate() {
        let compression = if inst.is_a("Compressed") { ".option arch, +c, +zcb" } else { "" };
        writeln!(source, "sample{number}:\n.option push\n{compression}\n{}\n.option pop", sample(inst))
            .unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let mut command = Command::new("llvm-mc-22");
    command.args(["-triple", triple, "-mattr", EXTENSIONS, "-show-inst"]).arg(file.path());
    let first_opcode = |listing: &str| {
        let (_, inst) = listing.split_once("<MCInst #").unwrap();
        inst.split([' ', '\n', '>']).nth(1).unwrap().to_owned()
    };
    let opcodes: Vec<_> = stdout_of(&mut command).split("sample").skip(1).map(first_opcode).collect();
    assert_eq!(opcodes.len(), instructions.len());
    opcodes
}

fn sample(inst: Record<'_>) -> String {
    let mut operands: Vec<_> = ["OutOperandList", "InOperandList"]
        .into_iter()
        .flat_map(|list| inst.get::<Dag>(list).unwrap().args())
        .map(|(kind, name)| (kind.to::<Record>().unwrap(), name.unwrap()))
        .collect();
    // Longer names go first, so that `$rs` does not take the start of `$rs1`.
    operands.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
    operands.into_iter().fold(inst.get::<String>("AsmString").unwrap(), |text, (kind, name)| {
        let value = match (inst.name(), name) {
            ("PseudoLI", "imm") => "0x123456789",
            ("PseudoAddTPRel", "rs2") => "tp",
            ("PseudoAddTPRel", "src") => "%tprel_add(target)",
            ("PseudoTLSDESCCall", "rd") => "t0",
            ("PseudoTLSDESCCall", "src") => "%tlsdesc_call(target)",
            ("C_LUI", "imm") => "1",
            ("C_LBU" | "C_LH" | "C_LHU" | "C_SB" | "C_SH", "imm") => "2",
            _ => sample_operand(kind.name()),
        };
        text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
    })
}

fn sample_operand(kind: &str) -> &'static str {
    match kind {
        "SP" | "SPMem" => "sp",
        "GPRX0" => "zero",
        "GPRX7" => "t2",
        "frmarg" => "rtz",
        "fencearg" => "rw",
        "loadfpimm" => "0.5",
        "vtypei" => "e32, m2, ta, ma",
        "csr_sysreg" => "fcsr",
        "simm12" => "-1024",
        "branch_target" | "bare_symbol" => "target",
        _ if kind.starts_with("GPR") => "a0",
        _ if kind.starts_with("FPR") => "fa0",
        _ if kind.starts_with("VR") => "v8",
        _ if kind.contains("imm") => "16",
        _ => panic!("no sample of {kind}"),
    }
}
