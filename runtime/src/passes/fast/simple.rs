//! Instructions whose operands can be settled one by one, with free registers.
//!
//! The result is written after the sources are read, so going backwards it comes first: it gives up its
//! register, which a source may then take. The instruction's own physical registers come last, because
//! most are flags or reserved and the rest seldom collide with anything. At the first obstacle all is
//! undone, and the instruction is left to `general`.
//!
//! Nearly all the time goes here, so the loop borrows plain slices, keeps few variables, and stops for
//! whatever would add to the function.

use super::crossing::Crossings;
use super::registers::{Holder, Registers, writes_mask};
use super::values::{MaybeReg, Value};
use crate::Machine;
use crate::ir::{BlockCode, Inst, Operand, OperandFlags};
use crate::tables::{OpcodeId, PhysReg, SubRegId, VirtReg};

const RARE: OperandFlags =
    OperandFlags::EARLY_CLOBBER.union(OperandFlags::INTERNAL).union(OperandFlags::DEBUG);

/// What the loop needs to know of its block.
pub(super) struct Setting<'a> {
    pub machine: &'a Machine,
    /// Stop at every definition, because debug values wait for some.
    pub reports_definitions: bool,
}

/// Why the loop stopped at an instruction, which is not in the code yet.
pub(super) enum Stop {
    Declined,
    /// It is allocated, but something may have to follow its result.
    Defined(Definition),
}

pub(super) struct Definition {
    pub value: VirtReg,
    pub reg: PhysReg,
    pub is_live: bool,
    pub is_stored: bool,
    /// It writes one part, and the others have no value yet.
    pub starts_tuple: bool,
}

/// A bit for each operand that has been given a register, and above those, what is left to do.
#[derive(Clone, Copy, Default)]
struct Progress(u32);

impl Progress {
    const MAX_OPERANDS: usize = 28;
    /// The result has no register further down.
    const UNREAD: u32 = 1 << 28;
    /// The result's register holds the value above the instruction too.
    const IN_PLACE: u32 = 1 << 29;
    const PARTS: u32 = 1 << 30;
    const FIXED: u32 = 1 << 31;

    fn has(self, bits: u32) -> bool {
        self.0 & bits != 0
    }

    fn assigned(self, operands: &[Operand]) -> impl DoubleEndedIterator<Item = usize> + use<> {
        (0..operands.len()).filter(move |index| self.has(1 << index))
    }
}

/// Allocates the instructions from the last, and adds them to `code`. Gives the position and reason of a stop.
#[inline(never)]
pub(super) fn allocate(
    setting: &Setting<'_>,
    mut block: BlockCode<'_>,
    values: &mut [Value],
    registers: &mut Registers,
    crossings: &mut Crossings,
    code: &mut Vec<Inst>,
) -> Option<(usize, Stop)> {
    while let Some((inst, opcode, operands)) = block.pop() {
        let outcome = if opcode.index() >= OpcodeId::GENERIC_COUNT && operands.len() <= Progress::MAX_OPERANDS
        {
            allocate_one::<false>(setting, operands, values, registers, crossings, code)
        } else if opcode == OpcodeId::COPY && operands.len() == 2 {
            match allocate_one::<true>(setting, operands, values, registers, crossings, code) {
                Ok(()) if is_identity(operands) && !operands[1].is_undef() => continue,
                Ok(()) if is_identity(operands) => Err(Stop::Declined),
                outcome => outcome,
            }
        } else {
            Err(Stop::Declined)
        };
        match outcome {
            Ok(()) => code.push(inst),
            Err(stop) => return Some((block.len(), stop)),
        }
    }
    None
}

#[inline(always)]
fn allocate_one<const IS_COPY: bool>(
    setting: &Setting<'_>,
    operands: &mut [Operand],
    values: &mut [Value],
    registers: &mut Registers,
    crossings: &mut Crossings,
    code: &[Inst],
) -> Result<(), Stop> {
    let mut progress = Progress::default();
    let (mut result, mut start) = (MaybeReg::NONE, 0);
    if let Some(first) = operands.first().filter(|first| first.is_def()) {
        if let Some(name) = first.virt() {
            start = 1;
            let value = &mut values[name.index()];
            if let Some(reg) = value.reg.get()
                && !first.has(RARE)
                && !first.is_tied_or_partial()
            {
                registers.release(value, reg);
                result = reg.into();
            } else if value.is_selected {
                let (reg, found) =
                    place_result(setting, operands, IS_COPY, value, registers).ok_or(Stop::Declined)?;
                (result, progress) = (reg.into(), found);
            }
        } else if IS_COPY
            && let Some(reg) = first.phys()
            && !first.has(RARE)
            && registers.end_fixed(setting.machine, reg)
        {
            // Freed at once, so that the source can take it.
            start = 1;
        }
    }

    let mut next = start;
    while let Some(skipped) = operands[next..].iter().position(|operand| operand.affects_regs()) {
        let index = next + skipped;
        next = index + 1;
        let operand = &operands[index];
        let Some(name) = operand.virt() else {
            if operand.phys().is_none_or(|reg| !registers.ignores(reg, operand.is_def())) {
                progress.0 |= Progress::FIXED;
            }
            continue;
        };
        let value = &mut values[name.index()];
        if operand.has(RARE | OperandFlags::DEF | OperandFlags::UNDEF) || operand.is_tied_or_partial() {
            if !value.is_selected {
                continue;
            }
            let is_tied_elsewhere =
                operand.tied_to(index).is_some_and(|def| def != 0 || operands[0].virt() != Some(name));
            if operand.has(RARE | OperandFlags::DEF | OperandFlags::UNDEF) || is_tied_elsewhere {
                return Err(undo(progress, result, operands, values, registers));
            }
            progress.0 |= if operand.sub_reg().is_some() { Progress::PARTS } else { 0 };
        }
        if let Some(reg) = value.reg.get() {
            assign(&mut operands[index], reg, false);
        } else if value.is_selected {
            let mut suggested = MaybeReg::NONE;
            if IS_COPY {
                suggested = result.get().or(operands[0].phys()).into();
                if progress.has(Progress::PARTS) {
                    suggested = match_parts(setting, suggested, operands, value).into();
                }
            }
            let Some(reg) = registers.take_first(setting.machine, name, value, suggested) else {
                return Err(undo(progress, result, operands, values, registers));
            };
            assign(&mut operands[index], reg, true);
        } else {
            continue;
        }
        progress.0 |= 1 << index;
    }

    if progress.has(Progress::FIXED | Progress::PARTS)
        && !(has_parts(setting, progress, result, operands)
            && settle_fixed(setting, progress, result, operands, registers))
    {
        return Err(undo(progress, result, operands, values, registers));
    }
    let Some((reg, value)) = result.get().zip(operands.first().and_then(|first| first.virt())) else {
        narrow_to_parts(setting, progress, operands);
        return Ok(());
    };
    let is_live = !progress.has(Progress::UNREAD);
    let is_stored = crossings.reach_definition(value, &mut values[value.index()], result, is_live, code);
    assign(&mut operands[0], reg, !is_live && !is_stored);
    let starts_tuple = narrow_to_parts(setting, Progress(progress.0 | 1), operands);
    if is_stored || starts_tuple || setting.reports_definitions {
        return Err(Stop::Defined(Definition { value, reg, is_live, is_stored, starts_tuple }));
    }
    Ok(())
}

/// The register of a result that is tied, partial, or not read from a register further down.
#[inline(never)]
fn place_result(
    setting: &Setting<'_>,
    operands: &[Operand],
    is_copy: bool,
    value: &mut Value,
    registers: &mut Registers,
) -> Option<(PhysReg, Progress)> {
    let result = operands[0];
    if result.has(RARE) || result.tied_to(0).is_some_and(|source| operands[source].virt() != result.virt()) {
        return None;
    }
    let parts = if result.sub_reg().is_some() { Progress::PARTS } else { 0 };
    match value.reg.get() {
        live if result.is_tied() || result.reads() => Some((live?, Progress(parts | Progress::IN_PLACE))),
        Some(reg) => {
            registers.release(value, reg);
            Some((reg, Progress(parts)))
        }
        None => {
            let suggested = if is_copy && parts == 0 { operands[1].phys() } else { None };
            let reg =
                registers.first_available(setting.machine, value, suggested.into(), Registers::is_free)?;
            Some((reg, Progress(parts | Progress::UNREAD)))
        }
    }
}

/// Moves the state past the instruction's own physical registers, unless a value is in their way.
#[inline(always)]
fn settle_fixed(
    setting: &Setting<'_>,
    progress: Progress,
    result: MaybeReg,
    operands: &[Operand],
    registers: &mut Registers,
) -> bool {
    !progress.has(Progress::FIXED) || settle_any_fixed(setting.machine, progress, result, operands, registers)
}

#[inline(never)]
fn settle_any_fixed(
    machine: &Machine,
    progress: Progress,
    result: MaybeReg,
    operands: &[Operand],
    registers: &mut Registers,
) -> bool {
    let (mut defs, mut uses) = (0u64, 0u64);
    for (index, operand) in operands.iter().enumerate() {
        let Some(reg) = operand.phys().filter(|_| !progress.has(1 << index)) else {
            if operand.as_reg_mask().is_some() && registers.holds_any_value() {
                return false;
            }
            continue;
        };
        if !registers.tracks(machine, reg, operand.is_def()) {
            continue;
        }
        if operand.has(RARE | OperandFlags::UNDEF) || registers.holds_value(reg) {
            return false;
        }
        if !operand.is_def() {
            uses |= 1 << index;
        } else if writes_mask(machine, reg)
            || result.get().is_some_and(|it| machine.tables().overlaps(it, reg))
        {
            return false;
        } else {
            defs |= 1 << index;
        }
    }
    let regs = |mut bits: u64| {
        std::iter::from_fn(move || {
            let operand = operands.get(bits.trailing_zeros() as usize)?;
            bits &= bits - 1;
            operand.phys()
        })
    };
    regs(defs).for_each(|reg| registers.unfix(reg));
    regs(uses).for_each(|reg| registers.fix(reg));
    true
}

/// The register for a copy's source that would put the part read where the part written is.
#[inline(never)]
fn match_parts(setting: &Setting<'_>, to: MaybeReg, copy: &[Operand], source: &Value) -> Option<PhysReg> {
    let tables = setting.machine.tables();
    tables.matching_super_reg(tables.sub_reg(to.get()?, copy[0].sub_reg())?, copy[1].sub_reg(), source.class)
}

/// Whether the chosen registers have the parts that their operands name. `general` explains if not.
#[inline(always)]
fn has_parts(setting: &Setting<'_>, progress: Progress, result: MaybeReg, operands: &[Operand]) -> bool {
    #[inline(never)]
    fn look(machine: &Machine, result: MaybeReg, operands: &[Operand]) -> bool {
        operands.iter().enumerate().all(|(index, operand)| {
            let reg = operand.phys().or(result.get().filter(|_| index == 0));
            reg.is_none_or(|reg| machine.tables().sub_reg(reg, operand.sub_reg()).is_some())
        })
    }
    !progress.has(Progress::PARTS) || look(setting.machine, result, operands)
}

/// Turns assigned registers into the parts that their operands name. Says whether the first starts a tuple.
#[inline(always)]
fn narrow_to_parts(setting: &Setting<'_>, progress: Progress, operands: &mut [Operand]) -> bool {
    #[inline(never)]
    fn narrow(machine: &Machine, progress: Progress, operands: &mut [Operand]) -> bool {
        let mut starts_tuple = false;
        for index in progress.assigned(operands) {
            let operand = &mut operands[index];
            let whole = operand.phys().filter(|_| operand.sub_reg().is_some());
            let Some(part) = whole.and_then(|reg| machine.tables().sub_reg(reg, operand.sub_reg())) else {
                continue;
            };
            starts_tuple |= operand.is_undef();
            operand.set_reg(part);
            operand.set_sub_reg(SubRegId::NONE);
            operand.set(OperandFlags::LAST | OperandFlags::UNDEF, false);
        }
        starts_tuple
    }
    progress.has(Progress::PARTS) && narrow(setting.machine, progress, operands)
}

/// Makes sources virtual again, last first, so that a value is released only after all its uses.
#[cold]
#[inline(never)]
fn undo(
    progress: Progress,
    result: MaybeReg,
    operands: &mut [Operand],
    values: &mut [Value],
    registers: &mut Registers,
) -> Stop {
    for index in progress.assigned(operands).rev() {
        let operand = &mut operands[index];
        let Some(reg) = operand.phys() else { continue };
        let Holder::Value(value) = registers.holder_of(values, reg) else {
            unreachable!("a source that was just assigned holds its register");
        };
        if operand.is_kill() {
            registers.release(&mut values[value.index()], reg);
        }
        operand.set_reg(value);
    }
    if let Some((reg, value)) = result.get().zip(operands[0].virt())
        && !progress.has(Progress::UNREAD | Progress::IN_PLACE)
    {
        registers.occupy(value, &mut values[value.index()], reg);
    }
    Stop::Declined
}

/// Whether an allocated copy's two sides are one register.
#[inline(always)]
pub(super) fn is_identity(copy: &[Operand]) -> bool {
    matches!(copy, [def, source, ..] if def.phys().is_some() && def.phys() == source.phys())
}

#[inline(always)]
pub(super) fn assign(operand: &mut Operand, reg: PhysReg, is_last: bool) {
    operand.set_reg(reg);
    operand.set(OperandFlags::RENAMABLE, true);
    operand.set(OperandFlags::LAST, is_last);
}
