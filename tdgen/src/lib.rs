//! TableGen for compiler backends written in Rust.
