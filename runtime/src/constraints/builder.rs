//! Describing one function, in the types of its target.

use super::allocation::Code;
use super::lowering::Lowering;
use super::{Allocation, Constraint, Edge, Error, Fault, Value};
use crate::Pipeline;
use crate::ir::Block;
use crate::pipeline::PipelineError;
use crate::tables::{SubRegId, Target, TargetEnum};

/// A function that is being described. Code goes to the block that was started last.
///
/// No method fails: the first fault is kept for [`Builder::allocate`].
#[must_use]
pub struct Builder<'a, T: Target> {
    pub(super) lowering: &'a mut Lowering,
    pub(super) pipeline: &'a mut Result<Pipeline, PipelineError>,
    pub(super) code: &'a mut Code<T>,
}

/// Values and blocks.
impl<'a, T: Target> Builder<'a, T> {
    /// Adds a value that lives in the registers of a class.
    #[inline]
    pub fn value(&mut self, class: T::RegClass) -> Value {
        self.lowering.value(class.id())
    }

    /// Adds a block, whose parameters each edge to it writes. Blocks count from 1; the entry is 0.
    #[inline]
    pub fn block(&mut self, parameters: &[Value]) -> Block {
        self.lowering.block(parameters)
    }

    /// Goes on in a block, once the last one has its terminator. Blocks come back in this order.
    #[inline]
    pub fn start(&mut self, block: Block) {
        let result = self.lowering.start(block);
        self.lowering.keep(result, None);
    }

    /// Allocates the function.
    ///
    /// # Errors
    /// If it breaks a rule, or an instruction needs more registers than there are.
    #[inline]
    pub fn allocate(self) -> Result<Allocation<'a, T>, Error> {
        match self.pipeline {
            Ok(pipeline) => self.lowering.allocate(pipeline)?,
            Err(error) => return Err(self.lowering.error(Fault::Refused, None, None).because(error)),
        }
        self.code.read(self.lowering)
    }
}

/// Code.
impl<T: Target> Builder<'_, T> {
    /// Says that the function receives a value in a register. Arguments come before all other code.
    #[inline]
    pub fn argument(&mut self, value: Value, reg: T::Reg) {
        let result = self.lowering.argument(value, reg.id());
        self.lowering.keep(result, None);
    }

    /// Adds an instruction. It is never moved, repeated or dropped.
    #[inline]
    pub fn inst(&mut self, tag: u32, constraints: &[Constraint<T>]) {
        let result = self.lowering.inst(tag, constraints.iter().map(|constraint| &constraint.untyped));
        self.lowering.keep(result, Some(tag));
    }

    /// Ends the block with an instruction that takes one of the edges. One without any leaves the function.
    ///
    /// If it writes a value, each of its successors must have no other predecessor.
    #[inline]
    pub fn terminator(&mut self, tag: u32, constraints: &[Constraint<T>], edges: &[Edge<'_>]) {
        let result = self.lowering.terminator(tag, constraints.iter().map(|it| &it.untyped), edges);
        self.lowering.keep(result, Some(tag));
    }

    /// Copies a value to one of the same size. This leaves a move only if they get different registers.
    #[inline]
    pub fn copy(&mut self, to: Value, from: Value) {
        let result = self.lowering.extract(to, from, SubRegId::NONE);
        self.lowering.keep(result, None);
    }

    /// Copies a part of a value, such as one register of a pair.
    #[inline]
    pub fn extract(&mut self, to: Value, from: Value, part: T::SubRegIdx) {
        let result = self.lowering.extract(to, from, part.into());
        self.lowering.keep(result, None);
    }

    /// Makes a value of these parts. What they leave out is undefined.
    pub fn combine(&mut self, to: Value, parts: &[(T::SubRegIdx, Value)]) {
        let result = self.lowering.combine(to, &mut parts.iter().map(|&(part, from)| (part.into(), from)));
        self.lowering.keep(result, None);
    }

    /// Gives a value contents that do not matter, at no cost.
    pub fn undefined(&mut self, value: Value) {
        let result = self.lowering.undefined(value);
        self.lowering.keep(result, None);
    }
}

/// Settings, which hold for the whole of this one function.
impl<T: Target> Builder<'_, T> {
    /// Keeps values out of a register and all that overlaps it, unless an operand is fixed to it.
    pub fn reserve(&mut self, reg: T::Reg) {
        self.lowering.body.restrictions.reserved.push(reg.id());
    }

    /// Allocates only the first `count` usable registers of a class, and none that overlaps the others.
    pub fn set_budget(&mut self, class: T::RegClass, count: u32) {
        self.lowering.body.restrictions.limit_class(class.id(), count);
    }

    /// Replaces the registers that the target's rules tell the function to preserve.
    pub fn set_callee_saved(&mut self, regs: &[T::Reg]) {
        self.lowering.body.restrictions.callee_saved = Some(regs.iter().map(|reg| reg.id()).collect());
    }

    /// Sets an attribute that the target's rules or hooks ask for, such as `"frame-pointer"` to `"all"`.
    pub fn set_attribute(&mut self, key: &str, value: &str) {
        self.lowering.body.set_attribute(key, value);
    }
}
