//! What an instruction does to values: move them, or make new ones.

use crate::Machine;
use crate::ir::{Body, Inst, InstMarks, Operand, SlotKind, StackSlot};
use crate::tables::rules::TemplateOperand;
use crate::tables::{InstFlags, OpcodeId, SubRegId};

#[derive(Clone, Copy)]
pub(super) enum Role {
    /// A debug instruction.
    Ignored,
    Phi,
    /// A copy, or a generic instruction that builds a tuple, takes one apart or leaves one undefined.
    Copy,
    /// It only tells of liveness.
    Kill,
    /// A plain spill or reload of this part of the operand with this index.
    Transfer(SlotAccess, usize, SubRegId),
    /// Anything else. Its results are new values.
    Computation,
}

/// The bits of a spill slot that an instruction touches.
#[derive(Clone, Copy)]
pub(super) struct SlotAccess {
    pub slot: StackSlot,
    /// The index of the operand that names the slot.
    pub operand: usize,
    pub start: u32,
    pub bits: u32,
    pub loads: bool,
    pub stores: bool,
}

/// Keeps sums of bit positions from overflowing.
const MAX_SLOT_BYTES: u64 = 1 << 20;

impl SlotAccess {
    /// As the instruction's marks and notes state it.
    #[inline(always)]
    pub fn of(body: &Body, inst: Inst) -> Option<Self> {
        let marks = body.marks(inst) & (InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL);
        if marks.is_empty() { None } else { Self::marked(body, inst, marks) }
    }

    fn marked(body: &Body, inst: Inst, marks: InstMarks) -> Option<Self> {
        let (loads, stores) =
            (marks.contains(InstMarks::LOADS_SPILL), marks.contains(InstMarks::STORES_SPILL));
        let mut operands = body.operands(inst).iter().enumerate();
        let (operand, slot) = operands.find_map(|(index, operand)| Some((index, operand.as_slot()?)))?;
        let whole = (0, body.frame[slot].size.min(MAX_SLOT_BYTES) as u32);
        let (offset, bytes) = body.notes(inst).slot_part.map_or(whole, |part| (part.0.into(), part.1.into()));
        let access = Self { slot, operand, start: 8 * offset, bits: 8 * bytes, loads, stores };
        (body.frame[slot].kind == SlotKind::Spill).then_some(access)
    }
}

impl Role {
    pub fn of(body: &Body, machine: &Machine, inst: Inst) -> Self {
        let is_mask_copy = |opcode| {
            let is_free = |it: &Operand| it.phys().is_none_or(|reg| !machine.is_reserved(reg));
            machine.execution_mask().is_some_and(|mask| mask.mov_term == Some(opcode))
                && matches!(body.operands(inst), [to, from, ..] if is_free(to) && from.is_reg())
        };
        match body.opcode(inst) {
            OpcodeId::PHI => Self::Phi,
            OpcodeId::KILL => Self::Kill,
            OpcodeId::COPY
            | OpcodeId::EXTRACT_SUBREG
            | OpcodeId::INSERT_SUBREG
            | OpcodeId::SUBREG_TO_REG
            | OpcodeId::REG_SEQUENCE
            | OpcodeId::IMPLICIT_DEF
            | OpcodeId::INIT_UNDEF => Self::Copy,
            _ if body.is_debug(inst) => Self::Ignored,
            opcode if is_mask_copy(opcode) => Self::Copy,
            _ => SlotAccess::of(body, inst)
                .and_then(|it| transfer(body, machine, inst, it))
                .unwrap_or(Self::Computation),
        }
    }
}

/// Matches an instruction against the target's spill rules. Its offset and width come from there, not from its notes.
fn transfer(body: &Body, machine: &Machine, inst: Inst, stated: SlotAccess) -> Option<Role> {
    let (tables, operands) = (body.tables(), body.operands(inst));
    let rules = || machine.applying(tables.rules().spills);
    rules().find_map(|rule| {
        let template = if stated.loads { rule.load } else { rule.store };
        let is_first_for_class =
            || rules().find(|it| it.class == rule.class).is_some_and(|it| std::ptr::eq(it, rule));
        if template.opcode != body.opcode(inst) || stated.loads == stated.stores || !is_first_for_class() {
            return None;
        }
        let (mut value, mut start) = (None, 0);
        for (index, (&hole, operand)) in template.operands.iter().zip(operands).enumerate() {
            match hole {
                TemplateOperand::Given(_) if operand.is_reg() => {
                    _ = value.get_or_insert((index, SubRegId::NONE))
                }
                TemplateOperand::Around(_, part) if operand.is_reg() => {
                    _ = value.get_or_insert((index, part))
                }
                TemplateOperand::Offset => start = 8 * u32::from(u16::try_from(operand.as_imm()?).ok()?),
                TemplateOperand::Imm(wanted) if operand.as_imm() == Some(wanted) => {}
                TemplateOperand::Reg(wanted) if operand.phys() == Some(wanted) => {}
                TemplateOperand::NoReg if *operand == Operand::NO_REG => {}
                TemplateOperand::Slot if index == stated.operand => {}
                TemplateOperand::StackPointer => {}
                _ => return None,
            }
        }
        let bits = 8 * tables.class_size(rule.class, machine.hw_mode()).spill_bytes;
        value.map(|(index, part)| Role::Transfer(SlotAccess { start, bits, ..stated }, index, part))
    })
}

/// Whether leaving the instruction out, or adding it, changes nothing but the registers and slots that it writes.
pub(super) fn has_no_effect(body: &Body, inst: Inst) -> bool {
    let (flags, opcode) = (body.inst_flags(inst), body.opcode(inst));
    let stores = flags.contains(InstFlags::MAY_STORE) && SlotAccess::of(body, inst).is_none();
    let acts = flags.contains(InstFlags::SIDE_EFFECTS) && !flags.contains(InstFlags::REMATERIALIZABLE);
    let is_generic = opcode.index() < OpcodeId::GENERIC_COUNT;
    opcode == OpcodeId::FAKE_USE
        || !(stores || acts || is_generic || flags.intersects(InstFlags::CALL | InstFlags::TERMINATOR))
}

/// Whether the instruction gives the same results from the same operands, wherever it stands.
pub(super) fn is_repeatable(body: &Body, inst: Inst) -> bool {
    let is_stable = body.marks(inst).intersects(InstMarks::INVARIANT_LOAD | InstMarks::LOADS_SPILL);
    has_no_effect(body, inst) && (is_stable || !body.inst_flags(inst).contains(InstFlags::MAY_LOAD))
}
