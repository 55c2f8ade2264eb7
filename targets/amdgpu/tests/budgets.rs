//! The registers that attributes leave to a function.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use tdgen_runtime::Machine;

use crate::{Attributes, TABLES, function, reserved};

const BANKS: [&str; 3] = ["SGPR_32", "VGPR_32_Lo256", "AGPR_32"];
/// What a function says before it has chosen any register for its stack.
const NO_STACK: &Attributes<'_> = &[
    ("stackPtrOffsetReg", "$sp_reg"),
    ("frameOffsetReg", "$fp_reg"),
    ("scratchRSrcReg", "$private_rsrc_reg"),
];

/// The usable SGPRs, VGPRs and AGPRs.
fn budgets(processor: &str, features: &str, attributes: &Attributes<'_>) -> [usize; 3] {
    let machine = Machine::of(&function(processor, features, &[NO_STACK, attributes].concat()));
    BANKS.map(|bank| machine.class(TABLES.find_class(bank).unwrap()).order.len())
}

#[test]
fn a_large_work_group_leaves_few_registers() {
    assert_eq!(budgets("gfx900", "", &[]), [102, 64, 0]);
    assert_eq!(budgets("gfx90a", "", &[]), [102, 64, 64]);
    assert_eq!(budgets("gfx1030", "", &[]), [106, 128, 0]);
    assert_eq!(budgets("gfx1030", "+cumode", &[]), [106, 64, 0]);
    assert_eq!(budgets("gfx1100", "+wavefrontsize64", &[]), [106, 192, 0]);

    let small = [("amdgpu-flat-work-group-size", "1,256")];
    assert_eq!(budgets("gfx900", "", &small), [102, 256, 0]);
    assert_eq!(budgets("gfx90a", "", &small), [102, 256, 256]);
}

#[test]
fn more_waves_leave_fewer_registers() {
    let kernel = [("calling-convention", "amdgpu_kernel"), ("amdgpu-waves-per-eu", "10")];
    assert_eq!(budgets("gfx900", "", &kernel), [58, 24, 0]);
    assert_eq!(budgets("gfx900", "-xnack", &kernel[1..]), [62, 24, 0]);
    assert_eq!(budgets("gfx1100", "", &kernel), [106, 144, 0]);
}

#[test]
fn a_function_without_agprs_gets_the_whole_unified_file() {
    assert_eq!(budgets("gfx90a", "", &[("amdgpu-agpr-alloc", "0")]), [102, 128, 0]);
    assert_eq!(budgets("gfx90a", "", &[("amdgpu-agpr-alloc", "30")]), [102, 96, 32]);
}

#[test]
fn wishes_that_cannot_be_met_are_ignored() {
    for key in ["waves-per-eu", "flat-work-group-size", "num-sgpr"] {
        for value in ["", "many", "0", "0,0", "2,1", "-1", "4294967295,4294967295", "99999999999"] {
            assert_eq!(
                budgets("gfx900", "", &[(&format!("amdgpu-{key}"), value)]),
                [102, 64, 0],
                "{key}={value}"
            );
        }
    }
}

#[test]
fn the_rules_have_the_budgets_that_the_hook_gives_a_plain_function() {
    for processor in ["gfx900", "gfx90a", "gfx1030", "gfx1100", "gfx1102"] {
        for features in ["", "+wavefrontsize64", "+cumode"] {
            let body = function(processor, features, &[]);
            let by_rule = ["sgpr", "vgpr", "agpr"].map(|name| {
                let mut rules = body.subtarget().applying(TABLES.rules().budgets);
                rules.find(|budget| budget.name == name).unwrap().count as usize
            });
            assert_eq!(by_rule, budgets(processor, features, &[]), "{processor} {features}");
        }
    }
}

/// A calling convention and some attributes, valid or not.
fn random_attributes(random: &mut fastrand::Rng) -> Vec<(&'static str, String)> {
    let convention = random.choice(["amdgpu_kernel", "amdgpu_kernel", "fastcc", "amdgpu_cs", "amdgpu_ps"]);
    let mut attributes = vec![("calling-convention", convention.unwrap().to_owned())];
    let mut pair = |limit: u32| {
        let least = random.u32(..=limit);
        let least = if random.bool() { least } else { least / 8 };
        (least, random.u32(least.saturating_sub(1)..=limit))
    };
    let (group, waves, agprs) = (pair(1030), pair(17), pair(260));
    let mut either =
        |(least, most)| if random.bool() { format!("{least}") } else { format!("{least},{most}") };
    let choices = [
        ("amdgpu-flat-work-group-size", format!("{},{}", group.0, group.1)),
        ("amdgpu-waves-per-eu", either(waves)),
        ("amdgpu-agpr-alloc", either(agprs)),
        ("amdgpu-lds-size", random.u32(..=65536).to_string()),
        ("amdgpu-num-sgpr", random.u32(8..120).to_string()),
        ("amdgpu-num-vgpr", random.u32(1..270).to_string()),
        ("amdgpu-no-flat-scratch-init", String::new()),
    ];
    attributes.extend(choices.into_iter().filter(|_| random.bool()));
    attributes
}

/// Functions whose one instruction clobbers every register, so that `llc` lists the reserved ones.
fn clobbering_functions(functions: &[Vec<(&str, String)>]) -> String {
    let registers = BANKS.iter().flat_map(|bank| TABLES.members(TABLES.find_class(bank).unwrap()));
    // EXEC is always reserved, so that no function goes without a warning.
    let names = registers.map(|&reg| TABLES.reg_name(reg).to_lowercase()).chain(["exec".to_owned()]);
    let clobbers: String =
        names.map(|name| format!(", 12, implicit-def dead early-clobber ${name}")).collect();

    let (mut ir, mut bodies) = (String::new(), String::new());
    for (number, attributes) in functions.iter().enumerate() {
        let (convention, attributes) = attributes.split_first().unwrap();
        let listed: String = attributes.iter().map(|(key, value)| format!(" {key:?}={value:?}")).collect();
        writeln!(ir, "  define {} void @f{number}(){listed} {{ ret void }}", convention.1).unwrap();
        writeln!(bodies, "---\nname: f{number}\nmachineFunctionInfo:").unwrap();
        NO_STACK.iter().for_each(|(key, value)| writeln!(bodies, "  {key}: '{value}'").unwrap());
        writeln!(bodies, "body: |\n  bb.0:\n    INLINEASM &\"s_nop 0\", 1{clobbers}\n...").unwrap();
    }
    format!("--- |\n{ir}...\n{bodies}")
}

#[test]
#[ignore = "needs llvm-22"]
fn llvm_reserves_the_same_registers() {
    let subtargets = [
        ("gfx900", ""),
        ("gfx900", "-xnack"),
        ("gfx906", "+enable-flat-scratch"),
        ("gfx90a", ""),
        ("gfx1030", ""),
        ("gfx1030", "+wavefrontsize64,+cumode"),
        ("gfx1100", ""),
        ("gfx1101", "+wavefrontsize64"),
        ("gfx1102", "+cumode"),
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("clobbers.mir");

    for (processor, features) in subtargets {
        let functions: Vec<_> = (0..60).map(|_| random_attributes(&mut random)).collect();
        std::fs::write(&path, clobbering_functions(&functions)).unwrap();
        // The clobbers overrun most budgets, so the exit status says nothing.
        let llc = Command::new("llc-22")
            .args(["-mtriple=amdgcn-amd-amdhsa", "-start-after=branch-relaxation", "-o", "-"])
            .args([format!("-mcpu={processor}"), format!("-mattr={features}")])
            .arg(&path)
            .output()
            .expect("llc-22 runs");
        let warnings = String::from_utf8_lossy(&llc.stderr);
        let lists = warnings.lines().filter_map(|line| line.split_once("contains reserved registers: "));
        let lists: Vec<_> = lists.map(|(_, list)| list).collect();
        assert_eq!(lists.len(), functions.len(), "{warnings}");

        for (attributes, expected) in functions.iter().zip(lists) {
            let attributes: Vec<_> = attributes.iter().map(|(key, value)| (*key, value.as_str())).collect();
            let machine = Machine::of(&function(processor, features, &[NO_STACK, &attributes].concat()));
            let ours = BANKS.iter().flat_map(|bank| reserved(&machine, bank)).chain(["exec"]);
            let (ours, expected): (BTreeSet<_>, _) = (ours.collect(), expected.split(", ").collect());
            assert!(ours == expected, "{processor} {features} {attributes:?}: {:?}", &ours ^ &expected);
        }
    }
}
