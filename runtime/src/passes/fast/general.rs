//! Any instruction.
//!
//! The work has two steps. *Planning* finds a register for each value, and changes nothing except by
//! evicting, which is always safe. So if it runs into a corner, the plan can be dropped, everything
//! evicted, and the exact solver asked instead. *Committing* then moves the state past the instruction
//! and rewrites its operands.

use smallvec::SmallVec;

use super::registers::{Holder, Registers};
use super::simple::assign;
use super::values::MaybeReg;
use super::{Run, State};
use crate::ir::{Body, Inst, Operand, OperandFlags};
use crate::passes::loosen::loosen;
use crate::passes::operand_solver::{Demand, Times, solve};
use crate::tables::{ClassId, OpcodeId, PhysReg, SubRegId, UnitId, VirtReg};
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(super) struct Plan {
    wants: Vec<Want>,
    /// For each virtual register, where in `wants` it may be as a result and as a source.
    /// An entry counts only if that want is for this register.
    positions: Vec<[u32; 2]>,
    /// Registers that no source may take.
    pub barred: Vec<PhysReg>,
    /// No code can follow the instruction, so values must stay where they are.
    forbids_eviction: bool,
    pending: Vec<usize>,
    whole_defs: Vec<Operand>,
}

/// A value's need of one register. One that is both read and written, without a tie, has two.
#[derive(Clone, Copy)]
struct Want {
    value: VirtReg,
    is_def: bool,
    times: Times,
    /// The register's earlier contents matter.
    reads: bool,
    /// The uses of the value share the result's register.
    is_in_place: bool,
    /// Some definition leaves no lane of the earlier value.
    is_overwritten: bool,
    is_early_clobber: bool,
    reg: Option<PhysReg>,
    /// The value is not needed after the instruction.
    is_last: bool,
}

impl Plan {
    #[inline]
    fn find(&self, value: VirtReg, is_def: bool) -> Option<usize> {
        let index = self.positions[value.index()][usize::from(is_def)] as usize;
        self.wants.get(index).filter(|want| want.value == value && want.is_def == is_def).map(|_| index)
    }

    #[inline]
    fn want(&mut self, value: VirtReg, is_def: bool) -> &mut Want {
        let index = self.find(value, is_def).unwrap_or_else(|| {
            self.positions[value.index()][usize::from(is_def)] = self.wants.len() as u32;
            self.wants.push(Want {
                value,
                is_def,
                times: if is_def { Times::WRITE } else { Times::READ },
                reads: !is_def,
                is_in_place: false,
                is_overwritten: false,
                is_early_clobber: false,
                reg: None,
                is_last: false,
            });
            self.wants.len() - 1
        });
        &mut self.wants[index]
    }

    /// The want that gives a use its register. An undefined use may have none.
    #[inline]
    fn of_use(&self, value: VirtReg, operand: Operand) -> Option<usize> {
        let is_shared = |&index: &usize| {
            let result = &self.wants[index];
            let is_apart = result.is_early_clobber && operand.is_undef() && !operand.is_tied();
            result.is_in_place && !is_apart || operand.has(OperandFlags::INTERNAL)
        };
        self.find(value, true).filter(is_shared).or_else(|| self.find(value, false))
    }
}

impl Run<'_> {
    #[inline(never)]
    pub(super) fn allocate_general(
        &mut self,
        body: &mut Body,
        inst: Inst,
        is_terminator: bool,
    ) -> Result<(), Error> {
        self.state.plan.forbids_eviction = is_terminator;
        self.collect_wants(body, inst)?;
        self.claim_fixed_registers(body, inst);
        self.evict_from_fixed_registers(body, inst)?;
        if !self.plan_one_by_one(body, inst)? {
            self.plan_exactly(body, inst)?;
        }
        self.commit(body, inst)
    }

    fn collect_wants(&mut self, body: &Body, inst: Inst) -> Result<(), Error> {
        let (plan, values, operands) = (&mut self.state.plan, &self.state.values, body.operands(inst));
        plan.wants.clear();
        if plan.positions.len() < body.virt_reg_count() {
            plan.positions.resize(body.virt_reg_count(), [0; 2]);
        }
        let selected = || {
            let virtual_ones =
                operands.iter().enumerate().filter_map(|(index, &it)| Some((index, it, it.virt()?)));
            virtual_ones.filter(|&(_, _, value)| values[value].is_selected)
        };
        for (index, operand, value) in selected() {
            if operand.tied_to(index).is_some_and(|other| operands[other].virt() != Some(value)) {
                return Err(Error::invalid(
                    body,
                    inst,
                    "tied operands differ; run two-address-instruction first",
                ));
            }
            if operand.is_def() {
                let want = plan.want(value, true);
                want.is_in_place |= operand.is_tied();
                want.is_overwritten |= !operand.reads();
                want.is_early_clobber |= operand.is_early_clobber();
            }
        }
        for want in &mut plan.wants {
            want.reads = !want.is_overwritten;
            want.is_in_place |= want.reads;
            want.times.set(Times::READ, want.is_in_place || want.is_early_clobber);
        }
        for (_, _, value) in selected().filter(|(_, operand, _)| operand.is_use() && operand.reads()) {
            match plan.find(value, true).filter(|&index| plan.wants[index].is_in_place) {
                Some(index) => plan.wants[index].reads = true,
                None => _ = plan.want(value, false),
            }
        }
        // An undefined source needs a register that is not clobbered early, so one is kept free.
        if operands.iter().any(|operand| operand.is_early_clobber()) {
            for (_, _, value) in selected().filter(|(_, it, _)| it.is_use() && it.is_undef() && !it.is_tied())
            {
                if plan.find(value, false).is_none() {
                    plan.want(value, false).reads = false;
                }
            }
        }
        Ok(())
    }

    fn claim_fixed_registers(&mut self, body: &Body, inst: Inst) {
        let registers = &mut self.state.registers;
        registers.start_instruction();
        for &operand in body.operands(inst) {
            if let Some(reg) = operand.phys() {
                let mut times = Times::empty();
                times.set(Times::WRITE, operand.is_def());
                times.set(Times::READ, operand.is_early_clobber() || operand.is_use());
                registers.claim(self.tables.units(reg), times);
            }
        }
        for &reg in &self.state.plan.barred {
            registers.claim(self.tables.units(reg), Times::READ);
        }
    }

    /// Takes values out of the registers that the instruction names or clobbers.
    fn evict_from_fixed_registers(&mut self, body: &mut Body, inst: Inst) -> Result<(), Error> {
        for index in 0..body.operands(inst).len() {
            let operand = body.operands(inst)[index];
            if let Some(reg) = operand.phys().filter(|_| operand.is_def() || operand.reads())
                && self.state.registers.holds_value(reg)
            {
                for &unit in self.tables.units(reg) {
                    let plan = &self.state.plan;
                    let is_written_later =
                        |value| plan.find(value, true).is_some_and(|it| plan.wants[it].times == Times::WRITE);
                    if let Holder::Value(value) = self.holder(unit)
                        && (operand.is_def() || !is_written_later(value))
                    {
                        self.displace(body, value, inst)?;
                    }
                }
            } else if let Some(mask) = operand.as_reg_mask() {
                let live = self.live_values();
                for &(value, reg) in &live {
                    if !self.tables.mask_preserves(mask, reg) && self.state.plan.find(value, true).is_none() {
                        self.displace(body, value, inst)?;
                    }
                }
                self.state.live = live;
            }
        }
        Ok(())
    }

    /// Gives a value another register from here up, or evicts it if that is no worse.
    fn displace(&mut self, body: &mut Body, value: VirtReg, inst: Inst) -> Result<(), Error> {
        self.mark_definitions(body);
        let state = self.state.values[value];
        if self.state.plan.forbids_eviction {
            return Err(Error::new(body, inst, ErrorKind::NoFreeRegister(state.class)));
        }
        let (tables, class) = (self.tables, self.machine.class(state.class));
        let masks: SmallVec<[_; 1]> =
            body.operands(inst).iter().filter_map(|operand| operand.as_reg_mask()).collect();
        // On a GPU, each register that a function preserves is dearer than a spill.
        let spares_little =
            self.is_stored_anyway(value) || !masks.is_empty() && self.machine.execution_mask().is_some();
        let is_safe = |registers: &mut Registers, reg| {
            masks.iter().all(|&mask| tables.mask_preserves(mask, reg))
                && registers.is_free(reg)
                && tables.units(reg).iter().all(|&unit| registers.claimed(unit).is_empty())
        };
        let refuge = if spares_little && class.spill.is_some() {
            None
        } else {
            self.state.registers.first_available(self.machine, &state, MaybeReg::NONE, is_safe)
        };
        let (Some(old), Some(new)) = (state.reg.get(), refuge) else {
            return self.evict(body, value, inst.into());
        };
        self.release(value, old);
        self.occupy(value, new);
        let source = Operand::read(new).with(OperandFlags::RENAMABLE | OperandFlags::LAST);
        self.state.code.push(body.new_copy(Operand::def(old).with(OperandFlags::RENAMABLE), source));
        Ok(())
    }

    /// Says whether every want got a register.
    fn plan_one_by_one(&mut self, body: &mut Body, inst: Inst) -> Result<bool, Error> {
        let mut pending = std::mem::take(&mut self.state.plan.pending);
        pending.clear();
        for index in 0..self.state.plan.wants.len() {
            let Want { value, is_def, .. } = self.state.plan.wants[index];
            let is_redefined = !is_def && self.state.plan.find(value, true).is_some();
            match self.state.values[value].reg.get().filter(|_| !is_redefined) {
                Some(reg) => {
                    self.state.registers.claim(
                        self.tables.units(reg),
                        if is_def { self.state.plan.wants[index].times } else { Times::all() },
                    );
                    self.state.plan.wants[index].reg = Some(reg);
                }
                None => pending.push(index),
            }
        }
        if pending.len() > 1 {
            // Those that hold their registers longest, and then those with the fewest to choose from.
            pending.sort_by_key(|&index| {
                let want = &self.state.plan.wants[index];
                (
                    std::cmp::Reverse(want.times),
                    self.machine.class(self.state.values[want.value].class).order.len(),
                )
            });
        }
        let mut is_complete = true;
        for &index in &pending {
            let Want { value, times, .. } = self.state.plan.wants[index];
            let tables = self.tables;
            // A unit that the instruction writes holds nothing above it.
            let is_available = |registers: &mut Registers, reg| {
                tables.units(reg).iter().all(|&unit| {
                    let claimed = registers.claimed(unit);
                    !claimed.intersects(times) && (claimed == Times::WRITE || registers.is_unit_free(unit))
                })
            };
            let suggested = self.suggestion(body, inst, index).into();
            let state = &mut *self.state;
            let found =
                state.registers.first_available(self.machine, &state.values[value], suggested, is_available);
            let Some(reg) =
                found.map_or_else(|| self.evict_cheapest(body, inst, index), |reg| Ok(Some(reg)))?
            else {
                is_complete = false;
                break;
            };
            self.state.registers.claim(self.tables.units(reg), times);
            self.state.plan.wants[index].reg = Some(reg);
        }
        self.state.plan.pending = pending;
        Ok(is_complete)
    }

    /// The register that would turn a copy into nothing.
    fn suggestion(&self, body: &Body, inst: Inst, want: usize) -> Option<PhysReg> {
        let plan = &self.state.plan;
        if plan.wants[want].is_def {
            return body.operands(inst).get(1)?.phys().filter(|_| body.opcode(inst) == OpcodeId::COPY);
        }
        let (def, source, inserted) = match (body.opcode(inst), body.operands(inst)) {
            (OpcodeId::COPY, &[def, source, ..]) => (def, source, SubRegId::NONE),
            (OpcodeId::SUBREG_TO_REG, &[def, _, source, index, ..]) => {
                (def, source, index.as_sub_reg_index()?)
            }
            _ => return None,
        };
        let result = def.phys().or_else(|| plan.wants[plan.find(def.virt()?, true)?].reg)?;
        let written = self.tables.sub_reg(self.tables.sub_reg(result, def.sub_reg())?, inserted)?;
        match source.virt()? {
            _ if source.sub_reg().is_none() => Some(written),
            value => {
                self.tables.matching_super_reg(written, source.sub_reg(), self.state.values[value].class)
            }
        }
    }

    /// Frees the register for a want that takes the least spill code to free.
    fn evict_cheapest(&mut self, body: &mut Body, inst: Inst, want: usize) -> Result<Option<PhysReg>, Error> {
        self.mark_definitions(body);
        let Want { value, times, .. } = self.state.plan.wants[want];
        let (registers, values) = (&self.state.registers, &self.state.values);
        let evicted = |unit| match self.holder(unit) {
            Holder::Value(other) if registers.claimed(unit) != Times::WRITE => Some(other),
            _ => None,
        };
        let cost = |reg: PhysReg| {
            let (mut total, mut previous) = (0, None);
            for &unit in self.tables.units(reg) {
                let claimed = registers.claimed(unit);
                if claimed.intersects(times) || self.holder(unit) == Holder::Fixed && claimed != Times::WRITE
                {
                    return None;
                }
                if let Some(other) = evicted(unit).filter(|&other| previous.replace(other) != Some(other)) {
                    self.machine
                        .class(values[other].class)
                        .spill
                        .as_ref()
                        .filter(|_| !self.state.plan.forbids_eviction)?;
                    total += if self.is_stored_anyway(other) { 1 } else { 2 };
                }
            }
            Some((total, reg))
        };
        let order = self.machine.class(values[value].class).order.iter();
        let Some((_, reg)) = order.filter_map(|&reg| cost(reg)).min_by_key(|&(cost, _)| cost) else {
            return Ok(None);
        };
        for &unit in self.tables.units(reg) {
            if let Holder::Value(other) = self.holder(unit)
                && self.state.registers.claimed(unit) != Times::WRITE
            {
                self.evict(body, other, inst.into())?;
            }
        }
        Ok(Some(reg))
    }

    #[cold]
    fn plan_exactly(&mut self, body: &mut Body, inst: Inst) -> Result<(), Error> {
        for (value, _) in self.live_values() {
            if !self.state.plan.forbids_eviction
                && self.machine.class(self.state.values[value].class).spill.is_some()
            {
                self.evict(body, value, inst.into())?;
            }
        }
        self.claim_fixed_registers(body, inst);
        let (plan, values, registers) = (&self.state.plan, &self.state.values, &self.state.registers);
        // A value that could not be evicted stays where it is.
        let kept: Vec<_> = plan
            .wants
            .iter()
            .map(|want| {
                values[want.value].reg.get().filter(|_| want.is_def || plan.find(want.value, true).is_none())
            })
            .collect();
        // An undefined source only has to avoid early clobbers. Each class of them gets a time that those hold too.
        let mut undefined_classes = SmallVec::<[ClassId; 2]>::new();
        let (mut demands, mut places) = (Vec::new(), Vec::new());
        for (want, kept) in std::iter::zip(&plan.wants, &kept) {
            let class = values[want.value].class;
            let mut demand = Demand { candidates: &self.machine.class(class).order, times: want.times };
            if !want.is_def && !want.reads {
                // They are the last wants.
                if let Some(known) = undefined_classes.iter().position(|&other| other == class) {
                    places.push(demands.len() - undefined_classes.len() + known);
                    continue;
                }
                demand.times = Times::spare(undefined_classes.len());
                undefined_classes.push(class);
            } else if kept.is_some() {
                demand.candidates = kept.as_slice();
                demand.times = if want.is_def { want.times } else { Times::all() };
            }
            if want.is_early_clobber {
                demand.times = Times::ALWAYS;
            }
            places.push(demands.len());
            demands.push(demand);
        }
        let taken = (0..self.tables.unit_count()).map(UnitId::new).map(|unit| match self.holder(unit) {
            Holder::Value(value) if plan.find(value, true).or(plan.find(value, false)).is_none() => {
                Times::all()
            }
            Holder::Fixed if !registers.claimed(unit).contains(Times::WRITE) => Times::all(),
            _ => registers.claimed(unit),
        });
        let mut taken: Vec<_> = taken.collect();
        for reg in body.operands(inst).iter().filter(|it| it.is_early_clobber()).filter_map(|it| it.phys()) {
            self.tables.units(reg).iter().for_each(|unit| taken[unit.index()] = Times::ALWAYS);
        }
        let regs = solve(self.tables, &demands, taken).map_err(|unmet| {
            let want = plan.wants[places.iter().position(|&place| place == unmet).unwrap_or(0)];
            Error::new(body, inst, ErrorKind::NoFreeRegister(values[want.value].class))
        })?;
        for (want, place) in self.state.plan.wants.iter_mut().zip(places) {
            want.reg = Some(regs[place]);
        }
        Ok(())
    }

    /// Puts copies around an instruction that has met `error`, and gives their number. The walk has to take them and it again.
    #[cold]
    pub(super) fn loosen(&mut self, body: &mut Body, position: usize, error: Error) -> Result<usize, Error> {
        let is_live = |unit| self.holder(unit) == Holder::Fixed;
        let added = match error.kind() {
            ErrorKind::NoFreeRegister(_) => loosen(body, self.selection, (self.block, position), is_live),
            _ => None,
        };
        self.state.values.add_new(body);
        self.state.crossings.add_new(body, self.block);
        added.ok_or(error)
    }

    fn commit(&mut self, body: &mut Body, inst: Inst) -> Result<(), Error> {
        for index in 0..self.state.plan.wants.len() {
            let Want { value, is_def: true, reads, reg: Some(reg), .. } = self.state.plan.wants[index] else {
                break;
            };
            let is_live = self.state.values[value].reg.get().is_some();
            if is_live {
                self.release(value, reg);
            }
            let has_value = reads || body.opcode(inst) != OpcodeId::IMPLICIT_DEF;
            let State { crossings, values, code, .. } = &mut *self.state;
            let held = has_value.then_some(reg).into();
            let is_stored =
                crossings.reach_definition(value, &mut values[value], held, is_live, code) && has_value;
            self.state.plan.wants[index].is_last = !is_live && !is_stored;
            if is_stored {
                self.store(body, value, reg, !is_live, inst.into())?;
            }
            self.define_debug_values(body, value, reg, is_stored);
        }
        let fixed = || body.operands(inst).iter().filter_map(|&operand| Some((operand, operand.phys()?)));
        fixed().filter(|it| it.0.is_def()).for_each(|it| self.state.registers.unfix(it.1));
        fixed().filter(|it| it.0.reads()).for_each(|it| self.state.registers.fix(it.1));
        for index in 0..self.state.plan.wants.len() {
            if let Want { value, is_def, reads: true, reg: Some(reg), .. } = self.state.plan.wants[index]
                && self.state.values[value].reg.get().is_none()
            {
                self.occupy(value, reg);
                self.state.plan.wants[index].is_last |= !is_def;
            }
        }
        self.rewrite_operands(body, inst)
    }

    fn rewrite_operands(&mut self, body: &mut Body, inst: Inst) -> Result<(), Error> {
        self.state.plan.whole_defs.clear();
        for index in 0..body.operands(inst).len() {
            let mut operand = body.operands(inst)[index];
            let Some(value) = self.selected(operand) else { continue };
            let plan = &self.state.plan;
            let want = if operand.is_def() { plan.find(value, true) } else { plan.of_use(value, operand) };
            let (reg, is_last) = match want.map(|want| plan.wants[want]) {
                Some(Want { reg: Some(reg), is_def, is_last, .. }) => {
                    (reg, is_last && is_def == operand.is_def() && !operand.is_undef())
                }
                _ => (self.any_register(body, inst, value)?, false),
            };
            let part = operand.sub_reg();
            let Some(piece) = self.tables.sub_reg(reg, part) else {
                let (class, part) =
                    (self.tables.class_name(body.class(value)), self.tables.sub_reg_name(part));
                return Err(Error::invalid(
                    body,
                    inst,
                    format!("not every register of class {class} has the part {part}"),
                ));
            };
            // The other lanes may be read or stored with this one, so they count as defined from here.
            if part.is_some() && operand.is_def() && operand.is_undef() {
                operand.set(OperandFlags::UNDEF, false);
                self.state.plan.whole_defs.push(Operand::implicit_def(reg));
            }
            operand.set_sub_reg(SubRegId::NONE);
            assign(&mut operand, piece, is_last && part.is_none());
            body.operands_mut(inst)[index] = operand;
        }
        for &operand in &self.state.plan.whole_defs {
            body.push_operand(inst, operand);
        }
        Ok(())
    }

    /// A register for a use whose value does not matter.
    fn any_register(&self, body: &Body, inst: Inst, value: VirtReg) -> Result<PhysReg, Error> {
        let class = self.state.values[value].class;
        let info = self.machine.class(class);
        let copied_to = body.operands(inst)[0].phys().filter(|_| body.opcode(inst) == OpcodeId::COPY);
        let found = copied_to.filter(|&reg| info.allocatable.contains(reg)).or(info.order.first().copied());
        found.ok_or_else(|| Error::new(body, inst, ErrorKind::NoFreeRegister(class)))
    }
}
