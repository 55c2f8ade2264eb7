//! Input past a limit is refused with the limit's name, and input just within it is taken.

use tdgen::records::Loader;

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// A line for each number from 1 to `count`. `$` is the number, and `@` the one before.
fn chain(first: &str, line: &str, count: usize) -> String {
    let line = |n: usize| line.replace('$', &n.to_string()).replace('@', &(n - 1).to_string());
    (1..=count).fold(first.to_owned(), |text, n| text + "\n" + &line(n))
}

fn recursion(depth: usize) -> String {
    format!("class Down<int n> {{ int V = !if(n, !add(Down<!sub(n, 1)>.V, 1), 0); }} def A : Down<{depth}>;")
}

/// Each field waits for the next.
fn dependent_fields(count: usize) -> String {
    chain("def A { int f0;", "int f$ = 0; let f@ = !add(f$, 1);", count) + "}"
}

#[test]
fn input_past_a_limit_is_refused() {
    let too_deep = "statements and values nest more than 1000 deep";
    let too_long = "a list may have at most 4194304 elements";
    let too_wide = "a `bits` value may have at most 65536 bits";
    let cases = [
        (format!("defvar x = {};", nested("[", "1", "]", 5_000)), too_deep),
        (format!("def o; defvar x = {};", nested("(o ", "1", ")", 200_000)), too_deep),
        (format!("defvar x = {};", nested("!add(1, ", "1", ")", 5_000)), too_deep),
        (format!("def A {{ {} x; }}", nested("list<", "int", ">", 5_000)), too_deep),
        (nested("if 1 then {", "def A;", "}", 5_000), too_deep),
        (nested("foreach i = [1] in ", "def A;", "", 5_000), too_deep),
        ("defvar x = ".to_owned() + &"{".repeat(100_000), too_deep),
        (chain("def o; defvar d0 = (o);", "defvar d$ = (o d@);", 3_000), "values nest more than 2000 deep"),
        (chain("def o; defvar d0 = (o);", "defvar d$ = (o d@, d@);", 60), "at most 33554432 parts"),
        (chain("defvar s0 = \"ab\";", "defvar s$ = !strconcat(s@, s@);", 60), "at most 33554432 bytes"),
        (chain("class C0;", "class C$ : C@;", 1_100), "at most 1000 superclasses"),
        (chain("class C<int a0", ", int a$", 1_100) + ">;", "at most 1000 template arguments"),
        (recursion(5_000), "instances of `Down` nest more than 2000 deep"),
        (dependent_fields(15_000), "evaluation nests more than 20000 deep"),
        ("defvar x = !range(1000000000000);".into(), too_long),
        ("defvar x = !range(-9223372036854775808, 9223372036854775807);".into(), too_long),
        ("defvar x = !listsplat(0, 9223372036854775807);".into(), too_long),
        ("defvar x = [1][0...9223372036854775807];".into(), too_long),
        ("foreach i = 0...4000000000 in def R#i;".into(), too_long),
        ("def A { bits<4294967297> B; }".into(), too_wide),
        ("def A { bits<4> B; let B{4000000000-0} = 0; }".into(), too_wide),
    ];
    for (program, expected) in cases {
        let error = Loader::new().load_str("case.td", &program).expect_err(expected);
        assert!(error.message().contains(expected), "expected {expected}, found {}", error.message());
        assert!(error.location().is_some() && error.to_string().len() < 10_000, "{expected}");
    }
}

#[test]
fn endless_work_is_refused() {
    let program = "defvar l = !range(100000); foreach a = l in foreach b = l in foreach c = l in {}";
    let error = Loader::new().load_str("case.td", program).unwrap_err();
    assert_eq!(error.message(), "evaluation takes more than 300 million steps");
}

#[test]
fn a_message_about_a_very_long_line_is_short() {
    let error =
        Loader::new().load_str("case.td", &format!("defvar x = [{}x];", "1,".repeat(50_000))).unwrap_err();
    assert!(error.to_string().contains("case.td:1:100013") && error.to_string().len() < 200, "{error}");
}

#[test]
fn a_deep_value_prints_on_a_small_stack() {
    let program = chain("def o; defvar d0 = 1;", "defvar d$ = (o d@);", 1_990) + "def A { dag D = d1990; }";
    let records = Loader::new().load_str("case.td", &program).unwrap();
    let thread = std::thread::Builder::new().stack_size(1 << 18).spawn(move || records.to_string()).unwrap();
    assert!(thread.join().unwrap().contains(&nested("(o ", "1", ")", 1_990)));
}

#[test]
fn includes_are_limited() {
    let with_files = |count, text: fn(usize) -> String| {
        let loader = (0..count).fold(Loader::new(), |loader, n| loader.embed(format!("{n}"), text(n + 1)));
        loader.embed(format!("{count}"), "").load_str("main.td", "include \"0\"").unwrap_err()
    };
    assert_eq!(
        with_files(300, |next| format!("include \"{next}\"")).message(),
        "includes nest more than 200 deep"
    );
    let doubling = with_files(40, |next| format!("include \"{next}\"\ninclude \"{next}\""));
    assert_eq!(doubling.message(), "the program includes files more than 100000 times");
}

#[test]
fn input_within_the_limits_is_taken() {
    let cases = [
        (format!("def A {{ int V = {}; }}", nested("!add(1, ", "0", ")", 990)), "V", 990),
        (nested("if 1 then {", "def A { int V = 1; }", "}", 990), "V", 1),
        (recursion(1_990), "V", 1_990),
        (dependent_fields(9_900), "f0", 9_900),
        ("def A { bits<65536> B = 1; int V = !size(!range(1000000)); }".into(), "V", 1_000_000),
    ];
    for (program, field, expected) in cases {
        let records = Loader::new().load_str("case.td", &program).unwrap();
        assert_eq!(records.def("A").unwrap().get::<i64>(field).unwrap(), expected);
    }
}
