//! Which operands of an old and a new instruction correspond, if the two do the same.

use smallvec::SmallVec;

use super::Setting;
use super::contents::ALL_BITS;
use super::roles::SlotAccess;
use crate::ir::{Body, Inst, Operand, OperandValue};
use crate::tables::rules::{Rewrite, RewriteKind, TemplateOperand};
use crate::tables::{OpcodeId, SubRegId};

/// Enough to commute, take a three-address form, commute again and fold.
const MAX_REWRITES: usize = 4;

/// The first `bits` bits of the old operand are those of the new one's `part`.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub old: usize,
    pub new: usize,
    pub part: SubRegId,
    pub bits: u32,
}

pub(super) type Links = SmallVec<[Link; 8]>;

/// An instruction of the function before the pass, and one of the function after it.
pub(super) struct Pair<'a> {
    pub setting: &'a Setting<'a>,
    pub old: Inst,
    pub new: Inst,
}

/// What rules can make of the old instruction.
#[derive(PartialEq)]
struct Form {
    opcode: OpcodeId,
    items: SmallVec<[Item; 12]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Item {
    /// An old operand, as this part of the new one.
    Old(usize, SubRegId),
    Fixed(Operand),
    Slot {
        loaded: Option<usize>,
        stored: Option<usize>,
        bits: u32,
    },
    Offset,
}

impl Pair<'_> {
    #[inline(always)]
    fn operands(&self) -> (&[Operand], &[Operand]) {
        (self.setting.before.operands(self.old), self.setting.after.operands(self.new))
    }

    /// The links if the instruction has its old form, perhaps with more implicit operands.
    pub fn unchanged(&self) -> Option<Links> {
        let (Setting { before, after, .. }, (old, new)) = (self.setting, self.operands());
        let members = |body: &Body, inst| -> Vec<_> {
            body.bundle_members(inst).iter().map(|it| (body.opcode(it.inst), it.operands.clone())).collect()
        };
        let is_same = before.opcode(self.old) == after.opcode(self.new)
            && new.get(old.len()..)?.iter().all(|operand| operand.is_implicit())
            && (before.opcode(self.old) != OpcodeId::BUNDLE
                || members(before, self.old) == members(after, self.new));
        let mut links = Links::new();
        (is_same && (0..old.len()).all(|it| self.link(it, it, SubRegId::NONE, &mut links))).then_some(links)
    }

    /// The links for each way in which the target's rules lead from the old instruction to the new one.
    pub fn rewritten(&self) -> Vec<Links> {
        let Setting { before, machine, .. } = *self.setting;
        let (tables, opcode) = (before.tables(), before.opcode(self.old));
        if opcode.index() < OpcodeId::GENERIC_COUNT {
            return Vec::new();
        }
        let items = (0..tables.inst(opcode).num_operands()).map(|index| Item::Old(index, SubRegId::NONE));
        let mut forms = vec![Form { opcode, items: items.collect() }];
        let mut start = 0;
        for _ in 0..MAX_REWRITES {
            let end = forms.len();
            for index in start..end {
                for rule in tables.rules().rewrites(forms[index].opcode).filter(|it| machine.holds(it.when)) {
                    let form = self.apply(&forms[index], rule.rule).filter(|form| !forms.contains(form));
                    forms.extend(form);
                }
            }
            start = end;
        }
        forms.iter().filter_map(|form| self.fit(form)).collect()
    }

    fn apply(&self, form: &Form, rewrite: Rewrite) -> Option<Form> {
        let (machine, old) = (self.setting.machine, self.operands().0);
        let item = |index: u8| form.items.get(usize::from(index)).copied();
        let imm = |index| match item(index)? {
            Item::Old(index, _) => old[index].as_imm(),
            Item::Fixed(operand) => operand.as_imm(),
            _ => None,
        };
        let plain = |index| match item(index)? {
            Item::Old(index, SubRegId::NONE) if old[index].is_reg() => Some(index),
            _ => None,
        };
        if rewrite.shape.required.iter().any(|&(index, value)| imm(index) != Some(value)) {
            return None;
        }
        let slot = || {
            let (loaded, stored, access) = match rewrite.shape.kind {
                RewriteKind::FoldLoad(access) => (Some(plain(access.operand)?), None, access),
                RewriteKind::FoldStore(access) => (None, Some(plain(access.operand)?), access),
                RewriteKind::FoldLoadAndStore(access) => {
                    let mut sources = machine.tables().operands(form.opcode).iter();
                    let tied = sources.position(|it| it.tied_to() == Some(access.operand.into()))?;
                    (Some(plain(tied as u8)?), Some(plain(access.operand)?), access)
                }
                _ => return None,
            };
            Some(Item::Slot { loaded, stored, bits: 8 * u32::from(access.bytes) })
        };
        let items = rewrite.shape.operands.iter().map(|&hole| match hole {
            TemplateOperand::Given(index) => item(index),
            TemplateOperand::Around(index, part) => Some(Item::Old(plain(index)?, part)),
            TemplateOperand::Imm(value) => Some(Item::Fixed(Operand::imm(value))),
            TemplateOperand::Reg(reg) => Some(Item::Fixed(Operand::read(reg))),
            TemplateOperand::NoReg => Some(Item::Fixed(Operand::NO_REG)),
            TemplateOperand::Slot => slot(),
            TemplateOperand::Part(..)
            | TemplateOperand::Sum(..)
            | TemplateOperand::Product(..)
            | TemplateOperand::Named(..)
            | TemplateOperand::Bits(..) => None,
            TemplateOperand::Offset => Some(Item::Offset),
            TemplateOperand::StackPointer => {
                Some(Item::Fixed(machine.stack_pointer().map_or(Operand::NO_REG, Operand::read)))
            }
        });
        Some(Form { opcode: rewrite.to, items: items.collect::<Option<_>>()? })
    }

    fn fit(&self, form: &Form) -> Option<Links> {
        let (Setting { before, after, .. }, (old, new)) = (self.setting, self.operands());
        if form.opcode != after.opcode(self.new) || new.len() < form.items.len() {
            return None;
        }
        let (mut links, access) = (Links::new(), SlotAccess::of(after, self.new));
        for (index, &item) in form.items.iter().enumerate() {
            let fits = match item {
                // A result that the new form also names as a source is read as undefined.
                Item::Old(from, _) if old[from].is_def() && new[index].is_use() => true,
                Item::Old(from, part) => self.link(from, index, part, &mut links),
                Item::Fixed(operand) => operand.value() == new[index].value(),
                Item::Offset => new[index].as_imm() == Some(i64::from(access?.start / 8)),
                Item::Slot { loaded, stored, bits } => {
                    let ends = loaded.into_iter().chain(stored);
                    links.extend(ends.map(|old| Link { old, new: index, part: SubRegId::NONE, bits }));
                    let access = access?;
                    (access.operand, access.loads, access.stores)
                        == (index, loaded.is_some(), stored.is_some())
                        && access.bits >= bits
                }
            };
            fits.then_some(())?;
        }

        // An implicit result may go, since its readers are checked, and so may what the old opcode itself reads.
        let (tables, opcode) = (before.tables(), before.opcode(self.old));
        let mut next = form.items.len();
        for (from, operand) in old.iter().enumerate().skip(tables.inst(opcode).num_operands()) {
            let is_listed = |reg| tables.implicit_uses(opcode).iter().any(|&it| tables.overlaps(it, reg));
            match (next..new.len()).find(|&to| self.link(from, to, SubRegId::NONE, &mut links)) {
                Some(to) => next = to + 1,
                None if operand.is_def()
                    || form.opcode != opcode && operand.phys().is_some_and(is_listed) => {}
                None => return None,
            }
        }
        Some(links)
    }

    /// Whether a new operand can stand for an old one. If they carry a value, that adds a link.
    #[inline(always)]
    fn link(&self, from: usize, to: usize, part: SubRegId, links: &mut Links) -> bool {
        let (Setting { before, after, .. }, (old, new)) = (self.setting, self.operands());
        let (old, new) = (old[from], new[to]);
        let accesses = |body, inst, index| {
            SlotAccess::of(body, inst).filter(|it| it.operand == index).map(|it| (it.loads, it.stores))
        };
        let is_described = || {
            before
                .tables()
                .operand_class(before.opcode(self.old), from, self.setting.machine.hw_mode())
                .is_some()
        };
        let carries_value = match (old.value(), new.value()) {
            (OperandValue::Virt(_), _) => new.is_reg() && old.is_def() == new.is_def(),
            // A source that the opcode does not fix may be read from a copy.
            (OperandValue::Phys(_), _) if old.is_use() && (old.is_tied() || is_described()) => new.is_use(),
            (OperandValue::Phys(reg), OperandValue::Phys(other)) => {
                before.tables().sub_reg(other, part) == Some(reg) && old.is_def() == new.is_def()
            }
            (OperandValue::Slot(_), OperandValue::Slot(_)) if accesses(before, self.old, from).is_some() => {
                accesses(before, self.old, from) == accesses(after, self.new, to)
            }
            (OperandValue::Symbol(old), OperandValue::Symbol(new))
            | (OperandValue::Opaque(old), OperandValue::Opaque(new)) => {
                return before.text(old) == after.text(new);
            }
            (old, new) => return old == new,
        };
        if carries_value {
            links.push(Link { old: from, new: to, part, bits: ALL_BITS });
        }
        carries_value
    }
}
