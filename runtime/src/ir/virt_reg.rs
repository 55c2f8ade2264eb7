//! Virtual registers.

use super::{AnyReg, Body, Text};
use crate::tables::{ClassId, LaneMask, SubRegId, VirtReg};

/// What few virtual registers have.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct VirtRegNotes {
    /// The register that it should preferably share.
    pub preferred: Option<AnyReg>,
    /// Its name in MIR text, if it is not a number.
    pub name: Text,
    /// Its low-level type in MIR text, such as `s32`.
    pub value_type: Text,
    /// Its target flags in MIR text.
    pub flags: Text,
}

#[derive(Clone, Default)]
pub(super) struct VirtRegs {
    classes: Vec<ClassId>,
    /// Ends at the last register that has any.
    notes: Vec<VirtRegNotes>,
}

impl VirtRegs {
    pub fn clear(&mut self) {
        self.classes.clear();
        self.notes.clear();
    }
}

impl Body {
    /// Adds a virtual register.
    #[inline]
    pub fn new_virt_reg(&mut self, class: ClassId) -> VirtReg {
        self.code_changes += 1;
        self.virt_regs.classes.push(class);
        VirtReg::new(self.virt_regs.classes.len() - 1)
    }

    /// Adds a virtual register with the class and flags of another.
    #[inline]
    pub fn new_virt_reg_like(&mut self, model: VirtReg) -> VirtReg {
        let reg = self.new_virt_reg(self.class(model));
        let flags = self.virt_reg_notes(model).flags;
        if !flags.is_none() {
            self.set_virt_reg_notes(reg, VirtRegNotes { flags, ..VirtRegNotes::default() });
        }
        reg
    }

    /// One more than the highest virtual register's index. Some may be unused.
    #[inline]
    pub fn virt_reg_count(&self) -> usize {
        self.virt_regs.classes.len()
    }

    /// The class of each virtual register, by index.
    #[inline]
    pub fn classes(&self) -> &[ClassId] {
        &self.virt_regs.classes
    }

    /// The class of a virtual register.
    #[inline]
    pub fn class(&self, reg: VirtReg) -> ClassId {
        self.virt_regs.classes[reg.index()]
    }

    /// Changes the class of a virtual register.
    #[inline]
    pub fn set_class(&mut self, reg: VirtReg, class: ClassId) {
        self.code_changes += 1;
        self.virt_regs.classes[reg.index()] = class;
    }

    /// The largest sub-class of `class` whose members have their `part` in `wanted`.
    #[inline]
    pub fn constrained_class(&self, class: ClassId, part: SubRegId, wanted: ClassId) -> Option<ClassId> {
        if part == SubRegId::NONE {
            self.tables().common_sub_class(class, wanted)
        } else {
            self.tables().matching_super_class(class, wanted, part)
        }
    }

    /// The lanes of a virtual register that an index names; with `NONE`, all that it has.
    #[inline]
    pub fn lanes(&self, reg: VirtReg, part: SubRegId) -> LaneMask {
        let tables = self.tables();
        if part != SubRegId::NONE {
            return tables.lanes(part);
        }
        let lanes = tables.class(self.class(reg)).lanes;
        if lanes.is_empty() { LaneMask::ALL } else { lanes }
    }

    /// A virtual register's preference, name and the like.
    #[inline]
    pub fn virt_reg_notes(&self, reg: VirtReg) -> VirtRegNotes {
        self.virt_regs.notes.get(reg.index()).copied().unwrap_or_default()
    }

    /// The registers that may have notes; the others have none.
    pub fn noted_virt_regs(&self) -> impl Iterator<Item = (VirtReg, &VirtRegNotes)> {
        self.virt_regs.notes.iter().enumerate().map(|(index, notes)| (VirtReg::new(index), notes))
    }

    /// Replaces a virtual register's notes.
    pub fn set_virt_reg_notes(&mut self, reg: VirtReg, notes: VirtRegNotes) {
        let all = &mut self.virt_regs.notes;
        if all.len() <= reg.index() {
            all.resize(reg.index() + 1, VirtRegNotes::default());
        }
        all[reg.index()] = notes;
    }

    /// Forgets the virtual registers, once no instruction names any.
    pub fn clear_virt_regs(&mut self) {
        self.code_changes += 1;
        self.virt_regs.clear();
        self.arguments.iter_mut().for_each(|argument| argument.1 = None);
    }
}
