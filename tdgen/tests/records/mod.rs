mod against_llvm;
#[cfg(feature = "cli")]
mod command;
mod files;
mod language;
mod library;
mod limits;
mod messages;
mod random_program;
