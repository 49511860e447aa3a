//! The files that `--save-temps` keeps.

use std::ffi::OsString;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::{Config, Failure, Key, SaveTemps, scratch};

/// Makes the folder for saved files, if any is wanted.
pub(super) fn make_folder(config: &Config) -> Result<Option<PathBuf>, Failure> {
    match &config.save_temps {
        SaveTemps::No => Ok(None),
        SaveTemps::NewFolder => {
            let folder = scratch::private_folder(config)?.keep();
            let _ = writeln!(io::stderr(), "dino: saving C code in {}", folder.display());
            Ok(Some(folder))
        }
        SaveTemps::In(folder) => fs::create_dir_all(folder)
            .and_then(|()| std::path::absolute(folder))
            .map(Some)
            .map_err(|error| Failure::system(format_args!("make {}", folder.display()), error)),
    }
}

pub(super) struct SavedFiles {
    pub source: PathBuf,
    pub object: PathBuf,
}

impl SavedFiles {
    pub fn new(folder: &Path, label: &str, key: Key) -> SavedFiles {
        let named = |extension: &str| folder.join(format!("{label}-{:.8}.{extension}", key.to_string()));
        SavedFiles { source: named("c"), object: named("so") }
    }
}

/// Replaces `path` at once, so that another dino that is compiling the same file never sees half of it.
pub(super) fn write(path: &Path, contents: &[u8]) -> Result<(), Failure> {
    let replace = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(contents)?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    replace().map_err(|error| Failure::system(format_args!("write {}", path.display()), error))
}

/// A C comment with `command` as one would type it in a shell.
pub(super) fn command_comment(command: &[OsString]) -> String {
    let quoted = |word: &OsString| {
        // A line break would end the comment.
        let word = word.to_string_lossy().replace(char::is_control, "?");
        let plain = !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_=+,./:".contains(&b));
        // Single quotes also keep a final backslash from joining the next line to the comment.
        if plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    format!("// {}\n", command.iter().map(quoted).collect::<Vec<_>>().join(" "))
}
