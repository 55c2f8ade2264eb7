//! The model and the runtime each work out a subtarget, as neither crate may know the other. They have to agree.

use tdgen::model::{self, Model};
use tdgen::records::Loader;
use tdgen_runtime::ir::Body;
use tdgen_runtime::tables::{ClassId, FeatureId, IdSet, PhysReg};
use tdgen_runtime::{AnyTarget, Machine, Subtarget};
use tdgen_tests::repository;

/// Every processor, and then the default one with each feature on and off.
fn agree(file: &str, target: AnyTarget) {
    let records = Loader::new().beside_first().load_file(repository(file)).unwrap();
    let model = Model::derive(&records).unwrap();
    let processors = model.processors.iter().map(|processor| &*processor.name).chain(["", "generic"]);
    let switches =
        model.features.iter().flat_map(|it| ["+", "-"].map(|sign| ("", format!("{sign}{}", it.name))));
    for (processor, features) in processors.map(|name| (name, String::new())).chain(switches) {
        let described = model.subtarget(processor, &features, None).unwrap();
        let subtarget = Subtarget::select(target.clone(), "", processor, &features).unwrap();
        let context = format!("--mcpu={processor} --mattr={features}");

        let on = (0..model.features.len()).filter(|&index| subtarget.has_feature(FeatureId::new(index)));
        assert!(on.eq(described.features.iter().map(|feature| feature.index())), "{context}");
        assert_eq!(subtarget.hw_mode().index(), described.hw_mode.index(), "{context}");

        let machine = Machine::of(&Body::new("f", &subtarget));
        assert_eq!(machine.callee_saved(), regs(described.callee_saved().unwrap_or_default()), "{context}");
        let reserved: IdSet<_> = regs(&described.reserved().unwrap()).into_iter().collect();
        assert!(reserved.contains(machine.stack_pointer().unwrap()), "{context}");
        // A hook may replace a budget, and the model cannot ask it. The rules' counts are for the processors as they are.
        if !features.is_empty() && !model.rules.allocation.budgets.is_empty() {
            continue;
        }
        for class in model.class_ids().filter(|&it| model[it].allocatable && model[it].record.is_some()) {
            let mut order = regs(described.allocation_order(class).unwrap_or(&model[class].members));
            order.retain(|&reg| !reserved.contains(reg));
            order.sort_by_key(|&reg| machine.is_callee_saved(reg));
            let found = &machine.class(ClassId::new(class.index())).order;
            assert_eq!(**found, order, "{} with {context}", model[class].name);
        }
    }
}

fn regs(regs: &[model::RegId]) -> Vec<PhysReg> {
    regs.iter().map(|reg| PhysReg::new(reg.index())).collect()
}

#[test]
fn x86() {
    agree("targets/x86/X86.td", AnyTarget::of::<tdgen_x86::X86>());
}

#[test]
fn riscv() {
    agree("targets/riscv/RISCV.td", AnyTarget::of::<tdgen_riscv::Riscv>());
}

#[test]
fn amdgpu() {
    agree("targets/amdgpu/AMDGPU.td", AnyTarget::of::<tdgen_amdgpu::Amdgpu>());
}
