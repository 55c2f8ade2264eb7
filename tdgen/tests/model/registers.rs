use tdgen::model::{HwModeId, Model, RegId, SubRegRange};

use super::{derive, load, names};

const PAIRS: &str = "def Pairs : RegisterTuples<[lo, hi], [(add GPR), (shl GPR, 1)]>;
                     def Pair : Class<64, (add Pairs)>;";

fn members(model: &Model, class: &str) -> String {
    names(model, model[model.find_class(class).expect(class)].members.iter().copied())
}

fn sub_regs(model: &Model, reg: &str) -> Vec<String> {
    let subs = model[model.find_reg(reg).expect(reg)].sub_regs.iter();
    subs.map(|&(index, sub)| format!("{}={}", model[index].name, model[sub].name)).collect()
}

#[test]
fn set_operators_keep_order_and_drop_repeats() {
    let cases = [
        ("(add R3, R1, R3, [R0, R1])", "R3 R1 R0"),
        ("(sub GPR, R0, (sequence \"R%u\", 2, 6))", "R1 R7"),
        ("(and (add R5, R2, R7), (trunc GPR, 6))", "R5 R2"),
        ("(shl GPR, 6)", "R6 R7"),
        ("(shl GPR, 99)", ""),
        ("(trunc GPR, 99)", "R0 R1 R2 R3 R4 R5 R6 R7"),
        ("(rotl (trunc GPR, 3), 4)", "R1 R2 R0"),
        ("(rotl (trunc GPR, 3), -1)", "R2 R0 R1"),
        ("(rotr (trunc GPR, 3), 1)", "R2 R0 R1"),
        ("(rotl (add), 1)", ""),
        ("(decimate GPR, 3)", "R0 R3 R6"),
        ("(decimate GPR, 99)", "R0"),
        ("(interleave (trunc GPR, 3), (add R7, R1))", "R0 R7 R1 R2"),
        ("(sequence \"R%u\", 7, 2, 2)", "R7 R5 R3"),
        ("(add (trunc Pair, 1), (shl Pairs, 6), Saved)", "R0_R1 R6_R7 R4"),
    ];
    let sets: Vec<_> = cases.iter().map(|case| case.0).collect();
    let text = format!(
        "{PAIRS} def Saved : CalleeSavedRegs<(add R4)>; def S {{ list<dag> Sets = [{}]; }}",
        sets.join(", ")
    );
    let records = load(&text);
    let model = Model::derive(&records).unwrap();
    let def = records.def("S").unwrap();
    for (value, (text, expected)) in def.get::<Vec<_>>("Sets").unwrap().into_iter().zip(cases) {
        assert_eq!(names(&model, model.register_set(&records, value, def).unwrap()), expected, "{text}");
    }
}

#[test]
fn registers_are_in_natural_order_with_tuples_last() {
    let model = derive(&format!("{PAIRS} def R10 : Register<\"\">; def SP : Register<\"\">;"));
    assert_eq!(names(&model, model.reg_ids().take(11)), "SP R0 R1 R2 R3 R4 R5 R6 R7 R10 R0_R1");
}

#[test]
fn tuples_of_tuples_get_composed_and_concatenated_indices() {
    let model = derive(&format!(
        "{PAIRS} def p0 : SubRegIndex<64>; def p1 : SubRegIndex<64, 64>;
         def AQuads : RegisterTuples<[p0, p1], [(add Pairs), (shl Pairs, 2)]>;"
    ));
    let expected =
        ["hi=R1", "lo=R0", "p0=R0_R1", "p1=R2_R3", "p1_then_hi=R3", "p1_then_lo=R2", "hi_p1_then_lo=R1_R2"];
    assert_eq!(sub_regs(&model, "R0_R1_R2_R3"), expected);

    let index = |name| model.find_sub_reg(name).unwrap();
    let middle = index("hi_p1_then_lo");
    assert_eq!(model[middle].range[HwModeId::DEFAULT], SubRegRange { offset: Some(32), size: Some(64) });
    assert_eq!(model[middle].lanes, model[index("hi")].lanes | model[index("p1_then_lo")].lanes);
    assert_eq!(model.compose(middle, index("hi")), Some(index("p1_then_lo")));
}

#[test]
fn dwarf_aliases_are_followed_to_the_end() {
    let model = derive(
        "def C : Register<\"\">, DwarfRegNum<[7, -1]>; def B : Register<\"\">, DwarfRegAlias<C>;
         def A : Register<\"\">, DwarfRegAlias<B>;",
    );
    assert_eq!(model[model.find_reg("A").unwrap()].dwarf_numbers, [7, -1]);
}

#[test]
fn ad_hoc_aliases_share_a_unit() {
    let model = derive("def A : Register<\"a\"> { let Aliases = [R0, R1]; }");
    let aliases = |reg| names(&model, model.aliases(model.find_reg(reg).unwrap()));
    assert_eq!([aliases("A"), aliases("R0"), aliases("R2")], ["R0 R1", "A", ""]);
}

#[test]
fn inferred_classes_take_after_their_nearest_super_class() {
    let model = derive(&format!(
        "{PAIRS} let AllocationPriority = 7, AltOrders = [(add R1, R2, R3)] in def Low : Class<32, (add R3, R2, R1, R0)>;
         def Odd : Class<32, (add R1, R3, R5, R7, R6)>;"
    ));
    assert_eq!(members(&model, "Low_and_Odd"), "R3 R1");
    assert_eq!(members(&model, "Pair_with_hi_in_Low"), "R0_R1 R1_R2 R2_R3");
    let both = &model[model.find_class("Low_and_Odd").unwrap()];
    assert_eq!((both.record, &*model[both.origin].name, both.allocation_priority), (None, "Low", 7));
    assert_eq!(names(&model, both.alt_orders[0].iter().copied()), "R1 R3");
}

#[test]
fn sizes_and_ranges_follow_the_mode() {
    let model = derive(
        "def Wide : HwMode<[]>; def Other : HwMode<[]>;
         def top : SubRegIndex<32, 32> { let SubRegRanges = SubRegRangeByHwMode<[Wide], [SubRegRange<64, 64>]>; }
         def X : Class<32, (add R0)> {
           let RegInfos = RegInfoByHwMode<[DefaultMode, Wide], [RegInfo<16, 16, 16>, RegInfo<64, 64, 64>]>;
         }",
    );
    let (class, index) = (model.find_class("X").unwrap(), model.find_sub_reg("top").unwrap());
    let facts = |mode: HwModeId| {
        (&*model[mode].name, model[class].size[mode].reg_bits, model[index].range[mode].offset)
    };
    let expected = [("DefaultMode", 16, Some(32)), ("Other", 16, Some(32)), ("Wide", 64, Some(64))];
    assert_eq!(model.hw_mode_ids().map(facts).collect::<Vec<_>>(), expected);
}

#[test]
fn masks_hold_parts_constants_and_covered_registers() {
    let model = derive(&format!(
        "{PAIRS} let isConstant = true in def ZERO : Register<\"\">;
         def WIDE : RegisterWithSubRegs<\"\", [R0]> {{ let SubRegIndices = [lo]; }}
         def Saved : CalleeSavedRegs<(add R0, R1, (trunc (shl Pairs, 3), 1))> {{ let OtherPreserved = (add R7); }}"
    ));
    let preserved = model.reg_masks[0].preserved.ones().map(RegId::new);
    assert_eq!(names(&model, preserved), "ZERO R0 R1 R3 R4 R7 R0_R1 R3_R4");
}

#[test]
fn members_of_a_class_weigh_the_same() {
    let model = derive(&format!("{PAIRS} def D : Register<\"\">; def Mixed : Class<64, (add Pair, D)>;"));
    let mixed = &model[model.find_class("Mixed").unwrap()];
    assert_eq!((mixed.weight, mixed.weight_limit), (2, 10));
}

#[test]
fn weights_that_cannot_balance_stay_plain() {
    let model = derive(&format!("{PAIRS} def Any : Class<64, (add GPR, Pair)>;"));
    assert!(model.units.iter().all(|unit| unit.weight == 1));
}

#[test]
fn features_imply_transitively() {
    let model = derive(
        "def C : SubtargetFeature<\"c\", \"\", \"\", \"\">; def B : SubtargetFeature<\"b\", \"\", \"\", \"\", [C]>;
         def A : SubtargetFeature<\"z\", \"\", \"\", \"\", [B]>; def : Processor<\"cpu\", NoItineraries, [B]>;",
    );
    let [b, c, z] = ["b", "c", "z"].map(|name| model.find_feature(name).unwrap());
    assert_eq!(model[z].implies, [b, c]);
    assert_eq!(model.processors[0].features, [b, c]);
}

#[test]
fn an_inferred_class_gives_way_to_a_def_of_its_name() {
    let model = derive(
        "def A : Class<32, (add R0, R1)>; def B : Class<32, (add R1, R2)>; def A_and_B : Class<32, (add R5)>;",
    );
    let members = |name| names(&model, model[model.find_class(name).unwrap()].members.clone());
    assert_eq!(["A_and_B", "A_and_B_"].map(members), ["R5", "R1"]);
}
