//! The manual keeps up with the prelude.

use std::fs;

use tdgen::records::Loader;
use tdgen_tests::repository;

#[test]
fn every_rule_and_each_field_to_set_is_in_the_manual() {
    let page = fs::read_to_string(repository("docs/rules.md")).unwrap();
    let words: Vec<_> = page.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let load = |text| Loader::new().load_str("prelude.td", text).unwrap();
    let target = load("include \"tdgen/Target.td\"");
    let all = load("include \"tdgen/Target.td\"\ninclude \"tdgen/Rules.td\"");
    let rules =
        all.classes().filter(|class| target.class(class.name()).is_none() || class.name().starts_with("CC"));
    let mut names: Vec<_> = rules.map(|class| class.name()).collect();
    for class in ["FrameRule", "CallRule", "AssemblySyntax"] {
        // The fields that a template argument fills are explained with the rule.
        let fields = all
            .class(class)
            .unwrap()
            .fields()
            .filter(|field| !field.value.to_string().contains(&format!("{class}:")));
        names.extend(fields.map(|field| field.name).filter(|name| !name.contains(':')));
    }
    assert!(names.len() > 80, "{names:?}");
    names.retain(|name| !words.contains(name));
    assert!(names.is_empty(), "docs/rules.md lacks {names:?}");
}
