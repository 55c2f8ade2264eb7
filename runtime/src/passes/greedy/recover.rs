//! Changing a function on which an attempt has failed, and trying again.

use super::GreedyAllocator;
use crate::analysis::fixed::is_redundant;
use crate::analysis::{LiveIntervals, Point};
use crate::ir::{Body, Properties};
use crate::passes::FastAllocator;
use crate::passes::carry::carry_results_over_edges;
use crate::passes::loosen::loosen;
use crate::pipeline::{Context, Pass};
use crate::{Error, ErrorKind, Place};

/// Each further attempt takes the whole function again.
const MAX_ATTEMPTS: usize = 8;

impl GreedyAllocator {
    /// Allocates a function on which an attempt has failed. If nothing helps, the error stays that attempt's.
    #[cold]
    pub(super) fn recover(
        &mut self,
        body: &mut Body,
        context: &mut Context,
        error: Error,
    ) -> Result<(), Error> {
        if !matches!(error.kind(), ErrorKind::NoFreeRegister(_)) {
            return Err(error);
        }
        body.properties -= Properties::SSA;
        // As a virtual register, the result of an exit holds its register on all the edges of a junction. As a
        // physical one, it does only on those where it is live.
        let (mut has_carried, mut place) =
            (carry_results_over_edges(body, self.selection).unwrap_or(false), error.place());
        for _ in 0..MAX_ATTEMPTS {
            if !std::mem::take(&mut has_carried) && self.loosen(body, context, place).is_none() {
                break;
            }
            let Err(error) = self.attempt(body, context) else { return Ok(()) };
            place = error.place();
        }
        // The fast allocator keeps nothing in registers at junctions, and loosens instructions as it goes.
        self.defined_sources.undo(body);
        FastAllocator::new(self.selection.filter, true).transform(body, context).map_err(|_| error)?;
        context.count("greedy.left-to-regallocfast", 1);
        self.attempt(body, context)
    }

    fn loosen(&self, body: &mut Body, context: &mut Context, place: Place) -> Option<usize> {
        let (live, tables) = (context.analyses.get::<LiveIntervals>(body), body.tables());
        let numbering = live.numbering();
        let mut indices = (0..numbering.block_count()).flat_map(|position| numbering.indices(position));
        let index = indices.find(|&index| place == Place::Inst(numbering.inst(index)))?;
        let block = body.layout()[numbering.position_of_index(index)];
        let position = body.insts(block).iter().position(|&inst| inst == numbering.inst(index))?;
        let is_live = |unit| live.fixed.is_occupied(unit, Point::middle(index)) || is_redundant(tables, unit);
        loosen(body, self.selection, (block, position), is_live)
    }
}
