//! Reads the registers, expands the tuples and numbers them all.

use rustc_hash::FxHashSet;

use super::fields::{defs_of, optional, or_default};
use crate::Error;
use crate::model::register_sets::{SetReader, Tuple};
use crate::model::{Model, RegId, Register};
use crate::records::{Bits, Record, Records, Value};

/// Fills in what the defs say of each register. Returns each register's ad hoc aliases.
pub fn read(model: &mut Model, records: &Records) -> Result<Vec<Vec<RegId>>, Error> {
    let mut defs = Vec::new();
    for def in defs_of(records, "Register")? {
        defs.push((or_default::<i64>(def, "PositionOrder")?, def));
    }
    defs.sort_by_cached_key(|&(position, def)| (position, name_key(def.name())));
    model.ids.regs =
        defs.iter().enumerate().map(|(at, (_, def))| (def.record_id(), RegId::new(at))).collect();
    for &(_, def) in &defs {
        model.registers.push(written(model, def)?);
    }
    add_tuples(model, records, defs.iter().map(|&(position, _)| position).collect())?;

    let mut aliases = vec![Vec::new(); model.registers.len()];
    for (reg, &(_, def)) in model.reg_ids().zip(&defs) {
        for other in or_default::<Vec<Record>>(def, "Aliases")? {
            let other = model.reg_of(other)?;
            aliases[reg.index()].push(other);
            aliases[other.index()].push(reg);
        }
    }
    Ok(aliases)
}

/// Orders names by how many runs of letters and digits they have, then by the letters, then by the
/// numbers, so that `R2` comes before `R10` and both before `R0_R1`.
fn name_key(name: &str) -> impl Ord {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let letters: Vec<_> = runs.clone().step_by(2).collect();
    let digits: Vec<_> = runs.skip(1).step_by(2).map(|run| (run.len(), run)).collect();
    (letters.len() + digits.len(), letters, digits)
}

fn written(model: &Model, def: Record<'_>) -> Result<Register, Error> {
    let indices: Vec<Record> = or_default(def, "SubRegIndices")?;
    let subs: Vec<Record> = or_default(def, "SubRegs")?;
    if indices.len() != subs.len() {
        return Err(def.error(format!(
            "`{}` has {} `SubRegs` but {} `SubRegIndices`",
            def.name(),
            subs.len(),
            indices.len()
        )));
    }
    let part = |(index, sub)| Ok((model.sub_reg_of(index)?, model.reg_of(sub)?));
    Ok(Register {
        name: def.name().to_owned(),
        record: def.record_id(),
        is_tuple: false,
        asm_name: or_default::<&str>(def, "AsmName")?.to_owned(),
        alt_names: or_default::<Vec<&str>>(def, "AltNames")?.into_iter().map(str::to_owned).collect(),
        encoding: encoding(def)?,
        dwarf_numbers: dwarf_numbers(def)?,
        cost_per_use: or_default(def, "CostPerUse")?,
        is_constant: or_default(def, "isConstant")?,
        is_artificial: or_default(def, "isArtificial")?,
        covered_by_sub_regs: or_default(def, "CoveredBySubRegs")?,
        has_disjunct_sub_regs: false,
        parts: indices.into_iter().zip(subs).map(part).collect::<Result<_, Error>>()?,
        sub_regs: Vec::new(),
        super_regs: Vec::new(),
        units: Vec::new(),
        unit_lanes: Vec::new(),
        minimal_class: None,
    })
}

fn dwarf_numbers(def: Record<'_>) -> Result<Vec<i32>, Error> {
    let mut chain = vec![def];
    while let Some(alias) = optional(chain[chain.len() - 1], "DwarfAlias")? {
        if chain.contains(&alias) {
            return Err(def.field_error("DwarfAlias", "these DWARF aliases form a cycle"));
        }
        chain.push(alias);
    }
    or_default(chain[chain.len() - 1], "DwarfNumbers")
}

/// A register that no instruction names may leave bits of its encoding unset.
fn encoding(def: Record<'_>) -> Result<u16, Error> {
    let bits = def.field("HWEncoding").and_then(Value::to::<Bits>);
    let known = bits.and_then(|bits| bits.known_ones().try_into().ok());
    known.map_or_else(|| or_default(def, "HWEncoding"), Ok)
}

/// Appends the tuples, by def and then by name. `positions` has each register's `PositionOrder`.
fn add_tuples(model: &mut Model, records: &Records, mut positions: Vec<i64>) -> Result<(), Error> {
    // A tuple may be made of other tuples, so they are first numbered as they turn up.
    let defs = defs_of(records, "RegisterTuples")?;
    let mut reader = SetReader::new(records, &model.ids);
    let rows = defs.iter().map(|&def| reader.named(def, def)).collect::<Result<Vec<_>, _>>()?;
    let written_count = model.registers.len();
    for group in reader.new_tuples.chunk_by(|a, b| a.def.record_id() == b.def.record_id()) {
        let def = group[0].def;
        let indices = def.get::<Vec<Record>>("SubRegIndices")?.into_iter().map(|def| model.sub_reg_of(def));
        let indices = indices.collect::<Result<Vec<_>, _>>()?;
        let asm_names: Vec<&str> = or_default(def, "RegAsmNames")?;
        if !asm_names.is_empty() && asm_names.len() < group.len() {
            let message = format!("there are {} names for {} tuples", asm_names.len(), group.len());
            return Err(def.field_error("RegAsmNames", message));
        }
        for Tuple { row, parts, .. } in group {
            positions.push(positions[parts[0].index()]);
            model.registers.push(Register {
                name: parts.iter().map(|&part| model[part].name.as_str()).collect::<Vec<_>>().join("_"),
                record: def.record_id(),
                is_tuple: true,
                asm_name: asm_names.get(*row).copied().unwrap_or("").to_owned(),
                dwarf_numbers: Vec::new(),
                covered_by_sub_regs: true,
                parts: indices.iter().copied().zip(parts.iter().copied()).collect(),
                ..model[parts[0]].clone()
            });
        }
    }

    let mut renumbered: Vec<RegId> = model.reg_ids().collect();
    let mut next = written_count;
    for regs in &rows {
        let mut sorted = regs.to_vec();
        sorted.sort_by_cached_key(|&reg| (positions[reg.index()], name_key(&model[reg].name)));
        for reg in sorted {
            renumbered[reg.index()] = RegId::new(next);
            next += 1;
        }
    }
    let mut tuples: Vec<_> =
        renumbered[written_count..].iter().zip(model.registers.drain(written_count..)).collect();
    tuples.sort_by_cached_key(|&(&id, _)| id);
    for (_, mut tuple) in tuples {
        tuple.parts.iter_mut().for_each(|(_, part)| *part = renumbered[part.index()]);
        model.registers.push(tuple);
    }
    for (def, regs) in defs.iter().zip(rows) {
        model.ids.tuples.insert(def.record_id(), regs.iter().map(|reg| renumbered[reg.index()]).collect());
    }

    let mut names = FxHashSet::default();
    match model.registers.iter().find(|register| !names.insert(&register.name)) {
        Some(twin) => {
            Err(records.record(twin.record).error(format!("`{}` is a register already", twin.name)))
        }
        None => Ok(()),
    }
}
