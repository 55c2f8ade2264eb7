//! What no table can say.

use std::borrow::Cow;
use std::sync::Arc;

use smallvec::SmallVec;

use crate::ir::{Body, Operand};
use crate::tables::rules::Architecture;
use crate::tables::{ClassId, PhysReg, Tables, Target};

/// The few questions that a target may answer in Rust. A regular machine needs none of them.
///
/// A target that extends another has its own numbering, so a hook that is to serve both looks
/// registers and opcodes up by name in [`Body::tables`].
pub trait Hooks: Send + Sync + 'static {
    /// The hooks of the target that this one extends, which answer whatever this one does not.
    fn base(&self) -> Option<&dyn Hooks> {
        None
    }

    /// Adds what follows from the function's attributes to the limits that it states itself.
    /// The answer must not change while the function is allocated.
    fn restrict(&self, body: &Body, restrictions: &mut Restrictions) {
        if let Some(base) = self.base() {
            base.restrict(body, restrictions);
        }
    }

    /// Appends the assembly of an operand whose `PrintMethod` has no `OperandFormat` that fits its
    /// parts, and says whether it did.
    fn print_operand(&self, body: &Body, method: &str, parts: &[Operand], out: &mut String) -> bool {
        self.base().is_some_and(|base| base.print_operand(body, method, parts, out))
    }
}

/// Limits on the registers of one function, beyond the target's rules.
#[derive(Clone, PartialEq, Eq, Hash, Default, Debug)]
pub struct Restrictions {
    /// More reserved registers. All that overlaps them is reserved too.
    pub reserved: SmallVec<[PhysReg; 8]>,
    /// Vector registers that `reserve-spill-lanes` keeps from the allocators, until scalar spills are lowered.
    pub kept_for_lanes: SmallVec<[PhysReg; 4]>,
    /// Counts that replace those of the target's `RegisterBudget` rules, by name.
    pub budgets: Vec<(Cow<'static, str>, u32)>,
    /// Classes of which only so many registers are allocated.
    pub class_budgets: Vec<(ClassId, u32)>,
    /// The registers to preserve, if they are not those of the target's rules.
    pub callee_saved: Option<Vec<PhysReg>>,
    /// The stack pointer, if it is not that of the target's rules.
    pub stack_pointer: Option<PhysReg>,
    /// The function's owner writes the spill code, so each spill or reload is one generic instruction.
    pub has_opaque_spills: bool,
}

impl Restrictions {
    /// Whether it says nothing about registers.
    #[inline]
    pub(super) fn limits_nothing(&self) -> bool {
        let Self {
            reserved,
            kept_for_lanes,
            budgets,
            class_budgets,
            callee_saved,
            stack_pointer,
            has_opaque_spills: _,
        } = self;
        reserved.is_empty()
            && kept_for_lanes.is_empty()
            && budgets.is_empty()
            && class_budgets.is_empty()
            && callee_saved.is_none()
            && stack_pointer.is_none()
    }

    /// The count that was set for a budget.
    pub fn budget(&self, name: &str) -> Option<u32> {
        self.budgets.iter().find(|budget| budget.0 == name).map(|budget| budget.1)
    }

    /// Allocates only the first `count` usable registers of a class, and none that overlaps the others.
    pub fn limit_class(&mut self, class: ClassId, count: u32) {
        self.class_budgets.retain(|budget| budget.0 != class);
        self.class_budgets.push((class, count));
    }

    /// Sets the count of a budget, unless a lower one is set already.
    pub fn limit(&mut self, name: impl Into<Cow<'static, str>>, count: u32) {
        let name = name.into();
        match self.budgets.iter_mut().find(|budget| budget.0 == name) {
            Some(budget) => budget.1 = budget.1.min(count),
            None => self.budgets.push((name, count)),
        }
    }
}

/// A target whose type is not known at compile time: its tables and its hooks.
#[derive(Clone)]
pub struct AnyTarget {
    tables: &'static Tables,
    hooks: Arc<dyn Hooks>,
}

impl AnyTarget {
    /// Forgets the type of a generated target.
    pub fn of<T: Target + Hooks>() -> Self {
        Self { tables: T::TABLES, hooks: Arc::new(T::default()) }
    }

    /// The target's tables.
    #[inline]
    pub fn tables(&self) -> &'static Tables {
        self.tables
    }

    /// The target's hooks.
    #[inline]
    pub fn hooks(&self) -> &dyn Hooks {
        &*self.hooks
    }

    /// The target's architecture that serves a triple, if there is one.
    pub fn architecture(&self, triple: &str) -> Option<&'static Architecture> {
        let name = triple.split('-').next()?;
        self.tables.rules().architectures.iter().find(|architecture| architecture.name == name)
    }
}
