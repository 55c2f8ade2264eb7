//! Pointer arithmetic at a place where some registers are live.

use super::Rules;
use super::layout::{Layout, Way};
use crate::analysis::LiveUnits;
use crate::ir::{Body, Inst, Operand};
use crate::tables::rules::{AddsConstant, Template, TemplateOperand};
use crate::tables::{ClassId, PhysReg};
use crate::{Error, Place};

/// More than this in one addition means that the target lacks a rule for large constants.
const MAX_STEPS: usize = 1024;

pub(super) struct Emitter<'a> {
    pub rules: Rules<'a>,
    pub layout: &'a Layout,
    /// What the new code has to leave alone.
    pub live: &'a mut LiveUnits,
    pub code: &'a mut Vec<Inst>,
    /// Whether the code runs between the saves and the restores.
    pub may_use_saved: bool,
}

impl Rules<'_> {
    /// The rules that make a plain address of the stack pointer; none if it is one already.
    pub fn address_rules(self) -> impl Iterator<Item = &'static AddsConstant> {
        self.machine
            .applying(self.machine.tables().rules().frames.additions)
            .filter(|rule| rule.gives_address)
    }
}

impl<'a> Emitter<'a> {
    /// The pointer registers that are in `class` too, best first.
    pub fn pointers(&self, class: Option<ClassId>) -> impl Iterator<Item = PhysReg> + use<'a> {
        let machine = self.rules.machine;
        let order = machine.class(self.rules.frame.pointers).order.iter().copied();
        order.filter(move |&reg| class.is_none_or(|class| machine.tables().contains(class, reg)))
    }

    /// Whether new code may overwrite a register.
    pub fn is_free(&self, reg: PhysReg) -> bool {
        let tables = self.rules.machine.tables();
        let is_saved = || {
            let mut saved = self.layout.saves.iter().map(|save| save.reg);
            saved.any(|saved| saved == reg || tables.sub_reg_index(saved, reg).is_some())
        };
        !self.live.is_live(reg) && (!self.rules.machine.is_preserved(reg) || self.may_use_saved && is_saved())
    }

    pub fn emit(&mut self, body: &mut Body, templates: &[Template], given: &[Operand]) -> Result<(), Error> {
        self.rules.machine.emit(body, templates, given, self.code)
    }

    pub fn copy(&mut self, body: &mut Body, to: PhysReg, from: PhysReg) -> Result<(), Error> {
        if to == from {
            return Ok(());
        }
        let copy = body.new_copy(Operand::def(to), Operand::read(from));
        self.rules.machine.expand(body, copy, self.code)
    }

    /// Moves the stack pointer from one depth to another.
    pub fn move_stack(&mut self, body: &mut Body, from: u64, to: u64) -> Result<(), Error> {
        let rules = self.rules;
        self.add(body, rules.stack_pointer, rules.stack_pointer, rules.offset_at(to) - rules.offset_at(from))
    }

    /// Sets `to` to `from` plus `amount`.
    pub fn add(&mut self, body: &mut Body, to: PhysReg, mut from: PhysReg, amount: i64) -> Result<(), Error> {
        let (machine, mut rest) = (self.rules.machine, amount);
        let is_stack = to == self.rules.stack_pointer;
        let grain = if is_stack { machine.stack_alignment().into() } else { 1 };
        for _ in 0..MAX_STEPS {
            if rest == 0 {
                return self.copy(body, to, from);
            }
            let Some((rule, step, scratch)) = self.best_step(to, from, rest, grain) else { break };
            // On its way, the stack pointer must not uncover what an interrupt would then overwrite.
            if is_stack
                && to != from
                && (rule.is_in_place || step != rest)
                && let Some(detour) = self.pointers(None).find(|&reg| self.is_free(reg))
                && self.best_step(detour, from, rest, 1).is_some()
            {
                self.add(body, detour, from, rest)?;
                return self.copy(body, to, detour);
            }
            if rule.is_in_place {
                self.copy(body, to, from)?;
            }
            self.emit_sum(body, rule, [to, from, scratch], step)?;
            (from, rest) = (to, rest - step);
        }
        let [to, from] = [to, from].map(|reg| machine.tables().reg_name(reg));
        let reason = format!(
            "no `AddsConstant` rule sets {to} to {from} plus {amount} with the registers that are free"
        );
        Err(Error::invalid(body, Place::Function, reason))
    }

    /// Sets `to` to the plain address that lies `amount` bytes from the stack pointer `from`.
    pub fn take_address(
        &mut self,
        body: &mut Body,
        to: PhysReg,
        from: PhysReg,
        amount: i64,
    ) -> Result<(), Error> {
        if self.rules.address_rules().next().is_none() {
            return self.add(body, to, from, amount);
        }
        let mut fitting =
            self.rules.address_rules().filter(|rule| (rule.range.0..=rule.range.1).contains(&amount));
        let Some((rule, scratch)) = fitting.find_map(|rule| Some((rule, self.scratch_for(rule, to, from)?)))
        else {
            let reason = format!("no `GivesAddress` rule adds {amount} with the registers that are free");
            return Err(Error::invalid(body, Place::Function, reason));
        };
        if rule.is_in_place {
            self.copy(body, to, from)?;
        }
        self.emit_sum(body, rule, [to, from, scratch], amount)
    }

    fn emit_sum(
        &mut self,
        body: &mut Body,
        rule: &AddsConstant,
        [to, from, scratch]: [PhysReg; 3],
        amount: i64,
    ) -> Result<(), Error> {
        let [source, scratch] = [from, scratch].map(Operand::read);
        let given =
            [Operand::def(to), source, scratch, Operand::imm(amount), Operand::imm(amount.wrapping_neg())];
        self.emit(body, rule.code, &given)
    }

    /// The rule that adds the most of `amount`, how much that is, and its scratch register.
    fn best_step(
        &self,
        to: PhysReg,
        from: PhysReg,
        amount: i64,
        grain: i64,
    ) -> Option<(&'static AddsConstant, i64, PhysReg)> {
        let machine = self.rules.machine;
        let mut best = None;
        let mut best_rank = (0, false);
        for rule in machine.applying(machine.tables().rules().frames.additions).filter(|it| !it.gives_address)
        {
            let most = amount.clamp(rule.range.0, rule.range.1);
            let step = if most == amount || most / grain == 0 { most } else { most / grain * grain };
            let rank = (step.unsigned_abs(), to == from || !rule.is_in_place);
            let helps = step.signum() == amount.signum() && rank.0 <= amount.unsigned_abs();
            if helps
                && (rule.range.0..=rule.range.1).contains(&step)
                && rank > best_rank
                && let Some(scratch) = self.scratch_for(rule, to, from)
            {
                (best, best_rank) = (Some((rule, step, scratch)), rank);
            }
        }
        best
    }

    /// A scratch register with which the rule can run here; `to` if it needs none.
    fn scratch_for(&self, rule: &AddsConstant, to: PhysReg, from: PhysReg) -> Option<PhysReg> {
        let tables = self.rules.machine.tables();
        let is_spare = !rule.is_in_place && !tables.overlaps(to, from) && to != self.rules.stack_pointer;
        if (is_spare || !rule.needs_scratch) && self.can_run(rule, [to, from, to]) {
            return Some(to);
        }
        let is_apart = |reg| !tables.overlaps(reg, to) && !tables.overlaps(reg, from);
        let mut free =
            self.pointers(None).filter(|&reg| rule.needs_scratch && is_apart(reg) && self.is_free(reg));
        free.find(|&scratch| self.can_run(rule, [to, from, scratch]))
    }

    /// Whether the registers fit the rule's instructions, which write the first of them and nothing live.
    fn can_run(&self, rule: &AddsConstant, given: [PhysReg; 3]) -> bool {
        let (machine, tables) = (self.rules.machine, self.rules.machine.tables());
        let mut writes_result = false;
        let mut may_write = |reg| {
            writes_result |= reg == given[0];
            reg == given[0]
                || rule.keeps.contains(&reg)
                || self.is_free(reg) && reg != self.rules.stack_pointer && !tables.overlaps(reg, given[1])
        };
        let fits = rule.code.iter().all(|template| {
            let results = tables.inst(template.opcode).num_defs();
            tables.implicit_defs(template.opcode).iter().all(|&reg| may_write(reg))
                && template.operands.iter().enumerate().all(|(index, &hole)| {
                    let (reg, is_whole) = match hole {
                        TemplateOperand::Given(number @ 0..3) => (given[usize::from(number)], true),
                        TemplateOperand::Part(number @ 0..3, part) => {
                            let whole = given[usize::from(number)];
                            return tables.sub_reg(whole, part).is_some()
                                && (index >= results || may_write(whole));
                        }
                        TemplateOperand::Around(number @ 0..3, _) => (given[usize::from(number)], false),
                        TemplateOperand::Reg(reg) => (reg, true),
                        TemplateOperand::StackPointer => (self.rules.stack_pointer, false),
                        _ => return true,
                    };
                    let class = tables.operand_class(template.opcode, index, machine.hw_mode());
                    class.is_none_or(|class| !is_whole || tables.contains(class, reg))
                        && (index >= results || may_write(reg))
                })
        });
        fits && writes_result
    }

    /// Saves or restores a register, with the stack pointer at this depth.
    pub fn transfer(&mut self, body: &mut Body, value: Operand, way: Way, depth: u64) -> Result<(), Error> {
        match way {
            Way::Push(rule, _) => {
                self.emit(body, &[if value.is_def() { rule.pop } else { rule.push }], &[value])
            }
            Way::Copy(copy) => {
                let own = value.phys().expect("registers are allocated");
                if value.is_def() { self.copy(body, own, copy) } else { self.copy(body, copy, own) }
            }
            Way::Spill(class, slot) => {
                let offset = body.frame[slot].offset - self.rules.offset_at(depth);
                self.access_slot(body, value, (class, slot), (self.rules.stack_pointer, offset))
            }
        }
    }
}
