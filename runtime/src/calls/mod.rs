//! Arguments, calls and returns, by the target's calling conventions.
//!
//! An [`Abi`] is a [`Signature`] with a place for each value. It appends the copies, stores and loads
//! that take values to and from those places, in a function that is not yet allocated.
//!
//! A value is a run of [`Regs`]: one virtual register for each scalar in it, in the order of memory,
//! with several for an integer that is wider than a register. The bits of a register above those of
//! its scalar may be anything.
//!
//! ```
//! # use tdgen_runtime::calls::{Abi, Callee, Signature, Type};
//! # use tdgen_runtime::{Function, Subtarget};
//! # use tdgen_x86::X86;
//! # let mut function = Function::<X86>::new("magnitude", &Subtarget::new::<X86>("", "")?);
//! # let entry = function.new_block();
//! let abi = Abi::new(&function, &Signature::new(&[Type::I64], Some(Type::I64)))?;
//! let incoming = abi.receive(&mut function, entry)?;
//! let result = abi.call(&mut function, entry, Callee::Symbol("labs"), &incoming.parameters)?;
//! abi.ret(&mut function, entry, &incoming, result)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assign;
mod moves;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

pub use types::{Layout, Part, Regs, Type};

use self::assign::{Assigner, Placed, Role};
use self::moves::{Address, Mover};
use crate::ir::{Block, Body, Frame, Inst, Operand, SlotKind, StackObject};
use crate::tables::rules::CallRule;
use crate::tables::{OpcodeId, PhysReg, VirtReg};
use crate::{Error, Machine, Place};

/// The types that a function takes and gives.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    /// In a call to a variadic function, the variadic arguments too.
    pub parameters: Vec<Type>,
    /// The result, if there is one.
    pub result: Option<Type>,
    /// For a variadic function, how many of the parameters are named.
    pub named: Option<usize>,
    /// The `Name` of a `CallRule`.
    pub convention: Cow<'static, str>,
}

impl Signature {
    /// A function of C's convention that is not variadic.
    pub fn new(parameters: &[Type], result: Option<Type>) -> Self {
        Self { parameters: parameters.to_vec(), result, named: None, convention: "ccc".into() }
    }

    /// Makes it a call to a variadic function, which names only the first `named` of the parameters.
    #[must_use]
    pub fn variadic(self, named: usize) -> Self {
        Self { named: Some(named), ..self }
    }
}

/// What a call goes to.
#[derive(Clone, Copy, Debug)]
pub enum Callee<'a> {
    /// A function by its name.
    Symbol(&'a str),
    /// The address in a register.
    Address(VirtReg),
}

/// What a function is given.
#[derive(Clone, Debug)]
pub struct Incoming {
    /// The value of each parameter.
    pub parameters: Vec<Regs>,
    /// Where the result goes, if it does not fit the registers.
    pub result_address: Option<VirtReg>,
}

/// A signature with a place for each value. It serves every function of the same subtarget and ABI.
#[derive(Clone)]
pub struct Abi {
    machine: Arc<Machine>,
    rule: &'static CallRule,
    parameters: Vec<Placed>,
    /// Has no pieces if it is returned in memory.
    result: Placed,
    /// The hidden parameter for such a result, and the hidden result if the convention has one.
    result_address: Option<(Placed, Option<Placed>)>,
    /// The size and the alignment of the stack arguments.
    stack: (u32, u32),
    is_variadic: bool,
}

impl Abi {
    /// Places the values of a signature, by the rules that apply to `body`.
    pub fn new(body: &Body, signature: &Signature) -> Result<Self, Error> {
        Self::assign(Machine::of(body), signature)
            .map_err(|reason| Error::invalid(body, Place::Function, reason))
    }

    fn assign(machine: Arc<Machine>, signature: &Signature) -> Result<Self, String> {
        let rule = types::convention(&machine, &signature.convention)?;
        let layout = |ty| Layout::with_rule(&machine, rule, ty);
        let is_variadic = signature.named.is_some();
        let results = || Assigner::new(&machine, rule, rule.results, is_variadic, 0);
        let mut arguments = Assigner::new(&machine, rule, rule.arguments, is_variadic, rule.reserved_bytes);
        let no_place = |what: &str| format!("the convention `{}` has no place for {what}", rule.name);

        let nothing = Type::Struct(Vec::new());
        let result = layout(signature.result.as_ref().unwrap_or(&nothing))?;
        let (result, result_address) =
            match results().place(result.clone(), Role::Named).filter(Placed::is_in_registers) {
                Some(placed) => (placed, None),
                None => {
                    let given = arguments.place(layout(&Type::Pointer)?, Role::ResultAddress);
                    let returned = results().place(layout(&Type::Pointer)?, Role::ResultAddress);
                    let returned = returned.filter(|it| rule.returns_address && it.is_in_registers());
                    (
                        Placed::nowhere(result),
                        Some((given.ok_or_else(|| no_place("the result's address"))?, returned)),
                    )
                }
            };
        let parameters = signature.parameters.iter().enumerate().map(|(index, ty)| {
            let role = if signature.named.is_some_and(|named| index >= named) {
                Role::Variadic
            } else {
                Role::Named
            };
            arguments
                .place(layout(ty)?, role)
                .ok_or_else(|| no_place(&format!("parameter {index}, a {ty:?}")))
        });
        let parameters = parameters.collect::<Result<_, _>>()?;
        let stack = arguments.stack();
        Ok(Self { machine, rule, parameters, result, result_address, stack, is_variadic })
    }

    /// The layout of a parameter, from which [`Layout::new_regs`] makes a value.
    pub fn parameter(&self, index: usize) -> &Layout {
        &self.parameters[index].layout
    }

    /// The layout of the result. It has no parts if there is none.
    pub fn result(&self) -> &Layout {
        &self.result.layout
    }

    /// Takes the parameters. This has to be the first code of the function.
    pub fn receive(&self, body: &mut Body, entry: Block) -> Result<Incoming, Error> {
        if self.rule.name != "ccc" {
            body.set_attribute("calling-convention", self.rule.name);
        }
        let mut mover = self.mover(body, entry)?;
        let hidden = self.result_address.as_ref().map(|(given, _)| given);
        let mut parameters = mover.take(hidden.into_iter().chain(&self.parameters))?;
        for (reg, value) in mover.registers {
            body.add_live_in(entry, reg);
            body.arguments.push((reg, Some(value)));
        }
        let result_address = hidden.map(|_| parameters.remove(0).get(0));
        Ok(Incoming { parameters, result_address })
    }

    /// Calls a function of this signature, and gives its result.
    pub fn call(
        &self,
        body: &mut Body,
        block: Block,
        callee: Callee<'_>,
        arguments: &[Regs],
    ) -> Result<Regs, Error> {
        if arguments.len() != self.parameters.len() {
            let reason =
                format!("a call has {} arguments for {} parameters", arguments.len(), self.parameters.len());
            return Err(Error::invalid(body, block, reason));
        }
        body.frame.makes_calls = true;
        let frame_rule = self.machine.frame_rule();
        let mut mover = self.mover(body, block)?;
        mover.mark(frame_rule.and_then(|rule| rule.call_start), self.stack.0);
        if self.stack.0 > 0 {
            let object = StackObject::new(SlotKind::Local, self.stack.0.into(), self.stack.1);
            mover.outgoing =
                Some(mover.body.frame.add(StackObject { stack_id: Frame::OUTGOING.into(), ..object }));
        }
        let mut result_slot = None;
        if let Some((given, _)) = &self.result_address {
            let slot = *result_slot.insert(mover.new_slot(&self.result.layout));
            let address = mover.address_of(Address::of_slot(slot))?;
            mover.give(given, address.into())?;
        }
        self.parameters.iter().zip(arguments).try_for_each(|(placed, &value)| mover.give(placed, value))?;

        let call = match callee {
            Callee::Symbol(name) => {
                let symbol = Operand::new(crate::ir::OperandValue::Symbol(mover.body.add_text(name)));
                mover.make(self.rule.call, &[symbol], None)
            }
            Callee::Address(address) => {
                let template = self.rule.call_indirect.ok_or_else(|| mover.lacks("CallIndirect"))?;
                mover.make(template, &[Operand::read(address)], None)
            }
        };
        mover.body.add_reg_mask(call, self.rule.preserved);
        mover.fill_registers(call);
        for &template in self.rule.before_variadic_call.iter().filter(|_| self.is_variadic) {
            let inst = mover.make(template, &[], None);
            mover.body.append(block, inst);
            let results = mover.body.operands(inst).iter().filter(|it| it.is_def() && !it.is_implicit());
            for reg in results.filter_map(|result| result.phys()).collect::<Vec<_>>() {
                mover.body.push_operand(call, Operand::implicit_read(reg));
            }
        }
        mover.body.append(block, call);
        mover.mark(frame_rule.and_then(|rule| rule.call_end), self.stack.0);

        let result = match result_slot {
            Some(slot) => mover.load_all(&self.result.layout, Address::of_slot(slot))?,
            None => mover.take([&self.result].into_iter())?[0],
        };
        let link = frame_rule.and_then(|rule| rule.return_address);
        let written: Vec<_> = mover.registers.iter().map(|&(reg, _)| reg).chain(link).collect();
        written.into_iter().for_each(|reg| add_result(body, call, reg));
        Ok(result)
    }

    /// Returns `value`, which is [`Regs::NONE`] in a function without a result.
    pub fn ret(
        &self,
        body: &mut Body,
        block: Block,
        incoming: &Incoming,
        value: Regs,
    ) -> Result<Inst, Error> {
        let mut mover = self.mover(body, block)?;
        match (&self.result_address, incoming.result_address) {
            (None, _) => mover.give(&self.result, value)?,
            (Some((_, returned)), Some(address)) => {
                mover.check(&self.result.layout, value)?;
                mover.store_all(&self.result.layout, value, Address::in_reg(address))?;
                returned.iter().try_for_each(|placed| mover.give(placed, address.into()))?;
            }
            (Some(_), None) => {
                return Err(Error::invalid(
                    body,
                    block,
                    "the function was not given an address for its result",
                ));
            }
        }
        let ret = mover.make(self.rule.ret, &[], None);
        mover.fill_registers(ret);
        body.append(block, ret);
        Ok(ret)
    }

    fn mover<'a>(&'a self, body: &'a mut Body, block: Block) -> Result<Mover<'a>, Error> {
        if !std::ptr::eq(body.tables(), self.machine.tables())
            || body.subtarget().hw_mode() != self.machine.hw_mode()
        {
            return Err(Error::invalid(body, block, "this `Abi` was made for another target"));
        }
        Ok(Mover {
            machine: &self.machine,
            rule: self.rule,
            body,
            block,
            outgoing: None,
            registers: Vec::new(),
        })
    }
}

impl Mover<'_> {
    /// Adds the marker of a call's start or end, if the target has one.
    fn mark(&mut self, opcode: Option<OpcodeId>, bytes: u32) {
        let Some(opcode) = opcode else { return };
        let count = self.body.tables().inst(opcode).num_operands();
        let operands: smallvec::SmallVec<[_; 4]> =
            (0..count).map(|index| Operand::imm(if index == 0 { bytes.into() } else { 0 })).collect();
        let marker = self.body.new_inst(opcode, &operands);
        self.body.append(self.block, marker);
    }

    /// Copies the values that were given to their registers, which `reader` then reads.
    fn fill_registers(&mut self, reader: Inst) {
        for (reg, value) in self.registers.drain(..) {
            let copy = self.body.new_copy(Operand::def(reg), Operand::read(value));
            self.body.append(self.block, copy);
            self.body.push_operand(reader, Operand::implicit_read(reg));
        }
    }
}

fn add_result(body: &mut Body, call: Inst, reg: PhysReg) {
    if !body.operands(call).iter().any(|operand| operand.is_def() && operand.phys() == Some(reg)) {
        body.push_operand(call, Operand::implicit_def(reg));
    }
}
