//! What tells one source file from another in the cache.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use xxhash_rust::xxh3::xxh3_64;

use crate::bytecode::{Program, SourceFile};

/// By file: a hash of its real path, which stays through edits and is the same for every program that includes it. A
/// source that is no file goes by its text. `folder` is the one that the program was started in.
pub fn file_keys(program: &Program, folder: &Path) -> Vec<u64> {
    let key = |file: &SourceFile| match folder.join(&file.name).canonicalize() {
        Ok(path) if path.is_file() => xxh3_64(path.as_os_str().as_bytes()),
        _ => xxh3_64(file.text.as_deref().unwrap_or(&file.name).as_bytes()),
    };
    program.files.iter().map(key).collect()
}
