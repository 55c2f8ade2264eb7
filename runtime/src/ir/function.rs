//! The typed function.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Body, Inst};
use crate::subtarget::Subtarget;
use crate::tables::{Target, TargetEnum, VirtReg};

/// A function of the target `T`: a [`Body`] that takes and gives the target's enums.
#[derive(Clone)]
pub struct Function<T: Target> {
    body: Body,
    target: PhantomData<T>,
}

impl<T: Target> Function<T> {
    /// An empty function in SSA form.
    ///
    /// # Panics
    ///
    /// If the subtarget is of another target.
    pub fn new(name: &str, subtarget: &Arc<Subtarget>) -> Self {
        Self::from_body(Body::new(name, subtarget)).expect("the subtarget is of another target")
    }

    /// Gives a function its type, if it is of this target.
    pub fn from_body(body: Body) -> Option<Self> {
        std::ptr::eq(body.tables(), T::TABLES).then_some(Self { body, target: PhantomData })
    }

    /// Forgets the function's type.
    pub fn into_body(self) -> Body {
        self.body
    }

    /// Adds a virtual register.
    #[inline]
    pub fn new_reg(&mut self, class: T::RegClass) -> VirtReg {
        self.body.new_virt_reg(class.into())
    }

    /// An instruction's opcode.
    #[inline]
    pub fn opcode(&self, inst: Inst) -> T::Opcode {
        T::Opcode::from_id(self.body.opcode(inst))
    }

    /// The physical register that an operand holds, if it holds one.
    #[inline]
    pub fn reg(&self, inst: Inst, operand: usize) -> Option<T::Reg> {
        self.body.operands(inst).get(operand)?.phys().map(T::Reg::from_id)
    }

    /// The operand of this name, if the instruction has one.
    #[inline]
    pub fn named_operand(&self, inst: Inst, name: T::OpName) -> Option<super::Operand> {
        let index = T::TABLES.operand_index(self.body.opcode(inst), name.into())?;
        self.body.operands(inst).get(index).copied()
    }
}

impl<T: Target> Deref for Function<T> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        &self.body
    }
}

impl<T: Target> DerefMut for Function<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
