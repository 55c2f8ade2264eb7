//! Substitution: giving variables their values, and folding what that makes constant.
//!
//! Two things make it cheap. Each node has a mask of the substitutions that could change it, so most
//! are never entered; and each remembers what the current substitution made of it, so none is
//! entered twice.

use std::ops::Range;

use super::fault::fail;
use super::{Arms, Evaluator, Result};
use crate::limits;
use crate::records::store::{LayoutId, Mask, Op, Slot, Symbol, TypeId, Val, Values};

/// Any substitution changes it.
const RESTLESS: Mask = 1 << 0;
/// Completing a def may change it.
const WAITS_FOR_COMPLETION: Mask = 1 << 1;
/// The arguments of one class or multiclass are always substituted together, so they share a bit.
const TEMPLATE_BITS: Range<u32> = 2..14;
/// Fields and the variables of loops and operators.
const NAME_BITS: Range<u32> = 14..32;

pub(super) fn mask_of_template(serial: u32) -> Mask {
    1 << (TEMPLATE_BITS.start + serial % (TEMPLATE_BITS.end - TEMPLATE_BITS.start))
}

pub(super) fn mask_of_name(name: Symbol) -> Mask {
    1 << (NAME_BITS.start + name.0 % (NAME_BITS.end - NAME_BITS.start))
}

/// How near a value is to its last chance of being worked out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Outside,
    InRecord,
    /// No later def can help. The def being completed, if any, can now be named.
    Final(Option<Slot>),
}

/// One substitution, or its form within a part of a value.
#[derive(Clone, Copy)]
pub(super) struct Pass<'p> {
    source: Source,
    mask: Mask,
    /// Marks the memos that this pass left.
    stamp: u32,
    stage: Stage,
    /// The pass that this one narrows, and the variables that it leaves alone.
    outer: Option<(&'p Pass<'p>, [Symbol; 2])>,
}

#[derive(Clone, Copy)]
enum Source {
    /// A range of [`Substitutions::bindings`].
    Bindings { start: usize, end: usize },
    /// The fields of a def, whose [`Substitutions::fields`] start at `progress`. An anonymous def
    /// whose name was taken has `renamed` it.
    Fields { layout: LayoutId, first_value: usize, progress: usize, renamed: Option<(Val, Val)> },
}

/// A variable's value may mention the others, so it too is substituted, when first asked for.
#[derive(Clone, Copy)]
enum Progress {
    Untouched,
    Underway,
    Done(Val),
}

#[derive(Default)]
pub(super) struct Substitutions {
    bindings: Vec<(Symbol, Val, Progress)>,
    fields: Vec<Progress>,
    stamp: u32,
    /// How often a variable was met within its own value. What was made of it there is not memoised.
    cycles: u32,
    /// How many arms of undecided `!if`s and `!cond`s are being substituted.
    pub undecided_arms: usize,
}

impl Stage {
    /// The stage within the arguments of an instance, or the body of an operator that has a variable.
    pub fn nested(self) -> Stage {
        match self {
            Stage::Final(Some(_)) => Stage::InRecord,
            Stage::Final(None) => Stage::Outside,
            stage => stage,
        }
    }
}

impl Substitutions {
    fn next_stamp(&mut self) -> u32 {
        self.stamp += 1;
        self.stamp
    }
}

/// The bits of a node's mask that do not come from its operands.
fn own_mask(values: &Values, op: Op, operands: &[Val], arms: Arms) -> Mask {
    let is_restless = match op {
        Op::Cast | Op::Exists | Op::Instances | Op::AnonymousName => return WAITS_FOR_COMPLETION,
        Op::And | Op::Or => short_circuit(values, op, operands[0]).is_some(),
        Op::Bits => operands.iter().any(|&bit| bit.is_pending() && !values.is_own_bit(bit)),
        Op::Instance => arms == Arms::Lazy,
        _ => false,
    };
    if is_restless { RESTLESS } else { 0 }
}

/// The result of an `!and` or `!or` whose first operand settles it.
fn short_circuit(values: &Values, op: Op, first: Val) -> Option<i64> {
    values.as_number(first).filter(|&number| number == if op == Op::And { 0 } else { -1 })
}

impl Evaluator<'_> {
    /// The node with these parts, unfolded.
    pub(super) fn node(&mut self, op: Op, ty: TypeId, operands: &[Val]) -> Result<Val> {
        let value = self
            .store
            .values
            .intern(&self.store.symbols, op, ty, operands, |it| own_mask(it, op, operands, self.arms));
        self.check_node(value)
    }

    /// The same for the operands on the scratch stack from `base` on, which it pops.
    pub(super) fn node_from_scratch(&mut self, op: Op, ty: TypeId, base: usize) -> Result<Val> {
        let operands = &self.scratch[base..];
        let value = self
            .store
            .values
            .intern(&self.store.symbols, op, ty, operands, |it| own_mask(it, op, operands, self.arms));
        self.spend(operands.len())?;
        self.scratch.truncate(base);
        self.check_node(value)
    }

    pub(super) fn variable(&mut self, name: Symbol, ty: TypeId, mask: Mask) -> Result<Val> {
        Ok(self.store.values.intern(&self.store.symbols, Op::Variable, ty, &[Val::string(name)], |_| mask))
    }

    /// Runs `work` with a pass that gives each variable its value. The last binding of a variable counts.
    pub(super) fn with_bindings<T>(
        &mut self,
        bindings: &[(Symbol, Val)],
        mask: Mask,
        stage: Stage,
        work: impl FnOnce(&mut Self, &Pass<'_>) -> Result<T>,
    ) -> Result<T> {
        self.spend(bindings.len() / 4)?;
        let all = &mut self.substitutions;
        let start = all.bindings.len();
        all.bindings.extend(bindings.iter().map(|&(variable, value)| {
            let may_change = value.is_pending() && bindings.len() > 1;
            (variable, value, if may_change { Progress::Untouched } else { Progress::Done(value) })
        }));
        let mask = mask | RESTLESS | if matches!(stage, Stage::Final(_)) { WAITS_FOR_COMPLETION } else { 0 };
        let source = Source::Bindings { start, end: all.bindings.len() };
        let pass = Pass { source, mask, stamp: all.next_stamp(), stage, outer: None };
        let result = work(self, &pass);
        self.substitutions.bindings.truncate(start);
        result
    }

    /// Runs `work` with the pass that completes the def in `slot`.
    pub(super) fn with_fields<T>(
        &mut self,
        slot: Slot,
        renamed: Option<(Val, Val)>,
        work: impl FnOnce(&mut Self, &Pass<'_>) -> Result<T>,
    ) -> Result<T> {
        let record = self.store.record(slot);
        let all = &mut self.substitutions;
        let (layout, first_value, progress) = (record.layout, record.first_value as usize, all.fields.len());
        all.fields.resize(progress + self.store.layouts.fields(layout).len(), Progress::Untouched);
        let source = Source::Fields { layout, first_value, progress, renamed };
        let stage = Stage::Final(Some(slot));
        let pass = Pass { source, mask: Mask::MAX, stamp: all.next_stamp(), stage, outer: None };
        let result = work(self, &pass);
        self.substitutions.fields.truncate(progress);
        result
    }

    /// `body` with the variables of an operator such as `!foreach` given their values.
    pub(super) fn apply_body(&mut self, body: Val, bindings: &[(Symbol, Val)], stage: Stage) -> Result<Val> {
        let mask = bindings.iter().fold(0, |mask, &(name, _)| mask | mask_of_name(name));
        self.spend(2)?;
        self.with_bindings(bindings, mask, stage.nested(), |this, pass| this.substitute(body, pass))
    }

    #[inline]
    pub(super) fn substitute(&mut self, value: Val, pass: &Pass<'_>) -> Result<Val> {
        if !value.is_pending() {
            return Ok(value);
        }
        let node = self.store.values.node(value);
        if node.mask & pass.mask == 0 {
            Ok(value)
        } else if node.memo.0 == pass.stamp {
            Ok(node.memo.1)
        } else {
            self.visit(value, pass)
        }
    }

    fn visit(&mut self, value: Val, pass: &Pass<'_>) -> Result<Val> {
        if self.budget.depth >= limits::EVALUATION_DEPTH {
            fail!("evaluation nests more than {} deep", limits::EVALUATION_DEPTH);
        }
        self.budget.depth += 1;
        let cycles = self.substitutions.cycles;
        let node = self.store.values.node(value);
        let (op, ty, positions) = (node.op, node.ty, node.operand_positions());
        self.spend(positions.len())?;
        let first = self.store.values.operand_at(positions.start);
        let result = match op {
            Op::Variable => self.value_of(first.symbol(), pass)?.unwrap_or(value),
            Op::AnonymousName => self.anonymous_name_in(value, pass),
            Op::Bits => self.visit_bits(value, ty, positions, pass)?,
            Op::List | Op::Dag => self.visit_collection(value, op, ty, positions, pass)?,
            Op::Instance => self.visit_instance(value, ty, positions, pass)?,
            Op::Cond => self.visit_cond(value, ty, positions, pass)?,
            Op::BitOf => match self.substitute(first, pass)? {
                whole if whole == first => value,
                whole => self.bit_of(whole, self.store.values.operand_at(positions.start + 1).payload())?,
            },
            _ => self.visit_operator(value, op, ty, positions, pass)?,
        };
        self.budget.depth -= 1;
        // An instance that was put off in an undecided arm may also be needed outside it.
        let was_put_off = self.arms == Arms::Lazy && self.substitutions.undecided_arms > 0;
        if cycles == self.substitutions.cycles && !was_put_off {
            self.store.values.remember(value, pass.stamp, result);
        }
        Ok(result)
    }

    fn value_of(&mut self, variable: Symbol, mut pass: &Pass<'_>) -> Result<Option<Val>> {
        while let Some((outer, hidden)) = pass.outer {
            if hidden.contains(&variable) {
                return Ok(None);
            }
            pass = outer;
            self.spend(1)?;
        }
        let (value, index) = match pass.source {
            Source::Bindings { start, end } => {
                self.spend((end - start) / 16)?;
                let bindings = &self.substitutions.bindings[start..end];
                let Some(index) = bindings.iter().rposition(|it| it.0 == variable) else { return Ok(None) };
                (bindings[index].1, start + index)
            }
            Source::Fields { layout, first_value, progress, .. } => {
                let Some(index) = self.store.layouts.find(layout, variable) else { return Ok(None) };
                (self.store.field_values[first_value + index], progress + index)
            }
        };
        match *self.progress(pass.source, index) {
            Progress::Done(value) => Ok(Some(value)),
            Progress::Underway => {
                self.substitutions.cycles += 1;
                Ok(None)
            }
            // A field that is not set stays a variable: that is how an encoding names an operand.
            Progress::Untouched if !value.is_pending() => Ok((value != Val::UNSET).then_some(value)),
            Progress::Untouched => {
                *self.progress(pass.source, index) = Progress::Underway;
                let value = self.substitute(value, pass)?;
                *self.progress(pass.source, index) = Progress::Done(value);
                Ok(Some(value))
            }
        }
    }

    fn progress(&mut self, source: Source, index: usize) -> &mut Progress {
        match source {
            Source::Bindings { .. } => &mut self.substitutions.bindings[index].2,
            Source::Fields { .. } => &mut self.substitutions.fields[index],
        }
    }

    fn anonymous_name_in(&mut self, name: Val, pass: &Pass<'_>) -> Val {
        match (pass.source, pass.stage) {
            (Source::Fields { renamed: Some((old, new)), .. }, _) if old == name => new,
            (_, Stage::Final(_)) => self.spell_anonymous(self.store.values.operands(name)[0].payload()),
            _ => name,
        }
    }

    fn narrowed<'p>(&mut self, pass: &'p Pass<'p>, hidden: [Symbol; 2], stage: Stage) -> Pass<'p> {
        Pass { stamp: self.substitutions.next_stamp(), stage, outer: Some((pass, hidden)), ..*pass }
    }

    /// Pushes the substituted operands on the scratch stack. Returns whether any changed.
    #[inline]
    fn push_substituted(&mut self, positions: Range<usize>, pass: &Pass<'_>) -> Result<bool> {
        let mut changed = false;
        for position in positions {
            let old = self.store.values.operand_at(position);
            let new = self.substitute(old, pass)?;
            changed |= new != old;
            self.scratch.push(new);
        }
        Ok(changed)
    }

    /// The node on the scratch stack if it `changed`, or else `value`.
    fn rebuilt(&mut self, value: Val, changed: bool, op: Op, ty: TypeId, base: usize) -> Result<Val> {
        if changed {
            return self.node_from_scratch(op, ty, base);
        }
        self.scratch.truncate(base);
        Ok(value)
    }

    fn visit_bits(
        &mut self,
        value: Val,
        ty: TypeId,
        positions: Range<usize>,
        pass: &Pass<'_>,
    ) -> Result<Val> {
        let keeps_variables = matches!(pass.source, Source::Fields { .. }) && pass.outer.is_none();
        let (base, mut changed) = (self.scratch.len(), false);
        let (mut old_whole, mut new_whole) = (Val::UNSET, Val::UNSET);
        for position in positions {
            let old = self.store.values.operand_at(position);
            let mut new = old;
            if old.is_pending() {
                new = if let Some(&[whole, index]) = self.store.values.operands_if(Op::BitOf, old) {
                    if whole != old_whole {
                        (old_whole, new_whole) = (whole, self.substitute(whole, pass)?);
                    }
                    if new_whole == whole { old } else { self.bit_of(new_whole, index.payload())? }
                } else {
                    let bit = self.substitute(old, pass)?;
                    self.bit_of(bit, 0)?
                };
                if keeps_variables && new == Val::UNSET {
                    new = old;
                }
                changed |= new != old;
            }
            self.scratch.push(new);
        }
        self.rebuilt(value, changed, Op::Bits, ty, base)
    }

    fn visit_collection(
        &mut self,
        value: Val,
        op: Op,
        ty: TypeId,
        positions: Range<usize>,
        pass: &Pass<'_>,
    ) -> Result<Val> {
        let base = self.scratch.len();
        if op == Op::List {
            let changed = self.push_substituted(positions, pass)?;
            return self.rebuilt(value, changed, op, ty, base);
        }
        // A dag's operator comes after its arguments.
        let operator = self.store.values.operand_at(positions.start);
        self.scratch.push(operator);
        let changed = self.push_substituted(positions.start + 1..positions.end, pass)?;
        self.scratch[base] = self.substitute(operator, pass)?;
        self.rebuilt(value, changed || self.scratch[base] != operator, op, ty, base)
    }

    fn visit_instance(
        &mut self,
        value: Val,
        ty: TypeId,
        positions: Range<usize>,
        pass: &Pass<'_>,
    ) -> Result<Val> {
        let base = self.scratch.len();
        let changed = if pass.stage == pass.stage.nested() {
            self.push_substituted(positions, pass)?
        } else {
            let inner = self.narrowed(pass, [Symbol::EMPTY; 2], pass.stage.nested());
            self.push_substituted(positions, &inner)?
        };
        let instance = self.rebuilt(value, changed, Op::Instance, ty, base)?;
        if self.arms == Arms::Eager && !changed {
            return Ok(value);
        }
        self.instantiate_if_closed(instance, self.instances[&value].site)
    }

    fn visit_cond(
        &mut self,
        value: Val,
        ty: TypeId,
        positions: Range<usize>,
        pass: &Pass<'_>,
    ) -> Result<Val> {
        if self.arms == Arms::Lazy {
            for position in positions.clone().step_by(2) {
                let test = self.substitute(self.store.values.operand_at(position), pass)?;
                match self.store.values.as_number(test) {
                    None => break,
                    Some(0) => {}
                    Some(_) => {
                        let arm = self.substitute(self.store.values.operand_at(position + 1), pass)?;
                        return self.apply(Op::Cond, ty, &[test, arm], pass.stage);
                    }
                }
            }
        }
        let (base, mut changed) = (self.scratch.len(), false);
        for position in positions.step_by(2) {
            changed |= self.push_substituted(position..position + 1, pass)?;
            self.substitutions.undecided_arms += 1;
            changed |= self.push_substituted(position + 1..position + 2, pass)?;
            self.substitutions.undecided_arms -= 1;
        }
        if changed && let Some(chosen) = self.fold_cond(ty, base)? {
            self.scratch.truncate(base);
            return Ok(chosen);
        }
        self.rebuilt(value, changed, Op::Cond, ty, base)
    }

    fn visit_operator(
        &mut self,
        value: Val,
        op: Op,
        ty: TypeId,
        positions: Range<usize>,
        pass: &Pass<'_>,
    ) -> Result<Val> {
        let count = positions.len();
        let mut old = [Val::UNSET; 5];
        for (operand, position) in old.iter_mut().zip(positions) {
            *operand = self.store.values.operand_at(position);
        }
        let mut new = old;
        new[0] = self.substitute(old[0], pass)?;
        match op {
            Op::If => {
                if let Some(test) = self.store.values.as_number(new[0]) {
                    return self.substitute(old[if test != 0 { 1 } else { 2 }], pass);
                }
                self.substitutions.undecided_arms += 1;
                new[1] = self.substitute(old[1], pass)?;
                new[2] = self.substitute(old[2], pass)?;
                self.substitutions.undecided_arms -= 1;
            }
            Op::And | Op::Or if let Some(result) = short_circuit(&self.store.values, op, new[0]) => {
                return Ok(self.store.values.int(result));
            }
            Op::Foreach | Op::Filter | Op::Foldl => {
                new[1] = self.substitute(old[1], pass)?;
                let hidden = if op == Op::Foldl { [old[2], old[3]] } else { [old[0]; 2] };
                let inner = self.narrowed(pass, hidden.map(Val::symbol), pass.stage);
                new[count - 1] = self.substitute(old[count - 1], &inner)?;
            }
            _ => {
                for index in 1..count {
                    new[index] = self.substitute(old[index], pass)?;
                }
            }
        }
        let has_last_chance =
            matches!(pass.stage, Stage::Final(_)) && matches!(op, Op::Cast | Op::Exists | Op::Instances);
        if new != old || has_last_chance { self.apply(op, ty, &new[..count], pass.stage) } else { Ok(value) }
    }

    /// Whether `value` has a free variable for which `matches` holds. An anonymous name counts as one.
    pub(super) fn mentions(&mut self, value: Val, matches: &impl Fn(Val) -> bool) -> Result<bool> {
        self.mentions_unbound(value, matches, &mut Vec::new())
    }

    fn mentions_unbound(
        &mut self,
        value: Val,
        matches: &impl Fn(Val) -> bool,
        bound: &mut Vec<Val>,
    ) -> Result<bool> {
        if self.store.values.mask(value) == 0 {
            return Ok(false);
        }
        let node = self.store.values.node(value);
        let (op, positions) = (node.op, node.operand_positions());
        self.spend(positions.len())?;
        let operands = self.store.values.operands(value);
        let binds = match op {
            Op::Variable | Op::AnonymousName => {
                return Ok(!bound.contains(&operands[0]) && matches(operands[0]));
            }
            Op::And | Op::Or if short_circuit(&self.store.values, op, operands[0]).is_some() => {
                return Ok(false);
            }
            Op::Foreach | Op::Filter => [operands[0]; 2],
            Op::Foldl => [operands[2], operands[3]],
            _ => [Val::UNSET; 2],
        };
        let outside = bound.len();
        let mut found = false;
        for position in positions.clone() {
            if position + 1 == positions.end && binds[0] != Val::UNSET {
                bound.extend(binds);
            }
            found = self.mentions_unbound(self.store.values.operand_at(position), matches, bound)?;
            if found {
                break;
            }
        }
        bound.truncate(outside);
        Ok(found)
    }
}
