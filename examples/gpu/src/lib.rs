//! A kernel whose lanes disagree on a branch and on the length of a loop. Each counts the steps of a
//! Collatz sequence:
//!
//! ```text
//! n = first + lane; steps = 0
//! do { if n is odd { n = 3n + 1 } else { n = n / 2 }; steps += 1 } while n != 1
//! out[lane] = steps
//! ```
//!
//! The lane's number comes in `v0`, `out` in `s[4:5]` and `first` in `s6`.

use std::error::Error;

use tdgen_amdgpu::{Amdgpu, Opcode, Reg, RegClass};
use tdgen_runtime::{Function, OptLevel, Pipeline, Subtarget, inst};

/// The kernel for gfx1030 with waves of 32 or 64 lanes: lowered, allocated and, at `O2`, optimised.
pub fn compile(lanes: u32, level: OptLevel) -> Result<Function<Amdgpu>, Box<dyn Error>> {
    let subtarget = Subtarget::new::<Amdgpu>("gfx1030", &format!("+wavefrontsize{lanes}"))?;
    let mut kernel = Function::new("collatz", &subtarget);
    kernel.set_attribute("calling-convention", "amdgpu_kernel");
    build(&mut kernel);
    Pipeline::complete(level, subtarget.tables())?.run(&mut kernel)?;
    Ok(kernel)
}

/// Writes the kernel in SSA form. A wave goes through the blocks in order, and the `Si` instructions
/// say which of its lanes take part.
fn build(f: &mut Function<Amdgpu>) {
    let wave = f.wave().expect("AMDGPU has waves");
    let [entry, header, odd_arm, between, even_arm, latch, exit] = [(); 7].map(|()| f.new_block());
    let [lane, start, zero, n, steps, low_bit, tripled, raised, partial, halved, next, counted, offset] =
        [(); 13].map(|()| f.new_reg(RegClass::Vgpr32));
    let [nobody, done, is_odd, evens, odds, is_one, now_done] =
        [(); 7].map(|()| f.new_reg(wave.mask_class()));
    let out = f.new_reg(RegClass::Sgpr64);

    for argument in [Reg::Vgpr0, Reg::Sgpr4Sgpr5, Reg::Sgpr6] {
        f.live_in(entry, argument);
    }
    f.push(entry, inst!(Opcode::Copy, lane, Reg::Vgpr0));
    f.push(entry, inst!(Opcode::Copy, out, Reg::Sgpr4Sgpr5));
    f.push(entry, inst!(Opcode::VAddU32E32, start, Reg::Sgpr6, lane));
    f.push(entry, inst!(Opcode::VMovB32E32, zero, 0));
    let no_lanes = match wave.lanes() {
        32 => inst!(Opcode::SMovB32, nobody, 0),
        _ => inst!(Opcode::SMovB64, nobody, 0),
    };
    f.push(entry, no_lanes);
    f.connect(entry, header);

    f.push(header, inst!(Opcode::Phi, n, start, entry, next, latch));
    f.push(header, inst!(Opcode::Phi, steps, zero, entry, counted, latch));
    f.push(header, inst!(Opcode::Phi, done, nobody, entry, now_done, latch));
    f.push(header, inst!(Opcode::VAndB32E32, low_bit, 1, n));
    f.push(header, inst!(Opcode::VCmpEqU32E64, is_odd, 1, low_bit));
    f.push(header, inst!(Opcode::SiIf, evens, is_odd, between));
    f.connect(header, odd_arm);

    f.push(odd_arm, inst!(Opcode::VMulU32U24E32, tripled, 3, n));
    f.push(odd_arm, inst!(Opcode::VAddU32E32, raised, 1, tripled));
    f.connect(odd_arm, between);

    // The even lanes still have `n` here.
    f.push(between, inst!(Opcode::Phi, partial, n, header, raised, odd_arm));
    f.push(between, inst!(Opcode::SiElse, odds, evens, latch));
    f.connect(between, even_arm);

    f.push(even_arm, inst!(Opcode::VLshrrevB32E32, halved, 1, partial));
    f.connect(even_arm, latch);

    f.push(latch, inst!(Opcode::Phi, next, partial, between, halved, even_arm));
    f.push(latch, inst!(Opcode::SiEndCf, odds));
    f.push(latch, inst!(Opcode::VAddU32E32, counted, 1, steps));
    f.push(latch, inst!(Opcode::VCmpEqU32E64, is_one, 1, next));
    f.push(latch, inst!(Opcode::SiIfBreak, now_done, is_one, done));
    f.push(latch, inst!(Opcode::SiLoop, now_done, header));
    f.connect(latch, exit);

    f.push(exit, inst!(Opcode::SiEndCf, now_done));
    f.push(exit, inst!(Opcode::VLshlrevB32E32, offset, 2, lane));
    f.push(exit, inst!(Opcode::GlobalStoreDwordSaddr, offset, counted, out, 0, 0));
    f.push(exit, inst!(Opcode::SEndpgm, 0));
}
