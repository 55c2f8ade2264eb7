//! Functions and statements. A variable is one virtual register that is written many times: the
//! allocators do not need SSA form.

use std::collections::HashMap;
use std::sync::Arc;

use tdgen_runtime::calls::{self, Abi, Callee, Incoming, Regs, Signature};
use tdgen_runtime::ir::{Block, Operand, Properties, SlotKind, StackObject};
use tdgen_runtime::tables::VirtReg;
use tdgen_runtime::{Function, Subtarget};

use crate::select::{Cursor, Select};
use crate::syntax::{Heading, Node, Result, Rule, Scalar, Type, children, fault};

pub type Headings<'a> = HashMap<&'a str, &'a Heading<'a>>;

#[derive(Clone, Copy)]
pub struct Value {
    pub ty: Type,
    pub reg: VirtReg,
}

pub struct Builder<'a, T: Select> {
    pub at: Cursor<T>,
    pub headings: &'a Headings<'a>,
    /// The innermost comes last.
    pub variables: Vec<(&'a str, Value)>,
    result: Option<Scalar>,
    abi: Abi,
    incoming: Incoming,
    /// The blocks that control can reach, in the order of the source.
    layout: Vec<Block>,
}

pub fn build<'a, T: Select>(
    heading: &Heading<'a>,
    body: Node<'a>,
    headings: &'a Headings<'a>,
    subtarget: &Arc<Subtarget>,
) -> Result<Function<T>> {
    let mut function = Function::<T>::new(heading.name.as_str(), subtarget);
    function.properties = Properties::NO_PHIS;
    if function.name() != "main" {
        function.set_attribute("linkage", "internal");
    }
    let entry = function.new_block();
    let abi = Abi::new(&function, &heading.signature())?;
    let incoming = abi.receive(&mut function, entry)?;
    let at = Cursor { function, block: entry };
    let mut builder = Builder {
        at,
        headings,
        variables: Vec::new(),
        result: heading.result,
        abi,
        incoming,
        layout: vec![entry],
    };

    for (index, &(name, ty)) in heading.parameters.iter().enumerate() {
        builder.declare(name, Value { ty, reg: builder.incoming.parameters[index].get(0) });
    }
    builder.statement(body)?;
    let zero = heading.result.map(|kind| builder.zero(kind));
    builder.leave(zero)?;
    *builder.at.function.layout_mut() = builder.layout;
    Ok(builder.at.function)
}

impl<'a, T: Select> Builder<'a, T> {
    fn statement(&mut self, node: Node<'a>) -> Result<()> {
        match node.as_rule() {
            Rule::block => {
                let outer = self.variables.len();
                node.into_inner().try_for_each(|statement| self.statement(statement))?;
                self.variables.truncate(outer);
            }
            Rule::array => self.array(children(node))?,
            Rule::variable => {
                let [name, value] = children(node);
                let value = self.value(value)?;
                self.declare(name.as_str(), value);
            }
            Rule::assignment => {
                let [place, value] = children(node);
                match self.place(place)? {
                    (variable, None) => {
                        let value = self.typed(value, variable.ty)?;
                        self.copy(variable.reg, value);
                    }
                    (array, Some((kind, index))) => {
                        let value = self.typed(value, Type::Scalar(kind))?;
                        T::store(&mut self.at, kind, value, [array.reg, index]);
                    }
                }
            }
            Rule::choice => self.choice(node)?,
            Rule::repetition => {
                let [condition, body] = children(node);
                let [start, end] = self.new_blocks();
                self.fall_into(start);
                self.branch_if(condition, false, end)?;
                self.statement(body)?;
                self.jump(start, end);
            }
            Rule::exit => {
                let value = match (node.clone().into_inner().next(), self.result) {
                    (Some(value), Some(kind)) => Some(self.typed(value, Type::Scalar(kind))?),
                    (None, None) => None,
                    (Some(_), None) => return fault(&node, "this function has no result"),
                    (None, Some(_)) => return fault(&node, "this needs a value"),
                };
                self.leave(value)?;
            }
            _ => drop(self.call(children::<1>(node)[0].clone())?),
        }
        Ok(())
    }

    fn array(&mut self, [name, element, length]: [Node<'a>; 3]) -> Result<()> {
        let Ok(count) = length.as_str().parse::<u32>() else {
            return fault(&length, "this array is too long");
        };
        let slot = self.at.function.frame.add(StackObject::new(SlotKind::Local, 8 * u64::from(count), 8));
        let reg = self.new_reg(Scalar::Int);
        T::slot_address(&mut self.at, reg, slot);
        let arguments = [reg, self.integer(0), self.integer(8 * i64::from(count))];
        let signature = Signature::new(&[calls::Type::Pointer, calls::Type::I64, calls::Type::U64], None);
        self.call_symbol("memset", &signature, &arguments)?;
        self.variables.push((name.as_str(), Value { ty: Type::Array(Scalar::named(&element)), reg }));
        Ok(())
    }

    fn choice(&mut self, node: Node<'a>) -> Result<()> {
        let ([end], mut parts) = (self.new_blocks(), node.into_inner());
        while let Some(first) = parts.next() {
            match parts.next() {
                Some(body) if parts.peek().is_some() => {
                    let [otherwise] = self.new_blocks();
                    self.branch_if(first, false, otherwise)?;
                    self.statement(body)?;
                    self.jump(end, otherwise);
                }
                Some(body) => {
                    self.branch_if(first, false, end)?;
                    self.statement(body)?;
                }
                None => self.statement(first)?,
            }
        }
        self.fall_into(end);
        Ok(())
    }

    fn declare(&mut self, name: &'a str, value: Value) {
        let reg = self.new_reg(if let Type::Scalar(kind) = value.ty { kind } else { Scalar::Int });
        self.copy(reg, value.reg);
        self.variables.push((name, Value { reg, ..value }));
    }

    fn leave(&mut self, value: Option<VirtReg>) -> Result<()> {
        self.abi.ret(
            &mut self.at.function,
            self.at.block,
            &self.incoming,
            value.map_or(Regs::NONE, Regs::from),
        )?;
        let [unreachable] = self.new_blocks();
        self.start(unreachable);
        Ok(())
    }

    pub fn call_symbol(&mut self, name: &str, signature: &Signature, arguments: &[VirtReg]) -> Result<Regs> {
        let arguments: Vec<_> = arguments.iter().map(|&reg| Regs::from(reg)).collect();
        let abi = Abi::new(&self.at.function, signature)?;
        Ok(abi.call(&mut self.at.function, self.at.block, Callee::Symbol(name), &arguments)?)
    }

    pub fn new_reg(&mut self, kind: Scalar) -> VirtReg {
        self.at.function.new_reg(T::class(kind))
    }

    pub fn copy(&mut self, to: VirtReg, from: VirtReg) {
        let copy = self.at.function.new_copy(Operand::def(to), Operand::read(from));
        self.at.function.append(self.at.block, copy);
    }

    pub fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.at.function.new_block())
    }

    /// Ends the block with a jump to `to`, and goes on in `next`.
    pub fn jump(&mut self, to: Block, next: Block) {
        T::jump(&mut self.at, to);
        self.start(next);
    }

    pub fn fall_into(&mut self, next: Block) {
        self.at.function.connect(self.at.block, next);
        self.start(next);
    }

    /// Code that nothing reaches is checked like the rest, but its blocks lose their edges and are left out.
    fn start(&mut self, next: Block) {
        let (function, ended) = (&mut self.at.function, std::mem::replace(&mut self.at.block, next));
        while let Some(edge) =
            function.successors(ended).first().filter(|_| self.layout.last() != Some(&ended))
        {
            let to = edge.to;
            function.remove_edge(ended, to);
        }
        if !function.predecessors(next).is_empty() {
            self.layout.push(next);
        }
    }
}
