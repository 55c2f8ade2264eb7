//! The values that DBG_INSTR_REFs name by number.

use rustc_hash::FxHashMap;

use super::Run;
use crate::analysis::Point;
use crate::ir::{Body, Operand};
use crate::passes::debug_values::{self, InstRef};
use crate::tables::{OpcodeId, PhysReg, SubRegId, VirtReg};

/// The numbered physical registers that wait for their copies at once.
const MAX_FIXED: usize = 64;

/// What an instruction's number refers to: a part of a value as it is from a gap on.
#[derive(Clone, Copy)]
pub(super) struct Referent {
    pub value: VirtReg,
    pub part: SubRegId,
    gap: u32,
    pub is_phi: bool,
}

impl Run<'_> {
    /// The split values that numbers stand for. A number that is given twice stands for none.
    pub(super) fn referents(&self, body: &Body) -> FxHashMap<InstRef, Option<Referent>> {
        let mut referents = FxHashMap::default();
        let mut note = |name, operand: Operand, gap, is_phi| {
            let value = operand.virt().filter(|&value| self.is_split(value));
            let referent = value.map(|value| Referent { value, part: operand.sub_reg(), gap, is_phi });
            referents.entry(name).and_modify(|known| *known = None).or_insert(referent);
        };
        for position in (0..body.layout().len()).filter(|_| body.may_contain(OpcodeId::DBG_INSTR_REF)) {
            // Arguments and the results of calls are numbered while they are still in physical registers.
            let mut fixed = Vec::new();
            for (inst, gap) in self.insts_and_gaps(body, position) {
                let operands = body.operands(inst);
                if let (OpcodeId::COPY, [to, from, ..]) = (body.opcode(inst), operands) {
                    let is_copied =
                        |it: &(InstRef, PhysReg)| from.phys() == Some(it.1) && to.virt().is_some();
                    fixed
                        .extract_if(.., |it| is_copied(it))
                        .for_each(|(name, _)| note(name, *to, gap + 1, false));
                }
                fixed.retain(|&(_, reg)| {
                    !operands.iter().any(|it| debug_values::clobbers(self.tables, *it, reg))
                });
                let (number, after) = match (body.opcode(inst), operands) {
                    (OpcodeId::DBG_PHI, [_, number, ..]) => (number.as_imm().unwrap_or(0) as u32, gap),
                    _ => (body.notes(inst).debug_number, gap + 1),
                };
                let is_named = |&(place, it): &(usize, &Operand)| it.is_def() || place == 0 && after == gap;
                for (place, &operand) in operands.iter().enumerate().filter(|_| number != 0).filter(is_named)
                {
                    let name = InstRef { number, operand: place as u32 };
                    match operand.phys() {
                        Some(reg) if fixed.len() < MAX_FIXED => fixed.push((name, reg)),
                        _ => note(name, operand, after, after == gap),
                    }
                }
            }
        }
        referents
    }

    /// Whether a value is sure to be at a gap what it was.
    pub(super) fn is_unchanged(&self, Referent { value, gap: then, .. }: Referent, now: u32) -> bool {
        let block = |gap| self.live.numbering().position_at(Point::before(gap).previous());
        self.live.only_write(value).is_some()
            && self.live.lanes_at(value, Point::before(now).previous()).any()
            || then <= now && block(then) == block(now) && self.first_write(value, then..now).is_none()
    }
}
