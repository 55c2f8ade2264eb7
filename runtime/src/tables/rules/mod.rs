//! What a description says beyond LLVM's classes.

/// The rules of one target.
#[derive(Debug)]
pub struct Rules {}

impl Rules {
    /// The rules of a description that declares none.
    pub const NONE: Rules = Rules {};
}
