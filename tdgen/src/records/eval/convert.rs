//! Changing the type of a value, and taking its bits.

use super::budget::check_width;
use super::substitute::Stage;
use super::{Evaluator, Result};
use crate::records::store::{Op, Shape, Type, TypeId, Val, Values};

impl Values {
    /// Whether bit 0 of a pending value is written as the value itself, rather than as `value{0}`.
    pub(super) fn is_own_bit(&self, value: Val) -> bool {
        let node = self.node(value);
        node.ty == TypeId::BIT && !matches!(node.op, Op::Cond | Op::Foldl)
    }

    /// Whether a template argument with this default may be left out. The rule is llvm-tblgen's.
    pub(super) fn is_complete(&self, value: Val) -> bool {
        use Op::*;
        match self.op(value) {
            Some(Foldl | IsA | Exists | Instances) => false,
            Some(
                Bits | List | Cond | If | Subst | Foreach | Filter | MakeDag | Range | Substr | Find
                | SetDagArg | SetDagName,
            ) => self.operands(value).iter().all(|&operand| self.is_complete(operand)),
            _ => value != Val::UNSET,
        }
    }
}

fn fits(int: i64, width: usize) -> bool {
    width >= 64 || int >> width == 0 || width > 0 && int >> (width - 1) == -1
}

impl Evaluator<'_> {
    /// `value` as a `to`, if that can be done now.
    pub(super) fn convert(&mut self, value: Val, to: TypeId) -> Result<Option<Val>> {
        let Some(from) = self.store.type_of(value) else { return Ok(Some(value)) };
        if from == to {
            return Ok(Some(value));
        }
        let values = &mut self.store.values;
        Ok(match self.store.types[to] {
            Type::Int => values.as_number(value).map(|number| values.int(number)),
            Type::Bit => match values.operands_if(Op::Bits, value) {
                Some(&[bit]) => Some(bit),
                _ => values.as_int(value).and_then(|int| int.try_into().ok()).map(Val::bit),
            },
            Type::Bits(1) if from == TypeId::BIT => Some(self.node(Op::Bits, to, &[value])?),
            Type::Bits(width) => match values.as_int(value) {
                Some(int) if fits(int, width as usize) => Some(self.bits_of_int(int, width as usize)?),
                _ => None,
            },
            Type::List(element) if values.op(value) == Some(Op::List) => {
                self.convert_list(value, to, element)?
            }
            _ => self.store.is_subtype(from, to).then_some(value),
        })
    }

    fn convert_list(&mut self, list: Val, to: TypeId, element: TypeId) -> Result<Option<Val>> {
        let (base, positions) = (self.scratch.len(), self.store.values.node(list).operand_positions());
        self.spend(positions.len())?;
        for position in positions {
            let Some(converted) = self.convert(self.store.values.operand_at(position), element)? else {
                self.scratch.truncate(base);
                return Ok(None);
            };
            self.scratch.push(converted);
        }
        if self.scratch[base..] == *self.store.values.operands(list) {
            self.scratch.truncate(base);
            return Ok(Some(list));
        }
        self.node_from_scratch(Op::List, to, base).map(Some)
    }

    /// `value` as a `to`, or a `!cast` if it may yet become one.
    pub(super) fn cast(&mut self, value: Val, to: TypeId) -> Result<Option<Val>> {
        let Some(from) = self.store.type_of(value) else { return Ok(Some(value)) };
        if self.store.is_subtype(from, to) {
            return Ok(Some(value));
        }
        match self.convert(value, to)? {
            None if self.store.is_convertible(from, to) => {
                self.apply(Op::Cast, to, &[value], Stage::Outside).map(Some)
            }
            converted => Ok(converted),
        }
    }

    /// `value` as a field of type `to` holds it: a `bits` field always has its bits one by one.
    #[inline]
    pub(super) fn cast_for_field(&mut self, value: Val, to: TypeId) -> Result<Option<Val>> {
        if to.is_plain() && self.store.type_of(value) == Some(to) {
            return Ok(Some(value));
        }
        match self.field_casts.get(&(value, to)) {
            Some(&known) => Ok(Some(known)),
            None => self.first_cast_for_field(value, to),
        }
    }

    fn first_cast_for_field(&mut self, value: Val, to: TypeId) -> Result<Option<Val>> {
        let Some(mut cast) = self.cast(value, to)? else { return Ok(None) };
        if let Some(width) = self.store.types.width(to)
            && self.store.values.op(cast) != Some(Op::Bits)
        {
            let base = self.scratch.len();
            for index in 0..width {
                let bit = self.bit_of(cast, index)?;
                self.scratch.push(bit);
            }
            cast = self.bits_from_scratch(base)?;
        }
        if cast != value {
            self.field_casts.insert((value, to), cast);
        }
        Ok(Some(cast))
    }

    #[inline]
    pub(super) fn bit_of(&mut self, value: Val, index: usize) -> Result<Val> {
        let values = &self.store.values;
        let bit = match value.shape() {
            Shape::Unset | Shape::Bit(_) => Some(value),
            Shape::Int => values.as_int(value).map(|int| Val::bit(index < 64 && int >> index & 1 == 1)),
            Shape::Node if values.node(value).op == Op::Bits => values.operands(value).get(index).copied(),
            Shape::Node if value.is_pending() && values.is_own_bit(value) => Some(value),
            _ if value.is_pending() => return self.node(Op::BitOf, TypeId::BIT, &[value, Val::index(index)]),
            _ => None,
        };
        bit.ok_or_else(|| self.expected(&format!("a value that has a bit {index}"), value))
    }

    pub(super) fn bits_of_int(&mut self, int: i64, width: usize) -> Result<Val> {
        let base = self.scratch.len();
        let bits = (0..check_width(width)?).map(|index| Val::bit(index < 64 && int >> index & 1 == 1));
        self.scratch.extend(bits);
        self.bits_from_scratch(base)
    }

    pub(super) fn bits_from_scratch(&mut self, base: usize) -> Result<Val> {
        let ty = self.store.types.bits(check_width(self.scratch.len() - base)?);
        self.node_from_scratch(Op::Bits, ty, base)
    }
}
