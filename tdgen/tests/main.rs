//! The integration tests of the `tdgen` crate.

#[path = "../../tests/tests/browser.rs"]
mod browser;
mod describe;
mod model;
mod new;
mod records;
