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
    /// The register that it has so far.
    latest: Option<PhysReg>,
}

/// The destination and the source of each copy.
#[derive(Default)]
pub(super) struct Copies {
    /// By the index of a copy: its place in `sides`.
    places: Vec<u32>,
    /// The first belongs to no value, and stands for the copies that give no hint.
    sides: Vec<[Side; 2]>,
}

impl Copies {
    #[inline]
    fn at(&self, index: u32) -> [Side; 2] {
        self.sides[self.places[index as usize] as usize]
    }

    #[inline]
    fn at_mut(&mut self, index: u32) -> &mut [Side; 2] {
        &mut self.sides[self.places[index as usize] as usize]
    }
}

impl Run<'_> {
    /// Notes the two sides of each copy, and which pieces have hints. All pieces are still whole values.
    pub(super) fn survey_copies(&mut self) {
        let filler = Side { reg: AnyReg::Phys(PhysReg::default()), part: SubRegId::NONE, latest: None };
        let Copies { places, sides } = self.sides;
        places.resize(places.len().max(self.live.numbering().index_count()), 0);
        sides.clear();
        sides.reserve(self.live.copies.len() + 1);
        sides.push([filler; 2]);
        for (value, _) in self.body.noted_virt_regs().filter(|(_, notes)| notes.preferred.is_some()) {
            if let Some(piece) = self.pieces.whole_mut(value) {
                piece.has_preference = true;
            }
        }
        for &index in &self.live.copies {
            let sides = self.decode_copy(index).filter(|sides| sides[0].reg != sides[1].reg);
            self.sides.places[index as usize] = sides.map_or(0, |_| self.sides.sides.len() as u32);
            self.sides.sides.extend(sides);
            for (own, other) in sides.into_iter().flat_map(|[to, from]| [(to, from), (from, to)]) {
                let AnyReg::Virt(value) = own.reg else { continue };
                if self.live.whole(value).is_empty() {
                    continue;
                }
                let is_fixed = self.could_take_fixed(self.body.class(value), own, other);
                let Some(piece) = self.pieces.whole_mut(value) else { continue };
                piece.has_virtual_copies |= matches!(other.reg, AnyReg::Virt(_));
                piece.has_fixed_copies |= is_fixed;
            }
        }
    }

    /// The destination and the source of the copy with this index.
    #[inline]
    fn decode_copy(&self, index: u32) -> Option<[Side; 2]> {
        let inst = self.live.numbering().inst(index);
        let side = |operand: Operand| {
            Some(Side { reg: operand.reg()?, part: operand.sub_reg(), latest: operand.phys() })
        };
        match *self.body.operands(inst) {
            [to, _, from, part, ..] if self.body.opcode(inst) == OpcodeId::SUBREG_TO_REG => {
                let part = self.tables.compose(to.sub_reg(), part.as_sub_reg_index()?)?;
                Some([Side { part, ..side(to)? }, side(from)?])
            }
            [to, from, ..] => Some([side(to)?, side(from)?]),
            _ => None,
        }
    }

    /// The piece's copies, each with its own side and the other.
    #[inline(always)]
    pub(super) fn copies(&self, id: PieceId) -> impl Iterator<Item = (&Access, Side, Side)> {
        let value = AnyReg::Virt(self.pieces[id].value);
        let mut accesses = if self.pieces[id].has_copies() { self.pieces.accesses(id) } else { &[] }.iter();
        std::iter::from_fn(move || {
            loop {
                let access = accesses.next()?;
                if access.flags.contains(AccessFlags::COPY) {
                    match self.sides.at(access.index) {
                        [own, other] if own.reg == value => return Some((access, own, other)),
                        [other, own] if own.reg == value => return Some((access, own, other)),
                        _ => {}
                    }
                }
            }
        })
    }

    #[inline]
    pub(super) fn is_copied_to_or_from_fixed(&self, id: PieceId) -> bool {
        self.copies(id).any(|(_, own, other)| self.could_take_fixed(self.pieces[id].class, own, other))
    }

    /// Whether the other side of a copy is a fixed register, and not one of another bank.
    #[inline]
    fn could_take_fixed(&self, class: ClassId, own: Side, other: Side) -> bool {
        matches!(other.reg, AnyReg::Phys(reg) if self.around(reg, own.part, class).is_some())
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
        for (access, own, other) in self.copies(id) {
            let reg = other.latest.and_then(|reg| self.tables.sub_reg(reg, other.part));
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
        let value = self.pieces[id].value;
        self.values[value.index()].latest_reg = reg;
        if self.pieces[id].has_virtual_copies {
            for access in
                self.pieces.accesses(id).iter().filter(|access| access.flags.contains(AccessFlags::COPY))
            {
                for side in
                    self.sides.at_mut(access.index).iter_mut().filter(|side| side.reg == AnyReg::Virt(value))
                {
                    side.latest = reg;
                }
            }
        }
    }
}
