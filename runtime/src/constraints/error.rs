//! Why a function could not be allocated.

use std::fmt;

use super::Value;
use crate::ir::Block;
use crate::tables::{ClassId, PhysReg, SubRegId, Tables};

/// The first fault in a function, and where it is.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    fault: Fault,
    reason: String,
    block: Option<Block>,
    tag: Option<u32>,
    function: String,
    tables: &'static Tables,
}

/// What is wrong with a function.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Fault {
    /// The subtarget is of another target than the allocator.
    OtherTarget,
    /// The function has no such value.
    UnknownValue(Value),
    /// The function has no such block.
    UnknownBlock(Block),
    /// On some path from the entry, nothing writes the value before it is read.
    NotWritten(Value),
    /// An instruction writes the value twice, or a block has it twice as a parameter.
    WrittenTwice(Value),
    /// The constraint at this position has a refinement that its kind does not take.
    Meaningless(usize),
    /// The write at this position is not tied to a read of its own.
    BadTie(usize),
    /// The operand at this position follows a clobber.
    OperandAfterClobber(usize),
    /// No value can have this class.
    NotAllocatable(ClassId),
    /// A fixed register is not of its operand's class.
    NotInClass(PhysReg, ClassId),
    /// A value would have to be put into a constant register.
    ConstantRegister(PhysReg),
    /// Two constraints need these overlapping registers at once.
    Overlap(PhysReg, PhysReg),
    /// Two tied operands are fixed to different registers.
    TiedApart(PhysReg, PhysReg),
    /// Two tied operands have classes that share no register.
    NoCommonClass(ClassId, ClassId),
    /// A value would have to be copied between classes of different sizes.
    SizesDiffer(ClassId, ClassId),
    /// Not every register of the class has this part.
    NoSuchPart(ClassId, SubRegId),
    /// Two of the parts of a value overlap, or it has none.
    BadParts(Value),
    /// An argument comes after an instruction.
    LateArgument,
    /// Code follows a terminator, and no block has been started.
    OutsideBlock,
    /// The block has no terminator.
    NoTerminator,
    /// The block is started twice.
    StartedTwice(Block),
    /// An edge leads to the entry.
    EdgeToEntry,
    /// An edge passes this many values to a block with another number of parameters.
    ArgumentCount(Block, usize),
    /// Two edges to this block pass different values.
    EdgesDiffer(Block),
    /// A terminator writes a value, and another block leads to this successor too.
    SharedSuccessor(Block),
    /// The instruction needs more registers of this class at once than there are.
    NoFreeRegister(ClassId),
    /// A value of this class has to be spilled, and the target forbids that.
    CannotSpill(ClassId),
    /// A pass refused the function or the target. The error's text says why.
    Refused,
}

impl Error {
    #[cold]
    pub(super) fn new(
        fault: Fault,
        (block, tag): (Option<Block>, Option<u32>),
        function: &str,
        tables: &'static Tables,
    ) -> Self {
        Self(Box::new(Details {
            fault,
            reason: String::new(),
            block,
            tag,
            function: function.to_owned(),
            tables,
        }))
    }

    /// Adds the words of the pass that refused.
    pub(super) fn because(mut self, reason: impl fmt::Display) -> Self {
        self.0.reason = reason.to_string();
        self
    }

    /// What is wrong.
    pub fn fault(&self) -> Fault {
        self.0.fault
    }

    /// The block, if the fault is in one.
    pub fn block(&self) -> Option<Block> {
        self.0.block
    }

    /// The tag of the instruction, if the fault is at one.
    pub fn tag(&self) -> Option<u32> {
        self.0.tag
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { fault, reason, block, tag, function, tables } = &*self.0;
        write!(out, "in function `{function}`")?;
        block.iter().try_for_each(|block| write!(out, ", {block:?}"))?;
        tag.iter().try_for_each(|tag| write!(out, ", at the instruction tagged {tag}"))?;
        write!(out, ": {}{reason}", fault.describe(tables))
    }
}

impl std::error::Error for Error {}

impl Fault {
    fn describe(self, tables: &Tables) -> String {
        let (reg, class) = (|reg| tables.reg_name(reg), |class| tables.class_name(class));
        match self {
            Self::OtherTarget => format!("the subtarget is not one of {}", tables.name()),
            Self::UnknownValue(value) => format!("the function has no value {value:?}"),
            Self::UnknownBlock(block) => format!("the function has no block {block:?}"),
            Self::NotWritten(value) => {
                format!("{value:?} may be read before it is written; if that is meant, call `undefined`")
            }
            Self::WrittenTwice(value) => format!("{value:?} is written twice at once"),
            Self::Meaningless(index) => format!(
                "constraint {index} is refined in vain: only a write can be tied, only a write or a single \
                 clobber can be early, and a clobber has no class or fixed register"
            ),
            Self::BadTie(index) => format!("operand {index} must be tied to a read that has no other tie"),
            Self::OperandAfterClobber(index) => {
                format!("operand {index} follows a clobber; clobbers come last")
            }
            Self::NotAllocatable(of) => format!("the class {} is not allocatable", class(of)),
            Self::NotInClass(fixed, of) => format!("{} is not of the class {}", reg(fixed), class(of)),
            Self::ConstantRegister(fixed) => format!("{} is constant, and cannot hold a value", reg(fixed)),
            Self::Overlap(a, b) if a == b => format!("{} is needed for two things at once", reg(a)),
            Self::Overlap(a, b) => format!("{} and {} overlap, and are needed at once", reg(a), reg(b)),
            Self::TiedApart(a, b) => format!("tied operands are fixed to {} and {}", reg(a), reg(b)),
            Self::NoCommonClass(a, b) => {
                format!(
                    "tied operands have the classes {} and {}, which share no register",
                    class(a),
                    class(b)
                )
            }
            Self::SizesDiffer(a, b) => format!("{} and {} differ in size", class(a), class(b)),
            Self::NoSuchPart(of, part) => {
                format!(
                    "not every register of the class {} has the part {}",
                    class(of),
                    tables.sub_reg_name(part)
                )
            }
            Self::BadParts(value) => format!("{value:?} needs at least one part, and none that overlap"),
            Self::LateArgument => "arguments come before the first instruction".to_owned(),
            Self::OutsideBlock => "code follows a terminator; start another block first".to_owned(),
            Self::NoTerminator => "the block has no terminator".to_owned(),
            Self::StartedTwice(block) => format!("{block:?} has been started before"),
            Self::EdgeToEntry => "no edge may lead to the entry".to_owned(),
            Self::ArgumentCount(block, count) => {
                format!("the edge to {block:?} passes {count} values, which is not one for each parameter")
            }
            Self::EdgesDiffer(block) => {
                format!("two edges to {block:?} pass different values; give one of them a block of its own")
            }
            Self::SharedSuccessor(block) => format!(
                "the terminator writes a value, so no other block may lead to {block:?}; give the edge a \
                 block of its own"
            ),
            Self::NoFreeRegister(of) => format!("there are too few registers of the class {}", class(of)),
            Self::CannotSpill(of) => {
                format!("a value of the class {} has to be spilled, and cannot be", class(of))
            }
            Self::Refused => String::new(),
        }
    }
}
