//! Finding files: walking a tree, and shell patterns.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use walkdir::WalkDir;

use super::{failure, or_dot, string};
use crate::prelude::Class;
use crate::runtime::{Element, Mutator, Opaque, Result, Thrown, Vector, VectorBuilder};
use crate::stdlib::search::check_pieces;
use crate::stdlib::state_of;

/// About what the open folders of a walk take.
const WALK_BYTES: usize = 1 << 16;
const AS_A_SHELL: MatchOptions =
    MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

struct Walk {
    entries: walkdir::IntoIter,
    /// The letter, as `ftype` has it, of the last entry.
    kind: u8,
}

pub(super) fn unreadable(vm: &mut Mutator, error: walkdir::Error) -> Thrown {
    let path = error.path().map(Path::to_owned).unwrap_or_default();
    failure(vm, "read the folder", &path, error.into_io_error().unwrap_or(io::ErrorKind::Other.into()))
}

fn compiled(vm: &mut Mutator, pattern: &OsStr) -> Result<Pattern> {
    Pattern::new(&pattern.to_string_lossy()).map_err(|error| {
        let (column, fault) = (error.pos + 1, error.msg);
        vm.raise(Class::Parvalue, format_args!("bad pattern {pattern:?} at column {column}: {fault}"))
    })
}

/// What one name of a pattern matches in `folder`. As in a shell, a folder that cannot be read has no matches.
fn expand(vm: &mut Mutator, folder: &Path, name: &OsStr, is_last: bool, found: &mut Vec<PathBuf>) -> Result<()> {
    if !name.as_encoded_bytes().iter().any(|byte| b"*?[".contains(byte)) {
        found.extend(Some(folder.join(name)).filter(|path| path.symlink_metadata().is_ok()));
        return Ok(());
    }
    let (pattern, is_deep) = (compiled(vm, name)?, name == "**");
    if is_deep && !is_last {
        found.push(folder.to_owned());
    }
    let entries = WalkDir::new(or_dot(folder)).min_depth(1).max_depth(if is_deep { usize::MAX } else { 1 });
    for entry in
        entries.into_iter().filter_entry(move |entry| !(is_deep && entry.depth() > 0 && entry.is_hidden())).flatten()
    {
        let is_match = match is_deep {
            true => is_last || entry.file_type().is_dir(),
            false => pattern.matches_with(&entry.file_name().to_string_lossy(), AS_A_SHELL),
        };
        found.extend(is_match.then(|| folder.join(entry.relative_path())));
        check_pieces(vm, found.len() * 4)?;
    }
    Ok(())
}

crate::builtins! { Path;
    /// The paths that a shell pattern matches, sorted.
    #[addition]
    fn glob(vm, pattern: PathBuf) -> Vector {
        compiled(vm, pattern.as_os_str())?;
        let count = pattern.iter().count();
        let mut paths = Vec::from_iter((count > 0).then(PathBuf::new));
        for (index, name) in pattern.iter().enumerate() {
            for folder in std::mem::take(&mut paths) {
                expand(vm, &folder, name, index + 1 == count, &mut paths)?;
            }
            paths.sort_unstable();
            paths.dedup();
        }
        let wants_folders = pattern.as_os_str().as_encoded_bytes().ends_with(b"/");
        let mut strings = VectorBuilder::with_capacity(vm, Element::Value, paths.len())?;
        for path in paths.iter().filter(|path| !wants_folders || path.is_dir()) {
            let path = string(vm, path)?;
            strings.push(vm, path.into())?;
        }
        Ok(strings.finish())
    }

    /// Whether a shell pattern matches all of `path`.
    #[addition]
    fn matches(vm, pattern: PathBuf, path: PathBuf) -> bool {
        Ok(compiled(vm, pattern.as_os_str())?.matches_with(&path.to_string_lossy(), AS_A_SHELL))
    }
}

pub mod hidden {
    use std::os::unix::fs::FileTypeExt;

    use super::*;
    use crate::runtime::Value;

    fn special_kind(kind: std::fs::FileType) -> u8 {
        let letters = [(kind.is_fifo(), b'p'), (kind.is_socket(), b'S'), (kind.is_block_device(), b'b')];
        letters.into_iter().find(|letter| letter.0).map_or(b'c', |letter| letter.1)
    }

    crate::builtins! { Hidden;
        /// The state of a walk through all that is in `folder`.
        fn walk_start(vm, folder: PathBuf) -> Opaque {
            folder.read_dir().map_err(|error| failure(vm, "read the folder", &folder, error))?;
            let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
            Ok(vm.new_opaque(RefCell::new(Walk { entries, kind: 0 }), WALK_BYTES))
        }

        /// The next path, or nil.
        fn walk_next(vm, state: Opaque) -> Option<Vector> {
            let mut walk = state_of::<Walk>(vm, &state)?;
            walk.kind = 0;
            let Some(entry) = walk.entries.next().transpose().map_err(|error| unreadable(vm, error))? else { return Ok(None) };
            walk.kind = match entry.file_type() {
                kind if kind.is_file() => b'f',
                kind if kind.is_dir() => b'd',
                kind if kind.is_symlink() => b'L',
                _ => entry.path().metadata().map_or(b'c', |found| special_kind(found.file_type())),
            };
            string(vm, entry.path()).map(Some)
        }

        /// What the last path is.
        fn walk_kind(vm, state: Opaque) -> Value { Ok(Value::char(state_of::<Walk>(vm, &state)?.kind.into())) }

        /// Does not enter the last path.
        fn walk_skip(vm, state: Opaque) -> () {
            let mut walk = state_of::<Walk>(vm, &state)?;
            if std::mem::take(&mut walk.kind) == b'd' {
                walk.entries.skip_current_dir();
            }
            Ok(())
        }
    }
}
