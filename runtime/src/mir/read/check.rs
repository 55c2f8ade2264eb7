//! What passes take for granted, checked once the whole function is read.

use smallvec::SmallVec;

use super::Reader;
use crate::ir::{Block, Inst, Operand, Properties};
use crate::mir::cursor::Cursor;
use crate::mir::error::{Fault, Parsed};
use crate::tables::{InstFlags, OpcodeId, SubRegId, VirtReg};
use crate::verify::shapes::{self, Checked};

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
        shapes::check(self.tables, opcode, self.body.operands(inst))?;
        if opcode == OpcodeId::PHI {
            scan.findings.properties -= Properties::NO_PHIS;
            return if may_be_phi {
                self.check_phi(inst, block, scan)
            } else {
                Err("PHIs have to open their block".into())
            };
        }
        if opcode.index() < OpcodeId::GENERIC_COUNT {
            return self.require_indexed_parts(inst, opcode);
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
        Ok(())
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

    fn check_phi(&self, inst: Inst, block: Block, scan: &Scan) -> Checked {
        let mut sources = self.body.operands(inst).iter().filter_map(|operand| operand.as_block());
        match sources.find(|from| scan.precedes[from.index()] != Some(block)) {
            Some(from) => {
                Err(format!("bb.{} is not a predecessor of this block", self.blocks.spelling(from.index())))
            }
            None => Ok(()),
        }
    }

    fn require_indexed_parts(&mut self, inst: Inst, opcode: OpcodeId) -> Checked {
        let parts: SmallVec<[_; 4]> = shapes::indexed_registers(opcode, self.body.operands(inst)).collect();
        parts.into_iter().try_for_each(|(whole, index)| self.require_part(whole, index))
    }
}
