//! The x86 description's assembly strings and memory sizes, against LLVM's assembler.

use tdgen::records::{Loader, Records};

use super::host::Host;
use super::samples::{Choice, Sample, declared, listings};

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
        .filter(|(sample, _)| !sample.inst.get::<bool>("isPseudo").unwrap() && !is_alias(sample.inst.name()))
        .filter_map(|(sample, listing)| sample.difference(&listing, plain))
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
    for (Sample { inst, .. }, listing) in assemble(&records) {
        let sizes = declared(inst).filter(|(kind, _)| kind.is_a("Memory"));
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
fn assemble(records: &Records) -> Vec<(Sample<'_>, String)> {
    let mut instructions = records.derived_from("X86Inst");
    instructions.retain(|inst| {
        let printable = !inst.get::<&str>("AsmString").unwrap().is_empty();
        assert!(printable || inst.is_a("Placeholder"), "{} has no assembly", inst.name());
        printable
    });
    let subtarget = Host::X86.subtarget();
    let samples: Vec<_> =
        instructions.into_iter().map(|inst| Sample::new(&subtarget, inst, choose)).collect();
    let texts = samples.iter().map(|sample| sample.text.clone());
    let listings = listings(&["-triple=x86_64", "-output-asm-variant=1", "-no-warn"], texts);
    samples.into_iter().zip(listings).collect()
}

/// A value that no shorter encoding can hold.
fn choose(kind: &str, name: &str) -> Choice {
    match (kind, name) {
        (_, "segment") => Choice::Nothing,
        (_, "scale") => Choice::Number(2),
        ("SEGMENT_REG", _) => Choice::Named("FS"),
        ("i8imm" | "condition" | "condition_imm", _) => Choice::Number(5),
        ("i16imm", _) => Choice::Number(1000),
        ("i32imm", _) => Choice::Number(100_000 + name.len() as i64),
        ("i64imm", _) => Choice::Number(10_000_000_000),
        ("pcrel", _) => Choice::Symbol(""),
        _ => Choice::Register(|name, encoding| match encoding {
            17..24 if name.contains("MM") => 0,
            1..4 => 1,
            6..8 if !name.ends_with('H') => 2,
            4..8 => 3,
            _ => 4,
        }),
    }
}
