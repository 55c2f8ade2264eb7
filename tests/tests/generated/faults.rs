//! Faulty mappings, tables and fields get an error at their line.

use std::fs;

use tdgen::Config;
use tdgen_tests::repository;

/// Adds `line` to the sample target.
fn generate(config: Config, line: &str) -> Result<String, tdgen::Error> {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("Faulty.td");
    fs::write(&file, format!("include \"Sample.td\"\n{line}")).unwrap();
    Ok(config.include_dir(repository("tests/td")).generate(file)?.code)
}

#[track_caller]
fn check(line: &str, words: &str) {
    let error = generate(Config::new(), line).map(drop).unwrap_err().to_string();
    assert!(error.contains(words) && error.contains("Faulty.td:2"), "{error}");
}

#[test]
fn faulty_mappings_are_refused() {
    check(r#"let FilterClass = "Forms" in def m : FormMapping<[["imm"]]>;"#, "did you mean `Form`?");
    check(r#"let RowFields = ["Op"] in def m : FormMapping<[["imm"]]>;"#, "has no field `Op`");
    check(r#"def m : FormMapping<[["imm", "mem"]]>;"#, "one value for each of `ColFields`");
    check(r#"def m : FormMapping<[]>;"#, "no column to map to");
    check(
        r#"let RowFields = []<string> in def m : FormMapping<[["imm"]]>;"#,
        "maps `ADDrr` to both `ADDri` and `SUBri`",
    );
}

#[test]
fn faulty_tables_are_refused() {
    let table = |body: &str| format!(r#"def T : GenericTable {{ let FilterClass = "Port"; {body} }}"#);
    check(&table(r#"let Fields = ["Nmae"];"#), "did you mean `Name`?");
    check(&table(r#"let Fields = ["Name"]; let PrimaryKey = ["Via"];"#), "`Via` is not one of the `Fields`");
    check(&table(r#"let Fields = ["Name"]; let PrimaryKey = ["Name", "Name"];"#), "has `Name` twice");
    check(&table(r#"let Fields = ["Via"]; string TypeOf_Via = "Privilege";"#), "is not a def of `Privilege`");
    check(&table(r#"let Fields = ["Via"]; string TypeOf_Via = "Privileges";"#), "did you mean `Privilege`?");
    check(
        r#"def E : GenericEnum { let FilterClass = "Port"; let ValueField = "Name"; }"#,
        "should be an integer",
    );
}

#[test]
fn unknown_fields_are_refused() {
    let error =
        |class, field| generate(Config::new().field(class, field), "").map(drop).unwrap_err().to_string();
    assert!(error("SampleInst", "Latancy").contains("did you mean `Latency`?"));
    assert!(error("SampleIns", "Latency").contains("did you mean `SampleInst`?"));
    assert!(error("Port", "Name").contains("no instruction, register or register class derives from `Port`"));
}

#[test]
fn a_field_does_not_take_the_name_of_a_method() {
    let code = generate(Config::new().field("SampleInst", "Size"), "").unwrap();
    assert!(code.contains("pub fn size_(self)"));
}

#[test]
fn the_same_input_gives_the_same_bytes() {
    // Each call has a directory of its own.
    assert!(generate(Config::new(), "").unwrap() == generate(Config::new(), "").unwrap());
}

#[test]
fn code_grows_with_the_operands_and_not_with_their_names() {
    let size = |count: usize| {
        let def = r#"SampleInst<(outs GPR:$dst), !dag(ins, [GPR], ["name" # i])>"#;
        generate(Config::new(), &format!("foreach i = 1...{count} in def X#i : {def};")).unwrap().len()
    };
    assert!(size(3000) < 10 * size(300));
}
