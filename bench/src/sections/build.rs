//! A user's crate that generates a target in `build.rs`, with and without optimisation of the generator.

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::tablegen::TARGETS;
use crate::table::{Table, seconds};
use crate::{Places, measure};

pub fn run(places: &Places) -> Result<Vec<Table>> {
    let headings = ["Generator", "From nothing, with X86", "After an edit: X86", "RISCV", "AMDGPU"];
    let mut table = Table::new("`cargo build` of a crate that generates a target", &headings);
    let (folder, workspace) = (places.cache.join("user"), &places.workspace);
    for (name, opt_level) in [("Optimised", 3), ("Not optimised", 0)] {
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        fs::create_dir_all(folder.join("src"))?;
        let (tdgen, runtime) = (workspace.join("tdgen"), workspace.join("runtime"));
        let manifest = format!(
            "[workspace]\n[package]\nname = \"user\"\nedition = \"2024\"\n\
             [dependencies]\ntdgen-runtime = {{ path = {runtime:?}, default-features = false }}\n\
             [build-dependencies]\ntdgen = {{ path = {tdgen:?}, default-features = false }}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest)?;
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock"))?;
        fs::write(folder.join("build.rs"), r#"fn main() { tdgen::build("Chip.td"); }"#)?;
        fs::write(folder.join("src/lib.rs"), r#"tdgen_runtime::include_target!("Chip");"#)?;

        let mut edits = 0;
        let mut edit_and_build = |target: &str| {
            edits += 1;
            let shipped = workspace.join(format!("targets/{}/{target}.td", target.to_lowercase()));
            let added = "Instruction { let OutOperandList = (outs); let InOperandList = (ins); }";
            fs::write(folder.join("Chip.td"), format!("include {shipped:?}\ndef ADDED{edits} : {added}\n"))?;
            let start = Instant::now();
            // On the command line, the setting wins over any configuration file.
            let mut cargo = Command::new(env!("CARGO"));
            cargo.args(["build", "--offline", "--target-dir=target", "--config"]);
            measure::run(
                cargo.arg(format!("profile.dev.package.tdgen.opt-level={opt_level}")).current_dir(&folder),
            )?;
            Ok(start.elapsed())
        };
        let mut row = vec![name.to_owned(), seconds(edit_and_build(TARGETS[0])?)];
        for target in TARGETS {
            row.push(seconds(measure::best(|| edit_and_build(target))?));
        }
        table.add(row);
    }
    Ok(vec![table])
}
