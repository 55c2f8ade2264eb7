//! What a register or slot holds: stretches of bits, each named by where it was made.

use crate::ir::Inst;
use crate::tables::PhysReg;
use crate::verify::graph::Node;

/// Longer than any register or slot.
pub(super) const ALL_BITS: u32 = 1 << 30;

/// A physical cell, a virtual register or a spill slot, numbered in that order.
pub(super) type Cell = u32;

/// Where bits were made. In a loop, this means the latest time.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Origin {
    /// Nothing that a program can rely on.
    Undefined,
    /// What a write to a narrow register leaves in the rest of the wide one.
    Extension,
    /// A register that always reads the same.
    Constant(PhysReg),
    /// What the caller, or the unwinder at a landing pad, has put in a cell.
    Arrival(Node, Cell),
    /// What an instruction wrote to this operand.
    Result(Inst, u32),
    /// What a call left in a register that it does not preserve.
    Clobber(Inst),
    /// What the cell held at the end of whichever node came before this one.
    Merge(Node, Cell),
    /// The result of a PHI.
    Phi(Inst),
}

/// The `bits` bits from `start` are those of `origin` from `offset`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub start: u32,
    pub bits: u32,
    pub origin: Origin,
    pub offset: u32,
}

/// Some [`Pieces`], in ascending order. What lies between them is undefined.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents(u32, u32);

impl Contents {
    pub const UNDEFINED: Self = Self(0, 0);
}

#[derive(Default)]
pub(super) struct Pieces {
    all: Vec<Piece>,
}

impl Piece {
    /// What it has of the `bits` bits from `from`, moved so that those start at `to`.
    pub fn clip(self, from: u32, bits: u32, to: u32) -> Option<Self> {
        let (start, end) = (self.start.max(from), (self.start + self.bits).min(from + bits));
        (start < end).then(|| Self {
            start: start - from + to,
            bits: end - start,
            origin: self.origin,
            offset: self.offset + (start - self.start),
        })
    }
}

impl Pieces {
    pub fn clear(&mut self) {
        self.all.clear();
    }

    pub fn get(&self, contents: Contents) -> &[Piece] {
        &self.all[contents.0 as usize..contents.1 as usize]
    }

    pub fn whole(&mut self, origin: Origin) -> Contents {
        self.single(Piece { start: 0, bits: ALL_BITS, origin, offset: 0 })
    }

    #[inline]
    fn single(&mut self, piece: Piece) -> Contents {
        self.all.push(piece);
        Contents(self.all.len() as u32 - 1, self.all.len() as u32)
    }

    /// Puts together parts, each given as contents, first bit, length and new first bit, in ascending order.
    pub fn join(&mut self, parts: &[(Contents, u32, u32, u32)]) -> Contents {
        let first = self.all.len();
        for &(contents, from, bits, to) in parts {
            for index in contents.0..contents.1 {
                let Some(piece) = self.all[index as usize].clip(from, bits, to) else { continue };
                match self.all[first..].last_mut() {
                    Some(last)
                        if (last.origin, last.start + last.bits, last.offset + last.bits)
                            == (piece.origin, piece.start, piece.offset) =>
                    {
                        last.bits += piece.bits;
                    }
                    _ => self.all.push(piece),
                }
            }
        }
        Contents(first as u32, self.all.len() as u32)
    }

    #[inline]
    pub fn slice(&mut self, contents: Contents, from: u32, bits: u32) -> Contents {
        let &[only] = self.get(contents) else { return self.join(&[(contents, from, bits, 0)]) };
        only.clip(from, bits, 0).map_or(Contents::UNDEFINED, |piece| self.single(piece))
    }

    /// `old`, with the `bits` bits of `new` from `from` in place of those from `to`.
    pub fn splice(&mut self, old: Contents, new: Contents, from: u32, bits: u32, to: u32) -> Contents {
        self.join(&[(old, 0, to, 0), (new, from, bits, to), (old, to + bits, ALL_BITS, to + bits)])
    }
}
