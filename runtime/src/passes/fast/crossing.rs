//! Values that cross blocks.
//!
//! A value is known to cross once the walk reaches the top of a block that still needs it. Blocks are
//! taken from last to first, so that is nearly always before it reaches the definition. For the rest,
//! such as values that go round a loop, each definition that was not stored leaves a note of its place,
//! and gets its store at the end. That costs less than a sweep over every operand beforehand.

use super::Run;
use super::values::{MaybeReg, Value};
use crate::Error;
use crate::ir::{Block, Body, Edits, Inst, InstMarks, OperandFlags};
use crate::tables::{PhysReg, VirtReg};

#[derive(Default)]
pub(super) struct Crossings {
    /// The stretches of code after which values may be needed in their slots: blocks, and the parts of one
    /// before a call that can throw.
    stretches: Vec<Stretch>,
    /// The time at which the stretch at hand started; 0 in a block without successors.
    start: u32,
    /// The time, less the length of the block's code so far. Time passes with each instruction and stretch.
    origin: u32,
    /// The notes that a later one took the place of.
    earlier: Vec<(VirtReg, Unstored)>,
    /// The values that were found to cross after a definition had been passed.
    late: Vec<VirtReg>,
    /// The block whose definitions are marked in `defining_block`.
    marked: Option<Block>,
    defining_block: Vec<Option<Block>>,
    edits: Edits,
}

struct Stretch {
    block: Block,
    start: u32,
    origin: u32,
}

/// The last definition of a value in some stretch.
#[derive(Clone, Copy)]
#[repr(Rust, packed)]
pub(super) struct Unstored {
    /// When the walk reached it; 0 before it has reached any.
    time: u32,
    /// None if it has been stored after all, or needs no store.
    reg: MaybeReg,
    is_read_below: bool,
}

impl Unstored {
    pub const NONE: Self = Self { time: 0, reg: MaybeReg::NONE, is_read_below: false };

    #[inline]
    fn reg(self) -> Option<PhysReg> {
        self.reg.get()
    }
}

impl Crossings {
    pub fn reset(&mut self) {
        self.stretches.clear();
        (self.start, self.origin) = (0, 0);
        self.earlier.clear();
        self.late.clear();
        self.marked = None;
        self.defining_block.clear();
        self.edits.clear();
    }

    #[inline]
    pub fn start_stretch(&mut self, block: Block, code: &[Inst]) {
        self.origin += 1;
        self.start = self.origin + code.len() as u32;
        self.stretches.push(Stretch { block, start: self.start, origin: self.origin });
    }

    /// Makes room for the values that have been added to a block.
    pub fn add_new(&mut self, body: &Body, block: Block) {
        if !self.defining_block.is_empty() {
            self.defining_block.resize(body.virt_reg_count(), Some(block));
        }
    }

    #[inline]
    pub fn leave_block(&mut self, code: &[Inst]) {
        (self.start, self.origin) = (0, self.origin + code.len() as u32);
    }

    /// Notes that the walk has reached a definition, and says whether it has to be stored now.
    /// One that leaves the value undefined gives no register.
    #[inline(always)]
    pub fn reach_definition(
        &mut self,
        name: VirtReg,
        value: &mut Value,
        reg: MaybeReg,
        is_read_below: bool,
        code: &[Inst],
    ) -> bool {
        let is_reloaded = std::mem::take(&mut value.is_reloaded);
        if value.last.time >= self.start {
            return is_reloaded;
        }
        if value.last.reg().is_some() {
            self.keep(name, value.last);
        }
        let is_stored = is_reloaded | value.crosses_blocks;
        let reg = if is_stored { MaybeReg::NONE } else { reg };
        value.last = Unstored { time: self.origin + code.len() as u32, reg, is_read_below };
        is_stored
    }

    #[cold]
    #[inline(never)]
    fn keep(&mut self, name: VirtReg, unstored: Unstored) {
        self.earlier.push((name, unstored));
    }
}

impl Run<'_> {
    /// At the top of a block, the values that still wait for a store come from other blocks.
    #[inline]
    pub(super) fn note_crossings(&mut self) {
        let state = &mut *self.state;
        while let Some(name) = state.reloaded.pop() {
            let value = &mut state.values[name];
            if std::mem::take(&mut value.is_reloaded)
                && !std::mem::replace(&mut value.crosses_blocks, true)
                && value.last.reg().is_some()
            {
                state.crossings.late.push(name);
            }
        }
    }

    /// Prepares [`Run::is_stored_anyway`] for the block at hand.
    pub(super) fn mark_definitions(&mut self, body: &Body) {
        let crossings = &mut self.state.crossings;
        if crossings.marked.replace(self.block) == Some(self.block) {
            return;
        }
        crossings.defining_block.resize(body.virt_reg_count(), None);
        // The instructions that have been passed name no virtual registers any more.
        for &inst in body.insts(self.block).iter().filter(|&&inst| !body.is_debug(inst)) {
            let results = body.operands(inst).iter().take_while(|operand| operand.is_def());
            for reg in results.filter_map(|operand| operand.virt()) {
                crossings.defining_block[reg.index()] = Some(self.block);
            }
        }
    }

    /// A guess whether evicting a value would add no store.
    pub(super) fn is_stored_anyway(&self, name: VirtReg) -> bool {
        let value = &self.state.values[name];
        value.crosses_blocks
            || value.is_reloaded
            || self.state.crossings.defining_block[name.index()] != Some(self.block)
    }

    /// Stores the definitions that were passed before their values were known to cross.
    pub(super) fn store_late(&mut self, body: &mut Body) -> Result<(), Error> {
        while let Some(name) = self.state.crossings.late.pop() {
            let last = std::mem::replace(&mut self.state.values[name].last, Unstored::NONE);
            self.state.crossings.earlier.push((name, last));
        }
        // Where a copy has been dropped, two stores of one register meet, and the one that kills it goes last.
        self.state.crossings.earlier.sort_by_key(|(_, unstored)| unstored.is_read_below);
        while let Some((name, unstored)) = self.state.crossings.earlier.pop() {
            if self.state.values[name].crosses_blocks {
                self.store_at(body, name, unstored)?;
            }
        }
        self.state.crossings.edits.apply(body);
        Ok(())
    }

    fn store_at(&mut self, body: &mut Body, name: VirtReg, unstored: Unstored) -> Result<(), Error> {
        let Some(reg) = unstored.reg() else { return Ok(()) };
        let (stretches, time) = (&self.state.crossings.stretches, unstored.time);
        let Stretch { block, origin, .. } = stretches[stretches.partition_point(|it| it.start <= time) - 1];
        let above = &body.insts(block)[..body.insts(block).len() - (time - origin) as usize];
        // Debug instructions must not decide the order of two stores.
        let position = above.iter().rposition(|&inst| !body.is_debug(inst)).map_or(0, |last| last + 1);
        // Stores of the instruction's other results may lie in between.
        let is_store = |inst| {
            body.marks(inst) & (InstMarks::STORES_SPILL | InstMarks::LOADS_SPILL) == InstMarks::STORES_SPILL
        };
        if let Some(&definition) = above[..position].iter().rfind(|&&inst| !is_store(inst)) {
            revive(body, definition, reg);
        }
        self.state.code.clear();
        self.store(body, name, reg, !unstored.is_read_below, block.into())?;
        for &inst in self.state.code.iter().rev() {
            self.state.crossings.edits.insert(block, position, inst);
        }
        Ok(())
    }
}

/// Takes the `dead` flag off the definitions of a register.
fn revive(body: &mut Body, inst: Inst, reg: PhysReg) {
    let tables = body.tables();
    for operand in body.operands_mut(inst).iter_mut().filter(|operand| operand.is_dead()) {
        operand.set(OperandFlags::LAST, operand.phys().is_none_or(|other| !tables.overlaps(reg, other)));
    }
}
