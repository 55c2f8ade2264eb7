mod against_llvm;
mod random_program;
