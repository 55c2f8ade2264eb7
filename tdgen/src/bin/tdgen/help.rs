//! The examples that end each `--help`.

pub const COMMAND: &str = "\
Examples:
  tdgen new toy                        Start a target crate
  tdgen records Toy.td                 Print every class and def
  tdgen explain Toy.td ADD.Size        Show what gave a field its value
  tdgen describe Toy.td                List the target's registers and instructions
  tdgen generate Toy.td -o toy.rs      Write its enums and tables as Rust

The exit status is 0, 1 for faulty input, or 2 for wrong usage.";

pub const RECORDS: &str = "\
Examples:
  tdgen records Toy.td -I include -D WITH_FLOAT
  tdgen records Toy.td --format json > toy.json
  tdgen records Toy.td --format none";

pub const EXPLAIN: &str = "\
Examples:
  tdgen explain Toy.td ADDrr           The defm, loops and classes that made a def
  tdgen explain Toy.td ADDrr.Size      The default, argument or let behind a field";

pub const DESCRIBE: &str = "\
Examples:
  tdgen describe Toy.td --mcpu=toy2 --mattr=+float
  tdgen describe Toy.td --format html > toy.html";

pub const GENERATE: &str = "\
Examples:
  tdgen generate Toy.td -o src/toy.rs
  tdgen generate Toy.td --field ToyInst.Latency --own-hooks";

pub const NEW: &str = "\
Examples:
  tdgen new toy                        A small target to turn into yours
  tdgen new my-riscv --extend riscv    A shipped target with more instructions";
