//! Reading records from Rust.

use tdgen::records::{Bits, Dag, Loader, Record, Records, ValueKind};

fn toy() -> Records {
    let source = r#"
class Register<int n> { int Number = n; string Alias; list<Register> Parts = []; }
class Wide;
foreach n = [10, 2, 1] in def R#n : Register<n>;
/// Both halves.
def PAIR : Register<300>, Wide { let Parts = [R1, R2]; }
def set;
multiclass Move {
  def rr { bits<2> rd; bits<4> Inst = {1, ?, rd}; dag Pattern = (set:$top R1:$to, (set 5), $rest); }
}
// Copies a register.
defm MOV : Move;"#;
    Loader::new().load_str("toy.td", source).unwrap()
}

fn names<'a>(records: impl IntoIterator<Item = Record<'a>>) -> Vec<&'a str> {
    records.into_iter().map(Record::name).collect()
}

#[test]
fn defs_are_listed_by_class() {
    let records = toy();
    assert_eq!(names(records.derived_from("Register")), ["PAIR", "R1", "R2", "R10"]);
    assert_eq!(names(records.derived_from(records.class("Wide"))), ["PAIR"]);
    assert_eq!(records.derived_from("Absent"), []);
    assert_eq!(names(records.classes()), ["Register", "Wide"]);
    let pair = records.def("PAIR").unwrap();
    assert_eq!(names(pair.parents()), ["Register", "Wide"]);
    assert!(pair.is_a("Wide") && !records.def("R1").unwrap().is_a("Wide"));
    assert!(records.def("R10").unwrap().id() < records.def("R2").unwrap().id());
}

#[test]
fn fields_are_read_by_type() {
    let records = toy();
    let pair = records.def("PAIR").unwrap();
    assert_eq!(pair.get::<u16>("Number").unwrap(), 300);
    assert_eq!(pair.get::<Option<&str>>(records.field_name("Alias")).unwrap(), None);
    assert_eq!(names(pair.get::<Vec<Record>>("Parts").unwrap()), ["R1", "R2"]);
}

#[test]
fn a_wrong_read_points_at_the_source() {
    let records = toy();
    let pair = records.def("PAIR").unwrap();
    let error = pair.get::<u8>("Number").unwrap_err();
    assert_eq!(error.message(), "`PAIR.Number` should be an integer from 0 to 255, but is `300`");
    assert_eq!(error.location().unwrap().to_string(), "toy.td:2:25");
    assert_eq!(
        pair.get::<&str>("Alias").unwrap_err().message(),
        "`PAIR.Alias` should be a string, but is not set"
    );
    assert!(pair.get::<i64>("Numbr").unwrap_err().to_string().contains("did you mean `Number`?"));
}

#[test]
fn dags_and_bits_can_be_walked() {
    let records = toy();
    let mov = records.def("MOVrr").unwrap();
    let pattern: Dag = mov.get("Pattern").unwrap();
    assert_eq!((pattern.operator().to(), pattern.operator_name()), (records.def("set"), Some("top")));
    let args: Vec<_> = pattern.args().map(|(value, name)| (value.to_string(), name)).collect();
    assert_eq!(args, [("R1".into(), Some("to")), ("(set 5)".into(), None), ("?".into(), Some("rest"))]);

    let inst: Bits = mov.get("Inst").unwrap();
    let of_rd = |index| ValueKind::VariableBit { name: "rd", index };
    let kinds: Vec<_> = inst.iter().map(|bit| bit.kind()).collect();
    assert_eq!(kinds, [of_rd(0), of_rd(1), ValueKind::Unset, ValueKind::Bit(true)]);
    assert_eq!((inst.to_u64(), inst.known_ones()), (None, 8));
}

#[test]
fn records_know_their_places_and_comments() {
    let records = toy();
    let mov = records.def("MOVrr").unwrap();
    assert_eq!(mov.locations().iter().map(|it| it.line()).collect::<Vec<_>>(), [9, 12]);
    assert_eq!(mov.doc().as_deref(), Some("Copies a register."));
    assert_eq!(records.def("PAIR").unwrap().doc().as_deref(), Some("Both halves."));
    assert_eq!(records.def("set").unwrap().doc(), None);
}

#[test]
fn records_can_be_shared_between_threads() {
    let records = toy();
    let count = std::thread::scope(|scope| scope.spawn(|| records.defs().len()).join().unwrap());
    assert_eq!(count, 6);
}
