//! The registers that would make a piece's copies vanish.

use smallvec::SmallVec;

use super::Run;
use super::pieces::PieceId;
use crate::analysis::{Access, AccessFlags};
use crate::ir::{AnyReg, Operand};
use crate::tables::{ClassId, OpcodeId, PhysReg, SubRegId};

/// More different hints than this are not worth telling apart.
const MAX_HINTS: usize = 8;

/// Registers with what each would save, the best first.
pub(super) type Hints = SmallVec<[(PhysReg, f32); MAX_HINTS]>;

/// One side of a copy.
#[derive(Clone, Copy)]
pub(super) struct Side {
    pub reg: AnyReg,
    pub part: SubRegId,
}

impl Run<'_> {
    /// The destination and the source of the copy with this index.
    #[inline]
    pub(super) fn sides(&self, index: u32) -> Option<[Side; 2]> {
        let inst = self.live.numbering().inst(index);
        let side = |operand: Operand| Some(Side { reg: operand.reg()?, part: operand.sub_reg() });
        match *self.body.operands(inst) {
            [to, _, from, part, ..] if self.body.opcode(inst) == OpcodeId::SUBREG_TO_REG => {
                let part = self.tables.compose(to.sub_reg(), part.as_sub_reg_index()?)?;
                Some([Side { reg: to.reg()?, part }, side(from)?])
            }
            [to, from, ..] => Some([side(to)?, side(from)?]),
            _ => None,
        }
    }

    /// The piece's copies, each with its own side's number, its own side and the other.
    #[inline]
    pub(super) fn copies(&self, id: PieceId) -> impl Iterator<Item = (&Access, usize, Side, Side)> {
        let value = AnyReg::Virt(self.pieces[id].value);
        let accesses = if self.pieces[id].has_copies { self.pieces.accesses(id) } else { &[] };
        let copies = accesses.iter().filter(|access| access.flags.contains(AccessFlags::COPY));
        copies.filter_map(move |access| {
            let sides = self.sides(access.index)?;
            let own = sides.iter().position(|side| side.reg == value)?;
            Some((access, own, sides[own], sides[1 - own]))
        })
    }

    #[inline]
    pub(super) fn is_copied_to_or_from_fixed(&self, id: PieceId) -> bool {
        self.copies(id)
            .any(|(.., other)| matches!(other.reg, AnyReg::Phys(reg) if !self.machine.is_reserved(reg)))
    }

    /// The register that one side of a copy has so far.
    #[inline]
    fn reg_of(&self, index: u32, number: usize, side: Side) -> Option<PhysReg> {
        let reg = match side.reg {
            AnyReg::Phys(reg) => reg,
            AnyReg::Virt(value) if self.values[value.index()].is_split => {
                self.copy_regs[index as usize][number]?
            }
            AnyReg::Virt(value) => self.values[value.index()].latest_reg?,
        };
        self.tables.sub_reg(reg, side.part)
    }

    #[inline]
    fn around(&self, reg: PhysReg, part: SubRegId, class: ClassId) -> Option<PhysReg> {
        let whole = if part.is_none() { reg } else { self.tables.matching_super_reg(reg, part, class)? };
        self.machine.class(class).allocatable.contains(whole).then_some(whole)
    }

    #[inline]
    pub(super) fn hints(&self, id: PieceId) -> Hints {
        let piece = &self.pieces[id];
        let mut hints = Hints::new();
        let mut add = |reg: PhysReg, gain: f32| match hints.iter().position(|hint| hint.0 == reg) {
            Some(known) => hints[known].1 += gain,
            None if hints.len() < MAX_HINTS => hints.push((reg, gain)),
            None => {}
        };
        for (access, number, own, other) in self.copies(id) {
            let reg = self.reg_of(access.index, 1 - number, other).filter(|_| other.reg != own.reg);
            if let Some(reg) = reg.and_then(|reg| self.around(reg, own.part, piece.class)) {
                add(reg, self.blocks.cost_at(self.live.numbering(), access.index));
            }
        }
        let preferred = match self.body.virt_reg_notes(piece.value).preferred {
            Some(AnyReg::Phys(reg)) => Some(reg),
            Some(AnyReg::Virt(value)) => self.values[value.index()].latest_reg,
            None => None,
        };
        for reg in [piece.hint, preferred].into_iter().flatten() {
            if let Some(reg) = self.around(reg, SubRegId::NONE, piece.class) {
                add(reg, 0.0);
            }
        }
        if hints.len() > 1 {
            hints.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
        hints
    }

    /// Lets the other sides of a piece's copies know its register.
    #[inline]
    pub(super) fn announce(&mut self, id: PieceId, reg: Option<PhysReg>) {
        let value = &mut self.values[self.pieces[id].value.index()];
        value.latest_reg = reg;
        if value.is_split {
            let mut copy_regs = std::mem::take(self.copy_regs);
            self.copies(id).for_each(|(access, number, ..)| copy_regs[access.index as usize][number] = reg);
            *self.copy_regs = copy_regs;
        }
    }
}
