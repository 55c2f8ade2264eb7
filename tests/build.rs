//! Generates the small target that the tests of the generated API use.

fn main() {
    tdgen::Config::new()
        .field("SampleInst", "Latency")
        .field("SampleInst", "IsSlow")
        .field("SampleInst", "Inverse")
        .field("Word", "Role")
        .field("SampleClass", "Bank")
        .build("td/Sample.td");
}
