//! The untyped function.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::block::Blocks;
use super::inst::Insts;
use super::text::{Attributes, Texts};
use super::virt_reg::VirtRegs;
use super::{Frame, Text};
use crate::subtarget::{Restrictions, Subtarget};
use crate::tables::{PhysReg, Tables, VirtReg};

bitflags::bitflags! {
    /// What is known to hold of a function. Each pass says which of these it requires, sets and clears.
    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Properties: u8 {
        /// Each virtual register has one definition, of all its lanes.
        const SSA = 1;
        /// There are no PHIs.
        const NO_PHIS = 1 << 1;
        /// There are no virtual registers.
        const NO_VIRT_REGS = 1 << 2;
    }
}

/// Equal versions mean that something has not changed in between. No two functions share one.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Version {
    identity: u64,
    changes: u64,
}

impl Version {
    /// A version that nothing has.
    pub const NEVER: Self = Self { identity: u64::MAX, changes: 0 };
}

/// A function of any target. See the [module](super) for its rules.
#[derive(Clone)]
pub struct Body {
    /// What is known to hold of the function.
    pub properties: Properties,
    /// The stack objects, and what shapes the frame.
    pub frame: Frame,
    /// Limits on the registers to use, beyond the target's rules.
    pub restrictions: Restrictions,
    /// The registers that hold arguments, each with the virtual register that it is copied to.
    pub arguments: Vec<(PhysReg, Option<VirtReg>)>,
    /// The triple of the MIR file that it was read from, which counts if the subtarget has none.
    pub(crate) file_triple: Text,
    pub(super) blocks: Blocks,
    pub(super) insts: Insts,
    pub(super) virt_regs: VirtRegs,
    pub(super) texts: Texts,
    pub(super) attributes: Attributes,
    /// Counts changes to blocks, edges and the layout.
    pub(super) flow_changes: u64,
    /// Counts all other changes.
    pub(super) code_changes: u64,
    identity: Identity,
    name: Text,
    tables: &'static Tables,
    pub(super) subtarget: Arc<Subtarget>,
}

/// A number that no other function has, not even a clone.
struct Identity(u64);

impl Identity {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

impl Clone for Identity {
    fn clone(&self) -> Self {
        Self::fresh()
    }
}

impl Body {
    /// An empty function in SSA form.
    pub fn new(name: &str, subtarget: &Arc<Subtarget>) -> Self {
        let mut body = Self {
            properties: Properties::SSA,
            frame: Frame::default(),
            restrictions: Restrictions::default(),
            arguments: Vec::new(),
            file_triple: Text::NONE,
            blocks: Blocks::default(),
            insts: Insts::default(),
            virt_regs: VirtRegs::default(),
            texts: Texts::default(),
            attributes: Attributes::default(),
            flow_changes: 0,
            code_changes: 0,
            identity: Identity::fresh(),
            name: Text::NONE,
            tables: subtarget.tables(),
            subtarget: Arc::clone(subtarget),
        };
        body.name = body.add_text(name);
        body
    }

    /// Makes this an empty function again but keeps its memory, which is faster than [`Body::new`].
    pub fn reset(&mut self, name: &str) {
        self.properties = Properties::SSA;
        self.frame.clear();
        self.restrictions = Restrictions::default();
        self.arguments.clear();
        self.file_triple = Text::NONE;
        self.blocks.clear();
        self.insts.clear();
        self.virt_regs.clear();
        self.texts.clear();
        self.attributes.clear();
        self.flow_changes += 1;
        self.name = self.add_text(name);
    }

    /// As [`Body::reset`], for a function that may have another subtarget.
    pub fn reset_for(&mut self, name: &str, subtarget: &Arc<Subtarget>) {
        if !Arc::ptr_eq(&self.subtarget, subtarget) {
            (self.tables, self.subtarget) = (subtarget.tables(), Arc::clone(subtarget));
        }
        self.reset(name);
    }

    /// The function's symbol.
    pub fn name(&self) -> &str {
        self.text(self.name)
    }

    /// The target's tables.
    #[inline]
    pub fn tables(&self) -> &'static Tables {
        self.tables
    }

    /// The processor and features that the function is for.
    #[inline]
    pub fn subtarget(&self) -> &Arc<Subtarget> {
        &self.subtarget
    }

    /// Changes whenever blocks, edges or the layout may have.
    #[inline]
    pub fn flow_version(&self) -> Version {
        Version { identity: self.identity.0, changes: self.flow_changes }
    }

    /// Changes whenever control flow, instructions, live-ins or virtual registers may have.
    #[inline]
    pub fn code_version(&self) -> Version {
        Version { identity: self.identity.0, changes: self.flow_changes + self.code_changes }
    }
}
