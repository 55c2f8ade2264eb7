//! What the fast allocator did, read from its output, so that it need not keep a record.

use rustc_hash::FxHashMap;

use super::stage::{Outcome, Stage};
use crate::analysis::Point;
use crate::ir::{Body, Inst, InstMarks, StackSlot};
use crate::pipeline::{Addition, AdditionKind, SplitReason, Stay};
use crate::tables::{InstFlags, PhysReg, VirtReg};

/// A value is seen in a register.
struct Sighting {
    value: VirtReg,
    point: Point,
    reg: PhysReg,
    /// It has just got there.
    is_arrival: bool,
}

pub(super) fn outcome(stage: &Stage, output: &Body, slot_owners: &[(StackSlot, VirtReg)]) -> Outcome {
    let numbering = stage.live.numbering();
    // The allocator may have added values of its own.
    let known = slot_owners.iter().filter(|owner| owner.1.index() < stage.body.virt_reg_count());
    let owners: FxHashMap<_, _> = known.copied().collect();
    let all_indices = (0..numbering.block_count()).flat_map(|position| numbering.indices(position));
    let indices: FxHashMap<Inst, u32> = all_indices.map(|index| (numbering.inst(index), index)).collect();
    let calls: Vec<u32> = (0..numbering.block_count())
        .flat_map(|position| numbering.indices(position))
        .filter(|&index| stage.body.inst_flags(numbering.inst(index)).contains(InstFlags::CALL))
        .collect();

    let (mut sightings, mut additions, mut reasons) = (Vec::new(), Vec::new(), FxHashMap::default());
    // A copy that has vanished from its block still has its operands.
    indices.iter().for_each(|(&inst, &index)| sight_operands(stage, output, inst, index, &mut sightings));
    for (position, &block) in stage.body.layout().iter().enumerate() {
        // Copies that have vanished leave room: a spill stands after the last of them, a reload before the first.
        let mut next = numbering.indices(position).start;
        for &inst in output.insts(block) {
            let operands = output.operands(inst);
            if let Some(&index) = indices.get(&inst) {
                next = index + 1;
            } else if let Some(&value) = operands.iter().find_map(|operand| owners.get(&operand.as_slot()?)) {
                let is_reload = output.marks(inst).contains(InstMarks::LOADS_SPILL);
                let accesses = stage.live.accesses(value);
                let coming = accesses.get(accesses.partition_point(|access| access.index < next));
                let vanished = coming.filter(|it| {
                    !is_reload
                        && it.writes.any()
                        && it.reads.is_empty()
                        && stage.live.lanes_at(value, Point::before(next)).is_empty()
                });
                next = vanished.map_or(next, |write| write.index + 1).min(numbering.indices(position).end);
                let reg = operands
                    .iter()
                    .filter_map(|it| it.phys())
                    .find(|&it| !stage.live.machine().is_reserved(it));
                sightings.extend(reg.map(|reg| Sighting {
                    value,
                    point: Point::before(next),
                    reg,
                    is_arrival: is_reload,
                }));
                let kind = if is_reload { AdditionKind::Reload } else { AdditionKind::Spill };
                let reason = *reasons.entry(value).or_insert_with(|| reason(stage, &calls, value));
                additions.push(Addition { value, index: next, kind, reason });
            }
        }
    }
    additions.sort_by_key(|addition| addition.index);
    sightings.sort_by_key(|sighting| (sighting.value, sighting.point));
    Outcome { stays: stays(stage, &sightings), additions }
}

fn sight_operands(stage: &Stage, output: &Body, inst: Inst, index: u32, sightings: &mut Vec<Sighting>) {
    for (before, after) in stage.body.operands(inst).iter().zip(output.operands(inst)) {
        let (Some(value), Some(part)) = (before.virt(), after.phys()) else { continue };
        let reg = match before.sub_reg() {
            index if index.is_none() => Some(part),
            index => stage.body.tables().matching_super_reg(part, index, stage.body.class(value)),
        };
        if let Some(reg) = reg.filter(|_| before.is_def() || before.reads()) {
            let point = if before.is_def() { Point::result(index) } else { Point::early(index) };
            sightings.push(Sighting { value, point, reg, is_arrival: !before.reads() });
        }
    }
}

/// Joins the sightings of each value within a block.
fn stays(stage: &Stage, sightings: &[Sighting]) -> Vec<Stay> {
    let numbering = stage.live.numbering();
    let mut stays: Vec<Stay> = Vec::new();
    for &Sighting { value, point, reg, is_arrival } in sightings {
        let block_start = numbering.start(numbering.position_at(point));
        let end = Point(point.0 + 1);
        let earlier = stays.last_mut().filter(|stay| stay.value == value && stay.end > block_start);
        let start = match earlier {
            _ if is_arrival => point,
            Some(stay) if stay.reg == reg => {
                stay.end = end;
                continue;
            }
            Some(stay) => stay.end.min(point),
            None => point,
        };
        stays.push(Stay { value, start, end, reg });
    }
    stays
}

fn reason(stage: &Stage, calls: &[u32], value: VirtReg) -> SplitReason {
    let (numbering, segments) = (stage.live.numbering(), stage.live.segments(value));
    let leaves = |start, end| end >= numbering.end(numbering.position_at(start));
    let spans_call = |start, end| {
        calls
            .get(calls.partition_point(|&call| Point::middle(call) < start))
            .is_some_and(|&call| Point::middle(call) < end)
    };
    if segments.iter().any(|segment| leaves(segment.start, segment.end)) {
        SplitReason::CrossesBlocks
    } else if segments.iter().any(|segment| spans_call(segment.start, segment.end)) {
        SplitReason::Call
    } else {
        SplitReason::Pressure
    }
}
