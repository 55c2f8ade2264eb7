//! The x86 description's assembly strings and memory sizes, against LLVM's assembler.

use std::fmt::Write;
use std::process::Command;

use tdgen::records::{Dag, Loader, Record, Records};

/// Parts of a name that choose among records with the same assembly.
const VARIANTS: &[&str] = &["_Int", "_REV", "_alt", "_NOREX", "_NT", "_REX", "LOCK_"];

/// Starts of the names of instructions that assemble as another opcode altogether.
const ALIASES: &[&str] = &[
    "JCC_4",
    "JMP_4",
    "TAILJMP",
    "LCMPXCHG",
    "LXADD",
    "LOCK_BT",
    "OR32mi8Locked",
    "REP_",
    "MULX32H",
    "MULX64H",
    "PUSH64rmr",
    "POP64rmr",
    "MOV16sr",
    "MAXC",
    "MINC",
    "MMX_MOVD64from64mr",
    "MMX_MOVD64to64rm",
    "MMX_MOVFR642Q",
    "MMX_MOVQ2FR64",
    "MOV64toPQIrm",
    "MOVPQIto64mr",
    "MOVPQI2QIrr",
    "MOV64toSD",
    "MOVSDto64",
    "MOVDI2SS",
    "MOVSS2DI",
];

#[test]
#[ignore = "needs llvm-22"]
fn assembly_reads_back_as_its_opcode() {
    let records = load();
    let wrong: Vec<_> = assemble(&records)
        .into_iter()
        .filter(|(inst, _)| !inst.get::<bool>("isPseudo").unwrap() && !is_alias(inst.name()))
        .filter_map(|(inst, listing)| {
            let (_, last) = listing.rsplit_once("<MCInst #").unwrap();
            let opcode = last.split([' ', '\n', '>']).nth(1).unwrap();
            (plain(opcode) != plain(inst.name())).then(|| format!("{} reads back as {opcode}", inst.name()))
        })
        .collect();
    assert_eq!(wrong, [""; 0]);
}

/// A size that is too small would let a folded instruction run past its stack slot.
#[test]
#[ignore = "needs llvm-22"]
fn memory_operands_have_the_size_that_intel_syntax_prints() {
    let records = load();
    let mut checked = 0;
    let mut wrong = Vec::new();
    for (inst, listing) in assemble(&records) {
        let sizes = operands(inst).filter(|(kind, _)| kind.is_a("Memory"));
        for bytes in sizes.map(|(kind, _)| kind.get::<i64>("Bytes").unwrap()).filter(|&bytes| bytes > 0) {
            let word = match bytes {
                1 => "byte",
                2 => "word",
                4 => "dword",
                8 => "qword",
                10 => "tbyte",
                16 => "xmmword",
                32 => "ymmword",
                _ => "zmmword",
            };
            checked += 1;
            if !listing.split_whitespace().any(|printed| printed == word) {
                wrong.push(format!("{} has no {word}", inst.name()));
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
    assert!(checked > 1500, "only {checked} memory operands");
}

fn load() -> Records {
    Loader::new().load_file(concat!(env!("CARGO_MANIFEST_DIR"), "/../targets/x86/X86.td")).unwrap()
}

fn is_alias(name: &str) -> bool {
    let without_vex = name.strip_prefix('V').unwrap_or(name);
    ALIASES.iter().any(|alias| without_vex.starts_with(alias))
}

fn plain(name: &str) -> String {
    VARIANTS.iter().fold(name.to_owned(), |name, variant| name.replace(variant, ""))
}

/// Each instruction that has assembly, with LLVM's listing of a sample of it in Intel syntax.
fn assemble(records: &Records) -> Vec<(Record<'_>, String)> {
    let mut instructions = records.derived_from("X86Inst");
    instructions.retain(|inst| {
        let printable = !inst.get::<&str>("AsmString").unwrap().is_empty();
        assert!(printable || inst.is_a("Placeholder"), "{} has no assembly", inst.name());
        printable
    });
    let mut source = String::new();
    for (number, &inst) in instructions.iter().enumerate() {
        writeln!(source, "sample{number}:\n{}", sample(inst)).unwrap();
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, source).unwrap();
    let output = Command::new("llvm-mc-22")
        .args(["-triple=x86_64", "-show-inst", "-output-asm-variant=1", "-no-warn"])
        .arg(file.path())
        .output()
        .expect("llvm-mc-22 is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout).unwrap();
    let listings: Vec<_> = text.split("sample").skip(1).map(str::to_owned).collect();
    assert_eq!(listings.len(), instructions.len());
    instructions.into_iter().zip(listings).collect()
}

fn operands(inst: Record<'_>) -> impl Iterator<Item = (Record<'_>, &str)> {
    ["OutOperandList", "InOperandList"]
        .into_iter()
        .flat_map(move |list| inst.get::<Dag>(list).unwrap().args())
        .filter_map(|(kind, name)| Some((kind.to::<Record>()?, name?)))
}

fn sample(inst: Record<'_>) -> String {
    let mut operands: Vec<_> = operands(inst).collect();
    // Longer names go first, so that `$src` does not take the start of `$src2`.
    operands.sort_by_key(|(_, name)| std::cmp::Reverse(name.len()));
    operands.into_iter().fold(
        inst.get::<&str>("AsmString").unwrap().replace('\\', ""),
        |text, (kind, name)| {
            let value = sample_operand(kind);
            text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
        },
    )
}

/// A value that no shorter encoding can hold.
fn sample_operand(kind: Record<'_>) -> &'static str {
    match kind.name() {
        "GR8" => "%bl",
        "GR8_NOREX" => "%ah",
        "GR16" => "%bx",
        "GR32" | "GR32_NOREX" => "%ebx",
        "GR64" | "GR64_TC" => "%rcx",
        "SEGMENT_REG" => "%fs",
        "CONTROL_REG" => "%cr0",
        "DEBUG_REG" => "%dr0",
        "RST" => "%st(2)",
        "VR64" => "%mm1",
        "FR16" | "FR32" | "FR64" | "VR128" => "%xmm1",
        "FR32X" | "FR64X" | "VR128X" => "%xmm17",
        "VR256" => "%ymm1",
        "VR256X" => "%ymm17",
        "VR512" => "%zmm1",
        "VK8" | "VK16" | "VK32" | "VK64" => "%k1",
        "i8imm" => "$5",
        "i16imm" => "$1000",
        "i32imm" => "$100000",
        "i64imm" => "$10000000000",
        "pcrel" => "target",
        "condition" | "condition_imm" => "ne",
        "mem_xmm_index" => "8(%rax,%xmm9,2)",
        "mem_ymm_index" => "8(%rax,%ymm9,2)",
        _ if kind.is_a("Address") => "8(%rax,%rcx,2)",
        name => panic!("no sample of {name}"),
    }
}
