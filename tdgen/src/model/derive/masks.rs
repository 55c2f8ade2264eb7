//! Register masks: what survives a call.

use fixedbitset::FixedBitSet;

use super::fields::{defs_of, optional};
use crate::Error;
use crate::model::register_sets::SetReader;
use crate::model::{Model, RegId, RegMask, RegMaskId};
use crate::records::Records;

pub fn derive(model: &mut Model, records: &Records) -> Result<(), Error> {
    let constants: Vec<RegId> = model.reg_ids().filter(|&reg| model[reg].is_constant).collect();
    let is_whole = |&reg: &RegId| model[reg].covered_by_sub_regs && !model[reg].parts.is_empty();
    let mut wholes: Vec<RegId> = model.reg_ids().filter(is_whole).collect();
    wholes.sort_by_cached_key(|&reg| model[reg].sub_regs.len());
    let constants = covered_by(model, &wholes, &constants);
    let mut sets = SetReader::new(records, &model.ids);
    let mut masks = Vec::new();
    for def in defs_of(records, "CalleeSavedRegs")? {
        let callee_saved = sets.named(def, def)?.to_vec();
        let mut preserved = &covered_by(model, &wholes, &callee_saved) | &constants;
        if let Some(others) = optional(def, "OtherPreserved")? {
            preserved.union_with(&covered_by(model, &wholes, &sets.value(others, def)?));
        }
        masks.push(RegMask { name: def.name().to_owned(), record: def.record_id(), callee_saved, preserved });
    }
    model.ids.reg_masks =
        masks.iter().enumerate().map(|(at, mask)| (mask.record, RegMaskId::new(at))).collect();
    model.reg_masks = masks;
    Ok(())
}

/// The registers whose bits all lie in `regs`. `wholes` are those that their parts cover, the smallest first.
fn covered_by(model: &Model, wholes: &[RegId], regs: &[RegId]) -> FixedBitSet {
    let mut covered = FixedBitSet::with_capacity(model.registers.len());
    for &reg in regs {
        covered.insert(reg.index());
        covered.extend(model[reg].sub_regs.iter().map(|(_, sub)| sub.index()));
    }
    for &reg in wholes {
        if model[reg].sub_regs.iter().all(|(_, sub)| covered[sub.index()]) {
            covered.insert(reg.index());
        }
    }
    covered
}
