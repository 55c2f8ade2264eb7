//! Reading and writing MIR text.

use tdgen_runtime::Pipeline;
use tdgen_runtime::mir::{self, Module, Selection, Source};
use tdgen_tests::random::generate;

use crate::cases::{self, PALETTES, assert_none, palette, scaled};

/// As the command does it.
fn pass_through(text: &str, passes: &str) -> String {
    let (source, subtarget) = (Source::new("f.mir", text), &palette("x86").subtarget);
    let (module, mut out) = (Module::parse(&source).unwrap(), String::new());
    for index in 0..module.function_count() {
        let (mut body, read) = module.read(index, &Selection::only(subtarget), None).unwrap();
        Pipeline::parse(passes, subtarget.tables()).unwrap().verified().run(&mut body).unwrap();
        out += module.text_before(index);
        read.write(&body, &mut out);
    }
    out + module.text_before(module.function_count())
}

const ALLOCATION: &str = "phi-node-elimination,two-address-instruction,regallocfast";
const EVERYTHING: &str = include_str!("everything.mir");

#[test]
fn what_no_pass_changes_passes_through() {
    assert_eq!(pass_through(EVERYTHING, ""), EVERYTHING);
}

#[test]
fn allocation_updates_the_fields() {
    let text = pass_through(EVERYTHING, ALLOCATION);
    let squeezed = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let wanted = [
        "noPhis: true",
        "isSSA: false",
        "noVRegs: true",
        "registers: []",
        "{ reg: '$rdi', virtual-reg: '' }",
        "type: spill-slot",
        ":: (store (s64) into %stack.1)",
        "someFutureField: [ 1, { kept: 'as it is' } ]",
        "debug-instr-number 1, debug-location !7",
    ];
    assert_none(
        wanted.iter().filter(|&it| !squeezed.contains(it)).map(|it| format!("`{it}` is not in\n{text}")),
    );
    assert_eq!(pass_through(&text, ""), text);
}

#[test]
fn files_as_people_save_them_give_the_same_code() {
    let code = |text: &str| mir::parse(text, &palette("x86").subtarget).unwrap()[0].to_string();
    let variants = [
        EVERYTHING.replace('\n', "\r\n"),
        format!("\u{feff}{EVERYTHING}"),
        EVERYTHING.trim_end().to_owned(),
        EVERYTHING.trim_end_matches("...\n").trim_end().to_owned(),
        EVERYTHING.replace('\n', "  \n"),
        EVERYTHING.replace("\n    ", "\n\t\t\t\t").replace(", $", ",\t$"),
        EVERYTHING
            .replace("  bb.1", "    ; d\u{e9}j\u{e0} vu\n  bb.1")
            .replace("\nname:", "\n# caf\u{e9}\nname:"),
    ];
    variants.iter().for_each(|variant| assert_eq!(code(variant), code(EVERYTHING), "{variant}"));
}

#[test]
fn random_functions_survive_printing_before_and_after_allocation() {
    for palette in &*PALETTES {
        let mut pipeline = Pipeline::parse(ALLOCATION, palette.subtarget.tables()).unwrap();
        let reread = |text: &str| mir::parse(text, &palette.subtarget).unwrap().remove(0);
        for seed in 0..scaled(12) {
            // Reading scales the probabilities of edges to their sum, so the first text is no fixed point.
            let mut built = generate(palette, seed, true);
            let mut read = reread(&mir::print_module([&built]));
            let text = mir::print_module([&read]);
            assert_eq!(mir::print_module([&reread(&text)]), text);
            pipeline.run(&mut built).unwrap();
            pipeline.run(&mut read).unwrap();
            let code = |text: String| {
                text.lines().filter(|it| !it.contains("successors:")).collect::<Vec<_>>().join("\n")
            };
            assert_eq!(code(read.to_string()), code(built.to_string()), "{}, seed {seed}", palette.name);
            let text = mir::print_module([&read]);
            assert_eq!(mir::print_module([&reread(&text)]), text);
        }
    }
}

#[test]
fn faults_are_named_and_placed() {
    assert_none(cases::read(include_str!("faults.txt")).iter().filter_map(|case| {
        let text = case.text(&case.lines);
        let outcome = mir::parse(&text, case.subtarget).map(drop);
        let misplaced = outcome.as_ref().err().and_then(|error| {
            let line = text.lines().nth(error.line() - 1).unwrap();
            let rest: String = line.chars().skip(error.column() - 1).collect();
            (!rest.starts_with(case.at.unwrap()) || !error.to_string().contains(line))
                .then(|| format!("{}\n{error}", case.title))
        });
        case.judge(outcome).or(misplaced)
    }));
}

#[test]
fn a_file_that_is_cut_short_anywhere_is_read_or_refused() {
    let start = EVERYTHING.find("body:").unwrap();
    let ends = (0..start).step_by(7).chain(start..EVERYTHING.len());
    let refused = ends.filter_map(|end| mir::parse(&EVERYTHING[..end], &palette("x86").subtarget).err());
    assert!(refused.filter(|error| error.to_string().contains("<mir>:")).count() > 1000);
}
