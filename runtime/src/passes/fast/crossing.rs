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
    /// Numbers the stretches of code after which values may be needed in their slots: blocks, and the
    /// parts of one before a call that can throw. 0 in a block without successors.
    stretch: u32,
    /// The block of each stretch, from number 1.
    blocks: Vec<Block>,
    /// The notes that a later one took the place of.
    earlier: Vec<(VirtReg, Unstored)>,
    /// The values that were found to cross after a definition had been passed.
    late: Vec<VirtReg>,
    /// The block whose definitions are marked in `defining_block`.
    marked: Option<Block>,
    defining_block: Vec<Option<Block>>,
    edits: Edits,
}

/// The last definition of a value in some stretch.
#[derive(Clone, Copy)]
pub(super) struct Unstored {
    /// 0 before any definition has been reached.
    stretch: u32,
    /// How many instructions follow it in its block.
    distance: u32,
    /// None if it has been stored after all, or needs no store.
    reg: MaybeReg,
    is_read_below: bool,
}

impl Unstored {
    pub const NONE: Self = Self { stretch: 0, distance: 0, reg: MaybeReg::NONE, is_read_below: false };
}

impl Crossings {
    pub fn reset(&mut self) {
        self.blocks.clear();
        self.earlier.clear();
        self.late.clear();
        self.marked = None;
        self.defining_block.clear();
        self.edits.clear();
    }

    #[inline]
    pub fn start_stretch(&mut self, block: Block) {
        self.blocks.push(block);
        self.stretch = self.blocks.len() as u32;
    }

    /// Makes room for the values that have been added to a block.
    pub fn add_new(&mut self, body: &Body, block: Block) {
        if !self.defining_block.is_empty() {
            self.defining_block.resize(body.virt_reg_count(), Some(block));
        }
    }

    #[inline]
    pub fn start_dead_end(&mut self) {
        self.stretch = 0;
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
        if self.stretch == 0 || value.last.stretch == self.stretch {
            return is_reloaded;
        }
        if value.last.reg != MaybeReg::NONE {
            self.keep(name, value.last);
        }
        let is_stored = is_reloaded | value.crosses_blocks;
        let reg = if is_stored { MaybeReg::NONE } else { reg };
        value.last = Unstored { stretch: self.stretch, distance: code.len() as u32, reg, is_read_below };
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
                && value.last.reg != MaybeReg::NONE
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
        let Some(reg) = unstored.reg.get() else { return Ok(()) };
        let block = self.state.crossings.blocks[unstored.stretch as usize - 1];
        let above = &body.insts(block)[..body.insts(block).len() - unstored.distance as usize];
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
