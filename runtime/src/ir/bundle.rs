//! Bundles.
//!
//! A bundle is one instruction with the opcode BUNDLE. Its operands are the header's followed by each
//! member's, so a pass that looks at operands handles bundles without knowing of them. As in LLVM,
//! the members read before any of them writes, except for operands marked `INTERNAL`.

use std::ops::Range;

use super::{Body, Inst, InstNotes, Operand};
use crate::tables::{InstFlags, OpcodeId};

/// An instruction inside a bundle.
#[derive(Clone, Debug)]
pub struct BundleMember {
    /// Holds the member's opcode, marks, location and notes. Its own operands are out of date.
    pub inst: Inst,
    /// Where its operands are among the bundle's. Those in no member's range are the header's.
    pub operands: Range<usize>,
}

impl Body {
    /// Makes a bundle of instructions that are in no block and are not bundles.
    pub fn new_bundle(&mut self, header: &[Operand], members: &[Inst]) -> Inst {
        let mut operands = header.to_vec();
        let first_member = self.insts.members.len() as u32;
        for &inst in members {
            let start = operands.len();
            operands.extend_from_slice(self.operands(inst));
            self.insts.members.push(BundleMember { inst, operands: start..operands.len() });
        }
        let bundle = self.new_raw_inst(OpcodeId::BUNDLE, &operands);
        let members = (first_member, self.insts.members.len() as u32);
        self.set_notes(bundle, InstNotes { members, ..InstNotes::default() });
        bundle
    }

    /// The members of a bundle; none for another instruction.
    pub fn bundle_members(&self, bundle: Inst) -> &[BundleMember] {
        let (start, end) = self.notes(bundle).members;
        &self.insts.members[start as usize..end as usize]
    }

    /// The opcode and operands of an instruction, or of each member if it is a bundle.
    pub fn unbundled(&self, inst: Inst) -> impl Iterator<Item = (OpcodeId, &[Operand])> {
        let (opcode, operands) = (self.opcode(inst), self.operands(inst));
        let members = if opcode == OpcodeId::BUNDLE { self.bundle_members(inst) } else { &[] };
        let members =
            members.iter().map(|member| (self.opcode(member.inst), &operands[member.operands.clone()]));
        (opcode != OpcodeId::BUNDLE).then_some((opcode, operands)).into_iter().chain(members)
    }

    #[cold]
    pub(super) fn bundle_flags(&self, bundle: Inst) -> InstFlags {
        self.unbundled(bundle)
            .fold(InstFlags::empty(), |flags, (opcode, _)| flags | self.tables().inst(opcode).flags)
    }
}
