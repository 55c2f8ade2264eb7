//! Where a value may change its place, and what that costs.
//!
//! The greedy allocator asks this to choose the regions in which a value has a register, and the rewriter
//! to choose where it is stored. Both turn a live range into [`Links`] and find a minimum [`Cut`].

mod blocks;
mod cut;
mod links;
mod openings;
pub(crate) mod sets;

pub(crate) use blocks::Blocks;
pub(crate) use cut::{Cut, End, LinkCosts, NEVER};
pub(crate) use links::{Link, Links, Scope, StopKind};
