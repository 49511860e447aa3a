//! Bytecode and feedback to C, and when to compile.

mod analyses;
mod emit;
mod heat;
mod history;
mod lessons;
mod outline;
mod policy;
mod signature;
mod unit;

pub use policy::{Fallback, Jit, Report};

/// What is compiled to native code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Whatever gets hot, and `!jit` functions.
    #[default]
    Auto,
    /// Only `!jit` functions, with what they call.
    Hints,
    /// Nothing.
    Off,
    /// Everything, before its first run. A failed compilation is an error.
    Always,
}
