//! The tables of registers, units, masks and sub-register indices.

use fixedbitset::Block;
use proc_macro2::TokenStream;
use quote::quote;

use super::data::{Data, Pool, bit_row, plus_one, set_row, sparse_row};
use crate::model::{FixedBitSet, Model, RegId, Register};

/// The first of some consecutive registers, and how many there are.
type Run = (u16, u16);

/// A `RegTables`.
pub(super) fn reg_tables(model: &Model, data: &mut Data) -> TokenStream {
    let regs = || model.registers.iter();
    let (series, places) = numbered_series(model);
    let descs = regs().zip(places).map(|(reg, place)| {
        let minimal_class = plus_one(reg.minimal_class.map(|class| class.index()));
        (reg.encoding, minimal_class, place, reg.is_constant, reg.is_artificial)
    });
    let descs = data.array("REGS", descs);
    let series = data.lists("REG_SERIES", series);
    let asm_names = data.strings("ASM_NAMES", regs().map(|reg| reg.asm_name.as_str()));
    let costs = data.lists("REG_COSTS", regs().map(|reg| &reg.cost_per_use));
    let dwarf_numbers = data.lists("DWARF_NUMBERS", regs().map(|reg| &reg.dwarf_numbers));
    let units = data.lists("REG_UNITS", regs().map(|reg| &reg.units));
    let unit_lanes = data.lists("UNIT_LANES", regs().map(|reg| &reg.unit_lanes));

    let distances = regs().enumerate().map(|(whole, reg)| {
        let distance = |sub: RegId| sub.index().wrapping_sub(whole) as u16;
        sparse_row(reg.sub_regs.iter().map(|&(index, sub)| (index.index(), distance(sub))))
    });
    let sub_reg_distances = data.lists("SUB_REG_DISTANCES", distances);
    let sub_reg_indices =
        data.lists("SUB_REG_INDICES", regs().map(|reg| reg.sub_regs.iter().map(|sub| sub.0)));
    let super_regs = data.lists("SUPER_REGS", super_reg_runs(model));
    let aliases = data.lists("ALIASES", alias_runs(model));

    let unit_descs = data.array("UNITS", model.units.iter().map(|unit| (unit.root, unit.weight as u16)));
    let unit_pressure_sets =
        data.lists("UNIT_PRESSURE_SETS", model.units.iter().map(|unit| &unit.pressure_sets));
    let pressure_limits = data.array("PRESSURE_LIMITS", model.pressure_sets.iter().map(|set| set.limit));

    let masks = || model.reg_masks.iter();
    let mask_preserved = data.lists("MASK_PRESERVED", masks().map(|mask| set_row(&mask.preserved)));
    let clobbered = masks().map(|mask| clobbered_units(model, &mask.preserved));
    let mask_clobbered_units = data.lists("MASK_CLOBBERED_UNITS", clobbered);
    let callee_saved = data.lists("CALLEE_SAVED", masks().map(|mask| &mask.callee_saved));

    quote! {
        RegTables {
            descs: #descs,
            series: #series,
            asm_names: #asm_names,
            costs: #costs,
            dwarf_numbers: #dwarf_numbers,
            units: #units,
            unit_lanes: #unit_lanes,
            sub_reg_distances: #sub_reg_distances,
            sub_reg_indices: #sub_reg_indices,
            super_regs: #super_regs,
            aliases: #aliases,
            unit_descs: #unit_descs,
            unit_pressure_sets: #unit_pressure_sets,
            pressure_limits: #pressure_limits,
            mask_preserved: #mask_preserved,
            mask_clobbered_units: #mask_clobbered_units,
            callee_saved: #callee_saved,
        }
    }
}

/// A `SubRegTables`.
pub(super) fn sub_reg_tables(model: &Model, data: &mut Data) -> TokenStream {
    let indices = || model.sub_reg_indices.iter();
    let lanes = data.array("INDEX_LANES", indices().map(|index| index.lanes));
    let compositions = indices().map(|index| {
        sparse_row(
            index.compositions.iter().map(|(inner, both)| (inner.index(), plus_one(Some(both.index())))),
        )
    });
    let compositions = data.lists("COMPOSITIONS", compositions);

    let keep_every_lane = vec![(u64::MAX, 0)];
    let moves = model.sub_reg_ids().map(|index| {
        model[index].lane_moves.iter().map(|step| (step.mask, u64::from(step.rotate_left))).collect()
    });
    let lane_moves = data.lists("LANE_MOVES", std::iter::once(keep_every_lane).chain(moves));

    let known = |bits: Option<u16>| bits.map_or(-1, i32::from);
    let ranges = indices().map(|index| {
        model.hw_mode_ids().map(move |mode| (known(index.range[mode].offset), known(index.range[mode].size)))
    });
    let ranges = data.lists("INDEX_RANGES", ranges);

    quote!(SubRegTables { lanes: #lanes, compositions: #compositions, lane_moves: #lane_moves, ranges: #ranges })
}

/// Groups the registers that are built alike and whose names differ only in their numbers. Also gives each
/// register's series and its place there.
fn numbered_series(model: &Model) -> (Vec<Vec<RegId>>, Vec<(u16, u16)>) {
    let mut kinds = Pool::new();
    let mut series: Vec<Vec<RegId>> = Vec::new();
    for id in model.reg_ids() {
        let Register { name, parts, .. } = &model[id];
        let letters: Vec<&str> = name.split(|c: char| c.is_ascii_digit()).filter(|s| !s.is_empty()).collect();
        let is_numbered = name.contains(|c: char| c.is_ascii_digit());
        let indices: Vec<_> = parts.iter().map(|part| part.0).collect();
        let kind = kinds.number((letters, is_numbered, indices));
        series.resize_with(kinds.values.len(), Vec::new);
        series[kind].push(id);
    }
    let mut places = vec![(0, 0); model.registers.len()];
    for (number, regs) in series.iter_mut().enumerate() {
        regs.sort_by_cached_key(|&reg| {
            let digits = model[reg].name.split(|c: char| !c.is_ascii_digit());
            digits.filter_map(|digits| digits.parse().ok()).collect::<Vec<u64>>()
        });
        for (place, reg) in regs.iter().enumerate() {
            places[reg.index()] = (number as u16, place as u16);
        }
    }
    (series, places)
}

/// Adds a register that comes after all of `runs`.
fn extend_runs(runs: &mut Vec<Run>, reg: RegId) {
    let reg = reg.index() as u16;
    match runs.last_mut() {
        Some((first, len)) if *first + *len == reg => *len += 1,
        Some((first, len)) if *first + *len > reg => {}
        _ => runs.push((reg, 1)),
    }
}

fn super_reg_runs(model: &Model) -> Vec<Vec<Run>> {
    let mut runs = vec![Vec::new(); model.registers.len()];
    for whole in model.reg_ids() {
        for &(_, sub) in &model[whole].sub_regs {
            extend_runs(&mut runs[sub.index()], whole);
        }
    }
    runs
}

/// Joins the runs of a register's units, which are far fewer than the registers in them.
fn alias_runs(model: &Model) -> impl Iterator<Item = Vec<Run>> {
    let mut unit_runs = vec![Vec::new(); model.units.len()];
    for (unit, runs) in model.units.iter().zip(&mut unit_runs) {
        unit.registers.iter().for_each(|&reg| extend_runs(runs, reg));
    }
    let mut aliases = FixedBitSet::with_capacity(model.registers.len() + 1);
    model.registers.iter().enumerate().map(move |(own, reg)| {
        aliases.clear();
        for &(first, len) in reg.units.iter().flat_map(|unit| &unit_runs[unit.index()]) {
            aliases.insert_range(first.into()..usize::from(first) + usize::from(len));
        }
        aliases.remove(own);
        runs_of(&aliases)
    })
}

/// The set's last bit must be clear.
fn runs_of(set: &FixedBitSet) -> Vec<Run> {
    let (mut runs, mut carry, mut start) = (Vec::new(), 0, None);
    for (at, &word) in set.as_slice().iter().enumerate() {
        let mut edges = word ^ (word << 1 | carry);
        carry = word >> (Block::BITS - 1);
        while edges != 0 {
            let edge = (at as u32 * Block::BITS + edges.trailing_zeros()) as u16;
            match start.take() {
                Some(first) => runs.push((first, edge - first)),
                None => start = Some(edge),
            }
            edges &= edges - 1;
        }
    }
    runs
}

/// A word for every 64 units, so that passes can zip the row with their own sets.
fn clobbered_units(model: &Model, preserved: &FixedBitSet) -> Vec<u64> {
    let mut clobbered = FixedBitSet::with_capacity(model.units.len());
    clobbered.insert_range(..);
    for reg in preserved.ones() {
        model.registers[reg].units.iter().for_each(|unit| clobbered.remove(unit.index()));
    }
    let mut words = bit_row(clobbered.ones());
    words.resize(model.units.len().div_ceil(64), 0);
    words
}
