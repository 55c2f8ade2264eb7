use tdgen::model::Model;
use tdgen::records::Loader;

use super::try_derive;

/// The fault is in the last line of `text`.
#[track_caller]
fn check(text: &str, expected: &str) {
    let error = try_derive(text).map(drop).expect_err(text);
    assert!(error.message().contains(expected), "{error}");
    let (rendered, line) = (error.to_string(), text.lines().count() + 1);
    let is_shown = rendered.lines().any(|shown| shown.trim_start().starts_with(&format!("{line} |")));
    assert!(is_shown, "line {line} is not shown:\n{rendered}");
}

#[test]
fn faulty_sets() {
    for (set, expected) in [
        ("(add R0, 5)", "`5` is not a register"),
        ("(add lo)", "`lo` is not a register"),
        ("(outs R0)", "`outs` is not a set operator"),
        ("(sub GPR)", "should have the form `(sub SET, SET...)`"),
        ("(and GPR, GPR, GPR)", "should have the form `(and SET, SET)`"),
        ("(shl GPR, -1)", "N>=0"),
        ("(decimate GPR, 0)", "N>0"),
        ("(sequence \"R%u\", 0, 7, 0)", "should have the form"),
        ("(sequence \"R%s\", 0, 7)", "should have the form"),
        ("(sequence \"R%u\", 0, 4000000000)", "names `R8`, which is not defined"),
        ("(sequence \"C%u\", 0, 0)", "holds itself"),
    ] {
        check(&format!("def C0 : Class<32, {set}>;"), expected);
    }
}

#[test]
fn faulty_registers() {
    let register = |subs: &str, indices: &str| {
        format!("def W : RegisterWithSubRegs<\"w\", [{subs}]> {{ let SubRegIndices = [{indices}]; }}")
    };
    check(&register("R0, R1", "lo"), "has 2 `SubRegs` but 1 `SubRegIndices`");
    check(&register("R0, R1", "lo, lo"), "two sub-registers at `lo`");
    check(&register("R0, R0", "lo, hi"), "`R0` is both `hi` and `lo` of `W`");
    check("def W : Register<\"w\"> { let SubRegs = [W]; let SubRegIndices = [lo]; }", "form a cycle");
    check(
        "class Wide<Register low> : RegisterWithSubRegs<\"\", [low]> { let SubRegIndices = [lo]; }
         def U : Wide<R0>; def V : Wide<R1>; def W : Wide<R2>; def a : SubRegIndex<64>; def b : SubRegIndex<64, 64>;
         def T : RegisterTuples<[a, b], [(add U, R7), (add V, W)]>;",
        "`lo` of `b` is `lo` in `R7_W`, but `b_then_lo` elsewhere",
    );
    check("def W : Register<\"w\"> { let CostPerUse = [300]; }", "CostPerUse");
    check("def T : RegisterTuples<[lo], [(add GPR)]>;", "two or more sets");
    check("def T : RegisterTuples<[lo, hi], [(add GPR), (shl GPR, 1)], [\"a\"]>;", "1 names for 7 tuples");
    check(
        "def R0_R1 : Register<\"\">;\ndef T : RegisterTuples<[lo, hi], [(add R0), (add R1)]>;",
        "a register already",
    );
    check("foreach i = 0...62 in def s#i : SubRegIndex<1, i>;", "64 lanes");
    check(
        "def a : ComposedSubRegIndex<hi, lo>;\ndef b : ComposedSubRegIndex<hi, lo>;",
        "`a` is the same composition",
    );
}

#[test]
fn faulty_classes_and_subtargets() {
    check("let AltOrders = [(add R1)] in def C : Class<32, (add R0)>;", "`R1` is not a member of `C`");
    check("let AllocationPriority = 32 in def C : Class<32, (add R0)>;", "at most 31");
    check("def C : RegisterClass<\"T\", [], 32, (add R0)>;", "needs a value type");
    check("def NoSubRegister : SubRegIndex<8>;", "the name of a sub-register index that tdgen derives");
    check("def A : Target;\ndef B : Target;", "`A` is the target already");
    check(
        "def : Processor<\"p\", NoItineraries, []>;\ndef : Processor<\"p\", NoItineraries, []>;",
        "named \"p\" too",
    );
}

#[test]
fn exponential_inference_is_refused() {
    let text = "foreach i = 0...19 in def X#i : Register<\"\">;
                foreach i = 0...19 in def C#i : Class<32, (sub (sequence \"X%u\", 0, 19), !cast<Register>(\"X\"#i))>;";
    check(text, "at most 8192 register classes");
}

#[test]
fn faulty_operands() {
    check("def I : Inst<(ins), (ins)>;", "should have the form `(outs ...)`");
    check("def I : Inst<(outs R0:$a), (ins)>;", "`R0` is not an operand type");
    check("def I : Inst<(outs GPR), (ins)>;", "needs a name");
    check("def I : Inst<(outs GPR:$a), (ins GPR:$a)>;", "two operands are named `$a`");
    check("def I : Inst<(outs), (ins (i32imm $a, $b):$c)>;", "each of 1 parts");
    for (constraints, expected) in [
        ("$d = $nope", "no operand `$nope`"),
        ("$a = $b", "an output and the other an input"),
        ("$d = $a, $d = $b", "tied already"),
        ("$d", "the form is neither"),
        ("@earlyclobber $é", "no operand `$é`"),
    ] {
        let def = "def I : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b)>;";
        check(&format!("let Constraints = \"{constraints}\" in {def}"), expected);
    }
}

#[test]
fn a_file_without_the_prelude_is_told_to_include_it() {
    let error = Model::derive(&Loader::new().load_str("empty.td", "").unwrap()).map(drop).unwrap_err();
    assert!(error.to_string().contains("include \"tdgen/Target.td\""), "{error}");
}
