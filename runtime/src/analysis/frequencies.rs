//! How often each block runs, estimated from the probabilities of edges.

use super::{DepthFirst, LoopId, Loops};
use crate::ir::{Block, Body, Probability};
use crate::pipeline::{Analyses, Analysis, DependsOn};

/// Each level of nesting costs a sweep, so loops around more levels than this get a guess.
const MAX_MEASURED_HEIGHT: u32 = 8;
const GUESSED_TRIPS: f32 = 4.0;
/// The trips of a loop that never ends.
const MAX_TRIPS: f32 = 4096.0;
/// Leaves room to add frequencies up without overflow.
const MAX_FREQUENCY: f32 = 1e20;

/// The expected runs of each block for one call of the function.
#[derive(Default)]
pub struct BlockFrequencies {
    frequencies: Vec<f32>,
    /// By loop: the runs of its header for each entry.
    trips: Vec<f32>,
    /// By loop: the chance of getting from its header back to it.
    returns: Vec<f32>,
}

impl BlockFrequencies {
    /// The expected runs of a block; 0 if it is unreachable.
    #[inline]
    pub fn of(&self, block: Block) -> f32 {
        self.frequencies[block.index()]
    }

    /// Sends one unit from the header of each loop of this height, to see how much comes back.
    fn measure_loops(&mut self, body: &Body, walk: &DepthFirst, loops: &Loops, height: u32) {
        let info = |id: LoopId| loops.all()[id as usize];
        let measured = |block| {
            loops.around(block).find(|&id| info(id).height >= height).filter(|&id| info(id).height == height)
        };
        self.frequencies.fill(0.0);
        for &block in walk.reverse_postorder() {
            let Some(id) = measured(block) else { continue };
            let header = info(id).header;
            let frequency = if block == header { 1.0 } else { self.with_trips(loops, block) };
            for (to, chance) in chances(body, block) {
                if to == header {
                    self.returns[id as usize] += frequency * chance;
                } else if !walk.is_ancestor(to, block) && measured(to) == Some(id) {
                    self.frequencies[to.index()] += frequency * chance;
                }
            }
        }
        for (id, _) in loops.all().iter().enumerate().filter(|(_, it)| it.height == height) {
            self.trips[id] = 1.0 / (1.0 - self.returns[id]).max(1.0 / MAX_TRIPS);
        }
    }

    /// What has arrived at a block, times the trips of the loop that it heads.
    fn with_trips(&self, loops: &Loops, block: Block) -> f32 {
        let headed = loops.innermost(block).filter(|&id| loops.all()[id as usize].header == block);
        (self.of(block) * headed.map_or(1.0, |id| self.trips[id as usize])).min(MAX_FREQUENCY)
    }
}

impl Analysis for BlockFrequencies {
    const DEPENDS_ON: DependsOn = DependsOn::Flow;

    fn compute(&mut self, body: &Body, analyses: &mut Analyses) {
        let (walk, loops) = (analyses.get::<DepthFirst>(body), analyses.get::<Loops>(body));
        self.frequencies.resize(body.block_count(), 0.0);
        self.trips.clear();
        self.trips.resize(loops.all().len(), GUESSED_TRIPS);
        self.returns.clear();
        self.returns.resize(loops.all().len(), 0.0);
        let tallest = loops.all().iter().map(|it| it.height).max().unwrap_or(0);
        for height in 1..=tallest.min(MAX_MEASURED_HEIGHT) {
            self.measure_loops(body, &walk, &loops, height);
        }
        self.frequencies.fill(0.0);
        let Some(entry) = body.layout().first() else { return };
        self.frequencies[entry.index()] = 1.0;
        for &block in walk.reverse_postorder() {
            let frequency = self.with_trips(&loops, block);
            self.frequencies[block.index()] = frequency;
            for (to, chance) in chances(body, block).filter(|&(to, _)| !walk.is_ancestor(to, block)) {
                self.frequencies[to.index()] += frequency * chance;
            }
        }
    }
}

/// The successors of a block, with chances that add up to 1.
fn chances(body: &Body, block: Block) -> impl Iterator<Item = (Block, f32)> {
    let edges = body.successors(block);
    let (mut known, mut unknown_count) = (0.0, 0.0);
    for edge in edges {
        match edge.probability {
            Probability::UNKNOWN => unknown_count += 1.0,
            Probability(weight) => known += weight as f32,
        }
    }
    // A weight of 1 is added to each edge, so that none is impossible.
    let rest = if unknown_count > 0.0 { (Probability::ALWAYS.0 as f32 - known).max(0.0) } else { 0.0 };
    let scale = 1.0 / (known + rest + edges.len() as f32);
    edges.iter().map(move |edge| match edge.probability {
        Probability::UNKNOWN => (edge.to, (rest / unknown_count + 1.0) * scale),
        Probability(weight) => (edge.to, (weight as f32 + 1.0) * scale),
    })
}
