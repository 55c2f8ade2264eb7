//! The allocation report, as a file and in a browser.

use std::ffi::OsStr;
use std::fs;
use std::process::ExitCode;

use serde_json::{Value, json};
use tdgen_runtime::ir::Body;
use tdgen_runtime::report::Report;
use tdgen_runtime::{AnyTarget, OptLevel, Pipeline, driver, mir};
use tdgen_tests::random::generate;
use tdgen_x86::X86;

use crate::browser;
use crate::cases::{function, palette};

const HOSTILE: &str = "</script><b>calm";

/// Uses the page as a reader would, and returns what it saw.
const VISIT: &str = r##"
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const seen = { title: document.title, functions: texts("#functions a"), curves: texts("#overview small") };
  seen.reasons = [...new Set(texts("#additions td:last-child"))];
  seen.spills = texts("#additions td:nth-child(2)").filter((kind) => kind === "spill").length;
  seen.away = all(".away").length;

  const row = all("#additions tr").find((it) => it.cells[1].textContent === "spill");
  click(row);
  const middle = (element) => element.getBoundingClientRect().top + element.getBoundingClientRect().height / 2;
  const note = all(".note").find((it) => Math.abs(middle(it) - middle(all(".target")[0])) < 3);
  seen.showsTheSpill = note.textContent.startsWith(`spill ${row.cells[2].textContent}: `);
  seen.marksItsValue = texts(".away.chosen title").join() === `${row.cells[2].textContent} in no register`;
  const [call, gap] = [all("text").find((it) => it.textContent.includes("CALL64")), all(".away.chosen")[0].getBoundingClientRect()];
  seen.isAwayAtTheCall = gap.top < middle(call) && middle(call) < gap.bottom;

  Object.assign(document.getElementById("search"), { value: "CALM" }).dispatchEvent(new Event("input"));
  seen.found = texts("#functions a");
  await new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    click(all("#functions tr")[0]);
  });
  click(all(".stay")[0]);
  seen.other = texts("h2, #summary, #value");
  return seen;
"##;

/// The second function has eight values across a call, and x86 preserves six registers.
fn module() -> String {
    let each = |line: fn(usize) -> String| (0..8).map(line).collect::<String>();
    let loads = each(|n| format!("  %{n}:gr64 = MOV64rm $rdi, 1, $noreg, {n}, $noreg\n"));
    let stores = each(|n| format!("  MOV64mr $rax, 1, $noreg, {n}, $noreg, %{n}\n"));
    let call = "  CALL64pcrel32 &g, csr_64, implicit $rsp, implicit $ssp, implicit-def $rax\n";
    format!(
        "---\nname: '{HOSTILE}'\nbody: |\n  bb.0:\n  %0:gr32 = COPY $edi\n  RET64 implicit %0\n...\n\
         ---\nname: crowded\nbody: |\n  bb.0:\n{loads}{call}{stores}  RET64\n...\n"
    )
}

fn page(level: OptLevel, functions: &mut [Body]) -> String {
    let (mut pipeline, mut report) =
        (Pipeline::standard(level, functions[0].tables()).unwrap(), Report::default());
    functions.iter_mut().for_each(|function| report.run(&mut pipeline, function).unwrap());
    report.html("sample.mir")
}

fn sample_page(level: OptLevel) -> String {
    page(level, &mut mir::parse(&module(), &palette("x86").subtarget).unwrap())
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"id="data">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

#[test]
fn the_page_loads_nothing_and_text_cannot_end_its_script() {
    let page = sample_page(OptLevel::O2);
    browser::assert_self_contained(&page);
    assert_eq!(data(&page)["stages"][0]["name"], HOSTILE);
}

#[test]
fn both_allocators_blame_the_call() {
    for level in [OptLevel::O0, OptLevel::O2] {
        let stage = &data(&sample_page(level))["stages"][1];
        let additions = items(&stage["additions"]);
        assert!(additions.len() >= 4, "{additions:?}");
        assert!(
            additions.iter().all(|it| it[3].as_str().unwrap().contains("across a call")),
            "{additions:?}"
        );
        assert_eq!(stage["curves"][0]["limit"], 15);
        assert_eq!(items(&stage["curves"][0]["pressures"]).iter().filter_map(Value::as_u64).max(), Some(9));
    }
}

#[test]
fn a_value_stays_in_its_register_up_to_a_copy_that_vanishes() {
    let code = "bb.0:\n%0:gr32 = COPY $edi\nNOOP\n$edi = COPY %0\nRET64 implicit $edi";
    for level in [OptLevel::O0, OptLevel::O2] {
        let data = data(&page(level, &mut [function(&palette("x86").subtarget, code)]));
        let value = &data["stages"][0]["values"][0];
        assert_eq!((&value["stays"][0][2], &value["away"]), (&json!("edi"), &json!([])), "{data}");
    }
}

#[test]
fn values_that_an_allocator_adds_do_not_disturb_the_report() {
    let code =
        "bb.0:\nliveins: $v0\nINLINEASM &a, 1, def %0:vmv0\nINLINEASM &a, 1, %0\nPseudoRET implicit $v0";
    for level in [OptLevel::O0, OptLevel::O2] {
        let data = data(&page(level, &mut [function(&palette("rvv").subtarget, code)]));
        let values = items(&data["stages"]).iter().flat_map(|stage| items(&stage["values"]));
        assert!(values.into_iter().any(|value| value["stays"][0][2] == "v0"), "{data}");
    }
}

#[test]
fn a_report_changes_no_code_and_has_all_the_spills_that_were_counted() {
    let palettes = ["x86", "rvv", "gfx900"].map(palette);
    for (palette, level) in palettes.into_iter().flat_map(|it| [(it, OptLevel::O0), (it, OptLevel::O2)]) {
        let mut pipeline = Pipeline::standard(level, palette.subtarget.tables()).unwrap();
        let mut reported: Vec<_> = (0..8).map(|seed| generate(palette, seed, true)).collect();
        let mut plain = reported.clone();
        plain.iter_mut().for_each(|body| pipeline.run(body).unwrap());
        let data = data(&page(level, &mut reported));
        assert!(plain.iter().map(Body::to_string).eq(reported.iter().map(Body::to_string)));

        let counted =
            pipeline.context().statistics().iter().find(|it| it.0 == "greedy.spills").map_or(0, |it| it.1);
        let greedy = items(&data["stages"]).iter().filter(|stage| stage["allocator"] == "greedy");
        let spills = greedy.flat_map(|stage| items(&stage["additions"])).filter(|it| it[2] == "spill");
        assert_eq!(spills.count() as u64, counted);
    }
}

#[test]
fn the_command_writes_the_same_page() {
    let folder = tempfile::tempdir().unwrap();
    let [input, output, page] = ["sample.mir", "out.mir", "page.html"].map(|name| folder.path().join(name));
    fs::write(&input, module()).unwrap();
    let words = ["llc", "--mtriple=x86_64", "-j2", "-o"].map(OsStr::new);
    let arguments = words.into_iter().chain([
        output.as_os_str(),
        input.as_os_str(),
        OsStr::new("--report"),
        page.as_os_str(),
    ]);
    assert_eq!(driver::run(&[AnyTarget::of::<X86>()], arguments), ExitCode::SUCCESS);
    assert_eq!(data(&fs::read_to_string(page).unwrap()), data(&sample_page(OptLevel::O2)));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    let expected = json!({
        "title": "sample.mir · register allocation",
        "functions": ["crowded", HOSTILE],
        "curves": ["GR64: up to 9 live in 15 registers"],
        "reasons": ["it lives across a call, and no callee-saved register is to be had"],
        "spills": 2,
        "away": 2,
        "showsTheSpill": true,
        "marksItsValue": true,
        "isAwayAtTheCall": true,
        "found": [HOSTILE],
        "other": [
            HOSTILE,
            "greedy · 2 instructions · 1 value · no spill code",
            "%0 is a gr32 with 1 write and 1 read, kept in edi.",
        ],
    });
    assert_eq!(browser::visit(&sample_page(OptLevel::O2), VISIT), expected);
}
