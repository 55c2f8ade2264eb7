//! Debug values: where their values are, and where they go next within the block.

use super::Run;
use super::moves::{Move, Step};
use crate::analysis::Point;
use crate::ir::{Body, Inst, Operand, OperandFlags, OperandValue, StackSlot, Text};
use crate::passes::debug_values::{make_unknown, point_at_slot};
use crate::tables::{InstFlags, OpcodeId, VirtReg};

/// The variables that are followed at once; with more, the oldest is left to the later passes.
const MAX_BINDINGS: usize = 64;

/// A variable whose value will move.
#[derive(Clone, Copy)]
struct Binding {
    variable: Text,
    value: VirtReg,
    /// A DBG_VALUE that is in no block and still names the virtual register.
    model: Inst,
    moves_at: Point,
}

#[derive(Default)]
pub(super) struct Bindings(Vec<Binding>);

impl Bindings {
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

impl Run<'_> {
    pub(super) fn locate_debug_values(&mut self, body: &mut Body, inst: Inst, point: Point) {
        if !self.allocation.split.is_empty() {
            self.bind(body, inst, point);
        }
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

    fn bind(&mut self, body: &mut Body, inst: Inst, point: Point) {
        let is_single = body.opcode(inst) == OpcodeId::DBG_VALUE;
        let operands = body.operands(inst);
        let Some(OperandValue::Opaque(variable)) =
            operands.get(if is_single { 2 } else { 0 }).map(|it| it.value())
        else {
            return;
        };
        self.state.bindings.0.retain(|binding| body.text(binding.variable) != body.text(variable));
        let Some(value) = operands[0].virt().filter(|_| is_single) else { return };
        if let Some(moves_at) = self.next_move(value, point) {
            let bindings = &mut self.state.bindings.0;
            if bindings.len() == MAX_BINDINGS {
                bindings.remove(0);
            }
            bindings.push(Binding { variable, value, model: body.duplicate_inst(inst), moves_at });
        }
    }

    /// The next point at which a value that lives on enters or leaves a register.
    fn next_move(&self, value: VirtReg, point: Point) -> Option<Point> {
        let all = self.allocation.of(value);
        let next = all.get(all.partition_point(|it| it.segment.end <= point))?.segment;
        let moves_at = if next.start <= point { next.end } else { next.start };
        [point, moves_at].iter().all(|&at| self.live.lanes_at(value, at).any()).then_some(moves_at).filter(
            |&at| {
                // A write in between gives the register another value than the variable's.
                let accesses = self.live.accesses(value);
                let later = accesses[accesses.partition_point(|it| it.index <= point.index())..].iter();
                later
                    .take_while(|it| Point::result(it.index) <= at)
                    .take(MAX_BINDINGS + 1)
                    .enumerate()
                    .all(|(count, it)| it.writes.is_empty() && count < MAX_BINDINGS)
            },
        )
    }

    /// Says anew where the variables are whose values have moved by this gap.
    #[inline]
    pub(super) fn follow_debug_values(&mut self, body: &mut Body, gap: Point) {
        if self.state.bindings.0.iter().any(|binding| binding.moves_at <= gap) {
            self.follow(body, gap);
        }
    }

    #[cold]
    fn follow(&mut self, body: &mut Body, gap: Point) {
        let latest = self.state.code.iter().rfind(|&&inst| !body.is_debug(inst));
        if latest.is_some_and(|&inst| body.inst_flags(inst).contains(InstFlags::TERMINATOR)) {
            return;
        }
        let mut bindings = std::mem::take(&mut self.state.bindings.0);
        bindings.retain_mut(|binding| {
            if binding.moves_at > gap {
                return true;
            }
            let inst = body.duplicate_inst(binding.model);
            self.locate(body, inst, 0, gap);
            // A register that has been given up may still hold the value for a while.
            if body.operands(inst)[0].value() != Operand::NO_REG.value() {
                self.state.code.push(inst);
            }
            self.next_move(binding.value, gap).map(|next| binding.moves_at = next).is_some()
        });
        self.state.bindings.0 = bindings;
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
