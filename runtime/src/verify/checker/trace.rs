//! Runs each node of a function once, on symbols, and records what every instruction reads.

use smallvec::SmallVec;

use super::Setting;
use super::contents::{Cell, Contents, Origin};
use super::roles::{Role, SlotAccess};
use super::storage::{At, Storage};
use crate::Error;
use crate::ir::{AnyReg, Body, Inst, Operand, OperandFlags};
use crate::tables::{OpcodeId, SubRegId};
use crate::verify::graph::Node;

#[derive(Default)]
pub(super) struct Trace {
    pub storage: Storage,
    /// By instruction. Only computations and PHIs that can be reached have one.
    steps: Vec<Option<Step>>,
    /// For a computation, one for each operand; for a PHI, one for each predecessor.
    reads: Vec<Contents>,
    /// In the order of the nodes.
    pub computations: Vec<Inst>,
    touches: Vec<Touches>,
    /// Numbers the instructions of all functions so far.
    turn: u64,
    /// By operand, whether it is a definition that really writes.
    writes: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Step {
    node: Node,
    first_read: u32,
    /// Its place among the computations.
    rank: u32,
}

/// The last turn in which an operand read a cell, wrote it, and defined it as live.
#[derive(Clone, Copy, Default)]
struct Touches {
    read: u64,
    written: u64,
    live: u64,
}

/// The walk over one function.
struct Walk<'a> {
    trace: &'a mut Trace,
    setting: &'a Setting<'a>,
    body: &'a Body,
    extension: Contents,
    /// What a move leaves in the bits above a narrow register. The original may not rely on those, as its
    /// copies may vanish.
    move_extension: Contents,
}

/// The cells of an operand.
enum Cells<'a> {
    One(Cell),
    Many(&'a [Cell]),
}

impl Cells<'_> {
    #[inline(always)]
    fn as_slice(&self) -> &[Cell] {
        match self {
            Self::One(cell) => std::slice::from_ref(cell),
            Self::Many(cells) => cells,
        }
    }
}

impl Trace {
    /// `original` is the trace of the function before the pass, unless that is the one being walked.
    pub fn walk(&mut self, setting: &Setting<'_>, body: &Body, original: Option<&Self>) -> Result<(), Error> {
        self.storage.reset(setting, body);
        self.touches.resize(self.storage.cell_count(), Touches::default());
        self.steps.clear();
        self.steps.resize(body.inst_count(), None);
        self.reads.clear();
        self.computations.clear();
        let extension = self.storage.pieces.whole(Origin::Extension);
        let move_extension = if original.is_some() { extension } else { Contents::UNDEFINED };
        let mut walk = Walk { trace: self, setting, body, extension, move_extension };
        let mut phis = Vec::new();
        for node in setting.graph.code_nodes() {
            let block = setting.graph.node(node).block;
            let lost = || {
                Error::invalid(body, block, "the instruction that leaves the block from its middle is gone")
            };
            walk.trace.storage.enter(setting, body, node);
            for &inst in setting.graph.insts(body, node).ok_or_else(lost)? {
                walk.trace.turn += 1;
                match Role::of(body, setting.machine, inst) {
                    Role::Ignored => {}
                    Role::Phi => {
                        let value = walk.trace.storage.pieces.whole(Origin::Phi(inst));
                        walk.write(body.operands(inst)[0], SubRegId::NONE, value, Contents::UNDEFINED);
                        phis.push((node, inst));
                    }
                    Role::Copy => walk.copy(inst),
                    Role::Kill => walk.kill(inst),
                    // A memory form may look like a plain reload.
                    Role::Transfer(access, operand, part)
                        if original.is_none_or(|it| it.node(inst).is_none()) =>
                    {
                        walk.transfer(inst, access, operand, part);
                    }
                    Role::Transfer(..) | Role::Computation => walk.compute(node, inst),
                }
            }
            walk.trace.storage.leave();
        }
        walk.read_phi_sources(&phis);
        Ok(())
    }

    /// The node of a computation or PHI.
    pub fn node(&self, inst: Inst) -> Option<Node> {
        Some(self.steps.get(inst.index()).copied()??.node)
    }

    /// The place of an instruction in `computations`.
    pub fn rank(&self, inst: Inst) -> Option<u32> {
        let rank = self.steps.get(inst.index()).copied()??.rank;
        (self.computations.get(rank as usize) == Some(&inst)).then_some(rank)
    }

    /// What an operand of a computation reads, or a PHI from the predecessor with this index.
    pub fn read(&self, inst: Inst, index: usize) -> Contents {
        self.steps[inst.index()]
            .map_or(Contents::UNDEFINED, |step| self.reads[step.first_read as usize + index])
    }

    fn add_step(&mut self, node: Node, inst: Inst) -> usize {
        let (first_read, rank) = (self.reads.len() as u32, self.computations.len() as u32);
        self.steps[inst.index()] = Some(Step { node, first_read, rank });
        self.reads.len()
    }
}

impl<'a> Walk<'a> {
    #[inline(always)]
    fn read(&mut self, at: At, operand: Operand, index: SubRegId) -> Contents {
        match operand.is_use() && !operand.has(OperandFlags::UNDEF | OperandFlags::DEBUG) {
            true => self.trace.storage.read(self.setting, self.body, at, operand, index),
            false => Contents::UNDEFINED,
        }
    }

    fn write(&mut self, operand: Operand, index: SubRegId, value: Contents, extension: Contents) {
        self.trace.storage.write(self.setting, self.body, (operand, index), value, extension);
    }

    fn read_phi_sources(&mut self, phis: &[(Node, Inst)]) {
        let (body, graph) = (self.body, self.setting.graph);
        let mut sources = vec![(None, Operand::NO_REG); if phis.is_empty() { 0 } else { body.block_count() }];
        for &(node, phi) in phis {
            for &[value, from] in body.operands(phi)[1..].as_chunks::<2>().0.iter().rev() {
                from.as_block().into_iter().for_each(|from| sources[from.index()] = (Some(phi), value));
            }
            self.trace.add_step(node, phi);
            for &from in &graph.node(node).predecessors {
                let (owner, source) = sources[graph.node(from).block.index()];
                let source = if owner == Some(phi) { source } else { Operand::NO_REG };
                let contents = self.read(At::EndOf(from), source, SubRegId::NONE);
                self.trace.reads.push(contents);
            }
        }
    }

    fn compute(&mut self, node: Node, inst: Inst) {
        let (body, operands) = (self.body, self.body.operands(inst));
        let first_read = self.trace.add_step(node, inst);
        self.trace.computations.push(inst);
        for &operand in operands {
            let contents = self.read(At::Now, operand, SubRegId::NONE);
            self.trace.reads.push(contents);
        }
        let access = SlotAccess::of(body, inst);
        if let Some(access) = access.filter(|access| access.loads) {
            self.trace.reads[first_read + access.operand] = self.trace.storage.load(self.setting, access);
        }

        self.prepare_writes(inst, true);
        let members = body.bundle_members(inst);
        let mut written = 0;
        for member in members {
            self.write_results(inst, written..member.operands.start);
            written = member.operands.start;
            for index in member.operands.clone().filter(|&index| operands[index].has(OperandFlags::INTERNAL))
            {
                self.trace.reads[first_read + index] = self.read(At::Now, operands[index], SubRegId::NONE);
            }
        }
        self.write_results(inst, written..operands.len());
        if let Some(access) = access.filter(|access| access.stores) {
            let value = self.trace.storage.pieces.whole(Origin::Result(inst, access.operand as u32));
            self.trace.storage.store(self.setting, body, access, value);
        }
        self.forget_last(inst);
    }

    fn write_results(&mut self, inst: Inst, operands: std::ops::Range<usize>) {
        for index in operands {
            if self.trace.writes[index] {
                let value = self.trace.storage.pieces.whole(Origin::Result(inst, index as u32));
                self.write(self.body.operands(inst)[index], SubRegId::NONE, value, self.extension);
            }
        }
    }

    fn copy(&mut self, inst: Inst) {
        let (opcode, operands) = (self.body.opcode(inst), self.body.operands(inst));
        let index = |position: usize| operands[position].as_sub_reg_index().unwrap_or(SubRegId::NONE);
        let mut read = |position: usize, part| self.read(At::Now, operands[position], part);
        let mut parts = SmallVec::<[_; 4]>::new();
        match opcode {
            OpcodeId::INSERT_SUBREG | OpcodeId::SUBREG_TO_REG => {
                parts.push((index(3), read(2, SubRegId::NONE)))
            }
            OpcodeId::REG_SEQUENCE => {
                parts.extend(
                    (2..operands.len()).step_by(2).map(|it| (index(it), read(it - 1, SubRegId::NONE))),
                );
            }
            _ => {}
        }
        let whole = match opcode {
            OpcodeId::IMPLICIT_DEF | OpcodeId::INIT_UNDEF | OpcodeId::REG_SEQUENCE => Contents::UNDEFINED,
            OpcodeId::EXTRACT_SUBREG => read(1, index(2)),
            _ => read(1, SubRegId::NONE),
        };
        self.prepare_writes(inst, false);
        let to = operands[0];
        // No code will come of this one, so it extends nothing.
        let is_idle = opcode == OpcodeId::COPY && to.phys().is_some() && to.phys() == operands[1].phys();
        if !is_idle {
            let has_code = !matches!(opcode, OpcodeId::IMPLICIT_DEF | OpcodeId::INIT_UNDEF);
            self.write(
                to,
                SubRegId::NONE,
                whole,
                if has_code { self.move_extension } else { Contents::UNDEFINED },
            );
        }
        parts.into_iter().for_each(|(part, value)| self.write(to, part, value, self.move_extension));
        self.forget_last(inst);
    }

    fn transfer(&mut self, inst: Inst, access: SlotAccess, index: usize, part: SubRegId) {
        let operand = self.body.operands(inst)[index];
        if access.loads {
            let value = self.trace.storage.load(self.setting, access);
            self.prepare_writes(inst, false);
            if part.is_some() {
                self.write(operand, SubRegId::NONE, Contents::UNDEFINED, Contents::UNDEFINED);
            }
            self.write(operand, part, value, self.move_extension);
        } else {
            // A register that only surrounds the value is marked undefined.
            let source = if part.is_some() { operand.without(OperandFlags::UNDEF) } else { operand };
            let value = self.read(At::Now, source, part);
            self.prepare_writes(inst, false);
            self.trace.storage.store(self.setting, self.body, access, value);
        }
        self.forget_last(inst);
    }

    fn kill(&mut self, inst: Inst) {
        self.note_touches(inst);
        for reg in self.body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.virt()) {
            let cell = self.trace.storage.virt_cell(reg);
            let is_kept = self.trace.touches[cell as usize].read == self.trace.turn;
            let contents = if is_kept {
                self.trace.storage.get(self.setting, At::Now, cell)
            } else {
                Contents::UNDEFINED
            };
            self.trace.storage.set(cell, contents);
        }
        self.forget_last(inst);
    }

    #[inline(always)]
    fn cells(&self, operand: Operand) -> Cells<'a> {
        match operand.reg() {
            Some(AnyReg::Phys(reg)) => Cells::Many(&self.setting.layouts.reg(reg).cells),
            Some(AnyReg::Virt(reg)) => Cells::One(self.trace.storage.virt_cell(reg)),
            None => Cells::Many(&[]),
        }
    }

    fn note_touches(&mut self, inst: Inst) {
        for &operand in self.body.operands(inst) {
            let (reads, is_live) = (operand.reads(), operand.is_def() && !operand.is_dead());
            for &cell in self.cells(operand).as_slice() {
                let touches = &mut self.trace.touches[cell as usize];
                if reads {
                    touches.read = self.trace.turn;
                }
                if is_live {
                    touches.live = self.trace.turn;
                }
            }
        }
    }

    /// Does what comes between an instruction's reads and its writes, and sorts out which definitions write.
    ///
    /// An implicit definition of a register that another operand writes part of only tells of liveness: the
    /// other lanes keep their values if the instruction reads them, and have none otherwise.
    fn prepare_writes(&mut self, inst: Inst, computes: bool) {
        let (body, turn, machine) = (self.body, self.trace.turn, self.setting.machine);
        self.note_touches(inst);
        self.trace.writes.clear();
        for &operand in body.operands(inst) {
            if let Some(mask) = operand.as_reg_mask() {
                self.trace.storage.call(inst, mask);
            }
            if !operand.is_def() {
                self.trace.writes.push(false);
                continue;
            }
            let cells = self.cells(operand);
            let cells = cells.as_slice();
            let is_listed = || {
                operand.phys().is_some_and(|it| body.tables().implicit_defs(body.opcode(inst)).contains(&it))
            };
            let is_first = || cells.iter().all(|&cell| self.trace.touches[cell as usize].written != turn);
            let writes =
                !cells.is_empty() && (!operand.is_implicit() || computes && (is_first() || is_listed()));
            self.trace.writes.push(writes);
            let is_reserved = || operand.phys().is_some_and(|reg| machine.is_reserved(reg));
            for &cell in cells {
                let touches = &mut self.trace.touches[cell as usize];
                let is_lost = if writes {
                    operand.is_undef() && operand.virt().is_some()
                } else {
                    touches.read != turn && !is_reserved()
                };
                if writes {
                    touches.written = turn;
                }
                if is_lost {
                    self.trace.storage.set(cell, Contents::UNDEFINED);
                } else if !writes && operand.virt().is_some() {
                    let kept = self.trace.storage.get(self.setting, At::Now, cell);
                    self.trace.storage.set(cell, kept);
                }
            }
        }
    }

    /// Later passes trust `killed` and `dead`, so a physical register holds nothing after them.
    fn forget_last(&mut self, inst: Inst) {
        for &operand in self.body.operands(inst) {
            let is_last = operand.is_dead() || operand.is_kill() && operand.reads();
            if is_last && operand.phys().is_some_and(|reg| !self.setting.machine.is_reserved(reg)) {
                for &cell in self.cells(operand).as_slice() {
                    if self.trace.touches[cell as usize].live != self.trace.turn {
                        self.trace.storage.set(cell, Contents::UNDEFINED);
                    }
                }
            }
        }
    }
}
