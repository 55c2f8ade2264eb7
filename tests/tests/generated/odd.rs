//! Awkward names and text, in `Odd.td`, come through as they were written.

use tdgen_tests::odd::*;

#[test]
fn keywords_and_clashes_get_names_of_their_own() {
    assert_eq!(
        [Reg::fn_, Reg::FN, Reg::from_id_, Reg::COUNT_].map(Reg::name),
        ["fn", "FN", "from_id", "COUNT"]
    );
    assert_eq!(Reg::from_id(Reg::from_id_.id()), Reg::from_id_);
    assert!(Reg::all().all(|reg| Reg::from_name(reg.name()) == Some(reg)));
    assert_eq!(Feature::from_name("a b\"c\\").map(Feature::name), Some("a b\"c\\"));
    assert_eq!(Processor::from_name("Self"), Some(Processor::Self_));
    assert_eq!((Reg_, Opcode_::COUNT, Option_::COUNT), (Reg_, 3, 3));

    let positions = [OpName::self_, OpName::Self_, OpName::match_, OpName::Match];
    assert_eq!(positions.map(|name| Opcode::Loop.operand_index(name)), [0, 1, 3, 4].map(Some));
    assert_eq!((Opcode::Loop.ts_flags().move_(), Opcode::Loop.ts_flags().clone()), (false, 3));
    assert_eq!(Opcode::Loop.id_(), Some(-i64::MAX));
    assert_eq!(Opcode::Loop.flags_(FlagsColumn::KindAValueHere), Some(Opcode::Async));
}

#[test]
fn text_stays_text() {
    assert_eq!(Opcode::Loop.asm_string(), "say \"*/\"\t\\ {é} \n   $self");
    assert_eq!(Opcode::Async.text(), Some("a \"code\"\n  block"));
    assert_eq!(Reg::fn_.asm_name(), "\"fn\\ {}");
}

#[test]
fn things_may_be_empty() {
    assert_eq!((RegClass::Empty.members().len(), RegClass::Empty.contains(Reg::FN)), (0, false));
    assert!(!RegMask::Static.preserves(Reg::FN));
    assert_eq!((Never::COUNT, Never::from_value(0), Never::from_name("")), (0, None, None));
    assert_eq!((searchable::tdgen_data::rows().len(), searchable::core::rows().len()), (0, 3));
    assert_eq!(searchable::mod_::rows_("").map(|row| row.ref_), Some(u64::MAX));
}
