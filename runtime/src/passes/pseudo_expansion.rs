//! `post-ra-pseudos`: copies and pseudo-instructions become real instructions.

use crate::ir::{Body, Inst, Properties};
use crate::pipeline::{Context, Contract, Pass};
use crate::{Error, Machine};

/// Expands copies by the target's `CopyRule`s, and other instructions by its `Expansion`s.
#[derive(Default)]
pub struct PseudoExpansion {
    code: Vec<Inst>,
}

impl Pass for PseudoExpansion {
    fn name(&self) -> &'static str {
        "post-ra-pseudos"
    }

    fn contract(&self) -> Contract {
        Contract { requires: Properties::NO_VIRT_REGS, clears: Properties::SSA, ..Contract::default() }
    }

    fn transform(&mut self, body: &mut Body, context: &mut Context) -> Result<(), Error> {
        let machine = Machine::of(body);
        let mut expanded = 0;
        for index in 0..body.layout().len() {
            let block = body.layout()[index];
            let insts = body.insts(block);
            let Some(first) = insts.iter().position(|&inst| machine.may_expand(body.opcode(inst))) else {
                continue;
            };
            self.code.clear();
            self.code.extend_from_slice(&insts[..first]);
            for position in first..insts.len() {
                let inst = body.insts(block)[position];
                if machine.may_expand(body.opcode(inst)) {
                    machine.expand(body, inst, &mut self.code)?;
                    expanded += u64::from(self.code.last() != Some(&inst));
                } else {
                    self.code.push(inst);
                }
            }
            body.set_insts(block, &self.code);
        }
        context.count("post-ra-pseudos.expanded", expanded);
        Ok(())
    }
}
