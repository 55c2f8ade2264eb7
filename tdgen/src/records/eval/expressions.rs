//! Values as they are written: literals, names, suffixes and pastes.

use std::fmt::Write;

use smallvec::SmallVec;

use super::budget::check_width;
use super::fault::fail;
use super::scopes::Mode;
use super::substitute::Stage;
use super::{Evaluator, Fault, Result};
use crate::records::store::{Op, Slot, Symbol, Type, TypeId, Val};
use crate::source::Span;
use crate::syntax::{Children, Node, Rule};

pub(super) fn parse_integer(node: Node<'_>) -> Result<i64> {
    let text = node.text();
    let unsigned = |digits, radix| u64::from_str_radix(digits, radix).map(u64::cast_signed);
    let parsed = match text.split_at_checked(2) {
        Some(("0x", digits)) => unsigned(digits, 16),
        Some(("0b", digits)) => unsigned(digits, 2),
        _ if text.starts_with('-') => text.parse(),
        _ => unsigned(text, 10),
    };
    parsed.map_err(|_| Fault::new("this number does not fit in 64 bits").at(node.span()))
}

impl Evaluator<'_> {
    /// The stage of a value that is being read.
    pub(super) fn stage(&self) -> Stage {
        if self.open_record.is_some() || self.in_multiclass_parents || !self.scopes.lambdas.is_empty() {
            Stage::InRecord
        } else {
            Stage::Outside
        }
    }

    /// Reads a value. `hint` is the type that its place wants, which is what gives `[]` a type.
    pub(super) fn value(&mut self, node: Node<'_>, hint: Option<TypeId>) -> Result<Val> {
        match node.rule() {
            Rule::Value => self.pasted(node, hint, Mode::Value),
            _ => self.simple(node, hint, Mode::Value),
        }
    }

    /// Reads a value that may not be `?`.
    pub(super) fn typed_value(&mut self, node: Node<'_>, hint: Option<TypeId>) -> Result<(Val, TypeId)> {
        let value = self.value(node, hint)?;
        match self.store.type_of(value) {
            Some(ty) => Ok((value, ty)),
            None => fail!(node.span(), "expected a value that has a type, found `?`"),
        }
    }

    /// Reads the operands of a chain of `#`, then joins them from the right.
    pub(super) fn pasted(&mut self, node: Node<'_>, mut hint: Option<TypeId>, mut mode: Mode) -> Result<Val> {
        let mut parts = node.children();
        let mut left = SmallVec::<[(Val, TypeId); 8]>::new();
        let mut joined = loop {
            let start = parts.required();
            let operand = self.suffixed(start, &mut parts, hint, mode)?;
            if parts.is_empty() {
                break operand;
            }
            let is_last = parts.optional(Rule::TrailingPaste).is_some();
            if let Some(next) = parts.clone().next().filter(|_| is_last) {
                fail!(next.span(), "expected a value after `#`, found a bit range");
            }
            match self.store.type_of(operand).filter(|&ty| self.store.types.element(ty).is_some()) {
                Some(_) if is_last => break operand,
                Some(ty) => {
                    left.push((operand, ty));
                    mode = Mode::Value;
                }
                None => {
                    left.push((
                        self.paste_operand(operand).map_err(|it| it.at(start.span()))?,
                        TypeId::STRING,
                    ));
                    (hint, mode) = (None, Mode::Name);
                    if is_last {
                        break Val::string(Symbol::EMPTY);
                    }
                }
            }
        };
        for (operand, ty) in left.into_iter().rev() {
            joined = self.paste(operand, ty, joined).map_err(|fault| fault.at(node.span()))?;
        }
        Ok(joined)
    }

    fn paste(&mut self, left: Val, ty: TypeId, right: Val) -> Result<Val> {
        if ty == TypeId::STRING {
            let right = self.paste_operand(right)?;
            self.apply(Op::StrConcat, ty, &[left, right], Stage::Outside)
        } else {
            self.apply(Op::ListConcat, ty, &[left, right], Stage::Outside)
        }
    }

    fn paste_operand(&mut self, value: Val) -> Result<Val> {
        match self.store.type_of(value) {
            Some(TypeId::STRING) => Ok(value),
            Some(_) => self.apply(Op::Cast, TypeId::STRING, &[value], self.stage()),
            None => fail!("`?` cannot be pasted with `#`"),
        }
    }

    /// Reads `start` and the suffixes that follow it in `parts`.
    fn suffixed(
        &mut self,
        start: Node<'_>,
        parts: &mut Children<'_>,
        hint: Option<TypeId>,
        mode: Mode,
    ) -> Result<Val> {
        let mut value = match parts.optional(Rule::Arguments) {
            Some(arguments) => self.instance(start, arguments)?,
            None => self.simple(start, hint, mode)?,
        };
        while let Some(suffix) = parts.clone().next() {
            let suffixed = match suffix.rule() {
                Rule::FieldName => self.field_of(value, suffix),
                Rule::Slice => self.slice(value, suffix),
                Rule::BitRange if mode == Mode::Name => Err(Fault::new("a bit range cannot follow a paste")
                    .help("take the bits in a `defvar` first, or inside `!cast<string>(...)`")),
                Rule::BitRange => self.bit_range(value, suffix),
                _ => break,
            };
            value = suffixed.map_err(|fault| fault.at(suffix.span()))?;
            parts.next();
        }
        Ok(value)
    }

    fn simple(&mut self, node: Node<'_>, hint: Option<TypeId>, mode: Mode) -> Result<Val> {
        let value = match node.rule() {
            Rule::Name => match node.text() {
                "true" => Ok(Val::index(1)),
                "false" => Ok(Val::index(0)),
                name => {
                    let name = self.store.symbols.intern(name);
                    self.look_up(name, node.span(), mode)
                }
            },
            Rule::Integer => match (parse_integer(node)?, node.text().strip_prefix("0b")) {
                (int, Some(digits)) => self.bits_of_int(int, digits.len()),
                (int, None) => Ok(self.store.values.int(int)),
            },
            Rule::String => self.string_literal(node.text()),
            Rule::Code => Ok(Val::code(self.store.symbols.intern(&node.text()[2..node.text().len() - 2]))),
            Rule::Unset => Ok(Val::UNSET),
            Rule::Dag => self.dag(node),
            Rule::List => self.list(node, hint),
            Rule::BitList => self.bit_list(node),
            Rule::Cond => self.cond(node, hint),
            _ => self.operation(node, hint),
        };
        value.map_err(|fault| fault.at(node.span()))
    }

    /// One or more quoted strings, whose escapes the preprocessor has checked.
    fn string_literal(&mut self, literal: &str) -> Result<Val> {
        let mut rest = &literal[1..literal.len() - 1];
        self.string(|_, out| {
            while let Some(position) = memchr::memchr2(b'"', b'\\', rest.as_bytes()) {
                out.write_str(&rest[..position])?;
                out.write_str(match &rest[position..position + 2] {
                    "\"\"" => "",
                    "\\n" => "\n",
                    "\\t" => "\t",
                    escape => &escape[1..],
                })?;
                rest = &rest[position + 2..];
            }
            out.write_str(rest)
        })
    }

    fn field_of(&mut self, record: Val, name: Node<'_>) -> Result<Val> {
        let name = self.symbol(name);
        let owners: SmallVec<[Slot; 4]> = match (record.as_def(), self.store.type_of(record)) {
            (Some(def), _) => [def].into_iter().collect(),
            (_, Some(ty)) if let Type::Record(classes) = &self.store.types[ty] => classes.clone(),
            _ => return Err(self.expected("a record before `.`", record)),
        };
        let Some(ty) = owners.iter().find_map(|&owner| self.field_type(owner, name)) else {
            let known = owners.iter().flat_map(|&owner| self.store.fields(owner).0).map(|field| field.name);
            let owner = match owners[..] {
                [owner] => self.store.name(owner).to_owned(),
                _ => self.store.brief(record),
            };
            return Err(self.unknown_field(&owner, name, known));
        };
        self.apply(Op::FieldOf, ty, &[record, Val::string(name)], self.stage())
    }

    fn field_type(&self, owner: Slot, name: Symbol) -> Option<TypeId> {
        if self.is_open_class(owner) {
            return self.open_field(name).map(|(_, field)| field.ty);
        }
        let layout = self.store.record(owner).layout;
        Some(self.store.layouts.fields(layout)[self.store.layouts.find(layout, name)?].ty)
    }

    fn dag(&mut self, node: Node<'_>) -> Result<Val> {
        let operator = node.first();
        let start = if operator.rule() == Rule::Value { operator.first() } else { operator };
        let can_be_operator = match start.rule() {
            Rule::Name => !matches!(start.text(), "true" | "false"),
            Rule::Operation => {
                matches!(Op::from_spelling(start.first().text()), Some(Op::Cast | Op::GetDagOperator))
            }
            rule => matches!(rule, Rule::Unset | Rule::List),
        };
        if !can_be_operator {
            let fault =
                Fault::new("a dag begins with its operator: a name, `?`, a list, `!cast` or `!getdagop`");
            return Err(fault.at(start.span()).help("parentheses make a dag; they do not group"));
        }
        let base = self.scratch.len();
        let mut parts = node.children();
        while let Some(part) = parts.next() {
            let (value, name) = match part.rule() {
                Rule::BareName => (Val::UNSET, Some(part)),
                _ => (self.value(part, None)?, parts.optional(Rule::DagName)),
            };
            let name = name.map_or(Val::UNSET, |name| Val::string(self.symbol(name)));
            self.scratch.extend([value, name]);
        }
        self.dag_from_scratch(base)
    }

    /// Widens `common` to take in `value`, which is one of `what`.
    pub(super) fn unify(
        &mut self,
        common: &mut Option<TypeId>,
        value: Val,
        what: &str,
        span: Span,
    ) -> Result<()> {
        match (*common, self.store.type_of(value)) {
            (Some(so_far), Some(ty)) => match self.store.common_type(so_far, ty) {
                None => {
                    let wanted = format!("`{}` like the {what} before it", self.store.type_name(so_far));
                    return Err(self.expected(&wanted, value).at(span));
                }
                widened => *common = widened,
            },
            (so_far, ty) => *common = so_far.or(ty),
        }
        Ok(())
    }

    fn list(&mut self, node: Node<'_>, hint: Option<TypeId>) -> Result<Val> {
        let wanted = match hint.map(|hint| (hint, self.store.types.element(hint))) {
            Some((hint, None)) => fail!("expected `{}`, found a list", self.store.type_name(hint)),
            Some((_, element)) => element,
            None => None,
        };
        let (base, mut found, mut declared) = (self.scratch.len(), None, None);
        for part in node.children() {
            if part.rule() == Rule::ElementType {
                declared = Some(self.ty(part.first())?);
            } else {
                let element = self.value(part, wanted)?;
                self.unify(&mut found, element, "elements", part.span())?;
                self.scratch.push(element);
            }
        }
        for (from, to) in [(found, declared), (declared.or(found), wanted)] {
            if let (Some(from), Some(to)) = (from, to)
                && !self.store.is_convertible(from, to)
            {
                let fits =
                    |&it: &Val| self.store.type_of(it).is_none_or(|ty| self.store.is_convertible(ty, to));
                return Err(
                    match self.scratch[base..].iter().zip(node.children()).find(|(it, _)| !fits(it)) {
                        Some((&element, part)) => self.expected_type(to, element).at(part.span()),
                        None => {
                            let (from, to) = (self.store.type_name(from), self.store.type_name(to));
                            Fault::new(format!("expected `list<{to}>`, found `list<{from}>`"))
                        }
                    },
                );
            }
        }
        let Some(element) = declared.or(found).or(wanted) else {
            return Err(Fault::new("the type of this list is not known").help("state it, as in `[]<int>`"));
        };
        let ty = self.list_type(element)?;
        self.list_from_scratch(ty, base)
    }

    fn bit_list(&mut self, node: Node<'_>) -> Result<Val> {
        let base = self.scratch.len();
        for part in node.children() {
            let value = self.value(part, None)?;
            let spreads = matches!(self.store.values.op(value), Some(Op::Bits | Op::Variable));
            match self.store.type_of(value).filter(|_| spreads).and_then(|ty| self.store.types.width(ty)) {
                Some(width) => {
                    for index in (0..width).rev() {
                        let bit = self.bit_of(value, index)?;
                        self.scratch.push(bit);
                    }
                }
                None => match self.cast(value, TypeId::BIT)? {
                    Some(bit) => self.scratch.push(bit),
                    None => return Err(self.expected("a bit", value).at(part.span())),
                },
            }
            check_width(self.scratch.len() - base)?;
        }
        self.scratch[base..].reverse();
        self.bits_from_scratch(base)
    }
}
