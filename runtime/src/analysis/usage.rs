//! The physical registers that a function uses.

use smallvec::{SmallVec, smallvec};

use crate::Machine;
use crate::ir::Body;
use crate::tables::{ClassId, PhysReg, RegMaskId, Tables};

/// What a function's instructions read, write and clobber. Virtual registers do not count.
pub struct RegisterUsage {
    tables: &'static Tables,
    /// A bit for each unit that an operand names, and one for each that it writes.
    words: SmallVec<[Word; 4]>,
    masks: SmallVec<[RegMaskId; 4]>,
}

#[derive(Clone, Copy, Default)]
struct Word {
    named: u64,
    written: u64,
}

impl RegisterUsage {
    /// The usage of a function as it is now.
    pub fn of(body: &Body) -> Self {
        let tables = body.tables();
        let words = smallvec![Word::default(); tables.unit_count().div_ceil(64)];
        let mut usage = Self { tables, words, masks: SmallVec::new() };
        let words = &mut usage.words[..];
        for inst in body.all_insts().filter(|&inst| !body.is_debug(inst)) {
            for operand in body.operands(inst) {
                if let Some(reg) = operand.phys() {
                    for unit in tables.units(reg) {
                        let (word, bit) = (&mut words[unit.index() / 64], unit.index() % 64);
                        word.named |= 1 << bit;
                        word.written |= u64::from(operand.is_def()) << bit;
                    }
                } else if let Some(mask) = operand.as_reg_mask().filter(|mask| !usage.masks.contains(mask)) {
                    usage.masks.push(mask);
                }
            }
        }
        usage
    }

    /// Whether an operand names any part of a register.
    pub fn uses(&self, reg: PhysReg) -> bool {
        self.any_unit(reg, |word| word.named)
    }

    /// Whether any part of a register is written, or clobbered by a call.
    pub fn destroys(&self, reg: PhysReg) -> bool {
        self.any_unit(reg, |word| word.written)
            || self.masks.iter().any(|&mask| !self.tables.mask_preserves(mask, reg))
    }

    /// The members of a class that are used.
    pub fn into_members(self, class: ClassId) -> impl Iterator<Item = PhysReg> {
        self.tables.members(class).iter().copied().filter(move |&reg| self.uses(reg))
    }

    /// The callee-saved registers that the function destroys.
    pub fn to_save(&self, body: &Body) -> SmallVec<[PhysReg; 16]> {
        Machine::of(body).callee_saved().iter().copied().filter(|&reg| self.destroys(reg)).collect()
    }

    fn any_unit(&self, reg: PhysReg, bits: impl Fn(Word) -> u64) -> bool {
        let mut units = self.tables.units(reg).iter().map(|unit| unit.index());
        units.any(|unit| bits(self.words[unit / 64]) >> (unit % 64) & 1 != 0)
    }
}
