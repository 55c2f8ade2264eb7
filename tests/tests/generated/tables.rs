//! Every lookup of the compiled tables against the model that they were written from.

use tdgen::model::{self, Model};
use tdgen::records::Loader;
use tdgen_runtime::tables::*;
use tdgen_tests::repository;

/// The model and the runtime have their own types for ids, with the same numbers.
macro_rules! numbers {
    ($ids:expr) => {
        $ids.into_iter().map(|id| id.index()).collect::<Vec<usize>>()
    };
}

#[test]
fn sample() {
    check::<tdgen_tests::sample::Sample>("tests/td/Sample.td");
}

#[test]
fn x86() {
    check::<tdgen_x86::X86>("targets/x86/X86.td");
}

#[test]
fn riscv() {
    check::<tdgen_riscv::Riscv>("targets/riscv/RISCV.td");
}

#[test]
fn amdgpu() {
    check::<tdgen_amdgpu::Amdgpu>("targets/amdgpu/AMDGPU.td");
}

fn check<T: Target>(file: &str) {
    let model = Model::derive(&Loader::new().load_file(repository(file)).unwrap()).unwrap();
    assert_eq!((T::Opcode::COUNT, T::Reg::COUNT), (model.instructions.len(), model.registers.len()));
    assert_eq!((T::TABLES.opcode_count(), T::TABLES.reg_count()), (T::Opcode::COUNT, T::Reg::COUNT));
    check_registers(T::TABLES, &model);
    check_indices(T::TABLES, &model);
    check_classes(T::TABLES, &model);
    check_masks(T::TABLES, &model);
    check_instructions(T::TABLES, &model);
}

/// All of a small range, and a few hundred of a large one.
fn spread(count: usize) -> impl Iterator<Item = usize> {
    (0..count).step_by((count / 300) | 1)
}

fn check_registers(tables: &Tables, model: &Model) {
    for (index, reg) in model.registers.iter().enumerate() {
        let id = PhysReg::new(index);
        assert_eq!((tables.reg_name(id), tables.asm_name(id)), (&*reg.name, &*reg.asm_name));
        assert_eq!(tables.find_reg(&reg.name.to_lowercase()), Some(id));
        assert_eq!(numbers!(tables.units(id)), numbers!(&reg.units));
        assert!(tables.unit_lanes(id).iter().map(|lanes| &lanes.0).eq(&reg.unit_lanes));
        assert_eq!((tables.encoding(id), tables.is_constant(id)), (reg.encoding, reg.is_constant));
        assert_eq!(tables.is_artificial(id), reg.is_artificial);
        assert_eq!(numbers!(tables.minimal_class(id)), numbers!(reg.minimal_class));
        assert_eq!(tables.offset_reg(id, 0), Some(id));
    }
    for index in spread(model.registers.len()) {
        let (id, model_id) = (PhysReg::new(index), model::RegId::new(index));
        assert_eq!(numbers!(tables.aliases(id)), numbers!(model.aliases(model_id)));
        assert!(tables.aliases(id).all(|alias| tables.overlaps(id, alias)));
        let mut super_regs = numbers!(&model[model_id].super_regs);
        super_regs.sort_unstable();
        assert_eq!(numbers!(tables.super_regs(id)), super_regs);
        assert_eq!(tables.sub_regs(id).len(), model[model_id].sub_regs.len());
        for part in model.sub_reg_ids() {
            let found = tables.sub_reg(id, SubRegId::new(part.index()));
            assert_eq!(numbers!(found), numbers!(model.sub_reg(model_id, part)));
        }
    }
}

fn check_indices(tables: &Tables, model: &Model) {
    for outer in model.sub_reg_ids() {
        let id = SubRegId::new(outer.index());
        assert_eq!(tables.lanes(id).0, model[outer].lanes);
        for &(inner, both) in &model[outer].compositions {
            let inner = SubRegId::new(inner.index());
            assert_eq!(numbers!(tables.compose(id, inner)), [both.index()]);
            let lanes = tables.compose_lanes(id, tables.lanes(inner));
            assert_eq!(lanes.0, model.compose_lanes(outer, tables.lanes(inner).0));
            assert_eq!(tables.compose_lanes(id, tables.reverse_compose_lanes(id, lanes)), lanes);
        }
    }
}

fn check_classes(tables: &Tables, model: &Model) {
    for (index, class) in model.classes.iter().enumerate() {
        let (id, model_id) = (ClassId::new(index), model::ClassId::new(index));
        assert_eq!(tables.find_class(&class.name), Some(id));
        assert_eq!(numbers!(tables.members(id)), numbers!(&class.members));
        assert!(tables.members(id).iter().all(|&reg| tables.contains(id, reg)));
        for reg in spread(model.registers.len()) {
            assert_eq!(tables.contains(id, PhysReg::new(reg)), class.member_set.contains(reg));
        }
        assert_eq!((tables.class(id).lanes.0, tables.class(id).weight), (class.lanes, class.weight));
        assert_eq!(numbers!(tables.super_classes(id)), numbers!(&class.super_classes));
        assert!(
            tables
                .sub_classes(id)
                .map(ClassId::index)
                .eq(class.sub_classes.ones().filter(|&sub| sub != index))
        );
        for mode in model.hw_mode_ids() {
            let size = tables.class_size(id, HwModeId::new(mode.index()));
            assert_eq!(
                (size.reg_bits, size.spill_bytes),
                (class.size[mode].reg_bits, class.size[mode].spill_bits.div_ceil(8))
            );
        }
        for &(part, with) in &class.with_sub_reg {
            let part_id = SubRegId::new(part.index());
            assert_eq!(numbers!(tables.sub_class_with_sub_reg(id, part_id)), [with.index()]);
            let parts = model.sub_reg_class(model_id, part);
            assert_eq!(numbers!(tables.sub_reg_class(id, part_id)), numbers!(parts));
            if let Some(parts) = parts {
                let found = tables.matching_super_class(id, ClassId::new(parts.index()), part_id);
                assert_eq!(numbers!(found), numbers!(model.matching_super_class(model_id, parts, part)));
            }
        }
    }
}

fn check_masks(tables: &Tables, model: &Model) {
    for (index, mask) in model.reg_masks.iter().enumerate() {
        let id = RegMaskId::new(index);
        assert_eq!(numbers!(tables.callee_saved(id)), numbers!(&mask.callee_saved));
        let preserved = (0..tables.reg_count()).filter(|&reg| tables.mask_preserves(id, PhysReg::new(reg)));
        assert!(preserved.eq(mask.preserved.ones()));
        let mut clobbered = IdSet::new();
        clobbered.insert_words(tables.mask_clobbered_units(id));
        for (unit, holders) in model.units.iter().map(|unit| &unit.registers).enumerate() {
            let survives = holders.iter().any(|reg| mask.preserved.contains(reg.index()));
            assert_eq!(clobbered.contains(UnitId::new(unit)), !survives);
        }
    }
}

fn check_instructions(tables: &Tables, model: &Model) {
    for (index, inst) in model.instructions.iter().enumerate() {
        let (id, signature) = (OpcodeId::new(index), &model[inst.signature]);
        assert_eq!(tables.find_opcode(&inst.name), Some(id));
        assert_eq!((tables.asm_string(id), tables.ts_flags(id)), (&*inst.asm_string, inst.ts_flags));
        let flags = inst.flags.iter_names().map(|(name, _)| InstFlags::from_name(name).unwrap());
        assert_eq!(tables.inst(id).flags, flags.collect());
        assert_eq!(
            (tables.inst(id).num_defs(), tables.inst(id).size()),
            (signature.num_defs, inst.size as usize)
        );
        assert_eq!(numbers!(tables.implicit_defs(id)), numbers!(&inst.implicit_defs));
        assert_eq!(numbers!(tables.implicit_uses(id)), numbers!(&inst.implicit_uses));
        assert_eq!(tables.operands(id).len(), signature.operands.len());
        for (desc, operand) in tables.operands(id).iter().zip(&signature.operands) {
            assert_eq!(
                (desc.tied_to(), desc.is_early_clobber()),
                (operand.tied_to, operand.is_early_clobber)
            );
            assert_eq!(format!("{:?}", desc.kind()), format!("{:?}", operand.kind));
            for mode in model.hw_mode_ids() {
                let class = tables.class_of(desc, HwModeId::new(mode.index()));
                assert_eq!(class.map(ClassId::index), operand.class[mode].map(model::ClassId::index));
            }
        }
        for &(name, position) in &signature.names {
            assert_eq!(tables.operand_index(id, OpNameId::new(name.index())), Some(position));
        }
    }
}
