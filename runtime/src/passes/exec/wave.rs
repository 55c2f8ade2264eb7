//! Questions about instructions, and new instructions, in the terms of the wave table.

use smallvec::{SmallVec, smallvec};

use crate::ir::{AnyReg, Body, Inst, Operand, OperandFlags, OperandValue};
use crate::tables::rules::{ExecutionMask, WaveOp, WaveOperand, WaveTable};
use crate::tables::{InstFlags, OpcodeId, PhysReg, Tables};

#[derive(Clone, Copy)]
pub(super) struct WaveView {
    pub tables: &'static Tables,
    pub table: &'static WaveTable,
    pub exec: PhysReg,
    mask: &'static ExecutionMask,
}

/// Whether two operands name the same part of the same register.
pub(super) fn same_reg(a: Operand, b: Operand) -> bool {
    a.is_reg() && a.reg() == b.reg() && a.sub_reg() == b.sub_reg()
}

/// A use of what an operand names, with none of its flags but `undef`.
pub(super) fn plain(operand: Operand) -> Operand {
    let kept = if operand.is_def() { OperandFlags::empty() } else { OperandFlags::UNDEF };
    operand.untied().without(!kept)
}

pub(super) fn has_debug_values(body: &Body) -> bool {
    [OpcodeId::DBG_VALUE, OpcodeId::DBG_VALUE_LIST, OpcodeId::DBG_PHI]
        .into_iter()
        .any(|it| body.may_contain(it))
}

impl WaveView {
    pub fn of(body: &Body) -> Option<Self> {
        let (table, mask) = (body.subtarget().wave_table()?, body.subtarget().execution_mask()?);
        Some(Self { tables: body.tables(), table, exec: table.exec, mask })
    }

    #[inline]
    pub fn role(self, body: &Body, inst: Inst) -> Option<WaveOp> {
        self.table.role(body.opcode(inst))
    }

    #[inline]
    pub fn is(self, body: &Body, inst: Inst, role: WaveOp) -> bool {
        self.table.opcode(role) == Some(body.opcode(inst))
    }

    pub fn has(self, role: WaveOp) -> bool {
        self.table.opcode(role).is_some()
    }

    #[inline]
    pub fn position(self, body: &Body, inst: Inst, operand: WaveOperand) -> Option<usize> {
        let position = self.table.position(self.tables, body.opcode(inst), operand);
        position.filter(|&position| position < body.operands(inst).len())
    }

    /// `$noreg` if the instruction has no such operand.
    #[inline]
    pub fn get(self, body: &Body, inst: Inst, operand: WaveOperand) -> Operand {
        self.position(body, inst, operand).map_or(Operand::NO_REG, |position| body.operands(inst)[position])
    }

    pub fn set(self, body: &mut Body, inst: Inst, operand: WaveOperand, value: Operand) {
        if let Some(position) = self.position(body, inst, operand) {
            body.operands_mut(inst)[position] = value;
        }
    }

    #[inline]
    pub fn sources(self, body: &Body, inst: Inst) -> [Operand; 2] {
        [self.get(body, inst, WaveOperand::Source0), self.get(body, inst, WaveOperand::Source1)]
    }

    /// The source of a binary operation that is not exec, if the other one is.
    pub fn beside_exec(self, body: &Body, inst: Inst) -> Option<Operand> {
        match self.sources(body, inst) {
            [first, second] if self.is_exec(first) => Some(second),
            [first, second] if self.is_exec(second) => Some(first),
            _ => None,
        }
    }

    /// The result and the source of a COPY or of a move of a mask.
    #[inline]
    pub fn as_move(self, body: &Body, inst: Inst) -> Option<(Operand, Operand)> {
        if body.opcode(inst) == OpcodeId::COPY {
            body.operands(inst).first_chunk().map(|&[to, from]| (to, from))
        } else if self.is(body, inst, WaveOp::Mov) || self.is(body, inst, WaveOp::MovTerm) {
            Some((self.get(body, inst, WaveOperand::Result), self.get(body, inst, WaveOperand::Source0)))
        } else {
            None
        }
    }

    #[inline]
    pub fn is_exec(self, operand: Operand) -> bool {
        operand.phys() == Some(self.exec)
    }

    pub fn exec_operand(self) -> Operand {
        Operand::read(self.exec)
    }

    /// Makes an instruction at the source location of `origin`. The generator has checked that the table
    /// has the roles that others turn into.
    pub fn make(self, body: &mut Body, role: WaveOp, given: &[(WaveOperand, Operand)], origin: Inst) -> Inst {
        let opcode = self.table.opcode(role).expect("the wave table has the role");
        let mut operands: SmallVec<[Operand; 8]> =
            smallvec![Operand::imm(0); self.tables.inst(opcode).num_operands()];
        for &(name, operand) in given {
            let position = self.table.position_in(role, name).expect("the role has the operand");
            operands[position] = operand.untied();
            operands[position].set(OperandFlags::DEF, name == WaveOperand::Result);
        }
        let inst = body.new_inst(opcode, &operands);
        body.set_location(inst, body.location(origin));
        inst
    }

    pub fn unary(
        self,
        body: &mut Body,
        role: WaveOp,
        result: Operand,
        source: Operand,
        origin: Inst,
    ) -> Inst {
        self.make(body, role, &[(WaveOperand::Result, result), (WaveOperand::Source0, source)], origin)
    }

    pub fn binary(
        self,
        body: &mut Body,
        role: WaveOp,
        result: Operand,
        [first, second]: [Operand; 2],
        origin: Inst,
    ) -> Inst {
        let given =
            [(WaveOperand::Result, result), (WaveOperand::Source0, first), (WaveOperand::Source1, second)];
        self.make(body, role, &given, origin)
    }

    /// Gives an instruction another role with the same operands, wherever its opcode has them.
    pub fn change_role(self, body: &mut Body, inst: Inst, role: WaveOp) {
        let old = self.role(body, inst).expect("the instruction has a role");
        let present =
            |&name: &WaveOperand| Some((name, *body.operands(inst).get(self.table.position_in(old, name)?)?));
        let opcode = self.table.opcode(role).expect("the wave table has the role");
        let mut operands: SmallVec<[Operand; 8]> =
            smallvec![Operand::imm(0); self.tables.inst(opcode).num_operands()];
        for (name, operand) in WaveOperand::ALL.iter().filter_map(present) {
            if let Some(position) = self.table.position_in(role, name) {
                operands[position] = operand;
            }
        }
        operands.extend(body.operands(inst).iter().copied().filter(|operand| operand.is_implicit()));
        body.replace_inst(inst, opcode, &operands);
    }

    /// Whether an operand names any part of a register. Parts of a virtual register all count as one.
    #[inline]
    pub fn touches(self, operand: Operand, reg: AnyReg) -> bool {
        match (operand.value(), reg) {
            (OperandValue::Phys(own), AnyReg::Phys(reg)) => own == reg || self.tables.overlaps(own, reg),
            (OperandValue::Virt(own), AnyReg::Virt(reg)) => own == reg,
            _ => false,
        }
    }

    #[inline]
    pub fn reads(self, body: &Body, inst: Inst, reg: impl Into<AnyReg>) -> bool {
        let reg = reg.into();
        body.operands(inst).iter().any(|&operand| operand.reads() && self.touches(operand, reg))
    }

    #[inline]
    pub fn writes(self, body: &Body, inst: Inst, reg: impl Into<AnyReg>) -> bool {
        let reg = reg.into();
        body.operands(inst).iter().any(|&operand| match (operand.as_reg_mask(), reg) {
            (Some(mask), AnyReg::Phys(reg)) => !self.tables.mask_preserves(mask, reg),
            _ => operand.is_def() && self.touches(operand, reg),
        })
    }

    /// The copy of exec that opens an `if` claims to write it, only so that nothing is moved past it.
    pub fn changes_exec(self, body: &Body, inst: Inst) -> bool {
        match body.opcode(inst) {
            OpcodeId::COPY => self.touches(body.operands(inst)[0], self.exec.into()),
            _ => self.writes(body, inst, self.exec),
        }
    }

    /// Whether what an instruction does may depend on which lanes are active.
    pub fn depends_on_exec(self, body: &Body, inst: Inst) -> bool {
        let (opcode, flags) = (body.opcode(inst), body.inst_flags(inst));
        let is_per_lane = |reg: AnyReg| {
            let example = match reg {
                AnyReg::Phys(reg) => Some(reg),
                AnyReg::Virt(reg) => self.tables.members(body.class(reg)).first().copied(),
            };
            example.is_some_and(|reg| self.tables.units(reg).iter().any(|&unit| self.mask.is_per_lane(unit)))
        };
        match opcode {
            OpcodeId::INLINEASM | OpcodeId::INLINEASM_BR | OpcodeId::BUNDLE => true,
            _ if flags.contains(InstFlags::META) => false,
            _ => {
                flags.contains(InstFlags::CALL)
                    || self.reads(body, inst, self.exec)
                    || body.operands(inst).iter().filter_map(|operand| operand.reg()).any(is_per_lane)
            }
        }
    }

    /// Whether an instruction names its lane, so that exec does not matter to it.
    pub fn ignores_exec(self, body: &Body, inst: Inst) -> bool {
        self.mask.ignore_exec.binary_search(&body.opcode(inst)).is_ok() && !self.reads(body, inst, self.exec)
    }

    /// The registers other than exec that an instruction writes implicitly, such as a scalar condition.
    pub fn side_results(self, body: &Body, inst: Inst) -> impl Iterator<Item = (Operand, PhysReg)> {
        let defs = body.operands(inst).iter().filter(|operand| operand.is_def() && operand.is_implicit());
        defs.filter_map(|&def| Some((def, def.phys()?)))
            .filter(move |&(_, reg)| !self.tables.overlaps(reg, self.exec))
    }

    /// Marks those side results of `inst` as dead that are dead at `model`, or all of them without one.
    pub fn mark_side_results_dead(self, body: &mut Body, inst: Inst, model: Option<Inst>) {
        for index in 0..body.operands(inst).len() {
            let def = body.operands(inst)[index];
            let is_dead_at = |model| {
                self.side_results(body, model).any(|(other, _)| other.is_dead() && same_reg(other, def))
            };
            if def.is_def() && def.is_implicit() && model.is_none_or(is_dead_at) {
                body.operands_mut(inst)[index].set(OperandFlags::LAST, true);
            }
        }
    }

    /// Whether a side result of `inst` is read by what follows it, given that up to the end of the block.
    pub fn side_result_is_read(
        self,
        body: &Body,
        inst: Inst,
        following: &[Inst],
        successors: &[crate::ir::Edge],
    ) -> bool {
        self.side_results(body, inst).any(|(def, reg)| {
            let next =
                following.iter().find(|&&next| self.reads(body, next, reg) || self.writes(body, next, reg));
            let mut live_outs = successors.iter().flat_map(|edge| body.live_ins(edge.to));
            !def.is_dead()
                && next.map_or_else(
                    || live_outs.any(|live| self.tables.overlaps(live.reg, reg)),
                    |&next| self.reads(body, next, reg),
                )
        })
    }

    /// Takes `killed` off the uses of a register, and of all that overlaps it, whose life now goes on.
    pub fn clear_kills(self, body: &mut Body, inst: Inst, reg: AnyReg) {
        for operand in body.operands_mut(inst) {
            if operand.is_kill() && self.touches(*operand, reg) {
                operand.set(OperandFlags::LAST, false);
            }
        }
    }

    /// Makes a debug instruction forget a register that no longer holds what it did.
    pub fn forget_in_debug(self, body: &mut Body, inst: Inst, reg: AnyReg) {
        if body.is_debug(inst) {
            body.operands_mut(inst)
                .iter_mut()
                .filter(|operand| self.touches(**operand, reg))
                .for_each(|operand| *operand = Operand::NO_REG);
        }
    }

    /// Whether exec may stand as this operand.
    pub fn accepts_exec(self, body: &Body, inst: Inst, position: usize) -> bool {
        let class = self.tables.operand_class(body.opcode(inst), position, body.subtarget().hw_mode());
        !body.operands(inst)[position].is_tied()
            && class.is_none_or(|class| self.tables.contains(class, self.exec))
    }
}
