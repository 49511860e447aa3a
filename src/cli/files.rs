//! The files that a tool's paths stand for.

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::output;
use crate::syntax::Diagnostics;

/// The files under a folder whose names end in `suffix`, in order. Hidden folders, and caches such as Cargo's, are
/// passed over.
pub fn under<'s>(folder: &Path, suffix: &'s str) -> impl Iterator<Item = Result<PathBuf, walkdir::Error>> + use<'s> {
    let is_shown = |entry: &DirEntry| {
        let is_cache = || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".") && !is_cache()
    };
    let is_wanted = move |entry: &DirEntry| {
        entry.file_name().as_encoded_bytes().ends_with(suffix.as_bytes()) && entry.path().is_file()
    };
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_shown);
    entries
        .filter(move |entry| entry.as_ref().map_or(true, is_wanted))
        .map(|entry| entry.map(|entry| entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned()))
}

/// Each path that is no folder, and what [`under`] finds in the others.
pub fn expand(paths: &[PathBuf], suffix: &str) -> Result<Vec<PathBuf>, Diagnostics> {
    let mut files = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => files.extend(
                under(path, suffix).collect::<Result<Vec<_>, _>>().map_err(|cause| output::error(cause.to_string()))?,
            ),
            false => files.push(path.clone()),
        }
    }
    let mut seen = foldhash::HashSet::default();
    files.retain(|file| seen.insert(crate::syntax::canonical(file)));
    Ok(files)
}
