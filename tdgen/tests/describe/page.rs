//! The HTML page, as a file and in a browser.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::describe;

/// Uses the page as a reader would, and leaves what it saw in the body.
const VISIT: &str = r##"<script>(async () => {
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
  document.body.textContent = JSON.stringify(seen).replaceAll("<", "\\u003c").replaceAll(">", "\\u003e");
})()</script>"##;

#[test]
fn the_page_loads_nothing_and_text_cannot_end_its_script() {
    let page = describe(&["--format=html"]);
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
    for marker in ["<!--", " src=", "<link", "@import", "url("] {
        assert!(!page.contains(marker), "the page has `{marker}`");
    }
}

#[test]
#[ignore = "needs chromium"]
fn the_page_works_in_a_browser() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("toy.html");
    fs::write(&page, describe(&["--format=html"]).replace("</body>", &format!("{VISIT}</body>"))).unwrap();
    let output = Command::new("chromium")
        .args(["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"])
        .args(["--virtual-time-budget=5000", "--dump-dom"])
        .arg(format!("--user-data-dir={}", folder.path().join("profile").display()))
        .arg(&page)
        .output()
        .expect("chromium should be installed");
    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let seen: Option<Value> = body.and_then(|(body, _)| serde_json::from_str(body).ok());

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
    assert_eq!(seen, Some(expected), "{dom}\n{}", String::from_utf8_lossy(&output.stderr));
}
