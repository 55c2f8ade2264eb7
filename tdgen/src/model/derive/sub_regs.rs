//! Finds every sub-register of every register and gives each an index.
//!
//! A def lists only its parts. Two more kinds follow from them:
//!
//! - the parts' own sub-registers. Each keeps its index if that is free in the whole register, and
//!   otherwise takes the composition of the part's index with its own;
//! - runs: other registers whose parts are all in this one, as `D1_D2` is in `D0_D1_D2_D3`. Each takes
//!   the concatenation of its parts' indices.

use std::collections::BTreeMap;
use std::mem;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::indices::Indices;
use crate::Error;
use crate::model::{Model, RegId, SubRegId};
use crate::records::{Record, Records};

/// How deeply registers may nest.
const MAX_DEPTH: usize = 64;

/// One step of a depth-first walk over all registers and their parts.
#[derive(Clone, Copy)]
pub enum Visit {
    Enter(RegId),
    Leave(RegId),
}

/// Fills in the sub- and super-registers. Returns the walk in which it met the registers.
pub fn name_all(model: &mut Model, records: &Records, indices: &mut Indices) -> Result<Vec<Visit>, Error> {
    let walk = walk(model, records)?;
    let mut namer = Namer::new(model, records, indices);
    for &visit in &walk {
        match visit {
            Visit::Enter(reg) => namer.note_real_parts(reg),
            Visit::Leave(reg) => namer.inherit(reg)?,
        }
    }
    namer.add_runs()?;

    let mut smallest_first: Vec<RegId> = model.reg_ids().collect();
    smallest_first.sort_by_key(|&reg| model[reg].sub_regs.len());
    let mut super_regs = vec![Vec::new(); model.registers.len()];
    let real: Vec<bool> = model.registers.iter().map(|register| !register.is_artificial).collect();
    for reg in smallest_first {
        for &(index, sub) in &model[reg].sub_regs {
            super_regs[sub.index()].push(reg);
            if real[reg.index()] && real[sub.index()] {
                indices.mark_real(index);
            }
        }
    }
    model.registers.iter_mut().zip(super_regs).for_each(|(register, found)| register.super_regs = found);
    Ok(walk)
}

/// Records every composition of indices that some register has.
pub fn compose_all(model: &mut Model, records: &Records, indices: &mut Indices) -> Result<(), Error> {
    let mut namer = Namer::new(model, records, indices);
    for reg in namer.model.reg_ids() {
        namer.shapes.update(namer.model, reg);
    }
    // Registers of one shape whose sub-registers have the same shapes too have nothing new to tell.
    let (mut seen, mut layout) = (FxHashSet::default(), Vec::new());
    for reg in namer.model.reg_ids() {
        let subs = namer.model[reg].sub_regs.iter().map(|&(_, sub)| sub);
        layout.clear();
        layout.extend(subs.chain([reg]).map(|reg| namer.shapes.of_reg[reg.index()]));
        if !seen.contains(&layout) {
            seen.insert(layout.clone());
            namer.check_compositions(reg)?;
        }
    }
    Ok(())
}

/// Walks the registers in order, each after its parts.
fn walk(model: &Model, records: &Records) -> Result<Vec<Visit>, Error> {
    /// `heights` has 0 for a register that is not finished.
    fn visit(model: &Model, reg: RegId, depth: usize, heights: &mut [usize], walk: &mut Vec<Visit>) -> bool {
        if heights[reg.index()] == 0 && depth < MAX_DEPTH {
            walk.push(Visit::Enter(reg));
            let parts = || model[reg].parts.iter().map(|&(_, part)| part);
            if parts().all(|part| visit(model, part, depth + 1, heights, walk)) {
                heights[reg.index()] = 1 + parts().map(|part| heights[part.index()]).max().unwrap_or(0);
                walk.push(Visit::Leave(reg));
            }
        }
        (1..=MAX_DEPTH).contains(&heights[reg.index()])
    }
    let (mut heights, mut walk) = (vec![0; model.registers.len()], Vec::new());
    match model.reg_ids().find(|&reg| !visit(model, reg, 0, &mut heights, &mut walk)) {
        Some(reg) => Err(records.record(model[reg].record).error(format!(
            "the sub-registers of `{}` form a cycle, or nest over {MAX_DEPTH} deep",
            model[reg].name
        ))),
        None => Ok(walk),
    }
}

struct Namer<'a> {
    model: &'a mut Model,
    records: &'a Records,
    indices: &'a mut Indices,
    /// The index of each register in the one at hand, or `NONE`.
    index_of: Vec<SubRegId>,
    shapes: Shapes,
}

/// Groups the registers that have the same indices, since they compose alike.
struct Shapes {
    ids: FxHashMap<Vec<SubRegId>, usize>,
    of_reg: Vec<usize>,
    /// For each shape, the outer indices that have been composed with all of its indices.
    composed_with: Vec<FixedBitSet>,
    key: Vec<SubRegId>,
}

impl Shapes {
    fn update(&mut self, model: &Model, reg: RegId) {
        self.key.clear();
        self.key.extend(model[reg].sub_regs.iter().map(|&(index, _)| index));
        self.of_reg[reg.index()] = self.ids.get(&self.key).copied().unwrap_or_else(|| {
            self.ids.insert(self.key.clone(), self.composed_with.len());
            self.composed_with.push(FixedBitSet::new());
            self.composed_with.len() - 1
        });
    }

    fn is_new_under(&mut self, outer: SubRegId, reg: RegId) -> bool {
        let seen = &mut self.composed_with[self.of_reg[reg.index()]];
        let is_new = !seen.contains(outer.index());
        if is_new {
            seen.grow_and_insert(outer.index());
        }
        is_new
    }
}

impl<'a> Namer<'a> {
    fn new(model: &'a mut Model, records: &'a Records, indices: &'a mut Indices) -> Self {
        let count = model.registers.len();
        let (ids, composed_with, key) = Default::default();
        let shapes = Shapes { ids, of_reg: vec![0; count], composed_with, key };
        Self { model, records, indices, index_of: vec![SubRegId::NONE; count], shapes }
    }

    fn def(&self, reg: RegId) -> Record<'a> {
        self.records.record(self.model[reg].record)
    }

    fn note_real_parts(&mut self, reg: RegId) {
        for &(index, part) in &self.model[reg].parts {
            if !self.model[part].is_artificial {
                self.indices.mark_real(index);
            }
        }
    }

    /// Names the parts of `reg` and their sub-registers.
    fn inherit(&mut self, reg: RegId) -> Result<(), Error> {
        let (def, model) = (self.def(reg), &*self.model);
        let register = &model[reg];
        let mut table = BTreeMap::new();
        for &(index, part) in &register.parts {
            if table.insert(index, part).is_some() {
                let (name, index) = (&register.name, self.indices.name(index));
                return Err(def.error(format!("`{name}` has two sub-registers at `{index}`")));
            }
        }
        let mut nameless = FxHashSet::default();
        for &(index, sub) in register.parts.iter().flat_map(|&(_, part)| &model[part].sub_regs) {
            table.entry(index).and_modify(|_| _ = nameless.insert(sub)).or_insert(sub);
        }

        // Known compositions go first, and what they name may in turn lead to others.
        let mut holders = register.parts.clone();
        let mut next = 0;
        while let Some(&(outer, holder)) = holders.get(next) {
            next += 1;
            for &(inner, sub) in &model[holder].sub_regs {
                if let Some(index) = self.indices.compose(outer, inner)
                    && !table.contains_key(&index)
                    && nameless.remove(&sub)
                {
                    table.insert(index, sub);
                    holders.push((index, sub));
                }
            }
        }
        // The smallest holder gives the name that most other registers can share.
        for &(outer, holder) in holders.iter().rev() {
            for &(inner, sub) in &model[holder].sub_regs {
                if nameless.remove(&sub) {
                    table.insert(self.indices.composition(outer, inner).map_err(|error| error.at(def))?, sub);
                }
            }
        }

        for (&index, &sub) in &table {
            let other = mem::replace(&mut self.index_of[sub.index()], index);
            if other != SubRegId::NONE {
                let (first, second) = (self.indices.name(other), self.indices.name(index));
                let (sub, name) = (&model[sub].name, &register.name);
                return Err(def.error(format!("`{sub}` is both `{first}` and `{second}` of `{name}`")));
            }
        }
        for &(index, part) in &register.parts {
            let part = &model[part];
            let is_real = !part.is_artificial && part.parts.iter().all(|piece| self.indices.is_real(piece.0));
            if part.covered_by_sub_regs && is_real {
                let pieces = part.parts.iter().map(|&(_, piece)| self.index_of[piece.index()]);
                self.indices.offer_pieces(index, pieces.collect());
            }
        }

        let is_split = register.parts.iter().any(|&(_, part)| model[part].has_disjunct_sub_regs);
        self.model.registers[reg.index()].has_disjunct_sub_regs = is_split || register.parts.len() > 1;
        self.store(reg, table.into_iter().collect());
        self.shapes.update(self.model, reg);
        Ok(())
    }

    fn add_runs(&mut self) -> Result<(), Error> {
        if let Err(index) = self.indices.settle_pieces() {
            let name = self.indices.name(index);
            let def = self.indices.record(index).map(|id| self.records.record(id));
            let message = format!("the sub-register index `{name}` is a piece of itself");
            return Err(def.unwrap_or_else(|| self.def(RegId::new(0))).error(message));
        }
        // The registers that could be runs, by their first part.
        let mut starting_at = vec![Vec::new(); self.model.registers.len()];
        let is_covered = |&reg: &RegId| self.model[reg].covered_by_sub_regs;
        let covered: Vec<RegId> = self.model.reg_ids().filter(is_covered).collect();
        for &reg in &covered {
            if let [(_, first), _, ..] = self.model[reg].parts[..] {
                starting_at[first.index()].push(reg);
            }
        }
        covered.into_iter().try_for_each(|reg| self.add_runs_of(reg, &starting_at))
    }

    fn add_runs_of(&mut self, reg: RegId, starting_at: &[Vec<RegId>]) -> Result<(), Error> {
        let mut table = mem::take(&mut self.model.registers[reg.index()].sub_regs);
        let inherited = table.len();
        let mut taken = FixedBitSet::with_capacity(self.indices.count());
        for &(index, sub) in &table {
            self.index_of[sub.index()] = index;
            taken.insert(index.index());
        }
        let (mut next, mut pieces) = (0, Vec::new());
        while let Some(&(_, first)) = table.get(next) {
            next += 1;
            for &run in &starting_at[first.index()] {
                let parts = &self.model[run].parts;
                let is_inside = |reg: RegId| self.index_of[reg.index()] != SubRegId::NONE;
                // The last part is the likeliest to lie outside.
                if run == reg || is_inside(run) || !parts.iter().rev().all(|&(_, part)| is_inside(part)) {
                    continue;
                }
                pieces.clear();
                for &(_, part) in parts {
                    self.indices.append_pieces(self.index_of[part.index()], &mut pieces);
                }
                let index = self.indices.concatenation(&pieces).map_err(|error| error.at(self.def(reg)))?;
                if !taken.contains(index.index()) {
                    taken.grow_and_insert(index.index());
                    self.index_of[run.index()] = index;
                    table.push((index, run));
                }
            }
        }
        for &(index, run) in &table[inherited..] {
            if self.shapes.is_new_under(index, run) {
                self.learn_compositions(reg, run)?;
            }
        }
        table.sort_unstable_by_key(|&(index, _)| index);
        table.shrink_to_fit();
        self.store(reg, table);
        self.shapes.update(self.model, reg);
        Ok(())
    }

    /// Composes the index of `holder` in `reg`, the register at hand, with those of its own.
    fn learn_compositions(&mut self, reg: RegId, holder: RegId) -> Result<(), Error> {
        for &(inner, sub) in &self.model[holder].sub_regs {
            let result = self.index_of[sub.index()];
            if result == SubRegId::NONE {
                let [sub, holder, whole] = [sub, holder, reg].map(|reg| &self.model[reg].name);
                let message =
                    format!("`{sub}` is in `{holder}` but has no index in `{whole}`, which holds that");
                return Err(self.def(reg).error(message));
            }
            self.indices.learn(self.index_of[holder.index()], inner, result);
        }
        Ok(())
    }

    /// Learns all compositions in `reg`, which must agree with those known: lanes and virtual registers
    /// know only indices, not which register they will end up in.
    fn check_compositions(&mut self, reg: RegId) -> Result<(), Error> {
        let table = mem::take(&mut self.model.registers[reg.index()].sub_regs);
        table.iter().for_each(|&(index, sub)| self.index_of[sub.index()] = index);
        for &(outer, holder) in &table {
            self.learn_compositions(reg, holder)?;
            for &(inner, sub) in &self.model[holder].sub_regs {
                let here = self.index_of[sub.index()];
                if let Some(usual) = self.indices.compose(outer, inner).filter(|&usual| usual != here) {
                    let [outer, inner, here, usual] =
                        [outer, inner, here, usual].map(|index| self.indices.name(index));
                    let name = &self.model[reg].name;
                    let message =
                        format!("`{inner}` of `{outer}` is `{here}` in `{name}`, but `{usual}` elsewhere");
                    let help = "registers with different parts need different indices in a super-register";
                    return Err(self.def(reg).error(message).with_help(help));
                }
            }
        }
        self.store(reg, table);
        Ok(())
    }

    /// Finishes with the register at hand.
    fn store(&mut self, reg: RegId, table: Vec<(SubRegId, RegId)>) {
        table.iter().for_each(|&(_, sub)| self.index_of[sub.index()] = SubRegId::NONE);
        self.model.registers[reg.index()].sub_regs = table;
    }
}
