//! Checks a shared object's bytes and loads them.

#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::c_void;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;
use std::sync::atomic::{AtomicU64, Ordering};

use elf::ElfBytes;
use elf::endian::NativeEndian;
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};

use super::scratch::{self, MemoryFile};
use super::{Config, Failure, Key};

/// A loaded unit. Each has its own copy of the unit's variables and holds no descriptor. Dropping it unloads the code.
#[derive(Debug)]
pub struct Library {
    handle: unix::Library,
    key: Key,
}

impl Library {
    /// What [`Toolchain::load_cached`](super::Toolchain::load_cached) takes to load this unit again.
    pub fn key(&self) -> Key {
        self.key
    }

    /// The address of a function or variable of the unit, or of a library that it links. Valid while `self` lives.
    pub fn symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address.
        NonNull::new(unsafe { self.handle.get::<*mut c_void>(name.as_bytes()) }.ok()?.into_raw())
    }

    /// `None` if it cannot be loaded from there, or if that would share its variables with a copy that is.
    pub(super) fn load_file(key: Key, path: &Path) -> Option<Library> {
        // SAFETY: this only looks among the libraries that are loaded.
        let is_loaded = unsafe { unix::Library::open(Some(path), RTLD_NOW | libc::RTLD_NOLOAD) }.is_ok();
        Some(Library { handle: (!is_loaded).then(|| open(path))?.ok()?, key })
    }

    pub(super) fn load(config: &Config, key: Key, label: &str, object: &[u8]) -> Result<Library, Failure> {
        scratch::check_size_limit(object.len()).map_err(|error| Failure::system("hold the compiled code", error))?;
        let from_memory = MemoryFile::new(config, label).into_iter().map(|mut memory| {
            memory.file.write_all(object).map_err(|error| error.to_string())?;
            open(&memory.path)
        });
        // Some temporary folders are mounted without the right to execute, so each gets a try.
        let from_files = config.temp_dirs.iter().map(|parent| {
            let folder = scratch::private_folder_in(parent).map_err(|error| error.to_string())?;
            let path = folder.path().join(format!("{label}.so"));
            fs::write(&path, object).map_err(|error| error.to_string())?;
            open(&path)
        });
        let mut first_refusal = None;
        for attempt in from_memory.chain(from_files) {
            match attempt {
                Ok(handle) => return Ok(Library { handle, key }),
                Err(reason) => first_refusal.get_or_insert(reason),
            };
        }
        Err(Failure::NotLoaded(first_refusal.unwrap_or_else(|| "there is nowhere to put it".to_owned())))
    }
}

fn open(path: &Path) -> Result<unix::Library, String> {
    let path = unique_spelling(path);
    // SAFETY: running the unit's initializers is what the caller asked for, and `check` has seen the file whole.
    unsafe { unix::Library::open(Some(&path), RTLD_NOW | RTLD_LOCAL) }.map_err(|error| {
        let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
        reason.replace(&format!("{}: ", path.display()), "")
    })
}

/// glibc gives back an already loaded library if the path is spelled the same, and descriptor numbers are reused. So
/// a serial number is written into the path, in binary, with `./` and `/` as digits.
fn unique_spelling(path: &Path) -> PathBuf {
    static SERIAL: AtomicU64 = AtomicU64::new(1);
    let serial = SERIAL.fetch_add(1, Ordering::Relaxed);
    let mut spelling = path.parent().unwrap_or(path).as_os_str().to_owned();
    spelling.push("/");
    for bit in (0..=serial.ilog2()).rev() {
        spelling.push(if serial >> bit & 1 == 1 { "./" } else { "/" });
    }
    spelling.push(path.file_name().unwrap_or_default());
    spelling.into()
}

/// A line of C that leaves the unit's key in its shared object, for [`check`] to find.
pub(super) fn stamp(key: Key) -> String {
    format!("__attribute__((used, visibility(\"default\"))) const char dino_unit_key[] = \"{key}\";\n")
}

/// Refuses what is not this unit's whole shared object. The loader would die of `SIGBUS` on a truncated one.
pub(super) fn check(object: &[u8], key: Key) -> Result<(), Failure> {
    if object.is_empty() {
        return Err(Failure::Garbage("is empty"));
    }
    let whole = ElfBytes::<NativeEndian>::minimal_parse(object).is_ok_and(|file| {
        let present = |segments: elf::segment::SegmentTable<_>| segments.iter().all(|s| file.segment_data(&s).is_ok());
        file.ehdr.e_type == elf::abi::ET_DYN && file.segments().is_some_and(present)
    });
    if !whole {
        return Err(Failure::Garbage("is not a whole shared object"));
    }
    match memchr::memmem::find(object, key.to_string().as_bytes()) {
        Some(_) => Ok(()),
        None => Err(Failure::Garbage("was not made from the source it was given")),
    }
}
