//! Random register files must come out with the names, relations and weights that LLVM gives them.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use tdgen::model::{ClassId, Model, RegId, SubRegId};
use tdgen::records::Loader;

use super::names;
use super::random_target::random_target;

const LLVM_INCLUDE: &str = "/usr/include/llvm-22";

#[test]
#[ignore = "needs llvm-22"]
fn random_register_files_match_llvm_tblgen() {
    let seeds = std::env::var("TDGEN_MODEL_SEEDS").map_or(20, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let text = random_target(seed);
        let records = Loader::new().load_str("random.td", &format!("include \"tdgen/Target.td\"\n{text}"));
        let mut model = Model::derive(&records.unwrap()).unwrap();
        // LLVM lets two inferred classes have one name.
        model.classes.iter_mut().for_each(|class| class.name = class.name.trim_end_matches('_').to_owned());
        let ours = our_facts(&model);
        let llvms = llvm_facts(&text);
        let (extra, missing) = (&ours - &llvms, &llvms - &ours);
        assert!(ours == llvms, "seed {seed}:\n{text}\nonly ours: {extra:#?}\nonly LLVM's: {missing:#?}");
    }
}

fn our_facts(model: &Model) -> BTreeSet<String> {
    let mut facts = BTreeSet::new();
    for (position, class) in model.classes.iter().enumerate() {
        let name = &class.name;
        let class_name = |class: ClassId| model[class].name.as_str();
        let subs: Vec<_> = class.sub_classes.ones().map(ClassId::new).map(class_name).collect();
        facts.extend([
            format!("{name} Position: {position}"),
            format!("{name} Regs: {}", names(model, class.member_set.ones().map(RegId::new))),
            format!("{name} SubClasses: {}", subs.join(" ")),
            format!("{name} LaneMask: {:016X}", class.lanes),
            format!("{name} Allocatable: {}", u8::from(class.allocatable)),
            format!("{name} Weights: {{{}, {}}},", class.weight, class.weight_limit),
        ]);
        let part_classes = class.sub_reg_classes.iter();
        facts.extend(
            part_classes
                .map(|&(index, part)| format!("{name}:{} -> {}", model[index].name, class_name(part))),
        );
    }
    facts.extend(
        model
            .sub_reg_ids()
            .map(|index| format!("{} LaneMask: {:016X}", model[index].name, model[index].lanes)),
    );
    for register in &model.registers {
        let fact = |&(index, sub): &(SubRegId, RegId)| {
            format!("{} SubReg {} = {}", register.name, model[index].name, model[sub].name)
        };
        facts.extend(register.sub_regs.iter().map(fact));
    }
    let sets = model.pressure_sets.iter().enumerate();
    facts.extend(sets.map(|(position, set)| format!("{position}: {} Limit: {},", set.name, set.limit)));
    facts
}

/// Reads the same facts from LLVM's debug dump, and from the comments on the tables that it generates.
fn llvm_facts(text: &str) -> BTreeSet<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("random.td"), format!("include \"llvm/Target/Target.td\"\n{text}")).unwrap();
    let output = Command::new("llvm-tblgen-22")
        .args(["-I", LLVM_INCLUDE, "-gen-register-info", "-register-info-debug", "random.td", "-o", "T.inc"])
        .current_dir(folder.path())
        .output()
        .expect("llvm-tblgen-22 should be installed");
    let dump = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{text}\n{dump}");

    let (mut facts, mut entity, mut classes) = (BTreeSet::new(), "", 0..);
    for line in dump.lines() {
        if let Some(fact) = line.strip_prefix('\t') {
            let keys = ["Regs:", "SubClasses:", "LaneMask:", "Allocatable:", "SubReg "];
            facts.extend(keys.iter().any(|key| fact.starts_with(key)).then(|| format!("{entity} {fact}")));
        } else if let Some((kind, name)) = line.trim_end_matches(':').split_once(' ') {
            entity = name;
            if kind == "RegisterClass" {
                facts.insert(format!("{name} Position: {}", classes.next().unwrap()));
            }
        }
    }
    let tables = fs::read_to_string(folder.path().join("TTargetDesc.inc")).unwrap();
    let table = |start: &str| {
        let lines =
            tables.lines().skip_while(|line| !line.contains(start)).take_while(|line| line.trim() != "};");
        lines
            .filter_map(|line| line.split_once("// "))
            .map(|(value, comment)| (value.trim(), comment))
            .collect::<Vec<_>>()
    };
    facts.extend(table("RCWeightTable[] =").iter().map(|(value, class)| format!("{class} Weights: {value}")));
    facts.extend(table("PressureLimitTable[] =").iter().map(|(value, set)| format!("{set} Limit: {value}")));
    let part_classes = table("::getSubRegisterClass(").into_iter().map(|(_, comment)| comment.to_owned());
    facts.extend(part_classes.filter(|comment| comment.contains(" -> ")));
    facts
}
