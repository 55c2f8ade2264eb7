//! The enums and their methods, on the sample target.

use tdgen_runtime::tables::{
    CommonClass, IdMap, IdSet, InstFlags, OpcodeId, OperandKind, VirtReg, VirtRegOrUnit,
};
use tdgen_tests::sample::*;

const WHOLE: SubRegIdx = SubRegIdx::NoSubRegister;

fn list<T>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.collect()
}

#[test]
fn names_keep_the_descriptions_spelling() {
    assert_eq!(Opcode::from_name("MUL_WIDE"), Some(Opcode::MulWide));
    assert_eq!(Opcode::from_name("mul_wide"), None);
    assert_eq!([Opcode::ST_FP, Opcode::ST_Fp].map(Opcode::name), ["ST_FP", "ST_Fp"]);
    assert_eq!(format!("{:>6}|{:?}", Reg::R0R1, Feature::_64bit), " R0_R1|64bit");
    assert_eq!(Processor::from_name("big-2.0"), Some(Processor::Big20));
}

#[test]
fn enums_are_dense() {
    assert_eq!((Reg::COUNT, RegUnit::COUNT, HwMode::COUNT), (12 * 3 + 1 + 11 + 10, 12 * 2 + 1, 2));
    assert_eq!(Reg::from_index(Reg::COUNT), None);
    assert!(Reg::all().enumerate().all(|(index, reg)| reg.index() == index && Reg::from_id(reg.id()) == reg));
    assert_eq!((Opcode::Phi.id(), Opcode::Copy.id()), (OpcodeId::PHI, OpcodeId::COPY));
    assert_eq!(Opcode::FakeUse.index() + 1, OpcodeId::GENERIC_COUNT);
}

#[test]
fn operands_are_found_by_name() {
    assert_eq!(Opcode::AdDrr.operand_index(OpName::A), Some(1));
    assert_eq!(Opcode::AdDrm.operand_index(OpName::A), Some(3), "an address takes two places");
    assert_eq!(Opcode::AdDrr.operand_index(OpName::Imm), None);
    assert_eq!(Opcode::AdDri.operand_name(2), Some(OpName::Imm));
}

#[test]
fn instructions_have_their_constraints() {
    assert_eq!(list(Opcode::AdDrr.operands().iter().map(|operand| operand.tied_to())), [None, Some(0), None]);
    assert!(Opcode::MulWide.operands()[0].is_early_clobber());
    assert_eq!(Opcode::AdDrm.operands()[2].kind(), OperandKind::Memory);
    assert_eq!(list(Opcode::AdDrr.implicit_defs()), [Reg::Flags]);
    assert_eq!(list(Opcode::Call.implicit_uses()), [Reg::R11]);
    assert!(Opcode::Jump.flags().contains(InstFlags::BRANCH | InstFlags::TERMINATOR | InstFlags::BARRIER));
    assert_eq!(Opcode::AdDrr.asm_string(), "add\t$dst, $b");
}

#[test]
fn operand_classes_follow_the_mode() {
    let classes = list(HwMode::all().map(|mode| Opcode::AdDrm.operand_class(1, mode)));
    assert_eq!(classes, [Some(RegClass::Gpr), Some(RegClass::Pair)]);
    assert_eq!(Opcode::AdDrm.operand_class(2, HwMode::Wide), None);
    assert_eq!(Opcode::AdDrm.operand_class(9, HwMode::Wide), None);
}

#[test]
fn registers_know_their_relatives() {
    assert_eq!(list(Reg::R1.units()), [RegUnit::H1, RegUnit::L1]);
    assert_eq!(list(Reg::L0.super_regs()), [Reg::R0, Reg::R0R1, Reg::R0R1R2]);
    assert_eq!(list(Reg::R0.aliases()), [Reg::H0, Reg::L0, Reg::R0R1, Reg::R0R1R2]);
    assert_eq!(Reg::R4R5.sub_reg(SubRegIdx::Word1), Some(Reg::R5));
    assert_eq!(Reg::R4R5.sub_reg(SubRegIdx::Word2), None);
    assert_eq!(Reg::R4R5.sub_reg(SubRegIdx::Word1.compose(SubRegIdx::Hi).unwrap()), Some(Reg::H5));
    assert_eq!(Reg::R5.super_reg(SubRegIdx::Word1, RegClass::Triple), Some(Reg::R4R5R6));
    assert!(Reg::R4R5.overlaps(Reg::R5R6) && !Reg::L4.overlaps(Reg::H4));
    assert_eq!((Reg::R7.encoding(), Reg::R7.asm_name(), Reg::R7.dwarf_number(0)), (7, "r7", Some(107)));
}

#[test]
fn offsets_stay_in_a_series() {
    assert_eq!((Reg::R8 + 2, Reg::R0R1 + 9), (Reg::R10, Reg::R9R10));
    assert_eq!(Reg::H3.offset(-3), Some(Reg::H0));
    assert_eq!([Reg::H11.offset(1), Reg::L0.offset(-1), Reg::Flags.offset(1)], [None; 3]);
    assert_eq!(tdgen_riscv::Reg::V2m2 + 1, tdgen_riscv::Reg::V4m2);
    assert_eq!(tdgen_amdgpu::Reg::Vgpr9Lo16 + 1, tdgen_amdgpu::Reg::Vgpr10Lo16);
}

#[test]
#[should_panic(expected = "no register comes 2 after R10")]
fn adding_past_a_series_panics() {
    let _ = Reg::R10 + 2;
}

#[test]
fn a_copys_sides_have_a_common_class() {
    use {RegClass::*, SubRegIdx::*};
    let common =
        |a, b| RegClass::common_class(a, b).map(|CommonClass { class, a_idx, b_idx }| (class, a_idx, b_idx));
    assert_eq!(common((Gpr, WHOLE), (Low, WHOLE)), Some((Low, WHOLE, WHOLE)));
    assert_eq!(common((Gpr, WHOLE), (Half, WHOLE)), None);

    assert_eq!(common((Pair, Word1), (Gpr, WHOLE)), Some((Pair, WHOLE, Word1)));
    let (class, a_idx, b_idx) = common((Low, WHOLE), (Pair, Word1)).unwrap();
    assert_eq!((list(class.members()), a_idx, b_idx), (vec![Reg::R0R1, Reg::R1R2, Reg::R2R3], Word1, WHOLE));

    // The second word of one pair is the first of another: together they are a triple.
    let (class, a_idx, b_idx) = common((Pair, Word1), (Pair, Word0)).unwrap();
    assert_eq!(class, Triple);
    assert_eq!([a_idx, b_idx].map(|index| Reg::R0R1R2.sub_reg(index)), [Some(Reg::R0R1), Some(Reg::R1R2)]);
    assert_eq!(common((Pair, Word0), (Triple, Word1)), Some((Triple, b_idx, WHOLE)));
    assert_eq!(common((Triple, Word2), (Triple, Word0)), None);
}

#[test]
fn classes_masks_and_features_are_typed() {
    assert_eq!(list(RegClass::Low.members()), [Reg::R3, Reg::R2, Reg::R1, Reg::R0]);
    assert!(RegClass::Low.is_sub_class_of(RegClass::Gpr) && !RegClass::Low.contains(Reg::R4));
    assert_eq!(RegClass::Triple.size(HwMode::DefaultMode).spill_bytes, 12);
    assert!(!RegClass::Status.desc().allocatable);
    assert_eq!(list(RegMask::Csr.callee_saved()), [Reg::R9, Reg::R8]);
    assert!(RegMask::Csr.preserves(Reg::R8R9) && !RegMask::Csr.preserves(Reg::R9R10));
    assert_eq!(list(Processor::Big20.features()), [Feature::_64bit, Feature::Div, Feature::Mul]);
    assert_eq!(list(Feature::Div.implied()), [Feature::Mul]);
}

#[test]
fn sets_and_maps_are_keyed_by_one_type() {
    let mut live: IdSet<RegUnit> = Reg::R0R1.units().collect();
    live.subtract(&Reg::R0.units().collect());
    assert_eq!(list(live.iter()), [RegUnit::H1, RegUnit::L1]);
    assert!(live.remove(RegUnit::L1) && !live.remove(RegUnit::L1) && live.len() == 1);

    let mut sizes = IdMap::from_fn(|reg: Reg| reg.units().len());
    sizes[Reg::R0] += 1;
    assert_eq!((sizes[Reg::R0], sizes[Reg::R0R1R2], sizes.len()), (3, 6, Reg::COUNT));

    let keys = [VirtRegOrUnit::from(RegUnit::Flags.id()), VirtReg::new(500).into()];
    assert_eq!(list(IdSet::from_iter(keys).iter()), keys);
}

#[test]
fn fields_are_methods() {
    let flags = Opcode::AdDrr.ts_flags();
    assert_eq!((flags.0, flags.sets_flags(), flags.unit()), (0x51, true, 5));
    assert!(!Opcode::Jump.ts_flags().sets_flags());

    assert_eq!(
        [Opcode::AdDrm, Opcode::MulWide, Opcode::Copy].map(Opcode::latency),
        [Some(-3), Some(300), None]
    );
    assert_eq!([Opcode::MulWide, Opcode::Jump, Opcode::Copy].map(Opcode::is_slow), [true, false, false]);
    assert_eq!([Opcode::SuBrr, Opcode::Jump].map(Opcode::inverse), [Some(Opcode::AdDrr), None]);
    assert_eq!([Reg::R11, Reg::L0].map(Reg::role), [Some("stack \"pointer\" é"), None]);
    assert_eq!([RegClass::Half, RegClass::Triple].map(RegClass::bank), [0u8, 3]);
}

#[test]
fn mappings_lead_from_opcode_to_opcode() {
    assert_eq!([Opcode::SuBrr, Opcode::SuBri].map(Opcode::with_immediate), [Some(Opcode::SuBri), None]);
    assert_eq!(Opcode::AdDrr.other_form(OtherFormColumn::SourceMem), Some(Opcode::AdDrm));
    assert_eq!(Opcode::SuBrr.other_form(OtherFormColumn::SourceMem), None);
}

#[test]
fn tables_are_searchable() {
    use searchable::ports::{self, Row};
    assert_eq!((Privilege::User.value(), Privilege::from_value(7)), (-1, Some(Privilege::Kernel)));
    assert_eq!(Privilege::from_value(0), None);

    let timer = Row { name: "timer", address: 0x700, needs: Privilege::Kernel, via: Some(Reg::R1) };
    assert_eq!(list(ports::rows().map(|row| row.name)), ["Console", "disk", "timer"]);
    assert_eq!([ports::by_address(0x700), ports::by_address(0x001)], [Some(timer), None]);
    assert_eq!([ports::by_name("TIMER"), ports::by_name("time")], [Some(timer), None]);
    assert_eq!(ports::by_route(Privilege::Kernel, Reg::R1), Some(timer));
    assert_eq!(ports::by_route(Privilege::User, Reg::Flags), None);
    assert_eq!(list(ports::needing(Privilege::Kernel).map(|row| row.address)), [0x300, 0x700]);
}
