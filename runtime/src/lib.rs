#![doc = include_str!("../README.md")]
#![cfg_attr(not(feature = "passes"), no_std)]

#[cfg(feature = "alloc")]
extern crate alloc;

pub mod tables;

#[cfg(feature = "driver")]
pub mod driver;

#[cfg(feature = "passes")]
pub mod analysis;
#[cfg(feature = "passes")]
pub mod assembly;
#[cfg(feature = "passes")]
pub mod calls;
#[cfg(feature = "passes")]
pub mod constraints;
#[cfg(feature = "passes")]
mod error;
#[cfg(feature = "passes")]
pub mod ir;
#[cfg(feature = "passes")]
pub mod mir;
#[cfg(feature = "passes")]
pub mod passes;
#[cfg(feature = "passes")]
pub mod pipeline;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "passes")]
pub mod subtarget;
#[cfg(feature = "passes")]
mod suggest;
#[cfg(feature = "passes")]
pub mod verify;

#[cfg(feature = "passes")]
pub use {
    error::{Error, ErrorKind, Place},
    ir::Function,
    pipeline::{OptLevel, Pass, Pipeline},
    subtarget::{AnyTarget, Hooks, Machine, Subtarget},
};
