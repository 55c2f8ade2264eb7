//! Generates the target from its description.

fn main() {
    tdgen::Config::new().own_hooks().build("AMDGPU.td");
}
