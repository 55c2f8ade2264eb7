//! Expressions, as values and as conditions.

use tdgen_runtime::calls::{self, Signature};
use tdgen_runtime::ir::Block;
use tdgen_runtime::tables::VirtReg;

use crate::select::{Cursor, Operator, Relation, Select};
use crate::statements::{Builder, Value};
use crate::syntax::{FLOAT, INT, Node, Result, Rule, Scalar, Type, children, fault};

/// The formats that `print` gives to `printf`.
pub const DATA: &str = "\t.section\t.rodata\n.Lint:\n\t.asciz\t\"%ld\\n\"\n.Lfloat:\n\t.asciz\t\"%.9f\\n\"\n";

/// Skips the levels of the grammar that have no operator.
fn innermost(mut node: Node<'_>) -> Node<'_> {
    use Rule::{both, comparison, either, product, sum, unary};
    while matches!(node.as_rule(), either | both | comparison | sum | product | unary)
        && node.clone().into_inner().len() == 1
    {
        [node] = children(node);
    }
    node
}

impl<'a, T: Select> Builder<'a, T> {
    pub fn typed(&mut self, node: Node<'a>, wanted: Type) -> Result<VirtReg> {
        match self.value(node.clone())? {
            Value { ty, reg } if ty == wanted => Ok(reg),
            Value { ty, .. } => fault(&node, format!("expected {wanted}, found {ty}")),
        }
    }

    fn scalar(&mut self, node: Node<'a>) -> Result<(Scalar, VirtReg)> {
        match self.value(node.clone())? {
            Value { ty: Type::Scalar(kind), reg } => Ok((kind, reg)),
            Value { ty, .. } => fault(&node, format!("expected a number, found {ty}")),
        }
    }

    pub fn value(&mut self, node: Node<'a>) -> Result<Value> {
        let node = innermost(node);
        let (kind, reg) = match node.as_rule() {
            Rule::integer => match node.as_str().parse() {
                Ok(value) => (Scalar::Int, self.integer(value)),
                Err(_) => return fault(&node, "this does not fit in 64 bits"),
            },
            Rule::real => (Scalar::Float, self.float(node.as_str().parse()?)),
            Rule::sum | Rule::product => self.arithmetic(node)?,
            Rule::unary => self.unary(node)?,
            Rule::conversion => {
                let [ty, operand] = children(node);
                let (kind, (from, reg)) = (Scalar::named(&ty), self.scalar(operand)?);
                (
                    kind,
                    if from == kind {
                        reg
                    } else {
                        self.define(kind, |at, to| T::convert(at, kind, to, reg))
                    },
                )
            }
            Rule::call => {
                return self.call(node.clone())?.map_or_else(|| fault(&node, "this gives no value"), Ok);
            }
            Rule::place => match self.place(node)? {
                (variable, None) => return Ok(variable),
                (array, Some((kind, index))) => {
                    (kind, self.define(kind, |at, to| T::load(at, kind, to, [array.reg, index])))
                }
            },
            _ => (Scalar::Int, self.truth(|builder, untrue| builder.branch_if(node, false, untrue))?),
        };
        Ok(Value { ty: Type::Scalar(kind), reg })
    }

    /// A variable, with the type of its elements and the index if it is indexed.
    pub fn place(&mut self, node: Node<'a>) -> Result<(Value, Option<(Scalar, VirtReg)>)> {
        let ([name], index) = (children(node.clone()), node.into_inner().nth(1));
        let Some(&(_, variable)) = self.variables.iter().rfind(|variable| variable.0 == name.as_str()) else {
            return fault(&name, "there is no such variable");
        };
        match (variable.ty, index) {
            (_, None) => Ok((variable, None)),
            (Type::Array(kind), Some(index)) => Ok((variable, Some((kind, self.typed(index, INT)?)))),
            _ => fault(&name, "this is not an array"),
        }
    }

    pub fn call(&mut self, node: Node<'a>) -> Result<Option<Value>> {
        let ([name], arguments) = (children(node.clone()), node.clone().into_inner().skip(1));
        if let ("print", [argument]) = (name.as_str(), &arguments.clone().collect::<Vec<_>>()[..]) {
            let (kind, value) = self.scalar(argument.clone())?;
            let ty = Type::Scalar(kind);
            let format = self.define(Scalar::Int, |at, to| {
                T::symbol_address(at, to, if ty == FLOAT { ".Lfloat" } else { ".Lint" })
            });
            let signature = Signature::new(&[calls::Type::Pointer, ty.in_calls()], None).variadic(1);
            return self.call_symbol("printf", &signature, &[format, value]).map(|_| None);
        }
        let Some(&heading) = self.headings.get(name.as_str()) else {
            return fault(&name, "there is no such function");
        };
        if arguments.len() != heading.parameters.len() {
            return fault(&node, format!("expected {} arguments", heading.parameters.len()));
        }
        let arguments =
            arguments.zip(&heading.parameters).map(|(argument, &(_, ty))| self.typed(argument, ty));
        let arguments = arguments.collect::<Result<Vec<_>>>()?;
        let result = self.call_symbol(name.as_str(), &heading.signature(), &arguments)?;
        Ok(heading.result.map(|kind| Value { ty: Type::Scalar(kind), reg: result.get(0) }))
    }

    fn arithmetic(&mut self, node: Node<'a>) -> Result<(Scalar, VirtReg)> {
        let ([first], mut rest) = (children(node.clone()), node.into_inner().skip(1));
        let (kind, mut left) = self.scalar(first)?;
        while let Some((sign, right)) = rest.next().zip(rest.next()) {
            let operator = match (sign.as_str(), kind) {
                ("+", _) => Operator::Add,
                ("-", _) => Operator::Subtract,
                ("*", _) => Operator::Multiply,
                ("/", _) => Operator::Divide,
                (_, Scalar::Int) => Operator::Remainder,
                _ => return fault(&sign, "floats have no remainder"),
            };
            let operands = [left, self.typed(right, Type::Scalar(kind))?];
            left = self.define(kind, |at, to| T::compute(at, kind, operator, to, operands));
        }
        Ok((kind, left))
    }

    fn unary(&mut self, node: Node<'a>) -> Result<(Scalar, VirtReg)> {
        let mut parts = node.into_inner().rev();
        let (kind, mut reg) = self.scalar(parts.next().expect("the grammar has an operand"))?;
        for prefix in parts {
            reg = match (prefix.as_str(), kind) {
                ("!", Scalar::Float) => return fault(&prefix, "a float is neither true nor false"),
                ("!", _) => self.truth(|builder, untrue| {
                    builder.branch_on_integer(reg, true, untrue);
                    Ok(())
                })?,
                _ => {
                    // Zero less zero is not negative.
                    let zero = if kind == Scalar::Int { self.integer(0) } else { self.float(-0.0) };
                    self.define(kind, |at, to| T::compute(at, kind, Operator::Subtract, to, [zero, reg]))
                }
            };
        }
        Ok((kind, reg))
    }

    /// 1, unless `test` branches to the block that it is given.
    fn truth(&mut self, test: impl FnOnce(&mut Self, Block) -> Result<()>) -> Result<VirtReg> {
        let (result, [end]) = (self.integer(0), self.new_blocks());
        test(self, end)?;
        let one = self.integer(1);
        self.copy(result, one);
        self.fall_into(end);
        Ok(result)
    }

    /// Goes to `target` if the condition is as `wanted`, and otherwise on.
    pub fn branch_if(&mut self, node: Node<'a>, wanted: bool, target: Block) -> Result<()> {
        let node = innermost(node);
        match node.as_rule() {
            Rule::either | Rule::both => {
                let (settles, [after]) = (node.as_rule() == Rule::either, self.new_blocks());
                let mut parts = node.into_inner();
                while let Some(part) = parts.next() {
                    match parts.peek() {
                        Some(_) => {
                            self.branch_if(part, settles, if wanted == settles { target } else { after })?
                        }
                        None => self.branch_if(part, wanted, target)?,
                    }
                }
                self.fall_into(after);
            }
            Rule::comparison => {
                let [left, sign, right] = children(node);
                let (kind, a) = self.scalar(left)?;
                let b = self.typed(right, Type::Scalar(kind))?;
                let (relation, operands, wanted) = match sign.as_str() {
                    "==" => (Relation::Equal, [a, b], wanted),
                    "!=" => (Relation::Equal, [a, b], !wanted),
                    "<" => (Relation::Less, [a, b], wanted),
                    ">" => (Relation::Less, [b, a], wanted),
                    "<=" => (Relation::LessOrEqual, [a, b], wanted),
                    _ => (Relation::LessOrEqual, [b, a], wanted),
                };
                if kind == Scalar::Int {
                    self.branch(relation, wanted, operands, target);
                } else {
                    let holds =
                        self.define(Scalar::Int, |at, to| T::compare_floats(at, relation, to, operands));
                    self.branch_on_integer(holds, wanted, target);
                }
            }
            _ => {
                let value = self.typed(node, INT)?;
                self.branch_on_integer(value, wanted, target);
            }
        }
        Ok(())
    }

    fn branch_on_integer(&mut self, value: VirtReg, wanted: bool, target: Block) {
        let zero = self.integer(0);
        self.branch(Relation::Equal, !wanted, [value, zero], target);
    }

    fn branch(&mut self, relation: Relation, wanted: bool, operands: [VirtReg; 2], target: Block) {
        T::branch(&mut self.at, relation, wanted, operands, target);
        let [next] = self.new_blocks();
        self.fall_into(next);
    }

    fn define(&mut self, kind: Scalar, select: impl FnOnce(&mut Cursor<T>, VirtReg)) -> VirtReg {
        let reg = self.new_reg(kind);
        select(&mut self.at, reg);
        reg
    }

    pub fn integer(&mut self, value: i64) -> VirtReg {
        self.define(Scalar::Int, |at, to| T::integer(at, to, value))
    }

    fn float(&mut self, value: f64) -> VirtReg {
        let bits = self.integer(value.to_bits().cast_signed());
        self.define(Scalar::Float, |at, to| T::float_from_bits(at, to, bits))
    }

    pub fn zero(&mut self, kind: Scalar) -> VirtReg {
        if kind == Scalar::Int { self.integer(0) } else { self.float(0.0) }
    }
}
