//! Random kernels give each lane what its thread computes alone.
//!
//! `TDGEN_KERNELS` is the number of kernels for each size of wave, and `TDGEN_FIRST_SEED` the first seed.

use std::collections::BTreeMap;
use std::ops::Range;

use tdgen_runtime::OptLevel::{O0, O2};
use tdgen_runtime::Pipeline;
use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::OpcodeId;

use super::case::Case;
use super::chip::Chip;
use super::operation::Op;

/// One kernel in this many is also verified after each pass.
const VERIFIED: u64 = 10;

pub fn seeds(default: u64) -> Range<u64> {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().expect(name));
    let first = number("TDGEN_FIRST_SEED").unwrap_or(0);
    first..first + number("TDGEN_KERNELS").unwrap_or(default)
}

/// `-O0`, `-O2`, and then other orders that users may ask for.
fn orders(chip: &Chip) -> Vec<String> {
    let [scalar, vector] = chip.names.budgets;
    let order =
        |level, allocators: Option<&str>| Pipeline::standard_text(level, allocators, chip.tables).unwrap();
    let orders = [
        order(O0, None),
        order(O2, None),
        order(O2, None).replace("<only-empty-joins>", ""),
        order(O2, Some(&format!("regallocfast<filter={scalar}>,greedy<filter={vector}>"))),
        order(O2, Some(&format!("greedy<filter={scalar}>,regallocfast<filter={vector}>"))),
        order(O0, Some("greedy")),
        order(O0, Some("regallocfast")),
    ];
    orders.iter().map(|order| format!("{order},{}", Pipeline::FINISHING)).collect()
}

fn leftover(chip: &Chip, body: &Body) -> Option<&'static str> {
    let is_pseudo = |&opcode: &OpcodeId| {
        let name = chip.tables.opcode_name(opcode);
        opcode == OpcodeId::COPY
            || name.starts_with("SI_")
            || name.ends_with("_term")
            || name.ends_with("PARK")
    };
    body.all_insts()
        .map(|inst| body.opcode(inst))
        .find(is_pseudo)
        .map(|opcode| chip.tables.opcode_name(opcode))
}

/// Takes each kernel through both levels and one other order. The passes have to do all of `events`.
fn campaign(chips: &[Chip], seeds: Range<u64>, events: &[&str]) {
    let orders = orders(&chips[0]);
    let parse = |order: &String| Pipeline::parse(order, chips[0].tables).unwrap();
    let mut pipelines: Vec<_> = orders.iter().map(|order| [parse(order), parse(order).verified()]).collect();
    let mut first_fault = None;
    for seed in seeds {
        let mut rng = fastrand::Rng::with_seed(!seed);
        let chip = &chips[rng.usize(..chips.len())];
        let is_called = chip.has(Op::Return) && rng.u8(..5) == 0;
        let case = if is_called { Case::function(chip, seed) } else { Case::kernel(chip, seed) };
        for index in [0, 1, rng.usize(2..orders.len())] {
            let mut body = case.body.clone();
            let verdict = pipelines[index][usize::from(seed % VERIFIED == 0)]
                .run(&mut body)
                .map_err(|error| error.to_string())
                .and_then(|()| leftover(chip, &body).map_or(Ok(()), |name| Err(format!("{name} is left"))))
                .and_then(|()| case.judge(&body));
            if let Err(fault) = verdict {
                println!("seed {seed}, order {index}, {} instructions: {fault}", case.body.inst_count());
                first_fault
                    .get_or_insert_with(|| case.report(&format!("{fault}\nafter {}", orders[index]), &body));
            }
        }
    }
    if let Some(report) = first_fault {
        panic!("{report}");
    }
    let mut totals = BTreeMap::<_, u64>::new();
    for &(name, count) in pipelines.iter_mut().flatten().flat_map(|pipeline| pipeline.context().statistics())
    {
        *totals.entry(name).or_default() += count;
    }
    println!("{totals:#?}");
    for event in events {
        assert!(totals.contains_key(event), "no kernel has led to {event}");
    }
}

const EVENTS: [&str; 11] = [
    "si-lower-control-flow.restores-dropped",
    "si-optimize-exec-masking-pre-ra.elses-shortened",
    "si-optimize-exec-masking-pre-ra.negations-folded",
    "si-optimize-exec-masking-pre-ra.copies-removed",
    "si-optimize-exec-masking.copies-fused",
    "si-optimize-exec-masking.elses-fused",
    "si-optimize-exec-masking.comparisons-fused",
    "si-lower-sgpr-spills.words",
    "si-lower-sgpr-spills.pages",
    "regallocfast.spills",
    "greedy.splits",
];

#[test]
fn waves_of_32_agree_with_their_threads() {
    campaign(&["gfx1030", "gfx1100"].map(|processor| Chip::amdgpu(processor, 32)), seeds(100), &EVENTS);
}

#[test]
fn waves_of_64_agree_with_their_threads() {
    campaign(
        &["gfx900", "gfx1030", "gfx1100"].map(|processor| Chip::amdgpu(processor, 64)),
        seeds(100),
        &EVENTS,
    );
}

#[test]
fn a_target_with_other_names_runs_the_same_passes() {
    campaign(&[Chip::warp(32), Chip::warp(64)], seeds(50), &EVENTS);
}
