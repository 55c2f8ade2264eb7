//! Instructions and their operands.

use std::ops::Range;

use super::bundle::BundleMember;
use super::{Body, Inst, Operand, OperandFlags, Text};
use crate::tables::{InstFlags, OpcodeId};

bitflags::bitflags! {
    /// What is true of one instruction, beyond what its opcode says.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct InstMarks: u16 {
        /// It reads the spill slot among its operands.
        const LOADS_SPILL = 1;
        /// It writes the spill slot among its operands.
        const STORES_SPILL = 1 << 1;
        /// The memory that it reads is there, and the same, throughout the function.
        const INVARIANT_LOAD = 1 << 2;
        /// It cannot raise a floating-point exception, whatever its opcode may do.
        const NO_FP_EXCEPTION = 1 << 3;
        /// It may have tied operands.
        const HAS_TIES = 1 << 4;
        /// It is a bundle whose BUNDLE header is not part of the MIR text.
        const HEADERLESS = 1 << 5;
        /// It only reads memory, and is known to be neither volatile nor atomic.
        const PLAIN_LOAD = 1 << 6;
    }
}

/// What some instructions have. Passes carry it along and seldom look inside.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub struct InstNotes {
    /// The MIR flags before the opcode, such as `nsw` or `frame-setup`.
    pub flags: Text,
    /// The MIR fields after the operands, such as `pre-instr-symbol`.
    pub fields: Text,
    /// The MIR memory operands, other than the access to a spill slot.
    pub memory: Text,
    /// The number by which DBG_INSTR_REF refers to the instruction; 0 for none.
    pub debug_number: u32,
    /// The offset and size in bytes of the access to a spill slot, unless it is the whole slot.
    pub slot_part: Option<(u16, u16)>,
    /// The alignment that MIR text gave that access, if it was less than the slot's; otherwise 0.
    pub(crate) slot_alignment: u16,
    pub(super) members: (u32, u32),
}

#[derive(Clone, Copy)]
struct InstData {
    first_operand: u32,
    operand_count: u32,
    opcode: OpcodeId,
    marks: InstMarks,
    location: Text,
    /// One more than an index into `Insts::notes`; 0 for none.
    notes: u32,
}

impl InstData {
    #[inline]
    fn operands(&self) -> Range<usize> {
        self.first_operand as usize..self.first_operand as usize + self.operand_count as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct Insts {
    data: Vec<InstData>,
    operands: Vec<Operand>,
    notes: Vec<InstNotes>,
    pub members: Vec<BundleMember>,
    /// A bit for each of the first opcodes, the generic ones, that an instruction has ever had.
    generic_opcodes: u64,
}

impl Insts {
    pub fn clear(&mut self) {
        self.data.clear();
        self.operands.clear();
        self.notes.clear();
        self.members.clear();
        self.generic_opcodes = 0;
    }

    #[inline]
    fn saw(&mut self, opcode: OpcodeId) {
        self.generic_opcodes |= 1u64.checked_shl(opcode.index() as u32).unwrap_or(0);
    }
}

/// Instructions of a block whose operands can be changed, for loops that cannot afford to ask the body each time.
pub(crate) struct BlockCode<'a> {
    insts: &'a [Inst],
    data: &'a [InstData],
    operands: &'a mut [Operand],
}

impl Insts {
    #[inline]
    pub fn code<'a>(&'a mut self, insts: &'a [Inst]) -> BlockCode<'a> {
        BlockCode { insts, data: &self.data, operands: &mut self.operands }
    }
}

impl BlockCode<'_> {
    /// Takes the last instruction off the view.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Inst, OpcodeId, &mut [Operand])> {
        let &inst = self.insts.split_off_last()?;
        let data = &self.data[inst.index()];
        Some((inst, data.opcode, &mut self.operands[data.operands()]))
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.insts.len()
    }
}

/// Making instructions. A new one is in no block until it is appended or inserted.
impl Body {
    /// Makes an instruction of exactly these operands, with no regard to its opcode's description.
    #[inline(always)]
    pub fn new_raw_inst(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Inst {
        let insts = &mut self.insts;
        insts.saw(opcode);
        let has_ties = operands.iter().any(|operand| operand.is_tied());
        insts.data.push(InstData {
            first_operand: insts.operands.len() as u32,
            operand_count: operands.len() as u32,
            opcode,
            marks: if has_ties { InstMarks::HAS_TIES } else { InstMarks::empty() },
            location: Text::NONE,
            notes: 0,
        });
        insts.operands.extend_from_slice(operands);
        Inst::new(insts.data.len() - 1)
    }

    /// Makes an instruction with so many `$noreg` operands, to be overwritten by ones without ties.
    #[inline(always)]
    pub(crate) fn new_blank_inst(&mut self, opcode: OpcodeId, count: usize) -> (Inst, &mut [Operand]) {
        let first = self.insts.operands.len();
        let inst = self.new_raw_inst(opcode, &[]);
        self.insts.data[inst.index()].operand_count = count as u32;
        self.insts.operands.extend(std::iter::repeat_n(Operand::NO_REG, count));
        (inst, &mut self.insts.operands[first..])
    }

    /// Makes an instruction as its opcode describes it: with its ties and early clobbers, and with its
    /// implicit operands before any that are given.
    #[inline(always)]
    pub fn new_inst(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Inst {
        if self.tables().inst(opcode).is_plain() {
            self.new_raw_inst(opcode, operands)
        } else {
            self.new_constrained_inst(opcode, operands)
        }
    }

    fn new_constrained_inst(&mut self, opcode: OpcodeId, operands: &[Operand]) -> Inst {
        let tables = self.tables();
        let (defs, uses) = (tables.implicit_defs(opcode), tables.implicit_uses(opcode));
        let explicit = operands.iter().position(|operand| operand.is_implicit()).unwrap_or(operands.len());
        let inst = self.new_raw_inst(opcode, &operands[..explicit]);
        let (all, subtarget) = (&mut self.insts.operands, &self.subtarget);
        all.extend(defs.iter().map(|&reg| Operand::implicit_def(subtarget.implicit_reg(reg))));
        all.extend(uses.iter().map(|&reg| Operand::implicit_read(subtarget.implicit_reg(reg))));
        all.extend_from_slice(&operands[explicit..]);
        self.insts.data[inst.index()].operand_count = (operands.len() + defs.len() + uses.len()) as u32;
        self.apply_constraints(inst);
        inst
    }

    /// Makes `to = COPY from`.
    #[inline]
    pub fn new_copy(&mut self, to: Operand, from: Operand) -> Inst {
        self.new_raw_inst(OpcodeId::COPY, &[to.untied().with(OperandFlags::DEF), from.untied()])
    }

    /// Makes a copy of an instruction, less its number for the debugger.
    pub fn duplicate_inst(&mut self, inst: Inst) -> Inst {
        let insts = &mut self.insts;
        let data = insts.data[inst.index()];
        insts.data.push(InstData { first_operand: insts.operands.len() as u32, ..data });
        let first = data.first_operand as usize;
        insts.operands.extend_from_within(first..first + data.operand_count as usize);
        let copy = Inst::new(insts.data.len() - 1);
        let notes = self.notes(copy);
        if notes.debug_number != 0 {
            self.set_notes(copy, InstNotes { debug_number: 0, ..notes });
        }
        copy
    }

    /// Gives the explicit operands the ties and early clobbers that the opcode describes.
    #[inline]
    pub fn apply_constraints(&mut self, inst: Inst) {
        let described = self.tables().operands(self.opcode(inst));
        for (index, description) in described.iter().enumerate().take(self.operands(inst).len()) {
            if description.is_early_clobber() && self.operands(inst)[index].is_def() {
                self.operands_mut(inst)[index].set(OperandFlags::EARLY_CLOBBER, true);
            }
            if let Some(def) = description.tied_to() {
                self.tie(inst, def, index);
            }
        }
    }
}

/// Reading instructions.
impl Body {
    /// One more than the highest instruction's index. Some may be in no block.
    #[inline]
    pub fn inst_count(&self) -> usize {
        self.insts.data.len()
    }

    /// An instruction's opcode.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> OpcodeId {
        self.insts.data[inst.index()].opcode
    }

    /// An instruction's operands. Those of a bundle include its members'.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Operand] {
        &self.insts.operands[self.insts.data[inst.index()].operands()]
    }

    /// The operands of each instruction with this opcode, be it in a block or not.
    #[inline]
    pub(crate) fn insts_ever(&self, opcode: OpcodeId) -> impl Iterator<Item = &[Operand]> {
        let matching = self.insts.data.iter().filter(move |data| data.opcode == opcode);
        matching.map(|data| &self.insts.operands[data.operands()])
    }

    /// Every operand that the function has or once had. A quick way to see that none is of some kind.
    #[inline]
    pub(crate) fn operands_ever(&self) -> &[Operand] {
        &self.insts.operands
    }

    /// The flags of an instruction's opcode; for a bundle, those that any member has.
    #[inline]
    pub fn inst_flags(&self, inst: Inst) -> InstFlags {
        match self.opcode(inst) {
            OpcodeId::BUNDLE => self.bundle_flags(inst),
            opcode => self.tables().inst(opcode).flags,
        }
    }

    /// Whether an instruction is for the debugger alone.
    #[inline]
    pub fn is_debug(&self, inst: Inst) -> bool {
        (OpcodeId::DBG_VALUE..=OpcodeId::DBG_LABEL).contains(&self.opcode(inst))
    }

    /// False if no instruction has this generic opcode, so that a pass need not look for it.
    #[inline]
    pub fn may_contain(&self, opcode: OpcodeId) -> bool {
        self.insts.generic_opcodes.checked_shr(opcode.index() as u32).is_none_or(|bits| bits & 1 != 0)
    }

    /// What is true of this one instruction.
    #[inline]
    pub fn marks(&self, inst: Inst) -> InstMarks {
        self.insts.data[inst.index()].marks
    }

    /// An instruction's source location, as MIR spells it.
    #[inline]
    pub fn location(&self, inst: Inst) -> Text {
        self.insts.data[inst.index()].location
    }

    /// An instruction's memory operands, flags and the like.
    #[inline]
    pub fn notes(&self, inst: Inst) -> InstNotes {
        match self.insts.data[inst.index()].notes {
            0 => InstNotes::default(),
            number => self.insts.notes[number as usize - 1],
        }
    }
}

/// Changing instructions.
impl Body {
    /// An instruction's operands, to change in place. Use [`Operand::set_reg`] to keep a tie.
    #[inline]
    pub fn operands_mut(&mut self, inst: Inst) -> &mut [Operand] {
        self.code_changes += 1;
        let range = self.insts.data[inst.index()].operands();
        &mut self.insts.operands[range]
    }

    /// Changes an instruction's opcode and nothing else.
    #[inline]
    pub fn set_opcode(&mut self, inst: Inst, opcode: OpcodeId) {
        self.code_changes += 1;
        self.insts.saw(opcode);
        self.insts.data[inst.index()].opcode = opcode;
    }

    /// Replaces an instruction's opcode and all its operands, implicit ones too. The new operands
    /// get the ties and early clobbers that the opcode describes, and no other ties.
    pub fn replace_inst(&mut self, inst: Inst, opcode: OpcodeId, operands: &[Operand]) {
        self.set_opcode(inst, opcode);
        let Insts { data, operands: all, .. } = &mut self.insts;
        let data = &mut data[inst.index()];
        if operands.len() > data.operand_count as usize {
            data.first_operand = all.len() as u32;
            all.resize(all.len() + operands.len(), Operand::NO_REG);
        }
        data.operand_count = operands.len() as u32;
        data.marks -= InstMarks::HAS_TIES;
        for (place, operand) in self.operands_mut(inst).iter_mut().zip(operands) {
            *place = operand.untied();
        }
        self.apply_constraints(inst);
    }

    /// Adds an operand at the end.
    #[inline]
    pub fn push_operand(&mut self, inst: Inst, operand: Operand) {
        self.code_changes += 1;
        let Insts { data, operands, .. } = &mut self.insts;
        let data = &mut data[inst.index()];
        let range = data.first_operand as usize..(data.first_operand + data.operand_count) as usize;
        if range.end != operands.len() {
            data.first_operand = operands.len() as u32;
            operands.extend_from_within(range);
        }
        operands.push(operand.untied());
        data.operand_count += 1;
    }

    /// Adds the mask of a call, before the implicit operands as in MIR.
    #[inline]
    pub fn add_reg_mask(&mut self, inst: Inst, mask: crate::tables::RegMaskId) {
        self.push_operand(inst, Operand::new(super::OperandValue::RegMask(mask)));
        let operands = self.operands_mut(inst);
        if let Some(first) = operands.iter().position(|operand| operand.is_implicit()) {
            operands[first..].rotate_right(1);
        }
    }

    /// Removes an operand, and the tie that it has. It must not lie before or in a bundle's members.
    pub fn remove_operand(&mut self, inst: Inst, removed: usize) {
        let operands = self.operands_mut(inst);
        let shifted = |index: usize| (index - usize::from(index > removed)) as isize;
        for (index, operand) in operands.iter_mut().enumerate() {
            match operand.tied_to(index) {
                Some(partner) if partner == removed => operand.set_tie_distance(0),
                Some(partner) => operand.set_tie_distance(shifted(partner) - shifted(index)),
                None => {}
            }
        }
        operands.copy_within(removed + 1.., removed);
        self.insts.data[inst.index()].operand_count -= 1;
    }

    /// Ties a use to a definition, so that they get one register. Does nothing unless both are registers.
    #[inline]
    pub fn tie(&mut self, inst: Inst, def: usize, source: usize) {
        let operands = self.operands_mut(inst);
        if operands.get(def).is_some_and(|operand| operand.is_reg() && operand.is_def())
            && operands.get(source).is_some_and(|operand| operand.is_use())
        {
            operands[def].set_tie_distance(source as isize - def as isize);
            operands[source].set_tie_distance(def as isize - source as isize);
            self.add_marks(inst, InstMarks::HAS_TIES);
        }
    }

    /// Adds to an instruction's marks.
    #[inline]
    pub fn add_marks(&mut self, inst: Inst, marks: InstMarks) {
        self.insts.data[inst.index()].marks |= marks;
    }

    /// Takes marks off an instruction.
    #[inline]
    pub fn remove_marks(&mut self, inst: Inst, marks: InstMarks) {
        self.insts.data[inst.index()].marks -= marks;
    }

    /// Sets an instruction's source location.
    #[inline]
    pub fn set_location(&mut self, inst: Inst, location: Text) {
        self.insts.data[inst.index()].location = location;
    }

    /// Replaces an instruction's notes.
    #[inline]
    pub fn set_notes(&mut self, inst: Inst, notes: InstNotes) {
        self.insts.notes.push(notes);
        self.insts.data[inst.index()].notes = self.insts.notes.len() as u32;
    }
}
