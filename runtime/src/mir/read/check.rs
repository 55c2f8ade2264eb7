//! What passes take for granted, checked once the whole function is read.

use super::Reader;
use crate::ir::{Block, Inst, Operand, OperandFlags, Properties};
use crate::mir::cursor::Cursor;
use crate::mir::error::{Fault, Parsed};
use crate::tables::{InstFlags, OpcodeId, OperandKind, SubRegId, VirtReg};

/// What the code shows, whatever the fields say.
pub(super) struct Findings {
    pub properties: Properties,
    pub has_calls: bool,
}

struct Scan {
    findings: Findings,
    is_defined: Vec<bool>,
    /// By block, the last block that it was seen to follow, and to precede.
    follows: Vec<Option<Block>>,
    precedes: Vec<Option<Block>>,
}

type Checked = Result<(), String>;

impl Reader<'_> {
    pub(super) fn check(&mut self) -> Parsed<Findings> {
        let mut scan = Scan {
            findings: Findings { properties: Properties::all(), has_calls: false },
            is_defined: vec![false; self.body.virt_reg_count()],
            follows: vec![None; self.body.block_count()],
            precedes: vec![None; self.body.block_count()],
        };
        for position in 0..self.body.layout().len() {
            let block = self.body.layout()[position];
            self.body.successors(block).iter().for_each(|edge| scan.follows[edge.to.index()] = Some(block));
            self.body.predecessors(block).iter().for_each(|from| scan.precedes[from.index()] = Some(block));
            let phi_count = self.body.phi_count(block);
            for index in 0..self.body.insts(block).len() {
                let inst = self.body.insts(block)[index];
                if self.body.opcode(inst) != OpcodeId::BUNDLE {
                    self.check_inst(inst, block, index < phi_count, &mut scan)
                        .map_err(|why| self.at(inst, why))?;
                    continue;
                }
                for member in self.body.bundle_members(inst).to_vec() {
                    self.check_inst(member.inst, block, false, &mut scan)
                        .map_err(|why| self.at(member.inst, why))?;
                }
                // The header repeats what its members define.
                self.check_regs(inst, false, &mut scan).map_err(|why| self.at(inst, why))?;
            }
        }
        // A register that only the fields name has no class, and so nothing to offer.
        let has_class = |reg: VirtReg| self.kept.has_class[reg.index()];
        self.body
            .arguments
            .iter_mut()
            .for_each(|argument| argument.1 = argument.1.filter(|&reg| has_class(reg)));
        Ok(scan.findings)
    }

    #[cold]
    fn at(&self, inst: Inst, message: String) -> Fault {
        let at = self.kept.inst_positions[inst.index()] as usize;
        Fault::new(at..Cursor { text: self.kept.text, at }.line_end(), message)
    }

    #[inline]
    fn check_inst(&mut self, inst: Inst, block: Block, may_be_phi: bool, scan: &mut Scan) -> Checked {
        self.check_regs(inst, true, scan)?;
        let (opcode, flags) = (self.body.opcode(inst), self.body.inst_flags(inst));
        if opcode == OpcodeId::PHI {
            scan.findings.properties -= Properties::NO_PHIS;
            return if may_be_phi {
                self.check_phi(inst, block, scan)
            } else {
                Err("PHIs have to open their block".into())
            };
        }
        if opcode.index() < OpcodeId::GENERIC_COUNT {
            return self.check_generic(inst, opcode);
        }
        scan.findings.has_calls |= flags & (InstFlags::CALL | InstFlags::RETURN) == InstFlags::CALL;
        let operands = self.body.operands(inst);
        if flags.contains(InstFlags::TERMINATOR) {
            let mut targets = operands.iter().filter_map(|operand| operand.as_block());
            if let Some(to) = targets.find(|to| scan.follows[to.index()] != Some(block)) {
                return Err(format!(
                    "bb.{} is not among this block's successors",
                    self.blocks.spelling(to.index())
                ));
            }
        }
        self.check_described(opcode, flags, operands)
    }

    #[inline]
    fn check_regs(&mut self, inst: Inst, counts_defs: bool, scan: &mut Scan) -> Checked {
        for index in 0..self.body.operands(inst).len() {
            let operand = self.body.operands(inst)[index];
            let Some(reg) = operand.virt() else { continue };
            let class = self.body.class(reg);
            if !self.kept.has_class[reg.index()] || !self.tables.class(class).allocatable {
                return Err(self.unusable(reg));
            }
            if operand.sub_reg().is_some() {
                self.require_part(operand, SubRegId::NONE)?;
            }
            scan.findings.properties -= Properties::NO_VIRT_REGS;
            if counts_defs
                && operand.is_def()
                && (std::mem::replace(&mut scan.is_defined[reg.index()], true) || operand.sub_reg().is_some())
            {
                scan.findings.properties -= Properties::SSA;
            }
        }
        Ok(())
    }

    #[cold]
    fn unusable(&self, reg: VirtReg) -> String {
        let name = self.virt_regs.spelling(reg.index());
        if self.kept.has_class[reg.index()] {
            let class = self.tables.class_name(self.body.class(reg)).to_ascii_lowercase();
            format!("%{name} has the class `{class}`, which is not allocatable")
        } else {
            format!(
                "%{name} has no register class; write it as `%{name}:CLASS`, or list it under `registers:`"
            )
        }
    }

    /// Makes sure that the register of an operand has a part. A class of which only some members do is narrowed.
    fn require_part(&mut self, operand: Operand, index: SubRegId) -> Checked {
        let tables = self.tables;
        let part = tables.compose(operand.sub_reg(), index);
        let owner = if let Some(reg) = operand.virt() {
            let class = self.body.class(reg);
            if let Some(narrowed) = part.and_then(|part| tables.sub_class_with_sub_reg(class, part)) {
                self.body.set_class(reg, narrowed);
                return Ok(());
            }
            format!(
                "the class `{}` of %{}",
                tables.class_name(class).to_ascii_lowercase(),
                self.virt_regs.spelling(reg.index())
            )
        } else {
            match operand.phys() {
                Some(reg) if tables.sub_reg(reg, index).is_none() => {
                    format!("${}", tables.reg_name(reg).to_ascii_lowercase())
                }
                _ => return Ok(()),
            }
        };
        let named = if index.is_some() { index } else { operand.sub_reg() };
        Err(format!("{owner} has no part `{}`", tables.sub_reg_name(named)))
    }

    #[inline]
    fn check_described(&self, opcode: OpcodeId, flags: InstFlags, operands: &[Operand]) -> Checked {
        let (described, name) = (self.tables.operands(opcode), || self.tables.opcode_name(opcode));
        let is_variadic = flags.contains(InstFlags::VARIADIC);
        let (listed, extra) = operands.split_at(described.len().min(operands.len()));
        let is_explicit = |operand: &&Operand| !operand.is_implicit() && operand.as_reg_mask().is_none();
        if listed.len() < described.len()
            || listed.iter().any(|operand| operand.is_implicit())
            || !is_variadic && extra.iter().any(|operand| is_explicit(&operand))
        {
            let (count, found) = (described.len(), operands.iter().filter(is_explicit).count());
            let least = if is_variadic { "at least " } else { "" };
            return Err(format!(
                "{} takes {least}{count} operands, results included, before its implicit ones; this has {found}",
                name()
            ));
        }
        // A patch point lists a result that it need not have.
        let def_count = self.tables.inst(opcode).num_defs();
        if is_variadic
            && flags.contains(InstFlags::CALL)
            && listed.first().is_some_and(|first| !first.is_def())
        {
            return Ok(());
        }
        for (index, (operand, description)) in listed.iter().zip(described).enumerate() {
            let wanted = if index < def_count {
                if operand.is_def() || description.is_optional_def() {
                    continue;
                } else {
                    "a register that is defined"
                }
            } else if operand.is_def() && !description.is_optional_def() && !is_variadic {
                "a source, not a result"
            } else if description.kind() == OperandKind::Immediate && operand.is_reg() {
                "an immediate, not a register"
            } else if description.kind() == OperandKind::Register && operand.as_imm().is_some() {
                "a register, not an immediate"
            } else {
                continue;
            };
            return Err(format!("operand {index} of {} has to be {wanted}", name()));
        }
        Ok(())
    }

    fn check_phi(&self, inst: Inst, block: Block, scan: &Scan) -> Checked {
        let misshapen =
            || Err("a PHI is written `%0 = PHI %1, %bb.1, %2, %bb.2`, with virtual registers".into());
        let [result, inputs @ ..] = self.body.operands(inst) else { return misshapen() };
        let (pairs, []) = inputs.as_chunks::<2>() else { return misshapen() };
        if result.virt().is_none() || !is_result(*result) || result.sub_reg().is_some() {
            return misshapen();
        }
        for &[value, from] in pairs {
            let Some(from) = from.as_block().filter(|_| value.virt().is_some() && is_source(value)) else {
                return misshapen();
            };
            if scan.precedes[from.index()] != Some(block) {
                return Err(format!(
                    "bb.{} is not a predecessor of this block",
                    self.blocks.spelling(from.index())
                ));
            }
        }
        Ok(())
    }

    fn check_generic(&mut self, inst: Inst, opcode: OpcodeId) -> Checked {
        let all = self.body.operands(inst);
        let (operands, implicit) =
            all.split_at(all.iter().position(|operand| operand.is_implicit()).unwrap_or(all.len()));
        let is_index = |operand: Operand| operand.as_sub_reg_index().is_some();
        let (is_right, shape) = match (opcode, operands) {
            (OpcodeId::COPY, _) => {
                (matches!(*operands, [to, from] if is_result(to) && is_source(from)), "%0 = COPY %1")
            }
            (OpcodeId::IMPLICIT_DEF | OpcodeId::INIT_UNDEF, _) => {
                (matches!(*operands, [to] if is_result(to)), "%0 = IMPLICIT_DEF")
            }
            (OpcodeId::EXTRACT_SUBREG, _) => (
                matches!(*operands, [to, from, index] if is_result(to) && is_source(from) && is_index(index)),
                "%0 = EXTRACT_SUBREG %1, %subreg.INDEX",
            ),
            (OpcodeId::INSERT_SUBREG, _) => (
                matches!(*operands, [to, whole, part, index]
                    if is_result(to) && is_source(whole) && is_source(part) && is_index(index)),
                "%0 = INSERT_SUBREG %1, %2, %subreg.INDEX",
            ),
            (OpcodeId::SUBREG_TO_REG, _) => (
                matches!(*operands, [to, rest, part, index]
                    if is_result(to) && rest.as_imm().is_some() && is_source(part) && is_index(index)),
                "%0 = SUBREG_TO_REG 0, %1, %subreg.INDEX",
            ),
            (OpcodeId::REG_SEQUENCE, _) => (
                matches!(operands, [to, parts @ ..] if is_result(*to) && to.virt().is_some() && !parts.is_empty()
                    && parts.chunks(2).all(|pair| matches!(*pair, [part, index] if is_source(part) && is_index(index))))
                    && implicit.is_empty(),
                "%0 = REG_SEQUENCE %1, %subreg.INDEX, %2, %subreg.INDEX",
            ),
            (OpcodeId::COPY_TO_REGCLASS, _) => {
                return Err("COPY_TO_REGCLASS exists only during instruction selection; write COPY".into());
            }
            _ if self.body.is_debug(inst) => return check_debug(opcode, all),
            _ => return Ok(()),
        };
        if !is_right || !implicit.iter().all(|operand| operand.is_implicit()) {
            return Err(format!("this instruction is written like `{shape}`"));
        }
        let whole = operands[usize::from(opcode == OpcodeId::EXTRACT_SUBREG)];
        for position in 2..operands.len() {
            if let Some(index) = self.body.operands(inst)[position].as_sub_reg_index() {
                self.require_part(whole, index)?;
            }
        }
        Ok(())
    }
}

fn is_result(operand: Operand) -> bool {
    operand.is_reg() && operand.is_def() && !operand.is_implicit()
}

fn is_source(operand: Operand) -> bool {
    operand.is_use() && !operand.is_implicit()
}

fn check_debug(opcode: OpcodeId, operands: &[Operand]) -> Checked {
    let (is_right, shape) = match opcode {
        OpcodeId::DBG_VALUE => (operands.len() == 4, "DBG_VALUE %0, $noreg, !1, !DIExpression()"),
        OpcodeId::DBG_VALUE_LIST => (operands.len() >= 2, "DBG_VALUE_LIST !1, !DIExpression(), %0"),
        OpcodeId::DBG_INSTR_REF => {
            (operands.len() >= 2, "DBG_INSTR_REF !1, !DIExpression(), dbg-instr-ref(1, 0)")
        }
        OpcodeId::DBG_PHI => {
            (operands.get(1).is_some_and(|number| number.as_imm().is_some()), "DBG_PHI %0, 1")
        }
        _ => (operands.len() == 1, "DBG_LABEL !1"),
    };
    let affects_code = |operand: &Operand| {
        operand.has(OperandFlags::DEF) || operand.is_tied() || operand.as_reg_mask().is_some()
    };
    if is_right && !operands.iter().any(affects_code) {
        Ok(())
    } else {
        Err(format!("this instruction is written like `{shape}`"))
    }
}
