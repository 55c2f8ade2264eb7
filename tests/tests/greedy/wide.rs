//! Files of hundreds of registers, which are searched through the sieve and with one row for several units.

use std::fmt::Write;

use tdgen_runtime::pipeline::AdditionKind;

use super::allocate;
use crate::cases::scaled;

/// A class, and the parts that are read of its values.
type Kind = (&'static str, &'static [&'static str]);

const WORDS: [Kind; 3] =
    [("vgpr_32", &[""]), ("vreg_64", &["", ".sub0", ".sub1"]), ("vreg_128", &["", ".sub1_sub2", ".sub3"])];

/// Writes and reads values at random, with about `live_count` of them waiting at any time.
fn crowded_block(rng: &mut fastrand::Rng, kinds: &[Kind], fixed: &[&str], live_count: usize) -> String {
    let (mut code, mut live) = ("bb.0:\n".to_owned(), Vec::new());
    for value in 0..4 * live_count {
        let (class, parts) = kinds[rng.usize(..kinds.len())];
        writeln!(code, "S_NOP 0, implicit-def %{value}:{class}").unwrap();
        live.push((value, parts));
        let reg = fixed.get(rng.usize(..40));
        reg.inspect(|reg| writeln!(code, "S_NOP 0, implicit-def ${reg}").unwrap());
        for _ in 0..2 {
            let place = rng.usize(..live.len());
            let (value, parts) = live[place];
            writeln!(code, "S_NOP 0, implicit %{value}{}", parts[rng.usize(..parts.len())]).unwrap();
            if live.len() > live_count {
                live.swap_remove(place);
            }
        }
        reg.inspect(|reg| writeln!(code, "S_NOP 0, implicit ${reg}").unwrap());
    }
    code + "S_ENDPGM 0"
}

#[test]
fn halves_of_registers_are_told_apart_whenever_the_function_does() {
    let with = |kind: Kind| [&WORDS[..], &[kind]].concat();
    let variants: [(Vec<Kind>, &[&str]); 4] = [
        (WORDS.to_vec(), &["vgpr3", "vgpr40_vgpr41"]),
        (WORDS.to_vec(), &["vgpr3_hi16", "vgpr7_lo16"]),
        (with(("vgpr_16", &[""])), &[]),
        (with(("vgpr_32", &[".lo16", ".hi16"])), &[]),
    ];
    for seed in 0..scaled(2) {
        for (kinds, fixed) in &variants {
            let code = crowded_block(&mut fastrand::Rng::with_seed(seed), kinds, fixed, 220);
            assert!(
                allocate("gfx1100", &code).count(AdditionKind::Reload) > 0,
                "seed {seed} has no pressure"
            );
        }
    }
}

#[test]
fn no_free_register_is_overlooked() {
    let count = 150;
    // Each value lives while the next `count - 1` are written, so every search passes nearly all the others.
    let step = |value: usize| {
        let read = value.checked_sub(count).map_or(String::new(), |old| format!(", implicit %{old}"));
        format!("S_NOP 0, implicit-def %{value}:vgpr_32{read}\n")
    };
    let code: String = (0..10 * count).map(step).collect();
    let allocated = allocate("gfx1100", &format!("bb.0:\n{code}S_ENDPGM 0"));
    let mut regs: Vec<_> = allocated.decisions.stays.iter().map(|stay| stay.reg).collect();
    regs.sort_unstable();
    regs.dedup();
    assert_eq!((regs.len(), allocated.decisions.additions.len()), (count, 0));
}
