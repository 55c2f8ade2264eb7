//! What the tests of the two HTML pages share. The tests of `tdgen describe` include this file too.

use std::fs;
use std::process::Command;

use serde_json::Value;

/// The page loads nothing, and no text in its data has ended a script.
#[track_caller]
pub fn assert_self_contained(page: &str) {
    assert_eq!((page.matches("<script").count(), page.matches("</script").count()), (2, 2));
    for marker in ["<!--", " src=", "<link", "@import", "url("] {
        assert!(!page.contains(marker), "the page has `{marker}`");
    }
}

/// Opens a page in Chromium and runs `steps` on it, the body of an async function. Gives what that returns.
#[track_caller]
pub fn visit(page: &str, steps: &str) -> Value {
    let script = format!(
        r#"<script>(async () => {{ {steps} }})().then((seen) => {{
          document.body.textContent = JSON.stringify(seen).replaceAll("<", "\\u003c").replaceAll(">", "\\u003e");
        }})</script></body>"#
    );
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    fs::write(&file, page.replace("</body>", &script)).unwrap();

    let mut chromium = Command::new("chromium");
    chromium.args(["--headless", "--disable-gpu", "--disable-background-networking"]);
    chromium.args(["--window-size=1400,1000", "--virtual-time-budget=5000", "--dump-dom"]);
    // Chromium does not start its sandbox for root.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&file.metadata().unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
    let output = chromium.arg(&file).output().expect("chromium should be installed");

    let dom = String::from_utf8_lossy(&output.stdout);
    let body = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>"));
    let seen = body.and_then(|(body, _)| serde_json::from_str(body).ok());
    seen.unwrap_or_else(|| {
        panic!("the steps did not finish:\n{dom}\n{}", String::from_utf8_lossy(&output.stderr))
    })
}
