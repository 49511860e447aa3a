//! Bytecode and feedback to C, and when to compile. `docs/jit.md` follows a function through the stages.
//!
//! Each module uses only those before it: `snapshot`, `ir`, `build`, `passes`, `manifest`, `c`, `compile`, `cache`,
//! `policy`, `explain`.

mod build;
mod c;
mod cache;
mod compile;
pub mod explain;
mod ir;
mod manifest;
mod passes;
mod policy;
mod snapshot;

pub use policy::{Bundle, Fallback, Handover, Jit, Report, Siblings};

/// What is compiled to native code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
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
    /// For tests: as `Auto`, but code counts as hot almost at once and the program waits for the compiler, so that
    /// each run compiles the same code from real feedback. A failed compilation is an error.
    #[doc(hidden)]
    Eager,
}

impl Mode {
    /// Whether the program waits for each compilation, and fails with it.
    fn insists(self) -> bool {
        matches!(self, Self::Always | Self::Eager)
    }
}
