//! The space `path`. This file works on the text of paths, and asks what is at them.

pub mod files;
pub mod walk;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use super::errors::system_error;
use super::io::codec::{SystemText, from_system};
use crate::runtime::builtin::Parameter;
use crate::runtime::{Mutator, Result, Thrown, Value, Vector};

impl<'gc> Parameter<'gc> for PathBuf {
    const WANTED: &'static str = "a path";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(SystemText::convert(vm, value)?.map(|text| text.os_str().into()))
    }
}

fn string<'gc>(vm: &mut Mutator<'gc>, path: impl AsRef<OsStr>) -> Result<Vector<'gc>> {
    from_system(vm, path.as_ref().as_bytes())
}

/// Throws "cannot `action` `path`: the reason".
#[cold]
pub fn failure(vm: &mut Mutator, action: &str, path: &Path, error: io::Error) -> Thrown {
    system_error(vm, format_args!("{action} {path:?}"), error)
}

fn or_dot(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn parent_of(path: &Path) -> &Path {
    or_dot(path.parent().unwrap_or(path))
}

fn name_of(path: &Path) -> &OsStr {
    path.components()
        .next_back()
        .filter(|&last| last != Component::RootDir)
        .map_or(OsStr::new(""), Component::as_os_str)
}

fn normalized(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match (component, normal.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

fn from_root(vm: &mut Mutator, path: &Path) -> Result<PathBuf> {
    std::path::absolute(or_dot(path)).map(|path| normalized(&path)).map_err(|error| failure(vm, "locate", path, error))
}

/// False if nothing is there. Any other failure, such as a lack of rights, is thrown.
fn test(
    vm: &mut Mutator,
    path: &Path,
    found: io::Result<fs::Metadata>,
    test: fn(&fs::Metadata) -> bool,
) -> Result<bool> {
    match found {
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ENOTDIR | libc::ELOOP)) => Ok(false),
        found => found.map(|found| test(&found)).map_err(|error| failure(vm, "examine", path, error)),
    }
}

crate::builtins! { Path;
    /// The parts with a `/` between them. An absolute part drops those before it.
    #[addition]
    fn join(vm, part: PathBuf, more: &[Value]) -> Vector {
        let mut path = part;
        for (index, &part) in more.iter().enumerate() {
            path.push(vm.argument::<PathBuf>("join", index + 2, part)?);
        }
        string(vm, path)
    }

    /// A vector of the `parent` and the `name` of `path`.
    #[addition]
    fn split(vm, path: PathBuf) -> Vector {
        let halves = [string(vm, parent_of(&path))?.into(), string(vm, name_of(&path))?.into()];
        vm.vector_of(&halves)
    }

    /// The names along `path`, after a "/" if it is absolute.
    #[addition]
    fn parts(vm, path: PathBuf) -> Vector { super::strings_from_system(vm, path.iter().map(OsStr::as_bytes)) }

    /// `path` without its last name, or "." if that leaves nothing.
    #[addition]
    fn parent(vm, path: PathBuf) -> Vector { string(vm, parent_of(&path)) }

    /// The last name in `path`.
    #[addition]
    fn name(vm, path: PathBuf) -> Vector { string(vm, name_of(&path)) }

    /// The last name in `path`, without its extension.
    #[addition]
    fn stem(vm, path: PathBuf) -> Vector { string(vm, path.file_stem().unwrap_or(name_of(&path))) }

    /// The end of the last name from its last dot, or "". A dot that starts the name does not count.
    #[addition]
    fn extension(vm, path: PathBuf) -> Vector {
        let dotted = path.extension().map(|extension| [b".", extension.as_bytes()].concat());
        from_system(vm, &dotted.unwrap_or_default())
    }

    /// `path` without `.`, doubled slashes, and each `..` with the name before it. Links are not looked at.
    #[addition]
    fn normalize(vm, path: PathBuf) -> Vector { string(vm, or_dot(&normalized(&path))) }

    /// The normalized path from the root to `path`.
    #[addition]
    fn absolute(vm, path: PathBuf) -> Vector { from_root(vm, &path).and_then(|path| string(vm, path)) }

    /// The path that leads from the folder `base`, by default the current one, to `path`.
    #[addition]
    fn relative(vm, path: PathBuf, base: Option<PathBuf>) -> Vector {
        let (path, base) = (from_root(vm, &path)?, from_root(vm, &base.unwrap_or_default())?);
        string(vm, or_dot(&pathdiff::diff_paths(&path, base).unwrap_or(path)))
    }

    /// The absolute path, with no link in it, of something that exists.
    #[addition]
    fn resolve(vm, path: PathBuf) -> Vector {
        fs::canonicalize(&path).map_err(|error| failure(vm, "resolve", &path, error)).and_then(|path| string(vm, path))
    }

    /// Whether anything is at `path`. This and the next two follow links.
    #[addition]
    fn exists(vm, path: PathBuf) -> bool { test(vm, &path, path.metadata(), |_| true) }

    /// Whether `path` is a plain file.
    #[addition]
    fn is_file(vm, path: PathBuf) -> bool { test(vm, &path, path.metadata(), fs::Metadata::is_file) }

    /// Whether `path` is a folder.
    #[addition]
    fn is_folder(vm, path: PathBuf) -> bool { test(vm, &path, path.metadata(), fs::Metadata::is_dir) }

    /// Whether `path` is a symbolic link, even one that leads nowhere.
    #[addition]
    fn is_link(vm, path: PathBuf) -> bool { test(vm, &path, path.symlink_metadata(), fs::Metadata::is_symlink) }

    /// The path that a symbolic link holds.
    #[addition]
    fn read_link(vm, link: PathBuf) -> Vector {
        fs::read_link(&link).map_err(|error| failure(vm, "read the link", &link, error)).and_then(|path| string(vm, path))
    }

    /// Makes `link` a symbolic link that holds `target`.
    #[addition]
    fn make_link(vm, target: PathBuf, link: PathBuf) -> () {
        std::os::unix::fs::symlink(target, &link).map_err(|error| failure(vm, "make the link", &link, error))
    }
}
