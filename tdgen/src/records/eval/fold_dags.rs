//! The operators on dags.

use super::budget::check_size;
use super::fault::fail;
use super::substitute::Stage;
use super::{Evaluator, Result};
use crate::limits;
use crate::records::store::{Op, Symbol, TypeId, Val};

/// Where a dag's node holds its operator, the operator's name, and its first argument.
const OPERATOR: usize = 0;
const OPERATOR_NAME: usize = 1;
const ARGUMENTS: usize = 2;

/// A string as the name of an operator or argument, or `?` for none.
fn as_name(value: Val) -> Option<Val> {
    (value == Val::UNSET || value.as_text().is_some()).then_some(value)
}

impl Evaluator<'_> {
    pub(super) fn dag_from_scratch(&mut self, base: usize) -> Result<Val> {
        check_size("dag", (self.scratch.len() - base) / 2 - 1, limits::LIST_LENGTH, "arguments")?;
        self.node_from_scratch(Op::Dag, TypeId::DAG, base)
    }

    pub(super) fn fold_dag(&mut self, op: Op, ty: TypeId, operands: &[Val]) -> Result<Option<Val>> {
        if let (Op::MakeDag, &[operator, arguments, names]) = (op, operands) {
            return self.make_dag(operator, arguments, names);
        }
        if operands.get(1).is_some_and(|key| key.as_text().is_some()) {
            self.spend(self.store.values.operands_if(Op::Dag, operands[0]).map_or(0, <[Val]>::len) / 4)?;
        }
        let Some(parts) = self.store.values.operands_if(Op::Dag, operands[0]) else { return Ok(None) };
        let (position, replacement) = match (op, &operands[1..]) {
            (Op::Con, &[other]) => return self.join_dags(operands[0], other),
            (Op::GetDagOpName, _) => return Ok(Some(parts[OPERATOR_NAME])),
            (Op::GetDagOperator, _) => {
                return match self.store.type_of(parts[OPERATOR]) {
                    Some(found) if !self.store.is_subtype(found, ty) => {
                        Err(self
                            .expected(&format!("a `{}` operator", self.store.type_name(ty)), parts[OPERATOR]))
                    }
                    _ => Ok(Some(parts[OPERATOR])),
                };
            }
            (Op::SetDagOperator, &[operator]) if operator.as_def().is_some() => (OPERATOR, operator),
            (Op::SetDagOpName, &[name]) if name.as_text().is_some() => (OPERATOR_NAME, name),
            (Op::SetDagOperator | Op::SetDagOpName, _) => return Ok(None),
            (_, rest) => {
                let Some(position) = self.argument_position(op, parts, rest[0])? else { return Ok(None) };
                match op {
                    Op::GetDagName => return Ok(Some(parts[position + 1])),
                    Op::GetDagArg => {
                        let argument = parts[position];
                        let fits =
                            self.store.type_of(argument).is_none_or(|it| self.store.is_convertible(it, ty));
                        return Ok(Some(if fits { argument } else { Val::UNSET }));
                    }
                    Op::SetDagArg => (position, rest[1]),
                    // As in llvm-tblgen, this does not wait for the name: one that is not known is none.
                    _ => (position + 1, as_name(rest[1]).unwrap_or(Val::UNSET)),
                }
            }
        };
        let base = self.scratch.len();
        self.scratch.extend_from_slice(parts);
        self.scratch[base + position] = replacement;
        if op == Op::SetDagOperator {
            self.scratch[base + OPERATOR_NAME] = Val::UNSET;
        }
        self.dag_from_scratch(base).map(Some)
    }

    /// Where in `parts` the argument with this index or name is, once the key is known.
    fn argument_position(&self, op: Op, parts: &[Val], key: Val) -> Result<Option<usize>> {
        let mut names = parts[ARGUMENTS..].chunks_exact(2).map(|pair| pair[1].as_text());
        let count = names.len();
        let index = match (self.store.values.as_int(key), key.as_text()) {
            (Some(index), _) => usize::try_from(index).ok().filter(|&index| index < count),
            (_, Some(name)) => names.position(|known| known == Some(name)),
            _ => return Ok(None),
        };
        match index {
            Some(index) => Ok(Some(ARGUMENTS + 2 * index)),
            None => {
                fail!(
                    "`!{}` finds no argument {} among the dag's {count}",
                    op.spelling(),
                    self.store.brief(key)
                )
            }
        }
    }

    fn make_dag(&mut self, operator: Val, arguments: Val, names: Val) -> Result<Option<Val>> {
        let list = |value| self.store.values.operands_if(Op::List, value);
        let count = match (list(arguments), list(names)) {
            (Some(arguments), Some(names)) if arguments.len() == names.len() => names.len(),
            (Some(arguments), None) if names == Val::UNSET => arguments.len(),
            (None, Some(names)) if arguments == Val::UNSET => names.len(),
            _ => return Ok(None),
        };
        if list(names).is_some_and(|names| names.iter().any(|&name| as_name(name).is_none())) {
            return Ok(None);
        }
        let lists = [list(arguments), list(names)];
        let base = self.scratch.len();
        self.scratch.extend([operator, Val::UNSET]);
        self.scratch
            .extend((0..count).flat_map(|index| lists.map(|it| it.map_or(Val::UNSET, |it| it[index]))));
        self.dag_from_scratch(base).map(Some)
    }

    fn join_dags(&mut self, left: Val, right: Val) -> Result<Option<Val>> {
        let values = &self.store.values;
        let (ours, Some(theirs)) = (values.operands(left), values.operands_if(Op::Dag, right)) else {
            return Ok(None);
        };
        let operators = [ours[OPERATOR], theirs[OPERATOR]];
        if operators.iter().any(|&operator| operator != Val::UNSET && operator.as_def().is_none()) {
            return Ok(None);
        }
        if operators[0] != operators[1] && !operators.contains(&Val::UNSET) {
            let (left, right) = (self.store.brief(left), self.store.brief(right));
            fail!("`!con` needs dags with the same operator, found `{left}` and `{right}`");
        }
        let either = |part: usize| if ours[part] == Val::UNSET { theirs[part] } else { ours[part] };
        let base = self.scratch.len();
        self.scratch.extend([either(OPERATOR), either(OPERATOR_NAME)]);
        self.scratch.extend(ours[ARGUMENTS..].iter().chain(&theirs[ARGUMENTS..]));
        self.dag_from_scratch(base).map(Some)
    }

    /// `!foreach` over the operator and every leaf of a dag.
    pub(super) fn map_dag(&mut self, variable: Symbol, dag: Val, body: Val, stage: Stage) -> Result<Val> {
        let (base, positions) = (self.scratch.len(), self.store.values.node(dag).operand_positions());
        self.budget.depth += 1;
        for position in positions.clone().step_by(2) {
            let part = self.store.values.operand_at(position);
            let mapped = if position != positions.start && self.store.values.op(part) == Some(Op::Dag) {
                self.map_dag(variable, part, body, stage)?
            } else {
                self.apply_body(body, &[(variable, part)], stage)?
            };
            self.scratch.extend([mapped, self.store.values.operand_at(position + 1)]);
        }
        self.budget.depth -= 1;
        self.dag_from_scratch(base)
    }
}
