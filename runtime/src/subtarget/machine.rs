//! The registers that one function may use.

use std::sync::{Arc, OnceLock};

use super::conditions::{Answers, FrameShape, Truths};
use super::grain::Grain;
use super::{ClassParts, Restrictions, SpillPlan, Strip, Subtarget};
use crate::ir::Body;
use crate::tables::rules::{ConditionId, ExecutionMask, FrameCondition, FrameRule, Guarded};
use crate::tables::{ClassId, HwModeId, IdSet, PhysReg, Tables, UnitId};

/// A subtarget as one function sees it.
pub struct Machine {
    pub(super) tables: &'static Tables,
    pub(super) hw_mode: HwModeId,
    pub(super) execution_mask: Option<&'static ExecutionMask>,
    pub(super) has_opaque_spills: bool,
    truths: Truths,
    frame: FrameShape,
    reserved_units: IdSet<UnitId>,
    /// Not reserved, but in no allocation order.
    excluded: IdSet<PhysReg>,
    callee_saved: Vec<PhysReg>,
    callee_saved_units: IdSet<UnitId>,
    stack_pointer: Option<PhysReg>,
    stack_alignment: u32,
    frame_rule: Option<&'static FrameRule>,
    cost_column: usize,
    classes: Vec<OnceLock<Box<ClassInfo>>>,
    pub(super) parts: Vec<OnceLock<Box<ClassParts>>>,
    pub(super) shelters: Vec<OnceLock<Option<ClassId>>>,
}

/// What a [`Machine`] knows of a register class.
pub struct ClassInfo {
    /// The members that may be allocated, best first, with the callee-saved ones last.
    pub order: Box<[PhysReg]>,
    /// How many at the start of the order overlap no callee-saved register.
    pub caller_saved_count: usize,
    /// The members of the order, as a set.
    pub allocatable: IdSet<PhysReg>,
    /// How to spill a value, if it can be.
    pub spill: Option<SpillPlan>,
    /// The factor on the cost of spilling a value.
    pub spill_weight_scale: u32,
    /// Whether moves of a value are subject to the execution mask.
    pub is_per_lane: bool,
    pub(super) strips: OnceLock<Vec<Strip>>,
    pub(super) grain: OnceLock<Grain>,
}

/// For a target without a `StackShape`: no object is too aligned for its stack.
pub(super) const UNLIMITED_ALIGNMENT: u32 = 1 << 31;

impl Machine {
    /// The machine of a function. Allocation does not change the answer.
    pub fn of(body: &Body) -> Arc<Self> {
        let (subtarget, own) = (body.subtarget(), &body.restrictions);
        let mut restrictions = match own.limits_nothing() {
            true => Restrictions { has_opaque_spills: own.has_opaque_spills, ..Restrictions::default() },
            false => own.clone(),
        };
        subtarget.target.hooks().restrict(body, &mut restrictions);
        let answers = subtarget.truths.ask(body, subtarget.stack_alignment);
        subtarget.machines.get(subtarget, answers, restrictions)
    }

    pub(super) fn new(subtarget: &Subtarget, answers: Answers, restrictions: &Restrictions) -> Self {
        let tables = subtarget.tables();
        let rules = tables.rules();
        let truths = Truths::evaluate(rules, &subtarget.features, subtarget.hw_mode, answers);
        let all_regs = || (0..tables.reg_count()).map(PhysReg::new);
        let constant_regs = || all_regs().filter(|&reg| tables.is_constant(reg)).collect();
        let mut reserved_units: IdSet<UnitId> = units_of(tables, &restrictions.reserved).collect();
        reserved_units.extend(units_of(tables, &restrictions.kept_for_lanes));
        let mut excluded = IdSet::new();
        reserved_units.extend(units_of(tables, subtarget.constant_regs.get_or_init(constant_regs)));
        for rule in truths.applying(rules.reserved) {
            if rule.with_overlaps {
                reserved_units.extend(units_of(tables, rule.regs));
            } else {
                excluded.extend(rule.regs.iter().copied());
            }
        }
        let shape = truths.applying(rules.stack_shapes).next();
        let stack_pointer = restrictions.stack_pointer.or(shape.map(|shape| shape.0));
        reserved_units.extend(units_of(tables, stack_pointer.as_slice()));
        let frame_rule = truths.applying(rules.frames.shapes).next();
        if let Some(rule) = frame_rule {
            let pointers = [
                rule.frame_pointer.filter(|_| answers.frame.is(FrameCondition::UsesFramePointer)),
                rule.base_pointer.filter(|_| answers.frame.is(FrameCondition::UsesBasePointer)),
            ];
            reserved_units.extend(pointers.iter().flat_map(|pointer| units_of(tables, pointer.as_slice())));
        }
        let mut settled = Vec::new();
        for budget in truths.applying(rules.budgets) {
            if !settled.contains(&budget.name) {
                settled.push(budget.name);
                let count = restrictions.budget(budget.name).unwrap_or(budget.count) as usize;
                reserved_units.extend(units_of(tables, budget.regs.get(count..).unwrap_or_default()));
            }
        }

        for &(class, count) in &restrictions.class_budgets {
            let ruled = truths.applying(rules.allocation_orders).find(|order| order.0 == class);
            let order = ruled.map_or(tables.members(class), |order| order.1).iter().copied();
            let kept: Vec<_> = order
                .filter(|&reg| !touches(tables, reg, &reserved_units) && !excluded.contains(reg))
                .take(count as usize)
                .collect();
            let mut barred: IdSet<UnitId> = units_of(tables, tables.members(class)).collect();
            barred.subtract(&units_of(tables, &kept).collect());
            excluded.extend(all_regs().filter(|&reg| touches(tables, reg, &barred)));
        }

        let by_rule = || truths.applying(rules.callee_saved).next().map_or(Vec::new(), |regs| regs.to_vec());
        let callee_saved = restrictions.callee_saved.clone().unwrap_or_else(by_rule);
        let cost_column = truths.applying(rules.cost_columns).next().map_or(0, |&column| column.into());
        Self {
            tables,
            hw_mode: subtarget.hw_mode,
            execution_mask: subtarget.execution_mask,
            has_opaque_spills: restrictions.has_opaque_spills,
            frame: answers.frame,
            reserved_units,
            excluded,
            callee_saved_units: units_of(tables, &callee_saved).collect(),
            callee_saved,
            stack_pointer,
            stack_alignment: subtarget.stack_alignment,
            frame_rule,
            cost_column,
            classes: (0..tables.class_count()).map(|_| OnceLock::new()).collect(),
            shelters: (0..tables.class_count()).map(|_| OnceLock::new()).collect(),
            parts: (0..tables.class_count()).map(|_| OnceLock::new()).collect(),
            truths,
        }
    }

    /// The target's tables.
    #[inline]
    pub fn tables(&self) -> &'static Tables {
        self.tables
    }

    /// The hardware mode.
    #[inline]
    pub fn hw_mode(&self) -> HwModeId {
        self.hw_mode
    }

    /// Whether a rule's condition holds for the function.
    #[inline]
    pub fn holds(&self, condition: ConditionId) -> bool {
        self.truths.holds(condition)
    }

    /// The rules that apply to the function.
    pub fn applying<Rule>(&self, rules: &'static [Guarded<Rule>]) -> impl Iterator<Item = &'static Rule> {
        self.truths.applying(rules)
    }

    /// Whether the function's frame is of this kind.
    pub fn frame_is(&self, condition: FrameCondition) -> bool {
        self.frame.is(condition)
    }

    /// Whether any unit of a register is reserved, so that it is never allocated.
    #[inline]
    pub fn is_reserved(&self, reg: PhysReg) -> bool {
        touches(self.tables, reg, &self.reserved_units)
    }

    /// The units that are never allocated and whose liveness is not tracked.
    #[inline]
    pub fn reserved_units(&self) -> &IdSet<UnitId> {
        &self.reserved_units
    }

    /// The registers that the function has to preserve.
    pub fn callee_saved(&self) -> &[PhysReg] {
        &self.callee_saved
    }

    /// Whether a register overlaps one that the function has to preserve.
    #[inline]
    pub fn is_callee_saved(&self, reg: PhysReg) -> bool {
        touches(self.tables, reg, &self.callee_saved_units)
    }

    /// Whether a register overlaps a callee-saved one or that of the return address.
    pub(crate) fn is_preserved(&self, reg: PhysReg) -> bool {
        let link = self.frame_rule.and_then(|rule| rule.return_address);
        self.is_callee_saved(reg) || link.is_some_and(|link| self.tables.overlaps(link, reg))
    }

    /// How the function's frame is built, if a rule says.
    #[inline]
    pub fn frame_rule(&self) -> Option<&'static FrameRule> {
        self.frame_rule
    }

    /// The stack pointer, if the target names one.
    #[inline]
    pub fn stack_pointer(&self) -> Option<PhysReg> {
        self.stack_pointer
    }

    /// The alignment of the stack on entry, in bytes.
    #[inline]
    pub fn stack_alignment(&self) -> u32 {
        self.stack_alignment
    }

    /// The extra cost of each use of a register, such as a longer encoding.
    #[inline]
    pub fn cost_per_use(&self, reg: PhysReg) -> u8 {
        self.tables.cost_per_use(reg, self.cost_column)
    }

    /// A class's allocation order, spill code and the like, worked out on first use.
    #[inline]
    pub fn class(&self, class: ClassId) -> &ClassInfo {
        self.classes[class.index()].get_or_init(|| Box::new(self.study(class)))
    }

    #[cold]
    fn study(&self, class: ClassId) -> ClassInfo {
        let (tables, rules) = (self.tables, self.tables.rules());
        let ruled = self.applying(rules.allocation_orders).find(|order| order.0 == class);
        let members = if tables.class(class).allocatable { tables.members(class) } else { &[] };
        let usable = |reg: &PhysReg| !self.is_reserved(*reg) && !self.excluded.contains(*reg);
        let mut order: Vec<_> =
            ruled.map_or(members, |order| order.1).iter().copied().filter(usable).collect();
        let saves_any = !self.callee_saved.is_empty();
        let saved: Vec<_> = order.extract_if(.., |reg| saves_any && self.is_callee_saved(*reg)).collect();
        let caller_saved_count = order.len();
        order.extend(saved);
        let scale = rules.spill_weight_scales.iter().find(|scale| tables.is_sub_class(class, scale.0));
        ClassInfo {
            caller_saved_count,
            allocatable: order.iter().copied().collect(),
            order: order.into(),
            strips: OnceLock::new(),
            grain: OnceLock::new(),
            spill: self.plan_spill(class),
            spill_weight_scale: scale.map_or(1, |scale| scale.1),
            is_per_lane: tables.members(class).iter().any(|&reg| self.is_per_lane(reg)),
        }
    }
}

fn units_of(tables: &Tables, regs: &[PhysReg]) -> impl Iterator<Item = UnitId> {
    regs.iter().flat_map(|&reg| tables.units(reg)).copied()
}

#[inline]
fn touches(tables: &Tables, reg: PhysReg, units: &IdSet<UnitId>) -> bool {
    tables.units(reg).iter().any(|&unit| units.contains(unit))
}
