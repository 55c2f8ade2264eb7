//! Generates the target from its description.

fn main() {
    tdgen::build("X86.td");
}
