//! The model's answers on random register files, against their definitions.

use std::collections::BTreeSet;

use tdgen::model::{ClassId, HwModeId, Model, RegId};
use tdgen::records::Loader;

use super::random_target::random_target;

#[test]
fn random_register_files_obey_the_definitions() {
    let mut inferred = 0;
    for seed in 0..40 {
        let text = format!("include \"tdgen/Target.td\"\n{}", random_target(seed));
        let model = Loader::new().load_str("random.td", &text).and_then(|records| Model::derive(&records));
        let model = model.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        check_registers(&model, seed);
        check_classes(&model, seed);
        inferred += model.classes.iter().filter(|class| class.record.is_none()).count();
    }
    assert!(inferred > 100, "only {inferred} classes were inferred");
}

fn leaves(model: &Model, reg: RegId) -> BTreeSet<RegId> {
    match &model[reg].parts[..] {
        [] => [reg].into(),
        parts => parts.iter().flat_map(|&(_, part)| leaves(model, part)).collect(),
    }
}

fn check_registers(model: &Model, seed: u64) {
    let all_leaves: Vec<_> = model.reg_ids().map(|reg| leaves(model, reg)).collect();
    let overlap = |a: RegId, b: RegId| !all_leaves[a.index()].is_disjoint(&all_leaves[b.index()]);
    for reg in model.reg_ids() {
        let context = format!("seed {seed}, {}", model[reg].name);
        let overlapping: Vec<_> =
            model.reg_ids().filter(|&other| other != reg && overlap(reg, other)).collect();
        assert_eq!(model.aliases(reg), overlapping, "{context}");
        for &(outer, sub) in &model[reg].sub_regs {
            assert!(model[sub].super_regs.contains(&reg), "{context}");
            for &(other_index, other) in model[reg].sub_regs.iter().filter(|&&(_, other)| overlap(sub, other))
            {
                assert_ne!(
                    model[outer].lanes & model[other_index].lanes,
                    0,
                    "{context}, {}",
                    model[other].name
                );
            }
            for &(inner, deep) in &model[sub].sub_regs {
                let composed = model.compose(outer, inner).expect(&context);
                assert_eq!(model.sub_reg(reg, composed), Some(deep), "{context}");
                let lanes = model.compose_lanes(outer, model[inner].lanes);
                assert!(lanes != 0 && lanes & !model[outer].lanes == 0, "{context}");
            }
        }
    }
}

fn check_classes(model: &Model, seed: u64) {
    let set = |class: Option<ClassId>| -> BTreeSet<RegId> {
        class.iter().flat_map(|&class| model[class].members.iter().copied()).collect()
    };
    for a in model.class_ids() {
        let context = format!("seed {seed}, {}", model[a].name);
        let members = set(Some(a));
        let bits = |class: ClassId| model[class].size[HwModeId::DEFAULT].reg_bits;
        for b in model.class_ids().filter(|&b| bits(a) == bits(b)) {
            assert_eq!(
                set(model.common_sub_class(a, b)),
                &members & &set(Some(b)),
                "{context} and {}",
                model[b].name
            );
        }
        for &(index, sub_class) in &model[a].with_sub_reg {
            let having = |test: &dyn Fn(RegId) -> bool| -> BTreeSet<RegId> {
                members.iter().copied().filter(|&reg| model.sub_reg(reg, index).is_some_and(test)).collect()
            };
            assert_eq!(set(Some(sub_class)), having(&|_| true), "{context} with {}", model[index].name);
            for b in model.class_ids() {
                let expected = having(&|part| model[b].member_set[part.index()]);
                let found = set(model.matching_super_class(a, b, index));
                assert_eq!(found, expected, "{context} with {} in {}", model[index].name, model[b].name);
            }
        }
    }
}
