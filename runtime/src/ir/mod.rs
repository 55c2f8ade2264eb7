//! Machine IR.
//!
//! A [`Body`] is a function as the passes see it: flat arrays indexed by [`Block`], [`Inst`],
//! [`VirtReg`](crate::tables::VirtReg) and [`StackSlot`], with opcodes and registers as plain ids.
//! [`Function`] wraps one in the types of a generated target.
//!
//! The rules are LLVM's:
//!
//! - An instruction lists its explicit results, its explicit sources and then its implicit operands.
//! - A block lists its PHIs first and its terminators last, and falls through to the next one in the layout.
//! - A register may have several definitions unless the function has [`Properties::SSA`].
//! - Writing a sub-register of a virtual register keeps its other lanes, unless the operand is `undef`.
//! - A physical register that carries a value into a block is among the block's live-ins, or reserved.
//! - `killed` and `dead` flags may be missing but are never wrong.
//!
//! An instruction keeps its id when it moves. One that no block lists is simply not part of the function.

mod block;
mod body;
mod bundle;
mod edits;
mod frame;
mod function;
mod inst;
mod list;
mod operand;
mod settings;
mod text;
mod virt_reg;

pub use block::{BlockFlags, Edge, LiveIn, Probability};
pub use body::{Body, Properties, Version};
pub use bundle::BundleMember;
pub use edits::Edits;
pub use frame::{Frame, SlotKind, StackObject};
pub use function::Function;
pub(crate) use inst::BlockCode;
pub use inst::{InstMarks, InstNotes};
pub use operand::{AnyReg, Operand, OperandFlags, OperandValue};
pub(crate) use text::AttributeKey;
pub use text::Text;
pub use virt_reg::VirtRegNotes;

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
        pub struct $name(u32);

        impl $name {
            /// The id with this index.
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in a dense array.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl crate::tables::Id for $name {
            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            fn from_index(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, concat!($prefix, "{}"), self.0)
            }
        }
    };
}

entity!(
    /// A basic block.
    Block,
    "bb."
);
entity!(
    /// An instruction.
    Inst,
    "inst"
);
entity!(
    /// An object in the stack frame.
    StackSlot,
    "slot"
);
