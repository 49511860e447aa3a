//! The integration tests. They share one binary because linking is slow.

mod api;
mod cli;
mod install;
mod profile;
mod repl;
mod scripts;
mod support;
mod terminal;
