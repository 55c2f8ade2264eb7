//! The passes that make and remove copies, and slot colouring: small functions and what becomes of them.

use tdgen_runtime::ir::{Body, Operand, SlotKind};
use tdgen_runtime::tables::OpcodeId;
use tdgen_runtime::{Pipeline, mir};

use crate::cases::{self, assert_none, function, palette, scaled};

/// The blocks and instructions, without the lists of successors and live-ins.
fn code(body: &Body) -> Vec<String> {
    let is_code =
        |line: &&str| !line.is_empty() && !line.starts_with("successors:") && !line.starts_with("liveins:");
    body.to_string().lines().map(str::trim).filter(is_code).map(str::to_owned).collect()
}

fn run(pass: &str, body: &mut Body) {
    Pipeline::parse(pass, body.tables())
        .unwrap()
        .verified()
        .run(body)
        .unwrap_or_else(|error| panic!("{error}"));
}

/// One pipeline serves all cases of a target, so that stale state shows.
#[track_caller]
fn check(pass: &str, file: &'static str) {
    let mut pipelines = std::collections::HashMap::new();
    assert_none(cases::read(file).into_iter().filter_map(|case| {
        let mut halves = case.lines.split(|line| line.trim() == "=>");
        let (mut body, expected) = (case.parse(halves.next().unwrap()), halves.next().unwrap());
        let new = || Pipeline::parse(pass, body.tables()).unwrap().verified();
        let outcome = pipelines.entry(body.tables().name()).or_insert_with(new).run(&mut body);
        let is_as_expected = code(&body).iter().eq(expected.iter().map(|line| line.trim()));
        case.judge(outcome).or_else(|| (!is_as_expected).then(|| format!("{}\n{body}", case.title)))
    }));
}

#[test]
fn phi_elimination() {
    check("phi-node-elimination", include_str!("phi_elimination.txt"));
}

#[test]
fn two_address() {
    check("two-address-instruction", include_str!("two_address.txt"));
}

#[test]
fn coalescer() {
    check("register-coalescer", include_str!("coalescer.txt"));
}

#[test]
fn fast_allocator() {
    check("regallocfast", include_str!("fast.txt"));
}

#[test]
fn slot_coloring() {
    check("stack-slot-coloring", include_str!("slot_coloring.txt"));
}

#[test]
fn without_rewrites_two_address_only_copies() {
    let text = "bb.0:\n%0:gr64 = MOV64ri 1\n%1:gr64 = INC64r %0, implicit-def dead $eflags\nRET64 implicit %0, implicit %1";
    let mut body = function(&palette("x86").subtarget, text);
    run("two-address-instruction<no-rewrites>", &mut body);
    assert_eq!(code(&body)[2..4], ["%1:gr64 = COPY %0", "%1:gr64 = INC64r %1, implicit-def dead $eflags"]);
}

#[test]
fn a_debug_value_follows_the_low_half_of_a_joined_register_into_its_slot() {
    let text = "bb.0:\n%0:gr64 = COPY $rdi\n%1:gr32 = COPY %0.sub_32bit\n\
                CALL64pcrel32 &g, csr_noregs, implicit $rsp, implicit $ssp\nDBG_PHI %1, 7\n\
                CALL64pcrel32 &g, csr_noregs, implicit $rsp, implicit $ssp\nRET64 implicit %0, implicit %1";
    let mut body = function(&palette("x86").subtarget, text);
    run("register-coalescer,greedy,virt-reg-rewriter", &mut body);
    assert!(code(&body).iter().any(|line| line == "DBG_PHI %stack.0, 7, 32"), "{body}");
}

/// Each block of a chain leaves for the exit with a value of its own.
#[test]
fn a_phi_with_thousands_of_sources_leaves_no_copy() {
    let count = scaled(2000);
    let block = |n| format!("bb.{n}:\n%{}:gpr = ADDI %{n}, 1\nBEQ %{0}, $x0, %bb.{}\n", n + 1, count + 1);
    let sources: String = (1..=count).map(|n| format!(", %{}, %bb.{n}", n + 1)).collect();
    let (chain, sources): (String, _) = ((1..=count).map(block).collect(), &sources[2..]);
    let text = format!(
        "bb.0:\n%1:gpr = LUI 1\n{chain}bb.{}:\n%0:gpr = PHI {sources}\nPseudoRET implicit %0",
        count + 1
    );
    let mut body = function(&palette("rvv").subtarget, &text);
    Pipeline::parse("phi-node-elimination,register-coalescer", body.tables())
        .unwrap()
        .run(&mut body)
        .unwrap();
    assert!(body.all_insts().all(|inst| body.opcode(inst) != OpcodeId::COPY));
}

/// More slots are live at once than are coloured exactly, twice over.
#[test]
fn two_waves_of_slots_need_the_memory_of_one() {
    const LIVE: usize = 100;
    let slots: Vec<_> =
        (0..2 * LIVE).map(|id| format!("{{id: {id}, type: spill-slot, size: 8, alignment: 8}}")).collect();
    let wave = |first: usize| {
        let each = |line: &str| {
            (first..first + LIVE).map(|id| format!("  {line} %stack.{id}, 0\n")).collect::<String>()
        };
        each("SD $x10,") + &each("$x11 = LD")
    };
    let text = format!(
        "name: f\nstack: [{}]\nbody: |\n  bb.0:\n{}{}  PseudoRET\n",
        slots.join(", "),
        wave(0),
        wave(LIVE)
    );
    let mut body = mir::parse(&text, &palette("rvv").subtarget).unwrap().remove(0);
    run("stack-slot-coloring", &mut body);
    assert_eq!(body.frame.objects().filter(|(_, object)| object.kind == SlotKind::Spill).count(), LIVE);
    let mut named =
        body.all_insts().flat_map(|inst| body.operands(inst)).copied().filter_map(Operand::as_slot);
    assert!(named.all(|slot| body.frame[slot].kind == SlotKind::Spill));
}
