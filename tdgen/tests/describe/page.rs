//! The HTML page, as a file and in a browser.

use serde_json::json;

use super::describe;
use crate::browser;

/// Uses the page as a reader would, and returns what it saw.
const VISIT: &str = r##"
  const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  const click = (element) => new Promise((done) => {
    addEventListener("hashchange", done, { once: true });
    element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  });
  const type = (id, value) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event("input"));
  const named = (selector, name) => [...document.querySelectorAll(selector)].find((it) => it.textContent === name);
  const bar = (name) => named(".register title", name).parentNode;
  const span = (name) => bar(name).querySelector("rect").getBoundingClientRect();
  const seen = { title: document.title, bars: texts(".register title").length };
  seen.isAligned = span("R1_R2").left === span("R1").left && span("R1_R2").right === span("R2").right;

  await click(bar("R1_R2"));
  seen.overlaps = texts(".register.related title");
  await click(named("aside a", "R1"));
  await click(named("aside a", "GPR"));
  seen.doc = texts("aside p");
  seen.nested = texts("#hierarchy li li a");
  document.getElementById("show-inferred").click();
  seen.inferred = texts(".class.inferred a");

  await click(document.querySelector('nav a[href="#instructions"]'));
  type("instruction-search", "gpr FLAGS");
  seen.rows = texts("tbody td:first-child > *");
  return seen;
"##;

#[test]
fn the_page_loads_nothing_and_text_cannot_end_its_script() {
    let page = describe(&["--format=html"]);
    browser::assert_self_contained(&page);
}

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    let expected = json!({
        "title": "Toy · tdgen",
        "bars": 8,
        "isAligned": true,
        "overlaps": ["R1", "R2", "R0_R1", "R2_R3"],
        "doc": ["Holds <b>words</b></script><script>document.title = \"broken\"</script>"],
        "nested": ["Low", "EvenPair"],
        "inferred": ["AnyPair_with_lo_in_Low", "AnyPair_with_hi_in_Low"],
        "rows": ["ADD", "add $dst, $b <!-- <script>"],
    });
    assert_eq!(browser::visit(&describe(&["--format=html"]), VISIT), expected);
}
