//! Short-lived files: memfds, and the private folders that stand in for them.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Config, Failure};

/// A file in memory, with a path by which the compiler and the loader can open it.
pub(super) struct MemoryFile {
    pub file: File,
    pub path: PathBuf,
}

impl MemoryFile {
    /// `None` where there are no memfds, or no `/proc` that shows ours.
    pub fn new(config: &Config, label: &str) -> Option<MemoryFile> {
        if !config.use_memfd {
            return None;
        }
        let file = memfd::MemfdOptions::new().create(format!("dino-{label}")).ok()?.into_file();
        let path = PathBuf::from(format!("/proc/{}/fd/{}", std::process::id(), file.as_raw_fd()));
        let (ours, seen) = (file.metadata().ok()?, fs::metadata(&path).ok()?);
        ((ours.dev(), ours.ino()) == (seen.dev(), seen.ino())).then_some(MemoryFile { file, path })
    }
}

pub(super) fn private_folder_in(parent: &Path) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix("dino-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

/// A new folder that only we can enter, removed when dropped.
pub(super) fn private_folder(config: &Config) -> Result<TempDir, Failure> {
    let mut refusal = io::Error::from(io::ErrorKind::NotFound);
    for parent in &config.temp_dirs {
        match private_folder_in(parent) {
            Ok(folder) => return Ok(folder),
            Err(error) => refusal = error,
        }
    }
    Err(Failure::system("make a temporary folder", refusal))
}

/// Refuses a file size past `ulimit -f`, where writing would kill us with `SIGXFSZ`.
pub(super) fn check_size_limit(bytes: usize) -> io::Result<()> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    if limit.is_none_or(|limit| bytes as u64 <= limit) { Ok(()) } else { Err(io::ErrorKind::FileTooLarge.into()) }
}
