//! The files that a unit was compiled from, and whether they have changed since.
//!
//! A manifest is a sequence of `STAMP PATH`, each ended by a NUL.

use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Key;
use super::key::KeyBuilder;

/// Environment variables that change which file an `#include` or a `-l` finds.
pub(super) const SEARCH_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH"];

/// Makes the compiler write a make rule to `rule`.
pub(super) fn flags(rule: &Path) -> [OsString; 5] {
    ["-MD".into(), "-MT".into(), "unit".into(), "-MF".into(), rule.into()]
}

/// `None` if one of the files is gone, or changed after the compiler `started`.
pub(super) fn manifest(files: impl Iterator<Item = PathBuf>, started: SystemTime) -> Option<Vec<u8>> {
    let mut manifest = Vec::new();
    for path in files {
        let file = fs::metadata(&path).ok()?;
        let changed = Duration::new(file.ctime().try_into().ok()?, file.ctime_nsec().try_into().ok()?);
        if (started..=SystemTime::now()).contains(&(SystemTime::UNIX_EPOCH + changed)) {
            return None;
        }
        manifest.extend(format!("{} ", stamp(&file)).bytes());
        manifest.extend(path.as_os_str().as_bytes());
        manifest.push(0);
    }
    Some(manifest)
}

pub(super) fn unchanged(manifest: &[u8]) -> bool {
    manifest.split(|&byte| byte == 0).filter(|entry| !entry.is_empty()).all(|entry| {
        let Some(space) = memchr::memchr(b' ', entry) else { return false };
        let file = fs::metadata(OsStr::from_bytes(&entry[space + 1..]));
        file.is_ok_and(|file| stamp(&file).to_string().as_bytes() == &entry[..space])
    })
}

/// Includes the change time, which tools that preserve the modification time cannot set.
fn stamp(file: &Metadata) -> Key {
    let mut stamp = KeyBuilder::default();
    stamp.file(file).bytes(&file.ctime().to_le_bytes()).bytes(&file.ctime_nsec().to_le_bytes()).finish()
}

/// The prerequisites of a make rule, as gcc and clang escape them.
pub(super) fn prerequisites(rule: &[u8]) -> Vec<PathBuf> {
    let mut rest = rule.strip_prefix(b"unit:").unwrap_or_default();
    let mut words = Vec::new();
    let mut word = Vec::new();
    loop {
        rest = match rest {
            [b'\\', byte @ (b' ' | b'\t' | b'#'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                word.push(*byte);
                rest
            }
            [b'\\', b'\n', rest @ ..] | [b' ', rest @ ..] => {
                words.push(std::mem::take(&mut word));
                rest
            }
            [] | [b'\n', ..] => break,
            [byte, rest @ ..] => {
                word.push(*byte);
                rest
            }
        };
    }
    words.push(word);
    words.into_iter().filter(|word| !word.is_empty()).map(|word| OsString::from_vec(word).into()).collect()
}
