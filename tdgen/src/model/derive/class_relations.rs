//! Puts the classes in order and relates them: as sub-classes, and through sub-registers.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::class_inference::Draft;
use super::classes::WrittenClass;
use crate::model::queries::entry;
use crate::model::{Class, ClassId, Model, RegId, SubRegId};

/// The fields of a [`Class`] that relate it to others through sub-registers.
pub struct PartRelations {
    pub sub_reg_classes: Vec<(SubRegId, ClassId)>,
    pub super_reg_classes: Vec<(SubRegId, FixedBitSet)>,
}

/// Fills in the classes but for their lanes, pressure and [`PartRelations`]. Returns whether each makes a pressure set.
pub fn install(model: &mut Model, drafts: Vec<Draft>, written: &[WrittenClass]) -> Vec<bool> {
    let mut order: Vec<usize> = (0..drafts.len()).collect();
    order.sort_by_key(|&at| (drafts[at].size, Reverse(drafts[at].regs.len()), &drafts[at].name));
    let mut id_of = vec![ClassId::new(0); drafts.len()];
    order.iter().enumerate().for_each(|(id, &at)| id_of[at] = ClassId::new(id));
    let sorted: Vec<&Draft> = order.iter().map(|&at| &drafts[at]).collect();

    let sub_classes: Vec<_> = (0..sorted.len()).map(|class| sub_classes(&sorted, class)).collect();
    let mut super_classes = vec![Vec::new(); sorted.len()];
    for (class, subs) in sub_classes.iter().enumerate() {
        subs.ones().filter(|&sub| sub != class).for_each(|sub| super_classes[sub].push(ClassId::new(class)));
    }

    let mut makes_pressure_set = Vec::new();
    for ((&at, sub_classes), super_classes) in order.iter().zip(sub_classes).zip(super_classes) {
        let draft = &drafts[at];
        let is_written = at < written.len();
        let origin = if is_written { None } else { nearest_origin(model, &super_classes) };
        let origin = origin.unwrap_or(id_of[draft.source]);
        let source = &written[order[origin.index()]];
        let cut = |order: &Vec<RegId>| order.iter().copied().filter(|reg| draft.dense[reg.index()]).collect();
        makes_pressure_set.push(source.makes_pressure_set && source.allocatable && !draft.is_artificial);
        if is_written {
            model.ids.classes.insert(source.def.record_id(), id_of[at]);
        }
        model.classes.push(Class {
            name: draft.name.clone(),
            record: is_written.then(|| source.def.record_id()),
            origin,
            members: cut(&source.members),
            member_set: draft.dense.clone(),
            alt_orders: source.alt_orders.iter().map(cut).collect(),
            size: written[draft.source].size.clone(),
            allocatable: source.allocatable,
            copy_cost: source.copy_cost,
            allocation_priority: source.allocation_priority,
            global_priority: source.global_priority,
            ts_flags: source.ts_flags,
            lanes: 0,
            covered_by_sub_regs: draft.regs.iter().all(|&reg| model[reg].covered_by_sub_regs),
            has_disjunct_sub_regs: draft.regs.iter().any(|&reg| model[reg].has_disjunct_sub_regs),
            weight: 0,
            weight_limit: 0,
            pressure_sets: Vec::new(),
            sub_classes,
            super_classes,
            with_sub_reg: draft.with_sub_reg.iter().map(|&(index, sub)| (index, id_of[sub])).collect(),
            sub_reg_classes: Vec::new(),
            super_reg_classes: Vec::new(),
        });
    }
    tell_names_apart(model);
    find_minimal_classes(model);
    makes_pressure_set
}

/// An inferred class may get a name that is taken, by a def or by another of the shortened names.
fn tell_names_apart(model: &mut Model) {
    let (written, inferred): (Vec<_>, Vec<_>) = model.classes.iter_mut().partition(|it| it.record.is_some());
    let mut taken: FxHashSet<String> = written.iter().map(|class| class.name.clone()).collect();
    for class in inferred {
        while !taken.insert(class.name.clone()) {
            class.name.push('_');
        }
    }
}

/// The classes that may stand in for `class`: later ones, and its equals just before it.
fn sub_classes(sorted: &[&Draft], class: usize) -> FixedBitSet {
    let mut found = FixedBitSet::with_capacity(sorted.len());
    found.insert(class);
    let Draft { size, dense, is_artificial, .. } = sorted[class];
    let fits = |&other: &usize| {
        let Draft { size: other_size, sparse, .. } = sorted[other];
        sparse.is_subset(dense)
            && size.reg_bits <= other_size.reg_bits
            && size.spill_bits <= other_size.spill_bits
            && other_size.spill_align_bits.checked_rem(size.spill_align_bits) == Some(0)
    };
    if !is_artificial {
        found.extend((class + 1..sorted.len()).filter(fits));
        found.extend((0..class).rev().take_while(fits));
    }
    found
}

/// The written class behind the smallest allocatable super-class, or else behind the smallest one.
fn nearest_origin(model: &Model, super_classes: &[ClassId]) -> Option<ClassId> {
    let mut installed = super_classes.iter().rev().filter_map(|class| model.classes.get(class.index()));
    let nearest = installed.clone().find(|class| class.allocatable).or_else(|| installed.next());
    nearest.map(|class| class.origin)
}

fn find_minimal_classes(model: &mut Model) {
    for (id, class) in model.class_ids().zip(&model.classes) {
        for reg in &class.members {
            let minimal = &mut model.registers[reg.index()].minimal_class;
            if minimal.is_none_or(|so_far| model.classes[so_far.index()].sub_classes[id.index()]) {
                *minimal = Some(id);
            }
        }
    }
}

pub fn relate_through_sub_regs(model: &Model) -> Vec<PartRelations> {
    let holders = part_holders(model);
    let count = model.classes.len();

    let mut wholes: Vec<FxHashMap<SubRegId, FixedBitSet>> = vec![FxHashMap::default(); count];
    for (whole, by_index) in holders.iter().enumerate() {
        for (index, holders) in by_index {
            for holder in holders.ones() {
                wholes[holder]
                    .entry(*index)
                    .or_insert_with(|| FixedBitSet::with_capacity(count))
                    .insert(whole);
            }
        }
    }
    let relations = |(class, wholes): (ClassId, FxHashMap<_, _>)| {
        let fitting = |&(index, whole)| Some((index, sub_reg_class(model, &holders, class, whole, index)?));
        let mut super_reg_classes: Vec<_> = wholes.into_iter().collect();
        super_reg_classes.sort_unstable_by_key(|&(index, _)| index);
        PartRelations {
            sub_reg_classes: model[class].with_sub_reg.iter().filter_map(fitting).collect(),
            super_reg_classes,
        }
    };
    model.class_ids().zip(wholes).map(relations).collect()
}

/// For each class and each index that all its members have, the classes that hold all those parts.
fn part_holders(model: &Model) -> Vec<Vec<(SubRegId, FixedBitSet)>> {
    let count = model.classes.len();
    let mut classes_of = vec![FixedBitSet::with_capacity(count); model.registers.len()];
    for (id, class) in model.classes.iter().enumerate() {
        if !class.members.iter().all(|&reg| model[reg].is_artificial) {
            class.members.iter().for_each(|reg| classes_of[reg.index()].insert(id));
        }
    }
    // Registers whose parts are in the same classes give the same answers, so one can speak for all.
    let mut first_with_classes = FxHashMap::default();
    let peer = |reg: RegId| *first_with_classes.entry(classes_of[reg.index()].as_slice()).or_insert(reg);
    let peers: Vec<RegId> = model.reg_ids().map(peer).collect();
    let mut first_with_parts = FxHashMap::default();
    let speaker = |reg: RegId| {
        let part =
            |&(index, sub): &(SubRegId, RegId)| (index.index() << 16 | peers[sub.index()].index()) as u32;
        *first_with_parts.entry(model[reg].sub_regs.iter().map(part).collect::<Vec<_>>()).or_insert(reg)
    };
    let speakers: Vec<RegId> = model.reg_ids().map(speaker).collect();

    let of_class = |class: ClassId| {
        let shared = model[class].with_sub_reg.iter().filter(|&&(_, sub_class)| sub_class == class);
        let mut all = FixedBitSet::with_capacity(count);
        all.insert_range(..);
        let mut holders: Vec<_> = shared.map(|&(index, _)| (index, all.clone())).collect();
        let speakers: FixedBitSet =
            model[class].members.iter().map(|reg| speakers[reg.index()].index()).collect();
        for speaker in speakers.ones() {
            let mut subs = model.registers[speaker].sub_regs.iter();
            for (index, holders) in &mut holders {
                if let Some((_, sub)) = subs.find(|(found, _)| found == index) {
                    holders.intersect_with(&classes_of[peers[sub.index()].index()]);
                }
            }
        }
        holders.retain(|(_, holders)| !holders.is_clear());
        holders
    };
    model.class_ids().map(of_class).collect()
}

/// The class for the parts at `index` of the members of `whole`, or of its largest sub-class whose
/// parts fit one. It is the largest without more members than that, or else the smallest.
fn sub_reg_class(
    model: &Model,
    holders: &[Vec<(SubRegId, FixedBitSet)>],
    asked: ClassId,
    whole: ClassId,
    index: SubRegId,
) -> Option<ClassId> {
    let size = |class: ClassId| model[class].members.len();
    let held = |class: ClassId| Some((class, entry(&holders[class.index()], index)?));
    let (whole, holders) = held(whole).or_else(|| {
        let subs = model[whole].sub_classes.ones().map(ClassId::new);
        subs.filter_map(held).min_by_key(|&(sub, _)| Reverse(size(sub)))
    })?;
    let holders = || holders.ones().map(ClassId::new);
    let rank = |&class: &ClassId| (Reverse(size(class)), class != asked, class);
    holders()
        .filter(|&class| size(class) <= size(whole))
        .min_by_key(rank)
        .or_else(|| holders().max_by_key(rank))
}
