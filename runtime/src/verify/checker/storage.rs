//! Registers and spill slots, holding [`Contents`] in place of numbers.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Setting;
use super::contents::{ALL_BITS, Cell, Contents, Origin, Pieces};
use super::reach::{Reach, Reaching};
use super::roles::SlotAccess;
use crate::ir::{AnyReg, BlockFlags, Body, Inst, Operand, StackSlot};
use crate::tables::{PhysReg, RegMaskId, SubRegId, VirtReg};
use crate::verify::graph::{Node, ROOT};

/// Counts writes and calls, and never starts again, so that nothing has to be cleared.
type Time = u64;

/// The state within the node that is being walked, and at the end of each one that has been.
#[derive(Default)]
pub(super) struct Storage {
    pub pieces: Pieces,
    first_virt: Cell,
    first_slot: Cell,
    node: Node,
    node_start: Time,
    now: Time,
    last_call: Time,
    current: Vec<(Time, Contents)>,
    written: Vec<Cell>,
    ends: FxHashMap<(Node, Cell), (Time, Contents)>,
    /// By node, the last call with each mask.
    calls: Vec<SmallVec<[(Time, RegMaskId, Inst); 1]>>,
    reach: Reach,
}

/// Where a read happens.
#[derive(Clone, Copy)]
pub(super) enum At {
    Now,
    EndOf(Node),
}

impl Storage {
    pub fn reset(&mut self, setting: &Setting<'_>, body: &Body) {
        self.first_virt = body.tables().reg_count() as Cell;
        self.first_slot = self.first_virt + body.virt_reg_count() as Cell;
        let cell_count = self.first_slot as usize + body.frame.slot_count();
        self.current.resize(self.current.len().max(cell_count), Default::default());
        self.pieces.clear();
        self.written.clear();
        self.ends.clear();
        self.calls.clear();
        self.calls.resize(setting.graph.nodes.len(), SmallVec::new());

        let (graph, first_virt, first_slot) = (setting.graph, self.first_virt, self.first_slot);
        let writes = graph.code_nodes().flat_map(|node| {
            graph.insts(body, node).into_iter().flatten().flat_map(move |&inst| {
                let regs = body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.virt());
                let slot = SlotAccess::of(body, inst).filter(|access| access.stores);
                let cells = regs.map(move |reg| first_virt + reg.index() as Cell);
                cells.chain(slot.map(|it| first_slot + it.slot.index() as Cell)).map(move |cell| (cell, node))
            })
        });
        self.reach.reset(graph, first_virt..cell_count as Cell, writes);
    }

    pub fn cell_count(&self) -> usize {
        self.current.len()
    }

    pub fn virt_cell(&self, reg: VirtReg) -> Cell {
        self.first_virt + reg.index() as Cell
    }

    fn slot_cell(&self, slot: StackSlot) -> Cell {
        self.first_slot + slot.index() as Cell
    }

    /// Nodes have to be entered after their dominators.
    pub fn enter(&mut self, setting: &Setting<'_>, body: &Body, node: Node) {
        self.now += 1;
        (self.node, self.node_start) = (node, self.now);
        let (tables, data) = (body.tables(), setting.graph.node(node));
        if data.follows.is_some() {
            return;
        }
        let is_pad = body.block_flags(data.block).contains(BlockFlags::LANDING_PAD);
        let thrower =
            data.predecessors.iter().filter(|_| is_pad).find_map(|&it| setting.graph.node(it).leaves_at);
        let mask = thrower.and_then(|call| body.operands(call).iter().find_map(|it| it.as_reg_mask()));
        for live_in in body.live_ins(data.block) {
            let units = || tables.units(live_in.reg).iter().zip(tables.unit_lanes(live_in.reg));
            let is_live = |&cell: &PhysReg| {
                let mut own = units().filter(|it| tables.units(cell).contains(it.0));
                own.any(|it| it.1.is_empty() || it.1.overlaps(live_in.lanes))
            };
            let cells = setting.layouts.reg(live_in.reg).cells.iter();
            for reg in cells.map(|&cell| PhysReg::new(cell as usize)).filter(is_live) {
                let cell = reg.index() as Cell;
                let is_unwound = mask.is_some_and(|mask| !tables.mask_preserves(mask, reg));
                let origin = if is_unwound { Origin::Arrival(node, cell) } else { Origin::Merge(node, cell) };
                let contents = self.pieces.whole(origin);
                self.set(cell, contents);
            }
        }
    }

    pub fn leave(&mut self) {
        let ends = self.written.drain(..).map(|cell| ((self.node, cell), self.current[cell as usize]));
        self.ends.extend(ends);
    }

    pub fn call(&mut self, inst: Inst, mask: RegMaskId) {
        self.now += 1;
        self.last_call = self.now;
        let calls = &mut self.calls[self.node as usize];
        calls.retain(|call| call.1 != mask);
        calls.push((self.now, mask, inst));
    }

    pub fn set(&mut self, cell: Cell, contents: Contents) {
        self.now += 1;
        let held = &mut self.current[cell as usize];
        if held.0 < self.node_start {
            self.written.push(cell);
        }
        *held = (self.now, contents);
    }

    #[inline(always)]
    pub fn get(&mut self, setting: &Setting<'_>, at: At, cell: Cell) -> Contents {
        let (written, contents) = self.current[cell as usize];
        let is_safe = cell >= self.first_virt
            || written > self.last_call && !setting.machine.tables().is_constant(PhysReg::new(cell as usize));
        if matches!(at, At::Now) && written >= self.node_start && is_safe {
            return contents;
        }
        self.search(setting, at, cell)
    }

    /// For a cell that another node has written, or that a call may have destroyed.
    fn search(&mut self, setting: &Setting<'_>, at: At, cell: Cell) -> Contents {
        let (node, held) = match at {
            At::Now => {
                (self.node, Some(self.current[cell as usize]).filter(|held| held.0 >= self.node_start))
            }
            At::EndOf(node) => (node, self.ends.get(&(node, cell)).copied()),
        };
        if cell < self.first_virt {
            return self.get_physical(setting, node, PhysReg::new(cell as usize), held);
        }
        held.map(|held| held.1).unwrap_or_else(|| match self.reach.at_top(setting.graph, cell, node) {
            Reaching::Nothing => Contents::UNDEFINED,
            Reaching::Write(node) => self.ends.get(&(node, cell)).map_or(Contents::UNDEFINED, |held| held.1),
            Reaching::Merge(node) => self.pieces.whole(Origin::Merge(node, cell)),
        })
    }

    /// A physical register crosses into a block only as a live-in, so following it costs no more than those lists.
    fn get_physical(
        &mut self,
        setting: &Setting<'_>,
        node: Node,
        reg: PhysReg,
        held: Option<(Time, Contents)>,
    ) -> Contents {
        let (tables, cell) = (setting.machine.tables(), reg.index() as Cell);
        let is_reserved = setting.machine.is_reserved(reg);
        let clobbers = |call: &&(Time, RegMaskId, Inst)| {
            held.is_none_or(|held| held.0 < call.0) && !is_reserved && !tables.mask_preserves(call.1, reg)
        };
        let origin = match (self.calls[node as usize].iter().rfind(clobbers), held) {
            _ if tables.is_constant(reg) => Origin::Constant(reg),
            (Some(call), _) => Origin::Clobber(call.2),
            (None, Some(held)) => return held.1,
            _ if node == ROOT => Origin::Arrival(ROOT, cell),
            _ if is_reserved || setting.graph.node(node).follows.is_some() => Origin::Merge(node, cell),
            _ => return Contents::UNDEFINED,
        };
        self.pieces.whole(origin)
    }

    /// What the part `index` of a register operand holds.
    pub fn read(
        &mut self,
        setting: &Setting<'_>,
        body: &Body,
        at: At,
        operand: Operand,
        index: SubRegId,
    ) -> Contents {
        let mut parts = SmallVec::<[_; 8]>::new();
        match locate(body, operand, index) {
            Some((AnyReg::Virt(reg), part)) => {
                let whole = self.get(setting, at, self.virt_cell(reg));
                if part.is_none() {
                    return self.pieces.slice(whole, 0, setting.layouts.class_bits(body.class(reg)));
                }
                let runs = &setting.layouts.part(body.class(reg), part).runs;
                parts.extend(runs.iter().map(|run| (whole, run.in_whole, run.bits, run.in_part)));
            }
            Some((AnyReg::Phys(reg), _)) => {
                for span in &setting.layouts.reg(reg).spans {
                    let contents = match body.tables().is_constant(reg) {
                        true => self.pieces.whole(Origin::Constant(span.cell)),
                        false => self.get(setting, at, span.cell.index() as Cell),
                    };
                    parts.push((contents, 0, span.bits, span.start));
                }
            }
            None => return Contents::UNDEFINED,
        }
        self.pieces.join(&parts)
    }

    /// Writes the part `index` of a register operand. `extension` is for the bits that such a write sets too.
    pub fn write(
        &mut self,
        setting: &Setting<'_>,
        body: &Body,
        (operand, index): (Operand, SubRegId),
        value: Contents,
        extension: Contents,
    ) {
        match locate(body, operand, index) {
            Some((AnyReg::Virt(reg), SubRegId::NONE)) => self.set(self.virt_cell(reg), value),
            Some((AnyReg::Virt(reg), part)) => {
                let (cell, layout) = (self.virt_cell(reg), setting.layouts.part(body.class(reg), part));
                let mut whole = self.get(setting, At::Now, cell);
                for run in &layout.runs {
                    whole = self.pieces.splice(whole, value, run.in_part, run.bits, run.in_whole);
                }
                for &(start, bits) in &layout.extension {
                    whole = self.pieces.splice(whole, extension, 0, bits, start);
                }
                self.set(cell, whole);
            }
            Some((AnyReg::Phys(reg), _)) => {
                let layout = setting.layouts.reg(reg);
                layout.aliases.iter().for_each(|cell| self.set(cell.index() as Cell, Contents::UNDEFINED));
                layout.extension.iter().for_each(|cell| self.set(cell.index() as Cell, extension));
                for span in &layout.spans {
                    let contents = self.pieces.slice(value, span.start, span.bits);
                    self.set(span.cell.index() as Cell, contents);
                }
            }
            None => {}
        }
    }

    pub fn load(&mut self, setting: &Setting<'_>, access: SlotAccess) -> Contents {
        let whole = self.get(setting, At::Now, self.slot_cell(access.slot));
        self.pieces.slice(whole, access.start, access.bits)
    }

    pub fn store(&mut self, setting: &Setting<'_>, body: &Body, access: SlotAccess, value: Contents) {
        let cell = self.slot_cell(access.slot);
        let fills_slot = access.start == 0 && u64::from(access.bits / 8) >= body.frame[access.slot].size;
        let old = if fills_slot { Contents::UNDEFINED } else { self.get(setting, At::Now, cell) };
        let contents = self.pieces.splice(old, value, 0, access.bits.min(ALL_BITS), access.start);
        self.set(cell, contents);
    }
}

/// The register that has the part `index` of an operand, and which part of it that is.
#[inline(always)]
fn locate(body: &Body, operand: Operand, index: SubRegId) -> Option<(AnyReg, SubRegId)> {
    Some(match operand.reg()? {
        AnyReg::Phys(reg) => (body.tables().sub_reg(reg, index)?.into(), SubRegId::NONE),
        reg => (reg, body.tables().compose(operand.sub_reg(), index)?),
    })
}
