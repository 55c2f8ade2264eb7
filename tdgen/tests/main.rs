//! The integration tests of the `tdgen` crate.

mod describe;
mod model;
mod new;
mod records;
