//! Sets of virtual registers that have been joined.

use crate::ir::{Operand, OperandFlags};
use crate::tables::{SubRegId, Tables, VirtReg};

/// A register as a part of the one that stands for its set.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) struct Place {
    pub root: VirtReg,
    pub part: SubRegId,
}

impl Place {
    #[inline]
    pub fn whole(root: VirtReg) -> Self {
        Self { root, part: SubRegId::NONE }
    }

    /// The place of a part of this one.
    #[inline]
    pub fn inner(self, tables: &Tables, part: SubRegId) -> Option<Self> {
        Some(Self { root: self.root, part: tables.compose(self.part, part)? })
    }

    /// An operand of the register that lies here, as one of the root. A write of the whole register
    /// keeps nothing of the root.
    #[inline]
    pub fn rename(self, tables: &Tables, mut operand: Operand) -> Operand {
        operand.set_reg(self.root);
        if self.part.is_some() {
            if operand.is_def() && operand.sub_reg().is_none() {
                operand.set(OperandFlags::UNDEF, true);
            }
            let part = tables.compose(self.part, operand.sub_reg());
            operand.set_sub_reg(part.expect("a joint class has the parts of its parts"));
        }
        operand.without(OperandFlags::LAST)
    }
}

#[derive(Clone, Copy)]
struct Member {
    parent: VirtReg,
    part: SubRegId,
    is_joined: bool,
}

#[derive(Default)]
pub(super) struct Sets {
    members: Vec<Member>,
    path: Vec<VirtReg>,
}

fn alone(index: usize) -> Member {
    Member { parent: VirtReg::new(index), part: SubRegId::NONE, is_joined: false }
}

impl Sets {
    pub fn reset(&mut self, reg_count: usize) {
        self.members.clear();
        self.members.extend((0..reg_count).map(alone));
    }

    /// Makes room for a register that the pass has added.
    pub fn add_member(&mut self) {
        self.members.push(alone(self.members.len()));
    }

    /// Whether a register shares its set with others.
    #[inline]
    pub fn is_joined(&self, reg: VirtReg) -> bool {
        self.members[reg.index()].is_joined
    }

    /// Has a register's operands renamed, and so stripped of their kill flags, though it stays alone.
    #[inline]
    pub fn touch(&mut self, reg: VirtReg) {
        self.members[reg.index()].is_joined = true;
    }

    /// Makes the set of `guest.root` the part `guest.part` of the set of `host`.
    #[inline]
    pub fn join(&mut self, host: VirtReg, guest: Place) {
        self.members[host.index()].is_joined = true;
        self.members[guest.root.index()] = Member { parent: host, part: guest.part, is_joined: true };
    }

    #[inline(always)]
    pub fn find(&mut self, tables: &Tables, reg: VirtReg) -> Place {
        let Member { parent, part, .. } = self.members[reg.index()];
        if self.members[parent.index()].parent == parent {
            Place { root: parent, part }
        } else {
            self.shorten(tables, reg)
        }
    }

    fn shorten(&mut self, tables: &Tables, mut reg: VirtReg) -> Place {
        while self.members[reg.index()].parent != reg {
            self.path.push(reg);
            reg = self.members[reg.index()].parent;
        }
        let mut place = Place::whole(reg);
        while let Some(reg) = self.path.pop() {
            let member = &mut self.members[reg.index()];
            place = place.inner(tables, member.part).expect("a joint class has the parts of its parts");
            (member.parent, member.part) = (place.root, place.part);
        }
        place
    }
}
