//! The caller's values, and the check that each is written before it is read.
//!
//! Nearly every read follows a write in its own block or in the entry, which is seen at once. Of the
//! others, most are dominated by the value's first write. Only the rest take a walk back through the blocks.

use super::{Fault, Value};
use crate::analysis::Dominators;
use crate::ir::{AnyReg, Block, Body};
use crate::pipeline::Analyses;
use crate::tables::VirtReg;

#[derive(Default)]
pub(super) struct Values {
    states: Vec<State>,
    /// The first read of a value in each block that has not written it by then.
    incoming: Vec<Read>,
    /// The writes in other blocks than a value's first.
    later_writes: Vec<(Value, Block)>,
    /// Numbers the instructions that count their reads and writes.
    serial: u64,
    /// By value. Old counts are harmless, so these are never cleared.
    counts: Vec<Counts>,
    /// For each block, the last value that the walk back need not look for at its end.
    settled: Vec<Option<Value>>,
    pending: Vec<Block>,
}

#[derive(Clone, Copy)]
pub(super) struct Read {
    pub value: Value,
    pub block: Block,
    pub tag: Option<u32>,
}

struct State {
    reg: VirtReg,
    /// The first block that writes it.
    home: Block,
    /// The last block that has read or written it.
    seen_in: Block,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    /// The last instructions that counted a read and a write.
    read_at: u64,
    written_at: u64,
    /// What holds at `read_at`: the number of reads, and a register that has a copy.
    reads: u32,
    copy: Option<AnyReg>,
}

const ENTRY: Block = Block::new(0);
const NOWHERE: Block = Block::new(u32::MAX as usize);

impl Values {
    pub fn clear(&mut self) {
        self.states.clear();
        self.incoming.clear();
        self.later_writes.clear();
    }

    #[inline]
    pub fn add(&mut self, reg: VirtReg) -> Value {
        self.states.push(State { reg, home: NOWHERE, seen_in: NOWHERE });
        Value::new(self.states.len() as u32 - 1)
    }

    #[inline]
    pub fn reg(&self, value: Value) -> Result<VirtReg, Fault> {
        match self.states.get(value.index()) {
            Some(state) => Ok(state.reg),
            None => Err(Fault::UnknownValue(value)),
        }
    }

    /// The register of a value that has been checked.
    pub fn known_reg(&self, value: Value) -> VirtReg {
        self.states[value.index()].reg
    }

    #[inline(always)]
    pub fn read(&mut self, value: Value, block: Block, tag: Option<u32>) -> Result<VirtReg, Fault> {
        let Some(state) = self.states.get_mut(value.index()) else { return Err(Fault::UnknownValue(value)) };
        if state.seen_in != block && state.home != ENTRY {
            state.seen_in = block;
            self.incoming.push(Read { value, block, tag });
        }
        Ok(state.reg)
    }

    #[inline(always)]
    pub fn write(&mut self, value: Value, block: Block) -> Result<VirtReg, Fault> {
        let Some(state) = self.states.get_mut(value.index()) else { return Err(Fault::UnknownValue(value)) };
        // After a read in the same block, which is checked itself, a write tells nothing new.
        if state.home == NOWHERE {
            state.home = block;
        } else if state.seen_in != block && state.home != ENTRY {
            self.later_writes.push((value, block));
        }
        state.seen_in = block;
        Ok(state.reg)
    }

    /// Writes a value that must not have been written at all.
    pub fn write_new(&mut self, value: Value, block: Block) -> Result<VirtReg, Fault> {
        match self.states.get(value.index()) {
            Some(state) if state.home != NOWHERE => Err(Fault::WrittenTwice(value)),
            _ => self.write(value, block),
        }
    }

    /// A read that some path from the entry reaches without passing a write.
    pub fn find_unwritten(&mut self, body: &Body, analyses: &mut Analyses) -> Option<Read> {
        if self.incoming.is_empty() {
            return None;
        }
        let dominators = analyses.get::<Dominators>(body);
        self.incoming.retain(|read| {
            let home = self.states[read.value.index()].home;
            home == NOWHERE || home == read.block || !dominators.dominates(home, read.block)
        });
        if self.incoming.is_empty() {
            return None;
        }
        self.incoming.sort_unstable_by_key(|read| (read.value, read.block));
        self.later_writes.sort_unstable();
        self.settled.clear();
        self.settled.resize(body.block_count(), None);
        for reads in self.incoming.chunk_by(|a, b| a.value == b.value) {
            let (value, home) = (reads[0].value, self.states[reads[0].value.index()].home);
            if home == NOWHERE || reads[0].block == ENTRY {
                return Some(reads[0]);
            }
            let later = &self.later_writes[self.later_writes.partition_point(|write| write.0 < value)..];
            for block in later.iter().take_while(|write| write.0 == value).map(|write| write.1).chain([home])
            {
                self.settled[block.index()] = Some(value);
            }
            for &read in reads {
                self.pending.clear();
                self.pending.push(read.block);
                while let Some(block) = self.pending.pop() {
                    if block == ENTRY {
                        return Some(read);
                    }
                    let is_new = |block: &&Block| self.settled[block.index()].replace(value) != Some(value);
                    self.pending.extend(body.predecessors(block).iter().filter(is_new));
                }
            }
        }
        None
    }
}

/// What one instruction does with a value.
impl Values {
    #[inline]
    pub fn start_instruction(&mut self) {
        self.serial += 1;
        if self.counts.len() < self.states.len() {
            self.counts.resize(self.states.len(), Counts::default());
        }
    }

    #[inline]
    pub fn count_read(&mut self, value: Value, block: Block, tag: u32) -> Result<VirtReg, Fault> {
        let reg = self.read(value, block, Some(tag))?;
        let reads = self.reads_here(value) + 1;
        let counts = &mut self.counts[value.index()];
        (counts.read_at, counts.reads, counts.copy) = (self.serial, reads, None);
        Ok(reg)
    }

    #[inline]
    pub fn write_once(&mut self, value: Value, block: Block) -> Result<(), Fault> {
        self.write(value, block)?;
        let last = std::mem::replace(&mut self.counts[value.index()].written_at, self.serial);
        if last == self.serial { Err(Fault::WrittenTwice(value)) } else { Ok(()) }
    }

    #[inline]
    pub fn reads_here(&self, value: Value) -> u32 {
        let counts = &self.counts[value.index()];
        if counts.read_at == self.serial { counts.reads } else { 0 }
    }

    #[inline]
    pub fn set_copy_here(&mut self, value: Value, copy: AnyReg) {
        self.counts[value.index()].copy = Some(copy);
    }

    /// A register that has a copy of a value that the instruction reads.
    #[inline]
    pub fn copy_here(&self, value: Value) -> Option<AnyReg> {
        self.counts[value.index()].copy
    }
}
