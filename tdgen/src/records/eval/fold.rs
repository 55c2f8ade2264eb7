//! What operators give once enough of their operands are known.
//!
//! A fold gives `None` where it has to wait, and an error only where waiting cannot help.

use std::cmp::Ordering;
use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::budget::check_length;
use super::fault::fail;
use super::substitute::Stage;
use super::{Evaluator, Result};
use crate::records::store::{Op, Slot, Symbol, TypeId, Val};

/// What `!eq` compares.
#[derive(PartialEq, Eq, Hash)]
enum Comparable {
    Number(i64),
    Text(Symbol),
    Def(Slot),
}

fn arithmetic(op: Op, a: i64, b: i64) -> Result<i64> {
    Ok(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b == 0 => fail!("`!div({a}, 0)` divides by zero"),
        Op::Div if a == i64::MIN && b == -1 => fail!("`!div({a}, -1)` overflows"),
        Op::Div => a / b,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        _ if !(0..64).contains(&b) => {
            fail!("`!{}` cannot shift by {b}: the count is from 0 to 63", op.spelling())
        }
        Op::Shl => a << b,
        Op::Sra => a >> b,
        _ => (a.cast_unsigned() >> b).cast_signed(),
    })
}

impl Evaluator<'_> {
    /// The result of an operator, or the operator itself if it has to wait.
    pub(super) fn apply(&mut self, op: Op, ty: TypeId, operands: &[Val], stage: Stage) -> Result<Val> {
        match self.fold(op, ty, operands, stage)? {
            Some(result) => Ok(result),
            None => self.node(op, ty, operands),
        }
    }

    fn fold(&mut self, op: Op, ty: TypeId, operands: &[Val], stage: Stage) -> Result<Option<Val>> {
        use Op::*;
        let values = &mut self.store.values;
        Ok(match (op, operands) {
            (FieldOf, &[record, name]) => self.fold_field(record, name.symbol(), stage)?,
            (Cast, &[value]) => self.fold_cast(value, ty, stage)?,
            (If, &[test, yes, no]) => values.as_number(test).map(|test| if test != 0 { yes } else { no }),
            (Cond, _) => {
                let base = self.scratch.len();
                self.scratch.extend_from_slice(operands);
                let chosen = self.fold_cond(ty, base)?;
                self.scratch.truncate(base);
                chosen
            }
            (Eq | Ne, &[a, b]) => self.compare(op, a, b).map(Val::bit),
            (Lt | Le | Gt | Ge, &[a, b]) => {
                self.spend(a.as_text().map_or(0, |text| self.store.symbols[text].len() / 64))?;
                self.compare(op, a, b).map(Val::bit)
            }
            (Not, &[value]) => values.as_number(value).map(|number| Val::index(usize::from(number == 0))),
            (Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl, &[a, b]) => {
                let (Some(a), Some(b)) = (values.as_number(a), values.as_number(b)) else { return Ok(None) };
                Some(values.int(arithmetic(op, a, b)?))
            }
            (LogTwo, &[value]) => match values.as_number(value) {
                Some(number @ ..=0) => {
                    fail!("`!logtwo({number})` has no value: the operand must be positive")
                }
                number => number.map(|number| Val::index(number.ilog2() as usize)),
            },
            (Initialized, &[value]) => {
                (!value.is_pending()).then(|| Val::index((value != Val::UNSET).into()))
            }
            (Size, &[value]) => self.size_of(value).map(Val::index),
            (Empty, &[value]) => self.size_of(value).map(|size| Val::index((size == 0).into())),
            (IsA, &[value, wanted]) => self.is_a(value, TypeId::from(wanted)).map(|is| Val::index(is.into())),
            (Exists, &[name, wanted]) => {
                let found = name.as_text().map(|name| self.def_named(name, stage));
                found.filter(|def| def.is_some() || matches!(stage, Stage::Final(_))).map(|def| {
                    Val::index(def.is_some_and(|def| self.is_a(def, wanted.into()) == Some(true)).into())
                })
            }
            (Instances, &[pattern]) if stage != Stage::InRecord => self.fold_instances(ty, pattern)?,
            (Range, &[start, end, step]) => match [start, end, step].map(|it| values.as_int(it)) {
                [Some(_), Some(_), Some(0)] => fail!("the step of `!range` cannot be 0"),
                [Some(start), Some(end), Some(step)] => Some(self.int_list(start, end.into(), step)?),
                _ => None,
            },
            (Through, &[first, last]) => match (values.as_int(first), values.as_int(last)) {
                (Some(first), Some(last)) => {
                    let step = if first <= last { 1 } else { -1 };
                    Some(self.int_list(first, i128::from(last) + i128::from(step), step)?)
                }
                _ => None,
            },
            (ListSplat, &[value, count]) => {
                match (self.store.type_of(value), self.store.values.as_int(count)) {
                    (Some(_), Some(count @ ..0)) => {
                        fail!("`!listsplat` cannot make a list of {count} elements")
                    }
                    (Some(element), Some(count)) => {
                        let (base, ty) = (self.scratch.len(), self.list_type(element)?);
                        self.scratch.resize(base + check_length(count)?, value);
                        Some(self.list_from_scratch(ty, base)?)
                    }
                    _ => None,
                }
            }
            (Foreach, &[name, dag, body]) if values.op(dag) == Some(Dag) => {
                Some(self.map_dag(name.symbol(), dag, body, stage)?)
            }
            (Foreach | Filter | Foldl, _) => self.fold_iteration(op, ty, operands, stage)?,
            (Head | Tail | Element | Slice | ListConcat | ListRemove | ListFlatten, _) => {
                self.fold_list(op, operands)?
            }
            (
                Con | MakeDag | GetDagOperator | GetDagOpName | GetDagArg | GetDagName | SetDagOperator
                | SetDagOpName | SetDagArg | SetDagName,
                _,
            ) => self.fold_dag(op, ty, operands)?,
            _ => self.fold_string(op, ty, operands)?,
        })
    }

    /// Folds the tests and arms on the scratch stack from `base` on.
    pub(super) fn fold_cond(&mut self, ty: TypeId, base: usize) -> Result<Option<Val>> {
        for position in (base..self.scratch.len()).step_by(2) {
            let arm = self.scratch[position + 1];
            match self.store.values.as_number(self.scratch[position]) {
                None => return Ok(None),
                Some(0) => {}
                Some(_) => {
                    let converted = match self.convert(arm, ty)? {
                        None => self.cast(arm, ty)?,
                        converted => converted,
                    };
                    return converted.map(Some).ok_or_else(|| self.expected_type(ty, arm));
                }
            }
        }
        fail!("no condition of this `!cond` holds")
    }

    fn fold_field(&mut self, record: Val, name: Symbol, stage: Stage) -> Result<Option<Val>> {
        let Some(slot) = record.as_def() else { return Ok(None) };
        if stage == Stage::Final(Some(slot)) {
            let (def, name) = (self.store.name(slot), &self.store.symbols[name]);
            fail!("`{def}` cannot read its own field as `{def}.{name}`; write `{name}` alone");
        }
        match self.store.field(slot, name) {
            Some(value) => Ok((!value.is_pending()).then_some(value)),
            None => {
                let known = self.store.fields(slot).0.iter().map(|field| field.name);
                Err(self.unknown_field(self.store.name(slot), name, known))
            }
        }
    }

    fn def_named(&self, name: Symbol, stage: Stage) -> Option<Val> {
        let own = || match stage {
            Stage::Final(own) => own.filter(|&own| self.store.record(own).name == name),
            _ => None,
        };
        self.store.defs.get(name).or_else(own).map(Val::def)
    }

    fn fold_cast(&mut self, value: Val, to: TypeId, stage: Stage) -> Result<Option<Val>> {
        if to == TypeId::STRING {
            if let Some(def) = value.as_def() {
                return Ok(Some(Val::string(self.store.record(def).name)));
            }
            if let Some(number) = self.store.values.as_number(value) {
                return self.string(|_, text| text.write_str(itoa::Buffer::new().format(number))).map(Some);
            }
        } else if let Some(name) = value.as_text().filter(|_| self.store.types.is_record(to)) {
            return match self.def_named(name, stage) {
                Some(def) if self.is_a(def, to) == Some(true) => Ok(Some(def)),
                Some(def) => fail!("cannot cast {} to `{}`", self.describe(def), self.store.type_name(to)),
                None if matches!(stage, Stage::Final(_)) => Err(self.unknown_def(name)),
                None => Ok(None),
            };
        }
        self.convert(value, to)
    }

    fn is_a(&self, value: Val, wanted: TypeId) -> Option<bool> {
        let ty = self.store.type_of(value)?;
        if self.store.is_convertible(ty, wanted) {
            return Some(true);
        }
        // A record that is not known yet may turn out to have more classes than its type.
        (!value.is_pending() || !self.store.types.is_record(wanted)).then_some(false)
    }

    fn comparable(&self, value: Val) -> Option<Comparable> {
        (value.as_def().map(Comparable::Def))
            .or_else(|| value.as_text().map(Comparable::Text))
            .or_else(|| self.store.values.as_number(value).map(Comparable::Number))
    }

    fn compare(&self, op: Op, a: Val, b: Val) -> Option<bool> {
        let order = match (self.comparable(a)?, self.comparable(b)?) {
            (Comparable::Number(a), Comparable::Number(b)) => a.cmp(&b),
            (Comparable::Text(a), Comparable::Text(b)) if matches!(op, Op::Eq | Op::Ne) => a.0.cmp(&b.0),
            (Comparable::Text(a), Comparable::Text(b)) => self.store.symbols[a].cmp(&self.store.symbols[b]),
            (Comparable::Def(a), Comparable::Def(b)) if matches!(op, Op::Eq | Op::Ne) => a.cmp(&b),
            _ => return None,
        };
        Some(match op {
            Op::Eq => order == Ordering::Equal,
            Op::Ne => order != Ordering::Equal,
            Op::Lt => order == Ordering::Less,
            Op::Le => order != Ordering::Greater,
            Op::Gt => order == Ordering::Greater,
            _ => order != Ordering::Less,
        })
    }

    fn size_of(&self, value: Val) -> Option<usize> {
        let values = &self.store.values;
        match values.op(value) {
            Some(Op::List) => Some(values.operands(value).len()),
            Some(Op::Dag) => Some(values.operands(value).len() / 2 - 1),
            _ => value.as_text().map(|text| self.store.symbols[text].len()),
        }
    }

    pub(super) fn list_from_scratch(&mut self, ty: TypeId, base: usize) -> Result<Val> {
        check_length(self.scratch.len() - base)?;
        self.node_from_scratch(Op::List, ty, base)
    }

    /// The ints from `start` up or down to `end`, which is left out.
    fn int_list(&mut self, start: i64, end: i128, step: i64) -> Result<Val> {
        let distance = (end - i128::from(start)) * i128::from(step.signum());
        let count = check_length(distance.max(0).unsigned_abs().div_ceil(step.unsigned_abs().into()))?;
        let base = self.scratch.len();
        let ints = (0..count as i64).map(|index| start.wrapping_add(index.wrapping_mul(step)));
        self.scratch.extend(ints.map(|int| self.store.values.int(int)));
        self.list_from_scratch(TypeId::INT_LIST, base)
    }

    fn fold_list(&mut self, op: Op, operands: &[Val]) -> Result<Option<Val>> {
        let values = &self.store.values;
        let Some(items) = values.operands_if(Op::List, operands[0]) else { return Ok(None) };
        let other = operands.get(1).and_then(|&other| values.operands_if(Op::List, other));
        let item_at = |index: Val| items.get(usize::try_from(values.as_int(index)?).ok()?).copied();
        let (base, mut ty) = (self.scratch.len(), values.ty(operands[0]));
        match (op, other) {
            (Op::Head | Op::Tail, _) if items.is_empty() => fail!("`!{}` of an empty list", op.spelling()),
            (Op::Head, _) => return Ok(Some(items[0])),
            (Op::Tail, _) => self.scratch.extend_from_slice(&items[1..]),
            // An index out of range may be in an arm that is never chosen, so it waits.
            (Op::Element, _) => return Ok(item_at(operands[1])),
            (Op::Slice, Some(indices)) if indices.iter().all(|&index| item_at(index).is_some()) => {
                self.scratch.extend(indices.iter().filter_map(|&index| item_at(index)));
            }
            (Op::ListConcat, Some(more)) => self.scratch.extend(items.iter().chain(more)),
            (Op::ListRemove, Some(removed)) => {
                let unwanted: FxHashSet<_> = removed.iter().filter_map(|&it| self.comparable(it)).collect();
                let is_kept = |&&item: &&Val| self.comparable(item).is_none_or(|it| !unwanted.contains(&it));
                let kept: Vec<Val> = items.iter().filter(is_kept).copied().collect();
                self.scratch.extend(kept);
                self.spend(4 * (items.len() + removed.len()))?;
            }
            (Op::ListFlatten, _) => {
                let types = &self.store.types;
                let Some(inner) = types.element(ty).filter(|&inner| types.element(inner).is_some()) else {
                    return Ok(Some(operands[0]));
                };
                if items.iter().any(|&item| values.op(item) != Some(Op::List)) {
                    return Ok(None);
                }
                ty = inner;
                self.scratch.extend(items.iter().flat_map(|&item| values.operands(item)));
                self.spend(items.len())?;
            }
            _ => return Ok(None),
        }
        self.list_from_scratch(ty, base).map(Some)
    }

    fn fold_iteration(&mut self, op: Op, ty: TypeId, operands: &[Val], stage: Stage) -> Result<Option<Val>> {
        if self.store.values.op(operands[1]) != Some(Op::List) {
            return Ok(None);
        }
        let positions = self.store.values.node(operands[1]).operand_positions();
        if let &[mut total, _, total_name, item_name, body] = operands {
            for position in positions {
                let item = self.store.values.operand_at(position);
                total = self.apply_body(
                    body,
                    &[(total_name.symbol(), total), (item_name.symbol(), item)],
                    stage,
                )?;
            }
            return Ok(Some(total));
        }
        let base = self.scratch.len();
        for position in positions {
            let item = self.store.values.operand_at(position);
            let result = self.apply_body(operands[2], &[(operands[0].symbol(), item)], stage)?;
            match (op, self.store.values.as_number(result)) {
                (Op::Foreach, _) => self.scratch.push(result),
                (_, Some(0)) => {}
                (_, Some(_)) => self.scratch.push(item),
                (_, None) => {
                    self.scratch.truncate(base);
                    return Ok(None);
                }
            }
        }
        self.list_from_scratch(ty, base).map(Some)
    }
}
