//! Crates that a test writes and builds, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use crate::{copy_tree, repository};

/// A crate outside the workspace that depends on tdgen by path, without the runtime's passes.
pub struct ScratchCrate {
    dir: PathBuf,
    target_dir: PathBuf,
}

impl ScratchCrate {
    /// Starts the crate `name` afresh under `tmp`, which is the test's `CARGO_TARGET_TMPDIR`.
    ///
    /// It builds in the workspace's target directory, where most of its dependencies are ready.
    pub fn new(tmp: &str, name: &str) -> Self {
        let dir = Path::new(tmp).join(name);
        if dir.exists() {
            fs::remove_dir_all(&dir).unwrap();
        }
        let scratch = ScratchCrate { dir, target_dir: Path::new(tmp).parent().unwrap().to_owned() };
        let (tdgen, runtime) = (repository("tdgen"), repository("runtime"));
        let manifest = format!(
            "[workspace]\n\
             [package]\nname = {name:?}\nedition = \"2024\"\n\
             [dependencies]\ntdgen-runtime = {{ path = {runtime:?}, default-features = false }}\n\
             [build-dependencies]\ntdgen = {{ path = {tdgen:?}, default-features = false }}\n"
        );
        scratch.write("Cargo.toml", &manifest);
        scratch.copy(&repository("Cargo.lock"), "Cargo.lock");
        scratch
    }

    /// Writes a file of the crate.
    pub fn write(&self, path: &str, text: &str) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Adds to the end of a file of the crate.
    pub fn append(&self, path: &str, text: &str) {
        self.write(path, &(fs::read_to_string(self.dir.join(path)).unwrap() + text));
    }

    /// Copies a file, or a directory of them, into the crate.
    pub fn copy(&self, from: &Path, to: &str) {
        copy_tree(from, &self.dir.join(to));
    }

    /// Runs `cargo` on the crate, without the network.
    pub fn cargo(&self, subcommand: &str, args: &[&str]) -> Output {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(&self.dir).env("CARGO_TARGET_DIR", &self.target_dir);
        command.args([subcommand, "--offline", "--color=never"]).args(args).output().unwrap()
    }
}
