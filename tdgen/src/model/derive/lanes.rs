//! Lanes: one for each index that has no parts, and for any other index those of its parts.

use crate::Error;
use crate::model::{LaneMask, LaneMove, Model, SubRegId};
use crate::records::Records;

pub fn derive(model: &mut Model, records: &Records) -> Result<(), Error> {
    let leaves: Vec<_> = model.sub_reg_ids().filter(|&index| model[index].compositions.is_empty()).collect();
    if let Some(&index) = leaves.get(LaneMask::BITS as usize) {
        return Err(too_many_lanes(model, records, index, leaves.len()));
    }
    let mut lanes = vec![0; model.sub_reg_indices.len()];
    lanes[SubRegId::NONE.index()] = LaneMask::MAX;
    for (lane, leaf) in leaves.iter().enumerate() {
        lanes[leaf.index()] = 1 << lane;
    }
    for index in model.sub_reg_ids() {
        gather(model, index, &mut lanes);
    }
    for (at, &own) in lanes.iter().enumerate() {
        let lane_moves = lane_moves(model, SubRegId::new(at), &lanes);
        let index = &mut model.sub_reg_indices[at];
        (index.lanes, index.lane_moves) = (own, lane_moves);
    }

    for class in &mut model.classes {
        // Members without sub-registers count as lane 0, so that every class has a lane.
        class.lanes = class.with_sub_reg.iter().fold(0, |all, (index, _)| all | lanes[index.index()]).max(1);
    }
    let is_leaf: Vec<bool> = model.registers.iter().map(|register| register.parts.is_empty()).collect();
    let mut of_unit = vec![LaneMask::MAX; model.units.len()];
    for reg in model.reg_ids() {
        model[reg].units.iter().for_each(|unit| of_unit[unit.index()] = LaneMask::MAX);
        for &(index, leaf) in model[reg].sub_regs.iter().filter(|(_, sub)| is_leaf[sub.index()]) {
            model[leaf].units.iter().for_each(|unit| of_unit[unit.index()] &= lanes[index.index()]);
        }
        let register = &mut model.registers[reg.index()];
        register.unit_lanes = register.units.iter().map(|unit| of_unit[unit.index()]).collect();
    }
    Ok(())
}

fn gather(model: &Model, index: SubRegId, lanes: &mut [LaneMask]) -> LaneMask {
    if lanes[index.index()] == 0 {
        // An index that composes into itself must be taken to overlap everything.
        lanes[index.index()] = LaneMask::MAX;
        let parts = model[index].compositions.iter();
        lanes[index.index()] = parts.fold(0, |all, &(_, result)| all | gather(model, result, lanes));
    }
    lanes[index.index()]
}

/// Groups the lanes of a part by how far they move when seen from the whole register.
fn lane_moves(model: &Model, index: SubRegId, lanes: &[LaneMask]) -> Vec<LaneMove> {
    if index == SubRegId::NONE {
        return vec![LaneMove { mask: LaneMask::MAX, rotate_left: 0 }];
    }
    let mut by_distance = [0; LaneMask::BITS as usize];
    let mut add = |from: LaneMask, to: LaneMask| {
        let mut distances = to.rotate_right(from.trailing_zeros());
        while distances != 0 {
            by_distance[distances.trailing_zeros() as usize] |= from;
            distances &= distances - 1;
        }
    };
    let compositions = &model[index].compositions;
    if compositions.is_empty() {
        add(1, lanes[index.index()]);
    }
    for &(leaf, result) in compositions.iter().filter(|&&(inner, _)| model[inner].compositions.is_empty()) {
        add(lanes[leaf.index()], lanes[result.index()]);
    }
    let moves = (0..).zip(by_distance).filter(|&(_, mask)| mask != 0);
    moves.map(|(rotate_left, mask)| LaneMove { mask, rotate_left }).collect()
}

fn too_many_lanes(model: &Model, records: &Records, index: SubRegId, count: usize) -> Error {
    let user = || model.registers.iter().find(|register| register.sub_regs.iter().any(|sub| sub.0 == index));
    let at = model[index].record.or_else(|| user().map(|register| register.record));
    let at = at.unwrap_or_else(|| model.registers[0].record);
    records.record(at).error(format!(
        "`{}` is one too many: there are {count} sub-register indices without parts, and {} lanes for them",
        model[index].name,
        LaneMask::BITS
    ))
}
