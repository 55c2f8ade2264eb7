//! The `tdgen` command.

fn main() {}
