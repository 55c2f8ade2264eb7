//! What instructions do, in no target's words.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Alu {
    And,
    Or,
    Xor,
    AndN2,
    OrN2,
    Nand,
    Nor,
    Xnor,
    Add,
    Sub,
    Mul,
    MulHigh,
    Mul24,
    ClearBit,
    /// So many set bits, from the second source on.
    BitRange,
    /// The first source says by how much.
    ShiftLeft,
    ShiftRight,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Relation {
    Less,
    Equal,
    NotEqual,
    HasBit,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Test {
    Always,
    Condition,
    Vcc,
    NoLane,
    AnyLane,
}

/// Each comment lists the operands.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Op {
    /// result, source
    ScalarMove,
    /// result, a, b. Sets the condition, if it names that: to the carry of a sum, or else to "not zero".
    Scalar(Alu),
    /// result, a, b, with the condition as the carry in and out
    AddWithCarry,
    /// old exec, a
    SaveExec(Alu),
    /// a, b
    ScalarCompare(Relation),
    /// result, if the condition holds, if not
    ScalarSelect,
    /// result, source
    VectorMove,
    /// result, a, b
    Vector(Alu),
    /// result, outside the mask, inside it, mask
    Select,
    /// mask, a, b
    Compare(Relation),
    /// a, b
    CompareToExec(Relation),
    /// word, holder, lane
    ReadLane,
    /// holder, word, lane
    WriteLane,
    /// data, base, index, offset
    Load,
    Store,
    /// data, base, offset, and perhaps an index; in the memory of each lane
    LoadPrivate,
    StorePrivate,
    /// data, base, offset, descriptor, and perhaps an index. The base counts the bytes of all lanes.
    LoadBuffer,
    StoreBuffer,
    /// data, slot, and perhaps an offset
    Reload,
    Spill,
    /// target
    Branch(Test),
    End,
    Return,
    /// saved, condition, target
    If,
    /// saved, saved by the `If`, target
    Else,
    /// left, condition, left before
    IfBreak,
    /// left, target
    Loop,
    /// saved
    EndRegion,
}

impl Alu {
    pub const LOGICAL: [Self; 8] =
        [Self::And, Self::Or, Self::Xor, Self::AndN2, Self::OrN2, Self::Nand, Self::Nor, Self::Xnor];

    pub fn apply(self, a: u64, b: u64) -> u64 {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndN2 => a & !b,
            Self::OrN2 => a | !b,
            Self::Nand => !(a & b),
            Self::Nor => !(a | b),
            Self::Xnor => !(a ^ b),
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((a & 0xffff_ffff) * (b & 0xffff_ffff)) >> 32,
            Self::ClearBit => a & !(1 << (b % 32)),
            Self::Mul24 => (a & 0xff_ffff) * (b & 0xff_ffff),
            Self::BitRange => ((1 << (a % 64)) - 1) << (b % 64),
            Self::ShiftLeft => b << (a % 32),
            Self::ShiftRight => b >> (a % 32),
        }
    }

    pub fn on_words(self, a: u32, b: u32) -> u32 {
        self.apply(a.into(), b.into()) as u32
    }
}

impl Relation {
    pub fn holds(self, a: u32, b: u32) -> bool {
        match self {
            Self::Less => a < b,
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::HasBit => a >> (b % 32) & 1 != 0,
        }
    }
}
