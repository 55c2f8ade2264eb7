//! Generates the target from its description.

fn main() {
    tdgen::build("ExtendedGpu.td");
}
