//! The tests that cross crates, in one binary because linking is slow.

mod allocation;
mod backend;
mod browser;
mod cases;
mod checking;
mod constraints;
mod copies;
mod disjoint_ties;
mod generated;
mod greedy;
mod hints;
mod kill_flags;
mod manual;
mod mir;
mod ordinary_c;
mod report;
mod riscv_rules;
mod subtargets;
mod wave;
