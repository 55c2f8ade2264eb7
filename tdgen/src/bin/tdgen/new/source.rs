//! Where a new crate gets tdgen's crates from.

use std::path::{Path, PathBuf};
use std::{env, fs};

use tdgen::Error;

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub enum Source {
    Registry,
    Git {
        url: String,
        revision: Option<String>,
    },
    /// The root of the repository.
    Checkout(PathBuf),
    /// A directory with what `cargo package` makes, unpacked.
    Packages(PathBuf),
}

impl Source {
    pub fn git(url: &str) -> Self {
        Self::Git { url: url.to_owned(), revision: None }
    }

    pub fn in_directory(dir: &Path) -> Result<Self, Error> {
        let dir = std::path::absolute(dir).unwrap_or_default();
        let has_crates = |source: &Self| {
            ["tdgen", "tdgen-runtime"]
                .iter()
                .all(|name| source.dir(name).is_some_and(|it| it.join("Cargo.toml").is_file()))
        };
        if dir.to_str().is_none() {
            return Err(Error::new(format!("Cargo.toml cannot name {}, which is not UTF-8", dir.display())));
        }
        [Self::Checkout(dir.clone()), Self::Packages(dir.clone())].into_iter().find(has_crates).ok_or_else(
            || {
                Error::new(format!("the crates tdgen and tdgen-runtime are not in {}", dir.display()))
                    .with_help("say where they are with `--git URL` or `--crates DIR`")
            },
        )
    }

    /// The source of this very command, so that the new crate gets the same version.
    pub fn of_this_command() -> Result<Self, Error> {
        // `cargo install` lists what it has put into ROOT/bin in ROOT/.crates.toml.
        let list = env::current_exe()
            .ok()
            .and_then(|exe| fs::read_to_string(exe.parent()?.with_file_name(".crates.toml")).ok());
        match list.and_then(|list| Self::as_installed(&list)) {
            Some(source) => Ok(source),
            None => {
                Self::in_directory(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap_or(Path::new("/")))
            }
        }
    }

    /// Reads a line such as `"tdgen 0.1.0 (git+URL?branch=main#COMMIT)" = ["tdgen"]`.
    fn as_installed(list: &str) -> Option<Self> {
        let prefix = format!("\"tdgen {VERSION} (");
        let (source, _) = list.lines().find_map(|line| line.strip_prefix(&prefix))?.rsplit_once(")\"")?;
        match source.split_once('+')? {
            ("git", location) => {
                let (url, revision) = location.rsplit_once('#')?;
                Some(Self::Git {
                    url: url.split('?').next()?.to_owned(),
                    revision: Some(revision.to_owned()),
                })
            }
            ("registry" | "sparse", _) => Some(Self::Registry),
            _ => None,
        }
    }

    /// What stands between the braces of a dependency on a package.
    pub fn keys(&self, package: &str) -> String {
        match (self, self.dir(package)) {
            (_, Some(dir)) => format!("path = {}", quoted(&dir.to_string_lossy())),
            (Self::Git { url, revision: Some(revision) }, _) => {
                format!("git = {}, rev = {}", quoted(url), quoted(revision))
            }
            (Self::Git { url, .. }, _) => format!("git = {}", quoted(url)),
            _ => format!("version = {}", quoted(VERSION)),
        }
    }

    /// A packaged target asks a registry for the other crates, unless they are patched in.
    pub fn patches(&self) -> String {
        let Self::Packages(_) = self else { return String::new() };
        let patch = |package| format!("{package} = {{ {} }}\n", self.keys(package));
        format!("\n[patch.crates-io]\n{}{}", patch("tdgen"), patch("tdgen-runtime"))
    }

    fn dir(&self, package: &str) -> Option<PathBuf> {
        match (self, package.strip_prefix("tdgen-")) {
            (Self::Packages(dir), _) => Some(dir.join(format!("{package}-{VERSION}"))),
            (Self::Checkout(root), None) => Some(root.join(package)),
            (Self::Checkout(root), Some(name @ "runtime")) => Some(root.join(name)),
            (Self::Checkout(root), Some(target)) => Some(root.join("targets").join(target)),
            _ => None,
        }
    }
}

/// A JSON string is a TOML string too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
