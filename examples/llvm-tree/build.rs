//! Generates the target `LLVM_TARGET` (X86 by default) of the tree at `LLVM_TREE`.

use std::path::PathBuf;
use std::{env, process};

fn main() {
    println!("cargo::rerun-if-env-changed=LLVM_TREE");
    println!("cargo::rerun-if-env-changed=LLVM_TARGET");
    let Some(tree) = env::var_os("LLVM_TREE").map(PathBuf::from) else {
        eprintln!("error: set LLVM_TREE to the absolute path of the `llvm` folder of llvm-project");
        process::exit(1);
    };
    let target = env::var("LLVM_TARGET").unwrap_or_else(|_| "X86".to_owned());
    let dir = tree.join("lib/Target").join(&target);
    let file = dir.join(if target == "PowerPC" { "PPC" } else { &target }).with_extension("td");
    tdgen::Config::new().include_dir(dir).include_dir(tree.join("include")).output("Llvm").build(file);
}
