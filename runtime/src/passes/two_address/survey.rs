//! Guesses at where values die, and at which registers they come from and go to.
//!
//! They rest on one sweep over the function, not on liveness: a wrong guess costs a copy, never correctness.

use std::collections::BinaryHeap;

use crate::ir::{AnyReg, Block, Body, Inst, InstMarks, Operand};
use crate::tables::{OpcodeId, VirtReg};

/// How many copies and ties to follow in search of where a value comes from or goes to.
const MAX_CHAIN: usize = 6;

#[derive(Default)]
pub(super) struct Survey {
    lives: Vec<Life>,
    links: Vec<Links>,
    /// For each block, the time at which it starts.
    starts: Vec<u32>,
    /// For each block, the time at which the innermost loop around it starts; 0 outside loops.
    loop_starts: Vec<u32>,
    open_loops: BinaryHeap<u32>,
}

#[derive(Clone, Copy)]
struct Life {
    /// The time of the first mention. Instructions are numbered in layout order from 1.
    born_at: u32,
    last_reader: Inst,
    last_read_at: u32,
}

/// The register that a value is copied or tied from, and the one that it is copied or tied to.
#[derive(Clone, Copy, Default)]
struct Links {
    previous: Option<AnyReg>,
    next: Option<AnyReg>,
    /// It is a copy, which the coalescer will make another name for its source.
    is_alias: bool,
    /// It has several sources, as a PHI's temporary has.
    is_merge: bool,
}

/// How the register that a source comes from relates to the one that the result goes to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bond {
    /// They are different physical registers, so a copy is needed somewhere.
    Opposed,
    None,
    /// They are the same, as for a sum that is carried round a loop.
    Joined,
}

impl Survey {
    pub fn sweep(&mut self, body: &Body) {
        self.lives.clear();
        self.lives.resize(
            body.virt_reg_count(),
            Life { born_at: u32::MAX, last_reader: Inst::new(u32::MAX as usize), last_read_at: 0 },
        );
        self.links.clear();
        self.links.resize(body.virt_reg_count(), Links::default());
        self.starts.resize(body.block_count(), 0);
        let mut time = 0;
        for &block in body.layout() {
            self.starts[block.index()] = time + 1;
            for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
                time += 1;
                for operand in body.operands(inst) {
                    let Some(life) = operand.virt().map(|reg| &mut self.lives[reg.index()]) else { continue };
                    life.born_at = life.born_at.min(time);
                    // A definition is no read, but the reads that matter come after it.
                    (life.last_reader, life.last_read_at) = (inst, time);
                }
                self.link(body, inst);
            }
        }
        self.find_loops(body);
    }

    #[inline]
    fn link(&mut self, body: &Body, inst: Inst) {
        let operands = body.operands(inst);
        let source = match body.opcode(inst) {
            OpcodeId::COPY => Some(1),
            OpcodeId::SUBREG_TO_REG | OpcodeId::INSERT_SUBREG => Some(2),
            _ if body.marks(inst).contains(InstMarks::HAS_TIES) => {
                operands.first().and_then(|def| def.tied_to(0))
            }
            _ => None,
        };
        let Some(source) = source.and_then(|source| operands.get(source)) else { return };
        if let Some(reg) = operands[0].virt() {
            let links = &mut self.links[reg.index()];
            (links.is_merge, links.is_alias) = (links.previous.is_some(), !source.is_tied());
            links.previous = source.reg();
        }
        if let Some(reg) = source.virt() {
            self.links[reg.index()].next = operands[0].reg();
        }
    }

    /// Takes each backward edge for a loop over the blocks that it spans.
    fn find_loops(&mut self, body: &Body) {
        self.loop_starts.resize(body.block_count(), 0);
        self.open_loops.clear();
        for &block in body.layout().iter().rev() {
            let start = self.starts[block.index()];
            for edge in body.successors(block).iter().filter(|edge| self.starts[edge.to.index()] <= start) {
                self.open_loops.push(self.starts[edge.to.index()]);
            }
            while self.open_loops.peek().is_some_and(|&header| header > start) {
                self.open_loops.pop();
            }
            self.loop_starts[block.index()] = self.open_loops.peek().copied().unwrap_or(0);
        }
    }

    fn life(&self, source: Operand) -> Option<&Life> {
        self.lives.get(source.virt()?.index())
    }

    /// Whether a source of `inst` seems to die there, along with the values that it is a copy of.
    #[inline]
    pub fn dies(&self, block: Block, inst: Inst, source: Operand) -> bool {
        let Some((mut reg, life)) = source.virt().zip(self.life(source)) else { return source.is_kill() };
        let is_young = |life: &Life| life.born_at >= self.loop_starts[block.index()];
        if !source.is_kill() && (life.last_reader != inst || !is_young(life)) {
            return source.is_undef();
        }
        for _ in 0..MAX_CHAIN {
            let Links { previous: Some(AnyReg::Virt(origin)), is_alias: true, is_merge: false, .. } =
                self.links[reg.index()]
            else {
                break;
            };
            if self.links[origin.index()].is_merge {
                break;
            }
            let original = &self.lives[origin.index()];
            if original.last_read_at > life.last_read_at || !is_young(original) {
                return false;
            }
            reg = origin;
        }
        true
    }

    #[inline]
    pub fn born_at(&self, source: Operand) -> u32 {
        self.life(source).map_or(0, |life| life.born_at)
    }

    /// Notes that `inst` has moved below `passed`, which reads `reg` too.
    pub fn overtake(&mut self, reg: VirtReg, passed: Inst, inst: Inst) {
        if let Some(life) = self.lives.get_mut(reg.index()).filter(|life| life.last_reader == passed) {
            life.last_reader = inst;
        }
    }

    /// Says which register a result will most likely share.
    #[inline]
    pub fn set_origin(&mut self, result: VirtReg, origin: Option<AnyReg>) {
        if let Some(links) = self.links.get_mut(result.index()) {
            links.previous = origin.filter(|_| !links.is_alias);
        }
    }

    pub fn bond(&self, body: &Body, result: VirtReg, source: Operand) -> Bond {
        let Some(reg) = source.virt() else { return Bond::Opposed };
        let mut origins = [AnyReg::Virt(reg); MAX_CHAIN];
        let mut first = origins[0];
        for (place, origin) in origins.iter_mut().zip(self.chain(reg, |links| links.previous)) {
            (*place, first) = (origin, origin);
        }
        for destination in self.chain(result, |links| links.next) {
            match (first, destination) {
                (AnyReg::Phys(a), AnyReg::Phys(b)) if body.tables().overlaps(a, b) => return Bond::Joined,
                (AnyReg::Phys(_), AnyReg::Phys(_)) => return Bond::Opposed,
                _ if origins.contains(&destination) => return Bond::Joined,
                _ => {}
            }
        }
        Bond::None
    }

    #[inline]
    fn chain(&self, start: VirtReg, step: impl Fn(&Links) -> Option<AnyReg>) -> impl Iterator<Item = AnyReg> {
        let follow = move |&reg: &AnyReg| match reg {
            AnyReg::Virt(reg) => step(self.links.get(reg.index())?),
            AnyReg::Phys(_) => None,
        };
        std::iter::successors(follow(&start.into()), follow).take(MAX_CHAIN)
    }
}
