//! The model: what it derives from small descriptions, and what it refuses.

mod against_llvm;
mod algebra;
mod errors;
mod instructions;
mod random_target;
mod registers;
mod rules;

use tdgen::Error;
use tdgen::model::{Model, RegId};
use tdgen::records::{Loader, Records};

/// Eight 32-bit registers, their class and two indices. Line 1 of a test's text is line 2 of its file.
const BASE: &str = "include \"tdgen/Target.td\" \
    def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>; \
    foreach i = 0...7 in def R#i : Register<\"r\"#i>; \
    class Class<int width, dag members> : RegisterClass<\"T\", [untyped], width, members> { let Size = width; } \
    def GPR : Class<32, (sequence \"R%u\", 0, 7)>; \
    class Inst<dag o, dag i> : Instruction { let OutOperandList = o; let InOperandList = i; }\n";

pub fn load(text: &str) -> Records {
    Loader::new().load_str("test.td", &format!("{BASE}{text}")).unwrap_or_else(|error| panic!("{error}"))
}

fn try_derive(text: &str) -> Result<Model, Error> {
    Model::derive(&load(text))
}

fn derive(text: &str) -> Model {
    try_derive(text).unwrap_or_else(|error| panic!("{error}"))
}

fn names(model: &Model, regs: impl IntoIterator<Item = RegId>) -> String {
    regs.into_iter().map(|reg| model[reg].name.as_str()).collect::<Vec<_>>().join(" ")
}
