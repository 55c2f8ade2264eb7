//! What a description says beyond LLVM's classes: the records of the prelude's `Rules.td`.
//!
//! Each list is in order of definition, and the first entry that applies wins.

mod allocation;
mod assembly;
mod calls;
mod checks;
mod conditions;
mod expansions;
mod frames;
mod moves;
mod rewrites;
mod subtarget;
mod templates;
mod wave;

pub use allocation::{AllocationRules, Budget, Filter, Reserved};
pub use assembly::{AssemblyRules, Method, OperandFormat, Piece, Printed, SymbolFlag};
pub use calls::{Action, CallRule, CallRules, Extends, Test, ValueClass, ValueKind, ValueType};
pub use conditions::{Condition, ConditionId, FrameCondition, Guarded};
pub use expansions::{BranchReach, Expansion, ExpansionRules};
pub use frames::{AddsConstant, FrameRule, FrameRules, PushRule, SlotOffset};
pub use moves::{CopyRule, MoveRules, SpillRule};
pub use rewrites::{MemoryAccess, Rewrite, RewriteKind, RewriteShape};
pub use subtarget::{Architecture, ExecutionMask, Subtarget, SubtargetRules};
pub use templates::{Template, TemplateOperand};
pub use wave::{LaneSpills, WaveRole, WaveRules, WaveTable};

use self::conditions::Conditions;
use super::{ClassId, FixedBitSet, Model, OpcodeId, RegId};
use crate::records::{Record, Records};
use crate::{Diagnostic, Error};

/// The rules of a target.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Every condition, after those that it is made of. The first always holds.
    pub conditions: Vec<Condition>,
    /// From triples, processors and features to subtargets.
    pub subtargets: SubtargetRules,
    /// Which registers may be allocated.
    pub allocation: AllocationRules,
    /// Copies, spills and reloads.
    pub moves: MoveRules,
    /// Other ways to write instructions, sorted by the old opcode.
    pub rewrites: Vec<Guarded<Rewrite>>,
    /// Registers whose implicit use does not prevent rematerialisation.
    pub rematerializes_across: Vec<RegId>,
    /// Lane masks.
    pub waves: WaveRules,
    /// Pseudo-instructions and branches.
    pub expansions: ExpansionRules,
    /// The stack frame.
    pub frames: FrameRules,
    /// Calling conventions.
    pub calls: CallRules,
    /// The text of instructions.
    pub assembly: AssemblyRules,
    /// What is odd about the description but does not stop it.
    pub warnings: Vec<Diagnostic>,
}

impl Rules {
    pub(super) fn derive(model: &Model, records: &Records) -> Result<Self, Error> {
        let mut reader = Reader { model, records, conditions: Conditions::new() };
        let across = reader.each("RematerializesAcross", |reader, rule| reader.regs(rule, "Registers"))?;
        let allocation = AllocationRules::read(&mut reader)?;
        let mut rules = Self {
            subtargets: SubtargetRules::read(&mut reader)?,
            moves: MoveRules::read(&mut reader, &checks::never_allocated(model, &allocation))?,
            allocation,
            rewrites: rewrites::read(&mut reader)?,
            rematerializes_across: across.concat(),
            waves: WaveRules::read(&mut reader)?,
            expansions: ExpansionRules::read(&mut reader)?,
            frames: FrameRules::read(&mut reader)?,
            calls: CallRules::read(&mut reader)?,
            assembly: AssemblyRules::read(&mut reader)?,
            warnings: checks::disjoint_ties(&mut reader)?,
            conditions: Vec::new(),
        };
        checks::classes_can_move(&reader, &rules)?;
        rules.conditions = reader.conditions.into_list();
        Ok(rules)
    }
}

/// Turns the fields of rules into ids.
struct Reader<'a> {
    model: &'a Model,
    records: &'a Records,
    conditions: Conditions,
}

impl<'a> Reader<'a> {
    /// A description that does not include the prelude's rules may use their names for other things.
    fn has_rules(&self) -> bool {
        self.records.class("TargetRule").is_some()
    }

    /// Reads each def of a class, by priority and then in order of definition.
    fn each<T>(
        &mut self,
        class: &str,
        mut read: impl FnMut(&mut Self, Record<'a>) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        let defs = if self.has_rules() { self.records.derived_from(class) } else { Vec::new() };
        let rank = |def: Record<'a>| {
            let priority: i64 = if def.is_a("TargetRule") { def.get("Priority")? } else { 0 };
            Ok((std::cmp::Reverse(priority), def))
        };
        let mut defs = defs.into_iter().map(rank).collect::<Result<Vec<_>, Error>>()?;
        defs.sort_by_key(|&(priority, def)| (priority, def.id()));
        defs.into_iter().map(|(_, def)| read(self, def)).collect()
    }

    /// As [`Self::each`], with each def's condition.
    fn guarded<T>(
        &mut self,
        class: &str,
        mut read: impl FnMut(&mut Self, Record<'a>) -> Result<T, Error>,
    ) -> Result<Vec<Guarded<T>>, Error> {
        self.each(class, |reader, rule| Ok(Guarded { when: reader.when(rule)?, rule: read(reader, rule)? }))
    }

    /// As [`Self::guarded`], for rules that are settled before there is a function.
    fn of_subtarget<T>(
        &mut self,
        class: &str,
        mut read: impl FnMut(&mut Self, Record<'a>) -> Result<T, Error>,
    ) -> Result<Vec<Guarded<T>>, Error> {
        self.guarded(class, |reader, rule| {
            let when = reader.when(rule)?;
            if reader.conditions.asks_about_function(when) {
                return Err(rule.field_error("When", format!("a `{class}` cannot depend on the function")));
            }
            read(reader, rule)
        })
    }

    fn when(&mut self, rule: Record<'a>) -> Result<ConditionId, Error> {
        self.conditions.all_of(self.model, rule.get("When")?)
    }

    fn reg(&self, rule: Record<'a>, field: &str) -> Result<RegId, Error> {
        self.model.reg_of(rule.get(field)?)
    }

    fn regs(&self, rule: Record<'a>, field: &str) -> Result<Vec<RegId>, Error> {
        self.model.register_set(self.records, rule.get(field)?, rule)
    }

    fn class(&self, rule: Record<'a>, field: &str) -> Result<ClassId, Error> {
        self.model.class_of(rule.get(field)?)
    }

    fn classes(&self, rule: Record<'a>, field: &str) -> Result<Vec<ClassId>, Error> {
        rule.get::<Vec<Record>>(field)?.into_iter().map(|class| self.model.class_of(class)).collect()
    }

    fn opcode(&self, rule: Record<'a>, field: &str) -> Result<OpcodeId, Error> {
        self.model.opcode_of(rule.get(field)?)
    }

    fn opcodes(&self, rule: Record<'a>, field: &str) -> Result<Vec<OpcodeId>, Error> {
        rule.get::<Vec<Record>>(field)?.into_iter().map(|opcode| self.model.opcode_of(opcode)).collect()
    }
}

fn units_of(model: &Model, regs: &[RegId]) -> FixedBitSet {
    let mut units = FixedBitSet::with_capacity(model.units.len());
    units.extend(regs.iter().flat_map(|&reg| &model[reg].units).map(|unit| unit.index()));
    units
}

fn has_unit_in(model: &Model, reg: RegId, units: &FixedBitSet) -> bool {
    model[reg].units.iter().any(|unit| units.contains(unit.index()))
}
