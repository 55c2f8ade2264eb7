//! What the greedy allocator decided, for reports.

use std::sync::Arc;

use crate::analysis::{LiveIntervals, Point};
use crate::tables::{PhysReg, VirtReg};

/// One run of the greedy allocator on one function. Registers and points are those of its input.
pub struct Decisions {
    /// The liveness of the input.
    pub live: Arc<LiveIntervals>,
    /// Where values are in registers, sorted by value and then by start. Wherever else a value is live,
    /// it is in its slot or is computed again when needed.
    pub stays: Vec<Stay>,
    /// The code that was added, in the order of its points.
    pub additions: Vec<Addition>,
}

/// Points during which a value is in one register.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Stay {
    /// The value.
    pub value: VirtReg,
    /// The first point.
    pub start: Point,
    /// The point after the last.
    pub end: Point,
    /// The register.
    pub reg: PhysReg,
}

/// Code that moves a value.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Addition {
    /// The value.
    pub value: VirtReg,
    /// The code stands before the instruction or boundary with this index, or is folded into it.
    pub index: u32,
    /// What the code does.
    pub kind: AdditionKind,
    /// Why the value does not stay in one register.
    pub reason: SplitReason,
}

/// What an [`Addition`] does.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AdditionKind {
    /// It stores the value.
    Spill,
    /// It loads the value.
    Reload,
    /// The instruction itself writes the slot.
    FoldedSpill,
    /// The instruction itself reads the slot.
    FoldedReload,
    /// It computes the value again.
    Rematerialization,
    /// It moves the value to another register.
    Copy,
}

/// Why a value does not stay in one register.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum SplitReason {
    /// Every register of its class holds something that is dearer to move, somewhere in its range.
    #[default]
    Pressure,
    /// It lives across a call, and no register that the call preserves is to be had.
    Call,
    /// It lost its register to this value.
    EvictedBy(VirtReg),
    /// Moving it costs less than saving one more callee-saved register.
    CalleeSavedCost,
    /// Moving it costs less than the copies to and from the register that it would like.
    Hint,
    /// It lives in several blocks, and the fast allocator keeps such values in their slots.
    CrossesBlocks,
}
