//! Bang operators as they are written: how many operands each takes, of which types, and its own type.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::fault::fail;
use super::substitute::mask_of_name;
use super::{Evaluator, Fault, Result};
use crate::records::store::{Op, Symbol, TypeId, Val};
use crate::syntax::{Node, Rule};

type Operands = SmallVec<[Val; 5]>;

/// One use of an operator.
struct Call<'a, 't> {
    op: Op,
    /// The type in `<>`, or `ANY_RECORD`.
    type_argument: TypeId,
    nodes: &'a [Node<'t>],
    hint: Option<TypeId>,
}

/// What an operand may be.
#[derive(Clone, Copy)]
enum Want {
    Any,
    /// A value that has a type in common with this one, which is also its hint.
    Like(TypeId),
    Exactly(TypeId),
    ExactlyOrUnset(TypeId),
    List,
    ListOrUnset,
    /// What has a `!size`.
    Sized,
    /// An index or a name.
    Key,
    /// What `!interleave` can join.
    Printable,
}

fn operand_counts(op: Op) -> RangeInclusive<usize> {
    use Op::*;
    match op {
        Add | And | Or | Xor | Mul | Con | ListConcat | StrConcat => 2..=usize::MAX,
        Instances => 0..=1,
        Range => 1..=3,
        Substr | Find => 2..=3,
        If | Subst | MakeDag | Foreach | Filter | SetDagArg | SetDagName => 3..=3,
        Foldl => 5..=5,
        Cast | Empty | Exists | GetDagOperator | GetDagOpName | Head | Initialized | IsA | ListFlatten
        | LogTwo | Not | Repr | Size | Tail | ToLower | ToUpper => 1..=1,
        _ => 2..=2,
    }
}

/// The operands and the type of each operator for which they are fixed. The last operand may repeat.
fn signature(op: Op, type_argument: TypeId) -> Option<(&'static [Want], TypeId)> {
    use {Op::*, Want::*};
    const INT: TypeId = TypeId::INT;
    const STRING: TypeId = TypeId::STRING;
    const DAG: TypeId = TypeId::DAG;
    Some(match op {
        Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl => (&[Like(INT)], INT),
        Not | LogTwo | Initialized | IsA => (&[Any], INT),
        Size | Empty => (&[Sized], INT),
        Exists => (&[Exactly(STRING)], INT),
        Cast | GetDagOperator => (&[Any], type_argument),
        Repr | ToLower | ToUpper | GetDagOpName => (&[Any], STRING),
        StrConcat => (&[Like(STRING)], STRING),
        Match => (&[Like(STRING)], TypeId::BIT),
        Interleave => (&[Printable, Exactly(STRING)], STRING),
        Substr => (&[ExactlyOrUnset(STRING), ExactlyOrUnset(INT)], STRING),
        Find => (&[ExactlyOrUnset(STRING), ExactlyOrUnset(STRING), ExactlyOrUnset(INT)], INT),
        Con => (&[Like(DAG)], DAG),
        MakeDag => (&[Any, ListOrUnset, ExactlyOrUnset(TypeId::STRING_LIST)], DAG),
        GetDagArg => (&[Like(DAG), Key], type_argument),
        GetDagName => (&[Like(DAG), Like(INT)], STRING),
        SetDagOperator => (&[Like(DAG), Like(TypeId::ANY_RECORD)], DAG),
        SetDagOpName => (&[Like(DAG), Like(STRING)], DAG),
        SetDagArg => (&[Any, Key, Any], DAG),
        SetDagName => (&[Any, Key, ExactlyOrUnset(STRING)], DAG),
        _ => return None,
    })
}

impl Evaluator<'_> {
    pub(super) fn operation(&mut self, node: Node<'_>, hint: Option<TypeId>) -> Result<Val> {
        let mut parts = node.children();
        let name = parts.required();
        let Some(op) = Op::from_spelling(name.text()) else {
            let fault = Fault::new(format!("there is no operator `!{}`", name.text()));
            // These two had shorter names up to LLVM 21.
            return Err(match name.text() {
                "getop" | "setop" => fault.help(format!("write `!{}dagop`", &name.text()[..3])),
                text => fault.suggest(text, Op::spellings()),
            }
            .at(name.span()));
        };
        let type_argument = self.type_argument(op, parts.optional(Rule::ElementType))?;
        let nodes: SmallVec<[Node<'_>; 3]> = parts.collect();
        check_count(op, nodes.len())?;
        let call = Call { op, type_argument, nodes: &nodes, hint };
        let (mut operands, ty) = match signature(op, type_argument) {
            Some((wants, ty)) => (self.fixed_operands(&call, wants, ty)?, ty),
            None => self.varying_operands(&call)?,
        };
        let stage = self.stage();
        while operands.len() > 2 && *operand_counts(op).end() == usize::MAX {
            let last_two = operands.len() - 2;
            operands[last_two] = self.apply(op, ty, &operands[last_two..], stage)?;
            operands.pop();
        }
        self.apply(op, ty, &operands, stage)
    }

    pub(super) fn cond(&mut self, node: Node<'_>, hint: Option<TypeId>) -> Result<Val> {
        let (mut operands, mut ty) = (Vec::new(), None);
        let mut parts = node.children();
        while let Some(test) = parts.next() {
            let arm = parts.required();
            let pair = [self.value(test, None)?, self.value(arm, hint)?];
            self.unify(&mut ty, pair[1], "arms", arm.span())?;
            operands.extend(pair);
        }
        let Some(ty) = ty else { fail!("this `!cond` has no type, as every arm is `?`") };
        self.apply(Op::Cond, ty, &operands, self.stage())
    }

    fn type_argument(&mut self, op: Op, node: Option<Node<'_>>) -> Result<TypeId> {
        let needs_one = matches!(op, Op::Cast | Op::IsA | Op::Exists | Op::Instances | Op::GetDagArg);
        let name = std::fmt::from_fn(|f| f.write_str(op.spelling()));
        match node.map(Node::first) {
            None if needs_one => fail!("`!{name}` needs a type, as in `!{name}<Class>(...)`"),
            None => Ok(TypeId::ANY_RECORD),
            Some(node) if !needs_one && op != Op::GetDagOperator => {
                fail!(node.span(), "`!{name}` takes no type")
            }
            Some(node) if node.text() == "code" => fail!(node.span(), "`!{name}` takes `string`, not `code`"),
            Some(node) => match self.ty(node)? {
                ty if op == Op::GetDagOperator && !self.store.types.is_record(ty) => {
                    fail!(node.span(), "the type of `!getdagop` must be a class")
                }
                ty => Ok(ty),
            },
        }
    }

    fn operand(&mut self, node: Node<'_>, want: Want) -> Result<Val> {
        let value = self.value(node, if let Want::Like(hint) = want { Some(hint) } else { None })?;
        let ty = self.store.type_of(value);
        let is_list = ty.is_some_and(|ty| self.store.types.element(ty).is_some());
        let wanted = match (want, ty) {
            (Want::Any, _) | (Want::ExactlyOrUnset(_) | Want::ListOrUnset, None) => return Ok(value),
            (Want::Like(wanted), Some(ty)) if self.store.common_type(wanted, ty).is_some() => {
                return Ok(value);
            }
            (Want::Exactly(wanted) | Want::ExactlyOrUnset(wanted), Some(ty)) if ty == wanted => {
                return Ok(value);
            }
            (Want::List | Want::ListOrUnset | Want::Sized, _) if is_list => return Ok(value),
            (Want::Sized, Some(TypeId::STRING | TypeId::DAG))
            | (Want::Key, Some(TypeId::INT | TypeId::STRING)) => {
                return Ok(value);
            }
            (Want::Printable, Some(ty))
                if ty == TypeId::STRING_LIST || self.store.is_convertible(ty, TypeId::INT_LIST) =>
            {
                return Ok(value);
            }
            (Want::Like(TypeId::ANY_RECORD), _) => "a def",
            (Want::Like(wanted) | Want::Exactly(wanted) | Want::ExactlyOrUnset(wanted), _) => {
                return Err(self.expected_type(wanted, value).at(node.span()));
            }
            (Want::List | Want::ListOrUnset, _) => "a list",
            (Want::Sized, _) => "a list, a string or a dag",
            (Want::Key, _) => "an index or a name",
            (Want::Printable, _) => "a list of strings or of numbers",
        };
        Err(self.expected(wanted, value).at(node.span()))
    }

    fn check_result(&self, call: &Call<'_, '_>, ty: TypeId) -> Result<()> {
        match call.hint {
            Some(hint) if !self.store.is_convertible(ty, hint) => {
                let (hint, ty) = (self.store.type_name(hint), self.store.type_name(ty));
                fail!("expected `{hint}`, but `!{}` gives `{ty}`", call.op.spelling())
            }
            _ => Ok(()),
        }
    }

    fn fixed_operands(&mut self, call: &Call<'_, '_>, wants: &[Want], ty: TypeId) -> Result<Operands> {
        // The others may begin a paste, as in `string s = !size(list) # "x"`.
        if call.nodes.len() > 1 && !matches!(call.op, Op::MakeDag | Op::SetDagArg | Op::SetDagName) {
            self.check_result(call, ty)?;
        }
        let mut operands = Operands::new();
        for (index, &node) in call.nodes.iter().enumerate() {
            operands.push(self.operand(node, wants[index.min(wants.len() - 1)])?);
        }
        match (call.op, &operands[..]) {
            (Op::IsA | Op::Exists, _) => operands.push(call.type_argument.into()),
            (Op::Substr, [_, _]) => operands.push(self.store.values.int(i64::MAX)),
            (Op::Find, [_, _]) => operands.push(Val::index(0)),
            (Op::MakeDag, [_, Val::UNSET, Val::UNSET]) => {
                fail!("`!dag` needs arguments or names, but both are `?`")
            }
            _ => {}
        }
        Ok(operands)
    }

    fn varying_operands(&mut self, call: &Call<'_, '_>) -> Result<(Operands, TypeId)> {
        let &Call { op, nodes, hint, .. } = call;
        let made = |operands: &[Val], ty| Ok((Operands::from_slice(operands), ty));
        match op {
            Op::If => {
                let operands =
                    [self.value(nodes[0], None)?, self.value(nodes[1], hint)?, self.value(nodes[2], hint)?];
                let mut ty = self.store.type_of(operands[1]);
                self.unify(&mut ty, operands[2], "arm", nodes[2].span())?;
                made(&operands, ty.ok_or_else(|| Fault::new("this `!if` has no type, as both arms are `?`"))?)
            }
            Op::Subst => {
                let (old, new) = (self.value(nodes[0], None)?, self.value(nodes[1], hint)?);
                let (subject, ty) = self.typed_value(nodes[2], hint)?;
                made(&[old, new, subject], ty)
            }
            Op::Instances => {
                let pattern = match nodes {
                    [pattern] => self.operand(*pattern, Want::Exactly(TypeId::STRING))?,
                    _ => Val::string(self.store.symbols.intern(".*")),
                };
                made(&[pattern], self.list_type(call.type_argument)?)
            }
            Op::ListSplat => {
                let (value, element) = self.typed_value(nodes[0], None)?;
                let ty = self.list_type(element)?;
                self.check_result(call, ty)?;
                made(&[value, self.operand(nodes[1], Want::Exactly(TypeId::INT))?], ty)
            }
            Op::Head | Op::Tail | Op::ListFlatten => self.list_operand(op, nodes[0]),
            Op::ListConcat | Op::ListRemove => self.list_operands(call),
            Op::Range => self.range_operands(nodes),
            Op::Foreach | Op::Filter => self.iteration_operands(call),
            Op::Foldl => self.foldl_operands(nodes),
            _ => self.comparison_operands(call),
        }
    }

    fn comparison_operands(&mut self, call: &Call<'_, '_>) -> Result<(Operands, TypeId)> {
        self.check_result(call, TypeId::BIT)?;
        let (first, ty) = self.typed_value(call.nodes[0], None)?;
        let takes_records = matches!(call.op, Op::Eq | Op::Ne);
        let is_ordered = ty == TypeId::STRING || self.store.is_convertible(ty, TypeId::INT);
        if !(is_ordered || takes_records && self.store.types.is_record(ty)) {
            let wanted = if takes_records { "a number, a string or a def" } else { "a number or a string" };
            return Err(self.expected(wanted, first).at(call.nodes[0].span()));
        }
        Ok((Operands::from_slice(&[first, self.operand(call.nodes[1], Want::Like(ty))?]), TypeId::BIT))
    }

    fn list_operand(&mut self, op: Op, node: Node<'_>) -> Result<(Operands, TypeId)> {
        let list = self.operand(node, Want::List)?;
        let element = match self.store.values.operands_if(Op::List, list) {
            Some([]) => fail!(node.span(), "`!{}` of an empty list", op.spelling()),
            Some(&[first, ..]) => self.store.type_of(first),
            None => self.store.types.element(self.store.values.ty(list)),
        };
        let Some(element) = element else {
            fail!(node.span(), "the first element has no type, as it is `?`")
        };
        let is_flattened = op == Op::ListFlatten && self.store.types.element(element).is_some();
        let ty = if op == Op::Head || is_flattened { element } else { self.list_type(element)? };
        Ok((Operands::from_slice(&[list]), ty))
    }

    fn list_operands(&mut self, call: &Call<'_, '_>) -> Result<(Operands, TypeId)> {
        let (mut operands, mut ty) = (Operands::new(), call.hint);
        for &node in call.nodes {
            let (list, list_type) = self.typed_value(node, ty)?;
            if self.store.types.element(list_type).is_none() {
                return Err(self.expected("a list", list).at(node.span()));
            }
            let so_far = ty.unwrap_or(list_type);
            let common = self.store.common_type(so_far, list_type);
            ty = Some(common.ok_or_else(|| self.expected_type(so_far, list).at(node.span()))?);
            operands.push(list);
        }
        Ok((operands, ty.expect("there are at least two operands")))
    }

    fn range_operands(&mut self, nodes: &[Node<'_>]) -> Result<(Operands, TypeId)> {
        let mut operands = Operands::from_slice(&[Val::index(0), Val::index(0), Val::index(1)]);
        if let [only] = nodes {
            operands[1] = match self.typed_value(*only, None)? {
                (end, TypeId::INT) => end,
                (list, ty) if self.store.types.element(ty).is_some() => {
                    self.apply(Op::Size, TypeId::INT, &[list], self.stage())?
                }
                (other, _) => return Err(self.expected("an `int` or a list", other).at(only.span())),
            };
        } else {
            for (index, &node) in nodes.iter().enumerate() {
                operands[index] = self.operand(node, Want::Exactly(TypeId::INT))?;
            }
        }
        Ok((operands, TypeId::INT_LIST))
    }

    fn iteration_operands(&mut self, call: &Call<'_, '_>) -> Result<(Operands, TypeId)> {
        let &Call { op, nodes, hint, .. } = call;
        let name = self.lambda_name(nodes[0])?;
        let (sequence, sequence_type) = self.typed_value(nodes[1], None)?;
        let (element, body_hint) = match self.store.types.element(sequence_type) {
            None if sequence_type == TypeId::DAG && op == Op::Foreach => {
                self.check_result(call, TypeId::DAG)?;
                (TypeId::DAG, None)
            }
            None => return Err(self.expected("a list", sequence).at(nodes[1].span())),
            Some(element) => match hint.map(|hint| (hint, self.store.types.element(hint))) {
                Some((hint, None)) => {
                    fail!("expected `{}`, but `!{}` gives a list", self.store.type_name(hint), op.spelling())
                }
                Some(_) if op == Op::Filter => (element, Some(TypeId::INT)),
                wanted => (element, wanted.and_then(|(_, element)| element)),
            },
        };
        let body = self.lambda_body(&[(name, element)], nodes[2], body_hint)?;
        let ty = match self.store.type_of(body) {
            _ if op == Op::Filter || sequence_type == TypeId::DAG => sequence_type,
            Some(result) => self.list_type(result)?,
            None => fail!(nodes[2].span(), "this `!foreach` has no type, as its result is `?`"),
        };
        Ok((Operands::from_slice(&[Val::string(name), sequence, body]), ty))
    }

    fn foldl_operands(&mut self, nodes: &[Node<'_>]) -> Result<(Operands, TypeId)> {
        let (start, ty) = self.typed_value(nodes[0], None)?;
        let (list, list_type) = self.typed_value(nodes[1], None)?;
        let Some(element) = self.store.types.element(list_type) else {
            return Err(self.expected("a list", list).at(nodes[1].span()));
        };
        let (total, item) = (self.lambda_name(nodes[2])?, self.lambda_name(nodes[3])?);
        let body = self.lambda_body(&[(item, element), (total, ty)], nodes[4], None)?;
        if self.store.type_of(body) != Some(ty) {
            let wanted = format!("`{}` like the start of the `!foldl`", self.store.type_name(ty));
            return Err(self.expected(&wanted, body).at(nodes[4].span()));
        }
        Ok((Operands::from_slice(&[start, list, Val::string(total), Val::string(item), body]), ty))
    }

    fn lambda_name(&mut self, node: Node<'_>) -> Result<Symbol> {
        if node.rule() != Rule::Name || matches!(node.text(), "true" | "false") {
            fail!(node.span(), "expected a name for the operator's variable");
        }
        let name = self.symbol(node);
        if self.open_field(name).is_some() || self.scopes.lambda(name).is_some() {
            fail!(
                node.span(),
                "`{}` is already a field, or the variable of an operator around this",
                node.text()
            );
        }
        Ok(name)
    }

    fn lambda_body(
        &mut self,
        variables: &[(Symbol, TypeId)],
        node: Node<'_>,
        hint: Option<TypeId>,
    ) -> Result<Val> {
        let outside = self.scopes.lambdas.len();
        for &(name, ty) in variables {
            let variable = self.variable(name, ty, mask_of_name(name))?;
            self.scopes.lambdas.push((name, variable));
        }
        let body = self.value(node, hint)?;
        self.scopes.lambdas.truncate(outside);
        Ok(body)
    }
}

fn check_count(op: Op, count: usize) -> Result<()> {
    if op == Op::Cond {
        fail!("`!cond` takes pairs of the form `condition: value`");
    }
    let wanted = match operand_counts(op).into_inner() {
        (least, most) if (least..=most).contains(&count) => return Ok(()),
        (1, 1) => "1 operand".to_owned(),
        (least, usize::MAX) => format!("at least {least} operands"),
        (least, most) if least == most => format!("{least} operands"),
        (least, most) => format!("{least} to {most} operands"),
    };
    fail!("`!{}` takes {wanted}, but has {count}", op.spelling())
}
