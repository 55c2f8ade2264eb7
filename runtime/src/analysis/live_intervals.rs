//! Where each virtual register and each register unit is live.

use std::sync::Arc;

use super::fixed::FixedRegs;
use super::lifetimes::{Lifetimes, lanes_at};
use super::{Access, AccessFlags, Numbering, Point, Segment, is_entered_midway};
use crate::Machine;
use crate::ir::{Block, Body, Inst, Operand, OperandValue};
use crate::pipeline::{Analyses, Analysis, DependsOn};
use crate::tables::{ClassId, IdSet, LaneMask, OpcodeId, UnitId, VirtReg, VirtRegOrUnit};

const NO_WRITER: u32 = 0;
const SEVERAL_WRITERS: u32 = u32::MAX;

/// The live points of virtual registers, lane by lane, and of register units.
///
/// The lanes of a register are told apart as far as they can be spilled apart; one that is kept in one
/// piece has [`LaneMask::ALL`]. Reserved units are never live. The function must have no PHIs.
#[derive(Default)]
pub struct LiveIntervals {
    numbering: Numbering,
    pub(crate) values: Lifetimes,
    pub(crate) fixed: FixedRegs,
    /// The indices of the COPYs and SUBREG_TO_REGs.
    pub(crate) copies: Vec<u32>,
    /// The indices of the instructions with an early clobber and an undefined virtual source that is not tied.
    pub(crate) undefined_beside_clobbers: Vec<u32>,
    /// The values that a block reads although a predecessor writes them after leaving for it, in order.
    pub(crate) overwritten_after_exits: Vec<(VirtReg, Block)>,
    machine: Option<Arc<Machine>>,
    /// The lanes of each virtual register; none if it is not followed.
    whole: Vec<LaneMask>,
    /// By virtual register: the index of the instruction that writes it.
    writers: Vec<u32>,
}

impl LiveIntervals {
    /// What the points mean.
    #[inline]
    pub fn numbering(&self) -> &Numbering {
        &self.numbering
    }

    /// The instructions that read or write a register, in order.
    #[inline]
    pub fn accesses(&self, reg: VirtReg) -> &[Access] {
        self.values.accesses(reg.index())
    }

    /// Where a register is live, in order.
    #[inline]
    pub fn segments(&self, reg: VirtReg) -> &[Segment] {
        self.values.segments(reg.index())
    }

    /// The lanes of a register that are live at a point.
    #[inline]
    pub fn lanes_at(&self, reg: VirtReg, point: Point) -> LaneMask {
        lanes_at(self.segments(reg), point)
    }

    /// The index of the instruction that writes a register, if only one does, and keeps nothing of it.
    #[inline]
    pub fn only_write(&self, reg: VirtReg) -> Option<u32> {
        Some(self.writers[reg.index()]).filter(|&index| index != NO_WRITER && index != SEVERAL_WRITERS)
    }

    /// The lanes that a register has when all of it is live.
    #[inline]
    pub fn whole(&self, reg: VirtReg) -> LaneMask {
        self.whole[reg.index()]
    }

    /// The units and then the virtual registers that are live somewhere.
    pub fn keys(&self) -> impl Iterator<Item = VirtRegOrUnit> {
        let mut units: Vec<_> = self.fixed.units().collect();
        units.sort();
        let regs =
            (0..self.values.value_count()).map(VirtReg::new).filter(|&reg| !self.segments(reg).is_empty());
        units.into_iter().map(VirtRegOrUnit::Unit).chain(regs.map(VirtRegOrUnit::Virt))
    }

    /// Where a register or a unit is live, in order.
    pub fn interval(&self, key: impl Into<VirtRegOrUnit>) -> Vec<Segment> {
        match key.into() {
            VirtRegOrUnit::Virt(reg) => self.segments(reg).to_vec(),
            VirtRegOrUnit::Unit(unit) => self.unit_segments(unit),
        }
    }

    /// The machine of the function.
    #[inline]
    pub(crate) fn machine(&self) -> &Machine {
        self.machine.as_ref().expect("the intervals have been computed")
    }

    fn unit_segments(&self, unit: UnitId) -> Vec<Segment> {
        let mut segments: Vec<Segment> = Vec::new();
        for (word, &bits) in self.fixed.row(unit).iter().enumerate().filter(|it| *it.1 != 0) {
            for point in (0..64).filter(|bit| bits >> bit & 1 != 0).map(|bit| word as u32 * 64 + bit) {
                let (start, end) = (Point(point), Point(point + 1));
                match segments.last_mut() {
                    Some(last) if last.end == start => last.end = end,
                    _ => segments.push(Segment { start, end, lanes: LaneMask::ALL }),
                }
            }
        }
        segments
    }

    /// A write after a throwing call or an `asm goto` does not end the value that leaves there.
    #[cold]
    fn respect_sudden_exits(&mut self, body: &Body) {
        let mut late_writes = Vec::new();
        for &target in body.layout().iter().filter(|&&block| is_entered_midway(body, block)) {
            for &block in body.predecessors(target) {
                let insts = &body.insts(block)
                    [body.before_leaving(block, target).min(body.first_terminator(block))..];
                let is_sudden = insts.len() > body.insts(block).len() - body.first_terminator(block);
                let late = insts.iter().filter(|&&inst| is_sudden && !body.is_debug(inst)).rev();
                for (&inst, index) in late.zip(self.numbering.indices(self.numbering.position(block)).rev()) {
                    let results =
                        body.operands(inst).iter().filter(|it| it.is_def()).filter_map(|it| it.virt());
                    let is_goto = body.opcode(inst) == OpcodeId::INLINEASM_BR;
                    late_writes.extend(results.filter(|_| !is_goto).map(|value| (value, target, index)));
                }
            }
        }
        loop {
            let start = |target| self.numbering.start(self.numbering.position(target));
            let found: Vec<_> = late_writes
                .extract_if(.., |&mut (value, target, _)| self.lanes_at(value, start(target)).any())
                .collect();
            if found.is_empty() {
                break;
            }
            for (value, target, index) in found {
                self.values.let_pass(value.index(), index);
                self.writers[value.index()] = SEVERAL_WRITERS;
                self.overwritten_after_exits.push((value, target));
            }
            self.values.trace(&self.numbering);
        }
        self.overwritten_after_exits.sort_unstable();
        self.overwritten_after_exits.dedup();
    }

    #[inline]
    fn scan(&mut self, body: &Body, machine: &Machine, inst: Inst) {
        let index = self.numbering.push(inst);
        let operands = body.operands(inst);
        // The operands from the first that writes a fixed register. Those come after all reads.
        let mut late = None;
        let flags = match body.opcode(inst) {
            OpcodeId::COPY | OpcodeId::SUBREG_TO_REG => {
                self.copies.push(index);
                AccessFlags::COPY
            }
            OpcodeId::FAKE_USE => AccessFlags::FAKE,
            OpcodeId::KILL if !operands.iter().any(|operand| operand.is_def()) => AccessFlags::FAKE,
            _ => AccessFlags::empty(),
        };
        let mut rest = operands;
        while let [operand, after @ ..] = rest {
            let operand = *operand;
            match operand.value() {
                OperandValue::Virt(reg) if self.whole(reg).any() => {
                    self.note(body, machine, reg, operand, index, flags)
                }
                OperandValue::Phys(reg) if self.fixed.ignores(reg) => {}
                OperandValue::Phys(_) if operand.is_def() => late = late.or(Some(rest)),
                OperandValue::Phys(reg) if operand.reads() => self.fixed.read(machine, reg, index),
                OperandValue::RegMask(mask) => self.fixed.clobber(mask, index),
                _ => {}
            }
            rest = after;
        }
        if let Some(late) = late {
            for &def in late.iter().filter(|operand| operand.is_def()) {
                if let Some(reg) = def.phys() {
                    self.fixed.write(machine, reg, def, index);
                }
            }
        }
    }

    #[inline(always)]
    fn note(
        &mut self,
        body: &Body,
        machine: &Machine,
        reg: VirtReg,
        operand: Operand,
        index: u32,
        flags: AccessFlags,
    ) {
        let Some(mut access) = Access::of(body, machine, operand, index, self.whole(reg)) else {
            let operands = body.operands(self.numbering.inst(index));
            if operand.is_undef() && !operand.is_tied() && operands.iter().any(|it| it.is_early_clobber()) {
                self.undefined_beside_clobbers.push(index);
            }
            return;
        };
        access.flags |= flags;
        if operand.is_def() {
            let writer = &mut self.writers[reg.index()];
            *writer = if *writer == NO_WRITER && !operand.reads() { index } else { SEVERAL_WRITERS };
        }
        self.values.note(reg.index(), access);
    }
}

impl Access {
    /// What an operand does to its virtual register, which has the lanes `whole`.
    #[inline(always)]
    pub(crate) fn of(
        body: &Body,
        machine: &Machine,
        operand: Operand,
        index: u32,
        whole: LaneMask,
    ) -> Option<Self> {
        let (lanes, is_exact) = match operand.sub_reg() {
            part if part.is_none() => (whole, true),
            part => machine.parts(body.class(operand.virt()?)).enclosing(body.tables().lanes(part)),
        };
        let mut access = Self { index, ..Self::default() };
        if operand.is_def() {
            access.writes = lanes;
            access.flags.set(AccessFlags::EARLY_CLOBBER, operand.is_early_clobber());
            if operand.sub_reg().is_none() || operand.is_undef() {
                access.flags |= AccessFlags::DISCARDS;
            } else if !is_exact {
                access.flags |= AccessFlags::MERGES;
                access.reads = lanes;
            }
        } else if operand.reads() {
            access.reads = lanes;
        } else {
            return None;
        }
        Some(access)
    }
}

impl Analysis for LiveIntervals {
    const DEPENDS_ON: DependsOn = DependsOn::Code;

    fn compute(&mut self, body: &Body, _: &mut Analyses) {
        let machine = Machine::of(body);
        self.whole.clear();
        self.whole.extend(body.classes().iter().map(|&class| machine.parts(class).whole));
        self.sweep(body, machine, None);
    }
}

impl LiveIntervals {
    /// Follows only the values of some classes, and the units that they could take. All else is live nowhere.
    pub(crate) fn compute_for(&mut self, body: &Body, classes: &IdSet<ClassId>) {
        let machine = Machine::of(body);
        let whole =
            |&class| if classes.contains(class) { machine.parts(class).whole } else { LaneMask::NONE };
        self.whole.clear();
        self.whole.extend(body.classes().iter().map(whole));
        let mut focus = IdSet::new();
        for class in classes.iter() {
            focus.union_with(&machine.grain(class).units);
        }
        self.sweep(body, machine, Some(&focus));
    }

    fn sweep(&mut self, body: &Body, machine: Arc<Machine>, focus: Option<&IdSet<UnitId>>) {
        self.numbering.reset(body);
        self.values.reset(body.virt_reg_count());
        self.fixed.reset(body, self.machine.as_ref().is_some_and(|last| Arc::ptr_eq(last, &machine)), focus);
        self.copies.clear();
        self.undefined_beside_clobbers.clear();
        self.overwritten_after_exits.clear();
        self.writers.clear();
        self.writers.resize(body.virt_reg_count(), NO_WRITER);
        let mut boundary = self.numbering.push_boundary();
        for &block in body.layout() {
            self.fixed.enter(body, &machine, block, Point::middle(boundary));
            for &inst in body.insts(block).iter().filter(|&&inst| !body.is_debug(inst)) {
                self.scan(body, &machine, inst);
            }
            boundary = self.numbering.push_boundary();
            self.fixed.leave(body, &machine, block, Point::middle(boundary));
        }
        self.values.finish(&self.numbering);
        if body.layout().iter().any(|&block| is_entered_midway(body, block)) {
            self.respect_sudden_exits(body);
        }
        self.machine = Some(machine);
    }
}
