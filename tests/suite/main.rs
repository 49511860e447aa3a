//! The integration tests. They share one binary because linking is slow.

mod api;
mod cli;
mod install;
mod profile;
mod repl;
mod bytecode_files;
mod compiler_faults;
mod ffi;
mod scripts;
mod support;
mod terminal;
