//! The code that builds the frame, and that which takes it down before each return.

use super::emitter::Emitter;
use super::layout::Way;
use super::survey::{Site, Survey};
use crate::analysis::LiveUnits;
use crate::ir::{Block, Body, Edits, LiveIn, Operand};
use crate::tables::rules::TemplateOperand;
use crate::tables::{InstFlags, PhysReg};
use crate::{Error, ErrorKind, Place};

/// Adds the prologue and the epilogues. This comes before any other edit, so that the prologue goes first.
pub(super) fn enclose(
    body: &mut Body,
    emitter: &mut Emitter<'_>,
    survey: &Survey,
    edits: &mut Edits,
) -> Result<(), Error> {
    let layout = emitter.layout;
    let is_needed = layout.size > 0 || survey.makes_calls || layout.realignment.is_some();
    if !is_needed || body.layout().is_empty() {
        return Ok(());
    }
    let entry = body.entry_run_once();
    prologue(body, emitter, entry)?;
    emitter.code.iter().for_each(|&inst| edits.insert(entry, 0, inst));
    for &site in &survey.returns {
        epilogue(body, emitter, site)?;
        emitter.code.iter().for_each(|&inst| edits.insert(site.block, site.position as usize, inst));
    }
    Ok(())
}

fn prologue(body: &mut Body, emitter: &mut Emitter<'_>, entry: Block) -> Result<(), Error> {
    let (rules, layout) = (emitter.rules, emitter.layout);
    for save in &layout.saves {
        if !rules.machine.is_reserved(save.reg)
            && !body.live_ins(entry).iter().any(|live| live.reg == save.reg)
        {
            body.add_live_in(entry, LiveIn::from(save.reg));
        }
    }
    emitter.code.clear();
    emitter.live.restart(body.tables());
    emitter.live.add_live_ins(body, entry);
    emitter.emit(body, rules.frame.entry, &[])?;
    list_inputs(body, emitter, entry);

    let mut depth = u64::from(rules.frame.return_address_bytes);
    for save in &layout.saves {
        match save.way {
            Way::Push(_, bytes) => depth += u64::from(bytes),
            Way::Copy(_) => {}
            Way::Spill(..) => emitter.move_stack(
                body,
                std::mem::replace(&mut depth, layout.first_step),
                layout.first_step,
            )?,
        }
        emitter.transfer(body, Operand::read(save.reg), save.way, depth)?;
        if Some(save.reg) == layout.frame_pointer {
            let distance = rules.frame.frame_pointer_offset - rules.offset_at(depth);
            emitter.add(body, save.reg, rules.stack_pointer, distance)?;
        }
    }
    emitter.move_stack(body, layout.first_step, layout.depth)?;
    if let Some(alignment) = layout.realignment {
        let scratch = scratch_to_realign(body, emitter)?.map_or(Operand::NO_REG, Operand::read);
        let given = [Operand::imm(-i64::from(alignment)), Operand::imm(alignment.ilog2().into()), scratch];
        emitter.emit(body, rules.frame.realign, &given)?;
    }
    layout.base_pointer.map_or(Ok(()), |base| emitter.copy(body, base, rules.stack_pointer))
}

/// What the rule's `Entry` reads comes with the function, though nothing else may have used it.
fn list_inputs(body: &mut Body, emitter: &Emitter<'_>, entry: Block) {
    if emitter.code.is_empty() {
        return;
    }
    let mut needed = LiveUnits::new(body.tables());
    emitter.code.iter().rev().for_each(|&inst| needed.step_backward(body, inst));
    let read = emitter.code.iter().flat_map(|&inst| body.operands(inst)).filter(|operand| operand.reads());
    for reg in read.filter_map(|operand| operand.phys()).collect::<Vec<_>>() {
        let is_listed = body.live_ins(entry).iter().any(|live| live.reg == reg) || emitter.live.is_live(reg);
        if needed.is_live(reg) && !is_listed && !emitter.rules.machine.is_reserved(reg) {
            body.add_live_in(entry, reg);
        }
    }
}

fn scratch_to_realign(body: &Body, emitter: &Emitter<'_>) -> Result<Option<PhysReg>, Error> {
    let rule = emitter.rules.frame;
    let free = emitter.pointers(None).find(|&reg| emitter.is_free(reg));
    if free.is_none()
        && rule.realign.iter().any(|template| template.operands.contains(&TemplateOperand::Given(2)))
    {
        return Err(Error::new(body, Place::Function, ErrorKind::NoFreeRegister(rule.pointers)));
    }
    Ok(free)
}

fn epilogue(body: &mut Body, emitter: &mut Emitter<'_>, site: Site) -> Result<(), Error> {
    let (rules, layout) = (emitter.rules, emitter.layout);
    if body.inst_flags(site.inst) & (InstFlags::BRANCH | InstFlags::BARRIER) == InstFlags::BRANCH {
        return Err(Error::invalid(
            body,
            site.inst,
            "a function with a frame cannot leave by a conditional branch",
        ));
    }
    emitter.code.clear();
    emitter.live.restart(body.tables());
    emitter.live.step_backward(body, site.inst);

    let is_lost = body.frame.has_dynamic_stack || layout.realignment.is_some();
    match layout.frame_pointer.filter(|_| is_lost) {
        Some(pointer) => {
            let distance = rules.offset_at(layout.first_step) - rules.frame.frame_pointer_offset;
            emitter.add(body, rules.stack_pointer, pointer, distance)?;
        }
        None => emitter.move_stack(body, layout.depth, layout.first_step)?,
    }
    let (pushed, spilled) =
        layout.saves.split_at(layout.saves.partition_point(|save| matches!(save.way, Way::Push(..))));
    for save in spilled {
        emitter.transfer(body, Operand::def(save.reg), save.way, layout.first_step)?;
    }
    emitter.move_stack(body, layout.first_step, layout.pushed)?;
    pushed.iter().rev().try_for_each(|save| emitter.transfer(body, Operand::def(save.reg), save.way, 0))
}
