//! Instructions with holes, and whether their operands fit the opcode.

use std::borrow::Cow;

use crate::Error;
use crate::model::{ClassId, FixedBitSet, Model, OpcodeId, Operand, OperandKind, RegId, SubRegId};
use crate::records::{Dag, Record, Value, ValueKind};

/// An instruction with holes.
#[derive(Clone, Debug)]
pub struct Template {
    /// Its opcode.
    pub opcode: OpcodeId,
    /// Its operands. Those beyond the opcode's own are implicit uses.
    pub operands: Vec<TemplateOperand>,
}

/// An operand of a [`Template`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TemplateOperand {
    /// In a copy or spill, 0 is `$dst` and 1 is `$src`; in a rewrite, an operand of the old instruction.
    Given(u8),
    /// The register that has a given one as this part.
    Around(u8, SubRegId),
    /// This part of a given register.
    Part(u8, SubRegId),
    /// A given immediate plus this.
    Sum(u8, i64),
    /// A given immediate times this.
    Product(u8, i64),
    /// This part of the `TemplateRegister` with this number.
    Named(u8, SubRegId),
    /// The bits of a given immediate from the first position down to the second.
    Bits(u8, u8, u8),
    /// An integer.
    Imm(i64),
    /// A register.
    Reg(RegId),
    /// `$noreg`.
    NoReg,
    /// `$slot`.
    Slot,
    /// `$offset`.
    Offset,
    /// `$sp`.
    StackPointer,
}

/// Where a template stands, and what it may name.
pub(super) struct Scope<'s, 'a> {
    pub model: &'a Model,
    pub rule: Record<'a>,
    pub field: &'s str,
    pub given: &'s [Given<'a>],
    pub has_slot: bool,
}

/// An operand that a template may name.
#[derive(Clone, Copy)]
pub(super) struct Given<'a> {
    pub name: Option<&'a str>,
    /// The class, if the operand is known to be a register.
    pub class: Option<ClassId>,
}

impl Template {
    /// Whether it has the given operand of this number.
    pub fn mentions(&self, number: u8) -> bool {
        let is_part = |operand| matches!(operand, TemplateOperand::Part(it, _) if it == number);
        self.operands
            .iter()
            .any(|&operand| is_part(operand) || operand.given().is_some_and(|it| it.0 == number))
    }
}

impl TemplateOperand {
    /// The number of the given operand that it names, and which part of it that one is.
    pub(super) fn given(self) -> Option<(u8, SubRegId)> {
        match self {
            Self::Given(number) => Some((number, SubRegId::NONE)),
            Self::Around(number, part) => Some((number, part)),
            _ => None,
        }
    }
}

impl<'a> Scope<'_, 'a> {
    pub fn error(&self, message: impl Into<String>) -> Error {
        self.rule.field_error(self.field, message)
    }

    pub fn opcode(&self, dag: Dag<'a>) -> Result<OpcodeId, Error> {
        let opcode = dag.operator().to::<Record>().and_then(|def| self.model.opcode_of(def).ok());
        opcode.ok_or_else(|| self.error(format!("`{}` is not an instruction", dag.operator())))
    }

    pub fn template(&self, dag: Dag<'a>) -> Result<Template, Error> {
        self.checked(Template { opcode: self.opcode(dag)?, operands: self.operands(dag)? })
    }

    pub fn operands(&self, dag: Dag<'a>) -> Result<Vec<TemplateOperand>, Error> {
        dag.args().map(|(value, name)| self.operand(value, name)).collect()
    }

    /// Templates for code after allocation, whose operands may also be computed from the given ones.
    pub fn code(&self) -> Result<Vec<Template>, Error> {
        let template = |dag: Dag<'a>| {
            let operands = dag.args().map(|(value, name)| match value.to::<Dag>() {
                Some(computation) => self.computed(computation),
                None => self.operand(value, name),
            });
            self.checked(Template {
                opcode: self.opcode(dag)?,
                operands: operands.collect::<Result<_, _>>()?,
            })
        };
        self.rule.get::<Vec<Dag>>(self.field)?.into_iter().map(template).collect()
    }

    fn computed(&self, dag: Dag<'a>) -> Result<TemplateOperand, Error> {
        use TemplateOperand::{Bits, Given, Imm, Named, Part, Product, Sum};
        let operator = dag.operator().to::<Record>();
        let part = operator.and_then(|def| self.model.sub_reg_of(def).ok());
        match (operator.map(Record::name), part, &self.operands(dag)?[..]) {
            (_, Some(part), &[Given(number)]) => Ok(Part(number, part)),
            (_, Some(part), &[Named(number, SubRegId::NONE)]) => Ok(Named(number, part)),
            (Some("times"), _, &[Given(number), Imm(factor)]) => Ok(Product(number, factor)),
            (Some("add"), _, &[Given(number), Imm(added)]) => Ok(Sum(number, added)),
            (Some("bitsOf"), _, &[Given(number), Imm(high @ 0..64), Imm(low @ 0..64)]) if high >= low => {
                Ok(Bits(number, high as u8, low as u8))
            }
            _ => Err(self.error(format!("`({} ...)` computes no operand", dag.operator())).with_help(
                "write `(sub_32 $reg)`, `(add $imm, 4)`, `(times $imm, 4)` or `(bitsOf $imm, 15, 8)`",
            )),
        }
    }

    fn operand(&self, value: Value<'a>, name: Option<&str>) -> Result<TemplateOperand, Error> {
        let given =
            |name| self.given.iter().position(|given| given.name == Some(name)).map(|number| number as u8);
        let unknown = |name| {
            let known = self.given.iter().filter_map(|given| given.name);
            self.error(format!("this rule has no operand `${name}`")).with_suggestion(name, known)
        };
        let neither = || self.error(format!("`{value}` is not a number, a register or a `$name`"));
        Ok(match (value.kind(), name) {
            (ValueKind::Unset, Some(name)) => match (name, given(name)) {
                (_, Some(number)) => TemplateOperand::Given(number),
                ("noreg", _) => TemplateOperand::NoReg,
                ("sp", _) => TemplateOperand::StackPointer,
                ("slot", _) if self.has_slot => TemplateOperand::Slot,
                ("offset", _) if self.has_slot => TemplateOperand::Offset,
                _ => return Err(unknown(name)),
            },
            (ValueKind::Record(def), Some(name)) => {
                let index = self
                    .model
                    .sub_reg_of(def)
                    .map_err(|_| self.error(format!("`{def}` is not a `SubRegIndex`")))?;
                TemplateOperand::Around(given(name).ok_or_else(|| unknown(name))?, index)
            }
            (ValueKind::Record(def), None) if def.is_a("TemplateRegister") => {
                let all = def.records().derived_from("TemplateRegister");
                let number = all.iter().filter(|other| other.id() < def.id()).count().try_into();
                let number =
                    number.map_err(|_| def.error("a target can have at most 256 `TemplateRegister`s"))?;
                TemplateOperand::Named(number, SubRegId::NONE)
            }
            (ValueKind::Record(def), None) => {
                TemplateOperand::Reg(self.model.reg_of(def).map_err(|_| neither())?)
            }
            _ => TemplateOperand::Imm(value.to().ok_or_else(neither)?),
        })
    }

    /// The template, if its operands fit its opcode.
    pub fn checked(&self, template: Template) -> Result<Template, Error> {
        let (name, signature) = (&self.model[template.opcode].name, self.model.signature(template.opcode));
        let (wanted, count) = (signature.operands.len(), template.operands.len());
        let is_constant = |operand: &TemplateOperand| {
            use TemplateOperand::{Bits, Imm, Offset, Product, Slot, Sum};
            matches!(operand, Imm(_) | Sum(..) | Product(..) | Bits(..) | Offset | Slot)
        };
        let is_implicit = |operand| !is_constant(operand) && *operand != TemplateOperand::NoReg;
        if count < wanted || !template.operands[wanted..].iter().all(is_implicit) {
            return Err(self.error(format!(
                "`{name}` has {wanted} operands, results included, but the rule gives {count}"
            )));
        }
        for (index, (&operand, described)) in template.operands.iter().zip(&signature.operands).enumerate() {
            let misfit = if is_constant(&operand) {
                let wants_register = index < signature.num_defs || described.kind == OperandKind::Register;
                (wants_register && operand != TemplateOperand::Slot).then(|| "it is a register".to_owned())
            } else {
                self.register_misfit(operand, described)
            };
            if let Some(reason) = misfit {
                return Err(self.misfit(name, index, &reason));
            }
        }
        Ok(template)
    }

    pub fn misfit(&self, opcode: &str, index: usize, reason: &str) -> Error {
        self.error(format!("operand {index} of `{opcode}` does not fit this rule: {reason}"))
    }

    fn register_misfit(&self, operand: TemplateOperand, described: &Operand) -> Option<String> {
        let model = self.model;
        let (regs, part, what): (&[RegId], _, _) = match &operand {
            TemplateOperand::Reg(reg) => (std::slice::from_ref(reg), SubRegId::NONE, &model[*reg].name),
            _ => {
                let (number, part) = operand.given()?;
                let class = &model[self.given[usize::from(number)].class?];
                (&class.members, part, &class.name)
            }
        };
        if described.kind == OperandKind::Immediate {
            return Some("it is an immediate".to_owned());
        }
        let (taken, first) = self.registers_taken(described, part)?;
        let fits = regs.iter().any(|reg| taken.contains(reg.index()));
        (!fits).then(|| format!("it takes `{}`, not `{what}`", model[first].name))
    }

    /// The parts at `part` of the registers that an operand takes in some mode, and the first of its classes.
    pub fn registers_taken(
        &self,
        operand: &Operand,
        part: SubRegId,
    ) -> Option<(Cow<'a, FixedBitSet>, ClassId)> {
        let model = self.model;
        let classes = operand.class.values().iter().flatten().copied();
        let sets = classes.clone().map(|class| match part {
            SubRegId::NONE => Cow::Borrowed(&model[class].member_set),
            _ => {
                let parts = model[class].members.iter().filter_map(|&whole| model.sub_reg(whole, part));
                Cow::Owned(parts.map(RegId::index).collect())
            }
        });
        sets.reduce(|a, b| Cow::Owned(&*a | &*b)).zip(classes.clone().next())
    }
}
