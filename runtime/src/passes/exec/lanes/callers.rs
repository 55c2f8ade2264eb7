//! What a function that is called has to leave as it found it: callee-saved scalar registers, and every lane
//! of the holders, since lanes that are off here may be in use further up.

use super::needs::Needs;
use super::places::Places;
use crate::analysis::LiveUnits;
use crate::ir::{Block, Body, Edits, Inst, Operand, OperandFlags, StackSlot};
use crate::tables::PhysReg;
use crate::tables::rules::WaveOp;
use crate::{Error, ErrorKind};

/// Adds the saves to the entry and the restores to the exits, which then read the restored registers.
pub(super) fn preserve(
    body: &mut Body,
    places: &Places<'_>,
    needs: &Needs,
    edits: &mut Edits,
) -> Result<(), Error> {
    if needs.exits.is_empty() || needs.saved.is_empty() && !places.rule.saves_holders {
        return Ok(());
    }
    let mut holders = Vec::new();
    if places.rule.saves_holders {
        let plan = places.holder_plan(body)?;
        holders.extend(places.registers().map(|reg| (reg, plan.new_slot(body))));
    }
    let move_words = |body: &mut Body, flags: OperandFlags, code: &mut Vec<Inst>| {
        for (&reg, number) in needs.saved.iter().zip(needs.words - needs.saved.len()..) {
            places.transfer(body, Operand::read(reg).with(flags), &[reg], number, code);
        }
    };

    let (entry, mut code) = (body.entry_run_once(), Vec::new());
    let preserved = || needs.saved.iter().copied().chain(holders.iter().map(|holder| holder.0));
    for reg in preserved() {
        if body.live_ins(entry).iter().all(|live_in| live_in.reg != reg) {
            body.add_live_in(entry, reg);
        }
    }
    move_holders(body, places, &holders, (entry, 0), false, &mut code)?;
    move_words(body, OperandFlags::empty(), &mut code);
    code.drain(..).for_each(|inst| edits.insert(entry, 0, inst));
    for &(block, exit) in &needs.exits {
        let position = body.first_terminator(block);
        preserved().for_each(|reg| body.push_operand(exit, Operand::implicit_read(reg)));
        move_words(body, OperandFlags::DEF, &mut code);
        move_holders(body, places, &holders, (block, position), true, &mut code)?;
        code.drain(..).for_each(|inst| edits.insert(block, position, inst));
    }
    Ok(())
}

/// Spills or reloads the holders with all lanes on.
fn move_holders(
    body: &mut Body,
    places: &Places<'_>,
    holders: &[(PhysReg, StackSlot)],
    (block, position): (Block, usize),
    loads: bool,
    code: &mut Vec<Inst>,
) -> Result<(), Error> {
    if holders.is_empty() {
        return Ok(());
    }
    let (machine, wave, plan) = (places.machine, places.wave, places.holder_plan(body)?);
    let mut live = LiveUnits::new(wave.tables);
    live.set_before(body, block, position);
    if !loads {
        live.add_live_ins(body, block);
    }
    let masks = machine.class(wave.table.mask_class);
    let free = masks.order[..masks.caller_saved_count].iter().find(|&&reg| !live.is_live(reg));
    let lacking = || Error::new(body, block, ErrorKind::NoFreeRegister(wave.table.mask_class));
    let (saved, exec) = (Operand::read(*free.ok_or_else(lacking)?), wave.exec_operand());

    let origin = body.new_copy(saved, exec);
    code.extend([origin, wave.unary(body, WaveOp::Mov, exec, Operand::imm(-1), origin)]);
    for &(reg, slot) in holders {
        match loads {
            true => machine.reload(body, plan, Operand::read(reg), slot.into(), code),
            false => machine.spill(body, plan, Operand::read(reg), slot.into(), code),
        }
    }
    code.push(wave.unary(body, WaveOp::Mov, exec, saved.with(OperandFlags::LAST), origin));
    Ok(())
}
