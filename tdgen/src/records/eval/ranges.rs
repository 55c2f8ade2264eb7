//! Ranges: of bits, of list elements and of a loop's values.

use super::budget::{check_length, check_width};
use super::fault::fail;
use super::{Evaluator, Result};
use crate::records::store::{Op, TypeId, Val};
use crate::syntax::{Children, Node, Rule};

impl Evaluator<'_> {
    /// The numbers of a list of constant ranges, in the order written.
    fn numbers(&mut self, mut parts: Children<'_>, check: fn(usize) -> Result<usize>) -> Result<Vec<usize>> {
        let mut numbers = Vec::new();
        while let Some(part) = parts.next() {
            let first = self.value(part, None)?;
            self.add_range(first, part, &mut parts, &mut numbers, check)?;
        }
        Ok(numbers)
    }

    fn add_range(
        &mut self,
        first: Val,
        first_node: Node<'_>,
        parts: &mut Children<'_>,
        numbers: &mut Vec<usize>,
        check: fn(usize) -> Result<usize>,
    ) -> Result<()> {
        let first = self.bound(first, first_node)?;
        let last = match parts.optional(Rule::RangeEnd) {
            Some(end) => self.value(end.first(), None).and_then(|last| self.bound(last, end))?,
            None => first,
        };
        let count = first.abs_diff(last) + 1;
        check(numbers.len() + count).map_err(|fault| fault.at(first_node.span()))?;
        numbers.extend((0..count).map(|step| if first < last { first + step } else { first - step }));
        self.spend(count)
    }

    fn bound(&self, value: Val, node: Node<'_>) -> Result<usize> {
        match self.store.values.as_int(value).map(usize::try_from) {
            Some(Ok(bound)) => Ok(bound),
            Some(Err(_)) => fail!(node.span(), "a range cannot have a negative bound"),
            None if value.is_pending() => Err(self
                .expected("a constant in a range", value)
                .at(node.span())
                .help("to loop up to a variable, use `!range`")),
            None => Err(self.expected("an `int` in a range", value).at(node.span())),
        }
    }

    /// The bits that a `Ranges` node selects, for the least significant bit of the result first.
    pub(super) fn bit_indices(&mut self, ranges: Node<'_>) -> Result<Vec<usize>> {
        let mut indices = self.numbers(ranges.children(), check_width)?;
        indices.reverse();
        Ok(indices)
    }

    /// `value{ranges}`.
    pub(super) fn bit_range(&mut self, value: Val, suffix: Node<'_>) -> Result<Val> {
        let indices = self.bit_indices(suffix.first())?;
        let width = match self.store.type_of(value).and_then(|ty| self.store.types.width(ty)) {
            Some(width) => width,
            None if value.is_int() => 64,
            None => return Err(self.expected("`bits` or a constant `int` before a bit range", value)),
        };
        let base = self.scratch.len();
        for index in indices {
            if index >= width {
                fail!("{} has no bit {index}", self.describe(value));
            }
            let bit = self.bit_of(value, index)?;
            self.scratch.push(bit);
        }
        self.bits_from_scratch(base)
    }

    /// The list that a `foreach` runs through, and the type of its elements.
    pub(super) fn loop_values(&mut self, node: Node<'_>) -> Result<(Val, TypeId)> {
        let mut parts = node.children();
        let first = parts.required();
        let mut numbers = Vec::new();
        if first.rule() == Rule::Ranges {
            numbers = self.numbers(first.children(), check_length)?;
        } else {
            let (value, ty) = self.typed_value(first, None)?;
            match self.store.types.element(ty) {
                Some(element) if parts.is_empty() => return Ok((value, element)),
                None if ty != TypeId::INT => {
                    return Err(self.expected("a list or a range", value).at(first.span()));
                }
                _ => self.add_range(value, first, &mut parts, &mut numbers, check_length)?,
            }
        }
        let base = self.scratch.len();
        self.scratch.extend(numbers.into_iter().map(|number| self.store.values.int(number as i64)));
        Ok((self.list_from_scratch(TypeId::INT_LIST, base)?, TypeId::INT))
    }

    /// `list[index]`, or `list[indices]` with any mix of indices, ranges and lists of indices.
    pub(super) fn slice(&mut self, list: Val, suffix: Node<'_>) -> Result<Val> {
        let list_type = self.store.type_of(list);
        let Some((ty, element)) = list_type.and_then(|ty| Some((ty, self.store.types.element(ty)?))) else {
            return Err(self.expected("a list before `[`", list));
        };
        let (stage, base) = (self.stage(), self.scratch.len());
        let mut runs = Vec::new();
        let mut parts = suffix.children();
        while let Some(part) = parts.next().filter(|part| part.rule() != Rule::TrailingComma) {
            let (mut index, mut index_type) = self.typed_value(part, None)?;
            if let Some(end) = parts.optional(Rule::RangeEnd) {
                let last = self.typed_value(end.first(), None)?;
                for (bound, ty) in [(index, index_type), last] {
                    if ty != TypeId::INT {
                        return Err(self.expected("an `int` in a range", bound));
                    }
                }
                index_type = TypeId::INT_LIST;
                index = self.apply(Op::Through, index_type, &[index, last.0], stage)?;
            }
            match index_type {
                TypeId::INT if parts.is_empty() && runs.is_empty() && self.scratch.len() == base => {
                    return self.apply(Op::Element, element, &[list, index], stage);
                }
                TypeId::INT => self.scratch.push(index),
                TypeId::INT_LIST => {
                    self.end_run(base, &mut runs)?;
                    runs.push(index);
                }
                _ => return Err(self.expected("an index or a list of indices", index).at(part.span())),
            }
        }
        self.end_run(base, &mut runs)?;
        let mut indices = runs[0];
        for &run in &runs[1..] {
            indices = self.apply(Op::ListConcat, TypeId::INT_LIST, &[indices, run], stage)?;
        }
        self.apply(Op::Slice, ty, &[list, indices], stage)
    }

    /// Makes a list of the single indices on the scratch stack, if there are any.
    fn end_run(&mut self, base: usize, runs: &mut Vec<Val>) -> Result<()> {
        if self.scratch.len() > base {
            runs.push(self.list_from_scratch(TypeId::INT_LIST, base)?);
        }
        Ok(())
    }
}
