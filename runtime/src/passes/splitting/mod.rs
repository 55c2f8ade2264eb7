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
pub(crate) use cut::{Cut, End, LinkCosts, NEVER, least};
pub(crate) use links::{Link, Links, Scope, StopKind};

pub(crate) fn tune(index: usize, default: f32) -> f32 {
    static VALUES: std::sync::OnceLock<Vec<Option<f32>>> = std::sync::OnceLock::new();
    VALUES.get_or_init(|| (0..40).map(|it| std::env::var(format!("T{it}")).ok()?.parse().ok()).collect())
        [index]
        .unwrap_or(default)
}
