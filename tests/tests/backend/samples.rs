//! Prints a sample of an instruction, and has LLVM's assembler read it back.

use std::process::Command;
use std::sync::Arc;

use tdgen::records::{Dag, Record};
use tdgen_runtime::ir::{Body, Operand, OperandValue};
use tdgen_runtime::tables::PhysReg;
use tdgen_runtime::{Subtarget, assembly};
use tdgen_tests::stdout_of;

pub struct Sample<'a> {
    pub inst: Record<'a>,
    pub text: String,
    /// As LLVM lists them.
    operands: Vec<String>,
}

/// What to give an operand.
pub enum Choice {
    /// A register of its class that no other operand has: that with the lowest rank.
    Register(fn(&str, u16) -> usize),
    Named(&'static str),
    Number(i64),
    /// With this flag.
    Symbol(&'static str),
    Nothing,
}

/// The operands as the instruction declares them.
pub fn declared(inst: Record<'_>) -> impl Iterator<Item = (Record<'_>, &str)> {
    let lists = ["OutOperandList", "InOperandList"].map(|list| inst.get::<Dag>(list).unwrap());
    lists.into_iter().flat_map(Dag::args).filter_map(|(kind, name)| Some((kind.to::<Record>()?, name?)))
}

impl<'a> Sample<'a> {
    /// `choose` is given the type and the name of each operand, or part of one.
    pub fn new(subtarget: &Arc<Subtarget>, inst: Record<'a>, choose: impl Fn(&str, &str) -> Choice) -> Self {
        let (mut body, tables) = (Body::new("sample", subtarget), subtarget.tables());
        let opcode = tables.find_opcode(inst.name()).unwrap();
        let parts = declared(inst).flat_map(|(kind, name)| {
            let parts = kind
                .field("MIOperandInfo")
                .and_then(|parts| parts.to::<Dag>())
                .into_iter()
                .flat_map(Dag::args);
            let parts: Vec<_> =
                parts.map(|(kind, name)| (kind.to::<Record>().unwrap(), name.unwrap())).collect();
            if parts.is_empty() { vec![(kind, name)] } else { parts }
        });
        let (mut operands, mut symbols) = (Vec::<Operand>::new(), Vec::new());
        for (index, (kind, name)) in parts.enumerate() {
            operands.push(match (tables.operands(opcode)[index].tied_to(), choose(kind.name(), name)) {
                (Some(result), _) => operands[result],
                (_, Choice::Register(rank)) => {
                    let class = tables.operand_class(opcode, index, subtarget.hw_mode());
                    let members = tables.members(class.unwrap_or_else(|| panic!("no sample of {kind}")));
                    let is_taken = |reg| {
                        operands
                            .iter()
                            .filter_map(|it| it.phys())
                            .any(|it| tables.encoding(it) == tables.encoding(reg))
                    };
                    let key =
                        |&&reg: &&PhysReg| (is_taken(reg), rank(tables.reg_name(reg), tables.encoding(reg)));
                    Operand::read(*members.iter().min_by_key(key).unwrap())
                }
                (_, Choice::Named(name)) => Operand::read(tables.find_reg(name).unwrap()),
                (_, Choice::Number(value)) => Operand::imm(value),
                (_, Choice::Nothing) => Operand::NO_REG,
                (_, Choice::Symbol(flag)) => {
                    symbols.push((index, flag));
                    Operand::NO_REG
                }
            });
        }
        let made = body.new_raw_inst(opcode, &operands);
        symbols.into_iter().for_each(|(index, flag)| body.set_symbol(made, index, flag, "target", 0));
        let mut text = String::new();
        assembly::write_inst(&body, made, &mut text).unwrap();
        let listed = body.operands(made).iter().map(|operand| match operand.value() {
            OperandValue::Phys(reg) => format!("Reg:{}", tables.reg_name(reg)),
            OperandValue::NoReg => "Reg:".to_owned(),
            OperandValue::Imm(value) => format!("Imm:{value}"),
            _ => "Expr:target".to_owned(),
        });
        Self { inst, text, operands: listed.collect() }
    }

    /// How the last instruction of a listing differs from this one, once `plain` has simplified both opcodes.
    pub fn difference(&self, listing: &str, plain: impl Fn(&str) -> String) -> Option<String> {
        let (name, (_, last)) = (self.inst.name(), listing.rsplit_once("<MCInst #").unwrap());
        let opcode = last.split([' ', '\n', '>']).nth(1).unwrap();
        let operands: Vec<_> =
            last.split("<MCOperand ").skip(1).map(|it| it.split('>').next().unwrap()).collect();
        if plain(opcode) != plain(name) {
            Some(format!("{name} reads back as {opcode}"))
        } else {
            let differs = opcode == name && operands != self.operands;
            differs.then(|| format!("{name} has {:?} and reads back with {operands:?}", self.operands))
        }
    }
}

/// LLVM's listing of each text.
pub fn listings(arguments: &[&str], texts: impl ExactSizeIterator<Item = String>) -> Vec<String> {
    let (file, count) = (tempfile::NamedTempFile::new().unwrap(), texts.len());
    std::fs::write(
        &file,
        texts.enumerate().map(|(number, text)| format!("sample{number}:\n{text}")).collect::<String>(),
    )
    .unwrap();
    let output = stdout_of(Command::new("llvm-mc-22").args(arguments).arg("-show-inst").arg(file.path()));
    let listings: Vec<_> = output.split("sample").skip(1).map(str::to_owned).collect();
    assert_eq!(listings.len(), count);
    listings
}
