//! Random functions, allocated and then run. `TDGEN_CONSTRAINT_CASES` sets how many for each target.

use std::sync::Arc;

use fastrand::Rng;
use tdgen_runtime::constraints::{Allocator, Block, Edge, Fault, Step, read, write};
use tdgen_runtime::tables::Target;
use tdgen_runtime::{OptLevel, Subtarget};

use super::program::{Palette, Program};
use super::{LEVELS, simulator};

fn cases() -> u64 {
    std::env::var("TDGEN_CONSTRAINT_CASES").map_or(60, |count| count.parse().unwrap())
}

fn check<T: Target>(subtarget: &Arc<Subtarget>, palette: &Palette<T>, budget: Option<u32>) {
    for level in LEVELS {
        // One allocator for all, so that stale state would show.
        let mut allocator = Allocator::<T>::new(level);
        let mut reloads = 0;
        for seed in 0..cases() {
            let program = Program::random(seed, palette);
            let mut function = allocator.function("random", subtarget);
            budget.iter().for_each(|&count| function.set_budget(palette.word, count));
            program.describe(&mut function);
            let allocation = function.allocate().unwrap_or_else(|error| {
                let inst = error.tag().map(|tag| &program.insts[tag as usize]);
                panic!("{level:?}, seed {seed}: {error}\n{inst:?}")
            });
            for path in 0..3 {
                simulator::run(&program, &allocation, path)
                    .unwrap_or_else(|fault| panic!("{level:?}, seed {seed}, {fault}\n{allocation}"));
            }
            let steps = allocation.blocks().flat_map(|block| allocation.steps(block));
            reloads += steps.filter(|step| matches!(step, Step::Reload { .. })).count();
        }
        assert!(reloads > 0, "{level:?} had no pressure");
    }
}

#[test]
fn a_target_of_registers_alone() {
    use tdgen_tests::sample::{Reg, RegClass, RegMask, Sample, SubRegIdx};
    let palette = Palette::<Sample> {
        word: RegClass::Gpr,
        narrow: RegClass::Low,
        pair: RegClass::Pair,
        halves: vec![SubRegIdx::Word0, SubRegIdx::Word1],
        named: vec![Reg::R2, Reg::R3, Reg::R4, Reg::R9],
        mask: RegMask::Csr,
    };
    check(&Subtarget::new::<Sample>("", "").unwrap(), &palette, None);
}

#[test]
fn x86() {
    use tdgen_x86::{Reg, RegClass, RegMask, X86};
    let palette = Palette::<X86> {
        word: RegClass::Gr64,
        narrow: RegClass::Gr64Abcd,
        pair: RegClass::Vr128,
        halves: Vec::new(),
        named: vec![Reg::Rax, Reg::Rdx, Reg::Rsi, Reg::Rdi, Reg::R12],
        mask: RegMask::Csr64,
    };
    check(&Subtarget::new::<X86>("", "").unwrap(), &palette, None);
}

#[test]
fn amdgpu_within_a_budget() {
    use tdgen_amdgpu::{Amdgpu, Reg, RegClass, RegMask, SubRegIdx};
    let palette = Palette::<Amdgpu> {
        word: RegClass::Vgpr32,
        narrow: RegClass::Vgpr32Lo128,
        pair: RegClass::VReg64,
        halves: vec![SubRegIdx::Sub0, SubRegIdx::Sub1],
        named: vec![Reg::Vgpr0, Reg::Vgpr1, Reg::Vgpr2, Reg::Vgpr40],
        mask: RegMask::CsrAmdgpu,
    };
    check(&Subtarget::new::<Amdgpu>("gfx900", "").unwrap(), &palette, Some(14));
}

#[test]
fn a_read_is_refused_exactly_if_some_path_to_it_has_no_write() {
    use tdgen_tests::sample::{RegClass, Sample};
    let subtarget = Subtarget::new::<Sample>("", "").unwrap();
    let mut allocator = Allocator::<Sample>::new(OptLevel::O0);
    let mut outcomes = [0; 2];
    for seed in 0..20 * cases() {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(2..8);
        // For each block: a read, then a write, then its successors.
        let blocks: Vec<(bool, bool, Vec<usize>)> = (0..count)
            .map(|_| {
                (
                    rng.u8(..5) == 0,
                    rng.u8(..3) == 0,
                    (0..rng.usize(..3)).map(|_| rng.usize(1..count)).collect(),
                )
            })
            .collect();
        let mut unwritten = vec![0];
        for index in 0..count {
            let passing = unwritten.get(index).map(|&block| &blocks[block]).filter(|block| !block.1);
            for &next in passing.map_or(&[][..], |block| &block.2) {
                if !unwritten.contains(&next) {
                    unwritten.push(next);
                }
            }
        }
        let is_never_written = blocks.iter().all(|block| !block.1) && blocks.iter().any(|block| block.0);
        let is_faulty = is_never_written || unwritten.iter().any(|&block| blocks[block].0);

        let mut function = allocator.function("paths", &subtarget);
        let value = function.value(RegClass::Gpr);
        (1..count).for_each(|_| _ = function.block(&[]));
        for (number, (reads, writes, successors)) in blocks.iter().enumerate() {
            if number != 0 {
                function.start(Block::new(number));
            }
            let operands: Vec<_> =
                [reads.then(|| read(value)), writes.then(|| write(value))].into_iter().flatten().collect();
            function.inst(0, &operands);
            function.terminator(
                1,
                &[],
                &successors.iter().map(|&to| Edge::to(Block::new(to))).collect::<Vec<_>>(),
            );
        }
        let fault = function.allocate().err().map(|error| error.fault());
        assert_eq!(fault, is_faulty.then_some(Fault::NotWritten(value)), "{blocks:?}");
        outcomes[usize::from(is_faulty)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}
