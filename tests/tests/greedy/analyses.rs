//! Dominators, loops, frequencies, live intervals and pressure.

use tdgen_runtime::Pipeline;
use tdgen_runtime::analysis::{BlockFrequencies, Dominators, LiveIntervals, Loops};
use tdgen_runtime::ir::{Block, Body, Probability};
use tdgen_runtime::pipeline::Analyses;

use crate::cases::{function, palette};

/// Each edge has its chance out of 4.
fn graph(block_count: usize, edges: impl IntoIterator<Item = (usize, usize, u32)>) -> Body {
    let mut body = Body::new("f", &palette("tiny").subtarget);
    let blocks: Vec<_> = (0..block_count).map(|_| body.new_block()).collect();
    for (from, to, chance) in edges {
        body.add_edge(blocks[from], blocks[to], Probability::from_weights(chance, 4));
    }
    body
}

fn reached_without(body: &Body, avoided: Option<Block>) -> Vec<Block> {
    let (mut reached, mut pending) = (Vec::new(), vec![body.layout()[0]]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && !reached.contains(&block) {
            reached.push(block);
            pending.extend(body.successors(block).iter().map(|edge| edge.to));
        }
    }
    reached
}

#[test]
fn a_block_dominates_those_that_cannot_be_reached_without_it() {
    let (mut random, mut analyses) = (fastrand::Rng::with_seed(1), Analyses::default());
    for _ in 0..300 {
        let count = random.usize(1..12);
        let pairs = (0..count * count).filter(|_| random.usize(..count) < 2);
        let body = graph(count, pairs.map(|pair| (pair / count, pair % count, 1)));
        let (dominators, reachable) = (analyses.get::<Dominators>(&body), reached_without(&body, None));
        for &outer in body.layout() {
            let avoiding = reached_without(&body, Some(outer));
            for inner in body.layout() {
                assert_eq!(
                    dominators.dominates(outer, *inner),
                    reachable.contains(inner) && !avoiding.contains(inner),
                    "{body}"
                );
            }
        }
    }
}

#[test]
fn nested_loops_multiply_frequencies() {
    let edges = [(0, 1, 4), (1, 2, 1), (1, 3, 3), (2, 2, 3), (2, 3, 1), (3, 1, 2), (3, 4, 2)];
    let (body, mut analyses) = (graph(6, edges), Analyses::default());
    let (loops, frequencies) = (analyses.get::<Loops>(&body), analyses.get::<BlockFrequencies>(&body));
    let found: Vec<_> = body
        .layout()
        .iter()
        .map(|&it| (loops.depth(it), (frequencies.of(it) * 100.0).round() as u32))
        .collect();
    assert_eq!(found, [(0, 100), (1, 200), (2, 200), (1, 200), (0, 100), (0, 0)]);
}

const PAIR: &str = "bb.0:\nliveins: $r2\nundef %0.word0:pair = COPY $r2\n%0.word1:pair = SET 1
    %1:word = SUM %0.word0, %0.word0\nRET implicit %0.word1, implicit %1";

#[test]
fn an_analysis_is_kept_until_the_function_changes() {
    let (mut body, mut analyses) = (function(&palette("tiny").subtarget, PAIR), Analyses::default());
    analyses.get::<LiveIntervals>(&body);
    analyses.get::<Loops>(&body);
    assert!(analyses.is_cached::<LiveIntervals>(&body));
    body.new_virt_reg(body.classes()[0]);
    assert!(!analyses.is_cached::<LiveIntervals>(&body) && analyses.is_cached::<Loops>(&body));
}

fn printed(analysis: &str) -> String {
    let mut body = function(&palette("tiny").subtarget, PAIR);
    let mut pipeline = Pipeline::parse(&format!("print<{analysis}>"), body.tables()).unwrap();
    pipeline.run(&mut body).unwrap();
    pipeline.context().printed.clone()
}

#[test]
fn intervals_tell_the_lanes_of_a_tuple_apart() {
    let tables = palette("tiny").subtarget.tables();
    let [low, high] = ["word0", "word1"].map(|name| tables.lanes(tables.find_sub_reg(name).unwrap()).0);
    let expected =
        format!("  $r2 [0m,1m)\n  %0:pair [1r,2r):{low:#x} [2r,3m) [3m,4m):{high:#x}\n  %1:word [3r,4m)\n");
    let text = printed("live-intervals");
    assert!(text.contains(&expected), "{text}");
}

#[test]
fn pressure_counts_the_live_lanes_of_a_tuple() {
    let text = printed("register-pressure");
    let pressure = |line: &str| line.rsplit_once('=').map(|(_, value)| value.parse::<u32>().unwrap());
    let curve: Vec<_> = text.lines().filter_map(pressure).collect();
    let word = curve[0];
    assert_eq!(curve, [word, 2 * word, 2 * word, 2 * word], "{text}");
}
