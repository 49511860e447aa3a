//! The integration tests. They share one binary because linking is slow.

mod api;
mod benchmarks;
mod build;
mod bytecode_files;
mod cache_filler;
mod cases;
mod cli;
mod code_cache;
mod compiler_faults;
mod differential;
mod externs;
mod ffi;
mod fuzz;
mod install;
mod limits;
mod modules;
mod native_code;
mod optimizer;
mod profile;
mod repl;
mod scripting;
mod scripts;
mod support;
mod terminal;
mod tools;
