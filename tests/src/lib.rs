//! What the tests that cross crates share. The tests themselves are the modules of `tests/main.rs`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub mod random;
pub mod scratch;

/// A small target with one of everything that the generator knows.
pub mod sample {
    tdgen_runtime::include_target!("Sample");
}

/// A target whose names and text are awkward in Rust. The lints and rustdoc check it with this crate.
pub mod odd {
    tdgen_runtime::include_target!("Odd");
}

/// A target with five registers, on which allocation is always tight.
pub mod tiny {
    tdgen_runtime::include_target!("Tiny");
}

/// A path in the repository, given from its root.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Copies a file, or a directory with all that it holds.
pub fn copy_tree(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy_tree(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        // Unlike `fs::copy` on some systems, this gives the copy a new time stamp, which Cargo must see.
        fs::write(to, fs::read(from).unwrap()).unwrap();
    }
}

/// What `command` prints.
///
/// # Panics
/// If it cannot be started, or fails.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}
