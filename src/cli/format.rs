//! `--format`.

use std::fs;
use std::io::{self, Read, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use similar::TextDiff;

use super::arguments::Arguments;
use super::{files, output};
use crate::format::format_bytes;
use crate::syntax::Diagnostics;

/// Gives the exit status. A file with an error does not keep the others from being formatted.
pub fn run(arguments: &Arguments) -> Result<i32, Diagnostics> {
    let mut status = 0;
    for path in files::expand(&arguments.paths(), ".d")? {
        let is_right = format_file(&path, arguments.check).inspect_err(output::diagnose);
        status |= i32::from(!is_right.unwrap_or(false));
    }
    Ok(status)
}

/// Tells whether the file is now in the standard style.
fn format_file(path: &Path, only_checks: bool) -> Result<bool, Diagnostics> {
    let (name, is_input) = (path.to_string_lossy(), path == Path::new("-"));
    let failed = |action: &str, cause: io::Error| output::error(format!("cannot {action} `{name}`: {cause}"));
    let mut original = Vec::new();
    let read = if is_input {
        io::stdin().read_to_end(&mut original)
    } else {
        fs::File::open(path).and_then(|mut file| file.read_to_end(&mut original))
    };
    read.map_err(|cause| failed("read", cause))?;
    let formatted = format_bytes(&name, &original)?;
    if only_checks {
        let [old, new] = [&original, &formatted].map(|bytes| String::from_utf8_lossy(bytes));
        let diff = TextDiff::from_lines(&*old, &*new).unified_diff().header(&name, &name).to_string();
        return output::print(diff.as_bytes()).map(|()| formatted == original);
    } else if is_input {
        output::print(&formatted)?;
    } else if formatted != original {
        replace(path, &formatted).map_err(|cause| failed("write", cause))?;
    }
    Ok(true)
}

/// A reader sees the old contents or the new, never a part. A link stays a link, and the mode stays.
fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let target = path.canonicalize()?;
    let metadata = fs::OpenOptions::new().write(true).open(&target)?.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(Path::new("/")))?;
    file.write_all(contents)?;
    // Only a privileged user may give a file away.
    let _ = fchown(file.as_file(), Some(metadata.uid()), Some(metadata.gid()));
    file.as_file().set_permissions(metadata.permissions())?;
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|error| error.error)
}
