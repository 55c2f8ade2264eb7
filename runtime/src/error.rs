//! Why a pass failed.

use std::fmt;

use crate::ir::{Block, Body, Inst, Properties};
use crate::tables::{ClassId, PhysReg, Tables};

/// The failure of a pass on a function. The function is then in no defined state.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    place: Place,
    function: String,
    opcode: Option<&'static str>,
    /// The pass whose output has the fault, if a check found it there.
    culprit: Option<&'static str>,
    tables: &'static Tables,
}

/// What went wrong.
#[derive(Clone, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The instruction needs more registers of this class at once than there are.
    NoFreeRegister(ClassId),
    /// A value of this class has to be spilled, and no rule says how.
    CannotSpill(ClassId),
    /// No rule copies the second register to the first.
    CannotCopy(PhysReg, PhysReg),
    /// The pass of this name needs a function with these properties.
    LacksProperties(&'static str, Properties),
    /// The function breaks a rule of the IR, or asks for something that the target does not describe.
    Invalid(String),
}

/// Where in a function something went wrong.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// Nowhere in particular.
    Function,
    /// At a block.
    Block(Block),
    /// At an instruction.
    Inst(Inst),
}

impl From<Block> for Place {
    fn from(block: Block) -> Self {
        Self::Block(block)
    }
}

impl From<Inst> for Place {
    fn from(inst: Inst) -> Self {
        Self::Inst(inst)
    }
}

impl Error {
    /// An error at a place in a function.
    #[cold]
    pub fn new(body: &Body, place: impl Into<Place>, kind: ErrorKind) -> Self {
        let (place, tables) = (place.into(), body.tables());
        let opcode =
            if let Place::Inst(inst) = place { Some(tables.opcode_name(body.opcode(inst))) } else { None };
        Self(Box::new(Details {
            kind,
            place,
            function: body.name().to_owned(),
            opcode,
            culprit: None,
            tables,
        }))
    }

    /// An [`ErrorKind::Invalid`].
    #[cold]
    pub fn invalid(body: &Body, place: impl Into<Place>, reason: impl Into<String>) -> Self {
        Self::new(body, place, ErrorKind::Invalid(reason.into()))
    }

    pub(crate) fn after(mut self, pass: Option<&'static str>) -> Self {
        self.0.culprit = pass;
        self
    }

    /// The pass in whose output the verifier or the checker found the fault.
    pub fn culprit(&self) -> Option<&'static str> {
        self.0.culprit
    }

    /// What went wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Where it went wrong.
    pub fn place(&self) -> Place {
        self.0.place
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { kind, place, function, opcode, culprit, tables } = &*self.0;
        if let Some(pass) = culprit {
            write!(formatter, "after {pass}, ")?;
        }
        write!(formatter, "in function `{function}`")?;
        match (place, opcode) {
            (Place::Block(block), _) => write!(formatter, ", at {block:?}: ")?,
            (_, Some(opcode)) => write!(formatter, ", at {opcode}: ")?,
            _ => formatter.write_str(": ")?,
        }
        match kind {
            ErrorKind::NoFreeRegister(class) => {
                write!(formatter, "there are too few registers of class {}", tables.class_name(*class))
            }
            ErrorKind::CannotSpill(class) => {
                let class = tables.class_name(*class);
                write!(formatter, "a value of class {class} has to be spilled, but no rule says how")
            }
            ErrorKind::CannotCopy(to, from) => {
                write!(formatter, "no rule copies {} to {}", tables.reg_name(*from), tables.reg_name(*to))
            }
            ErrorKind::LacksProperties(pass, missing) => {
                let remedy = if missing.contains(Properties::SSA) {
                    "a function in SSA form"
                } else if missing.contains(Properties::NO_PHIS) {
                    "a function without PHIs; run phi-node-elimination first"
                } else {
                    "a function without virtual registers; run an allocator first"
                };
                write!(formatter, "{pass} needs {remedy}")
            }
            ErrorKind::Invalid(reason) => formatter.write_str(reason),
        }
    }
}

impl std::error::Error for Error {}
