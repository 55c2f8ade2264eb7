//! The described function as machine IR, in a form that the allocators take as it is.
//!
//! An instruction becomes a generic one that passes leave alone, with only implicit operands. Fixed
//! registers, ties and block parameters become copies around it, so the function never has a PHI or
//! a tie between two virtual registers. Nothing here is generic over the target.

use std::sync::Arc;

use super::calls::OpenCall;
use super::constraint::Untyped;
use super::flow::Flow;
use super::operands::Placing;
use super::values::Values;
use super::{Error, Fault, Value};
use crate::ir::{Block, Body, Inst, Operand, OperandFlags, Properties};
use crate::subtarget::OPAQUE_INST;
use crate::tables::{ClassId, LaneMask, OpcodeId, PhysReg, SubRegId, Tables, VirtReg};
use crate::{ErrorKind, Pipeline, Place, Subtarget};

pub(super) struct Lowering {
    pub tables: &'static Tables,
    pub body: Body,
    pub opcodes: Opcodes,
    pub values: Values,
    pub flow: Flow,
    pub placing: Placing,
    /// The caller's instructions, in the order of the blocks.
    pub tagged: Vec<Tagged>,
    pub open_calls: Vec<OpenCall>,
    /// The block that code goes to; none after a terminator or a fault.
    pub current: Option<Block>,
    /// That block's code so far.
    pub code: Vec<Inst>,
    /// The operands of the instruction at hand.
    pub operands: Vec<Operand>,
    fault: Option<Error>,
}

/// Generic opcodes with side effects and any operands, which stand for the caller's instructions.
pub(super) struct Opcodes {
    pub ordinary: OpcodeId,
    pub branch: OpcodeId,
    pub exit: OpcodeId,
}

#[derive(Clone, Copy)]
pub(super) struct Tagged {
    pub inst: Inst,
    pub tag: u32,
    /// How many operands are not clobbers.
    pub count: u32,
    /// The operand that has changed places with the first, where the fast allocator wants a result.
    pub swapped: u32,
}

impl Lowering {
    pub fn new(tables: &'static Tables, subtarget: &Arc<Subtarget>) -> Self {
        let generic = |name| tables.find_opcode(name).expect("every target has the generic instructions");
        Self {
            tables,
            body: Body::new("", subtarget),
            opcodes: Opcodes {
                ordinary: generic(OPAQUE_INST),
                branch: generic("FAULTING_OP"),
                exit: generic("PATCHABLE_RET"),
            },
            values: Values::default(),
            flow: Flow::default(),
            placing: Placing::new(tables),
            tagged: Vec::new(),
            open_calls: Vec::new(),
            current: None,
            code: Vec::new(),
            operands: Vec::new(),
            fault: None,
        }
    }

    pub fn reset(&mut self, name: &str, subtarget: &Arc<Subtarget>) {
        self.body.reset_for(name, subtarget);
        self.body.properties = Properties::NO_PHIS;
        self.body.restrictions.has_opaque_spills = true;
        self.values.clear();
        self.flow.clear();
        self.tagged.clear();
        self.open_calls.clear();
        self.code.clear();
        (self.current, self.fault) = (None, None);
        let entry = self.block(&[]);
        let is_ours = std::ptr::eq(subtarget.tables(), self.tables);
        let result = if is_ours { self.start(entry) } else { Err(Fault::OtherTarget) };
        self.keep(result, None);
    }

    /// Keeps the first fault. From then on there is no current block, so no more code is taken.
    #[inline]
    pub fn keep(&mut self, result: Result<(), Fault>, tag: Option<u32>) {
        if let Err(fault) = result {
            self.fail(fault, tag);
        }
    }

    #[cold]
    fn fail(&mut self, fault: Fault, tag: Option<u32>) {
        let block = self.current.take();
        if self.fault.is_none() {
            self.fault = Some(self.error(fault, block, tag));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    #[cold]
    pub fn error(&self, fault: Fault, block: Option<Block>, tag: Option<u32>) -> Error {
        Error::new(fault, (block, tag), self.body.name(), self.tables)
    }

    pub fn allocate(&mut self, pipeline: &mut Pipeline) -> Result<(), Error> {
        if let Some(error) = self.fault.take() {
            return Err(error);
        }
        if !self.open_calls.is_empty() {
            self.fix_results_of_calls()?;
        }
        self.finish_flow()?;
        if let Some(read) = self.values.find_unwritten(&self.body, &mut pipeline.context().analyses) {
            return Err(self.error(Fault::NotWritten(read.value), Some(read.block), read.tag));
        }
        pipeline.run(&mut self.body).map_err(|error| self.translate(&error))
    }

    /// A pass's error in the caller's terms. One at a copy goes to the instruction that follows.
    #[cold]
    fn translate(&self, error: &crate::Error) -> Error {
        let tag_of = |inst: &Inst| self.tagged.binary_search_by_key(inst, |tagged| tagged.inst).ok();
        let locate = |inst, block| {
            let insts = self.body.insts(block);
            let next = insts[insts.iter().position(|&other| other == inst)?..].iter().find_map(tag_of);
            Some((Some(block), next.map(|index| self.tagged[index].tag)))
        };
        let (block, tag) = match error.place() {
            Place::Function => (None, None),
            Place::Block(block) => (Some(block), None),
            Place::Inst(inst) => {
                self.body.layout().iter().find_map(|&block| locate(inst, block)).unwrap_or_default()
            }
        };
        match error.kind() {
            &ErrorKind::NoFreeRegister(class) => self.error(Fault::NoFreeRegister(class), block, tag),
            &ErrorKind::CannotSpill(class) => self.error(Fault::CannotSpill(class), block, tag),
            ErrorKind::Invalid(reason) => self.error(Fault::Refused, block, tag).because(reason),
            _ => self.error(Fault::Refused, block, tag).because(error),
        }
    }
}

/// Values and code.
impl Lowering {
    #[inline]
    pub fn value(&mut self, class: ClassId) -> Value {
        self.keep(self.require_allocatable(class), None);
        self.values.add(self.body.new_virt_reg(class))
    }

    #[inline]
    pub fn inst<'a>(
        &mut self,
        tag: u32,
        constraints: impl ExactSizeIterator<Item = &'a Untyped> + Clone,
    ) -> Result<(), Fault> {
        let block = self.current_block()?;
        if self.common_inst(self.opcodes.ordinary, tag, block, constraints.clone()) {
            return Ok(());
        }
        self.give(constraints);
        self.constrained_inst(self.opcodes.ordinary, tag, block, &[])
    }

    #[inline]
    pub fn push_tagged(&mut self, inst: Inst, tag: u32, count: usize, swapped: usize) {
        self.code.push(inst);
        self.tagged.push(Tagged { inst, tag, count: count as u32, swapped: swapped as u32 });
    }

    pub fn argument(&mut self, value: Value, reg: PhysReg) -> Result<(), Fault> {
        let entry = self.current_block()?;
        let live_ins = self.body.live_ins(entry);
        if entry.index() != 0 || self.code.len() != live_ins.len() {
            return Err(Fault::LateArgument);
        }
        if let Some(other) = live_ins.iter().find(|other| self.tables.overlaps(other.reg, reg)) {
            return Err(Fault::Overlap(other.reg, reg));
        }
        let to = self.values.write_new(value, entry)?;
        self.require_member(reg, self.body.class(to))?;
        self.body.add_live_in(entry, reg);
        self.push_copy(Operand::def(to), Operand::read(reg));
        Ok(())
    }

    pub fn extract(&mut self, to: Value, from: Value, part: SubRegId) -> Result<(), Fault> {
        let block = self.current_block()?;
        let from = self.values.read(from, block, None)?;
        let to = self.values.write(to, block)?;
        self.require_part(from, part, to)?;
        self.push_copy(Operand::def(to), Operand::read(from).with_sub_reg(part));
        Ok(())
    }

    pub fn combine(
        &mut self,
        whole: Value,
        parts: &mut dyn Iterator<Item = (SubRegId, Value)>,
    ) -> Result<(), Fault> {
        let (block, to) = (self.current_block()?, self.values.reg(whole)?);
        let mut written = LaneMask::NONE;
        for (part, from) in parts {
            let from = self.values.read(from, block, None)?;
            self.require_part(to, part, from)?;
            if written.overlaps(self.body.lanes(to, part)) {
                return Err(Fault::BadParts(whole));
            }
            let mut def = Operand::def(to).with_sub_reg(part);
            def.set(OperandFlags::UNDEF, written.is_empty());
            written |= self.body.lanes(to, part);
            self.push_copy(def, Operand::read(from));
        }
        self.values.write(whole, block)?;
        if written.is_empty() { Err(Fault::BadParts(whole)) } else { Ok(()) }
    }

    pub fn undefined(&mut self, value: Value) -> Result<(), Fault> {
        let reg = self.values.write(value, self.current_block()?)?;
        self.code.push(self.body.new_raw_inst(OpcodeId::IMPLICIT_DEF, &[Operand::def(reg)]));
        Ok(())
    }

    #[inline]
    pub fn push_copy(&mut self, to: Operand, from: Operand) {
        self.code.push(self.body.new_copy(to, from));
    }
}

/// Checks.
impl Lowering {
    #[inline]
    pub fn current_block(&self) -> Result<Block, Fault> {
        match self.current {
            Some(block) => Ok(block),
            None => Err(Fault::OutsideBlock),
        }
    }

    #[inline]
    pub fn require_allocatable(&self, class: ClassId) -> Result<(), Fault> {
        if self.tables.class(class).allocatable { Ok(()) } else { Err(Fault::NotAllocatable(class)) }
    }

    #[inline]
    pub fn require_member(&self, reg: PhysReg, class: ClassId) -> Result<(), Fault> {
        if self.tables.contains(class, reg) { Ok(()) } else { Err(Fault::NotInClass(reg, class)) }
    }

    #[inline]
    pub fn require_same_size(&self, a: ClassId, b: ClassId) -> Result<(), Fault> {
        if a == b || self.bits(a) == self.bits(b) { Ok(()) } else { Err(Fault::SizesDiffer(a, b)) }
    }

    /// Every register for `whole` has the part, and it is as large as `other`.
    fn require_part(&self, whole: VirtReg, part: SubRegId, other: VirtReg) -> Result<(), Fault> {
        let (class, other) = (self.body.class(whole), self.body.class(other));
        let all_have_it = self.tables.sub_class_with_sub_reg(class, part) == Some(class);
        match self.tables.sub_reg_class(class, part) {
            Some(part_class) if all_have_it => self.require_same_size(part_class, other),
            _ => Err(Fault::NoSuchPart(class, part)),
        }
    }

    fn bits(&self, class: ClassId) -> u32 {
        self.tables.class_size(class, self.body.subtarget().hw_mode()).reg_bits
    }
}
