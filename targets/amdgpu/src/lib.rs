//! The AMDGPU target, generated from `AMDGPU.td`.
#![cfg_attr(not(feature = "passes"), no_std)]

tdgen_runtime::include_target!("AMDGPU");

#[cfg(feature = "passes")]
mod hooks;
#[cfg(feature = "passes")]
mod occupancy;
