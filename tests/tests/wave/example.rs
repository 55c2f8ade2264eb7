//! The kernel of `examples/gpu` counts what it says.

use tdgen_runtime::OptLevel;

use super::chip::Chip;
use super::interpreter::{self, Launch};

fn steps(start: u32) -> u32 {
    let sequence = std::iter::successors(Some(start), |n| Some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 }));
    1 + sequence.skip(1).position(|n| n == 1).unwrap() as u32
}

#[test]
fn the_example_counts_collatz_steps_in_both_sizes_of_wave() {
    for lanes in [32, 64] {
        let chip = Chip::amdgpu("gfx1030", lanes as usize);
        let launch = Launch { active: u64::MAX >> (64 - lanes), argument: 5, memory: vec![0; chip.lanes] };
        let expected: Vec<_> = (5..5 + lanes).map(steps).collect();
        let [_, optimized] = [OptLevel::O0, OptLevel::O2].map(|level| {
            let kernel = tdgen_example_gpu::compile(lanes, level).unwrap();
            assert_eq!(interpreter::run(&chip, &kernel, &launch).as_ref(), Ok(&expected), "{}", *kernel);
            kernel.to_string()
        });
        for fused in [format!("S_ANDN2_SAVEEXEC_B{lanes}"), format!("S_XOR_B{lanes} $exec")] {
            assert!(optimized.contains(&fused), "no {fused} in\n{optimized}");
        }
    }
}
