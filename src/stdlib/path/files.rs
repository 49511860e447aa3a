//! Whole files and trees: reading, writing, copying and removing them.

use std::ffi::OsString;
use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::{failure, from_root, name_of, parent_of, string, walk};
use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Text, Vector};
use crate::stdlib::bytes::{Encoding, check_room, decoded, encoded, or_current};
use crate::stdlib::io::codec::Codec;

/// How much is read between two looks at the memory limit, for a file whose size is not known.
const CHUNK: u64 = 1 << 20;
/// As Linux allows.
const MOST_LINKS: usize = 40;

fn read_all(vm: &mut Mutator, path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|error| failure(vm, "read", path, error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len() as usize);
    check_room(vm, size)?;
    let mut bytes = Vec::with_capacity(size + 1);
    while (&file).take(CHUNK).read_to_end(&mut bytes).map_err(|error| failure(vm, "read", path, error))? as u64 == CHUNK
    {
        check_room(vm, bytes.len())?;
        vm.check_signal()?;
    }
    Ok(bytes)
}

pub fn text_of<'gc>(vm: &mut Mutator<'gc>, path: &Path, mut codec: Codec) -> Result<Text<'gc>> {
    let bytes = read_all(vm, path)?;
    let text = decoded(vm, &mut codec, &bytes, format_args!("{path:?}"), 0)?;
    if let Elements::Chars([0xfeff, rest @ ..]) = text.elements() { vm.new_string_of_codes(rest) } else { Ok(text) }
}

/// The file is opened only once all of `string` is known to be in the encoding.
fn store<'gc>(
    vm: &mut Mutator<'gc>,
    path: &Path,
    string: Text<'gc>,
    encoding: Option<Encoding>,
    write: fn(&Path, &[u8]) -> io::Result<()>,
) -> Result<()> {
    let mut codec = or_current(vm, encoding);
    let bytes = encoded(vm, &mut codec, string)?;
    write(path, &bytes).map_err(|error| failure(vm, "write to", path, error))
}

fn replace_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|target| parent_of(link).join(target));
    let target = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS + 1).last().unwrap_or_default();
    let old = match target.metadata() {
        Ok(old) if old.is_dir() => return Err(io::Error::from_raw_os_error(libc::EISDIR)),
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        old => old.ok(),
    };
    // Until it has the old file's rights, nobody else may open it.
    let rights = Permissions::from_mode(if old.is_some() { 0o600 } else { 0o666 });
    let new = tempfile::Builder::new().permissions(rights).tempfile_in(parent_of(&target)).map_err(plain)?;
    new.as_file().write_all(bytes)?;
    if let Some(old) = old {
        // Only some users may give a file away.
        let _ = std::os::unix::fs::fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(&target).map(drop).map_err(|refusal| refusal.error)
}

/// `tempfile` hides the system's code, which chooses the exception's class, and names a path that no longer exists.
fn plain(error: io::Error) -> io::Error {
    let mut known = [libc::ENOENT, libc::EACCES, libc::ENOTDIR, libc::EROFS, libc::ENOSPC]
        .map(io::Error::from_raw_os_error)
        .into_iter();
    known.find(|known| known.kind() == error.kind()).unwrap_or(error)
}

fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let source = from.metadata()?;
    if to.metadata().is_ok_and(|target| (target.dev(), target.ino()) == (source.dev(), source.ino())) {
        return Err(io::Error::other("they are one file"));
    }
    if !source.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    fs::copy(from, to).map(drop)
}

fn copy_tree<'gc>(vm: &mut Mutator<'gc>, from: &Path, to: &Path) -> Result<()> {
    let fail =
        |vm: &mut Mutator<'gc>, from: &Path, to: &Path, error| failure(vm, &format!("copy {from:?} to"), to, error);
    let (source, target) = (from.canonicalize(), from_root(vm, to)?);
    let existing = target.ancestors().find_map(|folder| folder.canonicalize().ok());
    if source.is_ok_and(|source| existing.is_some_and(|existing| existing.starts_with(source))) {
        return Err(fail(vm, from, to, io::Error::other("a folder cannot be copied into itself")));
    }
    let mut folders = Vec::new();
    for entry in walkdir::WalkDir::new(from) {
        vm.check_signal()?;
        let entry = entry.map_err(|error| walk::unreadable(vm, error))?;
        let (source, target) = (entry.path(), to.join(entry.relative_path()));
        let copied = if entry.depth() == 0 || entry.file_type().is_dir() {
            if !target.exists() {
                folders.push((source.to_owned(), target.clone()));
            }
            fs::create_dir_all(&target)
        } else {
            // A link that is in the way is replaced, not written through.
            let cleared = if target.is_symlink() { fs::remove_file(&target) } else { Ok(()) };
            cleared.and_then(|()| match entry.file_type().is_symlink() {
                true => std::os::unix::fs::symlink(fs::read_link(source)?, &target),
                false => copy_file(source, &target),
            })
        };
        copied.map_err(|error| fail(vm, source, &target, error))?;
    }
    // These come last, since a folder's rights may forbid filling it.
    folders.iter().rev().try_for_each(|(source, target)| {
        let copied = source.metadata().and_then(|folder| fs::set_permissions(target, folder.permissions()));
        copied.map_err(|error| fail(vm, source, target, error))
    })
}

fn temporary<'gc>(
    vm: &mut Mutator<'gc>,
    suffix: Option<PathBuf>,
    make: fn(&mut tempfile::Builder) -> io::Result<PathBuf>,
) -> Result<Vector<'gc>> {
    let suffix = suffix.map(OsString::from).unwrap_or_default();
    let made = make(tempfile::Builder::new().prefix("dino-").suffix(&suffix));
    made.map_err(|error| failure(vm, "write to", &std::env::temp_dir(), plain(error))).and_then(|path| string(vm, path))
}

crate::builtins! { Path;
    /// The text of a file, without a byte-order mark. It is immutable, as that of `fgetf` is.
    #[addition]
    fn read(vm, path: PathBuf, encoding: Option<Encoding>) -> Vector {
        let codec = or_current(vm, encoding);
        text_of(vm, &path, codec).map(|text| text.frozen())
    }

    /// Makes `string` the text of a file.
    #[addition]
    fn write(vm, path: PathBuf, string: Text, encoding: Option<Encoding>) -> () {
        store(vm, &path, string, encoding, |path, bytes| fs::write(path, bytes))
    }

    /// Like `write`, but a reader, or a crash, finds all of the old text or all of the new. Links and rights stay.
    #[addition]
    fn replace(vm, path: PathBuf, string: Text, encoding: Option<Encoding>) -> () {
        store(vm, &path, string, encoding, replace_atomically)
    }

    /// Makes a folder and those above it, unless they exist.
    #[addition]
    fn make_folders(vm, path: PathBuf) -> () {
        fs::create_dir_all(&path).map_err(|error| failure(vm, "make the folder", &path, error))
    }

    /// Makes `to` a copy of a file, or of a folder and all that it holds, with the same rights. Links in it stay links.
    #[addition]
    fn copy(vm, from: PathBuf, to: PathBuf) -> () {
        if from.is_dir() {
            return copy_tree(vm, &from, &to);
        }
        copy_file(&from, &to).map_err(|error| failure(vm, &format!("copy {from:?} to"), &to, error))
    }

    /// Removes a file, a link, or a folder and all that it holds. No link is followed.
    #[addition]
    fn remove_tree(vm, path: PathBuf) -> () {
        // With a slash at its end, a link would be followed.
        let path = path.components().as_path();
        if path.file_name() != Some(name_of(path)) {
            return Err(vm.raise(Class::Parvalue, format_args!("`remove_tree` needs a path that ends in a name, unlike {path:?}")));
        }
        let removed = path.symlink_metadata().and_then(|found| if found.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) });
        removed.map_err(|error| failure(vm, "remove", path, error))
    }

    /// Makes an empty file that only this user can open, in `$TMPDIR`, and gives its path, which ends in `suffix`.
    #[addition]
    fn temp_file(vm, suffix: Option<PathBuf>) -> Vector { temporary(vm, suffix, |maker| Ok(maker.tempfile()?.keep()?.1)) }

    /// Like `temp_file`, for a folder.
    #[addition]
    fn temp_folder(vm, suffix: Option<PathBuf>) -> Vector {
        temporary(vm, suffix, |maker| Ok(maker.permissions(Permissions::from_mode(0o700)).tempdir()?.keep()))
    }
}
