//! The integration tests of the `tdgen` crate.

mod model;
mod records;
