//! The verifier and the checker: what they catch, and what they let pass.

mod mutants;
mod simulator;

use tdgen_runtime::ir::{Block, Body, Operand, Properties};
use tdgen_runtime::pipeline::Context;
use tdgen_runtime::verify::{Checker, Verifier};
use tdgen_runtime::{Error, Pass, Pipeline};

use crate::cases::{self, assert_none, function, palette};

/// A line `old => new` differs between the two functions. An instruction keeps its id, so a side that
/// lacks one has a debug label in its place.
#[test]
fn pairs_of_functions() {
    let (mut verifier, mut checker) = (Verifier::default(), Checker::default());
    assert_none(cases::read(include_str!("pairs.txt")).iter().filter_map(|case| {
        let [before, after] = [0, 1].map(|side| {
            let of_side = |line: &&str| match line.split("=>").nth(side).unwrap_or(line).trim() {
                "" if !line.contains("liveins:") => "  DBG_LABEL !0".to_owned(),
                text => format!("  {text}"),
            };
            let lines: Vec<_> = case.lines.iter().map(of_side).collect();
            case.parse(&lines.iter().map(String::as_str).collect::<Vec<_>>())
        });
        verifier.verify(&before).unwrap_or_else(|error| panic!("{}: {error}", case.title));
        case.judge(checker.check(&before, &after))
    }));
}

#[test]
fn faults_in_one_function() {
    let mut verifier = Verifier::default();
    let cases = cases::read(include_str!("verifier.txt"));
    assert_none(cases.iter().filter_map(|case| case.judge(verifier.verify(&case.parse(&case.lines)))));
}

#[test]
fn faults_that_text_cannot_have() {
    let valid =
        function(&palette("tiny").subtarget, "bb.0:\n%0:word = SET 1\nJUMP %bb.1\nbb.1:\nRET implicit %0");
    let (entry, exit) = (Block::new(0), Block::new(1));
    let set = valid.insts(entry)[0];
    type Damage<'a> = &'a dyn Fn(&mut Body);
    let faults: [(&str, Damage<'_>); 7] = [
        ("stands twice in the function", &|body| body.insert(exit, 0, set)),
        ("bb.1 is not among this block's successors", &|body| body.remove_edge(entry, exit)),
        ("the successor bb.1 is not in the layout", &|body| body.layout_mut().truncate(1)),
        ("SET takes 2 operands", &|body| body.push_operand(set, Operand::imm(2))),
        ("marked as having none", &|body| body.properties |= Properties::NO_VIRT_REGS),
        ("the function has no register %0", &|body| body.clear_virt_regs()),
        ("%0 is defined twice", &|body| {
            let again = body.duplicate_inst(set);
            body.insert(entry, 0, again);
        }),
    ];
    let mut verifier = Verifier::default();
    verifier.verify(&valid).unwrap();
    for (wanted, spoil) in faults {
        let mut body = valid.clone();
        body.properties -= Properties::NO_VIRT_REGS;
        spoil(&mut body);
        let found = verifier.verify(&body).expect_err(wanted).to_string();
        assert!(found.contains(wanted), "{found}");
    }
}

/// Exchanges the sources of the third instruction.
struct Exchange {
    claims_to_keep_values: bool,
}

impl Pass for Exchange {
    fn name(&self) -> &'static str {
        "exchange"
    }

    fn keeps_values(&self) -> bool {
        self.claims_to_keep_values
    }

    fn transform(&mut self, body: &mut Body, _: &mut Context) -> Result<(), Error> {
        let inst = body.insts(Block::new(0))[2];
        body.operands_mut(inst).swap(1, 2);
        Ok(())
    }
}

#[test]
fn a_verified_pipeline_names_the_pass_at_fault() {
    let code = "bb.0:\n%0:gpr = LUI 1\n%1:gpr = LUI 2\n%2:gpr = SUB %0, %1\nPseudoRET implicit %2";
    let run = |claims_to_keep_values| {
        let mut pipeline = Pipeline::new().with(Exchange { claims_to_keep_values }).verified();
        pipeline.run(&mut function(&palette("rvv").subtarget, code))
    };
    run(false).unwrap();
    let error = run(true).unwrap_err();
    assert_eq!(error.culprit(), Some("exchange"));
    assert_eq!(
        error.to_string(),
        "after exchange, in function `f`, at SUB: %1 should hold %0 of the LUI in bb.0 but holds %1 of the LUI in bb.0"
    );
}
