//! The interpreter sees code on the wrong side of a change of exec. The moves below pass only scalar
//! instructions, so every register still gets its value from the same instruction as before.

use tdgen_runtime::ir::{Block, Body, Inst, InstMarks};
use tdgen_runtime::tables::OpcodeId;
use tdgen_runtime::{OptLevel, Pipeline};

use super::case::Case;
use super::chip::Chip;
use super::operation::{Alu, Op};

const KERNELS: u64 = 30;
const MUTANTS_OF_A_KERNEL: usize = 3;

/// Changes the block around the instruction at a position, which writes exec, if it is of the right kind.
type Mutation = fn(&Chip, &mut Body, Block, usize) -> Option<()>;

fn op(chip: &Chip, body: &Body, inst: Inst) -> Option<Op> {
    chip.meaning(body.opcode(inst)).map(|form| form.op)
}

fn is_vector(chip: &Chip, body: &Body, inst: Inst) -> bool {
    let mut regs = body.operands(inst).iter().filter_map(|operand| operand.phys());
    let per_lane = chip.class(chip.names.per_lane_class);
    let is_per_lane =
        |reg| chip.tables.aliases(reg).chain([reg]).any(|it| chip.tables.contains(per_lane, it));
    !matches!(op(chip, body, inst), Some(Op::ReadLane | Op::WriteLane)) && regs.any(is_per_lane)
}

fn is_move(body: &Body, inst: Inst) -> bool {
    body.opcode(inst) == OpcodeId::COPY
        || body.marks(inst).intersects(InstMarks::LOADS_SPILL | InstMarks::STORES_SPILL)
}

fn is_restore(chip: &Chip, body: &Body, inst: Inst) -> bool {
    matches!(op(chip, body, inst), Some(Op::Scalar(Alu::Or) | Op::SaveExec(Alu::Or)))
}

fn move_before_restore(chip: &Chip, body: &mut Body, block: Block, position: usize) -> Option<()> {
    let insts = body.insts(block);
    let next = (position + 1..insts.len()).find(|&at| is_vector(chip, body, insts[at]))?;
    let moved =
        Some(insts[next]).filter(|&it| is_move(body, it) && is_restore(chip, body, insts[position]))?;
    body.remove_at(block, next);
    body.insert(block, position, moved);
    Some(())
}

fn move_after_narrowing(chip: &Chip, body: &mut Body, block: Block, position: usize) -> Option<()> {
    let insts = body.insts(block);
    let last = (0..position).rfind(|&at| is_vector(chip, body, insts[at]))?;
    let moved =
        Some(insts[last]).filter(|&it| is_move(body, it) && !is_restore(chip, body, insts[position]))?;
    body.insert(block, position + 1, moved);
    body.remove_at(block, last);
    Some(())
}

fn drop_restore(chip: &Chip, body: &mut Body, block: Block, position: usize) -> Option<()> {
    is_restore(chip, body, body.insts(block)[position]).then(|| body.remove_at(block, position))
}

/// Some mutants are harmless, since no lane takes the other way or the value is not needed.
#[track_caller]
fn check(mutation: Mutation) {
    for chip in [Chip::amdgpu("gfx1030", 32), Chip::amdgpu("gfx900", 64)] {
        let mut pipeline = Pipeline::standard(OptLevel::O0, chip.tables).unwrap();
        let (exec, mut verdicts) = (Some(chip.exec()), Vec::new());
        for case in (0..KERNELS).map(|seed| Case::kernel(&chip, seed)) {
            let body = case.compile(&mut pipeline);
            assert_eq!(case.judge(&body), Ok(()));
            let places = body
                .layout()
                .iter()
                .flat_map(|&block| (0..body.insts(block).len()).map(move |at| (block, at)));
            let changes = places.filter(|&(block, at)| {
                body.operands(body.insts(block)[at])
                    .first()
                    .is_some_and(|it| it.is_def() && it.phys() == exec)
            });
            let mutants = changes.filter_map(|(block, at)| {
                let mut mutant = body.clone();
                mutation(&chip, &mut mutant, block, at).map(|()| mutant)
            });
            verdicts.extend(mutants.take(MUTANTS_OF_A_KERNEL).map(|mutant| case.judge(&mutant).is_err()));
        }
        let caught = verdicts.iter().filter(|&&is_caught| is_caught).count();
        println!("{caught} of {} mutants are caught in waves of {}", verdicts.len(), chip.lanes);
        assert!(verdicts.len() >= 20 && 3 * caught >= verdicts.len(), "{caught} of {}", verdicts.len());
    }
}

#[test]
fn a_vector_move_before_a_restore_is_seen() {
    check(move_before_restore);
}

#[test]
fn a_vector_move_after_a_narrowing_is_seen() {
    check(move_after_narrowing);
}

#[test]
fn a_missing_restore_is_seen() {
    check(drop_restore);
}
