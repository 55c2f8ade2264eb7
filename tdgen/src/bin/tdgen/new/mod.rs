//! `tdgen new`.

mod source;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use heck::ToUpperCamelCase;
use tdgen::Error;
use tdgen::model::Model;
use tdgen::records::Loader;

use self::source::Source;

/// Write a target crate that builds and passes its test
#[derive(Args)]
pub struct Options {
    /// A directory that is empty or does not exist yet
    path: PathBuf,
    /// The name of the crate [default: that of the directory]
    #[arg(long)]
    name: Option<String>,
    /// Add to a shipped target instead of starting a new one
    #[arg(long, value_name = "TARGET")]
    extend: Option<Shipped>,
    /// Take tdgen's crates from this git repository [default: from where this command came]
    #[arg(long, value_name = "URL")]
    git: Option<String>,
    /// Take tdgen's crates from this checkout, or from this directory of unpacked packages
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    crates: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Shipped {
    X86,
    Riscv,
    Amdgpu,
}

/// The files that differ from one kind of crate to another.
struct Template {
    description: &'static str,
    example: &'static str,
    test: &'static str,
}

const NEW_TARGET: Template = Template {
    description: include_str!("template/Target.td"),
    example: include_str!("template/example.mir"),
    test: include_str!("template/test.rs.in"),
};

/// Cargo or the crate's own code has a use for these.
const TAKEN_NAMES: [&str; 6] = ["test", "std", "core", "alloc", "proc_macro", "tdgen_runtime"];

pub fn run(options: &Options) -> Result<(), Error> {
    let path = &options.path;
    let failed = |error: io::Error| Error::new(format!("cannot write {}: {error}", path.display()));
    let directory = std::path::absolute(path).map_err(failed)?;
    let name = options
        .name
        .clone()
        .unwrap_or_else(|| directory.file_name().unwrap_or_default().to_string_lossy().into());
    let source = match (&options.git, &options.crates) {
        (Some(url), _) => Source::git(url),
        (_, Some(dir)) => Source::in_directory(dir)?,
        _ => Source::of_this_command()?,
    };
    let files = files(&name, options.extend, &source)?;

    let existed = path.symlink_metadata().is_ok();
    if existed && !fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::new(format!("{} exists, and is not an empty directory", path.display())));
    }
    files.iter().try_for_each(|(file, text)| write(&path.join(file), text)).map_err(|error| {
        // All that is there is ours, and the first error is the one to tell.
        let _ = fs::remove_dir_all(path).and_then(|()| if existed { fs::create_dir(path) } else { Ok(()) });
        failed(error)
    })?;
    let (path, description) = (path.display(), &files[0].0);
    crate::print(|out| {
        writeln!(out, "Wrote the crate `{name}`. The target is in {description}. In {path}, try:\n")?;
        writeln!(out, "    cargo test\n    cargo run -- example.mir --filetype=asm")
    })
}

fn write(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)
}

/// The crate's files, with the description first.
fn files(name: &str, base: Option<Shipped>, source: &Source) -> Result<Vec<(String, String)>, Error> {
    let unfit = |reason: &str| {
        Error::new(format!("`{name}` cannot name a target crate: {reason}"))
            .with_help("choose a name with `--name`")
    };
    let library = name.replace('-', "_");
    let is_legal = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_legal) {
        return Err(unfit("it must start with a letter, and have only ASCII letters, digits, `-` and `_`"));
    }
    let is_ours = name == "tdgen" || base.is_some_and(|base| name == base.package());
    if is_ours
        || TAKEN_NAMES.contains(&&*library)
        || library == "gen"
        || syn::parse_str::<syn::Ident>(&library).is_err()
    {
        return Err(unfit("Rust or a dependency has it"));
    }

    let template = base.map_or(NEW_TARGET, Shipped::template);
    let record = name.to_upper_camel_case();
    // An extension's file may not hide the one that it includes, even where case does not count.
    let file = if base.is_some() { format!("{record}Extension") } else { record.clone() };
    let description = template.description.replace("{{Record}}", &record);
    let target = match base {
        Some(base) => base.struct_name().to_owned(),
        None => {
            let clash = |error: Error| unfit(error.message());
            let records = Loader::new().load_str(&file, &description).map_err(clash)?;
            tdgen::emit::target_name(&Model::derive(&records).map_err(clash)?)
        }
    };
    let dependencies: String = ["tdgen-runtime"]
        .into_iter()
        .chain(base.map(Shipped::package))
        .map(|package| format!("{package} = {{ {} }}\n", source.keys(package)))
        .collect();
    let fill = |text: &str| {
        let words = [("name", name), ("library", &library), ("File", &file), ("Target", &target)];
        words.iter().fold(text.to_owned(), |text, (key, word)| text.replace(&format!("{{{{{key}}}}}"), word))
    };
    // Paths are the user's text, so they go in last.
    let manifest: String = fill(include_str!("template/manifest.toml"))
        .lines()
        .map(|line| match line {
            "{{dependencies}}" => dependencies.clone(),
            "{{generator}}" => format!("tdgen = {{ {}, default-features = false }}\n", source.keys("tdgen")),
            _ => format!("{line}\n"),
        })
        .chain(base.map(|_| source.patches()))
        .collect();
    let others = [
        (".gitignore", "/target\n"),
        ("build.rs", include_str!("template/build.rs.in")),
        ("src/lib.rs", include_str!("template/lib.rs.in")),
        ("src/main.rs", include_str!("template/main.rs.in")),
        ("tests/compile.rs", template.test),
        ("example.mir", template.example),
    ];
    let first = [(format!("{file}.td"), description), ("Cargo.toml".to_owned(), manifest)];
    Ok(first.into_iter().chain(others.map(|(path, text)| (path.to_owned(), fill(text)))).collect())
}

impl Shipped {
    fn package(self) -> &'static str {
        ["tdgen-x86", "tdgen-riscv", "tdgen-amdgpu"][self as usize]
    }

    fn struct_name(self) -> &'static str {
        ["X86", "Riscv", "Amdgpu"][self as usize]
    }

    fn template(self) -> Template {
        let (description, example) = match self {
            Self::X86 => (include_str!("extensions/X86.td"), include_str!("extensions/x86.mir")),
            Self::Riscv => (include_str!("extensions/Riscv.td"), include_str!("extensions/riscv.mir")),
            Self::Amdgpu => (include_str!("extensions/Amdgpu.td"), include_str!("extensions/amdgpu.mir")),
        };
        Template { description, example, test: include_str!("extensions/test.rs.in") }
    }
}
