//! Register units: one for each register without parts, and one for each pair of ad hoc aliases.

use std::mem;

use fixedbitset::FixedBitSet;

use super::sub_regs::Visit;
use crate::Error;
use crate::model::{MAX_ENTITIES, Model, RegId, Unit, UnitId};
use crate::records::Records;

pub fn derive(
    model: &mut Model,
    records: &Records,
    walk: &[Visit],
    aliases: &[Vec<RegId>],
) -> Result<(), Error> {
    let mut entered = FixedBitSet::with_capacity(model.registers.len());
    for &visit in walk {
        let reg = match visit {
            Visit::Enter(reg) => {
                entered.insert(reg.index());
                continue;
            }
            Visit::Leave(reg) => reg,
        };
        let mut units = mem::take(&mut model.registers[reg.index()].units);
        if model[reg].parts.is_empty() {
            units.push(add_unit(model, records, reg, None)?);
        }
        units.extend(model[reg].parts.iter().flat_map(|&(_, part)| &model[part].units));
        for &other in aliases[reg.index()].iter().filter(|other| !entered.contains(other.index())) {
            let shared = add_unit(model, records, reg, Some(other))?;
            units.push(shared);
            model.registers[other.index()].units.push(shared);
        }
        units.sort_unstable();
        units.dedup();
        model.registers[reg.index()].units = units;
    }
    for (reg, register) in model.reg_ids().zip(&model.registers) {
        register.units.iter().for_each(|unit| model.units[unit.index()].registers.push(reg));
    }
    Ok(())
}

fn add_unit(
    model: &mut Model,
    records: &Records,
    root: RegId,
    second_root: Option<RegId>,
) -> Result<UnitId, Error> {
    if model.units.len() == MAX_ENTITIES {
        let message = format!("a target may have at most {MAX_ENTITIES} register units");
        return Err(records.record(model[root].record).error(message));
    }
    let id = UnitId::new(model.units.len());
    let mut name = model[root].name.clone();
    if let Some(other) = second_root {
        // Both defs may list the other, which makes two units.
        let twins = model[other].units.iter().filter(|&&unit| model[unit].root == root).count();
        name = format!("{name}~{}{}", model[other].name, "~".repeat(twins));
    }
    let (registers, pressure_sets) = Default::default();
    model.units.push(Unit { name, root, second_root, registers, weight: 0, pressure_sets });
    Ok(id)
}
