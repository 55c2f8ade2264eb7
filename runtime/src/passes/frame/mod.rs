//! `prolog-epilog`: the stack frame.
//!
//! One walk over the code finds the registers to save and the operands that name a stack slot
//! (`survey`). The frame is laid out (`layout`) and each slot becomes a pointer plus an offset. Where
//! that does not fit its instruction, the frame is laid out again with room to free a register, and
//! the address is computed (`addresses`). `prologue` writes the code that builds the frame and takes it down.

mod addresses;
mod emitter;
mod layout;
mod prologue;
mod survey;

use self::layout::Layout;
use self::survey::Survey;
use crate::analysis::LiveUnits;
use crate::ir::{Body, Edits, Inst, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::subtarget::check_system;
use crate::tables::PhysReg;
use crate::tables::rules::FrameRule;
use crate::{Error, Machine, Place};

/// Saves callee-saved registers, lays out the frame, writes the prologue and the epilogues, and
/// replaces stack slots by addresses. [`Frame`](crate::ir::Frame) then has the size and the offsets.
/// A function whose frame has a size already is left as it is.
#[derive(Default)]
pub struct FrameLowering {
    survey: Survey,
    layout: Layout,
    live: Option<LiveUnits>,
    code: Vec<Inst>,
    edits: Edits,
}

/// The rules that apply to the function at hand.
#[derive(Clone, Copy)]
struct Rules<'a> {
    machine: &'a Machine,
    frame: &'static FrameRule,
    stack_pointer: PhysReg,
}

impl Pass for FrameLowering {
    fn name(&self) -> &'static str {
        "prolog-epilog"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_VIRT_REGS, clears: Properties::SSA, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        if body.frame.size.is_some() {
            return Ok(());
        }
        check_system(body)?;
        let machine = &*Machine::of(body);
        let rule = machine.frame_rule();
        self.survey.take(body, rule)?;
        let (Some(frame), Some(stack_pointer)) = (rule, machine.stack_pointer()) else {
            return self.without_rule(body, machine);
        };
        let rules = Rules { machine, frame, stack_pointer };

        self.layout.choose_saves(body, rules, &self.survey)?;
        self.layout.place(body, rules, &self.survey)?;
        let lacking = addresses::plan(body, rules, &self.layout, &mut self.survey)?;
        if lacking > 0 {
            self.layout.add_emergency_slots(body, rules, lacking);
            self.layout.place(body, rules, &self.survey)?;
            addresses::plan(body, rules, &self.layout, &mut self.survey)?;
        }

        let Self { survey, layout, live, code, edits } = self;
        let live = live.get_or_insert_with(|| LiveUnits::new(body.tables()));
        let mut emitter = emitter::Emitter { rules, layout, live, code, may_use_saved: false };
        edits.clear();
        prologue::enclose(body, &mut emitter, survey, edits)?;
        emitter.may_use_saved = true;
        let computed = addresses::resolve(body, &mut emitter, survey, edits)?;
        edits.apply(body);

        body.frame.size = Some(layout.size);
        body.frame.saved.clear();
        body.frame.saved.extend(layout.saves.iter().map(|save| save.reg));
        context.count("prolog-epilog.frame-bytes", layout.size);
        context.count("prolog-epilog.saved-registers", layout.saves.len() as u64);
        context.count("prolog-epilog.computed-addresses", computed);
        Ok(())
    }
}

impl FrameLowering {
    /// A target without a frame can still finish the functions that need none.
    fn without_rule(&self, body: &mut Body, machine: &Machine) -> Result<(), Error> {
        let saves = machine.callee_saved().iter().any(|&reg| self.survey.writes(body, reg));
        if saves || self.survey.makes_calls || !self.survey.accesses.is_empty() {
            let reason =
                format!("it needs a stack frame, but no `FrameRule` of {} applies", body.tables().name());
            return Err(Error::invalid(body, Place::Function, reason));
        }
        body.frame.size = Some(0);
        Ok(())
    }
}
