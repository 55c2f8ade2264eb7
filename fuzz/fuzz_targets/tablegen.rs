//! Any text gives records that can be printed and explained, or an error that can be shown.

#![no_main]

use std::fmt::{self, Write};

use libfuzzer_sys::fuzz_target;
use tdgen::records::Loader;

/// Takes so many bytes, and then fails, so that a large result does not slow the search.
struct Sink(usize);

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

fn show(text: &str, out: &mut Sink) -> fmt::Result {
    let records = match Loader::new().load_str("fuzz.td", text) {
        Ok(records) => records,
        Err(error) => {
            assert!(error.location().is_some(), "{error}");
            return write!(out, "{error}");
        }
    };
    write!(out, "{records}")?;
    records.warnings().iter().try_for_each(|warning| write!(out, "{warning}"))?;
    for record in records.defs().take(3).chain(records.classes().take(1)) {
        write!(out, "{}{:?}{:?}", record.explain(), record.doc(), record.locations().len())?;
        for field in record.fields().take(2) {
            write!(out, "{:?}{:?}", field.value.kind(), record.explain_field(field.name).unwrap())?;
        }
    }
    Ok(())
}

fuzz_target!(|bytes: &[u8]| {
    // A full sink is no fault.
    let _ = show(&String::from_utf8_lossy(bytes), &mut Sink(1 << 18));
});
