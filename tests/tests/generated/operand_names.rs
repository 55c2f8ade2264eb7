//! The position of every named operand, against `llvm-tblgen -gen-instr-info` on the same description.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use tdgen_runtime::tables::{OpNameId, OpcodeId, Tables, Target};
use tdgen_tests::{copy_tree, repository, stdout_of};

/// Stands in for our prelude, which lacks the selection patterns that LLVM's generator insists on. Those
/// patterns need a class with the common types.
const PRELUDE: &str = r#"
#ifndef PRELUDE
#define PRELUDE
include "NamedTarget.td"
def Spare : Register<"spare">;
def Spares : RegisterClass<"Spare", [i32, i8, i16, i64, f32, f64], 32, (add Spare)>;
defm "" : RemapAllTargetPseudoPointerOperands<Spares>;
multiclass PointerInstructions<RegisterClassLike pointer> { def; }
#endif
"#;

#[test]
#[ignore = "needs llvm-22 and llvm-22-dev"]
fn x86() {
    compare(tdgen_x86::X86::TABLES, "targets/x86/X86.td");
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-dev"]
fn riscv() {
    compare(tdgen_riscv::Riscv::TABLES, "targets/riscv/RISCV.td");
}

#[test]
#[ignore = "needs llvm-22 and llvm-22-dev"]
fn amdgpu() {
    compare(tdgen_amdgpu::Amdgpu::TABLES, "targets/amdgpu/AMDGPU.td");
}

fn compare(tables: &Tables, file: &str) {
    let output = instr_info(&repository(file));
    let opcodes = enumerators(between(&output, "enum {", "INSTRUCTION_LIST_END"));
    let names = enumerators(between(&output, "enum class OpName", "NUM_OPERAND_NAMES"));
    let row_of_opcode = numbers(between(&output, "InstructionIndex[] = {", "};"));
    let positions = numbers(between(&output, &format!("OperandMap[][{}] = {{", names.len()), "};"));
    let rows: Vec<&[i64]> = positions.chunks(names.len()).collect();
    assert_eq!(opcodes.len(), row_of_opcode.len());

    // LLVM's own opcodes come first, and our prelude names their operands in its own way.
    let is_llvms = |(_, line): &(&str, &str)| {
        line.contains("// NamedTarget.td") || line.contains("// GenericOpcodes.td")
    };
    let mut compared = 0;
    for ((opcode, _), &row) in opcodes.iter().zip(&row_of_opcode).filter(|(opcode, _)| !is_llvms(opcode)) {
        let id = tables.find_opcode(opcode).unwrap_or_else(|| panic!("we lack {opcode}"));
        let theirs = names.iter().zip(rows[row as usize]).filter(|&(_, &position)| position >= 0);
        let theirs: BTreeSet<_> = theirs.map(|(name, &position)| (name.0, position as usize)).collect();
        assert_eq!(named_operands(tables, id), theirs, "{opcode}");
        compared += 1;
    }
    assert!(compared + 100 > tables.opcode_count(), "compared only {compared} opcodes");
}

fn named_operands(tables: &Tables, opcode: OpcodeId) -> BTreeSet<(&'static str, usize)> {
    let names = (0..tables.op_name_count()).map(OpNameId::new);
    names.filter_map(|name| Some((tables.op_name(name), tables.operand_index(opcode, name)?))).collect()
}

/// Runs LLVM's generator with LLVM's classes in place of ours, and with named operands for every instruction.
fn instr_info(file: &Path) -> String {
    let headers = stdout_of(Command::new("llvm-config-22").arg("--includedir"));
    let headers = Path::new(headers.trim());
    let target = fs::read_to_string(headers.join("llvm/Target/Target.td")).unwrap();
    let named = target.replace("UseNamedOperandTable = false", "UseNamedOperandTable = true");
    assert_ne!(named, target);

    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("NamedTarget.td"), named).unwrap();
    copy_tree(&repository("tdgen/td"), &dir.path().join("tdgen"));
    fs::write(dir.path().join("tdgen/Target.td"), PRELUDE).unwrap();

    let mut command = Command::new("llvm-tblgen-22");
    for include in [dir.path(), headers, file.parent().unwrap()] {
        command.arg("-I").arg(include);
    }
    stdout_of(command.arg("-gen-instr-info").arg(file))
}

/// What follows the first `start`, up to the next `end`.
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("LLVM's output has no `{start}`"));
    rest.split_once(end).unwrap().0
}

/// The name of each `NAME = number,` line, with the rest of the line.
fn enumerators(text: &str) -> Vec<(&str, &str)> {
    text.lines().filter_map(|line| line.split_once('=')).map(|(name, rest)| (name.trim(), rest)).collect()
}

fn numbers(text: &str) -> Vec<i64> {
    text.split(|c: char| !c.is_ascii_digit() && c != '-').filter_map(|number| number.parse().ok()).collect()
}
