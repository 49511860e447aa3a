//! The hashes that name cached things.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, Metadata};
use std::num::ParseIntError;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::str::FromStr;

use xxhash_rust::xxh3::Xxh3Default;

use crate::system::c_library::{cpu_features, launch_path};

/// Identifies a unit with its flags, compiler, CPU and dino build. Prints as, and parses from, 32 hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Key(pub u128);

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl FromStr for Key {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Key, ParseIntError> {
        u128::from_str_radix(text, 16).map(Key)
    }
}

/// Hashes a sequence of fields so that no two sequences run together.
#[derive(Default)]
pub(super) struct KeyBuilder(Xxh3Default);

impl KeyBuilder {
    pub fn bytes(&mut self, field: &[u8]) -> &mut Self {
        self.0.update(&field.len().to_le_bytes());
        self.0.update(field);
        self
    }

    pub fn text(&mut self, field: impl AsRef<OsStr>) -> &mut Self {
        self.bytes(field.as_ref().as_bytes())
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.bytes(&key.0.to_le_bytes())
    }

    /// Stands for a file's contents without reading them.
    pub fn file(&mut self, file: &Metadata) -> &mut Self {
        self.bytes(&file.size().to_le_bytes())
            .bytes(&file.mtime().to_le_bytes())
            .bytes(&file.mtime_nsec().to_le_bytes())
    }

    pub fn finish(&self) -> Key {
        Key(self.0.digest128())
    }
}

/// Identifies this executable and this CPU. `None` if the executable cannot be found.
pub(super) fn host() -> Option<Key> {
    let executable = fs::metadata("/proc/self/exe").ok().or_else(|| fs::metadata(launch_path()?).ok())?;
    let mut key = KeyBuilder::default();
    key.text(env!("CARGO_PKG_VERSION")).file(&executable);
    for word in cpu_features() {
        key.bytes(&word.to_le_bytes());
    }
    Some(key.finish())
}
