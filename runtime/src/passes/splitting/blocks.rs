//! The cost of code in each block, and the places in it where moves may stand.

use super::sets::{join, root};
use crate::Machine;
use crate::analysis::{BlockFrequencies, Numbering, is_entered_midway};
use crate::ir::{Block, Body};

/// What an instruction costs just by being there, in runs for each call. Without it, cold code would
/// be filled with any number of reloads to save one in code that is barely warmer.
const SIZE_COST: f32 = 0.15;

/// Facts about blocks, by position.
#[derive(Default)]
pub(crate) struct Blocks {
    costs: Vec<f32>,
    /// For ordinary values and for per-lane ones. Empty until a value needs them.
    borders: [Vec<Borders>; 2],
    /// Likewise, by junction: the position of a block that leaves by it.
    first_with_exit: [Vec<u32>; 2],
    /// Sorted by `from`.
    sudden_exits: Vec<SuddenExit>,
    parents: Vec<u32>,
}

/// A *gap* is the place before the instruction, or the boundary, with an index. A *junction* is a set of
/// entries and exits that edges join; no edge is split, so a value has one place at all of them.
#[derive(Clone, Copy)]
pub(super) struct Borders {
    pub entry: u32,
    pub exit: u32,
    pub first_gap: u32,
    pub last_gap: u32,
    pub has_sudden_exit: bool,
    /// The position of the next block with the same exit, or one past all.
    pub next_with_exit: u32,
}

/// An edge that is taken from a throwing call or an `asm goto`.
#[derive(Clone, Copy)]
pub(super) struct SuddenExit {
    pub from: usize,
    pub to: usize,
    pub index: u32,
}

impl Blocks {
    pub fn reset(&mut self, body: &Body, frequencies: &BlockFrequencies) {
        self.costs.clear();

        self.costs.extend(body.layout().iter().map(|&block| frequencies.of(block) + SIZE_COST));
        self.borders.iter_mut().for_each(Vec::clear);
    }

    /// The cost of one more instruction in a block.
    #[inline]
    pub fn cost(&self, position: usize) -> f32 {
        self.costs[position]
    }

    /// The cost of one more instruction beside the one with this index.
    #[inline]
    pub fn cost_at(&self, numbering: &Numbering, index: u32) -> f32 {
        self.costs[numbering.position_of_index(index)]
    }

    #[inline]
    pub(super) fn borders(&self, is_per_lane: bool) -> &[Borders] {
        &self.borders[usize::from(is_per_lane)]
    }

    /// The blocks that leave by a junction, each with its entry.
    #[inline]
    pub(super) fn leaving_by(&self, junction: u32, is_per_lane: bool) -> impl Iterator<Item = (usize, u32)> {
        let mut next = self.first_with_exit[usize::from(is_per_lane)][junction as usize];
        std::iter::from_fn(move || {
            let borders = self.borders(is_per_lane).get(next as usize)?;
            Some((std::mem::replace(&mut next, borders.next_with_exit) as usize, borders.entry))
        })
    }

    pub(super) fn sudden_exits(&self, from: usize) -> impl Iterator<Item = &SuddenExit> {
        let first = self.sudden_exits.partition_point(|exit| exit.from < from);
        self.sudden_exits[first..].iter().take_while(move |exit| exit.from == from)
    }

    /// Finds the borders for one kind of value, unless they are known.
    pub fn survey(&mut self, body: &Body, machine: &Machine, numbering: &Numbering, is_per_lane: bool) {
        if !self.borders(is_per_lane).is_empty() {
            return;
        }
        let mut all = std::mem::take(&mut self.borders[usize::from(is_per_lane)]);
        self.sudden_exits.clear();
        self.parents.clear();
        self.parents.extend(0..2 * numbering.block_count() as u32);
        for (position, &block) in body.layout().iter().enumerate() {
            let gap = |offset| gap_at(body, numbering, block, offset);
            let (entry, exit) = (2 * position as u32, 2 * position as u32 + 1);
            let opening =
                if is_per_lane { machine.after_mask_restore(body, block) } else { body.after_labels(block) };
            let first_gap = gap(opening);
            let last_gap = gap(body.first_terminator(block)).max(first_gap);
            let mut has_sudden_exit = false;
            for edge in body.successors(block) {
                let to = numbering.position(edge.to);
                self.join(exit, 2 * to as u32);
                if is_entered_midway(body, edge.to) {
                    let index = gap(body.before_leaving(block, edge.to)).max(first_gap);
                    self.sudden_exits.push(SuddenExit { from: position, to, index });
                    has_sudden_exit = true;
                }
            }
            all.push(Borders { entry, exit, first_gap, last_gap, has_sudden_exit, next_with_exit: u32::MAX });
        }
        if is_per_lane {
            for block in machine.blocks_without_all_lanes(body) {
                let position = numbering.position(block);
                let borders = &mut all[position];
                // With the gaps crossed, no move fits anywhere in the block.
                borders.first_gap = numbering.end(position).index() + 1;
                borders.last_gap = numbering.start(position).index();
                self.join(borders.entry, borders.exit);
            }
        }
        let first_with_exit = &mut self.first_with_exit[usize::from(is_per_lane)];
        first_with_exit.clear();
        first_with_exit.resize(self.parents.len(), u32::MAX);
        for (borders, position) in all.iter_mut().zip(0..) {
            (borders.entry, borders.exit) =
                (root(&mut self.parents, borders.entry), root(&mut self.parents, borders.exit));
            borders.next_with_exit = std::mem::replace(&mut first_with_exit[borders.exit as usize], position);
        }
        self.borders[usize::from(is_per_lane)] = all;
    }

    fn join(&mut self, a: u32, b: u32) {
        join(&mut self.parents, a, b);
    }
}

/// The gap before the instruction at an offset in its block.
fn gap_at(body: &Body, numbering: &Numbering, block: Block, offset: usize) -> u32 {
    let indices = numbering.indices(numbering.position(block));
    if offset == 0 {
        return indices.start;
    }
    let next = body.insts(block)[offset..].iter().find(|&&inst| !body.is_debug(inst));
    next.and_then(|&next| indices.clone().rfind(|&index| numbering.inst(index) == next))
        .unwrap_or(indices.end)
}
