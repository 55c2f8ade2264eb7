//! Weighs the units so that registers which can replace each other weigh the same.
//!
//! Allocatable classes that overlap form a group, whose weight is that of its heaviest register. A
//! lighter register makes up the difference: by making its unit heavier if it has only one and nothing
//! else depends on that, or else by taking on ballast, a unit that exists only for pressure. Either can
//! make a super-register heavier than its own group, so this goes on until nothing changes.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use crate::model::{Model, RegId, UnitId};

/// Real targets settle in a few rounds. One whose class holds a register and a part of it never does.
const MAX_ROUNDS: usize = 16;

/// Far above the weight of any real register.
const MAX_WEIGHT: u32 = 1 << 12;

/// The weights of units, and the ballast, which is numbered after the real units.
#[derive(Clone)]
pub struct Weights {
    /// The weight of each unit and each ballast.
    pub of_unit: Vec<u32>,
    /// The ballast of each register and its sub-registers.
    pub ballast: Vec<Vec<usize>>,
    /// The weight of each register.
    pub of_reg: Vec<u32>,
}

pub fn balance(model: &Model) -> Weights {
    let group_of = groups(model);
    let mut of_unit = vec![0; model.units.len()];
    for (unit, weight) in model.unit_ids().zip(&mut of_unit) {
        let is_allocatable = model[unit].registers.iter().any(|reg| group_of[reg.index()].is_some());
        *weight = u32::from(is_allocatable && !is_artificial(model, unit));
    }
    let of_reg = model.registers.iter().map(|reg| reg.units.iter().map(|unit| of_unit[unit.index()]).sum());
    let count = model.registers.len();
    let plain = Weights { of_reg: of_reg.collect(), of_unit, ballast: vec![Vec::new(); count] };

    let mut scales = Scales {
        model,
        weights: plain.clone(),
        group_of,
        group_weights: vec![0; count],
        yardsticks: FxHashSet::default(),
        behind: FixedBitSet::with_capacity(count),
    };
    scales.note_weights(model.reg_ids());
    for _ in 0..MAX_ROUNDS {
        let mut changed = false;
        for reg in model.reg_ids() {
            if scales.needs_work(reg) || model[reg].sub_regs.iter().any(|&(_, sub)| scales.needs_work(sub)) {
                let mut visited = FixedBitSet::with_capacity(count);
                scales.settle(reg, &mut visited, &mut FixedBitSet::with_capacity(model.units.len()));
                changed = true;
            }
            if scales.weights.of_reg[reg.index()] > MAX_WEIGHT {
                return plain;
            }
        }
        if !changed {
            return scales.weights;
        }
    }
    plain
}

pub fn is_artificial(model: &Model, unit: UnitId) -> bool {
    let unit = &model[unit];
    model[unit.root].is_artificial || unit.second_root.is_some_and(|root| model[root].is_artificial)
}

/// The group of each allocatable register, named by one of its registers.
fn groups(model: &Model) -> Vec<Option<usize>> {
    fn leader(parents: &mut [usize], mut reg: usize) -> usize {
        while parents[reg] != reg {
            parents[reg] = parents[parents[reg]];
            reg = parents[reg];
        }
        reg
    }
    let mut parents: Vec<usize> = (0..model.registers.len()).collect();
    let mut allocatable = FixedBitSet::with_capacity(parents.len());
    // An allocatable inferred class lies within the written one that it takes after.
    for class in model.classes.iter().filter(|class| class.allocatable && class.record.is_some()) {
        allocatable.union_with(&class.member_set);
        for pair in class.members.array_windows() {
            let [first, second] = pair.map(|reg: RegId| leader(&mut parents, reg.index()));
            parents[second] = first;
        }
    }
    (0..parents.len()).map(|reg| allocatable[reg].then(|| leader(&mut parents, reg))).collect()
}

struct Scales<'a> {
    model: &'a Model,
    weights: Weights,
    group_of: Vec<Option<usize>>,
    group_weights: Vec<u32>,
    /// The units that alone have made up the weight of a group, and so may not grow for its sake.
    yardsticks: FxHashSet<(usize, UnitId)>,
    /// The registers that have yet to take on the ballast of a sub-register.
    behind: FixedBitSet,
}

impl Scales<'_> {
    fn shortfall(&self, reg: RegId) -> u32 {
        let group_weight = self.group_of[reg.index()].map_or(0, |group| self.group_weights[group]);
        group_weight.saturating_sub(self.weights.of_reg[reg.index()])
    }

    fn needs_work(&self, reg: RegId) -> bool {
        self.behind[reg.index()] || self.shortfall(reg) > 0
    }

    fn only_unit(&self, reg: RegId) -> Option<UnitId> {
        match self.model[reg].units[..] {
            [unit] if self.weights.ballast[reg.index()].is_empty() => Some(unit),
            _ => None,
        }
    }

    /// Brings the groups up to date with registers that have gained weight.
    fn note_weights(&mut self, regs: impl Iterator<Item = RegId> + Clone) {
        for reg in regs.clone() {
            if let Some(group) = self.group_of[reg.index()] {
                self.group_weights[group] = self.group_weights[group].max(self.weights.of_reg[reg.index()]);
            }
        }
        for reg in regs {
            if let (Some(group), Some(unit), 0) =
                (self.group_of[reg.index()], self.only_unit(reg), self.shortfall(reg))
            {
                self.yardsticks.insert((group, unit));
            }
        }
    }

    /// Brings the sub-registers of `reg` up to weight and then `reg`, which must leave their units be.
    fn settle(&mut self, reg: RegId, visited: &mut FixedBitSet, fixed: &mut FixedBitSet) {
        let register = &self.model[reg];
        for &(_, sub) in &register.sub_regs {
            if !visited.put(sub.index()) {
                self.settle(sub, visited, fixed);
            }
        }
        if self.behind[reg.index()] {
            self.behind.remove(reg.index());
            let inherited = register.sub_regs.iter().flat_map(|(_, sub)| &self.weights.ballast[sub.index()]);
            let mut ballast: Vec<usize> =
                inherited.chain(&self.weights.ballast[reg.index()]).copied().collect();
            ballast.sort_unstable();
            ballast.dedup();
            let units = register.units.iter().map(|unit| unit.index()).chain(ballast.iter().copied());
            self.weights.of_reg[reg.index()] =
                units.map(|unit| self.weights.of_unit[unit]).fold(0, u32::saturating_add);
            self.weights.ballast[reg.index()] = ballast;
            self.note_weights([reg].into_iter());
        }
        if let (Some(group), shortfall @ 1..) = (self.group_of[reg.index()], self.shortfall(reg)) {
            let is_free = |unit: &UnitId| !fixed[unit.index()] && !self.yardsticks.contains(&(group, *unit));
            match self.only_unit(reg).filter(is_free) {
                Some(unit) if is_artificial(self.model, unit) => self.group_of[reg.index()] = None,
                Some(unit) => self.add_weight(unit, shortfall),
                None => self.add_ballast(reg, shortfall),
            }
        }
        register.units.iter().for_each(|unit| fixed.insert(unit.index()));
    }

    fn add_weight(&mut self, unit: UnitId, weight: u32) {
        self.weights.of_unit[unit.index()] = self.weights.of_unit[unit.index()].saturating_add(weight);
        let holders = &self.model[unit].registers;
        for reg in holders {
            let total = &mut self.weights.of_reg[reg.index()];
            *total = total.saturating_add(weight);
        }
        self.note_weights(holders.iter().copied());
    }

    fn add_ballast(&mut self, reg: RegId, weight: u32) {
        self.weights.ballast[reg.index()].push(self.weights.of_unit.len());
        self.weights.of_unit.push(weight);
        self.weights.of_reg[reg.index()] += weight;
        self.behind.extend(self.model[reg].super_regs.iter().map(|reg| reg.index()));
    }
}
