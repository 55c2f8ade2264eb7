//! Generates the target from its description.

fn main() {
    tdgen::build("Octet.td");
}
