//! LLVM takes kernels up to each pass, and then both run it. LLVM also verifies what the whole order gives.

use std::collections::BTreeMap;
use std::process::Command;

use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::OpcodeId;
use tdgen_runtime::{OptLevel, Pipeline, mir};
use tdgen_tests::{repository, stdout_of};

use super::case::Case;
use super::chip::Chip;
use super::operation::Op;
use super::random::seeds;

const PASSES: [&str; 3] =
    ["si-lower-control-flow", "si-optimize-exec-masking-pre-ra", "si-optimize-exec-masking"];

fn chips() -> [(&'static str, Chip); 3] {
    [("gfx900", 64), ("gfx1030", 32), ("gfx1100", 64)].map(|(name, lanes)| (name, Chip::amdgpu(name, lanes)))
}

fn llc(processor: &str, chip: &Chip, input: &str, options: &[&str]) -> String {
    // In waves of 32, llc prints an implicit VCC as VCC_LO, but reads it only as VCC.
    let input = ["implicit", "implicit killed", "implicit undef", "implicit-def", "implicit-def dead"]
        .iter()
        .fold(input.to_owned(), |text, flags| {
            text.replace(&format!("{flags} $vcc_lo"), &format!("{flags} $vcc"))
        });
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernels.mir");
    std::fs::write(&path, input).unwrap();
    let target = [
        "-mtriple=amdgcn-amd-amdhsa",
        &format!("-mcpu={processor}"),
        &format!("-mattr=+wavefrontsize{}", chip.lanes),
    ];
    stdout_of(Command::new("llc-22").args(target).args(options).args(["-o", "-"]).arg(path))
}

fn opencl_kernels(processor: &str, chip: &Chip, level: &str, before: &str) -> String {
    stdout_of(
        Command::new("clang-22")
            .args(["-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-nogpulib", "-S", "-o", "-", level])
            .arg(format!("-mcpu={processor}"))
            .args((chip.lanes == 64).then_some("-mwavefrontsize64"))
            .args(["-mllvm", &format!("-stop-before={before}")])
            .arg(repository("targets/amdgpu/tests/kernels.cl")),
    )
}

/// Random kernels with the attributes that LLVM wants, and few registers in every other one.
fn random_kernels(chip: &Chip) -> Vec<Body> {
    let kernel = |seed: u64| {
        let mut body = Case::kernel(chip, 2 * seed + 1).body;
        let registers = [("scratchRSrcReg", "$sgpr0_sgpr1_sgpr2_sgpr3"), ("stackPtrOffsetReg", "$sgpr32")];
        let budgets = [("amdgpu-num-sgpr", "24"), ("amdgpu-num-vgpr", "24")]
            .into_iter()
            .filter(|_| seed.is_multiple_of(2));
        for (key, value) in registers.into_iter().chain(budgets).chain([("isEntryFunction", "true")]) {
            body.set_attribute(key, value);
        }
        body
    };
    seeds(25).map(kernel).filter(|body| !has_else_of_phi(chip, body)).collect()
}

/// LLVM restores exec from such a mask before it has copied it.
fn has_else_of_phi(chip: &Chip, body: &Body) -> bool {
    let with = |opcode| {
        body.all_insts().filter(move |&inst| body.opcode(inst) == opcode).map(|inst| body.operands(inst))
    };
    with(chip.form(Op::Else, 0).opcode).any(|it| with(OpcodeId::PHI).any(|phi| phi[0].reg() == it[1].reg()))
}

/// The blocks of each function, without `killed` and with virtual registers numbered as they appear.
fn canonical(bodies: &[Body]) -> BTreeMap<&str, String> {
    let text = |body: &Body| {
        let (text, mut numbers) = (body.to_string().replace("killed ", ""), BTreeMap::new());
        let renumbered = text.split('%').map(|piece| {
            let (number, rest) =
                piece.split_at(piece.find(|it: char| !it.is_ascii_digit()).unwrap_or(piece.len()));
            let next = numbers.len();
            if number.is_empty() {
                rest.to_owned()
            } else {
                format!("{}{rest}", numbers.entry(number).or_insert(next))
            }
        });
        renumbered.collect::<Vec<_>>().join("%")
    };
    bodies.iter().map(|body| (body.name(), text(body))).collect()
}

#[track_caller]
fn compare(processor: &str, chip: &Chip, pass: &str, input: &str) {
    // This gives the blocks the numbers that they have in LLVM's result.
    let input = &llc(processor, chip, input, &["-run-pass=none"]);
    let expected = mir::parse(&llc(processor, chip, input, &["-run-pass", pass]), &chip.subtarget).unwrap();
    let mut found = mir::parse(input, &chip.subtarget).unwrap();
    let mut pipeline = Pipeline::parse(pass, chip.tables).unwrap();
    found.iter_mut().for_each(|body| pipeline.run(body).unwrap());
    assert!(!pipeline.context().statistics().is_empty(), "{pass} has changed nothing");
    let (found, expected) = (canonical(&found), canonical(&expected));
    assert!(found.keys().eq(expected.keys()));
    for ((name, found), expected) in found.iter().zip(expected.values()) {
        assert!(
            found == expected,
            "{pass} on {name} for {processor} gives\n{found}\nwhere LLVM gives\n{expected}"
        );
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn the_passes_give_llvms_code_for_random_kernels() {
    for (processor, chip) in chips() {
        let module = mir::print_module(&random_kernels(&chip));
        for pass in PASSES {
            let input =
                llc(processor, &chip, &module, &["-start-before=detect-dead-lanes", "-stop-before", pass]);
            compare(processor, &chip, pass, &input);
        }
    }
}

#[test]
#[ignore = "needs clang-22 and llvm-22"]
fn the_pass_before_allocation_gives_llvms_code_for_opencl() {
    for (processor, chip) in chips() {
        compare(processor, &chip, PASSES[1], &opencl_kernels(processor, &chip, "-O2", PASSES[1]));
    }
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_verifies_and_assembles_what_the_whole_order_gives() {
    for (processor, chip) in chips() {
        for level in [OptLevel::O0, OptLevel::O2] {
            let mut bodies = random_kernels(&chip);
            let mut pipeline = Pipeline::complete(level, chip.tables).unwrap();
            bodies.iter_mut().for_each(|body| pipeline.run(body).unwrap());
            let assembly = llc(
                processor,
                &chip,
                &mir::print_module(&bodies),
                &["-start-after=prologepilog", "-verify-machineinstrs"],
            );
            assert!(
                assembly.contains("v_writelane_b32") && assembly.matches("s_endpgm").count() >= bodies.len()
            );
        }
    }
}

/// These kernels call functions, and have arrays on the stack.
#[test]
#[ignore = "needs clang-22 and llvm-22"]
fn opencl_goes_through_the_whole_order() {
    let [(first, wide), (second, narrow), _] = chips();
    for (processor, chip, level) in [(first, wide, OptLevel::O0), (second, narrow, OptLevel::O2)] {
        let text = opencl_kernels(processor, &chip, "-O2", "phi-node-elimination");
        let source = mir::Source::new("kernels.mir", &text);
        let (module, selection) =
            (mir::Module::parse(&source).unwrap(), mir::Selection::only(&chip.subtarget));
        let (mut pipeline, mut output) = (Pipeline::complete(level, chip.tables).unwrap(), String::new());
        for index in 0..module.function_count() {
            let (mut body, kept) = module.read(index, &selection, None).unwrap();
            pipeline.run(&mut body).unwrap_or_else(|error| panic!("{error}"));
            let code = body.to_string();
            assert!(!["SI_SPILL", "SI_IF", "_term", " COPY "].iter().any(|it| code.contains(it)), "{code}");
            output += module.text_before(index);
            kept.write(&body, &mut output);
        }
        output += module.text_before(module.function_count());
        let assembly =
            llc(processor, &chip, &output, &["-start-after=prologepilog", "-verify-machineinstrs"]);
        assert!(assembly.contains("s_swappc_b64") && assembly.contains("buffer_store_dword"));
    }
}
