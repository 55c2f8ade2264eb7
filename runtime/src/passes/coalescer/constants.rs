//! Copies that go without joining: those of reserved registers, of constants and of dead values.

use super::order::Candidate;
use super::sets::Place;
use super::{Fate, Run, copy_operands};
use crate::analysis::Point;
use crate::ir::{Inst, Operand, OperandFlags, OperandValue};
use crate::passes::remat::{Repeat, hand_over_debug_number, is_trivially_rematerializable};
use crate::tables::{ClassId, InstFlags, OpcodeId, PhysReg, SubRegId, UnitId, VirtReg};

/// How many copies to follow in search of a constant.
const MAX_CHAIN: usize = 6;
/// How many instructions to search for what happens to a physical register.
const MAX_SEARCH: u32 = 64;

/// A cheap instruction whose result a copy moves.
struct Constant {
    reg: VirtReg,
    inst: Inst,
    /// The part of the result that is copied.
    taken: SubRegId,
    /// The part of the copied value that the result is.
    placed: SubRegId,
}

impl Run<'_> {
    /// Makes the copy of an undefined value an IMPLICIT_DEF.
    pub(super) fn leave_undefined(&mut self, index: u32, to: Operand, from: Operand) {
        if self.body.opcode(self.inst(index)) == OpcodeId::COPY {
            self.body.replace_inst(self.inst(index), OpcodeId::IMPLICIT_DEF, &[to]);
            from.virt().into_iter().for_each(|reg| self.lose_use(reg));
        }
    }

    /// The physical register that an operand names, or will.
    #[inline]
    pub(super) fn fixed_reg(&self, operand: Operand) -> Option<PhysReg> {
        let Some(reg) = operand.virt() else { return operand.phys() };
        self.tables.sub_reg(self.state.survey[reg].replacement?, operand.sub_reg())
    }

    /// Replaces the copy of a reserved register with that register, if it cannot change meanwhile.
    #[inline]
    pub(super) fn use_reserved(&mut self, index: u32, to: Operand, source: PhysReg) -> Option<()> {
        let reg = to.virt().filter(|_| self.machine.is_reserved(source) && to.sub_reg().is_none())?;
        let (tables, survey, value) = (self.tables, &self.state.survey, self.state.survey[reg]);
        let fits = tables.contains(self.body.class(reg), source) && !self.machine.is_per_lane(source);
        let changes_source = |operand: &Operand| match operand.value() {
            OperandValue::Phys(other) => operand.is_def() && tables.overlaps(other, source),
            OperandValue::RegMask(_) => true,
            _ => false,
        };
        let last = value.last;
        let is_steady = || {
            last - index <= MAX_SEARCH
                && survey.are_in_one_block(index, last)
                && !(index + 1..=last)
                    .any(|index| self.body.operands(self.inst(index)).iter().any(changes_source))
        };
        (fits && value.only_write() == Some(index) && (tables.is_constant(source) || is_steady())).then(
            || {
                self.state.survey[reg].replacement = Some(source);
                self.state.sets.touch(reg);
                self.state.fates[index as usize] = Fate::Removed;
                self.counts.joined += 1;
            },
        )
    }

    pub(super) fn repeat_remaining_constants(&mut self) {
        let mut order = std::mem::take(&mut self.state.order);
        order.retain(|&Candidate { index, .. }| {
            self.fate(index) == Fate::Stays
                && self
                    .copy_at(index)
                    .is_none_or(|(to, from)| self.repeat_constant(index, to, from).is_none())
        });
        self.state.order = order;
    }

    /// Turns the copy of a cheap constant into the instruction that makes it.
    #[inline]
    pub(super) fn repeat_constant(&mut self, index: u32, to: Operand, from: Operand) -> Option<()> {
        let constant = self.trace_constant(from)?;
        let class = match self.body.opcode(constant.inst) {
            OpcodeId::IMPLICIT_DEF => self.body.class(constant.reg),
            opcode => self.tables.operand_class(opcode, 0, self.machine.hw_mode())?,
        };
        let repeat =
            Repeat::plan(self.body, self.machine, constant.inst, |reg| self.is_free(reg, None, index))?;
        let result = match to.phys() {
            Some(reg) => Operand::def(self.fixed_result(index, reg, &constant, class)?),
            None => self.virtual_result(index, to, &constant, class)?,
        };
        let inst = repeat.build(self.body, self.machine, result);
        if to.phys().is_some() && to.phys() != result.phys() {
            self.body.operands_mut(inst)[0].set(OperandFlags::LAST, constant.taken.is_some());
            self.body.push_operand(inst, to.with(OperandFlags::IMPLICIT));
        }
        self.body.set_location(inst, self.body.location(self.inst(index)));
        self.state.fates[index as usize] = Fate::Replaced(inst);
        if self.body.notes(constant.inst).debug_number != 0 {
            self.state.repetitions.entry(constant.inst).or_insert(inst);
        }
        self.counts.rematerialized += 1;
        self.lose_use(from.virt()?);
        Some(())
    }

    /// Whether a register, apart from `spared`, is sure to hold nothing of use after an instruction.
    fn is_free(&self, reg: PhysReg, spared: Option<PhysReg>, index: u32) -> bool {
        let is_spared = |unit| spared.is_some_and(|spared| self.tables.units(spared).contains(unit));
        self.tables.units(reg).iter().all(|unit| is_spared(unit) || self.is_unit_free(*unit, index))
    }

    fn is_unit_free(&self, unit: UnitId, index: u32) -> bool {
        let (tables, numbering) = (self.tables, &self.state.survey.numbering);
        let holds = |reg| tables.units(reg).contains(&unit);
        let position = numbering.position_of_index(index);
        for later in index + 1..numbering.indices(position).end {
            let mut is_overwritten = false;
            for &operand in self.body.operands(self.inst(later)) {
                match operand.value() {
                    OperandValue::Phys(reg) if operand.is_def() => is_overwritten |= holds(reg),
                    OperandValue::Phys(reg) if operand.reads() && holds(reg) => return false,
                    OperandValue::RegMask(mask) => {
                        is_overwritten |= !tables.mask_preserves(mask, tables.unit_root(unit))
                    }
                    _ => {}
                }
            }
            if is_overwritten || later - index > MAX_SEARCH {
                return is_overwritten;
            }
        }
        let edges = self.body.successors(self.body.layout()[position]);
        edges.len() <= MAX_SEARCH as usize
            && !edges.iter().flat_map(|edge| self.body.live_ins(edge.to)).any(|it| holds(it.reg))
    }

    #[inline]
    fn trace_constant(&self, mut source: Operand) -> Option<Constant> {
        let tables = self.tables;
        let (mut taken, mut placed) = (SubRegId::NONE, SubRegId::NONE);
        for _ in 0..MAX_CHAIN {
            let reg = source.virt().filter(|_| !source.is_undef())?;
            let inst = self.inst(self.state.survey[reg].only_write()?);
            let copy = copy_operands(self.body, inst);
            if copy.is_none() && !self.body.inst_flags(inst).contains(InstFlags::CHEAP_AS_MOVE) {
                return None;
            }
            let written = copy.map_or(self.body.operands(inst)[0], |copy| copy.0);
            (written.virt() == Some(reg)).then_some(())?;
            taken = tables.compose(source.sub_reg(), taken)?;
            match written.sub_reg() {
                SubRegId::NONE => {}
                part if part == taken => taken = SubRegId::NONE,
                part if taken.is_none() => {
                    placed = tables.compose(part, placed).filter(|_| placed.is_none())?
                }
                _ => return None,
            }
            let Some(copy) = copy else {
                let is_constant = is_trivially_rematerializable(self.body, self.machine, inst)
                    && self.body.operands(inst)[1..].iter().all(|operand| operand.virt().is_none())
                    && (taken.is_none() || placed.is_none());
                return is_constant.then_some(Constant { reg, inst, taken, placed });
            };
            source = copy.1;
        }
        None
    }

    /// The register in which a constant has to be made for its value to land in `to`.
    fn fixed_result(&self, index: u32, to: PhysReg, constant: &Constant, class: ClassId) -> Option<PhysReg> {
        let tables = self.tables;
        if constant.taken.is_none() {
            return tables.sub_reg(to, constant.placed).filter(|&reg| tables.contains(class, reg));
        }
        // The rest of the wider register is overwritten, which is only cheap if it is all one piece.
        let wider = tables.matching_super_reg(to, constant.taken, class)?;
        let is_cheap = !self.machine.is_reserved(wider) && !self.machine.parts(class).is_tuple();
        (is_cheap && self.is_free(wider, Some(to), index)).then_some(wider)
    }

    /// The operand in which a constant has to be made for its value to land in `to`.
    fn virtual_result(
        &mut self,
        index: u32,
        to: Operand,
        constant: &Constant,
        class: ClassId,
    ) -> Option<Operand> {
        (constant.placed.is_none() || to.sub_reg().is_none()).then_some(())?;
        let place = self.place(to)?.inner(self.tables, constant.placed)?;
        let old_class = self.body.class(place.root);
        let common = self.tables.common_class(old_class, place.part, class, constant.taken)?;
        let room = |class| self.machine.class(class).order.len();
        (2 * room(common.class) > room(old_class)).then_some(())?;
        self.has_room(common.class, [Place::whole(place.root); 2]).then_some(())?;
        if constant.taken.is_none() {
            self.body.set_class(place.root, common.class);
            let partial = to.with_sub_reg(constant.placed).with(OperandFlags::UNDEF);
            return Some(if constant.placed.is_none() { to } else { partial });
        }

        // The constant is wider than what is copied, so it joins the set under a name of its own.
        let is_alone = self.state.ranges.lanes_at(place.root, Point::middle(index)).is_empty();
        let is_nested = common.a_idx.is_none() || common.b_idx.is_none();
        (is_alone && is_nested && !self.machine.parts(common.class).is_tuple()).then_some(())?;
        let wide = self.body.new_virt_reg_like(place.root);
        self.state.survey.add_value();
        self.state.sets.add_member();
        self.state.ranges.request(wide);
        let (host, guest) = match common.a_idx {
            SubRegId::NONE => (place.root, Place { root: wide, part: common.b_idx }),
            part => (wide, Place { root: place.root, part }),
        };
        self.merge(common.class, host, guest);
        Some(Operand::def(wide))
    }

    /// Notes the write of a register as dead once its last use has gone.
    #[inline]
    fn lose_use(&mut self, reg: VirtReg) {
        let value = &mut self.state.survey[reg];
        value.uses -= 1;
        if value.uses == 0 {
            self.state.indices.extend(value.only_write());
        }
    }

    /// Removes the copies and constants in `indices`, which nothing reads, and those that only they read.
    pub(super) fn remove_dead_code(&mut self) {
        while let Some(index) = self.state.indices.pop() {
            let (inst, fate) = (self.inst(index), self.fate(index));
            let (copy, operands) = (self.copy_at(index), self.body.operands(inst));
            let Some(reg) = operands[0].virt().filter(|_| fate != Fate::Removed) else { continue };
            if copy.is_none() && !is_trivially_rematerializable(self.body, self.machine, inst) {
                continue;
            }
            self.state.survey[reg].is_removed = true;
            if let Some(&repetition) = self.state.repetitions.get(&inst) {
                hand_over_debug_number(self.body, inst, repetition);
            }
            self.state.fates[index as usize] = Fate::Removed;
            self.counts.dead += 1;
            if let Some(source) = copy.and_then(|copy| copy.1.virt())
                && !matches!(fate, Fate::Replaced(_))
            {
                self.lose_use(source);
            }
        }
    }
}
