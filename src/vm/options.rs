//! How a program is compiled and run.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::jit::Mode;
use crate::native::SaveTemps;

/// How a program is compiled and run. Start from [`Options::default`] and set the fields that you need.
///
/// The `DINO_*` environment variables apply as they do to the `dino` command.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The program's `argv`.
    pub arguments: Vec<OsString>,
    /// Folders that `include` searches, after the including file's own.
    pub include_paths: Vec<PathBuf>,
    /// Shared libraries in which externs are looked for.
    pub libraries: Vec<PathBuf>,
    /// What is compiled to native code.
    pub jit: Mode,
    /// Whether generated C and shared objects are kept, and where.
    pub save_temps: SaveTemps,
    /// The least size in bytes of the space where new objects are made.
    pub nursery_size: Option<usize>,
    /// The most bytes that the program may hold. By default, half of the memory that the process can have.
    pub memory_limit: Option<usize>,
    /// Collect garbage at every chance, to test the collector or a C extension.
    pub gc_stress: bool,
    /// Skip the bytecode optimizer, to test it.
    #[doc(hidden)]
    pub unoptimized: bool,
    /// Print the JIT's intermediate form on standard error.
    #[doc(hidden)]
    pub print_ir: bool,
}
