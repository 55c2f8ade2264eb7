//! How the other allocators are given the same work.

pub mod constraints;
pub mod llc;
pub mod regalloc2;
pub mod translation;
