//! Carries out the actions of a calling convention.

use smallvec::SmallVec;

use super::types::{Layout, Type};
use crate::Machine;
use crate::tables::PhysReg;
use crate::tables::rules::{Action, CallRule, Test, ValueKind, ValueType};

/// A value, and where it goes.
#[derive(Clone)]
pub(super) struct Placed {
    pub layout: Layout,
    /// If the value stays in memory, the layout of its address, which the pieces are then of.
    pub address: Option<Box<Layout>>,
    pub pieces: SmallVec<[Piece; 2]>,
}

/// Some bytes of a value that go to one place.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub offset: u32,
    /// The type as which it was cut from the value.
    pub cut: ValueType,
    /// The type to which it is extended.
    pub promoted: Option<ValueType>,
    /// The type that it has in its place.
    pub ty: ValueType,
    pub location: Location,
}

#[derive(Clone, Copy)]
pub(super) enum Location {
    Reg(PhysReg),
    /// An offset from the stack pointer at the call.
    Stack(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Named,
    Variadic,
    ResultAddress,
}

/// Places the values of one list in turn.
pub(super) struct Assigner<'a> {
    machine: &'a Machine,
    rule: &'static CallRule,
    actions: &'static [Action],
    is_variadic: bool,
    used: SmallVec<[PhysReg; 32]>,
    /// The size and the alignment of what is on the stack so far.
    stack: (u32, u32),
    pieces: SmallVec<[Piece; 2]>,
    is_indirect: bool,
}

/// What an action is asked to place.
#[derive(Clone, Copy)]
struct Subject<'a> {
    layout: &'a Layout,
    role: Role,
    /// Whether this is the value as a whole, which may also be a piece.
    is_whole: bool,
    /// Without a location as yet.
    piece: Option<Piece>,
}

impl Placed {
    pub fn nowhere(layout: Layout) -> Self {
        Self { layout, address: None, pieces: SmallVec::new() }
    }

    pub fn is_in_registers(&self) -> bool {
        self.address.is_none() && self.pieces.iter().all(|piece| matches!(piece.location, Location::Reg(_)))
    }
}

impl Piece {
    fn new(offset: u32, ty: ValueType) -> Self {
        Self { offset, cut: ty, promoted: None, ty, location: Location::Stack(0) }
    }
}

fn each_part(layout: &Layout) -> impl Iterator<Item = Piece> {
    layout.parts.iter().map(|part| Piece::new(part.offset, part.ty))
}

impl<'a> Assigner<'a> {
    pub fn new(
        machine: &'a Machine,
        rule: &'static CallRule,
        actions: &'static [Action],
        is_variadic: bool,
        reserved: u32,
    ) -> Self {
        let (used, pieces) = (SmallVec::new(), SmallVec::new());
        Self { machine, rule, actions, is_variadic, used, stack: (reserved, 1), pieces, is_indirect: false }
    }

    pub fn stack(&self) -> (u32, u32) {
        self.stack
    }

    pub fn place(&mut self, layout: Layout, role: Role) -> Option<Placed> {
        if layout.parts.is_empty() {
            return Some(Placed::nowhere(layout));
        }
        let piece = each_part(&layout).next().filter(|piece| Some(piece.ty) == layout.scalar);
        let mut whole = Subject { layout: &layout, role, is_whole: true, piece };
        let is_placed = self.run(self.actions, &mut whole)
            || piece.is_none() && self.all(self.actions, whole, each_part(&layout));
        let mut address = None;
        if std::mem::take(&mut self.is_indirect) {
            let layout =
                address.insert(Box::new(Layout::with_rule(self.machine, self.rule, &Type::Pointer).ok()?));
            self.all(self.actions, Subject { layout, ..whole }, each_part(layout)).then_some(())?;
        }
        is_placed.then(|| Placed { layout, address, pieces: std::mem::take(&mut self.pieces) })
    }

    /// Places all of the pieces, or none.
    fn all(
        &mut self,
        actions: &[Action],
        whole: Subject<'_>,
        mut pieces: impl Iterator<Item = Piece>,
    ) -> bool {
        let (used, stack, placed) = (self.used.len(), self.stack, self.pieces.len());
        let fits = pieces
            .all(|piece| self.run(actions, &mut Subject { is_whole: false, piece: Some(piece), ..whole }));
        if !fits {
            self.used.truncate(used);
            self.pieces.truncate(placed);
            self.stack = stack;
        }
        fits
    }

    fn run(&mut self, actions: &[Action], subject: &mut Subject<'_>) -> bool {
        actions.iter().any(|action| self.act(action, subject))
    }

    fn act(&mut self, action: &Action, subject: &mut Subject<'_>) -> bool {
        let layout = subject.layout;
        match (action, &mut subject.piece) {
            (Action::If(test, actions), _) => return self.holds(test, subject) && self.run(actions, subject),
            (&Action::AlignRegs(regs, count), _) => {
                let first = self.first_free(regs).unwrap_or(regs.len());
                self.used
                    .extend_from_slice(&regs[first..first.next_multiple_of(count as usize).min(regs.len())]);
            }
            (&Action::ToReg(regs, shadows), &mut Some(piece)) => {
                let Some(index) = self.first_free(regs) else { return false };
                self.used.extend([regs[index]].into_iter().chain(shadows.get(index).copied()));
                self.pieces.push(Piece { location: Location::Reg(regs[index]), ..piece });
                return true;
            }
            (&Action::ToStack(size, alignment), &mut Some(piece)) => {
                let own = piece.ty.bytes.next_power_of_two().min(self.machine.stack_alignment());
                let start =
                    self.take_stack(size.max(piece.ty.bytes), if alignment == 0 { own } else { alignment });
                self.pieces.push(Piece { location: Location::Stack(start), ..piece });
                return true;
            }
            (&Action::Promote(ty), Some(piece))
                if piece.ty.kind == ValueKind::Integer && piece.ty.bytes < ty.bytes =>
            {
                // The bits above a field of a struct are padding.
                piece.promoted = layout.scalar.map(|_| ty);
                piece.ty = ty;
            }
            (&Action::Convert(ty), Some(piece)) => piece.ty = ty,
            _ if !subject.is_whole => {}
            (&Action::ByValue(size, alignment), _) => {
                let size = layout.size.max(size).next_multiple_of(alignment.max(1));
                let start = self.take_stack(size, layout.alignment.max(alignment));
                let on_stack =
                    |piece: Piece| Piece { location: Location::Stack(start + piece.offset), ..piece };
                self.pieces.extend(each_part(layout).map(on_stack));
                return true;
            }
            (Action::Indirect(_), _) => {
                self.is_indirect = true;
                return true;
            }
            (&Action::Words(word, float, each), _) => {
                let words = (0..layout.size).step_by(word.bytes as usize).map(|offset| {
                    let parts = &layout.parts[layout.parts_in(offset, word.bytes)];
                    let has_integer = parts.iter().any(|part| part.ty.kind == ValueKind::Integer);
                    Piece::new(offset, if has_integer { word } else { float })
                });
                return self.all(each, *subject, words);
            }
            (&Action::Fields(count, each), _) => {
                return layout.scalar.is_none()
                    && layout.parts.len() <= count as usize
                    && layout.parts.iter().any(|part| part.ty.kind != ValueKind::Integer)
                    && layout.parts.iter().all(|part| !part.is_pointer)
                    && self.all(each, *subject, each_part(layout));
            }
            _ => {}
        }
        false
    }

    fn holds(&self, test: &Test, subject: &Subject<'_>) -> bool {
        let Subject { layout, role, is_whole, piece } = *subject;
        match *test {
            Test::Always => true,
            Test::Type(types) => {
                piece.map(|piece| piece.ty).or(layout.scalar).is_some_and(|ty| types.contains(&ty))
            }
            Test::FirstPart => piece.is_some_and(|piece| piece.offset == 0 && piece.cut.bytes < layout.size),
            Test::ResultAddress => role == Role::ResultAddress,
            Test::VariadicFunction(wanted) => self.is_variadic == wanted,
            Test::VariadicArgument => role == Role::Variadic,
            Test::Aggregate => is_whole && layout.scalar.is_none(),
            Test::LargerThan(bytes) => layout.size > bytes,
            Test::AlignedTo(bytes) => layout.alignment >= bytes,
        }
    }

    fn first_free(&self, regs: &[PhysReg]) -> Option<usize> {
        let tables = self.machine.tables();
        let is_used =
            |reg| self.used.contains(&reg) || self.used.iter().any(|&used| tables.overlaps(used, reg));
        regs.iter().position(|&reg| !is_used(reg))
    }

    fn take_stack(&mut self, size: u32, alignment: u32) -> u32 {
        let start = self.stack.0.next_multiple_of(alignment);
        self.stack = (start + size, self.stack.1.max(alignment));
        start
    }
}
