//! Generates the small targets that the tests use.

fn main() {
    tdgen::Config::new()
        .field("SampleInst", "Latency")
        .field("SampleInst", "IsSlow")
        .field("SampleInst", "Inverse")
        .field("Word", "Role")
        .field("SampleClass", "Bank")
        .build("td/Sample.td");
    tdgen::Config::new().build("td/Warp.td");
    tdgen::Config::new()
        .field("OddInst", "Text")
        .field("OddInst", "Id_")
        .field("OddInst", "move")
        .build("td/Odd.td");
    tdgen::Config::new().build("td/Tiny.td");
    tdgen::Config::new().own_hooks().build("td/Spartan.td");
}
