//! A random kernel with its registers, its launch and its right answer.

use fastrand::Rng;
use tdgen_runtime::ir::Body;
use tdgen_runtime::{Pipeline, mir};

use super::chip::Chip;
use super::interpreter::{self, Launch};
use super::kernel::THREAD_WORDS;
use super::operation::Op;
use super::{generate, select};

/// Scalar and vector registers, from hardly enough for one instruction to plenty.
const BUDGETS: [[u32; 5]; 2] = [[16, 16, 20, 28, 48], [16, 16, 16, 20, 48]];

pub struct Case<'a> {
    chip: &'a Chip,
    seed: u64,
    /// In SSA form.
    pub body: Body,
    launch: Launch,
    expected: Vec<u32>,
}

impl<'a> Case<'a> {
    /// A kernel that the hardware starts.
    pub fn kernel(chip: &'a Chip, seed: u64) -> Self {
        let mut case = Self::new(chip, seed, Op::End);
        case.body.set_attribute("calling-convention", "amdgpu_kernel");
        // Half of the kernels that reach the stack through a buffer have to make its descriptor.
        if chip.uses_buffer() && seed.is_multiple_of(2) {
            case.body.set_attribute("argumentInfo.privateSegmentBuffer.reg", "$sgpr0_sgpr1_sgpr2_sgpr3");
            case.body.set_attribute("argumentInfo.privateSegmentWaveByteOffset.reg", "$sgpr7");
            case.body.set_attribute("scratchRSrcReg", "$sgpr96_sgpr97_sgpr98_sgpr99");
        }
        case
    }

    /// The same code in a function that is called.
    pub fn function(chip: &'a Chip, seed: u64) -> Self {
        let mut case = Self::new(chip, seed, Op::Return);
        if seed.is_multiple_of(3) {
            case.body.set_attribute("frame-pointer", "all");
        }
        case
    }

    fn new(chip: &'a Chip, seed: u64, ending: Op) -> Self {
        let mut rng = Rng::with_seed(seed);
        let kernel = generate::kernel(&mut rng);
        let mut body = select::select(chip, &format!("seed{seed}"), &kernel, ending, &mut rng);
        for (name, counts) in chip.names.budgets.into_iter().zip(BUDGETS) {
            body.restrictions.limit(name, counts[rng.usize(..counts.len())]);
        }
        let lanes = if rng.u8(..4) == 0 { rng.u64(..) | 1 << rng.usize(..chip.lanes) } else { u64::MAX };
        let launch = Launch {
            active: lanes & u64::MAX >> (64 - chip.lanes),
            argument: rng.u32(..),
            memory: (0..chip.lanes * THREAD_WORDS).map(|_| rng.u32(..)).collect(),
        };
        Self { chip, seed, body, expected: kernel.run_threads(&launch), launch }
    }

    pub fn compile(&self, pipeline: &mut Pipeline) -> Body {
        let mut body = self.body.clone();
        pipeline.run(&mut body).unwrap_or_else(|error| panic!("{}", self.report(&error.to_string(), &body)));
        body
    }

    /// Runs what the kernel has become as a wave, and compares with its threads.
    pub fn judge(&self, body: &Body) -> Result<(), String> {
        let memory = interpreter::run(self.chip, body, &self.launch)?;
        if memory == self.expected {
            return Ok(());
        }
        let index =
            memory.iter().zip(&self.expected).position(|(found, expected)| found != expected).unwrap();
        Err(format!("word {} of lane {} is wrong", index % THREAD_WORDS, index / THREAD_WORDS))
    }

    pub fn report(&self, fault: &str, body: &Body) -> String {
        let (seed, subtarget, budgets) = (self.seed, &self.chip.subtarget, &self.body.restrictions.budgets);
        format!("seed {seed} on {subtarget:?} with {budgets:?}: {fault}\n{}\n{body}", mir::print(&self.body))
    }
}
