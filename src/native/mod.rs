//! C text to a loaded library. The JIT, inline C and externs all come through here; this module knows none of them.
//!
//! A [`Toolchain`] takes a [`Unit`] and gives a [`Library`], from the cache when it can and from the system compiler
//! when it must. The compiler is outside our control: whatever it does, the result is a library or a [`Failure`].

mod cache;
mod compile;
mod compiler;
mod config;
mod detached;
mod failure;
mod headers;
mod job;
mod key;
mod library;
mod process;
mod saved;
mod scratch;
#[cfg(test)]
mod tests;
mod toolchain;

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

pub use config::{Config, SaveTemps};
pub use detached::serve;
pub use failure::Failure;
pub use job::Job;
pub use key::Key;
pub use library::Library;
pub use toolchain::Toolchain;

pub use crate::system::signals::without_signals;

/// One C translation unit and how to compile it.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// Names the saved files and the mapping in `/proc/self/maps`. Any text will do; it is not part of the key.
    pub name: String,
    pub source: String,
    /// Given to every compiler, after the source file. `-shared -fPIC -pipe` are always there.
    pub flags: Vec<OsString>,
    /// Given only to a compiler known to be gcc.
    pub gcc_flags: Vec<OsString>,
    /// Given only to a compiler known to be clang.
    pub clang_flags: Vec<OsString>,
    /// Whether a change to an included header, or to a file named in `flags`, outdates the cached library.
    pub track_headers: bool,
    /// Where the compiler runs, for a unit that uses relative paths. By default, in an empty private folder.
    pub directory: Option<PathBuf>,
    /// How long the compiler may take. The default grows with the source's size.
    pub timeout: Option<Duration>,
    /// Nothing waits for it, so the compiler gives way to the program.
    pub has_low_priority: bool,
}

impl Unit {
    pub fn new(name: impl Into<String>, source: impl Into<String>, flags: &[&str]) -> Unit {
        Unit { name: name.into(), source: source.into(), flags: owned(flags), ..Unit::default() }
    }

    pub fn with_gcc_flags(self, flags: &[&str]) -> Unit {
        Unit { gcc_flags: owned(flags), ..self }
    }

    #[cfg(test)]
    pub fn with_clang_flags(self, flags: &[&str]) -> Unit {
        Unit { clang_flags: owned(flags), ..self }
    }

    /// The name, reduced to what is harmless in a file name.
    fn label(&self) -> String {
        let harmless = |c: char| if c.is_ascii_alphanumeric() || "+-.".contains(c) { c } else { '_' };
        if self.name.is_empty() { "unit".to_owned() } else { self.name.chars().take(120).map(harmless).collect() }
    }
}

fn owned(flags: &[&str]) -> Vec<OsString> {
    flags.iter().map(OsString::from).collect()
}
