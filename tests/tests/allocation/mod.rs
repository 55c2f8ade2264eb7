//! What both allocators have to get right, under the verifier and the checker.

mod sizes;

use tdgen_runtime::ir::{Body, Properties};
use tdgen_runtime::passes::{FastAllocator, PhiElimination, TwoAddress};
use tdgen_runtime::pipeline::Context;
use tdgen_runtime::{Error, ErrorKind, OptLevel, Pass, Pipeline};
use tdgen_tests::random::Campaign;

use crate::cases::{self, PALETTES, assert_none, function, palette, scaled};

const LEVELS: [OptLevel; 2] = [OptLevel::O0, OptLevel::O2];

fn allocate(mut body: Body, level: OptLevel) -> Result<(), Error> {
    Pipeline::standard(level, body.tables()).unwrap().verified().run(&mut body)?;
    assert!(body.properties.contains(Properties::NO_VIRT_REGS));
    Ok(())
}

#[test]
fn traps() {
    let cases = cases::read(include_str!("traps.txt"));
    assert_none(LEVELS.iter().flat_map(|&level| {
        cases.iter().filter_map(move |case| {
            Some(format!("{level:?} {}", case.judge(allocate(case.parse(&case.lines), level))?))
        })
    }));
}

/// Greedy makes a bounded number of attempts, and one is not enough for each of these.
#[test]
fn many_instructions_that_have_to_borrow_a_register() {
    let borrower = "INLINEASM &a, 1, def %0:acc\nINLINEASM &a, 1, %0\n";
    let code = format!("bb.0:\nliveins: $r0\n{}RET implicit $r0", borrower.repeat(20));
    for level in LEVELS {
        allocate(function(&palette("tiny").subtarget, &code), level).unwrap();
    }
}

fn random_functions(level: OptLevel) {
    for palette in &*PALETTES {
        let mut campaign = Campaign::new(palette, level);
        (0..scaled(60))
            .try_for_each(|seed| campaign.run(seed))
            .unwrap_or_else(|failure| panic!("\n{failure}"));
    }
}

#[test]
fn random_functions_through_the_fast_allocator() {
    random_functions(OptLevel::O0);
}

#[test]
fn random_functions_through_the_greedy_allocator() {
    random_functions(OptLevel::O2);
}

const LOOP: &str =
    "bb.0:\n%0:word = SET 1\nbb.1:\n%1:word = PHI %0, %bb.0, %2, %bb.1\n%2:word = ADD %1, %0\nJUMP %bb.1";

#[test]
fn properties_are_the_same_alone_and_in_a_pipeline() {
    let input = function(&palette("tiny").subtarget, LOOP);
    assert_eq!(input.properties, Properties::SSA);
    let steps: [(&mut dyn Pass, Properties); 3] = [
        (&mut PhiElimination::default(), Properties::NO_PHIS),
        (&mut TwoAddress::default(), Properties::NO_PHIS),
        (&mut FastAllocator::default(), Properties::NO_PHIS | Properties::NO_VIRT_REGS),
    ];
    let (mut alone, mut names) = (input.clone(), Vec::new());
    for (pass, properties) in steps {
        pass.run(&mut alone, &mut Context::default()).unwrap();
        names.push(pass.name());
        let mut piped = input.clone();
        Pipeline::parse(&names.join(","), input.tables()).unwrap().run(&mut piped).unwrap();
        assert_eq!((alone.properties, piped.properties), (properties, properties));
        assert_eq!(alone.to_string(), piped.to_string());
    }
}

#[test]
fn passes_refuse_a_function_that_lacks_their_properties() {
    let input = function(&palette("tiny").subtarget, LOOP);
    for name in ["two-address-instruction", "register-coalescer", "regallocfast", "greedy"] {
        let error = Pipeline::parse(name, input.tables()).unwrap().run(&mut input.clone()).unwrap_err();
        assert_eq!(*error.kind(), ErrorKind::LacksProperties(name, Properties::NO_PHIS));
    }
}
