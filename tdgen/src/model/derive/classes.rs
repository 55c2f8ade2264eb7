//! Reads the register classes that are written as defs.

use fixedbitset::FixedBitSet;

use super::fields::{by_mode, defs_of, optional, or_default};
use crate::Error;
use crate::model::register_sets::SetReader;
use crate::model::{ByMode, ClassSize, Model, RegId};
use crate::records::{Record, Records, Value};

const MAX_ALLOCATION_PRIORITY: u8 = 31;

/// What a `RegisterClass` def says. The classes inferred from it share all but its members.
pub struct WrittenClass<'a> {
    pub def: Record<'a>,
    pub members: Vec<RegId>,
    pub member_set: FixedBitSet,
    pub alt_orders: Vec<Vec<RegId>>,
    pub size: ByMode<ClassSize>,
    pub allocatable: bool,
    pub copy_cost: i8,
    pub allocation_priority: u8,
    pub global_priority: bool,
    pub ts_flags: u8,
    pub makes_pressure_set: bool,
}

pub fn read<'a>(model: &Model, records: &'a Records) -> Result<Vec<WrittenClass<'a>>, Error> {
    let mut sets = SetReader::new(records, &model.ids);
    let mut classes = Vec::new();
    for def in defs_of(records, "RegisterClass")? {
        let members = sets.named(def, def)?.to_vec();
        let mut member_set = FixedBitSet::with_capacity(model.registers.len());
        member_set.extend(members.iter().map(|reg| reg.index()));
        let mut alt_orders = Vec::new();
        for order in or_default::<Vec<Value>>(def, "AltOrders")? {
            let order = sets.value(order, def)?.to_vec();
            if let Some(&stray) = order.iter().find(|reg| !member_set.contains(reg.index())) {
                let message = format!("`{}` is not a member of `{}`", model[stray].name, def.name());
                return Err(def.field_error("AltOrders", message));
            }
            alt_orders.push(order);
        }
        let allocation_priority = or_default(def, "AllocationPriority")?;
        if allocation_priority > MAX_ALLOCATION_PRIORITY {
            let message = format!("an allocation priority is at most {MAX_ALLOCATION_PRIORITY}");
            return Err(def.field_error("AllocationPriority", message));
        }
        classes.push(WrittenClass {
            def,
            members,
            member_set,
            alt_orders,
            size: by_mode(model, def, "RegInfos", |info| info.map_or_else(|| plain_size(def), listed_size))?,
            allocatable: optional(def, "isAllocatable")?.unwrap_or(true),
            copy_cost: optional::<i64>(def, "CopyCost")?.unwrap_or(1).clamp(-1, i8::MAX.into()) as i8,
            allocation_priority,
            global_priority: or_default(def, "GlobalPriority")?,
            ts_flags: or_default(def, "TSFlags")?,
            makes_pressure_set: optional(def, "GeneratePressureSet")?.unwrap_or(true),
        });
    }
    Ok(classes)
}

fn listed_size(info: Record<'_>) -> Result<ClassSize, Error> {
    Ok(ClassSize {
        reg_bits: or_default(info, "RegSize")?,
        spill_bits: or_default(info, "SpillSize")?,
        spill_align_bits: or_default(info, "SpillAlignment")?,
    })
}

/// The size of a class without `RegInfos`: its `Size`, or else that of its first type.
fn plain_size(def: Record<'_>) -> Result<ClassSize, Error> {
    let mut bits = or_default(def, "Size")?;
    if bits == 0 {
        let Some(&first) = def.get::<Vec<Record>>("RegTypes")?.first() else {
            return Err(def.error(format!("`{}` needs a value type or a `Size`", def.name())));
        };
        if first.is_a("HwModeSelect") {
            let message = format!("the size of `{}` depends on the mode, so it needs `RegInfos`", def.name());
            return Err(def.error(message));
        }
        bits = or_default(first, "Size")?;
    }
    Ok(ClassSize { reg_bits: bits, spill_bits: bits, spill_align_bits: or_default(def, "Alignment")? })
}
