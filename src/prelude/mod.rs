//! What the front end must know of the standard library: data only.
//!
//! A library name is one of three things:
//! - An **exception class** or `io.file`, in [`CLASSES`]. Each but `except` and `file` has the one parameter `msg`.
//! - A **builtin** function or variable. It is defined in `stdlib`, which hands the front end its [`LibraryName`].
//! - A declaration **written in Dino**, in [`SOURCES`]. It is compiled into a program only when that names it (or
//!   uses its space as a value), at the top level but in a scope of its own. A direct call of such a function gets a
//!   copy of its own, so that each call site has its own type feedback. Where a builtin has the same name, a call
//!   whose argument count the builtin accepts goes to the builtin.
//!
//! Builtins of the space [`Space::Hidden`] are visible, as `builtin.name`, only to those sources and to the
//! embedded modules.

mod classes;
mod sources;

pub use classes::{CLASSES, Class, ClassInfo};
pub use sources::{SOURCES, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Lang,
    Io,
    Sys,
    Math,
    Re,
    Yaep,
    Text,
    Json,
    Csv,
    Toml,
    Binary,
    Path,
    Process,
    Time,
    Script,
    Sync,
    Parallel,
    Hidden,
}

impl Space {
    pub const ALL: [Self; 18] = {
        use Space::*;
        [
            Lang, Io, Sys, Math, Re, Yaep, Text, Json, Csv, Toml, Binary, Path, Process, Time, Script, Sync, Parallel,
            Hidden,
        ]
    };

    pub const fn name(self) -> &'static str {
        match self {
            Self::Lang => "lang",
            Self::Io => "io",
            Self::Sys => "sys",
            Self::Math => "math",
            Self::Re => "re",
            Self::Yaep => "yaep",
            Self::Text => "text",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Toml => "toml",
            Self::Binary => "binary",
            Self::Path => "path",
            Self::Process => "process",
            Self::Time => "time",
            Self::Script => "script",
            Self::Sync => "sync",
            Self::Parallel => "parallel",
            Self::Hidden => "builtin",
        }
    }

    /// Whether its members need no qualifier.
    pub const fn is_exposed(self) -> bool {
        matches!(self, Self::Lang | Self::Io)
    }
}

/// A builtin, as the front end sees it.
#[derive(Clone, Copy, Debug)]
pub struct LibraryName {
    pub space: Space,
    pub name: &'static str,
    pub kind: LibraryKind,
    /// Not in Dino 0.97. Such a name never clashes with, or hides, one that the program declares or exposes.
    pub is_addition: bool,
    /// Its parameters as the reference shows them, such as `vector, index, length = -1`.
    pub parameters: &'static str,
    pub doc: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LibraryKind {
    Function(Signature),
    Variable { assignable: bool },
}

/// The builtin itself checks the number of its arguments, when it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    pub least: usize,
    pub most: usize,
    /// Whether it always gives a result, so that `check_assigned` is not needed.
    pub gives_result: bool,
    /// Whether an argument may be stored or returned, so that a string literal needs `new_string`.
    pub keeps_arguments: bool,
    /// Whether it may resize, repack or freeze a container, or write to an instance.
    pub mutates: bool,
    /// Whether it needs a safepoint right after it, to collect, switch fibers or exit.
    pub suspends: bool,
}
