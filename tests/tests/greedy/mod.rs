//! The code that the greedy allocator makes. Every function here also passes the verifier and the checker.

mod analyses;
mod debug_values;
mod placement;
mod recomputing;
mod sizes;
mod tuples;
mod wide;

use tdgen_runtime::Pipeline;
use tdgen_runtime::ir::Body;
use tdgen_runtime::pipeline::{AdditionKind, Decisions, SplitReason};

use crate::cases::{function, palette};

/// Leaves no word of the tiny target alone.
const CLOBBER_ALL: &str = "INLINEASM &a, 1, implicit-def dead $r0_r1_r2, implicit-def dead $r3_r4";

struct Allocated {
    body: Body,
    decisions: Decisions,
    statistics: Vec<(&'static str, u64)>,
}

fn allocate(target: &str, code: &str) -> Allocated {
    let mut body = function(&palette(target).subtarget, code);
    let mut pipeline = Pipeline::parse("greedy,virt-reg-rewriter", body.tables()).unwrap().verified();
    pipeline.context().decisions = Some(Vec::new());
    pipeline.run(&mut body).unwrap_or_else(|error| panic!("{error}"));
    let decisions = pipeline.context().decisions.take().unwrap().remove(0);
    Allocated { body, decisions, statistics: pipeline.context().statistics().to_vec() }
}

impl Allocated {
    /// The opcodes of the block at a position.
    fn opcodes(&self, position: usize) -> Vec<&'static str> {
        let insts = self.body.insts(self.body.layout()[position]);
        insts.iter().map(|&inst| self.body.tables().opcode_name(self.body.opcode(inst))).collect()
    }

    #[track_caller]
    fn assert_blocks(&self, expected: &[&str]) {
        let found: Vec<_> = (0..self.body.layout().len()).map(|it| self.opcodes(it).join(" ")).collect();
        assert_eq!(found, expected, "\n{}", self.body);
    }

    fn count(&self, kind: AdditionKind) -> usize {
        self.decisions.additions.iter().filter(|addition| addition.kind == kind).count()
    }

    fn reasons(&self) -> Vec<SplitReason> {
        let mut reasons: Vec<_> = self.decisions.additions.iter().map(|addition| addition.reason).collect();
        reasons.dedup();
        reasons
    }
}

#[test]
fn the_rewriter_refuses_to_run_without_an_allocation() {
    let mut body = function(&palette("tiny").subtarget, "bb.0:\n%0:word = SET 1\nRET implicit %0");
    let error = Pipeline::parse("virt-reg-rewriter", body.tables()).unwrap().run(&mut body).unwrap_err();
    assert!(error.to_string().ends_with("has to come right after greedy"), "{error}");
}
