//! What a function tells the allocators, and what it learns from them.

use super::{Block, Function};
use crate::analysis::RegisterUsage;
use crate::tables::{Target, TargetEnum};
use crate::{Error, Place};

/// Settings. Features come with the [`Subtarget`](crate::Subtarget), of which each function may have its own.
impl<T: Target> Function<T> {
    /// Keeps values out of a register and all that overlaps it.
    pub fn reserve(&mut self, reg: T::Reg) {
        self.restrictions.reserved.push(reg.id());
    }

    /// Allocates only the first `count` usable registers of a class, and none that overlaps the others.
    /// Operands may still name any.
    pub fn set_budget(&mut self, class: T::RegClass, count: u32) {
        self.restrictions.limit_class(class.id(), count);
    }

    /// Replaces the registers that the target's rules tell the function to preserve.
    pub fn set_callee_saved(&mut self, regs: &[T::Reg]) {
        self.restrictions.callee_saved = Some(regs.iter().map(|reg| reg.id()).collect());
    }

    /// Says how often each successor follows a block. One that is not listed has the weight 1.
    ///
    /// # Errors
    /// If one of the blocks is no successor.
    pub fn set_branch_weights(&mut self, block: Block, weights: &[(Block, u32)]) -> Result<(), Error> {
        if block.index() >= self.block_count() {
            return Err(Error::invalid(self, Place::Function, format!("there is no block {block:?}")));
        }
        let mut all: rustc_hash::FxHashMap<_, _> =
            self.successors(block).iter().map(|edge| (edge.to, 1)).collect();
        for &(to, weight) in weights {
            if all.insert(to, u64::from(weight)).is_none() {
                return Err(Error::invalid(self, block, format!("{to:?} has a weight but is no successor")));
            }
        }
        let ordered: Vec<_> = self.successors(block).iter().map(|edge| all[&edge.to]).collect();
        self.weigh_edges(block, ordered.into_iter());
        Ok(())
    }

    /// The members of a class of which the code uses any part. Ask after allocation.
    pub fn used_regs(&self, class: T::RegClass) -> impl Iterator<Item = T::Reg> + use<T> {
        RegisterUsage::of(self).into_members(class.id()).map(T::Reg::from_id)
    }
}
