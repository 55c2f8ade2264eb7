//! Random register files: registers with or without halves, tuples of them, and overlapping classes.

use std::fmt::Write;

use fastrand::Rng;

/// The text of a target, to follow the `include` of a prelude.
pub fn random_target(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let count = rng.usize(5..10);
    let mut text = String::from(
        "def Info : InstrInfo; def T : Target { let InstructionSet = Info; }
         class Class<int width, dag members> : RegisterClass<\"T\", [untyped], width, members> { let Size = width; }
         def l16 : SubRegIndex<16>; def h16 : SubRegIndex<16, 16>;
         foreach i = 0...3 in def s#i : SubRegIndex<32, !mul(i, 32)>;
         foreach i = 0...1 in def d#i : SubRegIndex<64, !mul(i, 64)>;\n",
    );
    let has_halves = rng.bool();
    let high_is_artificial = rng.bool();
    for reg in 0..count {
        let mut body = String::new();
        if has_halves {
            writeln!(text, "def L{reg} : Register<\"\">;").unwrap();
            writeln!(text, "def H{reg} : Register<\"\"> {{ let isArtificial = {high_is_artificial}; }}")
                .unwrap();
            body = format!(
                "let SubRegs = [L{reg}, H{reg}]; let SubRegIndices = [l16, h16]; let CoveredBySubRegs = 1;"
            );
        }
        writeln!(text, "def R{reg} : Register<\"\"> {{ {body} }}").unwrap();
    }
    let mut families = vec![(32, "(add GPR)".to_owned())];
    writeln!(text, "def GPR : Class<32, (sequence \"R%u\", 0, {})>;", count - 1).unwrap();
    if has_halves {
        writeln!(text, "def Half : Class<16, (add L0)>;").unwrap();
    }

    let shift = if rng.u8(..4) == 0 { "rotl" } else { "shl" };
    let has_pairs = rng.u8(..4) > 0;
    for width in [2, 3, 4] {
        let (name, stride) = (format!("Tuples{width}"), if width == 2 { 1 } else { rng.usize(1..3) });
        let (indices, columns): (Vec<_>, Vec<_>) = if width == 4 && has_pairs && rng.bool() {
            (0..2)
                .map(|at| (format!("d{at}"), format!("(decimate ({shift} Tuples2, {}), {stride})", 2 * at)))
                .unzip()
        } else if if width == 2 { has_pairs } else { rng.bool() } {
            (0..width)
                .map(|at| (format!("s{at}"), format!("(decimate ({shift} GPR, {at}), {stride})")))
                .unzip()
        } else {
            continue;
        };
        writeln!(text, "def {name} : RegisterTuples<[{}], [{}]>;", indices.join(", "), columns.join(", "))
            .unwrap();
        writeln!(text, "def Wide{width} : Class<{}, (add {name})>;", 32 * width).unwrap();
        families.push((32 * width, format!("(add {name})")));
    }

    for class in 0..rng.usize(1..5) {
        let (bits, all) = &families[if rng.bool() { 0 } else { rng.usize(..families.len()) }];
        let mut members = match rng.u8(..3) {
            0 => format!("(decimate (rotl {all}, {}), {})", rng.u8(..3), rng.u8(2..4)),
            1 => format!("(trunc (rotl {all}, {}), {})", rng.u8(..4), rng.u8(2..6)),
            _ => format!("(trunc {all}, {})", rng.u8(1..4)),
        };
        if rng.u8(..4) == 0 {
            writeln!(text, "def Extra{class} : Register<\"\">;").unwrap();
            members = format!("(add {members}, Extra{class})");
        }
        let bits = if rng.u8(..6) == 0 { 2 * bits } else { *bits };
        writeln!(text, "let isAllocatable = {} in def C{class} : Class<{bits}, {members}>;", rng.u8(..6) > 0)
            .unwrap();
    }
    text
}
