//! The wave table as users reach it, and the errors that a faulty one gets.

use std::fs;

use tdgen_amdgpu::{Amdgpu, Opcode, Reg, RegClass};
use tdgen_runtime::tables::rules::{Wave, WaveOp};
use tdgen_runtime::{Function, Subtarget};
use tdgen_tests::repository;

#[test]
fn a_function_gives_the_table_of_its_size() {
    let wave = |processor, features| {
        Function::<Amdgpu>::new("f", &Subtarget::new::<Amdgpu>(processor, features).unwrap()).wave().unwrap()
    };
    let facts = |wave: Wave<Amdgpu>| {
        (wave.lanes(), wave.exec(), wave.vcc(), wave.mask_class(), wave.opcode(WaveOp::AndN2SaveExec))
    };
    let narrow = (32, Reg::ExecLo, Some(Reg::VccLo), RegClass::SReg32, Some(Opcode::SAndn2SaveexecB32));
    let wide = (64, Reg::Exec, Some(Reg::Vcc), RegClass::SReg64, Some(Opcode::SAndn2SaveexecB64));
    assert_eq!(facts(wave("gfx1030", "")), narrow);
    assert_eq!(facts(wave("gfx1030", "+wavefrontsize64")), wide);
    assert_eq!(facts(wave("gfx900", "")), wide);
    assert_eq!(Wave::with_lanes(32).map(facts), Some(narrow));
    assert!(Wave::<Amdgpu>::with_lanes(16).is_none());
}

#[test]
fn amdgpu_has_every_role_in_both_sizes() {
    let [narrow, wide] = [32, 64].map(|lanes| Wave::<Amdgpu>::with_lanes(lanes).unwrap());
    for &role in WaveOp::ALL {
        let [first, second] =
            [narrow, wide].map(|wave| wave.opcode(role).unwrap_or_else(|| panic!("{role:?}")));
        assert_eq!((narrow.role(first), wide.role(second)), (Some(role), Some(role)));
        let is_sized = first.name().starts_with("S_") && first.name().contains("_B32");
        assert_eq!(
            second.name(),
            if is_sized { first.name().replace("B32", "B64") } else { first.name().into() }
        );
    }
    assert_eq!(narrow.role(Opcode::SAndB64), None);
}

/// Replaces a line of the Warp target, and expects an error that points at the line that starts with `at`.
#[track_caller]
fn check(old: &str, new: &str, at: &str, words: &str) {
    let text = fs::read_to_string(repository("tests/td/Warp.td")).unwrap();
    assert!(text.contains(old));
    let (text, dir) = (text.replacen(old, new, 1), tempfile::tempdir().unwrap());
    let line = 1 + text.lines().position(|line| line.trim_start().starts_with(at)).unwrap();
    fs::write(dir.path().join("Faulty.td"), text).unwrap();
    let error =
        tdgen::Config::new().generate(dir.path().join("Faulty.td")).map(drop).unwrap_err().to_string();
    assert!(error.contains(words) && error.contains(&format!("Faulty.td:{line}:")), "{error}");
}

#[test]
fn a_faulty_table_is_refused_at_its_line() {
    let wide = |changes: &str, words| {
        let table = "def WideTable : WarpTable<\"WIDE\", 64, AWAKE, VOTE, Uniform_2>";
        check(&format!("{table};"), &format!("{table} {{ {changes} }}"), "def WideTable", words);
    };
    wide("let AndN2SaveExec = ?;", "`WideTable` has no `AndN2SaveExec` for waves of 64 lanes");
    wide("let Vcc = ?;", "has no `Vcc`");
    wide("let MaskClass = ?;", "does not set `MaskClass`");
    wide("let And = NARROW_BOTH;", "its result cannot be a `Uniform_2`");
    wide("let Nor = WIDE_EITHER;", "is both `Or` and `Nor`");
    wide("let Xnor = WIDE_SAME_SWAP;", "has no operand with a name from `Source1`");
    wide("let MovTerm = WIDE_SAME_LAST;", "has one source and no more");
    check("let XorTerm =", "let Nor =", "let Else =", "sets `Else`, so it needs `XorTerm` too");
    check("let Bfm =", "let CSelect =", "def : LaneSpills", "needs a `WaveTable` that sets `Bfm`");
    check(
        "(PEEK $word, $lane,",
        "(PEEK $word, 0,",
        "def : LaneSpills",
        "needs `$word`, `$holder` and `$lane`",
    );
}
