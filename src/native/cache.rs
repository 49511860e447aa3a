//! A folder of verified files, named by key.
//!
//! The files hold executable code, so a folder or a file that another user could have written is not used. A file
//! appears whole, by renaming, and starts with a checksum of its name and contents, so neither a crash nor another
//! dino can make a reader accept part of one. Nothing is locked: anyone may delete any file at any time.

use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::key::KeyBuilder;
use super::{Key, scratch};

const CHECKSUM_BYTES: usize = size_of::<u128>();
const UNFINISHED_PREFIX: &str = "dino-unfinished-";
/// An unfinished file of this age has lost its writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);
/// A file's modification time says when it was last used, to within this.
const USE_RESOLUTION: Duration = Duration::from_secs(3600);
/// The least that a file counts for, which bounds the number of files too.
const MIN_FILE_COST: u64 = 16 << 10;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Unit,
    Blob,
}

impl Kind {
    fn extension(self) -> &'static str {
        match self {
            Kind::Unit => "unit",
            Kind::Blob => "blob",
        }
    }
}

pub(super) struct Cache {
    folder: PathBuf,
    max_bytes: u64,
}

impl Cache {
    /// The folder need not exist; it is made when the first file is written.
    pub fn open(folder: PathBuf, max_bytes: u64) -> io::Result<Cache> {
        let cache = Cache { folder, max_bytes };
        match cache.check_folder() {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => Ok(cache),
        }
    }

    fn check_folder(&self) -> io::Result<()> {
        match fs::metadata(&self.folder)? {
            folder if !folder.is_dir() => Err(io::ErrorKind::NotADirectory.into()),
            folder if !is_private(&folder) => Err(io::Error::other("other users can write to it")),
            _ => Ok(()),
        }
    }

    fn path(&self, kind: Kind, key: Key) -> PathBuf {
        self.folder.join(format!("{key}.{}", kind.extension()))
    }

    pub fn read(&self, kind: Kind, key: Key) -> Option<Vec<u8>> {
        let flags = libc::O_NOFOLLOW | libc::O_NONBLOCK;
        let mut file = File::options().read(true).custom_flags(flags).open(self.path(kind, key)).ok()?;
        let about = file.metadata().ok()?;
        if !about.is_file() || !is_private(&about) || about.len() > self.max_bytes {
            return None;
        }
        let mut recorded = [0; CHECKSUM_BYTES];
        file.read_exact(&mut recorded).ok()?;
        let mut contents = Vec::new();
        file.read_to_end(&mut contents).ok()?;
        if recorded != checksum(kind, key, &contents) {
            return None;
        }
        if age(&about) > USE_RESOLUTION {
            // A read-only cache still serves.
            let _ = file.set_modified(SystemTime::now());
        }
        Some(contents)
    }

    pub fn contains(&self, kind: Kind, key: Key) -> bool {
        self.path(kind, key).exists()
    }

    pub fn write(&self, kind: Kind, key: Key, contents: &[u8]) -> io::Result<()> {
        let size = CHECKSUM_BYTES + contents.len();
        scratch::check_size_limit(size)?;
        if size as u64 > self.max_bytes {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        DirBuilder::new().recursive(true).mode(0o700).create(&self.folder)?;
        self.check_folder()?;
        let mut file = tempfile::Builder::new().prefix(UNFINISHED_PREFIX).tempfile_in(&self.folder)?;
        file.write_all(&checksum(kind, key, contents))?;
        file.write_all(contents)?;
        file.persist(self.path(kind, key))?;
        Ok(())
    }

    pub fn remove(&self, kind: Kind, key: Key) {
        let _ = fs::remove_file(self.path(kind, key));
    }

    /// Removes abandoned files, and the least recently used ones that do not fit. Files of others are left alone.
    pub fn trim(&self) {
        let Ok(entries) = fs::read_dir(&self.folder) else { return };
        let mut kept = Vec::new();
        for entry in entries.flatten() {
            let (Ok(name), Ok(about)) = (entry.file_name().into_string(), entry.metadata()) else { continue };
            if name.starts_with(UNFINISHED_PREFIX) && age(&about) > ABANDONED_AFTER {
                let _ = fs::remove_file(entry.path());
            } else if is_ours(&name) {
                kept.push((about.modified().ok(), about.len().max(MIN_FILE_COST), name));
            }
        }
        kept.sort_unstable();
        let mut total = 0u64;
        for (_, cost, name) in kept.into_iter().rev() {
            total = total.saturating_add(cost);
            if total > self.max_bytes {
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
    }
}

fn is_ours(name: &str) -> bool {
    name.split_once('.').is_some_and(|(stem, extension)| {
        stem.parse::<Key>().is_ok_and(|key| key.to_string() == stem)
            && [Kind::Unit, Kind::Blob].iter().any(|kind| kind.extension() == extension)
    })
}

fn is_private(file: &Metadata) -> bool {
    file.uid() == rustix::process::geteuid().as_raw() && file.mode() & 0o022 == 0
}

fn age(file: &Metadata) -> Duration {
    file.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
}

fn checksum(kind: Kind, key: Key, contents: &[u8]) -> [u8; CHECKSUM_BYTES] {
    KeyBuilder::default().text(kind.extension()).key(key).bytes(contents).finish().0.to_le_bytes()
}
