//! Finding files, and reading them however they were saved.

use std::fs;
use std::path::Path;

use tdgen::records::Loader;

const MAIN: &str = "#ifndef MAIN
#define MAIN
// Größe: in bytes
include \"part.td\"
def ADD : Inst {
  let Body = [{
    return 1;
  }];
}
#endif
";
const PART: &str = "class Inst { code Body; } /* d'après\n la norme */\n";

fn write(dir: &Path, name: &str, content: impl AsRef<[u8]>) {
    fs::create_dir_all(dir.join(name).parent().unwrap()).unwrap();
    fs::write(dir.join(name), content).unwrap();
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).unwrap()).collect()
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let savings: [fn(&str) -> Vec<u8>; 9] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| text.trim_end().into(),
        |text| text.replace("MAIN\n", "\tMAIN\t\n").replace("  let ", "\tlet\t").into(),
        latin1,
    ];
    let dir = tempfile::tempdir().unwrap();
    for save in savings {
        write(dir.path(), "main.td", save(MAIN));
        write(dir.path(), "part.td", save(PART));
        let records = Loader::new().load_file(dir.path().join("main.td")).unwrap();
        let add = records.def("ADD").unwrap();
        assert_eq!(add.get::<&str>("Body").unwrap(), "\n    return 1;\n  ");
        assert_eq!((add.locations()[0].line(), add.locations()[0].column()), (5, 5));
    }
}

#[test]
fn a_string_in_another_encoding_is_refused() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), "main.td", latin1("def A;\ndef B { string Unit = \"µs\"; }"));
    let error = Loader::new().load_file(dir.path().join("main.td")).unwrap_err();
    assert_eq!((error.message(), error.location().unwrap().line()), ("this is not UTF-8 text", 2));
}

#[test]
fn includes_are_searched_in_order() {
    let dir = tempfile::tempdir().unwrap();
    write(dir.path(), "own/main.td", "include \"part.td\"");
    for folder in ["own", "first", "second"] {
        write(dir.path(), &format!("{folder}/part.td"), format!("def {folder};"));
    }
    let found = |loader: Loader| {
        let records = loader.load_file(dir.path().join("own/main.td")).unwrap();
        (records.defs().next().unwrap().name().to_owned(), records.files().len())
    };
    let with_dirs =
        Loader::new().include_dir(dir.path().join("first")).include_dir(dir.path().join("second"));
    assert_eq!(found(Loader::new()), ("own".into(), 2));
    assert_eq!(found(with_dirs.clone()), ("first".into(), 2));
    assert_eq!(found(with_dirs.clone().beside_first()), ("own".into(), 2));
    assert_eq!(found(with_dirs.embed("part.td", "def embedded;")), ("embedded".into(), 1));
}

#[test]
fn an_error_names_the_includes_that_led_to_it() {
    let loader = Loader::new().embed("a.td", "\ninclude \"b.td\"").embed("b.td", "def B : Absent;");
    let text = loader.load_str("main.td", "\n\ninclude \"a.td\"").unwrap_err().to_string();
    for part in ["b.td:1:9", "b.td is included from a.td:2", "a.td is included from main.td:3"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn an_include_cycle_ends_only_by_a_guard() {
    let loader = Loader::new().embed("b.td", "include \"a.td\"");
    let load = |text| loader.clone().embed("a.td", text).load_str("main.td", "include \"a.td\"");
    assert_eq!(load("include \"b.td\"").unwrap_err().message(), "`a.td` includes itself without end");
    assert_eq!(load("#ifndef A\n#define A\ninclude \"b.td\"\ndef A;\n#endif").unwrap().defs().len(), 1);
}
