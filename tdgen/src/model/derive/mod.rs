//! From records to the model, one subject to a file.
//!
//! MIR text spells synthesised sub-register indices and inferred classes by name, and a name tells how
//! its entity was first found. The order in which these modules visit things is therefore part of the
//! result, and is chosen to arrive at LLVM's names.

mod class_inference;
mod class_relations;
mod classes;
mod fields;
mod indices;
mod instructions;
mod lanes;
mod masks;
mod part_maps;
mod patterns;
mod pressure;
mod registers;
mod signatures;
mod sparse_set;
mod sub_regs;
mod subtargets;
mod units;
mod weights;

use rustc_hash::FxHashMap;

use super::Model;
use crate::Error;
use crate::records::{Record, Records};
use crate::threads::side_by_side;

impl Model {
    /// Derives the model of the target that `records` describe.
    pub fn derive(records: &Records) -> Result<Self, Error> {
        let target = find_target(records)?;
        let mut model = Self {
            name: target.map_or("Target", |target| target.name()).to_owned(),
            record: target.map(|target| target.record_id()),
            ..Self::default()
        };
        subtargets::derive(&mut model, records)?;
        let (register_file, drafts) = side_by_side(
            || derive_register_file(&mut model, records),
            || instructions::read(records, target),
        );
        register_file?;
        instructions::link(&mut model, drafts?)?;
        model.rules = super::rules::Rules::derive(&model, records)?;
        Ok(model)
    }
}

fn find_target(records: &Records) -> Result<Option<Record<'_>>, Error> {
    match fields::defs_of(records, "Target")?[..] {
        [first, second, ..] => Err(second.error(format!("`{}` is the target already", first.name()))),
        ref targets => Ok(targets.first().copied()),
    }
}

fn derive_register_file(model: &mut Model, records: &Records) -> Result<(), Error> {
    let mut indices = indices::Indices::read(model, records)?;
    let aliases = registers::read(model, records)?;
    let order = sub_regs::name_all(model, records, &mut indices)?;
    units::derive(model, records, &order, &aliases)?;
    let written = classes::read(model, records)?;
    let inferred = class_inference::complete(model, &indices, &written)?;
    let makes_pressure_set = class_relations::install(model, inferred, &written);
    sub_regs::compose_all(model, records, &mut indices)?;
    indices.install(model);
    check_index_names(model, records)?;
    lanes::derive(model, records)?;
    let (relations, weights) =
        side_by_side(|| class_relations::relate_through_sub_regs(model), || weights::balance(model));
    for (class, found) in model.classes.iter_mut().zip(relations) {
        (class.sub_reg_classes, class.super_reg_classes) = (found.sub_reg_classes, found.super_reg_classes);
    }
    pressure::derive(model, records, &weights, &makes_pressure_set)?;
    masks::derive(model, records)
}

/// A def may have the name of a derived index, and MIR text could not tell the two apart.
fn check_index_names(model: &Model, records: &Records) -> Result<(), Error> {
    let mut seen = FxHashMap::default();
    for index in &model.sub_reg_indices {
        if let Some(other) = seen.insert(&index.name, index.record) {
            let message =
                format!("`{}` is also the name of a sub-register index that tdgen derives", index.name);
            let def = index.record.or(other).or(model.record).map(|id| records.record(id));
            return Err(def.map_or_else(|| Error::new(&message), |def| def.error(&message)));
        }
    }
    Ok(())
}
