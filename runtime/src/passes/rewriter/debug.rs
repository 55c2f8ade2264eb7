//! Debug values: where their values are, and where they go.

use super::Run;
use super::moves::{Move, Step};
use super::variables::Restatement;
use crate::analysis::Point;
use crate::ir::{Body, Inst, Operand, OperandFlags, OperandValue, StackSlot};
use crate::passes::debug_values::{InstRef, make_unknown, point_at_slot};
use crate::tables::OpcodeId;

/// LLVM numbers further instructions from the highest that it sees, and does not look at DBG_PHIs for that.
const FIRST_NEW_NUMBER: i64 = 1 << 30;

impl Run<'_> {
    pub(super) fn locate_debug_values(&self, body: &mut Body, inst: Inst, point: Point) {
        for place in 0..body.operands(inst).len() {
            self.locate(body, inst, place, point);
        }
    }

    /// A result that now goes to a slot has no operand for the debugger to refer to, so a DBG_PHI takes its number.
    pub(super) fn number_folded_result(&mut self, body: &mut Body, index: u32, slot: StackSlot) {
        let inst = self.live.numbering().inst(index);
        let mut notes = body.notes(inst);
        let number = std::mem::take(&mut notes.debug_number);
        if number != 0 {
            body.set_notes(inst, notes);
            let operands = [
                Operand::slot(slot),
                Operand::imm(number.into()),
                Operand::imm(8 * body.frame[slot].size as i64),
            ];
            self.state.moves.push(Move {
                gap: index + 1,
                step: Step::Store(body.new_raw_inst(OpcodeId::DBG_PHI, &operands)),
            });
        }
    }

    /// Adds the debug instructions that say anew where variables are, once their values have slots.
    pub(super) fn plan_restatements(&mut self, body: &mut Body, restatements: Vec<Restatement>) {
        if restatements.is_empty() {
            return;
        }
        let numbers = body
            .insts_ever(OpcodeId::DBG_PHI)
            .filter_map(|operands| operands.get(1)?.as_imm())
            .filter(|&number| number <= u32::MAX.into());
        let mut number = numbers.fold(FIRST_NEW_NUMBER, i64::max);
        for Restatement { gap, point, claim } in restatements {
            let is_by_number = body.opcode(claim.model) == OpcodeId::DBG_INSTR_REF;
            let inst = if is_by_number {
                number += 1;
                let value = Operand::read(claim.value).with_sub_reg(claim.part).with(OperandFlags::DEBUG);
                body.new_raw_inst(OpcodeId::DBG_PHI, &[value, Operand::imm(number)])
            } else {
                body.duplicate_inst(claim.model)
            };
            match point {
                Some(point) => self.locate(body, inst, 0, point),
                None => make_unknown(body, inst, 0),
            }
            // A register that has been given up may still hold the value for a while, and one that is named by
            // its number is lost by itself when it is overwritten.
            if body.operands(inst)[0].value() == Operand::NO_REG.value() && (point.is_some() || is_by_number)
            {
                continue;
            }
            self.state.moves.push(Move { gap, step: Step::Debug(inst) });
            if is_by_number {
                let name = body.add_text(&InstRef { number: number as u32, operand: 0 }.to_string());
                let reference = body.duplicate_inst(claim.model);
                body.operands_mut(reference)[2] = Operand::new(OperandValue::Opaque(name));
                self.state.moves.push(Move { gap, step: Step::Debug(reference) });
            }
        }
        self.state.moves.sort_unstable_by_key(|it| (it.gap, it.step));
    }

    fn locate(&self, body: &mut Body, inst: Inst, place: usize, point: Point) {
        let operand = body.operands(inst)[place];
        let Some(value) = operand.virt().filter(|&value| self.allocation.is_selected(value)) else { return };
        let lanes = body.lanes(value, operand.sub_reg()) & self.live.whole(value);
        if let Some(residence) =
            self.allocation.at(value, point).filter(|it| it.segment.lanes.contains(lanes))
        {
            let operand = &mut body.operands_mut(inst)[place];
            self.put(operand, residence.reg);
            operand.set(OperandFlags::RENAMABLE, false);
        } else if let Some(slot) = self.whole_slot(value).filter(|_| self.live.lanes_at(value, point).any()) {
            point_at_slot(body, inst, place, slot);
        } else {
            make_unknown(body, inst, place);
        }
    }
}
